import { eq } from "drizzle-orm";
import type { ActionInput, ActionOutput } from "../../../core/contract/operator/actions.ts";
import { isoTime } from "../../../core/values/calendar.ts";
import { actorOf } from "../../../core/values/roles.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../kernel/chain.ts";
import type { Caller } from "../kernel/services.ts";
import { withdrawApprovalsOf } from "../lifecycle/approval.ts";
import type { Lifecycle } from "../lifecycle/services.ts";
import { invitationsOf, openInvitations, withdrawInvitations } from "./invitations.ts";
import { activeOperators, findOperator, ownerCount, passkeysOf } from "./operators.ts";
import { invitations, type OperatorRow, operators, type Passkey, passkeys } from "./schema.ts";

export function listOperators(context: Lifecycle): ActionOutput<"list_operators"> {
  return {
    items: activeOperators(context).map(({ id, name, role }) => ({
      id,
      name,
      role,
      passkeys: passkeysOf(context, id).map((passkey) => ({
        id: passkey.id,
        device: passkey.device ?? undefined,
        created_at: isoTime(passkey.createdAtMs),
        last_used_at: isoTime(passkey.lastUsedAtMs),
      })),
    })),
    invitations: openInvitations(context).map(({ id, name, role, expiresAtMs }) => ({
      id,
      name,
      role,
      expires_at: isoTime(expiresAtMs),
    })),
  };
}

export function removableOperator(context: Lifecycle, operatorId: string): OperatorRow | Refusal {
  const operator = findOperator(context, operatorId);
  if (!operator) return new Refusal("NOT_FOUND", "There is no such person.", { field: "operator_id" });
  const isLastOwner = operator.role === "owner" && ownerCount(context) === 1;
  return isLastOwner ? new Refusal("WRONG_STATE", "The last owner cannot be removed. Invite another first.") : operator;
}

export function removeOperator(
  context: Lifecycle,
  { actor }: Caller,
  input: ActionInput<"remove_operator">,
): Record<string, never> | Refusal {
  return context.transact(() => {
    const operator = removableOperator(context, input.operator_id);
    if (operator instanceof Refusal) return operator;
    dismiss(context, actor, operator);
    return {};
  });
}

export function dismiss(context: Lifecycle, actor: string, operator: OperatorRow): void {
  context.db.update(operators).set({ removedAtMs: context.clock() }).where(eq(operators.id, operator.id)).run();
  appendEntry(context, { type: "operator_removed", actor, operator_id: operator.id, name: operator.name });
  for (const passkey of passkeysOf(context, operator.id)) deletePasskey(context, actor, passkey);
  withdrawInvitations(context, actor, invitationsOf(operator));
  withdrawApprovalsOf(context, actor, actorOf(operator));
}

export function removablePasskey(context: Lifecycle, { person }: Caller, passkeyId: string): Passkey | Refusal {
  const own = person ? passkeysOf(context, person.id) : [];
  const passkey = own.find(({ id }) => id === passkeyId);
  if (!passkey) return new Refusal("NOT_FOUND", "You have no such passkey.", { field: "passkey_id" });
  return own.length > 1 ? passkey : new Refusal("WRONG_STATE", "This is your only passkey. Add another first.");
}

export function removeOwnPasskey(
  context: Lifecycle,
  caller: Caller,
  input: ActionInput<"remove_own_passkey">,
): Record<string, never> | Refusal {
  return context.transact(() => {
    const passkey = removablePasskey(context, caller, input.passkey_id);
    if (passkey instanceof Refusal) return passkey;
    deletePasskey(context, caller.actor, passkey);
    // Whoever had the passkey could have asked for a link to add another.
    withdrawInvitations(context, caller.actor, eq(invitations.invitedBy, caller.actor));
    return {};
  });
}

export function deletePasskey(context: Lifecycle, actor: string, { id, operatorId }: Passkey): void {
  context.db.delete(passkeys).where(eq(passkeys.id, id)).run();
  appendEntry(context, { type: "passkey_removed", actor, operator_id: operatorId, passkey_id: id });
}
