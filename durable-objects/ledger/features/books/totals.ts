import { type MoneyTotals, MOST_SUMMARY_ITEMS, NO_PARTY } from "../../../../core/books/movement.ts";
import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { type Period, sastDay, sastMonth } from "../../../../core/values/calendar.ts";
import { signedRands, toRands } from "../../../../core/values/money.ts";
import { type Keeper } from "../../kernel/kept.ts";
import type { Kernel } from "../../kernel/services.ts";
import { byParty, distinctPartyOf } from "./parties.ts";
import type { MovementRow } from "./schema.ts";
import { byKeptDay, cachedTotals, movementsDuring } from "./store.ts";

type Services = Keeper & Pick<Kernel, "cache">;

type Grouping = InputOf<"summarise_money">["group_by"];
export type Summary = MoneyTotals & { items: (MoneyTotals & { name: string })[] };

type Figures = Pick<Sum, "inCents" | "outCents" | "returnedCents" | "count">;

class Sum {
  inCents = 0;
  outCents = 0;
  returnedCents = 0;
  count = 0;

  add(other: Figures): this {
    this.inCents += other.inCents;
    this.outCents += other.outCents;
    this.returnedCents += other.returnedCents;
    this.count += other.count;
    return this;
  }

  show(): MoneyTotals {
    return {
      money_in_zar: signedRands(this.inCents),
      money_out_zar: signedRands(this.outCents),
      net_zar: signedRands(this.inCents - this.outCents),
      returned_zar: toRands(this.returnedCents),
      count: this.count,
    };
  }
}

const NAMES: Record<Grouping, (row: MovementRow, context: Services) => string> = {
  party: (row, context) => distinctPartyOf(context, row) || NO_PARTY,
  month: ({ atMs }) => sastMonth(atMs),
  day: ({ atMs }) => sastDay(atMs),
  type: ({ type }) => type,
};

/** Every total that Randgate shows of money that moved comes from here. */
export function summarise(context: Services, period: Period, grouping: Grouping): Summary {
  return cachedTotals.get(
    context.cache,
    () => addUp(context, period, grouping),
    `${period.fromMs} ${period.beforeMs} ${grouping}`,
  );
}

function sumsOf(context: Services, period: Period, grouping: Grouping): [name: string, sum: Figures][] {
  const groups = new Map<string, Sum>();
  for (const row of movementsDuring(context, period).flatMap(byParty)) {
    const { type, amountCents, isReversal } = row;
    if (type === "transfer") continue;
    const isIn = amountCents > 0 !== isReversal;
    const [inCents, outCents] = isIn ? [amountCents, 0] : [0, -amountCents];
    const name = NAMES[grouping](row, context);
    groups.set(
      name,
      (groups.get(name) ?? new Sum()).add({
        inCents,
        outCents,
        returnedCents: isReversal && !isIn ? amountCents : 0,
        count: 1,
      }),
    );
  }

  return [...groups];
}

function addUp(context: Services, period: Period, grouping: Grouping): Summary {
  const read = (part: Period): ReturnType<typeof sumsOf> => sumsOf(context, part, grouping);
  const groups = grouping === "day" ? byKeptDay(context, period, "totals", read).flat() : read(period);
  const size = ({ inCents, outCents }: Figures): number => Math.abs(inCents) + Math.abs(outCents);
  const isByDate = grouping === "month" || grouping === "day";
  const sorted = groups.toSorted(
    ([aName, a], [bName, b]) => (isByDate ? 0 : size(b) - size(a)) || aName.localeCompare(bName),
  );
  const together = (some: typeof sorted): MoneyTotals =>
    some.reduce((sum, [, each]) => sum.add(each), new Sum()).show();
  const items = sorted.slice(0, MOST_SUMMARY_ITEMS).map(([name, sum]) => ({ name, ...new Sum().add(sum).show() }));
  const rest =
    sorted.length > MOST_SUMMARY_ITEMS
      ? [{ name: `The other ${sorted.length - MOST_SUMMARY_ITEMS}`, ...together(sorted.slice(MOST_SUMMARY_ITEMS)) }]
      : [];
  return { ...together(sorted), items: [...items, ...rest] };
}
