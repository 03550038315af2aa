import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { api, approved, fault, newAgent, pay, setSwitches, shopPayment, times } from "./support/actors.ts";
import { deploy, newVisitor, sandboxOperator } from "./support/production.ts";
import { tapWire, until } from "./support/wire.ts";
import { advance, restart, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const MARCH_ENDS_MS = Date.parse("2080-03-31T22:00:00Z");
const page = async (path: string) => (await sandboxOperator()).request(`/sandbox/month-end${path}`);
const file = async (format: string, month = "2080-03"): Promise<string[][]> =>
  parse((await page(`/${format}?month=${month}`)).html, { bom: true });
const movements = async (month: string) => (await file("csv", month)).slice(1).map((row) => row.slice(0, 3).join(" "));

test("a month holds what settled in it, by SAST date, and never changes afterwards", async () => {
  const agent = await newAgent();
  const payee = await agent.payee();
  const { payment_id } = (await agent.carryOut(agent.link("1000"))).result;
  await agent.carryOut(agent.link("77", { reference: "Unpaid" }));
  await pay(payment_id);
  await fault("lose_money");
  await shopPayment("66");
  await fault("fail_payout");
  await agent.carryOut(agent.payout(payee, "55", "Fails"));

  await advance(MARCH_ENDS_MS - HOUR_MS - Date.now());
  await fault("reverse_payout");
  await fault("reverse_refund");
  await agent.carryOut(agent.payout(payee, "300.10", "Comes back"));
  await advance(MINUTE_MS);
  await agent.carryOut(agent.refund(payment_id, "40"));
  await advance(MARCH_ENDS_MS - 5000 - Date.now());
  await agent.carryOut(agent.payout(payee, "20", "Settles in April"));
  const march = ["2080-03-12 payment 1000.00", "2080-03-31 payout -300.10", "2080-03-31 refund -40.00"];
  expect(await movements("2080-03")).toEqual(march);

  await advance(2 * DAY_MS);
  expect(await movements("2080-03")).toEqual(march);
  expect(await movements("2080-04")).toEqual([
    "2080-04-01 payout -20.00",
    "2080-04-01 payout_reversal 300.10",
    "2080-04-01 refund_reversal 40.00",
  ]);
  expect((await page("?month=2080-03")).text).toMatch(
    /Money in R1 000\.00 Money out R340\.10 Net R659\.90 .*not at the provider \(0\) .*disagree \(0\)/,
  );
});

test("each format has its importer's layout, in which text is no formula and amounts are numbers", async () => {
  const agent = await newAgent();
  await shopPayment("12.5", { reference: '=HYPERLINK("x");@SUM(1)' });
  await agent.carryOut(agent.payout(await agent.payee("+Müller, Seun"), "1234.5", "-INV 7"));
  await advance(MINUTE_MS);
  expect(await file("xero")).toEqual([
    ["*Date", "*Amount", "Payee", "Description", "Reference"],
    ["12/03/2080", "12.50", "", `Payment S. D. =HYPERLINK("x");'@SUM(1)`, `'=HYPERLINK("x");'@SUM(1)`],
    ["12/03/2080", "-1234.50", "'+Müller, Seun", "Payout +Müller, Seun -INV 7", "'-INV 7"],
  ]);
  expect((await file("sage")).toSpliced(1, 1)).toEqual([
    ["Date", "Description", "Amount"],
    ["12/03/2080", "Payout +Müller, Seun -INV 7", "-1234.50"],
  ]);
  expect((await page("/csv?month=March")).text).toContain("YYYY-MM");
});

test("reconciliation lists what only the rail has, what only Randgate has, and where they disagree", async () => {
  const agent = await newAgent();
  const payee = await agent.payee();
  await api("POST", "/rail/payouts", { amount_zar: "901", reference: "By hand" });
  await setSwitches({ lookup_lag_seconds: 2 * 3600 });
  for (const [amount, name, outcome] of [
    ["902", "lose_request", "executed"],
    ["903", "lose_reply", "failed"],
  ] as const) {
    const intentId = await approved(agent.payout(payee, amount, amount));
    await fault(name, 100);
    await agent.execute(intentId);
    await advance(20 * MINUTE_MS);
    await fault(name, 0);
    await api("POST", `/intents/${intentId}/settle`, { outcome });
  }
  await setSwitches({ lookup_lag_seconds: 0 });
  await fault("pause_payout");
  await agent.carryOut(agent.payout(payee, "904", "904"));
  expect((await page("?month=2080-03")).text).toMatch(
    /not at the provider \(1\) R902\.00 .*disagree \(1\) R903\.00 .*not done by Randgate \(1\) R901\.00 .*Not settled yet.* \(1\) R904\.00/,
  );
});

test("with no provider and no statement, it says how to get books", async () => {
  const owner = newVisitor();
  const link = await deploy({
    PRODUCTION_STITCH_CLIENT_ID: "",
    PRODUCTION_STITCH_CLIENT_SECRET: "",
    PRODUCTION_STITCH_WEBHOOK_SECRET: "",
  });
  await owner.enrol(link, "Naledi Khumalo");
  expect((await owner.request("/production/month-end")).text).toContain("Add a bank statement");
});

test("a long history is read in steps, and a failed read gives no file", async () => {
  for (let count = 0; count < 30; count++) await shopPayment("1");
  tapWire(async (body, forward) => {
    const answer = await forward();
    const list = JSON.parse(answer?.status === 200 ? answer.body : "{}").data?.client?.list;
    if (!body.includes("ListPayments") || !(list?.edges?.length > 1)) return answer;
    const [edge] = list.edges;
    const onePage = { edges: [edge], pageInfo: { hasNextPage: true, endCursor: edge.cursor } };
    return { status: 200, body: JSON.stringify({ data: { client: { list: onePage } } }) };
  });
  expect(await movements("2080-03")).toHaveLength(30);

  // No part of a month passes for the whole, however its cursor is misused.
  const step = (cursor = "", month = "2080-03") => api("GET", `/month?month=${month}&cursor=${cursor}`);
  const [first, interrupted] = [await step(), await step()];
  expect(first.books).toBeUndefined();
  expect(await step(first.next_cursor, "2080-04")).toMatchObject({ code: "WRONG_STATE" });
  const second = await step(first.next_cursor);
  expect(await step(first.next_cursor)).toMatchObject({ code: "WRONG_STATE" });
  expect(await step(second.next_cursor)).toMatchObject({ books: { movements: 30, in_zar: "30.00" } });
  expect(await step(second.next_cursor)).toMatchObject({ code: "WRONG_STATE" });
  await restart();
  expect(await step(interrupted.next_cursor)).toMatchObject({ code: "WRONG_STATE" });

  await fault("fail_read", 3);
  expect(await page("/xero?month=2080-03")).toMatchObject({ status: 503 });
});

test("the Ledger holds 50 000 records at most: other readings make way, and a larger month is refused", async () => {
  await shopPayment("1");
  let [node, made]: [object | undefined, number] = [undefined, 0];
  tapWire(async (body, forward) => {
    if (!body.includes("ListPayments")) return forward();
    node ??= JSON.parse((await forward())?.body ?? "").data.client.list.edges[0].node;
    const edges = Array.from({ length: 500 }, () => ({ cursor: `${++made}`, node: { ...node, id: `shop-${made}` } }));
    const endless = { edges, pageInfo: { hasNextPage: true, endCursor: `${made}` } };
    return { status: 200, body: JSON.stringify({ data: { client: { list: endless } } }) };
  });
  const step = (cursor = "") => api("GET", `/month?month=2080-03&cursor=${cursor}`);
  const abandoned = await step();
  let latest = await step();
  // A step reads 6 000.
  for (let count = 1; count < 8; count++) latest = await step(latest.next_cursor);
  expect(await step(abandoned.next_cursor)).toMatchObject({ code: "WRONG_STATE" });
  expect(await step(latest.next_cursor)).toMatchObject({ code: "INVALID_ARGUMENT", field: "month" });
});

test("the Ledger holds 16 readings at most, and one that makes way in the middle of a step ends there", async () => {
  await shopPayment("1");
  let [asked, held, mayFinish] = [0, 0, false];
  tapWire(async (body, forward) => {
    // The first reading is held at its first page, and the others once they have read theirs.
    if (body.includes("ListPayments") ? asked++ === 0 : body.includes("ListPayouts")) {
      held++;
      await until(() => mayFinish);
    }
    return forward();
  });
  const answer = api("GET", "/month?month=2080-03");
  await until(() => held === 1);
  const others = times(16, () => api("GET", "/month?month=2080-03"));
  await until(() => held === 17);
  mayFinish = true;
  expect(await answer).toMatchObject({ code: "WRONG_STATE" });
  for (const other of await others) expect(other).toHaveProperty("books");
});

test("a file is masked, and a long list of findings is counted whole with money out first", async () => {
  for (let count = 0; count < 100; count++) await shopPayment("1", { reference: "thandi@example.co.za" });
  await api("POST", "/rail/payouts", { amount_zar: "901", reference: "By hand" });
  await advance(MINUTE_MS);
  const rows = await file("csv");
  expect(rows).toHaveLength(102);
  expect(rows[1][4]).toBe("t***@example.co.za");
  expect((await page("?month=2080-03")).text).toMatch(/not done by Randgate \(101\) R901\.00 .*the first 100\./);
});

test("text is no formula in the sage and plain files either", async () => {
  const agent = await newAgent();
  await shopPayment("12.5", { reference: "=1;@SUM(1)" });
  await agent.carryOut(agent.payout(await agent.payee("+Müller, Seun"), "1234.5", "-INV 7"));
  await advance(MINUTE_MS);
  expect((await file("sage"))[1]).toEqual(["12/03/2080", "Payment S. D. =1;'@SUM(1)", "12.50"]);
  expect((await file("csv")).slice(1).map((row) => row.slice(2, 5))).toEqual([
    ["12.50", "S. D.", "'=1;'@SUM(1)"],
    ["-1234.50", "'+Müller, Seun", "'-INV 7"],
  ]);
});
