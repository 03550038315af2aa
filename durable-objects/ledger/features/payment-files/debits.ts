import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { sastDay, sastPeriod } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import type { IntentResult } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller } from "../../kernel/services.ts";
import { conclude } from "../../lifecycle/conclude.ts";
import { noteOwnRecord } from "../../lifecycle/own-records.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { forgetSettlement } from "../../records/sightings.ts";
import { deleteMovement, findMovement, movementsDuring, type MovementRow, storeMovement } from "../books/index.ts";
import { findLine } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import { queryAgain } from "./missing.ts";
import type { FileRow } from "./schema.ts";
import { type Filed, filedUnder, filesDated, linesIn, outline } from "./store.ts";

// A statement's line that shows payouts is counted as those, each with its payee, and not by itself.

// How long after its file's day a person may still say that a line is a payout.
const MATCHED_WITHIN_DAYS = 60;
const EARLY_BY_DAYS = 4;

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

/** Whether a line of this sign could be what happens to it next. */
export function canShow(amountCents: number, { status }: Filed["record"]): boolean {
  return amountCents > 0 ? status === "completed" : status === "submitted" || status === "cancelled";
}

function around(context: Lifecycle, line: MovementRow): { payout: Filed; shown: ReturnType<typeof outline> }[] {
  const day = sastDay(line.atMs);
  return filesDated(context, addDays(day, -MATCHED_WITHIN_DAYS), addDays(day, MATCHED_WITHIN_DAYS)).flatMap((file) =>
    linesIn(context, file).map((payout) => ({ payout, shown: outline(payout, file) })),
  );
}

function couldBe({ type, amountCents, reference }: MovementRow, { record }: Filed): boolean {
  const isLike =
    record.amountCents === Math.abs(amountCents) || (amountCents < 0 && reference.toUpperCase().includes(record.id));
  return (type === "bank_debit" || type === "bank_credit") && isLike && canShow(amountCents, record);
}

/** Gives the debits that could be a line of this file. One paid by hand may have gone a few days early. */
export function possibleDebits(context: Lifecycle, { day }: FileRow): (payout: Filed) => MovementRow[] {
  const period = sastPeriod({ from: addDays(day, -EARLY_BY_DAYS), to: addDays(day, MATCHED_WITHIN_DAYS) });
  const debits = movementsDuring(context, period)
    .filter(({ type }) => type === "bank_debit")
    .toArray();
  const byAmount = Map.groupBy(debits, ({ amountCents }) => -amountCents);
  const byCode = Map.groupBy(debits, ({ reference }) => codesIn(reference)[0]);
  return ({ record, intent }) => [
    ...new Set([...(byCode.get(record.id) ?? []), ...(byAmount.get(intent.amountCents) ?? [])]),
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
    possible: near.filter(({ payout }) => couldBe(line, payout)).map(({ shown }) => shown),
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
    const payout = around(context, line).find((each) => each.payout.intent.id === intent_id)?.payout;
    if (!payout || !line.line?.payoutIds?.includes(payout.record.id)) {
      if (!payout || !couldBe(line, payout))
        return new Refusal(
          "WRONG_STATE",
          "That line cannot be this payout: it has another amount, or one of them is matched already.",
        );
      appendEntry(context, { type: "bank_line_marked", actor: caller.actor, line_id, intent_id, detail: "payout" });
      showPayouts(context, line, [payout]);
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
    for (const { record, intent } of payouts) {
      const amountCents = isReturn ? record.amountCents : intent.amountCents;
      noteOwnRecord(context, { ...record, amountCents }, { status: isReturn ? "completed" : "submitted" });
      if (!isReturn) forgetSettlement(context, record);
      const movement = findMovement(context, record, isReturn);
      if (movement) deleteMovement(context, movement);
    }
    if (!isReturn) queryAgain(context, payouts);
    storeMovement(context, {
      ...line,
      type: isReturn ? "bank_credit" : "bank_debit",
      line: { ...line.line, payoutIds: undefined },
    });
    return {};
  });
}
