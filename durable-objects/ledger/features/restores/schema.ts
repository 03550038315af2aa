import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Each time that the Ledger has been put back. */
export const restores = sqliteTable("restores", {
  /** Its entry in the chain. */
  seq: integer().primaryKey(),
  /** The backup's id, or the hash that the witness had and the chain lacked. */
  cause: text().notNull(),
  source: text().$type<"backup" | "rollback">().notNull(),
  atMs: integer().notNull(),
  /** The time of the last entry that was kept. */
  keptUntilMs: integer().notNull(),
  /** Whether the witness knew of all that was sent and revoked since. */
  isWitnessed: integer({ mode: "boolean" }).notNull(),
  /** The last entry of bringing it level. Null until an owner lifts the freeze. */
  closedSeq: integer(),
});
export type Restore = typeof restores.$inferSelect;
