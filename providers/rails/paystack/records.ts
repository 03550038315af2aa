import * as z from "zod";
import type { PayoutStatus } from "../../../core/vocabulary/payee.ts";
import type { RefundStatus } from "../../../core/vocabulary/payment.ts";
import type { RailPayout } from "../contract/payouts.ts";
import type { Fee, RailRefund, Settlement } from "../contract/rail.ts";
import { anyCase, recordId, timeMs } from "../shared/wire-values.ts";

// A transaction, a refund and a settlement can have the same number, so Randgate's ids for them have a prefix.

export const TRANSACTION_ID = /^TXN_([1-9]\d{0,14})$/;
export const NOTE_PREFIX = "Randgate ";

const wholeNumber = z.union([
  z.int(),
  z
    .string()
    .regex(/^\d{1,15}$/)
    .transform(Number),
]);
export const cents = wholeNumber.pipe(z.int().nonnegative());
export const inRand = z.literal("ZAR");
export const transactionId = wholeNumber.transform((id) => `TXN_${id}`);
export const requestCode = z.string().regex(/^PRQ_\w{1,60}$/);
/** Events about a refund name its transaction only by this. */
export const referenceAlias = z.string().transform((reference) => `REF_${reference}`);

/** The pay page's address, which a transaction has in place of its link's id. The payer's browser supplies it. */
export const linkInMetadata = z
  .unknown()
  .optional()
  .transform((metadata) => /\/pay\/(PRQ_\w{1,60})/.exec(JSON.stringify(metadata) ?? "")?.[1]);

/** A record that has its time of creation under either of two names. */
function dated<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>> & { createdAtMs: number }> {
  const created = z
    .object({ createdAt: timeMs.optional(), created_at: timeMs.optional() })
    .transform((times) => ({ createdAtMs: times.createdAt ?? times.created_at }))
    .pipe(z.object({ createdAtMs: z.number() }));
  return z.intersection(z.object(shape), created);
}

function feesOn(id: string, amountCents: number, atMs: number): Fee[] {
  return amountCents > 0 ? [{ id: `FEE_${id}`, amountCents, atMs }] : [];
}

/** `ongoing` waits for the payer, who may have gone. */
export const UNPAID_STATUSES = new Set(["abandoned", "failed", "ongoing"]);
/** The last two have a refund or a chargeback, which may be for only a part. */
export const PAID_STATUSES = new Set(["success", "reversal-pending", "reversed"]);

export const transaction = dated({
  id: transactionId,
  status: anyCase,
  reference: z.string(),
  amount: cents,
  requested_amount: cents.nullish(),
  currency: inRand,
  fees: cents.nullish(),
  paid_at: timeMs.nullish(),
  metadata: linkInMetadata,
}).transform(({ id, status, reference, amount, createdAtMs, ...record }) => {
  const [feeCents, atMs] = [record.fees ?? 0, record.paid_at ?? createdAtMs];
  // A fee that was passed on to the payer is neither the business's income nor its cost.
  const passedOnCents = Math.min(feeCents, Math.max(0, amount - (record.requested_amount ?? amount)));
  const [amountCents, fees] = [amount - passedOnCents, feesOn(id, feeCents - passedOnCents, atMs)];
  return { id, status, reference, amountCents, fees, createdAtMs, atMs, linkId: record.metadata };
});
export type Transaction = z.output<typeof transaction>;

export const paymentRequest = dated({
  request_code: requestCode,
  amount: cents,
  currency: inRand,
  status: anyCase,
  paid: z.boolean(),
  archived: z.boolean().nullish(),
  description: z.string().nullish(),
  payment_method: anyCase.nullish(),
  metadata: z.object({ nonce: z.string() }).optional().catch(undefined),
  /** Not in a list. Their shape is not documented, so each is read by its reference. */
  transactions: z.array(z.object({ reference: z.string(), status: anyCase.optional() })).optional(),
});
export type PaymentRequestRecord = z.output<typeof paymentRequest>;

const REFUND_STATUSES = new Map<string, RefundStatus>([
  ["pending", "pending"],
  ["processing", "submitted"],
  ["needs-attention", "paused"],
  ["processed", "completed"],
  ["failed", "failed"],
]);

