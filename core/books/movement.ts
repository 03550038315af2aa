import * as z from "zod";
import { errorText, freeText, plain } from "../privacy/fields.ts";

/** A fee is a rail's. A transfer is the business's own money changing places, which no total counts. */
export const MOVEMENT_TYPES = [
  "payment",
  "refund",
  "payout",
  "collection",
  "fee",
  "bank_credit",
  "bank_debit",
  "transfer",
] as const;
export type MovementType = (typeof MOVEMENT_TYPES)[number];

/** In a summary, those past this many are one more item. */
export const MOST_SUMMARY_ITEMS = 100;
/** The name of the item for movements with no party. */
export const NO_PARTY = "Not named";

/** One sum that really moved. */
export const movement = z.object({
  at: plain,
  /** The SAST day. */
  date: plain,
  type: z.enum(MOVEMENT_TYPES),
  /** Money out that came back, or a collection that was taken back. The movement that it undoes stays, on its own day. */
  is_reversal: z.boolean(),
  /** Set for a statement's line that is listed as a transfer only because its payouts are counted in its place. */
  shows_payouts: z.boolean().optional(),
  /** Negative where money left. */
  amount_zar: plain,
  /** A payee's or a customer's name. */
  party: freeText,
  /** Set where it is only a payer's initials. */
  is_initials: z.boolean().optional(),
  /** For a line of a statement, its description. */
  reference: freeText,
  external_reference: freeText.optional(),
  /** The rail that it moved on, or `bank`, and its id there. */
  source: plain,
  source_id: plain,
  /** For a payment or a refund. */
  payment_id: plain.optional(),
  /** Absent where it moved without Randgate. */
  intent_id: plain.optional(),
});
export type Movement = z.infer<typeof movement>;

/** What came back is taken off money out, and a collection that was taken back off money in. So either can be negative. */
export const moneyTotals = z.object({
  money_in_zar: plain,
  money_out_zar: plain,
  net_zar: plain,
  returned_zar: plain,
  count: z.number(),
});
export type MoneyTotals = z.infer<typeof moneyTotals>;

export const freshness = z.object({
  /** All that moved before this is included. Null until the rails have been read once. */
  as_of: plain.nullable(),
  /** The last day of the bank statement that is furthest behind, if any has been imported. */
  statements_until: plain.optional(),
  /** What the rails could not show. */
  gaps: z.array(errorText),
  /** They are being read again. */
  is_checking: z.boolean().optional(),
});
export type Freshness = z.infer<typeof freshness>;
