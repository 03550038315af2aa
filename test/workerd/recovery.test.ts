import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import {
  type Agent,
  api,
  approved,
  chain,
  fault,
  newAgent,
  rail,
  setPolicy,
  setSwitches,
  shopPayment,
} from "./support/actors.ts";
import { holdWire, tapWire } from "./support/wire.ts";
import { advance, ledger, restart, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

test("work that no feature can do holds up no other", async () => {
  const agent = await newAgent();
  const intentId = await approved(agent.link());
  await sql("insert into due_work (task, subject, lane, due_at_ms, runs) values ('remind', 'x', 'remind', 1, 0)");
  await restart();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  await fault("lose_reply");
  await agent.execute(intentId);
  await advance(MINUTE_MS);
  expect(await agent.get(intentId)).toMatchObject({ state: "executed" });
  expect(String(logged.mock.calls)).toContain("No feature has this task");
});

const KINDS = [
  {
    kind: "link",
    mutation: "CreatePayment",
    propose: (agent: Agent) => agent.link(),
    effects: async () =>
      (await rail()).payments.filter((each: any) => each.state === "pending").map((each: any) => each.payment_id),
    idOf: (result: any) => result.payment_id,
  },
  {
    kind: "refund",
    mutation: "CreateRefund",
    propose: async (agent: Agent) => agent.refund(await shopPayment()),
    effects: async () => (await rail()).refunds.map((each: any) => each.refund_id),
    idOf: (result: any) => result.refund_id,
  },
  {
    kind: "cancellation",
    mutation: "CancelPayment",
    propose: async (agent: Agent) => agent.cancelLink(await shopPayment("100", { paid: false })),
    effects: async () =>
      (await rail()).payments.filter((each: any) => each.state === "cancelled").map((each: any) => each.payment_id),
    idOf: (result: any) => result.payment_id,
  },
];

async function abortLedger() {
  await runInDurableObject(ledger(), (_, state) => state.abort()).catch(() => undefined);
}

describe.each(KINDS)("a $kind", ({ mutation, propose, effects, idOf }) => {
  async function expectDoneOnce(agent: Agent, intentId: string) {
    const intent = await agent.get(intentId);
    expect(intent.state).toBe("executed");
    expect(await effects()).toEqual([idOf(intent.result)]);
  }

  test.each(["lose_reply", "lose_request", "partial_error", "server_error"])(
    "is unknown after %s, and done once within 30 seconds",
    async (name) => {
      const agent = await newAgent();
      const intentId = await approved(propose(agent));
      await fault(name);
      expect(await agent.execute(intentId)).toMatchObject({ status: "ok", state: "unknown" });
      expect(await agent.execute(intentId)).toMatchObject({ state: "unknown", replayed: true });
      await restart();
      await advance(30_000);
      await expectDoneOnce(agent, intentId);
    },
  );

  test.each([
    { lookup_lag_seconds: 300 },
    {
      lookup_lag_seconds: 300,
      names_duplicate_nonce: false,
      unique_external_reference: true,
      refuses_late_cancel: true,
    },
    { lookup_lag_seconds: 300, replays_idempotency_key: true },
    { lookup_lag_seconds: 3000, nonce_lifetime_seconds: 900 },
    {
      filters_within_page: true,
      refunds_need_refund_scope: true,
      refusal_uses_nonce: true,
      counts_pending_refunds: true,
    },
  ])("is done once after a lost reply when the rail behaves as %j", async (switches) => {
    const agent = await newAgent();
    const intentId = await approved(propose(agent));
    await setSwitches(switches);
    await fault("lose_reply");
    await agent.execute(intentId);
    await advance(DAY_MS);
    await expectDoneOnce(agent, intentId);
  });

  test.each([
    ["before the first commit", "client_credentials", "before", "approved"],
    ["after the first commit, before the rail has it", mutation, "before", "executing"],
    ["after the rail has acted, before the second commit", mutation, "after", "executing"],
  ] as const)("is done once when the object is aborted %s", async (_, operation, when, stateAfterAbort) => {
    const agent = await newAgent();
    const intentId = await approved(propose(agent));
    await restart();
    const wire = holdWire(operation, when);
    const executing = agent.execute(intentId);
    await wire.reached();
    await abortLedger();
    wire.drop();
    expect(await executing).toMatchObject({ status: "not_available", code: "INTERNAL_ERROR" });
    expect(await agent.get(intentId)).toMatchObject({ state: stateAfterAbort });
    expect(await effects()).toHaveLength(when === "after" ? 1 : 0);

    await agent.execute(intentId);
    await advance(30_000);
    await expectDoneOnce(agent, intentId);
  });

  test("is done once when the object is aborted after the second commit", async () => {
    const agent = await newAgent();
    const intentId = await approved(propose(agent));
    const { result } = await agent.execute(intentId);
    await abortLedger();
    expect(await agent.execute(intentId)).toMatchObject({ replayed: true, result });
    await advance(HOUR_MS);
    await expectDoneOnce(agent, intentId);
  });

  test.each(["before", "after"] as const)(
    "is done once when the object is aborted during a resend, %s the rail acts",
    async (when) => {
      const agent = await newAgent();
      const intentId = await approved(propose(agent));
      await fault("lose_request");
      await agent.execute(intentId);
      const wire = holdWire(mutation, when);
      const ringing = advance(2000).catch(() => undefined);
      await wire.reached();
      await abortLedger();
      wire.drop();
      await ringing;
      await advance(HOUR_MS);
      await expectDoneOnce(agent, intentId);
    },
  );

  test("is done once when its first request lands after its resend", async () => {
    const agent = await newAgent();
    const intentId = await approved(propose(agent));
    const wire = holdWire(mutation, "before");
    const executing = agent.execute(intentId);
    await wire.reached();
    await abortLedger();
    await executing;
    await advance(30_000);
    wire.release();
    await wire.landed();
    await advance(HOUR_MS);
    await expectDoneOnce(agent, intentId);
  });

  test("fails for good when its first send is refused", async () => {
    const agent = await newAgent();
    const intentId = await approved(propose(agent));
    await fault("refuse");
    expect(await agent.execute(intentId)).toMatchObject({
      state: "failed",
      detail: expect.stringContaining("BAD_USER_INPUT"),
    });
    expect(await agent.execute(intentId)).toMatchObject({ state: "failed", replayed: true });
    await advance(HOUR_MS);
    expect(await effects()).toEqual([]);
  });
});

describe("an unknown refund", () => {
  async function unknownRefund(name = "lose_request", count = 1) {
    const agent = await newAgent();
    const paymentId = await shopPayment();
    const intentId = await approved(agent.refund(paymentId, "600"));
    await fault(name, count);
    await agent.execute(intentId);
    return { agent, paymentId, intentId };
  }

  test("is never resent after 15 minutes, never fails on an empty lookup, and keeps its hold", async () => {
    const { agent, paymentId, intentId } = await unknownRefund("lose_request", 1000);
    await advance(15 * MINUTE_MS);
    await fault("lose_request", 0);
    await advance(40 * DAY_MS);
    expect((await rail()).refunds).toEqual([]);
    expect(await agent.get(intentId)).toMatchObject({ state: "unknown", needs_operator: true });
    expect(await agent.dailyRemaining()).toBe("24400.00");
    expect(await agent.refund(paymentId, "600")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await agent.refund(paymentId, "500")).toMatchObject({ code: "REFUND_EXCEEDS_PAYMENT" });
    expect(await agent.call("cancel_intent", { intent_id: intentId })).toMatchObject({ code: "WRONG_STATE" });
  });

  test("does not fail when a resend is refused", async () => {
    const { agent, intentId } = await unknownRefund();
    await fault("refuse", 1000);
    await advance(HOUR_MS);
    expect(await chain("intent_resent")).not.toEqual([]);
    expect(await agent.get(intentId)).toMatchObject({ state: "unknown" });
  });

  test("fails when the rail's own record shows that it failed", async () => {
    await fault("fail_refund");
    const { agent, intentId } = await unknownRefund("lose_reply");
    vi.setSystemTime(Date.now() + MINUTE_MS);
    await advance(0);
    expect(await agent.get(intentId)).toMatchObject({
      state: "failed",
      detail: expect.stringContaining("inactive_account"),
    });
    expect(await agent.dailyRemaining()).toBe("25000.00");
  });

  test("is not settled by a record with another amount", async () => {
    const { agent, intentId } = await unknownRefund("lose_reply");
    tapWire(async (_, forward) =>
      forward().then((answer) => answer && { ...answer, body: answer.body.replace('"600"', '"60"') }),
    );
    await advance(HOUR_MS);
    expect(await agent.get(intentId)).toMatchObject({ state: "unknown" });
    expect(await chain("intent_resent")).toEqual([]);
  });

  test.each([
    ["FROZEN", () => setPolicy({ frozen: true })],
    ["LIMIT_PER_PAYMENT", () => setPolicy({ money_out: { per_payment_zar: "1" } })],
    ["NOT_PERMITTED", ({ agent }: any) => api("DELETE", `/keys/${agent.id}`)],
    [
      "REFUND_EXCEEDS_PAYMENT",
      ({ paymentId }: any) => api("POST", `/rail/payments/${paymentId}/refund`, { amount_zar: "500" }),
    ],
  ])("is not resent past %s", async (code, change) => {
    const scene = await unknownRefund();
    await change(scene);
    await advance(HOUR_MS);
    expect((await rail()).refunds.filter((each: any) => each.amount_zar === "600.00")).toEqual([]);
    expect(await api("GET", `/intents/${scene.intentId}`)).toMatchObject({
      state: "unknown",
      detail: `Not resent: ${code}.`,
    });
  });

  test("is still looked up during a freeze", async () => {
    const { agent, intentId } = await unknownRefund("lose_reply");
    await setPolicy({ frozen: true });
    await advance(30_000);
    expect(await agent.get(intentId)).toMatchObject({ state: "executed" });
  });

  test.each(["failed", "executed"])("can be settled by an operator as %s, and still counts", async (outcome) => {
    const { agent, intentId } = await unknownRefund();
    expect(await api("POST", `/intents/${intentId}/settle`, { outcome, note: "Checked" })).toMatchObject({
      state: outcome,
    });
    await advance(HOUR_MS);
    expect((await rail()).refunds).toEqual([]);
    expect(await agent.dailyRemaining()).toBe("24400.00");
    expect(await chain(`intent_${outcome}`)).toMatchObject([{ actor: "operator:token" }]);
  });

  test("cannot be settled while the rail cannot be asked", async () => {
    const { intentId } = await unknownRefund("lose_reply");
    await fault("reject_token", 2);
    expect(await api("POST", `/intents/${intentId}/settle`, { outcome: "failed" })).toMatchObject({
      code: "RAIL_UNAVAILABLE",
    });
  });

  test("that was settled as failed becomes executed, and is charged, when its record turns up", async () => {
    await setSwitches({ lookup_lag_seconds: 3000 });
    const { agent, paymentId, intentId } = await unknownRefund("lose_reply");
    expect(await api("POST", `/intents/${intentId}/settle`, { outcome: "failed" })).toMatchObject({ state: "failed" });
    await advance(2 * HOUR_MS);
    expect(await agent.get(intentId)).toMatchObject({ state: "executed", rail_status: "completed" });
    expect(await agent.dailyRemaining()).toBe("24400.00");
    expect(await agent.refund(paymentId, "600")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
  });

  test("is left to an operator when the rail replays its error", async () => {
    await setSwitches({ replays_idempotency_key: true, replays_errors: true });
    const { agent, intentId } = await unknownRefund("server_error");
    await advance(HOUR_MS);
    expect(await agent.get(intentId)).toMatchObject({ state: "unknown", needs_operator: true });
  });

  test("is shown to whoever approves another refund of its payment, whatever the standing approval", async () => {
    const { agent, paymentId } = await unknownRefund();
    await setPolicy({ standing_approvals: [{ kind: "initiate_refund", max_amount_zar: 999, daily_budget_zar: 999 }] });
    const { state, preview } = await agent.refund(paymentId, "399");
    expect([state, preview.warnings.join()]).toEqual([
      "pending_approval",
      expect.stringContaining("R600.00, are waiting"),
    ]);
  });

  test("is looked up before a backlog of polls", async () => {
    const agent = await newAgent();
    for (let count = 1; count <= 10; count++) await agent.carryOut(agent.link(count));
    const { intentId } = await unknownRefund("lose_reply");
    await sql("update due_work set due_at_ms = 1 where task = 'poll_record'");
    vi.setSystemTime(Date.now() + 2000);
    await runDurableObjectAlarm(ledger());
    expect(await agent.get(intentId)).toMatchObject({ state: "executed" });
  });

  test("is settled by the rail's record, not by an operator who says otherwise", async () => {
    const { intentId } = await unknownRefund("lose_reply");
    expect(await api("POST", `/intents/${intentId}/settle`, { outcome: "failed" })).toMatchObject({
      state: "executed",
    });
  });
});

test("a spare link is never shown, and is cancelled once the rail lists it", async () => {
  const agent = await newAgent();
  const intentId = await approved(agent.link());
  await setSwitches({ lookup_lag_seconds: 20 });
  await fault("lose_reply");
  await agent.execute(intentId);
  await advance(30_000);
  const { result } = await agent.get(intentId);
  const { items } = await agent.call("list_transactions", { status: "unpaid" });
  expect(items).toHaveLength(2);
  expect(items.flatMap((item: any) => item.url ?? [])).toEqual([result.url]);
  const spare = items.find((item: any) => item.payment_id !== result.payment_id).payment_id;
  expect(await agent.check(spare)).not.toHaveProperty("url");
  await advance(HOUR_MS);
  expect(await chain("spare_link_cancelled")).toMatchObject([{ payment_id: spare }]);
});

test("an unknown link cannot be settled as executed, since there would be no link to hand out", async () => {
  const agent = await newAgent();
  const intentId = await approved(agent.link());
  await fault("lose_request");
  await agent.execute(intentId);
  expect(await api("POST", `/intents/${intentId}/settle`, { outcome: "executed" })).toMatchObject({ field: "outcome" });
});

test("a rail that cannot be read leaves the approval unused", async () => {
  const agent = await newAgent();
  const intentId = await approved(agent.refund(await shopPayment()));
  await fault("fail_read", 3);
  expect(await agent.execute(intentId)).toMatchObject({ status: "not_available", code: "RAIL_UNAVAILABLE" });
  expect(await agent.execute(intentId)).toMatchObject({ state: "executed", replayed: false });
});

test("a slow rail call holds up work on its own payment only", async () => {
  const agent = await newAgent();
  const [slowPayment, otherPayment] = [await shopPayment(), await shopPayment()];
  const [slow, queued, unrelated] = [
    await approved(agent.refund(slowPayment, "1")),
    await approved(agent.refund(slowPayment, "2")),
    await approved(agent.refund(otherPayment, "3")),
  ];
  const wire = holdWire("CreateRefund", "before");
  const first = agent.execute(slow);
  await wire.reached();
  const second = agent.execute(queued);
  expect(await agent.execute(unrelated)).toMatchObject({ state: "executed" });
  expect(await agent.get(queued)).toMatchObject({ state: "approved" });
  wire.release();
  await Promise.all([first, second]);
  expect((await rail()).refunds.map((each: any) => each.amount_zar)).toEqual(["3.00", "1.00", "2.00"]);
});
