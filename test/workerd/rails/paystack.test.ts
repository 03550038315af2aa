import { parse } from "csv-parse/sync";
import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { bill, detailOf, invoiceFor, pressPay, upload } from "../invoices/support.ts";
import { api, approved, chain, exportText, newAgent, rail, setPolicy } from "../support/actors.ts";
import { confirm } from "../support/imports.ts";
import { openProduction, sandboxOperator } from "../support/production.ts";
import { until } from "../support/wire.ts";
import { advance, restart, standInForStitch, useFreshWorld } from "../support/world.ts";
import { deliverWebhooks, serve } from "./stand-ins/index.ts";
import { PaystackStandIn } from "./stand-ins/paystack.ts";

useFreshWorld();

const ID_NUMBER = "8001015009087";

/** The sandbox with Paystack's test key, beside its built-in rail. */
async function business({ paysOut = true } = {}) {
  const paystack = new PaystackStandIn();
  const variables = { ...serve(paystack), ...(paysOut && paystack.payoutVariables) };
  await restart(variables);
  const agent = await newAgent({ toolsets: ["payments", "payouts", "books", "audit", "invoices"] });
  const link = async (amount = "1000", reference = "INV-1"): Promise<string> =>
    (await agent.carryOut(agent.link(amount, { reference }))).result.payment_id;
  const payOut = async (amount = "100") => agent.carryOut(agent.payout(await agent.payee(), amount));
  const moved = async () => {
    await api("POST", "/money/check", {});
    const { items } = await agent.call("list_movements", { limit: 50 });
    return items.map(({ type, amount_zar }: any) => `${type} ${amount_zar}`).toSorted();
  };
  const totals = () => agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31" });
  return { paystack, variables, agent, link, payOut, moved, totals };
}

describe("which rail pays out", () => {
  test("Paystack's key alone leaves payouts, the float and account checks where they were", async () => {
    const { paystack, agent, payOut } = await business({ paysOut: false });
    expect(await payOut()).toMatchObject({ state: "executed", preview: { rail: "stitch" } });
    expect(await agent.addPayee("Lerato", "62001110002", { id_number: ID_NUMBER })).toMatchObject({
      verification: "verified",
    });
    expect(await agent.call("get_balance")).toMatchObject({ available_zar: (await rail()).float_zar });
    expect([paystack.transfers, paystack.validations]).toEqual([[], []]);
    expect((await agent.call("whoami")).rails[0]).toMatchObject({
      name: "paystack",
      operations: ["create_payment", "cancel_payment", "initiate_refund"],
      limitations: expect.arrayContaining([expect.stringContaining("PAYOUTS")]),
    });
  });

  test("switched on, it pays out even beside Stitch, and with faulty settings nothing else does", async () => {
    const { paystack, variables, agent } = await business();
    const both = { ...variables, ...standInForStitch("SANDBOX") };
    serve(paystack);
    await restart(both);
    const payeeId = await agent.payee();
    expect(await agent.carryOut(agent.payout(payeeId))).toMatchObject({
      state: "executed",
      preview: { rail: "paystack" },
    });
    expect(await agent.call("get_balance")).toMatchObject({ available_zar: "999896.55" });
    await restart({ ...both, SANDBOX_PAYSTACK_CUSTOMER_EMAIL: undefined });
    expect(await agent.payout(payeeId, "7", "INV-2")).toMatchObject({ code: "RAIL_NOT_CONFIGURED" });
  });

  test("production with only Paystack's key makes no payouts", async () => {
    const { agent } = await openProduction();
    await restart(serve(new PaystackStandIn("PRODUCTION")));
    expect(await agent.addPayee()).toMatchObject({ code: "RAIL_UNSUPPORTED" });
  });

  test("switched off again, it sends nothing that was approved, and still follows what it sent", async () => {
    const { paystack, agent } = await business();
    const payeeId = await agent.payee();
    const sent = await agent.carryOut(agent.payout(payeeId));
    const { intent_id } = await agent.payout(payeeId, "7", "INV-2");
    await api("POST", `/intents/${intent_id}/approve`);
    await restart(paystack.variables);
    expect(await agent.execute(intent_id)).toMatchObject({ code: "RAIL_UNSUPPORTED" });
    paystack.moveTransfers("pending", "success");
    await deliverWebhooks(paystack);
    expect(await agent.get(sent.intent_id)).toMatchObject({ outcome: "paid" });
    expect([paystack.transfers.length, (await rail()).payouts]).toEqual([1, []]);
  });
});

