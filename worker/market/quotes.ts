import type { InputOf, OutputOf } from "../../core/contract/tools/catalog.ts";
import { isBehindMarket } from "../../core/market/freshness.ts";
import { percentChangeText } from "../../core/market/prices.ts";
import type { Found } from "../../core/market/questions.ts";
import type { Quote } from "../../core/market/records.ts";
import { isoTime } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { lookUp, type Market } from "./cache.ts";
import { inUnit, type Origin, originOf, showBar } from "./presentation.ts";

export async function getQuote(
  market: Market,
  { ticker }: InputOf<"get_quote">,
): Promise<OutputOf<"get_quote"> | Refusal> {
  const found = await lookUp(market, { kind: "quote", ticker });
  if (found instanceof Refusal) return found;
  const { name, unit, price, day, previous } = found.value;
  return {
    ticker,
    name,
    unit,
    ...inUnit(unit, unit === "points" ? { level: price } : { price }),
    change: previous && {
      since: previous.date,
      ...inUnit(unit, { previous_close: previous.close, amount: price - previous.close }),
      percent: percentChangeText(previous.close, price),
    },
    day: day && showBar(day, unit),
    ...quoteOrigin(market, found),
    fetched_at: isoTime(found.fetchedAtMs),
  };
}

export function quoteOrigin({ config, clock }: Market, found: Found<Quote>): Origin {
  const { atMs, notes } = found.value;
  return originOf(found, { asOf: isoTime(atMs), isBehind: isBehindMarket(config.calendar, atMs, clock()), notes });
}
