import * as z from "zod";
// A value read through `z.core` would put all of Zod's translations into the bundle.
import { $ZodCheckMaxLength } from "zod/v4/core";
import { plain } from "../privacy/fields.ts";
import { MIN_ACCOUNT_DIGITS } from "../privacy/masking.ts";
import { isPrivateInTransit } from "../values/loopback.ts";
import { parseRands, signedRands } from "../values/money.ts";
import { bankReference, MAX_SENT_LENGTH, visibleText } from "../values/text.ts";
import type { ReasonCode } from "./reason-codes.ts";
import { Refusal, refusalOfRows } from "./refusal.ts";

// Argument types. Each accepts the forms that clients really send, and yields one normal form.
// `parseArguments` measures a call before any of them sees it, so none needs to guard its own work.

/** In one call or form. A payment run at its fullest has about half as many. */
export const MAX_VALUES = 10_000;
export const MAX_JSON_DEPTH = 32;

function rands(minCents: number, mayBeNegative = false): z.ZodType<string> {
  return z.preprocess((written, context) => {
    if (written === undefined) return written;
    const size = mayBeNegative ? sizeIfNegative(written) : undefined;
    const parsed = parseRands(size ?? written);
    if (parsed.ok && parsed.cents >= minCents) return signedRands(size === undefined ? parsed.cents : -parsed.cents);
    const ifZero = mayBeNegative ? "must not be zero" : "must be more than zero";
    context.addIssue({ code: "custom", message: parsed.ok ? ifZero : parsed.problem });
    return z.NEVER;
  }, plain);
}

function sizeIfNegative(written: unknown): number | string | undefined {
  if (typeof written === "number") return written < 0 ? -written : undefined;
  return typeof written === "string" ? /^\s*[-−](.*)$/.exec(written)?.[1] : undefined;
}

export const amount = rands(1);
export const signedAmount = rands(1, true);
export const limitAmount = rands(0);

/** Invoice numbers and ids often arrive as JSON numbers. */
function asText(value: unknown): unknown {
  return Number.isSafeInteger(value) ? String(value) : value;
}

const idText = z.string().overwrite((given) => given.trim().toWellFormed());

/** Any text at all: an id of the wrong shape names nothing, which is NOT_FOUND. */
export const id = z.preprocess(asText, idText);

export function text(maxLength: number): z.ZodType<string> {
  const tooLong = `must be at most ${maxLength} characters`;
  return z.preprocess(
    (value) => {
      const given = asText(value);
      return typeof given === "string" ? visibleText(given) : given;
    },
    z.string().min(1, "must not be empty").max(maxLength, tooLong),
  );
}

/** A password in an address would be shown, and sent, with it. */
export function webAddress(maxLength: number): z.ZodType<string> {
  const hasNoPassword = (address: string): boolean => !(URL.parse(address)?.username || URL.parse(address)?.password);
  return text(maxLength)
    .refine(isPrivateInTransit, "must be an https address")
    .refine(hasNoPassword, "must have no user name or password in it");
}

export const MAX_REFERENCE_LENGTH = 100;

export const reference = text(MAX_REFERENCE_LENGTH).refine(
  (value) => /[A-Za-z0-9]/.test(bankReference(value, value.length)),
  "needs a Latin letter or a digit, or a bank cannot show it",
);

export function integer(min: number, max: number): z.ZodType<number> {
  // Nine digits in a row would be masked on the way out, as an account number is.
  const message = `must be a whole number from ${min} to ${max.toLocaleString("en", { useGrouping: "min2" })}`;
  return z.preprocess(
    (value) => (typeof value === "string" && /^\d+$/.test(value.trim()) ? Number(value) : value),
    z.int(message).min(min, message).max(max, message),
  );
}

export function oneOf<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase().replaceAll(/[ -]/g, "_") : value),
    z.enum(values, `must be one of: ${values.join(", ")}`),
  );
}

/** A query string, a form and some clients send the word. */
export const flag = z.preprocess(
  (value) => (value === "true" || value === "false" ? value === "true" : value),
  z.boolean(),
);

// A double holds any decimal of this many digits exactly enough to print it again.
const EXACT_DIGITS = 15;
const MAY_HOLD_LONG_DECIMAL = /\.\d+[eE]|[\d.]{16}/;

