import { expect, test, vi } from "vitest";
import { CATALOG } from "../../core/contract/tools/catalog.ts";
import { api, newAgent, rpc } from "./support/actors.ts";
import { useFreshWorld } from "./support/world.ts";

useFreshWorld();

const ALL = ["chase_overdue", "pay_bills", "close_month"];
const ask = async (key: string, method: string, params = {}, query = "") =>
  (await rpc(key, { jsonrpc: "2.0", id: 1, method, params }, `/mcp/sandbox${query}`)).json<any>();
const names = async (key: string, query?: string): Promise<string[]> =>
  (await ask(key, "prompts/list", {}, query)).result.prompts.map(({ name }: any) => name);
const textOf = async (key: string, name: string, input?: object, query?: string): Promise<string> =>
  (await ask(key, "prompts/get", { name, arguments: input }, query)).result.messages[0].content.text;

test.each([
  [{}, "", ALL],
  [{}, "?tools=compact", ALL],
  [{}, "?toolsets=books,market", ["close_month"]],
  [{ access: "read" }, "", ["chase_overdue", "close_month"]],
  [{ access: "propose", toolsets: ["payouts"] }, "", ["pay_bills"]],
  [{ toolsets: ["invoices"] }, "", ["chase_overdue"]],
  [{ toolsets: ["payments"] }, "?toolsets=books", []],
])("a key with %j at %j is offered %j, which name only what it may use", async (grant, query, offered) => {
  const { key } = await newAgent(grant);
  expect(await names(key, query)).toEqual(offered);
  const { tools } = (await ask(key, "tools/list", {}, query.replace("?tools=compact", ""))).result;
  const lacking = Object.keys(CATALOG).filter((name) => !tools.some((tool: any) => tool.name === name));
  for (const name of ALL) {
    const { result, error } = await ask(key, "prompts/get", { name }, query);
    expect(error?.code).toBe(offered.includes(name as never) ? undefined : -32602);
    expect(lacking.filter((tool) => JSON.stringify(result ?? "").includes(tool))).toEqual([]);
  }
});

test("the month is the last one in South Africa, or the one that is named", async () => {
  vi.setSystemTime("2039-12-31T22:30:00Z");
  const { key } = await newAgent();
  expect(await textOf(key, "close_month", { month: "" })).toContain("from 2039-12-01 to 2039-12-31");
  expect(await textOf(key, "close_month", { month: "2036-02" })).toContain("from 2036-02-01 to 2036-02-29");
  const { error } = await ask(key, "prompts/get", { name: "close_month", arguments: { month: "March" } });
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining("YYYY-MM") });
});

test("only with compact tools does a prompt say how to reach an operation", async () => {
  const { key } = await newAgent();
  expect(await textOf(key, "pay_bills", {}, "?tools=compact")).toContain("describe_operation");
  expect(await textOf(key, "pay_bills")).not.toContain("describe_operation");
});

test("a revoked key gets none", async () => {
  const { key, id } = await newAgent();
  await api("DELETE", `/keys/${id}`);
  expect((await rpc(key, { jsonrpc: "2.0", id: 1, method: "prompts/list" })).status).toBe(401);
});
