import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import {
  api,
  approved,
  exportText,
  fault,
  newAgent,
  pay,
  PAYER,
  setPolicy,
  shopPayment,
  times,
} from "../support/actors.ts";
import { invite, openProduction, productionApi, sandboxOperator } from "../support/production.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, http, restart, sql, useFreshWorld } from "../support/world.ts";
import { backend, HOOK, paidLink, rowsWritten } from "./support.ts";

useFreshWorld();

const TOOLSETS = ["payments", "payouts", "books"];
const withBooks = () => newAgent({ toolsets: TOOLSETS });
const log = async () => (await api("GET", "/webhook")).items;
const home = async () => (await (await sandboxOperator()).request("/sandbox")).text;
const types = (events: any[]) => events.map(({ type }) => type);
const down = () => new Response("Planted words", { status: 503 });

test("a paid link is told once, signed, with its metadata and without its payer, as list_events has it", async () => {
  const [shop, agent] = [await backend(), await withBooks()];
  const { intent_id, payment_id } = await paidLink(agent, "250", { metadata: { order: 1042, cart: "blue-7" } });
  await agent.carryOut(agent.refund(payment_id, "50"));
  await advance(2 * DAY_MS);
  const metadata = { order: "1042", cart: "blue-7" };
  expect(shop.events).toMatchObject([
    { type: "payment.paid", data: { intent_id, payment_id, amount_zar: "250.00", reference: "INV-1", metadata } },
    { type: "refund.paid", data: { payment_id, amount_zar: "50.00", metadata } },
  ]);
  expect(JSON.stringify(shop.events)).not.toMatch(new RegExp(`${PAYER.name}|S\\. D\\.|\\*4321`));
  const { items } = await agent.call("list_events");
  expect(items.map((event: any) => ({ ...event, timestamp: event.at }))).toEqual(shop.events);
  expect(await log()).toMatchObject([{ type: "refund.paid", state: "delivered", tries: 1 }, { state: "delivered" }]);
  expect(await exportText()).not.toContain("blue-7");
});

test("a link is not told as paid before its money has arrived, nor a shop's old payment when it is refunded", async () => {
  const [shop, agent] = [await backend(), await withBooks()];
  await agent.carryOut(agent.refund(await shopPayment()));
  await advance(HOUR_MS);
  const { result } = await agent.carryOut(agent.link());
  await pay(result.payment_id);
  expect(await agent.check(result.payment_id)).toMatchObject({ payment_status: "paid", money_received: "not_yet" });
  expect(types((await agent.call("list_events")).items)).toEqual(["refund.paid"]);
  await advance(HOUR_MS);
  expect(types(shop.events)).toEqual(["refund.paid", "payment.paid"]);
});

test("a payout whose reply was lost, and that is found already paid, is told once", async () => {
  const [shop, agent] = [await backend(), await withBooks()];
  const intentId = await approved(agent.payout(await agent.payee(), "70"));
  await fault("lose_reply");
  await agent.execute(intentId);
  vi.setSystemTime(Date.now() + HOUR_MS);
  await advance(DAY_MS);
  expect(shop.events.filter(({ type }) => type !== "intent.unknown")).toMatchObject([
    { type: "payout.paid", data: { intent_id: intentId, amount_zar: "70.00" } },
  ]);
  expect(JSON.stringify(shop.events)).not.toMatch(/Karoo|\*0001/);
});

test("what happened before the webhook was set, or while it was off, is not sent", async () => {
  const agent = await withBooks();
  await paidLink(agent, "1");
  await backend();
  await api("PUT", "/webhook", {});
  await paidLink(agent, "2");
  const shop = await backend();
  await paidLink(agent, "3");
  expect(shop.events.map(({ data }) => data.amount_zar)).toEqual(["3.00"]);
});

