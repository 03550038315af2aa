import { createHash } from "node:crypto";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import type { Visitor } from "../visitor.ts";
import { Agent, api, exportText, rail, rpc, shopPayment, times } from "./support/actors.ts";
import { invite, newVisitor, openProduction, productionApi, sandboxOperator, TOOLSETS } from "./support/production.ts";
import { advance, http, ORIGIN, settings, useFreshWorld } from "./support/world.ts";

useFreshWorld();
// KV takes no expiry after 2038.
beforeEach(() => void vi.setSystemTime("2037-03-12T08:00:00Z"));

const REDIRECT = "https://client.example/callback";
const VERIFIER = "a-synthetic-code-verifier-that-is-long-enough-0123456789";
const PING = { jsonrpc: "2.0", id: 1, method: "ping" };

const json = async (response: Promise<Response>) => (await response).json<any>();
const storedKeys = async () => (await settings.OAUTH_KV.list()).keys.length;

function register(metadata: object = {}) {
  const body = { client_name: "Chat", redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", ...metadata };
  const headers = { "content-type": "application/json" };
  return json(http("/oauth/register", { method: "POST", headers, body: JSON.stringify(body) }));
}

function authorizeUrl(client_id: string, environment = "sandbox", more: Record<string, string> = {}) {
  const query = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri: REDIRECT,
    state: "some state",
    code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
    code_challenge_method: "S256",
    resource: `${ORIGIN}/mcp/${environment}`,
    ...more,
  });
  return `/authorize?${query.toString()}`;
}

const exchange = (fields: Record<string, string>) =>
  json(http("/oauth/token", { method: "POST", body: new URLSearchParams(fields) }));
const redeem = (client_id: string, code: string, more = {}) =>
  exchange({
    grant_type: "authorization_code",
    client_id,
    code,
    redirect_uri: REDIRECT,
    code_verifier: VERIFIER,
    ...more,
  });
const refresh = (client_id: string, refresh_token: string) =>
  exchange({ grant_type: "refresh_token", client_id, refresh_token });

async function consent(person: Visitor, url: string, access = "execute", toolsets = TOOLSETS) {
  const { refreshesTo } = await person.submit(url, { decision: "allow", access, toolsets });
  return new URL(refreshesTo).searchParams.get("code") ?? "";
}

async function connect(person: Visitor, environment = "sandbox", access?: string, toolsets?: string[]) {
  const { client_id } = await register();
  const tokens = await redeem(client_id, await consent(person, authorizeUrl(client_id, environment), access, toolsets));
  return { client_id, ...tokens, agent: new Agent("", tokens.access_token, `/mcp/${environment}`) };
}

test("a token serves the compact tools, within its grant and until it is revoked", async () => {
  const { access_token } = await connect(await sandboxOperator(), "sandbox", "propose", ["payments"]);
  const agent = new Agent("", access_token, "/mcp/sandbox?tools=compact&toolsets=payments,payouts");
  expect((await agent.tools()).slice(3)).toEqual(["run_read", "run_create", "run_update"]);
  const { items } = await agent.call("search_operations");
  expect(new Set(items.map((item: any) => item.toolset))).toEqual(new Set(["always", "payments"]));

  const input = { idempotency_key: "k", amount_zar: "250", reference: "INV-1" };
  const { intent_id, state } = await agent.call("run_create", { operation: "create_payment", input });
  expect(state).toBe("pending_approval");
  expect([
    await agent.call("run_destructive", { operation: "execute_intent", input: { intent_id } }),
    await agent.call("run_read", { operation: "list_payees" }),
  ]).toMatchObject([{ code: "NOT_PERMITTED" }, { code: "NOT_PERMITTED" }]);

  await api("DELETE", `/keys/${(await api("GET", "/keys")).items[0].id}`);
  expect((await rpc(access_token, PING, "/mcp/sandbox?tools=compact")).status).toBe(401);
});

