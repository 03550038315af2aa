import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../node/support/agent.ts";
import { CHROMIUM, launchBrowser, PHONE } from "../node/support/browser.ts";
import { startServer } from "../node/support/server.ts";
import { expectNone, expectUsable, tap, watchForFailures } from "../node/support/walk.ts";

const BILLS = `ContactName,InvoiceNumber,InvoiceDate,DueDate,Total,InvoiceAmountDue,Currency,Type,Status
Karoo Packaging,KP-1041,1/02/2020,1/03/2020,1200.00,1200.00,ZAR,Bill,Awaiting Payment
Karoo Packaging,KP-1042,8/02/2020,8/03/2020,900.00,400.00,ZAR,Bill,Awaiting Payment
Karoo Packaging,KPC-12,9/02/2020,,-100.00,-100.00,ZAR,Bill credit note,Awaiting Payment
Veld Power,7710,1/02/2020,1/03/2020,50.00,50.00,ZAR,Bill,Awaiting Payment`;

test.skipIf(!CHROMIUM)(
  "on a phone, bills go from an export to an advice that prints",
  { timeout: 180_000 },
  async () => {
    const [browser, server] = await Promise.all([launchBrowser(), startServer()]);
    onTestFinished(() => browser.close());
    const sandbox = (method: string, path: string): Promise<any> => server.operator.send(method, path);
    const carryOut = async (id: string) => {
      await server.approve(id);
      await sandbox("POST", `/intents/${id}/execute`);
    };
    const agent = await connect(server);
    const payee = {
      idempotency_key: "payee-karoo",
      name: "Karoo Packaging",
      bank: "FNB",
      account_number: "62001110001",
    };
    await carryOut((await agent.call("add_payee", payee)).intent_id);

    const page = await (await browser.newContext({ viewport: PHONE })).newPage();
    const failures = watchForFailures(page);
    const see = async (words: string | RegExp) => {
      await page.getByRole("main").getByText(words).filter({ visible: true }).first().waitFor();
      await expectUsable(page);
    };
    await page.goto((await sandbox("POST", "/sign-in-link")).url);
    await page.goto(`${server.url}/sandbox/runs`);
    await page.getByLabel("Or paste the cells").fill(BILLS);
    await tap(page, "Preview");
    await see("No payee has this name");
    await tap(page, /^Propose 1 payout/);
    const runId = page.url().split("/").at(-1) ?? "";
    await carryOut(runId);
    const [{ intent_id }] = (await agent.call("list_intents", { batch_id: runId })).items;
    await vi.waitFor(async () => expect((await sandbox("POST", `/intents/${intent_id}/check`)).outcome).toBe("paid"), {
      timeout: 60_000,
      interval: 1000,
    });

    await page.goto(`${server.url}/sandbox/intents/${intent_id}`);
    await see("Remittance advice");
    await page.context().clearCookies();
    await tap(page, page.getByRole("link", { name: "Open it, to print" }));
    await see("Less credit note");
    await page.emulateMedia({ media: "print", colorScheme: "dark" });
    await see("not a bank's proof");
    const background = await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
    expect([background, (await server.rail()).payouts]).toMatchObject([
      "rgb(255, 255, 255)",
      [{ amount_zar: "1500.00" }],
    ]);
    expectNone(failures);
  },
);
