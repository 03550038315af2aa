import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../../core/values/calendar.ts";
import { api, approve, approved, setPolicy } from "../support/actors.ts";
import { choose, confirm } from "../support/imports.ts";
import { newVisitor } from "../support/production.ts";
import { advance, ledger, ORIGIN, useFreshWorld } from "../support/world.ts";
import { download, inbox, notices, OWN_ACCOUNT, statement, until, withPayees } from "./support.ts";

useFreshWorld();

const LATER = "2080-03-20";

const filesOf = (id: string) => api("GET", `/intents/${id}/files`);
const repeat = (id: string, first_on: string) => api("POST", `/intents/${id}/repeat`, { every: "month", first_on });

/** R100 to Karoo and R250 to Protea, each on its day or else today. */
async function approvedRun(...days: (string | undefined)[]) {
  const world = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const lines = [
    { payee_id: world.karoo, amount_zar: "100", reference: "Wages", pay_on: days[0] },
    { payee_id: world.protea, amount_zar: "250", reference: "Wages", pay_on: days[1] },
  ];
  const id = await approved(world.agent.run(lines, { rail: "bank" }));
  await advance(MINUTE_MS);
  return { ...world, id };
}

describe("a file is not given again", () => {
  test("before its day, in a layout with no date", async () => {
    const { id } = await approvedRun(LATER, LATER);
    await download(id);
    await api("PUT", "/file-layout", { format: "absa" });
    expect((await download(id)).message).toContain("due on 20 March 2080");
    await until(LATER);
    expect((await download(id)).text).toContain("Karoo");
  });

  test("with a line that the statement shows for another sum, and the run counts what left", async () => {
    const { agent, id } = await approvedRun();
    await statement([13, "-90.00", (await download(id)).codes[0]]);
    expect((await download(id)).message).toContain("paid twice");
    const [{ intent_id, debits }] = (await filesOf(id)).files[0].open;
    await api("POST", `/bank-lines/${debits[0].line_id}/payout`, { intent_id });
    expect((await download(id)).codes).toHaveLength(1);
    const lines = await ledger().operate({ via: "session", origin: ORIGIN }, "get_lines", { intent_id: id });
    expect(lines.outcomes).toContainEqual({ outcome: "paid", count: 1, amount_zar: "90.00" });
    expect((await agent.get(id)).progress).toContainEqual({ outcome: "completed", count: 1, amount_zar: "90.00" });
  });

  test("with a disabled payee, who is named", async () => {
    const { id, protea } = await approvedRun();
    await download(id);
    await api("POST", `/payees/${protea}/disable`);
    expect((await download(id)).message).toMatch(/Protea Print.*disabled.*withdraw/);
  });
});

test("asking twice for one day's file does not make the next day's", async () => {
  const { id } = await approvedRun(undefined, LATER);
  expect((await download(id, "?date=2080-03-12")).message).toContain("13 March 2080");
  const [first, second] = [await download(id, "?date=2080-03-13"), await download(id, "?date=2080-03-13")];
  expect(second).toMatchObject({ text: first.text, warning: expect.stringContaining("twice") });
  expect(await filesOf(id)).toMatchObject({ files: [{}], next: { date: LATER } });
});

test("the pages of a run for two days keep its days apart, and doubt a second download", async () => {
  const { id } = await approvedRun(undefined, LATER);
  const [owner, path] = [newVisitor(), `/sandbox/intents/${id}`];
  await owner.request((await api("POST", "/sign-in-link")).url.replace(ORIGIN, ""));
  const page = async (more = "") => (await owner.request(path + more)).html;
  expect(await page("/file")).toContain('name="date" value="2080-03-13"');
  await owner.post(`${path}/file`, { date: "2080-03-13" });
  expect((await owner.post(`${path}/file`, { date: "2080-03-13" })).text).toContain("downloaded before");
  expect(await page()).toContain("the rest needs another");
  expect(await page("/repeat")).toContain("pays them all on one");
  await statement([13, "-100.00", "INTERNET PMT"]);
  expect(await page(`/file/${(await filesOf(id)).files[0].file_id}`)).toContain("may have paid 1 payout");
});

