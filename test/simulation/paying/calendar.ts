import { DAY, HOUR } from "../time.ts";

// A day is a count since 1970, as `dayOf` gives it. The holidays are listed, where the product works them out.

export const dayFrom = (date: string) => Date.parse(date) / DAY;
export const dateOf = (day: number) => new Date(day * DAY).toISOString().slice(0, 10);
export const monthOfDay = (day: number) => dateOf(day).slice(0, 7);
export const timeOn = (day: number, hour: number) => day * DAY + (hour - 2) * HOUR;

const HOLIDAYS = new Set(
  Object.entries({
    2031: "03-21 04-11 04-14 04-28 05-01 06-16 09-24 12-16 12-25 12-26",
    2032: "01-01 03-22 03-26 03-29 04-27 06-16 08-09 09-24",
  }).flatMap(([year, days]) => days.split(" ").map((day) => dayFrom(`${year}-${day}`))),
);

export const isHoliday = (day: number) => HOLIDAYS.has(day);

export function bankDayBy(day: number): number {
  return isHoliday(day) || new Date(day * DAY).getUTCDay() % 6 === 0 ? bankDayBy(day - 1) : day;
}

/** The date of a repeat that has `count` behind it. */
export function repeatDay(every: string, first: number, count: number) {
  if (every === "week") return first + 7 * count;
  const start = new Date(first * DAY);
  const inMonth = (more: number, day: number) =>
    Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + count + more, day) / DAY;
  return Math.min(inMonth(1, 0), every === "month" ? inMonth(0, start.getUTCDate()) : Infinity);
}
