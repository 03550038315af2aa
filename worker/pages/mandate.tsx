import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { displayAmount } from "../../core/values/money.ts";
import { amended } from "../../core/vocabulary/mandate.ts";
import type { MoneyOutcome } from "../../core/vocabulary/outcome.ts";
import { MANDATE_PAGE_PATH } from "../../core/vocabulary/sandbox.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { showNoSuchLink } from "./failures.tsx";
import { Form } from "./parts/form.tsx";
import { Badge } from "./parts/labels.tsx";
import { TermsFacts } from "./parts/mandate-terms.tsx";
import { showPlainPage } from "./parts/render.tsx";

const OUTCOMES: Partial<Record<string, MoneyOutcome>> = {
  pending: "awaiting_customer",
  granted: "authorised",
  paused: "paused",
  failed: "failed",
  expired: "expired",
};

// The sandbox rail's page for a customer. As at a real rail, whoever holds the link may answer it.
export const mandatePages = new Hono<App>().on(
  ["GET", "POST"],
  `${MANDATE_PAGE_PATH}/:token`,
  csrf(),
  async (c: RequestContext) => {
    const rail = c.env.SANDBOX_RAIL.getByName("sandbox");
    const mandate = await rail.mandatePage(c.req.param("token") ?? "");
    if (!mandate) return showNoSuchLink(c, "debit order");
    if (c.req.method === "POST") {
      await rail.answerMandate(
        mandate.mandate_id,
        (await readForm(c)).answer === "authorise" ? "authorise" : "decline",
      );
      return c.redirect(c.req.path, 303);
    }
    const { terms, asked_changes } = mandate;
    const page = (
      <>
        <h1>A debit order of {displayAmount(mandate.amount_zar)}</h1>
        <p>
          Contract <q>{mandate.reference}</q> <Badge of={OUTCOMES[mandate.state] ?? "cancelled"} />
        </p>
        {terms && (
          <dl class="card">
            <TermsFacts terms={amended(terms, asked_changes ?? {})} was={terms} />
          </dl>
        )}
        {(mandate.state === "pending" || asked_changes) && (
          <Form action={c.req.path} class="card">
            <p>This page stands in for the customer's bank.{asked_changes && " You are asked to agree to a change."}</p>
            <div class="actions">
              <button name="answer" value="decline">
                Decline
              </button>
              <button name="answer" value="authorise" class="primary">
                Authorise
              </button>
            </div>
          </Form>
        )}
      </>
    );
    return showPlainPage(c, { environment: "sandbox", title: "Debit order" }, page);
  },
);
