import * as z from "zod";
import { addDays, addMonths } from "../values/days.ts";
import type { OperationName } from "./tools/catalog.ts";

// The main jobs, as the owner would ask for them.

export interface Job {
  title: string;
  description: string;
  /** It is offered only to a key that may use all of these. */
  needs: OperationName[];
  /** Optional texts, since a prompt's arguments are typed in by a person. */
  input: z.ZodObject<Record<string, z.ZodOptional<z.ZodType<string>>>>;
  /** A step that the key has no tool for is false. */
  steps(asked: {
    input: Record<string, string | undefined>;
    today: string;
    has: (operation: OperationName) => boolean;
  }): (string | false)[];
}

const month = z
  .string()
  .trim()
  .regex(/^20\d\d-(?:0[1-9]|1[0-2])$/, "must be a month written YYYY-MM");

export const JOBS: Record<string, Job> = {
  chase_overdue: {
    title: "Chase what is overdue",
    description: "Lists who is late, and drafts a reminder to each for you to send.",
    needs: ["list_invoices"],
    input: z.strictObject({}),
    steps: ({ has }) => [
      'Call list_invoices with status "overdue", and follow next_cursor to the end.',
      "Show me who is late, largest balance first, with each invoice's number, balance_zar and days_overdue. Take the total from totals.",
      has("summarise_money") &&
        "Tell me statements_until from summarise_money: an EFT that came after that day is not counted yet.",
      "Draft one short, polite reminder for each customer, with each invoice's balance and url. I will send them myself. The url is where they pay, so make no new link.",
      "Record no payment and write nothing off unless I tell you to.",
    ],
  },
  pay_bills: {
    title: "Pay this week's bills",
    description: "Checks the bills that you give against payees and earlier payouts, and proposes one run.",
    needs: ["list_payees", "get_balance", "create_payout_batch"],
    input: z.strictObject({}),
    steps: ({ today, has }) => [
      `Ask me for the bills due by ${addDays(today, 6)}, unless I have given them: supplier, invoice number, amount and due date. Guess none of these. If they are in a file with account numbers, have me upload it in the dashboard.`,
      "Match each to an active payee with list_payees. If a supplier is new, or a bill gives other bank details, leave it out and tell me to confirm the account by phone.",
      "Search list_intents for each invoice number. Leave out, and tell me of, whatever is paid, waiting, scheduled, on its way or unknown.",
      "If the run is paid from a float, call get_balance, and tell me if it will not cover these and what is already upcoming.",
      "Propose one create_payout_batch, with the invoice number as each line's reference, and the due date as pay_on where that is after today. Show me the total, every warning and approval_url.",
      has("execute_intent")
        ? "Wait with get_intent, and call execute_intent when next_step says so."
        : "Wait with get_intent. This key cannot send, so tell me to send it from the dashboard.",
      "Give me each line's outcome, from list_intents with batch_id. Call a bill paid only if its outcome is paid.",
    ],
  },
  close_month: {
    title: "Close the month",
    description: "Totals a month's money, and lists what is unsettled or missing before it goes to the accountant.",
    needs: ["summarise_money", "list_movements"],
    input: z.strictObject({ month: month.optional().describe("YYYY-MM. By default, last month.") }),
    steps({ input, today, has }) {
      const from = input.month ? `${input.month}-01` : addMonths(today, -1, 1);
      const to = addDays(addMonths(from, 1), -1);
      return [
        `Call summarise_money from ${from} to ${to}, grouped by type and then by party. Give me money in, money out and the net as it states them. Use list_movements to explain a figure, never to add one up.`,
        `Tell me as_of and any gaps. If statements_until is absent or before ${to}, ask me to upload the bank statement in the dashboard.`,
        `Call list_intents up to ${to} for each of the outcomes unknown, stuck, on_its_way and not_received, and from ${from} for failed and returned. Tell me what each needs from me. Propose nothing again.`,
        has("list_invoices") && 'Give me what customers owe today, from list_invoices with status "open".',
        has("verify_audit_log") && "Run verify_audit_log to its end, and give me the checkpoint to keep.",
        "End with what is left for me to do. The accountant's files and the reconciliation are on the dashboard's Month end page.",
      ];
    },
  },
};
