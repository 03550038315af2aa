import { parse } from "csv-parse/sync";
import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { exportText } from "../support/actors.ts";
import { openProduction, productionApi, productionChain, savePolicy } from "../support/production.ts";
import { advance, restart, useFreshWorld } from "../support/world.ts";
import { deliverWebhooks, NAMES, serve, STAND_INS } from "./stand-ins/index.ts";
import { PAYER_ACCOUNT } from "./stand-ins/ozow.ts";

useFreshWorld();

/** Production on one rail, through MCP, with an owner who approves by passkey. */
async function business<Name extends keyof typeof STAND_INS>(name: Name) {
  const { owner, agent } = await openProduction();
  const standIn = new STAND_INS[name]("PRODUCTION") as InstanceType<(typeof STAND_INS)[Name]>;
  await restart(serve(standIn));
  async function approved(proposal: Promise<any>) {
    const proposed = await proposal;
    expect(proposed).toMatchObject({ state: "pending_approval", preview: { rail: name } });
    await owner.submit(`/production/intents/${proposed.intent_id}/approve`, {});
    return proposed.intent_id as string;
  }
  const carryOut = async (proposal: Promise<any>) => agent.execute(await approved(proposal));
  const link = async (): Promise<string> => (await carryOut(agent.link("1000.10"))).result.payment_id;
  async function pay(paymentId: string) {
    standIn.pay(paymentId);
    await deliverWebhooks(standIn);
    return paymentId;
  }
  async function finishRefunds(outcome?: "failed") {
    standIn.finishRefunds(outcome);
    await deliverWebhooks(standIn);
  }
  const refundSends = () => standIn.writes.filter(({ url }) => /refunds?$/.test(url.pathname)).length;
  const paid = async () => pay(await link());
  return { owner, agent, standIn, approved, carryOut, link, pay, paid, finishRefunds, refundSends };
}

const resendsRefunds = (name: string) => name === "ozow" || name === "yoco";

const MARCH_ENDS_MS = Date.parse("2080-03-31T22:00:00Z");

async function books(name: string) {
  const { books: month }: any = await productionApi("GET", `/month?month=${name}&format=csv`);
  expect([month.only_in_randgate.first, month.disputed.first]).toEqual([[], []]);
  const rows = parse<any>(month.file, { bom: true, columns: true }).filter(({ type }) => type !== "fee");
  return rows.map(({ type, amount_zar }) => `${type} ${amount_zar}`);
}

