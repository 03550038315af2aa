import { isRecord } from "../../../core/vocabulary/inputs.ts";
import type { JsonSchema } from "../api/api.d.cts";
import { isBytes } from "../api/media.ts";
import { PLACEHOLDER } from "../api/paths.ts";
import { type Endpoint, listOf, type Parameter, proseOf, recordOf, textOf } from "./document.ts";
import { COMBINATORS } from "./fields.ts";
import { isFile } from "./styles.ts";

type Source = Record<string, unknown>;

const MAX_DESCRIPTION_LENGTH = 300;
const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const SIZES = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const COPIED = ["const", "default", "format", "uniqueItems", "dependentRequired"];
const FILE = { type: "string", contentEncoding: "base64" };
const ABOUT_SAME_VALUE = ["not", "if", "then", "else"];
const ABOUT_PARTS = ["items", "contains", "additionalProperties", "propertyNames"];

/** JSON Schema 2020-12 of `{pathParams, query, body}`, or the first reference in it that leads nowhere. */
export function inputSchemaOf(endpoint: Endpoint, withheld: string[]): JsonSchema | string {
  const { body, parameters } = endpoint;
  const query = parameters.filter(({ location, name }) => location === "query" && !withheld.includes(name));
  const converter = new Converter(withheld);
  const groups: Record<string, JsonSchema> = {};
  for (const [group, members] of Object.entries({ pathParams: pathParameters(endpoint), query })) {
    if (members.length > 0) groups[group] = converter.group(members);
  }
  if (body) groups.body = isBytes(body.contentType) ? { ...FILE } : closed(converter.whole(body.schema));
  const $defs = converter.finish();

  const required = Object.entries(groups)
    .filter(([group, schema]) => (schema.required?.length ?? 0) > 0 || (group === "body" && body?.isRequired))
    .map(([group]) => group);
  const schema = { type: "object", properties: groups, required, ...($defs && { $defs }) };
  return endpoint.brokenReference ?? converter.brokenReference ?? schema;
}

/** The path itself says which there are: specifications often forget to declare one. */
function pathParameters({ path, parameters }: Endpoint): Parameter[] {
  return Array.from(path.matchAll(PLACEHOLDER), ([, name = ""]) => {
    const declared = parameters.find((each) => each.location === "path" && each.name === name);
    const schema = declared?.schema ?? { type: "string" };
    return { name, location: "path", isRequired: true, description: declared?.description ?? "", schema };
  });
}

/**
 * Unless the body invites other fields, it takes only those declared somewhere in it. One
 * that is not declared has not been judged, and could be a callback or a method override.
 */
function closed(body: JsonSchema): JsonSchema {
  const partsOf = (schema: JsonSchema): JsonSchema[] => [
    schema,
    ...COMBINATORS.flatMap((keyword) => (listOf(schema[keyword]) as JsonSchema[]).flatMap(partsOf)),
  ];
  const parts = partsOf(body);
  const names = parts.flatMap((part) => [...Object.keys(part.properties ?? {}), ...(part.required ?? [])]);
  const isOpen = parts.some((part) => part.additionalProperties || part.patternProperties);
  if (isOpen || !parts.some((part) => Object.keys(part.properties ?? {}).length > 0)) return body;
  const properties = { ...Object.fromEntries(names.map((name) => [name, {}])), ...body.properties };
  return { type: "object", ...body, properties, additionalProperties: false };
}

/** Copies schemas that may be cyclic into a finite one. What is reached twice moves to `$defs`. */
class Converter {
  brokenReference: string | undefined;
  readonly #places = new Map<Source, JsonSchema[]>();

  constructor(private readonly withheld: string[]) {}

  group(parameters: Parameter[]): JsonSchema {
    // An object's fields may be written as parameters of their own, so it is closed as a body is.
    const properties = parameters.map(({ name, schema, description, style }) => {
      const copy = this.whole({ ...recordOf(schema), ...(description && { description }) });
      return [name, copy.type === "object" && style !== "deepObject" ? closed(copy) : copy];
    });
    const required = parameters.filter(({ isRequired }) => isRequired).map(({ name }) => name);
    return { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false };
  }

