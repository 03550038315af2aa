import { addDays, weekday } from "../../core/values/days.ts";
import { toPrice } from "../../core/market/prices.ts";
import type {
  Announcement,
  Chart,
  Instrument,
  Rate,
  ReportedBar,
  ReportedDividend,
} from "../../core/market/records.ts";
import { isIndex, jseCode } from "../../core/market/tickers.ts";
import type { TradingCalendar } from "../../core/market/trading-calendar.ts";
import { type Clock, DAY_MS, sastDay } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { MarketSource } from "./market-source.ts";

/** `around` is in cents, or in points for an index. `dividend`, in cents, is paid twice a year. */
const FIXTURES: (Instrument & { name: string; around: number; dividend?: number })[] = [
  { ticker: "NPN", name: "Naspers (mock)", type: "share", around: 100_000, dividend: 250 },
  { ticker: "SBK", name: "Standard Bank (mock)", type: "share", around: 25_000, dividend: 750 },
  { ticker: "FSR", name: "FirstRand (mock)", type: "share", around: 8000, dividend: 220 },
  { ticker: "MTN", name: "MTN Group (mock)", type: "share", around: 15_000, dividend: 200 },
  { ticker: "SOL", name: "Sasol (mock)", type: "share", around: 12_000 },
  { ticker: "SHP", name: "Shoprite (mock)", type: "share", around: 30_000, dividend: 360 },
  { ticker: "STX40", name: "Satrix 40 (mock)", type: "etf", around: 9000, dividend: 130 },
  { ticker: "J200", name: "Top 40 (mock)", type: "index", around: 90_000 },
  { ticker: "J203", name: "All Share (mock)", type: "index", around: 100_000 },
];

// The first week of April and of October has one Wednesday.
const DIVIDEND_WEEK = /-(?:04|10)-0[1-7]$/;
const WEDNESDAY = 2;

const RATES = [
  ["policy_rate", "7.00"],
  ["prime_rate", "10.50"],
  ["zaronia", "6.90"],
  ["cpi_inflation", "3.00"],
  ["usd_zar", "18.00"],
  ["gbp_zar", "24.00"],
  ["eur_zar", "20.00"],
] as const;

/** Invented figures for offline trials. A day always has the same price. */
export class MockSource implements MarketSource {
  readonly name = "mock";

  constructor(
    private readonly calendar: TradingCalendar,
    private readonly clock: Clock,
  ) {}

  quote(ticker: string): Promise<Chart | Refusal> {
    return this.history(ticker, addDays(sastDay(this.clock()), -31));
  }

  async history(ticker: string, from: string): Promise<Chart | Refusal> {
    const fixture = FIXTURES.find((each) => each.ticker === ticker);
    if (!fixture) {
      return new Refusal("INSTRUMENT_NOT_FOUND", `It has only ${FIXTURES.map((each) => each.ticker).join(", ")}.`);
    }
    const denomination = isIndex(ticker) ? "points" : "cents";
    const session = this.calendar.latestSession(this.clock());
    const bars: ReportedBar[] = [];
    const dividends: ReportedDividend[] = [];
    for (let date = from; date <= session.day; date = addDays(date, 1)) {
      if (fixture.dividend && DIVIDEND_WEEK.test(date) && weekday(date) === WEDNESDAY) {
        dividends.push({ date, amount: toPrice(fixture.dividend, denomination) });
      }
      if (!this.calendar.isTradingDay(date)) continue;
      const phase = Date.parse(date) / DAY_MS + fixture.around;
      const close = Math.round(fixture.around * (1 + 0.1 * Math.sin(phase / 40) + 0.01 * Math.sin(phase)));
      const [open, high, low] = [close - 10, close + 20, close - 20].map((figure) => toPrice(figure, denomination));
      bars.push({ date, open, high, low, close: toPrice(close, denomination), volume: close * 10 });
    }
    const price = bars.at(-1)?.close;
    const latest = price === undefined ? undefined : { price, atMs: Math.min(this.clock(), session.closesAtMs) };
    return {
      name: fixture.name,
      denomination,
      latest,
      bars,
      dividends,
      splits: [],
      basis: "as_traded",
      eventsFrom: { dividends: from, splits: from },
      notes: [],
    };
  }

  async search(query: string): Promise<Instrument[]> {
    return FIXTURES.filter(
      ({ ticker, name }) => ticker === jseCode(query) || name.toLowerCase().includes(query.toLowerCase()),
    );
  }

  async rates(): Promise<Rate[]> {
    const date = this.calendar.latestSession(this.clock()).day;
    return RATES.map(([name, value]) => ({ name, value, date }));
  }

  async announcements({ ticker = "NPN", to }: { ticker?: string; to: string }): Promise<Announcement[]> {
    return [{ id: "mock", headline: `${ticker}: a mock announcement`, date: to }];
  }
}
