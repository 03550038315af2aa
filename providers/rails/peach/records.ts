import * as z from "zod";
import type { PaymentStatus } from "../../../core/vocabulary/payment.ts";
import type { OwnLink, RailPayment } from "../contract/rail.ts";
import { anyCase, randsAsCents, recordId, timeMs } from "../shared/wire-values.ts";
import { isDisputed, meaningOf } from "./result-codes.ts";

const STATUSES = new Map<string, PaymentStatus>([
  ["initiated", "unpaid"],
  ["opened", "unpaid"],
  // A link stays here, and payable, once somebody has opened its checkout and left.
  ["processing", "unpaid"],
  ["completed", "paid"],
  ["cancelled", "cancelled"],
  ["expired", "expired"],
]);

/** The only kind of id that a refund takes. */
export const transactionId = z.string().regex(/^[\da-f]{32}$/i);

/** Such a charge is refunded by its connector's id, which only a webhook has. */
export function isApplePay(paymentBrand: string | null | undefined): boolean {
  return /^apple.?pay$/i.test(paymentBrand ?? "");
}

export const linkRecord = z.object({
  id: recordId.optional(),
  createdAt: timeMs.optional(),
  updatedAt: timeMs.optional().catch(undefined),
  payment: z.object({
    linkId: recordId.nullish(),
    linkUrl: z.url().nullish(),
    amount: randsAsCents,
    currency: z.literal("ZAR"),
    status: anyCase,
    merchantInvoiceId: z.string(),
    notes: z.string().nullish(),
    expiryTime: timeMs.optional().catch(undefined),
  }),
  checkout: z
    .object({
      checkoutId: z.string().nullish(),
      transactionUniqueId: transactionId.optional().catch(undefined),
      resultCode: z.string().nullish(),
      paymentBrand: z.string().optional().catch(undefined),
    })
    .nullish(),
});
type LinkRecord = z.infer<typeof linkRecord>;

/** Peach's sources disagree on whether a single link comes bare, or wrapped beside its audit trail. */
export const singleLink = z.union([linkRecord, z.object({ payment: linkRecord }).transform(({ payment }) => payment)]);

/** Undefined where the record is too incomplete to show. */
export function presentLink({ payment, checkout, ...record }: LinkRecord, own?: OwnLink): RailPayment | undefined {
  const id = record.id ?? own?.id ?? payment.linkId;
  const createdAtMs = record.createdAt ?? own?.createdAtMs;
  if (!id || createdAtMs === undefined) return undefined;

  const status = isDisputed(checkout?.resultCode) ? "unknown" : (STATUSES.get(payment.status) ?? "unknown");
  // The checkout shown may be a later one that was abandoned.
  const isCharged = status === "paid" && meaningOf(checkout?.resultCode) === "success";
  const chargeId = isCharged && !isApplePay(checkout?.paymentBrand) && checkout?.transactionUniqueId;
  const attemptId = checkout?.checkoutId ?? undefined;
  return {
    id,
    url: own?.url ?? payment.linkUrl ?? "",
    amountCents: payment.amount,
    status,
    moneyReceived: status === "paid" || status === "unknown" ? "unknown" : "no",
    businessReference: payment.notes || payment.merchantInvoiceId,
    payerReference: "",
    externalReference: payment.merchantInvoiceId,
    createdAtMs,
    updatedAtMs: record.updatedAt,
    expiresAtMs: payment.expiryTime ?? own?.expiresAtMs,
    charges: chargeId ? [{ id: chargeId, attemptId, amountCents: payment.amount }] : [],
    aliases: attemptId === undefined ? [] : [attemptId],
    refunds: [],
  };
}
