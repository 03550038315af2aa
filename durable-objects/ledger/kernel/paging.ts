import { and, eq, gte, lt, max, type SQL } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { MINUTE_MS, type Period } from "../../../core/values/calendar.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Kernel } from "./services.ts";

type Services = Pick<Kernel, "db" | "keyring">;

// The smallest cap that a known client puts on a result is 40,000 characters.
const MAX_PAGE_CHARACTERS = 30_000;

/** Signed, so that a mangled cursor is refused and not read as some other position. */
export function sealCursor({ keyring }: Services, list: string, position: string | number): string {
  const encoded = Buffer.from(String(position)).toString("base64url");
  return `${encoded}.${keyring.digest("cursor", `${list} ${encoded}`).slice(0, 12)}`;
}

export function openCursor(context: Services, list: string, cursor: string | undefined): string | undefined | Refusal {
  if (!cursor) return undefined;
  const position = Buffer.from(cursor.split(".", 1).join(""), "base64url").toString();
  if (sealCursor(context, list, position) === cursor) return position;
  return new Refusal("INVALID_ARGUMENT", "cursor must be a next_cursor that this list returned.", { field: "cursor" });
}

/** Shows as many of the rows as the limit and the size of a result allow. */
export function fillPage<Row, Item>(
  rows: Row[],
  limit: number,
  show: (row: Row) => Item,
): { items: Item[]; continueAfter: Row | undefined } {
  const items: Item[] = [];
  let characters = 0;
  for (const row of rows.slice(0, limit)) {
    const item = show(row);
    characters += JSON.stringify(item).length;
    if (characters > MAX_PAGE_CHARACTERS && items.length > 0) break;
    items.push(item);
  }
  return { items, continueAfter: items.length < rows.length ? rows[items.length - 1] : undefined };
}

export function during(column: SQLiteColumn, { fromMs, beforeMs }: Period): SQL | undefined {
  return and(
    fromMs === undefined ? undefined : gte(column, fromMs),
    beforeMs === undefined ? undefined : lt(column, beforeMs),
  );
}

// A clock may step back a little when the object moves to another machine.
const CLOCK_STEP_MS = MINUTE_MS;

export interface Seqs {
  fromSeq?: number;
  beforeSeq?: number;
}

export function olderThan(position: string | undefined): Seqs {
  return position === undefined ? {} : { beforeSeq: Number(position) };
}

/** SQLite seeks by only one bound on each side, and would read every row up to a second. So it gets the narrowest. */
export function among(seq: SQLiteColumn, ...ranges: Seqs[]): SQL | undefined {
  const [lows, highs] = [ranges.flatMap((each) => each.fromSeq ?? []), ranges.flatMap((each) => each.beforeSeq ?? [])];
  return and(
    lows.length > 0 ? gte(seq, Math.max(...lows)) : undefined,
    highs.length > 0 ? lt(seq, Math.min(...highs)) : undefined,
  );
}

/**
 * For a table whose rows are added in order of time: finding the period by bisection saves an index on every write.
 * The range may be a little too wide, so ask for `during` as well.
 */
export function seqsDuring(
  { db }: Services,
  table: SQLiteTable & { seq: SQLiteColumn },
  time: SQLiteColumn,
  { fromMs, beforeMs }: Period,
): Seqs {
  const firstSeqFrom = (atMs: number): number => {
    const newest = db
      .select({ seq: max(table.seq) })
      .from(table)
      .get();
    let [low, high] = [1, Number(newest?.seq ?? 0) + 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const row = db.select({ time }).from(table).where(eq(table.seq, middle)).get();
      [low, high] = Number(row?.time) < atMs ? [middle + 1, high] : [low, middle];
    }
    return low;
  };
  return {
    fromSeq: fromMs === undefined ? undefined : firstSeqFrom(fromMs - CLOCK_STEP_MS),
    beforeSeq: beforeMs === undefined ? undefined : firstSeqFrom(beforeMs + CLOCK_STEP_MS),
  };
}

// For a filter that no index has, one call looks this far. The cursor carries on from there.
const MOST_SCANNED = 2000;
const ROWS_PER_READ = 250;
// A page has about two lists. A short one is one of more.
const ROWS_ON_A_PAGE = { most: 330, forEachWanted: 12 };

/** How many to scan, where judging one reads `rowsEach` rows. */
export function reachOf({ isForPage }: Pick<Kernel, "isForPage">, wanted: number, rowsEach = 1): number {
  const { most, forEachWanted } = ROWS_ON_A_PAGE;
  return isForPage ? Math.ceil(Math.min(most, wanted * forEachWanted) / rowsEach) : MOST_SCANNED;
}

/** Reads on until it has `wanted` matches. `stoppedAt` is set if it gave up before that, and before the end. */
export function scan<Row>(
  read: (after: Row | undefined, most: number) => Row[],
  isMatch: (row: Row) => boolean,
  wanted: number,
  reach = MOST_SCANNED,
): { matches: Row[]; stoppedAt?: Row } {
  const matches: Row[] = [];
  for (let scanned = 0, last: Row | undefined; ;) {
    const most = scanned === 0 ? wanted : Math.min(ROWS_PER_READ, reach - scanned);
    const rows = read(last, most);
    matches.push(...rows.filter(isMatch));
    [scanned, last] = [scanned + rows.length, rows.at(-1)];
    if (matches.length >= wanted || rows.length < most) return { matches: matches.slice(0, wanted) };
    if (scanned >= reach) return { matches, stoppedAt: last };
  }
}

/** For a list that is numbered in pages. A number past the end gives the last. */
export function pageOf<Item>(all: Item[], asked: number, size: number): { items: Item[]; page: number; pages: number } {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const page = Math.min(asked, pages);
  return { items: all.slice((page - 1) * size, page * size), page, pages };
}
