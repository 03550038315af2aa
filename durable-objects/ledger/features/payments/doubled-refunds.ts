import { sastDay } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import { IN_FLIGHT_STATES, isIn } from "../../../../core/vocabulary/intent.ts";
import type { RailRefund } from "../../../../providers/rails/contract/rail.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { addToCounter, readCounter } from "../../kernel/counters.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { dayAndMonth } from "../../lifecycle/usage.ts";
import { chargeIdOf } from "./memory.ts";
import type { Payment } from "./payment.ts";
import { refundIntents } from "./refundable.ts";

// A rail that takes no key on a refund makes one for each time that the network delivers it.

const NOTED = "doubled refund";

/** Without a nonce, a webhook's time is that of the outcome, so any later refund of the same amount could be it. */
function couldRepeat(intent: Intent, { id, nonce, amountCents, chargeId = chargeIdOf(intent) }: RailRefund): boolean {
  if (nonce !== undefined) return nonce === intent.nonce;
  const { seenRefundIds } = intent.terms as { seenRefundIds: string[] };
  return amountCents === intent.amountCents && chargeId === chargeIdOf(intent) && !seenRefundIds.includes(id);
}

/** Tells a person of each, once, and charges it to the limits of the day on which it is found. */
export function noteDoubledRefunds(context: Lifecycle, payment: Payment): void {
  const own = payment.refunds.length > 1 ? refundIntents(context, payment) : [];
  for (const refund of payment.refunds) {
    const { id, status, amountCents } = refund;
    const senders = own.filter((each) => couldRepeat(each, refund));
    const first = senders.find(({ state, recordId }) => state === "executed" && recordId !== null);
    const isAskedFor =
      own.some(({ recordId }) => recordId === id) || senders.some(({ state }) => isIn(IN_FLIGHT_STATES, state));
    if (!first || isAskedFor || status === "failed" || readCounter(context, NOTED, id) > 0) continue;
    addToCounter(context, NOTED, id, 1);
    for (const period of dayAndMonth(sastDay(context.clock()))) addToCounter(context, "money_out", period, amountCents);
    const about = { intent_id: first.id, payment_id: payment.id, refund_id: id, amount_zar: toRands(amountCents) };
    appendEntry(context, { type: "refund_doubled", actor: `rail:${payment.rail}`, ...about });
  }
}
