import { and, eq, gt } from "drizzle-orm";
import { banksReason, hasUsedNonce, mayPassWithTime } from "../../../../../core/mandates/answers.ts";
import { aPeriodAfter, isCollectionDay, shareAPeriod } from "../../../../../core/mandates/due-dates.ts";
import { displayDate, sastDay } from "../../../../../core/values/calendar.ts";
import { addDays, addMonths, later } from "../../../../../core/values/days.ts";
import { displayAmount, sumCents, toCents, toRands } from "../../../../../core/values/money.ts";
import {
  COLLECTION_NOTICE_DAYS,
  describeInstalment,
  type MandateStatus,
  STANDS,
} from "../../../../../core/vocabulary/mandate.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import { readPolicy } from "../../../kernel/policy.ts";
import { blindSpotsAfter } from "../../../lifecycle/blind-spots.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { collections } from "../schema.ts";
import type { Mandate } from "../store.ts";
import {
  type Collection,
  collectionsIn,
  collectionsWhere,
  type CollectionTerms,
  hasSurelyFailed,
  NOT_CLOSED,
  statusOf,
} from "./store.ts";

// Once for each period, within the terms. It is asked at the proposal, and again when the file is made.

// Two unpaids in a row end an ordinary debit order, and DebiCheck's own rule is not published.
const MOST_TRIES_AT_THE_BANK = 2;

// Once its file has gone, Randgate cannot take a line back if the customer leaves.
export const MOST_DAYS_AHEAD = 35;

export const MAY_BE_FORGOTTEN =
  "may have been collected for this period before the restore. If Stitch's REPLY and OUTPUT files do not have it, a person can tick that under Collect";

export function earliestCollection({ clock }: Lifecycle): string {
  return addDays(sastDay(clock()), COLLECTION_NOTICE_DAYS);
}

/** Those from a period before a day onwards, that have been sent or still may be. The oldest first. */
export function recentCollections(context: Lifecycle, { record, terms }: Mandate, day: string): Collection[] {
  const months = { yearly: 13, biannually: 7, quarterly: 4 }[terms.frequency as string] ?? 2;
  const isRecent = and(eq(collections.mandateId, record.id), gt(collections.date, addMonths(day, -months)));
  return collectionsWhere(context, and(isRecent, NOT_CLOSED));
}

export function triesFor(context: Lifecycle, mandate: Mandate, dueDate: string): Collection[] {
  return recentCollections(context, mandate, dueDate).filter(({ terms }) =>
    shareAPeriod(mandate.terms.frequency, terms.dueDate, dueDate),
  );
}

/** Those under which the bank has surely collected nothing. No person's word adds to them. */
export function spentNonces(tries: Collection[]): Set<string | null> {
  return new Set(tries.filter(({ answers }) => banksReason(answers) !== undefined).map(({ nonce }) => nonce));
}

function whyNotAgain(context: Lifecycle, tries: Collection[], date: string): string | undefined {
  const standing = tries.find((each) => !hasSurelyFailed(each));
  if (standing) {
    const status = statusOf(standing);
    const is = status === "completed" ? "was collected" : status ? "may be collected" : "is in a run that waits";
    return `${is} for this period, on ${displayDate(standing.date)}`;
  }
  const spent = spentNonces(tries);
  if (tries.some(({ answers, nonce }) => hasUsedNonce(answers) && !spent.has(nonce)))
    return "has a line at Stitch for this period, which no OUTPUT has shown as failed";
  const atBank = tries.filter(({ answers }) => banksReason(answers) !== undefined);
  const lasting = atBank.map(({ answers }) => banksReason(answers) ?? "").find((reason) => !mayPassWithTime(reason));
  if (lasting !== undefined) return `failed for a reason that needs the customer (${lasting || "none was given"})`;
  if (atBank.length >= MOST_TRIES_AT_THE_BANK) return "has failed twice for this period";
  const last = atBank.at(-1)?.terms;
  if (!last) return undefined;
  // Stitch does not say that a failure is final while the bank still waits for funds.
  const trackedUntil = addDays(last.date, last.trackingDays);
  if (last.trackingDays > 0 && sastDay(context.clock()) <= trackedUntil)
    return `may be tracked until ${displayDate(trackedUntil)}`;
  return date > last.date ? undefined : `can be tried again only after ${displayDate(last.date)}`;
}

export function usualCents({ terms }: Mandate, dueDate: string): number {
  return toCents((dueDate === terms.first_collection_date && terms.first_collection_zar) || terms.instalment_zar);
}