describe.each(NAMES)("through MCP", (name) => {
  test(`${name}: money is in the month in which it moved, though Randgate hears of it in the next`, async () => {
    const { agent, standIn, carryOut, pay, paid } = await business(name);
    const refunded = await paid();
    await carryOut(agent.refund(refunded, "400"));
    const late = (await carryOut(agent.link("70", { reference: "Late" }))).result.payment_id;
    const twice = await pay((await carryOut(agent.link("5", { reference: "Twice" }))).result.payment_id);
    await advance(MARCH_ENDS_MS - MINUTE_MS - Date.now());
    standIn.pay(late);
    vi.setSystemTime(Date.now() + 1000);
    standIn.finishRefunds();
    vi.setSystemTime(MARCH_ENDS_MS + HOUR_MS);
    await pay(twice);
    expect((await books("2080-03")).toSorted()).toEqual([
      "payment 1000.10",
      "payment 5.00",
      "payment 70.00",
      "refund -400.00",
    ]);
    expect(await books("2080-04")).toEqual(["payment 5.00"]);
  });

  test(`${name}: lists each link once, a page at a time`, async () => {
    const { agent, carryOut, pay } = await business(name);
    const ids = [];
    for (const amount of ["5", "6", "7"]) ids.push(await pay((await carryOut(agent.link(amount))).result.payment_id));
    const listed: string[] = [];
    for (let pages = 0, cursor; pages < 5 && cursor !== null; pages++) {
      const page = await agent.call("list_transactions", { limit: 1, cursor });
      listed.push(...page.items.map((item: any) => item.payment_id));
      cursor = page.next_cursor;
    }
    expect(listed.toSorted()).toEqual(ids.toSorted());
  });

  test(`${name}: takes a payment and refunds it`, async () => {
    const { agent, standIn, carryOut, pay, finishRefunds } = await business(name);
    const { result } = await carryOut(agent.link("R1 000,10", { reference: "INV 2080/001" }));
    expect(await agent.check(result.payment_id)).toMatchObject({
      rail: name,
      payment_status: "unpaid",
      url: result.url,
    });

    await pay(result.payment_id);
    expect(await productionChain("payment_updated")).toMatchObject([{ actor: `rail:${name}`, rail_status: "paid" }]);
    const refund = await carryOut(agent.refund(result.payment_id, "400.05"));
    expect(refund).toMatchObject({ state: "executed", rail_status: "pending" });
    expect(/may be unseen/.test(refund.preview.warnings.join())).toBe(name === "peach" || name === "yoco");
    expect(await agent.refund(result.payment_id, "600.06")).toMatchObject({
      code: "REFUND_EXCEEDS_PAYMENT",
      remaining_zar: "600.05",
    });

    await finishRefunds();
    expect(await agent.get(refund.intent_id)).toMatchObject({ rail_status: "completed" });
    const totals = { payment_status: "paid", amount_zar: "1000.10", refunded_zar: "400.05", reference: "INV 2080/001" };
    const payment = await agent.check(result.payment_id);
    expect(payment).toMatchObject({
      ...totals,
      refundable_zar: "600.05",
      refunds: [{ refund_id: refund.result.refund_id }],
    });
    expect(payment.times_paid).toBeUndefined();
    expect((await agent.call("list_transactions", { reference: "inv 2080 001" })).items).toMatchObject([totals]);

    expect(await carryOut(agent.refund(result.payment_id, "600.05"))).toMatchObject({ state: "executed" });
    expect(standIn.held()).toEqual({ payments: [100_010], refunds: [40_005, 60_005] });
    expect(await agent.dailyRemaining()).toBe("23999.90");
    expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
  });

  test.each(["lose_request", "lose_reply"] as const)(`${name}: hands out one link after %s`, async (fault) => {
    const { agent, standIn, carryOut } = await business(name);
    standIn.faults.push(fault);
    const { intent_id, state } = await carryOut(agent.link());
    expect(state).toBe("unknown");
    await restart(standIn.variables);
    await advance(MINUTE_MS);
    const { result } = await agent.get(intent_id);
    expect(await agent.check(result.payment_id)).toMatchObject({
      payment_status: "unpaid",
      url: result.url,
      intent_id,
    });
    expect(standIn.held().payments).toEqual([10_000]);
  });

  test(`${name}: a refund whose reply is lost is made once, and the rail's word settles it`, async () => {
    const { agent, standIn, carryOut, paid, finishRefunds } = await business(name);
    const paymentId = await paid();
    standIn.faults.push("lose_reply");
    const { intent_id, ...lost } = await carryOut(agent.refund(paymentId));
    expect([lost.state, lost.needs_operator]).toEqual(["unknown", !resendsRefunds(name) || undefined]);
    expect(await agent.refund(paymentId)).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    await advance(MINUTE_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: name === "peach" ? "unknown" : "executed" });

    await finishRefunds();
    await advance(2 * DAY_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: "executed", rail_status: "completed" });
    expect(await agent.check(paymentId)).toMatchObject({ refunded_zar: "100.00", refundable_zar: "900.10" });
    expect(standIn.held().refunds).toEqual([10_000]);
  });

  test(`${name}: a refund that never arrives is resent only while that is safe, then left to an operator`, async () => {
    const { agent, standIn, carryOut, paid, refundSends } = await business(name);
    const paymentId = await paid();
    standIn.faults.push(...Array(100).fill("lose_request"));
    const { intent_id } = await carryOut(agent.refund(paymentId));
    await advance({ ozow: 15 * MINUTE_MS, peach: 0, yoco: 23 * HOUR_MS, paystack: 0 }[name]);
    const sends = refundSends();
    expect(sends > 1).toBe(resendsRefunds(name));

    standIn.faults.length = 0;
    await advance(2 * DAY_MS);
    expect(refundSends()).toBe(sends);
    expect(await agent.execute(intent_id)).toMatchObject({ state: "unknown", needs_operator: true });
    expect(await agent.dailyRemaining()).toBe("24900.00");
    expect(standIn.held().refunds).toEqual([]);
  });

  test(`${name}: a refund made elsewhere, once told, stops one that was approved before it`, async () => {
    const { agent, standIn, approved, paid, finishRefunds } = await business(name);
    const paymentId = await paid();
    const intentId = await approved(agent.refund(paymentId));
    standIn.refundElsewhere(paymentId, 10_000);
    await finishRefunds();
    expect(await agent.execute(intentId)).toMatchObject({ code: "PAYMENT_CHANGED" });
    expect(standIn.held().refunds).toEqual([10_000]);
  });

  test(`${name}: a refund that fails later is shown, and nothing personal or secret leaves`, async () => {
    const { agent, standIn, carryOut, paid, finishRefunds } = await business(name);
    const paymentId = await paid();
    const secrets = Object.entries(standIn.variables).flatMap(([variable, value]) =>
      variable.includes("SECRET") ? [value] : [],
    );
    const { intent_id } = await carryOut(agent.refund(paymentId, "100", { note: secrets.join(" ") }));
    await finishRefunds("failed");
    const shown = [await agent.get(intent_id), await agent.check(paymentId), await agent.call("list_transactions")];
    expect(shown).toMatchObject([{ rail_status: "failed" }, { refunded_zar: "0.00", refundable_zar: "1000.10" }, {}]);
    const everything = JSON.stringify(shown) + (await exportText("production"));
    const planted = [...secrets, PAYER_ACCOUNT, "4111111111111111", "Dlamini", "payer@"];
    expect(planted.filter((value) => everything.includes(value))).toEqual([]);
  });

  test(`${name}: a link paid twice says so everywhere`, async () => {
    const { agent, pay, paid } = await business(name);
    const paymentId = await pay(await paid());
    const twice = { payment_status: "paid", times_paid: 2, amount_zar: "2000.20" };
    expect(await agent.call("list_transactions")).toMatchObject({ items: [twice], totals: { paid_zar: "2000.20" } });
    expect(await agent.check(paymentId)).toMatchObject({ ...twice, meaning: expect.stringContaining("paid 2 times") });
    expect((await productionChain("payment_updated")).at(-1)).toMatchObject({ count: 2, amount_zar: "2000.20" });
  });

  test(`${name}: a standing approval covers a refund only where a lost reply can be recovered`, async () => {
    const { owner, agent, paid } = await business(name);
    await savePolicy(owner, { "initiate_refund.max_amount_zar": "500", "initiate_refund.daily_budget_zar": "500" });
    expect(await agent.refund(await paid())).toMatchObject({
      state: resendsRefunds(name) ? "approved" : "pending_approval",
    });
  });
});

