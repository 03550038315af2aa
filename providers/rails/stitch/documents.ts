import * as z from "zod";
import type { Verification } from "../../../core/vocabulary/payee.ts";
import type { Float } from "../contract/payouts.ts";
import { timeMs } from "../shared/wire-values.ts";
import { byId, inPages } from "./document.ts";
import { AMENDMENT_FIELDS, MANDATE_FIELDS, mandateRecord, PAYOUT_FIELDS, payoutRecord } from "./payout-records.ts";
import { cents, PAYMENT_FIELDS, paymentRecord, REFUND_FIELDS, refundRecord } from "./records.ts";

// Every GraphQL operation that Randgate sends to Stitch.

export const SCOPES = {
  payment: "client_paymentrequest",
  refund: "client_refund",
  payout: "client_disbursement",
  verification: "client_bankaccountverification",
  mandate: "client_recurringpaymentconsentrequest",
};

const ended = z.object({ ended: z.object({ id: z.string() }) }).transform(() => undefined);

// A write asks for little, so that few things can fail after it has been done.
export const CREATE_PAYMENT = {
  scope: SCOPES.payment,
  query: `mutation CreatePayment($input: ClientPaymentInitiationRequestCreateInput!) {
    clientPaymentInitiationRequestCreate(input: $input) { paymentInitiationRequest { id url } }
  }`,
  reply: z
    .object({
      clientPaymentInitiationRequestCreate: z.object({
        paymentInitiationRequest: z.object({ id: z.string(), url: z.url() }),
      }),
    })
    .transform((data) => data.clientPaymentInitiationRequestCreate.paymentInitiationRequest),
};

export const CANCEL_PAYMENT = {
  scope: SCOPES.payment,
  query: `mutation CancelPayment($input: PaymentInitiationRequestCancelInput!) {
    ended: clientPaymentInitiationRequestCancel(input: $input) { id }
  }`,
  reply: ended,
};

export const CREATE_REFUND = {
  scope: SCOPES.refund,
  query: `mutation CreateRefund($input: ClientRefundInitiateInput!) {
    clientRefundInitiate(input: $input) { refund { ${REFUND_FIELDS} } }
  }`,
  reply: z
    .object({ clientRefundInitiate: z.object({ refund: refundRecord }) })
    .transform((data) => data.clientRefundInitiate.refund),
};

export const GET_PAYMENT = byId("Payment", SCOPES.payment, "PaymentInitiationRequest", PAYMENT_FIELDS, paymentRecord);

export const LIST_PAYMENTS = inPages("Payments", SCOPES.payment, {
  field: "paymentInitiationRequests",
  filterType: "PaymentInitiationRequestFilterInput",
  fields: PAYMENT_FIELDS,
  record: paymentRecord,
});

export const CREATE_PAYOUT = {
  scope: SCOPES.payout,
  query: `mutation CreatePayout($input: ClientDisbursementCreateInput!) {
    clientDisbursementCreate(input: $input) { disbursement { ${PAYOUT_FIELDS} } }
  }`,
  reply: z
    .object({ clientDisbursementCreate: z.object({ disbursement: payoutRecord }) })
    .transform((data) => data.clientDisbursementCreate.disbursement),
};

export const CANCEL_PAYOUT = {
  scope: SCOPES.payout,
  query: `mutation CancelPayout($input: ClientCancelDisbursementInput!) {
    ended: clientCancelDisbursement(input: $input) { id }
  }`,
  reply: ended,
};

export const GET_PAYOUT = byId("Payout", SCOPES.payout, "Disbursement", PAYOUT_FIELDS, payoutRecord);

export const LIST_PAYOUTS = inPages("Payouts", SCOPES.payout, {
  field: "disbursements",
  filterType: "DisbursementFilterInput",
  fields: PAYOUT_FIELDS,
  record: payoutRecord,
});

const bankAccount = z.union([
  z
    .object({ accountFunction: z.literal("float"), availableBalance: cents, currentBalance: cents, updatedAt: timeMs })
    .transform((account): Float[] => [
      {
        availableCents: account.availableBalance,
        currentCents: account.currentBalance,
        updatedAtMs: account.updatedAt,
      },
    ]),
  z.object({ accountFunction: z.string().refine((name) => name !== "float") }).transform((): Float[] => []),
]);

// Its scope is not documented. If it needs another, Stitch's refusal says so.
export const GET_FLOAT = {
  scope: SCOPES.payout,
  query: `query GetFloat { client { bankAccounts { accountFunction availableBalance currentBalance updatedAt } } }`,
  reply: z
    .object({ client: z.object({ bankAccounts: z.array(bankAccount) }) })
    .transform((data) => data.client.bankAccounts.flat()),
};

export const VERIFY_ACCOUNT = {
  scope: SCOPES.verification,
  query: `query VerifyAccount($input: BankAccountVerificationInput!) {
    client { found: verifyBankAccountDetails(input: $input) { accountVerificationResult accountOpen accountAcceptsCredits } }
  }`,
  reply: z
    .object({
      client: z.object({
        found: z.object({
          accountVerificationResult: z.string(),
          accountOpen: z.boolean().nullish(),
          accountAcceptsCredits: z.boolean().nullish(),
        }),
      }),
    })
    .transform(({ client: { found } }): Verification => {
      const result = found.accountVerificationResult;
      if (result === "refuted" || found.accountOpen === false || found.accountAcceptsCredits === false)
        return "refuted";
      return result === "verified" ? "verified" : "unavailable";
    }),
};

export const CREATE_MANDATE = {
  scope: SCOPES.mandate,
  query: `mutation CreateMandate($input: CreatePaymentConsentRequestInput!) {
    created: paymentConsentRequestCreate(input: $input) { ${MANDATE_FIELDS} }
  }`,
  reply: z.object({ created: mandateRecord }).transform((data) => data.created),
};

export const CANCEL_MANDATE = {
  scope: SCOPES.mandate,
  query: `mutation CancelMandate($id: ID!, $reason: String!) {
    ended: paymentConsentRequestCancel(consentRequestId: $id, reason: $reason) { id }
  }`,
  reply: ended,
};

export const REVOKE_MANDATE = {
  scope: SCOPES.mandate,
  query: `mutation RevokeMandate($id: ID!, $reason: String!) {
    ended: paymentConsentRequestRevoke(consentRequestId: $id, reason: $reason) { id }
  }`,
  reply: ended,
};

export const AMEND_MANDATE = {
  scope: SCOPES.mandate,
  query: `mutation AmendMandate($input: AmendPaymentConsentInput!) {
    amended: paymentConsentRequestAmend(input: $input) { id }
  }`,
  reply: z.object({ amended: z.object({ id: z.string() }) }).transform(() => undefined),
};

export const GET_MANDATE = byId(
  "Mandate",
  SCOPES.mandate,
  "PaymentConsentRequest",
  `${MANDATE_FIELDS} ${AMENDMENT_FIELDS}`,
  mandateRecord,
);
