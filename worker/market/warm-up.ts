import type { MarketOperationName } from "../../core/contract/tools/market.ts";
import type { Answer, Question } from "../../core/market/questions.ts";
import type { Bar, History, Quote } from "../../core/market/records.ts";
import { readMarketConfig } from "../../core/market/settings.ts";
import { sessionOf } from "../../core/market/trading-calendar.ts";
import { addDays } from "../../core/values/days.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../../durable-objects/bindings.ts";
import { answerWith } from "./calls.ts";

// Any trading day will do, and the clock stands at zero during start-up.
const TODAY = "2026-03-13";
const PRICE = 12_345_600;

const CALLS: [MarketOperationName, object][] = [
  ["get_market_status", {}],
  ["get_quote", { ticker: "NPN" }],
  ["value_portfolio", { holdings: [{ ticker: "NPN", quantity: 1 }] }],
  ["compare_shares", { tickers: ["NPN"] }],
  // Twice, since V8 compiles further what it has run often.
  ["get_historical", { ticker: "NPN", from: addDays(TODAY, -365) }],
  ["get_historical", { ticker: "NPN", from: addDays(TODAY, -365) }],
];

/** Runs the market tools on made-up prices. They come from no cache and go into none, and the answers are thrown away. */
export async function warmUpMarket(): Promise<void> {
  const shared = readMarketConfig({});
  if (shared instanceof Refusal) return;
  // Quotes are remembered under the configuration's object, so this one is a copy.
  const config = { ...shared };
  const atMs = sessionOf(TODAY).closesAtMs;
  const bars = Array.from({ length: 400 }, (_, index) => addDays(TODAY, index - 399))
    .filter((day) => config.calendar.isTradingDay(day))
    .map((date): Bar => ({ date, open: PRICE, high: PRICE, low: PRICE, close: PRICE, volume: 1 }));
  const priced = { unit: "ZAR", atMs, isEndOfDay: false } as const;
  const quote: Quote = { ...priced, notes: [], price: PRICE, day: bars.at(-1), previous: bars.at(-2) };
  const history: History = { ...priced, notes: [], bars, gaps: [], closedDays: [], dividends: [], splits: [] };
  const answerTo = ({ kind }: Question): Answer => ({
    ok: true,
    value: kind === "quote" ? quote : history,
    source: "yahoo",
    fetchedAtMs: atMs,
    freshUntilMs: 0,
  });
  const bindings = {
    MARKET_CACHE: { get: async () => new Map() },
    MARKET_FEED: { getByName: () => ({ answer: async (questions: Question[]) => questions.map(answerTo) }) },
  } as unknown as Bindings;
  for (const [name, input] of CALLS)
    await answerWith({ environment: "sandbox", bindings, config, clock: () => atMs }, name, input);
}
