import type { ActionInput, ActionOutput } from "../../../core/contract/operator/actions.ts";
import { RECHECK_FOR_DAYS } from "../../../core/contract/operator/intents.ts";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import type { IntentResult } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { type Caller, SYSTEM } from "../kernel/services.ts";
import { conclude, isConclusive } from "./conclude.ts";
import { readOf } from "./due.ts";
import { type Outcome, railKindOf } from "./kind.ts";
import { attemptOf, railToAsk } from "./rail-of-intent.ts";
import { admitDoubt } from "./recover.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { findIntent, loadIntent, lockKey } from "./store.ts";
import { moveIntent, refuseUnlessIn } from "./transitions.ts";
import { showIntent } from "./view.ts";

/** An operator, having checked at the rail, says what happened. */
export async function settleIntent(
  context: Lifecycle,
  operator: Caller,
  input: ActionInput<"settle_intent">,
): Promise<IntentResult | Refusal> {
  const found = findIntent(context, operator, input.intent_id);
  if (found instanceof Refusal) return found;
  return context.locks.run(lockKey(found), async () => {
    const intent = admitDoubt(context, loadIntent(context, found.id));
    const settled =
      refuseUnlessIn(["unknown"], intent) ??
      (await settleByRail(context, intent, input.record_id)) ??
      context.permits.refuseIfRemoved(operator) ??
      context.transact(() => settleByWord(context, operator, intent, input));
    return settled instanceof Refusal ? settled : showIntent(context, operator, settled);
  });
}

/** Each is asked of the rail first, like one by itself. Those that are no longer unknown are left as they are. */
export async function settleIntents(
  context: Lifecycle,
  operator: Caller,
  { intent_ids, ...finding }: ActionInput<"settle_intents">,
): Promise<ActionOutput<"settle_intents"> | Refusal> {
  const refusal = intent_ids
    .map((id) => findIntent(context, operator, id))
    .map((found) => (found instanceof Refusal ? found : refuseIfLinkIsClaimed(context, found, finding.outcome)))
    .find(Boolean);
  if (refusal) return refusal;
  for (const [done, intent_id] of intent_ids.entries()) {
    const settled = await settleIntent(context, operator, { ...finding, intent_id });
    if (settled instanceof Refusal && settled.code === "RAIL_UNAVAILABLE") {
      const message = `The rail stopped answering after ${done} of ${intent_ids.length}. Settle the rest when it is back.`;
      return new Refusal(settled.code, message);
    }
  }
  return { items: intent_ids.map((intent_id) => ({ intent_id, state: loadIntent(context, intent_id).state })) };
}

function refuseIfLinkIsClaimed(
  context: Lifecycle,
  intent: Intent,
  outcome: "executed" | "failed",
): Refusal | undefined {
  const kind = context.kinds[intent.kind];
  if (kind.is !== "rail" || !kind.handsOutLink || outcome !== "executed") return undefined;
  const message =
    "A pay link or a mandate has happened only if the rail supplies its link. Give a mandate's id on its own page, or record that it did not happen: nobody was given a link.";
  return new Refusal("INVALID_ARGUMENT", message, { field: "outcome" });
}

/** Undefined where the rail has no record that decides it, or is no longer the rail that was used. */
async function settleByRail(
  context: Lifecycle,
  intent: Intent,
  recordId?: string,
): Promise<Intent | Refusal | undefined> {
  const rail = railToAsk(context, intent);
  if (rail instanceof Refusal) return undefined;
  const outcome = await railKindOf(context, intent).find(context, rail, attemptOf(context, intent), recordId);
  if (outcome.outcome === "unasked") return new Refusal("RAIL_UNAVAILABLE", outcome.message);
  if (!isConclusive(outcome)) return undefined;
  // A proposal that repeats it looks for its record too, and without its lock.
  const latest = loadIntent(context, intent.id);
  if (latest.receiptSeq !== intent.receiptSeq) return latest;
  return context.transact(() => conclude(context, latest, `rail:${rail.name}`, outcome));
}

function settleByWord(
  context: Lifecycle,
  { actor, signedSeq }: Caller,
  intent: Intent,
  input: ActionInput<"settle_intent">,
): Intent | Refusal {
  const refusal = refuseIfLinkIsClaimed(context, intent, input.outcome);
  if (refusal) return refusal;
  if (!railKindOf(context, intent).handsOutLink) keepRechecking(context, intent);
  const note = `Settled by an operator. ${input.note ?? ""}`;
  const { payment_id, payee, mandate_id } = intent.preview;
  const outcome: Outcome =
    input.outcome === "executed"
      ? { outcome: "executed", result: { payment_id, payee_id: payee?.payee_id, mandate_id } }
      : { outcome: "failed", message: note };
  return conclude(context, intent, actor, outcome, { detail: note, signed_seq: signedSeq });
}

export function keepRechecking(context: Lifecycle, intent: Intent): void {
  context.schedule.add(readOf("recheck_settlement", intent), context.clock() + MINUTE_MS);
}

/** A record that turns up later overrules an operator or a refusal, so that limits and duplicates go by the truth. */
export function recheckSettlement(context: Lifecycle, intentId: string): Promise<boolean> {
  return context.locks.run(lockKey(loadIntent(context, intentId)), async () => {
    const intent = loadIntent(context, intentId);
    if (intent.recordId !== null) return true;
    const settled = await settleByRail(context, intent);
    if (settled) return !(settled instanceof Refusal);
    if (context.clock() <= attemptOf(context, intent).firstSentAtMs + RECHECK_FOR_DAYS * DAY_MS) return false;
    context.transact(() => releaseWriteOff(context, loadIntent(context, intentId)));
    return true;
  });
}

function releaseWriteOff(context: Lifecycle, intent: Intent): void {
  if (!intent.isWrittenOff) return;
  const detail = `${intent.detail} The rail showed no record of it in ${RECHECK_FOR_DAYS} days.`;
  moveIntent(
    context,
    intent,
    { state: "failed", isWrittenOff: false },
    { type: "intent_failed", actor: SYSTEM, detail },
  );
}
