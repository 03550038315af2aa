import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import {
  CLOSED_STATES,
  type IntentResult,
  isCollecting,
  isIn,
  KIND_LABELS,
  WAITING_STATES,
} from "../../../core/vocabulary/intent.ts";
import { describePayee } from "../../../core/vocabulary/payee.ts";
import type { Visit } from "../../http/context.ts";
import { CardLink } from "./elements.tsx";
import { Badge, Headline, timeOf, whenPaid } from "./labels.tsx";
import { pathTo } from "./visit.ts";

export type Outline = ActionOutput<"list_intents">["items"][number];

export function requestPath(intentId: string): string {
  return `/intents/${encodeURIComponent(intentId)}`;
}

export function filePath(intentId: string): string {
  return `${requestPath(intentId)}/file`;
}

export function collectionRunPath(intentId: string): string {
  return `/debit-orders/runs/${encodeURIComponent(intentId)}`;
}

/** The button that takes further what goes by file. */
export function fileStep({ intent_id, operation, outcome, state, line }: IntentResult): [label: string, path: string] {
  if (!isCollecting(operation))
    return [
      outcome === "on_its_way" || outcome === "unknown" ? "See its file" : "Pay at your bank",
      filePath(intent_id),
    ];
  const isFiled = state === "executed" || state === "failed";
  return [isFiled ? "Results and retries" : "Get its file", collectionRunPath(line?.batch_id ?? intent_id)];
}

/** Whether it is a payout or a run from the business's own bank, or collects debit orders. */
export function goesByFile({ operation, preview }: IntentResult): boolean {
  return (preview.rail === "bank" && operation !== "add_payee") || isCollecting(operation);
}

export function paymentPath(paymentId: string): string {
  return `/payments/${encodeURIComponent(paymentId)}`;
}

export function payAgainPath({ intent_id, preview }: IntentResult): string {
  return `/payees/${preview.payee?.payee_id}/pay?again=${intent_id}`;
}

/** Its row leads to the request itself. */
export function outlineOf(intent: IntentResult): Outline {
  const { amount_zar, reference, payee, replaces, rail, pay_on } = intent.preview;
  return { ...intent, amount_zar, reference, payee, replaces, rail, pay_on };
}

export function wasSent({ state }: Pick<Outline, "state">): boolean {
  return !isIn([...WAITING_STATES, ...CLOSED_STATES], state);
}

/** What was really paid where anything was, and otherwise what it is for. */
export const Sum: FC<{ of: Outline }> = ({ of: intent }) => {
  const { operation, outcome, amount_zar, paid_zar = amount_zar, lines_paid, to_send } = intent;
  return lines_paid && wasSent(intent) && outcome !== "paid" && !to_send ? (
    <>
      <strong>{displayAmount(paid_zar)}</strong> of {displayAmount(amount_zar)} {KIND_LABELS[operation]}
    </>
  ) : (
    <Headline
      operation={operation}
      replaces={intent.replaces}
      amount_zar={outcome === "paid" ? paid_zar : (to_send?.amount_zar ?? amount_zar)}
    />
  );
};

function factsOf(intent: Outline): string {
  const { lines_paid, refunded_zar, paid_at, created_at, rail, pay_on } = intent;
  return [
    lines_paid && wasSent(intent) && `${lines_paid.paid} of ${lines_paid.total} paid`,
    refunded_zar && `${displayAmount(refunded_zar)} refunded`,
    paid_at ? `Paid ${whenPaid(paid_at, rail)}` : `Asked ${timeOf(created_at)}`,
    !paid_at && pay_on && `For ${displayDate(pay_on)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A link that has been made leads to its payment. */
export const IntentRow: FC<PropsWithChildren<{ visit: Visit; intent: Outline }>> = ({ visit, intent, children }) => {
  const { intent_id, operation, payment_id, payee } = intent;
  const path = operation === "create_payment" && payment_id ? paymentPath(payment_id) : requestPath(intent_id);
  const title: Child = (
    <>
      <span class="split">
        <span>
          <Sum of={intent} />
        </span>
        <Badge of={intent.outcome} />
      </span>
      <small class="outside">
        <q>{intent.reference}</q>
        {operation === "create_payout" && payee && ` to ${describePayee(payee)}`}
      </small>
    </>
  );
  return (
    <CardLink href={pathTo(visit, path)} title={title}>
      <small>{factsOf(intent)}</small>
      {children}
    </CardLink>
  );
};

export const IntentRows: FC<{ visit: Visit; items: Outline[] }> = ({ visit, items }) => (
  <>
    {items.length > 0 && (
      <ul class="card rows money">
        {items.map((intent) => (
          <IntentRow visit={visit} intent={intent} />
        ))}
      </ul>
    )}
  </>
);