describe("a receiver that fails", () => {
  test("gets everything after two days and a restart, and is in the inbox meanwhile", async () => {
    const [shop, agent] = [await backend(), await withBooks()];
    shop.answer = down;
    for (const amount of ["1", "2", "3"]) await paidLink(agent, amount);
    expect(await home()).not.toContain("not reaching");
    await advance(2 * DAY_MS);
    expect(await home()).toMatch(/Needs you \(1\).*Events are not reaching shop.example.*It answered 503/);
    expect(JSON.stringify(await log())).not.toContain("Planted");
    await restart();
    shop.answer = () => new Response();
    await advance(DAY_MS);
    expect(shop.events.map(({ data }) => String(data.amount_zar)).toSorted()).toEqual(["1.00", "2.00", "3.00"]);
    expect(new Set(shop.tries.map((event) => JSON.stringify(event))).size).toBe(3);
    expect(await home()).toContain("Nothing is waiting");
  });

  test("one event holds up no other, is tried for three days, and is then a person's to send again", async () => {
    const [shop, agent] = [await backend(), await withBooks()];
    shop.answer = ({ data }) => (data.amount_zar === "1.00" ? down() : new Response());
    await paidLink(agent, "1");
    await advance(DAY_MS);
    await paidLink(agent, "2");
    expect(shop.events).toHaveLength(1);
    await advance(2 * DAY_MS);
    expect((await log())[1].state).toBe("retrying");
    await advance(DAY_MS);
    const [, failed] = await log();
    expect(failed).toMatchObject({ state: "failed", tries: 14 });
    expect(await home()).toContain("never accepted 1 event");

    const operator = await sandboxOperator();
    expect((await operator.request("/sandbox/webhook")).text).toContain("Never accepted");
    await operator.post("/sandbox/webhook/drop");
    expect(await home()).not.toContain("never accepted");
    shop.answer = () => new Response();
    await operator.post(`/sandbox/webhook/resend/${failed.event_id}`);
    await advance(1000);
    expect(shop.events[1].id).toBe(failed.event_id);
    expect(await home()).toContain("Nothing is waiting");
    expect(await api("POST", "/webhook/resend", { event_id: "evt_1_other" })).toMatchObject({ code: "NOT_FOUND" });
  });

  test("by a redirect is not followed, and a reply that never ends is not read", async () => {
    const [shop, agent] = [await backend(), await withBooks()];
    shop.answer = () => Response.redirect("https://shop.example/moved", 307);
    await paidLink(agent);
    expect(await log()).toMatchObject([{ state: "retrying", problem: expect.stringContaining("not followed") }]);
    shop.answer = () => new Response(new ReadableStream({ pull: (body) => body.enqueue(new Uint8Array(1024)) }));
    await advance(HOUR_MS);
    expect(await log()).toMatchObject([{ state: "delivered" }]);
  });

  test("costs few rows in a day however much waits, and the backlog then goes within the limit on requests", async () => {
    const [shop, agent] = [await backend(), await withBooks()];
    shop.answer = down;
    await times(70, async (index) =>
      agent.call("cancel_intent", { intent_id: (await agent.link(index + 1)).intent_id }),
    );
    expect(await rowsWritten(() => advance(DAY_MS))).toBeLessThan(2500);
    shop.answer = () => new Response();
    await api("POST", "/webhook/resend");
    await advance(1000);
    expect(new Set(shop.events.map(({ id }) => id)).size).toBe(70);
    expect(shop.events).toHaveLength(70);

    await advance(31 * DAY_MS);
    await paidLink(agent);
    expect([shop.events.length, (await sql("select * from deliveries")).length]).toEqual([71, 70]);
  });
});

test("a payment costs no row for events while nothing listens, and few with a webhook", async () => {
  const agent = await withBooks();
  const whole = (amount: string) => rowsWritten(() => paidLink(agent, amount).then(() => advance(10 * DAY_MS)));
  await whole("1");
  const alone = await whole("2");
  expect(await sql("select name from readers union select seq from deliveries")).toEqual([]);
  await backend();
  await whole("3");
  expect((await whole("4")) - alone).toBeLessThanOrEqual(6);
});

test("the address must be https, is kept secret with its secret, and takes an owner's passkey in production", async () => {
  for (const url of ["http://shop.example/hook", "https://user:word@shop.example/", "shop.example", "file:///hook"])
    expect(await api("PUT", "/webhook", { url })).toMatchObject({ code: "INVALID_ARGUMENT", field: "url" });
  const { secret } = await backend();
  const stored = JSON.stringify([await sql("select * from webhook"), await api("GET", "/webhook"), await exportText()]);
  for (const hidden of [secret.slice(6), "a-private-path"]) expect(stored).not.toContain(hidden);
  expect((await backend()).secret).not.toBe(secret);

  const { owner } = await openProduction();
  expect(await productionApi("PUT", "/webhook", { url: HOOK })).toMatchObject({ httpStatus: 403 });
  expect(await (await invite(owner, "approver")).submit("/production/webhook", { url: HOOK })).toMatchObject({
    status: 403,
  });
  expect((await owner.post("/production/webhook", { url: HOOK })).text).toContain("Tell shop.example");
  expect((await productionApi("GET", "/webhook")).host).toBeUndefined();
  expect((await owner.submit("/production/webhook", { url: HOOK })).copyable).toMatch(/^whsec_/);
  await owner.submit("/production/webhook/off");
  expect(await problemInExport(await exportText("production"))).toBeUndefined();
});

