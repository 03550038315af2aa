import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { displayRands, sumCents, toCents, toRands } from "../../../../core/values/money.ts";
import { IN_FLIGHT_STATES, isIn, OPEN_STATES } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail, RailRefund, RefundRequest } from "../../../../providers/rails/contract/rail.ts";
import { readPolicy } from "../../kernel/policy.ts";
import { lookupFailure, type Outcome, type RailKind } from "../../lifecycle/kind.ts";
import { statementReference } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { describePayment, ON_EXISTING_PAYMENT, referenceWarnings } from "./existing-payment.ts";
import { lookalikeRefund } from "./lookalikes.ts";
import { paidAgainWarning, type Payment, timesPaid } from "./payment.ts";
import { readPayment, sightingOf } from "./read.ts";
import { canBeRefunded, outsideRefunds, refundableCents, refundedCents, unlistedRefunds } from "./refundable.ts";
import { MEANING_IF_PAID, payerOf, REFUNDS_UNSEEN } from "./view.ts";

interface Terms extends Omit<RefundRequest, "nonce"> {
  /** The payment's refunds that the preview took into account. */
  seenRefundIds: string[];
}

function judge(refund: RailRefund, terms: Terms, note?: string): Outcome {
  const { id, paymentId, amountCents, status, detail } = refund;
  if (amountCents !== terms.amountCents) {
    return { outcome: "unknown", message: "The rail's refund has another amount than the one that was sent." };
  }
  if (status === "failed")
    return { outcome: "failed", message: `The refund failed at the rail: ${detail ?? "no reason"}.` };
  return { outcome: "executed", result: { refund_id: id, payment_id: paymentId }, created: sightingOf(refund), note };
}

/** The latest charge that has room, since a repeat is the one to give back; failing that, the roomiest. */
function chooseCharge(context: Lifecycle, payment: Payment, amountCents: number): string {
  const charges = (payment.charges ?? []).map(({ id }) => ({
    id,
    leftCents: refundableCents(context, payment, { states: OPEN_STATES }, id),
  }));
  const chosen =
    charges.findLast(({ leftCents }) => leftCents >= amountCents) ??
    charges.toSorted((a, b) => b.leftCents - a.leftCents)[0];
  return chosen?.id ?? "";
}

function whyNotRefundable(payment: Payment, { chargeId }: Terms): string | undefined {
  if (payment.cannotRefund !== undefined) return payment.cannotRefund;
  if (!canBeRefunded(payment)) {
    return payment.status === "paid" ? MEANING_IF_PAID.no : `The payment's status is ${payment.status}.`;
  }
  if (chargeId === undefined) {
    const paidAgain = paidAgainWarning(payment);
    return paidAgain && `${paidAgain} Only the rail's own dashboard can choose which to refund.`;
  }
  return payment.charges?.some(({ id }) => id === chargeId)
    ? undefined
    : "The rail has not named the charge to refund. Wait for its webhook, or refund it in the rail's own dashboard.";
}

function railWarnings(rail: Rail, payment: Payment, chargeId: string | undefined): string[] {
  const paidAgain = paidAgainWarning(payment);
  const place = (payment.charges ?? []).findIndex(({ id }) => id === chargeId) + 1;
  return [
    ...(paidAgain ? [`${paidAgain} This refund goes to whoever made payment number ${place}.`] : []),
    ...(rail.capabilities.hasRefundLookup ? [] : [`${REFUNDS_UNSEEN} Check there before approving.`]),
    ...(rail.resendWindowMs.refund
      ? []
      : ["If the rail's answer is lost, an operator may have to find out what happened."]),
  ];
}

function paymentWarnings(payment: Payment, unlisted: Intent[]): string[] {
  const refunded = refundedCents(payment);
  const coming = sumCents(unlisted);
  return [
    ...(payment.moneyReceived === "yes" ? [] : [MEANING_IF_PAID[payment.moneyReceived]]),
    ...(refunded === 0 ? [] : [`${displayRands(refunded)} of this payment has already been refunded.`]),
    ...(coming === 0
      ? []
      : [`Other refunds of this payment, for ${displayRands(coming)}, are waiting or on their way.`]),
    ...referenceWarnings(payment),
  ];
}

