import * as z from "zod";
import { DAY_MS, isoTime, type Period } from "../../../core/values/calendar.ts";
import type { Connection, Reply } from "../../http/exchange.ts";
import type { Read, Sent } from "../contract/rail.ts";
import { RestClient } from "../shared/rest-client.ts";
import type { PaystackConfig } from "./config.ts";

export const PAGE_SIZE = 100;

type Query = Record<string, string | number>;

export interface Page<Row> {
  /** Undefined where one could not be read. */
  rows: (Row | undefined)[];
  next?: number;
}

const errorText = z
  .object({ message: z.string(), code: z.string().nullish() })
  .transform(({ message, code }) => (code ? `${message} (${code})` : message));

/** Paystack tells of some missing records with HTTP 400. */
function meansAbsent({ status, json }: Reply): boolean {
  return status === 400 && /\bnot found\b/i.test(errorText.safeParse(json).data ?? "");
}

function dataOf<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z
    .object({ status: z.literal(true), data: z.unknown().optional() })
    .transform(({ data }): unknown => data)
    .pipe(schema);
}

/** A day wider at each end, since some of its filters go by the day, in a time zone that is not documented. */
export function around({ fromMs, beforeMs }: Period): Query {
  return {
    ...(fromMs !== undefined && { from: isoTime(fromMs - DAY_MS) }),
    ...(beforeMs !== undefined && { to: isoTime(beforeMs + DAY_MS) }),
  };
}

/** Takes each answer out of Paystack's envelope. */
export class PaystackClient {
  readonly #rest: RestClient;

  constructor({ apiUrl, secretKey }: PaystackConfig, connection: Connection) {
    const token = (): Promise<{ ok: true; value: string }> => Promise.resolve({ ok: true, value: secretKey });
    this.#rest = new RestClient({ provider: "Paystack", baseUrl: apiUrl, token, errorText, meansAbsent }, connection);
  }

  find<Value>(path: string, schema: z.ZodType<Value>): Promise<Read<Value | undefined>> {
    return this.#rest.find(path, dataOf(schema));
  }

  read<Value>(path: string, schema: z.ZodType<Value>): Promise<Read<Value>> {
    return this.#rest.read(path, dataOf(schema));
  }

  /** It goes by the answer's own count of pages, since Paystack may send fewer rows than were asked for. */
  page<Row>(path: string, query: Query, page: number, row: z.ZodType<Row>): Promise<Read<Page<Row>>> {
    const search = new URLSearchParams(
      Object.entries({ ...query, page }).map(([name, value]): [string, string] => [name, `${value}`]),
    );
    const list = z
      .object({ data: z.array(z.unknown()), meta: z.object({ pageCount: z.int() }) })
      .transform(({ data, meta }) => ({
        rows: data.map((each) => row.safeParse(each).data),
        next: page < meta.pageCount ? page + 1 : undefined,
      }));
    return this.#rest.read(`${path}?${search.toString()}`, list);
  }

  post<Value>(path: string, body: object | undefined, schema: z.ZodType<Value>): Promise<Sent<Value>> {
    return this.#rest.write({ method: "POST", path, body }, dataOf(schema));
  }
}

export function readable<Row>({ rows, next }: Page<Row>): { items: Row[]; nextCursor?: string; unreadable: number } {
  const items = rows.filter((row) => row !== undefined);
  return { items, nextCursor: next?.toString(), unreadable: rows.length - items.length };
}
