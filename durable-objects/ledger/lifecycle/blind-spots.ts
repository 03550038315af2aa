import { SAME_INVOICE_WITHIN_MS } from "../../../core/payouts/rules/periods.ts";
import { displayDay, MINUTE_MS } from "../../../core/values/calendar.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { Cached } from "../kernel/cache.ts";
import { readCounter, setCounter } from "../kernel/counters.ts";
import type { Kernel } from "../kernel/services.ts";
import { type BlindSpot, blindSpots, type Intent } from "./schema.ts";

// What was asked for after a backup was made is in no Ledger, so no duplicate check can find it. A person is warned instead.

const FORGOTTEN = "forgotten nonce";
const CLOCKS_DIFFER_BY_MS = 15 * MINUTE_MS;

const cachedSpots = new Cached<BlindSpot[]>();

/** Its amounts are added to any that it has already. Gives it with all of them. */
export function noteBlindSpot(context: Kernel, spot: BlindSpot): BlindSpot {
  const { db, cache } = context;
  const known = blindSpotsAfter(context, 0).find(({ untilMs }) => untilMs === spot.untilMs)?.amountsCents ?? [];
  const row = { ...spot, amountsCents: [...new Set([...known, ...spot.amountsCents])] };
  db.insert(blindSpots).values(row).onConflictDoUpdate({ target: blindSpots.untilMs, set: row }).run();
  cachedSpots.forget(cache);
  return row;
}

/** For money out that a rail has under a nonce of no intent, whether or not it has moved yet. */
export function noteForgottenSend(context: Kernel, nonce: string, amountCents: number, createdAtMs: number): void {
  const spot = blindSpotsAfter(context, createdAtMs - CLOCKS_DIFFER_BY_MS).find(
    ({ fromMs }) => fromMs - CLOCKS_DIFFER_BY_MS <= createdAtMs,
  );
  if (!spot || readCounter(context, FORGOTTEN, nonce) > 0) return;
  setCounter(context, FORGOTTEN, nonce, 1);
  noteBlindSpot(context, { ...spot, amountsCents: [amountCents] });
}

/** It would be shown as unsent, while the rail has its nonce. */
export function refuseIfForgotten(context: Kernel, nonces: () => string[]): Refusal | undefined {
  if (blindSpotsAfter(context, 0).length === 0) return undefined;
  const message =
    "This was sent already, wholly or in part, in the time that a restore lost. See what the provider paid, under Money, and ask afresh only for what is still owed.";
  const isForgotten = nonces().some((nonce) => readCounter(context, FORGOTTEN, nonce) > 0);
  return isForgotten ? new Refusal("IDEMPOTENCY_KEY_REUSED", message, { field: "idempotency_key" }) : undefined;
}

/** Whoever approves it may have decided on it already, in the time that was lost. */
export function isFromBeforeRestore(context: Kernel, { state, createdAtMs }: Intent): boolean {
  return state === "pending_approval" && blindSpotsAfter(context, createdAtMs).length > 0;
}

export function blindSpotsAfter({ db, cache }: Kernel, sinceMs: number): BlindSpot[] {
  return cachedSpots.get(cache, () => db.select().from(blindSpots).all()).filter(({ untilMs }) => untilMs > sinceMs);
}

/**
 * For money out, and debit orders, for as long as the duplicate check that it stands in for. No provider knows of a
 * file, so any payment by one may be a repeat.
 */
export function blindSpotWarning(context: Kernel, amountCents: number, isByFile: boolean): string | undefined {
  const spots = blindSpotsAfter(context, context.clock() - SAME_INVOICE_WITHIN_MS);
  const ofAmount = spots.find(({ amountsCents }) => amountsCents.includes(amountCents));
  const spot = ofAmount ?? (isByFile ? spots[0] : undefined);
  if (!spot) return undefined;
  const gap = `Randgate was restored, and has no record of what was asked from ${displayDay(spot.fromMs)} to ${displayDay(spot.untilMs)}.`;
  return ofAmount
    ? `${gap} This same amount was paid out then. Check that this is not the same payment.`
    : `${gap} Check on your bank statement that this was not paid then.`;
}
