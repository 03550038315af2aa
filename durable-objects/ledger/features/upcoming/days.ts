import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import type { AnyRail } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { kept } from "../../kernel/kept.ts";
import type { Caller } from "../../kernel/services.ts";
import { dayOf } from "../../lifecycle/days.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { outlineIntent } from "../intents/index.ts";
import { filedAhead } from "../payment-files/index.ts";
import { readBalance, waitingToLeave } from "../payouts/index.ts";
import { listRepeats } from "./repeats.ts";

// What leaves on each day, and the money that is needed by then.

const MOST_SHOWN_OF_A_DAY = 25;
// Shared among its days.
const SHOWN_ON_A_PAGE = 100;

type Balance = OutputOf<"get_balance">;

/** The earliest first. */
function upcomingDays(context: Lifecycle): { day: Balance["upcoming"][number]; leaving: Intent[] }[] {
  const neededCents = new Map<string, number>();
  const all = [...waitingToLeave(context), ...filedAhead(context)];
  return [...Map.groupBy(all, (intent) => `${dayOf(context, intent)} ${intent.rail}`)]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([key, leaving]) => {
      const [date, rail] = key.split(" ") as [string, AnyRail];
      neededCents.set(rail, (neededCents.get(rail) ?? 0) + sumCents(leaving));
      const sums = { amount_zar: toRands(sumCents(leaving)), needed_zar: toRands(neededCents.get(rail) ?? 0) };
      return { day: { date, rail, count: leaving.length, ...sums }, leaving };
    });
}

/** With the ids of the requests that make up each. */
function keptDays(context: Lifecycle): { day: Balance["upcoming"][number]; ids: string[] }[] {
  return kept(context, "payouts", `rows by day ${sastDay(context.clock())}`, () =>
    upcomingDays(context).map(({ day, leaving }) => ({ day, ids: shownFor(context, leaving).map(({ id }) => id) })),
  );
}

export async function getBalance(context: Lifecycle): Promise<Balance | Refusal> {
  const balance = await readBalance(context);
  return balance instanceof Refusal ? balance : { ...balance, upcoming: keptDays(context).map(({ day }) => day) };
}

/** A run stands for a day's lines only where its total is theirs: not once some are stopped, paid or for another day. */
function shownFor(context: Lifecycle, leaving: Intent[]): Intent[] {
  return [...Map.groupBy(leaving, ({ batchId }) => batchId)].flatMap(([runId, lines]) => {
    const run = runId === null ? undefined : loadIntent(context, runId);
    return run?.amountCents === sumCents(lines) ? [run] : lines;
  });
}

export function getUpcoming(context: Lifecycle, caller: Caller): ActionOutput<"get_upcoming"> {
  const days = keptDays(context);
  const most = Math.min(MOST_SHOWN_OF_A_DAY, context.isForPage ? Math.ceil(SHOWN_ON_A_PAGE / days.length) : Infinity);
  return {
    days: days.map(({ day, ids }) => ({
      ...day,
      items: ids.slice(0, most).map((id) => outlineIntent(context, caller, loadIntent(context, id))),
      more_count: Math.max(0, ids.length - most),
    })),
    repeats: listRepeats(context),
  };
}