describe("payouts", () => {
  test("a run pays each line once, and no account number leaves", async () => {
    const { paystack, agent } = await business();
    const lines = ["62001110001", "62001110002", "62001110003"].map((account_number, index) => ({
      name: ["Karoo Packaging", "Lerato Molefe", "Umlazi Tyres"][index],
      bank: "FNB",
      account_number,
      amount_zar: `${index + 1}00`,
      reference: `INV-${index}`,
    }));
    paystack.faults.push("lose_reply", "repeat_request", "lose_request");
    const { intent_id } = await agent.carryOut(agent.run(lines));
    await advance(10 * MINUTE_MS);
    paystack.moveTransfers("pending", "success");
    await deliverWebhooks(paystack);
    const paid = paystack.transfers.map(({ amount, recipient }) => `${amount} ${recipient.details.account_number}`);
    expect(paid.toSorted()).toEqual(["10000 62001110001", "20000 62001110002", "30000 62001110003"]);
    const run = await agent.get(intent_id);
    expect(run).toMatchObject({ outcome: "paid" });
    expect(JSON.stringify([run, await agent.call("list_movements")]) + (await exportText())).not.toContain(
      "6200111000",
    );
  });

  test.each(["lose_reply", "repeat_request"] as const)(
    "after %s, one that the lookup does not show yet is never failed",
    async (fault) => {
      const { paystack, agent, payOut } = await business();
      paystack.lookupLagMs = HOUR_MS;
      paystack.faults.push(fault);
      const { intent_id } = await payOut();
      await advance(30 * MINUTE_MS);
      expect(await agent.get(intent_id)).toMatchObject({ state: "unknown" });
      await advance(DAY_MS);
      expect(await agent.get(intent_id)).toMatchObject({ state: "executed" });
      expect(paystack.transfers).toHaveLength(1);
    },
  );

  test("a known account number at another bank is not paid", async () => {
    const { paystack, payOut } = await business();
    const details = { account_number: "62001110001", bank_code: "632005" };
    paystack.recipients.push({ id: 1, recipient_code: "RCP_old", name: "Somebody", details });
    expect(await payOut()).toMatchObject({ state: "failed", detail: expect.stringContaining("Delete that recipient") });
    expect(paystack.transfers).toEqual([]);
  });

  test("a short balance is warned of in the preview, and fails the payout", async () => {
    const { paystack, agent, payOut } = await business();
    paystack.balanceCents = 5000;
    expect(await payOut()).toMatchObject({
      state: "failed",
      preview: { warnings: [expect.stringContaining("Payouts fail until it is topped up")] },
    });
    expect(await agent.dailyRemaining()).toBe((await agent.call("whoami")).limits.money_out.daily_zar);
  });

  test("what the balance is short of includes each payout's fee, so that topping up by it is enough", async () => {
    const { paystack, agent } = await business();
    const payee_id = await agent.payee();
    paystack.balanceCents = 10_000;
    const single = await agent.payout(payee_id, "100");
    expect(single.preview.warnings).toEqual([expect.stringContaining("R3.45 short")]);
    const run = await agent.run(
      ["7", "8"].map((amount_zar) => ({ payee_id, amount_zar, reference: `R${amount_zar}` })),
    );
    expect(run.preview.warnings).toEqual([expect.stringContaining("R25.35 short")]);
    paystack.balanceCents += 2535;
    for (const proposed of [single, run]) await agent.carryOut(proposed);
    await advance(MINUTE_MS);
    expect([paystack.transfers.length, paystack.balanceCents]).toEqual([3, 0]);
  });

  test("so does the warning on the day before, and the payout then leaves on its day", async () => {
    const { paystack, agent } = await business();
    paystack.balanceCents = 10_000;
    await agent.carryOut(agent.payout(await agent.payee(), "100", "INV-1", { pay_on: "2080-03-14" }));
    await advance(DAY_MS);
    expect(await chain("payout_at_risk")).toMatchObject([{ detail: expect.stringContaining("R3.45 short") }]);
    paystack.balanceCents += 345;
    await advance(DAY_MS);
    expect(paystack.transfers).toMatchObject([{ amount: 10_000, createdAt: "2080-03-14T04:00:00.000Z" }]);
  });

  test.each([
    ["a freeze", () => setPolicy({ frozen: true }), "approved"],
    ["a rejection", (id: string) => api("POST", `/intents/${id}/reject`), "rejected"],
  ])("%s that comes while the recipient is being made stops the transfer", async (_, stop, state) => {
    const { paystack, agent } = await business();
    const id = await approved(agent.payout(await agent.payee()));
    let [isAsked, isStopped] = [false, false];
    vi.mocked(fetch).mockImplementation(async (url: any, init) => {
      isAsked = url.endsWith("/transferrecipient");
      if (isAsked) await until(() => isStopped);
      return paystack.fetch(url, init);
    });
    const answer = agent.execute(id);
    await until(() => isAsked);
    await stop(id);
    isStopped = true;
    await answer;
    expect([(await agent.get(id)).state, paystack.transfers]).toEqual([state, []]);
  });

  test("one whose recipient got no answer never left, so it is not unknown", async () => {
    const { paystack, agent } = await business();
    const id = await approved(agent.payout(await agent.payee()));
    vi.mocked(fetch).mockResolvedValue(new Response("", { status: 503 }));
    expect(await agent.execute(id)).toMatchObject({ code: "RAIL_UNAVAILABLE" });
    await advance(HOUR_MS);
    serve(paystack);
    expect(await agent.execute(id)).toMatchObject({ state: "executed" });
    expect([paystack.transfers.length, await chain("intent_unknown")]).toEqual([1, []]);
  });

  test("a paused one's page gives Paystack's reason, and does not offer to cancel it", async () => {
    const { paystack, payOut } = await business();
    paystack.asksForOtp = true;
    const path = `/sandbox/intents/${(await payOut()).intent_id}`;
    const owner = await sandboxOperator();
    const { html } = await owner.request(path);
    expect(html).toContain("waits 30 minutes for the code");
    expect(html).not.toMatch(/Cancel the payout|short payout balance/);
    expect((await owner.request(`${path}/cancel-payout`)).location).toContain(path);
  });

  test("an account check that Cloudflare did not let out is made later", async () => {
    const { paystack, agent } = await business();
    vi.mocked(fetch).mockImplementation((url: any, init) =>
      url.endsWith("/validate") ? Promise.reject(new Error("Too many subrequests.")) : paystack.fetch(url, init),
    );
    const { intent_id } = await agent.addPayee("Lerato", "62001110001", { id_number: ID_NUMBER });
    serve(paystack);
    await advance(10 * MINUTE_MS);
    expect([(await agent.get(intent_id)).verification, paystack.validations.length]).toEqual(["verified", 1]);
  });

  test("one that waits for Paystack's code is paused, cannot be cancelled, and costs nothing when it lapses", async () => {
    const { paystack, agent, payOut, moved } = await business();
    paystack.asksForOtp = true;
    const { intent_id, outcome } = await payOut();
    expect(outcome).toBe("paused");
    expect(JSON.stringify(await agent.get(intent_id))).toContain("waits 30 minutes for the code");
    expect(await api("POST", `/intents/${intent_id}/cancel-payout`)).toMatchObject({ code: "RAIL_UNSUPPORTED" });
    paystack.moveTransfers("otp", "abandoned");
    await advance(HOUR_MS);
    expect([(await agent.get(intent_id)).outcome, await moved()]).toEqual(["failed", []]);
  });

  test("an account is checked only when that is switched on, and a lost answer is not paid for again", async () => {
    const { paystack, variables, agent } = await business();
    const add = (name: string, account: string) => agent.addPayee(name, account, { id_number: ID_NUMBER });
    expect(await add("Lerato", "62001110001")).toMatchObject({ verification: "verified" });
    paystack.faults.push("lose_reply");
    expect(await add("Sipho", "62001110002")).toMatchObject({ verification: "unavailable" });
    await restart({ ...variables, SANDBOX_PAYSTACK_VERIFY_ACCOUNTS: undefined });
    expect(await add("Thandi", "62001110003")).toMatchObject({ verification: "unavailable" });
    await advance(DAY_MS);
    expect(paystack.validations).toMatchObject([{ document_number: ID_NUMBER, account_type: "personal" }, {}]);
  });
});

