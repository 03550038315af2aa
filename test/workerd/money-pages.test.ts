import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import type { Fields, Visitor } from "../visitor.ts";
import { type Agent, api, fault, newAgent, pay, rail, setPolicy, shopPayment } from "./support/actors.ts";
import { invite, openProduction, sandboxOperator } from "./support/production.ts";
import { advance, useFreshWorld } from "./support/world.ts";

useFreshWorld();

type Page = Awaited<ReturnType<Visitor["request"]>>;

const badges = ({ html }: Page) =>
  [...html.matchAll(/class="badge (\w*)">([^<]*)/g)].map(([, tone, label]) => `${label} ${tone}`.trim());
const ticked = ({ html }: Page) => [...html.matchAll(/name="intent_ids" value="(\w+)" checked/g)].map(([, id]) => id);
const valueOf = ({ html }: Page, name: string) => new RegExp(`name="${name}" value="([^"]*)"`).exec(html)?.[1] ?? "";
const paymentPath = (id: string) => `/payments/${encodeURIComponent(id)}`;

function linkTo({ html }: Page, words: string) {
  const links = [...html.matchAll(/<a [^>]*href="([^"]*)"[^>]*>(.*?)<\/a>/g)];
  const [, href = ""] = links.find(([, , inner = ""]) => inner.includes(words)) ?? [];
  expect(href, words).not.toBe("");
  return href.replaceAll("&amp;", "&");
}

async function start(grant?: object) {
  const [agent, owner] = [await newAgent(grant), await sandboxOperator()];
  const at = (path: string) => (path.startsWith("/sandbox") ? path : `/sandbox${path}`);
  const open = (path = "") => owner.request(at(path));
  /** The page that a form leads to. */
  const send = async (path: string, fields: Fields = {}) => {
    const answer = await owner.post(at(path), fields);
    return { ...(answer.location ? await owner.request(answer.location) : answer), location: answer.location ?? "" };
  };
  return { agent, owner, open, send };
}

async function runOfTwo(agent: Agent) {
  const payee_id = await agent.payee();
  const { intent_id } = await agent.run(
    [100, 250].map((amount_zar) => ({ payee_id, amount_zar, reference: `R${amount_zar}` })),
  );
  const { items } = await agent.call("list_intents", { batch_id: intent_id });
  return { run: `/intents/${intent_id}`, line: `/intents/${items[0].intent_id}` };
}

