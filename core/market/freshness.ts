import { HOUR_MS, MINUTE_MS } from "../values/calendar.ts";
import type { Found } from "./questions.ts";
import type { Bar, History } from "./records.ts";
import { type Session, sessionOf, type TradingCalendar } from "./trading-calendar.ts";

// Judged by Randgate's own calendar, because a source that is a day late does not say so.

const TRADING_LIFETIME_MS = 10 * MINUTE_MS;
const LATE_LIFETIME_MS = 30 * MINUTE_MS;
// Not the whole night, because sources revise the day's bar.
const CLOSED_LIFETIME_MS = 6 * HOUR_MS;
// A source's delay of up to 20 minutes, the cache's 10, and a quiet quarter of an hour.
const ALLOWED_LAG_MS = 45 * MINUTE_MS;

/** The latest session that a source has had time to report on. */
export function dueSession(calendar: TradingCalendar, nowMs: number): Session {
  return calendar.latestSession(nowMs - ALLOWED_LAG_MS);
}

/** Whether the source had reached that day's close, and had had time to report it. */
export function isFinalClose({ value, fetchedAtMs }: Found<History>, { date, flags }: Bar): boolean {
  const { closesAtMs } = sessionOf(date);
  return !flags?.includes("provisional") || (value.atMs >= closesAtMs && fetchedAtMs >= closesAtMs + ALLOWED_LAG_MS);
}

/** Whether the market has traded on well past a price of that time. */
export function isBehindMarket(calendar: TradingCalendar, priceAtMs: number, nowMs: number): boolean {
  return priceAtMs < Math.min(nowMs, dueSession(calendar, nowMs).closesAtMs) - ALLOWED_LAG_MS;
}

/** Until when prices that were fetched now may be served without asking again. */
export function pricesFreshUntilMs(calendar: TradingCalendar, priceAtMs: number, nowMs: number): number {
  if (nowMs < calendar.latestSession(nowMs).closesAtMs + ALLOWED_LAG_MS) return nowMs + TRADING_LIFETIME_MS;
  const lifetimeMs = isBehindMarket(calendar, priceAtMs, nowMs) ? LATE_LIFETIME_MS : CLOSED_LIFETIME_MS;
  return Math.min(nowMs + lifetimeMs, calendar.nextSession(nowMs).opensAtMs);
}
