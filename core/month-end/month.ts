import * as z from "zod";
import { errorText, freeText, plain } from "../fields.ts";

// A month as the rails tell it. Amounts here are signed: money out is negative.

export const month = z.string().regex(/^20\d\d-(?:0[1-9]|1[0-2])$/, "must be a month written YYYY-MM");

export const monthRecord = z.object({
  type: z.enum(["payment", "refund", "payout"]),
  rail: plain,
  id: plain,
  amount_zar: plain,
  rail_status: plain,
  /** A payee's name, or a payer's initials. */
  party: freeText,
  reference: freeText,
  created_at: plain,
  /** Money has left, or has been paid, but the rail does not yet call it settled. */
  is_unsettled: z.boolean(),
  /** The intent that sent it, if Randgate did. */
  intent_id: plain.optional(),
  /** Only those that fall in the month. */
  movements: z.array(z.object({ at: plain, amount_zar: plain, is_reversal: z.boolean() })),
});
export type MonthRecord = z.infer<typeof monthRecord>;

export const sentIntent = z.object({
  intent_id: plain,
  operation: plain,
  state: plain,
  amount_zar: plain,
  reference: freeText,
});
export type SentIntent = z.infer<typeof sentIntent>;

export const railMonth = z.object({
  /** Those that were created in the month or moved money in it. */
  records: z.array(monthRecord),
  /** What Randgate sent in the month. */
  sent: z.array(sentIntent),
  /** What the rails could not show. */
  gaps: z.array(errorText),
});
export type Month = z.infer<typeof railMonth>;

export type Movement = Omit<MonthRecord, "movements"> & MonthRecord["movements"][number];

/** The oldest first. */
export function movementsOf({ records }: Month): Movement[] {
  return records
    .flatMap(({ movements, ...rest }) => movements.map((movement) => ({ ...rest, ...movement })))
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at) || Number(a.is_reversal) - Number(b.is_reversal));
}
