import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { MandateChanges } from "../../core/vocabulary/mandate.ts";
import type { Fault, SandboxMandate, SandboxPayer, Switches } from "../../core/vocabulary/sandbox.ts";
import type { LinkedPayment } from "./rpc.ts";

export const payments = sqliteTable(
  "payments",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    amountCents: integer().notNull(),
    payerReference: text().notNull(),
    beneficiaryReference: text().notNull(),
    externalReference: text(),
    state: text().$type<LinkedPayment["state"]>().notNull(),
    confirmation: text({ enum: ["pending", "received", "unsettled"] }),
    payer: text({ mode: "json" }).$type<SandboxPayer>(),
    createdAtMs: integer().notNull(),
    /** When `state` was entered. */
    changedAtMs: integer().notNull(),
    confirmedAtMs: integer(),
    expiresAtMs: integer(),
  },
  (table) => [index("payments_by_external_reference").on(table.externalReference)],
);
export type Payment = typeof payments.$inferSelect;

export const refunds = sqliteTable(
  "refunds",
  {
    id: text().primaryKey(),
    paymentId: text().notNull(),
    nonce: text().notNull(),
    amountCents: integer().notNull(),
    reason: text().notNull(),
    beneficiaryReference: text().notNull(),
    state: text({ enum: ["pending", "paused", "submitted", "completed", "error"] }).notNull(),
    createdAtMs: integer().notNull(),
    changedAtMs: integer().notNull(),
  },
  (table) => [index("refunds_by_payment").on(table.paymentId)],
);
export type Refund = typeof refunds.$inferSelect;

export const payouts = sqliteTable(
  "payouts",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    nonce: text().notNull(),
    amountCents: integer().notNull(),
    beneficiaryReference: text().notNull(),
    beneficiary: text({ mode: "json" }).$type<{ name: string; bankId: string; accountNumber: string }>().notNull(),
    state: text({ enum: ["pending", "paused", "submitted", "completed", "error", "cancelled", "reversed"] }).notNull(),
    fault: text({ enum: ["pause_payout", "fail_payout", "reverse_payout"] }),
    createdAtMs: integer().notNull(),
    changedAtMs: integer().notNull(),
  },
  (table) => [index("payouts_by_nonce").on(table.nonce), index("payouts_by_state").on(table.state)],
);
export type Payout = typeof payouts.$inferSelect;

/** One row, once the float has moved. */
export const float = sqliteTable("float", { id: integer().primaryKey(), cents: integer().notNull() });

export const mandates = sqliteTable("mandates", {
  id: text().primaryKey(),
  nonce: text().notNull(),
  contractReference: text().notNull().unique(),
  instalmentCents: integer().notNull(),
  state: text({ enum: ["pending", "granted", "failed", "cancelled", "expired", "revoked", "paused"] }).notNull(),
  createdAtMs: integer().notNull(),
  terms: text({ mode: "json" }).$type<SandboxMandate["terms"]>(),
  /** The latest. */
  amendment: text({ mode: "json" }).$type<Amendment>(),
});
export type Mandate = typeof mandates.$inferSelect;

export interface Amendment {
  nonce: string;
  status: "PENDING" | "FAILED" | "SUCCESS";
  changes: MandateChanges;
}

export const collections = sqliteTable(
  "collections",
  {
    nonce: text().primaryKey(),
    batch: text().notNull(),
    code: text().notNull(),
    mandateId: text().notNull(),
    contractReference: text().notNull(),
    amountCents: integer().notNull(),
    date: text().notNull(),
    state: text({ enum: ["SUCCESS", "FAILED", "UNPAID", "DISPUTED"] }).notNull(),
    reason: text().notNull(),
    /** What it becomes in the next OUTPUT. */
    later: text({ enum: ["UNPAID", "DISPUTED"] }),
    createdAtMs: integer().notNull(),
  },
  (table) => [index("collections_by_batch").on(table.batch)],
);
export type Collection = typeof collections.$inferSelect;

export const nonces = sqliteTable("nonces", { nonce: text().primaryKey(), usedAtMs: integer().notNull() });

/** Answers kept for a repeated `Idempotency-Key`. */
export const replies = sqliteTable("replies", {
  requestDigest: text().primaryKey(),
  status: integer().notNull(),
  body: text().notNull(),
  answeredAtMs: integer().notNull(),
});

export type Change =
  | { type: "expire"; paymentId: string }
  | { type: "confirm"; paymentId: string; confirmation: "received" | "unsettled" }
  | { type: "move_refund"; refundId: string; state: Refund["state"] }
  | { type: "move_payout"; payoutId: string; state: Payout["state"] }
  | { type: "end_pause"; payoutId: string }
  | { type: "expire_mandate"; mandateId: string }
  | { type: "expire_amendment"; mandateId: string; nonce: string };

/** What the banks will do later. */
export const changes = sqliteTable(
  "changes",
  {
    seq: integer().primaryKey(),
    dueAtMs: integer().notNull(),
    change: text({ mode: "json" }).$type<Change>().notNull(),
  },
  (table) => [index("changes_by_time").on(table.dueAtMs)],
);

/** Webhooks that have not been delivered yet. */
export const outbox = sqliteTable("outbox", {
  seq: integer().primaryKey(),
  eventId: text().notNull(),
  body: text().notNull(),
  forged: integer({ mode: "boolean" }).notNull(),
  attempts: integer().notNull(),
  dueAtMs: integer().notNull(),
});

export const faults = sqliteTable("faults", { fault: text().$type<Fault>().primaryKey(), times: integer().notNull() });

export const behaviour = sqliteTable("behaviour", {
  id: integer().primaryKey(),
  switches: text({ mode: "json" }).$type<Partial<Switches>>().notNull(),
});