describe("discovery", () => {
  test.each(["GET", "POST", "DELETE", "HEAD"])("%s with no credential gets the challenge", async (method) => {
    const response = await http("/mcp/production", { method });
    expect(response.status).toBe(401);
    const metadataUrl = /resource_metadata="([^"]*)"/.exec(response.headers.get("www-authenticate") ?? "")?.[1];
    expect(await json(http(metadataUrl ?? ""))).toMatchObject({
      resource: `${ORIGIN}/mcp/production`,
      authorization_servers: [ORIGIN],
    });
  });

  test.each(["", "/"])("the root%s has metadata too, and other paths have none", async (path) => {
    const metadata = await json(http(`/.well-known/oauth-protected-resource${path}`));
    expect(metadata).toMatchObject({ resource: ORIGIN + path, authorization_servers: [ORIGIN] });
    expect((await http("/.well-known/oauth-protected-resource/other")).status).toBe(404);
  });

  test("the issuer is the origin, and clients are asked to register", async () => {
    expect(await json(http("/.well-known/oauth-authorization-server"))).toMatchObject({
      issuer: ORIGIN,
      registration_endpoint: `${ORIGIN}/oauth/register`,
      client_id_metadata_document_supported: false,
      code_challenge_methods_supported: ["S256"],
    });
  });

  test("metadata documents are offered where the owner has switched them on", async () => {
    settings.OAUTH_METADATA_DOCUMENTS = "on";
    onTestFinished(() => void Reflect.deleteProperty(settings, "OAUTH_METADATA_DOCUMENTS"));
    const metadata = await json(http("/.well-known/oauth-authorization-server"));
    expect(metadata.client_id_metadata_document_supported).toBe(true);
  });

  test.each([
    ["https://claude.ai", 200],
    ["https://chatgpt.com", 200],
    ["http://localhost:6274", 200],
    ["https://claude.ai.other.example", 403],
    ["null", 403],
  ])("a page from %s gets %i", async (origin, status) => {
    const { access_token } = await connect(await sandboxOperator());
    expect((await rpc(access_token, PING, "/mcp/sandbox", { origin })).status).toBe(status);
  });
});

