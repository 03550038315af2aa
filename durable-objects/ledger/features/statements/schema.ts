import { sqliteTable, text } from "drizzle-orm/sqlite-core";

/** A credit that may pay an invoice, or be collections arriving, until a person has said. */
export const suggestions = sqliteTable("suggestions", {
  lineId: text().primaryKey(),
  candidates: text({ mode: "json" }).$type<Candidate[]>().notNull(),
});

export interface Candidate {
  invoiceId: string;
  why: "number" | "customer" | "amount" | "reversal";
}
