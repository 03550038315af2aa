import { and, desc, eq, sql } from "drizzle-orm";
import { DAY_MS, type Period, sastDay, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { Cached } from "../../kernel/cache.ts";
import { type Keeper, kept } from "../../kernel/kept.ts";
import { during } from "../../kernel/paging.ts";
import { prepared } from "../../kernel/prepared.ts";
import type { Kernel } from "../../kernel/services.ts";
import { type MovementRow, movements } from "./schema.ts";
import type { Summary } from "./totals.ts";

type Services = Pick<Kernel, "db" | "cache">;

const ROWS_PER_READ = 500;

const byId = prepared((db) =>
  db
    .select()
    .from(movements)
    .where(eq(movements.id, sql.placeholder("id"))),
);
/** By period and grouping, until any movement changes. */
export const cachedTotals = new Cached<Summary>();

export function findMovement(
  { db }: Services,
  { rail, id }: { rail: MovementRow["source"]; id: string },
  isReversal: boolean,
): MovementRow | undefined {
  return byId(db)
    .all({ id })
    .find((row) => row.source === rail && row.isReversal === isReversal);
}

export function storeMovement({ db, cache }: Services, row: MovementRow): void {
  db.insert(movements)
    .values(row)
    .onConflictDoUpdate({ target: [movements.id, movements.source, movements.isReversal], set: row })
    .run();
  cachedTotals.forget(cache);
}

export function deleteMovement({ db, cache }: Services, { id, source, isReversal }: MovementRow): void {
  db.delete(movements)
    .where(and(eq(movements.id, id), eq(movements.source, source), eq(movements.isReversal, isReversal)))
    .run();
  cachedTotals.forget(cache);
}

const ORDER = [movements.atMs, movements.id, movements.source, movements.isReversal];

/** For a cursor. */
export function positionOf({ atMs, id, source, isReversal }: MovementRow): string {
  return JSON.stringify([atMs, id, source, Number(isReversal)]);
}

/** The newest first. */
export function readMovements(
  { db }: Services,
  period: Period,
  after: string | undefined,
  most: number,
): MovementRow[] {
  const position = after === undefined ? undefined : (JSON.parse(after) as unknown[]);
  // SQLite seeks by only one upper bound, and the position is the narrower.
  const which = position
    ? and(during(movements.atMs, { fromMs: period.fromMs }), sql`(${sql.join(ORDER, sql`, `)}) < ${position}`)
    : during(movements.atMs, period);
  return db
    .select()
    .from(movements)
    .where(which)
    .orderBy(...ORDER.map((column) => desc(column)))
    .limit(most)
    .all();
}

/** The newest first, a few hundred at a time, so that a large period is never held whole. */
export function* movementsDuring(context: Services, period: Period): Generator<MovementRow> {
  for (let rows = readMovements(context, period, undefined, ROWS_PER_READ); ;) {
    yield* rows;
    const last = rows[ROWS_PER_READ - 1];
    if (!last) return;
    rows = readMovements(context, period, positionOf(last), ROWS_PER_READ);
  }
}

// A figure is a row, to read and to write.
const MOST_DAYS_KEPT = 65;

/**
 * Reads a period of whole days in parts, the newest first. A page keeps each day that is over. Today is not kept, since
 * every payment would then write a row to delete it.
 */
export function byKeptDay<Value>(
  context: Keeper,
  period: Period,
  name: string,
  read: (part: Period) => Value,
): Value[] {
  const { fromMs = -Infinity, beforeMs = Infinity } = period;
  const liveFromMs = Math.min(beforeMs, startOfSastDayMs(sastDay(context.clock())));
  const length = (liveFromMs - fromMs) / DAY_MS;
  if (!context.isForPage || length <= 0 || length > MOST_DAYS_KEPT) return [read(period)];
  const days = Array.from({ length }, (_, back) => {
    const day = { fromMs: liveFromMs - (back + 1) * DAY_MS, beforeMs: liveFromMs - back * DAY_MS };
    return kept(context, sastDay(day.fromMs), name, () => read(day));
  });
  return [read({ ...period, fromMs: liveFromMs }), ...days];
}
