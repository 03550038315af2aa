import type { Caller } from "../kernel/services.ts";
import type { Lifecycle } from "./services.ts";
import { loadIntent, stillWaiting } from "./store.ts";
import { moveIntent } from "./transitions.ts";

/** Only a throw rolls a transaction back. */
class Undo<Value> extends Error {
  constructor(readonly outcome: Value) {
    super("The transaction is undone");
  }
}

/**
 * Decides in one transaction, with these intents cancelled first, so that they neither count as duplicates nor hold
 * the limits. They stay as they were unless the outcome takes their place.
 */
export function inPlaceOf<Outcome extends object>(
  context: Lifecycle,
  { actor }: Caller,
  supersededIds: string[],
  decide: () => Outcome,
  takesTheirPlace: (outcome: Outcome) => boolean,
): Outcome {
  const event = { type: "intent_cancelled", actor, detail: "A new request took its place." } as const;
  try {
    return context.transact<{ outcome: Outcome }>(() => {
      const superseded = supersededIds.map((id) => loadIntent(context, id));
      for (const intent of stillWaiting(context, superseded))
        moveIntent(context, intent, { state: "cancelled" }, event);
      const outcome = decide();
      if (superseded.length > 0 && !takesTheirPlace(outcome)) throw new Undo(outcome);
      return { outcome };
    }).outcome;
  } catch (error) {
    if (error instanceof Undo) return error.outcome as Outcome;
    throw error;
  }
}
