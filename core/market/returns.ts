import { addDays, daysBetween, earlier, later } from "../values/days.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import { isFinalClose } from "./freshness.ts";
import type { Price } from "./prices.ts";
import type { Found } from "./questions.ts";
import type { Bar, History } from "./records.ts";

// Figures worked out from screened history. Each is exact, or is refused with the reason. None uses a neighbouring day.

// A source that lacks the prices of a longer stretch than this may lack its dividends too.
const MAX_GAP_DAYS = 7;
const ONE_CENT: Price = 100;

/** A day's bar. One that was fetched while it could still move stands only for `latestDay`. */
export function barOn(found: Found<History>, day: string, latestDay?: string): Bar | Refusal {
  const { value } = found;
  const bar = value.bars.find(({ date }) => date === day);
  if (bar && (day === latestDay || isFinalClose(found, bar))) return bar;
  const isInDoubt = value.gaps.some(({ from, to, reason }) => reason === "unit_in_doubt" && from <= day && day <= to);
  return isInDoubt
    ? new Refusal("PRICE_IN_DOUBT", `Its close for ${day} seems to be in the wrong unit.`)
    : new Refusal("NO_DATA", `The source has no close for ${day}.`);
}

/** What to know about a close before relying on it. */
export function doubtsAbout({ date, flags = [] }: Bar): string[] {
  if (flags.includes("no_trades")) return [`It did not trade on ${date}.`];
  return flags.includes("repeats_previous") ? [`Its prices for ${date} repeat those of the day before.`] : [];
}

/** Why that day's close may not be what a share then traded at, if so. */
export function refuseRestated({ basis, splits, bars, unit }: History, day: string): Refusal | undefined {
  if (basis === "as_traded") return undefined;
  const split = splits.find(({ date }) => date > day);
  // Not every unbundling is listed as a split. But the JSE trades in whole cents, and a restated price has fractions.
  const { open, high, low, close } = bars.find(({ date }) => date === day) ?? {};
  if (!split && (unit !== "ZAR" || [open, high, low, close].every((price = 0) => price % ONE_CENT === 0)))
    return undefined;
  const cause = split ? `a split on ${split.date}` : "a later unbundling or the like";
  return new Refusal("NO_DATA", `The source has restated its close for ${day}, for ${cause}.`);
}

/** Why a share after the one day may not be the same thing as a share on the other, if so. */
export function refuseAcrossSplit(
  { unit, basis, splits, eventsFrom }: History,
  after: string,
  to: string,
): Refusal | undefined {
  if (unit === "points" || basis === "split_adjusted") return undefined;
  if (!reaches(eventsFrom?.splits, after)) return new Refusal("NO_DATA", "The source did not give its splits.");
  const split = splits.find(({ date }) => date > after && date <= to);
  return split && new Refusal("NO_DATA", `It split on ${split.date}, and the source does not adjust for that.`);
}

/** The dividends of one share that was bought on the first day, and still held on the last. */
export function dividendsBetween(history: History, after: string, to: string): Price | Refusal {
  const first = addDays(after, 1);
  if (!reaches(history.eventsFrom?.dividends, after)) {
    return new Refusal("NO_DATA", `The source did not give its dividends from ${first}.`);
  }
  const gap = history.gaps.find(
    (each) => each.reason === "missing" && daysBetween(later(each.from, first), earlier(each.to, to)) >= MAX_GAP_DAYS,
  );
  if (gap)
    return new Refusal("NO_DATA", `The source has nothing from ${later(gap.from, first)} to ${earlier(gap.to, to)}.`);

  const paid = history.dividends.filter(({ date }) => date > after && date <= to);
  const flagged = paid.find(({ amount, flags }) => amount === undefined || flags);
  if (flagged) {
    const doubt = flagged.amount === undefined ? "has an amount that is in doubt" : "may be listed twice";
    return new Refusal("NO_DATA", `The dividend of ${flagged.date} ${doubt}.`);
  }
  return refuseAcrossSplit(history, after, to) ?? paid.reduce((sum, { amount = 0 }) => sum + amount, 0);
}

function reaches(firstDay: string | undefined, after: string): boolean {
  return firstDay !== undefined && firstDay <= addDays(after, 1);
}
