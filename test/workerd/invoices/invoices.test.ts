import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import {
  Agent,
  api,
  approve,
  approved,
  chain,
  exportText,
  fault,
  newAgent,
  pay,
  rail,
  setPolicy,
  times,
} from "../support/actors.ts";
import { serve } from "../rails/stand-ins/index.ts";
import { YocoStandIn } from "../rails/stand-ins/yoco.ts";
import { openProduction, productionChain } from "../support/production.ts";
import { judge } from "../support/verification.ts";
import { advance, http, restart, sql, useFreshWorld } from "../support/world.ts";
import { bill, detailOf, invoiceFor, links, pageOf, payByLink, pressPay, proposeInvoices, record } from "./support.ts";

useFreshWorld();

async function oneInvoice() {
  const agent = await newAgent();
  const [invoice] = await bill(agent, invoiceFor("INV-1"));
  return { agent, invoice };
}

describe("billing", () => {
  test("forty customers take three calls and under 20,000 characters, and no name reaches the chain", async () => {
    const agent = await newAgent();
    const invoices = Array.from({ length: 40 }, (_, index) =>
      invoiceFor(`INV-${1001 + index}`, "1450.00", { customer: `Customer Number ${index} (Pty) Ltd` }),
    );
    const proposed = await proposeInvoices(agent, ...invoices);
    await approve(proposed.intent_id);
    const [executed, listed] = [await agent.execute(proposed.intent_id), await agent.call("list_invoices")];
    expect(new Set(listed.items.map(({ url }: any) => url)).size).toBe(40);
    expect(listed).toMatchObject({ next_cursor: null, totals: { balance_zar: "58000.00", open_count: 40 } });
    expect(JSON.stringify([invoices, proposed, executed, listed]).length).toBeLessThan(20_000);
    expect(await exportText()).not.toContain("Customer Number");
    expect((await rail()).payments).toEqual([]);
  });

  test("an account number in a customer's name reaches no agent", async () => {
    const agent = await newAgent();
    const [invoice] = await bill(agent, invoiceFor("INV-1", "10", { customer: "Vos (pay FNB 62006660007)" }));
    expect(invoice.customer).toBe("Vos (pay FNB ****0007)");
  });

  test("a number is billed once, however it is spelt, and even while it only waits", async () => {
    const { agent } = await oneInvoice();
    expect(await proposeInvoices(agent, invoiceFor("INV-2"), invoiceFor("inv 1"))).toMatchObject({
      code: "DUPLICATE_SUSPECTED",
      problems: [{ row: 2 }],
    });
    expect(await proposeInvoices(agent, invoiceFor("INV-2"), invoiceFor("INV2"))).toMatchObject({
      code: "INVALID_ARGUMENT",
      problems: [{ row: 2 }],
    });
    const racing = await times(3, () => proposeInvoices(agent, invoiceFor("INV-3")));
    expect(racing.filter(({ status }) => status === "ok")).toHaveLength(1);
    await agent.call("cancel_intent", { intent_id: racing.find(({ status }) => status === "ok").intent_id });
    expect(await bill(agent, invoiceFor("INV-3"))).toMatchObject([{ number: "INV-3" }]);
    expect(await proposeInvoices(agent, invoiceFor("INV-4", "1,234"))).toMatchObject({
      problems: [{ row: 1, column: "amount_zar" }],
    });
  });

  test("the list has every status, and ages what is owed", async () => {
    const agent = await newAgent();
    const dues = ["2080-03-12", "2080-03-11", "2080-02-10", "2080-01-01", "2079-01-01", "2080-01-01"];
    const billed = await bill(
      agent,
      ...dues.map((due_date, index) => invoiceFor(`A-${index}`, 10 ** index, { due_date, customer: `Shop ${index}` })),
    );
    await agent.carryOut(record(agent, billed[5], "100000", "cash"));
    expect(await agent.call("list_invoices")).toMatchObject({
      items: [{ status: "paid", balance_zar: "0.00" }, {}, {}, {}, { days_overdue: 1 }, { status: "unpaid" }],
      totals: {
        balance_zar: "11111.00",
        not_due_zar: "1.00",
        days_1_to_30_zar: "10.00",
        days_31_to_60_zar: "100.00",
        days_61_to_90_zar: "1000.00",
        over_90_days_zar: "10000.00",
      },
    });
    expect((await agent.call("list_invoices", { status: "overdue", limit: 1 })).totals.balance_zar).toBe("11110.00");
    expect((await agent.call("list_invoices", { search: "hop 2" })).items).toMatchObject([{ number: "A-2" }]);
  });

  test("it works with no rail, and shows the EFT details that the owner gave", async () => {
    const { agent, invoice } = await oneInvoice();
    await api("PUT", "/bank-account", { bank: "FNB", account_number: "62000000001", name: "Bloukrans Trading" });
    await restart({ SANDBOX_STITCH_CLIENT_ID: "test-half-set-up" });
    const [second] = await bill(agent, invoiceFor("INV-2"));
    expect(await pageOf(second)).toMatch(
      /Invoice INV-2 from Bloukrans Trading .*R1 000\.00 .*Pay by EFT .*62000000001/,
    );
    expect((await pressPay(invoice)).status).toBe(503);
    expect(JSON.stringify([await api("GET", "/business"), await exportText()])).not.toContain("62000000001");
  });

  test("a plain link warns of another under its reference, whatever the amount", async () => {
    const agent = await newAgent();
    const { result } = await agent.carryOut(agent.link("100"));
    expect((await agent.link("60")).preview.warnings).toEqual([expect.stringContaining("already has an open link")]);
    await pay(result.payment_id);
    await advance(MINUTE_MS);
    expect((await agent.link("40")).preview.warnings).toContainEqual(expect.stringContaining("already been paid"));
  });
});

