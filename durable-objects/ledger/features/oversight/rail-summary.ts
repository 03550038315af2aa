import { displayRands } from "../../../../core/values/money.ts";
import { INTENT_KINDS } from "../../../../core/vocabulary/intent.ts";
import type { RailSummary } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { defaultRail, defaultRailName } from "../../kernel/rails.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";

/** What each rail can do, from what its adapter declares. */
export function summariseRails(context: Lifecycle): RailSummary[] {
  const defaultName = defaultRailName(context);
  return [...context.rails].map(([name, connection]) => {
    const named = { name, is_default: name === defaultName };
    if (connection instanceof Refusal)
      return { ...named, problem: connection.message, operations: [], limitations: [] };
    const { rail, sandbox } = connection;
    return {
      ...named,
      is_stand_in: sandbox && true,
      operations: INTENT_KINDS.filter(
        (kind) => context.kinds[kind].chooseRail && context.kinds[kind].whyUnsupported?.(rail) === undefined,
      ),
      limitations: limitationsOf(rail),
    };
  });
}

function limitationsOf(rail: Rail): string[] {
  const { minAmountCents, maxLinkDays, cannotRefund, cannotPayOut, hasRefundLookup } = rail.capabilities;
  const canRefund = cannotRefund === undefined;
  return [
    minAmountCents > 1 && `A link must be for at least ${displayRands(minAmountCents)}.`,
    maxLinkDays === undefined && "A link cannot be given an end.",
    maxLinkDays !== undefined && maxLinkDays < 365 && `A link lasts at most ${maxLinkDays} days.`,
    !rail.cancelPayment && "A link cannot be cancelled.",
    !rail.listPayments && "Only links that Randgate made can be listed, checked or refunded.",
    cannotRefund,
    rail.capabilities.unseenRefunds,
    canRefund && !hasRefundLookup && "Refunds made elsewhere may be unseen.",
    canRefund && !rail.resendWindowMs.refund && "Every refund needs a person, and so does a lost reply to one.",
    cannotPayOut,
  ].filter((limitation) => typeof limitation === "string");
}

/** The default rail in one word. */
export function defaultRailLabel(context: Lifecycle): string {
  const connection = defaultRail(context);
  if (connection instanceof Refusal) return "none";
  return connection.sandbox ? "sandbox" : connection.rail.name;
}
