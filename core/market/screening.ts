import { MINUTE_MS, sastDay } from "../values/calendar.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import { addDays, byDate, daysBetween, later } from "../values/days.ts";
import { dueSession } from "./freshness.ts";
import { unitOf } from "./prices.ts";
import type {
  Bar,
  BarFlag,
  Chart,
  Dividend,
  Gap,
  GapReason,
  History,
  LatestPrice,
  Quote,
  ReportedBar,
  ReportedDividend,
} from "./records.ts";
import { sessionOf, type TradingCalendar } from "./trading-calendar.ts";
import { findTrusted, jumpBetween } from "./unit-faults.ts";

// Every source's prices pass the same checks. What fails is withheld or flagged, never repaired.

const CLOCKS_DIFFER_BY_MS = 5 * MINUTE_MS;
const REPEAT_WINDOW_DAYS = 45;
// One dividend as a share of the price. A usual one that is a hundredfold out falls outside these.
const MIN_YIELD = 0.001;
const MAX_YIELD = 0.25;

interface Screened {
  bars: Bar[];
  withheld: Map<string, GapReason>;
  closedDays: string[];
  /** The source's latest price or, failing that, its last close. Undefined if there is none to trust. */
  latest?: LatestPrice;
}

export function toQuote(chart: Chart, calendar: TradingCalendar, nowMs: number): Quote | Refusal {
  const { bars, withheld, latest } = screen(chart, calendar, nowMs);
  if (!latest) return whyNoPrice(chart, withheld);
  if (isAhead(latest, nowMs)) return new Refusal("SOURCE_UNAVAILABLE", "Its price is dated in the future.");

  const date = sastDay(latest.atMs);
  const previousDay = calendar.sessionBefore(date).day;
  const previous = bars.find((bar) => bar.date === previousDay);
  const notes = [...chart.notes];
  if (!previous) notes.push(`There is no reliable close for ${previousDay}, so no change is given.`);
  if (!chart.latest) notes.push("This is a day's close, not a price from during the day.");
  const day = bars.find((bar) => bar.date === date);
  return {
    ...latest,
    name: chart.name,
    unit: unitOf(chart.denomination),
    isEndOfDay: !chart.latest,
    day,
    previous,
    notes,
  };
}

/** `from` is the first day that the source was asked for. */
export function toHistory(chart: Chart, from: string, calendar: TradingCalendar, nowMs: number): History | Refusal {
  const { bars, withheld, closedDays, latest } = screen(chart, calendar, nowMs);
  const last = bars.at(-1);
  if (!last) return whyNoPrice({ ...chart, latest: undefined }, withheld);

  const to = [dueSession(calendar, nowMs).day, last.date, ...withheld.keys()].reduce(later);
  return {
    name: chart.name,
    unit: unitOf(chart.denomination),
    atMs: (latest && !isAhead(latest, nowMs) ? latest : closeOf(last, nowMs)).atMs,
    isEndOfDay: !chart.latest,
    bars,
    gaps: findGaps(bars, withheld, { from: later(from, chart.listedOn ?? from), to }, calendar),
    closedDays,
    dividends: screenDividends(chart.dividends, bars),
    splits: chart.splits.toSorted(byDate),
    basis: chart.basis,
    eventsFrom: chart.eventsFrom,
    notes: chart.notes,
  };
}

function screen(chart: Chart, calendar: TradingCalendar, nowMs: number): Screened {
  const today = sastDay(nowMs);
  const priced = new Map<string, Bar>();
  const withheld = new Map<string, GapReason>();
  const closedDays = new Set<string>();
  for (const { close, ...bar } of chart.bars.filter(({ date }) => date <= today).toSorted(byDate)) {
    if (!calendar.isTradingDay(bar.date)) closedDays.add(bar.date);
    else if (close === undefined) withheld.set(bar.date, "no_close");
    // The live bar can come as a second row for its day. The later row wins.
    else priced.set(bar.date, { ...bar, close });
  }

  const trusted = findTrusted([...priced.values()], chart);
  for (const date of priced.keys()) withheld.set(date, "unit_in_doubt");
  for (const { date } of trusted.bars) withheld.delete(date);
  const cutShort = dayCutShort(chart, [...priced.keys()].at(-1));
  const bars = trusted.bars.map((bar, index) =>
    flagged(bar, trusted.bars[index - 1], chart, bar.date === today || bar.date === cutShort),
  );

  const last = bars.at(-1);
  const lastClose = last && last.date === [...priced.keys()].at(-1) ? closeOf(last, nowMs) : undefined;
  const latest = trusted.isLatestTrusted ? (chart.latest ?? lastClose) : undefined;
  return { bars, withheld, closedDays: [...closedDays], latest };
}

