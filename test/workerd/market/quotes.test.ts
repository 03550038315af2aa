import { describe, expect, test } from "vitest";
import { yahooChart } from "../../market-stand-in.ts";
import { agent, at, closes, note, productionAgent, quote, seconds, sources, useMarket } from "./support.ts";

useMarket();

test("a quote is in rands, with its source, its time and its change since the day before", async () => {
  sources.chart("NPN", closes([100_000, 120_000, 117_550]));
  const answer = await quote();
  expect(answer).toEqual({
    status: "ok",
    ticker: "NPN",
    name: "Synthetic Limited",
    unit: "ZAR",
    price_zar: "1175.50",
    change: { since: "2026-10-13", previous_close_zar: "1200.00", amount_zar: "-24.50", percent: "-2.04" },
    day: {
      date: "2026-10-14",
      open_zar: "1175.50",
      high_zar: "1187.26",
      low_zar: "1163.75",
      close_zar: "1175.50",
      volume: 1002,
      flags: ["provisional"],
    },
    source: "yahoo",
    as_of: "2026-10-14T09:00:00.000Z",
    stale: false,
    fetched_at: "2026-10-14T09:00:00.000Z",
  });
  expect(await agent.call("get_share_price", { ticker: "NPN" })).toEqual(answer);
});

test("production has the same prices with no rail set up", async () => {
  sources.chart("NPN", closes([11_750]));
  const answer = await (await productionAgent()).call("get_quote", { ticker: "NPN" });
  expect(answer).toMatchObject({ price_zar: "117.50", source: "yahoo" });
});

test("tickers are taken as people type them", async () => {
  const spellings = {
    NPN: [
      " npn ",
      "NPN.JO",
      "npn.jse",
      "JSE:NPN",
      "jse: npn",
      "XJSE:NPN",
      "NPN:SJ",
      "NPN SJ Equity",
      "$NPN",
      "ＮＰＮ\u200b",
    ],
    JSE: ["jse", "JSE.JO", "JSE:JSE"],
    STX40: ["stx40"],
    J200: ["^J200.JO", "j200", "Top 40", "FTSE/JSE Top 40 Index", "J200.INDX"],
    J203: ["ALSI", "JSE All-Share"],
  };
  for (const [code, written] of Object.entries(spellings)) {
    sources.chart(code.startsWith("J2") ? `^${code}` : code, closes([100]));
    for (const ticker of written) expect(await quote(ticker), ticker).toMatchObject({ status: "ok", ticker: code });
  }
  expect(sources.count()).toBe(5);
  expect(sources.requests.at(-1)?.url.pathname).toBe("/v8/finance/chart/%5EJ203.JO");
});

test.each([
  ["Standard Bank", "search_instruments"],
  ["BHP.L", "JSE code"],
  ["NPN, SBK", "one JSE code"],
  ["../NPN?x=1", "JSE code"],
  ["USD/ZAR", "get_rates"],
  ["usdzar", "get_rates"],
  ["N".repeat(10_000), "at most 60"],
])("%.20s is refused before any source is asked", async (ticker, hint) => {
  expect(await quote(ticker)).toMatchObject({
    code: "INVALID_ARGUMENT",
    field: "ticker",
    message: expect.stringContaining(hint),
  });
  expect(sources.count()).toBe(0);
});

