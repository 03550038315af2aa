import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import {
  type Agent,
  api,
  approve,
  approved,
  chain,
  fault,
  newAgent,
  pay,
  rail,
  setPolicy,
  shopPayment,
} from "./support/actors.ts";
import { sandboxOperator } from "./support/production.ts";
import { advance, ledger, ORIGIN, restart, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const operate = (action: string, input: object = {}) =>
  ledger().operate({ via: "session", origin: ORIGIN }, action, input);
const references = async (agent: Agent, filter: object) =>
  (await agent.call("list_intents", filter)).items.map(({ reference }: any) => reference);

async function needs() {
  const { notices } = await operate("get_inbox");
  return notices.flatMap(({ intent, reasons }: any) =>
    reasons.map(({ why, count }: any) => `${intent.preview.reference}: ${count} ${why}`),
  );
}

async function runOfTwo(agent: Agent) {
  const payee_id = await agent.payee();
  const run = await agent.run(
    [100, 250].map((amount_zar) => ({ payee_id, amount_zar, reference: `R${amount_zar}` })),
    { reference: "Run" },
  );
  const { items } = await agent.call("list_intents", { batch_id: run.intent_id });
  return { runId: run.intent_id, lineId: items[0].intent_id };
}

describe("an outcome says what the money did", () => {
  test.each([
    ["fail_payout", "failed"],
    ["reverse_payout", "returned"],
  ])("a payout that meets %s and is paid again counts once", async (name, outcome) => {
    const agent = await newAgent();
    const payee = await agent.payee();
    await agent.carryOut(agent.payout(payee, "7377.25", "INV-1"));
    await fault(name);
    await agent.carryOut(agent.payout(payee, "5000", "INV-2"));
    await advance(2 * DAY_MS);
    expect(await needs()).toEqual([`INV-2: 1 ${outcome}`]);
    await agent.carryOut(agent.payout(payee, "5000", "INV-2"));
    await advance(MINUTE_MS);

    const { items, totals } = await agent.call("list_intents", { operation: "create_payout" });
    expect(items.map((item: any) => `${item.outcome} ${item.paid_zar}`)).toEqual([
      "paid 5000.00",
      `${outcome} 0.00`,
      "paid 7377.25",
    ]);
    expect(totals).toMatchObject({ paid_out_zar: "12377.25", paid_in_zar: "0.00" });
    expect(totals.groups.find((group: any) => group.outcome === "paid").amount_zar).toBe("12377.25");
    expect(await api("GET", "/spending")).toMatchObject({ month_zar: "17377.25", failed_month_zar: "5000.00" });
    expect(await needs()).toEqual([]);
  });

  test("a run whose lines all fail has paid nothing", async () => {
    const agent = await newAgent();
    const { runId } = await runOfTwo(agent);
    await fault("fail_payout", 2);
    await approve(runId);
    await agent.execute(runId);
    await advance(MINUTE_MS);
    expect(await agent.get(runId)).toMatchObject({
      state: "executed",
      outcome: "failed",
      paid_zar: "0.00",
      lines_paid: { paid: 0, total: 2 },
    });
    expect(await references(agent, { outcome: "failed" })).toEqual(["Run", "R250", "R100"]);
    expect(await needs()).toEqual(["Run: 2 failed"]);
  });

  test("a run with a rejected line is partly paid, until its other line comes back", async () => {
    const agent = await newAgent();
    const { runId, lineId } = await runOfTwo(agent);
    await api("POST", `/intents/${lineId}/reject`);
    await fault("reverse_payout");
    await approve(runId);
    await agent.execute(runId);
    await advance(MINUTE_MS);
    expect(await agent.get(runId)).toMatchObject({
      outcome: "part_paid",
      paid_zar: "100.00",
      lines_paid: { paid: 1, total: 2 },
    });
    for (const filter of [{}, { operation: "create_payout_batch" }]) {
      expect((await agent.call("list_intents", filter)).totals.paid_out_zar).toBe("100.00");
    }
    await advance(2 * DAY_MS);
    expect(await agent.get(runId)).toMatchObject({ outcome: "failed", paid_zar: "0.00" });
  });

  test("a link is unpaid, on its way and then paid, and shows its refunds", async () => {
    const agent = await newAgent();
    const link = await agent.carryOut(agent.link("300"));
    const { payment_id } = link.result;
    expect(link).toMatchObject({ outcome: "unpaid", paid_zar: "0.00" });
    await pay(payment_id);
    await advance(1000);
    expect(await agent.get(link.intent_id)).toMatchObject({ outcome: "on_its_way", paid_zar: "0.00" });
    await advance(MINUTE_MS);
    const refund = await agent.carryOut(agent.refund(payment_id, "300"));
    await advance(MINUTE_MS);
    expect(await agent.get(link.intent_id)).toMatchObject({
      outcome: "paid",
      paid_zar: "300.00",
      refunded_zar: "300.00",
    });
    expect(await api("GET", `/payments/${encodeURIComponent(payment_id)}`)).toMatchObject({
      intent_id: link.intent_id,
      payer: { name: "S. D." },
      refunds: [{ outcome: "paid", intent_id: refund.intent_id }],
    });
  });

  test("a payment whose money never arrives is not paid", async () => {
    const agent = await newAgent();
    const link = await agent.carryOut(agent.link("300"));
    await fault("lose_money");
    await pay(link.result.payment_id);
    await advance(8 * DAY_MS);
    expect(await agent.get(link.intent_id)).toMatchObject({ outcome: "not_received", paid_zar: "0.00" });
    expect(await references(agent, { outcome: "paid" })).toEqual([]);
    expect(await needs()).toEqual(["INV-1: 1 not_received"]);
  });

  test("nor is a web shop's, which Home tells of until it has been seen", async () => {
    await newAgent();
    await shopPayment("70");
    await fault("lose_money");
    const payment_id = await shopPayment("300");
    await advance(8 * DAY_MS);
    const owner = await sandboxOperator();
    expect((await owner.request("/sandbox")).text).toContain("never arrived");
    expect([(await operate("get_inbox")).never_arrived, (await operate("get_overview")).needs_count]).toEqual([
      [{ payment_id, amount_zar: "300.00" }],
      1,
    ]);
    await owner.post("/sandbox/dismiss", { intent_ids: payment_id });
    await api("POST", "/money/check", {});
    expect((await owner.request("/sandbox")).text).not.toContain("never arrived");
  });

  test("checking asks the rail when its webhooks are lost", async () => {
    const agent = await newAgent();
    const { intent_id, result } = await agent.carryOut(agent.link());
    await fault("drop_webhook", 10);
    await pay(result.payment_id);
    await advance(MINUTE_MS);
    expect(await agent.get(intent_id)).toMatchObject({ outcome: "unpaid" });
    expect(await api("POST", `/intents/${intent_id}/check`)).toMatchObject({ outcome: "paid" });
  });

  test("it says who will send what is approved", async () => {
    const [sender, proposer] = [await newAgent(), await newAgent({ access: "propose" })];
    const [first, second] = [await approved(sender.link("1")), await approved(proposer.link("2"))];
    expect(await sender.get(first)).toMatchObject({ outcome: "approved", sender: "agent" });
    expect(await sender.get(second)).toMatchObject({ outcome: "approved", sender: "person" });
    expect(await operate("get_overview")).toMatchObject({ needs_count: 2 });
    const { intent_id } = await proposer.link("3");
    await operate("approve_intents", { intent_ids: [intent_id], execute: true });
    expect(await sender.get(intent_id)).toMatchObject({ outcome: "scheduled", sender: "randgate" });
  });
});

describe("a list", () => {
  test("filters by outcome, and finds any part of a reference or a name", async () => {
    const agent = await newAgent();
    await agent.carryOut(agent.link("1", { reference: "Lapsing 1041", expires_in_days: 1 }));
    await agent.link("2", { reference: "Ignored" });
    await advance(4 * DAY_MS);
    await agent.carryOut(agent.link("3", { reference: "INV-1042" }));
    await agent.payout(await agent.payee("André’s Café"), "4", "Coffee");
    expect(await references(agent, { outcome: "expired" })).toEqual(["Ignored", "Lapsing 1041"]);
    expect(await references(agent, { outcome: "unpaid" })).toEqual(["INV-1042"]);
    expect(await references(agent, { search: "104" })).toEqual(["INV-1042", "Lapsing 1041"]);
    expect(await references(agent, { search: "andres CAF", operation: "create_payout" })).toEqual(["Coffee"]);
    expect(await references(agent, { search: "%" })).toEqual([]);
  });

  test("finds nothing behind a mask", async () => {
    const agent = await newAgent();
    await agent.link("1", { reference: "For 6200111234" });
    await agent.payee("Karoo Packaging", "6200111234");
    expect(await references(agent, { search: "620011" })).toEqual([]);
    expect(await references(agent, { search: "1234" })).toEqual(["For ****1234"]);
  });

  test("has a payee's whole history, under its old account or its new", async () => {
    const agent = await newAgent();
    const old = await agent.payee();
    await agent.carryOut(agent.payout(old, "1", "Before"));
    const current = await agent.payee("Karoo Packaging", "62009990009", { replaces: old });
    await agent.carryOut(agent.payout(current, "2", "After"));
    await advance(MINUTE_MS);
    for (const payee_id of [old, current]) {
      const { items } = await agent.call("list_intents", { payee_id, operation: "create_payout" });
      expect(items).toMatchObject(
        ["After", "Before"].map((reference) => ({ reference, paid_at: expect.stringMatching(/^2080/) })),
      );
    }
  });

  test("of activity has the web shop's payments among the requests, each once over all its pages", async () => {
    const agent = await newAgent();
    for (const number of [1, 2, 3]) {
      await shopPayment("5", { reference: `Order ${number}` });
      await advance(1000);
      await pay((await agent.carryOut(agent.link("6", { reference: `Link ${number}` }))).result.payment_id);
      await advance(MINUTE_MS);
    }
    const seen = async (filter: object) => {
      const all = [];
      for (let cursor; cursor !== null;) {
        const page = await operate("list_activity", { ...filter, limit: 2, cursor });
        all.push(...page.items.map(({ intent, movement }: any) => (intent ?? movement).reference));
        cursor = page.next_cursor;
      }
      return all;
    };
    expect(await seen({ outcome: "paid" })).toEqual(["Link 3", "Order 3", "Link 2", "Order 2", "Link 1", "Order 1"]);
    expect(await seen({ search: "rder 2" })).toEqual(["Order 2"]);
    expect(await seen({ operation: "create_payout" })).toEqual([]);
  });
});

describe("what needs a person", () => {
  test("stays, over a restart and for weeks, until it has been seen", async () => {
    const agent = await newAgent();
    const intent_id = await approved(agent.refund(await shopPayment(), "10"));
    await fault("refuse");
    await agent.execute(intent_id);
    await agent.link("5", { reference: "Nobody looked" });
    await restart();
    await advance(30 * DAY_MS);
    expect(await needs()).toEqual(["ORDER-1: 1 failed", "Nobody looked: 1 lapsed"]);
    await operate("dismiss_notices", { intent_ids: [intent_id] });
    await restart();
    expect(await operate("get_overview")).toMatchObject({ needs_count: 1 });
    expect(await chain("notice_dismissed")).toMatchObject([{ intent_id }]);
  });

  test("a payout that failed is warned of when it is asked for again, and leaves once that is sent", async () => {
    const agent = await newAgent();
    const payeeId = await agent.payee();
    await fault("fail_payout", 2);
    await agent.carryOut(agent.payout(payeeId, "410", "INV-1"));
    await advance(MINUTE_MS);
    await agent.carryOut(agent.payout(payeeId, "410", "INV-2"));
    await advance(MINUTE_MS);
    const again = await agent.carryOut(agent.payout(payeeId, "410", "INV-1"));
    expect(again.preview.warnings).toEqual([expect.stringContaining("did not reach the account")]);
    expect(await needs()).toEqual(["INV-2: 1 failed"]);
  });

  test("a paused payout cannot be dismissed, and leaves when it goes on", async () => {
    const agent = await newAgent();
    await fault("pause_payout");
    const { intent_id } = await agent.carryOut(agent.payout(await agent.payee()));
    await advance(MINUTE_MS);
    await operate("dismiss_notices", { intent_ids: [intent_id] });
    expect(await needs()).toEqual(["INV-1: 1 paused"]);
    await advance(2 * HOUR_MS);
    expect(await needs()).toEqual([]);
  });

  test("a run that a freeze has held is one notice, until it is sent", async () => {
    const agent = await newAgent();
    const { runId } = await runOfTwo(agent);
    await approve(runId);
    await agent.execute(runId);
    await setPolicy({ frozen: true });
    await advance(MINUTE_MS);
    expect([await needs(), (await agent.get(runId)).outcome]).toEqual([["Run: 2 held"], "approved"]);
    await setPolicy({ frozen: false });
    await agent.execute(runId);
    await advance(MINUTE_MS);
    expect([await needs(), (await agent.get(runId)).outcome]).toEqual([[], "paid"]);
  });
});

test("a person's own request meets the same rules, and no standing approval", async () => {
  await setPolicy({
    standing_approvals: [{ kind: "initiate_refund", max_amount_zar: "500", daily_budget_zar: "500" }],
  });
  const payment_id = await shopPayment("20000");
  const refund = (idempotency_key: string, amount_zar: string) =>
    operate("propose_intent", {
      operation: "initiate_refund",
      input: { idempotency_key, payment_id, amount_zar, reason: "duplicate" },
    });
  expect(await refund("a", "10")).toMatchObject({ state: "pending_approval", sender: "person" });
  expect(await refund("a", "10")).toMatchObject({ replayed: true });
  expect(await refund("b", "10")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
  expect(await refund("c", "15000")).toMatchObject({ code: "LIMIT_PER_PAYMENT" });
  expect(await refund("d", "ten")).toMatchObject({ code: "INVALID_ARGUMENT", field: "amount_zar" });
  expect((await rail()).refunds).toEqual([]);
});
