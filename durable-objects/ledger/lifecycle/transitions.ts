import { eq } from "drizzle-orm";
import type { AuditEvent } from "../../../core/audit/entry.ts";
import { nextUtcDayMs } from "../../../core/values/calendar.ts";
import { CLOSED_STATES, type IntentState, isIn, OPEN_STATES, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { refuseIfOutOfRows, unlessRefused } from "../kernel/quota.ts";
import { SYSTEM } from "../kernel/services.ts";
import { type Move, recordMove } from "./changes.ts";
import { groupKindOf, isGroup } from "./kind.ts";
import { forgetSoonestLapse, soonestLapseMs } from "./lapses.ts";
import { type Intent, intents } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { intentsAbout, linesOf, loadIntent, lockKey, stillWaiting, waitingIntents } from "./store.ts";
import { wakeWaiters } from "./waiters.ts";

export function refuseUnlessIn(states: readonly IntentState[], { id, state }: Intent): Refusal | undefined {
  if (isIn(states, state)) return undefined;
  const code = isIn(CLOSED_STATES, state) ? "INTENT_CLOSED" : "WRONG_STATE";
  return new Refusal(code, `The intent's state is ${state}.`, { intent_id: id, state });
}

/** Changes an intent, and with it its lines or its group. */
export function moveIntent(context: Lifecycle, intent: Intent, changes: Move, event: AuditEvent): Intent {
  const moved = recordMove(context, intent, changes, event);
  if (moved.state === intent.state) return moved;
  wakeWaiters(context, intent.id);
  if (isGroup(context, moved) && isIn([...WAITING_STATES, ...CLOSED_STATES], moved.state))
    leadLines(context, moved, event);
  if (moved.batchId !== null && !isIn(OPEN_STATES, moved.state))
    followLine(context, moved, loadIntent(context, moved.batchId));
  return moved;
}

/** A group's lines share its approval and its withdrawal. */
function leadLines(context: Lifecycle, group: Intent, { type, actor, signed_seq, detail }: AuditEvent): void {
  const { state, approvers, approvedAtMs, allowedBy } = group;
  for (const line of stillWaiting(context, linesOf(context, group.id, WAITING_STATES))) {
    if (line.state !== state)
      moveIntent(context, line, { state, approvers, approvedAtMs, allowedBy }, { type, actor, signed_seq, detail });
  }
}

/** A group ends with its last line, and ends again if the rail overrules an operator about one. */
function followLine(context: Lifecycle, line: Intent, before: Intent): void {
  if (isIn(CLOSED_STATES, before.state)) return;
  const { lineKind, words } = groupKindOf(context, before);
  if (line.kind !== lineKind && line.state !== "executed") {
    const event = { type: "intent_cancelled", actor: SYSTEM, detail: words.unprepared } as const;
    for (const dependent of stillWaiting(context, intentsAbout(context, lockKey(line)))) {
      moveIntent(context, dependent, { state: "cancelled" }, event);
    }
  }
  const group = loadIntent(context, before.id);
  if (isIn(CLOSED_STATES, group.state) || linesOf(context, group.id, OPEN_STATES, 1).length > 0) return;
  const hasDoneAny = linesOf(context, group.id, ["executed"]).some(({ kind }) => kind === lineKind);
  const unsent = line.state === "rejected" || line.state === "expired" ? line.state : "cancelled";
  const sent = hasDoneAny ? "executed" : "failed";
  const state = isIn(WAITING_STATES, group.state) ? unsent : sent;
  if (state === group.state) return;
  const detail = hasDoneAny ? undefined : words.nothingDone;
  moveIntent(context, group, { state }, { type: `intent_${state}`, actor: SYSTEM, detail });
}

/** Runs before every decision as well as on the alarm, which may ring late. */
export function expireLapsedIntents(context: Lifecycle, mayGoOn = (): boolean => true): void {
  if (context.clock() < soonestLapseMs(context)) return;
  for (const intent of stillWaiting(context, waitingIntents(context, undefined, context.clock()))) {
    if (!mayGoOn()) return;
    context.transact(() =>
      moveIntent(context, intent, { state: "expired" }, { type: "intent_expired", actor: SYSTEM }),
    );
  }
  forgetSoonestLapse(context);
}

/** For reading and stopping. If any are left there are no rows for a decision either, so none is made on them. */
export function expireWhileRowsLast(context: Lifecycle): void {
  const hasRows = (): boolean => !refuseIfOutOfRows(context, "routine");
  if (hasRows()) unlessRefused(() => expireLapsedIntents(context, hasRows));
}

/** When the alarm must ring for that. */
export function nextExpiryMs(context: Lifecycle): number {
  return Math.max(soonestLapseMs(context), refuseIfOutOfRows(context, "routine") ? nextUtcDayMs(context.clock()) : 0);
}

export function cancelIntentsOfKey(context: Lifecycle, actor: string, keyId: string): void {
  for (const intent of stillWaiting(context, waitingIntents(context, eq(intents.proposerKeyId, keyId)))) {
    const detail = "The key that proposed it was revoked.";
    moveIntent(context, intent, { state: "cancelled" }, { type: "intent_cancelled", actor, detail });
  }
}
