import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate, displayDay } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Action, Copyable, MainAction, Waiting } from "../parts/buttons.tsx";
import { Fact } from "../parts/elements.tsx";
import { paymentPath, requestPath } from "../parts/intent-rows.tsx";
import { bankLinePath, InvoiceBadge, invoicePagePath, METHOD_LABELS } from "../parts/invoice-rows.tsx";
import { QrCode } from "../parts/qr-code.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { SECTION } from "./owed.tsx";
import { Reminder } from "./reminder.tsx";

export type InvoiceDetail = ActionOutput<"get_invoice">;
type Props = { visit: Visit; detail: InvoiceDetail };

function evidenceOf({ payment_id, line_id, intent_id }: InvoiceDetail["payments"][number]): string | undefined {
  if (payment_id) return paymentPath(payment_id);
  return line_id ? bankLinePath(line_id) : intent_id && requestPath(intent_id);
}

const Payments: FC<Props> = ({ visit, detail: { invoice, payments } }) => (
  <>
    <h2>Payments</h2>
    <ul class="card rows">
      {payments.map((payment) => {
        const { entry_id, method, amount_zar, bears_out_zar, at } = payment;
        const [evidence, amount] = [evidenceOf(payment), displayAmount(bears_out_zar ?? amount_zar)];
        return (
          <li class="split">
            <span>
              <strong>{amount}</strong>{" "}
              {evidence ? <a href={pathTo(visit, evidence)}>{METHOD_LABELS[method]}</a> : METHOD_LABELS[method]}
              <small>
                {displayDay(Date.parse(at))}
                {bears_out_zar && " · The same money as was recorded, and not counted again"}
              </small>
            </span>
            {method !== "link" && may(visit, "act") && (
              <a class="button small" href={pathTo(visit, `${invoicePagePath(invoice.invoice_id)}/undo/${entry_id}`)}>
                Undo <span class="unseen">{amount}</span>
              </a>
            )}
          </li>
        );
      })}
    </ul>
  </>
);

const Overpaid: FC<Props> = ({ visit, detail: { invoice } }) => (
  <>
    {invoice.overpaid_zar && (
      <div class="notice warn">
        <p>
          {displayAmount(invoice.overpaid_zar)} too much was paid. Undo a payment that is wrong, refund a pay link, or
          give it back yourself.
        </p>
        {may(visit, "act") && (
          <Action path={pathTo(visit, `${invoicePagePath(invoice.invoice_id)}/give-back`)}>
            I have paid it back or credited it
          </Action>
        )}
      </div>
    )}
  </>
);

export async function withInvoice(
  c: RequestContext,
  show: (detail: InvoiceDetail) => Promise<Response>,
): Promise<Response> {
  const detail = await operate(c, "get_invoice", { invoice_id: c.req.param("invoice_id") });
  return detail.status === "ok" ? show(detail) : showRefusal(c, detail);
}

export async function showInvoice(c: RequestContext, detail: InvoiceDetail): Promise<Response> {
  const { invoice } = detail;
  const [business, path, isOwed] = [
    await operate(c, "get_business"),
    invoicePagePath(invoice.invoice_id),
    invoice.balance_zar !== "0.00",
  ];
  return showPage(c, { title: `Invoice ${invoice.number}`, section: SECTION }, (view) => (
    <>
      <p class="lead">
        <InvoiceBadge of={invoice} />
      </p>
      <h1>Invoice {invoice.number}</h1>
      {detail.is_arriving && (
        <Waiting>The customer has paid by link. It comes off the balance when the money arrives.</Waiting>
      )}
      {detail.has_outdated_link && (
        <p class="notice warn">
          A pay link for an earlier balance has not been cancelled, and can be paid until it expires. If it is, the
          overpayment shows here and on Home.
        </p>
      )}
      <Overpaid visit={view} detail={detail} />
      <dl class="card">
        <Fact label="Customer" value={<q>{invoice.customer}</q>} />
        <Fact label="Still owed" value={<strong class="amount">{displayAmount(invoice.balance_zar)}</strong>} />
        <Fact
          label="Billed"
          value={<a href={pathTo(view, requestPath(detail.intent_id))}>{displayAmount(invoice.amount_zar)}</a>}
        />
        <Fact label="Not yet seen on a statement" value={invoice.unseen_zar && displayAmount(invoice.unseen_zar)} />
        <Fact label="Due" value={displayDate(invoice.due_date)} />
      </dl>
      {detail.payments.length > 0 && <Payments visit={view} detail={detail} />}
      <h2>The customer's link</h2>
      <p>
        It lasts, and always shows the balance. Randgate does not send it: you do.{" "}
        <a href={invoice.url}>See what the customer sees</a>.
      </p>
      <Copyable text={invoice.url} what="the link" />
      <Reminder business={business.status === "ok" ? business.name : undefined} invoices={[invoice]} />
      {isOwed && <QrCode url={invoice.url} />}
      <div class="actions choices">
        {invoice.status !== "void" && may(view, "act") && (
          <a class="button small danger" href={pathTo(view, `${path}/void`)}>
            Void
          </a>
        )}
        {may(view, "own") && (
          <a class="button small danger" href={pathTo(view, `${path}/erase`)}>
            Erase the customer's name
          </a>
        )}
      </div>
      {isOwed && may(view, "act") && (
        <MainAction>
          <a class="button primary" href={pathTo(view, `${path}/record`)}>
            Record a payment
          </a>
        </MainAction>
      )}
    </>
  ));
}
