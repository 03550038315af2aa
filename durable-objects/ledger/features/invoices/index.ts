import { HOUR_MS, MINUTE_MS } from "../../../../core/values/calendar.ts";
import { says } from "../../access/claims.ts";
import { lasting, RECALLER } from "../../lifecycle/recall.ts";
import { partyName } from "../books/index.ts";
import type { Feature } from "../feature.ts";
import {
  eraseCustomer,
  getInvoice,
  giveBackOverpayment,
  noSuchCustomer,
  undoInvoicePayment,
  voidInvoice,
} from "./changes.ts";
import { createInvoices, getProposedInvoices } from "./create-invoices.ts";
import { followLinks, retireLinks } from "./links.ts";
import { recordPayment } from "./record-payment.ts";
import { RETIRE_LINKS } from "./store.ts";
import { getOwed, listInvoices } from "./view.ts";

export { whyNotANumber } from "./create-invoices.ts";
export { invoiceImporter } from "./importer.ts";
export { payInvoice, viewInvoice } from "./public.ts";
export type { Invoice, InvoicePayment } from "./schema.ts";
export {
  findInvoice,
  isRecorded,
  latestInvoices,
  loadInvoice,
  overpaidInvoices,
  paymentsOf,
  paymentsShownBy,
  savePayment,
  unseenCents,
  unsquaredInvoices,
} from "./store.ts";
export { customerOf, showInvoice } from "./view.ts";

export const invoicesFeature = {
  kinds: { create_invoices: createInvoices, record_payment: recordPayment },
  agentHandlers: { list_invoices: listInvoices },
  operatorHandlers: {
    list_invoices: listInvoices,
    get_owed: getOwed,
    get_invoice: getInvoice,
    get_proposed_invoices: getProposedInvoices,
    void_invoice: voidInvoice,
    undo_invoice_payment: undoInvoicePayment,
    give_back_overpayment: giveBackOverpayment,
    erase_customer: eraseCustomer,
  },
  claims: {
    // What is signed is kept in the chain, so it does not say whose.
    erase_customer: (context, _, { customer_id }) =>
      partyName(context, customer_id) === undefined
        ? noSuchCustomer()
        : says({ type: "customer_erased", customer_id }, "Erase this customer's name for good"),
  },
  tasks: { [RETIRE_LINKS]: { run: retireLinks, backoffMs: [MINUTE_MS, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS] } },
  chainReaders: { followLinks },
  lasting: {
    voidInvoices: lasting(
      "invoice_voided",
      (context, { invoice_id = "" }) => void voidInvoice(context, RECALLER, { invoice_id }),
    ),
    erasedCustomers: lasting(
      "customer_erased",
      (context, { customer_id = "" }) => void eraseCustomer(context, RECALLER, { customer_id }),
    ),
  },
} satisfies Feature;
