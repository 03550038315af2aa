import {
  classifyInboundRequest,
  CLIENT_CAPABILITIES_META_KEY,
  InMemoryTransport,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { CATALOG, type OperationName } from "../core/contract/tools/catalog.ts";
import { marketOperations } from "../core/contract/tools/market.ts";
import type { Operation } from "../core/contract/tools/operation.ts";
import { NOTHING_KNOWN } from "../core/privacy/masking.ts";
import { release } from "../core/privacy/release.ts";
import { parseArguments } from "../core/vocabulary/inputs.ts";
import { createServer, type View } from "../gateway/mcp/server.ts";
import { namedView } from "../gateway/mcp/tools.ts";
import { compactViewOf } from "./agents/compact-view.ts";
import { app } from "./app.ts";
import { warmUpMarket } from "./market/warm-up.ts";
import { warmUpOAuth } from "./oauth/server.ts";
import { warmUpPages } from "./pages/warm-up.tsx";

const OK = { status: "ok", operations: Object.keys(CATALOG) as OperationName[] } as const;
const NOBODY = { name: "warm-up", version: "1" };
const INITIALIZE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: NOBODY };
const ENVELOPE = { _meta: { [PROTOCOL_VERSION_META_KEY]: "2026-07-28", [CLIENT_CAPABILITIES_META_KEY]: {} } };

/**
 * Builds and compiles what would otherwise wait for an isolate's first request. The free plan gives that request
 * 10 ms, and start-up a second. Start-up may not do I/O, draw random values or make a body, so it cannot use `app.fetch`.
 */
export async function warmUp(): Promise<void> {
  // V8 compiles a pattern in full at its second use.
  for (const method of ["GET", "POST", "GET", "POST"]) app.router.match(method, "/");

  const link = { permitted: async () => OK.operations, call: async () => OK, screen: async () => OK };
  await converse(namedView(CATALOG, link), {
    initialize: INITIALIZE,
    "tools/list": {},
    "tools/call": { name: "whoami", arguments: {} },
  });
  await converse(compactViewOf(CATALOG, link), {
    "tools/list": ENVELOPE,
    "tools/call": { name: "search_operations", arguments: { query: "pay a suplier" }, ...ENVELOPE },
  });

  await warmUpMarket();
  for (const { input, output } of Object.values<Operation>(marketOperations)) {
    parseArguments(input, { ticker: "NPN" });
    release(output, {}, NOTHING_KNOWN);
  }
  warmUpOAuth();
  await warmUpPages();
}

async function converse(view: View, requests: Record<string, Record<string, unknown>>): Promise<void> {
  const [client, transport] = InMemoryTransport.createLinkedPair();
  const settings = { info: NOBODY, instructions: "", onBug: OK, isError: () => false };
  // Despite its name, this serves either revision over any transport.
  const server = serveStdio(() => createServer(settings, view), { transport });
  for (const [method, params] of Object.entries(requests)) {
    const body = { jsonrpc: "2.0", id: method, method, params } as const;
    classifyInboundRequest({ httpMethod: "POST", body });
    const reply = new Promise((resolve) => (client.onmessage = resolve));
    await client.send(body);
    await reply;
  }
  await server.close();
}
