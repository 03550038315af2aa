import type { SignedIntent } from "../../../../core/audit/statement.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { displayRands, sumCents } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { describePayDays, isForLater, recipientOf, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { describePayee } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Claims, Describers } from "../../access/claims.ts";
import type { Caller } from "../../kernel/services.ts";
import { allowable, approvable } from "../../lifecycle/approval.ts";
import { groupNoun } from "../../lifecycle/groups.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { approvalsNeeded } from "../../lifecycle/limits.ts";
import { isStranded } from "../../lifecycle/progress.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent, linesOf } from "../../lifecycle/store.ts";

function signedIntent(context: Lifecycle, intent: Intent): SignedIntent {
  const { id, kind, preview, proposalHash } = intent;
  const verification = context.kinds[kind].show?.(context, intent).verification;
  const checked = verification === undefined ? "" : ` (${verification.replace("_", " ")})`;
  const to = maskErrorText(recipientOf(preview), context.known) + checked;
  const old = preview.replaces && { replaces: maskErrorText(describePayee(preview.replaces), context.known) };
  return { intent_id: id, operation: kind, amount_zar: preview.amount_zar, to, ...old, proposal_hash: proposalHash };
}

/** The signed amount is the proposal's, which `randgate verify` checks. A group may have lost lines since. */
function lessThanProposed(context: Lifecycle, intent: Intent): string[] {
  if (!isGroup(context, intent)) return [];
  const cents = sumCents(linesOf(context, intent.id, WAITING_STATES).filter((line) => !isStranded(context, line)));
  if (cents >= intent.amountCents) return [];
  return [
    `Only ${displayRands(cents)} of the ${groupNoun(context, intent)}'s ${displayRands(intent.amountCents)} will be sent`,
  ];
}

function approves(context: Lifecycle, { actor }: Caller, intents: Intent[], execute: boolean, words: string): Claims {
  const unfinished = intents.filter(
    (each) => new Set([...each.approvers, actor]).size < approvalsNeeded(context, each),
  );
  const second = `A second person must still approve ${counted(unfinished.length, "request")} here, and decides about sending`;
  return {
    summary: [
      words,
      ...new Set(
        intents.flatMap(({ preview }) => (isForLater(preview) ? [`To be paid ${describePayDays(preview)}`] : [])),
      ),
      ...intents.flatMap((each) => lessThanProposed(context, each)),
      ...(unfinished.length > 0 ? [second] : []),
    ],
    intents: intents.map((intent) => signedIntent(context, intent)),
    and_send: execute,
    changes: [],
  };
}

function settles(
  context: Lifecycle,
  caller: Caller,
  intentIds: string[],
  outcome: "executed" | "failed",
): Claims | Refusal {
  const found = intentIds.map((intentId) => findIntent(context, caller, intentId));
  const intents = found.filter((each): each is Intent => !(each instanceof Refusal));
  return (
    found.find((each) => each instanceof Refusal) ?? {
      summary: [outcome === "executed" ? "Record that it happened" : "Record that it did not happen"],
      intents: intents.map((intent) => signedIntent(context, intent)),
      changes: intents.map(({ id }) => ({ type: `intent_${outcome}`, intent_id: id, state: outcome })),
    }
  );
}

export const intentClaims: Describers = {
  approve_intents(context, caller, { intent_ids, execute }) {
    const intents = approvable(context, caller, intent_ids);
    if (intents instanceof Refusal) return intents;
    return approves(context, caller, intents, execute, execute ? "Approve and send" : "Approve");
  },
  settle_intent: (context, caller, { intent_id, outcome }) => settles(context, caller, [intent_id], outcome),
  settle_intents: (context, caller, { intent_ids, outcome }) => settles(context, caller, intent_ids, outcome),
  grant_allowance(context, caller, { intent_id, execute }) {
    const intent = allowable(context, caller, intent_id);
    if (intent instanceof Refusal) return intent;
    return approves(
      context,
      caller,
      [intent],
      execute,
      `Allow this ${groupNoun(context, intent)} outside the limits, ${execute ? "and send it" : "once"}`,
    );
  },
};
