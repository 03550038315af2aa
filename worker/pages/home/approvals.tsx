import type { FC } from "hono/jsx";
import { displayDate } from "../../../core/values/calendar.ts";
import {
  describePayDays,
  describePayer,
  type IntentResult,
  isForLater,
  lineNounOf,
  recipientOf,
} from "../../../core/vocabulary/intent.ts";
import type { PaymentMethod } from "../../../core/vocabulary/invoice.ts";
import { describeInstalment } from "../../../core/vocabulary/mandate.ts";
import type { RequestContext } from "../../http/context.ts";
import { asGiven, NewAccount, type Revealed } from "../parts/accounts.tsx";
import { attemptOf } from "../parts/attempts.ts";
import { Choice, Form, SelectAll } from "../parts/form.tsx";
import { goesByFile, IntentRows, outlineOf, requestPath, Sum } from "../parts/intent-rows.tsx";
import { METHOD_LABELS } from "../parts/invoice-rows.tsx";
import { atLeast } from "../parts/labels.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";
import {
  ApprovalButtons,
  canApprove,
  describeApprovers,
  FromBeforeRestore,
  Stranded,
  Warnings,
} from "../requests/index.ts";

const APPROVE_PATH = "/approve";

/** When the form is shown again: what was ticked, and is no longer in it. */
export async function changedSinceTicked(c: RequestContext, pending: IntentResult[]): Promise<IntentResult[]> {
  const attempt = await attemptOf(c);
  if (attempt?.form !== pathTo(c.var.visit, APPROVE_PATH)) return [];
  const waiting = new Set(pending.map(({ intent_id }) => intent_id));
  const intent_ids = attempt.values.getAll("intent_ids").filter((id) => !waiting.has(id));
  const now = intent_ids.length > 0 ? await operate(c, "get_intents", { intent_ids }) : undefined;
  return now?.status === "ok" ? now.items.filter(({ state }) => state !== "pending_approval") : [];
}

export const Changed: FC<{ view: View; changed: IntentResult[] }> = ({ view, changed }) => (
  <>
    {changed.length > 0 && <h2>No longer waiting for approval</h2>}
    <IntentRows visit={view} items={changed.map(outlineOf)} />
  </>
);

function itemNounOf({ operation }: IntentResult): string | undefined {
  return operation === "create_invoices" ? "invoice" : lineNounOf(operation);
}

/** A list is approved on its own page, where its items are. */
function isTickable(view: View, intent: IntentResult): boolean {
  return canApprove(view, intent) && itemNounOf(intent) === undefined && intent.outcome !== "stuck";
}

/** A warning is there to be read, so "Select all" leaves its request to be ticked by itself. */
function hasWarning({ preview, is_from_before_restore }: IntentResult): boolean {
  return preview.warnings.length > 0 || is_from_before_restore === true;
}

const Request: FC<{ view: View; intent: IntentResult; revealed: Revealed }> = ({ view, intent, revealed }) => {
  const { intent_id, operation, preview } = intent;
  const [path, approvers, lineNoun] = [
    pathTo(view, requestPath(intent_id)),
    describeApprovers(view, intent),
    itemNounOf(intent),
  ];
  const which = <Sum of={outlineOf(intent)} />;
  return (
    <li class="card request linked">
      <div>
        <a href={path}>
          {which}
          {preview.method && (
            <span class="line">
              {METHOD_LABELS[preview.method as PaymentMethod]}, for <q>{intent.customer}</q>
            </span>
          )}
          {operation !== "add_payee" && !preview.method && <span class="line">To: {recipientOf(preview)}</span>}
          {isForLater(preview) && <span class="line">To be paid {describePayDays(preview)}</span>}
          {preview.rail === "bank" && goesByFile(intent) && <span class="line">From your own bank</span>}
          {preview.mandate && <span class="line">From: {describePayer(preview.mandate.customer)}</span>}
          {preview.mandate && <span class="line">{describeInstalment(preview.mandate)}</span>}
          {preview.collection_date && (
            <span class="line">To be collected on {displayDate(preview.collection_date)}</span>
          )}
          <small class="outside">
            {operation === "add_payee" ? "Name" : "Reference"}, not checked:{" "}
            <q>{asGiven(intent, revealed).reference}</q>
          </small>
        </a>
        <Stranded intent={intent} />
        <FromBeforeRestore intent={intent} />
        <Warnings visit={view} preview={preview} />
        <NewAccount visit={view} intent={intent} revealed={revealed} />
        {approvers !== undefined && <small>Approved by: {approvers}</small>}
      </div>
      <div class="split">
        {isTickable(view, intent) && (
          <Choice
            type="checkbox"
            name="intent_ids"
            value={intent_id}
            isTickedAlone={hasWarning(intent)}
            label={
              <>
                Tick to approve <span class="unseen">{which}</span>
              </>
            }
          />
        )}
        {(lineNoun !== undefined || intent.outcome === "stuck") && (
          <a class="button small" href={path}>
            {lineNoun === undefined ? "See what to do" : `Review the ${lineNoun}s`}
          </a>
        )}
        {may(view, "stop") && (
          <a class="button small danger" href={`${path}/reject?from=home`}>
            Reject
          </a>
        )}
      </div>
    </li>
  );
};

export const Approvals: FC<{ view: View; pending: IntentResult[]; revealed: Revealed }> = ({
  view,
  pending,
  revealed,
}) => {
  const tickable = pending.filter((intent) => isTickable(view, intent));
  return (
    <>
      {pending.length > 0 && (
        <Form action={pathTo(view, APPROVE_PATH)}>
          <h3>Waiting for approval ({atLeast(view.overview.pending_count)})</h3>
          <SelectAll
            name="intent_ids"
            count={tickable.filter((intent) => !hasWarning(intent)).length}
            which={tickable.some(hasWarning) ? "with no warning" : undefined}
          />
          <ul class="bare money">
            {pending.map((intent) => (
              <Request view={view} intent={intent} revealed={revealed} />
            ))}
          </ul>
          {view.overview.pending_count > pending.length && (
            <p>These are the oldest {pending.length}. The rest follow when they are decided.</p>
          )}
          {tickable.length > 0 && <ApprovalButtons view={view} intents={tickable} />}
        </Form>
      )}
    </>
  );
};