  /** `open` holds the combinations being copied for this same value: a subtype lists its parent, which lists it. */
  whole(given: unknown, open: unknown[] = []): JsonSchema {
    if (given === false) return { not: {} };
    const source = recordOf(given);
    if (typeof source.$ref === "string") this.brokenReference ??= source.$ref;
    const schema = { ...plainKeywords(source), ...this.#parts(source) };

    for (const keyword of [...COMBINATORS, ...ABOUT_SAME_VALUE]) {
      const inner = source[keyword];
      if (inner === undefined || open.includes(inner)) continue;
      const copy = (part: unknown): JsonSchema => this.whole(part, [...open, inner]);
      // The alternatives of real specifications overlap, so "exactly one" would refuse good input.
      const target = keyword === "oneOf" && source.anyOf === undefined ? "anyOf" : keyword;
      schema[target] = COMBINATORS.includes(keyword) ? listOf(inner).map(copy) : copy(inner);
    }
    const isCombined = COMBINATORS.some((keyword) => keyword in schema);
    return source.nullable === true && isCombined ? { anyOf: [schema, { type: "null" }] } : schema;
  }

  /** Fills every place that was left for a part, and gives the `$defs` if there are any. */
  finish(): Record<string, JsonSchema> | undefined {
    // Copying one part may add more, which this loop then reaches too.
    const copies = new Map<Source, JsonSchema>();
    for (const source of this.#places.keys()) copies.set(source, this.whole(source));

    const shared: [string, JsonSchema][] = [];
    for (const [source, places] of this.#places) {
      const copy = copies.get(source) as JsonSchema;
      const name = `shared_${shared.length + 1}`;
      if (places.length > 1) shared.push([name, copy]);
      for (const place of places) Object.assign(place, places.length > 1 ? { $ref: `#/$defs/${name}` } : copy);
    }
    return shared.length > 0 ? Object.fromEntries(shared) : undefined;
  }

  #parts(source: Source): JsonSchema {
    const schema: JsonSchema = {};
    const all = Object.entries(recordOf(source.properties));
    const dropped = all
      .filter(([name, inner]) => recordOf(inner).readOnly === true || this.withheld.includes(name))
      .map(([name]) => name);
    const copyAll = (entries: [string, unknown][]): Record<string, JsonSchema> =>
      Object.fromEntries(entries.map(([name, inner]) => [name, this.#part(inner)]));

    if (isRecord(source.properties)) schema.properties = copyAll(all.filter(([name]) => !dropped.includes(name)));
    if (isRecord(source.patternProperties)) {
      schema.patternProperties = copyAll(Object.entries(source.patternProperties).filter(([key]) => isPattern(key)));
    }
    if (Array.isArray(source.required))
      schema.required = source.required.map(textOf).filter((name) => !dropped.includes(name));
    if (Array.isArray(source.prefixItems)) schema.prefixItems = source.prefixItems.map((item) => this.#part(item));
    for (const keyword of ABOUT_PARTS) {
      const inner = source[keyword];
      if (inner !== undefined) schema[keyword] = typeof inner === "boolean" ? inner : this.#part(inner);
    }
    return schema;
  }

  #part(source: unknown): JsonSchema {
    const isLeaf =
      !isRecord(source) ||
      !["properties", ...ABOUT_PARTS, "prefixItems", "patternProperties", ...COMBINATORS, ...ABOUT_SAME_VALUE].some(
        (keyword) => keyword in source,
      );
    if (isLeaf) return this.whole(source);
    const place = {};
    this.#places.set(source, [...(this.#places.get(source) ?? []), place]);
    return place;
  }
}

/** The keywords that hold no schema, with 3.0's forms turned into 3.1's. Malformed ones are dropped. */
function plainKeywords(source: Source): JsonSchema {
  const schema: JsonSchema = {};
  const types = [source.type].flat().filter((type): type is string => TYPES.includes(type as string));
  if (types.length > 0 && source.nullable === true && !types.includes("null")) types.push("null");
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  if (textOf(source.description)) schema.description = proseOf(textOf(source.description), MAX_DESCRIPTION_LENGTH);
  if (Array.isArray(source.enum))
    schema.enum = source.nullable === true ? [...new Set([...source.enum, null])] : source.enum;
  if (typeof source.pattern === "string" && isPattern(source.pattern)) schema.pattern = source.pattern;
  for (const keyword of COPIED) if (source[keyword] !== undefined) schema[keyword] = source[keyword];
  if (isFile(source)) schema.contentEncoding = FILE.contentEncoding;
  // Not one of JSON Schema's formats, and the validator's pattern for it takes twice as long with each letter.
  if (source.format === "url") schema.format = "uri";
  for (const keyword of [...BOUNDS, ...SIZES])
    if (typeof source[keyword] === "number") schema[keyword] = source[keyword];
  if (source.exclusiveMinimum === true && "minimum" in schema) schema.exclusiveMinimum = schema.minimum;
  if (source.exclusiveMaximum === true && "maximum" in schema) schema.exclusiveMaximum = schema.maximum;
  return schema;
}

/** Some are written for another language's engine. The API still checks those itself. */
function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}
