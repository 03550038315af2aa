import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { CLOSED_STATES } from "../../../../core/vocabulary/intent.ts";
import type { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { setSealedParty } from "../books/index.ts";
import { findMandate, noSuchMandate } from "./store.ts";

// A label is a party of the books, and so can be erased like any customer's name.

export function labelMandate(
  context: Lifecycle,
  { actor }: Caller,
  { mandate_id, label }: ActionInput<"label_mandate">,
): Record<string, never> | Refusal {
  const mandate = findMandate(context, mandate_id);
  if (!mandate) return noSuchMandate();
  context.transact(() => {
    setSealedParty(context, mandate.intent.id, maskErrorText(label, context.known));
    appendEntry(context, { type: "mandate_labelled", actor, mandate_id });
  });
  return {};
}

/** A request that made no mandate has no page on which to erase its label. */
export function dropUnusedLabel(context: Kernel, { type, operation, intent_id, state }: AuditEntry): void {
  const hasEnded = type !== "refusal" && [...CLOSED_STATES, "failed"].some((each) => each === state);
  if (hasEnded && operation === "create_debicheck_mandate" && intent_id) setSealedParty(context, intent_id, undefined);
}
