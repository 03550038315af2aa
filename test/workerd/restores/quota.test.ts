import { createScheduledController, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { exports } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS, nextUtcDayMs } from "../../../core/values/calendar.ts";
import { newAgentKey } from "../../../core/values/credentials.ts";
import { Ledger } from "../../../durable-objects/ledger/ledger.ts";
import worker from "../../../worker/index.ts";
import { sent, withPayees } from "../paying/support.ts";
import { Agent, api, approved, chain, fault, newAgent, times } from "../support/actors.ts";
import { deploy, openProduction, productionApi, sandboxOperator } from "../support/production.ts";
import { upgradeFromRelease } from "../support/released.ts";
import {
  advance,
  alarmOf,
  ledger,
  operatorToken,
  restart,
  settings,
  useFreshWorld,
  witness,
} from "../support/world.ts";

useFreshWorld();

const cron = () => worker.scheduled(createScheduledController(), settings);
const quota = async () => (await api("GET", "/status")).quota;

/** Until midnight UTC every write is refused, in the words that others report of Cloudflare. */
async function spendAllRows() {
  const untilMs = nextUtcDayMs(Date.now());
  const [sql, kv, storage] = await runInDurableObject(witness(), (_, { storage }) =>
    [storage.sql, storage.kv, storage].map((each) => Object.getPrototypeOf(each)),
  );
  const refuse = (prototype: any, method: string, isWrite: (query: string) => boolean = () => true) => {
    const real = prototype[method];
    return vi.spyOn(prototype, method).mockImplementation(function (this: unknown, ...given: any[]) {
      if (Date.now() < untilMs && isWrite(given[0]))
        throw new Error("Exceeded allowed rows written in Durable Objects free tier.");
      return real.apply(this, given);
    });
  };
  refuse(sql, "exec", (query) => !/^\s*(?:select|pragma)/i.test(query));
  refuse(kv, "put");
  return { untilMs, setAlarm: refuse(storage, "setAlarm") };
}

describe("when the day's rows have run out", () => {
  test("the Ledger still wakes and answers reads, refuses writes clearly, and the cron starts it again", async () => {
    const { agent, karoo } = await withPayees();
    const [later, lapsing] = [
      await approved(agent.payout(karoo, "5", "LATER", { pay_on: "2080-03-14" })),
      await approved(agent.link()),
    ];
    await advance(15 * HOUR_MS);
    const { untilMs, setAlarm } = await spendAllRows();
    vi.setSystemTime(untilMs - MINUTE_MS * 10);
    await runDurableObjectAlarm(ledger());
    await restart();
    setAlarm.mockClear();

    expect(await agent.get(lapsing)).toMatchObject({ state: "approved" });
    expect(await agent.link("1")).toMatchObject({ code: "QUOTA_SPENT", retry_at: new Date(untilMs).toISOString() });
    expect(await agent.get("int_nothing")).toMatchObject({ code: "NOT_FOUND" });
    expect((await (await sandboxOperator()).request("/sandbox/activity")).text).toContain(
      "quota at Cloudflare is used up",
    );
    await cron();
    expect([await alarmOf(ledger()), setAlarm.mock.calls]).toEqual([null, []]);

    vi.setSystemTime(untilMs + MINUTE_MS);
    await cron();
    await advance(8 * HOUR_MS);
    expect(await sent()).toEqual(["5.00"]);
    expect(await agent.get(later)).toMatchObject({ outcome: "paid" });
  });

  test("a send whose outcome could not be stored is found the next day, and not repeated", async () => {
    const { agent, karoo } = await withPayees();
    await fault("lose_reply");
    const { intent_id } = await agent.carryOut(agent.payout(karoo));
    const { untilMs } = await spendAllRows();
    vi.setSystemTime(Date.now() + MINUTE_MS);
    await runDurableObjectAlarm(ledger());
    expect(await alarmOf(ledger())).toBeNull();
    vi.setSystemTime(untilMs + MINUTE_MS);
    await cron();
    await advance(MINUTE_MS);
    expect([(await agent.get(intent_id)).state, await sent()]).toEqual(["executed", ["100.00"]]);
  });

  test("a released Ledger waits to be migrated, and loses nothing", async () => {
    await upgradeFromRelease();
    const { untilMs } = await spendAllRows();
    expect(await api("GET", "/intents")).toMatchObject({ code: "QUOTA_SPENT" });
    vi.setSystemTime(untilMs);
    expect((await api("GET", "/intents")).items).not.toEqual([]);
  });
});

