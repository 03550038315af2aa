import { ne } from "drizzle-orm";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { isCollecting, limitOf } from "../../../../core/vocabulary/intent.ts";
import { SYSTEM } from "../../kernel/services.ts";
import { amendIntent } from "../../lifecycle/changes.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
import { recallSend } from "../../lifecycle/recall.ts";
import { type BlindSpot, type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { stillWaiting, waitingIntents } from "../../lifecycle/store.ts";
import { moveIntent } from "../../lifecycle/transitions.ts";

// What was waiting when a backup was made may have been paid since.

const MAY_BE_FILED =
  "Randgate was restored, and cannot know whether this was paid from your own bank after the backup. Look for it on your statement, and among the payments that wait at your bank for a later day.";
const MAY_BE_COLLECTED =
  "Randgate was restored, and cannot know whether its file went to Stitch after the backup. If it did not, press Collect again under Debit orders.";
const MAY_BE_PAID =
  "Randgate was restored, and this same amount was paid out after the backup. Check that it was not this payment.";

/** "It expired unsent" would be false of one that was sent. Call it again and again until the rails have said. */
export function putOffLapses(context: Lifecycle): void {
  for (const intent of waitingIntents(context, ne(intents.rail, "none"), context.clock() + DAY_MS / 2))
    amendIntent(context, intent, { expiresAtMs: context.clock() + DAY_MS });
}

/** Once the rails have said what they sent. Nothing that may have been paid is left to be approved and paid again. */
export function stopWhatMayBePaid(context: Lifecycle, { untilMs, amountsCents }: BlindSpot): void {
  const cancel = (intent: Intent, detail: string): Intent =>
    moveIntent(context, intent, { state: "cancelled" }, { type: "intent_cancelled", actor: SYSTEM, detail });
  for (const intent of stillWaiting(context, waitingIntents(context))) {
    if (isCollecting(intent.kind)) cancel(intent, MAY_BE_COLLECTED);
    if (limitOf(intent.kind) !== "money_out" || isGroup(context, intent)) continue;
    // The latest that it can have gone, so that a repeat of it is suspected for longest.
    if (goesByFile(context, intent))
      recallSend(context, { intent: { ...intent, firstSentAtMs: untilMs } }, MAY_BE_FILED);
    else if (amountsCents.includes(intent.amountCents)) cancel(intent, MAY_BE_PAID);
  }
}
