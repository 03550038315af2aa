import type { AuditEvent } from "../../../core/audit/entry.ts";
import { IN_FLIGHT_STATES, isIn } from "../../../core/vocabulary/intent.ts";
import { watchRecord } from "../records/sightings.ts";
import { stageOf } from "../records/statuses.ts";
import { findRecord } from "../records/store.ts";
import { withdrawDoubt } from "./circuit-breaker.ts";
import { readOf, recoveryOf } from "./due.ts";
import { type Outcome, railKindOf } from "./kind.ts";
import { noteOverruling } from "./overruling.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { moveIntent } from "./transitions.ts";

type ByOperator = Pick<AuditEvent, "detail" | "signed_seq">;

export function isConclusive({ outcome }: Outcome): boolean {
  return outcome === "executed" || outcome === "failed";
}

/** Ends an intent that was in flight: as executed, or for any other outcome as failed. */
export function conclude(
  context: Lifecycle,
  intent: Intent,
  actor: string,
  outcome: Outcome,
  byOperator: ByOperator = {},
): Intent {
  const ended = end(context, intent, actor, outcome, byOperator);
  if (!isIn(IN_FLIGHT_STATES, intent.state) && ended.state !== intent.state) noteOverruling(context, ended);
  return ended;
}

function end(context: Lifecycle, intent: Intent, actor: string, outcome: Outcome, byOperator: ByOperator): Intent {
  context.schedule.drop(recoveryOf(intent));
  const isRailsWord = actor === `rail:${intent.rail}`;
  if (isRailsWord && intent.state === "unknown") withdrawDoubt(context, intent.rail, intent.firstSentAtMs ?? 0);
  const mayHaveLeftSpares =
    intent.state === "unknown" && (intent.sendCount > 1 || outcome.outcome !== "executed" || !outcome.created);
  if (mayHaveLeftSpares && railKindOf(context, intent).tidy)
    context.schedule.add(readOf("tidy_intent", intent), context.clock());

  if (outcome.outcome !== "executed") {
    const isWrittenOff = !isRailsWord && !railKindOf(context, intent).handsOutLink;
    const failed = { state: "failed", executedAtMs: null, result: null, isWrittenOff } as const;
    return moveIntent(context, intent, failed, {
      type: "intent_failed",
      actor,
      detail: outcome.message,
      ...byOperator,
    });
  }
  const { result, created } = outcome;
  // A record that is already over, or has stopped, when it is first seen gets no entry of its own to say so.
  const isNews = created && (stageOf(created) !== "open" || created.status === "paused");
  const isUnseen = isNews && intent.rail !== "none" && !findRecord(context, { rail: intent.rail, id: created.id });
  const rail_status = isUnseen ? created.status : undefined;
  if (created && intent.rail !== "none") watchRecord(context, created, { ...intent, rail: intent.rail });
  const changes = {
    executedAtMs: intent.executedAtMs ?? context.clock(),
    isWrittenOff: false,
    result,
    recordId: created?.id,
    restedAtMs: created && stageOf(created) !== "open" ? context.clock() : undefined,
    subjectId: intent.subjectId ?? created?.id,
  };
  return moveIntent(
    context,
    intent,
    { ...changes, state: "executed" },
    { type: "intent_executed", actor, result, rail_status, detail: outcome.note, ...byOperator },
  );
}
