import { describe, expect, test } from "vitest";
import { eodhdBars, opening, type Row, tooManyRequests } from "../../market-stand-in.ts";
import { agent, at, closes, configure, history, note, sources, TOKEN, useMarket } from "./support.ts";

useMarket();

const FROM = "2026-06-30";
const compare = (input: object = {}) => agent.call("compare_shares", { tickers: ["SBK"], from: FROM, ...input });
const value = (holdings: object[], date?: string) => agent.call("value_portfolio", { holdings, date });

/** Over a year at R200, but for these days. */
function series(changes: Record<string, number | null> = {}, last?: string): Row[] {
  return closes(Array(300).fill(20_000), last).map(([date, close]) => [date, date in changes ? changes[date] : close]);
}
const RISEN = series({ "2026-10-14": 22_000 });
const paying = (amounts: Record<string, number>) => ({
  dividends: Object.fromEntries(
    Object.entries(amounts).map(([date, amount]) => [date, { date: opening(date), amount }]),
  ),
});
const splitOn = (date: string) => ({ splits: { a: { date: opening(date), numerator: 5, denominator: 1 } } });

async function useEodhd(rows: Row[], dividends: object, splits: object) {
  await configure({ MARKET_SOURCES: "eodhd", EODHD_API_TOKEN: TOKEN });
  sources.on("/api/eod/", eodhdBars(rows));
  sources.on("/api/div/", dividends);
  sources.on("/api/splits/", splits);
}

describe("compare_shares", () => {
  test("gives return, dividends and yield beside the index, from the history that is already cached", async () => {
    const dividends = paying({ "2025-10-14": 900, "2025-10-15": 100, [FROM]: 300, "2026-09-09": 700 });
    sources.chart("SBK", RISEN, {}, dividends);
    sources.chart("^J203", series({ "2026-10-14": 19_000 }));
    await history({ ticker: "SBK" });
    const answer = await compare({ tickers: "sbk.jo, SBK" });
    expect(answer).toMatchObject({ from: FROM, to: "2026-10-14", complete: true, unavailable: [], stale: false });
    expect(answer.items).toEqual([
      {
        ticker: "SBK",
        name: "Synthetic Limited",
        unit: "ZAR",
        start_zar: "200.00",
        end_zar: "220.00",
        price_return_percent: "10.00",
        dividends_zar: "7.00",
        total_return_percent: "13.50",
        trailing_dividends_zar: "11.00",
        dividend_yield_percent: "5.00",
        source: "yahoo",
        as_of: answer.as_of,
        stale: false,
      },
    ]);
    expect(answer.index).toMatchObject({ ticker: "J203", end_points: "19000.00", price_return_percent: "-5.00" });
    expect(answer.index).not.toHaveProperty("dividend_yield_percent");
    expect(note(answer)).toContain("not yet a final close");
    expect(sources.count("SBK")).toBe(1);
  });

  test("starts at the close before a closed day, and ends on a day that all have", async () => {
    sources.chart("SBK", series({ "2025-12-31": 10_000, "2026-10-14": 30_000 }));
    sources.chart("^J200", series({}, "2026-10-13"));
    expect(await compare({ from: "2026-01-01", index: "Top 40" })).toMatchObject({
      from: "2025-12-31",
      to: "2026-10-13",
      items: [{ price_return_percent: "100.00", trailing_dividends_zar: "0.00" }],
      index: { ticker: "J200", stale: true },
    });
  });

  const SUMS = ["total_return", "dividend_yield"];
  test.each([
    ["no first close", series({ [FROM]: null }), {}, ["return"], /no close for 2026-06-30/],
    ["a first close in rands", series({ [FROM]: 200 }), {}, ["return"], /wrong unit/],
    ["a dividend in rands", RISEN, paying({ "2026-09-09": 7 }), SUMS, /in doubt/],
    ["a repeated dividend", RISEN, paying({ "2026-03-04": 700, "2026-03-11": 700 }), ["dividend_yield"], /twice/],
    ["a month missing", RISEN.filter(([date]) => !date.startsWith("2026-09")), {}, SUMS, /nothing from 2026-09-01/],
  ])("with %s says what is missing", async (_, rows, events, figures, reason) => {
    sources.chart("SBK", rows, {}, events);
    sources.chart("^J203", RISEN);
    const { complete, items } = await compare();
    expect(complete).toBe(false);
    expect(items[0].missing).toEqual(figures.map((figure) => ({ figure, reason: expect.stringMatching(reason) })));
    const lacks = (...any: string[]) => any.some((figure) => figures.includes(figure));
    expect(["price_return", "total_return", "dividend_yield"].map((name) => !(`${name}_percent` in items[0]))).toEqual([
      lacks("return"),
      lacks("return", "total_return"),
      lacks("dividend_yield"),
    ]);
  });

  test("names what has no price, the index included, and is not available if nothing has", async () => {
    sources.chart("SBK", RISEN);
    sources.chart("OLD", series({}, "2026-09-01"));
    const answer = await compare({ tickers: ["SBK", "OLD", "GONE", "Standard Bank"] });
    expect(answer).toMatchObject({ complete: false, items: [{ ticker: "SBK" }] });
    expect(answer.unavailable.map(({ ticker }: any) => ticker)).toEqual(["OLD", "GONE", "Standard Bank", "J203"]);
    expect(await compare({ tickers: ["GONE"] })).toMatchObject({
      status: "not_available",
      code: "INSTRUMENT_NOT_FOUND",
    });
  });

  test("spans a split only in prices that are adjusted for it", async () => {
    sources.chart("SBK", RISEN, {}, splitOn("2026-08-03"));
    expect((await compare()).items[0].price_return_percent).toBe("10.00");
    await useEodhd(RISEN, [], [{ date: "2026-08-03", split: "5/1" }]);
    expect((await compare()).items[0].missing).toMatchObject([{ figure: "return" }, { figure: "dividend_yield" }]);
  });

  test("fits its default year in EODHD's free plan, and takes no failure there for a lack of events", async () => {
    const fails = () => new Response("Down", { status: 500 });
    await useEodhd(RISEN, [{ date: "2026-09-09", value: 1100, currency: "ZAC" }], []);
    expect(await compare({ from: null })).toMatchObject({
      from: "2025-10-15",
      complete: true,
      items: [{ total_return_percent: "15.50" }],
    });
    await useEodhd(RISEN, fails, []);
    expect((await compare()).items[0].missing.map(({ figure }: any) => figure)).toEqual(SUMS);
    await useEodhd(RISEN, [], fails);
    expect((await compare()).items[0]).not.toHaveProperty("price_return_percent");
  });

  test.each([
    { from: "2026-10-14" },
    { from: "1995-01-01" },
    { from: "0001-01-01" },
    { tickers: [] },
    { tickers: Array(11).fill("SBK") },
  ])("refuses %j, and asks no source", async (input) => {
    expect(await compare(input)).toMatchObject({ code: "INVALID_ARGUMENT", field: Object.keys(input)[0] });
    expect(sources.count()).toBe(0);
  });

  test("has dividends from the mock source", async () => {
    await configure({ MARKET_MOCK: "on" });
    const answer = await compare({ tickers: ["SBK", "SOL"], from: undefined });
    expect(answer).toMatchObject({ complete: true, source: "mock" });
    expect(answer.items.map((item: any) => item.trailing_dividends_zar)).toEqual(["15.00", "0.00"]);
  });
});

