import { addDays, earlier, later } from "../values/days.ts";
import { barsBy, type Interval } from "./intervals.ts";
import type { Bar, Gap, History } from "./records.ts";
import type { TradingCalendar } from "./trading-calendar.ts";

// To parse a whole history would use up the Worker's CPU, so MarketFeed sends it only the bars that it needs.

export interface Days {
  from: string;
  to: string;
}

/** The bars of some days and the last, or the first `most` periods between two days. */
export type Excerpt = { of: "days"; days: string[] } | ({ of: "periods"; interval: Interval; most: number } & Days);

export function barsOf({ bars, gaps }: History, excerpt: Excerpt, calendar: TradingCalendar): Bar[] {
  const isLast = (index: number): boolean => index === bars.length - 1;
  if (excerpt.of === "days") return bars.filter(({ date }, index) => excerpt.days.includes(date) || isLast(index));
  const periods = barsBy(excerpt.interval, within(bars, excerpt), gapsWithin(gaps, excerpt, calendar), excerpt.most);
  // Where there are none, its ends show how far the history reaches.
  return periods.length > 0 ? periods : bars.filter((_, index) => index === 0 || isLast(index));
}

export function within<Dated extends { date: string }>(records: Dated[], { from, to }: Days): Dated[] {
  return records.filter(({ date }) => date >= from && date <= to);
}

/** Cut to those days, with each end on a trading day. */
export function gapsWithin(gaps: Gap[], days: Days, calendar: TradingCalendar): Gap[] {
  const [first, last] = [
    calendar.sessionAfter(addDays(days.from, -1)).day,
    calendar.sessionBefore(addDays(days.to, 1)).day,
  ];
  return gaps
    .map(({ from, to, reason }) => ({ from: later(from, first), to: earlier(to, last), reason }))
    .filter(({ from, to }) => from <= to);
}