test("a payout that is sent on to a payee's new account still leaves from the business's own bank", async () => {
  const { agent, id, karoo } = await approvedRun();
  await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
  const draft = await choose(await api("POST", `/intents/${id}/redirect`), "current");
  expect((await confirm(draft)).preview).toMatchObject({ amount_zar: "100.00", rail: "bank" });
});

test("a template needs a heading for each column", async () => {
  const layout = { format: "template", columns: ["name", "account_number", "cents"], headings: "Name,Amount" };
  expect(await api("PUT", "/file-layout", layout)).toMatchObject({ code: "INVALID_ARGUMENT", field: "headings" });
});

describe("a file for a later day", () => {
  test("is money that is needed, until its day is over", async () => {
    const { agent, id } = await approvedRun(LATER, LATER);
    await download(id);
    expect((await agent.call("get_balance", {})).upcoming).toMatchObject([{ date: LATER, needed_zar: "350.00" }]);
    await until("2080-03-21");
    expect((await api("GET", "/upcoming")).days).toEqual([]);
  });

  test.each([
    ["a freeze", () => setPolicy({ frozen: true }), "350.00"],
    ["a disabled payee", ({ karoo }: any) => api("POST", `/payees/${karoo}/disable`), "100.00"],
    [
      "new details",
      ({ agent, karoo }: any) => agent.payee("Karoo Packaging", "62003330003", { replaces: karoo }),
      "100.00",
    ],
  ])("is not stopped by %s, and the owner is told", async (_, change, amount_zar) => {
    const world = await approvedRun(LATER, LATER);
    await download(world.id);
    await change(world);
    await advance(MINUTE_MS);
    expect(await notices()).toMatchObject([{ why: "file_unstopped", amount_zar }]);
  });
});

test("Upcoming shows under each day only that day's part of a run", async () => {
  await approvedRun(undefined, LATER);
  expect((await api("GET", "/upcoming")).days).toMatchObject([
    { items: [{ amount_zar: "100.00" }] },
    { items: [{ amount_zar: "250.00" }] },
  ]);
});

test("a change of the business's account is told at once, and no file is offered", async () => {
  const { id } = await approvedRun(LATER, LATER);
  await api("PUT", "/bank-account", { ...OWN_ACCOUNT, name: "Kelp Works CC" });
  await advance(MINUTE_MS);
  expect(await notices()).toEqual([]);
  await api("PUT", "/bank-account", { ...OWN_ACCOUNT, account_number: "62008880008" });
  await advance(MINUTE_MS);
  expect(await notices()).toMatchObject([{ why: "at_risk", count: 2 }]);
  expect((await filesOf(id)).why_not_yet).toContain("another of the business's accounts");
  expect(await download(id)).toMatchObject({ code: "RAIL_CHANGED" });
});

describe("a run that repeats", () => {
  test("cannot be made to repeat again, by a line or by a later turn", async () => {
    const { agent, id } = await approvedRun();
    await repeat(id, LATER);
    const [line] = (await agent.call("list_intents", { batch_id: id })).items;
    expect((await repeat(line.intent_id, LATER)).message).toContain("repeats already");
    await until("2080-03-18");
    const [turn] = (await inbox()).pending;
    await approve(turn.intent_id);
    expect((await repeat(turn.intent_id, "2080-04-20")).message).toContain("repeats already");
  });

  test("goes on without a payee who is disabled, and names them", async () => {
    const { id, protea } = await approvedRun();
    await repeat(id, LATER);
    await api("POST", `/payees/${protea}/disable`);
    await until("2080-03-18");
    expect(await inbox()).toMatchObject({ pending: [{ preview: { amount_zar: "100.00" } }], refused_repeat_count: 1 });
    const [{ problem, next_on }] = (await api("GET", "/upcoming")).repeats;
    expect(problem).toMatch(/1 of 2 payouts.*Protea Print.*disabled/);
    expect(next_on > LATER).toBe(true);
  });

  test("is held up if every payee is", async () => {
    const { id, karoo, protea } = await approvedRun();
    await repeat(id, LATER);
    for (const payee of [karoo, protea]) await api("POST", `/payees/${payee}/disable`);
    await until("2080-03-18");
    expect((await api("GET", "/upcoming")).repeats).toMatchObject([
      { problem: expect.stringMatching(/disabled.*stop this repeat/), next_on: LATER },
    ]);
  });
});

