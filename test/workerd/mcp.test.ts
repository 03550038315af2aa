import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client2025 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport2025 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, test } from "vitest";
import { CATALOG } from "../../core/contract/tools/catalog.ts";
import { approve, fault, newAgent, pay, rail, rpc } from "./support/actors.ts";
import { http, ORIGIN, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const INFO = { name: "test", version: "1" };
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const ENDPOINT = new URL("/mcp/sandbox", ORIGIN);
const options = (key: string) => ({
  fetch: (url: string | URL, init?: RequestInit) => http(String(url), init),
  requestInit: { headers: { authorization: `Bearer ${key}` } },
});

async function connected(client: any, transport: unknown) {
  await client.connect(transport);
  return client;
}
const current = (mode: any) => (key: string) =>
  connected(
    new Client(INFO, { versionNegotiation: { mode } }),
    new StreamableHTTPClientTransport(ENDPOINT, options(key)),
  );

test.each([
  ["the v2 client at 2026-07-28", current({ pin: "2026-07-28" })],
  ["the v2 client at 2025-11-25", current("legacy")],
  ["the v1 client", (key: string) => connected(new Client2025(INFO), new Transport2025(ENDPOINT, options(key)))],
])("%s takes a payment, and accepts every kind of result", async (_, connect) => {
  const client = await connect((await newAgent()).key);
  // Listing is what makes a client check results against the output schemas.
  expect((await client.listTools()).tools).toHaveLength(Object.keys(CATALOG).length);
  expect(client.getInstructions()).toContain("This is the sandbox");
  async function call(name: string, input?: object) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    const result = JSON.parse(content[0].text);
    expect([structuredContent, isError]).toEqual(result.status === "refused" ? [undefined, true] : [result, undefined]);
    return result;
  }

  const { intent_id } = await call("create_payment", { idempotency_key: "k", amount_zar: "250", reference: "INV-1" });
  expect(await call("execute_intent", { intent_id })).toMatchObject({ code: "APPROVAL_REQUIRED" });
  await approve(intent_id);
  const { payment_id } = (await call("execute_intent", { intent_id })).result;
  await pay(payment_id);
  expect(await call("check_payment_status", { payment_id })).toMatchObject({ payment_status: "paid" });
  for (const name of ["whoami", "list_intents", "list_transactions", "list_audit_events", "verify_audit_log"]) {
    expect(await call(name)).toMatchObject({ status: "ok" });
  }
  await fault("reject_token", 2);
  expect(await call("list_transactions")).toMatchObject({ status: "not_available" });
  await expect(client.callTool({ name: "approve_intent" })).rejects.toMatchObject({ code: -32602 });
  expect((await rail()).payments).toMatchObject([{ amount_zar: "250.00", state: "completed" }]);
  await client.close();
});

test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
  "initialize agrees on %s, with no session",
  async (protocolVersion) => {
    const params = { protocolVersion, capabilities: {}, clientInfo: INFO };
    const response = await rpc((await newAgent()).key, { ...LIST, method: "initialize", params });
    expect(response.headers.has("mcp-session-id")).toBe(false);
    expect(await response.json()).toMatchObject({
      result: { protocolVersion, capabilities: { tools: { listChanged: false } } },
    });
  },
);

describe("a request", () => {
  test.each([
    ["/mcp/sandbox/", {}],
    ["//MCP/Sandbox", {}],
    ["/mcp/sandbox", { accept: "*/*" }],
    ["/mcp/sandbox", { accept: "Application/JSON" }],
    ["/mcp/sandbox", { "content-type": "Application/JSON; charset=UTF-8" }],
    ["/mcp/sandbox", { origin: "http://localhost:6274" }],
  ])("to %s with %j is answered in JSON", async (path, headers) => {
    const { key } = await newAgent();
    const response = await rpc(key, LIST, ORIGIN + path, { authorization: `bearer  ${key}`, ...headers });
    expect((await response.json<any>()).result.tools).toHaveLength(Object.keys(CATALOG).length);
  });

  test("from another site's page is refused", async () => {
    const response = await rpc((await newAgent()).key, LIST, "/mcp/sandbox", { origin: "https://other.example" });
    expect(response.status).toBe(403);
  });

  test("for a stream gets none, and a notification gets no body", async () => {
    const { key } = await newAgent();
    for (const method of ["GET", "DELETE"]) {
      const { status, headers } = await http("/mcp/sandbox", { method, headers: { authorization: `Bearer ${key}` } });
      expect([status, headers.get("allow")]).toEqual([405, "POST"]);
    }
    const notified = await rpc(key, { jsonrpc: "2.0", method: "notifications/initialized" });
    expect([notified.status, await notified.text()]).toEqual([202, ""]);
    expect(
      await (await modern(key, "subscriptions/listen", { notifications: { toolsListChanged: true } })).json(),
    ).toHaveProperty("result");
  });
});

function modern(key: string, method: string, params: object = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = { "mcp-protocol-version": "2026-07-28", "mcp-method": method };
  return rpc(key, { ...LIST, method, params: { ...params, _meta } }, "/mcp/sandbox", headers);
}

test("the tool list is private to its key, and keeps to what every client can read", async () => {
  const { result } = await (await modern((await newAgent()).key, "tools/list")).json<any>();
  expect(result.cacheScope).toBe("private");
  expect(JSON.stringify(result.tools)).not.toMatch(
    /"(\$ref|\$schema|anyOf|oneOf|allOf|format|exclusiveMinimum|prefixItems)"/,
  );
  for (const { name, description, inputSchema, annotations } of result.tools) {
    // The public contract fixes two names that are longer.
    expect(name).toMatch(/^(?:[a-z_]{1,21}|get_sens_announcements|create_debicheck_mandate)$/);
    expect(description.length).toBeLessThan(2000);
    for (const property of Object.values(inputSchema.properties)) {
      expect(property, name).toMatchObject({ type: expect.any(String), description: expect.any(String) });
    }
    expect(annotations.destructiveHint).toBe(name === "execute_intent");
  }
  const refund = result.tools.find((tool: any) => tool.name === "initiate_refund");
  expect(refund.inputSchema.required).toEqual(["idempotency_key", "payment_id", "amount_zar", "reason"]);
  expect(refund.annotations.readOnlyHint).toBe(false);
});

test("the list of prompts is private to its key", async () => {
  const { result } = await (await modern((await newAgent()).key, "prompts/list")).json<any>();
  expect([result.cacheScope, result.prompts.length]).toEqual(["private", 3]);
});

test("a call whose headers disagree with its body is not carried out", async () => {
  const agent = await newAgent();
  const input = { idempotency_key: "k", amount_zar: "250", reference: "INV-1" };
  const response = await modern(agent.key, "tools/call", { name: "create_payment", arguments: input });
  expect(await response.json()).toMatchObject({ error: { code: -32020 } });
  expect(await agent.call("list_intents")).toMatchObject({ items: [] });
});

test.each([{}, { resourceSubscriptions: ["file:///a"], promptsListChanged: true }])(
  "listening for %j ends at once",
  async (notifications) => {
    const response = await modern((await newAgent()).key, "subscriptions/listen", { notifications });
    expect(await response.json()).toHaveProperty("result");
  },
);
