import * as z from "zod";
import { errorText, freeText, personalNumber, personName, plain } from "../privacy/fields.ts";
import { bankLabel } from "../values/banks.ts";
import { displayDate } from "../values/calendar.ts";
import { mandateTerms } from "./mandate.ts";
import { OUTCOMES } from "./outcome.ts";
import { describePayee, payee } from "./payee.ts";
import { PAYOUT_RAILS } from "./rails.ts";

interface KindFacts {
  label: string;
  /** The part of the policy that binds it. */
  limit: "money_in" | "money_out" | "none";
  /** For a group, and only for one: what each of its lines is called. */
  lineNoun?: string;
  /** On any rail, it leaves in a file that a person downloads. */
  byFile?: true;
}

/** A kind of intent is named after the tool that proposes it. */
const TOOL_KINDS = {
  create_payment: { label: "Pay link", limit: "money_in" },
  cancel_payment: { label: "Link cancellation", limit: "none" },
  initiate_refund: { label: "Refund", limit: "money_out" },
  create_invoices: { label: "Invoices", limit: "none" },
  record_payment: { label: "Payment of an invoice", limit: "none" },
  add_payee: { label: "New payee", limit: "none" },
  create_payout: { label: "Payout", limit: "money_out" },
  create_payout_batch: { label: "Payment run", limit: "money_out", lineNoun: "payout" },
  create_debicheck_mandate: { label: "Mandate", limit: "money_in" },
  amend_mandate: { label: "Change of mandate", limit: "money_in" },
  cancel_mandate: { label: "End of mandate", limit: "none" },
  create_collection_run: { label: "Collection run", limit: "money_in", lineNoun: "collection", byFile: true },
} satisfies Record<string, KindFacts>;
export type ToolKindName = keyof typeof TOOL_KINDS;
export const PROPOSING_TOOLS = Object.keys(TOOL_KINDS) as ToolKindName[];

/** These come only from a file, or as lines. Each is seen by whoever has its `tool`. */
const OTHER_KINDS = {
  create_mandates: { label: "Mandates", limit: "money_in", lineNoun: "mandate", tool: "create_debicheck_mandate" },
  amend_mandates: { label: "Changes of mandates", limit: "money_in", lineNoun: "change", tool: "amend_mandate" },
  collect: { label: "Collection", limit: "money_in", byFile: true, tool: "create_collection_run" },
} satisfies Record<string, KindFacts & { tool: ToolKindName }>;

const KINDS = { ...TOOL_KINDS, ...OTHER_KINDS };
export type IntentKindName = keyof typeof KINDS;
export const INTENT_KINDS = Object.keys(KINDS) as IntentKindName[];

export function toolOf(kind: IntentKindName): ToolKindName {
  const facts = KINDS[kind];
  return "tool" in facts ? facts.tool : (kind as ToolKindName);
}

/** Whether it is a collection, or a run of them. */
export function isCollecting(kind: IntentKindName): boolean {
  return "byFile" in KINDS[kind];
}

export function limitOf(kind: IntentKindName): KindFacts["limit"] {
  return KINDS[kind].limit;
}

export function lineNounOf(kind: IntentKindName): string | undefined {
  const facts: KindFacts = KINDS[kind];
  return facts.lineNoun;
}

/** What one request is called. */
export function labelOfRequest(kind: IntentKindName, { replaces }: { replaces?: unknown } = {}): string {
  return replaces ? "Change of bank details" : KIND_LABELS[kind];
}

export const KIND_LABELS = Object.fromEntries(INTENT_KINDS.map((kind) => [kind, KINDS[kind].label])) as Record<
  IntentKindName,
  string
>;

export const WAITING_STATES = ["pending_approval", "approved"] as const;
export const IN_FLIGHT_STATES = ["executing", "unknown"] as const;
export const CLOSED_STATES = ["rejected", "cancelled", "expired"] as const;
export const OPEN_STATES = [...WAITING_STATES, ...IN_FLIGHT_STATES] as const;
export const INTENT_STATES = [...OPEN_STATES, "executed", "failed", ...CLOSED_STATES] as const;
export type IntentState = (typeof INTENT_STATES)[number];

export function isIn(states: readonly IntentState[], state: IntentState): boolean {
  return states.includes(state);
}

