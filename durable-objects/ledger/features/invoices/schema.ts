import { isNotNull, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { InvoiceStatus, PaymentMethod } from "../../../../core/vocabulary/invoice.ts";

/** Somebody owes on it, or is owed. A query must repeat the condition to use its index. */
export const IS_UNSQUARED = sql.raw("balance_cents <> 0");
export const IS_OVERPAID = sql.raw("balance_cents < 0");

export const invoices = sqliteTable(
  "invoices",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    /** The last part of its address. */
    token: text().notNull().unique(),
    number: text().notNull(),
    /** Without case, spacing or punctuation, so that a number is billed once. */
    numberKey: text().notNull().unique(),
    customerId: text().notNull(),
    /** `YYYY-MM-DD` */
    dueDate: text().notNull(),
    amountCents: integer().notNull(),
    /** Negative where it is overpaid. */
    balanceCents: integer().notNull(),
    status: text().$type<InvoiceStatus>().notNull(),
    /** For one from a report with no totals: its balance has whatever was paid up to this day taken off. */
    owedAsAt: text(),
    intentId: text().notNull(),
    /** The intents of the links that have been made for it, the oldest first. */
    linkIds: text({ mode: "json" }).$type<string[]>().notNull(),
  },
  (table) => [
    index("invoices_unsquared").on(table.seq).where(IS_UNSQUARED),
    index("invoices_overpaid").on(table.seq).where(IS_OVERPAID),
    index("invoices_by_intent").on(table.intentId),
  ],
);
export type Invoice = typeof invoices.$inferSelect;

/** What has come off an invoice. */
export const invoicePayments = sqliteTable(
  "invoice_payments",
  {
    invoiceId: text().notNull(),
    /** That of the intent that made it, where there is one. */
    id: text().notNull(),
    method: text().$type<PaymentMethod>().notNull(),
    amountCents: integer().notNull(),
    atMs: integer().notNull(),
    /** For a statement's line: how much more of it is money that had been recorded already. */
    seenCents: integer().notNull().default(0),
    lineId: text(),
  },
  (table) => [
    primaryKey({ columns: [table.invoiceId, table.id] }),
    index("invoice_payments_by_line").on(table.lineId).where(isNotNull(table.lineId)),
  ],
);
export type InvoicePayment = typeof invoicePayments.$inferSelect;