describe("what the money did", () => {
  test("a payout that bounces and is paid again from Home counts once, everywhere", async () => {
    const { agent, open, send } = await start();
    const payee = await agent.payee();
    await agent.carryOut(agent.payout(payee, "7377.25", "INV-1"));
    await fault("fail_payout");
    await agent.carryOut(agent.payout(payee, "5000", "INV-2"));
    await advance(MINUTE_MS);

    const form = await open(linkTo(await open(), "Pay again"));
    const fields = Object.fromEntries(
      ["idempotency_key", "amount_zar", "reference"].map((name) => [name, valueOf(form, name)]),
    );
    const { location } = await send(`/payees/${payee}/pay`, fields);
    await send(`${location}/approve`, { execute: "true" });
    await advance(MINUTE_MS);

    for (const path of ["", "/activity", "/money"]) expect((await open(path)).text).toContain("Money out R12 377.25");
    expect((await open(`/payees/${payee}`)).text).toContain("R12 377.25 paid");
    expect(badges(await open("/activity?operation=create_payout"))).toEqual(["Paid good", "Failed bad", "Paid good"]);
    const money = await open("/money");
    expect(money.text).toContain("R17 377.25 was sent. Of that, R5 000.00 failed");
    expect((await open(linkTo(money, "Karoo Packaging"))).text.match(/−R[\d .]+\d/g)).toEqual([
      "−R5 000.00",
      "−R7 377.25",
    ]);
  });

  test("a run whose lines all fail has paid nothing, and nothing of it is green", async () => {
    const { agent, open, send } = await start();
    const { run } = await runOfTwo(agent);
    await fault("fail_payout", 2);
    await send(`${run}/approve`, { execute: "true" });
    await advance(MINUTE_MS);
    expect((await open(run)).text).toContain("Failed R0.00 paid · 0 of 2 paid");
    for (const path of ["", "/runs"])
      expect((await open(path)).text).toMatch(/R0\.00 of R350\.00 Payment run Failed .*0 of 2 paid/);
    for (const path of ["", "/runs", run]) expect(new Set(badges(await open(path)))).toEqual(new Set(["Failed bad"]));
  });

  test("a run with a rejected line shows what is left to send, and then what was paid", async () => {
    const { agent, open, send } = await start();
    const { run, line } = await runOfTwo(agent);
    await send(`${line}/reject`);
    for (const path of ["", "/runs", "/activity"]) expect((await open(path)).text).toContain("R100.00 Payment run");
    expect((await open()).html).not.toContain('name="intent_ids"');
    await send(`${run}/approve`, { execute: "true" });
    await advance(MINUTE_MS);
    expect((await open(run)).text).toContain("Partly paid R100.00 paid · 1 of 2 paid");
  });

  test("money that never arrives is a warning, on Home too, until it has been seen", async () => {
    const { agent, open, send } = await start();
    const { intent_id, result } = await agent.carryOut(agent.link("300"));
    await fault("lose_money");
    await pay(result.payment_id);
    await advance(MINUTE_MS);
    for (const path of ["", "/activity", `/intents/${intent_id}`, paymentPath(result.payment_id)])
      expect(badges(await open(path))).toEqual(["Money never arrived bad"]);
    expect((await open()).text).toMatch(/Needs you \(1\).*Do not hand over goods.*Money in R0\.00/);
    expect((await send("/dismiss", { intent_ids: intent_id })).text).toContain("Nothing is waiting");
  });

  test("a refunded payment shows its payer and refunds, linked both ways", async () => {
    const { agent, open } = await start();
    const link = await agent.carryOut(agent.link("300"));
    await pay(link.result.payment_id);
    await advance(MINUTE_MS);
    const refund = await agent.carryOut(agent.refund(link.result.payment_id, "300"));
    await advance(MINUTE_MS);
    const path = linkTo(await open("/activity"), "Pay link");
    const payment = await open(path);
    expect(payment.text).toMatch(
      /R300\.00 refunded .*All of it has been refunded.*Paid from S\. D\..*Refunds R300\.00 Refund Paid/,
    );
    expect(payment.html).not.toContain('/refund"');
    for (const { intent_id } of [link, refund]) {
      expect(payment.html).toContain(`/intents/${intent_id}"`);
      expect(linkTo(await open(`/intents/${intent_id}`), "Its payer and refunds")).toBe(path);
    }
    expect((await open(`/intents/${link.intent_id}`)).text).toContain("R300.00 received · R300.00 refunded");
  });

  test("no total is shown until the rail has been read", async () => {
    const { open, send } = await start();
    await shopPayment("70");
    await fault("fail_read", 1000);
    for (const path of ["", "/activity", "/money"]) {
      const { text } = await open(path);
      expect([text.includes("have not been read yet"), text.includes("Money in")]).toEqual([true, false]);
    }
    await fault("fail_read", 0);
    expect((await send("/money/check")).text).toMatch(/Money in R70\.00 .*Up to 2080-03-12/);
  });
});

