import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../kernel/chain.ts";
import { SYSTEM } from "../kernel/services.ts";
import { noteUnavailable } from "./circuit-breaker.ts";
import { dueAtMs } from "./days.ts";
import { sendOf } from "./due.ts";
import { executeIntent } from "./execute.ts";
import { actOf, goesByFile, isGroup } from "./kind.ts";
import { isStranded, waitsUntilMs } from "./progress.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { loadIntent } from "./store.ts";
import { moveIntent } from "./transitions.ts";

/** Sends what was approved for sending, or a line of a started group. Answers whether there is nothing more to try. */
export async function executeInBackground(context: Lifecycle, intentId: string): Promise<boolean> {
  const own = loadIntent(context, intentId);
  const { executeFor, executorKeyId } = own.executeFor === null && own.batchId ? loadIntent(context, own.batchId) : own;
  if (own.state !== "approved" || executeFor === null) return true;
  const [isFiled, isGrouped] = [goesByFile(context, own), isGroup(context, own)];
  const readyAtMs = isFiled ? (waitsUntilMs(context, own) ?? 0) : dueAtMs(own);
  if (!isGrouped && readyAtMs > context.clock()) {
    context.transact(() => context.schedule.postpone(sendOf(own), readyAtMs));
    return false;
  }
  if (isFiled) {
    const news = isStranded(context, own)
      ? ({ type: "payout_at_risk", detail: "Its account has been replaced or erased." } as const)
      : ({ type: "file_due" } as const);
    context.transact(() =>
      appendEntry(context, {
        ...news,
        actor: SYSTEM,
        intent_id: intentId,
        amount_zar: own.preview.amount_zar,
      }),
    );
    return true;
  }

  const caller = { actor: executeFor, keyId: executorKeyId ?? undefined, origin: "" };
  const outcome = await executeIntent(context, caller, { intent_id: intentId });
  const intent = loadIntent(context, intentId);
  if (!(outcome instanceof Refusal) || intent.state !== "approved") return true;
  return context.transact(() => waitOrHold(context, intent, outcome));
}

function waitOrHold(context: Lifecycle, intent: Intent, refusal: Refusal): boolean {
  const { code, message, details } = refusal;
  const waitUntil = (atMs: number): false => {
    context.schedule.postpone(sendOf(intent), atMs);
    return false;
  };
  if (code === "RAIL_UNAVAILABLE") return waitUntil(noteUnavailable(context, intent.rail));
  if (code === "WITNESS_UNAVAILABLE" || code === "QUOTA_SPENT") return false;
  const goesOnAfter = actOf(context, intent)?.goesOnAfter?.(context, intent.terms, refusal);
  if (goesOnAfter === "time") return details.retry_at !== undefined && waitUntil(Date.parse(details.retry_at));

  const event = { type: "intent_held", actor: SYSTEM, code, detail: `Not sent. ${message}` } as const;
  if (goesOnAfter === "person") {
    moveIntent(context, intent, { state: "approved" }, event);
    // What the person does brings it forward.
    return waitUntil(intent.expiresAtMs ?? context.clock());
  }
  // It stays approved, and does not leave by itself when a freeze or a limit is later lifted.
  moveIntent(context, intent, { state: "approved", executeFor: null }, event);
  return true;
}