describe("the consent page", () => {
  test("needs signing in, names where access goes, and offers read-only first", async () => {
    const url = authorizeUrl((await register({ client_name: "<b>Claude</b>" })).client_id);
    expect(await newVisitor().request(url)).toMatchObject({ status: 401 });
    expect(await newVisitor().post(url, { decision: "allow" })).toMatchObject({ status: 401 });
    const { html, text } = await (await sandboxOperator()).request(url);
    expect(text).toMatch(/Access goes to client\.example .*<b>Claude<\/b> .*Not verified/);
    expect(html).toMatch(/value="read" checked/);
    expect(html).not.toContain("<b>");
  });

  test("tells the client of a denial, and grants nothing", async () => {
    const page = await (await sandboxOperator()).post(authorizeUrl((await register()).client_id), { decision: "deny" });
    expect(Object.fromEntries(new URL(page.refreshesTo).searchParams)).toMatchObject({
      error: "access_denied",
      state: "some state",
    });
    expect((await api("GET", "/keys")).items).toEqual([]);
  });

  test("never leads by itself to an address after an error", async () => {
    const { client_id } = await register();
    const faults = [{ redirect_uri: "https://other.example/" }, { code_challenge: "" }, { response_type: "token" }];
    for (const more of [...faults, { resource: "https://other.example/mcp" }, { client_id: "unknown" }]) {
      const page = await (await sandboxOperator()).request(authorizeUrl(client_id, "sandbox", more));
      expect(page).toMatchObject({ status: 400, location: null, refreshesTo: "" });
    }
  });

  test("is not shown without PKCE, even for a client with a secret", async () => {
    const { client_id } = await register({ token_endpoint_auth_method: "client_secret_post" });
    const url = authorizeUrl(client_id, "sandbox", { code_challenge: "", code_challenge_method: "" });
    const page = await (await sandboxOperator()).request(url);
    expect(page).toMatchObject({ status: 400, text: expect.stringContaining("needs PKCE") });
  });

  test("is not shown for a request that does not name exactly one environment", async () => {
    const { client_id } = await register();
    const production = new URLSearchParams({ resource: `${ORIGIN}/mcp/production` }).toString();
    for (const url of [`${authorizeUrl(client_id)}&${production}`, authorizeUrl(client_id, "production/more")]) {
      const page = await (await sandboxOperator()).request(url);
      expect(page).toMatchObject({ status: 400, text: expect.stringMatching(/one (?:.* )?resource/) });
    }
  });

  test("is not shown for a callback whose host only looks like a website's", async () => {
    const redirect_uri = "some.app://claude.ai/callback";
    const { client_id } = await register({ redirect_uris: [redirect_uri] });
    const page = await (await sandboxOperator()).request(authorizeUrl(client_id, "sandbox", { redirect_uri }));
    expect(page).toMatchObject({ status: 400, text: expect.stringContaining("https or a loopback") });
  });

  test("says that an extension is one, though its id looks like a website", async () => {
    const redirect_uri = "vscode://claude.ai/callback";
    const { client_id } = await register({ redirect_uris: [redirect_uri] });
    const [person, url] = [await sandboxOperator(), authorizeUrl(client_id, "sandbox", { redirect_uri })];
    expect((await person.request(url)).text).toContain("Access goes to VS Code extension claude.ai");
    expect((await person.submit(url, { decision: "deny" })).text).toContain("Return to VS Code extension claude.ai");
  });

  test("is not shown for a hand-made client id whose callback could not be registered", async () => {
    for (const redirect_uri of ["http://client.example/callback", "data:text/html,hello", "no address"]) {
      const made = { clientId: "", redirectUris: [redirect_uri], tokenEndpointAuthMethod: "none" };
      const url = authorizeUrl(Buffer.from(JSON.stringify(made)).toString("base64url"), "sandbox", { redirect_uri });
      const page = await (await sandboxOperator()).request(url);
      expect(page).toMatchObject({ status: 400, text: expect.stringContaining("Invalid redirect URI") });
    }
  });

  test("comes back with the owner's choices when the passkey took too long", async () => {
    const { owner } = await openProduction();
    const url = authorizeUrl((await register()).client_id, "production");
    const allow = { decision: "allow", access: "propose", toolsets: "market" };
    const proof = owner.passkey.sign((await owner.post(url, allow)).ceremony);
    await advance(6 * MINUTE_MS);
    const { html, text } = await owner.post(url, { ...allow, proof });
    expect(text).toMatch(/five minutes.*Connect an app to production/);
    expect(html.match(/\w+(?=" checked)/g)).toEqual(["propose", "market"]);
  });

  test("cannot be posted from another site", async () => {
    const cookie = [...(await sandboxOperator()).cookies].map((pair) => pair.join("=")).join("; ");
    const init = { method: "POST", headers: { cookie, origin: "https://client.example" } };
    const body = new URLSearchParams({ decision: "allow" });
    expect((await http(authorizeUrl((await register()).client_id), { ...init, body })).status).toBe(403);
  });

  test("for production takes an owner's passkey, over that very request", async () => {
    const { owner } = await openProduction();
    const url = authorizeUrl((await register()).client_id, "production");
    const allow = { decision: "allow", access: "read" };
    expect(await (await sandboxOperator()).submit(url, allow)).toMatchObject({ status: 401 });
    expect(await (await invite(owner, "approver")).submit(url, allow)).toMatchObject({ status: 403 });
    const proof = owner.passkey.sign((await owner.post(url, allow)).ceremony);
    expect(await owner.post(url, { ...allow, access: "execute", proof })).toMatchObject({ status: 403 });
    expect(await owner.post(url.replace("some", "other"), { ...allow, proof })).toMatchObject({ status: 403 });
    expect((await owner.post(url, { ...allow, proof })).refreshesTo).toContain(`${REDIRECT}?code=`);
  });
});

describe("a grant", () => {
  test("has the access and toolsets that the operator chose, in one environment", async () => {
    const { agent, access_token } = await connect(await sandboxOperator(), "sandbox", "read", ["audit"]);
    expect(await agent.call("whoami")).toMatchObject({ access: "read", toolsets: ["audit"] });
    expect(await agent.link()).toMatchObject({ code: "NOT_PERMITTED" });
    expect((await rpc(access_token, PING, "/mcp/production")).status).toBe(401);
    expect(await exportText()).not.toContain(access_token);
  });

  test("cannot be turned to production at the token endpoint", async () => {
    const { client_id } = await register();
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id));
    expect(await redeem(client_id, code, { resource: `${ORIGIN}/mcp/production` })).toMatchObject({
      error: "invalid_target",
    });
  });

  test("needs the code's verifier, and the code works once", async () => {
    const { client_id } = await register();
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id));
    expect(await redeem(client_id, code, { code_verifier: `${VERIFIER}x` })).toMatchObject({ error: "invalid_grant" });
    expect(await redeem(client_id, code)).toHaveProperty("access_token");
    expect(await redeem(client_id, code)).toMatchObject({ error: "invalid_grant" });
  });

  test("is refreshed after its day, and stops the moment it is revoked", async () => {
    const first = await connect(await sandboxOperator());
    await advance(DAY_MS + 1000);
    expect((await rpc(first.access_token, PING)).status).toBe(401);
    const second = await refresh(first.client_id, first.refresh_token);
    expect((await rpc(second.access_token, PING)).status).toBe(200);

    const [grant] = (await api("GET", "/keys")).items;
    expect(grant).toMatchObject({ name: "Chat", oauth_host: "client.example" });
    await api("DELETE", `/keys/${grant.id}`);
    expect((await rpc(second.access_token, PING)).status).toBe(401);
    expect(await refresh(first.client_id, second.refresh_token)).toMatchObject({ error: "invalid_grant" });
  });

  test("is held to a key's limits, and cannot approve", async () => {
    const { owner } = await openProduction();
    const { agent, access_token } = await connect(owner, "production");
    const { intent_id } = await agent.refund(await shopPayment());
    const options = { environment: "production", token: access_token };
    expect(await api("POST", `/intents/${intent_id}/approve`, {}, options)).toMatchObject({ httpStatus: 401 });
    expect(await agent.execute(intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    expect((await rail()).refunds).toEqual([]);
    await productionApi("PATCH", "/policy", { per_key: { open_intents: 1 } });
    expect(await agent.link()).toMatchObject({ status: "refused" });
  });

  test("is redeemed at once, though KV takes one write a second to a key", async () => {
    const kv: KVNamespace = settings.OAUTH_KV;
    const put = kv.put.bind(kv);
    const justWritten = new Set();
    vi.spyOn(kv, "put").mockImplementation(async (key, ...rest) => {
      if (justWritten.has(key)) throw new Error("KV PUT failed: 429 Too Many Requests");
      justWritten.add(key);
      return put(key, ...rest);
    });
    const wait = vi.spyOn(scheduler, "wait").mockImplementation(async () => justWritten.clear());
    expect(await connect(await sandboxOperator())).toHaveProperty("access_token");
    expect(wait.mock.lastCall?.[0]).toBeGreaterThan(1000);
  });

  test.each(["/MCP/Sandbox/", "/mcp/sandbox?toolsets=payments,audit"])("works for a URL typed as %s", async (path) => {
    const resource = ORIGIN + path;
    const metadataUrl = /resource_metadata="([^"]*)"/.exec((await http(path)).headers.get("www-authenticate") ?? "");
    expect(await json(http(metadataUrl?.[1] ?? ""))).toMatchObject({ resource });
    const { client_id } = await register();
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id, "sandbox", { resource }));
    const { access_token } = await redeem(client_id, code, { resource });
    expect((await rpc(access_token, PING, path)).status).toBe(200);
  });

  test.each([ORIGIN, `${ORIGIN}/`])("for the resource %s is the sandbox's", async (resource) => {
    const { client_id } = await register();
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id, "sandbox", { resource }));
    const { refresh_token } = await redeem(client_id, code, { resource });
    const { access_token } = await exchange({ grant_type: "refresh_token", client_id, refresh_token, resource });
    expect((await rpc(access_token, PING)).status).toBe(200);
    expect((await rpc(access_token, PING, "/mcp/production")).status).toBe(401);
  });

  test("goes to a client with a secret only with that secret", async () => {
    const { client_id, client_secret } = await register({ token_endpoint_auth_method: "client_secret_post" });
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id));
    expect(await redeem(client_id, code, { client_secret: "wrong" })).toMatchObject({ error: "invalid_client" });
    expect(await redeem(client_id, code, { client_secret })).toHaveProperty("access_token");
  });

  test("goes to a client that prefers its metadata document, though its site answers servers with 403", async () => {
    vi.mocked(fetch).mockImplementation(async () => new Response("Just a moment", { status: 403 }));
    const documentUrl = "https://client.example/blocked.json";
    const offered = await json(http("/.well-known/oauth-authorization-server"));
    const client_id = offered.client_id_metadata_document_supported ? documentUrl : (await register()).client_id;
    const operator = await sandboxOperator();
    const { access_token } = await redeem(client_id, await consent(operator, authorizeUrl(client_id)));
    expect((await rpc(access_token, PING)).status).toBe(200);
    expect((await operator.request(authorizeUrl(documentUrl))).text).toContain("add it again");
  });

  test("goes to a client that is known by its metadata document", async () => {
    const client_id = "https://client.example/metadata.json";
    const document = { client_id, client_name: "Chat", redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" };
    vi.mocked(fetch).mockImplementation(async () => Response.json(document));
    const operator = await sandboxOperator();
    expect((await operator.request(authorizeUrl(client_id))).text).toContain("Published by client.example");
    const { access_token } = await redeem(client_id, await consent(operator, authorizeUrl(client_id)));
    expect((await rpc(access_token, PING)).status).toBe(200);
  });
});

