import { and, asc, desc, eq, lte, sql } from "drizzle-orm";
import type { Period } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import type { PaymentStatus, RefundStatus } from "../../../../core/vocabulary/payment.ts";
import type { RailName } from "../../../../core/vocabulary/rails.ts";
import type {
  Charge,
  OwnLink,
  PaymentPage,
  Rail,
  RailPayment,
  RailRefund,
  Report,
} from "../../../../providers/rails/contract/rail.ts";
import { during } from "../../kernel/paging.ts";
import type { Kernel } from "../../kernel/services.ts";
import { type Intent, intents, sentOnUnlistedRail } from "../../lifecycle/schema.ts";
import { records } from "../../records/schema.ts";
import { isRecordOf, type RecordKey, recordsUnder, storeAliases } from "../../records/store.ts";
import { intentsOn, type Payment } from "./payment.ts";
import { reports } from "./schema.ts";

// What the Ledger remembers of a payment, for rails that cannot be asked everything.

type Services = Pick<Kernel, "db" | "keyring">;

const PAGE_SIZE = 500;

function executedOn(context: Services, payment: RecordKey): Intent[] {
  return intentsOn(context, payment).filter(({ recordId }) => recordId !== null);
}

function linkOf({ nonce, amountCents, preview, result, firstSentAtMs }: Intent): OwnLink | undefined {
  if (result?.payment_id === undefined || result.url === undefined || firstSentAtMs === null) return undefined;
  return {
    id: result.payment_id,
    url: result.url,
    nonce,
    amountCents,
    businessReference: preview.business_statement_reference ?? "",
    payerReference: preview.payer_statement_reference ?? "",
    createdAtMs: firstSentAtMs,
    expiresAtMs: result.link_expires_at === undefined ? undefined : Date.parse(result.link_expires_at),
  };
}

export function ownLink(context: Services, payment: RecordKey): OwnLink | undefined {
  return executedOn(context, payment).map(linkOf).find(Boolean);
}

/** Webhooks come in any order, so a report replaces only an older one. */
export function storeReport(context: Services, payment: RecordKey, report: Report): void {
  const { id, atMs } = report;
  context.db
    .insert(reports)
    .values({ id, rail: payment.rail, paymentId: payment.id, atMs, report })
    .onConflictDoUpdate({
      target: [reports.id, reports.rail],
      set: { atMs, report },
      setWhere: lte(reports.atMs, atMs),
    })
    .run();
  if (report.kind === "charge") storeAliases(context, payment, [id]);
}

/** The oldest first. */
export function reportsOf({ db }: Services, { rail, id }: RecordKey): Report[] {
  const rows = db
    .select()
    .from(reports)
    .where(and(eq(reports.paymentId, id), eq(reports.rail, rail)))
    .orderBy(asc(reports.atMs))
    .all();
  return rows.map((row) => row.report);
}

/** The rail's answer, with what it has said only once: in the reply to a write, or in a verified webhook. */
export function withMemory(context: Services, rail: Rail, answer: RailPayment): Payment {
  const payment = { ...answer, rail: rail.name };
  const own = executedOn(context, payment);
  const nonceOf = (recordId: string): string | undefined => own.find((each) => each.recordId === recordId)?.nonce;
  const reported = reportsOf(context, payment);

  const refunds = new Map<string, RailRefund>();
  for (const refund of rail.capabilities.hasRefundLookup ? payment.refunds : recordedRefunds(context, payment)) {
    const intent = own.find((each) => each.recordId === refund.id);
    refunds.set(refund.id, { chargeId: intent && chargeIdOf(intent), ...refund });
  }
  for (const { atMs, ...report } of reported.filter((each) => each.kind === "refund")) {
    const chargeId = report.chargeId ?? refunds.get(report.id)?.chargeId;
    refunds.set(report.id, { ...report, chargeId, paymentId: payment.id, createdAtMs: atMs, statusAtMs: atMs });
  }
  return {
    ...withCharges(
      payment,
      reported.filter((each) => each.kind === "charge"),
    ),
    nonce: payment.nonce ?? nonceOf(payment.id),
    refunds: [...refunds.values()].map((refund) => ({ ...refund, nonce: refund.nonce ?? nonceOf(refund.id) })),
  };
}

export function chargeIdOf({ terms }: Intent): string | undefined {
  return (terms as { chargeId?: string }).chargeId;
}

function withCharges(payment: Payment, reported: Charge[]): Payment {
  if (reported.length === 0) return payment;
  const isReported = ({ id, attemptId }: Charge): boolean =>
    reported.some((each) => each.id === id || (attemptId !== undefined && each.attemptId === attemptId));
  const unreported = (payment.charges ?? []).filter((charge) => !isReported(charge));
  const charges = [...unreported, ...reported].toSorted((a, b) => (a.atMs ?? 0) - (b.atMs ?? 0));
  // The rail has said both that it was paid and that it was not.
  if (payment.status !== "paid") return { ...payment, charges, status: "unknown", moneyReceived: "unknown" };
  return { ...payment, charges, amountCents: sumCents(charges), paidAtMs: charges[0]?.atMs };
}

function recordedRefunds(context: Services, payment: RecordKey): RailRefund[] {
  return recordsUnder(context, payment)
    .filter(({ type }) => type === "refund")
    .map(({ id, status, amountCents, changedAtMs }) => ({
      id,
      paymentId: payment.id,
      amountCents: amountCents ?? 0,
      status: status as RefundStatus,
      createdAtMs: changedAtMs,
    }));
}

/** For a rail with no list: Randgate's own links, the newest first, as they were when last read. */
export function rememberedPage(context: Services, rail: RailName, created: Period, afterCursor?: string): PaymentPage {
  const after = afterCursor?.split(" ").map(Number);
  // SQLite seeks by only one upper bound, and the cursor's is the narrower.
  const period = after ? { fromMs: created.fromMs } : created;
  const rows = context.db
    .select({ intent: intents, record: records })
    .from(intents)
    .innerJoin(records, isRecordOf({ rail: intents.rail, id: intents.recordId }))
    .where(
      and(
        sentOnUnlistedRail(intents),
        eq(intents.rail, rail),
        eq(intents.state, "executed"),
        eq(intents.kind, "create_payment"),
        during(intents.firstSentAtMs, period),
        after && sql`(${intents.firstSentAtMs}, ${intents.seq}) < (${after[0]}, ${after[1]})`,
      ),
    )
    .orderBy(desc(intents.firstSentAtMs), desc(intents.seq))
    .limit(PAGE_SIZE)
    .all();
  const items = rows.flatMap(({ intent, record }) => {
    const link = linkOf(intent);
    if (!link) return [];
    const payment: RailPayment = {
      ...link,
      amountCents: record.amountCents ?? link.amountCents,
      status: record.status as PaymentStatus,
      moneyReceived: record.moneyReceived ?? "unknown",
      refunds: recordedRefunds(context, record),
    };
    return [{ payment, cursor: `${link.createdAtMs} ${intent.seq}` }];
  });
  return { items, nextCursor: rows.length === PAGE_SIZE ? items.at(-1)?.cursor : undefined, unreadable: 0 };
}
