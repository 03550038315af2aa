import type * as z from "zod";
import type { barOutput } from "../../core/market/outputs.ts";
import { type Price, priceText, type Unit } from "../../core/market/prices.ts";
import type { Found } from "../../core/market/questions.ts";
import type { Bar } from "../../core/market/records.ts";
import { tickerProblem } from "../../core/market/tickers.ts";
import { isoTime, sastTime } from "../../core/values/calendar.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";

export interface Origin {
  source: string;
  as_of: string;
  stale: boolean;
  notes?: string[];
}

/** Where an answer came from, how old it is, and what to know before using it. */
export function originOf(
  { source, fetchedAtMs, refreshProblem }: Found<unknown>,
  {
    asOf = isoTime(fetchedAtMs),
    isBehind = false,
    notes = [],
  }: { asOf?: string; isBehind?: boolean; notes?: string[] } = {},
): Origin {
  const all = [...notes];
  if (source === "mock") all.unshift("Mock data: every figure is invented.");
  if (refreshProblem) all.push(`Fetched at ${sastTime(fetchedAtMs)} and not refreshed since. ${refreshProblem}`);
  else if (isBehind) all.push("The source is late, or has had nothing newer to report.");
  return {
    source,
    as_of: asOf,
    stale: isBehind || refreshProblem !== undefined,
    notes: all.length > 0 ? all : undefined,
  };
}

/** Of an answer about several instruments: as old as its oldest, with each note once, after the tickers that it is about. */
export function jointOrigin(items: (Origin & { ticker: string })[], ownNotes: string[]): Origin {
  const noted = items.flatMap(({ ticker, notes = [] }) => notes.map((note) => ({ ticker, note })));
  const grouped = Array.from(
    Map.groupBy(noted, ({ note }) => note),
    ([note, about]) => `${[...new Set(about.map(({ ticker }) => ticker))].join(", ")}: ${note}`,
  );
  const notes = [...ownNotes, ...grouped];
  return {
    source: [...new Set(items.map((item) => item.source))].join(", "),
    as_of: items.map((item) => item.as_of).reduce((oldest, each) => (each < oldest ? each : oldest)),
    stale: items.some((item) => item.stale),
    notes: notes.length > 0 ? notes : undefined,
  };
}

export function notACode(written: string): Refusal {
  return new Refusal("INSTRUMENT_NOT_FOUND", `The ticker ${tickerProblem(written)}.`);
}

/** The first ticker's refusal, naming them all. */
export function noneAvailable(refusals: [ticker: string, refusal: Refusal][], upshot: string): Refusal {
  const { code, message, details } = refusals[0]?.[1] ?? new Refusal("NO_DATA");
  return new Refusal(code, `${message} ${upshot}: ${refusals.map(([ticker]) => ticker).join(", ")}.`, details);
}

/** Each price under its name and unit, such as `price_zar`. */
export function inUnit(unit: Unit, prices: Record<string, Price | undefined>): Record<string, string> {
  const named: Record<string, string> = {};
  for (const [name, price] of Object.entries(prices)) {
    if (price !== undefined) named[`${name}_${unit.toLowerCase()}`] = priceText(price);
  }
  return named;
}

export function showBar({ date, open, high, low, close, volume, flags }: Bar, unit: Unit): z.output<typeof barOutput> {
  // Not `inUnit`: making the names anew for each of a year's bars is slow.
  const [opened, highest, lowest, closed] = [open, high, low, close].map((price) =>
    price === undefined ? undefined : priceText(price),
  );
  return unit === "points"
    ? { date, open_points: opened, high_points: highest, low_points: lowest, close_points: closed, flags }
    : { date, open_zar: opened, high_zar: highest, low_zar: lowest, close_zar: closed, volume, flags };
}
