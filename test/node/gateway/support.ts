import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { vi } from "vitest";
import {
  buildCatalog,
  createHttpHandler,
  createServerFactory,
  type Dispatch,
  type GatewayOptions,
  type Principal,
} from "../../../gateway/library/index.ts";

export const TRUSTED: Principal = { environment: "sandbox", access: "write", destructive_allowed: true, key_id: "k1" };
export const TEXT = { type: "string" };

export const objectOf = (properties: object, required: string[] = []) => ({ type: "object", properties, required });
export const json = (schema: object) => ({ content: { "application/json": { schema } } });

/** A synthetic specification, from operations by "METHOD /path". */
export function specOf(operations: Record<string, object>, more: object = {}) {
  const paths: Record<string, object> = {};
  for (const [route, operation] of Object.entries(operations)) {
    const [method = "", path = ""] = route.split(" ");
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  }
  return { openapi: "3.1.0", info: { title: "Shop", version: "1" }, paths, ...more };
}

const note = objectOf({ text: TEXT, stars: { type: "integer", minimum: 1 } }, ["text"]);
const refund = objectOf({ amount: { type: "integer" }, callback_url: TEXT }, ["amount"]);

export const SHOP = buildCatalog(
  specOf({
    "GET /notes": {
      operationId: "listNotes",
      parameters: [{ name: "page", in: "query", schema: { type: "integer" } }],
    },
    "POST /notes": { operationId: "addNote", requestBody: { required: true, ...json(note) } },
    "GET /notes/{id}": { operationId: "getNote" },
    "PUT /notes/{id}": { operationId: "editNote", requestBody: json(note) },
    "GET /notes/export": { operationId: "exportNotes" },
    "POST /refunds": { operationId: "createRefund", tags: ["Money Out"], requestBody: json(refund) },
  }),
);

/** The official client, joined to a gateway through its `fetch`. */
export async function gatewayOver(options: Partial<GatewayOptions> = {}, who: Partial<Principal> = {}, query = "") {
  const dispatch = vi.fn<Dispatch>(options.dispatch ?? (() => ({ status: 200, body: { done: true } })));
  const handler = createHttpHandler({ factory: createServerFactory({ catalog: SHOP, ...options, dispatch }) });
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`http://localhost/any/path${query}`), {
      fetch: (url, init) => handler.fetch(new Request(url, init), { principal: { ...TRUSTED, ...who } }),
    }),
  );
  const content = async (name: string, input: Record<string, unknown> = {}): Promise<any[]> =>
    (await client.callTool({ name, arguments: input })).content;
  return {
    dispatch,
    content,
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: async (name: string, input: Record<string, unknown> = {}) => JSON.parse((await content(name, input))[0].text),
  };
}
