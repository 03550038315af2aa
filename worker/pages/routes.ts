import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import { ENVIRONMENTS } from "../../core/values/environment.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readKept } from "../http/forms.ts";
import { activityPages } from "./activity.tsx";
import { auditPages } from "./audit.tsx";
import { backupPages } from "./backups.tsx";
import { bankPages } from "./bank/index.ts";
import { consentPages } from "./consent.tsx";
import { debitOrderPages } from "./debit-orders/index.ts";
import { enrolPages } from "./enrol.tsx";
import { filePages } from "./files/index.ts";
import { homePages } from "./home/index.ts";
import { importPages } from "./imports/review.tsx";
import { invoicePages, publicInvoicePages } from "./invoices/index.ts";
import { keyPages } from "./keys.tsx";
import { mandatePages } from "./mandate.tsx";
import { marketPages } from "./markets.tsx";
import { moneyPages } from "./money/index.ts";
import { monthEndPages } from "./month-end.tsx";
import { morePages } from "./more.tsx";
import { notificationPages } from "./notifications.tsx";
import { operatorPages } from "./operators.tsx";
import { BACK_PATH, showWithValues } from "./parts/attempts.ts";
import { showRefusal } from "./parts/render.tsx";
import { signedInOperator } from "./parts/session.ts";
import { payPages } from "./pay.tsx";
import { payeePages, remittancePages } from "./payees/index.ts";
import { paymentPages } from "./payments/index.ts";
import { policyPages } from "./policy.tsx";
import { railPages } from "./rail.tsx";
import { requestPages } from "./requests/index.ts";
import { returnPages } from "./return.tsx";
import { restorePages } from "./restore.tsx";
import { runPages } from "./runs.tsx";
import { setUpPages } from "./set-up.tsx";
import { askToSignIn, signInPages } from "./sign-in.tsx";
import { upcomingPages } from "./upcoming/index.ts";
import { webhookPages } from "./webhook.tsx";

const SIGNED_IN_PAGES = [
  homePages,
  requestPages,
  activityPages,
  runPages,
  filePages,
  upcomingPages,
  importPages,
  payeePages,
  paymentPages,
  invoicePages,
  debitOrderPages,
  bankPages,
  moneyPages,
  monthEndPages,
  marketPages,
  keyPages,
  policyPages,
  setUpPages,
  notificationPages,
  webhookPages,
  operatorPages,
  auditPages,
  backupPages,
  restorePages,
  railPages,
  morePages,
];

export const signedInRoutes = new Hono<App>().post(BACK_PATH, async (c) => showWithValues(c, await readKept(c)));
for (const pages of SIGNED_IN_PAGES) signedInRoutes.route("/", pages);

/** An address that takes only a POST can still be opened, as from the history. It leads to the page above it. */
function answerOtherAddress(c: RequestContext): Response | Promise<Response> {
  const { environment } = c.var.visit;
  const path = c.req.path.slice(`/${environment}`.length);
  const takes = (method: string, at: string): boolean => signedInRoutes.router.match(method, at || "/")[0].length > 0;
  if (c.req.method === "GET" && takes("POST", path)) {
    const above = path.split("/").map((_, index, parts) => parts.slice(0, index).join("/"));
    return c.redirect(`/${environment}${above.findLast((each) => takes("GET", each)) ?? ""}`, 303);
  }
  const allowed = ["GET", "POST"].filter((method) => takes(method, path));
  if (allowed.length === 0) return showRefusal(c, new Refusal("NOT_FOUND", "There is no such page.").toResult());
  c.header("allow", allowed.join(", "));
  throw new HTTPException(405);
}

export const pageRoutes = new Hono<App>()
  // The pages' script goes on to the next page by itself, which it cannot do if the browser has followed a redirect.
  .use(async (c, next) => {
    await next();
    if (c.req.header("randgate-script") === "form" && c.res.status === 303) c.res = new Response(null, { status: 204 });
  })
  .get("/", (c) => c.redirect(isLoopback(new URL(c.req.url)) ? "/sandbox" : "/production"))
  .route("/", signInPages)
  .route("/", enrolPages)
  .route("/", payPages)
  .route("/", returnPages)
  .route("/", publicInvoicePages)
  .route("/", remittancePages)
  .route("/", mandatePages)
  .route("/", consentPages);

// Whatever else lies under an environment needs a session.
for (const environment of ENVIRONMENTS) {
  pageRoutes.use(`/${environment}/*`, csrf(), async (c, next) => {
    const operator = await signedInOperator(c, environment);
    if (!operator) return askToSignIn(c, environment);
    c.set("visit", { environment, operator });
    return next();
  });
  pageRoutes.route(`/${environment}`, signedInRoutes);
  pageRoutes.all(`/${environment}/*`, answerOtherAddress);
}
