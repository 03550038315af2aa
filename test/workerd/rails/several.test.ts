import { expect, test } from "vitest";
import { MINUTE_MS } from "../../../core/values/calendar.ts";
import { api, approved, chain, fault, newAgent, pay, rail, setPolicy, shopPayment } from "../support/actors.ts";
import { openProduction, productionApi, savePolicy } from "../support/production.ts";
import { advance, http, restart, useFreshWorld } from "../support/world.ts";
import { deliverWebhooks, serve } from "./stand-ins/index.ts";
import { OzowStandIn } from "./stand-ins/ozow.ts";
import { PeachStandIn } from "./stand-ins/peach.ts";
import { YocoStandIn } from "./stand-ins/yoco.ts";

useFreshWorld();

/** The sandbox with test credentials for three rails, beside its built-in one. */
async function allRails() {
  const [ozow, peach, yoco] = [new OzowStandIn(), new PeachStandIn(), new YocoStandIn()];
  const variables = serve(ozow, peach, yoco);
  await restart(variables);
  const agent = await newAgent();
  const linkOn = async (name: string, amount = "1000"): Promise<string> =>
    (await agent.carryOut(agent.link(amount, { rail: name, reference: `INV-${name}` }))).result.payment_id;
  return { agent, ozow, peach, yoco, variables, linkOn };
}

test("whoami, the status and the diagnosis cover each rail, and one with bad settings stops no other", async () => {
  const { agent, variables, linkOn } = await allRails();
  await restart({ ...variables, SANDBOX_PEACH_ENTITY_ID: undefined });
  const { rails } = await agent.call("whoami");
  expect(rails).toMatchObject([
    { name: "ozow", is_default: true, operations: ["create_payment", "cancel_payment", "initiate_refund"] },
    { name: "peach", operations: [], problem: "SANDBOX_PEACH_ENTITY_ID must be set." },
    {
      name: "yoco",
      operations: ["create_payment"],
      limitations: expect.arrayContaining(["Only live checkouts can be refunded."]),
    },
    { name: "stitch", is_stand_in: true, limitations: [] },
  ]);
  expect(await api("GET", "/status")).toMatchObject({ rails, rail_problem: rails[1].problem });
  const { checks } = await api("GET", "/diagnosis");
  expect(new Set(checks.map((check: any) => check.rail)).size).toBe(4);
  expect(checks.filter((check: any) => check.outcome === "failed")).toMatchObject([{ rail: "peach" }]);
  expect(await agent.link("5", { rail: "peach" })).toMatchObject({ code: "RAIL_NOT_CONFIGURED" });
  expect(await agent.check(await linkOn("Yoco"))).toMatchObject({ rail: "yoco" });
});

test("an intent stays on the rail that it was approved for, and a missing default is never replaced", async () => {
  const { agent, ozow, peach, yoco } = await allRails();
  await setPolicy({ default_rail: "peach" });
  const [first, second] = [await approved(agent.link("5")), await approved(agent.link("6"))];
  await setPolicy({ default_rail: "yoco" });
  await agent.execute(first);
  await restart(ozow.variables);
  expect(await agent.execute(second)).toMatchObject({ code: "RAIL_NOT_CONFIGURED" });
  expect(await agent.link("7")).toMatchObject({
    code: "RAIL_NOT_CONFIGURED",
    message: expect.stringContaining("Yoco"),
  });
  expect([ozow, peach, yoco].map((each) => each.held().payments)).toEqual([[], [500], []]);
});

test("in production only an owner's passkey changes the default rail", async () => {
  const { owner, agent } = await openProduction();
  await restart(serve(new OzowStandIn("PRODUCTION"), new YocoStandIn("PRODUCTION")));
  expect(await productionApi("PATCH", "/policy", { default_rail: "yoco" })).toMatchObject({ httpStatus: 403 });
  await savePolicy(owner, { default_rail: "yoco" });
  await savePolicy(owner, { "money_out.daily_zar": "100" });
  expect(await agent.link()).toMatchObject({ preview: { rail: "yoco" } });
});

test("what a rail cannot do is a coded refusal, before anything is sent", async () => {
  const { agent, yoco, peach, linkOn } = await allRails();
  const paymentId = await linkOn("yoco");
  const refusals = [
    await agent.cancelLink(paymentId),
    await agent.refund(paymentId),
    await agent.link("1.99", { rail: "yoco" }),
    await agent.link("5", { rail: "yoco", expires_in_days: 7 }),
    await agent.link("5", { rail: "peach", expires_in_days: 31 }),
  ];
  expect(refusals.map(({ code }) => code)).toEqual(Array(5).fill("RAIL_UNSUPPORTED"));
  expect([yoco.writes.length, peach.writes.length]).toEqual([1, 0]);
});