export const payer = z.object({ name: personName, bank: plain, account_number: personalNumber });

/** `intent_id` is the earlier payout that it repeats. */
const leftOutRow = z
  .object({ name: errorText, amount_zar: plain, why: errorText, intent_id: plain })
  .partial()
  .extend({ row: z.number() });
export type LeftOutRow = z.infer<typeof leftOutRow>;

const MOST_LEFT_OUT_SHOWN = 100;

export function leftOutToShow(rows: LeftOutRow[]): LeftOutRow[] | undefined {
  return rows.length > 0 ? rows.slice(0, MOST_LEFT_OUT_SHOWN) : undefined;
}

/** An invoice that a payout pays, or a credit note, which is negative. A reference that lists them gives no amounts. */
export const settled = z.object({ number: freeText, amount_zar: plain.optional(), is_credit: z.boolean().optional() });
export type Settled = z.infer<typeof settled>;

/** Exactly what a person approves. It never changes after the proposal. */
export const preview = z.object({
  summary: plain,
  amount_zar: plain,
  reference: freeText,
  rail: z.enum(PAYOUT_RAILS).optional(),
  /** The business day on which it leaves, where that is a later one. For a group, the first of its lines', if all have one. */
  pay_on: plain.optional(),
  /** For a group whose lines leave on several days. */
  last_pay_on: plain.optional(),
  destination: plain.optional(),
  payer_statement_reference: freeText.optional(),
  business_statement_reference: freeText.optional(),
  link_lasts_days: z.number().optional(),
  /** The site to which the payer is sent afterwards. */
  return_origin: plain.optional(),
  payment_id: plain.optional(),
  payment_reference: freeText.optional(),
  payment_amount_zar: plain.optional(),
  /** The payment was made elsewhere, as by a web shop. */
  is_outside_payment: z.boolean().optional(),
  already_refunded_zar: plain.optional(),
  payer: payer.optional(),
  payee: payee.optional(),
  settles: z.array(settled).optional(),
  /** The payee whose account this one takes the place of. */
  replaces: payee.optional(),
  /** Payees with a name like this one's, or with its account. */
  similar_payees: z.array(payee).optional(),
  batch: z
    .object({
      payouts: z.number(),
      new_payees: z.number(),
      changed_accounts: z.number(),
      to_new_accounts_zar: plain,
      lines_with_warnings: z.number(),
      /** Rows of the file that are not in the run: the first hundred, and how many in all. */
      left_out: z.array(leftOutRow).optional(),
      left_out_count: z.number().optional(),
    })
    .optional(),
  /** The invoices themselves are kept apart, since customers' names stay out of the chain. */
  invoices: z.object({ count: z.number(), largest_zar: plain, left_out_count: z.number().optional() }).optional(),
  /** The invoice that it is for. */
  invoice: z.object({ invoice_id: plain, customer_id: plain }).optional(),
  method: plain.optional(),
  mandate: mandateTerms.optional(),
  /** For an amendment: the terms that hold until it succeeds. */
  mandate_was: mandateTerms.optional(),
  mandate_id: plain.optional(),
  collection_date: plain.optional(),
  /** For a group of mandates or collections: the first hundred of those that it does not take, with no names. */
  left_out: z.array(leftOutRow).optional(),
  left_out_count: z.number().optional(),
  reason: plain.optional(),
  note: freeText.optional(),
  warnings: z.array(plain),
  possible_duplicates: z.array(z.object({ intent_id: plain, state: plain, created_at: plain })).optional(),
});
export type Preview = z.infer<typeof preview>;

/** The parts of a preview that masking can hide from agents, and that a person who approves sees whole. */
export const givenReferences = z.object({
  reference: plain,
  payment_reference: plain.optional(),
  payer_statement_reference: plain.optional(),
  business_statement_reference: plain.optional(),
});
export type GivenReferences = z.infer<typeof givenReferences>;

export function describePayer({ name, bank, account_number }: z.infer<typeof payer>): string {
  return `${name}, ${bankLabel(bank)} ${account_number}`;
}

/** Whether any of it is for a later day. */
export function isForLater({ pay_on, last_pay_on }: Pick<Preview, "pay_on" | "last_pay_on">): boolean {
  return (pay_on ?? last_pay_on) !== undefined;
}

