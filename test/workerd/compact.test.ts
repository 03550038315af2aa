import { describe, expect, test, vi } from "vitest";
import { CATALOG } from "../../core/contract/tools/catalog.ts";
import { TIERS } from "../../core/values/access.ts";
import { newAgentKey } from "../../core/values/credentials.ts";
import { Ledger } from "../../durable-objects/ledger/ledger.ts";
import { Agent, api, approve, chain, exportText, newAgent, rail, rpc, setPolicy } from "./support/actors.ts";
import { useFreshWorld } from "./support/world.ts";

useFreshWorld();

const COMPACT = "/mcp/sandbox?tools=compact";
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const READ_TOOLS = ["whoami", "search_operations", "describe_operation", "run_read"];
const LINK = { idempotency_key: "k", amount_zar: "250", reference: "INV-1" };

const compactOf = ({ id, key }: Agent, more = "") => new Agent(id, key, COMPACT + more);
const compactAgent = async (grant?: object) => compactOf(await newAgent(grant));
const callOf = (name: string, input?: unknown) => ({
  ...LIST,
  method: "tools/call",
  params: { name, arguments: input },
});
const found = async (agent: Agent, input: object) =>
  (await agent.call("search_operations", input)).items.map((item: any) => item.operation);

test.each([
  ["read", READ_TOOLS],
  ["propose", [...READ_TOOLS, "run_create", "run_update"]],
  ["execute", [...READ_TOOLS, "run_create", "run_update", "run_destructive"]],
])("a key with %s access sees its own runners, and whoami agrees", async (access, tools) => {
  const named = await newAgent({ access });
  expect(await compactOf(named).tools()).toEqual(tools);
  expect(await compactOf(named).call("whoami")).toEqual({
    ...(await named.call("whoami")),
    tools,
    operations: await named.tools(),
  });
});

test("the compact list is at most 5 kB and honestly marked, and the named list is under 42 kB", async () => {
  const { key } = await newAgent();
  const text = await (await rpc(key, LIST, COMPACT)).text();
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(5000);
  for (const { name, annotations, inputSchema } of JSON.parse(text).result.tools) {
    expect([annotations.readOnlyHint, annotations.destructiveHint]).toEqual([
      READ_TOOLS.includes(name),
      name === "run_destructive",
    ]);
    for (const property of Object.values(inputSchema.properties)) expect(property).toHaveProperty("type");
  }
  expect((await (await rpc(key, LIST)).arrayBuffer()).byteLength).toBeLessThan(42_000);
});

test("a named tool that asks a market source says that it reaches outside", async () => {
  const { tools } = (await (await rpc((await newAgent()).key, LIST)).json<any>()).result;
  const hintOf = (name: string) => tools.find((tool: any) => tool.name === name).annotations.openWorldHint;
  expect(["get_quote", "get_sens_announcements", "list_intents"].map(hintOf)).toEqual([true, true, false]);
});

test("both views share one store", async () => {
  const named = await newAgent();
  const agent = compactOf(named);
  const { intent_id } = await agent.call("run_create", { operation: "create_payment", input: LINK });
  expect(await named.call("create_payment", LINK)).toMatchObject({ intent_id, replayed: true });
  await approve(intent_id);
  const input = JSON.stringify({ intent_id });
  expect(await agent.call("run_destructive", { operation: " Execute intent", input })).toMatchObject({
    state: "executed",
  });
  expect(await named.execute(intent_id)).toMatchObject({ replayed: true });
  expect((await rail()).payments).toMatchObject([{ amount_zar: "250.00" }]);
});