async function signedIn() {
  const owner = newVisitor();
  await owner.request((await api("POST", "/sign-in-link")).url.replace(ORIGIN, ""));
  return (path = "") => owner.request(`/sandbox${path}`);
}

test("month end lists what is in a file until a statement shows it", async () => {
  const { id } = await approvedRun();
  const [open, { codes }] = [await signedIn(), await download(id)];
  const monthEnd = async (month = "2080-03") => (await open(`/month-end?month=${month}`)).text;
  expect(await monthEnd()).toMatch(/not done by Randgate \(0\) Not settled yet.* \(2\) R100\.00 .*R250\.00/);
  expect(await monthEnd("2080-02")).toMatch(/Not settled yet.* \(0\)/);
  await statement([13, "-100.00", codes[0]]);
  expect(await monthEnd()).toMatch(/Money out R100\.00 .*Not settled yet.* \(1\) R250\.00 .*Protea Print/);
});

test("a statement's line for payouts is not called the business's own money", async () => {
  const { agent, id } = await approvedRun();
  await download(id);
  await statement([13, "-350.00", "BULK PAYMENT"]);
  const { text } = await (await signedIn())("/money/movements");
  expect(text).toContain("−R350.00 The bank's line for payouts");
  expect(text).not.toContain("Your own money");
  expect((await agent.call("list_movements", { type: "transfer" })).items).toMatchObject([{ shows_payouts: true }]);
});

test.each([undefined, LATER])("Home asks for no file of a payout to a replaced account, due on %s", async (day) => {
  const { agent, karoo } = await approvedRun(day, day);
  await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
  await advance(MINUTE_MS);
  if (day) await until(day);
  expect((await notices()).map(({ why, amount_zar }: any) => `${why} ${amount_zar}`).toSorted()).toEqual([
    "at_risk 100.00",
    "file_due 250.00",
  ]);
});

test("Pay again is to the payee's present account, and says that it has changed", async () => {
  const { agent, karoo } = await withPayees();
  const { intent_id } = await agent.payout(karoo, "100", "INV-1");
  await until(LATER);
  const second = await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
  const third = await agent.payee("Karoo Packaging", "62004440004", { replaces: second });
  const { html, text } = await (await signedIn())(`/payees/${karoo}/pay?again=${intent_id}`);
  expect(html).toContain(`action="/sandbox/payees/${third}/pay"`);
  expect(html).toContain('name="reference" value="INV-1"');
  expect(text).toMatch(/To .*\*0004 This is another account: the earlier payout was to .*\*0001/);
});

test("what is coming up is in the order of its days, and a day's rows add up to its sum", async () => {
  const { agent, id, karoo } = await approvedRun(LATER, LATER);
  for (const pay_on of ["2080-03-26", "2080-03-18"])
    await approved(agent.payout(karoo, pay_on.slice(-2), `For ${pay_on}`, { rail: "bank", pay_on }));
  await advance(MINUTE_MS);
  const days = (await inbox()).coming.map(({ preview }: any) => preview.pay_on);
  expect(days).toEqual(["2080-03-18", LATER, "2080-03-26"]);

  const { items } = await agent.call("list_intents", { batch_id: id });
  await api("POST", `/intents/${items.find(({ amount_zar }: any) => amount_zar === "100.00").intent_id}/reject`);
  const { text } = await (await signedIn())("/upcoming");
  expect(text).toMatch(/R250\.00 in 1 payment\. .*? in all\. R250\.00 Payout/);
  expect(text).not.toContain("R350.00");
  const open = await signedIn();
  expect((await open()).text).not.toContain("R350.00");
  expect((await open(`/intents/${id}`)).text).toContain("Pay R250.00 in 1 payout");
  expect(await agent.get(id)).toMatchObject({ state: "executing", to_send: { count: 1, amount_zar: "250.00" } });
});
