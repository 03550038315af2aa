import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { MovementType } from "../../../../core/books/movement.ts";
import type { RailName } from "../../../../core/vocabulary/rails.ts";

export interface LineFacts {
  accountId: string;
  /** With the balance, this tells it from another line of its day and amount. */
  textDigest: string;
  balanceCents?: number;
  /** The rail's movement that is the same money. */
  twinId?: string;
  /** It may be collections arriving, or other money. */
  mayBeCollections?: true;
  /** A person has said whether it is their own money, so nothing else does. */
  isMarked?: true;
  /** The payouts by file that it shows, which are counted in its place. */
  payoutIds?: string[];
  /** What it paid for customers other than its party. */
  otherShares?: { partyId: string; amountCents: number }[];
}

/** Customers. A name is kept only here, so that it can be erased. */
export const parties = sqliteTable("parties", {
  id: text().primaryKey(),
  /** All null once erased. */
  name: text(),
  nameKey: text().unique(),
  /** In place of the other two for a member, whose id is that of the mandate's intent. */
  sealedName: text(),
});

/** The books: one row for each sum that really moved. Its text is stored masked. */
export const movements = sqliteTable(
  "movements",
  {
    id: text().notNull(),
    source: text().$type<RailName | "bank">().notNull(),
    isReversal: integer({ mode: "boolean" }).notNull(),
    type: text().$type<MovementType>().notNull(),
    atMs: integer().notNull(),
    /** Negative where money left. */
    amountCents: integer().notNull(),
    party: text().notNull(),
    /** Masked. It tells apart payers who have the same initials. */
    payerAccount: text(),
    /** Where it is set, that party's name stands in place of `party`. */
    partyId: text(),
    reference: text().notNull(),
    externalReference: text(),
    paymentId: text(),
    intentId: text(),
    /** Only for a line of a statement. */
    line: text({ mode: "json" }).$type<LineFacts>(),
  },
  (table) => [
    primaryKey({ columns: [table.id, table.source, table.isReversal] }),
    index("movements_by_time").on(table.atMs),
  ],
);
export type MovementRow = typeof movements.$inferSelect;

/** When the rails' lists were last read to their ends, for all that moved since `fromMs`. */
export const sweeps = sqliteTable("sweeps", {
  fromMs: integer().primaryKey(),
  startedAtMs: integer().notNull(),
  recordCount: integer().notNull(),
  gaps: text({ mode: "json" }).$type<string[]>().notNull(),
});
export type SweepRow = typeof sweeps.$inferSelect;
