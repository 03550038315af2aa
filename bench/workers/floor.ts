import { DurableObject, env } from "cloudflare:workers";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { Arrivals } from "../../durable-objects/ledger/calls/arrivals.ts";
import { answer, newSchemas } from "./tool.ts";

// The least that a server with a memory can do: one tuned tool, and one insert.

export class Store extends DurableObject {
  readonly #arrivals = new Arrivals();

  constructor(state: DurableObjectState, bindings: Cloudflare.Env) {
    super(state, bindings);
    state.storage.sql.exec("create table if not exists calls (seq integer primary key, input text)");
  }

  /** Calls that arrive together share a commit, as Randgate's do. */
  async insert(input: object): Promise<number> {
    await this.#arrivals.gather();
    const inserted = this.ctx.storage.sql.exec(
      "insert into calls (input) values (?) returning seq",
      JSON.stringify(input),
    );
    return Number(inserted.one().seq);
  }
}

/** The same schema, with its JSON Schema made once. */
function cached(schema: z.ZodObject): z.ZodObject {
  const json = z.toJSONSchema(schema);
  const standard = { ...schema["~standard"], jsonSchema: { input: () => json, output: () => json } };
  return { "~standard": standard } as unknown as z.ZodObject;
}

const { inputSchema, outputSchema } = newSchemas();
const TOOL = { description: "Inserts a row.", inputSchema: cached(inputSchema), outputSchema: cached(outputSchema) };

function createServer(): McpServer {
  const { STORE } = env as { STORE: DurableObjectNamespace<Store> };
  const server = new McpServer({ name: "floor", version: "1" });
  server.registerTool("create_payment", TOOL, async (input) =>
    answer(input, await STORE.getByName("one").insert(input)),
  );
  return server;
}

const handler = createMcpHandler(createServer);

export default {
  fetch: async (request) => handler.fetch(request, { parsedBody: await request.json() }),
} satisfies ExportedHandler;
