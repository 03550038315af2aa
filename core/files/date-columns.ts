import { displayDay, startOfSastDayMs } from "../values/calendar.ts";
import { dateText, possibleDays, realDay } from "./dates.ts";
import type { RowReader, SheetFacts } from "./kind.ts";
import { type Cell, shownText } from "./table.ts";

// 03/04/2026 says nothing by itself. All the dates of a file are read in one order, which they settle, or the owner does.

const ORDERS = ["day_first", "month_first", "year_first"] as const;
export type DateOrder = (typeof ORDERS)[number];

const IN_DOUBT = /^(\d\d?)[-/. ](\d\d?)[-/. ](\d{4}|\d\d)$/;
// Further from today than this, two digits are not taken for a year.
const MOST_YEARS_AWAY = 10;
const NO_DATE = "must be a date, such as 2026-11-02";

type Readings = Partial<Record<DateOrder, string>>;

/** Gives `YYYY-MM-DD`, or complains. `usual` is the order of a known layout, which holds unless a date speaks against it. */
export function dateReader<Field extends string>(
  sheet: SheetFacts<Field>,
  fields: Field[],
  usual?: DateOrder,
): (row: RowReader<Field>, field: Field) => string | undefined {
  const columns = sheet.columns.filter(({ field }) => field !== undefined && fields.includes(field));
  const cells = sheet.rows.slice(sheet.titles.length).flatMap((row) => columns.map(({ index }) => row[index] ?? ""));
  const written = new Map<string, Readings>();
  for (const cell of new Set(cells)) {
    const readings = readingsOf(cell, sheet.today);
    if (readings && daysIn(readings, ORDERS).length > 0) written.set(shownText(cell), readings);
  }
  const orders = settleOrder(sheet, written, usual);
  const isSwapped = written.size > 0 && askIfSwapped(sheet, cells, written);

  return (row, field) => {
    if (row.text(field) === undefined) {
      row.complain(field, "is missing");
      return undefined;
    }
    const cell = row.cell(field);
    const readings = readingsOf(cell, sheet.today);
    const held = heldDay(cell);
    const [day, another] = readings
      ? daysIn(readings, orders)
      : held && isSwapped
        ? possibleDays(cell).map(swapped)
        : possibleDays(cell);
    if (day !== undefined && another === undefined) return day;
    const isDate = readings !== undefined && daysIn(readings, ORDERS).length > 0;
    row.complain(field, isDate ? "could be read in another order than the file's. Write it as in 2026-11-02" : NO_DATE);
    return undefined;
  };
}

function heldDay(cell: Cell): string | undefined {
  return typeof cell === "object" ? cell.day : undefined;
}

/** Undefined unless the order matters to it. */
function readingsOf(cell: Cell, today: string): Readings | undefined {
  const [, first, second, third] = IN_DOUBT.exec(dateText(cell)) ?? [];
  if (!first || !second || !third || heldDay(cell)) return undefined;
  const dayOf = (year: string, month: string, day: string): string | undefined =>
    year.length === 4 || (year.length === 2 && Math.abs(Number(year) - Number(today.slice(2, 4))) <= MOST_YEARS_AWAY)
      ? realDay(year, month, day)
      : undefined;
  return {
    day_first: dayOf(third, second, first),
    month_first: dayOf(third, first, second),
    year_first: third.length === 2 ? dayOf(first, second, third) : undefined,
  };
}

function daysIn(readings: Readings, orders: readonly DateOrder[]): string[] {
  return [...new Set(orders.flatMap((order) => readings[order] ?? []))];
}

/** One order, or several that read every date of the file alike. */
function settleOrder(sheet: SheetFacts<string>, written: Map<string, Readings>, usual?: DateOrder): DateOrder[] {
  const all = [...written.values()];
  const fitting = ORDERS.filter((order) => all.every((readings) => readings[order]));
  if (usual && fitting.includes(usual)) return [usual];
  const possible = fitting.length > 0 ? fitting : ORDERS.filter((order) => all.some((readings) => readings[order]));
  const inDoubt = [...written].find(([, readings]) => daysIn(readings, possible).length > 1);
  if (!inDoubt) return possible;

  const [text, readings] = inDoubt;
  const label = (order: DateOrder, words: string): string | undefined => {
    const day = readings[order];
    return day && possible.includes(order) ? `${words}: ${inWords(day)}` : undefined;
  };
  const order = sheet.ask({
    id: "date_order",
    text: `${fitting.length > 0 ? "No date shows in which order the file writes them" : "The file's dates are not all in one order"}. Which day is ${text}?`,
    choices: {
      day_first: label("day_first", "The day comes first"),
      month_first: label("month_first", "The month comes first"),
      year_first: label("year_first", "The year comes first"),
    },
  });
  return order ? [order] : [];
}

/** A spreadsheet that expects the other order turns 03/04 into the wrong date, and leaves 23/04 as text. */
function askIfSwapped(sheet: SheetFacts<string>, cells: Cell[], written: Map<string, Readings>): boolean {
  const held = cells.flatMap((cell) => heldDay(cell) ?? []);
  const example = held.find((day) => swapped(day) !== day);
  const leftAsText = [...written.values()].every((readings) => !readings.day_first || !readings.month_first);
  if (!example || !leftAsText || held.some((day) => Number(day.slice(8)) > 12)) return false;
  const choice = sheet.ask({
    id: "dates_swapped",
    text: "Only some of the dates are dates to the spreadsheet, so it may have swapped their day and month. Which is meant?",
    choices: { held: `As they are: ${inWords(example)}`, swapped: `Swapped back: ${inWords(swapped(example))}` },
  });
  return choice === "swapped";
}

function swapped(day: string): string {
  return day.replace(/-(\d\d)-(\d\d)$/, "-$2-$1");
}

function inWords(day: string): string {
  return displayDay(startOfSastDayMs(day));
}
