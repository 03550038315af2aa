import { and, eq, gte, lte } from "drizzle-orm";
import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import type { InputOf, OutputOf } from "../../../../../core/contract/tools/catalog.ts";
import type { ListedCollection } from "../../../../../core/contract/tools/mandates.ts";
import { sastDay } from "../../../../../core/values/calendar.ts";
import { earlier, later } from "../../../../../core/values/days.ts";
import { sumCents, toRands } from "../../../../../core/values/money.ts";
import type { MoneyOutcome } from "../../../../../core/vocabulary/outcome.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import { kept } from "../../../kernel/kept.ts";
import { among, fillPage, olderThan, openCursor, reachOf, scan, sealCursor } from "../../../kernel/paging.ts";
import type { Caller } from "../../../kernel/services.ts";
import { textSearch } from "../../../kernel/text-search.ts";
import { fateOf } from "../../../lifecycle/outcome.ts";
import { type Intent, intents } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { selectIntent } from "../../../lifecycle/store.ts";
import { allMatches } from "../all-matches.ts";
import { collections } from "../schema.ts";
import { labelOf, loadMandate } from "../store.ts";
import { detailOf, lastFileDay } from "./collect.ts";
import { retryCents, retryDays } from "./rules.ts";
import { type Collection, collectionsOfRun, collectionsWhere, hasSurelyFailed } from "./store.ts";
import { unknownIn } from "./withdraw.ts";

// Itself, its intent, its mandate and the label.
const ROWS_TO_SEARCH_ONE = 4;

function total(some: Collection[]): { count: number; amount_zar: string } {
  return { count: some.length, amount_zar: toRands(sumCents(some.map(({ terms }) => terms))) };
}

function retryDaysOf(context: Lifecycle, collection: Collection): ReturnType<typeof retryDays> {
  return retryDays(context, loadMandate(context, collection.mandateId), collection);
}

function show(context: Lifecycle, collection: Collection): ListedCollection {
  const { intent, mandateId, date } = collection;
  return {
    intent_id: intent.id,
    run_id: intent.batchId ?? "",
    mandate_id: mandateId,
    label: labelOf(context, intent),
    reference: intent.preview.reference,
    collection_date: date,
    amount_zar: intent.preview.amount_zar,
    outcome: fateOf(context, intent).outcome,
    detail: detailOf(collection),
    can_retry: hasSurelyFailed(collection) ? retryDaysOf(context, collection) !== undefined : undefined,
  };
}

/** What can be tried again depends on the day. */
function keptToday<Value>(context: Lifecycle, key: string, addUp: () => Value): Value {
  return kept(context, "mandates", `${sastDay(context.clock())} ${key}`, addUp);
}

/** The newest first. */
export function listCollections(
  context: Lifecycle,
  _: Caller,
  input: InputOf<"list_collections">,
): OutputOf<"list_collections"> | Refusal {
  const after = openCursor(context, "collections", input.cursor);
  if (after instanceof Refusal) return after;
  const find = (): OutputOf<"list_collections"> => findCollections(context, input, after);
  return input.search === undefined ? keptToday(context, JSON.stringify(input), find) : find();
}

function findCollections(
  context: Lifecycle,
  input: InputOf<"list_collections">,
  after: string | undefined,
): OutputOf<"list_collections"> {
  const { run_id, mandate_id, from, to, limit } = input;
  const which = and(
    run_id === undefined ? undefined : eq(intents.batchId, run_id),
    mandate_id === undefined ? undefined : eq(collections.mandateId, mandate_id),
    from === undefined ? undefined : gte(collections.date, from),
    to === undefined ? undefined : lte(collections.date, to),
  );
  const readAfter = (position?: string) => (last: Collection | undefined, most: number) =>
    collectionsWhere(
      context,
      and(which, among(collections.intentSeq, olderThan(position), { beforeSeq: last?.intentSeq })),
      most,
    );
  const outcomeOf = ({ intent }: Collection): MoneyOutcome => fateOf(context, intent).outcome;
  const hasText = textSearch(context, input.search);
  const isMatch = (each: Collection): boolean =>
    (input.outcome === undefined || input.outcome === outcomeOf(each)) &&
    (input.search === undefined || hasText([each.intent.preview.reference, labelOf(context, each.intent)]));

  // A search is not kept, so on a page it looks less far.
  const reach = input.search === undefined ? undefined : reachOf(context, limit + 1, ROWS_TO_SEARCH_ONE);
  const page = scan(readAfter(after), isMatch, limit + 1, reach);
  const { items, continueAfter = page.stoppedAt } = fillPage(page.matches, limit, (each) => show(context, each));
  const all = allMatches(readAfter(), isMatch, reach);
  const totalled = all ?? page.matches.slice(0, items.length);
  const byOutcome = Map.groupBy(totalled, outcomeOf);
  return {
    items,
    next_cursor: continueAfter ? sealCursor(context, "collections", continueAfter.intentSeq) : null,
    totals: {
      covers: all ? "all_matches" : "this_page",
      count: totalled.length,
      collected_zar: total(byOutcome.get("paid") ?? []).amount_zar,
      groups: [...byOutcome].map(([outcome, each]) => ({ outcome, ...total(each) })),
    },
  };
}

export function getCollectionRun(
  context: Lifecycle,
  _: Caller,
  { intent_id }: { intent_id: string },
): ActionOutput<"get_collection_run"> | Refusal {
  const run = selectIntent(context, intent_id);
  if (run?.kind !== "create_collection_run")
    return new Refusal("NOT_FOUND", "There is no such collection run.", { field: "intent_id" });
  return keptToday(context, run.id, () => showRun(context, run));
}

function showRun(context: Lifecycle, run: Intent): ActionOutput<"get_collection_run"> {
  const lines = collectionsOfRun(context, run.id);
  const retries = lines.filter(hasSurelyFailed).flatMap((line) => {
    const days = retryDaysOf(context, line);
    return days ? { amountCents: retryCents(loadMandate(context, line.mandateId), line), ...days } : [];
  });
  return {
    has_file: lines.some(({ line }) => line !== null),
    last_file_day: lastFileDay(run.preview),
    unanswered: total(unknownIn(context, run.id)),
    retry: retries[0] && {
      count: retries.length,
      amount_zar: toRands(sumCents(retries)),
      from: retries.map(({ from }) => from).reduce(later),
      to: retries.map(({ to }) => to).reduce(earlier),
    },
  };
}
