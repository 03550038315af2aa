import type { BatchLine } from "../contract/tools/payouts.ts";
import { displayAmount, signedCents, signedRands, toCents } from "../values/money.ts";
import { bankReference, referenceKey } from "../values/text.ts";
import { MAX_REFERENCE_LENGTH } from "../vocabulary/inputs.ts";
import type { Settled } from "../vocabulary/intent.ts";

// The invoices that one payout settles, and the credit notes that are taken off them.

type Naming = Pick<BatchLine, "reference" | "settles">;

const LESS = /,? (?:less|minus) /i;
const SPACED_PREFIX = /\b(inv|invoice|cn|crn)\.? (?=\d)/gi;
// The comma of 12,50 or 1,500 divides nothing.
const BETWEEN = /[;&+]|,(?= |[a-z]|\d{4})| (?=[a-z])/i;
const NUMBER = /^([a-z]*)[-/#]?\d[a-z\d/-]*$/i;

function numbersIn(part: string): string[] {
  const words = part.replaceAll(SPACED_PREFIX, "$1").split(BETWEEN);
  const [first, ...rest] = words.map((word) => word.trim()).filter((word) => !/^(?:and|invoices|)$/i.test(word));
  if (first === undefined) return [];
  // "INV1041, 1042" are both of one series.
  return [first, ...rest.map((word) => (/^\d+$/.test(word) ? first.replace(/\d+$/, "") + word : word))];
}

/** What a reference lists, if it is nothing but numbers: several of one series, or some less others. */
function listedIn(reference: string): Settled[] {
  const [invoices = [], ...less] = reference.split(LESS).map(numbersIn);
  const credits = less.flat();
  if (invoices.length === 0 || ![...invoices, ...credits].every((word) => NUMBER.test(word))) return [];
  const series = new Set(invoices.map((number) => NUMBER.exec(number)?.[1]?.toLowerCase()));
  if (credits.length === 0 && (invoices.length === 1 || series.size > 1)) return [];
  return [...invoices.map((number) => ({ number })), ...credits.map((number) => ({ number, is_credit: true }))];
}

/** Empty for a plain reference, which stands for one invoice by itself. */
export function settledBy({ reference, settles }: Naming): Settled[] {
  return settles ? settles.map(asSettled) : listedIn(reference);
}

export function asSettled({ number, amount_zar }: { number: string; amount_zar: string }): Settled {
  return { number, amount_zar, ...(amount_zar.startsWith("-") && { is_credit: true }) };
}

/** As `settles` gives them. Undefined for those that a reference lists, which have no amounts. */
export function asSettles(settled: Settled[] = []): BatchLine["settles"] {
  const settles = settled.flatMap(({ number, amount_zar }) => (amount_zar ? [{ number, amount_zar }] : []));
  return settles.length > 0 ? settles : undefined;
}

/** A credit note may have the number of an invoice. */
export function settledKey({ number, is_credit }: Settled): string {
  return `${is_credit ? "credit" : "invoice"} ${referenceKey(number)}`;
}

export function describeSettled({ number, is_credit }: Settled): string {
  return `${is_credit ? "credit note" : "invoice"} ${number}`;
}

export function netCents(settles: { amount_zar: string }[]): number {
  return settles.reduce((cents, { amount_zar }) => cents + signedCents(amount_zar), 0);
}

/** Completes a sentence that begins with `settles`. */
export function whyNotSettled({ amount_zar, settles }: Pick<BatchLine, "amount_zar" | "settles">): string | undefined {
  if (!settles || netCents(settles) === toCents(amount_zar)) return undefined;
  const sum = displayAmount(signedRands(netCents(settles)));
  return `adds up to ${sum}, and not to amount_zar. A credit note's amount is negative`;
}

/** A recurring payee's reference may come again as a whole, even if it is a list. An invoice with its amount may not. */
export function isOnlyAReference(...lists: Settled[][]): boolean {
  return lists.flat().every(({ amount_zar }) => amount_zar === undefined);
}

export function referenceFor(settled: Settled[]): string {
  const sides = [false, true].map((isCredit) =>
    settled
      .filter(({ is_credit = false }) => is_credit === isCredit)
      .map(({ number }) => number)
      .join(", "),
  );
  return fitted(sides.filter(Boolean).join(" less "), settled, MAX_REFERENCE_LENGTH);
}

/** A list that is too long says that there is more, where a cut would end it in half a number. */
export function fitted(reference: string, [first, ...others]: Settled[], maxLength: number): string {
  const isList = first && others.length > 0 && referenceKey(reference).includes(referenceKey(first.number));
  if (!isList || reference.length <= maxLength) return reference;
  const forms = [
    bankReference(reference, Infinity),
    `${first.number} and ${others.length} more`,
    `${first.number} etc`,
  ];
  return forms.find(({ length }) => length <= maxLength) ?? first.number;
}
