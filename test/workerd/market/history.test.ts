import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findTrusted } from "../../../core/market/unit-faults.ts";
import { opening, type Row } from "../../market-stand-in.ts";
import { agent, at, closes, history, note, seconds, sources, useMarket } from "./support.ts";

useMarket();

const closesOf = (answer: any) => answer.items.map((bar: any) => bar.close_zar);
const rising = (length: number) => closes(Array.from({ length }, (_, index) => 345_600 + index));

async function after(rows: Row[], meta: object = {}, events?: object) {
  sources.chart("NPN", rows, meta, events);
  return history({ from: rows[0][0] });
}

test("bars are in rands, oldest first, within the dates asked for", async () => {
  sources.chart("NPN", closes([9900, 10_000, 10_100, 10_200, 10_300]));
  expect(await history({ from: "2026/10/09", to: "2026-10-12" })).toMatchObject({
    unit: "ZAR",
    items: [
      { date: "2026-10-09", open_zar: "100.00", high_zar: "101.00", low_zar: "99.00", close_zar: "100.00" },
      { date: "2026-10-12", close_zar: "101.00", volume: 1002 },
    ],
    gaps: [],
    next_cursor: null,
    source: "yahoo",
    as_of: "2026-10-12T15:00:00.000Z",
    stale: false,
  });
  expect((await history()).items.at(-1)).toMatchObject({ date: "2026-10-14", flags: ["provisional"] });
  expect(sources.count()).toBe(1);
  expect(sources.requests[0].url.searchParams.get("events")).toBe("div|split");
});

test("an index's bars are in points", async () => {
  sources.chart("^J203", closes([100_000.5]), { currency: "ZAR", instrumentType: "INDEX" });
  const answer = await history({ ticker: "All Share" });
  expect(answer).toMatchObject({ unit: "points", items: [{ close_points: "100000.50" }] });
  expect(JSON.stringify(answer)).not.toMatch(/zar/i);
});

test.each([
  ["one bar in rands", [10_140, 101, 9984], ["101.40", "99.84"], "2026-10-13", "2026-10-13"],
  ["one bar a hundred times too high", [10_140, 1_010_000, 9984], ["101.40", "99.84"], "2026-10-13", "2026-10-13"],
  ["one bar 160 times too low", [1600, 10, 1610], ["16.00", "16.10"], "2026-10-13", "2026-10-13"],
  ["a first bar in rands", [101, 10_140, 9984], ["101.40", "99.84"], "2026-10-12", "2026-10-12"],
  ["a last bar in rands", [10_140, 9984, 101], ["101.40", "99.84"], "2026-10-14", "2026-10-14"],
  ["a switch that stays", [3400, 3423, 3501, 35.35, 34.97], ["34.00", "34.23", "35.01"], "2026-10-13", "2026-10-14"],
  ["a long run in rands", [3501, 35, 34, 33, 3423], ["35.01", "34.23"], "2026-10-09", "2026-10-13"],
])("%s is withheld and shown as a gap", async (_, values, kept, from, to) => {
  const answer = await after(closes(values));
  expect([closesOf(answer), answer.gaps]).toEqual([kept, [{ from, to, reason: "unit_in_doubt" }]]);
  expect(await history({ from, to })).toMatchObject({ code: "PRICE_IN_DOUBT" });
});

test("of two bars that disagree, neither is picked", async () => {
  expect(await after(closes([10_140, 101]))).toMatchObject({ code: "PRICE_IN_DOUBT" });
});

test("a real crash is kept", async () => {
  expect(closesOf(await after(closes([4565, 1761, 1000, 600])))).toEqual(["45.65", "17.61", "10.00", "6.00"]);
});