/** A source that stalls during a session goes on giving its last price as that day's close. */
function dayCutShort({ latest }: Chart, lastDay: string | undefined): string | undefined {
  if (!latest || sastDay(latest.atMs) !== lastDay) return undefined;
  return latest.atMs < sessionOf(lastDay).closesAtMs ? lastDay : undefined;
}

function isAhead({ atMs }: LatestPrice, nowMs: number): boolean {
  return atMs > nowMs + CLOCKS_DIFFER_BY_MS;
}

function closeOf(bar: Bar, nowMs: number): LatestPrice {
  return { price: bar.close, atMs: Math.min(sessionOf(bar.date).closesAtMs, nowMs) };
}

function whyNoPrice(chart: Chart, withheld: Screened["withheld"]): Refusal {
  return chart.latest || [...withheld.values()].includes("unit_in_doubt")
    ? new Refusal("PRICE_IN_DOUBT", "Its prices jump about a hundredfold, as if some were in rands and some in cents.")
    : new Refusal("NO_DATA", ["It has no price for this instrument.", ...chart.notes].join(" "));
}

function flagged(bar: Bar, previous: Bar | undefined, chart: Chart, isProvisional: boolean): Bar {
  const hasNoTrades = bar.volume === 0 && chart.denomination !== "points";
  const isImpossible = hasImpossibleRange(bar);
  const flags: BarFlag[] = [];
  if (isProvisional) flags.push("provisional");
  if (isImpossible) flags.push("impossible_range");
  if (previous && repeats(bar, previous, hasNoTrades)) flags.push("repeats_previous");
  if (hasNoTrades) flags.push("no_trades");
  if (flags.length === 0) return bar;
  return isImpossible ? { date: bar.date, close: bar.close, volume: bar.volume, flags } : { ...bar, flags };
}

function hasImpossibleRange({ open, high, low, close }: ReportedBar): boolean {
  const prices = [open, high, low, close].filter((price) => price !== undefined);
  const [lowest, highest] = [Math.min(...prices), Math.max(...prices)];
  return (low ?? lowest) !== lowest || (high ?? highest) !== highest || jumpBetween(lowest, highest) !== 0;
}

/** An unchanged close is common. It is suspect when nothing else shows a new day's trading. */
function repeats(bar: Bar, previous: Bar, hasNoTrades: boolean): boolean {
  const hasSameRange = bar.open === previous.open && bar.high === previous.high && bar.low === previous.low;
  const hasSameVolume = Boolean(bar.volume) && bar.volume === previous.volume;
  return bar.close === previous.close && (hasNoTrades || hasSameRange || hasSameVolume);
}

function findGaps(
  bars: Bar[],
  withheld: Screened["withheld"],
  { from, to }: { from: string; to: string },
  calendar: TradingCalendar,
): Gap[] {
  const present = new Set(bars.map(({ date }) => date));
  const gaps: Gap[] = [];
  let open: Gap | undefined;
  for (let day = from; day <= to; day = addDays(day, 1)) {
    if (present.has(day)) open = undefined;
    else if (calendar.isTradingDay(day)) {
      const reason = withheld.get(day) ?? "missing";
      if (open?.reason === reason) open.to = day;
      else gaps.push((open = { from: day, to: day, reason }));
    }
  }
  return gaps;
}

function screenDividends(reported: ReportedDividend[], bars: Bar[]): Dividend[] {
  return reported.toSorted(byDate).map((dividend) => {
    const { date, amount } = dividend;
    const close = (bars.findLast((bar) => bar.date < date) ?? bars[0])?.close;
    const isPlausible = amount && close && amount >= close * MIN_YIELD && amount <= close * MAX_YIELD;
    if (!isPlausible) return { date, flags: ["amount_in_doubt"] };
    const isRepeat = reported.some(
      (other) =>
        other !== dividend && other.amount === amount && Math.abs(daysBetween(other.date, date)) <= REPEAT_WINDOW_DAYS,
    );
    return isRepeat ? { date, amount, flags: ["possible_repeat"] } : dividend;
  });
}
