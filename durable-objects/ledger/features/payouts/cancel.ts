import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { MINUTE_MS } from "../../../../core/values/calendar.ts";
import type { IntentResult } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller } from "../../kernel/services.ts";
import { railToAsk } from "../../lifecycle/rail-of-intent.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent } from "../../lifecycle/store.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { pollOf } from "../../records/poller.ts";
import { payoutsOf } from "./rail.ts";
import { readPayout } from "./read.ts";

/** It only keeps money in, so it needs no approval, and works during a freeze. */
export async function cancelPayout(
  context: Lifecycle,
  operator: Caller,
  { intent_id }: ActionInput<"cancel_payout">,
): Promise<IntentResult | Refusal> {
  const intent = findIntent(context, operator, intent_id);
  if (intent instanceof Refusal) return intent;
  const payoutId = intent.result?.payout_id;
  if (payoutId === undefined) return new Refusal("WRONG_STATE", "This intent has no payout at the rail.");
  const rail = railToAsk(context, intent);
  if (rail instanceof Refusal) return rail;
  if (!payoutsOf(rail).cancel)
    return new Refusal("RAIL_UNSUPPORTED", "The rail cannot cancel a payout. One that is left paused fails by itself.");

  const payout = await context.locks.run(payoutId, async () => {
    const before = await readPayout(context, rail, payoutId);
    if (before instanceof Refusal || before.status !== "paused") return before;
    const event = { type: "payout_cancelling", actor: operator.actor, intent_id, payout_id: payoutId } as const;
    const { seq } = context.transact(() => {
      // If the answer is lost, polling finds out.
      context.schedule.add(pollOf({ rail: rail.name, id: payoutId }), context.clock() + MINUTE_MS);
      return appendEntry(context, event);
    });
    await payoutsOf(rail).cancel?.({
      nonce: context.keyring.nonce(context.environment, `${payoutId} ${seq}`, 0),
      payoutId,
    });
    return readPayout(context, rail, payoutId);
  });
  if (payout instanceof Refusal) return payout;
  if (payout.status === "cancelled") return showIntent(context, operator, intent);
  return new Refusal("WRONG_STATE", `It was not cancelled: the rail says that it is ${payout.status}.`);
}