describe("payments", () => {
  test("a refund that the network delivers twice shows twice, and the second as not Randgate's", async () => {
    const { paystack, agent, link } = await business();
    const paymentId = await link();
    paystack.pay(paymentId);
    paystack.faults.push("repeat_request");
    await agent.carryOut(agent.refund(paymentId));
    const { refunded_zar, refunds } = await agent.check(paymentId);
    expect([refunded_zar, refunds.filter((each: any) => each.intent_id).length]).toEqual(["200.00", 1]);
  });

  test("a whole refund whose second delivery is refused is executed", async () => {
    const { paystack, agent, link } = await business();
    const paymentId = await link();
    paystack.pay(paymentId);
    paystack.faults.push("repeat_request");
    expect(await agent.carryOut(agent.refund(paymentId, "1000"))).toMatchObject({ state: "executed" });
    expect(paystack.held().refunds).toEqual([100_000]);
  });

  test("a list that grows while it is read gives no payment twice", async () => {
    const { paystack, agent } = await business();
    const sell = async (count: number) => {
      for (let sold = 0; sold < count; sold++) {
        paystack.addTransaction(1000);
        await advance(1000);
      }
    };
    await sell(110);
    const ids: string[] = [];
    for (let cursor; cursor !== null;) {
      const page: any = await agent.call("list_transactions", { rail: "paystack", limit: 49, cursor });
      ids.push(...page.items.map(({ payment_id }: any) => payment_id));
      if (ids.length === 98) await sell(5);
      cursor = page.next_cursor;
    }
    expect([ids.length, new Set(ids).size]).toEqual([110, 110]);
  });

  test("a web shop's payment is listed and refunded, and a refund that needs the payer's account is paused", async () => {
    const { paystack, agent } = await business();
    paystack.addTransaction(25_000, { id: 4_099_260_516, reference: "ORDER-7" });
    paystack.addTransaction(9000, { status: "abandoned", paid_at: null, fees: null });
    const { items } = await agent.call("list_transactions", { rail: "paystack" });
    expect(items).toMatchObject([{ payment_id: "TXN_4099260516", reference: "ORDER-7", payment_status: "paid" }]);
    const { intent_id } = await agent.carryOut(agent.refund(items[0].payment_id));
    await advance(MINUTE_MS);
    paystack.finishRefunds("needs-attention");
    await deliverWebhooks(paystack);
    expect(await agent.get(intent_id)).toMatchObject({ outcome: "paused", result: { payment_id: "TXN_4099260516" } });
  });

  test.each([true, false])(
    "a link's payment cannot be refunded under its transaction's id (it names the link: %s)",
    async (namesPayPage) => {
      const { paystack, agent, link } = await business();
      const paymentId = await link();
      Object.assign(paystack, { namesPayPage }).pay(paymentId);
      if (!namesPayPage) await deliverWebhooks(paystack);
      const { code, intent_id } = await agent.refund("TXN_1");
      expect([code, (await agent.get(intent_id)).result.payment_id]).toEqual(["NOT_FOUND", paymentId]);
    },
  );

  test("a transaction that only claims to be a link's does not pay it, and is still in the books", async () => {
    const { paystack, agent, link, moved } = await business();
    const paymentId = await link();
    paystack.addTransaction(100, { fees: 0, metadata: { referrer: `https://paystack.shop/pay/${paymentId}` } });
    await moved();
    await advance(MINUTE_MS);
    expect([(await agent.check(paymentId)).payment_status, await moved()]).toEqual(["unpaid", ["payment 1.00"]]);
  });

  test.each([
    [{ status: "failed" }, "unpaid"],
    [{ status: "ongoing" }, "unpaid"],
    [{ status: "pending" }, "unknown"],
    [{ status: "something new" }, "unknown"],
    [{ status: "reversal-pending" }, "paid"],
    [{ status: "reversed" }, "unknown"],
  ])("a link whose attempt is %j, with no refund listed, is %s", async (attempt, payment_status) => {
    const { paystack, agent, link } = await business();
    const paymentId = await link();
    paystack.pay(paymentId, attempt);
    expect(await agent.check(paymentId)).toMatchObject({ payment_status });
  });

  test.each([
    ["Cash", "closed_by_hand"],
    [null, "unknown"],
  ])("a link that is marked paid by %s, with no transaction, is %s and no income", async (payment_method, status) => {
    const { paystack, agent, link, moved } = await business();
    const paymentId = await link();
    Object.assign(paystack.requests[0], { paid: true, status: "success", payment_method });
    expect([(await agent.check(paymentId)).payment_status, await moved()]).toEqual([status, []]);
  });
});