describe("an invoice's address", () => {
  test("changes nothing when it is opened, and shows no customer", async () => {
    const { invoice } = await oneInvoice();
    const before = await exportText();
    expect(await pageOf(invoice)).toMatch(/Invoice INV-1 .*Pay R1 000\.00/);
    expect(await pageOf(invoice)).not.toContain("Fynbos");
    const wrong = { url: invoice.url.replace(/.{22}$/, "a".repeat(22)) };
    expect([(await http(wrong.url)).status, (await pressPay(wrong)).status]).toEqual([404, 404]);
    expect([await exportText(), await links()]).toEqual([before, []]);
  });

  test("makes one link, however often Pay is pressed", async () => {
    const { invoice } = await oneInvoice();
    const presses = await times(20, () => pressPay(invoice));
    await restart();
    const addresses = [...presses, await pressPay(invoice)].map(({ headers }) => headers.get("location"));
    expect([new Set(addresses).size, await links()]).toEqual([1, ["1000.00 pending"]]);
    expect(await exportText()).not.toContain(invoice.url.slice(-22));
  });

  test("a part payment by EFT cancels the link, and the balance is paid by the next", async () => {
    const { agent, invoice } = await oneInvoice();
    await pressPay(invoice);
    await agent.carryOut(record(agent, invoice, "400"));
    await advance(MINUTE_MS);
    expect(await links()).toEqual(["1000.00 cancelled"]);
    await payByLink(invoice);
    expect(await detailOf(invoice)).toMatchObject({
      status: "paid",
      payments: [{ method: "eft" }, { method: "link", amount_zar: "600.00" }],
    });
    expect([(await pressPay(invoice)).status, await links()]).toEqual([409, ["1000.00 cancelled", "600.00 completed"]]);
    const { items } = await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31", group_by: "party" });
    expect(items).toMatchObject([{ name: "Fynbos Florists", money_in_zar: "600.00" }]);
    expect((await api("GET", "/month?month=2080-03&format=xero")).books.file).toContain("600.00,Fynbos Florists,");
  });

  test("offers no second link while money is on its way, even if the webhook is lost", async () => {
    const { invoice } = await oneInvoice();
    await pressPay(invoice);
    await fault("drop_webhook", 10);
    await pay((await rail()).payments[0].payment_id);
    expect((await pressPay(invoice)).status).toBe(409);
    expect(await pageOf(invoice)).toContain("Do not pay again");
  });

  test("is owed again if the money never arrives, or is refunded", async () => {
    const { agent, invoice } = await oneInvoice();
    await fault("lose_money");
    await payByLink(invoice);
    await advance(8 * DAY_MS);
    expect(await detailOf(invoice)).toMatchObject({ status: "unpaid", is_arriving: false });
    await agent.carryOut(agent.refund(await payByLink(invoice), "250"));
    await advance(5 * MINUTE_MS);
    expect(await detailOf(invoice)).toMatchObject({ status: "part_paid", balance_zar: "250.00" });
  });

  test("that was refunded, and whose own money never arrived, leaves the refund owed too", async () => {
    const { agent, invoice } = await oneInvoice();
    await fault("lose_money");
    await pressPay(invoice);
    const [{ payment_id }] = (await rail()).payments;
    await api("POST", `/rail/payments/${payment_id}/pay`, {});
    await agent.carryOut(agent.refund(payment_id, "250"));
    await advance(8 * DAY_MS);
    expect(await detailOf(invoice)).toMatchObject({ status: "unpaid", balance_zar: "1250.00" });
  });

  test("is not asked for again while its refund is on its way, since that may fail", async () => {
    const { agent, invoice } = await oneInvoice();
    const paymentId = await payByLink(invoice);
    await fault("fail_refund");
    await agent.carryOut(agent.refund(paymentId, "250"));
    await pressPay(invoice);
    expect((await rail()).payments).toHaveLength(1);
    await advance(5 * MINUTE_MS);
    expect(await detailOf(invoice)).toMatchObject({ status: "paid" });
  });

  test.each(["lose_reply", "lose_request", "refuse", "fail_read"])("leaves one link to pay after %s", async (name) => {
    const { invoice } = await oneInvoice();
    await fault(name, name === "fail_read" ? 3 : 1);
    await times(3, () => pressPay(invoice));
    await advance(5 * MINUTE_MS);
    expect((await pressPay(invoice)).status).toBe(303);
    expect(await links()).toEqual(["1000.00 pending"]);
  });

  test("makes none during a freeze, and only so many in a day", async () => {
    const { invoice } = await oneInvoice();
    await setPolicy({ frozen: true });
    expect((await pressPay(invoice)).status).not.toBe(303);
    await setPolicy({ frozen: false });
    await fault("refuse", 100);
    for (let count = 0; count < 15; count++) await pressPay(invoice);
    expect([await links(), (await chain("intent_failed")).length]).toEqual([[], 10]);
  });

  test("a link that its rail cannot cancel is pointed out, and so is an overpayment", async () => {
    await restart(serve(new YocoStandIn()));
    const { agent, invoice } = await oneInvoice();
    await pressPay(invoice);
    await agent.carryOut(record(agent, invoice, "1200"));
    await advance(MINUTE_MS);
    expect(await detailOf(invoice)).toMatchObject({
      status: "overpaid",
      balance_zar: "0.00",
      overpaid_zar: "200.00",
      has_outdated_link: true,
    });
    expect((await agent.call("list_invoices")).totals).toMatchObject({ balance_zar: "0.00", overpaid_zar: "200.00" });
    await times(2, () => api("POST", `/invoices/${invoice.invoice_id}/give-back`));
    expect(await detailOf(invoice)).toMatchObject({ status: "paid", payments: [{}, { amount_zar: "-200.00" }] });
    const [{ entry_id }] = (await detailOf(invoice)).payments;
    expect(await api("DELETE", `/invoices/${invoice.invoice_id}/payments/${entry_id}`)).toMatchObject({
      code: "WRONG_STATE",
    });
  });

  test("in production an owner gives the business's name and account with a passkey", async () => {
    const { owner } = await openProduction();
    await owner.submit("/production/business/name", { name: "Kelp & Co" });
    await owner.submit("/production/business/account", { name: "Kelp", bank: "fnb", account_number: "62001234567" });
    expect(await productionChain("business_changed")).toHaveLength(2);
  });

  test("in production its links go under the invoice's approval, which verify follows", async () => {
    const { owner } = await openProduction();
    const { copyable: key } = await owner.submit("/production/keys", {
      name: "Billing",
      access: "execute",
      toolsets: ["invoices"],
    });
    const agent = new Agent("", key, "/mcp/production");
    const { intent_id } = await proposeInvoices(agent, invoiceFor("INV-1"));
    await owner.approve(intent_id);
    await agent.execute(intent_id);
    const [invoice] = (await agent.call("list_invoices")).items;
    expect((await pressPay(invoice)).status).toBe(303);

    const entries = await productionChain();
    expect((await judge(entries)).problem).toBeUndefined();
    const forged = (change: (entry: any) => object) =>
      judge(entries.map((entry) => ({ ...entry, ...(entry.operation === "create_payment" && change(entry)) })));
    for (const change of [
      () => ({ billed_by: "int_other" }),
      () => ({ amount_zar: "1000.01" }),
      () => ({ operation: "create_payout" }),
    ]) {
      expect((await forged(change)).problem).toContain("does not cover it");
    }
  });
});

