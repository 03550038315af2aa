import type { Freshness } from "../../../../core/books/movement.ts";
import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { isoTime, MINUTE_MS, sastPeriod, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { AgentHandlers, OperatorHandlers, Parts } from "../feature.ts";
import { listMovements } from "./list.ts";
import type { MoneyList } from "./money.ts";
import { getMonth, type Unlisted } from "./month.ts";
import { refreshBooks, SWEEP, sweepInBackground } from "./sweep.ts";
import { summarise } from "./totals.ts";

export type { LineFacts } from "./schema.ts";
export { bookingsLeft, countBookings, tooMuchForOneDay } from "./allowance.ts";
export { book, unbook } from "./booking.ts";
export { eraseParty, partyName, partyNamed, setSealedParty } from "./parties.ts";
export { findMovements, outcomeOfMovement, showMovement } from "./list.ts";
export { feesOf, type Money, type MoneyList, outgoing } from "./money.ts";
export type { MovementRow } from "./schema.ts";
export { settlementList } from "./settlements.ts";
export { byKeptDay, deleteMovement, findMovement, movementsDuring, positionOf, storeMovement } from "./store.ts";
export { mayLackMoneyOf, refreshBooks } from "./sweep.ts";

interface BooksFeature extends Pick<Parts, "tasks"> {
  agentHandlers: AgentHandlers<"summarise_money" | "list_movements">;
  operatorHandlers: Pick<
    OperatorHandlers,
    "summarise_money" | "list_movements" | "glance_at_money" | "glance_at_movements" | "check_books" | "get_month"
  >;
}

/** Other features book what they read, and say how their lists are read. */
export function booksFeature(lists: MoneyList[], unlisted: Unlisted): BooksFeature {
  /** No figure at all is better than one that has never had the rails' whole word. */
  const afterSweep =
    <Input extends { from?: string }, Output>(answer: (context: Lifecycle, input: Input) => Output | Refusal) =>
    async (context: Lifecycle, _: Caller, input: Input): Promise<(Output & Freshness) | Refusal> => {
      const { problem, ...fresh } = await refreshBooks(context, lists, sastPeriod(input).fromMs ?? 0, "fully");
      if (fresh.as_of === null) return problem ?? stillReading(context);
      const output = answer(context, input);
      return output instanceof Refusal ? output : { ...output, ...fresh };
    };
  const tools = {
    summarise_money: afterSweep((context, input: InputOf<"summarise_money">) =>
      summarise(context, sastPeriod(input), input.group_by),
    ),
    list_movements: afterSweep(listMovements),
  };
  return {
    agentHandlers: tools,
    operatorHandlers: {
      ...tools,
      async glance_at_money(context, _, input) {
        const fresh = await refreshBooks(context, lists, startOfSastDayMs(input.from), "briefly");
        return { ...summarise(context, sastPeriod(input), input.group_by), ...fresh };
      },
      async glance_at_movements(context, _, input) {
        const fresh = await refreshBooks(context, lists, sastPeriod(input).fromMs ?? context.clock(), "briefly");
        const page = listMovements(context, input);
        return page instanceof Refusal ? page : { ...page, ...fresh };
      },
      check_books: (context, _, input) =>
        refreshBooks(context, lists, sastPeriod(input).fromMs ?? context.clock(), "now"),
      get_month: (context, _, input) => getMonth(context, lists, unlisted, input),
    },
    tasks: { [SWEEP]: { run: sweepInBackground, backoffMs: [MINUTE_MS] } },
  };
}

function stillReading({ clock }: Lifecycle): Refusal {
  const message = "The rails' lists are long, and are being read for the first time. Ask again in a minute.";
  return new Refusal("RAIL_UNAVAILABLE", message, { retry_at: isoTime(clock() + MINUTE_MS) });
}
