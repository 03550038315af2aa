import { type Connection, postForm } from "../../http/exchange.ts";
import { TOKEN_TIMEOUT_MS, TokenCache } from "../../http/token-cache.ts";
import type { StitchConfig } from "./config.ts";

const NOT_EXPRESS =
  "Check the id and the secret. Those of Stitch Express look the same but are for another API, which Randgate does not use.";

export function stitchTokens({ tokenUrl, clientId, clientSecret }: StitchConfig, connection: Connection): TokenCache {
  const form = { grant_type: "client_credentials", client_id: clientId, client_secret: clientSecret };
  return new TokenCache(
    "Stitch",
    connection.clock,
    (scope) => postForm(connection.fetch, tokenUrl, { ...form, scope, audience: tokenUrl }, TOKEN_TIMEOUT_MS),
    NOT_EXPRESS,
  );
}
