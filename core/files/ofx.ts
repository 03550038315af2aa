import { stringify } from "csv-stringify/sync";
import { HOUR_MS, sastDay } from "../values/calendar.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import { realDay } from "./dates.ts";
import { MAX_ROWS, MAX_STORED_BYTES, TOO_MUCH_TEXT, unreadable } from "./table.ts";

// OFX 1 (SGML, whose values are not closed) and 2 (XML), as a table: a few titles, then a row for each transaction.

export const OFX_TITLE = "OFX statement";
export const OFX_HEADINGS = ["Date", "Amount", "Fee", "Name", "Memo", "Type", "Status", "Currency"] as const;

// The tags of a transaction that are read. DTEFF and SERVFEE are from FNB's advanced search, which has no STMTTRN.
const READ = new Set(["DTPOSTED", "DTEFF", "DTTRAN", "TRNAMT", "SERVFEE", "NAME", "MEMO", "TRNTYPE", "CURSYM"]);
const TITLES = new Map([
  ["BANKID", "Bank"],
  ["ACCTID", "Account number"],
  ["CURDEF", "Currency"],
  ["LEDGERBAL.BALAMT", "Closing balance"],
]);
// A second value is enough to show that there are several.
const MOST_OF_A_TITLE = 2;
// OFX allows a memo 255 characters.
const MAX_VALUE_LENGTH = 20_000;

const MARKUP = /<!\[CDATA\[(?<data>[^]*?)(?:\]\]>|$)|<!--[^]*?(?:-->|$)|<(?<tag>\/?[A-Z][A-Z\d.]*) ?\/?>/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
const MOMENT = /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)[\d.]*)? ?(?:\[([+-]?\d\d?(?:\.\d+)?)(?::\w*)?\])?$/;
const DAMAGED = "The OFX file is damaged or cut short. Download it again, or download the statement as CSV.";

type Transaction = Map<string, string>;

export function isOfx(text: string): boolean {
  return /^\s*(?:OFXHEADER:|(?:<\?[^<>]*>\s*)*<(?:OFX>|\?OFX))/.test(text.slice(0, 1000));
}

export function ofxAsCsv(text: string): string | Refusal {
  const read = readOfx(text);
  if (read instanceof Refusal) return read;
  const titles = [...read.titles].flatMap(([label, values]) => [...values].map((value) => [label, value]));
  const rows = [[OFX_TITLE], ...titles, OFX_HEADINGS];
  let keptLength = 0;
  for (const transaction of read.transactions) {
    const row = asRow(transaction);
    if ((keptLength += row.join("").length) > MAX_STORED_BYTES) return unreadable(TOO_MUCH_TEXT);
    rows.push(row);
  }
  return stringify(rows);
}

function readOfx(text: string): { titles: Map<string, Set<string>>; transactions: Transaction[] } | Refusal {
  const titles = new Map([...TITLES.values()].map((label) => [label, new Set<string>()]));
  const transactions: Transaction[] = [];
  let open: Transaction | undefined;
  // Of the aggregates that decide what a tag inside them means.
  let within = "";
  let last = "";
  for (const [tag, value] of elementsOf(text)) {
    if (value === undefined) return unreadable(DAMAGED);
    last = tag;
    if (/^STMTTRNP?$/.test(tag) || (tag === "DTEFF" && (!open || open.has(tag)))) {
      open = new Map(tag === "STMTTRNP" ? [["STATUS", "Pending"]] : []);
      if (transactions.push(open) > MAX_ROWS) return unreadable(`The file has more than ${MAX_ROWS} rows. Split it.`);
    }
    if (/^\/(?:STMTTRNP?|BANKTRANLIST)$/.test(tag)) open = undefined;
    if (/^\/?(?:LEDGERBAL|AVAILBAL|ORIGCURRENCY|BANKACCTTO|CCACCTTO)$/.test(tag))
      within = tag.startsWith("/") ? "" : `${tag}.`;

    const name = within + tag;
    const title = titles.get(TITLES.get(name) ?? "");
    // FNB's advanced search puts the account's name before its number.
    if (title && value && title.size < MOST_OF_A_TITLE) title.add(open ? value.replace(/^\D+(?=\d+$)/, "") : value);
    if (name === "TRNAMT" && !open) return unreadable(DAMAGED);
    if (!open || !READ.has(name)) continue;
    if (open.has(name)) return unreadable(DAMAGED);
    open.set(name, value);
  }
  return last === "/OFX" ? { titles, transactions } : unreadable(DAMAGED);
}

/** Each tag, with the text that follows it. That is undefined if it is longer than any bank writes. */
function* elementsOf(text: string): Generator<[tag: string, value?: string]> {
  let [tag, value, from] = ["", "", 0];
  for (const { 0: markup, index, groups = {} } of text.matchAll(MARKUP)) {
    if (value.length + index - from + markup.length > MAX_VALUE_LENGTH) return yield [tag];
    value += unescaped(text.slice(from, index)) + (groups.data ?? "");
    from = index + markup.length;
    if (groups.tag === undefined) continue;
    yield [tag, value.trim()];
    [tag, value] = [groups.tag, ""];
  }
  yield [tag, ""];
}

function unescaped(text: string): string {
  return text.replaceAll(
    /&(?:(amp|lt|gt|quot|apos|nbsp)|#(\d{1,6}|x[\dA-Fa-f]{1,5}));/g,
    (_, name?: string, code?: string) => (name ? (ENTITIES[name] ?? "") : String.fromCodePoint(Number(`0${code}`))),
  );
}

function asRow(transaction: Transaction): string[] {
  const textOf = (tag: string): string => (transaction.get(tag) ?? "").replaceAll(/\s+/g, " ");
  // FNB's advanced search puts an id, without a tag, on the line under the amount.
  const amountOf = (tag: string): string =>
    (transaction.get(tag) ?? "").replace(/[\r\n][^]*/, "").replace(/^[+-]?(?=[.,])/, (sign) => `${sign}0`);
  const [name, memo] = [textOf("NAME"), textOf("MEMO")];
  const cells: Record<(typeof OFX_HEADINGS)[number], string> = {
    Date: dayOf(textOf("DTPOSTED") || textOf("DTEFF") || textOf("DTTRAN")),
    Amount: amountOf("TRNAMT"),
    Fee: amountOf("SERVFEE"),
    // A name is often the start of the memo.
    Name: memo.startsWith(name) ? "" : name,
    Memo: memo,
    Type: textOf("TRNTYPE"),
    Status: textOf("STATUS"),
    Currency: textOf("CURSYM"),
  };
  return OFX_HEADINGS.map((heading) => cells[heading]);
}

/** The day as it is written, unless a time zone is given: then the day in South Africa. */
function dayOf(moment: string): string {
  const [, year, month, date, hour, minute, zone] = MOMENT.exec(moment) ?? [];
  // Date.parse would take 31 February for a day in March.
  const day = year && month && date && realDay(year, month, date);
  if (!day) return moment;
  const atMs = Date.parse(`${day}T${hour}:${minute}Z`) - Number(zone) * HOUR_MS;
  return Number.isNaN(atMs) ? day : sastDay(atMs);
}
