import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Answers } from "../../../../core/mandates/answers.ts";

/** Which mandates were asked of one account. */
export const mandateAccounts = sqliteTable(
  "mandate_accounts",
  { intentId: text().notNull(), accountDigest: text().notNull() },
  (table) => [index("mandate_accounts_by_digest").on(table.accountDigest)],
);

/** One for each line of a collection run. */
export const collections = sqliteTable(
  "collections",
  {
    intentSeq: integer().primaryKey(),
    mandateId: text().notNull(),
    /** `YYYY-MM-DD` */
    date: text().notNull(),
    /** Both are set when its file is made. A retry has the nonce of an earlier try that Stitch may not have had. */
    nonce: text(),
    line: integer(),
    answers: text({ mode: "json" }).$type<Answers>().notNull(),
  },
  (table) => [
    index("collections_by_mandate").on(table.mandateId, table.date),
    index("collections_by_date").on(table.date),
  ],
);
export type CollectionRow = typeof collections.$inferSelect;
