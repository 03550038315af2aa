import * as z from "zod";
import { freeText, ownId, plain } from "../privacy/fields.ts";

/** After the dot, a payment, a refund, a payout, a mandate and a collection have the word that their `outcome` has. */
export const EVENT_TYPES = [
  "payment.paid",
  "payment.paid_again",
  "payment.not_received",
  "payment.expired",
  "payment.cancelled",
  "payment.failed",
  "refund.paid",
  "refund.paused",
  "refund.failed",
  "refund.returned",
  "refund.cancelled",
  "payout.paid",
  "payout.paused",
  "payout.failed",
  "payout.returned",
  "payout.cancelled",
  "mandate.authorised",
  "mandate.paused",
  "mandate.cancelled",
  "mandate.expired",
  "mandate.failed",
  "collection.paid",
  "collection.failed",
  "collection.returned",
  "collection.unknown",
  "intent.rejected",
  "intent.cancelled",
  "intent.expired",
  "intent.failed",
  "intent.unknown",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** What a program is told. It has no payer, payee or customer. */
export const event = z.object({
  id: plain,
  type: z.enum(EVENT_TYPES),
  at: plain,
  data: z
    .object({
      environment: plain,
      intent_id: plain,
      operation: plain,
      batch_id: plain,
      payment_id: plain,
      refund_id: plain,
      payout_id: plain,
      mandate_id: plain,
      collection_id: plain,
      invoice_id: plain,
      amount_zar: plain,
      times_paid: z.number(),
      /** Of the pay link. */
      reference: freeText,
      metadata: z.record(ownId, ownId),
    })
    .partial(),
});
export type Event = z.infer<typeof event>;