/** Its `paymentId` is its transaction's, until that is known to be a link's. */
export const refund = dated({
  id: wholeNumber,
  transaction: z.union([transactionId, z.object({ id: transactionId }).transform(({ id }) => id)]),
  amount: cents,
  currency: inRand,
  status: anyCase,
  merchant_note: z.string().nullish(),
  refunded_at: timeMs.nullish(),
}).transform(({ id, transaction: chargeId, amount, merchant_note: note, ...record }): RailRefund => {
  const status = REFUND_STATUSES.get(record.status) ?? "unknown";
  return {
    id: `RFD_${id}`,
    paymentId: chargeId,
    chargeId,
    nonce: note?.startsWith(NOTE_PREFIX) ? z.guid().safeParse(note.slice(NOTE_PREFIX.length)).data : undefined,
    amountCents: amount,
    status,
    detail:
      status === "paused" ? "Paystack needs the payer's bank account. Give it in Paystack's dashboard." : undefined,
    createdAtMs: record.createdAtMs,
    statusAtMs: (status === "completed" && record.refunded_at) || undefined,
  };
});

const TRANSFER_STATUSES = new Map<string, { status: PayoutStatus; detail?: string; isCharged?: true }>([
  ["received", { status: "pending" }],
  [
    "otp",
    { status: "paused", detail: "It waits 30 minutes for the code that Paystack sent. Enter that in its dashboard." },
  ],
  ["pending", { status: "submitted", isCharged: true }],
  ["success", { status: "completed", isCharged: true }],
  ["reversed", { status: "reversed", isCharged: true }],
  ["failed", { status: "failed", isCharged: true }],
  ["abandoned", { status: "failed", detail: "Nobody entered the code that Paystack sent." }],
  ["rejected", { status: "failed", detail: "The approval URL that is set at Paystack rejected it." }],
  ["blocked", { status: "failed", detail: "The approval URL that is set at Paystack did not answer." }],
]);

export const recipient = z.object({
  recipient_code: recordId,
  name: z.string(),
  details: z.object({ account_number: z.string(), bank_code: z.string() }),
});
export type Recipient = z.output<typeof recipient>;

/** As a write is answered, which gives only a number for the recipient. */
export const bareTransfer = dated({
  transfer_code: recordId,
  reference: z.string().nullish(),
  amount: cents,
  currency: inRand,
  status: anyCase,
  reason: z.string().nullish(),
  fee_charged: cents.nullish(),
  gateway_response: z.string().nullish().catch(undefined),
  transferred_at: timeMs.nullish(),
  updatedAt: timeMs.nullish(),
});

export function payoutOf(record: z.output<typeof bareTransfer>, { name, details }: Recipient): RailPayout {
  const { transfer_code: id, createdAtMs, updatedAt } = record;
  const { status = "unknown", detail, isCharged } = TRANSFER_STATUSES.get(record.status) ?? {};
  const hasGoneWrong = status === "failed" || status === "reversed";
  const statusAtMs = status === "completed" ? (record.transferred_at ?? updatedAt) : hasGoneWrong ? updatedAt : null;
  return {
    id,
    nonce: record.reference ?? "",
    amountCents: record.amount,
    status,
    detail: detail ?? ((hasGoneWrong && record.gateway_response) || undefined),
    reference: record.reason ?? "",
    name,
    accountNumber: details.account_number,
    createdAtMs,
    statusAtMs: statusAtMs ?? undefined,
    fees: feesOn(id, (isCharged && record.fee_charged) || 0, createdAtMs),
  };
}

export const transfer = z
  .intersection(bareTransfer, z.object({ recipient }))
  .transform((record) => payoutOf(record, record.recipient));

/** Empty until it has been paid into the bank. */
export const settlement = z
  .object({ id: wholeNumber, status: anyCase, currency: inRand, effective_amount: z.int(), settlement_date: timeMs })
  .transform(({ id, status, effective_amount: amountCents, settlement_date: atMs }): Settlement[] =>
    status === "success" && amountCents > 0 ? [{ id: `STL_${id}`, amountCents, atMs }] : [],
  );
