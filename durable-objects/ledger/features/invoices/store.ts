import { and, desc, eq, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { sumCents } from "../../../../core/values/money.ts";
import type { InvoiceStatus } from "../../../../core/vocabulary/invoice.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { Cached } from "../../kernel/cache.ts";
import { prepared } from "../../kernel/prepared.ts";
import type { Kernel } from "../../kernel/services.ts";
import { type Invoice, type InvoicePayment, invoicePayments, invoices, IS_OVERPAID, IS_UNSQUARED } from "./schema.ts";

type Services = Pick<Kernel, "clock" | "db" | "cache" | "schedule">;

export const RETIRE_LINKS = "retire_invoice_links";

export function tidyLinks({ schedule }: Services, { id }: Invoice, atMs: number): void {
  schedule.add({ task: RETIRE_LINKS, subject: id, lane: RETIRE_LINKS }, atMs);
}

function invoiceBy(column: SQLiteColumn): (context: Services, value: string) => Invoice | undefined {
  const select = prepared((db) =>
    db
      .select()
      .from(invoices)
      .where(eq(column, sql.placeholder("value"))),
  );
  return ({ db }, value) => select(db).get({ value });
}

const selectInvoice = invoiceBy(invoices.id);
export const invoiceWithToken = invoiceBy(invoices.token);
/** By the `referenceKey` of its number. */
export const invoiceWithKey = invoiceBy(invoices.numberKey);

export function findInvoice(context: Services, invoiceId: string): Invoice | Refusal {
  return (
    selectInvoice(context, invoiceId) ?? new Refusal("NOT_FOUND", "There is no such invoice.", { field: "invoice_id" })
  );
}

/** For an id that is known to exist. Read it again after every await. */
export function loadInvoice(context: Services, invoiceId: string): Invoice {
  const invoice = selectInvoice(context, invoiceId);
  if (!invoice) throw new Error("An invoice has vanished");
  return invoice;
}

const cachedUnsquared = new Cached<Invoice[]>();

/** Those that are owed on or overpaid, the newest first. */
export function unsquaredInvoices({ db, cache }: Services): Invoice[] {
  return cachedUnsquared.get(cache, () =>
    db.select().from(invoices).where(IS_UNSQUARED).orderBy(desc(invoices.seq)).all(),
  );
}

export function latestInvoices({ db }: Services, most: number): Invoice[] {
  return db.select().from(invoices).orderBy(desc(invoices.seq)).limit(most).all();
}

export function overpaidInvoices({ db }: Services, most: number): Invoice[] {
  return db.select().from(invoices).where(IS_OVERPAID).limit(most).all();
}

export function insertInvoice({ db, cache }: Services, row: typeof invoices.$inferInsert): Invoice {
  cachedUnsquared.forget(cache);
  return db.insert(invoices).values(row).returning().get();
}

export function updateInvoice({ db, cache }: Services, invoice: Invoice, changes: Partial<Invoice>): Invoice {
  cachedUnsquared.forget(cache);
  return db.update(invoices).set(changes).where(eq(invoices.seq, invoice.seq)).returning().get();
}

const byInvoice = prepared((db) =>
  db
    .select()
    .from(invoicePayments)
    .where(eq(invoicePayments.invoiceId, sql.placeholder("id"))),
);

/** The oldest first. */
export function paymentsOf({ db }: Services, { id }: Invoice): InvoicePayment[] {
  return byInvoice(db)
    .all({ id })
    .toSorted((a, b) => a.atMs - b.atMs);
}

export function paymentsShownBy({ db }: Services, lineId: string): InvoicePayment[] {
  return db.select().from(invoicePayments).where(eq(invoicePayments.lineId, lineId)).all();
}

export function savePayment(
  context: Services,
  invoice: Invoice,
  payment: Omit<typeof invoicePayments.$inferInsert, "invoiceId">,
): Invoice {
  const row = { ...payment, invoiceId: invoice.id };
  const target = [invoicePayments.invoiceId, invoicePayments.id];
  context.db.insert(invoicePayments).values(row).onConflictDoUpdate({ target, set: row }).run();
  return rebalance(context, invoice);
}

export function removePayment(context: Services, invoice: Invoice, id: string): Invoice {
  context.db
    .delete(invoicePayments)
    .where(and(eq(invoicePayments.invoiceId, invoice.id), eq(invoicePayments.id, id)))
    .run();
  return rebalance(context, invoice);
}

export function isRecorded({ method }: InvoicePayment): boolean {
  return method === "eft" || method === "cash" || method === "earlier";
}

/** What has come off on somebody's word, and no statement has borne out. Negative if that word was taken back since. */
export function unseenCents(payments: InvoicePayment[]): number {
  return payments.reduce((cents, each) => cents + (isRecorded(each) ? each.amountCents : 0) - each.seenCents, 0);
}

export function paidCentsOf(payments: InvoicePayment[]): number {
  return sumCents(payments.filter(({ method }) => method !== "write_off")) + Math.max(0, -unseenCents(payments));
}

/** The only place that sets a balance. Whatever has been paid on a void invoice is owed back. */
export function rebalance(context: Services, invoice: Invoice, isVoid = invoice.status === "void"): Invoice {
  const payments = paymentsOf(context, invoice);
  const paidCents = paidCentsOf(payments);
  const owedCents = (isVoid ? 0 : invoice.amountCents) - paidCents;
  // A write-off forgives only what is still owed, so money that comes after all is no overpayment.
  const forgivenCents = Math.min(
    sumCents(payments.filter(({ method }) => method === "write_off")),
    Math.max(owedCents, 0),
  );
  const balanceCents = owedCents - forgivenCents;
  const status = isVoid ? "void" : statusOf(balanceCents, paidCents, forgivenCents);
  if (balanceCents === invoice.balanceCents && status === invoice.status) return invoice;
  if (invoice.linkIds.length > 0) tidyLinks(context, invoice, context.clock());
  return updateInvoice(context, invoice, { balanceCents, status });
}

function statusOf(balanceCents: number, paidCents: number, forgivenCents: number): InvoiceStatus {
  if (balanceCents < 0) return "overpaid";
  if (balanceCents > 0) return paidCents > 0 ? "part_paid" : "unpaid";
  return forgivenCents > 0 ? "written_off" : "paid";
}
