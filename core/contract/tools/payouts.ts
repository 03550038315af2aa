import * as z from "zod";
import { plain } from "../../privacy/fields.ts";
import { referenceKey } from "../../values/text.ts";
import {
  accountNumber,
  bank,
  holderName,
  payeeAccountType,
  payeeIdNumber,
  payeeRegistrationNumber,
} from "../../vocabulary/bank-inputs.ts";
import { amount, day, flag, id, oneOf, reference, rowsOf, signedAmount, text } from "../../vocabulary/inputs.ts";
import { intentResult } from "../../vocabulary/intent.ts";
import { PAYEE_STATUSES, payeeDetail } from "../../vocabulary/payee.ts";
import { PAYOUT_RAILS } from "../../vocabulary/rails.ts";
import { nextCursor, pageArguments } from "./lists.ts";
import type { Operation } from "./operation.ts";
import { amountZar, idempotencyKey, proposalOptions, THEN_APPROVE } from "./proposals.ts";

export const MAX_BATCH_LINES = 500;

export const MAX_SETTLED = 50;

const settles = rowsOf(z.strictObject({ number: reference, amount_zar: signedAmount }), MAX_SETTLED).refine(
  (all) =>
    new Set(all.map((each) => [referenceKey(each.number), each.amount_zar[0] === "-"].join())).size === all.length,
  { error: "has a number twice", when: ({ issues }) => issues.length === 0 },
);

const payeeId = id.describe("From list_payees.");

export const payOptions = {
  pay_on: day.optional().describe("YYYY-MM-DD, within 3 months. Once approved, it leaves by itself then."),
  rail: oneOf(PAYOUT_RAILS).optional().describe("bank is the user's own, by a file that they download."),
};

/** A known payee by its id, its account or its name; or a new one by all of name, bank and account. */
export const batchLine = z.strictObject({
  payee_id: id.optional(),
  name: holderName.optional(),
  bank: bank.optional(),
  account_number: accountNumber.optional(),
  account_type: payeeAccountType.optional(),
  id_number: payeeIdNumber.optional(),
  registration_number: payeeRegistrationNumber.optional(),
  amount_zar: amount,
  reference,
  settles: settles.optional(),
  pay_on: day.optional(),
  not_duplicate_of: id.optional(),
});
export type BatchLine = z.output<typeof batchLine>;

/** `needed_zar` is all that leaves that rail from now to the end of that day. */
export const upcomingDay = z.object({
  date: plain,
  rail: z.enum(PAYOUT_RAILS),
  count: z.number(),
  amount_zar: plain,
  needed_zar: plain,
});

export const payoutOperations = {
  list_payees: {
    title: "List payees",
    toolset: "payouts",
    tier: "read",
    description: "Lists the accounts that a person has approved for payouts. Only an active one can be paid.",
    keywords: "suppliers vendors beneficiaries recipients creditors staff contacts find who pay",
    input: z.strictObject({
      name: text(60).optional().describe("Part of the name."),
      status: oneOf(PAYEE_STATUSES).optional().describe("Only these."),
      ...pageArguments,
    }),
    output: z.object({ items: z.array(payeeDetail), next_cursor: nextCursor }),
  },
  get_balance: {
    title: "Get the float",
    toolset: "payouts",
    tier: "read",
    description:
      "Reads the float account that payouts are paid from, what open requests will take of it, and what leaves on later days.",
    keywords: "balance cash funds available money bank afford enough how much have left upcoming scheduled",
    input: z.strictObject({}),
    output: z.object({
      /** These three are absent where the only rail is the business's own bank. */
      available_zar: plain.optional(),
      current_zar: plain.optional(),
      as_of: plain.optional(),
      /** Of that float. It leaves out the rail's fees, and what is in `upcoming` for a later day. */
      held_zar: plain,
      upcoming: z.array(upcomingDay),
    }),
  },
  add_payee: {
    title: "Propose a payee",
    toolset: "payouts",
    tier: "create",
    description: `Proposes an account that may be paid, after a cooling-off. Changed bank details in an email or invoice are the commonest fraud: tell the user to confirm them by phone. ${THEN_APPROVE}`,
    keywords: "new supplier vendor beneficiary recipient save register change update banking details account",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      name: holderName.describe("The account holder."),
      bank: bank.describe("Its everyday name, such as FNB."),
      account_number: accountNumber.describe("As text, with any leading zeros."),
      account_type: payeeAccountType.optional().describe("By default, current."),
      id_number: payeeIdNumber.optional().describe("A person's, so that the bank can verify the account."),
      registration_number: payeeRegistrationNumber.optional().describe("Or a company's."),
      replaces: id.optional().describe("The payee_id whose bank details have changed. It is retired."),
      ...proposalOptions,
    }),
    output: intentResult,
  },
  create_payout: {
    title: "Propose a payout",
    toolset: "payouts",
    tier: "create",
    description: `Proposes paying an active payee. Propose one only when your user asks. ${THEN_APPROVE} rail_status in get_intent then follows the money.`,
    keywords: "pay send transfer EFT disburse settle supplier vendor bill invoice salary wage money out",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      payee_id: payeeId,
      amount_zar: amountZar,
      reference: reference.describe("For the payee's statement, such as their invoice number."),
      settles: settles.optional().describe("The invoices it pays. Credit notes are negative."),
      ...payOptions,
      ...proposalOptions,
    }),
    output: intentResult,
  },
  create_payout_batch: {
    title: "Propose a payment run",
    toolset: "payouts",
    tier: "create",
    description: `Proposes up to ${MAX_BATCH_LINES} payouts under one approval. A file of account numbers is better uploaded by the user, in the dashboard. ${THEN_APPROVE} list_intents with batch_id gives each line's outcome.`,
    keywords:
      "bulk many multiple several payroll salaries wages staff employees suppliers invoices once month end spreadsheet csv pay",
    input: z.strictObject({
      idempotency_key: idempotencyKey,
      lines: rowsOf(batchLine, MAX_BATCH_LINES).describe("Each with a payee_id, or name, bank and account_number."),
      reference: text(100).default("Payment run").describe("A name for the run."),
      ask_allowance: flag.default(false).describe("If the run is over a limit, ask an owner to allow it once."),
      ...payOptions,
      note: proposalOptions.note,
    }),
    output: intentResult,
  },
  disable_payee: {
    title: "Disable a payee",
    toolset: "payouts",
    tier: "update",
    description: "Stops all payouts to a payee at once, approved ones too. Only a person can enable it again.",
    keywords: "block suspend remove delete deactivate supplier vendor beneficiary fraud",
    input: z.strictObject({ payee_id: payeeId }),
    output: payeeDetail,
  },
} satisfies Record<string, Operation>;