describe.each(["ozow", "peach", "paystack"] as const)("through MCP", (name) => {
  test(`${name}: a link is cancelled, and a payment that still lands is found without a webhook`, async () => {
    const { agent, standIn, carryOut, link } = await business(name);
    const paymentId = await link();
    standIn.faults.push("lose_reply");
    const { intent_id } = await carryOut(agent.cancelLink(paymentId));
    await advance(HOUR_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: "executed" });
    standIn.pay(paymentId);
    await advance(DAY_MS);
    expect((await productionChain("payment_updated")).map((entry) => entry.rail_status)).toEqual(["cancelled", "paid"]);
  });

  test(`${name}: of a link paid twice, the repeat is refunded first, and no refund spans both`, async () => {
    const { agent, standIn, carryOut, pay, paid } = await business(name);
    const paymentId = await paid();
    await advance(MINUTE_MS);
    await pay(paymentId);
    expect(await agent.refund(paymentId, "1000.11")).toMatchObject({
      code: "REFUND_EXCEEDS_PAYMENT",
      remaining_zar: "1000.10",
    });
    const refunds = [await carryOut(agent.refund(paymentId, "1000.10")), await carryOut(agent.refund(paymentId, "5"))];
    expect(refunds.map(({ preview }) => /number (\d)/.exec(preview.warnings[0])?.[1])).toEqual(["2", "1"]);
    const charges: any[] = "charges" in standIn ? standIn.charges : standIn.transactions;
    expect(standIn.refunds.map((each: any) => each.chargeId ?? each.transactionId ?? each.transaction.id)).toEqual([
      charges[1].id,
      charges[0].id,
    ]);
  });
});

test("ozow: a standing approval does not cover the refund of a link that was paid twice", async () => {
  const { owner, agent, pay, paid } = await business("ozow");
  await savePolicy(owner, { "initiate_refund.max_amount_zar": "500", "initiate_refund.daily_budget_zar": "500" });
  expect(await agent.refund(await pay(await paid()))).toMatchObject({ state: "pending_approval" });
});

