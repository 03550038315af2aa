import { and, eq, gte, lte, notInArray, type SQL, sql } from "drizzle-orm";
import { type Standing, standingBy } from "../../../../../core/mandates/answers.ts";
import { CLOSED_STATES } from "../../../../../core/vocabulary/intent.ts";
import { type Intent, intents } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { type CollectionRow, collections } from "../schema.ts";

export interface CollectionTerms {
  mandateId: string;
  amountCents: number;
  date: string;
  /** The mandate's own day. Only a retry has a later `date`. */
  dueDate: string;
  trackingDays: number;
  /** When a person said that no restore before then had lost a collection of its period. */
  checkedAtMs?: number;
}

export interface Collection extends CollectionRow {
  intent: Intent;
  terms: CollectionTerms;
}

export const NOT_CLOSED = notInArray(sql`+${intents.state}`, [...CLOSED_STATES]);

/** The oldest first, unless `newest` says how many of those. */
export function collectionsWhere({ db }: Lifecycle, which: SQL | undefined, newest?: number): Collection[] {
  const all = db.select().from(collections).innerJoin(intents, eq(intents.seq, collections.intentSeq)).where(which);
  const rows =
    newest === undefined
      ? all.all().toSorted((a, b) => a.intents.seq - b.intents.seq)
      : all
          .orderBy(sql`${collections.intentSeq} desc`)
          .limit(newest)
          .all();
  return rows.map((row) => ({ ...row.collections, intent: row.intents, terms: row.intents.terms as CollectionTerms }));
}

export function collectionOf(context: Lifecycle, intentId: string): Collection | undefined {
  return collectionsWhere(context, eq(intents.id, intentId))[0];
}

export function collectionsOfRun(context: Lifecycle, runId: string): Collection[] {
  return collectionsWhere(context, eq(intents.batchId, runId));
}

/** For a month written `YYYY-MM`. */
export function collectionsIn(context: Lifecycle, month: string): Collection[] {
  const isInMonth = and(gte(collections.date, `${month}-01`), lte(collections.date, `${month}-31`));
  return collectionsWhere(context, and(isInMonth, NOT_CLOSED));
}

export function updateCollection({ db }: Lifecycle, { intentSeq }: Collection, changes: Partial<CollectionRow>): void {
  db.update(collections).set(changes).where(eq(collections.intentSeq, intentSeq)).run();
}

/** Undefined until its file is made. One that a person has withdrawn has failed. */
export function statusOf({ intent, answers }: Collection): Standing["status"] | undefined {
  if (intent.state === "failed") return "failed";
  return intent.state === "executed" ? standingBy(answers).status : undefined;
}

export function hasSurelyFailed(collection: Collection): boolean {
  const status = statusOf(collection);
  return status === "failed" || status === "reversed";
}

export function awaitsResult(collection: Collection): boolean {
  const status = statusOf(collection);
  return status === "unknown" || status === "submitted" || status === "pending";
}
