import * as z from "zod";
import { errorText, freeText, plain } from "../../privacy/fields.ts";
import { accountNumber, accountType, bank, holderName, idNumber } from "../../vocabulary/bank-inputs.ts";
import { amount, day, flag, id, integer, limitAmount, oneOf, rowsOf, text } from "../../vocabulary/inputs.ts";
import { intentResult } from "../../vocabulary/intent.ts";
import {
  COLLECTION_NOTICE_DAYS,
  COLLECTION_OUTCOMES,
  FREQUENCIES,
  MANDATE_END_REASONS,
  MANDATE_STATUSES,
  mandateTerms,
  MAX_CONTRACT_REFERENCE_LENGTH,
  MAX_MEMBERS_AT_ONCE,
  MAX_TRACKING_DAYS,
} from "../../vocabulary/mandate.ts";
import { OUTCOMES } from "../../vocabulary/outcome.ts";
import { covers, inOrder, listInput, nextCursor, pageArguments } from "./lists.ts";
import type { Operation } from "./operation.ts";
import { amountZar, idempotencyKey, proposalOptions } from "./proposals.ts";

export const memberLabel = text(60);
const mandateId = id.describe("From list_mandates.");
const search = text(100).optional().describe("Part of a label or contract number.");

export const newMandate = z.strictObject({
  name: holderName.describe("The customer's."),
  label: memberLabel.optional().describe("To list them by."),
  id_number: idNumber.describe("South African."),
  bank: bank.describe("Its name."),
  account_number: accountNumber.describe("As text."),
  account_type: accountType.default("current").describe("Its type."),
  // Never cut or changed, as other references are: collections must quote it exactly.
  reference: text(MAX_CONTRACT_REFERENCE_LENGTH)
    .refine((value) => /^[A-Z0-9][A-Z0-9 -]*$/i.test(value), "may hold only letters, digits, spaces and dashes")
    .describe("A contract number, never used before."),
  instalment_zar: amountZar,
  maximum_zar: amount.optional().describe("Up to 1.5 times the instalment."),
  frequency: oneOf(FREQUENCIES).default("monthly").describe("How often."),
  collection_day: integer(1, 99).describe("Of the month, 1 to 30. For weekly, 1 is Monday."),
  first_collection_date: day.optional().describe("At least 4 days ahead."),
  first_collection_zar: amount.optional().describe("With that date."),
});
export type NewMandate = z.output<typeof newMandate>;

export const listedMandate = mandateTerms.extend({
  mandate_id: plain,
  mandate_status: plain,
  /** The owner's own, until it is erased. */
  label: freeText.optional(),
  detail: errorText.optional(),
  reference: freeText,
  /** While the customer has not answered. */
  url: plain.optional(),
  /** The latest change that was asked for. The terms above are those that hold. */
  amendment: z.object({ intent_id: plain, outcome: z.enum(OUTCOMES) }).optional(),
  created_at: plain,
  intent_id: plain,
});
export type ListedMandate = z.infer<typeof listedMandate>;

const listedCollection = z.object({
  intent_id: plain,
  run_id: plain,
  mandate_id: plain,
  label: freeText.optional(),
  reference: freeText,
  collection_date: plain,
  amount_zar: plain,
  outcome: z.enum(OUTCOMES),
  detail: errorText.optional(),
  /** For one that failed or came back: whether a retry run would take it. */
  can_retry: z.boolean().optional(),
});
export type ListedCollection = z.infer<typeof listedCollection>;

