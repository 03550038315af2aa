import * as z from "zod";
import { errorText, plain } from "../privacy/fields.ts";
import { RAIL_NAMES } from "../vocabulary/rails.ts";

/** What Randgate relies on of any rail, in the order in which a trial tries it. */
export const TRIAL_CHECKS = {
  credentials: "The credentials are accepted",
  create: "A link is made, with the longest life that the rail allows",
  read: "It reads back unpaid, for its amount",
  find: "It is found without its id",
  list: "It is in the rail's list, or its charge is",
  repeat: "A repeated request makes no link that cannot be found",
  cancel: "A cancelled link reads as cancelled",
  pay: "A link opens, is paid, and reads as paid",
  webhook: "A signed webhook names that link",
  charge: "A read and a webhook agree on which charge it was",
  refund: "A refund of part of it is accepted",
  refund_list: "The refund is listed at once, for that amount",
  refund_repeat: "A repeated request makes no second refund",
  refund_webhook: "A signed webhook tells of the refund",
};
export type TrialCheck = keyof typeof TRIAL_CHECKS;

const finding = z.object({ point: plain, outcome: z.enum(["held", "failed", "not_tried"]), detail: errorText });
export type Finding = z.infer<typeof finding>;

export const trialProgress = z.object({
  trial_id: plain,
  rail: z.enum(RAIL_NAMES),
  /** Absent once the trial has ended. */
  waits_for: z.enum(["payer", "webhooks"]).optional(),
  pay_url: plain.optional(),
  report: z
    .object({
      /** Where its requests went, which tells a provider from a stand-in. */
      hosts: z.array(plain),
      checks: z.array(finding),
      /** The manual's open points about this rail. */
      unconfirmed: z.array(finding),
      /** As JSON. It has been cleared, field by field. */
      transcript: plain,
    })
    .optional(),
});
export type TrialProgress = z.infer<typeof trialProgress>;
