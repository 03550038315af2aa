import { DAY_MS, displayDay } from "../../../core/values/calendar.ts";
import { Cached } from "../kernel/cache.ts";
import type { Kernel } from "../kernel/services.ts";
import { type BlindSpot, blindSpots } from "./schema.ts";

// What was asked for after a backup was made is in no Ledger, so no duplicate check can find it. A person is warned instead.

// Until the same day of the next month has come and gone.
const WARNS_FOR_MS = 35 * DAY_MS;

const cachedSpots = new Cached<BlindSpot[]>();

export function noteBlindSpot({ db, cache }: Kernel, spot: BlindSpot): void {
  const row = { ...spot, amountsCents: [...new Set(spot.amountsCents)] };
  db.insert(blindSpots).values(row).onConflictDoUpdate({ target: blindSpots.untilMs, set: row }).run();
  cachedSpots.forget(cache);
}

export function blindSpotsAfter({ db, cache }: Kernel, sinceMs: number): BlindSpot[] {
  return cachedSpots.get(cache, () => db.select().from(blindSpots).all()).filter(({ untilMs }) => untilMs > sinceMs);
}

/** For money out, and debit orders. No provider knows of a file, so any payment by one may be a repeat. */
export function blindSpotWarning(context: Kernel, amountCents: number, isByFile: boolean): string | undefined {
  const spot = blindSpotsAfter(context, context.clock() - WARNS_FOR_MS).find(
    ({ amountsCents }) => isByFile || amountsCents.includes(amountCents),
  );
  if (!spot) return undefined;
  const gap = `Randgate was restored, and has no record of what was asked from ${displayDay(spot.fromMs)} to ${displayDay(spot.untilMs)}.`;
  return isByFile
    ? `${gap} Check on your bank statement that this was not paid then.`
    : `${gap} This same amount was paid out then. Check that this is not the same payment.`;
}
