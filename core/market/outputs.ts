import * as z from "zod";
import { errorText, freeText, plain } from "../privacy/fields.ts";
import { BAR_FLAGS, DIVIDEND_FLAGS, GAP_REASONS, INSTRUMENT_TYPES } from "./records.ts";
import { PHASES } from "./trading-calendar.ts";

// A figure's name ends in its unit: `_zar` for a share or ETF, `_points` for an index.

const sourceAndAge = { source: plain, as_of: plain, stale: z.boolean() };
const origin = { ...sourceAndAge, notes: z.array(plain).optional() };
const unit = z.enum(["ZAR", "points"]);
const figure = plain.optional();

export const barOutput = z.object({
  date: plain,
  open_zar: figure,
  high_zar: figure,
  low_zar: figure,
  close_zar: figure,
  open_points: figure,
  high_points: figure,
  low_points: figure,
  close_points: figure,
  volume: z.number().optional(),
  flags: z.array(z.enum(BAR_FLAGS)).optional(),
});

export const quoteOutput = z.object({
  ticker: plain,
  name: freeText.optional(),
  unit,
  price_zar: figure,
  level_points: figure,
  change: z
    .object({
      since: plain,
      previous_close_zar: figure,
      previous_close_points: figure,
      amount_zar: figure,
      amount_points: figure,
      percent: plain,
    })
    .optional(),
  day: barOutput.optional(),
  ...origin,
  fetched_at: plain,
});

export const historyOutput = z.object({
  ticker: plain,
  unit,
  items: z.array(barOutput),
  gaps: z.array(z.object({ from: plain, to: plain, reason: z.enum(GAP_REASONS) })),
  dividends: z.array(
    z.object({ ex_date: plain, amount_zar: figure, flags: z.array(z.enum(DIVIDEND_FLAGS)).optional() }),
  ),
  splits: z.array(z.object({ date: plain, new_shares: z.number(), old_shares: z.number() })),
  next_cursor: plain.nullable(),
  ...origin,
});

const compared = z.object({
  ticker: plain,
  name: freeText.optional(),
  unit,
  start_zar: figure,
  end_zar: figure,
  start_points: figure,
  end_points: figure,
  price_return_percent: figure,
  /** For one share, over the period. */
  dividends_zar: figure,
  total_return_percent: figure,
  /** For one share, over the 365 days to today. */
  trailing_dividends_zar: figure,
  dividend_yield_percent: figure,
  missing: z
    .array(z.object({ figure: z.enum(["return", "total_return", "dividend_yield"]), reason: plain }))
    .optional(),
  ...sourceAndAge,
});

export const comparisonOutput = z.object({
  /** The trading days whose prices are compared. */
  from: plain,
  to: plain,
  complete: z.boolean(),
  items: z.array(compared),
  index: compared.optional(),
  unavailable: z.array(z.object({ ticker: freeText, code: plain, message: errorText })),
  ...origin,
});

const gain = { cost_zar: figure, gain_zar: figure, gain_percent: figure };

export const portfolioOutput = z.object({
  unit,
  /** The trading day whose closes were used, for a date in the past. */
  date: plain.optional(),
  /** Of the holdings in `items`. It is the whole portfolio's only if `complete`. */
  total_zar: plain,
  ...gain,
  complete: z.boolean(),
  items: z.array(
    z.object({
      ticker: plain,
      name: freeText.optional(),
      quantity: plain,
      price_zar: plain,
      value_zar: plain,
      ...gain,
      ...sourceAndAge,
    }),
  ),
  unpriced: z.array(z.object({ ticker: freeText, quantity: plain, code: plain, message: errorText })),
  ...origin,
});

export const searchOutput = z.object({
  items: z.array(z.object({ ticker: plain, name: freeText.optional(), type: z.enum(INSTRUMENT_TYPES) })),
  ...origin,
});

export const sensOutput = z.object({
  items: z.array(
    z.object({ date: plain, published_at: plain.optional(), untrusted_headline: freeText, pdf_url: plain.optional() }),
  ),
  next_cursor: plain.nullable(),
  ...origin,
});

const session = { date: plain, opens_at: plain, closes_at: plain, half_day: z.enum(["expected"]).optional() };

export const statusOutput = z.object({
  is_open: z.boolean(),
  phase: z.enum(PHASES),
  day: z.object(session).partial().extend({ date: plain, is_trading_day: z.boolean(), closed_for: plain.optional() }),
  next_session: z.object(session),
  holidays_ahead: z.array(z.object({ date: plain, name: plain })),
  source: plain,
  as_of: plain,
});

export const ratesOutput = z.object({
  items: z.array(z.object({ name: plain, value: plain, unit: plain, as_of: plain, stale: z.boolean() })),
  ...origin,
});
