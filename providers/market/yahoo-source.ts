import * as z from "zod";
import type { Chart, Instrument } from "../../core/market/records.ts";
import { isIndex, jseCode } from "../../core/market/tickers.ts";
import { missesYearHigh } from "../../core/market/unit-faults.ts";
import { type Clock, nextSastDayMs, SECOND_MS, startOfSastDayMs } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import {
  bodyOf,
  ifValid,
  instrumentName,
  type MarketSource,
  rowsOf,
  type Send,
  type SourceLimits,
} from "./market-source.ts";
import { readChart } from "./yahoo-chart.ts";

/** Yahoo publishes no limits. These are Randgate's own, and cover 50 tickers all day. */
export const YAHOO_LIMITS: SourceLimits = {
  callsPerMinute: 180,
  callsPerDay: 4000,
  timeoutMs: 3 * SECOND_MS,
  adviceIfBlocked:
    "Yahoo is reported to block Cloudflare Workers. If this lasts, set EODHD_API_TOKEN, and name eodhd first in MARKET_SOURCES.",
};

const TYPES = new Map<unknown, Instrument["type"]>([
  ["EQUITY", "share"],
  ["ETF", "etf"],
  ["INDEX", "index"],
]);

const searchBody = z.object({
  quotes: rowsOf(
    z.object({
      symbol: z.string(),
      exchange: z.literal("JNB"),
      longname: instrumentName,
      shortname: instrumentName,
      quoteType: ifValid(z.string()),
    }),
  ),
});

/** Yahoo Finance's undocumented chart and search endpoints, which need no key, cookie or crumb. */
export class YahooSource implements MarketSource {
  readonly name = "yahoo";

  constructor(
    private readonly send: Send,
    private readonly clock: Clock,
  ) {}

  async quote(ticker: string): Promise<Chart | Refusal> {
    const month = await this.#chart(ticker, "range=1mo&interval=1d");
    // Only the year's bars can tell a collapse from a wrong unit that has lasted all month.
    return month instanceof Refusal || !missesYearHigh(month) ? month : this.#chart(ticker, "range=1y&interval=1d");
  }

  async history(ticker: string, from: string): Promise<Chart | Refusal> {
    const period = `period1=${startOfSastDayMs(from) / SECOND_MS}&period2=${nextSastDayMs(this.clock()) / SECOND_MS}`;
    const chart = await this.#chart(ticker, `${period}&interval=1d&events=div%7Csplit`);
    if (chart instanceof Refusal || chart.denomination === "points") return chart;
    return { ...chart, notes: ["Prices are adjusted for later splits and unbundlings, but not for dividends."] };
  }

  async search(query: string): Promise<Instrument[] | Refusal> {
    const found = await this.#search(query);
    const code = jseCode(query);
    if (found instanceof Refusal || code === undefined) return found;
    const isNamed = ({ ticker, name }: Instrument): boolean =>
      ticker === code || name?.toUpperCase().split(" ")[0] === code;
    if (found.some(isNamed)) return found;

    // Other exchanges can crowd a bare code out of the results.
    const exact = await this.#search(symbolOf(code));
    if (exact instanceof Refusal) return found.length > 0 ? found : exact;
    return [...exact.filter(({ ticker }) => ticker === code), ...found];
  }

  async #chart(ticker: string, query: string): Promise<Chart | Refusal> {
    return readChart(ticker, await this.send(`/v8/finance/chart/${encodeURIComponent(symbolOf(ticker))}?${query}`));
  }

  async #search(query: string): Promise<Instrument[] | Refusal> {
    const path = `/v1/finance/search?q=${encodeURIComponent(query)}&quotesCount=20&newsCount=0`;
    const body = bodyOf(await this.send(path), searchBody);
    if (body instanceof Refusal) return body;
    return body.quotes.flatMap(({ symbol, longname, shortname, quoteType }) => {
      const ticker = jseCode(symbol);
      return ticker === undefined ? [] : { ticker, name: longname ?? shortname, type: TYPES.get(quoteType) ?? "other" };
    });
  }
}

function symbolOf(ticker: string): string {
  return `${isIndex(ticker) ? "^" : ""}${ticker}.JO`;
}
