import { isoTime } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import { OPEN_STATES, type Preview } from "../../../../core/vocabulary/intent.ts";
import type {
  MoneyReceived,
  PaymentDetail,
  PaymentStatus,
  PaymentSummary,
} from "../../../../core/vocabulary/payment.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { publicPayUrl } from "../../kernel/connect-rails.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsWithNonce } from "../../lifecycle/store.ts";
import { outcomeOfRecord } from "../../records/statuses.ts";
import { findRecord } from "../../records/store.ts";
import { outgoing } from "../books/index.ts";
import { fullReference, paidAgainWarning, type Payment, timesPaid } from "./payment.ts";
import { readPayment } from "./read.ts";
import { refundableCents, refundedCents } from "./refundable.ts";
import { railOfPayment } from "./routing.ts";

const MEANING_IF_NOT_PAID: Record<Exclude<PaymentStatus, "paid">, string> = {
  unpaid: "Nobody has paid this link yet.",
  closed_by_hand: "Somebody marked this as done at the rail. No payment was made.",
  cancelled: "The link was cancelled without being paid.",
  expired: "The link ran out without being paid.",
  unknown: "The rail has not said clearly whether this was paid. Treat the payment as neither paid nor unpaid.",
};
export const MEANING_IF_PAID: Record<MoneyReceived, string> = {
  yes: "The payer has paid, and the money has arrived.",
  not_yet: "The payer has paid, but the money has not arrived yet.",
  no: "The payer finished paying, but the money never arrived.",
  unknown: "The payer has paid. The rail does not confirm that the money arrived: check the bank statement.",
};

export const REFUNDS_UNSEEN =
  "This rail cannot be asked about refunds, so any made in its own dashboard may be unseen.";

const ONLY_A_LABEL =
  "The initials are of the paying account's label, which its holder can change. It does not show who paid.";

/** The intent that handed out this link. A spare link, or one made elsewhere, has none. */
export function intentBehind(context: Lifecycle, payment: Payment): Intent | undefined {
  if (payment.nonce === undefined) return undefined;
  return intentsWithNonce(context, payment.nonce).find(({ subjectId }) => subjectId === payment.id);
}

export function payerOf({ payer }: Payment): Preview["payer"] {
  return payer && { name: payer.name, bank: payer.bank, account_number: payer.accountNumber };
}

export function summarisePayment(context: Lifecycle, { origin }: Caller, payment: Payment): PaymentSummary {
  const intent = intentBehind(context, payment);
  const isPayable = payment.status === "unpaid";
  return {
    payment_id: payment.id,
    rail: payment.rail,
    outcome: outcomeOfRecord(payment),
    payment_status: payment.status,
    times_paid: timesPaid(payment) ?? findRecord(context, payment)?.timesPaid ?? undefined,
    money_received: payment.moneyReceived,
    amount_zar: toRands(payment.amountCents),
    refunded_zar: toRands(refundedCents(payment)),
    reference: intent?.preview.reference ?? fullReference(context, payment),
    external_reference: payment.externalReference,
    created_at: isoTime(payment.createdAtMs),
    paid_at: payment.paidAtMs === undefined ? undefined : isoTime(payment.paidAtMs),
    payer: payerOf(payment),
    intent_id: intent?.id,
    // Only the one link that an intent handed out is ever shown.
    url: isPayable && intent ? publicPayUrl(payment.url, origin) : undefined,
    link_expires_at: isPayable && payment.expiresAtMs !== undefined ? isoTime(payment.expiresAtMs) : undefined,
  };
}

export async function checkPaymentStatus(
  context: Lifecycle,
  caller: Caller,
  { payment_id }: { payment_id: string },
): Promise<PaymentDetail | Refusal> {
  const connection = await railOfPayment(context, payment_id);
  if (connection instanceof Refusal) return connection;
  const { rail } = connection;
  const payment = await context.locks.run(payment_id, () => readPayment(context, rail, payment_id));
  if (payment instanceof Refusal) return payment;
  const meanings = [
    paidAgainWarning(payment),
    payment.status === "paid" ? MEANING_IF_PAID[payment.moneyReceived] : MEANING_IF_NOT_PAID[payment.status],
    payment.status === "paid" && !rail.capabilities.hasRefundLookup && REFUNDS_UNSEEN,
    payment.cannotRefund,
    payment.payer && ONLY_A_LABEL,
  ];
  return {
    ...summarisePayment(context, caller, payment),
    meaning: meanings.filter(Boolean).join(" "),
    refundable_zar: toRands(refundableCents(context, payment, { states: OPEN_STATES })),
    refunds: payment.refunds.map((refund) => ({
      refund_id: refund.id,
      amount_zar: toRands(refund.amountCents),
      outcome: outgoing(context, rail.name, refund).outcome,
      refund_status: refund.status,
      intent_id: findRecord(context, { rail: rail.name, id: refund.id })?.intentId ?? undefined,
      detail: refund.detail,
      created_at: isoTime(refund.createdAtMs),
    })),
    as_of: isoTime(context.clock()),
  };
}
