import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { readSetting } from "../../core/deployment/settings.ts";
import { readSwitch } from "../../core/values/switch.ts";
import { type App, MAX_OPEN_BODY_BYTES, originOf, type RequestContext, tidyPath } from "../http/context.ts";
import { allowBrowsers } from "../http/origin-rule.ts";
import {
  oauthServer,
  type ProviderBindings,
  providerBindings,
  readParameters,
  REGISTER_PATH,
  SCOPE,
  TOKEN_PATH,
} from "./server.ts";
import { MAX_CLIENT_ID_LENGTH } from "./storage.ts";

const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";

/** The `WWW-Authenticate` header that starts a client's sign-in. */
export function bearerChallenge(c: RequestContext): string {
  const { origin, pathname, search } = new URL(c.req.url);
  // In a quoted header value a backslash would escape what follows it.
  const metadata = `${origin}${RESOURCE_METADATA_PATH}${pathname}${search.replaceAll("\\", "%5C")}`;
  const error = c.req.header("authorization") ? ', error="invalid_token"' : "";
  return `Bearer resource_metadata="${metadata}", scope="${SCOPE}"${error}`;
}

function provide(c: RequestContext, request: Request, bindings: ProviderBindings): Promise<Response> {
  return oauthServer(c).fetch(request, bindings, c.executionCtx as ExecutionContext);
}

function invalidRequest(error_description: string, status: 400 | 413): Response {
  return Response.json({ error: "invalid_request", error_description }, { status });
}

const smallBody = bodyLimit({
  maxSize: MAX_OPEN_BODY_BYTES,
  onError: () => invalidRequest(`The body is over ${MAX_OPEN_BODY_BYTES} bytes.`, 413),
});

export const oauthRoutes = new Hono<App>();

// Not the provider's own: a client insists on the URL exactly as its user typed it.
oauthRoutes.on(["GET", "OPTIONS"], `${RESOURCE_METADATA_PATH}/*`, allowBrowsers, (c) => {
  const { pathname, search } = new URL(c.req.url);
  const typedPath = pathname.slice(RESOURCE_METADATA_PATH.length);
  const environment = /^\/mcp\/(sandbox|production)$/.exec(tidyPath(typedPath))?.[1];
  if (!environment) return c.notFound();
  return c.json({
    resource: originOf(c) + typedPath + search,
    resource_name: `Randgate (${environment})`,
    authorization_servers: [originOf(c)],
    scopes_supported: [SCOPE],
    bearer_methods_supported: ["header"],
  });
});

// A client that is offered metadata documents does not fall back to registering, and the sites of the best-known ones
// have answered servers with 403. So a document is accepted, for the grants that have one, but offered only on request.
oauthRoutes.all("/.well-known/oauth-authorization-server", async (c) => {
  const response = await provide(c, c.req.raw, providerBindings(c));
  const isOffered = readSwitch(readSetting(c.env, "OAUTH_METADATA_DOCUMENTS"));
  if (isOffered || c.req.method !== "GET" || !response.ok) return response;
  const metadata = { ...(await response.json<object>()), client_id_metadata_document_supported: false };
  return Response.json(metadata, { headers: response.headers });
});

oauthRoutes.all(REGISTER_PATH, smallBody, async (c) => {
  const bindings = providerBindings(c);
  const response = await provide(c, c.req.raw, bindings);
  const client_id = bindings.OAUTH_KV.newClientId;
  if (client_id === undefined) return response;
  const body = client_id.length > MAX_CLIENT_ID_LENGTH ? undefined : { ...(await response.json<object>()), client_id };
  const tooLong = {
    error: "invalid_client_metadata",
    error_description: "The redirect URIs are too long or too many.",
  };
  return Response.json(body ?? tooLong, { status: body ? response.status : 400, headers: response.headers });
});

oauthRoutes.all(TOKEN_PATH, smallBody, async (c) => {
  const bindings = providerBindings(c);
  const parameters = readParameters(await c.req.text());
  if (typeof parameters === "string") return invalidRequest(parameters, 400);
  const body = c.req.method === "POST" ? parameters.toString() : undefined;
  const response = await provide(
    c,
    new Request(c.req.url, { method: c.req.method, headers: c.req.raw.headers, body }),
    bindings,
  );
  if (response.ok) await bindings.OAUTH_KV.commit();
  return response;
});