describe("a recorded payment", () => {
  test("always waits for a person, and is not recorded twice", async () => {
    const { agent, invoice } = await oneInvoice();
    const proposed = await record(agent, invoice, "400", "eft", { note: "Fynbos phoned" });
    expect([proposed.preview.note, await exportText()]).toEqual([
      "Fynbos phoned",
      expect.not.stringContaining("Fynbos"),
    ]);
    expect(proposed).toMatchObject({ state: "pending_approval", customer: "Fynbos Florists" });
    expect(await agent.execute(proposed.intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    expect(await record(agent, invoice, "400")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await detailOf(invoice)).toMatchObject({ balance_zar: "1000.00" });
  });

  test("is stopped if the same money came by link while it waited", async () => {
    const { agent, invoice } = await oneInvoice();
    const intentId = await approved(record(agent, invoice, "1000"));
    await payByLink(invoice);
    expect(await agent.execute(intentId)).toMatchObject({ code: "WRONG_STATE" });
    expect(await agent.get(intentId)).toMatchObject({ outcome: "stuck" });
    expect(await detailOf(invoice)).toMatchObject({ status: "paid" });
  });

  test("can be a write-off, which money that comes later replaces, and can be undone", async () => {
    const { agent, invoice } = await oneInvoice();
    expect(await record(agent, invoice, "1001", "write_off")).toMatchObject({ code: "INVALID_ARGUMENT" });
    const { intent_id } = await agent.carryOut(record(agent, invoice, "1000", "write_off"));
    expect(await detailOf(invoice)).toMatchObject({ status: "written_off", balance_zar: "0.00" });
    await agent.carryOut(record(agent, invoice, "300"));
    expect((await detailOf(invoice)).overpaid_zar).toBeUndefined();
    expect(await api("DELETE", `/invoices/${invoice.invoice_id}/payments/${intent_id}`)).toMatchObject({
      invoice: { balance_zar: "700.00" },
    });
  });
});

test("a void invoice loses its link, keeps its number, and owes back what was paid", async () => {
  const { agent, invoice } = await oneInvoice();
  await agent.carryOut(record(agent, invoice, "100"));
  await pressPay(invoice);
  expect(await api("POST", `/invoices/${invoice.invoice_id}/void`)).toMatchObject({
    invoice: { balance_zar: "0.00", overpaid_zar: "100.00" },
  });
  await advance(MINUTE_MS);
  expect([await links(), await pageOf(invoice)]).toEqual([
    ["900.00 cancelled"],
    expect.stringContaining("Do not pay it"),
  ]);
  expect(await proposeInvoices(agent, invoiceFor("INV-1"))).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
});

test("an erased customer's name is nowhere", async () => {
  const { agent, invoice } = await oneInvoice();
  await payByLink(invoice);
  await api("DELETE", `/customers/${(await detailOf(invoice)).customer_id}`);
  const answers = [
    await agent.call("list_invoices"),
    await agent.call("list_movements"),
    await api("GET", "/month?month=2080-03&format=csv"),
  ];
  expect(answers[0].items).toMatchObject([{ customer: "Name erased" }]);
  expect(JSON.stringify(answers)).not.toContain("Fynbos");
  for (const { name } of await sql(
    "select name from sqlite_master where type = 'table' and name not like '\\_%' escape '\\'",
  )) {
    expect(JSON.stringify(await sql(`select * from ${name}`)), name).not.toMatch(/fynbos/i);
  }
});
