import type { Grant } from "@cloudflare/workers-oauth-provider";
import { createHmac, randomBytes } from "node:crypto";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../core/values/calendar.ts";
import { secretsMatch } from "../../core/values/credentials.ts";
import type { OAuthStorage } from "./storage.ts";

// The provider remembers two refresh tokens for a grant, so windows that share one would sign each other out.
// Its own token is therefore never replaced. Each renewal hands out that token with a signed suffix, which needs
// no storing. Only those that are spent are stored: those whose successor has been used. Each has a key of its own,
// since KV keeps only the last of several writes to one.

export const IDLE_GRANT_LIFETIME_MS = 30 * DAY_MS;

/** The id of a token with no suffix, such as the one that a code is exchanged for. */
const FIRST = "first";
const SPENT_KEY = "spent:";
const REFRESH_TOKEN =
  /^(?<claim>(?<base>(?<grantName>[\w-]+:[\w-]+):[\w-]+)(?:\.(?<id>\w+)\.(?<parentId>\w+)\.(?<expiresAtMs>\d+))?)(?:\.(?<signature>[\w-]+))?$/;

interface SharedGrant extends Grant {
  /** Set once a token with a suffix has been used. */
  isFirstSpent?: true;
}

interface Presented {
  grant: SharedGrant;
  /** The provider's own token. */
  base: string;
  id: string;
  parentId?: string;
}

type Provide = (parameters: URLSearchParams) => Promise<Response>;

/** The provider still judges the client, the resource, the base token and, by asking the Ledger, revocation. */
export async function renew(
  storage: OAuthStorage,
  parameters: URLSearchParams,
  nowMs: number,
  provide: Provide,
): Promise<Response> {
  const token = parameters.get("refresh_token");
  if (!token) return provide(parameters);
  const presented = await readToken(storage, token, nowMs);
  const forwarded = new URLSearchParams(parameters);
  // No token of the provider's has a "!", so it refuses this one, in its own words and after authenticating the client.
  forwarded.set("refresh_token", presented?.base ?? `${token}!`);
  const response = await provide(forwarded);
  if (!response.ok || !presented) return response;

  const { parentId = FIRST } = presented;
  if (parentId !== FIRST) await storage.mark(SPENT_KEY + parentId, IDLE_GRANT_LIFETIME_MS);
  await storage.commitRenewal<SharedGrant>((stored, rotated) => renewedGrant(stored, rotated, presented));
  const tokens = { ...(await response.json<object>()), refresh_token: successorOf(presented, nowMs) };
  return Response.json(tokens, { headers: response.headers });
}

/** As the provider knows it. A client signs out with any of its grant's tokens. */
export function withoutSuffix(token: string): string {
  return REFRESH_TOKEN.exec(token)?.groups?.base ?? token;
}

async function readToken(storage: OAuthStorage, token: string, nowMs: number): Promise<Presented | undefined> {
  const { claim, base, grantName, id, parentId, expiresAtMs, signature = "" } = REFRESH_TOKEN.exec(token)?.groups ?? {};
  if (!claim || !base) return undefined;
  const grant = (await storage.get(`grant:${grantName}`, { type: "json" })) as SharedGrant | null;
  if (!grant) return undefined;
  if (token === base) return grant.isFirstSpent ? undefined : { grant, base, id: FIRST };
  if (!id || !secretsMatch(signature, sign(grant, claim))) return undefined;
  return Number(expiresAtMs) > nowMs && !(await storage.get(SPENT_KEY + id))
    ? { grant, base, id, parentId }
    : undefined;
}

function successorOf({ grant, base, id }: Presented, nowMs: number): string {
  const claim = [base, randomBytes(8).toString("hex"), id, nowMs + IDLE_GRANT_LIFETIME_MS].join(".");
  return `${claim}.${sign(grant, claim)}`;
}

/** The grant's ciphertext is random, never changes and never leaves KV, so every grant already has a key of its own. */
function sign({ encryptedProps }: Grant, claim: string): string {
  return createHmac("sha256", encryptedProps).update(claim).digest("base64url");
}

/** Undefined where another window has just stored the same. */
function renewedGrant(stored: SharedGrant, { expiresAt, resource }: Grant, { id }: Presented): SharedGrant | undefined {
  const renewed = { ...stored, expiresAt, resource };
  if (id !== FIRST && !stored.isFirstSpent) return { ...renewed, isFirstSpent: true };
  return ((expiresAt ?? 0) - (stored.expiresAt ?? 0)) * SECOND_MS < MINUTE_MS ? undefined : renewed;
}
