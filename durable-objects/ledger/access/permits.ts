import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { refuseIfOutOfRows } from "../kernel/quota.ts";
import type { Kernel } from "../kernel/services.ts";
import type { Permits } from "../lifecycle/services.ts";
import { findKey, refuseIfKeyLapsed } from "./agent-keys.ts";
import { meterGuesses } from "./guesses.ts";
import { countWrites, refuseIfOutOfWrites, refuseIfTooManyOpen, ROWS_PER_PROPOSAL } from "./key-budgets.ts";
import { findOperator } from "./operators.ts";

/** What the lifecycle may ask about keys and people. */
export function permitsOf(context: Kernel): Permits {
  return {
    refuseIfLapsed: (keyId, tier) => refuseIfKeyLapsed(context, keyId, tier),
    // Only production's Ledger keeps the people.
    refuseIfRemoved: ({ person }) =>
      context.environment === "production" && person && !findOperator(context, person.id)
        ? new Refusal("NOT_PERMITTED", "You have been removed from this business.")
        : undefined,
    refuseIfOutOfWrites: (keyId, count) =>
      refuseIfOutOfWrites(context, keyId, count) ?? refuseIfOutOfRows(context, "routine", count * ROWS_PER_PROPOSAL),
    countWrites: (keyId, count) => countWrites(context, keyId, count),
    refuseIfTooManyOpen: (keyId) => refuseIfTooManyOpen(context, keyId),
    meterGuesses: (caller, operation, input) => meterGuesses(context, caller, operation, input),
    nameOf: (keyId) => findKey(context, keyId)?.name,
  };
}
