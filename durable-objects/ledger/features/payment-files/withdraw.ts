import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { displayRands, sumCents } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Claims } from "../../access/claims.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent } from "../../lifecycle/store.ts";
import { withdrawFromFile } from "../../lifecycle/withdrawal.ts";
import { type Filed, filedUnder, isOpen } from "./store.ts";

type Input = ActionInput<"withdraw_payouts">;

const WITHDRAWN = "It was withdrawn: a person said that the bank never paid it.";

function withdrawable(context: Lifecycle, caller: Caller, { intent_ids }: Input): Filed[] | Refusal {
  const payouts: Filed[] = [];
  for (const intent_id of new Set(intent_ids)) {
    const intent = findIntent(context, caller, intent_id);
    if (intent instanceof Refusal) return intent;
    const payout = intent.rail === "bank" ? filedUnder(context, intent.recordId ?? "") : undefined;
    const message = "Only a line of a file that no statement has shown can be withdrawn.";
    if (!payout || !isOpen(payout)) return new Refusal("WRONG_STATE", message, { intent_id, state: intent.state });
    payouts.push(payout);
  }
  return payouts;
}

export function claimsOfWithdrawal(context: Lifecycle, caller: Caller, input: Input): Claims | Refusal {
  const payouts = withdrawable(context, caller, input);
  if (payouts instanceof Refusal) return payouts;
  const amount = displayRands(sumCents(payouts.map(({ intent }) => intent)));
  return {
    summary: [`Record that the bank never paid ${counted(payouts.length, "payout")}, for ${amount}`],
    isOwnWords: true,
    changes: payouts.map(({ intent }) => ({ type: "intent_failed", intent_id: intent.id, state: "failed" })),
  };
}

/** It frees their amounts. If a statement shows one after all, that overrules this. */
export function withdrawPayouts(context: Lifecycle, caller: Caller, input: Input): Record<string, never> | Refusal {
  return context.transact(() => {
    const payouts = withdrawable(context, caller, input);
    if (payouts instanceof Refusal) return payouts;
    for (const { intent } of payouts) withdrawFromFile(context, caller, intent, WITHDRAWN);
    return {};
  });
}
