import {
  AuthorizationError,
  authorizationErrorRedirect,
  type AuthRequest,
  CimdFetchError,
  type ConsentDescription,
  OAuthAuthorizationServer,
  OAuthError,
} from "@cloudflare/workers-oauth-provider";
import { DAY_MS, SECOND_MS } from "../../core/values/calendar.ts";
import { type Environment, ENVIRONMENTS } from "../../core/values/environment.ts";
import type { Bindings } from "../../durable-objects/bindings.ts";
import { originOf, parseFields, type RequestContext } from "../http/context.ts";
import { fromClientId, OAuthStorage } from "./storage.ts";

// A grant is an agent key that the client never sees: it is encrypted into the client's tokens.
// So the Ledger limits, audits and revokes a grant exactly as it does a key.

export const AUTHORIZE_PATH = "/authorize";
export const TOKEN_PATH = "/oauth/token";
export const REGISTER_PATH = "/oauth/register";
/** The only scope. What a grant may do is chosen on the consent page, not by the client. */
export const SCOPE = "mcp";

// Long, to spare KV writes. Revocation does not wait for it.
const TOKEN_LIFETIME_MS = DAY_MS;
const IDLE_GRANT_LIFETIME_MS = 30 * DAY_MS;
// The only one with a scheme of its own: in any other, the host that the consent page shows would mean nothing.
const CURSOR_CALLBACK = "cursor://anysphere.cursor-mcp/oauth/callback";
// The provider compares each with every other, to find repeats.
const MAX_PARAMETERS = 50;
const ACCESS_TOKEN = /^key_[a-z]+:[\w-]+:[\w-]+$/;

const UNREADABLE_DOCUMENT =
  "The app's metadata document could not be read. With OAUTH_METADATA_DOCUMENTS off, remove Randgate from the app and add it again, so that it registers instead.";

interface Props {
  environment: Environment;
  key: string;
}

export interface ProviderBindings {
  OAUTH_KV: OAuthStorage;
  LEDGER: Bindings["LEDGER"];
}
type Server = OAuthAuthorizationServer<ProviderBindings>;

let latest: { origin: string; server: Server } | undefined;

/** The issuer is whichever origin the Worker was reached at. */
export function oauthServer(c: RequestContext): Server {
  const origin = originOf(c);
  if (latest?.origin !== origin) latest = { origin, server: createServer(origin) };
  return latest.server;
}

/** Compiles the provider's checks of its own settings, and the reading of a client id. */
export function warmUpOAuth(): void {
  createServer("https://warm-up.invalid");
  fromClientId(Buffer.from("{}").toString("base64url"));
}

export function providerBindings({ env }: RequestContext): ProviderBindings {
  return { OAUTH_KV: new OAuthStorage(env.OAUTH_KV), LEDGER: env.LEDGER };
}

function resourceOf(origin: string, environment: Environment): string {
  return `${origin}/mcp/${environment}`;
}

function createServer(origin: string): Server {
  return new OAuthAuthorizationServer<ProviderBindings>({
    issuer: origin,
    resources: ENVIRONMENTS.map((environment) => resourceOf(origin, environment)),
    // For a client that names no resource.
    defaultResource: resourceOf(origin, "sandbox"),
    authorizeEndpoint: AUTHORIZE_PATH,
    tokenEndpoint: TOKEN_PATH,
    clientRegistrationEndpoint: REGISTER_PATH,
    clientRegistrationTTL: undefined,
    allowPrivateUseRedirectUris: true,
    clientIdMetadataDocumentEnabled: true,
    // A kept copy would be a KV write that anyone could cause.
    clientIdMetadataDocumentFallback: false,
    scopesSupported: [SCOPE, "offline_access"],
    accessTokenTTL: TOKEN_LIFETIME_MS / SECOND_MS,
    refreshTokenIdleTTL: IDLE_GRANT_LIFETIME_MS / SECOND_MS,
    // By default each refusal is logged.
    onError: () => undefined,
    async tokenExchangeCallback({ props, env }) {
      const { environment, key }: Props = props;
      const verdict = await env.LEDGER.getByName(environment).allowToken({ key, origin });
      if (verdict === "revoked")
        throw new OAuthError("invalid_grant", { description: "An operator has revoked this grant." });
      if (verdict === "too_many") {
        throw new OAuthError("temporarily_unavailable", {
          description: "This grant has had its tokens for today.",
          statusCode: 429,
        });
      }
    },
  });
}

