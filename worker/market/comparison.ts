import type { InputOf, OutputOf } from "../../core/contract/tools/catalog.ts";
import { dueSession, isBehindMarket, isFinalClose } from "../../core/market/freshness.ts";
import { percentChangeText, percentText, type Price, priceText } from "../../core/market/prices.ts";
import type { Found } from "../../core/market/questions.ts";
import type { History } from "../../core/market/records.ts";
import { barOn, dividendsBetween, doubtsAbout, refuseAcrossSplit } from "../../core/market/returns.ts";
import { jseCode } from "../../core/market/tickers.ts";
import { sastDay } from "../../core/values/calendar.ts";
import { addDays, earlier } from "../../core/values/days.ts";
import { FIRST_CALENDAR_DAY } from "../../core/values/holidays.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Market } from "./cache.ts";
import { historiesOn, timeOfBar } from "./history.ts";
import { inUnit, jointOrigin, noneAvailable, notACode, type Origin, originOf } from "./presentation.ts";

type Comparison = OutputOf<"compare_shares">;
type Row = Comparison["items"][number] & Origin;

interface Period {
  from: string;
  to: string;
  today: string;
}

const YEAR_DAYS = 365;
const BASIS =
  "Total return adds dividends before tax, and does not reinvest them. An index leaves out dividends, so compare it with the return without them.";

export async function compareShares(market: Market, input: InputOf<"compare_shares">): Promise<Comparison | Refusal> {
  const { calendar } = market.config;
  const today = sastDay(market.clock());
  const yearAgo = addDays(today, -YEAR_DAYS);
  const latest = calendar.latestSession(market.clock()).day;
  // By default just inside the year, which is as far as EODHD's free plan reaches.
  const { day: from } = input.from ? calendar.sessionBefore(addDays(input.from, 1)) : calendar.sessionAfter(yearAgo);
  if (from < FIRST_CALENDAR_DAY || from >= latest) {
    const message = `from must be after the first trading day of 1995, and before ${latest}.`;
    return new Refusal("INVALID_ARGUMENT", message, { field: "from" });
  }

  const previous = calendar.sessionBefore(latest).day;
  const ends = [latest, previous, calendar.sessionBefore(previous).day].filter((day) => day > from);
  const tickers = [...new Set(input.tickers.map((written) => jseCode(written) ?? written))];
  const codes = [...tickers.flatMap((ticker) => jseCode(ticker) ?? []), input.index];
  const histories = await historiesOn(market, codes, earlier(from, yearAgo), [from, ...ends]);
  const period = { from, to: commonEnd([...histories.values()], ends, latest), today };

  const unavailable = new Map<string, Refusal>();
  function rowsOf(ticker: string): Row[] {
    const found = histories.get(ticker) ?? notACode(ticker);
    const row = found instanceof Refusal ? found : toRow(market, ticker, found, period);
    if (!(row instanceof Refusal)) return [row];
    unavailable.set(ticker, row);
    return [];
  }
  const items = tickers.flatMap(rowsOf);
  if (items.length === 0) return noneAvailable([...unavailable], "Nothing could be compared");
  const [index] = rowsOf(input.index);
  const rows = index ? [...items, index] : items;
  return {
    from,
    to: period.to,
    complete: unavailable.size === 0 && rows.every(({ missing }) => !missing),
    items,
    index,
    unavailable: Array.from(unavailable, ([ticker, { code, message }]) => ({ ticker, code, message })),
    ...jointOrigin(rows, [BASIS]),
  };
}

/** Returns that end on different days cannot be compared, so all end on the latest day that the most have a price for. */
function commonEnd(histories: (Found<History> | Refusal)[], ends: string[], latest: string): string {
  const counts = ends.map(
    (day) =>
      histories.filter((found) => !(found instanceof Refusal || barOn(found, day, latest) instanceof Refusal)).length,
  );
  return ends[counts.indexOf(Math.max(...counts))] ?? latest;
}

function toRow(
  { config, clock }: Market,
  ticker: string,
  found: Found<History>,
  { from, to, today }: Period,
): Row | Refusal {
  const history = found.value;
  const end = barOn(found, to, config.calendar.latestSession(clock()).day);
  if (end instanceof Refusal) return end;

  const missing: NonNullable<Row["missing"]> = [];
  function known<Value>(figure: (typeof missing)[number]["figure"], value: Value | Refusal): Value | undefined {
    if (!(value instanceof Refusal)) return value;
    missing.push({ figure, reason: value.message });
    return undefined;
  }
  const start = known("return", refuseAcrossSplit(history, from, to) ?? barOn(found, from));
  const isShare = history.unit === "ZAR";
  const paid = isShare && start ? known("total_return", dividendsBetween(history, from, to)) : undefined;
  const trailing = isShare
    ? known("dividend_yield", dividendsBetween(history, addDays(today, -YEAR_DAYS), today))
    : undefined;

  const notes = [...history.notes, ...(start ? doubtsAbout(start) : []), ...doubtsAbout(end)];
  if (!isFinalClose(found, end)) notes.push(`The price for ${to} is not yet a final close.`);
  const isBehind =
    (history.bars.at(-1)?.date ?? to) < dueSession(config.calendar, clock()).day ||
    isBehindMarket(config.calendar, history.atMs, clock());
  return {
    ticker,
    name: history.name,
    unit: history.unit,
    ...inUnit(history.unit, { start: start?.close, end: end.close }),
    price_return_percent: start && percentChangeText(start.close, end.close),
    dividends_zar: ifKnown(paid, priceText),
    total_return_percent: start && ifKnown(paid, (sum) => percentChangeText(start.close, end.close + sum)),
    trailing_dividends_zar: ifKnown(trailing, priceText),
    dividend_yield_percent: ifKnown(trailing, (sum) => percentText(sum, end.close)),
    missing: missing.length > 0 ? missing : undefined,
    ...originOf(found, { asOf: timeOfBar(found, to), isBehind, notes }),
  };
}

function ifKnown(sum: Price | undefined, show: (sum: Price) => string): string | undefined {
  return sum === undefined ? undefined : show(sum);
}
