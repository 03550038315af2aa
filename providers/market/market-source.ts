import * as z from "zod";
import type { Announcement, Chart, Instrument, Rate } from "../../core/market/records.ts";
import type { SourceName } from "../../core/market/settings.ts";
import { SECOND_MS } from "../../core/values/calendar.ts";
import { visibleStart } from "../../core/values/text.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Reply } from "../http/exchange.ts";

/**
 * A provider of market data. It converts units and nothing more: the checks are the same for all.
 * A refusal's message calls the source "it", and never quotes a reply or a URL, which can hold a key.
 */
export interface MarketSource {
  name: SourceName;
  /** The latest price, with about a month of bars to check it against. */
  quote?(ticker: string): Promise<Chart | Refusal>;
  /** Daily bars, dividends and splits from that day until now. */
  history?(ticker: string, from: string): Promise<Chart | Refusal>;
  search?(query: string): Promise<Instrument[] | Refusal>;
  rates?(): Promise<Rate[] | Refusal>;
  announcements?(asked: { ticker?: string; from: string; to: string }): Promise<Announcement[] | Refusal>;
}

/** How a source may be called. */
export interface SourceLimits {
  callsPerMinute: number;
  /** By the UTC day. */
  callsPerDay: number;
  timeoutMs: number;
  /** The variable that holds its key, if it has one. */
  keyVariable?: string;
  /** A status of its own by which it blocks a caller, for an unstated time. */
  blockStatus?: number;
  /** What the owner can do if it keeps refusing. */
  adviceIfBlocked?: string;
}

/** A GET of a path at the source's origin or, with a body, a POST of that as JSON. It keeps to the source's limits. */
export type Send = (path: string, body?: object) => Promise<Reply | Refusal>;

/** The body of a 200 that has the expected shape. Nothing else is taken for data. */
export function bodyOf<Schema extends z.ZodType>(reply: Reply | Refusal, schema: Schema): z.output<Schema> | Refusal {
  if (reply instanceof Refusal) return reply;
  if (reply.status !== 200) return new Refusal("SOURCE_UNAVAILABLE", `It answered HTTP ${reply.status}.`);
  const parsed = schema.safeParse(reply.json);
  return parsed.success ? parsed.data : unreadable();
}

export function unreadable(): Refusal {
  return new Refusal("SOURCE_UNAVAILABLE", "Its answer was not in the expected form.");
}

export function unknownInstrument(ticker: string): Refusal {
  return new Refusal("INSTRUMENT_NOT_FOUND", `It knows no JSE instrument ${ticker}.`);
}

/** A list in which a row of another shape is passed over. */
export function rowsOf<Row extends z.ZodType>(row: Row): z.ZodType<z.output<Row>[]> {
  return z.array(z.unknown()).transform((rows) => rows.flatMap((each) => row.safeParse(each).data ?? []));
}

/** A field that is left out when it is null, "NA" or otherwise not as expected. */
export function ifValid<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

/** Other people's text, as one line of bounded length. */
export function outsideText(maxLength: number): z.ZodType<string> {
  return z.string().transform((text) => visibleStart(text).slice(0, maxLength).toWellFormed());
}

export const instrumentName = ifValid(outsideText(80));
export const shareCount = ifValid(z.number().nonnegative());

const YEAR_2200_SECONDS = 7_258_118_400;
export const unixSecondsAsMs = z
  .number()
  .positive()
  .max(YEAR_2200_SECONDS)
  .transform((seconds) => seconds * SECOND_MS);
