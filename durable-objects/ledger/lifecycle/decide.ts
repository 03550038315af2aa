import type { AuditEvent } from "../../../core/audit/entry.ts";
import type { ActionInput } from "../../../core/contract/operator/actions.ts";
import { type IntentResult, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Caller } from "../kernel/services.ts";
import { noteRejection } from "./rejections.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { findIntent, linesOf, loadIntent, stillWaiting } from "./store.ts";
import { moveIntent, refuseUnlessIn } from "./transitions.ts";
import { showIntent } from "./view.ts";

function decide(
  context: Lifecycle,
  caller: Caller,
  intentId: string,
  change: (intent: Intent) => Intent | Refusal,
): IntentResult | Refusal {
  return context.transact(() => {
    const intent = findIntent(context, caller, intentId);
    const changed = intent instanceof Refusal ? intent : change(intent);
    return changed instanceof Refusal
      ? changed
      : showIntent(context, caller, changed, { replayed: changed === intent });
  });
}

/** A group that is under way loses the lines that have not been sent, and then ends as they turned out. */
function close(
  context: Lifecycle,
  intent: Intent,
  state: "rejected" | "cancelled",
  event: AuditEvent,
): Intent | Refusal {
  const unsent = intent.state === "executing" ? linesOf(context, intent.id, WAITING_STATES) : [];
  if (unsent.length === 0)
    return refuseUnlessIn(WAITING_STATES, intent) ?? moveIntent(context, intent, { state }, event);
  for (const line of stillWaiting(context, unsent)) moveIntent(context, line, { state }, event);
  return loadIntent(context, intent.id);
}

export function rejectIntent(
  context: Lifecycle,
  operator: Caller,
  input: ActionInput<"reject_intent">,
): IntentResult | Refusal {
  const event = { type: "intent_rejected", actor: operator.actor, detail: input.note } as const;
  return decide(context, operator, input.intent_id, (intent) => {
    const closed = close(context, intent, "rejected", event);
    if (!(closed instanceof Refusal)) noteRejection(context, intent);
    return closed;
  });
}

export function cancelIntent(context: Lifecycle, agent: Caller, input: { intent_id: string }): IntentResult | Refusal {
  return decide(context, agent, input.intent_id, (intent) => {
    if (intent.proposerKeyId !== agent.keyId) {
      return new Refusal("NOT_PERMITTED", "A key can cancel only the intents that it proposed.", {
        intent_id: intent.id,
      });
    }
    if (intent.state === "cancelled") return intent;
    const event = { type: "intent_cancelled", actor: agent.actor } as const;
    return close(context, intent, "cancelled", event);
  });
}
