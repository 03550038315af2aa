import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { sastDay } from "../../core/values/calendar.ts";
import { CHROMIUM, launchBrowser, PHONE } from "../node/support/browser.ts";
import { type Server, startServer } from "../node/support/server.ts";
import { expectNone, expectUsable, tap, typing, walk, watchForFailures } from "../node/support/walk.ts";

// One owner's invoices, so the tests follow on from each other.
describe.skipIf(!CHROMIUM)("on a phone", { timeout: 120_000 }, () => {
  let [browser, server, page] = [] as unknown as [Browser, Server, Page];
  let failures: string[];

  const today = sastDay(Date.now());
  const sandbox = (method: string, path: string): Promise<any> => server.operator.send(method, path);
  const at = (path = "") => `${server.url}/sandbox${path}`;
  const field = (label: string) => page.getByLabel(label, { exact: true });
  const link = (name: string | RegExp) => page.getByRole("main").getByRole("link", { name }).first();
  const invoice = async (number: string) => (await sandbox("GET", `/invoices?search=${number}`)).items[0];
  const open = async (number: string) => page.goto(at(`/invoices/${(await invoice(number)).invoice_id}`));

  beforeAll(async () => {
    [browser, server] = await Promise.all([launchBrowser(), startServer()]);
    page = await (await browser.newContext({ viewport: PHONE })).newPage();
    page.setDefaultTimeout(30_000);
    failures = watchForFailures(page);
    await page.goto((await sandbox("POST", "/sign-in-link")).url);
  });
  afterEach(() => expectNone(failures));
  afterAll(() => browser.close());

  async function expectToSee(words: string | RegExp, on = page) {
    await on.getByRole("main").getByText(words).filter({ visible: true }).first().waitFor();
    await expectUsable(on);
  }

  async function upload(path: string, ...rows: string[]) {
    await page.goto(at(path));
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(rows.join("\r\n")) });
    await tap(page, "Preview");
  }

  test("the owner names the business, and bills an invoice after a slip", async () => {
    await page.goto(at("/business"));
    await tap(page, link("Give your bank account"));
    await expectUsable(page);
    await field("Bank").selectOption("fnb");
    await field("Account holder").fill("Kelp Works");
    await field("Account number").fill("62001234567");
    await tap(page, "Save the account");
    await walk(page, at("/business"), { answers: { "The name on invoices": "Kelp & Co" } });

    await page.goto(at("/get-paid"));
    await tap(page, link("Invoices"));
    await expectToSee("Nothing is owed");
    await tap(page, link("New invoice"));
    await field("Customer").fill("Fynbos Florists");
    await field("Invoice number").fill("INV-1");
    await field("Amount in rands").fill("1,000");
    await tap(page, "Continue");
    await expectToSee(/“Amount in rands” /);
    await field("Amount in rands").fill("1000");
    const typed = await typing(page);
    await tap(page, "Continue");
    await page.goBack();
    await expect.poll(() => typing(page)).toEqual(typed);
    await page.goForward();
    await expectToSee("Fynbos Florists");
    await tap(page, "Approve and bill");
    await tap(page, link(/INV-1/));
    await page.getByText("A message to send").click();
    const shared = new URL((await link("Share by WhatsApp").getAttribute("href")) ?? "");
    expect(shared.searchParams.get("text")).toContain((await invoice("INV-1")).url);
    await expectUsable(page);
  });

  test("it is paid in part by EFT, and the balance by link", async () => {
    const customer = await (await browser.newContext({ viewport: PHONE })).newPage();
    const customersFailures = watchForFailures(customer);
    const { url } = await invoice("INV-1");
    await customer.goto(url);
    await expectToSee("62001234567", customer);
    await tap(customer, /^Pay R1\s000\.00$/);

    await upload(
      "/bank/upload",
      "Date,Description,Money in,Money out",
      `${today},CAPITEC INV1,400.00,`,
      `${today},FEES,,65.00`,
    );
    await expectToSee("May be about an invoice");
    await tap(page, "Add 2 new lines");
    await page.goto(at());
    await tap(page, link(/may be for an invoice/));
    await expectUsable(page);
    await tap(page, "It paid INV-1");

    await customer.goto(url);
    await tap(customer, "Pay R600.00");
    await tap(customer, customer.getByRole("button", { name: /^Pay/ }));
    await expect.poll(async () => (await invoice("INV-1")).status, { timeout: 60_000 }).toBe("paid");
    await customer.goto(url);
    await expectToSee("has been paid", customer);
    expectNone(customersFailures);
    const { payments } = await sandbox("GET", "/rail");
    expect(payments).toMatchObject([{ state: "cancelled" }, { amount_zar: "600.00", state: "completed" }]);
    await page.goto(at("/money"));
    await expectToSee(/^R1\s000\.00 in$/);
  });

  test("a list is uploaded, and its invoices are overpaid, put right, voided and erased", async () => {
    const rows = [
      "INV-1,Fynbos Florists,2020-01-31,1000",
      "INV-2,Protea Print,2020-01-31,250",
      "INV-3,Protea Print,2020-02-29,80",
    ];
    await upload("/invoices/upload", "Invoice number,Customer,Due date,Amount due", ...rows);
    await expectToSee("INV-1 has changed");
    await tap(page, /^Propose 2 invoices/);
    await tap(page, "Approve and bill");
    await walk(page, at("/invoices"));
    await walk(page, at("/invoices/all"));

    await open("INV-2");
    await tap(page, link("Record a payment"));
    await walk(page, page.url(), { answers: { "Amount in rands": "300" } });
    await tap(page, "Approve and record");
    await page.goto(at());
    await tap(page, link(/R50\.00 too much/));
    await tap(page, "I have paid it back or credited it");
    for (const amount of [/Undo −R50/, /Undo R300/]) {
      await tap(page, link(amount));
      await tap(page, "Take it off");
    }
    expect(await invoice("INV-2")).toMatchObject({ status: "unpaid", balance_zar: "250.00" });

    for (const deed of ["Void", "Erase the customer's name"]) {
      await open("INV-3");
      await tap(page, link(deed));
      await walk(page, page.url());
    }
    expect(await invoice("INV-3")).toMatchObject({ status: "void", customer: "Name erased" });
  });

  test("a statement's line is left out of the totals, and another is matched by hand", async () => {
    await upload(
      "/bank/upload",
      "Date,Description,Money in,Money out",
      `${today},FROM SAVINGS,900.00,`,
      `${today},DEPOSIT,260.00,`,
    );
    await tap(page, "Add 2 new lines");
    for (const [line, button] of [
      [/FROM SAVINGS/, "Do not count it"],
      [/DEPOSIT/, "R250.00 of it paid INV-2"],
    ] as const) {
      await page.goto(at("/money/movements"));
      await tap(page, link(line));
      await expectUsable(page);
      await tap(page, button);
    }
    expect(await invoice("INV-2")).toMatchObject({ status: "paid" });
    expect(await sandbox("GET", `/money?from=${today}&to=${today}`)).toMatchObject({ money_in_zar: "1260.00" });
    await page.goto(at("/audit"));
    await expectToSee("Statement line matched to an invoice");
  });
});
