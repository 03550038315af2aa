import { and, eq } from "drizzle-orm";
import { IN_FLIGHT_STATES, isIn } from "../../../../core/vocabulary/intent.ts";
import { SYSTEM } from "../../kernel/services.ts";
import { conclude } from "../../lifecycle/conclude.ts";
import { noteOwnRecord } from "../../lifecycle/own-records.ts";
import type { Lasting } from "../../lifecycle/recall.ts";
import { loadIntent, selectIntent } from "../../lifecycle/store.ts";
import type { RailRecord } from "../../records/schema.ts";
import { recordOf } from "../../records/store.ts";
import { watchForResults } from "./collections/overdue.ts";
import { collectionOf, collectionsOfRun, updateCollection } from "./collections/store.ts";
import { type CollectionRow, mandateAccounts } from "./schema.ts";

type FiledLine = Pick<CollectionRow, "nonce" | "line"> & { intentId: string };

/** Its lines come back as sends do. With these, its file is the same again, and Stitch's results can be matched to it. */
const filedCollections: Lasting<FiledLine> = {
  on: "file_downloaded",
  factsOf: (context, { intent_id = "" }) =>
    collectionsOfRun(context, intent_id)
      .filter(({ line }) => line !== null)
      .map(({ intent, nonce, line }) => ({ intentId: intent.id, nonce, line })),
  recall(context, { intentId, ...place }) {
    const collection = collectionOf(context, intentId);
    const run = collection && selectIntent(context, collection.intent.batchId ?? "");
    if (!collection || !run || collection.line !== null) return;
    updateCollection(context, collection, place);
    watchForResults(context, run, [collection]);
  },
};

/** A second mandate on the account still gets its warning. */
const askedAccounts: Lasting<typeof mandateAccounts.$inferSelect> = {
  on: "intent_executing",
  factsOf: ({ db }, { operation, intent_id = "" }) =>
    operation === "create_debicheck_mandate"
      ? db.select().from(mandateAccounts).where(eq(mandateAccounts.intentId, intent_id)).all()
      : [],
  recall({ db }, row) {
    const isSame = and(
      eq(mandateAccounts.accountDigest, row.accountDigest),
      eq(mandateAccounts.intentId, row.intentId),
    );
    if (!db.select().from(mandateAccounts).where(isSame).get()) db.insert(mandateAccounts).values(row).run();
  },
};

/** Stitch shows only a mandate's latest amendment, so it cannot be asked about an earlier one. */
const decidedAmendments: Lasting<RailRecord> = {
  on: "amendment_updated",
  canWait: true,
  factsOf: (context, { intent_id = "" }) => [recordOf(context, loadIntent(context, intent_id)) ?? []].flat(),
  recall(context, { intentId, type, id, parentId, status, amountCents }) {
    const intent = selectIntent(context, intentId ?? "");
    const known = intent && recordOf(context, intent);
    if (known && known.status !== "granted") noteOwnRecord(context, known, { status });
    else if (intent && isIn(IN_FLIGHT_STATES, intent.state)) {
      const created = { type, id, parentId, status, amountCents };
      conclude(context, intent, SYSTEM, { outcome: "executed", result: { mandate_id: parentId ?? "" }, created });
    }
  },
};

export const lastingDebitOrders = { filedCollections, askedAccounts, decidedAmendments };
