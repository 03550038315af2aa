import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { DEFAULT_LINK_DAYS } from "../../../core/contract/tools/payments.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { type MoneyOutcome, OUTCOME_LABELS } from "../../../core/vocabulary/outcome.ts";
import { RAIL_LABELS } from "../../../core/vocabulary/rails.ts";
import type { Result } from "../../../core/vocabulary/refusal.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Fresh, MovementRow } from "../money/index.ts";
import { MainAction } from "../parts/buttons.tsx";
import { CardLink } from "../parts/elements.tsx";
import { Field, Select } from "../parts/form.tsx";
import { IntentRows } from "../parts/intent-rows.tsx";
import { AmountField, ProposalForm, REVIEW_FIRST } from "../parts/propose.tsx";
import { showPage } from "../parts/render.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";

const SHOWN = 10;

const NewLink: FC<{ view: View }> = ({ view }) => {
  const rails = view.overview.rails.filter(({ operations }) => operations.includes("create_payment"));
  if (rails.length === 0) return <p>Pay links need a payment provider. Without one, customers pay invoices by EFT.</p>;
  return (
    <ProposalForm visit={view} path="/get-paid">
      <section class="card">
        <h2>New pay link</h2>
        <AmountField />
        <Field label="Reference" name="reference" hint="Such as an order number. Your customer sees it." required />
        <Field label="Days that the link lasts" name="expires_in_days" inputmode="numeric" value={DEFAULT_LINK_DAYS} />
        {rails.length > 1 && (
          <Select
            label="Payment provider"
            name="rail"
            value={rails.find(({ is_default }) => is_default)?.name}
            options={rails.map(({ name }) => [name, RAIL_LABELS[name]])}
          />
        )}
        <small>{REVIEW_FIRST}</small>
      </section>
      <MainAction>
        <button class="primary">Make a link</button>
      </MainAction>
    </ProposalForm>
  );
};

const Links: FC<{ visit: Visit; outcome: MoneyOutcome; list: ActionOutput<"list_activity"> }> = ({
  visit,
  outcome,
  list,
}) => (
  <>
    <div class="split heading">
      <h2>{OUTCOME_LABELS[outcome]}</h2>
      {list.next_cursor !== null && (
        <a href={pathTo(visit, `/activity?operation=create_payment&outcome=${outcome}`)}>
          See all <span class="unseen">{OUTCOME_LABELS[outcome]}</span>
        </a>
      )}
    </div>
    <IntentRows visit={visit} items={list.items.flatMap(({ intent }) => intent ?? [])} />
    {list.items.length === 0 && list.next_cursor === null && <p class="card empty">No link is waiting to be paid.</p>}
  </>
);

export async function showGetPaid(c: RequestContext): Promise<Response> {
  const links = (outcome: MoneyOutcome): Promise<Result<ActionOutput<"list_activity">>> =>
    operate(c, "list_activity", { operation: "create_payment", outcome, limit: SHOWN });
  // The books come first, since reading them can show that a link was paid.
  const paid = await operate(c, "glance_at_movements", { type: "payment", limit: SHOWN });
  const [unpaid, coming, owed] = await Promise.all([
    links("unpaid"),
    links("on_its_way"),
    operate(c, "list_invoices", { status: "open", limit: 1 }),
  ]);
  const isAwaited = [unpaid, coming].some((list) => list.status === "ok" && list.items.length > 0);
  return showPage(c, { title: "Get paid", section: "/get-paid" }, (view) => (
    <>
      <h1>Get paid</h1>
      <ul class="card rows">
        <CardLink href={pathTo(view, "/invoices")} title="Invoices">
          <small>
            {owed.status === "ok" && owed.totals.open_count > 0
              ? `${displayAmount(owed.totals.balance_zar)} is owed to you`
              : "Bill customers, and see who owes what"}
          </small>
        </CardLink>
        <CardLink href={pathTo(view, "/debit-orders")} title="Debit orders">
          <small>Collect from your members each month</small>
        </CardLink>
        <CardLink href={pathTo(view, "/bank")} title="Bank statements">
          <small>Add one, to see who has paid by EFT</small>
        </CardLink>
      </ul>
      {may(view, "act") && <NewLink view={view} />}
      {paid.status === "ok" && (
        <Fresh visit={view} of={paid} awaits={isAwaited ? "Watching for payments." : undefined} />
      )}
      {unpaid.status === "ok" && <Links visit={view} outcome="unpaid" list={unpaid} />}
      {coming.status === "ok" && coming.items.length > 0 && <Links visit={view} outcome="on_its_way" list={coming} />}
      {paid.status === "ok" && paid.items.length > 0 && (
        <>
          <div class="split heading">
            <h2>Recently paid</h2>
            <a href={pathTo(view, "/money/movements?type=payment")}>See all payments</a>
          </div>
          <ul class="card rows money">
            {paid.items.map((movement) => (
              <MovementRow visit={view} movement={movement} />
            ))}
          </ul>
        </>
      )}
    </>
  ));
}