function mostZar({ terms }: Mandate, dueDate: string): string {
  return (dueDate === terms.first_collection_date && terms.first_collection_zar) || terms.maximum_zar;
}

/** What was asked for before, unless the mandate has come to allow less. */
export function retryCents(mandate: Mandate, { terms: { amountCents, dueDate } }: Collection): number {
  return amountCents <= toCents(mostZar(mandate, dueDate)) ? amountCents : usualCents(mandate, dueDate);
}

/** Whether a file that a restore has lost could have had its period. In another month of a quarter, it had another nonce. */
export function mayBeForgotten(
  context: Lifecycle,
  { intent, terms }: Mandate,
  { date, dueDate, checkedAtMs = 0 }: CollectionTerms,
): boolean {
  return blindSpotsAfter(context, Math.max(checkedAtMs, intent.createdAtMs)).some(({ fromMs, untilMs }) => {
    const [first, last] = [
      addDays(sastDay(fromMs), COLLECTION_NOTICE_DAYS),
      addDays(sastDay(untilMs), MOST_DAYS_AHEAD),
    ];
    if (date !== dueDate && dueDate <= last) return true;
    for (let day = last; day >= first && aPeriodAfter(terms.frequency, day) > dueDate; day = addDays(day, -1))
      if (shareAPeriod(terms.frequency, day, dueDate) && isCollectionDay(terms, day)) return true;
    return false;
  });
}

/** Completes "The mandate …". `ownSeq` is the collection itself, once it has been proposed. */
export function whyNotCollect(
  context: Lifecycle,
  mandate: Mandate,
  asked: CollectionTerms,
  ownSeq?: number,
): string | undefined {
  const { date, dueDate, amountCents, trackingDays } = asked;
  const { record, terms } = mandate;
  if (record.status !== "granted") return STANDS[record.status as MandateStatus];
  const tries = triesFor(context, mandate, dueDate).filter(({ intentSeq }) => intentSeq !== ownSeq);
  if (date === dueDate && !isCollectionDay(terms, date)) {
    const first = terms.first_collection_date;
    return first !== undefined && date < first
      ? `is first collected on ${displayDate(first)}`
      : `is not due on that day: it is for ${describeInstalment(terms)}`;
  }
  const nextDue = aPeriodAfter(terms.frequency, dueDate);
  if (date >= nextDue) return `can be tried again only before ${displayDate(nextDue)}`;
  const most = mostZar(mandate, dueDate);
  if (amountCents > toCents(most)) return `allows at most ${displayAmount(most)}`;
  if (trackingDays > 0 && !terms.tracking) return "no longer allows tracking";
  return whyNotAgain(context, tries, date) ?? (mayBeForgotten(context, mandate, asked) ? MAY_BE_FORGOTTEN : undefined);
}

/** The days on which one that failed could be tried again, as things stand. */
export function retryDays(
  context: Lifecycle,
  mandate: Mandate,
  failed: Collection,
): { from: string; to: string } | undefined {
  const { date, dueDate } = failed.terms;
  const from = later(earliestCollection(context), banksReason(failed.answers) === undefined ? date : addDays(date, 1));
  const terms = {
    ...failed.terms,
    date: from,
    amountCents: retryCents(mandate, failed),
    trackingDays: 0,
    checkedAtMs: Infinity,
  };
  return hasSurelyFailed(failed) && !whyNotCollect(context, mandate, terms)
    ? { from, to: addDays(aPeriodAfter(mandate.terms.frequency, dueDate), -1) }
    : undefined;
}

/** By the month of the collection's date. A proposal gives way to all that is open, and a file only to other files. */
export function refuseIfOverMonth(
  context: Lifecycle,
  date: string,
  wantedCents: number,
  step: "proposal" | "file",
): Refusal | undefined {
  const limit_zar = readPolicy(context).money_in.collections_monthly_zar;
  const taken = collectionsIn(context, date.slice(0, "YYYY-MM".length)).filter(
    (each) => !hasSurelyFailed(each) && (step === "proposal" || statusOf(each) !== undefined),
  );
  const leftCents = Math.max(0, toCents(limit_zar) - sumCents(taken.map(({ terms }) => terms)));
  if (wantedCents <= leftCents) return undefined;
  const message = `This does not fit in what is left of that month's limit of ${displayAmount(limit_zar)} on collections.`;
  return new Refusal("LIMIT_MONTHLY", message, { limit_zar, remaining_zar: toRands(leftCents) });
}
