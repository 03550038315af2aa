import { type AuthInfo, type McpServer, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { createMcpHandler } from "agents/mcp/server";
import { createParser } from "eventsource-parser";
import { isRecord } from "../../core/vocabulary/inputs.ts";
import type { Refusal } from "../../core/vocabulary/refusal.ts";

const ROUTE = "/mcp";

// The handler is shared, so each request's server factory travels to it as auth information.
function serverOf({ authInfo }: { authInfo?: AuthInfo }): McpServer {
  const createServer = authInfo?.extra?.createServer as () => McpServer;
  return createServer();
}

const handler = createMcpHandler(serverOf, {
  route: ROUTE,
  // The host applies its own rule for origins, before it authenticates.
  allowedOriginHostnames: "*",
  corsOptions: false,
});

/**
 * Serves one MCP request of any protocol revision, however loosely its headers were written.
 * It resolves only once every tool has answered, so the host can still replace the response.
 */
export async function serveMcp(
  request: Request,
  parsedBody: unknown,
  createServer: () => McpServer,
): Promise<Response> {
  const authInfo = { token: "", clientId: "", scopes: [], extra: { createServer } };
  const response = await handler.fetch(tidied(request), { authInfo, parsedBody: withoutNullFields(parsedBody) });

  if (response.status === 405) response.headers.set("allow", "POST");
  if (response.headers.get("content-type")?.startsWith("text/event-stream") !== true) return response;
  const events = await response.text();
  if (/text\/event-stream/i.test(request.headers.get("accept") ?? "")) return new Response(events, response);
  const json = new Response(eventsToJson(events, Array.isArray(parsedBody)), response);
  json.headers.set("content-type", "application/json");
  return json;
}

function tidied(request: Request): Request {
  const headers = new Headers(request.headers);
  headers.set("accept", "application/json, text/event-stream");
  headers.set("content-type", "application/json");
  const url = new URL(ROUTE, request.url);
  // A Request that was made in code has no Host header.
  if (!headers.has("host")) headers.set("host", url.host);
  return new Request(url, { method: request.method, headers });
}

export function unreadableBody(refusal: Refusal): Response {
  const error = { code: ProtocolErrorCode.ParseError, message: refusal.message, data: refusal.toResult() };
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 400 });
}

/** The names in a URL's parameter, such as `?toolsets=a,b`. Undefined where it gives none. */
export function namesInUrl(url: URL, parameter: string): string[] | undefined {
  const lists = [...url.searchParams].filter(([name]) => name.toLowerCase() === parameter);
  const names = lists.flatMap(([, list]) => list.toLowerCase().match(/[^\s,/]+/g) ?? []);
  return names.length > 0 ? names : undefined;
}

/** Some clients send null for `params`, `arguments` or `cursor`, where the SDK takes only their absence. */
function withoutNullFields(message: unknown): unknown {
  if (!isRecord(message)) return message;
  const { params, ...rest } = message;
  if (!isRecord(params)) return params === null ? rest : message;
  return { ...rest, params: Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null)) };
}

/** The 2025 revisions are answered as an event stream, with one event for each reply. */
function eventsToJson(events: string, isBatch: boolean): string | undefined {
  const replies: string[] = [];
  createParser({ onEvent: ({ data }) => replies.push(data) }).feed(events);
  return isBatch ? `[${replies.join(",")}]` : replies.at(-1);
}
