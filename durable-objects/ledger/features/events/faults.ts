import { eq } from "drizzle-orm";
import type { ShownFault } from "../../../../core/contract/operator/events.ts";
import { isoTime, MINUTE_MS } from "../../../../core/values/calendar.ts";
import { Cached } from "../../kernel/cache.ts";
import type { Kernel } from "../../kernel/services.ts";
import { channelFaults, type Fault } from "./schema.ts";

// A shorter outage mends itself, and needs nobody.
const LASTING_AFTER_MS = 5 * MINUTE_MS;

const cachedFaults = new Cached<Fault[]>();

export function faultOf({ db, cache }: Kernel, channelId: string): Fault | undefined {
  const all = cachedFaults.get(cache, () => db.select().from(channelFaults).all());
  return all.find((fault) => fault.channelId === channelId);
}

export function isEnded(context: Kernel, channelId: string): boolean {
  return faultOf(context, channelId)?.stage === "ended";
}

export function showFault(context: Kernel, channelId: string): ShownFault | undefined {
  const fault = faultOf(context, channelId);
  return fault && { since: isoTime(fault.sinceMs), problem: fault.problem };
}

export function clearFault(context: Kernel, channelId: string): void {
  if (!faultOf(context, channelId)) return;
  context.db.delete(channelFaults).where(eq(channelFaults.channelId, channelId)).run();
  cachedFaults.forget(context.cache);
}

export interface Failure {
  problem: string;
  /** No later try can work. */
  isFinal?: boolean;
}

/** Writes only what is new, so that a dead channel costs no rows. */
export function noteTry(context: Kernel, channelId: string, failure: Failure | undefined): void {
  if (!failure) return clearFault(context, channelId);
  const [before, nowMs] = [faultOf(context, channelId), context.clock()];
  const sinceMs = before?.sinceMs ?? nowMs;
  const stage = failure.isFinal ? "ended" : nowMs >= sinceMs + LASTING_AFTER_MS ? "lasting" : "new";
  const set = { problem: failure.problem, stage } as const;
  if (before?.stage === stage && before.problem === set.problem) return;
  context.db
    .insert(channelFaults)
    .values({ channelId, sinceMs, ...set })
    .onConflictDoUpdate({ target: channelFaults.channelId, set })
    .run();
  cachedFaults.forget(context.cache);
}
