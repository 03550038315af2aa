import { describe, expect, test, vi } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { api, approve, approved, chain, setPolicy } from "../support/actors.ts";
import { advance, restart, useFreshWorld } from "../support/world.ts";
import { inbox, notices, sent, until, withPayees } from "./support.ts";

useFreshWorld();

const on = (pay_on: string) => ({ pay_on });

describe("a payout for a later day", () => {
  test("leaves by itself then, once, and not before", async () => {
    const { agent, karoo } = await withPayees();
    const id = await approved(agent.payout(karoo, "100", "INV-1", on("2080-04-25")));
    expect(await agent.execute(id)).toMatchObject({ outcome: "scheduled", preview: { pay_on: "2080-04-25" } });
    await until("2080-04-24", 23);
    await restart();
    expect(await sent()).toEqual([]);
    await until("2080-04-25");
    expect([await sent(), (await agent.get(id)).outcome]).toEqual([["100.00"], "paid"]);
  });

  test.each([
    ["2080-03-17", "2080-03-15"],
    ["2080-03-21", "2080-03-20"],
    ["2080-04-08", "2080-04-04"],
    ["2080-03-13", undefined],
  ])("asked for %s goes on %s", async (asked, real) => {
    const { agent, karoo } = await withPayees();
    expect((await agent.payout(karoo, "100", "INV-1", on(asked))).preview.pay_on).toBe(real);
  });

  test.each(["2080-03-12", "2080-06-14", "2080-02-30", "soon"])("is refused for %s", async (day) => {
    const { agent, karoo } = await withPayees();
    expect(await agent.payout(karoo, "100", "INV-1", on(day))).toMatchObject({ code: "INVALID_ARGUMENT" });
  });

  test("can be cancelled until then", async () => {
    const { agent, karoo } = await withPayees();
    const intent_id = await approved(agent.payout(karoo, "100", "INV-1", on("2080-03-20")));
    await until("2080-03-19");
    expect(await agent.call("cancel_intent", { intent_id })).toMatchObject({ outcome: "cancelled" });
    await until("2080-03-22");
    expect(await sent()).toEqual([]);
  });

  test("is held against its own day and month, and not today", async () => {
    const { agent, karoo, protea } = await withPayees();
    await setPolicy({ money_out: { per_payment_zar: "1000", daily_zar: "1000", monthly_zar: "1500" } });
    await approved(agent.payout(karoo, "900", "A", on("2080-04-25")));
    expect(await agent.dailyRemaining()).toBe("1000.00");
    expect(await agent.payout(protea, "200", "B", on("2080-04-25"))).toMatchObject({ code: "LIMIT_DAILY" });
    expect(await agent.payout(protea, "700", "B", on("2080-04-26"))).toMatchObject({ code: "LIMIT_MONTHLY" });
    await until("2080-04-25", 1);
    expect(await agent.payout(protea, "200", "B")).toMatchObject({ code: "LIMIT_DAILY" });
    await until("2080-04-25");
    expect([await sent(), await agent.dailyRemaining()]).toEqual([["900.00"], "100.00"]);
  });

  test("is a duplicate of one under its reference, however far ahead", async () => {
    const { agent, karoo } = await withPayees();
    await approved(agent.payout(karoo, "100", "INV-1", on("2080-06-12")));
    await until("2080-06-10");
    expect(await agent.payout(karoo, "100", "INV-1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    await until("2080-06-14");
    expect(await agent.payout(karoo, "100", "INV-1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
  });

  test("that a freeze will stop is told of the day before, and on the day", async () => {
    const { agent, karoo } = await withPayees();
    const id = await approved(agent.payout(karoo, "100", "INV-1", on("2080-03-20")));
    await setPolicy({ frozen: true });
    await until("2080-03-19");
    expect(await notices()).toMatchObject([{ why: "at_risk" }]);
    await until("2080-03-20");
    expect(await notices()).toMatchObject([{ why: "held" }]);
    await setPolicy({ frozen: false });
    await advance(10 * MINUTE_MS);
    expect(await sent()).toEqual([]);
    await api("POST", `/intents/${id}/execute`);
    expect(await sent()).toEqual(["100.00"]);
  });

  test("that the float will not cover is told of the day before", async () => {
    const { agent, karoo } = await withPayees();
    await approved(agent.payout(karoo, "100", "INV-1", on("2080-03-20")));
    expect(await api("PUT", "/rail/float", { amount_zar: "40" })).toMatchObject({ status: "ok" });
    await until("2080-03-19");
    expect(await notices()).toMatchObject([{ why: "at_risk", detail: expect.stringContaining("R60.00 short") }]);
  });

  test("whose payee's details change is not sent, and the owner is told at once", async () => {
    const { agent, karoo } = await withPayees();
    const id = await approved(agent.payout(karoo, "100", "INV-1", on("2080-03-20")));
    await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
    await advance(2 * MINUTE_MS);
    expect([(await agent.get(id)).outcome, await notices()]).toMatchObject(["stuck", [{ why: "at_risk" }]]);
    await until("2080-03-22");
    expect(await sent()).toEqual([]);
  });
});

test("a run's lines leave on their own days, and the balance says what is needed by each", async () => {
  const { agent, karoo, protea } = await withPayees();
  const lines = [
    { payee_id: karoo, amount_zar: "100", reference: "A" },
    { payee_id: protea, amount_zar: "250", reference: "B", pay_on: "2080-03-26" },
  ];
  const id = await approved(agent.run(lines, on("2080-03-19")));
  await advance(MINUTE_MS);
  expect(await agent.call("get_balance")).toMatchObject({
    held_zar: "0.00",
    upcoming: [
      { date: "2080-03-19", needed_zar: "100.00" },
      { date: "2080-03-26", amount_zar: "250.00", needed_zar: "350.00" },
    ],
  });
  await until("2080-03-20");
  expect([await sent(), (await agent.get(id)).outcome]).toEqual([["100.00"], "scheduled"]);
  await until("2080-03-27");
  expect(await agent.get(id)).toMatchObject({ outcome: "paid", paid_zar: "350.00" });
});

describe("a repeat", () => {
  const pending = async () => (await inbox()).pending;
  const daysProposed = async () =>
    (await chain("intent_proposed")).filter(({ actor }) => actor === "repeat").map(({ preview }) => preview.pay_on);

  async function repeating(every: string, first_on: string) {
    const world = await withPayees();
    const { intent_id } = await world.agent.carryOut(world.agent.payout(world.karoo, "100", "RENT"));
    const repeat = await api("POST", `/intents/${intent_id}/repeat`, { every, first_on });
    expect(repeat).toMatchObject({ status: "ok" });
    return { ...world, repeat };
  }

  test("is proposed a few days ahead, and each time needs its own approval", async () => {
    await repeating("week", "2080-03-20");
    await until("2080-03-18");
    const [first] = await pending();
    await approve(first.intent_id);
    await until("2080-03-28", 12);
    expect([await sent(), await daysProposed()]).toEqual([
      ["100.00", "100.00"],
      ["2080-03-20", "2080-03-27"],
    ]);
  });

  test("keeps its day of the month past a short one, and moves off weekends", async () => {
    await repeating("month", "2080-03-31");
    await until("2080-06-01");
    expect(await daysProposed()).toEqual(["2080-03-29", "2080-04-30", "2080-05-31"]);
  });

  test("goes under a standing approval", async () => {
    const { karoo } = await repeating("week", "2080-03-20");
    const rule = { kind: "create_payout", payee_ids: [karoo], max_amount_zar: "100", daily_budget_zar: "100" };
    await setPolicy({ standing_approvals: [rule] });
    await until("2080-03-28");
    expect(await sent()).toEqual(["100.00", "100.00", "100.00"]);
  });

  test("gives one for a date that the Ledger slept through, which waits for a person", async () => {
    await repeating("month", "2080-03-20");
    vi.setSystemTime(Date.now() + 10 * DAY_MS);
    await advance(DAY_MS);
    expect([await pending(), await sent()]).toMatchObject([[{ preview: { amount_zar: "100.00" } }], ["100.00"]]);
  });

  test("that is refused needs the owner, and one that is stopped asks for nothing", async () => {
    const { repeat } = await repeating("week", "2080-03-20");
    await setPolicy({ frozen: true });
    await until("2080-03-18");
    expect(await inbox()).toMatchObject({ refused_repeat_count: 1 });
    await setPolicy({ frozen: false });
    await until("2080-03-19");
    expect(await inbox()).toMatchObject({ refused_repeat_count: 0, pending: [{}] });
    await api("DELETE", `/repeats/${repeat.repeat_id}`);
    await until("2080-04-10");
    expect(await daysProposed()).toEqual(["2080-03-20"]);
  });
});
