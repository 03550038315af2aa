import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { DAY_MS } from "../../../core/values/calendar.ts";
import { IN_FLIGHT_STATES, isIn } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../providers/rails/contract/rail.ts";
import { SYSTEM } from "../kernel/services.ts";
import { departureTo, endPause, noteClearAnswer } from "./circuit-breaker.ts";
import { conclude, isConclusive } from "./conclude.ts";
import { RECOVERY, recoveryOf } from "./due.ts";
import { isGroup, type Outcome, railKindOf } from "./kind.ts";
import { attemptOf, railToAsk } from "./rail-of-intent.ts";
import type { Intent } from "./schema.ts";
import { readBeforeSend, refuseToSend } from "./sending.ts";
import type { Lifecycle } from "./services.ts";
import { loadIntent, lockKey } from "./store.ts";
import { moveIntent } from "./transitions.ts";

// How soon a new record can be found is not documented, so spares are looked for this long.
const TIDY_FOR_MS = DAY_MS;

/** Asks the rail about an intent in flight, and resends where that is safe. Answers whether it is settled. */
export function recoverIntent(context: Lifecycle, intentId: string): Promise<boolean> {
  return context.locks.run(lockKey(loadIntent(context, intentId)), async () => {
    const intent = admitDoubt(context, loadIntent(context, intentId));
    if (!isIn(IN_FLIGHT_STATES, intent.state)) return true;
    const rail = railToAsk(context, intent);
    if (rail instanceof Refusal) return false;

    const found = await railKindOf(context, intent).find(context, rail, attemptOf(context, intent));
    const mayResend = found.outcome === "absent" || found.outcome === "unsearchable";
    const outcome = mayResend ? ((await resend(context, rail, intent)) ?? found) : found;
    // A refused resend proves nothing: the rail may be refusing it because the first one landed.
    if (!isConclusive(outcome)) return false;
    context.transact(() => conclude(context, loadIntent(context, intentId), `rail:${rail.name}`, outcome));
    return true;
  });
}

/** With the lock held, an intent that is still `executing` has lost its sender. A group has none. */
export function admitDoubt(context: Lifecycle, intent: Intent): Intent {
  if (intent.state !== "executing" || isGroup(context, intent)) return intent;
  const event = { type: "intent_unknown", actor: SYSTEM, detail: "Randgate was interrupted while sending." } as const;
  return context.transact(() => moveIntent(context, intent, { state: "unknown" }, event));
}

async function resend(context: Lifecycle, rail: Rail, intent: Intent): Promise<Outcome | undefined> {
  const isInTime = (): boolean => context.clock() < (intent.resendUntilMs ?? 0);
  if (!isInTime()) return undefined;
  const read = await readBeforeSend(context, rail, intent);
  if (read instanceof Refusal || !isInTime()) return undefined;

  const mayGo = context.transact(() => {
    const refusal = refuseToSend(context, intent, read.facts);
    if (!refusal) {
      const event = { type: "intent_resent", actor: SYSTEM, detail: intent.detail ?? undefined } as const;
      moveIntent(context, intent, { state: "unknown", sendCount: intent.sendCount + 1 }, event);
      return true;
    }
    const detail = `Not resent: ${refusal.code}.`;
    if (intent.detail !== detail) {
      moveIntent(
        context,
        intent,
        { state: "unknown" },
        { type: "intent_unknown", actor: SYSTEM, code: refusal.code, detail },
      );
    }
    return false;
  });
  if (!mayGo) return undefined;
  const departure = departureTo(context, rail.name);
  const sent = await railKindOf(context, intent).send(context, rail, attemptOf(context, intent), read.facts);
  if (isConclusive(sent)) context.transact(() => noteClearAnswer(context, rail.name, departure));
  return sent;
}

/** Has the alarm ask the rail again, now, about everything that is unknown. */
export function recheckUnknown(context: Lifecycle): ActionOutput<"recheck_intents"> {
  const recovering = context.schedule.subjectsOf(RECOVERY).map((id) => loadIntent(context, id));
  const unknown = recovering.filter(({ state }) => state === "unknown");
  context.transact(() => {
    for (const rail of context.rails.keys()) endPause(context, rail);
    for (const intent of unknown) context.schedule.add(recoveryOf(intent), context.clock());
  });
  return { count: unknown.length };
}

export async function tidyIntent(context: Lifecycle, intentId: string): Promise<boolean> {
  const intent = loadIntent(context, intentId);
  const rail = railToAsk(context, intent);
  const wentWell = rail instanceof Refusal || (await railKindOf(context, intent).tidy?.(context, rail, intent));
  return wentWell === true && context.clock() > (intent.resendUntilMs ?? 0) + TIDY_FOR_MS;
}
