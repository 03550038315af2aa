import { STANDING_APPROVAL } from "../../../core/policy/policy.ts";
import { isoTime } from "../../../core/values/calendar.ts";
import { limitOf } from "../../../core/vocabulary/intent.ts";
import { RAIL_LABELS } from "../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../providers/rails/contract/rail.ts";
import { refuseIfFrozen } from "../kernel/policy.ts";
import { railDigest, railNamed } from "../kernel/rails.ts";
import { breakerOf } from "./circuit-breaker.ts";
import { failedSendsBehind, lookAgain, refuseIfFailureOverruled } from "./failed-sends.ts";
import { actOf, railKindOf, refuseIfUnsupported } from "./kind.ts";
import { approvalsNeeded, hasStandingApproval, refuseIfOverLimit } from "./limits.ts";
import { attemptOf, hasProvider } from "./rail-of-intent.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

// The steps that a first send and a resend share.

function refuseIfDestinationChanged(context: Lifecycle, intent: Intent): Refusal | undefined {
  if (!hasProvider(intent.rail)) return undefined;
  const connection = railNamed(context, intent.rail);
  if (connection instanceof Refusal) return connection;
  const isSame = railDigest(context, connection.destination) === intent.destinationDigest;
  return isSame || limitOf(intent.kind) !== "money_in" ? undefined : new Refusal("RAIL_CHANGED");
}

/** While the rail's circuit breaker is open, a first send leaves only after a read has succeeded. */
export async function refuseIfRailIsDown(context: Lifecycle, rail: Rail, intent: Intent): Promise<Refusal | undefined> {
  const { isOpen, isPausingAll, retryAtMs } = breakerOf(context, rail.name);
  if (!isOpen || context.kinds[intent.kind].is !== "rail") return undefined;
  const message = `${RAIL_LABELS[rail.name]} has stopped answering, so this was not sent. It stays approved.`;
  if (isPausingAll) return new Refusal("RAIL_UNAVAILABLE", message, { retry_at: isoTime(retryAtMs) });
  return (await answersReads(context, rail, intent)) ? undefined : new Refusal("RAIL_UNAVAILABLE", message);
}

/** Looks for the intent's record, which cannot exist yet. Where its kind has no lookup, that of links serves. */
async function answersReads(context: Lifecycle, rail: Rail, intent: Intent): Promise<boolean> {
  const attempt = attemptOf(context, { ...intent, firstSentAtMs: context.clock() });
  const { outcome } = await railKindOf(context, intent).find(context, rail, attempt);
  if (outcome !== "unsearchable") return outcome !== "unasked";
  return (await rail.findPayments?.(attempt.nonce, attempt.firstSentAtMs))?.ok ?? true;
}

/** Everything that needs the network, done before the decision to send. */
export async function readBeforeSend(
  context: Lifecycle,
  rail: Rail,
  intent: Intent,
): Promise<{ facts: unknown } | Refusal> {
  const kind = context.kinds[intent.kind];
  const unsupported = refuseIfUnsupported(kind, rail);
  if (unsupported) return unsupported;
  const sent = kind.is === "group" ? context.kinds[kind.lineKind] : kind;
  const prepared = sent.is === "rail" && (await rail.prepare(sent.railWrite));
  if (prepared && !prepared.ok) return new Refusal("RAIL_UNAVAILABLE", prepared.message);
  const facts =
    (await lookAgain(context, failedSendsBehind(context, [intent.preview]))) ??
    (await kind.readFacts?.(context, rail, intent.subjectId, "send"));
  if (facts instanceof Refusal) return facts;
  // Asked now too, so that what it cannot hear of stays approved.
  const unwitnessed = kind.is === "rail" ? await context.witness.ask() : undefined;
  if (unwitnessed) return unwitnessed;
  if (kind.is !== "rail" || !isOutside(context, rail) || (await context.subrequests.reserve())) return { facts };
  return new Refusal("RAIL_UNAVAILABLE", "Cloudflare's limit on requests was reached, so this was not sent.");
}

/** Requests to the sandbox's built-in rail stay inside Cloudflare, and have a limit of their own. */
function isOutside(context: Lifecycle, { name }: Rail): boolean {
  const connection = railNamed(context, name);
  return connection instanceof Refusal || !connection.sandbox;
}

/** Asked in the transaction before every send: an approval does not outrank what has changed since. */
export function refuseToSend(context: Lifecycle, intent: Intent, facts: unknown): Refusal | undefined {
  const refusal =
    context.permits.refuseIfLapsed(intent.executorKeyId, "destructive") ??
    context.permits.refuseIfLapsed(intent.proposerKeyId, "create") ??
    refuseIfFrozen(context) ??
    refuseIfDestinationChanged(context, intent) ??
    refuseIfFailureOverruled(context, intent) ??
    actOf(context, intent)?.check?.(context, intent.terms, facts, intent.id) ??
    refuseIfOverLimit(context, intent) ??
    refuseIfNoLongerCovered(context, intent);
  return refusal && new Refusal(refusal.code, refusal.message, { intent_id: intent.id, ...refusal.details });
}

function refuseIfNoLongerCovered(context: Lifecycle, intent: Intent): Refusal | undefined {
  if (intent.approvers.includes(STANDING_APPROVAL) && !hasStandingApproval(context, intent)) {
    return new Refusal("APPROVAL_REQUIRED", "The standing approval no longer covers this intent.");
  }
  const isEnough = intent.approvers.length >= approvalsNeeded(context, intent);
  return isEnough ? undefined : new Refusal("APPROVAL_REQUIRED", "The policy now asks for a second approver.");
}
