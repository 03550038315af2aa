import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export interface UnderWay {
  id: string;
  version: number;
  /** For each table that has rowids, the last that it had at the start. */
  lastRowids: Record<string, number>;
}

/** One row, once there has been a recovery key. */
export const backups = sqliteTable("backups", {
  id: integer().primaryKey(),
  /** The recovery key's public half. Encrypted, since it is all that somebody would need to forge a backup. */
  sealedRecipient: text(),
  keyMadeAtMs: integer(),
  lastAtMs: integer(),
  underWay: text({ mode: "json" }).$type<UnderWay>(),
});
export type Backups = typeof backups.$inferSelect;
