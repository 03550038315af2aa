import type { DateOrder } from "../files/date-columns.ts";
import { headed, type Layout } from "../files/kind.ts";
import type { InvoiceField } from "./invoice-import-fields.ts";

// Accounting packages' exports, as other programs read them. None has been checked against a real file.

export type InvoiceLayout = Layout<InvoiceField> & {
  /** A row for each item of an invoice, which repeats the invoice's totals. Otherwise a row for each invoice. */
  hasItems?: true;
  /** The customer is a row above its invoices. */
  isByCustomer?: true;
  holdsBills?: true;
  dateOrder?: DateOrder;
};

const EXPORT = { form: "headings", isExport: true } as const;

/** Its invoices and its bills have the same headings. */
export const XERO_EXPORT: InvoiceLayout = {
  ...EXPORT,
  name: "Xero's invoice export",
  hasItems: true,
  dateOrder: "day_first",
  columns: headed({
    ContactName: "customer",
    InvoiceNumber: "number",
    InvoiceDate: "invoice_date",
    DueDate: "due_date",
    Total: "total_zar",
    InvoiceAmountDue: "outstanding_zar",
  }),
};

export const ZOHO_BILL_EXPORT: InvoiceLayout = {
  ...EXPORT,
  name: "Zoho's bill export",
  hasItems: true,
  holdsBills: true,
  columns: headed({
    "Bill Number": "number",
    "Vendor Name": "customer",
    "Due Date": "due_date",
    Total: "total_zar",
    Balance: "outstanding_zar",
  }),
};

export const INVOICE_LAYOUTS: InvoiceLayout[] = [
  XERO_EXPORT,
  {
    ...EXPORT,
    name: "Xero's Aged Receivables Detail",
    mark: /^Aged Receivables Detail\t/i,
    isByCustomer: true,
    columns: headed({ "Due Date": "due_date", "Invoice Number": "number", Total: "outstanding_zar" }),
  },
  ...["Customer full name", "Customer", "Name"].map((customer): InvoiceLayout => ({
    ...EXPORT,
    name: "QuickBooks' A/R Aging Detail or Invoice List",
    columns: headed({
      Date: "invoice_date",
      "Transaction type": "type",
      Num: "number",
      [customer]: "customer",
      "Due date": "due_date",
      Amount: "total_zar",
      "Open balance": "outstanding_zar",
    }),
  })),
  {
    ...EXPORT,
    name: "Zoho's invoice export",
    hasItems: true,
    columns: headed({
      "Invoice Number": "number",
      "Invoice Status": "status",
      "Customer Name": "customer",
      "Due Date": "due_date",
      Total: "total_zar",
      Balance: "outstanding_zar",
    }),
  },
  ZOHO_BILL_EXPORT,
];