describe("windows that share a grant", () => {
  const DEAD = { error: "invalid_grant" };
  async function shared() {
    const { client_id, refresh_token } = await connect(await sandboxOperator());
    async function next(token: string): Promise<string> {
      const tokens = await refresh(client_id, token);
      expect((await rpc(tokens.access_token, PING)).status).toBe(200);
      return tokens.refresh_token;
    }
    return { client_id, first: refresh_token as string, next };
  }

  test("each keep working, though one runs days ahead, until the grant is revoked", async () => {
    const { client_id, first, next } = await shared();
    let ahead = await next(first);
    const asleep = await next(first);
    for (let day = 0; day < 4; day++) {
      await advance(DAY_MS);
      ahead = await next(ahead);
    }
    const awake = await next(asleep);
    await api("DELETE", `/keys/${(await api("GET", "/keys")).items[0].id}`);
    for (const token of [ahead, awake]) expect(await refresh(client_id, token)).toMatchObject(DEAD);
  });

  test("renew three at once, within two writes each, though KV takes one a second to a key", async () => {
    const { client_id, first, next } = await shared();
    const kv: KVNamespace = settings.OAUTH_KV;
    const put = kv.put.bind(kv);
    const writtenAtMs = new Map<string, number>();
    let [nowMs, writes] = [0, 0];
    vi.spyOn(kv, "put").mockImplementation(async (key, ...rest) => {
      if (writtenAtMs.get(key) === nowMs) throw new Error("KV PUT failed: 429 Too Many Requests");
      writtenAtMs.set(key, nowMs);
      writes++;
      return put(key, ...rest);
    });
    const wait = scheduler.wait.bind(scheduler);
    vi.spyOn(scheduler, "wait").mockImplementation(async (durationMs) => {
      const untilMs = nowMs + durationMs;
      await wait(200);
      nowMs = Math.max(nowMs, untilMs);
    });

    const seconds = await Promise.all([first, first, first].map(next));
    const thirds = await Promise.all(seconds.map(next));
    await Promise.all(thirds.map(next));
    expect(writes).toBeLessThanOrEqual(2 * 9);
    for (const token of [first, ...seconds]) expect(await refresh(client_id, token)).toMatchObject(DEAD);
  });

  test("cannot use a spent token, though each renewed from a copy of the grant that lacked the other's renewal", async () => {
    const { client_id, first, next } = await shared();
    const seconds = [await next(first), await next(first)];
    const thirds = [await next(seconds[0]), await next(seconds[1])];
    const kv: KVNamespace = settings.OAUTH_KV;
    const key = `grant:${first.split(":", 2).join(":")}`;
    const stale = (await kv.get(key)) ?? "";
    for (const token of thirds) {
      await kv.put(key, stale);
      await next(token);
    }
    for (const token of [first, ...seconds]) expect(await refresh(client_id, token)).toMatchObject(DEAD);
  });

  test("cannot use a token once its successor has been used, or after its 30 days", async () => {
    const { client_id, first, next } = await shared();
    const second = await next(first);
    const [third, unused] = [await next(second), await next(second)];
    const fourth = await next(third);
    for (const token of [first, second]) expect(await refresh(client_id, token)).toMatchObject(DEAD);
    await advance(20 * DAY_MS);
    const fifth = await next(fourth);
    await advance(11 * DAY_MS);
    await next(fifth);
    for (const token of [first, second, unused]) expect(await refresh(client_id, token)).toMatchObject(DEAD);
  });

  test("are refused a token that was altered or cut short, or is another client's", async () => {
    const { client_id, first, next } = await shared();
    const token = await next(await next(first));
    const parts = token.split(".");
    const altered = parts.map((part, index) => parts.with(index, `${part}0`).join("."));
    const shortened = [1, 2, 3, 4].map((count) => parts.slice(0, count).join("."));
    for (const each of [...altered, ...shortened]) expect(await refresh(client_id, each)).toMatchObject(DEAD);
    expect(await refresh((await register({ client_name: "Other" })).client_id, token)).toMatchObject(DEAD);
    await next(token);
  });

  test("are all signed out when one signs out", async () => {
    const { client_id, first, next } = await shared();
    const [token, other] = [await next(first), await next(first)];
    await http("/oauth/token", { method: "POST", body: new URLSearchParams({ client_id, token }) });
    expect(await refresh(client_id, other)).toMatchObject(DEAD);
  });
});

