import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import { sumCents, toRands } from "../../../../../core/values/money.ts";
import { CLOSED_STATES, isIn, WAITING_STATES } from "../../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import { pageOf } from "../../../kernel/paging.ts";
import type { Caller } from "../../../kernel/services.ts";
import { isBooked } from "../../../lifecycle/due.ts";
import { fateOf } from "../../../lifecycle/outcome.ts";
import { keptOfLines, waitsForRail, waitsUntilMs } from "../../../lifecycle/progress.ts";
import type { Intent } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { findIntent, linesOf, loadIntent } from "../../../lifecycle/store.ts";
import { showIntent } from "../../../lifecycle/view.ts";
import { isToDisabledPayee } from "../waiting.ts";

// All 500 would take the front Worker longer to draw than the free plan allows.
const LINES_PER_PAGE = 50;

type Lines = ActionOutput<"get_lines">;

const isNewAccount = (line: Intent): boolean => line.kind === "add_payee";
const isDropped = (line: Intent): boolean => isIn(CLOSED_STATES, line.state);

function byConcern(a: Intent, b: Intent): number {
  return (
    Number(isNewAccount(b)) - Number(isNewAccount(a)) ||
    Number(isDropped(b)) - Number(isDropped(a)) ||
    b.preview.warnings.length - a.preview.warnings.length
  );
}

export function getLines(
  context: Lifecycle,
  caller: Caller,
  input: { intent_id: string; page: number },
): Lines | Refusal {
  const group = findIntent(context, caller, input.intent_id);
  if (group instanceof Refusal) return group;
  const { ids, ...summary } = keptOfLines(context, group, "lines", () => summarise(context, group));
  const { items, ...place } = pageOf(ids, input.page, LINES_PER_PAGE);
  return { ...summary, ...place, items: items.map((id) => showIntent(context, caller, loadIntent(context, id))) };
}

function summarise(context: Lifecycle, group: Intent): Omit<Lines, "items" | "page" | "pages"> & { ids: string[] } {
  const lines = linesOf(context, group.id).toSorted(byConcern);
  const dropped = lines.filter((line) => !isNewAccount(line) && isDropped(line));
  const byOutcome = Map.groupBy(fateOf(context, group).lines ?? [], ({ fate }) => fate.outcome);
  const approved = lines.filter(({ state }) => state === "approved");
  const waits = (line: Intent): boolean =>
    waitsUntilMs(context, line) !== undefined || waitsForRail(context, line) || isToDisabledPayee(context, line);
  return {
    ids: lines.map(({ id }) => id),
    new_accounts: lines.filter(isNewAccount).length,
    outcomes: [...byOutcome].map(([outcome, each]) => ({
      outcome,
      count: each.length,
      amount_zar: toRands(
        sumCents(each.map(({ amountCents, fate }) => ({ amountCents: fate.paidCents || amountCents }))),
      ),
    })),
    dropped: { count: dropped.length, amount_zar: toRands(sumCents(dropped)) },
    is_open: lines.some(({ state }) => isIn(WAITING_STATES, state)),
    is_held: approved.some((line) => !isBooked(context, line)),
    is_moving:
      lines.some(({ state }) => state === "executing") ||
      approved.some((line) => isBooked(context, line) && !waits(line)),
  };
}