describe("value_portfolio", () => {
  const SBK = { ticker: "SBK", quantity: "10" };

  test("on a closed day uses the last close, and leaves out what has none", async () => {
    sources.chart("SBK", series({ "2026-02-27": 18_050 }));
    sources.chart("FSR", series({ "2026-02-27": null }));
    sources.chart("MTN", series({ "2026-02-27": 200 }));
    sources.chart("NPN", RISEN, {}, splitOn("2026-03-02"));
    const answer = await value(
      ["SBK", "FSR", "MTN", "NPN"].map((ticker) => ({ ...SBK, ticker, cost_zar: "2000" })),
      "2026-02-28",
    );
    expect(answer).toMatchObject({
      date: "2026-02-27",
      total_zar: "1805.00",
      cost_zar: "2000.00",
      gain_zar: "-195.00",
      gain_percent: "-9.75",
      complete: false,
      stale: false,
      unpriced: [{ code: "NO_DATA" }, { code: "PRICE_IN_DOUBT" }, { message: expect.stringContaining("split") }],
    });
    expect(Date.parse(answer.as_of)).toBe(Date.parse("2026-02-27T17:00+02:00"));
    expect(note(answer)).toContain("closed on 2026-02-28");
  });

  test("leaves out a close that was restated for an unbundling which the source does not list", async () => {
    sources.chart("SBK", series({ [FROM]: 13_622.37 }));
    expect(await value([SBK], FROM)).toMatchObject({
      status: "not_available",
      message: expect.stringContaining("restated"),
    });
    expect(await value([SBK], "2026-07-01")).toMatchObject({ total_zar: "2000.00" });
  });

  test("takes a close as traded, whatever split came later", async () => {
    await useEodhd(RISEN, [], [{ date: "2026-08-03", split: "5/1" }]);
    expect(await value([SBK], FROM)).toMatchObject({ total_zar: "2000.00", source: "eodhd" });
  });

  test("does not take a price from during a day for its close", async () => {
    sources.chart("SBK", RISEN);
    await history({ ticker: "SBK" });
    at("2026-10-15 11:00");
    sources.on("/chart/", () => tooManyRequests());
    expect(await value([SBK], "2026-10-14")).toMatchObject({ status: "not_available", code: "NO_DATA" });
    expect(await value([SBK], "2026-10-13")).toMatchObject({ total_zar: "2000.00" });
  });

  test("has a total gain only with every cost, and no percentage of nothing", async () => {
    sources.chart("SBK", RISEN);
    const answer = await value(
      [
        { ...SBK, cost_zar: "R1 100" },
        { ...SBK, cost_zar: 0 },
        { ...SBK, cost_zar: null },
      ],
      "2026-10-14",
    );
    expect(answer.items.map((item: any) => [item.gain_zar, item.gain_percent])).toEqual([
      ["1100.00", "100.00"],
      ["2200.00", undefined],
      [undefined, undefined],
    ]);
    expect([answer.total_zar, answer.gain_zar, answer.date]).toEqual(["6600.00", undefined, undefined]);
    expect(note(answer)).toContain("without the cost of SBK");
  });

  test("refuses a date ahead, and a cost that is no amount", async () => {
    expect(await value([SBK], "2026-10-15")).toMatchObject({ code: "INVALID_ARGUMENT", field: "date" });
    expect(await value([{ ...SBK, cost_zar: "-1" }])).toMatchObject({ code: "INVALID_ARGUMENT" });
  });
});