test("with one true bar at either end, no bar in rands is ever trusted", async () => {
  const day = fc.record({ move: fc.double({ min: 0.8, max: 1.25, noNaN: true }), isInRands: fc.boolean() });
  const property = fc.asyncProperty(
    fc.array(day, { minLength: 1, maxLength: 30 }),
    fc.boolean(),
    async (days, isFirstTrue) => {
      days[isFirstTrue ? 0 : days.length - 1].isInRands = false;
      let price = 1e8;
      const dates = closes(days.map(() => 0));
      const bars = days.map(({ move, isInRands }, index) => ({
        date: dates[index][0],
        close: Math.round((price *= move) / (isInRands ? 100 : 1)),
        isInRands,
      }));
      const latest = { price: bars.at(-1)?.close ?? 0, atMs: Date.now() };
      const trusted = findTrusted(bars, { denomination: "cents", latest, bars, dividends: [], splits: [], notes: [] });
      expect(trusted.bars.filter((bar: any) => bar.isInRands)).toEqual([]);
      expect(trusted.isLatestTrusted && bars.at(-1)?.isInRands).toBe(false);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a null close and a late day are gaps, but a holiday is not", async () => {
  const rows = closes([100, 101, null, 103, 104, 105], "2026-09-30").toSpliced(3, 1);
  sources.chart("NPN", [...rows, ["2026-09-24", 999]], { regularMarketTime: seconds("2026-09-30 17:00") });
  const answer = await history({ from: "2026-09-22" });
  expect(closesOf(answer)).toEqual(["1.00", "1.01", "1.04", "1.05"]);
  expect(answer.gaps).toEqual([
    { from: "2026-09-25", to: "2026-09-25", reason: "no_close" },
    { from: "2026-09-28", to: "2026-09-28", reason: "missing" },
    { from: "2026-10-01", to: "2026-10-14", reason: "missing" },
  ]);
  expect([answer.stale, note(answer)]).toEqual([true, expect.stringContaining("closed were dropped: 2026-09-24.")]);
});

test("days before the listing are no gap", async () => {
  sources.chart("NPN", closes([100, 101]), { firstTradeDate: opening("2026-10-13") });
  expect((await history()).gaps).toEqual([]);
});

test("of two rows for one day, the later is kept", async () => {
  expect(closesOf(await after([...closes([100, 101]), ["2026-10-14", 102]]))).toEqual(["1.00", "1.02"]);
});

test("impossible, repeated and untraded bars are flagged", async () => {
  const { items } = await after([
    ["2026-10-06", 10_000, { open: 9000 }],
    ["2026-10-07", 10_100, { low: 100 }],
    ["2026-10-08", 10_200],
    ["2026-10-09", 10_200],
    ["2026-10-12", 10_200, { high: 10_400 }],
    ["2026-10-13", 10_200, { volume: 0 }],
  ]);
  expect(items[0]).toEqual({ date: "2026-10-06", close_zar: "100.00", volume: 1000, flags: ["impossible_range"] });
  expect(items.slice(1).map((bar: any) => bar.flags)).toEqual([
    ["impossible_range"],
    undefined,
    ["repeats_previous"],
    undefined,
    ["repeats_previous", "no_trades"],
  ]);
});

test("dividends are checked against the price and against each other", async () => {
  const paid = {
    "2026-01-14": 4321.5,
    "2026-03-11": 5000,
    "2026-04-15": 5000,
    "2026-06-10": 432_100,
    "2026-08-12": 43,
    "2026-09-16": 5000,
  };
  const dividends = Object.entries(paid).map(([date, amount]) => [opening(date), { date: opening(date), amount }]);
  const splits = { 1: { date: opening("2026-10-06"), numerator: 5, denominator: 1 } };
  const answer = await after(rising(220), {}, { dividends: Object.fromEntries(dividends), splits });
  expect(answer.dividends).toEqual([
    { ex_date: "2026-01-14", amount_zar: "43.215" },
    { ex_date: "2026-03-11", amount_zar: "50.00", flags: ["possible_repeat"] },
    { ex_date: "2026-04-15", amount_zar: "50.00", flags: ["possible_repeat"] },
    { ex_date: "2026-06-10", flags: ["amount_in_doubt"] },
    { ex_date: "2026-08-12", flags: ["amount_in_doubt"] },
    { ex_date: "2026-09-16", amount_zar: "50.00" },
  ]);
  expect(answer.splits).toEqual([{ date: "2026-10-06", new_shares: 5, old_shares: 1 }]);
});

test("weeks and months are built from checked days", async () => {
  sources.chart("NPN", closes([9000, 9100, 9200, 9300, 10_000, 101, 12_000, 8000, 11_000, 11_100, 11_200, 11_300]));
  const weeks = await history({ from: "2026-10-05", interval: "1wk" });
  expect(weeks.items).toEqual([
    {
      date: "2026-10-09",
      open_zar: "100.00",
      high_zar: "121.20",
      low_zar: "79.20",
      close_zar: "110.00",
      volume: 4025,
      flags: ["has_gaps"],
    },
    {
      date: "2026-10-14",
      open_zar: "111.00",
      high_zar: "114.13",
      low_zar: "109.89",
      close_zar: "113.00",
      volume: 3030,
      flags: ["provisional"],
    },
  ]);
  expect(closesOf(await history({ interval: "Monthly" }))).toEqual(["91.00", "113.00"]);
  expect(sources.requests.map(({ url }) => url.searchParams.get("interval"))).toEqual(["1d", "1d"]);
});

test("a year of days fits in one answer", async () => {
  sources.chart(
    "NPN",
    rising(300).map(([date, close]) => [date, close, { volume: 12_345_678 }]),
  );
  const answer = await history({ from: "2025-10-14" });
  expect([answer.items[0].date, answer.items.at(-1).date, answer.next_cursor]).toEqual([
    "2025-10-14",
    "2026-10-14",
    null,
  ]);
});

test.each(["day", "week"])(
  "a long history by the %s comes in pages under clients' caps, with nothing lost",
  async (interval) => {
    const rows = rising(2000).map(([date, close], index): Row => [date, index % 3 === 1 ? null : Number(close) + 0.25]);
    sources.chart("NPN", rows, { firstTradeDate: opening(rows[0][0]), regularMarketPrice: 347_600 });
    const pages = [];
    for (let cursor; cursor !== null; cursor = pages.at(-1).next_cursor) {
      pages.push(await history({ from: "1900-01-01", interval, cursor }));
    }
    for (const page of pages) expect(JSON.stringify(page).length).toBeLessThan(37_000);
    const items = pages.flatMap((page) => page.items);
    expect(new Set(items.map((bar) => bar.date)).size).toBe(items.length);
    const volume = rows.reduce((sum, [, close], index) => sum + (close === null ? 0 : 1000 + index), 0);
    expect(items.reduce((sum, bar) => sum + bar.volume, 0)).toBe(volume);
    expect(pages.flatMap((page) => page.gaps.map((gap: any) => gap.from))).toEqual(
      rows.filter(([, close]) => close === null).map(([date]) => date),
    );
    expect([pages.length > 1, sources.count()]).toEqual([true, 1]);
  },
);

test.each([
  [{ from: "2026-10-10", to: "2026-10-11" }, { code: "NO_DATA" }],
  [{ from: "2027-01-01" }, { code: "NO_DATA" }],
  [{ to: "0001-01-01" }, { code: "NO_DATA" }],
  [{ to: "9999-12-31" }, { status: "ok" }],
  [{ from: "2026-10-12", to: "2026-10-09" }, { field: "to" }],
  [{ from: "01/02/2026" }, { field: "from" }],
  [{ interval: "1m" }, { field: "interval" }],
  [{ cursor: "next" }, { field: "cursor" }],
])("%j gives %j", async (input, expected) => {
  sources.chart("NPN", rising(10));
  expect(await history(input)).toMatchObject(expected);
});

test("a price at which the source stalled yesterday is not given as that day's close", async () => {
  at("2026-10-14 09:05");
  sources.chart("NPN", closes([10_000, 10_100, 10_200], "2026-10-13"), {
    regularMarketTime: seconds("2026-10-13 11:30"),
  });
  const answer = await history();
  expect([answer.stale, answer.items.map((bar: any) => bar.flags)]).toEqual([
    true,
    [undefined, undefined, ["provisional"]],
  ]);
  const valueOn = (date: string) => agent.call("value_portfolio", { holdings: [{ ticker: "NPN", quantity: 1 }], date });
  expect(await valueOn("2026-10-13")).toMatchObject({ code: "NO_DATA" });
  expect(await valueOn("2026-10-12")).toMatchObject({ total_zar: "101.00" });
});