test("ozow: a refund that was there before the proposal is not taken for a lost one", async () => {
  const { agent, standIn, carryOut, paid, finishRefunds } = await business("ozow");
  const paymentId = await paid();
  standIn.refundElsewhere(paymentId, 10_000);
  await finishRefunds();
  standIn.faults.push(...Array(100).fill("lose_request"));
  const { intent_id } = await carryOut(agent.refund(paymentId));
  await advance(HOUR_MS);
  expect(await agent.get(intent_id)).toMatchObject({ state: "unknown", needs_operator: true });
  expect(standIn.held().refunds).toEqual([10_000]);
});

test("peach: a link made in its dashboard is in the month in which it was paid, also once refunded", async () => {
  const { owner, agent, standIn, carryOut, pay } = await business("peach");
  const { id } = standIn.addLink({ merchantInvoiceId: "SHOP0001", amount: 250.5, currency: "ZAR" });
  await advance(MARCH_ENDS_MS + HOUR_MS - Date.now());
  await pay(id);
  expect([await books("2080-03"), await books("2080-04")]).toEqual([[], ["payment 250.50"]]);
  await advance(31 * DAY_MS);
  await owner.signIn();
  await carryOut(agent.refund(id));
  expect([await books("2080-04"), await books("2080-05")]).toEqual([["payment 250.50"], []]);
});

describe.each(["peach", "paystack"] as const)("%s, which takes no key on a refund", (name) => {
  const TOLD = "made this refund twice";

  test("a refund that is delivered twice is in the books, the limits and the inbox, once", async () => {
    const { owner, agent, standIn, carryOut, paid, finishRefunds } = await business(name);
    const paymentId = await paid();
    standIn.faults.push("repeat_request");
    await carryOut(agent.refund(paymentId, "100"));
    await finishRefunds();
    await advance(HOUR_MS);
    await agent.check(paymentId);
    expect(await productionApi("GET", "/spending")).toMatchObject({ today_zar: "200.00", month_zar: "200.00" });
    expect((await books("2080-03")).toSorted()).toEqual(["payment 1000.10", "refund -100.00", "refund -100.00"]);
    await owner.signIn();
    expect((await owner.request("/production")).text).toContain(TOLD);
    expect(await productionChain("refund_doubled")).toHaveLength(1);
  });

  test("two that were both asked for, or one from before, are not taken for that", async () => {
    const { agent, standIn, carryOut, paid, finishRefunds } = await business(name);
    const paymentId = await paid();
    standIn.refundElsewhere(paymentId, 10_000);
    await finishRefunds();
    const first = await carryOut(agent.refund(paymentId, "100"));
    await finishRefunds();
    standIn.faults.push("lose_reply");
    await carryOut(agent.refund(paymentId, "100", { not_duplicate_of: first.intent_id }));
    await finishRefunds();
    await advance(HOUR_MS);
    expect([standIn.held().refunds.length, await productionChain("refund_doubled")]).toEqual([3, []]);
  });
});

test("a link paid twice and a refund that fails are both announced", async () => {
  const { owner, agent, standIn, carryOut, pay, paid, finishRefunds } = await business("ozow");
  const messages: string[] = [];
  vi.mocked(fetch).mockImplementation(async (url: any, init: any) => {
    if (!url.includes("notify.example")) return standIn.fetch(url, init);
    messages.push(init.body);
    return new Response("");
  });
  await owner.submit("/production/notifications", { url: "https://notify.example/a-long-topic", style: "ntfy" });
  await carryOut(agent.refund(await pay(await paid())));
  await finishRefunds("failed");
  await advance(HOUR_MS);
  expect(messages.filter((text) => /more than once|has failed/.test(text))).toHaveLength(2);
});

test("yoco: of a link paid twice, it cannot choose which payment to refund", async () => {
  const { agent, pay, paid } = await business("yoco");
  expect(await agent.refund(await pay(await paid()))).toMatchObject({ code: "PAYMENT_NOT_REFUNDABLE" });
});

test("yoco: a lost refund is not settled by an earlier one's webhook under another id", async () => {
  const { agent, standIn, carryOut, paid, finishRefunds } = await business("yoco");
  const paymentId = await paid();
  const first = await carryOut(agent.refund(paymentId));
  standIn.faults.push("lose_request");
  const second = await carryOut(agent.refund(paymentId, "100", { not_duplicate_of: first.intent_id }));
  standIn.refunds[0].id = "evt_other";
  await finishRefunds();
  await advance(HOUR_MS);
  expect(await agent.get(second.intent_id)).toMatchObject({ state: "unknown" });
  expect(standIn.held().refunds).toEqual([10_000]);
});

