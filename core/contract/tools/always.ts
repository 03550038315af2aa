import * as z from "zod";
import { policy } from "../../policy/policy.ts";
import { freeText, plain } from "../../privacy/fields.ts";
import { id, integer, nestedArguments, oneOf, text } from "../../vocabulary/inputs.ts";
import { INTENT_KINDS, PROPOSING_TOOLS, INTENT_STATES, intentResult, preview } from "../../vocabulary/intent.ts";
import { OUTCOMES } from "../../vocabulary/outcome.ts";
import { payee } from "../../vocabulary/payee.ts";
import { railSummary } from "../../vocabulary/rails.ts";
import { covers, listInput, nextCursor, searchText } from "./lists.ts";
import type { Operation } from "./operation.ts";

const intentId = id.describe("The intent_id that a proposal returned.");

export const alwaysOperations = {
  whoami: {
    title: "Who am I",
    toolset: "always",
    tier: "read",
    description:
      "Shows this key's environment, access level, tools and rails, and what is left of each limit. Call it first, and after a NOT_PERMITTED or LIMIT refusal.",
    keywords:
      "permissions allowed rights scope allowance budget quota remaining daily limit spend cap frozen sandbox production",
    input: z.strictObject({}),
    output: z.object({
      environment: plain,
      key_id: plain,
      name: freeText,
      access: plain,
      toolsets: z.array(plain),
      tools: z.array(plain),
      rail: plain,
      rails: z.array(railSummary),
      frozen: z.boolean(),
      limits: z.object({
        money_out: policy.shape.money_out.extend({ daily_remaining_zar: plain, monthly_remaining_zar: plain }),
        money_in: policy.shape.money_in,
        per_key: policy.shape.per_key.extend({ writes_remaining: z.number(), open_intents_remaining: z.number() }),
      }),
      standing_approvals: policy.shape.standing_approvals,
    }),
  },
  get_intent: {
    title: "Get an intent",
    toolset: "always",
    tier: "read",
    description:
      "Returns an intent's state, preview, result and outcome. Tell the user the outcome, which is what the money did: executed does not mean paid. After giving the user an approval_url, or while the state is unknown, call it with wait_seconds: it answers as soon as the state changes. Then follow next_step.",
    keywords:
      "approved approval decision outcome progress poll wait request pending yet did payout go through arrive land bounced proof remittance advice supplier",
    input: z.strictObject({
      intent_id: intentId,
      wait_seconds: integer(0, 25)
        .default(0)
        .describe("How long to wait for a person's decision or the rail's answer."),
    }),
    output: intentResult,
  },
  list_intents: {
    title: "List intents",
    toolset: "always",
    tier: "read",
    description:
      "Lists proposals and what became of them, newest first. Use it to find an intent whose id was lost before proposing anything again. For totals by the day that money moved, use summarise_money. Follow next_cursor until it is null, even past an empty page.",
    keywords: "pending waiting awaiting approvals queue requests open outstanding rejected history",
    input: listInput({
      outcome: oneOf(OUTCOMES).optional().describe("Only intents whose money did this."),
      search: searchText,
      status: oneOf(INTENT_STATES).optional().describe("Only intents in this state."),
      operation: oneOf(INTENT_KINDS).optional().describe("Only intents that this tool proposed."),
      reference: text(100).optional().describe("The whole reference. Case, spacing and punctuation are ignored."),
      batch_id: id.optional().describe("Only the lines of this run."),
      payee_id: id.optional().describe("Only this payee's, with its earlier and later accounts."),
    }),
    output: z.object({
      items: z.array(
        intentResult
          .pick({
            intent_id: true,
            operation: true,
            state: true,
            outcome: true,
            paid_zar: true,
            paid_at: true,
            lines_paid: true,
            to_send: true,
            refunded_zar: true,
            approval_url: true,
            created_at: true,
            expires_at: true,
            rail_status: true,
            line: true,
            detail: true,
          })
          .extend({
            amount_zar: plain,
            reference: freeText,
            payment_id: plain.optional(),
            payee: payee.optional(),
            ...preview.pick({ rail: true, pay_on: true, replaces: true }).shape,
          }),
      ),
      next_cursor: nextCursor,
      totals: z.object({
        covers,
        count: z.number(),
        paid_in_zar: plain,
        paid_out_zar: plain,
        /** `amount_zar` is what was asked for. */
        groups: z.array(
          z.object({ operation: plain, state: plain, outcome: plain, count: z.number(), amount_zar: plain }),
        ),
      }),
    }),
  },
  preview: {
    title: "Preview a proposal",
    toolset: "always",
    tier: "read",
    description:
      "Runs a proposal's checks and returns its preview or its refusal, without storing or reserving anything. Use it to answer 'would this work?'. To go ahead, call the proposing tool itself.",
    keywords: "dry run simulate test try rehearse validate what if allowed accepted payment payout",
    input: z.strictObject({
      operation: oneOf(PROPOSING_TOOLS).describe("The proposing tool to try."),
      input: nestedArguments.describe("That tool's arguments. idempotency_key may be left out."),
    }),
    output: z.object({ operation: plain, preview, needs_approval: z.boolean(), next_step: plain }),
  },
  cancel_intent: {
    title: "Cancel an intent",
    toolset: "always",
    tier: "update",
    description:
      "Withdraws an intent that this key proposed and that has not been executed, and frees the amount it held. It acts at once. To withdraw a pay link that already exists, use cancel_payment.",
    keywords: "withdraw abandon retract discard abort undo drop mistake request proposal",
    input: z.strictObject({ intent_id: intentId }),
    output: intentResult,
  },
  execute_intent: {
    title: "Execute an approved intent",
    toolset: "always",
    tier: "destructive",
    description:
      "Sends an approved intent to the payment rail. This is the only tool that moves money or creates a link. It is safe to repeat: a second call returns the first outcome. If the state comes back unknown, do not propose again; wait with get_intent.",
    keywords: "carry out go ahead proceed confirm submit complete finish finalise release",
    input: z.strictObject({ intent_id: intentId }),
    output: intentResult,
  },
} satisfies Record<string, Operation>;