/** As `JSON.parse`, which would round 19.9999999999999999 to 20. Kept as text, it is refused as an amount. */
export function parseWithoutRounding(json: string): unknown {
  // A reviver makes parsing several times slower, and few texts need it.
  return JSON.parse(json, MAY_HOLD_LONG_DECIMAL.test(json) ? keepLongDecimalsAsText : undefined);
}

function keepLongDecimalsAsText(_: string, value: unknown, parsed?: { source?: string }): unknown {
  const source = typeof value === "number" ? (parsed?.source ?? "") : "";
  return source.includes(".") && /[^0]/.test(source.slice(EXACT_DIGITS + 1)) ? source : value;
}

/** Read from the text, since parsing is most of the work that the limits are there to spare. */
export function sizeOfJson(json: string): { depth: number; values: number } {
  const size = { depth: 0, values: 1 };
  for (let at = 0, depth = 0, isInString = false; at < json.length; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === ",") size.values++;
    else if (character === "[" || character === "{") size.depth = Math.max(size.depth, ++depth);
    else if (character === "]" || character === "}") depth--;
  }
  return size;
}

/** Some clients send a nested object or list as its JSON text. */
export function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" ? parseWithoutRounding(value) : value;
  } catch {
    return value;
  }
}

export const nestedArguments = z.preprocess(fromJsonText, z.looseObject({}));

/** A list whose problems are told by row and column. */
export function rowsOf<Row extends z.ZodObject>(row: Row, most: number): z.ZodType<z.output<Row>[]> {
  return z.preprocess(
    (given) => {
      const rows = fromJsonText(given);
      if (!Array.isArray(rows)) return rows;
      return rows.map((each: unknown) => (isRecord(each) ? withoutLeftOut(row, each) : each));
    },
    z.array(row).min(1, "must not be empty").max(most, `must have at most ${most} rows`),
  );
}

/** Several clients send null or a blank for an argument that they mean to leave out. */
function withoutLeftOut({ shape }: z.ZodObject, given: Record<string, unknown>): Record<string, unknown> {
  const isLeftOut = ([name, value]: [string, unknown]): boolean => {
    if (!Object.hasOwn(shape, name)) return false;
    const isBlank = typeof value === "string" && value.trim() === "";
    return value === null || (isBlank && z.safeParse(shape[name], undefined).success);
  };
  return Object.fromEntries(Object.entries(given).filter((argument) => !isLeftOut(argument)));
}

export const day = z.preprocess(
  (value) => (typeof value === "string" ? value.trim().replaceAll("/", "-") : value),
  z.string().refine((value) => z.iso.date().safeParse(value).success, "must be a date written YYYY-MM-DD"),
);

const MAX_NAME_LENGTH = 60;

interface Issue {
  path: PropertyKey[];
  message: string;
}

