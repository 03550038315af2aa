import type { AuditEntry, AuditType } from "../../../core/audit/entry.ts";
import { isIn, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import { SYSTEM } from "../kernel/services.ts";
import type { Sighting } from "../records/sightings.ts";
import { recordOf } from "../records/store.ts";
import { amendIntent, overwriteIntent } from "./changes.ts";
import { conclude } from "./conclude.ts";
import { recoveryOf, sendOf } from "./due.ts";
import { actOf, goesByFile, isGroup } from "./kind.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { intentsWithNonce, linesOf, loadIntent, selectIntent } from "./store.ts";
import { moveIntent } from "./transitions.ts";

/** Something that must outlive a restore. The witness is told of it before any reply or send leaves. */
export interface Lasting<Fact = unknown> {
  on: AuditType;
  /** It is only a help, so it goes with the next that must, and costs no row of its own. */
  canWait?: true;
  /** Kept as JSON outside the Ledger, so any personal data in them must be masked or sealed. */
  factsOf(context: Lifecycle, entry: AuditEntry): Fact[];
  /** Makes it so again, in a Ledger that may lack what it is about, or have it already. It must loosen nothing. */
  recall(context: Lifecycle, fact: Fact): void;
}

export const RECALLER = { actor: SYSTEM, origin: "" };

/** For a change whose entry says enough to make it again. */
export function lasting(on: AuditType, recall: Lasting<AuditEntry>["recall"]): Lasting<AuditEntry> {
  return { on, factsOf: (_, entry) => [entry], recall };
}

/** What was closed does not wait for approval again, since another may have been sent in its place. */
export function lastingEnd(state: "rejected" | "cancelled" | "expired"): Lasting<AuditEntry> {
  const type = `intent_${state}` as const;
  return lasting(type, (context, { intent_id = "", detail }) => {
    const intent = selectIntent(context, intent_id);
    if (intent && isIn(WAITING_STATES, intent.state))
      moveIntent(context, intent, { state }, { type, actor: SYSTEM, detail });
  });
}

const SENT = "This was sent after the point to which Randgate was restored.";
const FILED = "This was in a file that was downloaded after the point to which Randgate was restored.";
const UNSENT =
  "This had not been carried out, or was undone, when Randgate was restored. Ask for it again if it is still wanted.";

interface Send {
  intent: Intent;
  /** Only where no provider could be asked for it again. */
  record?: Sighting;
}

function asSend(context: Lifecycle, intent: Intent): Send {
  const stored = goesByFile(context, intent) ? recordOf(context, intent) : undefined;
  const record = stored && { type: stored.type, id: stored.id, status: stored.status, amountCents: stored.amountCents };
  return { intent: { ...intent, sealed: null }, record };
}

/** A group comes with all its lines, so that none is missing from what it shows. */
export const lastingSends: Lasting<Send> = {
  on: "intent_executing",
  factsOf(context, { intent_id = "" }) {
    const intent = loadIntent(context, intent_id);
    if (context.kinds[intent.kind].is === "local") return [];
    const lines = isGroup(context, intent) ? linesOf(context, intent.id) : [];
    return [intent, ...lines].map((each) => asSend(context, each));
  },
  recall: recallSend,
};

/** What was sent comes back as unknown, for its rail to say, and is never resent. */
export function recallSend(context: Lifecycle, { intent, record }: Send, detail = record ? FILED : SENT): void {
  const { firstSentAtMs } = intent;
  const [known, [holder]] = [selectIntent(context, intent.id), intentsWithNonce(context, intent.nonce)];
  const group = intent.batchId === null ? undefined : selectIntent(context, intent.batchId);
  const blank = { executeFor: null, result: null, recordId: null, isWrittenOff: false };
  if (firstSentAtMs === null || !["rail", "file"].includes(context.kinds[intent.kind].is)) {
    const unsent = { ...intent, ...blank, state: "cancelled", firstSentAtMs: null, executedAtMs: null } as const;
    if (!known && !holder && (group || intent.batchId === null)) overwriteIntent(context, undefined, unsent, UNSENT);
    return;
  }
  if (holder && holder.firstSentAtMs !== null) return;
  if (holder && holder.id !== intent.id) giveUpNonce(context, holder);
  const isGroupInStep = group?.state === "executing" || (record && group?.state === "executed");
  if (group && !isGroupInStep) overwriteIntent(context, group, { ...group, state: "executing" }, detail);

  const sent = {
    ...intent,
    batchId: group?.id ?? null,
    // It is charged to the day on which it left.
    executedAtMs: firstSentAtMs,
    resendUntilMs: firstSentAtMs,
  };
  const recalled = overwriteIntent(context, known, { ...sent, ...blank, state: "unknown" }, detail);
  // What else a duplicate check goes by. A line may have come back with its group, as cancelled and without that.
  if (!known || known.state === "cancelled") actOf(context, recalled)?.onProposed?.(context, recalled);
  context.schedule.drop(sendOf(recalled));
  if (record && intent.result)
    conclude(context, recalled, SYSTEM, { outcome: "executed", result: intent.result, created: record });
  else context.schedule.add(recoveryOf(recalled), context.clock());
}

/** After a restore that was itself undone, one idempotency key can have had two requests. The one that was sent keeps it. */
function giveUpNonce(context: Lifecycle, intent: Intent): void {
  const event = { type: "intent_cancelled", actor: SYSTEM, detail: "Another request was sent under its key." } as const;
  if (isIn(WAITING_STATES, intent.state)) moveIntent(context, intent, { state: "cancelled" }, event);
  amendIntent(context, intent, { nonce: intent.id });
}
