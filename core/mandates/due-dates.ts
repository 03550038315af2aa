import { addDays, addMonths, daysBetween, weekday } from "../values/days.ts";
import type { Frequency, MandateTerms } from "../vocabulary/mandate.ts";

// Stitch does not say in which week a fortnight starts, or in which month a quarter does. So a period is counted from
// a mandate's last collection: in whole weeks or whole months, so that changing its day gives no second one.

const A_MONDAY = "2000-01-03";
const LAST = 31;

const PERIODS: Record<Frequency, { unit: "week" | "month"; length: number }> = {
  weekly: { unit: "week", length: 1 },
  fortnightly: { unit: "week", length: 2 },
  monthly: { unit: "month", length: 1 },
  quarterly: { unit: "month", length: 3 },
  biannually: { unit: "month", length: 6 },
  yearly: { unit: "month", length: 12 },
  ad_hoc: { unit: "month", length: 1 },
};

type Schedule = Pick<MandateTerms, "frequency" | "collection_day" | "first_collection_date">;

/** The number of the week or the month that a day is in. */
export function periodNumber(frequency: Frequency, day: string): number {
  return PERIODS[frequency].unit === "week"
    ? Math.floor(daysBetween(A_MONDAY, day) / 7)
    : Number(day.slice(0, 4)) * 12 + Number(day.slice(5, 7));
}

export function shareAPeriod(frequency: Frequency, a: string, b: string): boolean {
  return Math.abs(periodNumber(frequency, a) - periodNumber(frequency, b)) < PERIODS[frequency].length;
}

export function aPeriodAfter(frequency: Frequency, day: string): string {
  const { unit, length } = PERIODS[frequency];
  return unit === "week" ? addDays(day, 7 * length) : addMonths(day, length);
}

/** Whether the terms name this day. Its period may have been collected already. */
export function isCollectionDay(terms: Schedule, day: string): boolean {
  const { frequency, collection_day: code, first_collection_date: first } = terms;
  if (first !== undefined && day <= first) return day === first;
  if (PERIODS[frequency].unit === "week") return weekday(day) === (code - 1) % 7;
  if (frequency !== "ad_hoc") return day === addMonths(day, 0, Math.min(code, LAST));

  const daysLeft = daysBetween(day, addMonths(day, 0, LAST));
  if (code > 12) return daysLeft === (code === 14 ? 1 : 0);
  return weekday(day) === (code - 1) % 6 && (code <= 6 ? daysLeft < 7 : Number(day.slice(8)) <= 7);
}
