import { SAME_INVOICE_WITHIN_MS } from "../../../core/payouts/rules/periods.ts";
import { displayDay } from "../../../core/values/calendar.ts";
import { Cached } from "../kernel/cache.ts";
import type { Kernel } from "../kernel/services.ts";
import { type BlindSpot, blindSpots } from "./schema.ts";

// What was asked for after a backup was made is in no Ledger, so no duplicate check can find it. A person is warned instead.

const cachedSpots = new Cached<BlindSpot[]>();

/** Its amounts are added to any that it has already. */
export function noteBlindSpot(context: Kernel, spot: BlindSpot): void {
  const { db, cache } = context;
  const known = blindSpotsAfter(context, 0).find(({ untilMs }) => untilMs === spot.untilMs)?.amountsCents ?? [];
  const row = { ...spot, amountsCents: [...new Set([...known, ...spot.amountsCents])] };
  db.insert(blindSpots).values(row).onConflictDoUpdate({ target: blindSpots.untilMs, set: row }).run();
  cachedSpots.forget(cache);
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