describe("units", () => {
  test.each([
    ["ZAc", 11_750, "117.50"],
    ["ZAC", 11_750, "117.50"],
    ["ZAR", 117.5, "117.50"],
    ["ZAR", Math.fround(4567.89), "4567.89"],
    ["ZAc", 1.5, "0.015"],
  ])("%s %d is R%s", async (currency, price, price_zar) => {
    sources.chart("NPN", closes([price]), { currency });
    expect(await quote()).toMatchObject({ price_zar });
  });

  test.each(["ZAR", "ZAc", null])("an index labelled %s stays in points", async (currency) => {
    sources.chart("^J200", closes([100_000, Math.fround(101_234.56)]), { currency, instrumentType: "INDEX" });
    const answer = await quote("J200");
    expect(answer).toMatchObject({ unit: "points", level_points: "101234.56", change: { amount_points: "1234.56" } });
    expect(JSON.stringify(answer)).not.toMatch(/zar/i);
  });

  test.each([null, undefined, "USD", "GBp", "zar"])("a currency of %s gives no price", async (currency) => {
    sources.chart("NPN", closes([11_750]), { currency });
    expect(await quote()).toMatchObject({ status: "not_available", code: "UNIT_UNKNOWN" });
  });

  test.each([
    ["the latest price alone is in rands", [10_140, 10_100, 9984], 99.84],
    ["the last bar and the latest price are", [10_140, 10_100, 99.84], 99.84],
    ["most of the month is", [10_140, 101, 100, 99, 98], 98],
    ["every bar is, but not the latest price", [101, 100, 99], 9900],
    ["one of two bars is", [101, 9984], 9984],
  ])("the price is withheld when %s", async (_, values, regularMarketPrice) => {
    sources.chart("NPN", closes(values), { regularMarketPrice });
    expect(await quote()).toMatchObject({ status: "not_available", code: "PRICE_IN_DOUBT" });
  });

  test.each([
    ["a switch to rands", [4578, 3501, 3400, 34, 33.62], { code: "PRICE_IN_DOUBT" }],
    ["nothing but rands", [45.78, 35.01, 34, 33.62], { code: "PRICE_IN_DOUBT" }],
    ["a real collapse", [4578, 1700, 400, 90, 34, 33.62], { price_zar: "0.3362" }],
  ])("a month far below the year's high is judged by the year's bars: %s", async (_, year, expected) => {
    sources.on("/chart/", (url) => {
      const rows = closes(url.searchParams.get("range") === "1y" ? year : year.slice(-2));
      return Response.json(yahooChart("NPN.JO", rows, { fiftyTwoWeekHigh: 4578 }));
    });
    expect(await quote()).toMatchObject(expected);
  });
});

test.each([
  ["in rands", closes([10_140, 10_100, 101, 9984])],
  ["null", closes([10_140, 10_100, null, 9984])],
  ["missing", closes([10_140, 10_100, 0, 9984]).toSpliced(2, 1)],
])("there is no change when yesterday's close is %s", async (_, rows) => {
  sources.chart("NPN", rows);
  const answer = await quote();
  expect([answer.price_zar, answer.change]).toEqual(["99.84", undefined]);
  expect(note(answer)).toContain("no reliable close for 2026-10-13");
});

test.each([
  ["2026-10-14 11:00", "2026-10-14 10:40", false],
  ["2026-10-14 11:00", "2026-10-14 09:30", true],
  ["2026-10-14 09:10", "2026-10-13 17:00", false],
  ["2026-10-14 11:00", "2026-10-13 17:00", true],
  ["2026-10-14 22:00", "2026-10-13 17:00", true],
  ["2026-10-18 12:00", "2026-10-16 17:00", false],
  ["2026-11-04 12:00", "2026-11-03 17:00", false],
  ["2026-12-24 16:00", "2026-12-24 12:00", false],
])("at %s, a price of %s is ok, and stale is %s", async (now, time, stale) => {
  at(now);
  sources.chart("NPN", closes([100, 101], time.slice(0, 10)), { regularMarketTime: seconds(time) });
  expect(await quote()).toMatchObject({ status: "ok", price_zar: "1.01", stale });
});

const chart = (meta: object) => () => Response.json(yahooChart("NPN.JO", closes([100]), meta));

