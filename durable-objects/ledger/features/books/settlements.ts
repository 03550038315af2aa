import { RAIL_LABELS } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { railsOwn, type MoneyList } from "./money.ts";

/** A rail's takings going to the bank: the business's own money, which a statement's line is later matched to. */
export const settlementList: MoneyList = {
  isOn: (rail) => rail.listSettlements !== undefined,
  async readPage(_, rail, __, cursor) {
    if (!rail.listSettlements) throw new Error("The rail lists no settlements");
    const page = await rail.listSettlements(cursor);
    if (!page.ok) return new Refusal("RAIL_UNAVAILABLE", page.message);
    const about = { type: "transfer", reference: `${RAIL_LABELS[rail.name]} settlement` } as const;
    return { ...page.value, items: page.value.items.map((each) => ({ ...railsOwn(rail.name, each), ...about })) };
  },
};
