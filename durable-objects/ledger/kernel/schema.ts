import { isNotNull, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AuditType } from "../../../core/audit/entry.ts";
import type { Policy } from "../../../core/policy/policy.ts";

// Each folder keeps its own tables in a schema.ts. After a change to any, run `npm run migrations` and commit what it writes.

/** One row. */
export const settings = sqliteTable("settings", {
  id: integer().primaryKey(),
  /** The Ledger's own key, encrypted under the deployment secret and, during a rotation, the next one. */
  wrappedKeys: text({ mode: "json" }).$type<string[]>().notNull(),
  /** Encrypted. */
  notifications: text(),
  policy: text({ mode: "json" }).$type<Policy>().notNull(),
});

/** Running totals, so that no limit needs a scan. */
export const counters = sqliteTable(
  "counters",
  { name: text().notNull(), period: text().notNull(), value: integer().notNull() },
  (table) => [primaryKey({ columns: [table.name, table.period] })],
);

/** See `kept.ts`. Any row may be deleted at any time. */
export const keptFigures = sqliteTable(
  "kept_figures",
  { topic: text().notNull(), key: text().notNull(), sealed: text().notNull() },
  (table) => [primaryKey({ columns: [table.topic, table.key] })],
);

/** Enough to recognise an account number in text, and not enough to recover it. */
export const knownAccounts = sqliteTable(
  "known_accounts",
  { lastFour: text().notNull(), digest: text().notNull(), length: integer().notNull() },
  (table) => [primaryKey({ columns: [table.lastFour, table.digest] })],
);

export const dueWork = sqliteTable(
  "due_work",
  {
    task: text().notNull(),
    subject: text().notNull(),
    /** Work waits only for work in its own lane. */
    lane: text().notNull().default(""),
    dueAtMs: integer().notNull(),
    /** Runs since it was last asked for. */
    runs: integer().notNull(),
    /** Work that is due at one moment runs in the order in which it was first asked for. */
    turn: integer().notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.task, table.subject] }),
    index("due_work_by_lane").on(table.lane, table.dueAtMs, table.turn),
  ],
);
export type DueWork = typeof dueWork.$inferSelect;

/** Every payment writes these, so they are found without an index, whose rows the free plan would count. */
export const USUAL_TYPES: AuditType[] = [
  "change_signed",
  "intent_proposed",
  "intent_approved",
  "intent_executing",
  "intent_executed",
  "webhook_received",
  "payment_updated",
];
export const IS_UNUSUAL_TYPE = sql.raw(`type not in ('${USUAL_TYPES.join("', '")}')`);

/** Triggers refuse updates and deletes. `line` is the entry; the other columns are for finding it. */
export const auditEntries = sqliteTable(
  "audit_entries",
  {
    seq: integer().primaryKey(),
    atMs: integer().notNull(),
    type: text().$type<AuditType>().notNull(),
    /** Only where the intent does not list the entry itself. */
    intentId: text(),
    hash: text().notNull(),
    line: text().notNull(),
  },
  (table) => [
    index("audit_entries_by_type").on(table.type).where(IS_UNUSUAL_TYPE),
    index("audit_entries_by_intent").on(table.intentId).where(isNotNull(table.intentId)),
  ],
);