/** For one that has a day. */
export function describePayDays({ pay_on = "", last_pay_on }: Pick<Preview, "pay_on" | "last_pay_on">): string {
  if (last_pay_on === undefined) return `on ${displayDate(pay_on)}`;
  return `${pay_on ? `from ${displayDate(pay_on)}` : "from today"} to ${displayDate(last_pay_on)}`;
}

/** Where the money goes. Only a payee's name, in quotes, is anybody's own text. */
export function recipientOf({ payee: account, payer: person, destination }: Preview): string {
  if (account) return describePayee(account);
  return person ? describePayer(person) : (destination ?? "Nobody: no money moves");
}

export const executionResult = z.object({
  payment_id: plain.optional(),
  url: plain.optional(),
  link_expires_at: plain.optional(),
  refund_id: plain.optional(),
  payee_id: plain.optional(),
  payout_id: plain.optional(),
  mandate_id: plain.optional(),
  collection_id: plain.optional(),
});
export type ExecutionResult = z.infer<typeof executionResult>;

export const receipt = z.object({ seq: z.number(), hash: plain });
export type Receipt = z.infer<typeof receipt>;

export const intentResult = z.object({
  intent_id: plain,
  operation: z.enum(INTENT_KINDS),
  state: z.enum(INTENT_STATES),
  outcome: z.enum(OUTCOMES),
  /** What has really moved, and stayed so. Only where that is possible. */
  paid_zar: plain.optional(),
  paid_at: plain.optional(),
  /** For a payout whose money has moved: a page for its payee. */
  remittance_url: plain.optional(),
  /** For a group: "`paid` of `total` paid". */
  lines_paid: z.object({ paid: z.number(), total: z.number() }).optional(),
  /** For a group that has lost lines while it waits: what is left of its preview. */
  to_send: z.object({ count: z.number(), amount_zar: plain }).optional(),
  /** For a pay link: its refunds that have not failed. */
  refunded_zar: plain.optional(),
  next_step: plain,
  preview,
  approval_url: plain,
  created_at: plain,
  expires_at: plain.nullable(),
  /** With no key where an operator uploaded it. */
  proposed_by: z.object({ key_id: plain.optional(), name: freeText }),
  approved_by: z.array(plain),
  approvals_needed: z.number().optional(),
  /** An approver asked for it to be sent, so nobody has to execute it. */
  will_execute: z.boolean().optional(),
  /** Until it is sent: who sends it once it is approved. */
  sender: z.enum(["randgate", "agent", "person"]).optional(),
  replayed: z.boolean(),
  receipt,
  result: executionResult.optional(),
  rail_status: plain.optional(),
  detail: errorText.optional(),
  needs_operator: z.boolean().optional(),
  /** It is a paused payout, on a rail that can cancel one. */
  operator_can_cancel: z.boolean().optional(),
  /** What the bank says of a new payee's account. It may come after the preview. */
  verification: plain.optional(),
  /** The end of its payee's cooling-off. For a group that is under way, the first among its lines. */
  waits_until: plain.optional(),
  /** What it, or the rest of a run, waits for before it goes on by itself. */
  waits_for: z.enum(["rail", "payee"]).optional(),
  /** Its payouts that wait for a payee who has since been replaced or erased, and so will not be sent. */
  stranded: z.object({ count: z.number(), amount_zar: plain }).optional(),
  /** For a change of bank details: the payouts that wait for the old account, and that it would stop. */
  would_stop: z.object({ count: z.number(), amount_zar: plain }).optional(),
  /** Of the invoice that it is for, or the label of its mandate. */
  customer: freeText.optional(),
  /** It waits again because Randgate was restored, and a person may have rejected it in the time that was lost. */
  is_from_before_restore: z.boolean().optional(),
  needs_allowance: z.boolean().optional(),
  line: z.object({ batch_id: plain, row: z.number() }).optional(),
  /** A group's lines, by their state or, once sent, the rail's own status. */
  progress: z.array(z.object({ outcome: plain, count: z.number(), amount_zar: plain })).optional(),
});
export type IntentResult = z.infer<typeof intentResult>;
