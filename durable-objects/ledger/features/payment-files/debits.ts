import { and, eq } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { displayDay, sastDay, sastPeriod } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { displayRands, sumCents, toRands } from "../../../../core/values/money.ts";
import type { IntentResult } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { auditEntries } from "../../kernel/schema.ts";
import type { Caller } from "../../kernel/services.ts";
import { conclude } from "../../lifecycle/conclude.ts";
import { noteOwnRecord } from "../../lifecycle/own-records.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { forgetSettlement } from "../../records/sightings.ts";
import {
  byKeptDay,
  deleteMovement,
  findMovement,
  type MovementRow,
  movementsDuring,
  storeMovement,
} from "../books/index.ts";
import { findLine } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import { queryAgain } from "./missing.ts";
import type { FileRow } from "./schema.ts";
import { type Filed, filedUnder, fileOf, filesDated, isLost, isOpen, linesIn, outline } from "./store.ts";

// A statement's line that shows payouts is counted as those, each with its payee, and not by itself.

// How long after its file's day a person may still say that a line is a payout.
export const MATCHED_WITHIN_DAYS = 60;
export const EARLY_BY_DAYS = 4;

/** A debit pays them, and a credit is their return. */
export function showPayouts(context: Lifecycle, line: MovementRow, payouts: Filed[]): void {
  const isReversal = line.amountCents > 0;
  for (const { record, intent } of payouts) {
    // It was withdrawn, and has been paid after all.
    if (intent.state === "failed")
      conclude(context, intent, "rail:bank", {
        outcome: "executed",
        result: { payout_id: record.id, payee_id: intent.subjectId ?? undefined },
      });
    // A person can say that a debit for another sum is this payout.
    const amountCents = payouts.length === 1 ? Math.abs(line.amountCents) : intent.amountCents;
    noteOwnRecord(
      context,
      { ...record, amountCents },
      { status: isReversal ? "reversed" : "completed", statusAtMs: line.atMs },
    );
    storeMovement(context, {
      ...line,
      id: record.id,
      isReversal,
      type: "payout",
      amountCents: isReversal ? amountCents : -amountCents,
      party: intent.preview.payee?.name ?? "",
      reference: intent.preview.reference,
      intentId: intent.id,
      line: null,
    });
  }
  const facts = line.line && { ...line.line, payoutIds: payouts.map(({ record }) => record.id) };
  storeMovement(context, { ...line, type: "transfer", line: facts });
}

export type Query = "debit_doubled" | "debit_differs" | "debit_missing" | "second_debit_returned";

export const OF_EITHER = ", which could be of this payment file or of another";

/** Tells a person of a line that names these payouts, and cannot be counted as them. */
export function queryLine(
  context: Lifecycle,
  type: Query,
  { id, amountCents, atMs }: MovementRow,
  payouts: Filed[],
  doubt = "",
): void {
  const detail = `The statement has ${displayRands(Math.abs(amountCents))} on ${displayDay(atMs)}${doubt}.`;
  for (const { intent } of payouts) {
    const about = { intent_id: intent.id, line_id: id, amount_zar: toRands(intent.amountCents) };
    appendEntry(context, { type, actor: "rail:bank", ...about, detail });
  }
}

/** The ids of the lines that a person has been told of in this way. */
export function linesQueried({ db }: Lifecycle, { intent }: Filed, type: Query): (string | undefined)[] {
  const isIt = and(eq(auditEntries.intentId, intent.id), eq(auditEntries.type, type));
  const entries = db.select({ line: auditEntries.line }).from(auditEntries).where(isIt).all();
  return entries.map(({ line }) => (JSON.parse(line) as AuditEntry).line_id);
}

/** Lines that name a payout and are counted as none, by its code, the oldest first. */
export type Strays = Map<string | undefined, MovementRow[]>;

/** For a line that has become one since the others were read. */
export function addStray(strays: Strays, line: MovementRow): void {
  const [code] = codesIn(line.reference);
  const others = strays.get(code)?.filter(({ id }) => id !== line.id) ?? [];
  strays.set(
    code,
    [...others, line].toSorted((a, b) => a.atMs - b.atMs),
  );
}

