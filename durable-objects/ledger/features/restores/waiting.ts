import { ne } from "drizzle-orm";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { isCollecting, limitOf } from "../../../../core/vocabulary/intent.ts";
import { SYSTEM } from "../../kernel/services.ts";
import { amendIntent } from "../../lifecycle/changes.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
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

/** Once the rails have said what they sent. Nothing that may have been paid is left to be approved and paid again. */
export function stopWhatMayBePaid(context: Lifecycle, spot: BlindSpot): void {
  const cancel = (intent: Intent, detail: string): Intent =>
    moveIntent(context, intent, { state: "cancelled" }, { type: "intent_cancelled", actor: SYSTEM, detail });
  const byFile: Intent[] = [];
  for (const intent of stillWaiting(context, waitingIntents(context))) {
    if (isCollecting(intent.kind)) cancel(intent, MAY_BE_COLLECTED);
    if (limitOf(intent.kind) !== "money_out" || isGroup(context, intent) || isStranded(context, intent)) continue;
    if (goesByFile(context, intent)) byFile.push(intent);
    else if (spot.amountsCents.includes(intent.amountCents)) cancel(intent, MAY_BE_PAID);
  }
  fileAsLost(
    context,
    byFile.toSorted((a, b) => a.seq - b.seq),
    spot,
  );
}