export const mandateOperations = {
  list_mandates: {
    title: "List mandates",
    toolset: "mandates",
    tier: "read",
    description: "Lists DebiCheck mandates, with totals. Only a granted one can be collected on.",
    keywords: "debit orders subscriptions recurring members customer authorised approved accepted signed status",
    input: listInput({
      mandate_id: id.optional().describe("Only this one, read afresh."),
      status: oneOf(MANDATE_STATUSES).optional().describe("Only these."),
      reference: text(100).optional().describe("The contract number."),
      search,
    }),
    output: z.object({
      items: z.array(listedMandate),
      next_cursor: nextCursor,
      totals: z.object({
        covers,
        count: z.number(),
        /** Instalments are added up only where they are as often. */
        groups: z.array(z.object({ status: plain, frequency: plain, count: z.number(), instalments_zar: plain })),
      }),
    }),
  },
  create_debicheck_mandate: {
    title: "Propose a DebiCheck mandate",
    toolset: "mandates",
    tier: "create",
    description:
      "Proposes asking a person to authorise a debit order. It collects no money. Once it is executed, give them result.url. For many, the user uploads a file.",
    keywords: "debit order subscription recurring monthly every month charge instalment member membership sign up new",
    input: z.strictObject({ idempotency_key: idempotencyKey, ...newMandate.shape, ...proposalOptions }),
    output: intentResult,
  },
  amend_mandate: {
    title: "Propose amending a mandate",
    toolset: "mandates",
    tier: "create",
    description: "Proposes new terms for a mandate. The old hold until outcome is authorised.",
    keywords: "change raise lower increase price fee instalment debit order day escalation tracking",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      mandate_id: mandateId,
      instalment_zar: amount.optional().describe("In rands."),
      maximum_zar: amount.optional().describe("In rands."),
      collection_day: integer(1, 99).optional().describe("The new day."),
      tracking: flag.optional().describe("Wait for funds."),
      yearly_increase_zar: limitAmount.optional().describe("0 for none."),
      yearly_increase_percent: limitAmount.optional().describe("Or in percent."),
      note: proposalOptions.note,
    }),
    output: intentResult,
  },
  cancel_mandate: {
    title: "Propose ending a mandate",
    toolset: "mandates",
    tier: "create",
    description: "Proposes ending a mandate for good.",
    keywords: "stop revoke terminate debit order subscription membership",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      mandate_id: mandateId,
      reason: oneOf(MANDATE_END_REASONS).default("general").describe("For the bank."),
      ...proposalOptions,
    }),
    output: intentResult,
  },
  create_collection_run: {
    title: "Propose a collection run",
    toolset: "mandates",
    tier: "create",
    description: "Proposes collecting every granted mandate due on a date. The user approves, and sends its file.",
    keywords: "debit orders collect charge members instalments retry resubmit bounced failed",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      collection_date: day.describe(`YYYY-MM-DD, ${COLLECTION_NOTICE_DAYS} or more days ahead.`),
      lines: rowsOf(z.strictObject({ mandate_id: id, amount_zar: amount.optional() }), MAX_MEMBERS_AT_ONCE)
        .optional()
        .describe("Only these."),
      retry_of: id.optional().describe("Only this run's failures."),
      tracking_days: integer(0, MAX_TRACKING_DAYS).default(3).describe("For mandates with tracking."),
      note: proposalOptions.note,
    }),
    output: intentResult,
  },
  list_collections: {
    title: "List collections",
    toolset: "mandates",
    tier: "read",
    description: "Lists debit order collections, with totals. unknown may have been collected.",
    keywords: "debit orders collected bounced failed unpaid disputed results members who paid",
    input: inOrder(
      z.strictObject({
        run_id: id.optional().describe("Only this run's."),
        mandate_id: mandateId.optional(),
        outcome: oneOf(COLLECTION_OUTCOMES).optional().describe("Only these."),
        search,
        from: day.optional().describe("First collection date."),
        to: day.optional().describe("The last."),
        ...pageArguments,
      }),
    ),
    output: z.object({
      items: z.array(listedCollection),
      next_cursor: nextCursor,
      totals: z.object({
        covers,
        count: z.number(),
        collected_zar: plain,
        groups: z.array(z.object({ outcome: z.enum(OUTCOMES), count: z.number(), amount_zar: plain })),
      }),
    }),
  },
} satisfies Record<string, Operation>;
