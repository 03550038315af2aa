import * as z from "zod";
import { toRands } from "../../../core/values/money.ts";
import type { MandateStatus } from "../../../core/vocabulary/mandate.ts";
import type { PayoutStatus } from "../../../core/vocabulary/payee.ts";
import type { RailMandate } from "../contract/mandates.ts";
import type { RailPayout } from "../contract/payouts.ts";
import { timeMs } from "../shared/wire-values.ts";
import { cents } from "./records.ts";

// Stitch's disbursements and consents in the Ledger's terms. A type name that is not listed becomes "unknown".

const PAYOUT_STATUSES = new Map<string, PayoutStatus>([
  ["DisbursementPending", "pending"],
  ["DisbursementPaused", "paused"],
  ["DisbursementSubmitted", "submitted"],
  ["DisbursementCompleted", "completed"],
  ["DisbursementError", "failed"],
  ["DisbursementCancelled", "cancelled"],
  ["DisbursementReversed", "reversed"],
]);

export const PAYOUT_FIELDS = `
  id nonce amount beneficiaryReference created
  bankBeneficiary { accountHolder accountNumber }
  status {
    __typename
    ... on DisbursementPaused { disbursementPausedReason }
    ... on DisbursementCompleted { date }
    ... on DisbursementError { disbursementErrorReason }
    ... on DisbursementReversed { date disbursementReversedReason }
  }`;

const reason = z.string().nullish();

export const payoutRecord = z
  .object({
    id: z.string(),
    nonce: z.string(),
    amount: cents,
    beneficiaryReference: z.string(),
    created: timeMs,
    bankBeneficiary: z.object({ accountHolder: z.string(), accountNumber: z.string() }),
    status: z.object({
      __typename: z.string(),
      date: timeMs.optional(),
      disbursementPausedReason: reason,
      disbursementErrorReason: reason,
      disbursementReversedReason: reason,
    }),
  })
  .transform(({ id, nonce, amount, status, bankBeneficiary, ...record }): RailPayout => ({
    id,
    nonce,
    amountCents: amount,
    status: PAYOUT_STATUSES.get(status.__typename) ?? "unknown",
    detail:
      status.disbursementPausedReason ??
      status.disbursementErrorReason ??
      status.disbursementReversedReason ??
      undefined,
    reference: record.beneficiaryReference,
    name: bankBeneficiary.accountHolder,
    accountNumber: bankBeneficiary.accountNumber,
    createdAtMs: record.created,
    statusAtMs: status.date,
  }));

const MANDATE_STATUSES = new Map<string, MandateStatus>([
  ["PaymentConsentPending", "pending"],
  ["PaymentConsentProcessing", "processing"],
  ["PaymentConsentGranted", "granted"],
  ["PaymentConsentPaused", "paused"],
  ["PaymentConsentRevoked", "revoked"],
  ["PaymentConsentCancelled", "cancelled"],
  ["PaymentConsentExpired", "expired"],
  ["PaymentConsentFailed", "failed"],
]);

export const MANDATE_FIELDS = `
  id nonce url statusReason
  status { __typename ... on PaymentConsentGranted { isPendingRevocation } }`;

export const AMENDMENT_FIELDS = `
  amendmentDetails {
    status
    amendedFields {
      collection {
        collectionDay instalmentAmount maximumCollectionAmount trackingIndicator
        amountAdjustmentFrequency adjustmentAmount adjustmentRate
      }
    }
  }`;

const rands = cents.transform(toRands).nullish();

const amendedCollection = z.object({
  collectionDay: z.number().nullish(),
  instalmentAmount: rands,
  maximumCollectionAmount: rands,
  trackingIndicator: z.boolean().nullish(),
  amountAdjustmentFrequency: z.string().nullish(),
  adjustmentAmount: rands,
  adjustmentRate: z.coerce.number().nullish(),
});

const amendment = z
  .object({ status: z.string(), amendedFields: z.object({ collection: amendedCollection.nullish() }).nullish() })
  .transform(({ status, amendedFields }): RailMandate["amendment"] => {
    const fields = amendedFields?.collection ?? {};
    return {
      status: status === "SUCCESS" ? "granted" : status === "FAILED" ? "failed" : "pending",
      changes: {
        collection_day: fields.collectionDay ?? undefined,
        instalment_zar: fields.instalmentAmount ?? undefined,
        maximum_zar: fields.maximumCollectionAmount ?? undefined,
        tracking: fields.trackingIndicator ?? undefined,
        yearly_increase_zar:
          fields.amountAdjustmentFrequency === "never" ? "0.00" : (fields.adjustmentAmount ?? undefined),
        yearly_increase_percent: fields.adjustmentRate?.toFixed(2),
      },
    };
  });

export const mandateRecord = z
  .object({
    id: z.string(),
    nonce: z.string(),
    url: z.url(),
    statusReason: reason,
    amendmentDetails: amendment.nullish(),
    status: z.object({ __typename: z.string(), isPendingRevocation: z.boolean().nullish() }),
  })
  .transform(({ status, statusReason, amendmentDetails, ...record }): RailMandate => ({
    ...record,
    status: status.isPendingRevocation ? "revoking" : (MANDATE_STATUSES.get(status.__typename) ?? "unknown"),
    detail: statusReason ?? undefined,
    amendment: amendmentDetails ?? undefined,
  }));
