import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { RequestListener, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { readConnection } from "../../cli/bridge/connection.ts";
import { newAgentKey, newOperatorToken } from "../../core/values/credentials.ts";
import { RANDGATE } from "./support/command.ts";
import { serveOnLoopback } from "./support/loopback.ts";
import { type Server, startServer } from "./support/server.ts";

const INFO = { name: "test", version: "1" };
const KEY = newAgentKey("sandbox");
const LINK = { idempotency_key: "k", amount_zar: "250", reference: "INV-1" };
const callLine = (id: number, input = JSON.stringify(LINK)) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"create_payment","arguments":${input}}}\n`;

/** Gives the bridge all of its input, and checks what must hold of any output. */
async function bridge(url: string, key: string, input = "", args: string[] = []) {
  const env = { RANDGATE_BASE_URL: url, RANDGATE_AGENT_KEY: key };
  const child = spawn(process.execPath, [RANDGATE, "bridge", ...args], { env });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect(stdout + stderr).not.toContain((key || KEY).slice(-20));
  const replies = (stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line));
  for (const reply of replies) expect(reply.jsonrpc).toBe("2.0");
  return { code, replies, warnings: stderr.match(/.+/g) ?? [] };
}

const failedWith = (message: RegExp) => ({ code: 2, warnings: [expect.stringMatching(message)] });

describe("against Randgate", () => {
  let server: Server;
  beforeAll(async () => {
    server = await startServer();
  });
  const command = (...args: string[]) => ({
    command: process.execPath,
    args: [RANDGATE, "bridge", ...args],
    env: { RANDGATE_BASE_URL: server.url, RANDGATE_AGENT_KEY: server.agentKey },
  });

  test("an old client proposes, and a new one executes through the compact tools", async () => {
    const old = new LegacyClient(INFO);
    const modern = new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    for (const client of [old, modern]) onTestFinished(() => client.close());
    await old.connect(new LegacyTransport(command("--toolsets", "payments")));
    await modern.connect(new StdioClientTransport(command("--compact")));
    expect((await old.listTools()).tools.map(({ name }) => name)).not.toContain("list_audit_events");
    expect((await modern.listTools()).tools).toHaveLength(7);
    expect((await old.listPrompts()).prompts).toEqual([]);
    expect(JSON.stringify(await modern.getPrompt({ name: "chase_overdue" }))).toMatch(/list_invoices.*run_ tool/);

    const { intent_id }: any = (await old.callTool({ name: "create_payment", arguments: LINK })).structuredContent;
    await server.approve(intent_id);
    await modern.callTool({
      name: "run_destructive",
      arguments: { operation: "execute_intent", input: { intent_id } },
    });
    expect((await server.rail()).payments).toMatchObject([{ amount_zar: "250.00" }]);
  });

  test("bad lines are answered, and an amount reaches the server as it was written", async () => {
    const input = callLine(1, '{"idempotency_key":"b","reference":"B","amount_zar":19.9999999999999999}');
    const { code, replies } = await bridge(`"${server.mcpUrl}/"`, server.agentKey, `oops\r\n\n{}\n${input.trim()}`);
    expect(replies).toMatchObject([{ error: { code: -32700 } }, { error: { code: -32600 } }, { id: 1 }]);
    expect(replies[2].result.content[0].text).toContain('"field":"amount_zar"');
    expect(code).toBe(0);
  });

  test("run by hand, it checks the key", async () => {
    expect(await bridge(server.url, server.agentKey)).toMatchObject({
      code: 0,
      warnings: [expect.stringContaining("accepts the key")],
    });
    expect(await bridge(server.url, KEY)).toMatchObject(failedWith(/refused RANDGATE_AGENT_KEY/));
  });

  test("a wrong key or path is explained once, and each request is still answered", async () => {
    const input = callLine(1) + callLine(2);
    const wrongKey = await bridge(server.url, KEY, input);
    expect(wrongKey).toMatchObject({ ...failedWith(/HTTP 401/), replies: [{ error: {} }, { error: {} }] });
    expect(await bridge(`${server.url}/other`, KEY, input)).toMatchObject(failedWith(/Check RANDGATE_BASE_URL/));
  });
});

test.each([
  [/KEY is not set/, "", "", []],
  [/is the operator token/, "", newOperatorToken(), []],
  [/takes no query/, "/mcp/sandbox?toolsets=audit", KEY, []],
  [/is a sandbox key/, "/mcp/production", KEY, []],
  [/--toolsets takes/, "", KEY, ["--toolsets", "paymnets"]],
  [/unknown option/, "", KEY, [`--key=${KEY}`]],
])("wrong settings get one line, and nothing is sent: %s", async (message, path, key, args) => {
  const listener = vi.fn<RequestListener>((_, response) => response.end());
  const url = (await serveOnLoopback(listener)) + path;
  expect(await bridge(url, key, callLine(1), args)).toMatchObject({ ...failedWith(message), replies: [] });
  expect(listener).not.toHaveBeenCalled();
});

// Only read, never connected to.
test.each([
  ["http://randgate.invalid", /must use https/],
  ["http://localhost.invalid", /must use https/],
  [KEY, /^RANDGATE_BASE_URL is not an http(?!.*rg_)/],
])("the address %# is refused", (RANDGATE_BASE_URL, message) => {
  expect(() => readConnection({ RANDGATE_BASE_URL, RANDGATE_AGENT_KEY: KEY }, {})).toThrow(message);
});

test.each<[string, (response: ServerResponse) => void, RegExp]>([
  ["a dropped connection", (response) => response.destroy(), /may or may not/],
  ["a proxy's error", (response) => response.writeHead(503).end("<html>"), /may or may not/],
  ["an empty stream", (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(), /may or/],
  ["a redirect", (response) => response.writeHead(307, { location: "/again" }).end(), /redirects/],
])("after %s a write is not sent again", async (_, answer, message) => {
  const paths: unknown[] = [];
  const url = await serveOnLoopback((request, response) => {
    paths.push(request.url);
    request.resume().on("end", () => answer(response));
  });
  const { replies } = await bridge(url, newAgentKey("production"), callLine(1));
  expect(replies).toMatchObject([{ id: 1, error: { message: expect.stringMatching(message) } }]);
  expect(paths).toEqual(["/mcp/production"]);
});

test("a slow call holds up no other, and a key that the server echoes is not printed", async () => {
  const held: (() => void)[] = [];
  const url = await serveOnLoopback((request, response) => {
    void text(request).then((body) => {
      const reply = { jsonrpc: "2.0", id: JSON.parse(body).id, result: { echo: request.headers.authorization } };
      held.push(() => response.end(JSON.stringify(reply)));
      if (held.length === 2) for (const release of held) release();
    });
  });
  const echoed = { result: { echo: "Bearer [secret]" } };
  expect((await bridge(url, KEY, callLine(1) + callLine(2))).replies).toMatchObject([echoed, echoed]);
});
