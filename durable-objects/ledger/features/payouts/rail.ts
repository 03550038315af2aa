import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { PayoutRail } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import type { RailConnection } from "../../kernel/connect-rails.ts";
import { railWith } from "../../kernel/rails.ts";
import type { Kernel } from "../../kernel/services.ts";

type Services = Pick<Kernel, "environment" | "db" | "cache" | "keyring" | "rails">;

/** What the kinds of the payouts toolset have in common. */
export const ON_PAYOUT_RAIL = {
  chooseRail: (context: Services): RailConnection | Refusal => railWith(context, "payouts"),
  whyUnsupported: ({ payouts, capabilities }: Rail): string | undefined =>
    payouts ? capabilities.cannotPayOut : "It makes no payouts.",
};

export function payoutsOf({ payouts }: Rail): PayoutRail {
  if (!payouts) throw new Error("The rail has no payouts");
  return payouts;
}
