import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../core/contract/operator/actions.ts";
import { MAX_BATCH_LINES } from "../../core/contract/tools/payouts.ts";
import { displayAmount, toCents } from "../../core/values/money.ts";
import type { Result } from "../../core/vocabulary/refusal.ts";
import type { App, RequestContext, Visit } from "../http/context.ts";
import { unfinishedUploads, UnfinishedUploads, upload, UploadForm } from "./imports/index.ts";
import { CardLink, Older } from "./parts/elements.tsx";
import { IntentRows } from "./parts/intent-rows.tsx";
import { plainly } from "./parts/labels.tsx";
import { hasOwnBank, PayFields } from "./parts/pay-fields.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo, type View } from "./parts/visit.ts";

const FRAME = { title: "Pay", section: "/runs" };
const RUNS_SHOWN = 20;

const Balance: FC<{ visit: Visit; balance: Result<ActionOutput<"get_balance">> }> = ({ visit, balance }) => {
  if (balance.status !== "ok") {
    return balance.code === "RAIL_NOT_CONFIGURED" || balance.code === "RAIL_UNSUPPORTED" ? (
      <p class="notice warn">
        To pay anybody, an owner first <a href={pathTo(visit, "/business")}>gives the business's bank account</a>.
      </p>
    ) : (
      <p class="notice warn">Your payout balance could not be read. {plainly(balance.message)}</p>
    );
  }
  return balance.available_zar === undefined ? (
    <p>You pay from your own bank. What is approved becomes a file, or a list, that you take there.</p>
  ) : (
    <p>
      <strong>{displayAmount(balance.available_zar)}</strong> is in your payout balance at the payment provider.
      {toCents(balance.held_zar) > 0 &&
        ` Requests that are not finished will take ${displayAmount(balance.held_zar)} of it.`}
    </p>
  );
};

const Upload: FC<{ view: View; ownBank: boolean }> = ({ view, ownBank }) => (
  <UploadForm visit={view} kind="run" fields={<PayFields view={view} ownBank={ownBank} />}>
    <h2>New run: pay many at once</h2>
    <p>
      A spreadsheet, a payroll export, your bank's payment file or unpaid bills from Xero or Zoho, with up to{" "}
      {MAX_BATCH_LINES} payouts. Nothing is paid until it is approved, and no agent sees the accounts.
    </p>
  </UploadForm>
);

const Runs: FC<{ visit: Visit; url: string; runs: ActionOutput<"list_activity"> }> = ({ visit, url, runs }) => (
  <>
    <IntentRows visit={visit} items={runs.items.flatMap(({ intent }) => intent ?? [])} />
    <Older url={url} cursor={runs.next_cursor} />
  </>
);

function listRuns(c: RequestContext): Promise<Result<ActionOutput<"list_activity">>> {
  return operate(c, "list_activity", {
    operation: "create_payout_batch",
    cursor: c.req.query("cursor"),
    limit: RUNS_SHOWN,
  });
}

async function showOlderRuns(c: RequestContext): Promise<Response> {
  const runs = await listRuns(c);
  if (runs.status !== "ok") return showRefusal(c, runs);
  return showPage(c, { ...FRAME, title: "Older payment runs" }, (view) => (
    <>
      <h1>Older payment runs</h1>
      <Runs visit={view} url={c.req.url} runs={runs} />
    </>
  ));
}

async function showPay(c: RequestContext): Promise<Response> {
  const mayAct = may(c.var.visit, "act");
  const [runs, balance, drafts, ownBank] = await Promise.all([
    listRuns(c),
    operate(c, "get_balance"),
    unfinishedUploads(c, "run"),
    hasOwnBank(c),
  ]);
  return showPage(c, FRAME, (view) => (
    <>
      <h1>Pay</h1>
      <Balance visit={view} balance={balance} />
      <UnfinishedUploads visit={view} drafts={drafts} />
      <ul class="card rows">
        {mayAct && (
          <CardLink href={pathTo(view, "/payees/pay")} title="Pay one payee">
            <small>A supplier, or someone on your staff</small>
          </CardLink>
        )}
        <CardLink href={pathTo(view, "/upcoming")} title="Upcoming">
          <small>What leaves when, and what repeats</small>
        </CardLink>
        <CardLink href={pathTo(view, "/payees")} title="Payees">
          <small>Add one, or change their bank details</small>
        </CardLink>
      </ul>
      {mayAct && <Upload view={view} ownBank={ownBank} />}
      {runs.status === "ok" && runs.items.length > 0 && (
        <>
          <h2>Payment runs</h2>
          <Runs visit={view} url={c.req.url} runs={runs} />
        </>
      )}
    </>
  ));
}

export const runPages = new Hono<App>()
  .get("/runs", (c) => (c.req.query("cursor") ? showOlderRuns(c) : showPay(c)))
  .post("/runs", (c) => upload(c, "run"));
