import { sumCents } from "../../../../core/values/money.ts";
import type { FileRow } from "./schema.ts";
import type { Filed } from "./store.ts";

// A bank may debit a whole file, or part of one, as one sum.

// A file may be imported some days late.
export const DEBITED_WITHIN_DAYS = 10;
// Lines that make more sums than this could make almost any.
const MOST_SUMS_TRIED = 4096;

export interface Whole extends Pick<FileRow, "id" | "day" | "downloads"> {
  payouts: Filed[];
}

/** Whether the bank could have debited this much for some or all of them. */
export function couldAddUpTo(payouts: Filed[], cents: number): boolean {
  if (sumCents(payouts.map(({ intent }) => intent)) < cents) return false;
  let sums = new Set([0]);
  for (const { intent } of payouts) {
    sums = new Set([...sums].flatMap((sum) => [sum, sum + intent.amountCents]).filter((sum) => sum <= cents));
    if (sums.has(cents) || sums.size > MOST_SUMS_TRIED) return true;
  }
  return false;
}
