import { isRecord } from "../../core/vocabulary/inputs.ts";
import type { JsonSchema } from "./api/api.d.cts";
import { MAX_BODY_LENGTH } from "./results.ts";

// How much later than its surroundings each thing is shown. A required field comes at once.
const DELAYS = { optionalField: 1, longChoice: 1, description: 2 };
const MAX_SHORT_CHOICES = 20;
const MAX_DESCRIPTION_LENGTH = 120;

/** One thing that a shortened schema may have room for. */
interface Piece {
  rank: number;
  into: Record<string, unknown>;
  key: string;
  /** Gives the value, and adds to `later` what it leaves out. */
  make(later: Piece[]): unknown;
  /** For a `$ref`, the definition that must come with it. */
  definition?: string;
}

/** Calls are checked against the whole schema, whatever is shown. */
export function shownSchema(whole: JsonSchema): Record<string, unknown> {
  if (JSON.stringify(whole).length <= MAX_BODY_LENGTH) return { input_schema: whole };
  const note =
    "The schema is too long, so some descriptions and deep optional fields are left out. The API's reference has them.";
  return { input_schema: shortened(whole), note };
}

/** Fills the room with what a call needs most: required fields, then the others and their descriptions, nearest first. */
function shortened({ $defs, ...whole }: JsonSchema): JsonSchema {
  const definitions: Record<string, unknown> = {};
  const first: Piece[] = [];
  const schema = { ...outline(whole, 0, first), $defs: definitions };
  let room = MAX_BODY_LENGTH - JSON.stringify(schema).length;
  const byRank: Piece[][] = [];
  const enqueue = (pieces: Piece[]): void => pieces.forEach((piece) => (byRank[piece.rank] ??= []).push(piece));
  enqueue(first);

  for (const pieces of byRank) {
    for (const piece of pieces ?? []) {
      const { rank, into, key, definition } = piece;
      const later: Piece[] = [];
      const value = { [key]: piece.make(later) };
      const isNew = definition !== undefined && !(definition in definitions);
      const defined = isNew ? { [definition]: outline(($defs as JsonSchema)[definition], rank, later) } : {};
      const length = JSON.stringify(value).length + (isNew ? JSON.stringify(defined).length : 0);
      if (length > room) continue;
      room -= length;
      Object.assign(into, value);
      Object.assign(definitions, defined);
      enqueue(later);
    }
  }
  return schema;
}

/** A schema without its fields, references, description and long lists of choices, which go into `later`. */
function outline(source: unknown, rank: number, later: Piece[]): JsonSchema {
  const into: JsonSchema = {};
  const inner = (part: unknown): unknown => (isRecord(part) ? outline(part, rank, later) : part);
  const { properties, required = [] } = source as JsonSchema;

  for (const [key, value] of Object.entries(source as JsonSchema)) {
    // With fields left out, it would forbid some that a call may have.
    if (key === "properties" || (key === "additionalProperties" && value === false)) continue;
    if (key === "$ref") later.push({ rank, into, key, make: () => value, definition: String(value).split("/").at(-1) });
    else if (key === "description")
      later.push({ rank: rank + DELAYS.description, into, key, make: () => clipped(String(value)) });
    else if (key === "enum" && (value as unknown[]).length > MAX_SHORT_CHOICES)
      later.push({ rank: rank + DELAYS.longChoice, into, key, make: () => value });
    else if (/^(?:enum|const|default|dependentRequired)$/.test(key)) into[key] = value;
    else into[key] = Array.isArray(value) ? value.map(inner) : inner(value);
  }

  if (!properties) return into;
  const fields = (into.properties = {});
  for (const [key, field] of Object.entries(properties)) {
    const own = required.includes(key) ? rank : rank + DELAYS.optionalField;
    later.push({ rank: own, into: fields, key, make: (deeper) => outline(field, own, deeper) });
  }
  return into;
}

function clipped(text: string): string {
  return text.length > MAX_DESCRIPTION_LENGTH ? `${text.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed()}…` : text;
}
