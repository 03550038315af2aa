import { standingBy } from "../../../../../core/mandates/answers.ts";
import { displayDate, startOfSastDayMs } from "../../../../../core/values/calendar.ts";
import { addDays } from "../../../../../core/values/days.ts";
import { displayRands, toRands } from "../../../../../core/values/money.ts";
import type { IntentResult, Preview } from "../../../../../core/vocabulary/intent.ts";
import { COLLECTION_NOTICE_DAYS } from "../../../../../core/vocabulary/mandate.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import type { FileKind, ProposalInput } from "../../../lifecycle/kind.ts";
import type { Intent } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { loadIntent } from "../../../lifecycle/store.ts";
import { ON_MANDATE_RAIL } from "../rail.ts";
import { collections } from "../schema.ts";
import { labelOf, loadMandate } from "../store.ts";
import { whyNotCollect } from "./rules.ts";
import { type Collection, collectionOf, type CollectionTerms } from "./store.ts";

const NEXT_STEPS = {
  toSend: "Tell the user to get its file at approval_url and send it to Stitch. Do not propose it again.",
  sent: "Its file has been made. Only Stitch's result files, which the user uploads, say what was collected: see list_collections. Do not propose it again.",
};

export function lastFileDay({ collection_date = "" }: Preview): string {
  return addDays(collection_date, -COLLECTION_NOTICE_DAYS);
}

/** What a run and its lines have in common. */
export const COLLECTED_BY_FILE = {
  ...ON_MANDATE_RAIL,
  lapsesByMs: (preview: Preview): number => startOfSastDayMs(addDays(lastFileDay(preview), 1)),
};

export function nextStepOf({ state }: Intent): Partial<IntentResult> {
  if (state === "approved" || state === "executing") return { next_step: NEXT_STEPS.toSend };
  return state === "executed" ? { next_step: NEXT_STEPS.sent } : {};
}

/** A later answer can change the reason, and leave the status as it was. */
export function detailOf({ intent, answers }: Collection): string | undefined {
  return (intent.state === "executed" ? standingBy(answers).detail : intent.detail) ?? undefined;
}

export function refuseToCollect(context: Lifecycle, terms: CollectionTerms, ownSeq?: number): Refusal | undefined {
  const why = whyNotCollect(context, loadMandate(context, terms.mandateId), terms, ownSeq);
  return why === undefined ? undefined : new Refusal("WRONG_STATE", `The mandate ${why}.`);
}

/** One mandate's debit, in a collection run. */
export const collect: FileKind<ProposalInput & { terms: CollectionTerms }, CollectionTerms> = {
  is: "file",
  ...COLLECTED_BY_FILE,
  // Its period is checked instead.
  duplicateWindowMs: 0,

  draft(context, { terms }) {
    const { mandateId, amountCents, date, dueDate } = terms;
    const mandate = loadMandate(context, mandateId);
    return {
      amountCents,
      duplicateKey: `${mandateId} ${dueDate}`,
      terms,
      preview: {
        summary: `Collect ${displayRands(amountCents)} on ${displayDate(date)}`,
        amount_zar: toRands(amountCents),
        reference: mandate.intent.preview.reference,
        destination: "The business's own account",
        mandate: mandate.terms,
        mandate_id: mandateId,
        collection_date: date,
        warnings: [],
      },
    };
  },

  // Its run has asked for the proposal.
  check: (context, terms, _, sendingIntentId) =>
    sendingIntentId ? refuseToCollect(context, terms, loadIntent(context, sendingIntentId).seq) : undefined,

  onProposed({ db }, { seq, terms }) {
    const { mandateId, date } = terms as CollectionTerms;
    db.insert(collections).values({ intentSeq: seq, mandateId, date, answers: {} }).onConflictDoNothing().run();
  },

  show(context, intent) {
    const collection = collectionOf(context, intent.id);
    return { ...nextStepOf(intent), customer: labelOf(context, intent), detail: collection && detailOf(collection) };
  },
};
