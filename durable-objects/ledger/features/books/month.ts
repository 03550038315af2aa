import { booksOf, type MonthStep } from "../../../../core/books/books.ts";
import { monthFile, type MonthFormat } from "../../../../core/books/files.ts";
import type { MonthRecord } from "../../../../core/books/month.ts";
import { movement, type Movement } from "../../../../core/books/movement.ts";
import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { release } from "../../../../core/privacy/release.ts";
import {
  DAY_MS,
  displayDate,
  isoTime,
  isWithin,
  type Period,
  sastDay,
  sastMonthPeriod,
} from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { perLedger } from "../../kernel/memory.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { statementsUntil } from "../business/index.ts";
import { movementsOf } from "./booking.ts";
import { showMovement } from "./list.ts";
import { isRailsOwn, isUnsettled, type Money, type MoneyList, senderOf } from "./money.ts";
import { byParty } from "./parties.ts";
import { sentDuring } from "./sent.ts";
import { movementsDuring } from "./store.ts";
import { summarise } from "./totals.ts";
import { startWalk, type Walk, walkOn } from "./walk.ts";

// Month end makes a walk of its own, to reconcile what it reads and to be sure that it read all. That waits here
// between steps: a large month would take the front Worker more than its 10 ms.

// Each may be tried three times, and the free plan allows a call 50 requests.
const PAGES_PER_STEP = 12;
const MOST_READINGS = 16;
// In all readings together. A Ledger that passed its 128 MB would be reset, along with every payment in flight.
const MOST_RECORDS = 50_000;

interface MonthReading {
  month: string;
  /** Only between steps. */
  cursor?: string;
  walk: Walk;
  /** By rail and id, since a list that grows while it is read can show a record twice. */
  records: Map<string, MonthRecord>;
}

/** The oldest first. */
const readingsIn = perLedger(() => new Set<MonthReading>());

/** What other features know of a month, written `YYYY-MM`, and no rail's list has. */
export interface Unlisted {
  gaps(context: Lifecycle, month: string): string[];
  unsettled(context: Lifecycle, month: string): MonthRecord[];
}

export async function getMonth(
  context: Lifecycle,
  lists: MoneyList[],
  unlisted: Unlisted,
  { month, format, cursor }: ActionInput<"get_month">,
): Promise<MonthStep | Refusal> {
  const reading = cursor ? resumeReading(context, month, cursor) : newReading(context, lists, month);
  if (reading instanceof Refusal) return reading;
  readingsIn(context.db).add(reading);
  try {
    return await readStep(context, reading, unlisted, format);
  } finally {
    if (reading.cursor === undefined) readingsIn(context.db).delete(reading);
  }
}

async function readStep(
  context: Lifecycle,
  reading: MonthReading,
  unlisted: Unlisted,
  format?: MonthFormat,
): Promise<MonthStep | Refusal> {
  const period = sastMonthPeriod(reading.month);
  const { walk } = reading;
  for (let pages = 0; ; pages++) {
    if (pages === PAGES_PER_STEP && walk.sources.length > 0) return { next_cursor: (reading.cursor = newId("month")) };
    const page = await walkOn(context, walk);
    if (page instanceof Refusal) return page;
    if (!readingsIn(context.db).has(reading)) return interrupted();
    if (!page) break;
    for (const record of page.flatMap((money) => inMonth(context, money, period))) {
      reading.records.set(`${record.rail} ${record.id}`, record);
    }
    const refusal = makeRoomFor(context, reading);
    if (refusal) return refusal;
  }

  const [totals, sent] = [summarise(context, period, "type"), sentDuring(context, period)];
  const books = booksOf({
    totals,
    records: [...reading.records.values(), ...unlisted.unsettled(context, reading.month)],
    sent,
    gaps: [...walk.gaps, ...statementGaps(context, reading.month), ...unlisted.gaps(context, reading.month)],
  });
  return {
    books: { ...books, file: format && monthFile(maskedMovements(context, period), format) },
    next_cursor: null,
  };
}

/** The oldest first, and a reversal after whatever else moved in its instant. */
function* maskedMovements(context: Lifecycle, period: Period): Generator<Movement> {
  const rows = [...movementsDuring(context, period)].toSorted(
    (a, b) => a.atMs - b.atMs || Number(a.isReversal) - Number(b.isReversal),
  );
  for (const row of rows.flatMap(byParty))
    if (row.type !== "transfer") yield release(movement, showMovement(context, row), context.known);
}

function inMonth(context: Lifecycle, money: Money, period: Required<Period>): MonthRecord[] {
  // They are in the totals, and there is nothing of Randgate's to reconcile them with.
  if (isRailsOwn(money)) return [];
  const { type, rail, id, amountCents, outcome, createdAtMs } = money;
  const hasMoved = movementsOf(money).some(({ atMs }) => isWithin(period, atMs));
  if (!hasMoved && createdAtMs < period.fromMs - DAY_MS) return [];

  const intent = senderOf(context, money);
  if (!hasMoved && !isWithin(period, intent?.firstSentAtMs ?? createdAtMs)) return [];
  return [
    {
      type,
      rail,
      id,
      amount_zar: toRands(amountCents),
      outcome,
      rail_status: money.status,
      party: intent?.preview.payee?.name ?? money.party,
      reference: intent?.preview.reference ?? money.reference,
      created_at: isoTime(createdAtMs),
      is_unsettled: isUnsettled(money),
      intent_id: intent?.id,
      has_moved: hasMoved,
    },
  ];
}

function newReading(context: Lifecycle, lists: MoneyList[], month: string): MonthReading | Refusal {
  const walk =
    context.rails.size === 0 && !statementsUntil(context)
      ? new Refusal("RAIL_NOT_CONFIGURED", "There are no books yet. Add a bank statement, or connect a provider.")
      : startWalk(context, lists, sastMonthPeriod(month));
  return walk instanceof Refusal ? walk : { month, walk, records: new Map() };
}

function resumeReading({ db }: Lifecycle, month: string, cursor: string): MonthReading | Refusal {
  const reading = [...readingsIn(db)].find((each) => each.cursor === cursor && each.month === month);
  if (!reading) return interrupted();
  reading.cursor = undefined;
  return reading;
}

/** Drops the oldest of the other readings, which has most likely been abandoned, until this one fits. */
function makeRoomFor({ db }: Lifecycle, reading: MonthReading): Refusal | undefined {
  if (reading.records.size > MOST_RECORDS) {
    const message = `A month can have at most ${MOST_RECORDS} payments, refunds and payouts. Export this one at the rail.`;
    return new Refusal("INVALID_ARGUMENT", message, { field: "month" });
  }
  const readings = readingsIn(db);
  const held = (): number => [...readings].reduce((count, { records }) => count + records.size, 0);
  for (const other of readings) {
    if (other !== reading && (readings.size > MOST_READINGS || held() > MOST_RECORDS)) readings.delete(other);
  }
  return undefined;
}

function interrupted(): Refusal {
  const message = "The reading of this month was interrupted, or its cursor was already used. Start it again.";
  return new Refusal("WRONG_STATE", message, { field: "cursor" });
}

function statementGaps(context: Lifecycle, month: string): string[] {
  const until = statementsUntil(context);
  const isBehind = until !== undefined && until < sastDay(sastMonthPeriod(month).beforeMs - 1);
  return isBehind
    ? [`A bank account's statements end on ${displayDate(until)}. Import the next, if anything has moved since.`]
    : [];
}
