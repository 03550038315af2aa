import type { FC } from "hono/jsx";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount, toCents } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import {
  describePayDays,
  describePayer,
  type IntentResult,
  isForLater,
  type Preview,
  recipientOf,
} from "../../../core/vocabulary/intent.ts";
import { describePayee } from "../../../core/vocabulary/payee.ts";
import { railLabel } from "../../../core/vocabulary/rails.ts";
import type { Revealed, Whole } from "../parts/accounts.tsx";
import { Fact, quoted } from "../parts/elements.tsx";
import { paymentPath, requestPath } from "../parts/intent-rows.tsx";
import { invoicePagePath } from "../parts/invoice-rows.tsx";
import { inWords, timeOf, whenPaid } from "../parts/labels.tsx";
import { memberPath, TermsFacts } from "../parts/mandate-terms.tsx";
import { pathTo, type View } from "../parts/visit.ts";
import { describeApprovers } from "./decision.tsx";

const MandateFacts: FC<{ mandate: NonNullable<Preview["mandate"]>; was: Preview["mandate_was"]; whole: Whole }> = ({
  mandate,
  was,
  whole,
}) => (
  <>
    <Fact
      label="From"
      value={whole ? describePayee({ ...whole, bank: mandate.customer.bank }) : describePayer(mandate.customer)}
    />
    <Fact label="ID number" value={whole?.holder_number} />
    <TermsFacts terms={mandate} was={was} />
  </>
);

export const Facts: FC<{ view: View; intent: IntentResult; revealed: Revealed }> = ({ view, intent, revealed }) => {
  const { operation, preview, result, line } = intent;
  const paymentId = preview.payment_id ?? result?.payment_id;
  const mandateId = preview.mandate_id ?? result?.mandate_id;
  const payeeId = result?.payee_id ?? (operation === "create_payout" && !line ? preview.payee?.payee_id : undefined);
  return (
    <dl class="card">
      {toCents(preview.amount_zar) > 0 && (!preview.mandate || operation === "collect") && (
        <Fact
          label={
            operation === "create_mandates" || operation === "amend_mandates"
              ? "At most, if each is collected once"
              : "Amount"
          }
          value={<strong>{displayAmount((intent.to_send ?? preview).amount_zar)}</strong>}
        />
      )}
      <Fact
        label="Goes to"
        value={
          preview.method ? undefined : (
            <>
              {recipientOf(preview)}
              {preview.payer && <small>{preview.destination}</small>}
            </>
          )
        }
      />
      <Fact label="Customer" value={quoted(intent.customer)} />
      <Fact
        label="Invoice"
        value={
          preview.invoice && (
            <a href={pathTo(view, invoicePagePath(preview.invoice.invoice_id))}>Its balance and payments</a>
          )
        }
      />
      {preview.mandate && (
        <MandateFacts
          mandate={preview.mandate}
          was={preview.mandate_was}
          whole={revealed.get(intent.intent_id)?.account}
        />
      )}
      <Fact label="Collected on" value={preview.collection_date && displayDate(preview.collection_date)} />
      <Fact
        label="Debit order"
        value={mandateId && <a href={pathTo(view, memberPath(mandateId))}>Its terms and collections</a>}
      />
      <Fact
        label="Pay day"
        value={!intent.paid_at && isForLater(preview) ? inWords(describePayDays(preview)) : undefined}
      />
      <Fact
        label="Paid"
        value={intent.paid_at && whenPaid(intent.paid_at, preview.collection_date ? "bank" : preview.rail)}
      />
      <Fact
        label="Payment"
        value={paymentId && <a href={pathTo(view, paymentPath(paymentId))}>Its payer and refunds</a>}
      />
      <Fact label="Payee" value={payeeId && <a href={pathTo(view, `/payees/${payeeId}`)}>Details and history</a>} />
      <Fact
        label="Part of"
        value={line && <a href={pathTo(view, requestPath(line.batch_id))}>The whole run, row {line.row}</a>}
      />
      <Fact label="Payer returns to" value={preview.return_origin} />
      <Fact label="Through" value={preview.rail && railLabel(preview.rail)} />
      <Fact label="Link lasts" value={preview.link_lasts_days && counted(preview.link_lasts_days, "day")} />
      <Fact
        label="Asked by"
        value={
          <>
            {intent.proposed_by.name}
            <small>{timeOf(intent.created_at)}</small>
          </>
        }
      />
      <Fact label="Approved by" value={describeApprovers(view, intent)} />
    </dl>
  );
};
