import type { InputOf } from "../../../core/contract/tools/catalog.ts";
import { maskFreeText } from "../../../core/privacy/masking.ts";
import { isoTime, SECOND_MS } from "../../../core/values/calendar.ts";
import {
  IN_FLIGHT_STATES,
  type IntentResult,
  type IntentState,
  isIn,
  limitOf,
  WAITING_STATES,
} from "../../../core/vocabulary/intent.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import { REASONS } from "../../../core/vocabulary/reason-codes.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { publicPayUrl } from "../kernel/connect-rails.ts";
import type { Caller } from "../kernel/services.ts";
import { isFromBeforeRestore } from "./blind-spots.ts";
import { isDated } from "./days.ts";
import { isBooked } from "./due.ts";
import { endsInFile } from "./kind.ts";
import { approvalsNeeded, lacksAllowance } from "./limits.ts";
import { showFate } from "./outcome.ts";
import { firstWaitEndsMs, keptOfLines, progressOf, waitsForRail, waitsUntilMs } from "./progress.ts";
import { railToAsk } from "./rail-of-intent.ts";
import { withoutCutNumbers } from "./references.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { findIntent, isDecidedWithGroup } from "./store.ts";
import { expireLapsedIntents } from "./transitions.ts";
import { waitForChange } from "./waiters.ts";

const ONLY_IF_ASKED = REASONS.INTENT_CLOSED.nextStep;

const NEXT_STEPS: Record<IntentState, string> = {
  pending_approval:
    "Nothing has been sent. Give approval_url to the user, then call get_intent with wait_seconds until a person has decided.",
  approved:
    "It is approved and has not been sent. Call execute_intent, or if this key cannot, ask the user to execute it at approval_url.",
  executing: "It is on its way to the rail. Call get_intent with wait_seconds. Do not propose it again.",
  unknown:
    "The rail gave no clear answer, so this may or may not have happened. Randgate is finding out. Call get_intent with wait_seconds. Do not propose it again.",
  executed:
    "It was carried out; see result. outcome says what the money has done so far, and get_intent shows what happens from here.",
  failed: `The rail did not carry it out; see detail. ${ONLY_IF_ASKED}`,
  rejected: `A person rejected it. ${ONLY_IF_ASKED}`,
  cancelled: `It was cancelled before it was sent. ${ONLY_IF_ASKED}`,
  expired: `It lapsed before it was sent. ${ONLY_IF_ASKED}`,
};
const ASK_AN_OPERATOR =
  "The rail has not shown whether this happened, and Randgate cannot safely resend it. Ask the user to check at the rail and have an operator settle it. Do not propose it again.";
const FAILED_LATER = `The rail accepted it, but it then failed at the bank, so the money did not arrive. ${ONLY_IF_ASKED}`;

const WAITS_FOR_RAIL =
  "The rail is not answering. What is unsent goes by itself when it does. Do not propose it again.";

const SCHEDULED = "It leaves by itself on preview.pay_on, and can be cancelled until then. Do not propose it again.";
const BY_FILE: Partial<Record<MoneyOutcome, string>> = {
  approved: REASONS.FILE_NEEDED.nextStep,
  scheduled: REASONS.FILE_NEEDED.nextStep,
  unknown:
    "Randgate was restored, and cannot know whether this went to the bank. It is paid only when a bank statement shows it. Do not propose it again.",
  on_its_way: "Its file has been downloaded. It is paid only when a bank statement shows it. Do not propose it again.",
};

export function placeInGroup({ batchId, row }: Intent): IntentResult["line"] {
  return batchId === null || row === null ? undefined : { batch_id: batchId, row };
}

/** The link only says where to look. Approving there takes an operator's credential. */
export function approvalUrl({ environment }: Lifecycle, { origin }: Caller, intent: Intent): string {
  return `${origin}/${environment}/intents/${intent.id}`;
}

export function timesOf({ createdAtMs, expiresAtMs }: Intent): Pick<IntentResult, "created_at" | "expires_at"> {
  return { created_at: isoTime(createdAtMs), expires_at: expiresAtMs === null ? null : isoTime(expiresAtMs) };
}

