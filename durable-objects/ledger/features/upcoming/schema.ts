import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Cadence } from "../../../../core/contract/operator/upcoming.ts";

/** A payout or a run that is proposed afresh each time. Dates are `YYYY-MM-DD`, before any move to a business day. */
export const repeats = sqliteTable("repeats", {
  id: text().primaryKey(),
  /** What it copies, and of a run the lines that it had when it was made to repeat. */
  intentId: text().notNull().unique(),
  payoutIds: text({ mode: "json" }).$type<string[]>().notNull(),
  every: text().$type<Cadence>().notNull(),
  firstOn: text().notNull(),
  /** How many of its dates are behind it. */
  count: integer().notNull(),
  /** Why a date could not be proposed: a line for each, the latest first. */
  problem: text(),
});
export type Repeat = typeof repeats.$inferSelect;
