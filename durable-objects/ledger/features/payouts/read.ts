import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailPayout } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { readOwnRecord } from "../../lifecycle/own-records.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { book, feesOf, type Money, type MoneyList, outgoing } from "../books/index.ts";
import { payoutsOf } from "./rail.ts";

function moneyOf(context: Lifecycle, rail: Rail, payout: RailPayout): Money[] {
  const { name, reference, accountNumber } = payout;
  const paid = { ...outgoing(context, rail.name, payout), type: "payout", party: name } as const;
  return [paid, ...feesOf(rail.name, payout)].map((money) => ({ ...money, reference, accountNumber }));
}

/** Hold the payout's lock. */
export async function readPayout(context: Lifecycle, rail: Rail, payoutId: string): Promise<RailPayout | Refusal> {
  const key = { rail: rail.name, type: "payout", id: payoutId } as const;
  const payout = await readOwnRecord(context, key, () => payoutsOf(rail).get(payoutId));
  if (!(payout instanceof Refusal))
    context.transact(() => moneyOf(context, rail, payout).map((money) => book(context, money)));
  return payout;
}

export const payoutList: MoneyList = {
  isOn: ({ payouts }) => payouts !== undefined,
  async readPage(context, rail, beforeMs, cursor) {
    const page = await payoutsOf(rail).list(beforeMs, cursor);
    if (!page.ok) return new Refusal("RAIL_UNAVAILABLE", page.message);
    return { ...page.value, items: page.value.items.flatMap((payout) => moneyOf(context, rail, payout)) };
  },
};
