import type { OperatorClient } from "../cli/client/operator-client.ts";
import type { InvoiceView, PaymentMethod } from "../core/vocabulary/invoice.ts";

/** An invoice as its server keeps it, with all that has come off it. */
export interface InvoiceRecord extends Pick<
  InvoiceView,
  "invoice_id" | "number" | "customer" | "amount_zar" | "due_date"
> {
  payments: { entry_id: string; method: PaymentMethod; amount_zar: string }[];
}

/** Through the operator API, since no rail knows of invoices. Oldest first. */
export async function readInvoices(api: OperatorClient): Promise<InvoiceRecord[]> {
  const { items } = (await api.send("GET", "/invoices?limit=500")) as { items: InvoiceView[] };
  const records: InvoiceRecord[] = [];
  for (const { invoice_id, number, customer, amount_zar, due_date } of items.toReversed()) {
    const { payments } = (await api.send("GET", `/invoices/${invoice_id}`)) as Pick<InvoiceRecord, "payments">;
    records.push({ invoice_id, number, customer, amount_zar, due_date, payments });
  }
  return records;
}
