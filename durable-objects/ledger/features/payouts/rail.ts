import type { AnyRail } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { PayoutRail } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import type { Route } from "../../lifecycle/kind.ts";
import { ownBankAccount } from "../business/index.ts";
import { railNamed, railWith } from "../../kernel/rails.ts";
import type { Kernel } from "../../kernel/services.ts";

/** The provider's float, unless the business's own bank is asked for, or is all that there is. */
export function payoutRoute(context: Kernel, { rail }: { rail?: AnyRail } = {}): Route | Refusal {
  if (rail !== undefined && rail !== "bank") return railNamed(context, rail);
  const provider = railWith(context, "payouts");
  if (rail === undefined && (!(provider instanceof Refusal) || hasBrokenRail(context))) return provider;
  const account = ownBankAccount(context);
  if (account !== undefined) return { account };
  const how = "To pay from the business's own bank, an owner names its account under More, Your business.";
  return provider instanceof Refusal && rail === undefined
    ? new Refusal(provider.code, `${provider.message} ${how}`)
    : new Refusal("RAIL_NOT_CONFIGURED", how);
}

/** Money never goes another way because a rail's settings are wrong. */
function hasBrokenRail({ rails }: Kernel): boolean {
  return [...rails.values()].some((each) => each instanceof Refusal);
}

/** What the kinds of the payouts toolset have in common. */
export const ON_PAYOUT_RAIL = {
  chooseRail: (context: Kernel, input: object): Route | Refusal => payoutRoute(context, input),
  whyUnsupported: ({ payouts, capabilities }: Rail): string | undefined =>
    payouts ? capabilities.cannotPayOut : "It makes no payouts.",
};

export function payoutsOf({ payouts }: Rail): PayoutRail {
  if (!payouts) throw new Error("The rail has no payouts");
  return payouts;
}