function senderOf(
  { permits }: Lifecycle,
  { proposerKeyId, kind, rail }: Intent,
  outcome: MoneyOutcome,
): IntentResult["sender"] {
  if (endsInFile({ kind, rail })) return "person";
  if (outcome === "scheduled") return "randgate";
  return proposerKeyId === null || permits.refuseIfLapsed(proposerKeyId, "destructive") ? "person" : "agent";
}

export function showIntent(
  context: Lifecycle,
  caller: Caller,
  intent: Intent,
  { replayed = false } = {},
): IntentResult {
  const { state, result } = intent;
  const isStuck = (): boolean =>
    context.clock() >= (intent.resendUntilMs ?? 0) || railToAsk(context, intent) instanceof Refusal;
  const needsOperator = state === "unknown" && isStuck();
  const fate = showFate(context, intent);
  const kind = context.kinds[intent.kind];
  const hasComeBack = state === "executed" && (fate.outcome === "failed" || fate.outcome === "returned");
  const ifCameBack = limitOf(intent.kind) === "money_out" ? FAILED_LATER : NEXT_STEPS.failed;
  const waitsOnRail = waitsForRail(context, intent);
  const keyId = intent.proposerKeyId ?? undefined;
  const waitMs = kind.is === "group" ? firstWaitEndsMs(context, intent) : waitsUntilMs(context, intent);
  const awaitsPerson = state === "pending_approval" && !isDecidedWithGroup(context, intent);
  return {
    intent_id: intent.id,
    operation: intent.kind,
    state,
    next_step:
      (needsOperator && ASK_AN_OPERATOR) ||
      (waitsOnRail && WAITS_FOR_RAIL) ||
      (intent.rail === "bank" && kind.is !== "local" && BY_FILE[fate.outcome]) ||
      (fate.outcome === "scheduled" && isDated(intent) && SCHEDULED) ||
      (hasComeBack ? ifCameBack : NEXT_STEPS[state]),
    preview: withoutCutNumbers(intent.preview, (text) => maskFreeText(text, context.known)),
    approval_url: approvalUrl(context, caller, intent),
    ...timesOf(intent),
    proposed_by: { key_id: keyId, name: intent.proposerName ?? context.permits.nameOf(keyId ?? "") ?? "" },
    approved_by: intent.approvers,
    approvals_needed: awaitsPerson ? approvalsNeeded(context, intent) : undefined,
    will_execute: isBooked(context, intent) || undefined,
    sender: isIn(WAITING_STATES, state) ? senderOf(context, intent, fate.outcome) : undefined,
    replayed,
    receipt: { seq: intent.receiptSeq, hash: intent.receiptHash },
    result: result ? { ...result, url: result.url && publicPayUrl(result.url, caller.origin) } : undefined,
    ...fate,
    needs_operator: needsOperator || undefined,
    waits_until: waitMs === undefined ? undefined : isoTime(waitMs),
    waits_for: waitsOnRail ? "rail" : undefined,
    is_from_before_restore: isFromBeforeRestore(context, intent) || undefined,
    needs_allowance: (awaitsPerson && lacksAllowance(intent)) || undefined,
    line: placeInGroup(intent),
    progress:
      kind.is === "group" ? keptOfLines(context, intent, "progress", () => progressOf(context, intent)) : undefined,
    ...kind.show?.(context, intent, caller.origin),
  };
}

export function getIntent(
  context: Lifecycle,
  caller: Caller,
  { intent_id }: { intent_id: string },
): IntentResult | Refusal {
  const intent = findIntent(context, caller, intent_id);
  return intent instanceof Refusal ? intent : showIntent(context, caller, intent);
}

/** Waits only while somebody other than the agent has the next move. */
export async function awaitIntent(
  context: Lifecycle,
  caller: Caller,
  input: InputOf<"get_intent">,
): Promise<IntentResult | Refusal> {
  const intent = getIntent(context, caller, input);
  if (intent instanceof Refusal || input.wait_seconds === 0) return intent;
  if (!isIn(["pending_approval", ...IN_FLIGHT_STATES], intent.state)) return intent;

  await waitForChange(context, intent.intent_id, input.wait_seconds * SECOND_MS);
  expireLapsedIntents(context);
  return context.permits.refuseIfLapsed(caller.keyId, "read") ?? getIntent(context, caller, input);
}
