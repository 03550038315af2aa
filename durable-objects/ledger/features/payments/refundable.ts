import { sumCents } from "../../../../core/values/money.ts";
import { type IntentState, isIn } from "../../../../core/vocabulary/intent.ts";
import type { RailRefund } from "../../../../providers/rails/contract/rail.ts";
import type { Kernel } from "../../kernel/services.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import { recordOf } from "../../records/store.ts";
import { chargeIdOf } from "./memory.ts";
import { intentsOn, type Payment } from "./payment.ts";

type Services = Pick<Kernel, "db" | "keyring">;

/** Every refund at the rail that has not failed, wherever it was made. */
export function refundedCents(payment: Payment): number {
  return sumCents(payment.refunds.filter((refund) => refund.status !== "failed"));
}

export function canBeRefunded(payment: Payment): boolean {
  return payment.status === "paid" && payment.moneyReceived !== "no" && payment.cannotRefund === undefined;
}

interface Counting {
  states: readonly IntentState[];
  exceptIntentId?: string;
}

export function refundIntents(context: Services, payment: Payment): Intent[] {
  return intentsOn(context, payment).filter(({ kind }) => kind === "initiate_refund");
}

/** Randgate's own refunds that the rail does not list: those in the given states, and executed ones, since lists may lag. */
export function unlistedRefunds(context: Services, payment: Payment, counting: Counting): Intent[] {
  return refundIntents(context, payment)
    .filter(({ id, state }) => id !== counting.exceptIntentId && (state === "executed" || isIn(counting.states, state)))
    .filter(({ nonce }) => !payment.refunds.some((refund) => refund.nonce === nonce))
    .filter((intent) => recordOf(context, intent)?.status !== "failed");
}

export function outsideRefunds(context: Services, payment: Payment): RailRefund[] {
  const ownNonces = new Set<string | undefined>(refundIntents(context, payment).map(({ nonce }) => nonce));
  return payment.refunds.filter(({ nonce, status }) => status !== "failed" && !ownNonces.has(nonce));
}

/** What is left of the payment or, if one is named, of that charge. */
export function refundableCents(context: Services, payment: Payment, counting: Counting, chargeId?: string): number {
  if (!canBeRefunded(payment)) return 0;
  const claims = [
    ...payment.refunds.filter(({ status }) => status !== "failed"),
    ...unlistedRefunds(context, payment, counting).map((intent) => ({ ...intent, chargeId: chargeIdOf(intent) })),
  ];
  const charge = payment.charges?.find(({ id }) => id === chargeId);
  const leftOfCharge = charge
    ? charge.amountCents - sumCents(claims.filter((each) => each.chargeId === chargeId))
    : Infinity;
  return Math.max(0, Math.min(payment.amountCents - sumCents(claims), leftOfCharge));
}
