import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { describePolicyChange, patchPolicy, readStoredPolicy, stricterOf } from "../../../../core/policy/policy.ts";
import type { Policy } from "../../../../core/policy/schema.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { describePayee } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { type Claims, says } from "../../access/claims.ts";
import { changePolicy } from "../../kernel/policy-changes.ts";
import { readPolicy } from "../../kernel/policy.ts";
import type { Caller } from "../../kernel/services.ts";
import { withdrawUnusableApprovals } from "../../lifecycle/approval.ts";
import { isBooked } from "../../lifecycle/due.ts";
import { waitsUntilMs } from "../../lifecycle/progress.ts";
import { RECALLER } from "../../lifecycle/recall.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { waitingIntents } from "../../lifecycle/store.ts";
import { followWaits } from "../../lifecycle/waits.ts";
import { alsoSends, findPayee, outlinePayee } from "../payouts/index.ts";
import { isRestoreOpen, refuseIfNotLevel } from "../restores/index.ts";

function refuseToUnfreeze(context: Lifecycle, after: Policy | Refusal): Refusal | undefined {
  return after instanceof Refusal || after.frozen || !readPolicy(context).frozen
    ? undefined
    : refuseIfNotLevel(context);
}

/** After a restore, each rule is the strictest that it has been since. */
export function keepStricter(context: Lifecycle, entry: AuditEntry): void {
  const since = readStoredPolicy(entry.policy, context.environment);
  if (since) changePolicy(context, RECALLER, stricterOf(readPolicy(context), since));
}

export function changePolicyAndWaits(
  context: Lifecycle,
  caller: Caller,
  patch: Record<string, unknown>,
): Policy | Refusal {
  const early = refuseToUnfreeze(context, patchPolicy(readPolicy(context), patch));
  if (early) return early;
  if (!("cooling_off_hours" in patch || "agent_access" in patch)) return changePolicy(context, caller, patch);
  return context.transact(() => {
    const waits = (intent: Intent): boolean => waitsUntilMs(context, intent) !== undefined;
    const before = readPolicy(context);
    const open = waitingIntents(context);
    const waited = new Set(open.filter(waits));
    const outcome = changePolicy(context, caller, patch);
    const moved = open.filter((intent) => waited.has(intent) || waits(intent));
    if (readPolicy(context).cooling_off_hours !== before.cooling_off_hours) followWaits(context, moved);
    if (readPolicy(context).agent_access !== before.agent_access) withdrawUnusableApprovals(context);
    return outcome;
  });
}

export function describeChange(context: Lifecycle, _: Caller, patch: Record<string, unknown>): Claims | Refusal {
  const before = readPolicy(context);
  const after = patchPolicy(before, patch);
  if (after instanceof Refusal) return after;
  const early = refuseToUnfreeze(context, after);
  if (early) return early;
  const isAfterRestore = !after.frozen && isRestoreOpen(context);
  const namePayee = (payeeId: string): string => {
    const payee = findPayee(context, payeeId);
    return payee ? maskErrorText(describePayee(outlinePayee(payee)), context.known) : payeeId;
  };
  const coolingOff = after.cooling_off_hours < before.cooling_off_hours ? waitingIntents(context) : [];
  const hastened = coolingOff.filter(
    (intent) => isBooked(context, intent) && waitsUntilMs(context, intent) !== undefined,
  );
  const claims = says(
    { type: "policy_changed", policy: after },
    "Change the policy",
    ...describePolicyChange(before, after, namePayee),
    ...(isAfterRestore
      ? ["Randgate was restored. You have read what it forgot, and checked your bank statement."]
      : []),
    ...alsoSends(hastened, "sooner"),
  );
  return { ...claims, isOwnWords: true };
}
