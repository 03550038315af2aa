import { displayDate, nextSastMonthMs, sastDay, sastMonth, startOfSastDayMs } from "../../../core/values/calendar.ts";

/** Two SAST days, both included. */
export type Days = { from: string; to: string };

export function daysOfMonth(month: string): Days {
  const from = `${month}-01`;
  return { from, to: sastDay(nextSastMonthMs(startOfSastDayMs(from)) - 1) };
}

export function thisMonth(nowMs: number): Days {
  return daysOfMonth(sastMonth(nowMs));
}

export function usualPeriods(nowMs: number): [label: string, days: Days][] {
  const [month, year] = [thisMonth(nowMs), sastDay(nowMs).slice(0, 4)];
  return [
    ["This month", month],
    ["Last month", thisMonth(startOfSastDayMs(month.from) - 1)],
    ["This year", { from: `${year}-01-01`, to: `${year}-12-31` }],
  ];
}

/** `2026-03` as `March 2026`. */
export function monthName(month: string): string {
  return displayDate(`${month}-01`).replace(/^1 /, "");
}
