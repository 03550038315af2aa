import type { FC } from "hono/jsx";
import type { ListedCollection } from "../../../core/contract/tools/mandates.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { COLLECTION_OUTCOMES } from "../../../core/vocabulary/mandate.ts";
import { OUTCOME_LABELS } from "../../../core/vocabulary/outcome.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { MainAction } from "../parts/buttons.tsx";
import { CardLink, Older } from "../parts/elements.tsx";
import { Field, type Options, Select } from "../parts/form.tsx";
import { IntentRows, requestPath } from "../parts/intent-rows.tsx";
import { Badge } from "../parts/labels.tsx";
import { showPage } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { Detail, Progress } from "../requests/index.ts";

export const SECTION = "/debit-orders";
export const PAGE_SIZE = 50;
const RUNS_SHOWN = 3;

const OUTCOMES: Options = [["", "Any"], ...COLLECTION_OUTCOMES.map((each) => [each, OUTCOME_LABELS[each]] as const)];

export const CollectionRows: FC<{ visit: Visit; items: ListedCollection[] }> = ({ visit, items }) => (
  <ul class="card rows money">
    {items.map((each) => (
      <CardLink
        href={pathTo(visit, requestPath(each.intent_id))}
        title={
          <span class="split">
            <span>
              <strong>{displayAmount(each.amount_zar)}</strong> {each.label}
            </span>
            <Badge of={each.outcome} />
          </span>
        }
      >
        <small class="outside">
          <q>{each.reference}</q> · {displayDate(each.collection_date)}
          {each.can_retry && " · Can be tried again"} <Detail of={each} />
        </small>
      </CardLink>
    ))}
  </ul>
);

export async function showCollections(c: RequestContext): Promise<Response> {
  const { search = "", outcome = "", cursor } = c.req.query();
  const filter = { search: search.trim() || undefined, outcome: outcome || undefined, cursor, limit: PAGE_SIZE };
  const [list, runs] = await Promise.all([
    operate(c, "list_collections", filter),
    operate(c, "list_intents", { operation: "create_collection_run", limit: RUNS_SHOWN }),
  ]);
  return showPage(
    c,
    { title: "Collections", section: SECTION },
    (view) => (
      <>
        <h1>Collections</h1>
        {runs.status === "ok" && runs.items.length > 0 && (
          <>
            <h2>The latest runs</h2>
            <IntentRows visit={view} items={runs.items} />
            <h2>Each collection</h2>
          </>
        )}
        <form class="grid">
          <Field label="Member or contract number" name="search" type="search" value={search} />
          <Select label="Outcome" name="outcome" value={outcome} options={OUTCOMES} />
          <button>Search</button>
        </form>
        {list.status === "ok" && (
          <>
            {list.totals.covers === "all_matches" && list.totals.count > 0 && (
              <Progress outcomes={list.totals.groups} />
            )}
            {list.items.length > 0 ? (
              <CollectionRows visit={view} items={list.items} />
            ) : (
              <p class="card empty">Nothing found{list.next_cursor !== null && " yet: look further back"}.</p>
            )}
            <Older url={c.req.url} cursor={list.next_cursor} />
          </>
        )}
        {may(view, "act") && (
          <MainAction>
            <a class="button primary" href={pathTo(view, `${SECTION}/results`)}>
              Add results
            </a>
          </MainAction>
        )}
      </>
    ),
    list.status === "ok" ? undefined : list,
  );
}
