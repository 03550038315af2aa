import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { setUpProblem } from "../core/deployment/deployment.ts";
import { isQuotaError, outOfQuota } from "../core/deployment/quota.ts";
import { ZIP_OR_SPLIT } from "../core/files/table.ts";
import { logBug } from "../core/privacy/log.ts";
import { systemClock } from "../core/values/calendar.ts";
import { isPrivateInTransit } from "../core/values/loopback.ts";
import { Refusal, type RefusalResult } from "../core/vocabulary/refusal.ts";
import { knownSecrets } from "../providers/secrets.ts";
import { type App, type RequestContext, sendResult, tidyPath } from "./http/context.ts";
import { turnAwayStrangers } from "./http/strangers.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { isBrowser, showFailure, showHttpFailure, wantsPage } from "./pages/failures.tsx";
import { assetRoutes } from "./pages/parts/assets.ts";
import { installRoutes } from "./pages/parts/install.ts";
import { pageRoutes } from "./pages/routes.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { operatorApiRoutes, restoreRoutes } from "./routes/operator-api.ts";
import { webhookRoutes } from "./routes/webhooks.ts";

const MAX_BODY_BYTES = 1024 * 1024;

const HOW_TO_SET_UP =
  "On Cloudflare, set it among the Worker's secrets. On your own machine, `npm start` adds what .dev.vars lacks.";

const browserHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    connectSrc: ["'self'"],
    imgSrc: ["'self'", "data:"],
    manifestSrc: ["'self'"],
    styleSrc: ["'self'"],
    // A browser applies this to the redirect too, and an invoice's Pay button leads to the rail.
    formAction: [(c) => (c.req.path.startsWith("/invoice/") ? "'self' https:" : "'self'")],
    frameAncestors: ["'none'"],
    baseUri: ["'none'"],
  },
  xFrameOptions: "DENY",
  // A web client that opens the consent page in a pop-up must hear back from it.
  crossOriginOpenerPolicy: false,
  // With no referrer at all, a browser would also withhold the Origin that the CSRF check reads.
  referrerPolicy: "same-origin",
});

/** A person gets a page, and a program JSON. */
function turnAway(
  c: RequestContext,
  result: RefusalResult,
  status?: ContentfulStatusCode,
): Response | Promise<Response> {
  return wantsPage(c) ? showFailure(c, result, status) : sendResult(c, result, status);
}

export const app = new Hono<App>({ getPath: (request) => tidyPath(new URL(request.url).pathname) });

// Only a browser reads these headers.
app.use((c, next) => (c.req.path.startsWith("/mcp/") ? next() : browserHeaders(c, next)));
for (const routes of [assetRoutes, installRoutes]) app.route("/", routes);

app.use(async (c, next) => {
  const problem = setUpProblem(c.env);
  const operatorToken = c.env.RANDGATE_OPERATOR_TOKEN?.trim();
  if (problem || !operatorToken) {
    const result = new Refusal("NOT_SET_UP", `Randgate is not set up: ${problem} ${HOW_TO_SET_UP}`).toResult();
    // A program may probe any address for this code.
    return isBrowser(c) ? showFailure(c, result) : sendResult(c, result);
  }
  if (!isPrivateInTransit(c.req.url)) {
    return turnAway(c, new Refusal("NOT_PERMITTED", "Randgate is served only over https.").toResult());
  }
  c.set("clock", systemClock);
  c.set("operatorToken", operatorToken);
  c.set("dispatch", (request) => app.fetch(request, c.env, c.executionCtx));
  await next();
  c.res.headers.set("cache-control", "no-store");
  return undefined;
});

app.use(turnAwayStrangers(turnAway));
// Before the limit on bodies, since it has its own.
app.route("/", restoreRoutes);

app.use(
  bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: (c) => {
      const message = c.req.header("content-type")?.startsWith("multipart/")
        ? `The file is over 1 MB, so nothing was proposed. ${ZIP_OR_SPLIT}`
        : `The body is over 1 MB.${c.req.path.endsWith("/imports") ? ` ${ZIP_OR_SPLIT}` : ""}`;
      return turnAway(c, new Refusal("INVALID_ARGUMENT", message).toResult(), 413);
    },
  }),
);

for (const routes of [mcpRoutes, operatorApiRoutes, webhookRoutes, oauthRoutes]) app.route("/", routes);
app.route("/", pageRoutes);

app.notFound((c) => {
  const result = new Refusal("NOT_FOUND", "There is nothing at this address.").toResult();
  return turnAway(c, { ...result, next_step: "MCP is served at /mcp/sandbox and /mcp/production." });
});

app.onError((error, c) => {
  if (error instanceof HTTPException) return wantsPage(c) ? showHttpFailure(c, error) : error.getResponse();
  if (isQuotaError(error)) return turnAway(c, outOfQuota(systemClock()).toResult());
  // The route's pattern, because a path can hold a sign-in link or a pay link.
  logBug(`${c.req.method} ${routePath(c)}`, error, knownSecrets(c.env));
  return turnAway(c, new Refusal("INTERNAL_ERROR").toResult());
});
