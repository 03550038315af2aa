import * as z from "zod";
import { errorText, plain } from "../../privacy/fields.ts";
import { flag, id, nestedArguments, oneOf, text } from "../../vocabulary/inputs.ts";
import { intentResult, PROPOSING_TOOLS } from "../../vocabulary/intent.ts";
import { invoice } from "../../vocabulary/invoice.ts";
import { payee } from "../../vocabulary/payee.ts";
import { CATALOG } from "../tools/catalog.ts";
import { done, nothing, type OperatorAction } from "./action.ts";
import { failingChannel } from "./events.ts";

/** As many as one passkey assertion can approve. */
export const INBOX_SIZE = 100;

/** Of each sort. */
export const INBOX_SHOWN = 40;

/** Every page counts what needs a person. A count above this means only that there are more. */
export const MOST_COUNTED = 99;

/** For how long after a send the rail's record can overrule what was recorded. */
export const RECHECK_FOR_DAYS = 30;

/** The rail is asked about each, and the free plan allows 50 requests in one call. */
export const MOST_SETTLED_AT_ONCE = 40;

/** Why a person has to hear of an intent. */
const NOTICE_REASONS = [
  "held",
  "paused",
  "failed",
  "returned",
  "not_received",
  // The same, of a payment that was made outside Randgate.
  "never_arrived",
  "paid_again",
  "refund_doubled",
  "overruled",
  "lapsed",
  "dropped",
  "at_risk",
  "file_due",
  "file_unstopped",
  "file_lost",
  "debit_missing",
  "debit_doubled",
  "debit_differs",
  "debit_odd",
  "declined",
  "stopped",
  "unanswered",
  "no_result",
] as const;
export type NoticeReason = (typeof NOTICE_REASONS)[number];
export const ENDED_UNPAID = new Set<NoticeReason>(["failed", "returned", "lapsed", "dropped"]);

function selection(most: number): z.ZodType<string[]> {
  return z
    .array(id)
    .min(1, "must name a request: select at least one")
    .max(most, `must name at most ${most} requests`)
    .transform((ids) => [...new Set(ids)]);
}

const finding = { outcome: oneOf(["executed", "failed"]), note: text(300).optional() };

export const oneIntent = z.strictObject({ intent_id: id });

