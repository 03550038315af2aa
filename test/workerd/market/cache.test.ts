import { describe, expect, test, vi } from "vitest";
import { MarketFeed } from "../../../durable-objects/market-feed/market-feed.ts";
import { eodhdBars, sarbRates, tooManyRequests, yahooChart } from "../../market-stand-in.ts";
import { setPolicy, times } from "../support/actors.ts";
import { until } from "../support/wire.ts";
import { alarmOf, restart, settings, sql } from "../support/world.ts";
import {
  agent,
  at,
  closes,
  configure,
  feed,
  note,
  productionAgent,
  quote,
  seconds,
  sources,
  TOKEN,
  useMarket,
  wait,
} from "./support.ts";

useMarket();

const FIFTY = Array.from({ length: 50 }, (_, index) => ({ ticker: `T${100 + index}`, quantity: 1 }));
const valueFifty = (holdings = FIFTY) => agent.call("value_portfolio", { holdings });

function priceEverything() {
  const rows = closes([100, 101]);
  sources.on("/chart/", (url) => Response.json(yahooChart(url.pathname.split("/").at(-1) ?? "", rows)));
}

/** As a request to another isolate finds things: the same settings, and nothing in memory. */
async function inNewIsolate() {
  const { MARKET_CLOSURES } = settings;
  settings.MARKET_CLOSURES = "2000-01-01";
  await agent.tools();
  settings.MARKET_CLOSURES = MARKET_CLOSURES;
}

test("100 requests at once for one ticker make one upstream call", async () => {
  const arrivals = vi.spyOn(MarketFeed.prototype, "answer");
  sources.on("/chart/", async () => {
    await until(() => arrivals.mock.calls.length === 100);
    return Response.json(yahooChart("NPN.JO", closes([100])));
  });
  const quotes = await times(100, () => quote());
  expect(quotes.filter(({ price_zar }) => price_zar === "1.00")).toHaveLength(100);
  expect([sources.count(), await alarmOf(feed())]).toEqual([1, null]);
});

test("a cached quote takes one KV read in a new isolate, then none", async () => {
  priceEverything();
  const writes = vi.spyOn(settings.MARKET_CACHE, "put");
  const first = await quote();
  await vi.waitUntil(() => writes.mock.settledResults[0]?.type === "fulfilled");
  await inNewIsolate();
  const [reads, feedCalls] = [vi.spyOn(settings.MARKET_CACHE, "get"), vi.spyOn(MarketFeed.prototype, "answer")];
  expect([await quote(), await quote()]).toEqual([first, first]);
  expect([reads.mock.calls.length, feedCalls.mock.calls.length, sources.count()]).toEqual([1, 0, 1]);
});

test("a failing KV fails no quote and costs no upstream call", async () => {
  priceEverything();
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const failures = ["get", "put"].map((name) =>
    vi.spyOn(settings.MARKET_CACHE, name).mockRejectedValue(new Error("KV is down")),
  );
  expect(await quote()).toMatchObject({ price_zar: "1.01" });
  await restart();
  await inNewIsolate();
  expect(await quote()).toMatchObject({ price_zar: "1.01", stale: false });
  expect([...failures.map((spy) => spy.mock.calls.length), sources.count()]).toEqual([2, 1, 1]);
});

test.each([
  ["while trading", "2026-10-14 11:00", "2026-10-14 11:00", 10],
  ["while the close comes through", "2026-10-14 17:20", "2026-10-14 17:00", 10],
  ["at night", "2026-10-14 19:00", "2026-10-14 17:00", 360],
  ["at night, if the source is late", "2026-10-14 19:00", "2026-10-13 17:00", 30],
  ["before the open", "2026-10-15 08:20", "2026-10-14 17:00", 40],
  ["on a holiday", "2026-11-04 08:20", "2026-11-03 17:00", 360],
])("%s a quote is kept for the right time", async (_, now, time, minutes) => {
  at(now);
  sources.chart("NPN", closes([100], time.slice(0, 10)), { regularMarketTime: seconds(time) });
  await quote();
  wait(minutes - 1);
  await quote();
  expect(sources.count()).toBe(1);
  wait(1);
  await quote();
  expect(sources.count()).toBe(2);
});

