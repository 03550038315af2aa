import * as z from "zod";
import { statement } from "../../../core/audit/statement.ts";
import type { OperatorAction } from "../../../core/contract/operator/action.ts";
import { type ActionName, OPERATOR_ACTIONS } from "../../../core/contract/operator/actions.ts";
import { loosens, patchPolicy } from "../../../core/policy/policy.ts";
import { plain } from "../../../core/privacy/fields.ts";
import { actorOf, type Authority, hasAuthority, needsPasskey } from "../../../core/values/roles.ts";
import { isRecord } from "../../../core/vocabulary/inputs.ts";
import { Refusal, type Result } from "../../../core/vocabulary/refusal.ts";
import type { Claims } from "../access/claims.ts";
import { type Change, makeSignedChange, prepareCeremony } from "../access/signing.ts";
import type { Parts } from "../features/feature.ts";
import { readPolicy } from "../kernel/policy.ts";
import type { Caller } from "../kernel/services.ts";
import type { Lifecycle } from "../lifecycle/services.ts";
import type { Operator } from "../rpc.ts";
import { respond } from "./respond.ts";

type Fields = Record<string, unknown>;

const preparation = z.object({
  ceremony: z.object({ statement, challenge: plain, passkey_ids: z.array(plain) }).optional(),
});

const WORKS_TO_THE_LAST_ROW = new Set<Authority>(["look", "stop"]);

interface OperatorCall {
  operator: Operator;
  name: ActionName;
  rawInput: unknown;
  /** Why the Ledger cannot tell whether it has been put back. */
  doubt: Refusal | undefined;
}

export function handleOperatorCall(context: Lifecycle, parts: Parts, call: OperatorCall): Promise<Result> {
  const { operator, name } = call;
  const isForPage = operator.via === "session" && OPERATOR_ACTIONS[name].authority === "look";
  return whenAuthorised(context, parts, call, OPERATOR_ACTIONS[name].output, (change, isSigned) => {
    const make = (caller: Caller): Fields | Refusal | Promise<Fields | Refusal> =>
      parts.operatorHandlers[name](isForPage ? { ...context, isForPage } : context, caller, change.input as never);
    return isSigned ? makeSignedChange(context, change, operator.proof, make) : make(change.caller);
  });
}

/** Runs an action's checks, and says what must be signed for it, if anything. */
export function prepareOperatorCall(context: Lifecycle, parts: Parts, call: OperatorCall): Promise<Result> {
  return whenAuthorised(context, parts, call, preparation, (change, isSigned) => {
    const ceremony = isSigned ? prepareCeremony(context, change) : undefined;
    return ceremony instanceof Refusal ? ceremony : { ceremony };
  });
}

function whenAuthorised(
  context: Lifecycle,
  { claims }: Parts,
  { operator: { via, person, origin }, name, rawInput, doubt }: OperatorCall,
  output: z.ZodObject,
  proceed: (change: Change, isSigned: boolean) => Fields | Refusal | Promise<Fields | Refusal>,
): Promise<Result> {
  const caller = { actor: person ? actorOf(person) : `operator:${via}`, origin, person };
  const action: OperatorAction = OPERATOR_ACTIONS[name];
  return respond(context, {
    caller,
    name,
    declaration: { input: action.input, output },
    rawInput,
    spender: WORKS_TO_THE_LAST_ROW.has(action.authority) || name.startsWith("remove_") ? undefined : "routine",
    turnedAway:
      refuseUnlessItStops(context.keyring.isLocked ? new Refusal("SECRET_MISMATCH") : doubt, name, rawInput) ??
      refuseUnlessAllowed(context, caller, action),
    handle(input: Fields) {
      const authority = name === "patch_policy" ? authorityToPatch(context, input) : action.authority;
      const describe = (): Claims | Refusal =>
        claims[name]?.(context, caller, input as never) ?? new Refusal("NOT_PERMITTED");
      return (
        refuseUnlessAllowed(context, caller, { authority }) ??
        proceed({ caller, action: name, input, describe }, needsPasskey(context.environment, authority))
      );
    },
  });
}

function authorityToPatch(context: Lifecycle, patch: Fields): Authority {
  const before = readPolicy(context);
  const after = patchPolicy(before, patch);
  return after instanceof Refusal || !loosens(before, after) ? "stop" : "own";
}

function refuseUnlessAllowed(
  { environment }: Lifecycle,
  { person }: Caller,
  { authority, only }: Pick<OperatorAction, "authority" | "only">,
): Refusal | undefined {
  if (only !== undefined && only !== environment) return new Refusal("NOT_PERMITTED", `Only ${only} has this.`);
  if (hasAuthority(environment, person?.role ?? "token", authority)) return undefined;
  const message = person
    ? `An ${person.role} cannot do this. Ask an ${authority === "own" ? "owner" : "approver or an owner"}.`
    : "In production the operator token can only read, export, reject, revoke, freeze and tighten. The rest needs a passkey, in the dashboard.";
  return new Refusal("NOT_PERMITTED", message);
}

function refuseUnlessItStops(refusal: Refusal | undefined, name: ActionName, rawInput: unknown): Refusal | undefined {
  const onlyFreezes = isRecord(rawInput) && rawInput.frozen === true && Object.keys(rawInput).length === 1;
  const stops = name === "revoke_key" || name === "freeze" || (name === "patch_policy" && onlyFreezes);
  return stops ? undefined : refusal;
}
