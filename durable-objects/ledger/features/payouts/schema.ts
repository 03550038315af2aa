import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { BankId } from "../../../../core/values/banks.ts";
import type { PayeeStatus, Verification } from "../../../../core/vocabulary/payee.ts";

export const payees = sqliteTable(
  "payees",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    name: text().notNull(),
    nameKey: text().notNull(),
    bank: text().$type<BankId>().notNull(),
    maskedAccount: text().notNull(),
    accountDigest: text().notNull(),
    accountLength: integer().notNull(),
    /** The encrypted account. Null once erased. */
    sealed: text(),
    status: text().$type<Exclude<PayeeStatus, "cooling_off">>().notNull(),
    /** The actor whose decision keeps it disabled. */
    disabledBy: text(),
    isRecurring: integer({ mode: "boolean" }).notNull(),
    approvedAtMs: integer().notNull(),
    intentId: text().notNull(),
    replacesId: text(),
    replacedById: text(),
    /** Its account may be added again, though it was replaced. */
    mayReturn: integer({ mode: "boolean" }).notNull().default(false),
  },
  (table) => [
    index("payees_by_account").on(table.accountDigest),
    index("payees_by_name").on(table.nameKey),
    index("payees_by_status").on(table.status, table.approvedAtMs),
  ],
);
export type Payee = typeof payees.$inferSelect;

/** What the bank says of a proposed payee's account. There is a row only where it could be asked. */
export const accountChecks = sqliteTable("account_checks", {
  intentId: text().primaryKey(),
  verification: text().$type<Verification>().notNull(),
});

/** Each invoice and credit note that a payout lists, as a keyed digest of its number and the account. */
export const settledNumbers = sqliteTable(
  "settled_numbers",
  { digest: text().notNull(), intentId: text().notNull() },
  (table) => [primaryKey({ columns: [table.digest, table.intentId] })],
);
