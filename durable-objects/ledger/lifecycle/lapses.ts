import { isNotNull, min } from "drizzle-orm";
import { HOUR_MS } from "../../../core/values/calendar.ts";
import type { IntentState } from "../../../core/vocabulary/intent.ts";
import { Cached } from "../kernel/cache.ts";
import { dueAtMs } from "./days.ts";
import { actOf, endsInFile } from "./kind.ts";
import { type Intent, intents } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

const LAPSES_AFTER_MS: Partial<Record<IntentState, number>> = {
  pending_approval: 72 * HOUR_MS,
  approved: 24 * HOUR_MS,
};

// A person has to fetch it, perhaps after a weekend.
const FILE_WAITS_MS = 72 * HOUR_MS;

export function lapseTimeMs(
  context: Lifecycle,
  intent: Pick<Intent, "kind" | "terms" | "preview" | "rail">,
  state: IntentState,
): number | null {
  const { kind, terms, preview } = intent;
  const afterMs = state === "approved" && endsInFile(intent) ? FILE_WAITS_MS : LAPSES_AFTER_MS[state];
  const notBeforeMs = state === "approved" ? actOf(context, { kind })?.notBeforeMs?.(context, terms) : undefined;
  if (afterMs === undefined) return null;
  const usualMs = Math.max(context.clock(), dueAtMs(intent), notBeforeMs ?? 0) + afterMs;
  return Math.min(usualMs, context.kinds[kind].lapsesByMs?.(preview) ?? Infinity);
}

const cachedSoonest = new Cached<number>();

/** No intent lapses before this. */
export function soonestLapseMs({ db, cache }: Lifecycle): number {
  return cachedSoonest.get(cache, () => {
    const soonest = db.select({ atMs: min(intents.expiresAtMs) }).from(intents);
    return soonest.where(isNotNull(intents.expiresAtMs)).get()?.atMs ?? Infinity;
  });
}

export function noteLapse(context: Lifecycle, atMs: number | null | undefined): void {
  if ((atMs ?? Infinity) < soonestLapseMs(context)) cachedSoonest.set(context.cache, atMs ?? Infinity);
}

export function forgetSoonestLapse({ cache }: Lifecycle): void {
  cachedSoonest.forget(cache);
}
