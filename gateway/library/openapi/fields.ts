import { isRecord } from "../../../core/vocabulary/inputs.ts";
import { wordsOf } from "../../words.ts";
import { type Endpoint, listOf, recordOf } from "./document.ts";

export const COMBINATORS = ["allOf", "anyOf", "oneOf"];

export interface Field {
  name: string;
  /** Its words in the singular, with spaces between: `redirectURLs` is "redirect url". */
  phrase: string;
  /** The phrase of the field that holds it; empty at the top. */
  parent: string;
  /** Whether no valid value can do without it. */
  isRequired: boolean;
  schema: Record<string, unknown>;
}

export function phraseOf(text: string): string {
  return wordsOf(text).map(singular).join(" ");
}

/** Not a stemmer, which would also make "deleted" into "delete" and a list of deleted things into an action. */
function singular(word: string): string {
  if (word.length < 4 || /(?:ss|us|is)$/.test(word)) return word;
  return word.replace(/ies$/, "y").replace(/(?<=ss|sh|tch|nch|x)es$|s$/, "");
}

/** A schema and all that it combines, which describe the same value. */
export function alternativesOf(schema: unknown): Record<string, unknown>[] {
  const parts = new Set([recordOf(schema)]);
  for (const part of parts) {
    for (const inner of COMBINATORS.flatMap((keyword) => listOf(part[keyword]))) parts.add(recordOf(inner));
  }
  return [...parts];
}

/** All that a caller can set, at any depth, apart from the path. */
export function inputFields({ parameters, body }: Endpoint): Field[] {
  const query = parameters.filter(({ location }) => location === "query");
  const asObject = {
    properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
    required: query.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  };
  return [asObject, body?.schema].flatMap((schema) => fieldsIn(schema, () => true));
}

/** The path's parameters, which may choose an action as well as name a record. */
export function pathFields({ parameters }: Endpoint): Field[] {
  return parameters
    .filter(({ location }) => location === "path")
    .map(({ name, schema }) => ({
      name,
      phrase: phraseOf(name),
      parent: "",
      isRequired: true,
      schema: recordOf(schema),
    }));
}

/** A schema's fields, through lists and alternatives, and those inside each field that `shouldEnter`. */
export function fieldsIn(root: unknown, shouldEnter: (field: Field) => boolean): Field[] {
  const found: Field[] = [];
  const seen = new Set<unknown>();
  // A queue, since the schemas of a large API can chain deeper than the stack.
  const queue = [{ schema: root, parent: "", isRequired: true }];
  for (const { schema, parent, isRequired } of queue) {
    if (!isRecord(schema) || seen.has(schema)) continue;
    seen.add(schema);
    for (const keyword of COMBINATORS) {
      const isAlways = isRequired && keyword === "allOf";
      queue.push(...listOf(schema[keyword]).map((part) => ({ schema: part, parent, isRequired: isAlways })));
    }
    const optional = [
      schema.additionalProperties,
      schema.then,
      schema.else,
      ...listOf(schema.prefixItems),
      ...Object.values(recordOf(schema.patternProperties)),
    ];
    queue.push(
      { schema: schema.items, parent, isRequired },
      ...optional.filter(isRecord).map((part) => ({ schema: part, parent, isRequired: false })),
    );
    for (const [name, inner] of Object.entries(recordOf(schema.properties))) {
      const isNeeded = isRequired && listOf(schema.required).includes(name);
      const field = { name, phrase: phraseOf(name), parent, isRequired: isNeeded, schema: recordOf(inner) };
      found.push(field);
      if (shouldEnter(field)) queue.push({ schema: inner, parent: field.phrase, isRequired: isNeeded });
    }
  }
  return found;
}