describe("the reserve", () => {
  async function flood(agents: Agent[]) {
    for (let round = 1; round < 200; round++) {
      const answers = await Promise.all(agents.map((agent, index) => agent.link(round, { reference: `R${index}` })));
      if (answers.every(({ code }) => code === "QUOTA_SPENT")) return;
    }
    throw new Error("The agents were never stopped");
  }

  test("is kept from agents, however many, for recovery and the freeze", async () => {
    await restart({ DAILY_ROW_WRITES: "5000" });
    const { agent, karoo } = await withPayees();
    const agents = await times(10, () => newAgent());
    await fault("lose_reply");
    const { intent_id } = await agent.carryOut(agent.payout(karoo));
    await flood(agents);
    const entries = (await chain()).length;
    await times(60, (index) => agents[index % 10].get("int_nothing"));
    expect(await quota()).toMatchObject({ stopped: "agents", rows_written: expect.closeTo(2500, -2.5) });

    await advance(MINUTE_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: "executed" });
    expect(await api("PATCH", "/policy", { frozen: true })).toMatchObject({ frozen: true });
    await api("PATCH", "/policy", { frozen: false });
    await advance(DAY_MS);
    expect((await chain()).slice(entries).filter(({ type }) => type === "refusals_summarised")).toHaveLength(10);
    expect(await agent.link("777")).toMatchObject({ state: "pending_approval" });
  });

  test("holds routine work for midnight, and still lets a person stop things", async () => {
    const { owner, agent } = await openProduction();
    const [{ intent_id: going }, { intent_id: waiting }] = [await agent.link("1"), await agent.link("2")];
    await owner.approve(going, { execute: "true" });
    await witness().countRows(95_500);
    await deploy({ DAILY_ROW_WRITES: "100000" });
    await advance(HOUR_MS);
    expect(await agent.get(going)).toMatchObject({ state: "approved" });
    expect((await owner.approve(waiting)).text).toContain("02:00");
    expect((await owner.request("/production/backups")).text).toMatch(
      /9[67]% used: about 96 \d{3} of the 100 000 rows/,
    );
    expect(await productionApi("POST", `/intents/${waiting}/reject`)).toMatchObject({ state: "rejected" });
    await advance(16 * HOUR_MS);
    expect(await agent.get(going)).toMatchObject({ state: "executed" });
  });

  test("is shared, so the sandbox gives way while production goes on", async () => {
    const { agent } = await openProduction();
    await witness().countRows(55_000);
    await deploy({ DAILY_ROW_WRITES: "100000" });
    expect(await (await newAgent()).link()).toMatchObject({ code: "QUOTA_SPENT" });
    expect(await agent.link()).toMatchObject({ state: "pending_approval" });
  });

  test("goes by a count that outlives sleep", async () => {
    const agent = await newAgent();
    const before = (await quota()).rows_written;
    for (let index = 0; index < 100; index++) {
      vi.setSystemTime(Date.now() + 60_037);
      await restart();
      await agent.link(index + 1);
      await witness().readPage("a moment, for the report to land");
    }
    await restart();
    expect((await quota()).rows_written - before).toBeGreaterThan(1000);
    expect((await quota()).rows_written - before).toBeLessThan(2200);
  });
});

test("an address that keeps sending wrong keys reaches no object, and keeps out nobody who is known", async () => {
  const agent = await newAgent();
  const from = (address: string, token: string, path = "/mcp/sandbox") =>
    (exports as any).default
      .fetch(`https://pay.example${path}`, {
        method: "POST",
        headers: {
          host: "pay.example",
          "cf-connecting-ip": address,
          authorization: `Bearer ${token}`,
          accept: "application/json",
          "content-type": "application/json",
        },
        body: path.startsWith("/mcp") ? JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) : undefined,
      })
      .then(({ status }: Response) => status);
  expect(await from("192.0.2.1", agent.key)).toBe(200);
  const asked = vi.spyOn(Ledger.prototype, "admit");
  const statuses = [];
  for (let count = 0; count < 40; count++) statuses.push(await from("192.0.2.1", newAgentKey("sandbox")));
  expect(statuses).toEqual([...Array(30).fill(401), ...Array(10).fill(429)]);
  expect(asked).toHaveBeenCalledTimes(30);
  expect(await from("192.0.2.1", agent.key)).toBe(200);
  expect(await from("192.0.2.1", operatorToken, "/api/sandbox/intents/recheck")).toBe(200);
  expect(await from("192.0.2.2", newAgentKey("sandbox"))).toBe(401);
  vi.setSystemTime(Date.now() + MINUTE_MS);
  expect(await from("192.0.2.1", newAgentKey("sandbox"))).toBe(401);
});

test("an address that keeps returning from payments that are not known reaches no object", async () => {
  const asked = vi.spyOn(Ledger.prototype, "returnUrlOf");
  const headers = { "cf-connecting-ip": "192.0.2.3" };
  const statuses = [];
  for (let count = 0; count < 40; count++) {
    const url = `https://pay.example/return/sandbox?id=${count}`;
    statuses.push((await (exports as any).default.fetch(url, { headers })).status);
  }
  expect(statuses).toEqual([...Array(30).fill(200), ...Array(10).fill(429)]);
  expect(asked).toHaveBeenCalledTimes(30);
});