test("a miss is cached too, and an outage only briefly", async () => {
  sources.on("/chart/NPN", () => new Response("", { status: 500 }));
  for (const minutes of [0, 0, 1]) {
    wait(minutes);
    expect([(await quote("GONE")).code, (await quote()).code]).toEqual(["INSTRUMENT_NOT_FOUND", "SOURCE_UNAVAILABLE"]);
  }
  expect([sources.count("GONE"), sources.count("NPN")]).toEqual([1, 2]);
});

describe("when Yahoo throttles", () => {
  test("it is left alone for longer each time, also across a restart", async () => {
    sources.on("/chart/", () => tooManyRequests());
    for (const [index, minutes] of [1, 2, 4, 8, 16, 30, 30].entries()) {
      const retry_at = new Date(Date.now() + minutes * 60_000).toISOString();
      expect(await quote()).toMatchObject({ status: "not_available", code: "SOURCE_THROTTLED", retry_at });
      await restart();
      expect(await quote("SBK")).toMatchObject({ code: "SOURCE_THROTTLED", retry_at });
      expect(sources.count()).toBe(index + 1);
      wait(minutes);
    }
    priceEverything();
    expect(await quote()).toMatchObject({ price_zar: "1.01" });
    sources.on("/chart/", () => tooManyRequests());
    expect(Date.parse((await quote("SBK")).retry_at) - Date.now()).toBe(60_000);
  });

  test.each(["600", "Wed, 14 Oct 2026 09:10:00 GMT"])("a Retry-After of %s is kept to", async (value) => {
    sources.on("/chart/", () => tooManyRequests({ "retry-after": value }));
    expect(await quote()).toMatchObject({ retry_at: "2026-10-14T09:10:00.000Z" });
  });

  test("the rest of a portfolio is not sent", async () => {
    sources.on("/chart/", () => tooManyRequests());
    expect(await valueFifty()).toMatchObject({ code: "SOURCE_THROTTLED", retry_at: "2026-10-14T09:01:00.000Z" });
    expect(sources.count()).toBeLessThanOrEqual(6);
  });

  test("the last price is served as stale, for a week at most", async () => {
    priceEverything();
    const { as_of } = await quote();
    sources.on("/chart/", () => tooManyRequests());
    wait(11);
    const answer = await quote();
    expect(answer).toMatchObject({ status: "ok", price_zar: "1.01", as_of, stale: true });
    expect(note(answer)).toMatch(/Fetched at 2026-10-14 11:00 SAST.*HTTP 429/);
    wait(7 * 24 * 60);
    expect(await quote()).toMatchObject({ code: "SOURCE_THROTTLED" });

    wait(60);
    priceEverything();
    await quote("SBK");
    expect(await sql("select key from answers", feed())).toEqual([{ key: expect.stringContaining("SBK") }]);
  });
});

test("the last price is not served once the source has dropped the instrument", async () => {
  priceEverything();
  await quote();
  sources.chart("NPN", [], { exchangeName: "YHD" });
  wait(11);
  expect(await quote()).toMatchObject({ code: "INSTRUMENT_NOT_FOUND" });
});

test("a slow source does not hold the caller, and its answer is kept", async () => {
  const { setTimeout: realTimeout } = globalThis;
  vi.spyOn(globalThis, "setTimeout").mockImplementation((run: any, ms?: number) =>
    realTimeout(run, ms === 6000 ? 1 : ms),
  );
  let isReleased = false;
  sources.on("/HomePageRates", async () => {
    await until(() => isReleased);
    return Response.json(sarbRates("2026-10-14"));
  });
  expect(await agent.call("get_rates")).toMatchObject({
    code: "SOURCE_UNAVAILABLE",
    message: expect.stringContaining("slow"),
  });
  isReleased = true;
  await vi.waitUntil(async () => (await agent.call("get_rates")).status === "ok");
  expect(sources.count()).toBe(1);
});

