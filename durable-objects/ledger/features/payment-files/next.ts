import { carriesDate } from "../../../../core/payouts/payment-file.ts";
import { displayDate, sastDay, sastTime } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { kept } from "../../kernel/kept.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import { railDigest } from "../../kernel/rails.ts";
import type { Caller } from "../../kernel/services.ts";
import { dayOf } from "../../lifecycle/days.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent, linesOf, loadIntent } from "../../lifecycle/store.ts";
import { ownBankAccount } from "../business/index.ts";
import { payableNow, refuseIfPayeeIsOff } from "../payouts/index.ts";
import { fileLayout } from "./store.ts";

// Which of a run's lines the next file would hold.

/** The run that a line is in, or else itself. */
export function findWhole(context: Lifecycle, caller: Caller, intentId: string): Intent | Refusal {
  const intent = findIntent(context, caller, intentId);
  if (intent instanceof Refusal) return intent;
  const whole = loadIntent(context, intent.batchId ?? intent.id);
  const hasFile = whole.rail === "bank" && context.kinds[whole.kind].is !== "local";
  return hasFile
    ? whole
    : new Refusal("WRONG_STATE", "This is not paid from the business's own bank, so it has no file.");
}

function approvedIn(context: Lifecycle, whole: Intent): Intent[] {
  const all = isGroup(context, whole)
    ? kept(context, whole.id, "approved", () => linesOf(context, whole.id, ["approved"]))
    : [whole];
  return all.filter((each) => each.state === "approved" && goesByFile(context, each));
}

export function refuseIfAccountChanged(
  context: Lifecycle,
  { id, rail, railDigest: digest }: Intent,
): Refusal | undefined {
  const message =
    "This was asked for from another of the business's accounts. Reject it, or withdraw its file, and ask for it again.";
  return rail !== "bank" || railDigest(context, ownBankAccount(context) ?? "") === digest
    ? undefined
    : new Refusal("RAIL_CHANGED", message, { intent_id: id });
}

/** What stops any file of it. */
export function refuseIfStopped(context: Lifecycle, whole: Intent): Refusal | undefined {
  return refuseIfFrozen(context) ?? refuseIfAccountChanged(context, whole);
}

export function refuseIfUnpayable(context: Lifecycle, { subjectId }: Intent): Refusal | undefined {
  const payee = payableNow(context, subjectId ?? "");
  return payee instanceof Refusal ? payee : undefined;
}

/** The lines of the earliest day, less those whose payee cannot be paid yet. Undefined if none waits. */
export function nextLines(context: Lifecycle, whole: Intent): { day: string; lines: Intent[] } | Refusal | undefined {
  const waiting = approvedIn(context, whole);
  const stopped = waiting.length > 0 && refuseIfStopped(context, whole);
  if (stopped) return stopped;
  const ready = waiting.filter((line) => !refuseIfUnpayable(context, line));
  const [day] = ready.map((line) => dayOf(context, line)).toSorted();
  if (day === undefined) return waiting[0] && whyNotReady(context, waiting[0]);
  return refuseIfUndated(context, day) ?? { day, lines: ready.filter((line) => dayOf(context, line) === day) };
}

/** A bank pays a file with no date as soon as it has it. */
export function refuseIfUndated(context: Lifecycle, day: string): Refusal | undefined {
  return day > sastDay(context.clock()) && !carriesDate(fileLayout(context))
    ? new Refusal("WRONG_STATE", `Your bank's file has no date in it, so this one is due on ${displayDate(day)}.`)
    : undefined;
}

function whyNotReady(context: Lifecycle, line: Intent): Refusal {
  const isOff = refuseIfPayeeIsOff(context, line, "What is for them goes in no file.");
  if (isOff) return isOff;
  const { code, message, details } = refuseIfUnpayable(context, line) ?? new Refusal("WRONG_STATE");
  if (code === "NOT_FOUND") return new Refusal("PAYEE_COOLING_OFF", "Its new payees are being added.");
  const wait =
    details.retry_at && `A new account has to wait, so the file is ready at ${sastTime(Date.parse(details.retry_at))}.`;
  return new Refusal(code, wait ?? message, details);
}
