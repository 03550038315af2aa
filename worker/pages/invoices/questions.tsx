import { displayAmount } from "../../../core/values/money.ts";
import type { RequestContext } from "../../http/context.ts";
import { goTo } from "../parts/confirmation.ts";
import { invoicePagePath, METHOD_LABELS } from "../parts/invoice-rows.tsx";
import { showQuestion } from "../parts/question.tsx";
import type { InvoiceDetail } from "./invoice.tsx";
import { SECTION } from "./owed.tsx";

export function askToVoid(c: RequestContext, { invoice, payments }: InvoiceDetail): Promise<Response> {
  return showQuestion(c, {
    title: `Void invoice ${invoice.number}?`,
    section: SECTION,
    consequences: [
      "Nothing is owed on it any more, and its page tells the customer not to pay.",
      ...(payments.some(({ method }) => method !== "write_off")
        ? ["What has been paid on it shows as paid too much."]
        : []),
      "Its number stays used, so a corrected invoice needs another.",
    ],
    yes: "Void it",
    back: invoicePagePath(invoice.invoice_id),
  });
}

export function askToUndo(c: RequestContext, { invoice, payments }: InvoiceDetail): Promise<Response> {
  const payment = payments.find(({ entry_id }) => entry_id === c.req.param("entry_id"));
  const back = invoicePagePath(invoice.invoice_id);
  if (!payment) return goTo(c, back);
  return showQuestion(c, {
    title: `Take this off invoice ${invoice.number}?`,
    section: SECTION,
    consequences: [
      `${METHOD_LABELS[payment.method]}, ${displayAmount(payment.bears_out_zar ?? payment.amount_zar)}, no longer counts towards its balance. No money moves.`,
      ...(payment.line_id
        ? ["The line of the bank statement stays in the books, and waits for you to say what it paid."]
        : []),
    ],
    canBeRedone: true,
    yes: "Take it off",
    back,
  });
}

export function askToErase(c: RequestContext, { invoice }: InvoiceDetail): Promise<Response> {
  return showQuestion(c, {
    title: "Erase this customer's name?",
    section: SECTION,
    consequences: [
      <>
        <q>{invoice.customer}</q> is destroyed on all of their invoices and in the books, with the words of the
        statement lines that paid them.
      </>,
      "Numbers, amounts and what is owed stay. So does the name in any other line of a statement, or in the note of a request.",
    ],
    yes: "Erase for good",
    back: invoicePagePath(invoice.invoice_id),
  });
}
