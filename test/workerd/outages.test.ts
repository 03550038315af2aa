import { runDurableObjectAlarm } from "cloudflare:test";
import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import {
  type Agent,
  api,
  approved,
  exportText,
  fault,
  newAgent,
  rail,
  setSwitches,
  shopPayment,
} from "./support/actors.ts";
import { listen } from "./support/notifications.ts";
import { openProduction, sandboxOperator } from "./support/production.ts";
import { problemInExport } from "./support/verification.ts";
import { holdWire, tapWire, until } from "./support/wire.ts";
import { advance, ledger, restart, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const LINES = 40;
const BAD_GATEWAY = { status: 502, body: "Bad Gateway" };

const progress = async (agent: Agent, runId: string) =>
  Object.fromEntries((await agent.get(runId)).progress.map(({ outcome, count }: any) => [outcome, count]));

/** A run to as many payees as it has lines, whose first eight have been paid. */
async function halfSentRun() {
  const agent = await newAgent();
  const lines = (more: object) =>
    Array.from({ length: LINES }, (_, index) => ({
      name: `Supplier ${"abcdefgh"[index % 8]?.repeat(4)} ${"vwxyz"[Math.floor(index / 8)]?.repeat(4)}`,
      bank: "FNB",
      account_number: String(62001110001 + index),
      ...more,
    }));
  await agent.carryOut(agent.run(lines({ amount_zar: "1", reference: "First" })));
  await advance(MINUTE_MS);
  const { intent_id } = await agent.carryOut(agent.run(lines({ amount_zar: "2", reference: "Second" })));
  while ((await progress(agent, intent_id)).approved === LINES) await runDurableObjectAlarm(ledger());
  // Reads are tried three times, and the waits between them are real.
  const wait = scheduler.wait.bind(scheduler);
  vi.spyOn(scheduler, "wait").mockImplementation(() => wait(0));
  const paid = async () => (await rail()).payouts.filter(({ reference }: any) => reference === "Second").length;
  return { agent, runId: intent_id, paid };
}

describe("an outage during a run", () => {
  test("stops it at the first doubts, across a restart, and it goes on by itself when the rail is back", async () => {
    const { agent, runId, paid } = await halfSentRun();
    const before = await paid();
    const wire = tapWire(async () => BAD_GATEWAY);
    await advance(MINUTE_MS);
    await restart();
    await advance(4 * MINUTE_MS);
    expect(await progress(agent, runId)).toMatchObject({ unknown: 8, approved: LINES - before - 8 });
    expect(await agent.get(runId)).toMatchObject({ waits_for: "rail" });
    expect((await (await sandboxOperator()).request(`/sandbox/intents/${runId}`)).text).toContain("goes on by itself");

    wire.mockRestore();
    await advance(2 * MINUTE_MS);
    expect(await paid()).toBeGreaterThanOrEqual(LINES - 8);
    await advance(HOUR_MS);
    expect(await progress(agent, runId)).toEqual({ completed: LINES });
    expect(await paid()).toBe(LINES);
  });

  test("of writes alone costs a few more lines, not all of them", async () => {
    const { agent, runId, paid } = await halfSentRun();
    const wire = tapWire(async (body, forward) => (body.includes("CreatePayout") ? BAD_GATEWAY : forward()));
    await advance(4 * HOUR_MS);
    const { unknown } = await progress(agent, runId);
    expect(unknown).toBeLessThanOrEqual(16);
    wire.mockRestore();
    await api("POST", "/intents/recheck");
    await advance(MINUTE_MS);
    expect(await paid()).toBeGreaterThanOrEqual(LINES - unknown);
    expect(await progress(agent, runId)).not.toHaveProperty("approved");
  });

  test("that outlasts the approval is announced, and the inbox shows what lapsed", async () => {
    const service = await listen();
    const { agent, runId } = await halfSentRun();
    tapWire(async () => BAD_GATEWAY);
    await advance(MINUTE_MS);
    vi.setSystemTime(Date.now() + DAY_MS);
    await advance(2 * MINUTE_MS);
    const { expired } = await progress(agent, runId);
    expect(service.messages.filter(({ body }) => body.includes("lapsed without being sent"))).toHaveLength(1);
    const { text } = await (await sandboxOperator()).request("/sandbox");
    expect(text).toMatch(new RegExp(` ${expired} lines, R[\\d .]+: It expired without being sent`));
  });

  test("that outlasts the time for resends leaves unknowns, which one form settles", async () => {
    const { agent, runId, paid } = await halfSentRun();
    const wire = tapWire(async () => BAD_GATEWAY);
    await advance(20 * MINUTE_MS);
    wire.mockRestore();
    await advance(2 * MINUTE_MS);
    expect(await paid()).toBe(LINES - 8);

    const operator = await sandboxOperator();
    const { html } = await operator.request("/sandbox");
    const intent_ids = [...html.matchAll(/name="intent_ids" value="(\w+)"/g)].map(([, id = ""]) => id);
    expect(intent_ids).toHaveLength(8);
    const undecided = await operator.post("/sandbox/settle", { intent_ids, note: "Looked at Stitch" });
    expect(undecided.html).toContain('value="Looked at Stitch"');
    expect(undecided.html.match(/name="intent_ids" value="\w+" checked/g)).toHaveLength(8);
    expect(await progress(agent, runId)).toMatchObject({ unknown: 8 });
    expect(await operator.post("/sandbox/settle", { intent_ids, outcome: "failed" })).toMatchObject({ status: 303 });
    await advance(HOUR_MS);
    expect(await progress(agent, runId)).toEqual({ completed: LINES - 8, failed: 8 });
  });
});

test("after a doubt, an agent's own send leaves only once a read has succeeded", async () => {
  const agent = await newAgent();
  const payee = await agent.payee();
  const [first, second] = [
    await approved(agent.payout(payee, "1", "A")),
    await approved(agent.payout(payee, "2", "B")),
  ];
  const wire = tapWire(async () => BAD_GATEWAY);
  expect(await agent.execute(first)).toMatchObject({ state: "unknown" });
  expect(await agent.execute(second)).toMatchObject({ code: "RAIL_UNAVAILABLE" });
  wire.mockRestore();
  expect(await agent.execute(second)).toMatchObject({ state: "executed", replayed: false });
});

test("finding an older send does not end the doubt about a later one", async () => {
  const agent = await newAgent();
  const payee = await agent.payee();
  const payout = (rands: string) => approved(agent.payout(payee, rands, `INV-${rands}`));
  const [older, answered, later, next] = [await payout("1"), await payout("2"), await payout("3"), await payout("4")];
  await setSwitches({ lookup_lag_seconds: 3600 });
  await fault("lose_reply");
  expect(await agent.execute(older)).toMatchObject({ state: "unknown" });
  expect(await agent.execute(answered)).toMatchObject({ state: "executed" });
  vi.setSystemTime(Date.now() + 1000);

  const wire = tapWire(async (body, forward) => (body.includes("CreatePayout") ? BAD_GATEWAY : forward()));
  expect(await agent.execute(later)).toMatchObject({ state: "unknown" });
  await setSwitches({ lookup_lag_seconds: 0 });
  await advance(MINUTE_MS);
  expect(await agent.get(older)).toMatchObject({ state: "executed" });

  wire.mockRestore();
  tapWire(async () => BAD_GATEWAY);
  expect(await agent.execute(next)).toMatchObject({ code: "RAIL_UNAVAILABLE" });
});

test("a slow answer from before an outage does not end it", async () => {
  const agent = await newAgent();
  const link = (rands: string) => approved(agent.link(rands, { reference: `INV-${rands}` }));
  const [doubted, slow, answered] = [await link("1"), await link("2"), await link("3")];
  const [later, next] = [await link("4"), await link("5")];
  await fault("lose_request");
  await agent.execute(doubted);

  let [writes, isDown, isHeld] = [0, false, true];
  tapWire(async (body, forward) => {
    if (isDown) return BAD_GATEWAY;
    const answer = await forward();
    if (body.includes("mutation") && ++writes === 1) await until(() => !isHeld);
    return answer;
  });
  const sending = agent.execute(slow);
  await until(() => writes === 1);
  expect(await agent.execute(answered)).toMatchObject({ state: "executed" });
  vi.setSystemTime(Date.now() + 1000);
  isDown = true;
  expect(await agent.execute(later)).toMatchObject({ state: "unknown" });
  isHeld = false;
  expect(await sending).toMatchObject({ state: "executed" });
  expect(await agent.execute(next)).toMatchObject({ code: "RAIL_UNAVAILABLE" });
});

describe("many unknown outcomes", () => {
  async function unknownRefunds() {
    const agent = await newAgent();
    const intentIds = [];
    await setSwitches({ lookup_lag_seconds: 4 * 3600 });
    for (const name of ["lose_reply", "lose_reply", "lose_reply"]) {
      const intentId = await approved(agent.refund(await shopPayment()));
      await fault(name);
      await agent.execute(intentId);
      intentIds.push(intentId);
    }
    await advance(HOUR_MS);
    await setSwitches({ lookup_lag_seconds: 0 });
    const states = async () => (await api("GET", "/intents")).items.map(({ state }: any) => state);
    return { intentIds, states };
  }

  test("are asked about again at once", async () => {
    const { states } = await unknownRefunds();
    expect(await api("POST", "/intents/recheck")).toMatchObject({ count: 3 });
    await advance(0);
    expect(await states()).toEqual(["executed", "executed", "executed"]);
  });

  test("are each asked of the rail before a person's word counts", async () => {
    const { intentIds, states } = await unknownRefunds();
    await fault("fail_read", 3);
    const finding = { intent_ids: intentIds, outcome: "failed" };
    expect(await api("POST", "/intents/settle", finding)).toMatchObject({ code: "RAIL_UNAVAILABLE" });
    expect(await states()).toEqual(["unknown", "unknown", "unknown"]);
    expect((await (await sandboxOperator()).post("/sandbox/settle", finding)).text).toContain(
      "says otherwise about 3 requests",
    );
    expect(await states()).toEqual(["executed", "executed", "executed"]);
  });
});

test("one passkey settles several, and the chain verifies, also once their holds have ended", async () => {
  const payments = [await shopPayment(), await shopPayment()];
  const { owner, agent } = await openProduction();
  await fault("lose_request", 1000);
  const intent_ids = [];
  for (const payment of payments) intent_ids.push((await agent.refund(payment)).intent_id);
  await owner.approve(intent_ids, { execute: "true" });
  await advance(HOUR_MS);
  expect(await owner.submit("/production/settle", { intent_ids, outcome: "failed" })).toMatchObject({ status: 303 });
  expect(await agent.dailyRemaining()).toBe("24800.00");
  await advance(32 * DAY_MS);
  expect(await agent.dailyRemaining()).toBe("25000.00");
  expect(await problemInExport(await exportText("production"))).toBeUndefined();
});

describe("background work", () => {
  const approveAndSend = async (proposal: Promise<any>) => {
    const { intent_id } = await proposal;
    await (await sandboxOperator()).post("/sandbox/approve", { intent_ids: intent_id, execute: "true" });
    return intent_id;
  };

  /** Lets time pass while an alarm waits on something slow, and rings the next when that one gives way. */
  async function ringPast(slowAlarm: Promise<unknown>, durationMs: number) {
    vi.setSystemTime(Date.now() + durationMs);
    await slowAlarm;
    return { ringing: runDurableObjectAlarm(ledger()) };
  }

  test("sends one thing while another's send is slow", async () => {
    const agent = await newAgent();
    const wire = holdWire("CreateRefund", "before");
    const slow = await approveAndSend(agent.refund(await shopPayment()));
    const slowAlarm = runDurableObjectAlarm(ledger());
    await wire.reached();
    const unrelated = await approveAndSend(agent.link());
    const { ringing } = await ringPast(slowAlarm, 1000);
    while ((await agent.get(unrelated)).state !== "executed") await scheduler.wait(5);
    expect(await agent.get(slow)).toMatchObject({ state: "executing" });
    wire.release();
    await ringing;
    expect(await agent.get(slow)).toMatchObject({ state: "executed" });
    expect((await rail()).refunds).toHaveLength(1);
  });

  test("announces unknown outcomes while the rail hangs on every lookup", async () => {
    const service = await listen();
    const { agent, runId } = await halfSentRun();
    let [isHanging, hanging] = [false, 0];
    tapWire(async () => {
      hanging += Number(isHanging);
      await until(() => !isHanging);
      return BAD_GATEWAY;
    });
    await advance(0);
    expect(await progress(agent, runId)).toMatchObject({ unknown: 8 });
    isHanging = true;
    vi.setSystemTime(Date.now() + 2000);
    const slowAlarm = runDurableObjectAlarm(ledger());
    await until(() => hanging > 0);
    const { ringing } = await ringPast(slowAlarm, MINUTE_MS);
    await until(() => service.messages.some(({ body }) => body.startsWith("Outcome unknown")));
    isHanging = false;
    await ringing;
  });

  test("sends money while the receiver of notifications hangs", async () => {
    await listen();
    const agent = await newAgent();
    let [isHanging, hanging] = [true, 0];
    vi.mocked(fetch).mockImplementation(async () => {
      hanging++;
      await until(() => !isHanging);
      return new Response("");
    });
    const proposal = agent.link();
    await proposal;
    vi.setSystemTime(Date.now() + 5000);
    const slowAlarm = runDurableObjectAlarm(ledger());
    await until(() => hanging > 0);
    const intentId = await approveAndSend(proposal);
    const { ringing } = await ringPast(slowAlarm, 1000);
    while ((await agent.get(intentId)).state !== "executed") await scheduler.wait(5);
    expect(hanging).toBe(1);
    isHanging = false;
    await ringing;
  });

  test("sends money while the owner's webhook hangs, with one request open however many events wait", async () => {
    await api("PUT", "/webhook", { url: "https://shop.example/hook" });
    const agent = await newAgent();
    let [isHanging, hanging] = [true, 0];
    vi.mocked(fetch).mockImplementation(async () => {
      hanging++;
      await until(() => !isHanging);
      return new Response("");
    });
    for (const amount of ["1", "2", "3"])
      await agent.call("cancel_intent", { intent_id: (await agent.link(amount)).intent_id });
    const slowAlarm = runDurableObjectAlarm(ledger());
    await until(() => hanging > 0);
    const intentId = await approveAndSend(agent.link());
    const { ringing } = await ringPast(slowAlarm, 1000);
    while ((await agent.get(intentId)).state !== "executed") await scheduler.wait(5);
    expect(hanging).toBe(1);
    isHanging = false;
    await ringing;
  });
});