export function movementsNear(context: Lifecycle, first: string, last: string): ReturnType<typeof movementsDuring> {
  const period = sastPeriod({ from: addDays(first, -MATCHED_WITHIN_DAYS), to: addDays(last, MATCHED_WITHIN_DAYS) });
  return movementsDuring(context, period);
}

export function straysNear(context: Lifecycle, first: string, last: string): Strays {
  const rows = movementsNear(context, first, last).filter(
    ({ type }) => type === "bank_debit" || type === "bank_credit",
  );
  return Map.groupBy(
    [...rows].toSorted((a, b) => a.atMs - b.atMs),
    ({ reference }) => codesIn(reference)[0],
  );
}

/**
 * Statements come in any order, so a payout's return, or a debit for another sum, may be in the books before its debit is.
 * Being paid ends what the inbox said of them, so they are judged again.
 */
export function showDebit(context: Lifecycle, debit: MovementRow, payouts: Filed[], strays: Strays): void {
  showPayouts(context, debit, payouts);
  for (const { record, intent } of payouts) {
    const [code = record.id] = codesIn(debit.reference);
    // Only its debit shows what reference a lost file gave it.
    const isRenamed = code !== record.id && payouts.length === 1 && isLost(fileOf(context, intent));
    const others = strays.get(isRenamed ? code : record.id)?.filter(({ id }) => id !== debit.id) ?? [];
    const paid = others.length > 0 ? filedUnder(context, record.id) : undefined;
    if (!paid) continue;
    const doubles = others.filter(({ amountCents }) => amountCents === debit.amountCents);
    const returns = others.filter(
      ({ amountCents, atMs }) => amountCents === paid.record.amountCents && atMs >= debit.atMs,
    );
    // Each second debit takes a return before the payout itself does.
    const [ofDoubles, back] = [returns.slice(0, doubles.length), returns[doubles.length]];
    if (back) showPayouts(context, back, [paid]);
    const queryOnce = (type: Query, lines: MovementRow[]): void => {
      const told = linesQueried(context, paid, type);
      for (const line of lines) if (!told.includes(line.id)) queryLine(context, type, line, [paid]);
    };
    queryOnce("debit_doubled", doubles);
    queryOnce("second_debit_returned", ofDoubles);
    for (const other of others)
      if (![...doubles, ...ofDoubles, back].includes(other)) queryLine(context, "debit_differs", other, [paid]);
  }
}

/** Whether a line of this sign could be what happens to it next. */
export function canShow(amountCents: number, { status }: Filed["record"]): boolean {
  return amountCents > 0 ? status === "completed" : ["submitted", "unknown", "cancelled"].includes(status);
}

/** What one debit for a file could be of: its lines that still wait, without or with those that were withdrawn. */
function unpaidSets(lines: Filed[]): Filed[][] {
  return [lines.filter(isOpen), lines.filter(({ record }) => canShow(-1, record))].filter(({ length }) => length > 1);
}

function totalOf(payouts: Filed[]): number {
  return sumCents(payouts.map(({ intent }) => intent));
}

interface Near {
  payout: Filed;
  shown: ReturnType<typeof outline>;
  /** What the line stands for, if a person can say that it is this payout. */
  together?: Filed[];
}

function around(context: Lifecycle, line: MovementRow): Near[] {
  const day = sastDay(line.atMs);
  const files = filesDated(context, addDays(day, -MATCHED_WITHIN_DAYS), addDays(day, MATCHED_WITHIN_DAYS));
  return files.flatMap((file) => {
    const lines = linesIn(context, file);
    const whole = unpaidSets(lines).find((set) => line.type === "bank_debit" && totalOf(set) === -line.amountCents);
    const inWhole = new Set(whole);
    return lines.map((payout) => {
      const alone = couldBe(line, payout) ? [payout] : undefined;
      return { payout, shown: outline(payout, file), together: inWhole.has(payout) ? whole : alone };
    });
  });
}

function couldBe({ type, amountCents, reference }: MovementRow, { record }: Filed): boolean {
  const isLike =
    record.amountCents === Math.abs(amountCents) || (amountCents < 0 && reference.toUpperCase().includes(record.id));
  return (type === "bank_debit" || type === "bank_credit") && isLike && canShow(amountCents, record);
}

