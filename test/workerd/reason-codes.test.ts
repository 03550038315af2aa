import { runInDurableObject } from "cloudflare:test";
import { expect, test, vi } from "vitest";
import { newSecret } from "../../core/values/credentials.ts";
import { MARKET_REASONS } from "../../core/vocabulary/market-reasons.ts";
import { REASON_CODES, REASONS } from "../../core/vocabulary/reason-codes.ts";
import { Keyring } from "../../durable-objects/ledger/kernel/keyring.ts";
import { silenceWitness } from "./restores/support.ts";
import {
  type Agent,
  api,
  approved,
  chain,
  fault,
  newAgent,
  rail,
  rpc,
  setPolicy,
  shopPayment,
} from "./support/actors.ts";
import { ledger, restart, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const after = async (change: Promise<unknown>, call: () => Promise<any>) => change.then(call);

/** For each code, the shortest way for an agent to earn it. `paid` is a payment of R20 000. */
const SCENES: Record<string, (agent: Agent, paid: string) => Promise<any>> = {
  NOT_SET_UP: (agent) => after(restart({ RANDGATE_SECRET: "short" }), async () => (await rpc(agent.key, {})).json()),
  SECRET_MISMATCH: (agent) => after(restart({ RANDGATE_SECRET: newSecret() }), () => agent.link()),
  async RESTORING(agent) {
    const filling = (change: (kv: SyncKvStorage) => unknown) =>
      runInDurableObject(ledger(), (_, { storage }) => change(storage.kv)).then(() => restart());
    await filling((kv) => kv.put("filling", { next: "a later part" }));
    return agent.link().finally(() => filling((kv) => kv.delete("filling")));
  },
  async WITNESS_UNAVAILABLE(agent) {
    const intentId = await approved(agent.link());
    const outage = silenceWitness();
    return agent.execute(intentId).finally(() => outage.mockRestore());
  },
  QUOTA_SPENT: (agent) => after(restart({ DAILY_ROW_WRITES: "1" }), () => agent.link()),
  NOT_PERMITTED: async () => (await newAgent({ access: "read" })).link(),
  RATE_LIMITED: (agent) => after(setPolicy({ per_key: { writes_per_day: 0 } }), () => agent.link()),
  IDEMPOTENCY_KEY_REQUIRED: (agent) => agent.link("1", { idempotency_key: undefined }),
  INVALID_ARGUMENT: (agent) => agent.link("1,234"),
  IDEMPOTENCY_KEY_REUSED: (agent) =>
    after(agent.link("1", { idempotency_key: "k" }), () => agent.link("2", { idempotency_key: "k" })),
  FROZEN: (agent) => after(setPolicy({ frozen: true }), () => agent.link()),
  RAIL_NOT_CONFIGURED: (agent) => after(restart({ SANDBOX_STITCH_CLIENT_ID: "test-half" }), () => agent.link()),
  RAIL_UNSUPPORTED: (agent) =>
    after(restart({ SANDBOX_YOCO_SECRET_KEY: "sk_test_synthetic" }), () => agent.link("1.99", { rail: "yoco" })),
  async FILE_NEEDED(agent) {
    await api("PUT", "/bank-account", { bank: "FNB", account_number: "62009990009", name: "Kelp Works" });
    return agent.carryOut(agent.payout(await agent.payee(), "100", "INV-1", { rail: "bank" }));
  },
  async RAIL_CHANGED(agent) {
    const intentId = await approved(agent.link());
    await restart({ SANDBOX_STITCH_CLIENT_ID: "test-other", SANDBOX_STITCH_CLIENT_SECRET: "another secret" });
    return agent.execute(intentId);
  },
  RAIL_UNAVAILABLE: (agent, paid) => after(fault("fail_read", 3), () => agent.refund(paid)),
  NOT_FOUND: (agent) => agent.refund("nothing"),
  async PAYEE_NOT_ACTIVE(agent) {
    const payee_id = await agent.payee();
    return after(agent.call("disable_payee", { payee_id }), () => agent.payout(payee_id));
  },
  PAYEE_COOLING_OFF: (agent) =>
    after(setPolicy({ cooling_off_hours: 1 }), async () => agent.payout(await agent.payee())),
  DUPLICATE_SUSPECTED: (agent) => after(agent.link(), () => agent.link()),
  PAYMENT_NOT_REFUNDABLE: async (agent) => agent.refund(await shopPayment("100", { paid: false, reference: "UNPAID" })),
  PAYMENT_NOT_CANCELLABLE: (agent, paid) => agent.cancelLink(paid),
  REFUND_EXCEEDS_PAYMENT: (agent, paid) => agent.refund(paid, "20000.01"),
  async PAYMENT_CHANGED(agent, paid) {
    const intentId = await approved(agent.refund(paid));
    await api("POST", `/rail/payments/${paid}/refund`, { amount_zar: "100" });
    return agent.execute(intentId);
  },
  async MANDATE_ENDED(agent) {
    const { mandate_id } = (await agent.carryOut(agent.mandate())).result;
    await api("POST", `/rail/mandates/${mandate_id}/decline`);
    return agent.call("cancel_mandate", { idempotency_key: "end", mandate_id });
  },
  LIMIT_PER_PAYMENT: (agent, paid) => agent.refund(paid, "10000.01"),
  LIMIT_DAILY: (agent, paid) => after(setPolicy({ money_out: { daily_zar: "99" } }), () => agent.refund(paid)),
  LIMIT_MONTHLY: (agent, paid) => after(setPolicy({ money_out: { monthly_zar: "99" } }), () => agent.refund(paid)),
  TOO_MANY_OPEN_INTENTS: (agent) => after(setPolicy({ per_key: { open_intents: 0 } }), () => agent.link()),
  APPROVAL_REQUIRED: async (agent) => agent.execute((await agent.link()).intent_id),
  async INTENT_CLOSED(agent) {
    const { intent_id } = await agent.link();
    return after(api("POST", `/intents/${intent_id}/reject`), () => agent.execute(intent_id));
  },
  async WRONG_STATE(agent, paid) {
    const intentId = await approved(agent.refund(paid));
    await fault("refuse");
    return after(agent.execute(intentId), () => agent.call("cancel_intent", { intent_id: intentId }));
  },
  INTERNAL_ERROR(agent) {
    vi.spyOn(console, "error").mockImplementation(() => undefined);
    vi.spyOn(Keyring.prototype, "nonce").mockImplementation(() => {
      throw new Error("A bug");
    });
    return agent.link();
  },
};

// The market's tests have the scenes for its codes.
const CODES = REASON_CODES.filter((code) => !(code in MARKET_REASONS));

test("every reason code has a scene, in the documented order", () => {
  expect(Object.keys(SCENES)).toEqual(CODES);
});

test.each(CODES)("%s says what to do next, and nothing reaches the rail", async (code) => {
  const agent = await newAgent();
  const paid = await shopPayment("20000");
  const result = await SCENES[code](agent, paid);
  const { status, nextStep } = REASONS[code];
  expect(result).toMatchObject({ status, code, message: expect.stringMatching(/\w/), next_step: nextStep });

  await restart();
  const { payments, refunds } = await rail();
  expect(payments.filter((each: any) => each.reference === "INV-1" || each.state === "cancelled")).toEqual([]);
  expect(refunds.filter((each: any) => each.reference.includes("ORDER-1"))).toEqual([]);
  const recorded = (await chain("refusal")).map((entry) => ({ code: entry.code, seq: entry.seq, hash: entry.hash }));
  expect(recorded).toEqual(status === "refused" ? [{ code, ...result.receipt }] : []);
});
