import * as z from "zod";
import { plain } from "../../privacy/fields.ts";
import { flag, id } from "../../vocabulary/inputs.ts";
import { givenReferences, intentResult } from "../../vocabulary/intent.ts";
import { OUTCOMES } from "../../vocabulary/outcome.ts";
import { payeeDetail } from "../../vocabulary/payee.ts";
import { CATALOG } from "../tools/catalog.ts";
import { MAX_BATCH_LINES } from "../tools/payouts.ts";
import { done, type OperatorAction, pageNumber } from "./action.ts";
import { importDraft } from "./imports.ts";
import { oneIntent } from "./intents.ts";

export const MOST_PAYEES_AT_ONCE = 500;

const onePayee = z.strictObject({ payee_id: id });
const somePayees = z.strictObject({
  payee_ids: z
    .array(id)
    .min(1, "must name a payee: select at least one")
    .max(MOST_PAYEES_AT_ONCE, `must name at most ${MOST_PAYEES_AT_ONCE} payees`),
});

export const payoutActions = {
  list_payees: {
    route: "GET /payees",
    description: "As the tool `list_payees`.",
    authority: "look",
    input: CATALOG.list_payees.input,
    output: CATALOG.list_payees.output,
  },
  get_payee: {
    description: "One payee, with the accounts that it replaced, the newest first.",
    authority: "look",
    input: onePayee,
    output: payeeDetail.extend({
      earlier: z.array(payeeDetail),
      replaced_by: plain.optional(),
      is_retired: z.boolean(),
    }),
  },
  disable_payee: {
    route: "POST /payees/:payee_id/disable",
    description: "As the tool `disable_payee`.",
    authority: "stop",
    input: onePayee,
    output: payeeDetail,
  },
  enable_payee: {
    route: "POST /payees/:payee_id/enable",
    description: "Lets a disabled payee be paid again. Payouts that were waiting for that are sent.",
    authority: "approve",
    input: onePayee,
    output: payeeDetail,
  },
  enable_payees: {
    route: "POST /payees/enable",
    description: "Enables those of these payees that an agent disabled, and answers how many.",
    authority: "approve",
    input: somePayees,
    output: z.object({ count: z.number() }),
  },
  keep_payees_disabled: {
    description: "Agrees with the agent that disabled these payees, which takes them out of the inbox.",
    authority: "act",
    input: somePayees,
    output: z.object({ count: z.number() }),
  },
  mark_recurring: {
    route: "PATCH /payees/:payee_id",
    description: "Sets whether the payee is paid under one reference again and again.",
    authority: "approve",
    input: onePayee.extend({ recurring: flag }),
    output: payeeDetail,
  },
  erase_payee: {
    route: "DELETE /payees/:payee_id",
    description: "Destroys the payee's account and ID numbers. The name and last four digits stay.",
    authority: "own",
    input: onePayee,
    output: payeeDetail,
  },
  lift_retirement: {
    route: "POST /payees/:payee_id/lift-retirement",
    description: "Lets the account of a replaced payee be added again.",
    authority: "own",
    input: onePayee,
    output: payeeDetail,
  },
  reveal_accounts: {
    description:
      "The whole numbers and references behind proposals and payees. Only a person who can approve ever sees them.",
    authority: "act",
    input: z.strictObject({ ids: z.array(id).max(2 * MAX_BATCH_LINES) }),
    output: z.object({
      items: z.array(
        z.object({
          id: plain,
          account: z.object({ name: plain, account_number: plain, holder_number: plain.optional() }).optional(),
          references: givenReferences.optional(),
        }),
      ),
    }),
  },
  get_balance: {
    route: "GET /balance",
    description: "As the tool `get_balance`.",
    authority: "look",
    input: CATALOG.get_balance.input,
    output: CATALOG.get_balance.output,
  },
  redirect_payouts: {
    route: "POST /intents/:intent_id/redirect",
    description: "Makes a draft run of an intent's `stranded` payouts, to send them to their payees' new accounts.",
    authority: "act",
    input: oneIntent,
    output: importDraft,
  },
  get_lines: {
    description: "A page of a payment run's lines. What needs a closer look comes first.",
    authority: "look",
    input: oneIntent.extend({ page: pageNumber }),
    output: z.object({
      page: z.int(),
      pages: z.int(),
      // These are of the whole run.
      new_accounts: z.int(),
      outcomes: z.array(z.object({ outcome: z.enum(OUTCOMES), count: z.int(), amount_zar: plain })),
      dropped: z.object({ count: z.int(), amount_zar: z.string() }),
      is_open: z.boolean(),
      is_held: z.boolean(),
      is_moving: z.boolean(),
      items: z.array(
        intentResult.pick({
          intent_id: true,
          operation: true,
          state: true,
          outcome: true,
          preview: true,
          line: true,
          waits_until: true,
          verification: true,
          detail: true,
          customer: true,
        }),
      ),
    }),
  },
  grant_allowance: {
    route: "POST /intents/:intent_id/allow",
    description: "Approves a payment run that asks for a one-off allowance, and lets it go outside the limits.",
    authority: "own",
    input: oneIntent.extend({ execute: flag.default(false) }),
    output: done,
  },
  cancel_payout: {
    route: "POST /intents/:intent_id/cancel-payout",
    description: "Cancels a payout that is paused at the rail.",
    authority: "act",
    input: oneIntent,
    output: intentResult,
  },
} satisfies Record<string, OperatorAction>;
