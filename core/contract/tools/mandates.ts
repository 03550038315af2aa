import * as z from "zod";
import { errorText, freeText, plain } from "../../privacy/fields.ts";
import { accountNumber, accountType, bank, holderName, idNumber } from "../../vocabulary/bank-inputs.ts";
import { amount, day, id, integer, oneOf, text } from "../../vocabulary/inputs.ts";
import { intentResult } from "../../vocabulary/intent.ts";
import {
  FREQUENCIES,
  MANDATE_END_REASONS,
  MANDATE_STATUSES,
  mandateTerms,
  MAX_CONTRACT_REFERENCE_LENGTH,
} from "../../vocabulary/mandate.ts";
import { listInput, nextCursor } from "./lists.ts";
import type { Operation } from "./operation.ts";
import { amountZar, idempotencyKey, proposalOptions, THEN_APPROVE } from "./proposals.ts";

export const mandateOperations = {
  list_mandates: {
    title: "List mandates",
    toolset: "mandates",
    tier: "read",
    description:
      "Lists the DebiCheck mandates that Randgate made, as the rail last reported them. Only a granted one can be collected on.",
    keywords: "debit orders subscriptions recurring members customer authorised approved accepted signed status",
    input: listInput({
      mandate_id: id.optional().describe("Only this one, read afresh from the rail."),
      status: oneOf(MANDATE_STATUSES).optional().describe("Only these."),
      reference: text(100).optional().describe("The contract number."),
    }),
    output: z.object({
      items: z.array(
        mandateTerms.extend({
          mandate_id: plain,
          mandate_status: plain,
          detail: errorText.optional(),
          reference: freeText,
          /** While the customer has not answered. */
          url: plain.optional(),
          created_at: plain,
          intent_id: plain,
        }),
      ),
      next_cursor: nextCursor,
    }),
  },
  create_debicheck_mandate: {
    title: "Propose a DebiCheck mandate",
    toolset: "mandates",
    tier: "create",
    description: `Proposes asking a person to authorise a debit order. It collects no money. ${THEN_APPROVE} Give the customer result.url.`,
    keywords:
      "debit order subscription recurring monthly every month charge collect instalment member membership sign up new",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      name: holderName.describe("The customer's."),
      id_number: idNumber.describe("Their South African ID number."),
      bank: bank.describe("Its everyday name."),
      account_number: accountNumber.describe("As text."),
      account_type: accountType.default("current").describe("Of that account."),
      // Never cut or changed, as other references are: collections must quote it exactly.
      reference: text(MAX_CONTRACT_REFERENCE_LENGTH)
        .refine((value) => /^[A-Z0-9][A-Z0-9 -]*$/i.test(value), "may hold only letters, digits, spaces and dashes")
        .describe("The contract number. It must be unique."),
      instalment_zar: amountZar,
      maximum_zar: amount.optional().describe("Up to 1.5 times the instalment. By default, the instalment."),
      frequency: oneOf(FREQUENCIES).default("monthly").describe("Of the instalment."),
      collection_day: integer(1, 99).describe("Of the month, 1 to 30. For weekly, 1 is Monday."),
      first_collection_date: day.optional().describe("YYYY-MM-DD, at least 4 days ahead."),
      first_collection_zar: amount.optional().describe("Needed with that date."),
      ...proposalOptions,
    }),
    output: intentResult,
  },
  cancel_mandate: {
    title: "Propose ending a mandate",
    toolset: "mandates",
    tier: "create",
    description: `Proposes ending a mandate for good, whether or not the customer has authorised it. ${THEN_APPROVE}`,
    keywords: "stop revoke terminate debit order subscription membership",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      mandate_id: id.describe("From list_mandates."),
      reason: oneOf(MANDATE_END_REASONS).default("general").describe("For the bank."),
      ...proposalOptions,
    }),
    output: intentResult,
  },
} satisfies Record<string, Operation>;
