import type { InputOf, OutputOf } from "../../core/contract/tools/catalog.ts";
import { addDays, earlier, later } from "../../core/values/days.ts";
import { type Days, gapsWithin, within } from "../../core/market/excerpts.ts";
import { dueSession, isBehindMarket } from "../../core/market/freshness.ts";
import { FIRST_CALENDAR_DAY } from "../../core/values/holidays.ts";
import { type Interval, periodStart } from "../../core/market/intervals.ts";
import { priceText } from "../../core/market/prices.ts";
import type { Found } from "../../core/market/questions.ts";
import type { Bar, Gap, History } from "../../core/market/records.ts";
import { sessionOf } from "../../core/market/trading-calendar.ts";
import { isoTime, sastDay } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { lookUpHistories, type Market, type Outcome } from "./cache.ts";
import { originOf, showBar } from "./presentation.ts";

type Page = Omit<OutputOf<"get_historical">, "ticker">;

// Gemini CLI cuts a result at 40,000 characters.
const MAX_RESULT_CHARACTERS = 36_000;
const DEFAULT_DAYS: Record<Interval, number> = { day: 92, week: 366, month: 5 * 366 };
const MAX_LISTED_DAYS = 10;

export async function getHistorical(
  market: Market,
  input: InputOf<"get_historical">,
): Promise<OutputOf<"get_historical"> | Refusal> {
  const { ticker, interval, limit, cursor } = input;
  const { calendar } = market.config;
  const today = sastDay(market.clock());
  const to = earlier(input.to ?? today, today);
  const start = input.from ?? periodStart(addDays(later(to, FIRST_CALENDAR_DAY), -DEFAULT_DAYS[interval]), interval);
  const asked = { from: later(later(start, cursor ?? start), FIRST_CALENDAR_DAY), to };
  if (asked.from > to) return new Refusal("NO_DATA", `There are prices only from ${FIRST_CALENDAR_DAY} to ${today}.`);

  // One more than a page, to know where the next begins.
  const excerpt = { of: "periods", interval, most: limit + 1, ...asked } as const;
  const histories = await lookUpHistories(market, [ticker], spanStart(start, today), excerpt);
  const found = histories.get(ticker) ?? new Refusal("INTERNAL_ERROR");
  if (found instanceof Refusal) return found;
  const bars = within(found.value.bars, asked);
  if (bars.length === 0) return whyEmpty(found, asked, gapsWithin(found.value.gaps, asked, calendar));

  for (let count = limit; ; count = Math.floor(count * 0.8)) {
    const next = bars[count];
    const cut = next && periodStart(next.date, interval);
    const days = { from: asked.from, to: cut ? addDays(cut, -1) : to };
    const page = { ticker, ...pageOf(market, found, bars.slice(0, count), days), next_cursor: cut ?? null };
    if (count === 1 || JSON.stringify(page).length <= MAX_RESULT_CHARACTERS) return page;
  }
}

/** By ticker, its history since `from`, with the bars of only those days and the last. */
export async function historiesOn(
  market: Market,
  tickers: string[],
  from: string,
  days: string[],
): Promise<Map<string, Outcome<"history">>> {
  return lookUpHistories(market, tickers, spanStart(from, sastDay(market.clock())), { of: "days", days });
}

export function timeOfBar({ value, fetchedAtMs }: Found<History>, day: string): string {
  return isoTime(sastDay(value.atMs) === day ? value.atMs : Math.min(sessionOf(day).closesAtMs, fetchedAtMs));
}

/**
 * A source is asked for one of a few long spans that end today. Every window within one then
 * shares a cached answer, and even a single day is checked against its neighbours.
 */
function spanStart(from: string, today: string): string {
  const year = Number(today.slice(0, 4));
  const starts = [1, 5, 10].map((years) => `${year - years - 1}-12-01`);
  return starts.find((start) => addDays(start, 14) <= from) ?? FIRST_CALENDAR_DAY;
}

function pageOf({ config, clock }: Market, found: Found<History>, bars: Bar[], days: Days): Omit<Page, "next_cursor"> {
  const history = found.value;
  const lastDay = bars.at(-1)?.date ?? days.to;
  const dueDay = dueSession(config.calendar, clock()).day;
  const closedDays = history.closedDays.filter((date) => date >= days.from && date <= days.to);
  const notes = [...history.notes];
  if (closedDays.length > 0) {
    const more = closedDays.length > MAX_LISTED_DAYS ? " and more" : "";
    notes.push(
      `Bars on days when the JSE was closed were dropped: ${closedDays.slice(0, MAX_LISTED_DAYS).join(", ")}${more}.`,
    );
  }
  return {
    unit: history.unit,
    items: bars.map((bar) => showBar(bar, history.unit)),
    gaps: gapsWithin(history.gaps, days, config.calendar),
    dividends: within(history.dividends, days).map(({ date, amount, flags }) => ({
      ex_date: date,
      amount_zar: amount === undefined || history.unit !== "ZAR" ? undefined : priceText(amount),
      flags,
    })),
    splits: within(history.splits, days).map(({ date, newShares, oldShares }) => ({
      date,
      new_shares: newShares,
      old_shares: oldShares,
    })),
    ...originOf(found, {
      asOf: timeOfBar(found, lastDay),
      isBehind: days.to >= dueDay && (lastDay < dueDay || isBehindMarket(config.calendar, history.atMs, clock())),
      notes,
    }),
  };
}

function whyEmpty({ source, value }: Found<History>, { from, to }: Days, gaps: Gap[]): Refusal {
  if (gaps.some(({ reason }) => reason === "unit_in_doubt")) {
    return new Refusal(
      "PRICE_IN_DOUBT",
      `Source ${source}: its prices from ${from} to ${to} seem to be in the wrong unit.`,
    );
  }
  const reach = `Its bars run from ${value.bars[0]?.date} to ${value.bars.at(-1)?.date}.`;
  return new Refusal("NO_DATA", `Source ${source}: it has no bar from ${from} to ${to}. ${reach}`);
}
