import type { FC } from "hono/jsx";
import { asSettles } from "../../../core/payouts/settles.ts";
import { describePayee } from "../../../core/vocabulary/payee.ts";
import type { Preview, Settled } from "../../../core/vocabulary/intent.ts";
import type { RequestContext } from "../../http/context.ts";
import { asGiven, reveal } from "../parts/accounts.tsx";
import { Choice, Field } from "../parts/form.tsx";
import { hasOwnBank, PayFields } from "../parts/pay-fields.tsx";
import { AmountField, BackOrContinue, ProposalForm, REVIEW_FIRST } from "../parts/propose.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { payeePath, SECTION } from "./list.tsx";
import { WhyNotPayable } from "./payee.tsx";

/** The payout that the address says is being tried again. */
async function earlierTry(c: RequestContext): Promise<Preview | undefined> {
  const intent_id = c.req.query("again");
  if (intent_id === undefined) return undefined;
  const [intent, revealed] = await Promise.all([operate(c, "get_intent", { intent_id }), reveal(c, [intent_id])]);
  return intent.status === "ok" ? asGiven(intent, revealed) : undefined;
}

/** Those that had amounts are not in the reference alone, and must stay guarded. */
const SameInvoices: FC<{ settles: Settled[] | undefined }> = ({ settles = [] }) => (
  <>
    {asSettles(settles) && (
      <Choice
        type="checkbox"
        name="settles"
        value={JSON.stringify(asSettles(settles))}
        label="It pays the same invoices"
        hint={settles.map(({ number }) => number).join(", ")}
        checked
      />
    )}
  </>
);

export async function showPayoutForm(c: RequestContext, payee_id: string): Promise<Response> {
  const [payee, earlier, ownBank] = await Promise.all([
    operate(c, "get_payee", { payee_id }),
    earlierTry(c),
    hasOwnBank(c),
  ]);
  if (payee.status !== "ok") return showRefusal(c, payee);
  if (earlier && payee.replaced_by !== undefined) return showPayoutForm(c, payee.replaced_by);
  const path = payeePath(payee_id);
  return showPage(c, { title: "Pay one payee", section: SECTION }, (view) => (
    <ProposalForm visit={view} path={`${path}/pay`}>
      <h1>Pay one payee</h1>
      <p>
        To <a href={pathTo(view, path)}>{describePayee(payee)}</a>
      </p>
      {earlier?.payee && earlier.payee.payee_id !== payee_id && (
        <p class="notice warn">This is another account: the earlier payout was to {describePayee(earlier.payee)}.</p>
      )}
      <WhyNotPayable visit={view} payee={payee} />
      <AmountField value={earlier?.amount_zar} />
      <Field
        label="Reference"
        name="reference"
        value={earlier?.reference}
        hint="For their statement, such as their invoice number, or several: INV41, INV42 less CN7."
        required
      />
      <SameInvoices settles={earlier?.settles} />
      <PayFields view={view} ownBank={ownBank} rail={earlier?.rail} />
      <p>{REVIEW_FIRST}</p>
      <BackOrContinue back={pathTo(view, path)} />
    </ProposalForm>
  ));
}
