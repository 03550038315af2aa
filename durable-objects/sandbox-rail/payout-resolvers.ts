import { eq } from "drizzle-orm";
import * as z from "zod";
import { isoTime } from "../../core/values/calendar.ts";
import { isIdNumber } from "../../core/values/id-number.ts";
import { toRands } from "../../core/values/money.ts";
import { FREQUENCIES } from "../../core/vocabulary/mandate.ts";
import {
  cents,
  type GraphqlRequest,
  requireFreshNonce,
  requireScope,
  requireValid,
  spendNonce,
  stitchError,
} from "./graphql-request.ts";
import { findMandate, moveMandate, openAmendment, openMandate } from "./mandates.ts";
import { mandateNode, money, payoutNode } from "./nodes.ts";
import { findPayout, floatCents, movePayout, openPayout } from "./payouts.ts";
import { type Mandate, mandates } from "./schema.ts";

// Disbursements, account verification and consents, with the rules that Stitch documents beside its schema.

const accountNumber = z.string().regex(/^\d+$/);

const rands = cents.transform(toRands).optional();

const payoutInput = z.object({
  amount: cents,
  nonce: z.string().min(1).max(4096),
  beneficiaryReference: z.string().min(1).max(20),
  bankBeneficiary: z.object({ name: z.string().min(1).max(20), bankId: z.string(), accountNumber }),
});

const mandateInput = z.object({
  nonce: z.string().min(1),
  payerInformation: z.object({
    fullName: z.string().min(1).max(35),
    identifyingDocument: z.object({ identityDocument: z.object({ number: z.string().refine(isIdNumber) }) }),
  }),
  paymentMethods: z.object({
    debicheck: z.object({
      enabled: z.literal(true),
      details: z.object({
        contractReference: z.string().min(1).max(14),
        payerBank: z.object({ accountNumber }),
        collection: z
          .object({
            instalmentAmount: cents,
            maximumCollectionAmount: cents,
            collectionFrequency: z
              .string()
              .transform((name) => name.replace("adHoc", "ad_hoc"))
              .pipe(z.enum(FREQUENCIES)),
            collectionDay: z.number(),
            firstCollectionDate: z.string().optional(),
            firstCollectionAmount: rands,
          })
          .refine(
            ({ instalmentAmount: usual, maximumCollectionAmount: most }) => usual <= most && 2 * most <= 3 * usual,
          ),
      }),
    }),
  }),
});

const amendmentInput = z.object({
  consentRequestId: z.string(),
  nonce: z.string().min(1),
  debicheck: z.object({
    collection: z
      .strictObject({
        collectionDay: z.number().optional(),
        instalmentAmount: rands,
        maximumCollectionAmount: rands,
        trackingIndicator: z.boolean().optional(),
        amountAdjustmentFrequency: z.enum(["never", "annually"]).optional(),
        adjustmentAmount: rands,
        adjustmentRate: z.string().optional(),
      })
      .refine(({ adjustmentAmount, adjustmentRate }) => !(adjustmentAmount && adjustmentRate)),
  }),
});

function clientDisbursementCreate({ input }: { input: unknown }, request: GraphqlRequest): object {
  requireScope(request, "client_disbursement");
  const { amount, bankBeneficiary, ...rest } = requireValid(payoutInput, input);
  requireFreshNonce(request.rail, rest.nonce);
  spendNonce(request.rail, rest.nonce);
  const payout = openPayout(request.rail, { ...rest, amountCents: amount, beneficiary: bankBeneficiary });
  return { disbursement: payoutNode(payout) };
}

function clientCancelDisbursement({ input }: { input: { id: string } }, request: GraphqlRequest): object {
  requireScope(request, "client_disbursement");
  const { rail } = request;
  if (findPayout(rail, input.id)?.state !== "paused") throw stitchError("BAD_USER_INPUT", "It is not paused.");
  movePayout(rail, input.id, "cancelled", rail.clock());
  return input;
}

