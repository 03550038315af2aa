import { and, asc, eq, isNotNull, isNull } from "drizzle-orm";
import { isoTime, nextUtcDayMs, utcDay } from "../../../core/values/calendar.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { addToCounter, readCounter } from "../kernel/counters.ts";
import { perLedger } from "../kernel/memory.ts";
import { MinuteCounts } from "../kernel/minute-counts.ts";
import { readPolicy } from "../kernel/policy.ts";
import { refuseIfOutOfRows } from "../kernel/quota.ts";
import type { Basics, Kernel } from "../kernel/services.ts";
import { intents } from "../lifecycle/schema.ts";
import { openIntentCount } from "../lifecycle/usage.ts";

// What one key may use, so that it cannot crowd out the others or spend the plan's rows.
// Days are the plan's own: with any other, two days' budgets could be spent within one of them.

type Services = Basics & Pick<Kernel, "db" | "transact" | "cache">;

export const ROWS_PER_PROPOSAL = 15;

const callsIn = perLedger(() => new MinuteCounts());

/** Counts the call, and refuses it if it is one too many. */
export function countCall(context: Services, keyId: string): Refusal | undefined {
  const limit = readPolicy(context).per_key.calls_per_minute;
  const { count, endsAtMs } = callsIn(context.db).add(keyId, context.clock());
  if (count <= limit) return undefined;
  return new Refusal("RATE_LIMITED", `This key may make ${limit} calls a minute.`, { retry_at: isoTime(endsAtMs) });
}

/** A proposal, or a line of one, is the write that is counted: all that follows from it is bounded. */
export function countWrites(context: Services, keyId: string | undefined, count: number): void {
  if (keyId !== undefined) addToCounter(context, `writes:${keyId}`, utcDay(context.clock()), count);
}

export function writesRemaining(context: Services, keyId: string): number {
  const used = readCounter(context, `writes:${keyId}`, utcDay(context.clock()));
  return Math.max(0, readPolicy(context).per_key.writes_per_day - used);
}

export function refuseIfOutOfWrites(context: Services, keyId: string | undefined, count: number): Refusal | undefined {
  if (keyId === undefined) return undefined;
  if (writesRemaining(context, keyId) >= count) return refuseIfOutOfRows(context, "agents", count * ROWS_PER_PROPOSAL);
  const retry_at = isoTime(nextUtcDayMs(context.clock()));
  return new Refusal("RATE_LIMITED", "This key has too few writes left for the day.", { retry_at });
}

// Each costs up to three of the free plan's 1,000 daily KV writes. A token lasts a day, so a client needs one.
const TOKENS_PER_DAY = 24;

/** Counts an OAuth token that is about to be issued. Answers whether it is within the day's allowance. */
export function countToken(context: Services, keyId: string): boolean {
  const today = utcDay(context.clock());
  if (readCounter(context, `tokens:${keyId}`, today) >= TOKENS_PER_DAY || refuseIfOutOfRows(context, "routine"))
    return false;
  context.transact(() => addToCounter(context, `tokens:${keyId}`, today, 1));
  return true;
}

export function refuseIfTooManyOpen(context: Services, keyId: string | undefined): Refusal | undefined {
  if (keyId === undefined || openIntentsRemaining(context, keyId) > 0) return undefined;
  const lapsesAtMs = context.db
    .select({ atMs: intents.expiresAtMs })
    .from(intents)
    .where(and(isNotNull(intents.expiresAtMs), eq(intents.proposerKeyId, keyId), isNull(intents.batchId)))
    .orderBy(asc(intents.expiresAtMs))
    .limit(1)
    .get()?.atMs;
  return new Refusal("TOO_MANY_OPEN_INTENTS", undefined, { retry_at: lapsesAtMs ? isoTime(lapsesAtMs) : undefined });
}

export function openIntentsRemaining(context: Services, keyId: string): number {
  return Math.max(0, readPolicy(context).per_key.open_intents - openIntentCount(context, keyId));
}
