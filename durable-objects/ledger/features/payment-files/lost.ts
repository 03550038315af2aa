import { ownReference } from "../../../../core/payouts/payment-file.ts";
import { DAY_MS, sastDay } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { blindSpotsAfter } from "../../lifecycle/blind-spots.ts";
import { recallSend } from "../../lifecycle/recall.ts";
import type { BlindSpot, Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { Line } from "../statements/index.ts";
import { codesIn, newCode } from "./codes.ts";
import { MATCHED_WITHIN_DAYS } from "./debits.ts";
import { watchForDebits } from "./missing.ts";
import { type Filed, saveFile } from "./store.ts";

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

/** For a line that names no known payout: the lost time that its reference could be from. */
export function blindSpotOf(context: Lifecycle, { atMs, description }: Line): BlindSpot | undefined {
  if (codesIn(description).length === 0) return undefined;
  const spots = blindSpotsAfter(context, atMs - MATCHED_WITHIN_DAYS * DAY_MS);
  return spots.find(({ fromMs }) => sastDay(fromMs) <= sastDay(atMs));
}

/** Whether the line has what a file would have given for this payee, under the line's own code. */
export function isWorded({ description }: Line, { intent }: Filed): boolean {
  const [code = ""] = codesIn(description);
  return referenceKey(description).includes(referenceKey(ownReference(code, intent.preview.payee?.name ?? "")));
}
