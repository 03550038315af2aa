import { and, desc, eq, inArray, sql, type SQL } from "drizzle-orm";
import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { sastPeriod } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { INTENT_KINDS, INTENT_STATES, isIn, limitOf, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import {
  among,
  during,
  fillPage,
  olderThan,
  openCursor,
  reachOf,
  scan,
  sealCursor,
  type Seqs,
  seqsDuring,
} from "../../kernel/paging.ts";
import type { Caller } from "../../kernel/services.ts";
import { textSearch } from "../../kernel/text-search.ts";
import { fateOf, showFate, statesWith } from "../../lifecycle/outcome.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import { searchFor } from "../../lifecycle/search.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { firstInState, kindsVisibleTo } from "../../lifecycle/store.ts";
import { approvalUrl, placeInGroup, timesOf } from "../../lifecycle/view.ts";
import { accountsOfPayee } from "../payouts/index.ts";

// Past this many matches, the totals are the page's own, so that no call reads the whole Ledger.
function mostTotalled({ isForPage }: Lifecycle): number {
  return isForPage ? 150 : 1000;
}

type Input = InputOf<"list_intents">;
type Output = OutputOf<"list_intents">;
export type IntentFilter = Omit<Input, "cursor" | "limit" | "reference">;

interface Queries {
  queries: (SQL | undefined)[];
  seqs: Seqs;
}

/** Shaped so that SQLite takes the narrowest index, and reads no further than the page. */
function matching(
  { isForPage }: Lifecycle,
  caller: Caller,
  filter: IntentFilter,
  way: SQL | undefined,
): SQL | undefined {
  const narrow = and(way, filter.batch_id === undefined ? undefined : eq(intents.batchId, filter.batch_id));
  const kinds = kindsVisibleTo(caller).filter((kind) => (filter.operation ?? kind) === kind);
  const ofOutcome = filter.outcome ? statesWith(filter.outcome) : INTENT_STATES;
  // Most are executed. Merging the index's part for each kind then reads several rows for each that it finds.
  const possible = isForPage && !filter.operation && ofOutcome.includes("executed") ? INTENT_STATES : ofOutcome;
  const states = possible.filter((state) => (filter.status ?? state) === state);
  const isEveryKind = kinds.length === INTENT_KINDS.length && states.length === INTENT_STATES.length;
  // A plus sign keeps SQLite off a column's index.
  const ofKind = narrow
    ? and(inArray(sql`+${intents.state}`, states), inArray(sql`+${intents.kind}`, kinds))
    : and(inArray(intents.state, states), inArray(intents.kind, kinds));
  return and(narrow, isEveryKind ? undefined : ofKind, during(intents.createdAtMs, sastPeriod(filter)));
}

/** `ways` are those of a search for a whole reference. They are asked one by one, because SQLite reads every match of an "or" before it sorts. */
export function queriesFor(
  context: Lifecycle,
  caller: Caller,
  filter: IntentFilter,
  ways: (SQL | undefined)[] = [undefined],
): Queries {
  const payeeIds = filter.payee_id === undefined ? undefined : accountsOfPayee(context, filter.payee_id);
  const subjects = payeeIds?.map((id) => eq(intents.subjectId, id)) ?? [undefined];
  const seqs = seqsDuring(context, intents, intents.createdAtMs, sastPeriod(filter));
  const { status, operation } = filter;
  // What waits is recent, so the payee's history need not be read.
  if (payeeIds && operation && status && isIn(WAITING_STATES, status))
    seqs.fromSeq ??= firstInState(context, status, operation)?.seq ?? Number.MAX_SAFE_INTEGER;
  return {
    queries: ways.flatMap((way) => subjects.map((subject) => matching(context, caller, filter, and(way, subject)))),
    seqs,
  };
}

function hasTooManyToTotal(context: Lifecycle, { queries, seqs }: Queries): boolean {
  const some = (matches: SQL | undefined): object[] =>
    context.db
      .select({ seq: intents.seq })
      .from(intents)
      .where(and(matches, among(intents.seq, seqs)))
      .limit(mostTotalled(context) + 1)
      .all();
  return queries.flatMap(some).length > mostTotalled(context);
}

/** The newest first. */
export function findIntents(
  context: Lifecycle,
  caller: Caller,
  filter: IntentFilter,
  { wanted, after }: { wanted: number; after?: string },
  { queries, seqs } = queriesFor(context, caller, filter),
): { matches: Intent[]; stoppedAt?: Intent } {
  const read = (last: Intent | undefined, most: number): Intent[] =>
    queries
      .flatMap((matches) =>
        context.db
          .select()
          .from(intents)
          .where(and(matches, among(intents.seq, seqs, olderThan(after), { beforeSeq: last?.seq })))
          .orderBy(desc(intents.seq))
          .limit(most)
          .all(),
      )
      .toSorted((a, b) => b.seq - a.seq)
      .slice(0, most);
  const hasText = textSearch(context, filter.search);
  const isMatch = (intent: Intent): boolean => {
    const { reference, payment_reference, payee, payer, mandate } = intent.preview;
    if (!hasText([reference, payment_reference, payee?.name, payer?.name, mandate?.customer.name])) return false;
    return filter.outcome === undefined || fateOf(context, intent).outcome === filter.outcome;
  };
  return scan(read, isMatch, wanted, reachOf(context, wanted, filter.outcome === undefined ? 1 : 2));
}

export function outlineIntent(context: Lifecycle, caller: Caller, intent: Intent): Output["items"][number] {
  return {
    intent_id: intent.id,
    operation: intent.kind,
    state: intent.state,
    amount_zar: intent.preview.amount_zar,
    reference: intent.preview.reference,
    payment_id: intent.preview.payment_id ?? intent.result?.payment_id,
    payee: intent.preview.payee,
    replaces: intent.preview.replaces,
    rail: intent.preview.rail,
    pay_on: intent.preview.pay_on,
    line: placeInGroup(intent),
    approval_url: approvalUrl(context, caller, intent),
    ...showFate(context, intent),
    ...timesOf(intent),
  };
}

export function listIntents(context: Lifecycle, caller: Caller, input: Input): Output | Refusal {
  const after = openCursor(context, "intents", input.cursor);
  if (after instanceof Refusal) return after;
  const search = searchFor(context, caller, "list_intents", input.reference);
  if (search instanceof Refusal) return search;
  const queries = queriesFor(context, caller, input, search?.ways);
  const page = findIntents(context, caller, input, { wanted: input.limit + 1, after }, queries);
  const findAll = (): typeof page | undefined =>
    (input.outcome ?? input.search) === undefined && hasTooManyToTotal(context, queries)
      ? undefined
      : findIntents(context, caller, input, { wanted: mostTotalled(context) + 1 }, queries);
  // A first page with room to spare has found all that a second search would.
  const all = after === undefined && page.matches.length <= input.limit ? page : findAll();
  const { items, continueAfter = page.stoppedAt } = fillPage(page.matches, input.limit, (intent) =>
    outlineIntent(context, caller, intent),
  );
  const sawAll = all !== undefined && all.stoppedAt === undefined && all.matches.length <= mostTotalled(context);
  return {
    items,
    next_cursor: continueAfter ? sealCursor(context, "intents", continueAfter.seq) : null,
    totals: {
      covers: sawAll ? "all_matches" : "this_page",
      ...total(context, sawAll ? all.matches : page.matches.slice(0, items.length)),
    },
  };
}

function total(context: Lifecycle, matches: Intent[]): Omit<Output["totals"], "covers"> {
  const fated = matches.map((intent) => ({ ...intent, fate: fateOf(context, intent) }));
  const paid = (limit: "money_in" | "money_out"): string => {
    // By line, so that a run and its payouts count once.
    const acts = fated.filter(({ kind }) => limitOf(kind) === limit).flatMap((each) => each.fate.lines ?? [each]);
    return toRands(
      [...new Map(acts.map(({ id, fate }) => [id, fate.paidCents])).values()].reduce((sum, cents) => sum + cents, 0),
    );
  };
  // Grouped, because one sum over links and refunds, paid or not, would mean nothing.
  const groups = [...Map.groupBy(fated, ({ kind, state, fate }) => `${kind} ${state} ${fate.outcome}`)]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([name, group]) => {
      const [operation = "", state = "", outcome = ""] = name.split(" ");
      return { operation, state, outcome, count: group.length, amount_zar: toRands(sumCents(group)) };
    });
  return { count: matches.length, paid_in_zar: paid("money_in"), paid_out_zar: paid("money_out"), groups };
}
