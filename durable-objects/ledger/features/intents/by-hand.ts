import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { CATALOG } from "../../../../core/contract/tools/catalog.ts";
import { parseArguments } from "../../../../core/vocabulary/inputs.ts";
import type { IntentResult } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../kernel/services.ts";
import { recoveryOf } from "../../lifecycle/due.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
import { propose } from "../../lifecycle/propose.ts";
import { hasProvider, railToAsk } from "../../lifecycle/rail-of-intent.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent, linesOf } from "../../lifecycle/store.ts";
import { getIntent } from "../../lifecycle/view.ts";
import { pollOf } from "../../records/poller.ts";
import { stageOf } from "../../records/statuses.ts";
import { recordOf, rootOf } from "../../records/store.ts";

// What a person does from the dashboard, with no agent.

export async function proposeByHand(
  context: Lifecycle,
  operator: Caller,
  { operation, input, restore_checked }: ActionInput<"propose_intent">,
): Promise<IntentResult | Refusal> {
  const parsed = parseArguments(CATALOG[operation].input, input);
  if (parsed instanceof Refusal) return parsed;
  return propose(context, operator, operation, restore_checked ? { ...parsed, isRestoreChecked: true } : parsed);
}

/** It only reads the rail. What is unknown may also be resent, so that is left to the alarm. */
export async function checkIntent(
  context: Lifecycle,
  operator: Caller,
  input: { intent_id: string },
): Promise<IntentResult | Refusal> {
  const intent = findIntent(context, operator, input.intent_id);
  if (intent instanceof Refusal) return intent;
  const lines = isGroup(context, intent) ? linesOf(context, intent.id) : [];
  context.transact(() => {
    for (const each of [intent, ...lines])
      if (each.state === "unknown") context.schedule.add(recoveryOf(each), context.clock());
    for (const record of lines.flatMap((line) => (goesByFile(context, line) ? [] : (recordOf(context, line) ?? [])))) {
      if (stageOf(record) === "open") context.schedule.add(pollOf(rootOf(record)), context.clock());
    }
  });

  const record = recordOf(context, intent);
  const rail = record && hasProvider(intent.rail) ? railToAsk(context, intent) : undefined;
  if (rail instanceof Refusal) return rail;
  if (record && rail) {
    const { id } = rootOf(record);
    const read = await context.locks.run(id, () => context.recordTypes[record.type].read(context, rail, id));
    if (read instanceof Refusal) return read;
  }
  return getIntent(context, operator, input);
}
