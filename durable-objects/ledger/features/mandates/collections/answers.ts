import { type Said, standingBy } from "../../../../../core/mandates/answers.ts";
import { maskErrorText } from "../../../../../core/privacy/masking.ts";
import { startOfSastDayMs } from "../../../../../core/values/calendar.ts";
import { conclude } from "../../../lifecycle/conclude.ts";
import { noteOverruling } from "../../../lifecycle/overruling.ts";
import { noteOwnRecord } from "../../../lifecycle/own-records.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { loadIntent } from "../../../lifecycle/store.ts";
import type { RailRecord } from "../../../records/schema.ts";
import { recordOf } from "../../../records/store.ts";
import { countBookings, deleteMovement, findMovement, storeMovement } from "../../books/index.ts";
import { loadMandate } from "../store.ts";
import { type Collection, statusOf, updateCollection } from "./store.ts";

export interface Answer {
  said: Said;
  reason: string;
  settlementReference?: string;
}

/** Only the sandbox answers before the day. */
export function collectedAtMs({ clock }: Lifecycle, { date }: Collection): number {
  return Math.min(startOfSastDayMs(date), clock());
}

/** A file does not say when money was taken back, so that is booked on the day that it became known. */
function book(
  context: Lifecycle,
  collection: Collection,
  { id, rail }: RailRecord,
  settlementReference?: string,
): void {
  const { intent, terms, answers } = collection;
  const { status } = standingBy(answers);
  const mandate = loadMandate(context, collection.mandateId);
  for (const isReversal of [false, true]) {
    const stored = findMovement(context, { rail, id }, isReversal);
    if (status !== "reversed" && (isReversal || status !== "completed")) {
      if (stored) deleteMovement(context, stored);
      continue;
    }
    const externalReference = stored?.externalReference ?? settlementReference ?? null;
    if (stored?.externalReference === externalReference) continue;
    countBookings(context, 1);
    storeMovement(context, {
      id,
      source: rail,
      isReversal,
      type: "collection",
      atMs: stored?.atMs ?? (isReversal ? context.clock() : collectedAtMs(context, collection)),
      amountCents: isReversal ? -terms.amountCents : terms.amountCents,
      party: mandate.terms.customer.name,
      payerAccount: null,
      partyId: mandate.intent.id,
      reference: intent.preview.reference,
      externalReference,
      paymentId: null,
      intentId: intent.id,
      line: null,
    });
  }
}

/** Brings a collection, its record and the books into line with one row of a file. A row that is known changes nothing. */
export function takeAnswer(
  context: Lifecycle,
  before: Collection,
  { said, reason, settlementReference }: Answer,
): void {
  const { intent } = before;
  const record = recordOf(context, intent);
  if (!record) throw new Error("A collection that is in a file has no record");
  const isNews = !(said in before.answers);
  const answers = { [said]: maskErrorText(reason, context.known), ...before.answers };
  if (isNews) updateCollection(context, before, { answers });

  if (intent.state === "failed") {
    if (!isNews || said === "rejected" || said === "failed") return;
    const result = { collection_id: record.id, mandate_id: before.mandateId };
    const created = { type: record.type, id: record.id, status: record.status, amountCents: record.amountCents };
    conclude(context, intent, `rail:${record.rail}`, { outcome: "executed", result, created });
  }
  const standing = standingBy(answers);
  noteOwnRecord(context, record, { ...standing, statusAtMs: collectedAtMs(context, before) });
  // It may have been tried again since.
  if (intent.state === "executed" && statusOf(before) === "failed" && standing.status === "completed")
    noteOverruling(context, loadIntent(context, intent.id));
  book(
    context,
    { ...before, answers },
    record,
    settlementReference && maskErrorText(settlementReference, context.known),
  );
}
