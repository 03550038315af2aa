import * as z from "zod";
import { toRands } from "../../../core/values/money.ts";
import type { MoneyReceived, PaymentStatus, RefundStatus } from "../../../core/vocabulary/payment.ts";
import type { RailPayment, RailRefund } from "../contract/rail.ts";
import { randsAsCents, timeMs } from "../shared/wire-values.ts";

// Stitch's records in the Ledger's terms. A type name that is not listed here becomes "unknown".

const PAYMENT_STATUSES = new Map<string, PaymentStatus>([
  ["PaymentInitiationRequestPending", "unpaid"],
  ["PaymentInitiationRequestCompleted", "paid"],
  ["PaymentInitiationRequestManuallyCompleted", "closed_by_hand"],
  ["PaymentInitiationRequestCancelled", "cancelled"],
  ["PaymentInitiationRequestExpired", "expired"],
]);
const CONFIRMATIONS = new Map<string | undefined, MoneyReceived>([
  ["PaymentPending", "not_yet"],
  ["PaymentReceived", "yes"],
  ["PaymentUnsettled", "no"],
]);
const REFUND_STATUSES = new Map<string, RefundStatus>([
  ["RefundPending", "pending"],
  ["RefundSubmitted", "submitted"],
  ["RefundPaused", "paused"],
  ["RefundCompleted", "completed"],
  ["RefundError", "failed"],
]);

export function money(cents: number): { quantity: string; currency: "ZAR" } {
  return { quantity: toRands(cents), currency: "ZAR" };
}

export const cents = z
  .object({ currency: z.literal("ZAR"), quantity: randsAsCents })
  .transform(({ quantity }) => quantity);

export const REFUND_FIELDS = `
  id nonce amount created
  status {
    __typename
    ... on RefundPaused { pausedReason: reason }
    ... on RefundCompleted { date }
    ... on RefundError { date errorReason: reason }
  }`;

export const refundRecord = z
  .object({
    id: z.string(),
    nonce: z.string(),
    amount: cents,
    created: timeMs,
    status: z.object({
      __typename: z.string(),
      date: timeMs.optional(),
      pausedReason: z.string().nullish(),
      errorReason: z.string().nullish(),
    }),
  })
  .transform(({ id, nonce, amount, created, status }): Omit<RailRefund, "paymentId"> => ({
    id,
    nonce,
    amountCents: amount,
    status: REFUND_STATUSES.get(status.__typename) ?? "unknown",
    detail: status.errorReason ?? status.pausedReason ?? undefined,
    createdAtMs: created,
    statusAtMs: status.date,
  }));

export const PAYMENT_FIELDS = `
  id url amount payerReference beneficiaryReference externalReference created expireAt
  state {
    __typename
    ... on PaymentInitiationRequestCompleted {
      date amount
      payer { __typename ... on PaymentInitiationBankAccountPayer { accountName accountNumber bankId } }
    }
  }
  paymentConfirmation { __typename ... on PaymentReceived { received } }
  refunds { ${REFUND_FIELDS} }`;

// Cards and wallets have another refund call, whose refunds a payment does not list, so a lost one could not be found.
const NOT_BY_BANK =
  "It was paid by card, or in another way than from a bank account. Refund it in Stitch's dashboard. Refunds made there are not seen here.";

const otherPayer = z.object({ __typename: z.string().refine((name) => name !== "PaymentInitiationBankAccountPayer") });
// `accountName` is a label that the customer can change.
const bankPayer = z
  .object({ accountName: z.string(), accountNumber: z.string(), bankId: z.string() })
  .transform(({ accountName, accountNumber, bankId }) => ({ name: accountName, bank: bankId, accountNumber }));

export const paymentRecord = z
  .object({
    id: z.string(),
    url: z.url(),
    amount: cents,
    payerReference: z.string(),
    beneficiaryReference: z.string(),
    externalReference: z.string().nullish(),
    created: timeMs,
    expireAt: timeMs.nullish(),
    state: z.object({
      __typename: z.string(),
      date: timeMs.optional(),
      amount: cents.optional(),
      payer: z.unknown().optional(),
    }),
    paymentConfirmation: z.object({ __typename: z.string(), received: timeMs.optional() }).nullish(),
    refunds: z.array(refundRecord),
  })
  .transform(({ state, externalReference, ...record }): RailPayment => {
    const status = PAYMENT_STATUSES.get(state.__typename) ?? "unknown";
    // Stitch confirms arrival only into its own intermediary accounts, so silence is not "no".
    const unconfirmed = status === "paid" || status === "unknown" ? "unknown" : "no";
    return {
      id: record.id,
      url: record.url,
      amountCents: state.amount ?? record.amount,
      status,
      moneyReceived: CONFIRMATIONS.get(record.paymentConfirmation?.__typename) ?? unconfirmed,
      businessReference: record.beneficiaryReference,
      payerReference: record.payerReference,
      externalReference: externalReference ?? undefined,
      createdAtMs: record.created,
      expiresAtMs: record.expireAt ?? undefined,
      paidAtMs: status === "paid" ? state.date : undefined,
      receivedAtMs: record.paymentConfirmation?.received,
      payer: bankPayer.safeParse(state.payer).data,
      cannotRefund: otherPayer.safeParse(state.payer).success ? NOT_BY_BANK : undefined,
      refunds: record.refunds.map((refund) => ({ ...refund, paymentId: record.id })),
    };
  });