/** Gives the debits that could be a line of this file, or all of it. One paid by hand may have gone a few days early. */
export function possibleDebits(context: Lifecycle, file: FileRow): (payout: Filed) => MovementRow[] {
  const { day } = file;
  const period = sastPeriod({ from: addDays(day, -EARLY_BY_DAYS), to: addDays(day, MATCHED_WITHIN_DAYS) });
  const debits = byKeptDay(context, period, "debits", (part) =>
    movementsDuring(context, part)
      .filter(({ type }) => type === "bank_debit")
      .toArray(),
  ).flat();
  const byAmount = Map.groupBy(debits, ({ amountCents }) => -amountCents);
  const byCode = Map.groupBy(debits, ({ reference }) => codesIn(reference)[0]);
  const ofAll = unpaidSets(linesIn(context, file)).flatMap((set) => byAmount.get(totalOf(set)) ?? []);
  return ({ record, intent }) => [
    ...new Set([...(byCode.get(record.id) ?? []), ...ofAll, ...(byAmount.get(intent.amountCents) ?? [])]),
  ];
}

export function listPayoutsForLine(
  context: Lifecycle,
  _: Caller,
  { line_id }: ActionInput<"list_payouts_for_line">,
): ActionOutput<"list_payouts_for_line"> | Refusal {
  const line = findLine(context, line_id);
  if (line instanceof Refusal) return line;
  const [near, codes] = [around(context, line), new Set(line.line?.payoutIds)];
  return {
    shown: near.filter(({ payout }) => codes.has(payout.record.id)).map(({ shown }) => shown),
    possible: near.filter(({ together }) => together).map(({ shown }) => shown),
  };
}

export function matchPayout(
  context: Lifecycle,
  caller: Caller,
  { line_id, intent_id }: ActionInput<"match_payout">,
): IntentResult | Refusal {
  return context.transact(() => {
    const line = findLine(context, line_id);
    if (line instanceof Refusal) return line;
    const { payout, together } = around(context, line).find((each) => each.payout.intent.id === intent_id) ?? {};
    if (!payout || !line.line?.payoutIds?.includes(payout.record.id)) {
      if (!together)
        return new Refusal(
          "WRONG_STATE",
          "That line cannot be this payout: it has another amount, or one of them is matched already.",
        );
      appendEntry(context, { type: "bank_line_marked", actor: caller.actor, line_id, intent_id, detail: "payout" });
      const day = sastDay(line.atMs);
      if (line.amountCents > 0) showPayouts(context, line, together);
      else showDebit(context, line, together, straysNear(context, day, day));
    }
    return showIntent(context, caller, loadIntent(context, intent_id));
  });
}

export function unmatchPayouts(
  context: Lifecycle,
  { actor }: Caller,
  { line_id }: ActionInput<"unmatch_payouts">,
): Record<string, never> | Refusal {
  return context.transact(() => {
    const line = findLine(context, line_id);
    if (line instanceof Refusal) return line;
    const payouts = line.line?.payoutIds?.flatMap((code) => filedUnder(context, code) ?? []);
    if (!line.line || !payouts) return {};
    const isReturn = line.amountCents > 0;
    if (!isReturn && payouts.some(({ record }) => record.status === "reversed"))
      return new Refusal("WRONG_STATE", "Another line is taken to be the return of one of these. Undo that first.");
    appendEntry(context, { type: "bank_line_marked", actor, line_id, detail: "ordinary" });
    unshowPayouts(context, line, payouts);
    return {};
  });
}

/** Undoes `showPayouts`. */
export function unshowPayouts(context: Lifecycle, line: MovementRow, payouts: Filed[]): void {
  const isReturn = line.amountCents > 0;
  for (const { record, intent } of payouts) {
    const amountCents = isReturn ? record.amountCents : intent.amountCents;
    const unseen = isLost(fileOf(context, intent)) ? "unknown" : "submitted";
    noteOwnRecord(context, { ...record, amountCents }, { status: isReturn ? "completed" : unseen });
    if (!isReturn) forgetSettlement(context, record);
    const movement = findMovement(context, record, isReturn);
    if (movement) deleteMovement(context, movement);
  }
  if (!isReturn) queryAgain(context, payouts);
  storeMovement(context, {
    ...line,
    type: isReturn ? "bank_credit" : "bank_debit",
    line: line.line && { ...line.line, payoutIds: undefined },
  });
}
