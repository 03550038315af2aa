import type { Child, FC } from "hono/jsx";
import { displayAmount, toCents } from "../../../core/values/money.ts";
import { describePayer, type IntentKindName, isIn, OPEN_STATES } from "../../../core/vocabulary/intent.ts";
import type { PaymentDetail } from "../../../core/vocabulary/payment.ts";
import { RAIL_LABELS, type RailName } from "../../../core/vocabulary/rails.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Copyable, MainAction, Waiting } from "../parts/buttons.tsx";
import { CardLink, Fact, OutsideText, quoted } from "../parts/elements.tsx";
import { IntentRows, type Outline, paymentPath, requestPath } from "../parts/intent-rows.tsx";
import { Badge, plainly, timeOf, toneOf } from "../parts/labels.tsx";
import { ProposalForm } from "../parts/propose.tsx";
import { showPage } from "../parts/render.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";
import { Detail } from "../requests/index.ts";

const SECTION = "/get-paid";

const Standing: FC<{ payment: PaymentDetail }> = ({
  payment: { outcome, meaning, refunds, amount_zar, refunded_zar },
}) => {
  const isUnfinished = [outcome, ...refunds.map((refund) => refund.outcome)].some((each) =>
    ["unpaid", "on_its_way", "paused", "unknown"].includes(each),
  );
  const refunded = refunded_zar === amount_zar ? "All of it" : `${displayAmount(refunded_zar)} of it`;
  const isAllBack = refunds.every((refund) => ["paid", "failed", "returned"].includes(refund.outcome));
  const hasRefunds = toCents(refunded_zar) > 0;
  const words = `${plainly(meaning)}${hasRefunds ? ` ${refunded} ${isAllBack ? "has been" : "is being"} refunded.` : ""}`;
  return (
    <div class={hasRefunds && outcome === "paid" ? undefined : toneOf(outcome)}>
      {isUnfinished ? <Waiting>{words}</Waiting> : <p class="notice">{words}</p>}
    </div>
  );
};

const Facts: FC<{ visit: Visit; payment: PaymentDetail }> = ({ visit, payment }) => (
  <>
    <dl class="card">
      <Fact label="Paid from" value={payment.payer && describePayer(payment.payer)} />
      <Fact label="Paid" value={payment.paid_at && timeOf(payment.paid_at)} />
      <Fact label="Link lasts until" value={payment.link_expires_at && timeOf(payment.link_expires_at)} />
      <Fact label="Through" value={RAIL_LABELS[payment.rail as RailName]} />
      <Fact
        label="Made"
        value={
          <>
            {payment.intent_id ? (
              <a href={pathTo(visit, requestPath(payment.intent_id))}>The request for this link</a>
            ) : (
              "Not through Randgate, as by a web shop"
            )}
            <small>{timeOf(payment.created_at)}</small>
          </>
        }
      />
    </dl>
    <OutsideText title="Written on the payment">
      <Fact label="Reference" value={quoted(payment.reference)} />
      <Fact label="Other reference" value={quoted(payment.external_reference)} />
    </OutsideText>
  </>
);

const Refund: FC<{ visit: Visit; refund: PaymentDetail["refunds"][number] }> = ({ visit, refund }) => {
  const title = (
    <>
      <span class="split">
        <span>
          <strong>{displayAmount(refund.amount_zar)}</strong> Refund
        </span>
        <Badge of={refund.outcome} />
      </span>
      <small class="outside">
        {timeOf(refund.created_at)}
        {refund.intent_id === undefined && " · Not through Randgate"} <Detail of={refund} />
      </small>
    </>
  );
  return refund.intent_id ? (
    <CardLink href={pathTo(visit, requestPath(refund.intent_id))} title={title} />
  ) : (
    <li>{title}</li>
  );
};

const Choices: FC<{ view: View; payment: PaymentDetail; requests: Outline[] }> = ({ view, payment, requests }) => {
  const path = paymentPath(payment.payment_id);
  const can = (kind: IntentKindName): boolean =>
    view.overview.rails.some(({ name, operations }) => name === payment.rail && operations.includes(kind));
  const isBeingCancelled = requests.some(
    ({ operation, state }) => operation === "cancel_payment" && isIn(OPEN_STATES, state),
  );
  return (
    <>
      {payment.outcome === "unpaid" && can("cancel_payment") && !isBeingCancelled && (
        <ProposalForm visit={view} path={`${path}/cancel`}>
          <MainAction>
            <button class="danger">Cancel this link</button>
          </MainAction>
        </ProposalForm>
      )}
      {toCents(payment.refundable_zar) > 0 && can("initiate_refund") && (
        <MainAction>
          <a class="button primary" href={pathTo(view, `${path}/refund`)}>
            Refund
          </a>
        </MainAction>
      )}
    </>
  );
};

const Requests: FC<{ visit: Visit; requests: Outline[] }> = ({ visit, requests }) => (
  <>
    {requests.length > 0 && <h2>Requests about it</h2>}
    {/* With no payment to lead to, each leads to its own page. */}
    <IntentRows visit={visit} items={requests.map((request) => ({ ...request, payment_id: undefined }))} />
  </>
);

export async function showPayment(c: RequestContext, payment_id: string): Promise<Response> {
  const payment = await operate(c, "get_payment", { payment_id });
  const about = await operate(c, "list_intents_about", { subject_id: payment_id });
  const requests = about.status === "ok" ? about.items : [];
  if (payment.status !== "ok") {
    const known = (view: View): Child => (
      <>
        <h1>This payment cannot be shown</h1>
        <Requests visit={view} requests={requests} />
      </>
    );
    return showPage(c, { title: "Payment", section: SECTION }, known, {
      ...payment,
      message: plainly(payment.message),
    });
  }
  const { outcome, amount_zar, refunded_zar, refunds, url } = payment;
  const shownIds = new Set([payment, ...refunds].map(({ intent_id }) => intent_id));
  const title = `${payment.paid_at ? "Payment of" : "Pay link for"} ${displayAmount(amount_zar)}`;
  return showPage(c, { title, section: SECTION }, (view) => (
    <>
      <p class="lead">
        <Badge of={outcome} />
        {toCents(refunded_zar) > 0 && (
          <span>
            <strong class="amount">{displayAmount(refunded_zar)}</strong> refunded
          </span>
        )}
      </p>
      <h1>{title}</h1>
      <Standing payment={payment} />
      {url !== undefined && <Copyable text={url} what="the link" />}
      <Facts visit={view} payment={payment} />
      {refunds.length > 0 && (
        <>
          <h2>Refunds</h2>
          <ul class="card rows money">
            {refunds.map((refund) => (
              <Refund visit={view} refund={refund} />
            ))}
          </ul>
        </>
      )}
      <Requests visit={view} requests={requests.filter(({ intent_id }) => !shownIds.has(intent_id))} />
      {may(view, "act") && <Choices view={view} payment={payment} requests={requests} />}
    </>
  ));
}
