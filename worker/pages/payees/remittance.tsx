import { Hono } from "hono";
import type { FC } from "hono/jsx";
import { bankLabel } from "../../../core/values/banks.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { type Environment, ENVIRONMENTS } from "../../../core/values/environment.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { type Remittance, remittancePath } from "../../../core/vocabulary/remittance.ts";
import { type App, httpStatusOf, type RequestContext } from "../../http/context.ts";
import { Fact, quoted } from "../parts/elements.tsx";
import { showPlainPage } from "../parts/render.tsx";
import { SettledList } from "../parts/settled.tsx";

// The one page that a payee sees. Whoever has its address may open it.

const SOURCES: Record<Remittance["source"], string> = {
  provider: "The payer's payment provider reported the payment.",
  statement: "A bank statement that the payer uploaded shows the payment.",
  person: "The payer recorded the payment by hand.",
};

const Advice: FC<{ advice: Remittance }> = ({ advice }) => {
  const { business, payee, has_come_back, approved_zar, reference, statement_reference, settles } = advice;
  return (
    <>
      <h1>Remittance advice{business !== undefined && ` from ${business}`}</h1>
      {has_come_back && (
        <p class="notice bad" role="alert">
          <strong>This payment came back.</strong> The bank returned it to the payer, so it has settled nothing.
        </p>
      )}
      {approved_zar && (
        <p class="notice warn">
          It was meant to be {displayAmount(approved_zar)}, but another sum left the payer's account.
        </p>
      )}
      <dl class="card">
        <Fact label="Amount" value={<strong class="amount">{displayAmount(advice.amount_zar)}</strong>} />
        <Fact label={has_come_back ? "Sent on" : "Paid on"} value={displayDate(advice.paid_on)} />
        <Fact label="To" value={<span class="outside-name">{payee.name}</span>} />
        <Fact label="Account" value={`${bankLabel(payee.bank)} ${payee.account_number}`} />
        <Fact label="Reference" value={quoted(reference)} />
        <Fact
          label="On your statement"
          value={statement_reference === reference ? undefined : quoted(statement_reference)}
        />
      </dl>
      <SettledList title={has_come_back || approved_zar ? "What it was for" : "What it settled"} settles={settles} />
      <p>
        This is the payer's own advice, and not a bank's proof of payment. {SOURCES[advice.source]} Money can take some
        days to arrive, so check your own account before you rely on it.
      </p>
    </>
  );
};

async function answer(c: RequestContext, environment: Environment): Promise<Response> {
  const { intent_id = "", token = "" } = c.req.param();
  c.header("x-robots-tag", "noindex");
  const advice = await c.env.LEDGER.getByName(environment).viewRemittance(intent_id, token);
  if (advice.status === "ok")
    return showPlainPage(
      c,
      { environment, isForOutsiders: true, title: "Remittance advice" },
      <Advice advice={advice} />,
    );
  const [title, way] =
    advice.code === "NOT_FOUND"
      ? ["There is no such remittance advice", "Check that the whole link was copied, or ask whoever sent it."]
      : ["This remittance advice cannot be shown just now", "Try again later."];
  return showPlainPage(
    c,
    { environment, isForOutsiders: true, title, status: httpStatusOf(advice) },
    <>
      <h1>{title}</h1>
      <p>{way}</p>
    </>,
  );
}

export const remittancePages = new Hono<App>();
for (const environment of ENVIRONMENTS) {
  // An address of another shape reaches no object.
  const path = remittancePath(environment, ":intent_id{int_[a-z]{20}}", ":token{[0-9a-f]{32}}");
  remittancePages.get(path, (c) => answer(c, environment));
}
