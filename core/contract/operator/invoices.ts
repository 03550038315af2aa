import * as z from "zod";
import { freeText, plain } from "../../privacy/fields.ts";
import { id, text } from "../../vocabulary/inputs.ts";
import { ageing, invoice, PAYMENT_METHODS } from "../../vocabulary/invoice.ts";
import { CATALOG } from "../tools/catalog.ts";
import { done, type OperatorAction, pageNumber } from "./action.ts";
import { oneIntent } from "./intents.ts";

const oneInvoice = z.strictObject({ invoice_id: id });

const invoiceDetail = z.object({
  invoice,
  customer_id: plain,
  /** The request that billed it. */
  intent_id: plain,
  is_arriving: z.boolean(),
  /** A link for an earlier balance can still be paid, because its rail cannot cancel it or has yet to. */
  has_outdated_link: z.boolean(),
  payments: z.array(
    z.object({
      entry_id: plain,
      method: z.enum(PAYMENT_METHODS),
      amount_zar: plain,
      /** For a statement's line: how much more of it had been recorded already. */
      bears_out_zar: plain.optional(),
      at: plain,
      /** For a link. Refund it there. */
      payment_id: plain.optional(),
      intent_id: plain.optional(),
      /** The line of a bank statement that shows it. */
      line_id: plain.optional(),
    }),
  ),
});

export const invoiceActions = {
  list_invoices: {
    route: "GET /invoices",
    description: "As the tool `list_invoices`.",
    authority: "look",
    input: CATALOG.list_invoices.input,
    output: CATALOG.list_invoices.output,
  },
  get_owed: {
    description: "What is owed, by customer: those with the most overdue first.",
    authority: "look",
    input: z.strictObject({ search: text(100).optional(), page: pageNumber }),
    output: z.object({
      totals: ageing,
      page: z.int(),
      pages: z.int(),
      customers: z.array(
        z.object({
          customer_id: plain,
          customer: freeText,
          totals: ageing,
          invoices: z.array(invoice),
          more_count: z.number(),
        }),
      ),
    }),
  },
  get_invoice: {
    route: "GET /invoices/:invoice_id",
    description: "Returns an invoice, with what has been paid on it.",
    authority: "look",
    input: oneInvoice,
    output: invoiceDetail,
  },
  get_proposed_invoices: {
    description: "A page of the invoices that a request would bill, or did.",
    authority: "look",
    input: oneIntent.extend({ page: pageNumber }),
    output: z.object({
      page: z.int(),
      pages: z.int(),
      items: z.array(
        invoice
          .pick({ number: true, customer: true, due_date: true, balance_zar: true })
          .extend({ invoice_id: plain.optional() }),
      ),
    }),
  },
  void_invoice: {
    route: "POST /invoices/:invoice_id/void",
    description: "Ends an invoice for good. Its page can no longer be paid, and its number stays used.",
    authority: "act",
    input: oneInvoice,
    output: invoiceDetail,
  },
  undo_invoice_payment: {
    route: "DELETE /invoices/:invoice_id/payments/:entry_id",
    description: "Takes back a payment that was recorded or matched wrongly. One by link is refunded instead.",
    authority: "act",
    input: oneInvoice.extend({ entry_id: id }),
    output: invoiceDetail,
  },
  give_back_overpayment: {
    route: "POST /invoices/:invoice_id/give-back",
    description:
      "Records that what was paid too much has been paid back or credited, outside Randgate. It moves no money.",
    authority: "act",
    input: oneInvoice,
    output: invoiceDetail,
  },
  erase_customer: {
    route: "DELETE /customers/:customer_id",
    description: "Destroys a customer's name, on its invoices and in the books.",
    authority: "own",
    input: z.strictObject({ customer_id: id }),
    output: done,
  },
} satisfies Record<string, OperatorAction>;
