import type { ActionInput } from "../../../core/contract/operator/actions.ts";
import { STANDING_APPROVAL } from "../../../core/policy/policy.ts";
import type { IntentResult } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { type Caller, SYSTEM } from "../kernel/services.ts";
import { previewDigest } from "./changes.ts";
import { isDated } from "./days.ts";
import { bookSend, sendOf } from "./due.ts";
import { groupNoun, refuseIfGroupIsBehind } from "./groups.ts";
import { endsInFile } from "./kind.ts";
import { approvalsNeeded, lacksAllowance } from "./limits.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { findIntent, stillWaiting, waitingIntents } from "./store.ts";
import { moveIntent, refuseUnlessIn } from "./transitions.ts";
import { showIntent } from "./view.ts";

/** `billedBy` is the request whose approval an invoice's link goes under. */
export type Approver = Pick<Caller, "actor" | "signedSeq"> & { billedBy?: string };

export function approve(
  context: Lifecycle,
  intent: Intent,
  { actor, signedSeq, billedBy }: Approver,
  execute = false,
): Intent {
  const approvers = [...new Set([...intent.approvers, actor])];
  const allowance_zar = intent.allowedBy === actor ? intent.preview.amount_zar : undefined;
  const event = {
    actor,
    signed_seq: signedSeq,
    billed_by: billedBy,
    preview_digest: previewDigest(context, intent),
    allowance_zar,
  };
  const given = { approvers, allowedBy: intent.allowedBy, executeFor: null };
  if (approvers.length < approvalsNeeded(context, intent)) {
    return moveIntent(
      context,
      intent,
      { ...given, state: "pending_approval" },
      { ...event, type: "intent_part_approved" },
    );
  }
  // Nobody is there to execute it on a later day, and a file is as far as Randgate goes by itself.
  const needsNoExecutor = isDated(intent) || endsInFile(intent);
  const goes = execute || (needsNoExecutor && actor !== STANDING_APPROVAL);
  // Left to the alarm, so that sending depends neither on the browser nor on one request's allowance.
  if (goes) bookSend(context, intent);
  // Only the last approver decides this, so that a plain approval sends nothing else.
  const executeFor = goes ? actor : null;
  const changes = { ...given, state: "approved", approvedAtMs: context.clock(), executeFor } as const;
  return moveIntent(context, intent, changes, { ...event, type: "intent_approved" });
}

function refuseToApprove(context: Lifecycle, { actor }: Caller, intent: Intent): Refusal | undefined {
  // An owner who has approved may still allow it, or nobody could once the owner who did has been removed.
  const hasNothingToAdd = intent.approvers.includes(actor) && !lacksAllowance(intent);
  const needsAnother = hasNothingToAdd && intent.approvers.length < approvalsNeeded(context, intent);
  const message = "You have already approved this. It needs a second person.";
  return (
    refuseUnlessIn(["pending_approval"], intent) ??
    (needsAnother ? new Refusal("WRONG_STATE", message, { intent_id: intent.id }) : undefined) ??
    refuseIfGroupIsBehind(context, intent, "Approve")
  );
}

export function allowable(context: Lifecycle, operator: Caller, intentId: string): Intent | Refusal {
  const intent = findIntent(context, operator, intentId);
  if (intent instanceof Refusal) return intent;
  const needsNone = new Refusal("WRONG_STATE", "This does not wait for an allowance.");
  return refuseToApprove(context, operator, intent) ?? (lacksAllowance(intent) ? intent : needsNone);
}

/** An act of its own, so that approving everything in the inbox never lifts a limit. */
export function grantAllowance(
  context: Lifecycle,
  owner: Caller,
  { intent_id, execute }: ActionInput<"grant_allowance">,
): Record<string, never> | Refusal {
  return context.transact(() => {
    const intent = allowable(context, owner, intent_id);
    if (intent instanceof Refusal) return intent;
    approve(context, { ...intent, allowedBy: owner.actor }, owner, execute);
    return {};
  });
}

/** All of them, or the reason against the first that this operator cannot approve. */
export function approvable(context: Lifecycle, operator: Caller, intentIds: string[]): Intent[] | Refusal {
  const intents: Intent[] = [];
  for (const intentId of intentIds) {
    const intent = findIntent(context, operator, intentId);
    if (intent instanceof Refusal) return intent;
    const refusal = refuseToApprove(context, operator, intent);
    if (refusal) return refusal;
    if (lacksAllowance(intent)) {
      const message = `This ${groupNoun(context, intent)} is over the limits. An owner can allow it once, on its own page.`;
      return new Refusal("NOT_PERMITTED", message, { intent_id: intent.id });
    }
    intents.push(intent);
  }
  return intents;
}

export function approveIntents(
  context: Lifecycle,
  operator: Caller,
  input: ActionInput<"approve_intents">,
): Record<string, never> | Refusal {
  return context.transact(() => {
    const intents = approvable(context, operator, input.intent_ids);
    if (intents instanceof Refusal) return intents;
    for (const intent of intents) approve(context, intent, operator, input.execute);
    return {};
  });
}

export function approveIntent(
  context: Lifecycle,
  operator: Caller,
  { intent_id }: ActionInput<"approve_intent">,
): IntentResult | Refusal {
  const outcome = approveIntents(context, operator, { intent_ids: [intent_id], execute: false });
  const intent = outcome instanceof Refusal ? outcome : findIntent(context, operator, intent_id);
  return intent instanceof Refusal ? intent : showIntent(context, operator, intent);
}

export function withdrawApproval(
  context: Lifecycle,
  intent: Intent,
  withdrawn: string[],
  event: { actor: string; detail: string },
): Intent {
  // Or a line would leave with its group as soon as it was approved again.
  context.schedule.drop(sendOf(intent));
  const changes = {
    state: "pending_approval",
    approvers: intent.approvers.filter((each) => !withdrawn.includes(each)),
    approvedAtMs: null,
    executeFor: null,
  } as const;
  return moveIntent(context, intent, changes, { ...event, type: "approval_withdrawn" });
}

export function withdrawApprovalsOf(context: Lifecycle, actor: string, approver: string): void {
  for (const intent of stillWaiting(context, waitingIntents(context))) {
    if (!intent.approvers.includes(approver)) continue;
    withdrawApproval(context, intent, [approver], { actor, detail: "Its approver was removed." });
  }
}

/** A standing approval is no use to a key that cannot execute: nobody would send its request, or hear of it. */
export function withdrawUnusableApprovals(context: Lifecycle): void {
  for (const intent of stillWaiting(context, waitingIntents(context))) {
    if (!intent.approvers.includes(STANDING_APPROVAL) || canExecute(context, intent.proposerKeyId)) continue;
    const event = { actor: SYSTEM, detail: "The agent can no longer send it, so it waits for a person." };
    withdrawApproval(context, intent, [STANDING_APPROVAL], event);
  }
}

export function canExecute(context: Lifecycle, keyId: string | null | undefined): boolean {
  return context.permits.refuseIfLapsed(keyId, "destructive") === undefined;
}
