import { parse } from "csv-parse/sync";
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sastMonth } from "../../core/values/calendar.ts";
import { type Entry, spreadsheet } from "../spreadsheet.ts";
import { connect } from "../node/support/agent.ts";
import { CHROMIUM, launchBrowser, PHONE, phoneWithPasskey, press } from "../node/support/browser.ts";
import { RANDGATE, scratchFolder, Script } from "../node/support/command.ts";
import { startProduction } from "../node/support/production.ts";

// Every name and number here is made up.
const TOWNS = "Alice Brits Ceres Darling Ermelo Fochville George Howick Ixopo Jozini Knysna Lydenburg Montagu".split(
  " ",
);
const TRADES = ["Timber", "Couriers"];
const SUPPLIERS = TRADES.flatMap((trade) => TOWNS.map((town) => `${town} ${trade}`)).map((name, index) => ({
  name,
  bank: "FNB",
  account_number: String(62_001_110_001 + index * 1013),
}));
const [KNOWN, NEW] = [SUPPLIERS.slice(0, 16), SUPPLIERS.slice(16)];
const PAYER = { name: "Sipho Dlamini", account_number: "62987654321" };

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const cents = (rands: string) => Number(rands.replace(".", ""));
const sum = (records: { amount_zar: string }[]) =>
  records.reduce((total, record) => total + cents(record.amount_zar), 0);

/** 49 lines to known suppliers, one to a changed account, and 10 to new suppliers. */
function supplierRun() {
  const changed = { ...KNOWN[15], account_number: "62009990009" };
  const payees = [...range(49).map((index) => KNOWN[index % 15]), changed, ...NEW];
  const lines = payees.map((payee, index): Entry[] => [
    payee?.name,
    payee?.bank,
    Number(payee?.account_number),
    (150_025 + index * 3701) / 100,
    `INV-${500 + index}`,
  ]);
  return spreadsheet([["Supplier run"], [], ["Supplier", "Bank", "Account No", "Amount", "Invoice"], ...lines]);
}

