import * as z from "zod";
import { type Mask, masks } from "./fields.ts";
import {
  type KnownValues,
  maskClaimedAmount,
  maskClaimedId,
  maskErrorText,
  maskFreeText,
  maskNumber,
  maskOwnId,
  maskPersonName,
} from "./masking.ts";

type Audience = keyof typeof MASKERS;
type Maskers = Record<Mask, (text: string, known: KnownValues) => string>;
type Copier = (item: unknown, known: KnownValues, maskers: Maskers) => unknown;

const FOR_CALLER: Maskers = {
  none: (text) => text,
  free_text: maskFreeText,
  own_id: maskOwnId,
  error_text: maskErrorText,
  claimed_id: maskClaimedId,
  claimed_amount: maskClaimedAmount,
  number: maskNumber,
  person_name: maskPersonName,
};
// The chain can never be erased, so it keeps no long number that merely went unrecognised.
const MASKERS = { caller: FOR_CALLER, chain: { ...FOR_CALLER, free_text: maskErrorText } };

const copiers = new WeakMap<z.core.$ZodType, Copier>();

/**
 * The one way out. Copies only the fields that `schema` lists, and masks each string by its
 * declared type; a string with no declared type is treated as error text.
 */
export function release<Schema extends z.ZodType>(
  schema: Schema,
  value: z.output<Schema>,
  known: KnownValues,
  audience: Audience = "caller",
): z.output<Schema> {
  return copierOf(schema)(value, known, MASKERS[audience]) as z.output<Schema>;
}

/** A schema is walked once. */
function copierOf(field: z.core.$ZodType): Copier {
  const known = copiers.get(field);
  if (known) return known;
  const copyPresent = buildCopier(field);
  const copier: Copier = (item, ...rest) => (item === undefined || item === null ? item : copyPresent(item, ...rest));
  copiers.set(field, copier);
  return copier;
}

function buildCopier(field: z.core.$ZodType): Copier {
  if (field instanceof z.ZodOptional || field instanceof z.ZodNullable) return copierOf(field.unwrap());
  if (field instanceof z.ZodPipe) return copierOf(field.out);
  if (field instanceof z.ZodArray) {
    const copy = copierOf(field.element);
    return (item, known, maskers) =>
      Array.isArray(item) ? item.map((each) => copy(each, known, maskers)) : mistyped();
  }
  if (field instanceof z.ZodObject) {
    const shape: z.core.$ZodShape = field.shape;
    const fields = Object.entries(shape).map(([name, inner]) => ({ name, copy: copierOf(inner) }));
    return (item, known, maskers) => {
      if (typeof item !== "object") return mistyped();
      const copied: Record<string, unknown> = {};
      for (const { name, copy } of fields) {
        const value = (item as Record<string, unknown>)[name];
        if (value !== undefined) copied[name] = copy(value, known, maskers);
      }
      return copied;
    };
  }
  if (field instanceof z.ZodRecord) {
    const copiersOfPair = [copierOf(field.keyType), copierOf(field.valueType)];
    return (item, known, maskers) => {
      if (typeof item !== "object") return mistyped();
      const pairs = Object.entries(item as object);
      return Object.fromEntries(pairs.map((pair) => copiersOfPair.map((copy, at) => copy(pair[at], known, maskers))));
    };
  }
  if (field instanceof z.ZodString) {
    const mask = masks.get(field)?.mask ?? "error_text";
    return (item, known, maskers) => (typeof item === "string" ? maskers[mask](item, known) : mistyped());
  }
  if (field instanceof z.ZodEnum) {
    const options = new Set<unknown>(field.options);
    return (item) => (options.has(item) ? item : mistyped());
  }
  if (field instanceof z.ZodNumber) return (item) => (Number.isFinite(item) ? item : mistyped());
  if (field instanceof z.ZodBoolean) return (item) => (typeof item === "boolean" ? item : mistyped());
  return mistyped;
}

function mistyped(): never {
  throw new Error("A value does not have the type that its output schema declares");
}
