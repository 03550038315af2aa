import { Hono } from "hono";
import { ENVIRONMENTS } from "../../core/values/environment.ts";
import { returnPath } from "../../core/vocabulary/own-address.ts";
import type { App } from "../http/context.ts";
import { showPlainPage } from "./parts/render.tsx";

const TITLE = "You can close this page";

// Where a rail sends a customer afterwards. Anybody can write a status into the address, so none is shown.
export const returnPages = new Hono<App>();
for (const environment of ENVIRONMENTS) {
  returnPages.get(returnPath(environment), async (c) => {
    // Stitch adds the payment's id.
    const paymentId = c.req.query("id");
    const onward = paymentId && (await c.env.LEDGER.getByName(environment).returnUrlOf(paymentId));
    if (onward) return c.redirect(onward, 303);
    c.set("isMiss", Boolean(paymentId));
    return showPlainPage(
      c,
      { environment, isForOutsiders: true, title: TITLE },
      <>
        <h1>{TITLE}</h1>
        <p>
          If you finished paying, or approved a debit order, the business will be told. This page is not proof of it.
        </p>
        <p>If you did not finish, open the link that you were sent again.</p>
      </>,
    );
  });
}