export const intentActions = {
  list_intents: {
    route: "GET /intents",
    description: "As the tool `list_intents`.",
    authority: "look",
    input: CATALOG.list_intents.input,
    output: CATALOG.list_intents.output,
  },
  get_inbox: {
    description: "The intents that wait for a person, the oldest first.",
    authority: "look",
    input: nothing,
    output: z.object({
      pending: z.array(intentResult),
      unknown: z.array(intentResult),
      /** Approved, and waiting for an agent or a person to send it. */
      unsent: z.array(intentResult),
      /** A group stands for its lines. `count` is how many have this reason. */
      notices: z.array(
        z.object({
          intent: intentResult,
          reasons: z.array(
            z.object({
              why: z.enum(NOTICE_REASONS),
              count: z.number(),
              amount_zar: plain,
              detail: errorText.optional(),
            }),
          ),
          can_dismiss: z.boolean(),
        }),
      ),
      /** Payments made outside Randgate, whose money did not follow. `dismiss_notices` takes their ids. */
      never_arrived: z.array(z.object({ payment_id: plain, amount_zar: plain })),
      /** What goes by itself, and needs nobody. */
      coming: z.array(intentResult),
      /** Whether a list may go on past what it shows. */
      has_more: z.record(z.enum(["unsent", "coming", "notices", "overpaid"]), z.boolean()),
      refused_repeat_count: z.number(),
      /** Debit orders that are in no run, and for which it will soon be too late. */
      to_collect: z.array(z.object({ date: plain, count: z.number(), amount_zar: plain })),
      /** How many bank credits may pay an invoice. */
      suggestion_count: z.number(),
      overpaid: z.array(invoice),
      /** Disabled by an agent, and not yet enabled or kept so by a person. */
      disabled_payees: z.array(payee.extend({ disabled_by: plain })),
      /** The ids of keys that used up their guesses at account numbers in the last week. */
      guessing_keys: z.array(plain),
      failing_channels: z.array(failingChannel),
      /** Events that the webhook never accepted. */
      failed_event_count: z.number(),
      /** Whether any notification goes to the caller. */
      can_be_reached: z.boolean(),
    }),
  },
  dismiss_notices: {
    description:
      "Says that a person has seen what the inbox tells of these intents. What is held or paused stays until it moves.",
    authority: "act",
    input: z.strictObject({ intent_ids: selection(INBOX_SIZE) }),
    output: done,
  },
  propose_intent: {
    description: "A person asks for what an agent could, under the same rules. No standing approval covers it.",
    authority: "act",
    input: z.strictObject({
      operation: oneOf(PROPOSING_TOOLS),
      input: nestedArguments,
      restore_checked: z.boolean().optional(),
    }),
    output: intentResult,
  },
  check_intent: {
    route: "POST /intents/:intent_id/check",
    description: "Asks the rail now what has become of it. A group's lines are asked about within moments.",
    authority: "look",
    input: oneIntent,
    output: intentResult,
  },
  get_intent: {
    route: "GET /intents/:intent_id",
    description: "Returns one intent.",
    authority: "look",
    input: oneIntent,
    output: intentResult,
  },
  get_intents: {
    description: "Those of these intents that exist.",
    authority: "look",
    input: z.strictObject({ intent_ids: selection(INBOX_SIZE) }),
    output: z.object({ items: z.array(intentResult) }),
  },
  list_intents_about: {
    description: "The latest intents about one thing at a rail, such as a payment. The rail is not asked.",
    authority: "look",
    input: z.strictObject({ subject_id: id }),
    output: CATALOG.list_intents.output.pick({ items: true }),
  },
  approve_intent: {
    route: "POST /intents/:intent_id/approve",
    description: "Approves the intent's preview, once.",
    authority: "approve",
    input: oneIntent,
    output: intentResult,
  },
  approve_intents: {
    description: "Approves all of a set or none of it, and if asked has the alarm execute them.",
    authority: "approve",
    input: z.strictObject({ intent_ids: selection(INBOX_SIZE), execute: flag.default(false) }),
    output: done,
  },
  reject_intent: {
    route: "POST /intents/:intent_id/reject",
    description: "Rejects an intent that has not been sent. The agent sees the note.",
    authority: "stop",
    input: oneIntent.extend({ note: text(300).optional() }),
    output: intentResult,
  },
  execute_intent: {
    route: "POST /intents/:intent_id/execute",
    description: "Executes an approved intent, with the same checks as the tool.",
    authority: "act",
    input: oneIntent,
    output: intentResult,
  },
  settle_intent: {
    route: "POST /intents/:intent_id/settle",
    description:
      "Records an unknown outcome as `executed` or `failed`. The rail is asked first and for 30 days after the send, and its record wins.",
    authority: "approve",
    input: oneIntent.extend({
      ...finding,
      /** For a mandate, which the rail finds only by its id. */
      record_id: id.optional(),
    }),
    output: intentResult,
  },
  settle_intents: {
    route: "POST /intents/settle",
    description: `Settles up to ${MOST_SETTLED_AT_ONCE} unknown outcomes with one finding, each as above.`,
    authority: "approve",
    input: z.strictObject({ intent_ids: selection(MOST_SETTLED_AT_ONCE), ...finding }),
    output: z.object({ items: z.array(intentResult.pick({ intent_id: true, state: true })) }),
  },
  recheck_intents: {
    route: "POST /intents/recheck",
    description:
      "Has the rail asked again, within moments, about every unknown outcome, and ends any pause in sending. Answers how many there are.",
    authority: "act",
    input: nothing,
    output: z.object({ count: z.number() }),
  },
} satisfies Record<string, OperatorAction>;
