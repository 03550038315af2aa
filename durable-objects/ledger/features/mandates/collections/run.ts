import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import type { InputOf } from "../../../../../core/contract/tools/catalog.ts";
import { aPeriodAfter, isCollectionDay } from "../../../../../core/mandates/due-dates.ts";
import { displayDate, sastDay } from "../../../../../core/values/calendar.ts";
import { addDays } from "../../../../../core/values/days.ts";
import { displayAmount, sumCents, toCents, toRands } from "../../../../../core/values/money.ts";
import { counted } from "../../../../../core/values/text.ts";
import type { LeftOutRow } from "../../../../../core/vocabulary/intent.ts";
import { MAX_MEMBERS_AT_ONCE } from "../../../../../core/vocabulary/mandate.ts";
import { invalid, Refusal, refusalOfRows } from "../../../../../core/vocabulary/refusal.ts";
import { kept } from "../../../kernel/kept.ts";
import { railDigest } from "../../../kernel/rails.ts";
import type { Assessed } from "../../../lifecycle/assess.ts";
import { blindSpotWarning } from "../../../lifecycle/blind-spots.ts";
import type { GroupKind, ProposalInput, Route } from "../../../lifecycle/kind.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { selectIntent } from "../../../lifecycle/store.ts";
import { assessLine, outlineOf } from "../groups.ts";
import { authorisedMandates, findMandate, loadMandate, type Mandate } from "../store.ts";
import { COLLECTED_BY_FILE, nextStepOf } from "./collect.ts";
import { writeFile } from "./file.ts";
import {
  earliestCollection,
  MAY_BE_FORGOTTEN,
  mayBeForgotten,
  MOST_DAYS_AHEAD,
  recentCollections,
  refuseIfOverMonth,
  retryCents,
  usualCents,
  whyNotCollect,
} from "./rules.ts";
import { type Collection, collectionsOfRun, type CollectionTerms, hasSurelyFailed } from "./store.ts";

type Input = InputOf<"create_collection_run"> & Pick<ProposalInput, "isRestoreChecked">;

const ON_A_PERSONS_WORD = "Only a person's word says that its period was not collected before the restore.";

/** A mandate that the run is asked to take. */
interface Candidate {
  mandate: Mandate | undefined;
  /** The one that it tries again. */
  failed?: Collection;
  amount_zar?: string;
}

interface Taken {
  row: number;
  mandate: Mandate;
  terms: CollectionTerms;
}

/** On any day but its own, a mandate can only be tried again. */
function failureBefore(context: Lifecycle, mandate: Mandate, date: string): Collection | undefined {
  if (isCollectionDay(mandate.terms, date)) return undefined;
  return recentCollections(context, mandate, date).findLast(
    (each) =>
      hasSurelyFailed(each) &&
      each.terms.dueDate < date &&
      date < aPeriodAfter(mandate.terms.frequency, each.terms.dueDate),
  );
}

function candidatesOf(context: Lifecycle, { collection_date: date, lines, retry_of }: Input): Candidate[] | Refusal {
  if (lines && retry_of) return invalid("retry_of", "cannot be given with lines");
  if (lines) {
    return lines.map(({ mandate_id, amount_zar }) => {
      const mandate = findMandate(context, mandate_id);
      return { mandate, amount_zar, failed: mandate && failureBefore(context, mandate, date) };
    });
  }
  if (retry_of === undefined)
    return authorisedMandates(context).flatMap((mandate) => (isCollectionDay(mandate.terms, date) ? { mandate } : []));
  if (selectIntent(context, retry_of)?.kind !== "create_collection_run")
    return new Refusal("NOT_FOUND", "There is no such collection run.", { field: "retry_of" });
  return collectionsOfRun(context, retry_of)
    .filter(hasSurelyFailed)
    .map((failed) => ({ mandate: loadMandate(context, failed.mandateId), failed }));
}

function termsOf(
  { clock }: Lifecycle,
  mandate: Mandate,
  { failed, amount_zar }: Candidate,
  input: Pick<Input, "collection_date" | "tracking_days" | "isRestoreChecked">,
): CollectionTerms {
  const dueDate = failed?.terms.dueDate ?? input.collection_date;
  const ownCents = failed ? retryCents(mandate, failed) : usualCents(mandate, dueDate);
  return {
    mandateId: mandate.record.id,
    amountCents: amount_zar ? toCents(amount_zar) : ownCents,
    date: input.collection_date,
    dueDate,
    trackingDays: mandate.terms.tracking ? input.tracking_days : 0,
    checkedAtMs: input.isRestoreChecked ? clock() : failed?.terms.checkedAtMs,
  };
}

function sort(
  context: Lifecycle,
  connection: Route,
  candidates: Candidate[],
  input: Input,
): { taken: Taken[]; leftOut: (LeftOutRow & { why: string })[] } {
  const taken = new Map<string, Taken>();
  const whyNot = (mandate: Mandate, terms: CollectionTerms): string | undefined => {
    if (mandate.intent.railDigest !== railDigest(context, connection.account)) return "is with another Stitch account";
    if (taken.has(terms.mandateId)) return "is in this run twice";
    if (terms.date < terms.dueDate) return `can be tried again only from ${displayDate(terms.dueDate)}`;
    const isFull = taken.size === MAX_MEMBERS_AT_ONCE;
    return whyNotCollect(context, mandate, terms) ?? (isFull ? "needs another run, since this one is full" : undefined);
  };
  const leftOut = candidates.flatMap((candidate, index) => {
    const [{ mandate }, row] = [candidate, index + 1];
    if (!mandate) return { row, why: "is not one that Randgate has" };
    const terms = termsOf(context, mandate, candidate, input);
    const why = whyNot(mandate, terms);
    if (why) return { row, name: mandate.intent.preview.reference, amount_zar: toRands(terms.amountCents), why };
    taken.set(terms.mandateId, { row, mandate, terms });
    return [];
  });
  return { taken: [...taken.values()], leftOut };
}