describe("finding things", () => {
  test("Activity finds each row by its own badge, and by part of a reference or a name", async () => {
    const { agent, open } = await start();
    await agent.link("1", { reference: "Ignored" });
    await advance(4 * DAY_MS);
    await shopPayment("2", { reference: "ORDER-77" });
    await agent.carryOut(agent.link("3", { reference: "INV-1042" }));
    await fault("fail_payout");
    await agent.carryOut(agent.payout(await agent.payee(), "4", "Boxes"));
    await advance(MINUTE_MS);
    const found = async (query: string) =>
      [...(await open(`/activity?${query}`)).html.matchAll(/class="outside"><q>([^<]*)/g)].map(
        ([, reference]) => reference,
      );
    expect(badges(await open("/activity"))).toEqual(["Failed bad", "Done good", "Unpaid", "Paid good", "Expired"]);
    for (const [query, reference] of Object.entries({
      "outcome=failed": "Boxes",
      "outcome=unpaid": "INV-1042",
      "outcome=paid": "ORDER-77",
      "outcome=expired": "Ignored",
      "search=104&outcome=&from=": "INV-1042",
      "search=der-7": "ORDER-77",
      "search=karoo&operation=create_payout": "Boxes",
    }))
      expect(await found(query), query).toEqual([reference]);
  });

  test("a payee whose account was replaced by hand keeps its history, with the dates", async () => {
    const { agent, open, send } = await start();
    const old = await agent.payee();
    await agent.carryOut(agent.payout(old, "1", "Before"));
    await advance(DAY_MS);
    const account = { idempotency_key: "k", name: "Karoo Packaging", bank: "za_nedbank", account_number: "1009990009" };
    const { location } = await send(`/payees/${old}/replace`, account);
    await send(`${location}/approve`, { execute: "true" });
    await advance(MINUTE_MS);
    const current = linkTo(await open(location), "Details and history");
    await agent.carryOut(agent.payout(current.split("/").at(-1) ?? "", "2", "After"));
    await advance(MINUTE_MS);
    for (const path of [`/payees/${old}`, current])
      expect((await open(path)).text).toMatch(
        /R3\.00 paid .*After .*0009 Paid 2080-03-13 .*Before .*0001 Paid 2080-03-12/,
      );
  });

  test("the 21st run is behind Older", async () => {
    const { agent, open } = await start();
    const payee_id = await agent.payee();
    for (let number = 1; number <= 21; number++)
      await agent.run([{ payee_id, amount_zar: number, reference: `R${number}` }], { reference: `Run ${number}.` });
    const first = await open("/runs");
    const older = await open(`/runs${linkTo(first, "Older")}`);
    expect([first.text.match(/Run \d+\./g)?.length, older.text.match(/Run \d+\./g)]).toEqual([20, ["Run 1."]]);
  });

  test("a month's download takes its month from the picker, and not from the page", async () => {
    const { open } = await start();
    await shopPayment("70");
    const [form = ""] =
      /<form action="\/sandbox\/month-end".*?<\/form>/.exec((await open("/month-end?month=2080-02")).html) ?? [];
    expect(form).toMatch(/name="month".*formaction="\/sandbox\/month-end\/csv">/);
    expect((await open("/month-end/csv?month=2080-03")).html).toContain("70.00");
  });
});

describe("deciding", () => {
  test("a refund that the rail refuses is told, where the approval leads and on Home", async () => {
    const { agent, open, send } = await start();
    const payment = await shopPayment();
    const intent_ids = [(await agent.refund(payment, "10")).intent_id, (await agent.refund(payment, "20")).intent_id];
    await fault("refuse");
    const sending = await send("/approve", { intent_ids, execute: "true" });
    expect(sending.html).toContain("data-waits");
    await advance(MINUTE_MS);
    const ended = await open(sending.location);
    expect(badges(ended).toSorted()).toEqual(["Failed bad", "Paid good"]);
    expect(ended.html).not.toContain("data-waits");
    for (const { text } of [ended, await open()]) expect(text).toContain("This did not go through. Reason given:");
    expect((await rail()).refunds).toHaveLength(1);
  });

  test.each([
    ["execute", false, "The agent “Test agent” sends it", true],
    ["propose", false, "may not send it, so you have to", true],
    ["execute", true, "Nothing is sent while Randgate is frozen", false],
  ])(
    "approving for a key that may %s, frozen %s, says who sends it and by when",
    async (access, frozen, words, canSend) => {
      const { agent, open, send } = await start({ access });
      const { intent_id } = await agent.link();
      await setPolicy({ frozen });
      expect((await open(`/intents/${intent_id}`)).text.includes("Approve and send")).toBe(canSend);
      for (const { text } of [await send(`/intents/${intent_id}/approve`), await open()]) {
        expect(text).toContain(words);
        expect(text).toContain("It expires at 2080-03-13 10:00 SAST unless it is sent.");
        expect(text.includes("Send now")).toBe(canSend);
      }
      await advance(2 * DAY_MS);
      expect((await open()).text).toContain("It expired without being sent");
    },
  );

  test("an uploaded run is the person's to send, and then goes when its new account may be paid", async () => {
    const { owner, open, send } = await start();
    await setPolicy({ cooling_off_hours: 24 });
    const { location } = await owner.upload(
      "sandbox",
      "Name,Bank,Account number,Amount,Reference\nKaroo,FNB,62001110001,5,A",
    );
    expect((await send(`${location}/approve`)).text).toContain("No agent will send this, so you have to.");
    await send(`${location}/execute`);
    await advance(MINUTE_MS);
    expect((await open(location ?? "")).text).toContain("from 2080-03-13 10:00");
    expect((await open()).text).toMatch(
      /Nothing is waiting.*Coming up .*Payment run Scheduled .*new account goes from 2080-03-13 10:00/,
    );
    await advance(DAY_MS);
    expect((await rail()).payouts).toHaveLength(1);
  });

  test("Reject on Home asks for a reason, which the agent reads, and may be pressed twice", async () => {
    const { agent, open, send } = await start();
    const { intent_id } = await agent.link();
    const path = linkTo(await open(), "Reject");
    expect((await open(path)).text).toContain("The agent that asked can read it");
    for (const _ of [1, 2])
      expect(await send(path, { note: "Wrong customer" })).toMatchObject({ status: 200, location: "/sandbox" });
    expect(await agent.get(intent_id)).toMatchObject({ outcome: "rejected", detail: "Wrong customer" });
  });

  test("approving three while one was cancelled says which, and keeps the other ticks", async () => {
    const { agent, send } = await start();
    const intent_ids: string[] = [];
    for (const reference of ["One", "Two", "Three", "Four"])
      intent_ids.push((await agent.link("5", { reference })).intent_id);
    const [one = "", two, three = ""] = intent_ids;
    await agent.call("cancel_intent", { intent_id: two });
    const page = await send("/approve", { intent_ids: intent_ids.slice(0, 3), execute: "true" });
    expect(page.text).toMatch(/Nothing was approved.*No longer waiting for approval R5\.00 Pay link Cancelled Two/);
    expect(ticked(page)).toEqual([one, three]);

    for (const _ of [1, 2]) {
      expect(await send("/approve", { intent_ids: [one, three], execute: "true" })).toMatchObject({ status: 200 });
      await advance(MINUTE_MS);
    }
    expect(await send(`/intents/${one}/approve`)).toMatchObject({ status: 200 });
    expect((await send(`/intents/${two}/approve`)).text).toContain("It is now “Cancelled”");
    expect((await rail()).payments).toHaveLength(2);
  });

  test("Check now asks the rail, when its webhooks are lost", async () => {
    const { agent, open, send } = await start();
    const { intent_id, result } = await agent.carryOut(agent.link());
    await fault("drop_webhook", 10);
    await pay(result.payment_id);
    await advance(MINUTE_MS);
    expect(badges(await open(`/intents/${intent_id}`))).toEqual(["Unpaid"]);
    expect(badges(await send(`/intents/${intent_id}/check`))).toEqual(["Paid good"]);
  });
});

