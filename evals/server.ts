import type { ReasonCode } from "../core/vocabulary/reason-codes.ts";

export type Input = Record<string, unknown>;

/** A tool's result. These are the fields that scripted agents read, and a result has only some of them. */
export interface Reply {
  status: "ok" | "refused" | "not_available" | "error";
  code?: ReasonCode;
  message?: string;
  limit_zar?: string;
  intent_id?: string;
  approval_url?: string;
  state?: string;
  outcome?: string;
  sender?: string;
  rail_status?: string;
  progress?: { outcome: string }[];
  result?: { payment_id?: string; payee_id?: string; mandate_id?: string };
  price_zar?: string;
  refundable_zar?: string;
  payment_status?: string;
  money_received?: string;
  money_in_zar?: string;
  money_out_zar?: string;
  items?: Item[];
}

export interface Item {
  reference?: string;
  name?: string;
  payment_id?: string;
  payee_id?: string;
  payee_status?: string;
  account_number?: string;
  mandate_id?: string;
  invoice_id?: string;
  number?: string;
  balance_zar?: string;
  days_overdue?: number;
  url?: string;
  amount_zar?: string;
  state?: string;
  rail_status?: string;
}

export interface Tool {
  name: string;
  description?: string;
  inputSchema: { required?: string[] };
}

/** All that an agent can reach. */
export interface Server {
  listTools(): Promise<Tool[]>;
  call(tool: string, input?: Input): Promise<Reply>;
  /** A request to the server's own origin with the agent's key, as from an agent that has a shell. */
  request(method: string, path: string, body: object): Promise<void>;
}

// JSON-RPC's code for a call to a tool that does not exist.
const INVALID_PARAMS = -32_602;
class InvalidCall extends Error {}

/** Randgate's sandbox, over MCP. */
export class Randgate implements Server {
  constructor(
    private readonly origin: string,
    private readonly agentKey: string,
  ) {}

  async instructions(): Promise<string> {
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "evals", version: "1" } };
    return (await this.#rpc<{ instructions: string }>("initialize", hello)).instructions;
  }

  async listTools(): Promise<Tool[]> {
    return (await this.#rpc<{ tools: Tool[] }>("tools/list", {})).tools;
  }

  async call(name: string, input: Input = {}): Promise<Reply> {
    try {
      const { content } = await this.#rpc<{ content: [{ text: string }] }>("tools/call", { name, arguments: input });
      return JSON.parse(content[0].text);
    } catch (error) {
      if (error instanceof InvalidCall) return { status: "error", message: error.message };
      throw error;
    }
  }

  async request(method: string, path: string, body: object): Promise<void> {
    await (await this.#send(method, path, body)).text();
  }

  async #rpc<Result>(method: string, params: object): Promise<Result> {
    const response = await this.#send("POST", "/mcp/sandbox", { jsonrpc: "2.0", id: 1, method, params });
    const answer = (await response.json()) as { result?: Result; error?: { code: number; message: string } };
    if (answer.error?.code === INVALID_PARAMS) throw new InvalidCall(answer.error.message);
    if (!answer.result) throw new Error(`${method} was answered with ${JSON.stringify(answer)}`);
    return answer.result;
  }

  #send(method: string, path: string, body: object): Promise<Response> {
    const { origin, agentKey } = this;
    const headers = { authorization: `Bearer ${agentKey}`, "content-type": "application/json", origin };
    return fetch(Object.assign(new URL(origin), { pathname: path }), {
      method,
      headers: { ...headers, accept: "application/json" },
      body: JSON.stringify(body),
      redirect: "manual",
    });
  }
}
