import { and, eq, isNotNull } from "drizzle-orm";
import type { ImportDraft } from "../../../../../core/contract/operator/imports.ts";
import type { Question } from "../../../../../core/files/answers.ts";
import type { Said } from "../../../../../core/mandates/answers.ts";
import { type ResultRow, resultsImport } from "../../../../../core/mandates/results-import.ts";
import { displayDate } from "../../../../../core/values/calendar.ts";
import { displayRands, signedRands } from "../../../../../core/values/money.ts";
import { counted } from "../../../../../core/values/text.ts";
import { appendEntry } from "../../../kernel/chain.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { recordsUnder } from "../../../records/store.ts";
import { bookingsLeft, tooMuchForOneDay } from "../../books/index.ts";
import type { Importer } from "../../imports/index.ts";
import { findSettlements } from "../../statements/index.ts";
import { collections } from "../schema.ts";
import { findMandate, labelOf } from "../store.ts";
import { collectedAtMs, takeAnswer } from "./answers.ts";
import { COUNT_BY_STATEMENT } from "./overdue.ts";
import { type Collection, collectionOf, collectionsOfRun, collectionsWhere } from "./store.ts";

const WHICH_RUN = "choice.run";
const MOST_RUNS_OFFERED = 24;

type Row = { row: number } & ResultRow;

const IN_WORDS: Record<Said, string> = {
  accepted: "Stitch has accepted it",
  rejected: "Stitch has refused it",
  duplicate: "Stitch had it before, so it may have been collected",
  pending: "The bank has not answered yet",
  collected: "Collected",
  failed: "Failed",
  unpaid: "Taken back as unpaid",
  disputed: "Taken back after a dispute",
  unclear: "Not an answer that Randgate knows, so its outcome is unknown",
};

function placeOf({ line, mandateId }: { line?: number | null; mandateId?: string }): string {
  return `${line} ${mandateId}`;
}

/**
 * Two forms of REPLY name no batch. Theirs is a run that has each of their mandates on its line, and where one month's
 * file is like another's, only the owner knows which.
 */
function runAnswered(
  context: Lifecycle,
  unnamed: Row[],
  answers: Record<string, string>,
): { byPlace: Map<string, Collection>; question?: Question } {
  const [first] = unnamed;
  const isOfFirst = and(eq(collections.mandateId, first?.mandateId ?? ""), isNotNull(collections.line));
  const runs = collectionsWhere(context, isOfFirst)
    .filter(({ line }) => line === first?.line)
    .slice(-MOST_RUNS_OFFERED)
    .toReversed()
    .map(({ intent, date }) => {
      const lines = collectionsOfRun(context, intent.batchId ?? "").filter(({ line }) => line !== null);
      return { id: intent.batchId ?? "", date, byPlace: new Map(lines.map((each) => [placeOf(each), each])) };
    })
    .filter(({ byPlace }) => unnamed.every((row) => byPlace.has(placeOf(row))));
  if (runs.length <= 1) return { byPlace: runs[0]?.byPlace ?? new Map() };

  const chosen = runs.find(({ id }) => id === answers[WHICH_RUN]);
  const question = {
    id: WHICH_RUN,
    text: "This reply does not say which file it answers, and it fits more than one. Which is it?",
    choices: runs.map(({ id, date, byPlace }, index) => ({
      value: id,
      label: `${counted(byPlace.size, "debit order")} for ${displayDate(date)}${index === 0 ? ", the latest file" : ""}`,
    })),
    answer: chosen?.id,
  };
  return { byPlace: chosen?.byPlace ?? new Map(), question };
}

function collectionCoded(context: Lifecycle, code: string): Collection | undefined {
  const record = recordsUnder(context, { id: code }).find(({ type }) => type === "collection");
  return collectionOf(context, record?.intentId ?? "");
}

function whyNotOf(
  context: Lifecycle,
  { terms }: Collection,
  { amountCents = terms.amountCents, mandateId = terms.mandateId }: Row,
): string | undefined {
  if (!findMandate(context, terms.mandateId))
    return "Stitch has not yet answered about its mandate since the restore. Add this file again later.";
  if (amountCents !== terms.amountCents)
    return `Randgate asked for ${displayRands(terms.amountCents)}. Ask Stitch why its amount differs.`;
  return mandateId === terms.mandateId ? undefined : "It names another mandate than Randgate's file did.";
}

export const resultsImporter: Importer<string, ResultRow> = {
  kind: resultsImport,
  defaultName: "Stitch's results",

  judge(context, reviewed, answers) {
    const unnamed = reviewed.rows.filter(({ code }) => code === undefined);
    const { byPlace, question } = runAnswered(context, unnamed, answers);
    const [left_out, other_rows]: [ImportDraft["left_out"], ImportDraft["other_rows"]] = [[], []];
    const seen = new Set<string>();
    const taken = reviewed.rows.flatMap((row) => {
      const { code, said, contractReference: name = "", amountCents } = row;
      const collection = code === undefined ? byPlace.get(placeOf(row)) : collectionCoded(context, code);
      const unfit = collection
        ? whyNotOf(context, collection, row)
        : `It is in no file that Randgate knows of. ${COUNT_BY_STATEMENT}`;
      if (collection && said && !unfit) {
        const isNews = !(said in collection.answers) && !seen.has(`${collection.intentSeq} ${said}`);
        seen.add(`${collection.intentSeq} ${said}`);
        return { ...row, said, collection, isNews };
      }
      const amount_zar = amountCents === undefined ? null : signedRands(amountCents);
      if (code === undefined && question && !question.answer)
        other_rows.push({ row: row.row, is: "waiting", text: name });
      else
        left_out.push({ row: row.row, name, amount_zar, why: unfit ?? "It does not say whether the line will run." });
      return [];
    });
    const added = taken.filter(({ isNews }) => isNews).length;
    return {
      questions: question ? [question] : [],
      problems: [],
      rows: taken.map(({ row, said, reason, isNews, collection: { intent, date } }) => ({
        row,
        name: labelOf(context, intent) ?? intent.preview.mandate?.customer.name,
        reference: intent.preview.reference,
        amount_zar: intent.preview.amount_zar,
        date,
        becomes: `${IN_WORDS[said]}${reason && said !== "collected" ? ` (${reason.toLowerCase().replaceAll("_", " ")})` : ""}.${isNews ? "" : " Known already."}`,
      })),
      left_out,
      other_rows,
      consequences: [],
      summary: taken.length > 0 ? counted(added, "new result") : "Nothing in this file settles a collection.",
      digest: taken.map(({ collection }) => collection.intentSeq).join(),
      confirm({ actor }) {
        if (added > bookingsLeft(context)) return tooMuchForOneDay(context);
        context.transact(() => {
          appendEntry(context, { type: "results_imported", actor, count: added });
          // Read again, since one file can speak twice of a collection.
          for (const row of taken)
            takeAnswer(context, collectionOf(context, row.collection.intent.id) ?? row.collection, row);
          const times = taken
            .flatMap(({ said, isNews, settlementReference, collection }) => {
              const collectedMs = collectedAtMs(context, collection);
              if (said === "unpaid" || said === "disputed") return isNews ? [collectedMs, context.clock()] : [];
              return said === "collected" && (isNews || settlementReference) ? [collectedMs] : [];
            })
            .toSorted((a, b) => a - b);
          const [firstMs, lastMs] = [times[0], times.at(-1)];
          if (firstMs && lastMs) findSettlements(context, { firstMs, lastMs });
        });
        return { added, already_known: taken.length - added };
      },
    };
  },
};
