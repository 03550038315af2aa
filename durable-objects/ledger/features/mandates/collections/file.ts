import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import { hasUsedNonce } from "../../../../../core/mandates/answers.ts";
import { periodNumber } from "../../../../../core/mandates/due-dates.ts";
import { FIRST_LINE, writeCollectionFile } from "../../../../../core/mandates/stitch-files.ts";
import { newId, sha256Hex } from "../../../../../core/values/credentials.ts";
import { sumCents, toRands } from "../../../../../core/values/money.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../../kernel/chain.ts";
import { type Caller, SYSTEM } from "../../../kernel/services.ts";
import { conclude } from "../../../lifecycle/conclude.ts";
import { sendOf } from "../../../lifecycle/due.ts";
import { commitToSend } from "../../../lifecycle/execute.ts";
import { railToAsk } from "../../../lifecycle/rail-of-intent.ts";
import type { Intent } from "../../../lifecycle/schema.ts";
import { refuseToSend } from "../../../lifecycle/sending.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { moveIntent } from "../../../lifecycle/transitions.ts";
import { mandatesOf } from "../rail.ts";
import { loadMandate } from "../store.ts";
import { refuseToCollect } from "./collect.ts";
import { watchForResults } from "./overdue.ts";
import { earliestCollection, refuseIfOverMonth, spentNonces, triesFor } from "./rules.ts";
import { type Collection, collectionsOfRun, updateCollection } from "./store.ts";

// A run has one file. Every download gives the same bytes, so Stitch sees the same nonces on the same lines.

const AGAIN = "This was downloaded before. It is the same file, and Stitch refuses each line that it already has.";
const CODE_LETTERS = 12;

/**
 * A nonce stands for a mandate's period, and changes only once the bank has turned the last one down. So Stitch
 * refuses a retry of what only seemed to fail, and the same period again from a restored Ledger.
 */
function nonceFor(context: Lifecycle, { mandateId, terms }: Collection): string {
  const mandate = loadMandate(context, mandateId);
  const tries = triesFor(context, mandate, terms.dueDate);
  const spent = spentNonces(tries);
  const period = periodNumber(mandate.terms.frequency, terms.dueDate);
  return (
    tries.findLast(({ nonce }) => nonce !== null && !spent.has(nonce))?.nonce ??
    context.keyring.shortDigest("nonce", `collection ${mandateId} ${period} ${spent.size}`)
  );
}

/** A line whose mandate no longer allows it is dropped. Any other refusal holds back all of them. */
function send(context: Lifecycle, caller: Caller, run: Intent, waiting: Collection[]): Refusal | undefined {
  const judged = waiting.map((each) => ({ ...each, unfit: refuseToCollect(context, each.terms, each.intentSeq) }));
  const fit = judged.filter(({ unfit }) => !unfit);
  const refusal =
    fit.map(({ intent }) => refuseToSend(context, intent, undefined)).find(Boolean) ??
    refuseIfOverMonth(context, run.preview.collection_date ?? "", sumCents(fit.map(({ terms }) => terms)), "file");
  if (refusal) return refusal;

  for (const { intent, unfit } of judged) {
    context.schedule.drop(sendOf(intent));
    if (unfit)
      moveIntent(
        context,
        intent,
        { state: "cancelled" },
        { type: "intent_cancelled", actor: SYSTEM, detail: unfit.message },
      );
  }
  for (const [index, collection] of fit.entries()) {
    const sending = commitToSend(context, caller, undefined, collection.intent, undefined);
    if (sending instanceof Refusal) throw new Error(`A collection that was checked was refused: ${sending.code}`);
    updateCollection(context, collection, { nonce: nonceFor(context, collection), line: FIRST_LINE + index });
    const id = `RG${newId("").slice(-CODE_LETTERS).toUpperCase()}`;
    const created = { type: "collection", id, status: "unknown", amountCents: sending.amountCents } as const;
    const result = { collection_id: id, mandate_id: collection.mandateId };
    conclude(context, sending, `rail:${sending.rail}`, { outcome: "executed", result, created });
  }
  watchForResults(context, run, fit);
  return undefined;
}

/** Stitch may still take any line whose nonce it has not shown that it holds. */
function refuseToRepeat(context: Lifecycle, filed: Collection[]): Refusal | undefined {
  const live = filed.filter(({ answers }) => !hasUsedNonce(answers));
  const isOutdated = ({ intent, terms, intentSeq }: Collection): boolean =>
    intent.state === "failed" ||
    terms.date < earliestCollection(context) ||
    !!refuseToCollect(context, terms, intentSeq);
  const message =
    "Its file is out of date: its notice has run out, or a line has been withdrawn, tried again or stopped. If Stitch never had it, record that, and try its lines again.";
  return live.some(isOutdated) ? new Refusal("WRONG_STATE", message) : undefined;
}

export function writeFile(context: Lifecycle, caller: Caller, run: Intent): ActionOutput<"download_file"> | Refusal {
  const rail = railToAsk(context, run);
  if (rail instanceof Refusal) return rail;
  const before = collectionsOfRun(context, run.id);
  const [waiting, earlier] = [
    before.filter(({ intent }) => intent.state === "approved"),
    before.filter(({ line }) => line !== null),
  ];
  const isAgain = earlier.length > 0;
  // Or it could be approved again after the file was made, and have none.
  if (!isAgain && before.some(({ intent }) => intent.state === "pending_approval"))
    return new Refusal("APPROVAL_REQUIRED", "Some of its lines wait for approval again.", { intent_id: run.id });
  const refusal = isAgain ? refuseToRepeat(context, earlier) : send(context, caller, run, waiting);
  if (refusal) return refusal;
  const filed = collectionsOfRun(context, run.id).filter(({ line }) => line !== null);
  if (!filed[0])
    return new Refusal("WRONG_STATE", "Nothing in this is to be collected, so there is no file.", {
      intent_id: run.id,
    });

  const atMs = filed[0].intent.firstSentAtMs ?? 0;
  const lines = filed.map(({ terms, nonce, intent }) => ({
    ...terms,
    nonce: nonce ?? "",
    contractReference: intent.preview.reference,
    code: intent.recordId ?? "",
  }));
  const batch = `RG${run.id.slice(-CODE_LETTERS).toUpperCase()}`;
  const file = writeCollectionFile({ clientId: mandatesOf(rail).clientId, batch, atMs }, lines);
  const [amount_zar, warning] = [toRands(sumCents(lines)), isAgain ? AGAIN : undefined];
  appendEntry(context, {
    type: "file_downloaded",
    actor: caller.actor,
    intent_id: run.id,
    file_digest: sha256Hex(file),
    amount_zar,
    detail: warning,
  });
  // Stitch's own sample is named by its time and a counter.
  const file_name = `${new Date(atMs).toISOString().replaceAll(/\D/g, "").slice(0, 15)}_${run.seq}.csv`;
  return { file, file_name, date: filed[0].date, amount_zar, warning, lines: [] };
}
