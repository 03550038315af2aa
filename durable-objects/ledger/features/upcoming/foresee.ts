import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { DAY_MS, sastDay } from "../../../../core/values/calendar.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { type AnyRail, PAYOUT_RAILS } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import { type Kernel, SYSTEM } from "../../kernel/services.ts";
import { dueAtMs } from "../../lifecycle/days.ts";
import { refuseIfOverLimit } from "../../lifecycle/limits.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsAbout, loadIntent, waitingIntents } from "../../lifecycle/store.ts";
import { payableNow, shortByCents } from "../payouts/index.ts";

// On the day before, and when its payee changes, the owner is told of what would stop a payout, while there is time to put it right.

export const FORESEE = "foresee_day";

export const FORESEE_PAYEE = "foresee_payee";

export function bookForesight(context: Kernel, { type, operation, intent_id = "", payee_id }: AuditEntry): void {
  const book = (task: string, subject: string | undefined, atMs = 0): void => {
    if (subject) context.schedule.add({ task, subject, lane: FORESEE }, Math.max(context.clock(), atMs));
  };
  if (type === "payee_disabled" || type === "payee_erased") book(FORESEE_PAYEE, payee_id);
  if (type === "intent_executed" && operation === "add_payee")
    book(FORESEE_PAYEE, loadIntent(context, intent_id).preview.replaces?.payee_id);
  if (type === "intent_approved" && operation === "create_payout") {
    const intent = loadIntent(context, intent_id);
    book(FORESEE, intent.preview.pay_on, dueAtMs(intent) - DAY_MS);
  }
}

function warn(context: Lifecycle, { id, preview }: Intent, detail: string | undefined): void {
  if (detail)
    appendEntry(context, {
      type: "payout_at_risk",
      actor: SYSTEM,
      intent_id: id,
      amount_zar: preview.amount_zar,
      detail,
    });
}

export async function foreseePayee(context: Lifecycle, payeeId: string): Promise<boolean> {
  context.transact(() => {
    for (const payout of intentsAbout(context, payeeId))
      if (payout.state === "approved" && dueAtMs(payout) > context.clock())
        warn(context, payout, whyNot(context, payout));
  });
  return true;
}

function whyNot(context: Lifecycle, payout: Intent): string | undefined {
  const payee = payableNow(context, payout.subjectId ?? "", dueAtMs(payout));
  // A run's new payee may not have been added yet.
  const ofPayee = payee instanceof Refusal && payee.code !== "NOT_FOUND" ? payee : undefined;
  return (refuseIfFrozen(context) ?? ofPayee ?? refuseIfOverLimit(context, payout))?.message;
}

export async function foresee(context: Lifecycle, day: string): Promise<boolean> {
  if (day <= sastDay(context.clock())) return true;
  const dueOn = (rail: AnyRail): Intent[] =>
    waitingIntents(context).filter(
      (each) =>
        each.kind === "create_payout" && each.state === "approved" && each.rail === rail && each.preview.pay_on === day,
    );
  for (const rail of PAYOUT_RAILS.filter((each) => dueOn(each).length > 0)) {
    const shortCents = await shortByCents(context, rail, day);
    const ifShort =
      shortCents > 0 ? `The float is ${displayRands(shortCents)} short of what leaves by then. Top it up.` : undefined;
    context.transact(() => {
      for (const payout of dueOn(rail)) warn(context, payout, whyNot(context, payout) ?? ifShort);
    });
  }
  return true;
}
