import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sastDay } from "../../core/values/calendar.ts";
import { addDays } from "../../core/values/days.ts";
import { enrolLink, newSetupSecret } from "../../core/deployment/deployment.ts";
import { spreadsheet } from "../spreadsheet.ts";
import { CHROMIUM, launchBrowser, phoneWithPasskey, press } from "../node/support/browser.ts";
import { startServer } from "../node/support/server.ts";
import { expectNone, expectUsable, tap, watchForFailures } from "../node/support/walk.ts";

// Every name and number here is made up.
const STAFF = [
  ["Thandi Nkosi", "Capitec", "1234509876", 8250.5, "Salary"],
  ["Pieter Botha", "FNB", "62001110001", 7100, "Salary"],
  ["Aisha Patel", "Absa", "4051234567", 6400, "Salary"],
];

test.skipIf(!CHROMIUM)(
  "with no rail, salaries go from a spreadsheet to a statement that confirms them",
  { timeout: 240_000 },
  async () => {
    const setupSecret = newSetupSecret(Date.now());
    const [browser, server] = await Promise.all([
      launchBrowser(),
      startServer({ args: [`--var=RANDGATE_SETUP_SECRET=${setupSecret}`] }),
    ]);
    onTestFinished(() => browser.close());
    const origin = server.url.replace("127.0.0.1", "localhost");
    const { page } = await phoneWithPasskey(browser);
    page.setDefaultTimeout(30_000);
    const failures = watchForFailures(page);
    const [main, today] = [page.getByRole("main"), sastDay(Date.now())];
    const go = (path: string) => page.goto(`${origin}/production${path}`);
    const follow = (name: string | RegExp) => tap(page, main.getByRole("link", { name }).first());
    const see = async (words: string | RegExp) => {
      await main.getByText(words).filter({ visible: true }).first().waitFor();
      await expectUsable(page);
    };
    const choose = (name: string, buffer: Buffer) =>
      page.locator("input[type=file]").setInputFiles({ name, mimeType: "application/octet-stream", buffer });

    // A test cannot wait a day, so the owner turns the cooling-off off.
    await page.goto(enrolLink(origin, setupSecret));
    await page.getByLabel("Your name").fill("Owner");
    await press(page, "Create passkey", "What may agents do?");
    await go("/policy");
    await page.getByLabel("Hours before a new payee").fill("0");
    await press(page, "Save policy", "Saved.");

    await go("/runs");
    await follow("gives the business's bank account");
    await follow("Give your bank account");
    await page.getByLabel("Account holder").fill("Kelp Works");
    await page.getByLabel("Bank", { exact: true }).selectOption("fnb");
    await page.getByLabel("Account number").fill("62009990009");
    await press(page, "Save the account", "FNB's CSV file");

    await go("/runs");
    await choose(
      "salaries.xlsx",
      Buffer.from(spreadsheet([["Employee", "Bank", "Account No", "Net pay", "Reference"], ...STAFF])),
    );
    await tap(page, "Preview");
    await see("Once it is approved, you pay it at your own bank.");
    await press(page, "Approve", "Nothing moves until you get its file.");
    const run = page.url();
    await follow("Pay at your bank");
    await expect
      .poll(async () => (await page.reload()) && main.innerText(), { timeout: 30_000 })
      .toContain("3 payouts");
    await expectUsable(page);
    await tap(page, "Make the file");
    await see("has not been tried at a bank");
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      main.getByRole("link", { name: "Save the file" }).click(),
    ]);
    const rows = readFileSync(await saved.path(), "utf8")
      .trim()
      .split("\r\n")
      .slice(4)
      .map((row) => row.split(","));
    expect(rows.map(([name, account, , , amount]) => [name, account, Number(amount)])).toEqual(
      STAFF.map(([name, , account, amount]) => [name, account, amount]),
    );
    await follow("Done");
    await see("0 of 3 paid");

    // The bank takes no file after all, so they are paid by hand, but for one.
    await go("/business");
    await follow("Payment files");
    await expectUsable(page);
    await page.getByLabel("A list to pay by hand").check();
    await press(page, "Save", "Saved.");
    await page.goto(run);
    await follow("See its file");
    await follow("Get it again");
    await tap(page, "Get it again");
    await see("pays everybody twice");
    await see("4051234567");

    await go("/bank/upload");
    const debits = [`${today},FNB APP PAYMENT ${rows[0]?.[5]},,8250.50`, `${today},FNB APP PAYMENT WAGES,,7100.00`];
    await choose("statement.csv", Buffer.from(["Date,Description,Money in,Money out", ...debits].join("\r\n")));
    await tap(page, "Preview");
    await see("Shows the payout to Thandi Nkosi as paid.");
    await tap(page, "Add 2 new lines");
    await page.goto(`${run}/file`);
    await follow(/^Is it the R7\s100/);
    await tap(page, /^Yes/);
    await see("It is counted as");
    await page.goto(`${run}/file`);
    await follow("It was never paid");
    await expectUsable(page);
    await page.getByLabel(/Aisha Patel/).check();
    await press(page, "Withdraw them", "2 of 3 paid");
    await go("/money");
    await see(/^R15\s350\.50$/);

    await page.goto(run);
    await follow(/^Repeat this/);
    await page.getByLabel("The next is on").fill(addDays(today, 28));
    await expectUsable(page);
    await press(page, "Repeat it", "Every month");
    await see(/^R21\s750\.50$/);
    await follow(/^Stop repeating/);
    await tap(page, "Stop repeating");
    await see("Nothing repeats");
    expectNone(failures);
  },
);