test.skipIf(!CHROMIUM)(
  "a month's books match the rail to the cent, for at most ten passkey prompts",
  { timeout: 400_000 },
  async () => {
    const [browser, { server, stitch, origin, ownerLink }] = await Promise.all([launchBrowser(), startProduction()]);
    onTestFinished(() => browser.close());
    const startedAtMs = Date.now();
    const phone = await phoneWithPasskey(browser);
    const { page } = phone;
    const atRail = (holds: (state: any) => boolean) =>
      vi.waitUntil(async () => holds(await stitch.control("state")), { timeout: 120_000, interval: 500 });
    const approveInbox = async () => {
      await page.goto(`${origin}/production`);
      for (const all of await page.getByLabel("Select all").all()) await all.check();
      for (const warned of await page.locator("[data-alone]").all()) await warned.check();
      await press(page, "Approve and send", "What happened");
    };

    // Set-up. A test cannot wait a day, so the owner turns the cooling-off off.
    await page.goto(ownerLink);
    await page.getByLabel("Your name").fill("Naledi Khumalo");
    await press(page, "Create passkey", "What may agents do?");
    await page.goto(`${origin}/production/policy`);
    await page.getByLabel("Propose and execute").check();
    await page.getByLabel("Hours before a new payee").fill("0");
    await press(page, "Save policy", "Saved.");
    await page.goto(`${origin}/production/keys`);
    await page.getByLabel("Name").fill("Bookkeeper");
    await page.getByLabel("Propose and execute").check();
    await press(page, "Create key", "Copy it now");
    const agent = await connect({
      mcpUrl: `${origin}/mcp/production`,
      agentKey: await page.locator(".copy").first().innerText(),
    });
    const propose = async (tool: string, input: object) => {
      const proposed = await agent.call(tool, { idempotency_key: crypto.randomUUID(), ...input });
      expect(proposed).toMatchObject({ state: "pending_approval" });
      return proposed.intent_id;
    };
    for (const supplier of KNOWN) await propose("add_payee", supplier);
    await approveInbox();
    const assertionsBefore = phone.assertions;

    for (const index of range(40))
      await propose("create_payment", { amount_zar: ["450", "450", "1299.99"][index % 3], reference: `INV-${index}` });
    await approveInbox();
    await atRail(({ payments }) => payments.length === 40);
    for (const { payment_id } of (await stitch.control("state")).payments.slice(3))
      await stitch.control("pay", payment_id, PAYER);

    for (const index of range(3)) {
      const { payment_id } = await stitch.control("seedPayment", {
        amount_zar: "800.00",
        reference: `SHOP-${index}`,
        paid: true,
        payer: PAYER,
      });
      await propose("initiate_refund", { payment_id, amount_zar: "120.50", reason: "requested_by_user" });
    }
    await approveInbox();
    await atRail(({ refunds }) => refunds.length === 3);

    const uploadRun = async (heading: string | RegExp) => {
      await page.goto(`${origin}/production/runs`);
      await page
        .getByLabel("A CSV or Excel file")
        .setInputFiles({ name: "run.xlsx", mimeType: "application/octet-stream", buffer: Buffer.from(supplierRun()) });
      await press(page, "Preview", heading);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);
    };
    const shownRunId = () => page.url().split("/").at(-1);
    const settled = (intent_id: string | undefined) =>
      vi.waitUntil(
        async () => {
          const { state, progress } = await agent.call("get_intent", { intent_id });
          return (
            state === "executed" &&
            progress.every(({ outcome }: any) => ["completed", "failed"].includes(outcome)) &&
            progress
          );
        },
        { timeout: 120_000, interval: 1000 },
      );
    for (const fault of ["lose_reply", "lose_request", "fail_payout"]) await stitch.control("armFault", fault, 1);
    // A change of bank details stops at the review.
    await uploadRun(/Ready: 60 payouts/);
    await page.getByRole("button", { name: "Propose 60 payouts" }).click();
    await page.getByText(/in 60 payouts$/).waitFor();
    const runId = shownRunId();
    expect(await page.getByRole("main").innerText()).toMatch(
      /11 new accounts[^]*Until now[^]*From now on[^]*62009990009/,
    );
    await press(page, "Allow and send", /Randgate sends each|of \d+ paid/);
    expect((await settled(runId)).map(({ outcome, count }: any) => `${count} ${outcome}`).toSorted()).toEqual([
      "1 failed",
      "59 completed",
    ]);
    await uploadRun("Left out (59)");
    await page.getByRole("button", { name: "Propose 1 payout" }).click();
    await page.getByText(/in 1 payout$/).waitFor();
    const againId = shownRunId();
    await press(page, "Approve and send", /Randgate sends each|of \d+ paid/);

    for (const index of range(25)) {
      const customer = {
        name: "Lerato Molefe",
        id_number: "8001015009087",
        bank: "Capitec",
        account_number: String(1_234_509_000 + index),
      };
      await propose("create_debicheck_mandate", {
        ...customer,
        reference: `GYM-${index}`,
        instalment_zar: "399",
        collection_day: 25,
      });
    }
    await approveInbox();
    await atRail(({ mandates }) => mandates.length === 25);
    for (const { mandate_id } of (await stitch.control("state")).mandates)
      await stitch.control("answerMandate", mandate_id, "authorise");
    await vi.waitUntil(
      async () => (await agent.call("list_mandates", { status: "granted", limit: 50 })).items.length === 25,
      { timeout: 60_000, interval: 1000 },
    );
    await settled(againId);
    expect(phone.assertions - assertionsBefore).toBe(5);

    const { payments, refunds, payouts } = await stitch.control("state");
    const [received, paidOut] = [
      payments.filter((each: any) => each.confirmation === "received"),
      payouts.filter((each: any) => each.state === "completed"),
    ];
    expect([received.length, paidOut.length, new Set(paidOut.map((each: any) => each.reference)).size]).toEqual([
      40, 60, 60,
    ]);

    const env = { RANDGATE_BASE_URL: origin, RANDGATE_OPERATOR_TOKEN: server.operator.token };
    const run = (...args: string[]) => new Script(RANDGATE, args, { env }).outcome();
    const amounts: number[] = [];
    // Two, if the test ran across a month's end.
    for (const month of new Set([startedAtMs, Date.now()].map(sastMonth))) {
      const file = path.join(scratchFolder(), "books.csv");
      expect(await run("export", file, "-e", "production", "--format", "xero", "--month", month)).toMatchObject({
        code: 0,
      });
      amounts.push(...parse<any>(readFileSync(file), { columns: true }).map((row) => cents(row["*Amount"])));

      await page.goto(`${origin}/production/month-end?month=${month}`);
      expect(await page.getByRole("main").innerText()).toMatch(/not at the provider \(0\)[^]*disagree \(0\)/);
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("button", { name: "For Xero" }).click(),
      ]);
      expect(readFileSync(await download.path(), "utf8")).toBe(readFileSync(file, "utf8"));
    }
    expect(amounts).toHaveLength(103);
    expect(amounts.reduce((total, amount) => total + amount)).toBe(sum(received) - sum(refunds) - sum(paidOut));
    expect(await run("export", "-e", "production")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("verified"),
    });
    expect(phone.problems).toEqual([]);
  },
);
