import { runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { memberRow } from "../../members.ts";
import { upload } from "../invoices/support.ts";
import { inbox, until } from "../paying/support.ts";
import { api, chain, newAgent } from "../support/actors.ts";
import { listen } from "../support/notifications.ts";
import { sandboxOperator } from "../support/production.ts";
import { advance, ledger, restart, useFreshWorld } from "../support/world.ts";
import { addResults, amend, filed, gym, membersFile, output, run } from "./support.ts";

useFreshWorld();

const end = (agent: any, mandate_id?: string) =>
  agent.call("cancel_mandate", { idempotency_key: crypto.randomUUID(), mandate_id });

async function listener() {
  const { messages } = await listen();
  return async () => {
    await advance(5 * MINUTE_MS);
    return messages
      .splice(0)
      .map(({ body }) => body)
      .filter((body) => body.includes("debit order"));
  };
}

test("people are told once of failures, of what is taken back and of missing results, and not of successes", async () => {
  const { agent } = await gym(4);
  const {
    lines: [a, b, c],
  } = await filed(run(agent));
  const told = await listener();
  await addResults(output([a, "SUCCESS"]));
  expect(await told()).toEqual([]);
  for (const file of [output([b, "FAILED"], [c, "FAILED"]), output([a, "DISPUTED"])]) {
    await addResults(file);
    expect(await told()).toEqual(["A debit order has failed, or was taken back."]);
  }
  await until("2080-03-28");
  expect(await told()).toEqual([expect.stringContaining("No result says")]);
});

test("people are told of a mandate that a member stops, and not of one that they end", async () => {
  const { agent, ids } = await gym(2);
  const told = await listener();
  await agent.carryOut(end(agent, ids[0]));
  expect(await told()).toEqual([]);
  await api("POST", `/rail/mandates/${ids[1]}/stop`);
  expect(await told()).toEqual(["A customer or their bank has stopped a debit order."]);
  expect((await agent.call("list_events")).items.at(-1)).toMatchObject({
    type: "mandate.paused",
    data: { mandate_id: ids[1] },
  });
  expect((await run(agent)).message).toContain("GYM-2 was stopped by the customer");
  const { left_out } = await upload("mandates", membersFile(memberRow(1)));
  expect(left_out).toMatchObject([{ why: expect.stringContaining("has ended") }]);
});

test("each result is one event, which names no member", async () => {
  const { agent, ids } = await gym(3);
  const {
    id,
    lines: [a, b, c],
  } = await filed(run(agent));
  const first = output([a, "PENDING"], [a, "SUCCESS"], [b, "FAILED"], [c, "SUCCESS"]);
  await addResults(first, first, output([a, "DISPUTED"], [c, "FAILED"]));
  const eventsOf = async (reader: any) =>
    (await reader.call("list_events")).items.filter(({ type }: any) => type.startsWith("collection."));
  const events = await eventsOf(agent);
  expect(events.map(({ type, data }: any) => [type, ids.indexOf(data.mandate_id)])).toEqual([
    ["collection.paid", 0],
    ["collection.failed", 1],
    ["collection.paid", 2],
    ["collection.returned", 0],
    ["collection.unknown", 2],
  ]);
  expect(events[0].data).toMatchObject({ batch_id: id, collection_id: a?.code, amount_zar: "450.00" });
  expect(JSON.stringify(events)).not.toMatch(/Lerato|GYM/);
  expect(await eventsOf(await newAgent({ toolsets: ["books"] }))).toEqual([]);
});

test("a key without the mandates or books toolset finds no member's label", async () => {
  const { agent } = await gym(1);
  const { id, lines } = await filed(run(agent));
  await addResults(output([lines[0], "SUCCESS"]));
  const other = await newAgent({ toolsets: ["payments", "payouts", "invoices", "audit"] });
  const [line] = (await agent.call("list_collections")).items;
  expect(line.label).toContain("Lerato");
  const seen = [await other.get(id), await other.get(line.intent_id), await other.call("list_intents")];
  expect(JSON.stringify(seen)).not.toMatch(/Lerato|12345000|8001015/);
});

test("ending a mandate warns of a debit that is in a file already", async () => {
  const { agent, ids } = await gym(1);
  await filed(run(agent));
  expect((await end(agent, ids[0])).preview.warnings).toContainEqual(
    expect.stringContaining("R450.00 for 25 March 2080 is in a file"),
  );
});

test("the pages show whose change did not go through, and that a lapsed run collected nothing", async () => {
  const {
    agent,
    ids: [id = ""],
  } = await gym(2);
  await agent.carryOut(amend(agent, id, { instalment_zar: "495" }));
  await run(agent);
  await until("2080-03-18");
  const owner = await sandboxOperator();
  expect((await owner.request("/sandbox/debit-orders")).text.match(/last change did not go through/g)).toHaveLength(1);
  const { text } = await owner.request("/sandbox");
  expect(text).toContain("No file was made in time");
  expect(text).not.toContain("1 line");
});

test("a day that is in no run is on Home and is told of twice, each month, until a run takes it", async () => {
  const { agent } = await gym(2);
  const { messages } = await listen();
  const reminders = () => messages.filter(({ body }) => body.includes("due soon")).length;
  await until("2080-03-18", 9);
  expect([reminders(), (await inbox()).to_collect]).toEqual([0, []]);
  await until("2080-03-19", 9);
  const { text } = await (await sandboxOperator()).request("/sandbox");
  expect(text).toMatch(/Collect 2 debit orders of 25 March 2080, for R900.00.*by 22 March 2080/s);
  expect(text).not.toContain("Nothing is waiting");
  await until("2080-03-24");
  expect(reminders()).toBe(2);
  await until("2080-04-19", 9);
  await filed(run(agent, "2080-04-25"));
  expect((await inbox()).to_collect).toEqual([]);
  await until("2080-04-24");
  expect(reminders()).toBe(3);
});

test("the review of results gives a reason in words", async () => {
  const { lines } = await filed(run((await gym(1)).agent));
  const { rows } = await upload("collection_results", output([lines[0], "FAILED", "INSUFFICIENT_FUNDS"]));
  expect(rows).toMatchObject([{ becomes: "Failed (insufficient funds)." }]);
});

test("a change that nobody answered is not said to have been declined", async () => {
  const { agent, ids } = await gym(1);
  await agent.carryOut(amend(agent, ids[0], { instalment_zar: "500" }));
  await advance(3 * DAY_MS);
  expect((await (await sandboxOperator()).request("/sandbox")).text).toContain("or it was not answered in time");
});

test("members who were authorised under the release, which booked no reminder, are reminded of", async () => {
  await gym(1);
  await runInDurableObject(ledger(), (_, { storage }) => {
    storage.sql.exec("delete from due_work where task = 'remind_to_collect'");
  });
  await restart();
  await until("2080-03-20");
  expect(await chain("collection_due")).toHaveLength(1);
});
