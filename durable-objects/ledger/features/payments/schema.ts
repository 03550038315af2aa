import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AnyRail } from "../../../../core/vocabulary/rails.ts";
import type { Report } from "../../../../providers/rails/contract/rail.ts";

/** What verified webhooks said of charges and refunds that the rail cannot be asked about. */
export const reports = sqliteTable(
  "reports",
  {
    id: text().notNull(),
    rail: text().$type<AnyRail>().notNull(),
    paymentId: text().notNull(),
    atMs: integer().notNull(),
    report: text({ mode: "json" }).$type<Report>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.id, table.rail] }), index("reports_by_payment").on(table.paymentId)],
);
