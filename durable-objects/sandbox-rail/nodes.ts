import { isoTime } from "../../core/values/calendar.ts";
import { toRands } from "../../core/values/money.ts";
import { MANDATE_PAGE_PATH, SANDBOX_RAIL_ORIGIN, type SandboxPayer } from "../../core/vocabulary/sandbox.ts";
import type { Mandate, Payment, Payout, Refund } from "./schema.ts";

// Stored records in the shapes of Stitch's schema, for both GraphQL results and webhook bodies.

const PAYMENT_STATES = {
  pending: "PaymentInitiationRequestPending",
  completed: "PaymentInitiationRequestCompleted",
  cancelled: "PaymentInitiationRequestCancelled",
  expired: "PaymentInitiationRequestExpired",
};
const CONFIRMATIONS = { pending: "PaymentPending", received: "PaymentReceived", unsettled: "PaymentUnsettled" };
const REFUND_STATUSES = {
  pending: { __typename: "RefundPending" },
  paused: { __typename: "RefundPaused", reason: "insufficient_funds" },
  submitted: { __typename: "RefundSubmitted" },
  completed: { __typename: "RefundCompleted" },
  error: { __typename: "RefundError", reason: "inactive_account" },
};

export const SYNTHETIC_BANK = "fnb";

// Stitch does not always give two decimal places.
export function money(cents: number): object {
  return { quantity: toRands(cents).replace(/\.00$|0$/, ""), currency: "ZAR" };
}

function payerNode({ name, account_number, by_card }: SandboxPayer): object {
  if (by_card) return { __typename: "PaymentInitiationCardPayer", last4: account_number.slice(-4) };
  return {
    __typename: "PaymentInitiationBankAccountPayer",
    accountName: name,
    accountNumber: account_number,
    accountType: "current",
    bankId: SYNTHETIC_BANK,
  };
}

export function paymentNode(payment: Payment): object {
  const { payer, confirmation } = payment;
  const date = isoTime(payment.changedAtMs);
  return {
    __typename: "PaymentInitiationRequest",
    id: payment.id,
    amount: money(payment.amountCents),
    payerReference: payment.payerReference,
    beneficiaryReference: payment.beneficiaryReference,
    externalReference: payment.externalReference,
    state: {
      __typename: PAYMENT_STATES[payment.state],
      date,
      amount: money(payment.amountCents),
      payer: payer && payerNode(payer),
    },
    paymentConfirmation: confirmation && {
      __typename: CONFIRMATIONS[confirmation],
      received: isoTime(payment.confirmedAtMs ?? payment.changedAtMs),
    },
    expireAt: payment.expiresAtMs === null ? null : isoTime(payment.expiresAtMs),
    created: isoTime(payment.createdAtMs),
    updated: date,
  };
}

export function refundNode(refund: Refund): object {
  return {
    __typename: "Refund",
    id: refund.id,
    nonce: refund.nonce,
    amount: money(refund.amountCents),
    reason: refund.reason,
    beneficiaryReference: refund.beneficiaryReference,
    status: { ...REFUND_STATUSES[refund.state], date: isoTime(refund.changedAtMs) },
    created: isoTime(refund.createdAtMs),
  };
}

const PAYOUT_STATUSES = {
  pending: { __typename: "DisbursementPending" },
  paused: { __typename: "DisbursementPaused", disbursementPausedReason: "insufficient_funds" },
  submitted: { __typename: "DisbursementSubmitted" },
  completed: { __typename: "DisbursementCompleted" },
  error: { __typename: "DisbursementError", disbursementErrorReason: "inactive_account" },
  cancelled: { __typename: "DisbursementCancelled" },
  reversed: { __typename: "DisbursementReversed", disbursementReversedReason: "invalid_account" },
};

export function payoutNode({ id, nonce, beneficiary, beneficiaryReference, ...payout }: Payout): object {
  return {
    __typename: "Disbursement",
    id,
    nonce,
    amount: money(payout.amountCents),
    beneficiaryReference,
    bankBeneficiary: { ...beneficiary, accountHolder: beneficiary.name },
    status: { ...PAYOUT_STATUSES[payout.state], date: isoTime(payout.changedAtMs) },
    created: isoTime(payout.createdAtMs),
  };
}

export function mandateNode({ id, nonce, state }: Mandate): object {
  return {
    __typename: "PaymentConsentRequest",
    id,
    nonce,
    url: `${SANDBOX_RAIL_ORIGIN}${MANDATE_PAGE_PATH}/${atob(id).slice("mandate/".length)}`,
    status: { __typename: `PaymentConsent${state.charAt(0).toUpperCase()}${state.slice(1)}` },
  };
}
