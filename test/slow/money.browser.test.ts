import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { sastMonth } from "../../core/values/calendar.ts";
import { type Agent, connect } from "../node/support/agent.ts";
import { CHROMIUM, launchBrowser, PHONE } from "../node/support/browser.ts";
import { type Server, startServer } from "../node/support/server.ts";
import { expectNone, expectUsable, tap, typing, walk, watchForFailures } from "../node/support/walk.ts";

// One owner's day with their money, so the tests follow on from each other.
describe.skipIf(!CHROMIUM)("on a phone", { timeout: 120_000 }, () => {
  let [browser, server, page, agent] = [] as unknown as [Browser, Server, Page, Agent];
  let failures: string[];
  let payeeUrl: string;

  const sandbox = (method: string, path: string, body?: object): Promise<any> =>
    server.operator.send(method, path, body);
  const at = (path = "") => `${server.url}/sandbox${path}`;
  const main = () => page.getByRole("main");
  const field = (label: string) => page.getByLabel(label, { exact: true });
  const link = (name: string | RegExp) => main().getByRole("link", { name }).first();
  const tick = (id: string) => page.locator(`input[type=checkbox][value="${id}"]`);
  const fault = (name: string, times = 1) => sandbox("POST", "/rail/faults", { fault: name, times });
  const propose = (tool: string, input: object) => agent.call(tool, { idempotency_key: crypto.randomUUID(), ...input });
  const payout = (reference: string, amount_zar: string) =>
    propose("create_payout", { payee_id: payeeUrl.split("/").at(-1), amount_zar, reference });

  beforeAll(async () => {
    [browser, server] = await Promise.all([launchBrowser(), startServer()]);
    const context = await browser.newContext({ viewport: PHONE, permissions: ["clipboard-read", "clipboard-write"] });
    page = await context.newPage();
    page.setDefaultTimeout(30_000);
    failures = watchForFailures(page);
    agent = await connect(server);
    await page.goto((await sandbox("POST", "/sign-in-link")).url);
  });
  afterEach(() => expectNone(failures));
  afterAll(() => browser.close());

  /** With no reload: a page that waits has to get there by itself. */
  async function expectToSee(words: string | RegExp) {
    await main().getByText(words).filter({ visible: true }).first().waitFor();
    await expectUsable(page);
  }

  async function expectInView(name: string) {
    const [button, bar] = [page.getByRole("button", { name, exact: true }), page.getByRole("navigation")];
    const [box, barBox] = [await button.boundingBox(), await bar.boundingBox()];
    expect(box && barBox && box.y > 0 && box.y + box.height <= barBox.y, name).toBe(true);
  }

  async function expectRefused(button: string, words: string | RegExp) {
    const typed = await typing(page);
    await tap(page, button);
    expect(await page.locator(".problems").innerText()).toMatch(words);
    expect(await typing(page)).toEqual(expect.arrayContaining(typed));
    await expectUsable(page);
  }

  test("every page can be used before there is anything on it", async () => {
    for (const path of ["", "/activity", "/money", "/money/movements", "/runs", "/get-paid", "/payees", "/month-end"]) {
      await page.goto(at(path));
      await expectUsable(page);
    }
  });

  test("the owner adds a payee and pays it", async () => {
    await page.goto(at("/runs"));
    await tap(page, link("Pay one payee"));
    await tap(page, link("Add a payee"));
    await field("Account holder").fill("Karoo Packaging");
    await field("Account number").fill("12");
    await field("Type of account").selectOption("Savings");
    await expectRefused("Continue", /“Bank” is required[^]*“Account number” must be/);
    await field("Bank").selectOption("FNB");
    await field("Account number").fill("6200 111 0001");
    await tap(page, "Continue");
    await expectToSee("62001110001");
    await tap(page, "Approve and send");
    await tap(page, link("Details and history"));
    payeeUrl = page.url();

    await page.goto(at("/payees/pay"));
    await field("Name").fill("karoo");
    await tap(page, "Find");
    await tap(page, link("Karoo Packaging"));
    await field("Amount in rands").fill("17 377,25");
    await field("Reference").fill("INV-1");
    await expectRefused("Continue", /“Amount in rands”.*limit for one payment/);
    await field("Amount in rands").fill("7 377,25");
    await tap(page, "Continue");
    await expectInView("Approve and send");
    await page.getByRole("button", { name: "Approve and send" }).dblclick();
    await expectToSee(/R7\s377\.25 paid/);
    expect((await server.rail()).payouts).toMatchObject([{ amount_zar: "7377.25", state: "completed" }]);
  });

  test("the owner makes a link, copies it, sees it paid, and refunds part of it", async () => {
    await walk(page, at("/get-paid"), { answers: { "Amount in rands": "450", Reference: "INV-2" }, except: /Check/ });
    await tap(page, "Approve and send");
    await page.getByRole("button", { name: "Copy the link" }).click();
    await tap(page, "Check now");
    await page.goto(at("/get-paid"));
    await tap(page, "Check now");
    await tap(page, link("INV-2"));
    await expectToSee("Nobody has paid");
    await page.getByRole("button", { name: "Copy the link" }).click();
    await page.request.post(await page.evaluate<string>("navigator.clipboard.readText()"), {
      form: { name: "Sipho Dlamini" },
      headers: { origin: server.url },
    });
    await expectToSee("the money has arrived");

    await tap(page, link("Refund"));
    await field("Amount in rands").fill("451");
    await field("It was paid twice").check();
    await expectRefused("Continue", /R450\.00/);
    await field("Amount in rands").fill("50");
    await tap(page, "Continue");
    await tap(page, "Approve only");
    await expectToSee("No agent will send this");
    await page.goto(at());
    await tap(page, "Send now");
    await tap(page, link("Its payer and refunds"));
    await expectToSee(/R50\.00 of it has been refunded/);
    expect((await server.rail()).refunds).toMatchObject([{ amount_zar: "50.00" }]);
  });

  test("a repeat has to be meant, and a link can be cancelled", async () => {
    await page.goto(at("/get-paid"));
    await field("Amount in rands").fill("450");
    await field("Reference").fill("INV-2");
    await expectRefused("Make a link", "looks like a repeat");
    await field("Yes, I want another one").check();
    await tap(page, "Make a link");
    await tap(page, "Approve and send");
    await tap(page, link("Its payer and refunds"));
    await tap(page, "Cancel this link");
    await tap(page, "Approve and send");
    await expectToSee(/^Done$/);
    expect((await server.rail()).payments.map(({ state }) => state).toSorted()).toEqual(["cancelled", "completed"]);
  });

  test("“Select all” passes over a request with a warning", async () => {
    const payLink = (reference: string, more = {}) =>
      propose("create_payment", { amount_zar: "61", reference, ...more });
    const plain = [await payLink("PLAIN-1"), await payLink("PLAIN-2")];
    const all = [...plain, await payLink("PLAIN-1", { not_duplicate_of: plain[0].intent_id })];
    await page.goto(at());
    await page.getByLabel("Select all 2 with no warning").check();
    expect(await Promise.all(all.map(({ intent_id }) => tick(intent_id).isChecked()))).toEqual([true, true, false]);
    for (const { intent_id } of all) await agent.call("cancel_intent", { intent_id });
  });

  test("Home approves what is ticked, says what changed or failed, and rejects with a reason", async () => {
    const ids: string[] = [];
    for (const number of [1, 2, 3, 4, 5]) ids.push((await payout(`BILL-${number}`, `${number}00`)).intent_id);
    await page.goto(at());
    await expectInView("Approve and send");
    await expectRefused("Approve only", "Tick at least one");
    await tap(page, link("Reject"));
    await walk(page, page.url(), { answers: { "Reason, if you like": "Not ours" } });
    expect(await agent.call("get_intent", { intent_id: ids[0] })).toMatchObject({ detail: "Not ours" });

    for (const id of ids.slice(1)) await tick(id).check();
    await agent.call("cancel_intent", { intent_id: ids[1] });
    await fault("refuse", 3);
    await tap(page, "Approve and send");
    await expectToSee("No longer waiting for approval");
    expect(await link("BILL-2").innerText()).toContain("Cancelled");
    for (const id of ids.slice(2)) expect(await tick(id).isChecked()).toBe(true);
    await tap(page, "Approve and send");
    await main().getByText("This did not go through").nth(2).waitFor();
    await expectUsable(page);

    await tap(page, link("Back to Home"));
    await expectToSee("Did not go as planned (3)");
    await tap(page, link("Pay again"));
    expect(await field("Reference").inputValue()).toMatch(/^BILL-/);
    await page.goBack();
    await tap(page, page.getByRole("button", { name: "Got it", exact: true }).first());
    await tap(page, "Got it, all 2");
    await expectToSee("Nothing is waiting");
  });

  test("a paused payout is cancelled", async () => {
    const { intent_id, approval_url } = await payout("PAUSE", "77");
    await fault("pause_payout");
    await page.goto(approval_url);
    await tap(page, "Approve and send");
    await tap(page, link("Cancel the payout"));
    await walk(page, page.url());
    expect(await agent.call("get_intent", { intent_id })).toMatchObject({ outcome: "cancelled" });
  });

  test("a run is pasted, waits for its new account, and the rest is stopped", async () => {
    await sandbox("PATCH", "/policy", { cooling_off_hours: 24 });
    await page.goto(at("/runs"));
    await field("A name for the run").fill("Wages");
    await expectRefused("Preview", "Choose a file or paste cells");
    await field("Or paste the cells").fill(
      "Name,Bank,Account number,Amount,Reference\nVeld Couriers,FNB,62002220002,900,W-1",
    );
    await tap(page, "Preview");
    await page.goto(at());
    await tap(page, link("Review the payouts"));
    await expectInView("Approve and send");
    await tap(page, "Approve and send");
    await expectToSee("0 of 1 paid");
    await page.goto(at());
    await expectToSee("will go without you");
    await tap(page, link("Wages"));
    await tap(page, link("Stop the rest"));
    await walk(page, page.url());
    await expectToSee(/^Rejected$/);
    await sandbox("PATCH", "/policy", { cooling_off_hours: 0 });
  });

  test("Activity, Money and Month end find it all", async () => {
    await sandbox("POST", "/rail/payments", { amount_zar: "1200", reference: "ORDER-77" });
    await vi.waitUntil(async () => (await sandbox("GET", "/movements?search=ORDER")).items.length > 0, {
      timeout: 30_000,
      interval: 1000,
    });
    await page.goto(at("/activity"));
    await tap(page, "Check now");
    await expectToSee("Not through Randgate");
    await field("Reference or name").fill("x".repeat(200));
    await expectRefused("Find", "“Reference or name” must be at most");
    await field("Reference or name").fill("der-7");
    await field("Outcome").selectOption("Paid");
    await tap(page, "Find");
    await tap(page, link("ORDER-77"));
    await expectToSee("as by a web shop");

    await page.goto(at("/money"));
    await tap(page, link("This year"));
    for (const by of ["Day", "Month", "Kind", "Who"]) {
      await field("Split by").selectOption(by);
      await tap(page, "Show");
      await expectUsable(page);
      await tap(page, link(/7\s\d{3}\.25 out/));
      await expectToSee(/−R7\s377\.25/);
      await page.goBack();
    }
    await field("To").fill("2001-01-01");
    await expectRefused("Show", "“To” must not be before");

    await page.goto(at("/month-end?month=2020-01"));
    const month = sastMonth(Date.now());
    await field("Month").fill(month);
    for (const name of ["For Xero", "For Sage", "Plain CSV"]) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
      expect(download.suggestedFilename()).toContain(month);
      expect(readFileSync(await download.path(), "utf8")).toContain("7377.25");
    }
    await tap(page, "Show");
    await expectToSee("ORDER-77");
    await field("Month").fill("1999-01");
    await expectRefused("For Xero", "“Month” must be");
  });

  test("a payee is disabled, enabled, changed and erased", async () => {
    const payee_id = payeeUrl.split("/").at(-1) ?? "";
    for (const decision of ["Enable, and send what waits", "Keep disabled"]) {
      await agent.call("disable_payee", { payee_id });
      await page.goto(at());
      await expectRefused(decision, "Tick at least one payee");
      await tick(payee_id).check();
      await tap(page, decision);
    }
    await page.goto(payeeUrl);
    for (const name of [
      "Enable, and send what waits",
      "Mark as recurring",
      "Mark as not recurring",
      "Disable",
      "Enable, and send what waits",
    ]) {
      await tap(page, name);
      await expectUsable(page);
    }

    const stranded = await payout("LATE", "12");
    await tap(page, link("Change bank details"));
    await field("Bank").selectOption("Nedbank");
    await field("Account number").fill("1009990009");
    await field("ID number").fill("123");
    await expectRefused("Continue", "“ID number” must be");
    await field("ID number").fill("");
    await tap(page, "Continue");
    await expectToSee("Until now");
    await tap(page, "Approve and send");
    await expectToSee(/^Done$/);
    await page.goto(at());
    expect(await tick(stranded.intent_id).count()).toBe(0);
    await tap(page, link("See what to do"));
    await expectToSee("Cannot be sent");
    await tap(page, "Pay the new account");
    await expectToSee("Check the file");

    await page.goto(payeeUrl);
    await tap(page, "Allow it to be added again");
    await tap(page, link("Erase"));
    await walk(page, page.url());
    await expectToSee(/^Erased$/);
  });

  test("what the rail can no longer be asked about is recorded, on its own page and on Home", async () => {
    const ids: string[] = [];
    await fault("server_error", 1000);
    for (const reference of ["LOST-1", "LOST-2"]) {
      const { intent_id } = await propose("create_payment", { amount_zar: "400", reference });
      await server.approve(intent_id);
      expect(await agent.call("execute_intent", { intent_id })).toMatchObject({ outcome: "unknown" });
      ids.push(intent_id);
    }
    // The owner changes to another account, at a rail that is down.
    const down = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
    onTestFinished(() => void down.close());
    await once(down, "listening");
    const url = `http://127.0.0.1:${(down.address() as AddressInfo).port}`;
    const settings = {
      STITCH_API_URL: url,
      STITCH_TOKEN_URL: url,
      SANDBOX_STITCH_CLIENT_ID: "test-other",
      SANDBOX_STITCH_CLIENT_SECRET: "a synthetic client secret",
    };
    await server.script.stop();
    server = await startServer({
      state: server.state,
      args: Object.entries(settings).map(([name, value]) => `--var=${name}=${value}`),
    });
    await page.goto((await sandbox("POST", "/sign-in-link")).url);
    await expectToSee("The latest money may be missing");

    const [first = "", second = ""] = ids;
    await page.goto(at(`/intents/${first}`));
    await field("A note, if you like").fill("Looked");
    await expectRefused("Record this", /dashboard shows” needs an answer/);
    await page.getByLabel("It did not happen").check();
    await tap(page, "Record this");

    await page.goto(at());
    await tap(page, page.getByRole("button", { name: "Check now" }).first());
    await page.getByText("Record what happened").click();
    await page.getByLabel("It did not happen").check();
    await expectRefused("Record this for all that are ticked", "Tick at least one");
    await tick(second).check();
    await tap(page, "Record this for all that are ticked");
    for (const intent_id of ids)
      expect(await sandbox("GET", `/intents/${intent_id}`)).toMatchObject({ outcome: "failed" });
  });
});
