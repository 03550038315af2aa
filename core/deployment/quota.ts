import * as z from "zod";
import { isoTime, nextUtcDayMs } from "../values/calendar.ts";
import { isLoopback } from "../values/loopback.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import { readSetting, type Settings } from "./settings.ts";

const FREE_PLAN_ROWS = 100_000;
const MAX_CAUSES = 3;

/**
 * The share of the day's rows at which each kind of work stops. What is left after `routine` serves only recovery,
 * and a person who stops something. The sandbox gives way early, since its rows are production's too.
 */
export const STOPS_AT = {
  production: { agents: 0.9, routine: 0.95 },
  sandbox: { agents: 0.5, routine: 0.6 },
};
export type Spender = keyof typeof STOPS_AT.production;

export const quota = z.object({
  /** An estimate, for the whole deployment, since midnight UTC. */
  rows_written: z.number(),
  /** Absent where there is no limit. */
  rows_allowed: z.number().optional(),
  /** What has stopped in this environment: agents' writes, or all routine work too. */
  stopped: z.enum(["agents", "routine"]).optional(),
});
export type Quota = z.infer<typeof quota>;

/** How many rows a day may write. */
export class Plan {
  dailyRows = FREE_PLAN_ROWS;
  #isKnown: boolean;

  /** Anything but a positive whole number counts as not set. */
  constructor(settings: Settings) {
    const setting = readSetting(settings, "DAILY_ROW_WRITES") ?? "";
    this.#isKnown = /^[1-9]\d{0,14}$/.test(setting);
    if (this.#isKnown) this.dailyRows = Number(setting);
  }

  /** On the owner's own machine there is no quota. */
  noteOrigin(origin: string): void {
    if (this.#isKnown) return;
    this.#isKnown = true;
    if (isLoopback(new URL(origin))) this.dailyRows = Infinity;
  }
}

/** Cloudflare gives it no code, only these words. */
export function isQuotaError(error: unknown, causes = MAX_CAUSES): boolean {
  if (!(error instanceof Error)) return false;
  return /^Exceeded allowed .* free tier/.test(error.message) || (causes > 0 && isQuotaError(error.cause, causes - 1));
}

export function outOfQuota(nowMs: number): Refusal {
  return new Refusal("QUOTA_SPENT", undefined, { retry_at: isoTime(nextUtcDayMs(nowMs)) });
}
