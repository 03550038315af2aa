import { hash } from "node:crypto";
import { otherCurrencyIn } from "../files/amounts.ts";
import { possibleDays } from "../files/dates.ts";
import { type Column, type Doubt, headingKey, type RowReader, type SheetFacts } from "../files/kind.ts";
import { type Cell, filledTexts, plainText } from "../files/table.ts";
import { isTotalLabel } from "../files/totals.ts";
import type { RunField } from "./run-fields.ts";

// What a row says outside the columns that make the payment: that it is held, paid already, or for a later day.

// In any cell. The looser words could be part of a name or a reference, so they count only in other columns.
const PLAIN_STOP =
  /^(?:hold|paid|cancell?ed|void)$|\b(?:do ?n[o'’]?t pay|on hold|already paid|moenie betaal|credit (?:note|memo)|kredietnota)\b/i;
const LOOSE_STOP =
  /\b(?:hold|held|(?<!not )(?<!to be )paid|betaal|settled|cancell?ed|void(?:ed)?|disputed?|stop(?:ped)?|skip|wait|duplicate|debit order|debietorder|new (?:bank|acc)\w*)\b|^cash$/i;
export const STOP_WORDS = new RegExp(`${PLAIN_STOP.source}|${LOOSE_STOP.source}`, "i");
const AN_ACCOUNT = /\bacc\w*\W{0,3}(?:n\w+\W{0,3})?\d{7}/i;
const saysStop = (text: string): boolean => STOP_WORDS.test(text) || AN_ACCOUNT.test(text);

const METHOD_HEADING = /^(?:pay(?:ment)?|betaal)?(?:method|metode|mode)(?:ofpayment)?$|^pa(?:y|id)via$/;
const BY_TRANSFER = /\b(?:eft|transfer|electronic|internet|online|acb|rtc|payshap|oorplasing)\b|^bank$/i;
// Which of the two is owed depends on whose books they are.
const SIDE = /^(?:credit|debit|cr|dr|cn)$/i;

const STATUS_HEADING = /status|^state$|^action$/;
const TO_PAY =
  /^(?:approved|authori[sz]ed|unpaid|not paid|open|due|overdue|outstanding|owing|awaiting payment|to pay|pay|ready|ok|active|yes)$/i;
// A tick under the first kind of heading stops a payment. Under the second, the lack of one does.
const STOP_HEADING =
  /hold(?!er|ing)|(?<!un|tobe)paid(?!to|from|by)|^betaal|^done$|^processed|settled|cancel|dispute|exclude|skip|blocked|donotpay|^stop/;
const GO_HEADING =
  /^(?:pay|paynow|paythismonth|oktopay|include|approved?|approval|authori[sz]ed|release|selected|active|unpaid)$/;
const NO = /^(?:|no?|nee|false|unpaid|not paid|-|(?:R ?)?0(?:[.,]0+)?)$/i;
const YES = /^(?:y|yes|ja|true|1|x|✓|✔|ok|pay|approved|authori[sz]ed)$/i;

const PAY_DATE =
  /^(?:pay(?:ment)?|action|value|release|execution|scheduled?|effective|transfer|betaal)(?:date|datum|day|on)|^date(?:of|to)?(?:be)?pa(?:y|id$)|^payon$/;
const OTHER_DATE = /invoice|birth|dob|start|end|expir|period|month|due|leave|delivery/;

type Caution = Doubt<"pay">;

/** Asks about the first thing in a row that speaks against paying it now, and then the next. */
export function cautionReader({ columns, titles, today }: SheetFacts<RunField>): (row: RowReader<RunField>) => void {
  const unused = columns.filter(({ field }) => field === undefined);
  const byIndex = new Map(columns.map((column) => [column.index, column]));
  const mustTick = unused.filter(
    ({ key, values }) =>
      GO_HEADING.test(key) || (STATUS_HEADING.test(key) && [...values.values()].some((text) => YES.test(text))),
  );
  const mixed = new Set(unused.filter(({ values }) => new Set(values.values()).size > 1));
  const lines = rowsWithPayment(columns);
  // A day that only some rows have is likely to be the one on which they were paid.
  const partlyDated = new Set(
    unused.filter(({ key, values }) => PAY_DATE.test(key) && lines.some((row) => !values.has(row))),
  );
  const fileDay = titles.flatMap((cells) => laterDayInTitle(cells, today) ?? [])[0];
  const hasDueDates = unused.some(({ key }) => /^due(?:date)?$|^datedue$/.test(key));

  function* cautionsIn({ cells, section }: RowReader<RunField>): Generator<Caution | undefined> {
    if (fileDay) yield later("file", `The file is dated ${fileDay}.`);
    if (section && saysStop(section)) yield marked("section", section, `The row is under “${section}”.`);
    for (const [index, cell] of cells.entries()) {
      const column = byIndex.get(index);
      if (!column || cell === "") continue;
      const text = plainText(cell);
      const standsOut = partlyDated.has(column) || (mixed.has(column) && SIDE.test(text));
      yield dateCaution(column, cell, today) ?? markCaution(column, text, standsOut);
    }
    for (const column of mustTick) {
      const isEmpty = (cells[column.index] ?? "") === "";
      if (isEmpty) yield marked(column.letter, "", `There is nothing under “${column.heading}”.`);
    }
  }

  return (row) => {
    if (hasDueDates) row.note("Its due date is not used.");
    for (const caution of cautionsIn(row)) if (caution && !row.ask(caution)) return;
  };
}

function rowsWithPayment(columns: Column<RunField>[]): number[] {
  const amounts = columns.find(({ field }) => field === "amount_zar")?.values ?? new Map<number, string>();
  const payees = columns.filter(({ field }) => field === "name" || field === "account_number" || field === "payee_id");
  const hasPayee = (row: number): boolean =>
    payees.some(({ values }) => values.has(row) && !isTotalLabel(values.get(row) ?? ""));
  return [...amounts.keys()].filter(hasPayee);
}

function markCaution(
  { field, key, letter, heading }: Column<RunField>,
  text: string,
  standsOut: boolean,
): Caution | undefined {
  const speaksAgainst = (): boolean => {
    if (field !== undefined) return PLAIN_STOP.test(text);
    if (GO_HEADING.test(key)) return !YES.test(text);
    if (STATUS_HEADING.test(key)) return !TO_PAY.test(text);
    if (METHOD_HEADING.test(key)) return !BY_TRANSFER.test(text);
    if (STOP_HEADING.test(key)) return !NO.test(text);
    return saysStop(text) || (!text.includes("@") && otherCurrencyIn(text) !== undefined);
  };
  const place = heading ? `under “${heading}”` : `in column ${letter}`;
  return standsOut || speaksAgainst() ? marked(letter, text, `It says “${text}” ${place}.`) : undefined;
}

function dateCaution(
  { field, key, letter, heading }: Column<RunField>,
  cell: Cell,
  today: string,
): Caution | undefined {
  if (field !== undefined || (OTHER_DATE.test(key) && !PAY_DATE.test(key))) return undefined;
  const days = possibleDays(cell);
  const place = heading ? `under “${heading}”` : `in column ${letter}`;
  if (days.some((day) => day > today)) return later(letter, `The date ${place} is ${plainText(cell)}.`);
  return days.length === 0 && PAY_DATE.test(key)
    ? later(`unread.${letter}`, `No date can be read ${place}.`)
    : undefined;
}

/** FNB's file has its date on a row of its own. Other files label it. */
function laterDayInTitle(cells: Cell[], today: string): string | undefined {
  const [first = "", ...others] = filledTexts(cells);
  const [label = "", ...rest] = first.split(":");
  const isPayDate = others.length + rest.length === 0 || PAY_DATE.test(headingKey(label));
  const dated = [...cells, rest.join(":").trim()].find((cell) => possibleDays(cell).some((day) => day > today));
  return isPayDate && dated ? plainText(dated) : undefined;
}

/** Marks that differ only in their figures, such as the days on which rows were paid, are one question. */
function marked(place: string, mark: string, fact: string): Caution {
  const digest = hash("sha256", mark.toLowerCase().replaceAll(/\d[\d ,./-]*/g, "0")).slice(0, 12);
  return { id: `mark.${place}.${digest}`, fact, ask: "Should it be paid?", choices: { pay: "Pay" } };
}

function later(place: string, fact: string): Caution {
  return {
    id: `date.${place}`,
    fact,
    ask: `Should it be paid without waiting for that date?${place === "file" ? "" : " To wait, set that column to “Due date”."}`,
    choices: { pay: "Do not wait for it" },
  };
}
