import type { OperationName } from "../../../core/contract/tools/catalog.ts";
import type { KnownValues } from "../../../core/privacy/masking.ts";
import type { Tier } from "../../../core/values/access.ts";
import type { IntentKindName } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Caller, Kernel } from "../kernel/services.ts";
import type { RecordTypes } from "../records/poller.ts";
import type { IntentKind } from "./kind.ts";

/** What a caller's key allows it. Keys are kept by the layer above. An operator has none, and passes. */
export interface Permits {
  /** For use after any wait, during which the key may have been revoked or the policy tightened. */
  refuseIfLapsed(keyId: string | null | undefined, tier: Tier): Refusal | undefined;
  /** Likewise for a person, who may have been removed. */
  refuseIfRemoved(caller: Caller): Refusal | undefined;
  refuseIfOutOfWrites(keyId: string | undefined, count: number): Refusal | undefined;
  countWrites(keyId: string | undefined, count: number): void;
  refuseIfTooManyOpen(keyId: string | undefined): Refusal | undefined;
  /** Records and rations guesses at account numbers, before anything answers them. */
  meterGuesses(caller: Caller, operation: OperationName, input: object): Refusal | undefined;
  nameOf(keyId: string): string | undefined;
}

/** Knows, from outside the Ledger's storage, how far the chain had come. */
export interface Witness {
  /** Tells it of all that has been committed. Nothing may leave unless this has passed since its commit. */
  ask(): Promise<Refusal | undefined>;
}

/** The kernel, with what the lifecycle is told of the layers above it. Features work with this too. */
export interface Lifecycle extends Kernel {
  kinds: Record<IntentKindName, IntentKind>;
  recordTypes: RecordTypes<Lifecycle>;
  permits: Permits;
  witness: Witness;
  /** For a caller who may not learn what is known: masks the text that they wrote themselves. */
  echo?: KnownValues;
}
