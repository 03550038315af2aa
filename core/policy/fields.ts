import * as z from "zod";
import { type Access, ACCESS_LEVELS, exceeds } from "../values/access.ts";
import { displayAmount, parseRands, toCents } from "../values/money.ts";
import { isRecord } from "../vocabulary/inputs.ts";
import { KIND_LABELS } from "../vocabulary/intent.ts";
import { RAIL_LABELS, RAIL_NAMES } from "../vocabulary/rails.ts";
import { type Policy, STANDING_KINDS, type StandingApproval, standingApprovalFor } from "./schema.ts";

/** A field's name, after its group's if it has one: `frozen`, `money_out.daily_zar`. */
export type PolicyPath = {
  [Name in keyof Policy]-?: Policy[Name] extends Record<string, unknown>
    ? `${Name}.${keyof Policy[Name] & string}`
    : Name;
}[keyof Policy];

type ValueAt<Path> = Path extends `${infer Group extends keyof Policy}.${infer Name}`
  ? Policy[Group][Name & keyof Policy[Group]]
  : Policy[Path & keyof Policy];

interface Field<Value> {
  label: string;
  hint?: string;
  /** Also how a policy from before the field is read, and the most that a chain may begin with. So it stays as released. */
  default: Value;
  sandboxDefault?: Value;
  /** Its type with no bounds, since an earlier release may have had others. */
  stored: z.ZodType<Value>;
  loosens(before: Value, after: Value): boolean;
  /** The value, or several lines with labels of their own. */
  inWords(value: Value): string | [label: string, value: string][];
}

export const ACCESS_LABELS: Record<Access, string> = {
  read: "Read only",
  propose: "Propose",
  execute: "Propose and execute",
};

const rands = z.string().refine((written) => parseRands(written).ok);

function isMore(before = "0", after = "0"): boolean {
  return toCents(after) > toCents(before);
}

function mostRands(label: string, byDefault: string): Field<string> {
  return { label, default: byDefault, stored: rands, loosens: isMore, inWords: displayAmount };
}

function mostTimes(label: string, byDefault: number): Field<number> {
  return { label, default: byDefault, stored: z.number(), loosens: (before, after) => after > before, inWords: String };
}

const standingApprovals: Field<StandingApproval[]> = {
  label: "Standing approvals",
  default: [],
  stored: z.array(
    z.object({
      kind: z.enum(STANDING_KINDS),
      max_amount_zar: rands,
      daily_budget_zar: rands,
      payee_ids: z.array(z.string()).optional(),
    }),
  ),
  loosens: (before, after) =>
    after.some(({ kind, max_amount_zar, daily_budget_zar, payee_ids }) => {
      const was = standingApprovalFor({ standing_approvals: before }, kind);
      // A rule with no list would cover anyone.
      const addsPayee = kind === "create_payout" && !payee_ids?.every((payeeId) => was?.payee_ids?.includes(payeeId));
      return (
        isMore(was?.max_amount_zar, max_amount_zar) || isMore(was?.daily_budget_zar, daily_budget_zar) || addsPayee
      );
    }),
  inWords: (standing_approvals) =>
    STANDING_KINDS.map((kind): [string, string] => {
      const rule = standingApprovalFor({ standing_approvals }, kind);
      const value =
        rule && `up to ${displayAmount(rule.max_amount_zar)} each and ${displayAmount(rule.daily_budget_zar)} a day`;
      return [`${KIND_LABELS[kind]} with no person`, value ?? "never"];
    }),
};

/** A field in the schema with no row here does not compile. */
const POLICY_FIELDS: { [Path in PolicyPath]: Field<ValueAt<Path>> } = {
  frozen: {
    label: "Frozen",
    default: false,
    stored: z.boolean(),
    loosens: (before, after) => before && !after,
    inWords: (isFrozen) => (isFrozen ? "yes" : "no"),
  },
  agent_access: {
    label: "The most that any agent may do",
    default: "read",
    sandboxDefault: "execute",
    stored: z.enum(ACCESS_LEVELS),
    loosens: (before, after) => exceeds(after, before),
    inWords: (access) => ACCESS_LABELS[access],
  },
  "money_out.per_payment_zar": mostRands("Money out, each", "10000.00"),
  "money_out.daily_zar": mostRands("Money out, a day", "25000.00"),
  "money_out.monthly_zar": mostRands("Money out, a month", "100000.00"),
  "money_in.per_payment_zar": mostRands("Money in, each", "100000.00"),
  "money_in.collections_monthly_zar": mostRands("Debit orders collected, a month", "250000.00"),
  default_rail: {
    label: "Where pay links are made",
    default: undefined,
    stored: z.enum(RAIL_NAMES).optional(),
    // It decides which of the business's accounts is paid.
    loosens: (before, after) => before !== after,
    inWords: (rail) => (rail ? RAIL_LABELS[rail] : "the first that is set up"),
  },
  return_origins: {
    label: "Websites that a payer may be sent back to",
    hint: "Only for a web shop. Such as https://shop.example, with commas between several.",
    default: undefined,
    stored: z.array(z.string()).optional(),
    loosens: (before = [], after = []) => after.some((origin) => !before.includes(origin)),
    inWords: (origins = []) => origins.join(", ") || "none",
  },
  two_approvers_above_zar: {
    label: "Two people approve money out above",
    hint: "Leave blank for never. It needs two people who can approve.",
    default: undefined,
    stored: rands.optional(),
    loosens: (before, after) => before !== undefined && (after === undefined || isMore(before, after)),
    inWords: (above) => (above === undefined ? "never" : displayAmount(above)),
  },
  cooling_off_hours: {
    label: "Hours before a new payee can be paid",
    default: 24,
    sandboxDefault: 0,
    stored: z.number(),
    loosens: (before, after) => after < before,
    inWords: String,
  },
  "per_key.calls_per_minute": mostTimes("Calls a minute, each key", 300),
  "per_key.writes_per_day": mostTimes("Proposals a day, each key", 1000),
  "per_key.open_intents": mostTimes("Open proposals, each key", 100),
  "per_key.account_guesses_per_day": mostTimes("Wrong guesses at account numbers a day, each key", 300),
  standing_approvals: standingApprovals,
};

export const POLICY_PATHS = Object.keys(POLICY_FIELDS) as PolicyPath[];

export function fieldAt(path: PolicyPath): Field<unknown> {
  return POLICY_FIELDS[path];
}

export function valueAt<Path extends PolicyPath>(rules: unknown, path: Path): ValueAt<Path> {
  const step = (group: unknown, name: string): unknown => (isRecord(group) ? group[name] : undefined);
  return path.split(".").reduce(step, rules) as ValueAt<Path>;
}

/** An object in the policy's shape. Fields with no value are left out. */
export function nestByPath(paths: PolicyPath[], valueOf: (path: PolicyPath) => unknown): Record<string, unknown> {
  const nested: Record<string, unknown> = {};
  for (const path of paths) {
    const [name = path, inner] = path.split(".");
    const value = valueOf(path);
    if (value === undefined) continue;
    nested[name] = inner === undefined ? value : Object.assign(nested[name] ?? {}, { [inner]: value });
  }
  return nested;
}