/** A small one is a shop's everyday work. */
function wholeRefundWarnings(context: Lifecycle, payment: Payment, amountCents: number): string[] {
  const isLarge = 2 * amountCents > toCents(readPolicy(context).money_out.per_payment_zar);
  return isLarge && amountCents === payment.amountCents
    ? ["This gives back the whole of a large payment. Check that the sale was really undone."]
    : [];
}

export const initiateRefund: RailKind<InputOf<"initiate_refund">, Terms, Payment> = {
  is: "rail",
  ...ON_EXISTING_PAYMENT,
  railWrite: "refund",
  // A refund can take six days to show, and a customer who asks again is the usual cause of a second.
  duplicateWindowMs: 30 * DAY_MS,

  whyUnsupported: ({ capabilities }) => capabilities.cannotRefund,

  draft(context, rail, { amount_zar, reason, reference }, payment) {
    const amountCents = toCents(amount_zar);
    const chargeId = rail.capabilities.refundsByCharge ? chooseCharge(context, payment, amountCents) : undefined;
    const described = describePayment(context, payment);
    const wanted = reference ?? `Refund ${described.payment_reference}`;
    const payerReference = statementReference(wanted, rail.referenceLengths.refund);
    const unlisted = unlistedRefunds(context, payment, { states: OPEN_STATES });
    const seenRefundIds = payment.refunds.map((refund) => refund.id);
    return {
      amountCents,
      duplicateKey: `${amountCents} ${payment.id}`,
      terms: { paymentId: payment.id, chargeId, amountCents, reason, payerReference, seenRefundIds },
      referenceTerms: ["payerReference"],
      needsPerson:
        !rail.resendWindowMs.refund ||
        timesPaid(payment) !== undefined ||
        // Either could be the same refund over again.
        outsideRefunds(context, payment).some((refund) => refund.amountCents === amountCents) ||
        unlisted.some(({ state }) => isIn(IN_FLIGHT_STATES, state)),
      preview: {
        summary: `Refund ${displayRands(amountCents)} of a ${displayRands(payment.amountCents)} payment`,
        amount_zar,
        reference: reference ?? described.payment_reference,
        destination: "The account that made the payment",
        payer: payerOf(payment),
        payer_statement_reference: payerReference || undefined,
        ...described,
        already_refunded_zar: toRands(refundedCents(payment)),
        reason,
        warnings: [
          ...railWarnings(rail, payment, chargeId),
          ...paymentWarnings(payment, unlisted),
          ...wholeRefundWarnings(context, payment, amountCents),
        ],
      },
    };
  },

  check(context, terms, payment, sendingIntentId) {
    const why = whyNotRefundable(payment, terms);
    if (why !== undefined) return new Refusal("PAYMENT_NOT_REFUNDABLE", why);
    // A proposal gives way to all that are open; a send, only to those that may have left.
    const states = sendingIntentId === undefined ? OPEN_STATES : IN_FLIGHT_STATES;
    const leftCents = refundableCents(context, payment, { states, exceptIntentId: sendingIntentId }, terms.chargeId);
    if (terms.amountCents > leftCents) {
      return new Refusal("REFUND_EXCEEDS_PAYMENT", undefined, {
        field: "amount_zar",
        remaining_zar: toRands(leftCents),
      });
    }
    const isAsApproved = outsideRefunds(context, payment).every(({ id }) => terms.seenRefundIds.includes(id));
    return isAsApproved ? undefined : new Refusal("PAYMENT_CHANGED");
  },

  async send(_, rail, { terms, nonce }) {
    const sent = await rail.refund({ ...terms, nonce });
    return sent.outcome === "accepted" ? judge(sent.value, terms) : sent;
  },

  async find(context, rail, { terms, nonce }) {
    const payment = await readPayment(context, rail, terms.paymentId);
    if (payment instanceof Refusal) return lookupFailure(payment);
    const refund = payment.refunds.find((each) => each.nonce === nonce);
    if (refund) return judge(refund, terms);
    const lookalike = lookalikeRefund(context, payment, { nonce, seenRefundIds: terms.seenRefundIds });
    const note = "Matched to the rail's refund by its payment, amount and time.";
    if (lookalike) return judge(lookalike, terms, note);
    const outcome = rail.capabilities.hasRefundLookup ? "absent" : "unsearchable";
    return { outcome, message: "The rail shows no such refund yet." };
  },
};