test.each([
  ["an outage page", () => new Response("<h1>Will be right back</h1>"), "SOURCE_UNAVAILABLE"],
  ["other JSON", () => Response.json({ chart: { result: [] } }), "SOURCE_UNAVAILABLE"],
  ["a redirect", () => new Response(null, { status: 302, headers: { location: "/consent" } }), "SOURCE_UNAVAILABLE"],
  ["a 404 that is not Yahoo's", () => new Response("Not found", { status: 404 }), "SOURCE_UNAVAILABLE"],
  ["no network", () => Promise.reject(new Error("Down")), "SOURCE_UNAVAILABLE"],
  ["another instrument", chart({ symbol: "PRX.JO" }), "SOURCE_UNAVAILABLE"],
  ["coarser bars", chart({ dataGranularity: "1mo" }), "SOURCE_UNAVAILABLE"],
  ["a time in the future", chart({ regularMarketTime: seconds("2026-11-14 11:00") }), "SOURCE_UNAVAILABLE"],
  ["a time later today", chart({ regularMarketTime: seconds("2026-10-14 15:00") }), "SOURCE_UNAVAILABLE"],
  ["a dead symbol's placeholder", chart({ exchangeName: "YHD", currency: null }), "INSTRUMENT_NOT_FOUND"],
  ["a price of zero", () => Response.json(yahooChart("NPN.JO", closes([0]))), "NO_DATA"],
])("%s is not a price", async (_, reply, code) => {
  sources.on("/chart/", reply);
  expect(await quote()).toMatchObject({ status: "not_available", code, message: expect.stringContaining("yahoo") });
});

test("a code that has changed is pointed out, not swapped", async () => {
  expect(await quote("AMS")).toMatchObject({ code: "INSTRUMENT_NOT_FOUND", message: expect.stringContaining("VAL") });
});

describe("a portfolio", () => {
  const value = (holdings: unknown) => agent.call("value_portfolio", { holdings });

  test("is exact, and names what it could not price", async () => {
    sources.chart("NPN", closes([123_457]));
    sources.chart("PEN", closes([1.5], "2026-10-12"), { regularMarketTime: seconds("2026-10-12 17:00") });
    sources.chart("^J200", closes([90_000]));
    const answer = await value([
      { ticker: "npn.jo", quantity: "999 999 999 999" },
      { ticker: "NPN", quantity: 0.1 },
      { ticker: "PEN", quantity: 3 },
      { ticker: "GONE", quantity: 5 },
      { ticker: "Top 40", quantity: 1 },
      { ticker: "My house", quantity: 1 },
    ]);
    expect(answer).toMatchObject({
      total_zar: "1234569999998888.94",
      complete: false,
      items: [{ value_zar: "1234569999998765.43" }, { value_zar: "123.46" }, { value_zar: "0.05", stale: true }],
      unpriced: [
        { ticker: "GONE", quantity: "5", code: "INSTRUMENT_NOT_FOUND" },
        { ticker: "J200", code: "NO_DATA" },
        { ticker: "My house", code: "INSTRUMENT_NOT_FOUND" },
      ],
      as_of: "2026-10-12T15:00:00.000Z",
      stale: true,
    });
    expect(note(answer)).toContain("leaves out 3 of 6");
    expect(sources.count("NPN")).toBe(1);
  });

  test("with no price at all has no total", async () => {
    const answer = await value([{ ticker: "GONE", quantity: 1 }]);
    expect(answer).toMatchObject({ status: "not_available", message: expect.stringContaining("GONE") });
    expect(answer.total_zar).toBeUndefined();
  });

  test("takes quantities as people write them", async () => {
    sources.chart("NPN", closes([100]));
    const written = {
      "1 000": "1000",
      "1,000,000": "1000000",
      "1,234.50": "1234.5",
      "2,5": "2.5",
      ".25": "0.25",
      "10.00": "10",
      "0": "0",
    };
    const holdings = Object.keys(written).map((quantity) => ({ ticker: "NPN", quantity }));
    const { items, complete } = await value(JSON.stringify(holdings));
    expect([items.map((item: any) => item.quantity), complete]).toEqual([Object.values(written), true]);
  });

  test.each(["1,000", -1, "ten", "1e3", "1 2", "", 0.123456789, null])("refuses a quantity of %j", async (quantity) => {
    expect(await value([{ ticker: "NPN", quantity }])).toMatchObject({
      code: "INVALID_ARGUMENT",
      field: "holdings.0.quantity",
    });
  });

  test.each([0, 51])("refuses %d holdings", async (length) => {
    const answer = await value(Array.from({ length }, () => ({ ticker: "NPN", quantity: 1 })));
    expect(answer).toMatchObject({ code: "INVALID_ARGUMENT", message: "holdings must have from 1 to 50 entries." });
  });
});
