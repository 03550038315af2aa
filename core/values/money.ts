type NotRands = { ok: false; problem: string };
type ParsedRands = { ok: true; cents: number } | NotRands;
type SplitRands = { ok: true; cents: number; beyondCents: string } | NotRands;

// Leaves room to add up thousands of the largest amounts without passing 2^53 cents.
const MAX_RAND_DIGITS = 10;
export const MAX_CENTS = 10 ** (MAX_RAND_DIGITS + 2) - 1;
const MAX_WRITTEN_LENGTH = 40;

const WIRE_FORM = new RegExp(`^\\d{1,${MAX_RAND_DIGITS}}\\.\\d\\d$`);
const WRITTEN_FORMS = [
  /^(?<rands>\d+)(?:[.,](?<fraction>\d+))?$/,
  /^(?<rands>[1-9]\d{0,2}(?: \d{3})+)(?:[.,](?<fraction>\d+))?$/,
  /^(?<rands>[1-9]\d{0,2}(?:,\d{3})+)(?:\.(?<fraction>\d+))?$/,
  /^(?<rands>[1-9]\d{0,2}(?:\.\d{3})+)(?:,(?<fraction>\d+))?$/,
];
const THOUSANDS_OR_DECIMALS = /^[1-9]\d{0,2}[.,]\d{3}$/;
const NOT_AN_AMOUNT = 'must be an amount in rands, such as "1234.56"';

/** Reads rands as people write them. Zero is an amount; nothing is ever rounded or guessed. */
export function parseRands(written: unknown): ParsedRands {
  if (typeof written !== "string" && typeof written !== "number") return problem(NOT_AN_AMOUNT);
  const text = String(written).trim();
  // Most calls read an amount that is already in the form on the wire.
  if (WIRE_FORM.test(text)) return { ok: true, cents: Number(text.replace(".", "")) };

  const parts = splitRands(text, { isFromNumber: typeof written === "number" });
  if (!parts.ok) return parts;
  if (parts.beyondCents !== "") return problem("is finer than a cent, and amounts are never rounded");
  return { ok: true, cents: parts.cents };
}

/** The whole cents, and any digits after them. In a number that a program printed, a point is never a thousands mark. */
export function splitRands(text: string, { isFromNumber }: { isFromNumber: boolean }): SplitRands {
  if (text.length > MAX_WRITTEN_LENGTH) return problem(NOT_AN_AMOUNT);
  const figure = text
    .replaceAll(/\s+/g, " ")
    // "R1 234-56": only after the R, because a bare "10-50" reads as a range.
    .replace(/^(R[\d ]*\d)-(\d\d)$/i, "$1.$2")
    .replace(/^(?:ZAR|R) ?| ?(?:ZAR|rands?)$/i, "");
  if (/^[-−(]/.test(figure)) return problem("must not be negative");
  if (!isFromNumber && THOUSANDS_OR_DECIMALS.test(figure)) {
    return problem('is ambiguous: the separator could mark thousands or decimals. Write "1234.00" or "1.23"');
  }

  const parts = WRITTEN_FORMS.map((form) => form.exec(figure)?.groups).find(Boolean);
  if (parts?.rands === undefined) return problem(NOT_AN_AMOUNT);
  const rands = parts.rands.replaceAll(/\D/g, "");
  const fraction = (parts.fraction ?? "").padEnd(2, "0");
  if (rands.length > MAX_RAND_DIGITS) return problem("is too large");
  return { ok: true, cents: Number(rands + fraction.slice(0, 2)), beyondCents: fraction.slice(2) };
}

function problem(text: string): NotRands {
  return { ok: false, problem: text };
}

/** For amounts that have already been validated. */
export function toCents(rands: string): number {
  const parsed = parseRands(rands);
  if (!parsed.ok) throw new Error(`A validated amount ${parsed.problem}`);
  return parsed.cents;
}

/** The form on the wire: `1234.56`. */
export function toRands(cents: number): string {
  if (!Number.isSafeInteger(cents) || cents < 0) throw new Error("Cents must be a whole number, zero or more");
  const digits = String(cents).padStart(3, "0");
  return `${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** Reads what `signedRands` writes. */
export function signedCents(rands: string): number {
  return rands.startsWith("-") ? -toCents(rands.slice(1)) : toCents(rands);
}

export function signedRands(cents: number): string {
  return cents < 0 ? `-${toRands(-cents)}` : toRands(cents);
}

/** The form for people: `R1 234.56`, with spaces that do not break. */
export function displayRands(cents: number): string {
  return `R${toRands(cents).replaceAll(/\B(?=(?:\d{3})+\.)/g, "\u00a0")}`;
}

export function displayAmount(rands: string): string {
  if (rands.startsWith("-")) return `−${displayAmount(rands.slice(1))}`;
  // A sum may be larger than any one amount.
  return displayRands(/^\d+\.\d\d$/.test(rands) ? Number(rands.replace(".", "")) : toCents(rands));
}

export function sumCents(records: readonly { amountCents: number }[]): number {
  return records.reduce((sum, record) => sum + record.amountCents, 0);
}