test("yoco: a refusal whose reply was lost is proved by its replay", async () => {
  const { agent, standIn, carryOut, paid } = await business("yoco");
  const paymentId = await paid();
  standIn.refundElsewhere(paymentId, 100_000);
  standIn.faults.push("lose_reply");
  const { intent_id } = await carryOut(agent.refund(paymentId));
  await advance(MINUTE_MS);
  expect(await agent.get(intent_id)).toMatchObject({ state: "failed" });
  expect(await agent.dailyRemaining()).toBe("25000.00");
});

test.each([
  ["of another amount", 5000, 0, undefined],
  ["made hours later", 10_000, 2 * HOUR_MS, undefined],
  ["that failed", 10_000, 0, "failed"],
] as const)(
  "peach: a lost refund is not taken for one %s, and an operator settles it",
  async (_, cents, afterMs, outcome) => {
    const { owner, agent, standIn, carryOut, paid, finishRefunds } = await business("peach");
    const paymentId = await paid();
    standIn.faults.push("lose_request");
    const { intent_id } = await carryOut(agent.refund(paymentId));
    await advance(afterMs);
    standIn.refundElsewhere(paymentId, cents);
    await finishRefunds(outcome);
    expect(await agent.get(intent_id)).toMatchObject({ state: "unknown", needs_operator: true });
    await owner.signIn();
    await owner.submit(`/production/intents/${intent_id}/settle`, { outcome: "failed" });
    await advance(HOUR_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: "failed" });
  },
);

test("peach: a declined refund stays unknown, since a second delivery is declined too and Peach cannot be asked", async () => {
  const { agent, standIn, carryOut, paid } = await business("peach");
  const paymentId = await paid();
  standIn.refundElsewhere(paymentId, 100_000);
  expect(await carryOut(agent.refund(paymentId))).toMatchObject({
    state: "unknown",
    needs_operator: true,
    detail: expect.stringContaining("100:550:701"),
  });
  expect(await agent.dailyRemaining()).toBe("24900.00");
});

test("ozow: a refund that is made, answered 401 and then left with no token is not failed", async () => {
  const { agent, standIn, approved, paid } = await business("ozow");
  const intentId = await approved(agent.refund(await paid()));
  let hasWritten = false;
  vi.mocked(fetch).mockImplementation(async (url: any, init: any) => {
    if (hasWritten) return new Response("", { status: 503 });
    const reply = await standIn.fetch(url, init);
    hasWritten = init.method === "POST" && url.endsWith("/refunds");
    return hasWritten ? new Response("", { status: 401 }) : reply;
  });
  expect(await agent.execute(intentId)).toMatchObject({ state: "unknown" });
  vi.mocked(fetch).mockImplementation(standIn.fetch as any);
  await advance(MINUTE_MS);
  expect(await agent.get(intentId)).toMatchObject({ state: "executed" });
  expect(standIn.held().refunds).toEqual([10_000]);
});

test("peach: while its list lags, a resend makes a spare link, which is cancelled and never shown", async () => {
  const { agent, standIn, carryOut } = await business("peach");
  standIn.listLagMs = 5 * MINUTE_MS;
  standIn.faults.push("lose_reply");
  const { intent_id } = await carryOut(agent.link());
  await advance(HOUR_MS);
  expect(standIn.links.map(({ payment }) => payment.status)).toEqual(["cancelled", "initiated"]);
  expect(await agent.get(intent_id)).toMatchObject({ result: { payment_id: standIn.links[1].id } });
});

test("peach: a link made in its dashboard can be refunded, and a webhook settles a lost reply", async () => {
  const { agent, standIn, carryOut, pay, finishRefunds } = await business("peach");
  const paymentId = await pay(standIn.addLink({ merchantInvoiceId: "SHOP0001", amount: 250.5, currency: "ZAR" }).id);
  standIn.faults.push("lose_reply");
  const { intent_id, preview } = await carryOut(agent.refund(paymentId));
  expect(preview.is_outside_payment).toBe(true);
  await finishRefunds();
  expect(await agent.get(intent_id)).toMatchObject({ state: "executed", detail: expect.stringContaining("Matched") });
});
