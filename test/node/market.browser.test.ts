import { expect, onTestFinished, test } from "vitest";
import { TradingCalendar } from "../../core/market/trading-calendar.ts";
import { sastDay } from "../../core/values/calendar.ts";
import type { Row } from "../market-stand-in.ts";
import { CHROMIUM, launchBrowser, PHONE } from "./support/browser.ts";
import { startMarketServer } from "./support/market-server.ts";
import { startServer } from "./support/server.ts";

/** A synthetic year, with a fortnight missing and one bar in rands. */
function yearWithGaps() {
  const calendar = new TradingCalendar([]);
  const dates = [calendar.latestSession(Date.now()).day];
  while (dates.length < 270) dates.unshift(calendar.sessionBefore(dates[0] ?? "").day);
  const rows = dates.map((date, index): Row => {
    const cents = Math.round(100_000 + 80 * index + 9000 * Math.sin(index / 23) + 900 * Math.sin(index));
    return [date, index === 200 ? cents / 100 : cents];
  });
  return rows.toSpliced(100, 10);
}

test.skipIf(!CHROMIUM)("on a phone, a person finds a share and sees its year, gaps included", async () => {
  const { sources, args } = await startMarketServer();
  sources.chart("NPN", yearWithGaps(), { longName: "Naspers Limited" });
  const listing = (symbol: string, longname: string) => ({ symbol, longname, exchange: "JNB", quoteType: "EQUITY" });
  sources.on("/finance/search", { quotes: [listing("NPN.JO", "Naspers Limited"), listing("PRX.JO", "Prosus N.V.")] });
  const server = await startServer({ args });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: PHONE });
  await page.goto(((await server.operator.send("POST", "/sign-in-link")) as { url: string }).url);

  await page.getByRole("link", { name: "More" }).click();
  await page.getByRole("link", { name: "Markets" }).click();
  await page.getByLabel("Name or code").fill("naspers");
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("link", { name: /NPN/ }).click();
  await page.getByRole("img", { name: new RegExp(`Daily closes of NPN .* to ${sastDay(Date.now())}`) }).waitFor();
  await page.getByText("Gaps, shaded above").click();

  expect(await page.getByRole("main").innerText()).toMatch(/has no price[^]*unit is in doubt/);
  expect((await page.locator("path.closes").getAttribute("d"))?.match(/M/g)).toHaveLength(3);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);

  sources.chart("^J203", yearWithGaps());
  await page.getByLabel("Shares to compare").fill("NPN, GONE");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByText("is left out").waitFor();
  expect(await page.getByRole("main").innerText()).toMatch(/NPN[^]*Return[^]*No yield[^]*J203/);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);
});
