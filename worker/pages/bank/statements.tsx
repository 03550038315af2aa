import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { type BankId, bankLabel } from "../../../core/values/banks.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import type { RequestContext } from "../../http/context.ts";
import { unfinishedUploads, UnfinishedUploads, UploadForm } from "../imports/index.ts";
import { MainAction } from "../parts/buttons.tsx";
import { bankLinePath } from "../parts/invoice-rows.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { DebitOrdersOrNot, NoneOfThem, SECTION, Suggestions } from "./line.tsx";

type Account = ActionOutput<"get_business">["accounts"][number];

export function describeAccount({ bank, account_number = "An account with no number" }: Account): string {
  return [bank && bankLabel(bank as BankId), account_number].filter(Boolean).join(" ");
}

const Accounts: FC<{ accounts: Account[] }> = ({ accounts }) => (
  <ul class="card rows">
    {accounts.map((account) => (
      <li>
        {describeAccount(account)}
        <small>
          {account.statements_until
            ? `Its last line is of ${displayDate(account.statements_until)}`
            : "No statement yet"}
        </small>
      </li>
    ))}
  </ul>
);

export async function showStatements(c: RequestContext): Promise<Response> {
  const [waiting, business, drafts] = await Promise.all([
    operate(c, "list_suggestions"),
    operate(c, "get_business"),
    unfinishedUploads(c, "statement"),
  ]);
  if (waiting.status !== "ok") return showRefusal(c, waiting);
  return showPage(c, { title: "Bank statements", section: SECTION }, (view) => (
    <>
      <h1>Bank statements</h1>
      <UnfinishedUploads visit={view} drafts={drafts} />
      {waiting.count === 0 && (
        <p class="card empty">No line is waiting for you here. Questions about payouts are on Home.</p>
      )}
      {waiting.count > 0 && <h2>What are these? ({waiting.count})</h2>}
      {waiting.items.map((line) => (
        <section class="card">
          <strong class="amount">{displayAmount(line.amount_zar)}</strong> on {displayDate(line.date)}
          {line.matched.length > 0 && `, of which ${displayAmount(line.unmatched_zar)} is left`}
          <small class="outside">
            The statement says: <q>{line.reference}</q>
          </small>
          <Suggestions visit={view} line={line} />
          {line.may_be_debit_orders ? (
            <DebitOrdersOrNot visit={view} line={line} />
          ) : (
            <div class="actions choices">
              <a class="button small" href={pathTo(view, bankLinePath(line.source_id))}>
                Another invoice
              </a>
              {may(view, "act") && <NoneOfThem visit={view} line={line} />}
            </div>
          )}
        </section>
      ))}
      {waiting.count > waiting.items.length && (
        <p>These are the oldest {waiting.items.length}. The rest follow when they are decided.</p>
      )}
      {business.status === "ok" && business.accounts.length > 0 && (
        <>
          <div class="split heading">
            <h2>Your accounts</h2>
            <a href={pathTo(view, "/money/movements")}>See the lines</a>
          </div>
          <Accounts accounts={business.accounts} />
        </>
      )}
      {may(view, "act") && (
        <MainAction>
          <a class="button primary" href={pathTo(view, `${SECTION}/upload`)}>
            Add a statement
          </a>
        </MainAction>
      )}
    </>
  ));
}

export function showUploadForm(c: RequestContext): Promise<Response> {
  return showPage(c, { title: "Add a statement", section: SECTION }, (view) => (
    <>
      <h1>Add a statement</h1>
      <UploadForm visit={view} kind="statement">
        <p>Download it from your bank as CSV or OFX. It may overlap the last one: nothing is added twice.</p>
      </UploadForm>
    </>
  ));
}
