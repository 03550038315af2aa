import { DAY_MS, sastMonthPeriod } from "../../../core/calendar.ts";
import { newId } from "../../../core/credentials.ts";
import { booksOf, type MonthStep } from "../../../core/month-end/books.ts";
import { monthFile } from "../../../core/month-end/files.ts";
import { type MonthRecord, movementsOf, railMonth } from "../../../core/month-end/month.ts";
import type { ActionInput } from "../../../core/operator/actions.ts";
import { Refusal } from "../../../core/refusal.ts";
import { release } from "../../../core/release.ts";
import type { Context } from "../context.ts";
import { noRails } from "../rail-choice.ts";
import { usableRails } from "../rail-connection.ts";
import { gapsIn, inMonth, readPage, sentDuring, type Source } from "./records.ts";

// An old payment can be refunded, and an old payout reversed, in any month. So the lists are read to their end.
// What has been read waits here between steps: a large month would take the front Worker more than its 10 ms.

// Each may be tried three times, and the free plan allows a call 50 requests.
const PAGES_PER_STEP = 12;
const MOST_READINGS = 4;

export interface MonthReading {
  month: string;
  /** The lists still to be read, and the place in the first of them. */
  sources: Source[];
  railCursor?: string;
  /** By rail and id, since a list that grows while it is read can show a record twice. */
  records: Map<string, MonthRecord>;
  gaps: Set<string>;
}

export async function getMonth(
  context: Context,
  { month, format, cursor }: ActionInput<"get_month">,
): Promise<MonthStep | Refusal> {
  const reading = cursor ? takeReading(context, month, cursor) : newReading(context, month);
  if (reading instanceof Refusal) return reading;

  const period = sastMonthPeriod(month);
  for (let pages = 0, [source] = reading.sources; source; [source] = reading.sources) {
    if (pages++ === PAGES_PER_STEP) return { next_cursor: keepReading(context, reading) };
    // What was sent at 23:59 may be dated the next day.
    const page = await readPage(context, source, period.beforeMs + DAY_MS, reading.railCursor);
    if (page instanceof Refusal) return page;
    const { rail } = source;
    for (const record of page.items.flatMap((money) => inMonth(context, rail, money, period))) {
      reading.records.set(`${record.rail} ${record.id}`, record);
    }
    for (const gap of gapsIn(rail, page.unreadable)) reading.gaps.add(gap);
    reading.railCursor = page.nextCursor;
    if (page.nextCursor === undefined) reading.sources.shift();
  }

  const read = { records: [...reading.records.values()], sent: sentDuring(context, period), gaps: [...reading.gaps] };
  const file = format && monthFile(movementsOf(release(railMonth, read, context.known)), format);
  return { books: { ...booksOf(read), file }, next_cursor: null };
}

function newReading({ rails }: Context, month: string): MonthReading | Refusal {
  const unusable = rails.size === 0 ? noRails() : [...rails.values()].find((each) => each instanceof Refusal);
  if (unusable) return unusable;
  const sources = usableRails(rails).flatMap(({ rail }): Source[] => [
    { rail, list: "payments" },
    ...(rail.payouts ? [{ rail, list: "payouts" } as const] : []),
  ]);
  return { month, sources, records: new Map(), gaps: new Set() };
}

function keepReading({ monthReadings }: Context, reading: MonthReading): string {
  const cursor = newId("month");
  monthReadings.set(cursor, reading);
  for (const oldest of [...monthReadings.keys()].slice(0, -MOST_READINGS)) monthReadings.delete(oldest);
  return cursor;
}

function takeReading({ monthReadings }: Context, month: string, cursor: string): MonthReading | Refusal {
  const reading = monthReadings.get(cursor);
  if (reading?.month !== month) {
    const message = "The reading of this month was interrupted, or its cursor was already used. Start it again.";
    return new Refusal("WRONG_STATE", message, { field: "cursor" });
  }
  monthReadings.delete(cursor);
  return reading;
}
