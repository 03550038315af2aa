import type { FC } from "hono/jsx";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { type IntentResult, limitOf } from "../../../core/vocabulary/intent.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import type { RequestContext } from "../../http/context.ts";
import { asGiven, idsToReveal, NewAccount, reveal } from "../parts/accounts.tsx";
import { Action, Copyable, Waiting } from "../parts/buttons.tsx";
import { goesByFile, payAgainPath, requestPath, wasSent } from "../parts/intent-rows.tsx";
import { Badge, toneOf } from "../parts/labels.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { RemittanceLink, SettledList } from "../parts/settled.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";
import { canApprove, Decision } from "./decision.tsx";
import { Facts } from "./facts.tsx";
import { invoicesOf, ProposedInvoices } from "./invoices.tsx";
import { GroupLines, linesOf, Progress } from "./lines.tsx";
import { Texts, Warnings } from "./preview.tsx";
import { OnRecord } from "./record.tsx";
import { Settlement } from "./settle.tsx";
import { Detail, standingOf } from "./standing.tsx";
import { FromBeforeRestore } from "./restored.tsx";
import { Stranded } from "./stranded.tsx";

const HISTORY_LENGTH = 100;
const CHANGES_BY_ITSELF = new Set<MoneyOutcome>([
  "scheduled",
  "on_its_way",
  "paused",
  "unknown",
  "unpaid",
  "awaiting_customer",
]);

type Props = { view: View; intent: IntentResult };

/** A preview never changes, but a run that waits can lose lines. */
function titleOf({ operation, preview, to_send }: IntentResult): string {
  return operation === "create_payout_batch" && to_send
    ? `Pay ${displayAmount(to_send.amount_zar)} in ${counted(to_send.count, "payout")}`
    : preview.summary;
}

const Lead: FC<{ intent: IntentResult }> = ({ intent }) => {
  const { operation, outcome, paid_zar, lines_paid, refunded_zar } = intent;
  return (
    <p class="lead">
      <Badge of={outcome} />
      {paid_zar !== undefined && wasSent(intent) && (
        <span>
          <strong class="amount">{displayAmount(paid_zar)}</strong>{" "}
          {limitOf(operation) === "money_in" ? "received" : "paid"}
          {lines_paid && ` · ${lines_paid.paid} of ${lines_paid.total} paid`}
          {refunded_zar && ` · ${displayAmount(refunded_zar)} refunded`}
        </span>
      )}
    </p>
  );
};

function waitsForOthers(view: View, intent: IntentResult): boolean {
  if (intent.outcome === "awaiting_approval") return !canApprove(view, intent);
  if (goesByFile(intent) || (intent.outcome === "scheduled" && intent.preview.pay_on)) return false;
  return intent.outcome === "approved" ? intent.sender === "agent" : CHANGES_BY_ITSELF.has(intent.outcome);
}

const Standing: FC<Props> = ({ view, intent }) => {
  const standing = standingOf(view, intent);
  const words = (
    <>
      {standing} <Detail of={intent} />
    </>
  );
  return (
    <div class={intent.outcome === "awaiting_approval" ? undefined : toneOf(intent.outcome)}>
      {waitsForOthers(view, intent) ? (
        <Waiting check={pathTo(view, `${requestPath(intent.intent_id)}/check`)}>{words}</Waiting>
      ) : (
        (standing ?? intent.detail) !== undefined && (
          <p class="notice" role="status">
            {words}
          </p>
        )
      )}
    </div>
  );
};

const CustomersLink: FC<{ intent: IntentResult }> = ({ intent: { operation, outcome, result } }) => (
  <>
    {result?.url && (outcome === "unpaid" || outcome === "awaiting_customer") && (
      <>
        <Copyable text={result.url} what="the link" />
        <p>
          <a href={result.url}>Open the {operation === "create_payment" ? "pay" : "customer's"} page</a>
        </p>
      </>
    )}
  </>
);

function canRepeat({ operation, line, state, outcome }: IntentResult): boolean {
  if (outcome === "stuck") return false;
  const isPayout = (operation === "create_payout" && !line) || operation === "create_payout_batch";
  return isPayout && (state === "approved" || state === "executing" || state === "executed");
}

/** Beside the main button. */
const OtherChoices: FC<Props> = ({ view, intent }) => {
  const path = pathTo(view, requestPath(intent.intent_id));
  return (
    <>
      {intent.stranded && intent.outcome !== "stuck" && (
        <div class="actions">
          <Action path={`${path}/redirect`}>Pay the new account</Action>
        </div>
      )}
      {intent.operation === "create_payout" && (intent.outcome === "failed" || intent.outcome === "returned") && (
        <div class="actions">
          <a class="button" href={pathTo(view, payAgainPath(intent))}>
            Pay again
          </a>
        </div>
      )}
      {(intent.operation === "create_mandates" || intent.operation === "amend_mandates") && wasSent(intent) && (
        <div class="actions">
          <a class="button" href={pathTo(view, "/debit-orders")}>
            See the members
          </a>
        </div>
      )}
      {intent.operator_can_cancel && (
        <div class="actions">
          <a class="button danger" href={`${path}/cancel-payout`}>
            Cancel the payout
          </a>
        </div>
      )}
    </>
  );
};

export async function showRequest(c: RequestContext, intent_id: string): Promise<Response> {
  const [intent, history] = await Promise.all([
    operate(c, "get_intent", { intent_id }),
    operate(c, "list_audit_events", { intent_id, limit: HISTORY_LENGTH }),
  ]);
  if (intent.status !== "ok") return showRefusal(c, intent);
  const [lines, invoices] = await Promise.all([linesOf(c, intent), invoicesOf(c, intent)]);
  const revealed = await reveal(c, idsToReveal([intent, ...(lines?.items ?? [])]));
  const title = titleOf(intent);
  return showPage(c, { title }, (view) => (
    <>
      <Lead intent={intent} />
      <h1>{title}</h1>
      <Standing view={view} intent={intent} />
      <CustomersLink intent={intent} />
      <Stranded intent={intent} />
      <FromBeforeRestore intent={intent} />
      {may(view, "act") && <OtherChoices view={view} intent={intent} />}
      <Warnings visit={view} preview={intent.preview} />
      <NewAccount visit={view} intent={intent} revealed={revealed} />
      {lines && wasSent(intent) && <Progress outcomes={lines.outcomes} />}
      {invoices && <ProposedInvoices visit={view} list={invoices} />}
      <Facts view={view} intent={intent} revealed={revealed} />
      <Texts intent={intent} preview={asGiven(intent, revealed)} />
      <SettledList title="Invoices" settles={intent.preview.settles} />
      <RemittanceLink url={intent.remittance_url} />
      {lines && <GroupLines visit={view} group={intent} lines={lines} revealed={revealed} />}
      {canRepeat(intent) && may(view, "approve") && (
        <p>
          <a class="button" href={pathTo(view, `${requestPath(intent_id)}/repeat`)}>
            Repeat this every week or month
          </a>
        </p>
      )}
      {intent.needs_operator && may(view, "approve") && <Settlement visit={view} intent={intent} />}
      <Decision view={view} intent={intent} lines={lines} />
      <OnRecord view={view} intent={intent} entries={history.status === "ok" ? history.items.toReversed() : []} />
    </>
  ));
}