test("a preview promises only what the rail will do", async () => {
  const { agent, ozow, variables } = await allRails();
  await restart({ ...variables, SANDBOX_OZOW_REFERENCE_PREFIX: "SHOP" });
  const onOzow = await agent.carryOut(agent.link("5", { reference: "Café no. 12/345 – March rent" }));
  expect(onOzow.preview.business_statement_reference).toBe("Cafeno12345March");
  expect(ozow.requests).toMatchObject([{ beneficiaryReference: "Cafeno12345March" }]);
  const onYoco = await agent.carryOut(agent.link("5", { rail: "yoco" }));
  expect(JSON.stringify(onYoco)).not.toMatch(/statement_reference|link_lasts_days|link_expires_at/);
  expect(onYoco.preview.warnings).toContain("The link cannot be cancelled once it is made.");
});

test("a refund follows its payment, and limits and duplicates span the rails", async () => {
  const { agent, ozow, peach, linkOn } = await allRails();
  await setPolicy({ money_out: { daily_zar: "250" } });
  const [onOzow, onPeach, onStitch] = [await linkOn("ozow"), await linkOn("peach"), await shopPayment()];
  ozow.pay(onOzow);
  peach.pay(onPeach);
  expect(await agent.link("1000", { rail: "yoco", reference: "INV-ozow" })).toMatchObject({
    code: "DUPLICATE_SUSPECTED",
  });
  await agent.carryOut(agent.refund(onStitch));
  await agent.carryOut(agent.refund(onPeach));
  expect(await agent.refund(onOzow)).toMatchObject({ code: "LIMIT_DAILY", remaining_zar: "50.00" });
  expect([ozow.refunds, peach.refunds, (await rail()).refunds].map(({ length }) => length)).toEqual([0, 1, 1]);
});

test("an unknown id is not found only if every rail that could have it has answered", async () => {
  const { agent } = await allRails();
  expect(await agent.check(crypto.randomUUID())).toMatchObject({ code: "NOT_FOUND" });
  await fault("fail_read", 3);
  expect(await agent.check(crypto.randomUUID())).toMatchObject({ code: "RAIL_UNAVAILABLE" });
});

test("one list pages through every rail, and says which are only remembered", async () => {
  const { agent, yoco, linkOn } = await allRails();
  const ids: string[] = [];
  for (const name of ["ozow", "peach", "yoco", "stitch"]) ids.push(await linkOn(name, "20"), await linkOn(name, "30"));
  yoco.pay(ids[4]);
  await pay(ids[7]);
  await advance(15 * MINUTE_MS);

  const pages = [await agent.call("list_transactions", { limit: 3 })];
  while (pages.at(-1).next_cursor)
    pages.push(await agent.call("list_transactions", { limit: 3, cursor: pages.at(-1).next_cursor }));
  const items = pages.flatMap((page) => page.items);
  expect(items.map((item): string => item.payment_id).toSorted()).toEqual(ids.toSorted());
  expect(items.filter((item) => item.as_last_seen).map((item) => item.rail)).toEqual(["ozow", "ozow", "yoco", "yoco"]);
  expect(pages[0].totals).toMatchObject({
    covers: "all_matches",
    count: 8,
    paid_zar: "50.00",
    only_randgate_links_on: ["ozow", "yoco"],
  });
  expect(await agent.call("list_transactions", { rail: "yoco", status: "paid" })).toMatchObject({
    items: [{ payment_id: ids[4] }],
  });
});

test("one rail's webhook reaches neither another's address nor another's payment", async () => {
  const { agent, yoco, linkOn } = await allRails();
  const onOzow = await linkOn("ozow");
  yoco.checkouts.push({ id: onOzow, amount: 100_000 });
  yoco.pay(onOzow);
  expect((await http("/webhooks/sandbox/ozow", { method: "POST", ...yoco.outbox[0]() })).status).toBe(401);
  await deliverWebhooks(yoco);
  expect(await chain("webhook_received")).toEqual([]);
  expect(await agent.check(onOzow)).toMatchObject({ payment_status: "unpaid" });
});

test("a charge that a webhook tells of and a read denies is neither paid nor unpaid", async () => {
  const { agent, peach, linkOn } = await allRails();
  const paymentId = await linkOn("peach");
  peach.pay(paymentId);
  peach.links[0].payment.status = "cancelled";
  await deliverWebhooks(peach);
  expect(await agent.check(paymentId)).toMatchObject({ payment_status: "unknown", refundable_zar: "0.00" });
});

test("two rails may give their refunds one id", async () => {
  const { owner, agent } = await openProduction();
  const [peach, yoco] = [new PeachStandIn("PRODUCTION"), new YocoStandIn("PRODUCTION")];
  await restart(serve(peach, yoco));
  const paymentIds = [];
  for (const [standIn, cents] of [
    [peach, 1000],
    [yoco, 2000],
  ] as const) {
    const { intent_id } = await agent.link("100", { rail: standIn.name, reference: standIn.name });
    await owner.submit(`/production/intents/${intent_id}/approve`, {});
    const { payment_id } = (await agent.execute(intent_id)).result;
    standIn.pay(payment_id);
    standIn.refundElsewhere(payment_id, cents);
    standIn.refunds[0].id = "1".repeat(32);
    standIn.finishRefunds();
    await deliverWebhooks(standIn);
    paymentIds.push(payment_id);
  }
  expect(await Promise.all(paymentIds.map((id) => agent.check(id)))).toMatchObject([
    { refunded_zar: "10.00" },
    { refunded_zar: "20.00" },
  ]);
});
