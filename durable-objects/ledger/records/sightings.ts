import type { AuditEvent } from "../../../core/audit/entry.ts";
import { MINUTE_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import { toRands } from "../../../core/values/money.ts";
import type { AnyRail } from "../../../core/vocabulary/rails.ts";
import { appendEntry } from "../kernel/chain.ts";
import type { Kernel } from "../kernel/services.ts";
import { pollOf } from "./poller.ts";
import { type RailRecord, records } from "./schema.ts";
import { stageOf } from "./statuses.ts";
import { findRecord, isRecordOf, type RecordKey, rootOf, storeAliases } from "./store.ts";

/** What a rail has just said of a thing. */
export type Sighting = Pick<RailRecord, "type" | "id" | "status" | "amountCents"> &
  Partial<Pick<RailRecord, "parentId" | "detail" | "moneyReceived" | "timesPaid">> & {
    /** When it took this status, if the rail says. */
    statusAtMs?: number;
    aliases?: string[];
  };

// A bank answers in moments. A person takes a while to pay, so a link skips the quick rounds of polling.
const FIRST_POLL = { afterMs: 30 * SECOND_MS, skipped: 0 };
const FIRST_POLL_OF_LINK = { afterMs: 15 * MINUTE_MS, skipped: 4 };

const KEY = [records.id, records.rail];

/** Stores what an intent has created, and polls it from now on. */
export function watchRecord(
  context: Kernel,
  { aliases, statusAtMs, ...seen }: Sighting,
  { id: intentId, seq: intentSeq, rail }: { id: string; seq: number; rail: AnyRail },
): void {
  const changedAtMs = context.clock();
  const settledAtMs = stageOf(seen) === "settled" ? statusAtMs : undefined;
  context.db
    .insert(records)
    .values({ ...seen, rail, intentId, intentSeq, settledAtMs, changedAtMs })
    .onConflictDoUpdate({ target: KEY, set: { intentId, intentSeq } })
    .run();
  storeAliases(context, { rail, id: seen.id }, aliases);
  if (rail === "bank") return;
  const { afterMs, skipped } = seen.status === "unpaid" ? FIRST_POLL_OF_LINK : FIRST_POLL;
  context.schedule.add(pollOf(rootOf({ ...seen, rail })), changedAtMs + afterMs, skipped);
}

/** If this is news, stores it and puts it into the chain, with these details. Answers whether it was. */
export function noteSighting(
  context: Kernel,
  rail: AnyRail,
  sighting: Sighting,
  details: Partial<AuditEvent>,
): boolean {
  const { type, id, parentId, status, amountCents, detail, moneyReceived = null, timesPaid = null } = sighting;
  storeAliases(context, { rail, id }, sighting.aliases);
  const stored = findRecord(context, { rail, id });
  const facts = { status, amountCents, moneyReceived, timesPaid };
  if (stored && Object.entries(facts).every(([name, value]) => Reflect.get(stored, name) === value)) return false;

  const changedAtMs = context.clock();
  const settledAtMs =
    stored?.settledAtMs ?? (stageOf(sighting) === "settled" ? (sighting.statusAtMs ?? changedAtMs) : null);
  const set = { ...facts, detail, settledAtMs, changedAtMs };
  context.db
    .insert(records)
    .values({ rail, type, id, parentId, ...set })
    .onConflictDoUpdate({ target: KEY, set })
    .run();
  appendEntry(context, {
    type: `${type}_updated`,
    actor: `rail:${rail}`,
    intent_id: stored?.intentId ?? undefined,
    [`${type}_id`]: id,
    amount_zar: toRands(amountCents ?? 0),
    rail_status: status,
    ...details,
  });
  return true;
}

/** For a record that a person says was never paid after all. */
export function forgetSettlement({ db }: Pick<Kernel, "db">, key: RecordKey): void {
  db.update(records).set({ settledAtMs: null }).where(isRecordOf(key)).run();
}
