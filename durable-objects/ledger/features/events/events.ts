import { and, desc, eq, lt, sql } from "drizzle-orm";
import type { AuditEntry, AuditType } from "../../../../core/audit/entry.ts";
import { inLetters } from "../../../../core/values/credentials.ts";
import { type Event, EVENT_TYPES, type EventType } from "../../../../core/vocabulary/event.ts";
import type { Receipt } from "../../../../core/vocabulary/intent.ts";
import type { MoneyReceived } from "../../../../core/vocabulary/payment.ts";
import { auditEntries } from "../../kernel/schema.ts";
import type { Kernel } from "../../kernel/services.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import { intentsAbout, selectIntent } from "../../lifecycle/store.ts";
import { outcomeOfRecord, type RecordStatus } from "../../records/statuses.ts";
import { metadataOf } from "../payments/index.ts";

// What a program is told of an entry. It follows only from what never changes, so an event reads the same every time.

const OF_RECORDS: Partial<Record<AuditType, string>> = {
  payment_updated: "payment",
  refund_updated: "refund",
  payout_updated: "payout",
  mandate_updated: "mandate",
  collection_updated: "collection",
};
const OF_INTENTS: Partial<Record<AuditType, EventType>> = {
  intent_rejected: "intent.rejected",
  intent_cancelled: "intent.cancelled",
  intent_expired: "intent.expired",
  intent_failed: "intent.failed",
  intent_unknown: "intent.unknown",
};
const SENT: Record<string, string> = { initiate_refund: "refund", create_payout: "payout" };

export const EVENT_SOURCES = ["intent_executed", ...Object.keys({ ...OF_RECORDS, ...OF_INTENTS })] as AuditType[];

/** The hash tells it from the event that another environment, or a restored Ledger, has in the same place. */
export function eventIdOf({ seq, hash }: Receipt): string {
  return `evt_${seq}_${inLetters(hash)}`;
}

export function seqOf(eventId: string): number {
  return Number(/^evt_(\d{1,15})_/.exec(eventId)?.[1] ?? -1);
}

function outcomeIn({ rail_status, money_received }: AuditEntry, before?: AuditEntry): string {
  return outcomeOfRecord({
    status: rail_status as RecordStatus,
    moneyReceived: money_received as MoneyReceived | undefined,
    settledAtMs: before?.rail_status === "completed" ? Date.parse(before.at) : undefined,
  });
}

/** What the rail said of the same thing the time before. */
function entryBefore({ db }: Kernel, { seq, type, intent_id }: AuditEntry): AuditEntry | undefined {
  if (intent_id === undefined) return undefined;
  const row = db
    .select({ line: auditEntries.line })
    .from(auditEntries)
    .where(and(eq(auditEntries.intentId, intent_id), lt(auditEntries.seq, seq), eq(sql`+type`, type)))
    .orderBy(desc(auditEntries.seq))
    .limit(1)
    .get();
  return row && (JSON.parse(row.line) as AuditEntry);
}

function nameOf(context: Kernel, entry: AuditEntry): string | undefined {
  const { type, intent_id, operation = "", rail_status, result, count = 1 } = entry;
  if (type === "intent_executed" && SENT[operation]) {
    if (rail_status) return `${SENT[operation]}.${outcomeIn(entry)}`;
    // With no record, it was settled on a person's word.
    return (result?.refund_id ?? result?.payout_id) ? undefined : `${SENT[operation]}.paid`;
  }
  const record = OF_RECORDS[type];
  if (!record) return OF_INTENTS[type];
  // A shop's own payment is first seen when it is refunded, long after it was paid.
  if (record === "payment" && intent_id === undefined) return undefined;
  const before = entryBefore(context, entry);
  const outcome = outcomeIn(entry, before);
  if (!before || outcomeIn(before) !== outcome) return `${record}.${outcome}`;
  return outcome === "paid" && count > (before.count ?? 1) ? "payment.paid_again" : undefined;
}

export function eventTypeOf(context: Kernel, entry: AuditEntry): EventType | undefined {
  const name = nameOf(context, entry);
  return EVENT_TYPES.find((type) => type === name);
}

/** The pay link that it is about, or whose payment it refunds or cancels. */
function linkBehind(context: Kernel, intent: Intent | undefined, paymentId: string | undefined): Intent | undefined {
  const about = paymentId === undefined ? [] : intentsAbout(context, paymentId);
  return [intent, ...about].find((each) => each?.kind === "create_payment" && each.rail === (intent ?? each).rail);
}

/** Not masked yet. */
export function eventOf(context: Kernel, entry: AuditEntry): Event | undefined {
  const type = eventTypeOf(context, entry);
  if (!type) return undefined;
  const { at, intent_id, amount_zar, count } = entry;
  const intent = intent_id === undefined ? undefined : selectIntent(context, intent_id);
  const {
    payment_id = intent?.preview.payment_id,
    refund_id,
    payout_id,
    mandate_id,
    collection_id,
  } = { ...entry.result, ...entry };
  const link = linkBehind(context, intent, payment_id);
  const data = {
    environment: context.environment,
    intent_id,
    operation: intent?.kind,
    batch_id: intent?.batchId ?? undefined,
    payment_id,
    refund_id,
    payout_id,
    mandate_id: mandate_id ?? intent?.preview.mandate_id,
    collection_id,
    invoice_id: link?.preview.invoice?.invoice_id,
    amount_zar,
    times_paid: count,
    reference: link?.preview.reference,
    metadata: link && metadataOf(link),
  };
  return { id: eventIdOf(entry), type, at, data };
}
