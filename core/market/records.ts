import type { Denomination, Price, Unit } from "./prices.ts";

// What sources report, and what is kept of it once it has been checked. Dates are SAST days.

export interface ReportedBar {
  date: string;
  open?: Price;
  high?: Price;
  low?: Price;
  close?: Price;
  volume?: number;
}

export interface ReportedDividend {
  /** The ex-date. */
  date: string;
  amount?: Price;
}

export interface Split {
  date: string;
  newShares: number;
  oldShares: number;
}

export interface LatestPrice {
  price: Price;
  atMs: number;
}

/** What a source vouches for in a history. Whatever is absent is not known. */
interface Coverage {
  basis?: "split_adjusted" | "as_traded";
  /** The first day from which it listed each. */
  eventsFrom?: { dividends?: string; splits?: string };
}

/** One instrument's prices as a source gave them: converted, but not yet checked. */
export interface Chart extends Coverage {
  name?: string;
  denomination: Denomination;
  /** Absent where the source has only daily closes. */
  latest?: LatestPrice;
  yearHigh?: Price;
  listedOn?: string;
  bars: ReportedBar[];
  dividends: ReportedDividend[];
  splits: Split[];
  notes: string[];
}

export const BAR_FLAGS = ["provisional", "impossible_range", "repeats_previous", "no_trades", "has_gaps"] as const;
export type BarFlag = (typeof BAR_FLAGS)[number];

export interface Bar extends ReportedBar {
  close: Price;
  flags?: BarFlag[];
}

export const GAP_REASONS = ["missing", "no_close", "unit_in_doubt"] as const;
export type GapReason = (typeof GAP_REASONS)[number];

/** Trading days in a row that have no bar. */
export interface Gap {
  from: string;
  to: string;
  reason: GapReason;
}

export const DIVIDEND_FLAGS = ["amount_in_doubt", "possible_repeat"] as const;

export interface Dividend extends ReportedDividend {
  flags?: (typeof DIVIDEND_FLAGS)[number][];
}

interface Priced {
  name?: string;
  unit: Unit;
  /** The time of the latest price. */
  atMs: number;
  /** The source gave daily closes and nothing newer. */
  isEndOfDay: boolean;
  notes: string[];
}

export interface Quote extends Priced {
  price: Price;
  /** The bar of the price's day, and that of the trading day before. */
  day?: Bar;
  previous?: Bar;
}

export interface History extends Priced, Coverage {
  bars: Bar[];
  gaps: Gap[];
  /** Days on which the JSE was closed, yet the source had a bar. */
  closedDays: string[];
  dividends: Dividend[];
  splits: Split[];
}

export const INSTRUMENT_TYPES = ["share", "etf", "index", "other"] as const;

export interface Instrument {
  ticker: string;
  name?: string;
  type: (typeof INSTRUMENT_TYPES)[number];
}

export const RATE_UNITS = {
  policy_rate: "percent",
  prime_rate: "percent",
  zaronia: "percent",
  cpi_inflation: "percent",
  usd_zar: "ZAR per USD",
  gbp_zar: "ZAR per GBP",
  eur_zar: "ZAR per EUR",
};
export type RateName = keyof typeof RATE_UNITS;

export interface Rate {
  name: RateName;
  /** A decimal. */
  value: string;
  date: string;
}

export interface Announcement {
  id: string;
  headline: string;
  date: string;
  atMs?: number;
  pdfUrl?: string;
}