describe("the books", () => {
  test("a month adds up to what the account really gained, with each fee as money out", async () => {
    const { paystack, agent, link, payOut, moved, totals } = await business();
    const paymentId = await link();
    paystack.pay(paymentId);
    paystack.addTransaction(50_000, { fees: 1783 });
    await agent.carryOut(agent.refund(paymentId, "200"));
    paystack.finishRefunds();
    await payOut("300");
    paystack.moveTransfers("pending", "success");
    await deliverWebhooks(paystack);
    paystack.settle(124_767);
    paystack.settle(999, "pending");

    expect(await moved()).toEqual(
      [
        "payment 1000.00",
        "fee -34.50",
        "payment 500.00",
        "fee -17.83",
        "refund -200.00",
        "payout -300.00",
        "fee -3.45",
        "transfer -1247.67",
      ].toSorted(),
    );
    expect(await totals()).toMatchObject({ money_in_zar: "1500.00", money_out_zar: "555.78", net_zar: "944.22" });
    const { books } = await api("GET", "/month?month=2080-03&format=csv");
    expect(books).toMatchObject({
      net_zar: "944.22",
      gaps: [expect.stringContaining("fees for top-ups")],
      only_in_randgate: { count: 0 },
      disputed: { count: 0 },
      only_at_rail: { first: [{ id: "TXN_2" }] },
    });
    const rows = parse<any>(books.file, { bom: true, columns: true });
    expect(rows.reduce((cents, row) => cents + Math.round(row.amount_zar * 100), 0)).toBe(94_422);
    expect(rows).toContainEqual(
      expect.objectContaining({ type: "fee", party: "Paystack", reference: "INV-1", amount_zar: "-34.50" }),
    );
  });

  test.each([true, false])(
    "a link's payment counts once, before and after the link is read (it names the link: %s)",
    async (namesPayPage) => {
      const { paystack, agent, link, moved } = await business();
      const paymentId = await link();
      Object.assign(paystack, { namesPayPage }).pay(paymentId);
      expect(await moved()).toEqual(["fee -34.50", "payment 1000.00"]);
      await agent.check(paymentId);
      expect(await moved()).toEqual(["fee -34.50", "payment 1000.00"]);
      expect((await agent.call("list_transactions")).items).toMatchObject([{ payment_id: paymentId }]);
    },
  );

  test("long after polling has ended, and with no webhook, a second payment and a refund are found", async () => {
    const { paystack, link, moved } = await business();
    const paymentId = await link();
    paystack.pay(paymentId);
    await deliverWebhooks(paystack);
    await advance(12 * DAY_MS);
    paystack.pay(paymentId);
    paystack.refundElsewhere(paymentId, 7000);
    paystack.finishRefunds();
    const all = ["fee -34.50", "fee -34.50", "payment 1000.00", "payment 1000.00", "refund -70.00"];
    expect(await moved()).toEqual(all);
    await advance(MINUTE_MS);
    expect((await chain("payment_updated")).at(-1)).toMatchObject({ count: 2 });
    expect(await moved()).toEqual(all);
  });

  test("a fee that the payer bore is neither income nor cost, and a failed payout's fee is a cost", async () => {
    const { paystack, agent, link, payOut, moved } = await business();
    const paymentId = await link();
    paystack.pay(paymentId, { amount: 103_570, fees: 3570 });
    await payOut();
    paystack.moveTransfers("pending", "failed");
    await deliverWebhooks(paystack);
    expect([(await agent.check(paymentId)).amount_zar, await moved()]).toEqual([
      "1000.00",
      ["fee -3.45", "payment 1000.00"],
    ]);
  });

  test("long lists are read whole, at about a request for each page, and another currency is a gap", async () => {
    const { paystack, totals } = await business({ paysOut: false });
    paystack.mostPerPage = 10;
    for (let count = 0; count < 95; count++) paystack.addTransaction(10_000, { fees: 100 });
    for (let id = 1; id <= 35; id++) paystack.refundElsewhere(`TXN_${id}`, 1000);
    paystack.finishRefunds();
    paystack.addTransaction(10_000, { currency: "USD" });
    expect(await totals()).toMatchObject({ code: "RAIL_UNAVAILABLE" });
    await advance(MINUTE_MS);
    expect(paystack.reads).toHaveLength(10 + 4 + 2);
    expect(await totals()).toMatchObject({
      money_in_zar: "9500.00",
      money_out_zar: "445.00",
      gaps: [expect.stringContaining("another currency")],
    });
  });

  test("on the bank's statement a settlement is a transfer, whatever it is called, and a customer's own EFT is income", async () => {
    const { paystack, link, totals } = await business();
    paystack.pay(await link("1000", "INV-77"));
    await deliverWebhooks(paystack);
    await advance(2 * DAY_MS);
    paystack.settle(96_550);
    await advance(2 * DAY_MS);
    const lines = [
      "2080-03-14,PSTK 88121,965.50,",
      "2080-03-15,EFT INV-77,1000.00,",
      "2080-03-15,CASH DEPOSIT,965.50,",
    ];
    const draft = await upload("statement", ["Date,Description,Money in,Money out", ...lines].join("\n"));
    expect(draft.rows.map(({ becomes }: any) => becomes)).toEqual([
      expect.stringContaining("Paystack's settlement"),
      undefined,
      undefined,
    ]);
    expect(await confirm(draft)).toMatchObject({ added: 3 });
    expect(await totals()).toMatchObject({ money_in_zar: "2965.50", money_out_zar: "34.50" });
  });

  const addStatement = async (...lines: string[]) =>
    confirm(await upload("statement", ["Date,Description,Money in,Money out", ...lines].join("\n")));

  test("a settlement is the line that names Paystack, and not an earlier one of its amount", async () => {
    const { paystack, totals } = await business();
    paystack.addTransaction(100_000);
    paystack.settle(96_550);
    await advance(4 * DAY_MS);
    await addStatement("2080-03-13,CASH DEPOSIT,965.50,", "2080-03-14,PAYSTACK SETTLEMENT,965.50,");
    expect(await totals()).toMatchObject({ money_in_zar: "1965.50" });
  });

  test("buying by card from a shop that uses Paystack is money out, and no top-up", async () => {
    const { paystack, payOut, totals } = await business();
    await payOut("100");
    paystack.moveTransfers("pending", "success");
    await advance(4 * DAY_MS);
    await addStatement(
      "2080-03-13,PAYSTACK *OFFICE SHOP,,4000.00",
      "2080-03-13,POS Purchase Paystack Tyres,,500.00",
      "2080-03-14,EFT PAYSTACK,,9000.00",
    );
    expect(await totals()).toMatchObject({ money_out_zar: "4603.45" });
  });

  test.each([
    [true, "0.00"],
    [false, "9000.00"],
  ])("a top-up before the first payout is a transfer if payouts are on (%s)", async (paysOut, money_out_zar) => {
    const { totals } = await business({ paysOut });
    await addStatement("2080-03-11,EFT PAYSTACK,,9000.00");
    expect(await totals()).toMatchObject({ money_out_zar });
  });

  test("an invoice that is paid by its link is paid once, and its settlement pays no other", async () => {
    const { paystack, agent, totals } = await business();
    const [invoice, other] = await bill(agent, invoiceFor("INV-77"), invoiceFor("INV-78", "965.50"));
    const { headers } = await pressPay(invoice);
    expect((await pressPay(invoice)).headers.get("location")).toBe(headers.get("location"));
    paystack.pay(paystack.requests[0].request_code);
    await deliverWebhooks(paystack);
    paystack.settle(96_550);
    await advance(2 * DAY_MS);
    await addStatement("2080-03-13,PAYSTACK,965.50,");
    expect([await detailOf(invoice), await detailOf(other)]).toMatchObject([
      { balance_zar: "0.00" },
      { balance_zar: "965.50" },
    ]);
    expect(paystack.requests).toHaveLength(1);
    expect(await totals()).toMatchObject({ money_in_zar: "1000.00", money_out_zar: "34.50" });
  });
});

test("while Paystack is down, a run's lines are not failed one after another", async () => {
  const { paystack, agent } = await business();
  const payeeId = await agent.payee();
  const lines = ["1", "2", "3", "4", "5", "6"].map((amount_zar) => ({
    payee_id: payeeId,
    amount_zar,
    reference: `INV-${amount_zar}`,
  }));
  const { intent_id } = await agent.run(lines);
  await api("POST", `/intents/${intent_id}/approve`);
  vi.mocked(fetch).mockImplementation(async (url: any, init: any) =>
    init.method === "GET" ? paystack.fetch(url, init) : new Response("", { status: 503 }),
  );
  await agent.execute(intent_id);
  await advance(MINUTE_MS);
  serve(paystack);
  await advance(HOUR_MS);
  expect(paystack.transfers.map(({ amount }) => amount).toSorted((a, b) => a - b)).toEqual([
    100, 200, 300, 400, 500, 600,
  ]);
});
