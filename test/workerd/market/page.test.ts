import { expect, test } from "vitest";
import { opening, type Row, tooManyRequests, yahooChart } from "../../market-stand-in.ts";
import { api } from "../support/actors.ts";
import { http } from "../support/world.ts";
import { closes, configure, history, seconds, sources, useMarket } from "./support.ts";

useMarket();

async function open(query: Record<string, string> = {}) {
  const signedIn = await http((await api("POST", "/sign-in-link")).url);
  const cookie = signedIn.headers.get("set-cookie")?.split(";")[0] ?? "";
  const response = await http(`/sandbox/markets?${new URLSearchParams(query).toString()}`, { headers: { cookie } });
  const html = (await response.text()).replaceAll("\u00a0", " ");
  return { status: response.status, html, line: /class="closes" d="([^"]*)"/.exec(html)?.[1] ?? "" };
}

const listing = (code: string, longname: string) => ({ symbol: `${code}.JO`, exchange: "JNB", longname });

test("no source is asked for a stranger, or for the page as it opens", async () => {
  expect((await http("/sandbox/markets?ticker=NPN")).status).toBe(401);
  expect((await open()).html).toContain("The JSE closes at 2026-10-14 17:00 SAST");
  expect(sources.count()).toBe(0);
});

test("a quote has its source and time, and the line breaks at gaps but not at weekends", async () => {
  const rows = closes([120_000, 121_000, null, 122_000, 1230, 124_000, 125_000, 120_000, 117_550]);
  sources.chart("NPN", rows, { firstTradeDate: opening(rows[0][0]) });
  const { html, line } = await open({ ticker: "npn.jo" });
  for (const text of ["R1 175.50", "-R24.50 (-2.04%)", "yahoo, as of 2026-10-14 11:00 SAST", "unit is in doubt"]) {
    expect(html).toContain(text);
  }
  expect([line.replaceAll(/[^ML]/g, ""), html.match(/<rect/g)?.length]).toEqual(["MLMMLLL", 2]);
});

test("a year that takes two pages is drawn whole", async () => {
  const rows = closes(Array(260).fill(1_234_567.25)).map(([date, close]): Row => [date, close, { volume: 0 }]);
  sources.chart("NPN", rows);
  const first = await history({ from: "2025-10-14" });
  expect(first.next_cursor).not.toBeNull();
  expect((await open({ ticker: "NPN" })).line).toMatch(/^M0 50.0h0L[^M]*L365 50.0$/);
});

test("a search lists its matches as text, and opens a single one", async () => {
  sources.on("/finance/search", { quotes: [listing("SBK", "<b>Standard</b> Bank"), listing("SBPP", "Preference")] });
  const { html } = await open({ query: '"><b>standard bank' });
  expect([html.includes('href="?ticker=SBPP"'), html.includes("<b>")]).toEqual([true, false]);

  sources.on("/finance/search", { quotes: [listing("SOL", "Sasol")] });
  sources.chart("SOL", closes([1.5]));
  expect((await open({ query: "Sasol" })).html).toContain("R0.015");
});

test("an index opens by its name, in points, and says when it is stale", async () => {
  sources.chart("^J200", closes([101_234.5], "2026-10-12"), { regularMarketTime: seconds("2026-10-12 17:00") });
  expect((await open({ query: "top 40" })).html).toMatch(/101 234.50 points.*Out of date/);
});

test("what is not available is said, with no figure in its place", async () => {
  sources.on("/chart/SBK", (url) =>
    url.searchParams.has("range") ? Response.json(yahooChart("SBK.JO", closes([100]))) : new Response("Down"),
  );
  expect((await open({ ticker: "SBK" })).html).toMatch(/R1.00.*No chart/);
  expect(await open({ ticker: "GONE" })).toMatchObject({ status: 404, line: "" });
  expect(await open({ ticker: "no such thing" })).toMatchObject({ status: 400 });
  sources.on("/finance/search", () => tooManyRequests());
  expect(await open({ query: "npn" })).toMatchObject({ status: 429, html: expect.stringContaining("Try NPN as a") });
});

test("shares are compared beside the index, with what is missing in words", async () => {
  const year = (last: number) => closes([...Array(299).fill(10_000), last]);
  const paying = (amount: number) => ({ dividends: { a: { date: opening("2026-04-01"), amount } } });
  sources.chart("SBK", year(11_000), {}, paying(550));
  sources.chart("FSR", year(9000), {}, paying(5));
  sources.chart("^J203", year(10_250));
  const { html } = await open({ tickers: "sbk fsr, <b>", from: "" });
  expect(html).toMatch(
    /SBK.*R100.00 to R110.00.*\+10.00%.*\+15.50%.*5.00%, from R5.50.*FSR.*-10.00%.*No yield.*J203.*\+2.50%/,
  );
  expect(html).toContain("&lt;b&gt;</bdi> is left out");
  const refused = await open({ tickers: "SBK", from: "2027-01-01" });
  expect(refused).toMatchObject({ status: 400, html: expect.stringContaining('value="2027-01-01"') });
});

test("mock prices are labelled", async () => {
  await configure({ MARKET_MOCK: "on" });
  expect((await open({ ticker: "NPN" })).html.match(/>Invented</g)).toHaveLength(2);
});
