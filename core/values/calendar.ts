export type Clock = () => number;
export const systemClock: Clock = () => Date.now();

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

// South Africa has no daylight saving, so a fixed offset is exact.
const SAST_OFFSET_MS = 2 * HOUR_MS;

export function isoTime(atMs: number): string {
  return new Date(atMs).toISOString();
}

/** `YYYY-MM-DD` */
export function sastDay(atMs: number): string {
  return utcDay(atMs + SAST_OFFSET_MS);
}

/** `YYYY-MM` */
export function sastMonth(atMs: number): string {
  return sastDay(atMs).slice(0, 7);
}

/** `YYYY-MM-DD HH:MM SAST` */
export function sastTime(atMs: number): string {
  return `${isoTime(atMs + SAST_OFFSET_MS)
    .slice(0, 16)
    .replace("T", " ")} SAST`;
}

// Not through Intl, whose first use takes longer than a request may.
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** `3 March 2026` */
export function displayDay(atMs: number): string {
  const local = new Date(atMs + SAST_OFFSET_MS);
  return `${local.getUTCDate()} ${MONTHS[local.getUTCMonth()]} ${local.getUTCFullYear()}`;
}

/** The same, of a day written `YYYY-MM-DD`. */
export function displayDate(day: string): string {
  return displayDay(startOfSastDayMs(day));
}

export function startOfSastDayMs(day: string): number {
  return Date.parse(`${day}T00:00:00Z`) - SAST_OFFSET_MS;
}

export function nextSastDayMs(atMs: number): number {
  return startOfSastDayMs(sastDay(atMs)) + DAY_MS;
}

/** `YYYY-MM-DD`. Cloudflare counts a plan's allowances by this day, which begins at 02:00 SAST. */
export function utcDay(atMs: number): string {
  return isoTime(atMs).slice(0, 10);
}

export function nextUtcDayMs(atMs: number): number {
  return (Math.floor(atMs / DAY_MS) + 1) * DAY_MS;
}

export function nextSastMonthMs(atMs: number): number {
  const local = new Date(atMs + SAST_OFFSET_MS);
  return Date.UTC(local.getUTCFullYear(), local.getUTCMonth() + 1) - SAST_OFFSET_MS;
}

/** From `fromMs` up to, but not including, `beforeMs`. A missing end is open. */
export interface Period {
  fromMs?: number;
  beforeMs?: number;
}

/** The period covered by two SAST days, both included. */
export function sastPeriod(days: { from?: string; to?: string }): Period {
  return {
    fromMs: days.from === undefined ? undefined : startOfSastDayMs(days.from),
    beforeMs: days.to === undefined ? undefined : startOfSastDayMs(days.to) + DAY_MS,
  };
}

export function sastMonthPeriod(month: string): Required<Period> {
  const fromMs = startOfSastDayMs(`${month}-01`);
  return { fromMs, beforeMs: nextSastMonthMs(fromMs) };
}

export function isWithin({ fromMs = -Infinity, beforeMs = Infinity }: Period, atMs: number): boolean {
  return atMs >= fromMs && atMs < beforeMs;
}
