import { isRecord } from "../../core/vocabulary/inputs.ts";
import type { JsonSchema } from "./api/api.d.cts";
import { listOf, recordOf } from "./openapi/document.ts";
import { COMBINATORS } from "./openapi/fields.ts";

type Part = Record<string, unknown>;

// Several frameworks take it for the request's method, so no schema invites it without naming it.
const METHOD_OVERRIDE = "_method";

/**
 * The path to the first field, at any depth, that its schema neither declares nor invites. Such a field had no
 * part in the operation's tier. JSON Schema cannot say this of an object whose fields are spread over `allOf`.
 */
export function firstUndeclared(root: JsonSchema, request: object): string[] | undefined {
  function search(value: unknown, schemas: unknown[]): string[] | undefined {
    if (typeof value !== "object" || value === null) return undefined;
    const parts = partsOf(schemas, recordOf(root.$defs));
    for (const [name, inner] of Object.entries(value)) {
      const innerSchemas = Array.isArray(value) ? itemSchemas(parts, Number(name)) : fieldSchemas(parts, name);
      const rest = innerSchemas ? search(inner, innerSchemas) : [];
      if (rest) return [name, ...rest];
    }
    return undefined;
  }
  return search(request, [root]);
}

/** All that describe the same value. */
function partsOf(schemas: unknown[], definitions: Part): Part[] {
  const parts = new Set(schemas.filter(isRecord));
  for (const part of parts) {
    const referred = typeof part.$ref === "string" && definitions[part.$ref.replace("#/$defs/", "")];
    const combined = COMBINATORS.flatMap((keyword) => listOf(part[keyword]));
    for (const inner of [referred, part.then, part.else, ...combined]) if (isRecord(inner)) parts.add(inner);
  }
  return [...parts];
}

function itemSchemas(parts: Part[], index: number): unknown[] {
  return parts.map(({ prefixItems, items }) => listOf(prefixItems)[index] ?? items);
}

/** Undefined if the field has no place here. */
function fieldSchemas(parts: Part[], name: string): unknown[] | undefined {
  const declared = parts.flatMap(({ properties, required }) => [
    ...(Object.hasOwn(recordOf(properties), name) ? [recordOf(properties)[name]] : []),
    ...(listOf(required).includes(name) ? [true] : []),
  ]);
  if (declared.length === 0 && name === METHOD_OVERRIDE) return undefined;
  const patterns = parts.flatMap(({ patternProperties }) => Object.entries(recordOf(patternProperties)));
  const matched = patterns.filter(([pattern]) => new RegExp(pattern, "u").test(name)).map(([, schema]) => schema);
  const others = parts.flatMap(({ additionalProperties }) => additionalProperties || []);
  const found = [...declared, ...matched, ...others];
  const declaresAny = parts.some(({ properties }) => Object.keys(recordOf(properties)).length > 0);
  return found.length > 0 || !declaresAny ? found : undefined;
}
