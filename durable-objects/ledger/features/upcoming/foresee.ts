import { eq } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { DAY_MS, sastDay } from "../../../../core/values/calendar.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { type AnyRail } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import { type Kernel, SYSTEM } from "../../kernel/services.ts";
import { dueAtMs } from "../../lifecycle/days.ts";
import { goesByFile } from "../../lifecycle/kind.ts";
import { refuseIfOverLimit } from "../../lifecycle/limits.ts";
import { isStranded } from "../../lifecycle/progress.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsAbout, loadIntent, stillWaiting, waitingIntents } from "../../lifecycle/store.ts";
import { filedAhead, refuseIfAccountChanged } from "../payment-files/index.ts";
import { payableNow, shortByCents, waitingToLeave } from "../payouts/index.ts";

// On the day before, and when its payee or the paying account changes, the owner is told of what would stop a payout, while there is
// time to put it right. They are also told of a payout that they have tried to stop, and whose file the bank may have.

export const FORESEE = "foresee_day";

export const FORESEE_PAYEE = "foresee_payee";

export const FORESEE_ACCOUNT = "foresee_account";

export const FORESEE_FREEZE = "foresee_freeze";

export function bookForesight(context: Kernel, entry: AuditEntry): void {
  const { type, operation, intent_id = "", payee_id, policy, preview_digest } = entry;
  const book = (task: string, subject: string | undefined, atMs = 0): void => {
    if (subject) context.schedule.add({ task, subject, lane: FORESEE }, Math.max(context.clock(), atMs));
  };
  if (type === "policy_changed" && policy?.frozen) book(FORESEE_FREEZE, type);
  if (type === "business_changed" && preview_digest) book(FORESEE_ACCOUNT, type);
  if (type === "payee_disabled" || type === "payee_erased") book(FORESEE_PAYEE, payee_id);
  if (type === "intent_executed" && operation === "add_payee")
    book(FORESEE_PAYEE, loadIntent(context, intent_id).preview.replaces?.payee_id);
  if (type === "intent_approved" && operation === "create_payout") {
    const intent = loadIntent(context, intent_id);
    book(FORESEE, intent.preview.pay_on, dueAtMs(intent) - DAY_MS);
  }
}

function warn(context: Lifecycle, { id, state, preview }: Intent, detail: string | undefined): void {
  if (detail)
    appendEntry(context, {
      type: state === "executed" ? "file_unstopped" : "payout_at_risk",
      actor: SYSTEM,
      intent_id: id,
      amount_zar: preview.amount_zar,
      detail,
    });
}

/** No send is tried that would find this out, and Home would go on asking for its file. */
function hasLostItsFile(context: Lifecycle, payout: Intent): boolean {
  return goesByFile(context, payout) && isStranded(context, payout);
}

export async function foreseePayee(context: Lifecycle, payeeId: string): Promise<boolean> {
  context.transact(() => {
    for (const payout of intentsAbout(context, payeeId))
      if (payout.state === "approved" && (dueAtMs(payout) > context.clock() || hasLostItsFile(context, payout)))
        warn(context, payout, whyNot(context, payout));
    const payee = payableNow(context, payeeId);
    if (payee instanceof Refusal)
      for (const payout of filedAhead(context)) if (payout.subjectId === payeeId) warn(context, payout, payee.message);
  });
  return true;
}

export async function foreseeFreeze(context: Lifecycle): Promise<boolean> {
  context.transact(() => {
    if (refuseIfFrozen(context))
      for (const payout of filedAhead(context)) warn(context, payout, "Randgate was frozen.");
  });
  return true;
}

export async function foreseeAccount(context: Lifecycle): Promise<boolean> {
  context.transact(() => {
    for (const payout of waitingToLeave(context))
      if (payout.state === "approved") warn(context, payout, refuseIfAccountChanged(context, payout)?.message);
  });
  return true;
}

function whyNot(context: Lifecycle, payout: Intent): string | undefined {
  const payee = payableNow(context, payout.subjectId ?? "", dueAtMs(payout));
  // A run's new payee may not have been added yet.
  const ofPayee = payee instanceof Refusal && payee.code !== "NOT_FOUND" ? payee : undefined;
  return (
    refuseIfFrozen(context) ??
    refuseIfAccountChanged(context, payout) ??
    ofPayee ??
    refuseIfOverLimit(context, payout)
  )?.message;
}

export async function foresee(context: Lifecycle, day: string): Promise<boolean> {
  if (day <= sastDay(context.clock())) return true;
  const due = waitingIntents(context, eq(intents.kind, "create_payout")).filter(
    ({ state, preview }) => state === "approved" && preview.pay_on === day,
  );
  for (const [rail, payouts] of Map.groupBy(due, (payout) => payout.rail as AnyRail)) {
    const shortCents = await shortByCents(context, rail, day);
    const ifShort =
      shortCents > 0 ? `The float is ${displayRands(shortCents)} short of what leaves by then. Top it up.` : undefined;
    context.transact(() => {
      for (const payout of stillWaiting(context, payouts))
        if (payout.state === "approved") warn(context, payout, whyNot(context, payout) ?? ifShort);
    });
  }
  return true;
}
