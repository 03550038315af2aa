import { DAY_MS, sastDay } from "../../values/calendar.ts";
import { daysBetween, later } from "../../values/days.ts";
import type { EarlierPayout } from "./known.ts";

// How far apart two payouts are. It is measured between their pay days, whenever each was asked for.

/** An invoice is often sent twice. */
export const SAME_INVOICE_WITHIN_MS = 90 * DAY_MS;
export const SAME_AMOUNT_WITHIN_MS = DAY_MS;
/** Long enough to put a run's failed lines right, and shorter than any month. */
export const RECURS_AFTER_MS = 14 * DAY_MS;

export interface Timing {
  nowMs: number;
  /** Only where that is a later day. */
  payOn: string | undefined;
}

type Earlier = Pick<EarlierPayout, "fate" | "atMs" | "payOn">;

/** Where neither has a day, one that has not ended may be paid at any moment, so there is no gap. */
export function gapMs({ nowMs, payOn }: Timing, earlier: Earlier): number {
  const { fate, atMs } = earlier;
  if (payOn === undefined && fate === "paid") return nowMs - atMs;
  if (payOn === undefined && earlier.payOn === undefined) return 0;
  const soonest = sastDay(fate === "waiting" || fate === "stranded" ? nowMs : atMs);
  const itsDay = fate === "paid" ? soonest : later(soonest, earlier.payOn ?? "");
  return Math.abs(daysBetween(itsDay, payOn ?? sastDay(nowMs))) * DAY_MS;
}

/** For two that share an amount or a reference. No day makes an invoice another one, unless its payee is recurring. */
export function areApart(
  gap: number,
  { isSameReference, isRecurring }: Record<"isSameReference" | "isRecurring", boolean>,
): boolean {
  return isSameReference ? isRecurring && gap >= RECURS_AFTER_MS : gap >= SAME_AMOUNT_WITHIN_MS;
}