/** Parses a call's arguments. A refusal names the argument and never quotes its value. */
export function parseArguments<Schema extends z.ZodObject>(schema: Schema, raw: unknown): z.output<Schema> | Refusal {
  const given = raw ?? {};
  if (!isRecord(given)) return new Refusal("INVALID_ARGUMENT", "The arguments must be a JSON object.");
  const tooLarge = refuseIfTooLarge(schema, given, [], { values: 0 });
  if (tooLarge) return tooLarge;
  const present = withoutLeftOut(schema, given);
  const parsed = schema.safeParse(present, { error: describeIssue });
  if (parsed.success) return parsed.data;

  const { issues } = parsed.error;
  const key = present.idempotency_key ?? "";
  if (issues.some(({ path }) => path[0] === "idempotency_key") && typeof key === "string" && key.trim() === "") {
    return new Refusal("IDEMPOTENCY_KEY_REQUIRED", "idempotency_key is required.", { field: "idempotency_key" });
  }
  // An unknown name comes first: it is usually the misspelling that explains a missing one.
  const all = issues
    .toSorted((a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"))
    .flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((name) => ({ path: [...issue.path, shortName(name)], message: "is not a known argument" }))
        : [issue],
    );
  return refusalOf("INVALID_ARGUMENT", all);
}

function refusalOf(code: ReasonCode, all: Issue[]): Refusal {
  const inRows = all.flatMap(({ path: [list, index, column], message }) =>
    (list === "lines" || list === "invoices") && typeof index === "number"
      ? [{ row: index + 1, column: String(column ?? "line"), message }]
      : [],
  );
  if (inRows.length === all.length) return refusalOfRows(code, inRows);
  const problems = all.slice(0, 5).map(({ path, message }) => ({ field: path.join("."), message }));
  const message = problems.map((problem) => `${problem.field} ${problem.message}.`).join(" ");
  return new Refusal(code, message, { field: problems[0]?.field });
}

/**
 * Measures whatever `field` would work on, and no more: the value of an unknown name is never read, and one that
 * a loose object passes on is measured by the `parseArguments` that reads it.
 */
function refuseIfTooLarge(
  field: z.core.$ZodType,
  sent: unknown,
  path: PropertyKey[],
  seen: { values: number },
): Refusal | undefined {
  const type = declaredType(field);
  const refuse = (message: string, at = path): Refusal =>
    refusalOf(type === idText ? "NOT_FOUND" : "INVALID_ARGUMENT", [{ path: at, message }]);
  const tooMany = (): Refusal => refuse(`must hold at most ${MAX_VALUES} values`, [path[0] ?? "arguments"]);

  if (!(type instanceof z.ZodObject || type instanceof z.ZodArray)) {
    if (typeof sent !== "string" || sent.length <= MAX_SENT_LENGTH || takesFile(type)) return undefined;
    const ownLimit = type instanceof z.ZodString ? type.maxLength : null;
    return refuse(`must be at most ${Math.min(ownLimit ?? Infinity, MAX_SENT_LENGTH)} characters`);
  }
  if (typeof sent === "string") {
    const { depth, values } = sizeOfJson(sent);
    if (depth > MAX_JSON_DEPTH) return refuse(`is nested more than ${MAX_JSON_DEPTH} levels deep`);
    if (values > MAX_VALUES) return tooMany();
  }
  const value = fromJsonText(sent);
  if (typeof value !== "object" || value === null) return undefined;
  const overOwnLimit = type instanceof z.ZodArray ? problemWithLength(type, value) : undefined;
  if (overOwnLimit) return refuse(overOwnLimit);
  seen.values += Array.isArray(value) ? value.length : Object.keys(value).length;
  if (seen.values > MAX_VALUES) return tooMany();

  for (const [name, inner] of partsOf(type, value)) {
    const refusal = refuseIfTooLarge(inner, Reflect.get(value, name), [...path, name], seen);
    if (refusal) return refusal;
  }
  return undefined;
}

/** The type that first checks a value, behind any default or tidying. */
function declaredType(field: z.core.$ZodType): z.core.$ZodType {
  const { def } = (field as z.core.$ZodTypes)._zod;
  if (def.type === "pipe") return declaredType(def.in instanceof z.ZodTransform ? def.out : def.in);
  return "innerType" in def ? declaredType(def.innerType) : field;
}

/** A file may come pasted, as text. Its reader has limits of its own. */
function takesFile(type: z.core.$ZodType): boolean {
  return z.safeParse(type, new Uint8Array()).success;
}

/** The list's own limit, which it would check only after it had parsed every item. */
function problemWithLength({ def }: z.ZodArray, list: object): string | undefined {
  const limit = def.checks?.find((check) => check instanceof $ZodCheckMaxLength);
  if (!limit || !Array.isArray(list) || list.length <= limit._zod.def.maximum) return undefined;
  const error = (): string => `must have at most ${limit._zod.def.maximum} entries`;
  return z.any().check(limit).safeParse(list, { error }).error?.issues[0]?.message;
}

function partsOf(type: z.ZodObject | z.ZodArray, value: object): [PropertyKey, z.core.$ZodType][] {
  if (type instanceof z.ZodObject) return Object.entries(type.shape).filter(([name]) => Object.hasOwn(value, name));
  return Array.isArray(value) ? value.map((_, index) => [index, type.element]) : [];
}

export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  return issue.code === "invalid_type" ? `must be of type ${issue.expected}` : undefined;
}

/**
 * A caller-chosen name. A long one is dropped whole, since a cut could disguise a secret in it. So is one that could
 * hold an account, since masking it would show whether that account is stored.
 */
export function shortName(name: string): string {
  if (name.length > MAX_NAME_LENGTH) return "(a very long name)";
  return visibleText(name).replaceAll(/\D/g, "").length < MIN_ACCOUNT_DIGITS ? name : "(a name with a long number)";
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
