import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { NoticeReason } from "../../../../core/contract/operator/intents.ts";

/** What a person has yet to hear of an intent, or of a payment that has none, whose id is then in both places. */
export const notices = sqliteTable("notices", {
  intentId: text().primaryKey(),
  /** The intent that is shown for it: itself, or its group. */
  shownId: text().notNull(),
  why: text().$type<NoticeReason>().notNull(),
  /** Where the intent itself does not say why. For `never_arrived`, the payment's amount. */
  detail: text(),
});
export type Notice = typeof notices.$inferSelect;
