import * as z from "zod";
import { movement } from "../../books/movement.ts";
import { freeText, plain } from "../../privacy/fields.ts";
import { accountNumber, bank } from "../../vocabulary/bank-inputs.ts";
import { amount, flag, id, oneOf, text } from "../../vocabulary/inputs.ts";
import { invoice } from "../../vocabulary/invoice.ts";
import { nothing, type OperatorAction } from "./action.ts";

const business = z.object({
  name: freeText.optional(),
  /** The one that customers are told to pay, first. */
  accounts: z.array(
    z.object({
      account_id: plain,
      bank: plain.optional(),
      account_number: plain.optional(),
      name: freeText.optional(),
      is_main: z.boolean(),
      /** The last day of its statements. */
      statements_until: plain.optional(),
    }),
  ),
});

const oneLine = z.strictObject({ line_id: id });

const bankLine = movement.extend({
  /** For a credit: what no invoice has been given yet. */
  unmatched_zar: plain,
  matched: z.array(invoice),
  suggestions: z.array(z.object({ invoice, why: z.enum(["number", "customer", "amount", "reversal"]) })),
  /** It may be debit orders that are counted already, or other money. Marking it says which. */
  may_be_debit_orders: z.boolean().optional(),
});

export const bankActions = {
  get_business: {
    route: "GET /business",
    description: "The business's name, and its bank accounts, masked.",
    authority: "look",
    input: nothing,
    output: business,
  },
  set_business_name: {
    route: "PUT /business",
    description: "Sets the name that invoices show. Without one they show the bank account's.",
    authority: "own",
    input: z.strictObject({ name: text(100) }),
    output: business,
  },
  set_bank_account: {
    route: "PUT /bank-account",
    description:
      "Names the business's own account. Invoices show it whole, for customers who pay by EFT, and it turns on the `bank` rail.",
    authority: "own",
    input: z.strictObject({ bank, account_number: accountNumber, name: text(100) }),
    output: business,
  },
  list_suggestions: {
    route: "GET /bank-lines/suggested",
    description: "The oldest credits that may pay an invoice or be debit orders, and wait for a person to say.",
    authority: "look",
    input: nothing,
    output: z.object({ items: z.array(bankLine), count: z.number() }),
  },
  get_bank_line: {
    route: "GET /bank-lines/:line_id",
    description: "Returns a line of a bank statement. Its id is the movement's `source_id`.",
    authority: "look",
    input: oneLine,
    output: bankLine,
  },
  match_bank_line: {
    route: "POST /bank-lines/:line_id/match",
    description:
      "Says that a credit paid an invoice: all that is left of it, or `amount_zar`. If the invoice has `unseen_zar`, `was_recorded` says whether it is that money.",
    authority: "act",
    input: oneLine.extend({ invoice_id: id, amount_zar: amount.optional(), was_recorded: flag.optional() }),
    output: bankLine,
  },
  mark_bank_line: {
    route: "POST /bank-lines/:line_id/mark",
    description:
      "Says that a line is a `transfer` of the business's own money, which no total counts, or is `ordinary`. Either ends its suggestions.",
    authority: "act",
    input: oneLine.extend({ as: oneOf(["transfer", "ordinary"]) }),
    output: bankLine,
  },
} satisfies Record<string, OperatorAction>;
