import * as z from "zod";
import { plain } from "../privacy/fields.ts";
import { ACCESS_LEVELS } from "../values/access.ts";
import { isPrivateInTransit } from "../values/loopback.ts";
import { amount, flag, integer, limitAmount, oneOf } from "../vocabulary/inputs.ts";
import type { IntentKindName } from "../vocabulary/intent.ts";
import { RAIL_NAMES } from "../vocabulary/rails.ts";

/** The approver of what needs no person. */
export const STANDING_APPROVAL = "standing_approval";

/** A payee, a payment run, a mandate and a collection always need a person. */
export const STANDING_KINDS = ["create_payment", "cancel_payment", "initiate_refund", "create_payout"] as const;

const standingApproval = z
  .strictObject({
    kind: oneOf(STANDING_KINDS),
    max_amount_zar: amount,
    daily_budget_zar: amount,
    payee_ids: z.array(plain.regex(/^pye_[a-z]{20}$/, "must be a payee_id")).optional(),
  })
  .refine((rule) => (rule.kind === "create_payout") === Boolean(rule.payee_ids?.length), {
    path: ["payee_ids"],
    error: "must name at least one payee for payouts, and none for any other kind",
  });
export type StandingApproval = z.infer<typeof standingApproval>;

const MOST_RETURN_ORIGINS = 10;

function isOrigin(address: string): boolean {
  return address.length <= 100 && isPrivateInTransit(address) && new URL(address).origin === address;
}

/** A form sends them as one text. */
const origins = z.preprocess(
  (given) => (typeof given === "string" ? given.split(/[\s,]+/).filter(Boolean) : given),
  z
    .array(
      z.preprocess(
        (given) => (typeof given === "string" ? given.toLowerCase().replace(/\/$/, "") : given),
        plain.refine(isOrigin, "must be an https address with nothing after the name, as in https://shop.example"),
      ),
    )
    .max(MOST_RETURN_ORIGINS, `must have at most ${MOST_RETURN_ORIGINS} addresses`),
);

/** What a change to the policy may say. Each field also has a row in `fields.ts`. */
export const policy = z.strictObject({
  frozen: flag,
  /** A ceiling on every key's access level. */
  agent_access: oneOf(ACCESS_LEVELS),
  money_out: z.strictObject({ per_payment_zar: limitAmount, daily_zar: limitAmount, monthly_zar: limitAmount }),
  money_in: z.strictObject({ per_payment_zar: limitAmount, collections_monthly_zar: limitAmount }),
  /** For a pay link that names no rail. Absent for the first that has credentials. */
  default_rail: oneOf(RAIL_NAMES).optional(),
  /** Where a pay link may send its payer afterwards. Absent for nowhere. */
  return_origins: origins.optional(),
  /** Money out above this needs two different people. Absent for never. */
  two_approvers_above_zar: limitAmount.optional(),
  /** From a payee's approval until it can be paid. */
  cooling_off_hours: integer(0, 720),
  per_key: z.strictObject({
    calls_per_minute: integer(1, 1_000_000_000),
    writes_per_day: integer(0, 1_000_000_000),
    open_intents: integer(0, 1_000_000_000),
    account_guesses_per_day: integer(0, 1_000_000),
  }),
  standing_approvals: z
    .array(standingApproval)
    .refine((rules) => new Set(rules.map((rule) => rule.kind)).size === rules.length, "may name each kind only once"),
});
export type Policy = z.infer<typeof policy>;

type Standing = Pick<Policy, "standing_approvals">;

export function standingApprovalFor(rules: Standing, kind: IntentKindName): StandingApproval | undefined {
  return rules.standing_approvals.find((rule) => rule.kind === kind);
}

export function standingPayees(rules: Standing): string[] {
  return standingApprovalFor(rules, "create_payout")?.payee_ids ?? [];
}
