import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import * as z from "zod";
import { CATALOG, type OperationName, type OutputOf } from "../../core/contract/tools/catalog.ts";
import type { ToolKindName } from "../../core/vocabulary/intent.ts";
import { refusalResult, type RefusalResult } from "../../core/vocabulary/refusal.ts";
import { expectThat } from "./expectations.ts";

const textResult = z.object({ content: z.tuple([z.object({ text: z.string() })]) });

/** A script in an agent's place, on the official MCP client. */
export class Agent {
  private constructor(private readonly client: Client) {}

  static async connect(mcpUrl: string, credential: string): Promise<Agent> {
    const client = new Client({ name: "randgate-demo", version: "1" }, { versionNegotiation: { mode: "auto" } });
    const requestInit = { headers: { authorization: `Bearer ${credential}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
    return new Agent(client);
  }

  close(): Promise<void> {
    return this.client.close();
  }

  /** A tool call that must succeed. */
  async call<Name extends OperationName>(name: Name, input: object = {}): Promise<OutputOf<Name>> {
    const result = await this.#callTool(name, input);
    const parsed = CATALOG[name].output.safeParse(result);
    expectThat(parsed.success, `${name} to succeed, but it answered ${JSON.stringify(result)}`);
    return parsed.data as OutputOf<Name>;
  }

  /** A new request, which must then wait for a person. */
  async propose(name: ToolKindName, input: object): Promise<OutputOf<ToolKindName>> {
    const intent = await this.call(name, { idempotency_key: crypto.randomUUID(), ...input });
    expectThat(intent.state === "pending_approval", `${name} to wait for approval, but it is ${intent.state}`);
    return intent;
  }

  /** A tool call that must be refused with this code. */
  async refused(code: RefusalResult["code"], name: OperationName, input: object): Promise<void> {
    const result = await this.#callTool(name, input);
    expectThat(
      refusalResult.safeParse(result).data?.code === code,
      `${code}, but ${name} answered ${JSON.stringify(result)}`,
    );
  }

  async #callTool(name: string, input: object): Promise<unknown> {
    const result = textResult.parse(await this.client.callTool({ name, arguments: { ...input } }));
    return JSON.parse(result.content[0].text);
  }
}
