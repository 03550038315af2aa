import { expect } from "vitest";
import { advance, http, operatorToken } from "./world.ts";

export const PAYER = { name: "Sipho Dlamini", account_number: "62987654321" };

/** The operator API. `httpStatus` joins the answer's own fields. */
export async function api(
  method: string,
  path: string,
  body?: unknown,
  options: { environment?: string; token?: string } = {},
) {
  const response = await http(`/api/${options.environment ?? "sandbox"}${path}`, {
    method,
    headers: { authorization: `Bearer ${options.token ?? operatorToken}` },
    body: body === undefined ? undefined : JSON.stringify(body),
  });
  return { ...(await response.json<any>()), httpStatus: response.status };
}

async function mustSucceed(method: string, path: string, body?: unknown) {
  const answer = await api(method, path, body);
  expect(answer).toMatchObject({ status: "ok" });
  return answer;
}

export const rail = () => mustSucceed("GET", "/rail");
export const approve = (intentId: string) => mustSucceed("POST", `/intents/${intentId}/approve`);
export const setPolicy = (patch: object) => mustSucceed("PATCH", "/policy", patch);
export const setSwitches = (switches: object) => mustSucceed("PATCH", "/rail/switches", switches);
export const fault = (name: string, times = 1) => mustSucceed("POST", "/rail/faults", { fault: name, times });
export const pay = (paymentId: string, payer = PAYER) =>
  mustSucceed("POST", `/rail/payments/${paymentId}/pay`, { payer });

/** A payment that a web shop took, and whose money has arrived. */
export async function shopPayment(amount_zar = "1000.00", more: object = {}): Promise<string> {
  const { payment_id } = await mustSucceed("POST", "/rail/payments", {
    amount_zar,
    reference: "ORDER-1",
    payer: PAYER,
    ...more,
  });
  await advance(10_000);
  return payment_id;
}

export async function exportText(environment = "sandbox") {
  const response = await http(`/api/${environment}/audit`, { headers: { authorization: `Bearer ${operatorToken}` } });
  return new TextDecoder().decode(await response.arrayBuffer());
}

/** As text, for a search for a few digits, which a hash or a UUID would now and then hold by chance. */
export function withoutHashes(value: unknown) {
  return JSON.stringify(value).replaceAll(/[0-9a-f-]{32,}/g, "");
}

export async function chain(type?: string, environment = "sandbox"): Promise<any[]> {
  const entries = (await exportText(environment))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return entries.filter((entry) => type === undefined || entry.type === type);
}

export function rpc(key: string, body: unknown, path = "/mcp/sandbox", headers: Record<string, string> = {}) {
  return http(path, {
    method: "POST",
    headers: {
      authorization: `Bearer ${key}`,
      accept: "application/json",
      "content-type": "application/json",
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

export class Agent {
  constructor(
    readonly id: string,
    readonly key: string,
    readonly path = "/mcp/sandbox",
  ) {}

  async call(name: string, input?: unknown) {
    const response = await rpc(
      this.key,
      { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } },
      this.path,
    );
    const { result } = await response.json<any>();
    return JSON.parse(result.content[0].text);
  }

  async tools(): Promise<string[]> {
    const response = await rpc(this.key, { jsonrpc: "2.0", id: 1, method: "tools/list" }, this.path);
    return (await response.json<any>()).result.tools.map((tool: any) => tool.name);
  }

  link(amount_zar: unknown = "100.00", more: object = {}) {
    return this.call("create_payment", {
      idempotency_key: crypto.randomUUID(),
      amount_zar,
      reference: "INV-1",
      ...more,
    });
  }

  refund(payment_id: string, amount_zar: unknown = "100.00", more: object = {}) {
    const input = { idempotency_key: crypto.randomUUID(), payment_id, amount_zar, reason: "requested_by_user" };
    return this.call("initiate_refund", { ...input, ...more });
  }

  cancelLink(payment_id: string) {
    return this.call("cancel_payment", { idempotency_key: crypto.randomUUID(), payment_id });
  }

  addPayee(name = "Karoo Packaging", account_number = "62001110001", more: object = {}) {
    return this.call("add_payee", { idempotency_key: crypto.randomUUID(), name, bank: "FNB", account_number, ...more });
  }

  /** The id of a payee who has been proposed, approved and added. */
  async payee(name?: string, account_number?: string, more?: object): Promise<string> {
    return (await this.carryOut(this.addPayee(name, account_number, more))).result.payee_id;
  }

  payout(payee_id: string, amount_zar: unknown = "100.00", reference = "INV-1", more: object = {}) {
    return this.call("create_payout", {
      idempotency_key: crypto.randomUUID(),
      payee_id,
      amount_zar,
      reference,
      ...more,
    });
  }

  run(lines: object[], more: object = {}) {
    return this.call("create_payout_batch", { idempotency_key: crypto.randomUUID(), lines, ...more });
  }

  /** The ID number is synthetic. */
  mandate(more: object = {}) {
    return this.call("create_debicheck_mandate", {
      idempotency_key: crypto.randomUUID(),
      name: "Lerato Molefe",
      id_number: "8001015009087",
      bank: "Capitec",
      account_number: "1234509876",
      reference: "GYM-1",
      instalment_zar: "400",
      collection_day: 25,
      ...more,
    });
  }

  execute(intent_id: string) {
    return this.call("execute_intent", { intent_id });
  }

  get(intent_id: string) {
    return this.call("get_intent", { intent_id });
  }

  check(payment_id: string) {
    return this.call("check_payment_status", { payment_id });
  }

  /** Has a proposal approved, and executes it. */
  async carryOut(proposal: Promise<any>) {
    return this.execute(await approved(proposal));
  }

  async dailyRemaining(): Promise<string> {
    return (await this.call("whoami")).limits.money_out.daily_remaining_zar;
  }
}

export async function approved(proposal: Promise<any>): Promise<string> {
  const proposed = await proposal;
  expect(proposed).toMatchObject({ status: "ok", state: "pending_approval" });
  await approve(proposed.intent_id);
  return proposed.intent_id;
}

export async function newAgent(grant: object = {}) {
  const { id, key } = await mustSucceed("POST", "/keys", { name: "Test agent", access: "execute", ...grant });
  return new Agent(id, key);
}

export function times<Value>(count: number, make: (index: number) => Promise<Value>) {
  return Promise.all(Array.from({ length: count }, (_, index) => make(index)));
}
