import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Agent } from "../../cli/demo/agent.ts";
import { dayFromToday, statementFile } from "../../cli/demo/bakery.ts";
import { closeTheBooks } from "../../cli/demo/books.ts";
import { Stage } from "../../cli/demo/stage.ts";
import { OperatorClient } from "../../cli/client/operator-client.ts";
import { connect } from "../node/support/agent.ts";
import { RANDGATE, randgate, scratchFolder, Script } from "../node/support/command.ts";
import { startServer } from "../node/support/server.ts";

const SAMPLE = ["dev", "--sample", "--port", "0"];

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .map((file) => [file, readFileSync(file, "base64")]);
}

async function expectTheSample(mcpUrl: string, agentKey: string) {
  const agent = await connect({ mcpUrl, agentKey });
  const { items, totals } = await agent.call("list_invoices");
  expect([items.length, totals.balance_zar]).toEqual([5, "6380.00"]);
  const waiting = (await agent.call("list_intents", { outcome: "awaiting_approval" })).items;
  expect(waiting.map((each: any) => each.operation)).toEqual(["create_invoices", "add_payee", "create_payout"]);
  expect((await agent.call("list_intents", { search: "MY-OWN" })).items).toEqual([]);
}

test("--sample is the same each time, and leaves the folder's own data alone", { timeout: 400_000 }, async () => {
  const own = await startServer();
  await (await connect(own)).call("create_payment", { idempotency_key: "own", amount_zar: "10", reference: "MY-OWN" });
  await own.script.stop();
  const [before, TMPDIR] = [filesIn(own.state), scratchFolder()];
  const place = { cwd: own.state, env: { TMPDIR } };

  const first = new Script(RANDGATE, SAMPLE, place);
  await first.printed(/invented[^]*Ctrl\+C/);
  const mcpUrl = await first.printed(/(?<=MCP URL +)\S+/);
  await expectTheSample(mcpUrl, await first.printed(/(?<=Sandbox key +)\S+/));
  const signedIn = await fetch(await first.printed(/http\S+sign-in\S+/), { redirect: "manual" });
  const cookie = signedIn.headers.get("set-cookie")?.split(";")[0] ?? "";
  expect(await (await fetch(new URL("/sandbox", mcpUrl), { headers: { cookie } })).text()).toContain("Needs you (3)");
  expect(await first.stop()).toBe(0);

  const second = new Script(RANDGATE, [...SAMPLE, "--json"], place);
  const { url, agent_key, operator_token } = JSON.parse(await second.printed(/^.*\n/));
  await expectTheSample(`${url}/mcp/sandbox`, agent_key);

  // The check that ends the month is a real one: a stray cent fails it.
  const operator = new OperatorClient(url, operator_token);
  const agent = await Agent.connect(`${url}/mcp/sandbox`, agent_key);
  const stage = new Stage({ url, operator, agentKey: agent_key }, agent, () => {});
  await stage.upload("statement", statementFile([[dayFromToday(0), "STRAY", "-0.01"]]));
  await expect(closeTheBooks(stage)).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining("money out"),
  });
  await second.stop();

  expect(filesIn(own.state)).toEqual(before);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("randgate"))).toEqual([]);
});

test.for([
  ["--state", "."],
  ["--var", "SANDBOX_PAYSTACK_SECRET_KEY=x"],
])("--sample does not go with %s", async (option) => {
  expect(await randgate(...SAMPLE, ...option)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("'--sample' cannot be used with"),
  });
});
