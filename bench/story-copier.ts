import { randomBytes, randomUUID } from "node:crypto";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { FIRST_PREV, hashEntry } from "../core/audit/entry.ts";
import { isoTime, sastDay, startOfSastDayMs } from "../core/values/calendar.ts";
import { newId, newIntentId } from "../core/values/credentials.ts";
import { referenceKey } from "../core/values/text.ts";
import { nameKey } from "../core/vocabulary/payee.ts";
import type { Story } from "./stories.ts";

type Row = Record<string, string | number | null>;
type Table =
  | "intents"
  | "records"
  | "payees"
  | "audit_entries"
  | "movements"
  | "parties"
  | `invoice${"s" | "_payments"}`;
type Rows = Record<Table, Row[]>;

/** A story that has happened, and where it ended. */
export type Told = Story & { lastSeq: number; endMs: number };

/** A story's rows, taken out of the database. */
export interface Template extends Pick<Story, "isRepeated" | "rail"> {
  rows: Rows;
  /** The rows as JSON, cut so that every second part is an id. */
  parts: string[];
}

export function takeTemplate(db: DatabaseSync, story: Told): Template {
  const { lastSeq, endMs } = story;
  const take = (table: Table, which: string): Row[] =>
    db
      .prepare(`delete from ${table} where ${which} returning *`)
      .all()
      .toSorted((a, b) => Number(a.seq) - Number(b.seq)) as Row[];
  const ofIntents = `intent_id in (select id from intents where receipt_seq <= ${lastSeq})`;
  const rows = {
    movements: take("movements", `at_ms <= ${endMs}`),
    parties: take("parties", `id in (select customer_id from invoices where ${ofIntents})`),
    invoice_payments: take("invoice_payments", `invoice_id in (select id from invoices where ${ofIntents})`),
    invoices: take("invoices", ofIntents),
    records: take("records", ofIntents),
    payees: take("payees", ofIntents),
    intents: take("intents", `receipt_seq <= ${lastSeq}`),
    audit_entries: take("audit_entries", `seq <= ${lastSeq}`),
  };
  const ids = [
    "(?:int|pye|ivc|cus|line)_[a-z]{20}",
    ...rows.records.map(({ id }) => String(id).replaceAll("+", "\\+")),
  ];
  return { ...story, rows, parts: JSON.stringify(rows).split(new RegExp(`(${ids.join("|")})`)) };
}

/** Adds copies of stories, which must come in order of time, and chains their entries. */
export class StoryCopier {
  head = { seq: 0, hash: FIRST_PREV };
  #intentSeq = 0;
  #invoices = 0;
  #customers = 0;
  readonly #payeeIds: string[] = [];
  readonly #copied = new Set<Template>();
  readonly #inserts = new Map<string, StatementSync>();

  constructor(private readonly db: DatabaseSync) {}

  /** The first copy keeps its ids and digests, so that the rail and later calls know it. */
  add(template: Template, atMs: number): void {
    const isFirst = !this.#copied.has(template);
    this.#copied.add(template);
    const rows = JSON.parse(isFirst ? template.parts.join("") : this.#withNewIds(template, atMs)) as Rows;
    const unique = (row: Row, ...names: string[]): void => {
      for (const name of names) if (!isFirst && row[name] !== null) row[name] = randomUUID();
    };

    const seqShift = this.head.seq + 1 - Number(rows.audit_entries[0]?.seq);
    const hashes = new Map(rows.audit_entries.map((row) => [row.hash, this.#append(row, atMs)]));
    const intentSeqs = new Map(rows.intents.map(({ id }) => [id, ++this.#intentSeq]));
    for (const row of rows.intents) {
      unique(row, "nonce");
      if (!template.isRepeated) unique(row, "duplicate_digest", "other_duplicate_digest", "reference_digest");
      this.#insert("intents", row, atMs, {
        seq: intentSeqs.get(row.id),
        rail: template.rail ?? row.rail,
        expires_at_ms: row.expires_at_ms && atMs + Number(row.expires_at_ms) - Number(row.created_at_ms),
        entry_seqs: JSON.stringify((JSON.parse(String(row.entry_seqs)) as number[]).map((seq) => seq + seqShift)),
        receipt_seq: Number(row.receipt_seq) + seqShift,
        receipt_hash: hashes.get(row.receipt_hash),
        proposal_hash: hashes.get(row.proposal_hash),
      });
    }
    for (const row of rows.records) {
      this.#insert("records", row, atMs, {
        rail: template.rail ?? row.rail,
        intent_seq: intentSeqs.get(row.intent_id),
      });
    }
    for (const row of rows.payees) {
      unique(row, "account_digest", "name", "name_key");
      this.#insert("payees", row, atMs, { seq: null });
      if (!isFirst) this.#payeeIds.push(String(row.id));
    }
    this.#addBooks(template, rows, atMs);
  }

  #addBooks({ rail }: Template, rows: Rows, atMs: number): void {
    const day = sastDay(atMs);
    const dayMs = startOfSastDayMs(day);
    for (const row of rows.movements) {
      this.#insert("movements", row, row.line === null ? atMs : dayMs, { source: rail ?? row.source });
    }
    for (const row of rows.parties) {
      const name = `Customer ${++this.#customers}`;
      this.#insert("parties", row, atMs, { name, name_key: nameKey(name) });
    }
    for (const row of rows.invoices) {
      const number = `BILL-${++this.#invoices}`;
      const renamed = { number, number_key: referenceKey(number), token: randomBytes(16).toString("base64url") };
      this.#insert("invoices", row, atMs, { ...renamed, seq: null, due_date: day });
    }
    for (const row of rows.invoice_payments) this.#insert("invoice_payments", row, dayMs, {});
  }

  #withNewIds({ rows, parts, isRepeated }: Template, atMs: number): string {
    const newIdFor = (id: string): string => {
      if (id.startsWith("int_")) return newIntentId(atMs);
      const [, prefix] = /^([a-z]+)_/.exec(id) ?? [];
      if (prefix === undefined) return btoa(`copy/${randomUUID()}`);
      if (prefix !== "pye" || rows.payees.length > 0) return newId(prefix);
      return (isRepeated ? id : this.#payeeIds[this.#intentSeq % this.#payeeIds.length]) ?? id;
    };
    const ids = new Map<string, string>();
    const renamed = (id: string): string | undefined => ids.get(id) ?? ids.set(id, newIdFor(id)).get(id);
    return parts.map((part, index) => (index % 2 ? renamed(part) : part)).join("");
  }

  #append(row: Row, atMs: number): string {
    const { hash: _, ...event } = JSON.parse(String(row.line)) as Record<string, unknown>;
    const entry = { ...event, seq: this.head.seq + 1, at: isoTime(atMs), prev: this.head.hash };
    this.head = { seq: entry.seq, hash: hashEntry(entry) };
    const line = JSON.stringify({ ...entry, hash: this.head.hash });
    this.#insert("audit_entries", row, atMs, { ...this.head, line });
    return this.head.hash;
  }

  #insert(table: Table, row: Row, atMs: number, changes: Partial<Row>): void {
    const names = Object.keys(row);
    const statement =
      this.#inserts.get(table) ?? this.db.prepare(`insert into ${table} values (${names.map(() => "?").join()})`);
    this.#inserts.set(table, statement);
    // Zero and the largest number stand for always and never.
    const isTime = (name: string): boolean =>
      name.endsWith("_ms") && Boolean(row[name]) && row[name] !== Number.MAX_SAFE_INTEGER;
    statement.run(...names.map((name) => (name in changes ? changes[name] : isTime(name) ? atMs : row[name]) ?? null));
  }
}
