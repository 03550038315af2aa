import { asc, between, desc, eq } from "drizzle-orm";
import { type Checkpoint, signCheckpoint } from "../../../core/audit/checkpoint.ts";
import { type AuditEntry, auditEvent, type AuditEvent, FIRST_PREV, hashEntry } from "../../../core/audit/entry.ts";
import { CHAIN_FORMAT } from "../../../core/audit/format.ts";
import { release } from "../../../core/privacy/release.ts";
import { isoTime } from "../../../core/values/calendar.ts";
import type { Receipt } from "../../../core/vocabulary/intent.ts";
import { Cached } from "./cache.ts";
import { placeholders, prepared } from "./prepared.ts";
import { auditEntries } from "./schema.ts";
import type { Kernel } from "./services.ts";

type Services = Pick<Kernel, "environment" | "clock" | "db" | "cache" | "keyring" | "known">;

const LINES_PER_READ = 500;

const cachedHead = new Cached<Receipt>();

/** Those of the transaction in hand, so that its readers need not read them back. */
const cachedEntries = new Cached<AuditEntry | undefined>();

const insertEntry = prepared((db) =>
  db.insert(auditEntries).values(placeholders("seq", "atMs", "type", "intentId", "hash", "line")),
);

export function chainHead({ db, cache }: Services): Receipt {
  return cachedHead.get(cache, () => {
    const columns = { seq: auditEntries.seq, hash: auditEntries.hash };
    const newest = db.select(columns).from(auditEntries).orderBy(desc(auditEntries.seq)).limit(1).get();
    return newest ?? { seq: 0, hash: FIRST_PREV };
  });
}

export function hashAt({ db }: Pick<Kernel, "db">, seq: number): string | undefined {
  return db.select({ hash: auditEntries.hash }).from(auditEntries).where(eq(auditEntries.seq, seq)).get()?.hash;
}

/** The event as the chain would keep it: masked, and with only the fields that an entry has. */
export function asRecorded({ known }: Services, event: AuditEvent): AuditEvent {
  return release(auditEvent, event, known, "chain");
}

/** Call it inside the transaction of the change that it records. */
export function appendEntry(context: Services, event: AuditEvent, { isListedByIntent = false } = {}): Receipt {
  const head = chainHead(context);
  const seq = head.seq + 1;
  const atMs = context.clock();
  const entry = { seq, at: isoTime(atMs), ...asRecorded(context, event), format: CHAIN_FORMAT, prev: head.hash };
  const hash = hashEntry(entry);
  const line = JSON.stringify({ ...entry, hash });
  const intentId = isListedByIntent ? null : (event.intent_id ?? null);
  insertEntry(context.db).run({ seq, atMs, type: event.type, intentId, hash, line });
  cachedEntries.set(context.cache, { ...entry, hash }, String(seq));
  return cachedHead.set(context.cache, { seq, hash });
}

export function currentCheckpoint(context: Services): Checkpoint {
  const head = { environment: context.environment, ...chainHead(context), at: isoTime(context.clock()) };
  return signCheckpoint(head, context.keyring.signingKey());
}

/** The stored lines from `firstSeq` to `lastSeq`, a few hundred at a time. */
export function* readLines({ db }: Services, firstSeq: number, lastSeq: number): Generator<string[]> {
  for (let seq = firstSeq; seq <= lastSeq; seq += LINES_PER_READ) {
    const rows = db
      .select({ line: auditEntries.line })
      .from(auditEntries)
      .where(between(auditEntries.seq, seq, Math.min(seq + LINES_PER_READ - 1, lastSeq)))
      .orderBy(asc(auditEntries.seq))
      .all();
    if (rows.length > 0) yield rows.map((row) => row.line);
  }
}

/** The entries that the transaction in hand has added. */
export function takeEntriesAfter(context: Services, headSeq: number): AuditEntry[] {
  const load = (seq: number): AuditEntry | undefined =>
    [...readLines(context, seq, seq)].flat().map((line) => JSON.parse(line) as AuditEntry)[0];
  const seqs = Array.from({ length: chainHead(context).seq - headSeq }, (_, index) => headSeq + 1 + index);
  const entries = seqs.flatMap((seq) => cachedEntries.get(context.cache, () => load(seq), String(seq)) ?? []);
  cachedEntries.forget(context.cache);
  return entries;
}

/** JSON Lines, up to the present head, read only as fast as it is taken. */
export function exportChain(context: Services): ReadableStream<Uint8Array> {
  const batches = readLines(context, 1, chainHead(context).seq);
  const encoder = new TextEncoder();
  return new ReadableStream({
    pull(controller): void {
      const batch = batches.next();
      if (batch.done) controller.close();
      else controller.enqueue(encoder.encode(`${batch.value.join("\n")}\n`));
    },
  });
}