describe("a runner", () => {
  test("refuses every operation of another tier, and no other", async () => {
    await setPolicy({ per_key: { calls_per_minute: 1000 } });
    const agent = await compactAgent();
    for (const [operation, { tier }] of Object.entries(CATALOG)) {
      for (const runner of TIERS) {
        const { code } = await agent.call(`run_${runner}`, { operation, input: { idempotency_key: "k", unknown: 1 } });
        expect(code, `${runner} ${operation}`).toBe(runner === tier ? "INVALID_ARGUMENT" : "NOT_PERMITTED");
      }
    }
  });

  test("that refuses a tier changes nothing, and the chain has the refusal", async () => {
    const agent = await compactAgent();
    const refused = await agent.call("run_read", { operation: "create_payment", input: LINK });
    expect(refused).toMatchObject({ status: "refused", next_step: expect.stringContaining("run_create") });
    expect(await chain("refusal")).toMatchObject([
      { ...refused.receipt, actor: `agent:${agent.id}`, code: "NOT_PERMITTED", operation: "create_payment" },
    ]);
    expect(await agent.call("run_read", { operation: "list_intents" })).toMatchObject({ items: [] });
  });

  test("that the key does not list is a coded refusal", async () => {
    const reader = await compactAgent({ access: "read" });
    expect(await reader.call("run_create", { operation: "create_payment", input: LINK })).toMatchObject({
      code: "NOT_PERMITTED",
    });
  });

  test.each([
    [{}, "INVALID_ARGUMENT", "operation"],
    [{ operation: "create_payment", amount_zar: "1" }, "INVALID_ARGUMENT", "amount_zar"],
    [{ operation: "create_payment", input: "{" }, "INVALID_ARGUMENT", "input"],
    [{ operation: "constructor" }, "NOT_FOUND", "operation"],
    [{ operation: "pay 62001234567" }, "NOT_FOUND", "operation"],
    [
      {
        operation: "create_payment",
        input: '{"idempotency_key":"k","reference":"A","amount_zar":19.9999999999999999}',
      },
      "INVALID_ARGUMENT",
      "amount_zar",
    ],
  ])("refuses %j, and records no text of the caller's", async (input, code, field) => {
    expect(await (await compactAgent()).call("run_create", input)).toMatchObject({ code, field });
    expect(await chain("refusal")).toMatchObject([{ code }]);
    expect(await exportText()).not.toContain("62001234567");
  });
});

test("searches and refusals count towards the rate limit", async () => {
  await setPolicy({ per_key: { calls_per_minute: 2 } });
  const agent = await compactAgent();
  const calls = () => [agent.call("search_operations"), agent.call("run_read", { operation: "execute_intent" })];
  expect(await Promise.all(calls())).toMatchObject([{ status: "ok" }, { code: "NOT_PERMITTED" }]);
  const limited = { code: "RATE_LIMITED", next_step: expect.stringContaining("retry_at") };
  expect(await Promise.all(calls())).toMatchObject([limited, limited]);
});

describe("search", () => {
  test("finds operations from everyday words", async () => {
    const agent = await compactAgent();
    for (const [query, operation] of [
      ["give a customer their money back", "initiate_refund"],
      ["refnud", "initiate_refund"],
      ["transactons", "list_transactions"],
      ["bill a client", "create_payment"],
      ["make a payment link", "create_payment"],
      ["has the customer paid?", "check_payment_status"],
      ["this week's sales", "list_transactions"],
      ["what is waiting for approval", "list_intents"],
      ["has anyone tampered with the log", "verify_audit_log"],
      ["what am I allowed to do", "whoami"],
      ["what is Naspers trading at", "get_quote"],
      ["is the JSE open", "get_market_status"],
      ["rand dollar exchange rate", "get_rates"],
      ["cancelPayment", "cancel_payment"],
      ["pay a supplier", "create_payout"],
      ["send money to someone", "create_payout"],
      ["do an EFT", "create_payout"],
      ["pay the staff their wages", "create_payout_batch"],
      ["run payroll", "create_payout_batch"],
      ["pay all these invoices at once", "create_payout_batch"],
      ["add a new beneficiary", "add_payee"],
      ["supplier changed their bank details", "add_payee"],
      ["who can we pay", "list_payees"],
      ["stop paying this vendor", "disable_payee"],
      ["how much money do we have", "get_balance"],
      ["did the payout go through", "get_intent"],
      ["set up a debit order", "create_debicheck_mandate"],
      ["charge a member every month", "create_debicheck_mandate"],
      ["direct debit", "create_debicheck_mandate"],
      ["cancel a debit order", "cancel_mandate"],
      ["has the customer accepted the debit order", "list_mandates"],
    ]) {
      expect.soft((await found(agent, { query })).slice(0, 3), query).toContain(operation);
    }
  });

  test("finds every operation by its title, and each has keywords of its own", async () => {
    await setPolicy({ per_key: { calls_per_minute: 1000 } });
    const agent = await compactAgent();
    for (const [operation, { title, keywords }] of Object.entries(CATALOG)) {
      expect(keywords, operation).toBeTruthy();
      expect(await found(agent, { query: title, limit: 3 }), title).toContain(operation);
    }
  });

  test("filters by toolset and tier, pages, and says what exists when nothing matches", async () => {
    const agent = await compactAgent();
    const wanted = Object.entries(CATALOG).filter(([, { toolset, tier }]) => toolset === "payments" && tier === "read");
    expect(await found(agent, { toolset: "Payments", tier: "read", query: null })).toEqual(
      wanted.map(([name]) => name),
    );

    const first = await agent.call("search_operations", { limit: 5 });
    const rest = await found(agent, { limit: 100, cursor: first.next_cursor });
    expect([...first.items.map((item: any) => item.operation), ...rest]).toEqual(Object.keys(CATALOG));
    expect(await agent.call("search_operations", { query: "zzzz" })).toMatchObject({
      items: [],
      toolsets: expect.arrayContaining(["payments"]),
    });
  });
});

