import { Hono } from "hono";
import { csrf } from "hono/csrf";
import type { FC } from "hono/jsx";
import { displayRands } from "../../core/values/money.ts";
import { parseArguments } from "../../core/vocabulary/inputs.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { PAY_PAGE_PATH, sandboxPayer, SYNTHETIC_PAYER } from "../../core/vocabulary/sandbox.ts";
import type { LinkedPayment } from "../../durable-objects/sandbox-rail/rpc.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { showNoSuchLink } from "./failures.tsx";
import { Field, Form } from "./parts/form.tsx";
import { showPlainPage } from "./parts/render.tsx";

const ENDINGS = {
  completed: "Paid. You can close this page.",
  cancelled: "This link was cancelled and can no longer be paid.",
  expired: "This link has expired and can no longer be paid.",
};

const Payment: FC<{ payment: LinkedPayment; action: string; returnUrl?: string }> = ({
  payment,
  action,
  returnUrl,
}) => {
  const amount = displayRands(payment.amountCents);
  return (
    <>
      <h1>Payment of {amount}</h1>
      <p>
        Reference on your statement: <q>{payment.payerReference}</q>
      </p>
      {payment.state === "pending" ? (
        <Form action={action} class="card">
          <p>This page stands in for a bank. Use made-up details.</p>
          <Field label="Account holder" name="name" value={SYNTHETIC_PAYER.name} required />
          <Field
            label="Account number"
            name="account_number"
            inputmode="numeric"
            hint="Leave blank for a made-up one."
          />
          <button class="primary">Pay {amount}</button>
        </Form>
      ) : (
        <p class={`notice ${payment.state === "completed" ? "good" : "bad"}`}>{ENDINGS[payment.state]}</p>
      )}
      {returnUrl !== undefined && (
        <a class="button" href={returnUrl}>
          Back to {new URL(returnUrl).host}
        </a>
      )}
    </>
  );
};

// The sandbox rail's hosted page. As at a real rail, whoever holds the link may pay it.
export const payPages = new Hono<App>().on(
  ["GET", "POST"],
  `${PAY_PAGE_PATH}/:token`,
  csrf(),
  async (c: RequestContext) => {
    const rail = c.env.SANDBOX_RAIL.getByName("sandbox");
    const payment = await rail.payPage(c.req.param("token") ?? "");
    if (!payment) return showNoSuchLink(c, "pay link");
    const frame = { environment: "sandbox", title: `Payment of ${displayRands(payment.amountCents)}` } as const;
    const returnUrl = await c.env.LEDGER.getByName("sandbox").returnUrlOf(payment.paymentId);
    const page = <Payment payment={payment} action={c.req.path} returnUrl={returnUrl} />;
    if (c.req.method !== "POST") return showPlainPage(c, frame, page);

    const payer = parseArguments(sandboxPayer, await readForm(c));
    if (payer instanceof Refusal) return showPlainPage(c, frame, page, payer.toResult());
    // If it can no longer be paid, the page that follows says why.
    await rail.pay(payment.paymentId, payer);
    return c.redirect(c.req.path, 303);
  },
);