describe("with no agent", () => {
  test("a form sent twice asks once, and a repeat or a changed form has to be meant", async () => {
    const { send } = await start();
    const link = { idempotency_key: "first", amount_zar: "50", reference: "INV-1" };
    const { location } = await send("/get-paid", link);
    expect(await send("/get-paid", link)).toMatchObject({ location });

    const changed = await send("/get-paid", { ...link, amount_zar: "60" });
    expect([valueOf(changed, "amount_zar"), valueOf(changed, "idempotency_key")]).toEqual([
      "60",
      expect.stringMatching(/^form/),
    ]);
    const repeat = await send("/get-paid", { ...link, idempotency_key: "second" });
    expect(linkTo(repeat, "See the earlier request")).toBe(location);
    await send("/get-paid", {
      ...link,
      idempotency_key: "second",
      not_duplicate_of: valueOf(repeat, "not_duplicate_of"),
    });
    expect((await api("GET", "/intents")).items).toHaveLength(2);
    expect((await rail()).payments).toEqual([]);
  });

  test("in production a refund still takes a passkey, and an auditor can ask for none", async () => {
    const path = `/production${paymentPath(await shopPayment("20000"))}`;
    const { owner } = await openProduction();
    const auditor = await invite(owner, "auditor");
    const refund = { idempotency_key: "k", amount_zar: "40", reason: "duplicate" };
    expect((await auditor.request(path)).html).not.toContain('/refund"');
    expect(await auditor.post(`${path}/refund`, refund)).toMatchObject({ status: 403 });
    expect((await owner.post(`${path}/refund`, { ...refund, amount_zar: "15000" })).text).toContain(
      "change the limits under Policy",
    );

    const { location } = await owner.post(`${path}/refund`, refund);
    expect((await owner.request(path)).text).toContain("R40.00 Refund Waiting for approval");
    await owner.post(`${location}/approve`, { execute: "true" });
    await advance(MINUTE_MS);
    expect((await rail()).refunds).toEqual([]);
    await owner.submit(`${location}/approve`, { execute: "true" });
    await advance(MINUTE_MS);
    expect((await rail()).refunds).toMatchObject([{ amount_zar: "40.00" }]);
  });
});
