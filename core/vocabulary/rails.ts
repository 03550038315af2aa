import * as z from "zod";
import { errorText, plain } from "../privacy/fields.ts";

/** Each has a folder in providers/rails/. Until an owner picks a default, it is the first here that has credentials. */
export const RAIL_LABELS = {
  stitch: "Stitch",
  ozow: "Ozow",
  peach: "Peach Payments",
  yoco: "Yoco",
  paystack: "Paystack",
};
export type RailName = keyof typeof RAIL_LABELS;
export const RAIL_NAMES = Object.keys(RAIL_LABELS) as readonly RailName[];

/** `bank` is the business's own account. It has no provider: a file goes out, and a statement comes back. */
export const PAYOUT_RAILS = [...RAIL_NAMES, "bank"] as const;
export type AnyRail = RailName | "bank";

export function railLabel(rail: AnyRail): string {
  return rail === "bank" ? "Your own bank" : RAIL_LABELS[rail];
}

export const railSummary = z.object({
  name: z.enum(RAIL_NAMES),
  is_default: z.boolean(),
  /** The sandbox's built-in stand-in. */
  is_stand_in: z.boolean().optional(),
  /** Why its settings cannot be used. */
  problem: errorText.optional(),
  /** The proposing tools that it serves. */
  operations: z.array(plain),
  limitations: z.array(plain),
});
export type RailSummary = z.infer<typeof railSummary>;