// The callbacks that each client is documented or reported to register. The clients themselves are not run.
test.each([
  ["Claude", ["https://claude.ai/api/mcp/auth_callback"], undefined],
  ["Claude Code, on a new port", ["http://localhost:50001/callback"], "http://localhost:50002/callback"],
  ["ChatGPT", ["https://chatgpt.com/connector_platform_oauth_redirect"], undefined],
  ["Codex", ["http://127.0.0.1:50003/callback"], undefined],
  ["VS Code", ["http://127.0.0.1:33418", "https://vscode.dev/redirect"], undefined],
  ["an editor's extension", ["vscode://some.extension/mcp/callback", "vscode-insiders://some.extension/cb"], undefined],
  ["Gemini CLI", ["http://localhost:50004/oauth/callback"], undefined],
  [
    "Cursor",
    [
      "cursor://anysphere.cursor-mcp/oauth/callback",
      "http://localhost:8787/callback",
      "https://www.cursor.com/agents/mcp/oauth/callback",
    ],
    undefined,
  ],
])("the callbacks of %s work", async (_, redirect_uris, another) => {
  const { client_id } = await register({ redirect_uris });
  for (const redirect_uri of another ? [another] : redirect_uris) {
    const code = await consent(await sandboxOperator(), authorizeUrl(client_id, "sandbox", { redirect_uri }));
    expect(await redeem(client_id, code, { redirect_uri })).toHaveProperty("access_token");
  }
});

