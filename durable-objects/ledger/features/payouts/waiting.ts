import { and, eq } from "drizzle-orm";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { type IntentResult, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { bookedIn } from "../../lifecycle/groups.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { isStranded, waitsForRail } from "../../lifecycle/progress.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { linesOf, waitingIntents } from "../../lifecycle/store.ts";
import { findPayee } from "./payees/store.ts";

const STRANDED =
  "A payee has been replaced or erased since this was proposed, so what is to be paid to it will not be sent. Tell the user, who can pay the new account from approval_url.";
const WAITS_FOR_PAYEE =
  "A payee is disabled. Its payouts go by themselves if a person enables it before they lapse. Tell the user. Do not propose it again.";

/** Itself, or for a run its lines. */
export function strandedIn(context: Lifecycle, intent: Intent): Intent[] {
  const payouts = isGroup(context, intent) ? linesOf(context, intent.id, WAITING_STATES) : [intent];
  return payouts.filter((payout) => payout.kind === "create_payout" && isStranded(context, payout));
}

export function isToDisabledPayee(context: Lifecycle, { subjectId }: Intent): boolean {
  return findPayee(context, subjectId ?? "")?.status === "disabled";
}

function tallyOf(payouts: Intent[]): NonNullable<IntentResult["stranded"]> {
  return { count: payouts.length, amount_zar: toRands(sumCents(payouts)) };
}

/** The payouts that replacing this payee would strand. */
export function waitingFor(context: Lifecycle, payeeId: string): IntentResult["would_stop"] {
  const payouts = waitingIntents(context, and(eq(intents.subjectId, payeeId), eq(intents.kind, "create_payout")));
  const live = payouts.filter((payout) => !isStranded(context, payout));
  return live.length > 0 ? tallyOf(live) : undefined;
}

/** How its payees hold up a payout or a run. */
export function showPayeeTrouble(context: Lifecycle, intent: Intent): Partial<IntentResult> {
  const isDisabled =
    !waitsForRail(context, intent) && bookedIn(context, intent).some((each) => isToDisabledPayee(context, each));
  const stranded = strandedIn(context, intent);
  return {
    ...(isDisabled && { waits_for: "payee", next_step: WAITS_FOR_PAYEE }),
    ...(stranded.length > 0 && { stranded: tallyOf(stranded), next_step: STRANDED }),
  };
}
