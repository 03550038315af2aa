import type { Environment } from "../values/environment.ts";
import { isRecord, parseArguments } from "../vocabulary/inputs.ts";
import type { Refusal } from "../vocabulary/refusal.ts";
import { fieldAt, nestByPath, POLICY_PATHS, type PolicyPath, valueAt } from "./fields.ts";
import { type Policy, policy, standingPayees } from "./schema.ts";

export * from "./schema.ts";

function defaultAt(path: PolicyPath, environment: Environment): unknown {
  const field = fieldAt(path);
  return environment === "sandbox" ? (field.sandboxDefault ?? field.default) : field.default;
}

export function defaultPolicy(environment: Environment): Policy {
  return nestByPath(POLICY_PATHS, (path) => defaultAt(path, environment)) as Policy;
}

/**
 * A policy as any release stored it, in the Ledger or the chain. A field that it lacks has its default, and
 * today's bounds do not apply. Undefined if it is no policy at all.
 */
export function readStoredPolicy(stored: unknown, environment: Environment): Policy | undefined {
  if (!isRecord(stored)) return undefined;
  const read = (path: PolicyPath): unknown => valueAt(stored, path) ?? defaultAt(path, environment);
  const isWellFormed = POLICY_PATHS.every((path) => fieldAt(path).stored.safeParse(read(path)).success);
  return isWellFormed ? (nestByPath(POLICY_PATHS, read) as Policy) : undefined;
}

/** Groups of settings merge field by field; a list is replaced whole. */
export function patchPolicy(current: Policy, patch: Record<string, unknown>): Policy | Refusal {
  // What GET answered can be edited and sent back whole.
  const { status: _, ...fields } = patch;
  const changes = Object.entries(fields).map(([name, value]) => {
    const before: unknown = Reflect.get(current, name);
    return [name, isRecord(before) && isRecord(value) ? { ...before, ...value } : value];
  });
  return parseArguments(policy, { ...current, ...Object.fromEntries(changes) });
}

/** Whether `after` lets an agent do anything that `before` did not. */
export function loosens(before: Policy, after: Policy): boolean {
  return POLICY_PATHS.some((path) => fieldAt(path).loosens(valueAt(before, path), valueAt(after, path)));
}

/** It never loosens `one`. Standing approvals of which neither covers the other are dropped. */
export function stricterOf(one: Policy, other: Policy): Policy {
  return nestByPath(POLICY_PATHS, (path) => {
    const [field, mine, theirs] = [fieldAt(path), valueAt(one, path), valueAt(other, path)];
    if (!field.loosens(theirs, mine)) return mine;
    if (!field.loosens(mine, theirs)) return theirs;
    return path === "standing_approvals" ? [] : mine;
  }) as Policy;
}

function inWords(rules: Policy): [label: string, value: string][] {
  return POLICY_PATHS.flatMap((path) => {
    const field = fieldAt(path);
    const words = field.inWords(valueAt(rules, path));
    return typeof words === "string" ? [[field.label, words]] : words;
  });
}

/** Those that have a standing approval in the one and not in the other. */
export function payeesOnlyIn(one: Policy, other: Policy): string[] {
  const inOther = new Set(standingPayees(other));
  return standingPayees(one).filter((payeeId) => !inOther.has(payeeId));
}

/** One line for each setting that differs. Of the payees, only those that are added or taken off are named. */
export function describePolicyChange(before: Policy, after: Policy, namePayee: (payeeId: string) => string): string[] {
  const was = new Map(inWords(before));
  const listed = (label: string, payeeIds: string[]): string[] =>
    payeeIds.length === 0 ? [] : [`${label}: ${payeeIds.map(namePayee).join("; ")}`];
  return [
    ...inWords(after)
      .filter(([label, value]) => was.get(label) !== value)
      .map(([label, value]) => `${label}: ${value} (was ${was.get(label)})`),
    ...listed("Payees who are paid with no person", payeesOnlyIn(after, before)),
    ...listed("Payees who need a person again", payeesOnlyIn(before, after)),
  ];
}
