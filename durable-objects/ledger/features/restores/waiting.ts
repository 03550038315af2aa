import { eq, ne } from "drizzle-orm";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { isCollecting, limitOf } from "../../../../core/vocabulary/intent.ts";
import { SYSTEM } from "../../kernel/services.ts";
import { amendIntent } from "../../lifecycle/changes.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { isStranded } from "../../lifecycle/progress.ts";
import { type BlindSpot, type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { stillWaiting, waitingIntents } from "../../lifecycle/store.ts";
import { moveIntent } from "../../lifecycle/transitions.ts";
import { fileAsLost } from "../payment-files/index.ts";

// What was waiting when a backup was made may have been paid since.

const MAY_BE_COLLECTED =
  "Randgate was restored, and cannot know whether its file went to Stitch after the backup. If it did not, press Collect again under Debit orders.";
const MAY_BE_PAID =
  "Randgate was restored, and this same amount was paid out after the backup. Check that it was not this payment.";

/** "It expired unsent" would be false of one that was sent. Call it again and again until the rails have said. */
export function putOffLapses(context: Lifecycle): void {
  for (const intent of waitingIntents(context, ne(intents.rail, "none"), context.clock() + DAY_MS / 2))
    amendIntent(context, intent, { expiresAtMs: context.clock() + DAY_MS });
}

function cancel(context: Lifecycle, intent: Intent, detail: string): void {
  moveIntent(context, intent, { state: "cancelled" }, { type: "intent_cancelled", actor: SYSTEM, detail });
}

function isMoneyOut(context: Lifecycle, intent: Intent): boolean {
  return limitOf(intent.kind) === "money_out" && !isGroup(context, intent) && !isStranded(context, intent);
}

/** No rail can say what went into a file, so this waits for none. */
export function stopWhatMayBeFiled(context: Lifecycle, spot: BlindSpot): void {
  const collecting = waitingIntents(context).filter(({ kind }) => isCollecting(kind));
  for (const intent of stillWaiting(context, collecting)) cancel(context, intent, MAY_BE_COLLECTED);
  const payouts = waitingIntents(context, eq(intents.rail, "bank")).filter((each) => isMoneyOut(context, each));
  fileAsLost(
    context,
    payouts.toSorted((a, b) => a.seq - b.seq),
    spot,
  );
}

/** Once the rails have said what they sent. It may have been rejected, and paid under another key. */
export function stopWhatMayBePaid(context: Lifecycle, { amountsCents }: BlindSpot): void {
  for (const intent of stillWaiting(context, waitingIntents(context)))
    if (isMoneyOut(context, intent) && amountsCents.includes(intent.amountCents)) cancel(context, intent, MAY_BE_PAID);
}
