import { isNotNull, type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { MoneyReceived } from "../../../core/vocabulary/payment.ts";
import type { AnyRail } from "../../../core/vocabulary/rails.ts";
import type { RecordStatus } from "./statuses.ts";

export type RecordTypeName = "payment" | "refund" | "payout" | "mandate";

/** Spelt out, since SQLite uses a partial index only where a query repeats its condition. */
export function isOfType(type: RecordTypeName): SQL {
  return sql.raw(`type = '${type}'`);
}

/** Money out that a rail accepted, and that has stopped or come to nothing. */
export const IS_NOT_PAID_OUT = sql.raw(
  "type in ('payout', 'refund') and status in ('paused', 'failed', 'reversed', 'cancelled')",
);

/** What a rail last said of each thing that Randgate has made or touched. */
export const records = sqliteTable(
  "records",
  {
    id: text().notNull(),
    rail: text().$type<AnyRail>().notNull(),
    type: text().$type<RecordTypeName>().notNull(),
    /** Set where it is read as part of another, as a refund is with its payment. */
    parentId: text(),
    /** Set where Randgate created it. */
    intentId: text(),
    intentSeq: integer(),
    status: text().$type<RecordStatus>().notNull(),
    detail: text(),
    /** When it was paid or completed, which the rail forgets if it is reversed. */
    settledAtMs: integer(),
    moneyReceived: text().$type<MoneyReceived>(),
    amountCents: integer(),
    /** Set where it is more than one. */
    timesPaid: integer(),
    /** Of the latest webhooks about it, so that a repeat is known. */
    eventIds: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    changedAtMs: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.id, table.rail] }),
    index("records_by_parent").on(table.parentId).where(isNotNull(table.parentId)),
    index("records_not_paid_out").on(table.status, table.changedAtMs).where(IS_NOT_PAID_OUT),
    index("mandates_by_status").on(table.type, table.status, table.intentSeq).where(isOfType("mandate")),
  ],
);
export type RailRecord = typeof records.$inferSelect;

/** Other ids by which a rail's webhooks name a record. */
export const aliases = sqliteTable(
  "aliases",
  { alias: text().notNull(), rail: text().$type<AnyRail>().notNull(), recordId: text().notNull() },
  (table) => [primaryKey({ columns: [table.alias, table.rail] })],
);
