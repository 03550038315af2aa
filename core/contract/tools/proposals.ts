import { amount, id, text } from "../../vocabulary/inputs.ts";

// What the proposing tools have in common.

export const idempotencyKey = text(200).describe("Unique to this action. Reuse it on a retry.");
export const amountZar = amount.describe('In rands, not cents: "1234.56".');

export const proposalOptions = {
  note: text(300).optional().describe("Why, for the approver."),
  not_duplicate_of: id.optional().describe("DUPLICATE_SUSPECTED's intent_id, if the user wants both."),
};

export const THEN_APPROVE = "It waits for the user's approval at approval_url, then for execute_intent.";