describe("list_events", () => {
  test("goes on after an event or next_after, a page at a time, and refuses an id from elsewhere", async () => {
    const agent = await withBooks();
    await setPolicy({ per_key: { calls_per_minute: 1000, open_intents: 200 } });
    const empty = await agent.call("list_events");
    expect(empty).toMatchObject({ items: [], has_more: false });
    await times(105, (index) => agent.link(index + 1));
    await advance(4 * DAY_MS);
    const seen = [];
    for (let page = { ...empty, has_more: true }; page.has_more; seen.push(...page.items))
      page = await agent.call("list_events", { after: page.next_after });
    expect(new Set(seen.map(({ data }) => data.amount_zar)).size).toBe(105);
    expect(types(seen)).toEqual(Array(105).fill("intent.expired"));
    expect((await agent.call("list_events", { after: seen[103].id })).items).toEqual([seen[104]]);
    for (const after of ["nonsense", `${seen[0].id}x`])
      expect(await agent.call("list_events", { after })).toMatchObject({ code: "NOT_FOUND", field: "after" });
  });

  test("needs the books, and shows a request only with the toolset that proposes it", async () => {
    const agent = await newAgent({ toolsets: ["payments"] });
    await agent.call("cancel_intent", { intent_id: (await agent.link("5")).intent_id });
    await paidLink(agent);
    expect(await agent.tools()).not.toContain("list_events");
    const reader = await newAgent({ access: "read", toolsets: ["books"] });
    expect(types((await reader.call("list_events")).items)).toEqual(["payment.paid"]);
  });
});

describe("metadata", () => {
  test.each([
    ["at most 10 keys", Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`k${index}`, "v"]))],
    ["1 to 200", { order: "x".repeat(201) }],
    ["1 to 200", { order: { id: "1" } }],
    ["a letter first", { "": "1" }],
    ["personal data", { customer: "thandi@example.com" }],
    ["personal data", { customer: "8001015009087" }],
    ["of type object", ["order"]],
  ])("is refused, saying %s", async (words, metadata) => {
    const refusal = await (await withBooks()).link("1", { metadata });
    expect(refusal).toMatchObject({
      code: "INVALID_ARGUMENT",
      field: "metadata",
      message: expect.stringContaining(words),
    });
  });

  test("is part of what an idempotency key stands for, and hides a stored account but never a UUID", async () => {
    const agent = await withBooks();
    const link = (metadata: unknown) => agent.link("9", { idempotency_key: "one", metadata });
    await link({ a: "1", b: "2" });
    expect(await link('{"b": 2, "a": "1"}')).toMatchObject({ replayed: true });
    expect(await link({ a: "1", b: "3" })).toMatchObject({ code: "IDEMPOTENCY_KEY_REUSED" });

    await agent.payee("Karoo Packaging", "62001110001");
    const order = "3f2a9c1e-7b4d-4e8a-9c3b-a0821234567f";
    await paidLink(agent, "8", { metadata: { account_number: "62001110001", order } });
    expect((await agent.call("list_events")).items[0].data.metadata).toEqual({ account_number: "****0001", order });
    expect(JSON.stringify(await sql("select terms from intents"))).not.toContain("62001110001");
  });
});

describe("return_url", () => {
  const return_url = "https://shop.example/thanks?order=7";

  test("must be on a listed origin, at the proposal, at the send and when the payer comes back", async () => {
    const agent = await withBooks();
    expect(await agent.link("1", { return_url })).toMatchObject({ code: "NOT_PERMITTED", field: "return_url" });
    await setPolicy({ return_origins: ["https://Shop.example/"] });
    for (const other of [
      "https://shop.example.org/",
      "https://shop.example:8443/",
      "https://shop.example@other.example/",
    ])
      expect(await agent.link("1", { return_url: other })).toMatchObject({ field: "return_url" });

    const { result, preview } = await agent.carryOut(agent.link("1", { return_url }));
    expect(preview.return_origin).toBe("https://shop.example");
    const comeBack = (id: string) =>
      http(`/return/sandbox?${new URLSearchParams({ id, status: "complete" }).toString()}`);
    expect((await comeBack(result.payment_id)).headers.get("location")).toBe(return_url);
    expect((await comeBack("other")).status).toBe(200);
    expect(await (await http(result.url)).text()).toContain(`href="${return_url}"`);
    expect(JSON.stringify(await sql("select * from intents")) + (await exportText())).not.toContain("thanks");

    const waiting = await approved(agent.link("2", { return_url }));
    await setPolicy({ return_origins: null });
    expect(await agent.execute(waiting)).toMatchObject({ code: "NOT_PERMITTED" });
    expect((await comeBack(result.payment_id)).status).toBe(200);
    await advance(MINUTE_MS);
  });

  test("has origins that are only origins, and that the token cannot add to in production", async () => {
    for (const origin of ["https://shop.example/thanks", "http://shop.example", "shop.example"])
      expect(await api("PATCH", "/policy", { return_origins: [origin] })).toMatchObject({ code: "INVALID_ARGUMENT" });
    const patch = { return_origins: ["https://shop.example"] };
    expect(await productionApi("PATCH", "/policy", patch)).toMatchObject({ httpStatus: 403 });
  });
});
