import { displayRands, sumCents } from "../../../../../core/values/money.ts";
import { counted } from "../../../../../core/values/text.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import type { Claims } from "../../../access/claims.ts";
import type { Caller } from "../../../kernel/services.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { withdrawFromFile } from "../../../lifecycle/withdrawal.ts";
import { type Collection, collectionOf, collectionsOfRun, statusOf } from "./store.ts";

type Input = { intent_id: string };

const WITHDRAWN = "It was withdrawn: a person said that Stitch never collected it.";

/** Of a run, or of one line. */
export function unknownIn(context: Lifecycle, intentId: string): Collection[] {
  const line = collectionOf(context, intentId);
  return (line ? [line] : collectionsOfRun(context, intentId)).filter((each) => statusOf(each) === "unknown");
}

function noneUnknown(): Refusal {
  return new Refusal("WRONG_STATE", "Only a collection whose outcome is unknown can be withdrawn.");
}

export function claimsOfWithdrawal(context: Lifecycle, _: Caller, { intent_id }: Input): Claims | Refusal {
  const lines = unknownIn(context, intent_id).map(({ intent }) => intent);
  if (lines.length === 0) return noneUnknown();
  const what = `${counted(lines.length, "debit order")}, for ${displayRands(sumCents(lines))}`;
  return {
    summary: [`Record that Stitch never collected ${what}`],
    isOwnWords: true,
    changes: lines.map(({ id }) => ({ type: "intent_failed", intent_id: id, state: "failed" })),
  };
}

/** They can then be tried again. If a result shows one after all, that overrules this. */
export function withdrawCollections(context: Lifecycle, caller: Caller, input: Input): Record<string, never> | Refusal {
  return context.transact(() => {
    const lines = unknownIn(context, input.intent_id);
    for (const { intent } of lines) withdrawFromFile(context, caller, intent, WITHDRAWN);
    return lines.length > 0 ? {} : noneUnknown();
  });
}
