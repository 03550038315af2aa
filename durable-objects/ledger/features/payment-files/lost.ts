import { sastDay } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { recallSend } from "../../lifecycle/recall.ts";
import type { BlindSpot, Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { newCode } from "./codes.ts";
import { watchForDebits } from "./missing.ts";
import { saveFile } from "./store.ts";

// A payout that waited in a backup may be in a file that was made afterwards. It is put in one that nobody can
// download, so that statements decide it as they do any other.

const MAY_BE_FILED = "This may be in a file that was downloaded after the point to which Randgate was restored.";

export function fileAsLost(context: Lifecycle, payouts: Intent[], { fromMs, untilMs }: BlindSpot): void {
  const dayOf = ({ preview }: Intent): string => preview.pay_on ?? sastDay(fromMs);
  for (const lines of Map.groupBy(payouts, (each) => `${each.batchId ?? each.id} ${dayOf(each)}`).values()) {
    const [first] = lines;
    if (!first) continue;
    const codes = lines.map((line) => {
      const record = {
        type: "payout",
        id: newCode(context),
        status: "unknown",
        amountCents: line.amountCents,
      } as const;
      const result = { payout_id: record.id, payee_id: line.subjectId ?? undefined };
      // The latest that it can have gone, so that a repeat of it is suspected for longest.
      recallSend(context, { intent: { ...line, firstSentAtMs: untilMs, result }, record }, MAY_BE_FILED);
      return record.id;
    });
    const whole = { intentId: first.batchId ?? first.id, day: dayOf(first) };
    watchForDebits(context, saveFile(context, { ...whole, id: newId("file"), codes, downloads: 0, isChecked: false }));
  }
}
