import { STANDING_APPROVAL } from "../../../core/policy/policy.ts";
import { SECOND_MS } from "../../../core/values/calendar.ts";
import { CLOSED_STATES, type IntentResult, isIn, limitOf, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../providers/rails/contract/rail.ts";
import { refuseIfFrozen } from "../kernel/policy.ts";
import { type Caller, SYSTEM } from "../kernel/services.ts";
import { withdrawApproval } from "./approval.ts";
import { departureTo, noteClearAnswer, noteDoubt } from "./circuit-breaker.ts";
import { conclude, isConclusive } from "./conclude.ts";
import { dueAtMs } from "./days.ts";
import { bookSend, isBooked, recoveryOf } from "./due.ts";
import { refuseIfGroupIsBehind, resumeGroup, startGroup } from "./groups.ts";
import { goesByFile, isGroup, type Outcome, railKindOf } from "./kind.ts";
import { attemptOf, hasProvider, railToAsk } from "./rail-of-intent.ts";
import type { Intent } from "./schema.ts";
import { readBeforeSend, refuseIfRailIsDown, refuseToSend } from "./sending.ts";
import type { Lifecycle } from "./services.ts";
import { keepRechecking } from "./settle.ts";
import { findIntent, intentsAbout, linesOf, loadIntent, lockKey } from "./store.ts";
import { expireLapsedIntents, moveIntent, refuseUnlessIn } from "./transitions.ts";
import { approvalUrl, showIntent } from "./view.ts";
import { followWaits } from "./waits.ts";

// If the object dies during a send, this is when the alarm starts to ask the rail.
const RECOVER_AFTER_CRASH_MS = 10 * SECOND_MS;
// Gives a request that is only slow a moment to land.
const RECOVER_AFTER_DOUBT_MS = 2 * SECOND_MS;

const NOT_WITNESSED = "This has not been sent yet, because Randgate could not reach its witness.";

/** Commit, call, commit. */
export async function executeIntent(
  context: Lifecycle,
  caller: Caller,
  input: { intent_id: string },
): Promise<IntentResult | Refusal> {
  const found = findIntent(context, caller, input.intent_id);
  if (found instanceof Refusal) return found;
  const answerWithoutSending = (): IntentResult | Refusal | undefined => {
    expireLapsedIntents(context);
    return replayOrRefuse(context, caller, loadIntent(context, found.id));
  };

  // A call that races the one that sends queues behind it, and so gets its outcome.
  return context.locks.run(lockKey(found), async () => {
    if (isGroup(context, found) && loadIntent(context, found.id).state === "executing") {
      context.transact(() => resumeGroup(context, caller, loadIntent(context, found.id)));
    }
    const early = answerWithoutSending();
    if (early) return early;
    const rail = hasProvider(found.rail) ? railToAsk(context, found) : undefined;
    if (rail instanceof Refusal) return rail;
    const read =
      rail && ((await refuseIfRailIsDown(context, rail, found)) ?? (await readBeforeSend(context, rail, found)));

    const late = answerWithoutSending();
    if (late) return late;
    if (read instanceof Refusal) return read;
    const executing = context.transact(() =>
      commitToSend(context, caller, rail, loadIntent(context, found.id), read?.facts),
    );
    if (executing instanceof Refusal) return executing;
    if (!rail || context.kinds[executing.kind].is !== "rail") return showIntent(context, caller, executing);

    return showIntent(context, caller, await sendFirst(context, rail, executing, read?.facts));
  });
}

function replayOrRefuse(context: Lifecycle, caller: Caller, intent: Intent): IntentResult | Refusal | undefined {
  if (!isIn([...WAITING_STATES, ...CLOSED_STATES], intent.state))
    return showIntent(context, caller, intent, { replayed: true });
  if (intent.state === "pending_approval") return refuseIfFrozen(context) ?? approvalRequired(context, caller, intent);
  const refusal =
    refuseIfFrozen(context) ??
    refuseUnlessIn(["approved"], intent) ??
    refuseIfGroupIsBehind(context, intent, "Execute");
  if (refusal || isGroup(context, intent)) return refusal;
  if (dueAtMs(intent) > context.clock())
    return showIntent(
      context,
      caller,
      context.transact(() => schedule(context, caller, intent)),
    );
  const details = { intent_id: intent.id, approval_url: approvalUrl(context, caller, intent) };
  return goesByFile(context, intent) ? new Refusal("FILE_NEEDED", undefined, details) : undefined;
}

/** Before its day, executing it only has it leave by itself then. */
function schedule(context: Lifecycle, { actor, keyId }: Caller, intent: Intent): Intent {
  if (isBooked(context, intent)) return intent;
  bookSend(context, intent);
  const changes = { state: "approved", executeFor: actor, executorKeyId: keyId ?? null } as const;
  return moveIntent(context, intent, changes, { type: "intent_scheduled", actor });
}

function approvalRequired(context: Lifecycle, caller: Caller, intent: Intent, message?: string): Refusal {
  const details = { intent_id: intent.id, state: intent.state, approval_url: approvalUrl(context, caller, intent) };
  return new Refusal("APPROVAL_REQUIRED", message, details);
}

/** Makes every check again. For a kind that is sent to a rail, the caller then has to send it. */
export function commitToSend(
  context: Lifecycle,
  caller: Caller,
  rail: Rail | undefined,
  intent: Intent,
  facts: unknown,
): Intent | Refusal {
  const executorKeyId = caller.keyId ?? null;
  const refusal = refuseToSend(context, { ...intent, executorKeyId }, facts);
  if (refusal?.code === "APPROVAL_REQUIRED") {
    const pending = withdrawApproval(context, intent, [STANDING_APPROVAL], { actor: SYSTEM, detail: refusal.message });
    return approvalRequired(context, caller, pending, refusal.message);
  }
  if (refusal) return refusal;

  const kind = context.kinds[intent.kind];
  const nowMs = context.clock();
  const begin = (resendWindowMs = 0): Intent => {
    const times = { firstSentAtMs: nowMs, resendUntilMs: nowMs + resendWindowMs };
    const changes = { state: "executing", executorKeyId, sendCount: 1, ...times } as const;
    return moveIntent(context, intent, changes, { type: "intent_executing", actor: caller.actor });
  };
  switch (kind.is) {
    case "group":
      return startGroup(context, caller, intent, linesOf(context, intent.id, ["approved"]));
    case "rail":
      if (rail) context.schedule.add(recoveryOf(intent), nowMs + RECOVER_AFTER_CRASH_MS);
      return begin(rail?.resendWindowMs[kind.railWrite]);
    case "file":
      return begin();
    case "local": {
      const executing = begin();
      const result = kind.carryOut(context, intent.terms, executing);
      followWaits(context, intentsAbout(context, lockKey(executing)));
      return conclude(context, executing, SYSTEM, { outcome: "executed", result });
    }
  }
}

/** Only for the first send can a refusal show that nothing happened. */
async function sendFirst(context: Lifecycle, rail: Rail, intent: Intent, facts: unknown): Promise<Intent> {
  const [kind, attempt] = [railKindOf(context, intent), attemptOf(context, intent)];
  // Recovery takes it from here, as after a crash.
  if (await context.witness.ask()) {
    const event = { type: "intent_unknown", actor: SYSTEM, detail: NOT_WITNESSED } as const;
    return context.transact(() => moveIntent(context, intent, { state: "unknown" }, event));
  }
  const departure = departureTo(context, rail.name);
  const sent = await kind.send(context, rail, attempt, facts);
  const outcome = sent.outcome === "contested" ? weigh(sent.message, await kind.find(context, rail, attempt)) : sent;
  return context.transact(() => {
    if (outcome.outcome === "executed" || outcome.outcome === "failed" || outcome.outcome === "refused") {
      noteClearAnswer(context, rail.name, departure);
      // The lookup that upheld the refusal may have lagged.
      if (sent.outcome === "contested" && outcome.outcome === "refused" && limitOf(intent.kind) === "money_out") {
        keepRechecking(context, intent);
      }
      return conclude(context, intent, `rail:${rail.name}`, outcome);
    }
    if (sent.outcome !== "contested") noteDoubt(context, rail.name, attempt.firstSentAtMs);
    context.schedule.add(recoveryOf(intent), context.clock() + RECOVER_AFTER_DOUBT_MS);
    const event = { type: "intent_unknown", actor: SYSTEM, detail: outcome.message } as const;
    return moveIntent(context, intent, { state: "unknown" }, event);
  });
}

/** A refusal that a second delivery could have caused counts only if the rail was searched and has no such record. */
function weigh(refusal: string, found: Outcome): Outcome {
  if (isConclusive(found)) return found;
  if (found.outcome === "absent") return { outcome: "refused", message: refusal };
  return {
    outcome: "unknown",
    message: `The request may have arrived twice, and only the second been refused. ${refusal}`,
  };
}