describe("the day's KV writes", () => {
  test("are not spent by strangers", async () => {
    const [before, chainBefore] = [await storedKeys(), await exportText()];
    await times(30, async (index) => {
      const { client_id } = await register({ client_name: `Stranger ${index}` });
      await newVisitor().post(authorizeUrl(client_id), { decision: "allow" });
      expect(await redeem(client_id, "key_a:b:c")).toHaveProperty("error");
      expect(await refresh(client_id, `key_a:${"b".repeat(600)}:c`)).toHaveProperty("error");
    });
    expect([await storedKeys(), await exportText()]).toEqual([before, chainBefore]);
  });

  test("are not spent by a grant that refreshes without end, within one of the plan's days", async () => {
    let { client_id, refresh_token } = await connect(await sandboxOperator());
    const before = await storedKeys();
    for (let count = 0; count < 40; count++) {
      refresh_token = (await refresh(client_id, refresh_token)).refresh_token ?? refresh_token;
    }
    // Each renewal's access token and, from the third on, the refresh token that it spent.
    expect((await storedKeys()) - before).toBe(23 + 21);

    vi.setSystemTime("2037-03-12T23:59:59Z");
    expect(await refresh(client_id, refresh_token)).toMatchObject({ error: "temporarily_unavailable" });
    vi.setSystemTime("2037-03-13T00:00:00Z");
    expect(await refresh(client_id, refresh_token)).toHaveProperty("access_token");
  });

  test("a registration too large to be its own id is refused", async () => {
    const redirect_uris = Array.from({ length: 10 }, (_, index) => `${REDIRECT}/${index}/${"x".repeat(200)}`);
    expect(await register({ redirect_uris })).toMatchObject({ error: "invalid_client_metadata" });
  });
});