function paymentConsentRequestCreate({ input }: { input: unknown }, request: GraphqlRequest): object {
  requireScope(request, "client_recurringpaymentconsentrequest");
  const { nonce, paymentMethods } = requireValid(mandateInput, input);
  const { contractReference, collection } = paymentMethods.debicheck.details;
  if (request.rail.db.select().from(mandates).where(eq(mandates.contractReference, contractReference)).get()) {
    throw stitchError("BAD_USER_INPUT", "The contract reference has been used.");
  }
  const instalmentCents = collection.instalmentAmount;
  const terms = {
    frequency: collection.collectionFrequency,
    collection_day: collection.collectionDay,
    instalment_zar: toRands(instalmentCents),
    maximum_zar: toRands(collection.maximumCollectionAmount),
    first_collection_date: collection.firstCollectionDate,
    first_collection_zar: collection.firstCollectionAmount,
  };
  return mandateNode(openMandate(request.rail, { nonce, contractReference, instalmentCents, terms }));
}

function paymentConsentRequestAmend({ input }: { input: unknown }, request: GraphqlRequest): object {
  requireScope(request, "client_recurringpaymentconsentrequest");
  const { consentRequestId, nonce, debicheck } = requireValid(amendmentInput, input);
  const [{ rail }, { collection }] = [request, debicheck];
  const mandate = findMandate(rail, consentRequestId);
  requireFreshNonce(rail, nonce);
  if (mandate?.state !== "granted" || mandate.amendment?.status === "PENDING")
    throw stitchError("BAD_USER_INPUT", "The consent is not granted, or is being amended.");
  spendNonce(rail, nonce);
  const changes = Object.entries({
    collection_day: collection.collectionDay,
    instalment_zar: collection.instalmentAmount,
    maximum_zar: collection.maximumCollectionAmount,
    tracking: collection.trackingIndicator,
    yearly_increase_zar: collection.amountAdjustmentFrequency === "never" ? "0.00" : collection.adjustmentAmount,
    yearly_increase_percent: collection.adjustmentRate,
  }).filter(([, value]) => value !== undefined);
  return mandateNode(openAmendment(rail, mandate, nonce, Object.fromEntries(changes)));
}

function endMandate(from: Mandate["state"][], to: Mandate["state"]) {
  return ({ consentRequestId }: { consentRequestId: string }, request: GraphqlRequest): object => {
    requireScope(request, "client_recurringpaymentconsentrequest");
    const mandate = moveMandate(request.rail, consentRequestId, from, to);
    if (!mandate) throw stitchError("BAD_USER_INPUT", `The consent is not ${from.join(" or ")}.`);
    return mandateNode(mandate);
  };
}

export const PAYOUT_MUTATIONS = {
  clientDisbursementCreate,
  clientCancelDisbursement,
  paymentConsentRequestCreate,
  paymentConsentRequestAmend,
  paymentConsentRequestCancel: endMandate(["pending"], "cancelled"),
  paymentConsentRequestRevoke: endMandate(["granted", "paused"], "revoked"),
};

export function bankAccounts(_: unknown, request: GraphqlRequest): object[] {
  requireScope(request, "client_disbursement");
  const [balance, updatedAt] = [money(floatCents(request.rail)), isoTime(request.rail.clock())];
  return [
    { accountFunction: "settlement", availableBalance: money(0), currentBalance: money(0), updatedAt },
    { accountFunction: "float", availableBalance: balance, currentBalance: balance, updatedAt },
  ];
}

export function verifyBankAccountDetails(_: unknown, request: GraphqlRequest): object {
  requireScope(request, "client_bankaccountverification");
  const fault = request.rail.takeFault("slow_verification", "refute_account");
  if (fault === "slow_verification") throw stitchError("RESULT_PENDING", "The bank has not answered yet.");
  return { accountVerificationResult: fault ? "refuted" : "verified", accountOpen: true, accountAcceptsCredits: true };
}