function nothingToCollect({ retry_of }: Input, leftOut: LeftOutRow[]): Refusal {
  const forgotten = leftOut.find(({ why }) => why === MAY_BE_FORGOTTEN);
  const [first, others] = [forgotten ?? leftOut[0], leftOut.length - 1];
  const none = retry_of ? "Nothing in that run has surely failed." : "No granted mandate is due on that day.";
  const more = others > 0 ? ` Nor can ${counted(others, "other")} be collected.` : "";
  const message = first ? `There is nothing to collect. The mandate ${first.name} ${first.why}.${more}` : none;
  return new Refusal("WRONG_STATE", message, { field: forgotten ? "restore_checked" : "collection_date" });
}

function assessCollection(context: Lifecycle, connection: Route, { mandate, ...line }: Taken): Assessed {
  const assessed = assessLine(context, connection, "collect", line);
  if (assessed instanceof Refusal) throw new Error(`A collection that the rules allowed was refused: ${assessed.code}`);
  const isAbove = line.terms.amountCents > usualCents(mandate, line.terms.dueDate);
  // The usual warnings of a repeat are about payees.
  assessed.row.preview.warnings = [
    ...(isAbove ? ["This is more than the usual instalment."] : []),
    ...(mayBeForgotten(context, mandate, { ...line.terms, checkedAtMs: 0 }) ? [ON_A_PERSONS_WORD] : []),
  ];
  assessed.row.preview.possible_duplicates = undefined;
  return assessed;
}

function latestCollection({ clock }: Lifecycle): string {
  return addDays(sastDay(clock()), MOST_DAYS_AHEAD);
}

export function listDueDays(context: Lifecycle): ActionOutput<"list_due_days"> {
  return { items: dueDaysUntil(context, latestCollection(context)) };
}

export function dueDaysUntil(context: Lifecycle, lastDay: string): ActionOutput<"list_due_days">["items"] {
  return kept(context, "mandates", `due ${sastDay(context.clock())} ${lastDay}`, () => findDueDays(context, lastDay));
}

function findDueDays(context: Lifecycle, lastDay: string): ActionOutput<"list_due_days">["items"] {
  const [mandates, items]: [Mandate[], ActionOutput<"list_due_days">["items"]] = [authorisedMandates(context), []];
  for (let date = earliestCollection(context); date <= lastDay; date = addDays(date, 1)) {
    const due = mandates.flatMap((mandate) => {
      if (!isCollectionDay(mandate.terms, date)) return [];
      const terms = termsOf(
        context,
        mandate,
        { mandate },
        { collection_date: date, tracking_days: 0, isRestoreChecked: true },
      );
      return whyNotCollect(context, mandate, terms) ? [] : terms;
    });
    if (due.length > 0) items.push({ date, count: due.length, amount_zar: toRands(sumCents(due)) });
  }
  return items;
}

/** Debit orders for one day. A person approves it, and takes its file to Stitch. */
export const createCollectionRun: GroupKind<Input> = {
  is: "group",
  ...COLLECTED_BY_FILE,
  lineKind: "collect",
  words: {
    noun: "run",
    unprepared: "",
    nothingDone: "None of its lines is in a file that Randgate knows of, or all were withdrawn.",
  },

  plan(context, connection, input) {
    const { collection_date: date } = input;
    const [earliest, latest] = [earliestCollection(context), latestCollection(context)];
    if (date < earliest || date > latest) return invalid("collection_date", `must be from ${earliest} to ${latest}`);
    const candidates = candidatesOf(context, input);
    if (candidates instanceof Refusal) return candidates;
    const { taken, leftOut } = sort(context, connection, candidates, input);
    if (input.lines && leftOut.length > 0) {
      const problems = leftOut.map(({ row, why }) => ({ row, column: "mandate_id", message: why }));
      return refusalOfRows("INVALID_ARGUMENT", problems);
    }
    if (taken.length === 0) return nothingToCollect(input, leftOut);
    const overLimit = refuseIfOverMonth(context, date, sumCents(taken.map(({ terms }) => terms)), "proposal");
    if (overLimit) return overLimit;

    const lines = taken.map((each) => assessCollection(context, connection, each));
    const outline = outlineOf(
      lines,
      leftOut.map((each) => ({ ...each, why: `The mandate ${each.why}.` })),
    );
    const isRetry = taken.some(({ terms }) => terms.date !== terms.dueDate);
    if (isRetry)
      outline.warnings.push("A retry is not on the mandate's own day, so the customer may win a dispute of it.");
    const isOnAWord = lines.some(({ row }) => row.preview.warnings.includes(ON_A_PERSONS_WORD));
    const forgotten = isOnAWord && blindSpotWarning(context, 0, true);
    if (forgotten) outline.warnings.unshift(forgotten);
    const preview = {
      summary: `Collect ${displayAmount(outline.amount_zar)} from ${counted(lines.length, "customer")} on ${displayDate(date)}`,
      reference: `${isRetry ? "Retry" : "Debit orders"} of ${displayDate(date)}`,
      collection_date: date,
      ...outline,
    };
    return { lines, preview, needsAllowance: false };
  },

  writeFile,
  show: (_, run) => nextStepOf(run),
};