test("50 holdings take one KV read, and no call to MarketFeed can pass 50 subrequests", async () => {
  priceEverything();
  const [reads, feedCalls] = [vi.spyOn(settings.MARKET_CACHE, "get"), vi.spyOn(MarketFeed.prototype, "answer")];
  expect(await valueFifty()).toMatchObject({ total_zar: "50.50", complete: true });
  expect(reads).toHaveBeenCalledTimes(1);
  expect(feedCalls.mock.calls.map(([questions]) => questions.length).toSorted((a, b) => b - a)).toEqual([
    12, 12, 12, 12, 2,
  ]);
});

test("a cold portfolio that needs several requests for each holding is priced whole", async () => {
  await configure({ MARKET_SOURCES: "yahoo,eodhd", EODHD_API_TOKEN: TOKEN, EODHD_CALLS_PER_DAY: "1000" });
  sources.on("/api/eod/", eodhdBars(closes([100], "2026-10-13")));
  expect(await valueFifty()).toMatchObject({ complete: true });
  expect(sources.count()).toBeGreaterThanOrEqual(100);
});

test("a Yahoo that blocks the Worker says what to do", async () => {
  sources.on("/chart/", () => new Response("", { status: 403 }));
  expect(await quote()).toMatchObject({
    code: "SOURCE_THROTTLED",
    message: expect.stringContaining("EODHD_API_TOKEN"),
  });
});

test("Yahoo gets at most 180 calls in a minute", async () => {
  priceEverything();
  const batch = (letter: string) => valueFifty(FIFTY.map(({ ticker }) => ({ ticker: letter + ticker, quantity: 1 })));
  for (const letter of "ABC") await batch(letter);
  expect((await batch("D")).unpriced.map(({ code }: any) => code)).toEqual(Array(20).fill("SOURCE_THROTTLED"));
  expect(sources.count()).toBe(180);
  wait(1);
  expect(await batch("D")).toMatchObject({ complete: true });
});

test("the sandbox leaves a quarter of a source's day to production, and its refusals stay its own", async () => {
  await configure({ MARKET_SOURCES: "eodhd", EODHD_API_TOKEN: TOKEN });
  sources.on("/api/eod/", eodhdBars(closes([100], "2026-10-13")));
  const holdings = FIFTY.slice(0, 25);
  expect((await valueFifty(holdings)).items).toHaveLength(15);
  expect((await (await productionAgent()).call("value_portfolio", { holdings })).items).toHaveLength(20);
  expect(sources.count()).toBe(20);
});

test("the KV budget is the owner's to set, and starts again each UTC day", async () => {
  await configure({ MARKET_KV_WRITES_PER_DAY: 2 });
  priceEverything();
  const writes = vi.spyOn(settings.MARKET_CACHE, "put");
  for (const [time, total] of [
    ["2026-10-14 11:00", 2],
    ["2026-10-15 01:59", 2],
    ["2026-10-15 11:00", 4],
  ] as const) {
    at(time);
    await restart();
    expect(await valueFifty(FIFTY.slice(0, 3))).toMatchObject({ complete: true });
    expect(writes).toHaveBeenCalledTimes(total);
  }
});

test("a trading day of 50 tickers, each asked every minute, stays fresh and within the KV budget", async () => {
  await setPolicy({ per_key: { calls_per_minute: 1000 } });
  priceEverything();
  const [reads, writes] = [vi.spyOn(settings.MARKET_CACHE, "get"), vi.spyOn(settings.MARKET_CACHE, "put")];
  at("2026-10-14 09:00");
  for (let minute = 0; minute <= 8 * 60; minute++, wait(1)) {
    const { complete, stale, as_of } = await valueFifty();
    // The stand-in stamps each price with the time at which it was fetched.
    expect([complete, stale, Date.now() - Date.parse(as_of) < 10 * 60_000]).toEqual([true, false, true]);
  }
  expect([writes.mock.calls.length, reads.mock.calls.length, sources.count()]).toEqual([500, 49, 2450]);
});
