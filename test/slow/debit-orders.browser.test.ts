import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sastDay } from "../../core/values/calendar.ts";
import { addDays } from "../../core/values/days.ts";
import { MEMBER_HEADINGS, memberRow } from "../members.ts";
import { CHROMIUM, launchBrowser, PHONE } from "../node/support/browser.ts";
import { startServer } from "../node/support/server.ts";
import { expectNone, expectUsable, tap, watchForFailures } from "../node/support/walk.ts";
import { spreadsheet } from "../spreadsheet.ts";

test.skipIf(!CHROMIUM)(
  "150 members go from a spreadsheet through a collection, its failures and a retry",
  { timeout: 600_000 },
  async () => {
    const [browser, server] = await Promise.all([launchBrowser(), startServer()]);
    onTestFinished(() => browser.close());
    const page = await (await browser.newContext({ viewport: PHONE })).newPage();
    page.setDefaultTimeout(60_000);
    const [failures, main] = [watchForFailures(page), page.getByRole("main")];
    const go = (path: string) => page.goto(`${server.url}/sandbox${path}`);
    const follow = (name: string | RegExp) => tap(page, main.getByRole("link", { name }).first());
    const see = async (words: string | RegExp) => {
      await main.getByText(words).filter({ visible: true }).first().waitFor();
      await expectUsable(page);
    };
    const seeInTime = (words: RegExp) =>
      expect
        .poll(async () => (await page.reload()) && main.innerText(), { timeout: 180_000, interval: 2000 })
        .toMatch(words);
    const choose = (name: string, buffer: Buffer) =>
      page.locator("input[type=file]").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
    const save = async (name: string) => {
      const [saved] = await Promise.all([page.waitForEvent("download"), main.getByRole("link", { name }).click()]);
      return readFileSync(await saved.path());
    };
    const makeHappen = async (fault: string, times: number) => {
      await go("/rail");
      await page.getByLabel("What goes wrong").selectOption(fault);
      await page.getByLabel("Times", { exact: true }).fill(String(times));
      await tap(page, "Make it happen");
    };
    /** From a run that waits for approval, to its results. */
    const collect = async (count: number) => {
      await see("Once it is approved, you get its file, and send it to Stitch.");
      await tap(page, "Approve");
      await follow("Get its file");
      const runUrl = page.url();
      await expectUsable(page);
      await tap(page, "Make the file");
      await see("Your file is ready");
      const file = await save("Save the file");
      await follow("Test bank");
      await choose("collections.csv", file);
      await tap(page, "Answer it");
      await expectUsable(page);
      for (const answer of [await save("Save the OUTPUT"), await save("Save the REPLY")]) {
        await go("/debit-orders/results");
        await choose("answer.csv", answer);
        await tap(page, "Preview");
        // A retry's REPLY can fit the first file too.
        const latest = page.getByLabel(/the latest file/);
        if (await latest.isVisible()) await latest.check().then(() => tap(page, "Continue"));
        await see(`Its results (${count})`);
        await tap(page, `Add ${count} new results`);
        await see(`Added ${count} results`);
      }
      return runUrl;
    };

    const soon = addDays(sastDay(Date.now()), 5);
    const day = soon.endsWith("-31") ? 1 : Number(soon.slice(8));
    const members = Array.from({ length: 150 }, (_, index) => memberRow(index + 1, 450, day));
    await page.goto(((await server.operator.send("POST", "/sign-in-link")) as any).url);
    await go("/get-paid");
    await follow("Debit orders");
    await see("Nobody has been asked");
    await follow("Upload members");
    await expectUsable(page);
    await choose("members.xlsx", Buffer.from(spreadsheet([MEMBER_HEADINGS, ...members])));
    await tap(page, "Preview");
    await see("Ask 150 customers to authorise a debit order");
    await see(/Capitec 1234500001/);
    await tap(page, "Approve and send");
    await seeInTime(/150\s+Waiting for the customer/);
    await follow("See the members");

    // One declines, at the link that the page gives for them.
    await page.getByLabel("Member or contract number").fill("GYM-150");
    await tap(page, "Search");
    await expectUsable(page);
    await page.goto(await main.locator("code").innerText());
    await see(/R450\.00 every month, on the/);
    await tap(page, "Decline");
    await go("/rail");
    await expectUsable(page);
    await tap(page, "Authorise all 149");
    await go("/debit-orders");
    await seeInTime(/149\s+Authorised/);
    await see("The customer declined it.");

    await makeHappen("fail_collection", 6);
    await makeHappen("close_account", 1);
    await go("/debit-orders");
    await follow(/^Collect$/);
    await see(/149 debit orders, for R67\s050\.00/);
    await tap(page, "Continue");
    await collect(149);

    await go("");
    await see(/7 lines, R3\s150\.00/);
    await follow("Results and retries");
    await see("Inactive account");
    await see(/6 debit orders, for R2\s700\.00, surely failed/);
    await tap(page, "Ask for a retry");
    await see("needs the customer");
    await page.goto(await collect(6));
    await see("Paid");

    const collected = (await server.rail()).collections.filter(({ state }) => state === "success");
    expect([collected.length, new Set(collected.map(({ reference }) => reference)).size]).toEqual([148, 148]);
    await go("/money");
    await see(/^R66\s600\.00$/);

    await go("/debit-orders?search=GYM-149");
    await follow(/^Lerato/);
    await see("Collections");
    await follow("Change its terms");
    await expectUsable(page);
    await page.getByLabel("Instalment in rands", { exact: true }).fill("495");
    await tap(page, "Continue");
    await see(/Until now: R450\.00 every month/);
    await tap(page, "Approve and send");
    await seeInTime(/Waiting for the customer/);
    await follow("Its terms and collections");
    await follow("End it");
    await expectUsable(page);
    await follow("Back");
    await follow("Erase the name");
    await tap(page, "Erase for good");
    await see("Name erased");
    expectNone(failures);
  },
);
