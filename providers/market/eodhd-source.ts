import * as z from "zod";
import { addDays, later } from "../../core/values/days.ts";
import { denominationOf, toPrice } from "../../core/market/prices.ts";
import type { Chart, Instrument } from "../../core/market/records.ts";
import { EODHD_FREE_CALLS_PER_DAY } from "../../core/market/settings.ts";
import { isIndex, jseCode } from "../../core/market/tickers.ts";
import { type Clock, sastDay, SECOND_MS } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Reply } from "../http/exchange.ts";
import {
  bodyOf,
  ifValid,
  instrumentName,
  type MarketSource,
  rowsOf,
  type Send,
  shareCount,
  type SourceLimits,
  unixSecondsAsMs,
  unknownInstrument,
} from "./market-source.ts";

export function eodhdLimits(callsPerDay: number): SourceLimits {
  return { callsPerMinute: 1000, callsPerDay, timeoutMs: 3 * SECOND_MS, keyVariable: "EODHD_API_TOKEN" };
}

const date = z.iso.date();
const figure = ifValid(z.number());
const bar = z.object({ date, open: figure, high: figure, low: figure, close: figure, volume: shareCount });
// The free plan answers a window that is too old with a warning, alone or on a bar.
const warning = z.object({ warning: z.string() });
const barsBody = z.union([
  z.array(z.union([bar.extend({ warning: z.string().optional() }), warning])),
  warning.transform((alone) => [alone]),
]);
const delayedQuoteBody = z.object({ timestamp: unixSecondsAsMs, close: z.number() });
const dividendsBody = z.array(
  z.object({ date, value: figure, unadjustedValue: figure, currency: ifValid(z.string()) }),
);

const shares = z.coerce.number().positive();
const ratio = z.preprocess((written) => String(written).split("/"), z.tuple([shares, shares]));
const splitsBody = z.array(z.object({ date, split: ratio }));

const searchBody = rowsOf(
  z.object({ Code: z.string(), Exchange: z.literal("JSE"), Name: instrumentName, Type: ifValid(z.string()) }),
);
const TYPES = new Map<unknown, Instrument["type"]>([
  ["Common Stock", "share"],
  ["Preferred Stock", "share"],
  ["ETF", "etf"],
]);

export class EodhdSource implements MarketSource {
  readonly name = "eodhd";

  constructor(
    private readonly send: Send,
    private readonly clock: Clock,
    private readonly account: { token: string; callsPerDay: number },
  ) {}

  async quote(ticker: string): Promise<Chart | Refusal> {
    const chart = await this.#bars(ticker, addDays(sastDay(this.clock()), -31));
    // A second call would halve the free plan, and delayed quotes are not known to cover the JSE.
    if (chart instanceof Refusal || this.#isFreePlan()) return chart;
    const delayed = bodyOf(await this.#get(`real-time/${symbolOf(ticker)}`), delayedQuoteBody);
    if (delayed instanceof Refusal || chart.bars.some((each) => each.date > sastDay(delayed.timestamp))) return chart;
    const price = toPrice(delayed.close, chart.denomination);
    return { ...chart, latest: price === undefined ? undefined : { price, atMs: delayed.timestamp } };
  }

  async history(ticker: string, asked: string): Promise<Chart | Refusal> {
    // Asked for more than its year, the free plan may give nothing.
    const from = this.#isFreePlan() ? later(asked, addDays(sastDay(this.clock()), -364)) : asked;
    const chart = await this.#bars(ticker, from);
    if (chart instanceof Refusal || isIndex(ticker) || chart.bars.length === 0) return chart;
    const [dividends, splits] = await Promise.all([
      this.#get(`div/${symbolOf(ticker)}`, { from }).then((reply) => bodyOf(reply, dividendsBody)),
      this.#get(`splits/${symbolOf(ticker)}`, { from }).then((reply) => bodyOf(reply, splitsBody)),
    ]);

    chart.notes.push("Prices are as traded, not adjusted for splits or dividends.");
    if (from > asked) chart.notes.push(`EODHD's free plan has nothing before ${from}.`);
    if (dividends instanceof Refusal) chart.notes.push("Dividends could not be fetched, so there may have been some.");
    else {
      // A dividend has a currency of its own, which need not be that of the prices.
      chart.dividends = dividends.map((row) => {
        const denomination = denominationOf(row.currency);
        return { date: row.date, amount: denomination && toPrice(row.unadjustedValue ?? row.value, denomination) };
      });
    }
    if (splits instanceof Refusal) chart.notes.push("Splits could not be fetched, so there may have been some.");
    else chart.splits = splits.map((row) => ({ date: row.date, newShares: row.split[0], oldShares: row.split[1] }));
    const since = (events: unknown): string | undefined => (events instanceof Refusal ? undefined : from);
    return { ...chart, basis: "as_traded", eventsFrom: { dividends: since(dividends), splits: since(splits) } };
  }

  async search(query: string): Promise<Instrument[] | Refusal> {
    // The text is a path segment, in which EODHD allows no dot.
    const text = (jseCode(query) ?? query).replaceAll(/[./\\]/g, " ").trim();
    if (text === "") return [];
    const reply = await this.#get(`search/${encodeURIComponent(text)}`, { exchange: "JSE", limit: "20" });
    const rows = bodyOf(reply, searchBody);
    if (rows instanceof Refusal) return rows;
    return rows.flatMap(({ Code, Name, Type }) => {
      const ticker = jseCode(Code);
      return ticker === undefined ? [] : { ticker, name: Name, type: TYPES.get(Type) ?? "other" };
    });
  }

  async #bars(ticker: string, from: string): Promise<Chart | Refusal> {
    const reply = await this.#get(`eod/${symbolOf(ticker)}`, { from, period: "d", order: "a" });
    if (!(reply instanceof Refusal) && reply.status === 404) return unknownInstrument(ticker);
    const rows = bodyOf(reply, barsBody);
    if (rows instanceof Refusal) return rows;

    const denomination = isIndex(ticker) ? "points" : "cents";
    const notes = denomination === "cents" ? ["EODHD does not label JSE prices. They are assumed to be in cents."] : [];
    if (rows.some((row) => row.warning !== undefined)) notes.push("The EODHD plan does not reach back that far.");
    const bars = rows
      .flatMap((row) => ("date" in row && row.date >= from ? row : []))
      .map((row) => ({
        date: row.date,
        volume: row.volume,
        open: toPrice(row.open, denomination),
        high: toPrice(row.high, denomination),
        low: toPrice(row.low, denomination),
        close: toPrice(row.close, denomination),
      }));
    return { denomination, bars, dividends: [], splits: [], notes };
  }

  #isFreePlan(): boolean {
    return this.account.callsPerDay <= EODHD_FREE_CALLS_PER_DAY;
  }

  #get(path: string, query: Record<string, string> = {}): Promise<Reply | Refusal> {
    return this.send(
      `/api/${path}?${new URLSearchParams({ ...query, api_token: this.account.token, fmt: "json" }).toString()}`,
    );
  }
}

function symbolOf(ticker: string): string {
  return `${ticker}.${isIndex(ticker) ? "INDX" : "JSE"}`;
}
