import * as z from "zod";
import { visibleText } from "../values/text.ts";
import { fromJsonText, limitAmount, text } from "../vocabulary/inputs.ts";
import { INTERVALS } from "./intervals.ts";
import { jseCode, tickerProblem } from "./tickers.ts";

export const MAX_HOLDINGS = 50;
export const MAX_COMPARED = 10;

const writtenTicker = text(60);

export const ticker = writtenTicker.transform((written, context) => {
  const code = jseCode(written);
  if (code === undefined) context.addIssue({ code: "custom", message: tickerProblem(written) });
  return code ?? z.NEVER;
});

const INTERVAL_SPELLINGS = {
  day: /^1? ?(?:d|day|daily)$/i,
  week: /^1? ?(?:wk?|week(?:ly)?)$/i,
  month: /^1? ?(?:mo|month(?:ly)?)$/i,
};

/** Not `1m`, which elsewhere means a minute. */
export const interval = z.preprocess(
  (value) =>
    INTERVALS.find((name) => typeof value === "string" && INTERVAL_SPELLINGS[name].test(value.trim())) ?? value,
  z.enum(INTERVALS, `must be one of: ${INTERVALS.join(", ")}`),
);

const GROUPED_BY_SPACES = /^\d{1,3}(?: \d{3})+(?:[.,]\d+)?$/;
const GROUPED_BY_COMMAS = /^[1-9]\d{0,2}(?:(?:,\d{3}){2,}|(?:,\d{3})+\.\d+)$/;

/** A decimal, since brokers sell fractions of a share. */
const quantity = z.preprocess((value, context) => {
  if (typeof value !== "string" && typeof value !== "number") return value;
  const written = visibleText(String(value));
  if (/^[1-9]\d{0,2},\d{3}$/.test(written)) {
    context.addIssue({
      code: "custom",
      message: 'is ambiguous: the comma could mark thousands or decimals. Write "1000" or "1.5"',
    });
    return z.NEVER;
  }
  const unspaced = GROUPED_BY_SPACES.test(written) ? written.replaceAll(" ", "") : written;
  const decimal = unspaced.replaceAll(",", GROUPED_BY_COMMAS.test(written) ? "" : ".");
  const parts = /^(?=\.?\d)(\d{0,12})(?:\.(\d{1,8}?)0*)?$/.exec(decimal);
  if (parts) return `${Number(parts[1])}.${parts[2] ?? ""}`.replace(/\.0?$/, "");
  context.addIssue({
    code: "custom",
    message: "must be a number of shares, zero or more, with at most 12 digits and 8 decimals",
  });
  return z.NEVER;
}, z.string());

/** Several clients send null or a blank for what they mean to leave out. */
const cost = z.preprocess((value) => (value === null || value === "" ? undefined : value), limitAmount.optional());

const HOW_MANY_TICKERS = `must have from 1 to ${MAX_COMPARED} codes`;

/** A list, or codes between commas. As with holdings, one that is no JSE code is named in the answer. */
export const tickers = z.preprocess(
  (value) => {
    const given = fromJsonText(value);
    return typeof given === "string" ? given.split(",").filter((each) => each.trim() !== "") : given;
  },
  z.array(writtenTicker).min(1, HOW_MANY_TICKERS).max(MAX_COMPARED, HOW_MANY_TICKERS),
);

const HOW_MANY_HOLDINGS = `must have from 1 to ${MAX_HOLDINGS} entries`;

/** A ticker that is no JSE code is not refused here: it is named among the holdings that have no price. */
export const holdings = z.preprocess(
  fromJsonText,
  z
    .array(z.strictObject({ ticker: writtenTicker, quantity, cost_zar: cost.optional() }))
    .min(1, HOW_MANY_HOLDINGS)
    .max(MAX_HOLDINGS, HOW_MANY_HOLDINGS),
);
