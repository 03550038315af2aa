import { isNotNull, type SQL, sql } from "drizzle-orm";
import { index, integer, type SQLiteColumn, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ExecutionResult, IntentKindName, IntentState, Preview } from "../../../core/vocabulary/intent.ts";
import type { AnyRail } from "../../../core/vocabulary/rails.ts";

/** Stitch lists its own payments, so they are spared a row in this index. A query must repeat the condition to use it. */
export function sentOnUnlistedRail(table: { rail: SQLiteColumn; firstSentAtMs: SQLiteColumn }): SQL {
  return sql`${table.rail} <> 'stitch' and ${table.firstSentAtMs} is not null`;
}

export const intents = sqliteTable(
  "intents",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    kind: text().$type<IntentKindName>().notNull(),
    state: text().$type<IntentState>().notNull(),
    /** A keyed hash of the idempotency key, and so also how a replay is found. */
    nonce: text().notNull().unique(),
    argumentsDigest: text().notNull(),
    duplicateDigest: text().notNull(),
    otherDuplicateDigest: text(),
    /** No earlier than the last change that could make it count as a duplicate. See `duplicates.ts`. */
    restedAtMs: integer().notNull(),
    /** One or the other: an operator has no key. */
    proposerKeyId: text(),
    proposerName: text(),
    /** The rail, its account, and its destination for money in, that the preview was made for. */
    rail: text().$type<AnyRail | "none">().notNull(),
    railDigest: text().notNull(),
    destinationDigest: text().notNull(),
    amountCents: integer().notNull(),
    /** Of the reference as it was given and, where masking changed it, as it is shown. */
    referenceDigest: text().notNull(),
    maskedReferenceDigest: text(),
    /** What the intent acts on or creates, such as a payment or a payee. */
    subjectId: text(),
    /** On a line of a group. */
    batchId: text(),
    row: integer(),
    /** On a group that is over the limits, and on its lines. */
    needsAllowance: integer({ mode: "boolean" }).notNull().default(false),
    allowedBy: text(),
    /** Personal data, such as an account, encrypted and kept only while the intent is open. */
    sealed: text(),
    /** The references as they were given, encrypted. Set only where `preview` and `terms` may not hold them. */
    sealedReferences: text(),
    preview: text({ mode: "json" }).$type<Preview>().notNull(),
    /** With the nonce and the time of the first send, this fixes the request to the rail. */
    terms: text({ mode: "json" }).notNull(),
    createdAtMs: integer().notNull(),
    /** Set only while the intent waits for approval or execution. */
    expiresAtMs: integer(),
    /** The hash of the chain entry that holds the preview. A passkey signs it. */
    proposalHash: text().notNull(),
    approvers: text({ mode: "json" }).$type<string[]>().notNull(),
    approvedAtMs: integer(),
    /** The approver who asked for it to be sent, or whoever started a group. */
    executeFor: text(),
    /** Null where an operator executed it. */
    executorKeyId: text(),
    firstSentAtMs: integer(),
    resendUntilMs: integer(),
    sendCount: integer().notNull().default(0),
    executedAtMs: integer(),
    /** Failed on a person's word alone, which the rail could still overrule. */
    isWrittenOff: integer({ mode: "boolean" }).notNull().default(false),
    result: text({ mode: "json" }).$type<ExecutionResult>(),
    /** The rail's record that the intent created. */
    recordId: text(),
    /** Why it failed, is unknown or was closed. */
    detail: text(),
    /** The chain entries that made and moved it. */
    entrySeqs: text({ mode: "json" }).$type<number[]>().notNull(),
    receiptSeq: integer().notNull(),
    receiptHash: text().notNull(),
  },
  (table) => [
    index("intents_by_duplicate_digest").on(table.duplicateDigest, table.restedAtMs),
    index("intents_by_state").on(table.state, table.kind),
    index("intents_by_reference").on(table.referenceDigest),
    index("intents_by_masked_reference").on(table.maskedReferenceDigest).where(isNotNull(table.maskedReferenceDigest)),
    index("intents_by_other_duplicate_digest")
      .on(table.otherDuplicateDigest, table.restedAtMs)
      .where(isNotNull(table.otherDuplicateDigest)),
    index("intents_by_subject").on(table.subjectId).where(isNotNull(table.subjectId)),
    index("intents_by_batch").on(table.batchId, table.state).where(isNotNull(table.batchId)),
    index("intents_by_rail").on(table.rail, table.kind, table.firstSentAtMs).where(sentOnUnlistedRail(table)),
    index("intents_by_expiry").on(table.expiresAtMs).where(isNotNull(table.expiresAtMs)),
  ],
);
export type Intent = typeof intents.$inferSelect;

/** A time of which a restore has left no record, with the amounts that providers and statements show as paid out in it. */
export const blindSpots = sqliteTable("blind_spots", {
  untilMs: integer().primaryKey(),
  fromMs: integer().notNull(),
  amountsCents: text({ mode: "json" }).$type<number[]>().notNull(),
});
export type BlindSpot = typeof blindSpots.$inferSelect;