test("search and describe show only what the key may use, as the named tools describe it", async () => {
  const { id, key } = await newAgent({ access: "read", toolsets: ["payments", "audit"] });
  const { tools } = (await (await rpc(key, LIST, "/mcp/sandbox?toolsets=payments")).json<any>()).result;
  const agent = compactOf(new Agent(id, key), "&toolsets=payments,market");
  expect(await found(agent, {})).toEqual(tools.map((tool: any) => tool.name));
  expect(await found(agent, { query: "initiate_refund" })).not.toContain("initiate_refund");
  for (const operation of Object.keys(CATALOG)) {
    const tool = tools.find((each: any) => each.name === operation);
    expect(await agent.call("describe_operation", { operation })).toMatchObject(
      tool
        ? { tool: "run_read", description: tool.description, input_schema: tool.inputSchema }
        : { code: "NOT_PERMITTED" },
    );
  }
});

test("a misspelt view is refused, and a named tool is unknown in the compact one", async () => {
  const { key } = await newAgent();
  expect(await (await rpc(key, LIST, "/mcp/sandbox?tools=compcat")).json()).toMatchObject({ field: "tools" });
  expect(await (await rpc(key, callOf("create_payment", LINK), "/mcp/sandbox?Tools=Compact")).json()).toMatchObject({
    error: { code: -32602, message: expect.stringContaining("run_create") },
  });
});

const REQUESTS: [string, unknown][] = [
  ["/mcp/sandbox", LIST],
  ["/mcp/sandbox", callOf("create_payment", LINK)],
  ["/mcp/sandbox", callOf("no_such_tool")],
  ["/mcp/sandbox", { ...callOf("whoami"), params: 7 }],
  ["/mcp/sandbox", "{"],
  ["/mcp/sandbox?tools=other", LIST],
  [COMPACT, LIST],
  [COMPACT, callOf("whoami")],
  [COMPACT, callOf("search_operations", { query: "refund" })],
  [COMPACT, callOf("describe_operation", { operation: "create_payment" })],
  [COMPACT, callOf("run_create", { operation: "create_payment", input: LINK })],
  [COMPACT, callOf("run_read", { operation: "create_payment", input: LINK })],
];

test("each request makes one round trip to the Ledger", async () => {
  const { key } = await newAgent();
  const spies = (["admit", "call", "screen"] as const).map((method) => vi.spyOn(Ledger.prototype, method));
  for (const [path, body] of REQUESTS) {
    vi.clearAllMocks();
    await (await rpc(key, body, path)).text();
    expect(
      spies.flatMap((spy) => spy.mock.calls as unknown[]),
      JSON.stringify(body),
    ).toHaveLength(1);
  }
});

test("each request with a wrong or revoked key gets 401, streamed or not, and writes nothing", async () => {
  const revoked = await newAgent();
  await api("DELETE", `/keys/${revoked.id}`);
  const before = await exportText();
  for (const key of [revoked.key, newAgentKey("sandbox")]) {
    for (const [path, body] of REQUESTS) {
      for (const accept of ["application/json", "application/json, text/event-stream"]) {
        expect((await rpc(key, body, path, { accept })).status, JSON.stringify(body)).toBe(401);
      }
    }
  }
  expect(await exportText()).toBe(before);
});
