import type { IncomingMessage } from "node:http";
import { logBug } from "../../core/privacy/log.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { parseJson } from "../../core/vocabulary/json-body.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { namesInUrl, serveMcp, unreadableBody } from "../mcp/transport.ts";
import type { HttpHandler, HttpHandlerOptions, RequestOptions } from "./api/api.d.cts";
import { type Chunks, readBytes } from "./api/chunks.ts";
import { checkPrincipal, commonToolsets } from "./principal.ts";

const MAX_BODY_BYTES = 1024 * 1024;

export function createHttpHandler({ factory, allowedOrigins = [] }: HttpHandlerOptions): HttpHandler {
  if (typeof factory !== "function") throw new TypeError("factory must be what createServerFactory returns.");

  async function serve(request: Request, chunks: Chunks, principal: RequestOptions["principal"]): Promise<Response> {
    const origin = request.headers.get("origin");
    const isKnown =
      origin === null || allowedOrigins.includes(origin) || (URL.canParse(origin) && isLoopback(new URL(origin)));
    if (!isKnown) return failure(403, "Pages from this origin may not use MCP here.");
    if (!principal) return failure(401, "This needs a valid key.", { "www-authenticate": "Bearer" });
    checkPrincipal(principal);

    const bytes = await readBytes(chunks, MAX_BODY_BYTES);
    if (!bytes) return failure(413, "The body is over 1 MB.");
    const body = parseJson(new TextDecoder().decode(bytes));
    if (body instanceof Refusal) return unreadableBody(body);

    const asked = namesInUrl(new URL(request.url), "toolsets");
    const narrowed = asked ? { ...principal, toolsets: commonToolsets(asked, principal.toolsets) } : principal;
    return serveMcp(request, body.json, () => factory(narrowed));
  }

  return {
    fetch: (request, options) => orFailure(() => serve(request, request.body ?? [], options?.principal)),
    async handle(req, res, options) {
      const response = await orFailure(() => serve(webRequestOf(req), chunksOf(req), options?.principal));
      const bytes = new Uint8Array(await response.arrayBuffer());
      res.writeHead(response.status, Object.fromEntries(response.headers)).end(bytes);
    },
  };
}

function webRequestOf({ method, url = "/", headers }: IncomingMessage): Request {
  // HTTP/2 has pseudo-headers, such as ":path", that a Request refuses.
  const pairs = Object.entries(headers).filter(([name]) => !name.startsWith(":"));
  const address = new URL(url, `http://${headers.host ?? "localhost"}`);
  return new Request(address, { method, headers: pairs.map(([name, value]) => [name, String(value)]) });
}

/** A framework's body parser, such as Express's, may have read the stream already. */
function chunksOf(req: IncomingMessage & { body?: unknown }): Chunks {
  // Leaving the loop early must not close the socket, which has yet to carry the answer.
  if (!req.readableEnded) return req.iterator({ destroyOnReturn: false });
  const { body = "" } = req;
  if (body instanceof Uint8Array) return [body];
  return [new TextEncoder().encode(typeof body === "string" ? body : JSON.stringify(body))];
}

async function orFailure(serve: () => Promise<Response>): Promise<Response> {
  try {
    return await serve();
  } catch (error) {
    logBug("the HTTP handler", error);
    return failure(500, "Internal server error.");
  }
}

function failure(status: number, message: string, headers: Record<string, string> = {}): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code: -32_000, message } }, { status, headers });
}