/** The parameters of a token or an authorisation request, or what is too large about them. */
export function readParameters(encoded: string): URLSearchParams | string {
  const parameters = parseFields(encoded, MAX_PARAMETERS);
  return typeof parameters === "string" ? parameters : tidyResource(parameters);
}

/** A client names the resource by the URL that its user typed, stray slashes and capitals included. */
function tidyResource(parameters: URLSearchParams): URLSearchParams {
  const tidied = [...parameters].map(([name, value]) => {
    const url = name === "resource" ? URL.parse(value) : null;
    return [name, url ? `${url.origin}/${url.pathname.toLowerCase().split("/").filter(Boolean).join("/")}` : value];
  });
  return new URLSearchParams(tidied);
}

type Authorization = { environment: Environment } & (
  | { request: AuthRequest; client: ConsentDescription }
  | { problem: string; returnTo?: string }
);

export async function readAuthorization(c: RequestContext): Promise<Authorization> {
  const parameters = readParameters(new URL(c.req.url).search);
  if (typeof parameters === "string") return { environment: "sandbox", problem: parameters };
  const environment = parameters.get("resource") === resourceOf(originOf(c), "production") ? "production" : "sandbox";
  const api = oauthServer(c).getOAuthApi(providerBindings(c));
  try {
    const request = await api.parseAuthRequest(new Request(`${originOf(c)}${AUTHORIZE_PATH}?${parameters.toString()}`));
    if (!/^https?:/.test(request.redirectUri) && request.redirectUri !== CURSOR_CALLBACK) {
      return { environment, problem: "The app's callback must be an https or a loopback address." };
    }
    if (request.codeChallenge && request.resource === resourceOf(originOf(c), environment)) {
      return { environment, request, client: await api.describeConsent(request) };
    }
    return {
      environment,
      problem: "The request needs PKCE and one resource.",
      returnTo: authorizationErrorRedirect(request, "invalid_request"),
    };
  } catch (error) {
    if (error instanceof AuthorizationError)
      return { environment, problem: error.description, returnTo: error.redirectTo };
    if (error instanceof CimdFetchError) return { environment, problem: UNREADABLE_DOCUMENT };
    throw error;
  }
}

/** Where to send the browser, with the code. */
export async function grantAccess(
  c: RequestContext,
  request: AuthRequest,
  { id, key }: { id: string; key: string },
): Promise<string> {
  const bindings = providerBindings(c);
  const environment = request.resource === resourceOf(originOf(c), "production") ? "production" : "sandbox";
  const props: Props = { environment, key };
  // Scopes carry no authority here, and a client that is not given the ones it asked for may fail.
  const scope = [...new Set([SCOPE, ...request.scope])];
  const grant = { request, userId: id, metadata: {}, scope, props, revokeExistingGrants: false };
  const { redirectTo } = await oauthServer(c).getOAuthApi(bindings).completeAuthorization(grant);
  await bindings.OAUTH_KV.commit();
  return redirectTo;
}

export async function keyBehindToken(
  c: RequestContext,
  environment: Environment,
  token: string,
): Promise<string | undefined> {
  if (!ACCESS_TOKEN.test(token)) return undefined;
  const validated = await oauthServer(c).validateToken<Props>(
    resourceOf(originOf(c), environment),
    token,
    providerBindings(c),
  );
  return validated?.props.key;
}
