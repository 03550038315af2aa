import { Hono } from "hono";
import type { FC } from "hono/jsx";
import { KIND_LABELS } from "../../core/vocabulary/intent.ts";
import { OUTCOME_LABELS } from "../../core/vocabulary/outcome.ts";
import type { App } from "../http/context.ts";
import { Fresh, Glance, MovementRow, thisMonth } from "./money/index.ts";
import { Older } from "./parts/elements.tsx";
import { Field, Select } from "./parts/form.tsx";
import { IntentRow } from "./parts/intent-rows.tsx";
import { showPage } from "./parts/render.tsx";
import { operate } from "./parts/visit.ts";

const PAGE_SIZE = 50;

type Filter = Partial<Record<"search" | "outcome" | "operation" | "from" | "to", string>>;

const Filters: FC<{ filter: Filter }> = ({ filter: { search, outcome, operation, from, to } }) => (
  <form class="filters" role="search">
    <Field label="Reference or name" name="search" type="search" value={search} />
    <div class="grid">
      <Select
        label="Outcome"
        name="outcome"
        value={outcome}
        options={[["", "Any"], ...Object.entries(OUTCOME_LABELS)]}
      />
      <button class="primary">Find</button>
    </div>
    <details open={Boolean(operation || from || to)}>
      <summary>Kind and dates</summary>
      <Select label="Kind" name="operation" value={operation} options={[["", "Any"], ...Object.entries(KIND_LABELS)]} />
      <div class="grid">
        <Field label="Asked from" name="from" type="date" value={from} />
        <Field label="Asked until" name="to" type="date" value={to} />
      </div>
      <small>
        For what was paid on certain days, see <a href="money">Money</a>.
      </small>
    </details>
  </form>
);

export const activityPages = new Hono<App>().get("/activity", async (c) => {
  const { search, outcome, operation, from, to, cursor } = c.req.query();
  const filter = { search, outcome, operation, from, to };
  // The month's totals would be taken for those of what was found.
  const isWhole = !cursor && !Object.values(filter).some(Boolean);
  const period = thisMonth(c.var.clock());
  const [list, money] = await Promise.all([
    operate(c, "list_activity", { ...filter, cursor, limit: PAGE_SIZE }),
    isWhole ? operate(c, "glance_at_money", { ...period, group_by: "day" }) : undefined,
  ]);
  return showPage(
    c,
    { title: "Activity", section: "/activity" },
    (view) => (
      <>
        <h1>Activity</h1>
        <Filters filter={filter} />
        {list.status === "ok" && (
          <>
            {money?.status === "ok" ? (
              <Glance visit={view} title="This month" period={period} money={money} />
            ) : (
              <Fresh visit={view} of={list} from={from} />
            )}
            {list.items.length === 0 ? (
              <p class="card empty">Nothing found{list.next_cursor !== null && " yet: look further back"}.</p>
            ) : (
              <ul class="card rows money">
                {list.items.map(({ intent, movement }) =>
                  intent ? (
                    <IntentRow visit={view} intent={intent} />
                  ) : (
                    movement && <MovementRow visit={view} movement={movement} />
                  ),
                )}
              </ul>
            )}
            <Older url={c.req.url} cursor={list.next_cursor} />
          </>
        )}
      </>
    ),
    list.status === "ok" ? undefined : list,
  );
});
