import { SEPARATORS, splitText } from "../files/split-text.ts";
import { type Cell, isBlankRow, plainText, type Table, type Tables, unreadable } from "../files/table.ts";
import { isoTime } from "../values/calendar.ts";
import { sumCents, toRands } from "../values/money.ts";
import { Refusal } from "../vocabulary/refusal.ts";

// The files that Stitch exchanges over SFTP. Each kind of record follows a row of its own headings.

const RECORD_TYPE = "RECORD_TYPE";
/** The line of a collection file that holds its first collection. */
export const FIRST_LINE = 6;

export interface StitchRecord {
  row: number;
  cells: Cell[];
  /** `P`, `H`, `D` or `T`, or `RECORD_TYPE` for headings. */
  type: string;
  /** By heading. A row may stop short. */
  values: Partial<Record<string, string>>;
}

/** Nothing is quoted, so no value may hold a comma. */
export function writeRecords(type: string, headings: string[], rows: (string | number)[][]): string {
  return [[RECORD_TYPE, ...headings], ...rows.map((cells) => [type, ...cells])]
    .map((cells) => `${cells.join(",")}\n`)
    .join("");
}

export function writeProduct(clientId: string, fileType: "COLLECTION" | "REPLY" | "OUTPUT"): string {
  const headings = ["CLIENT_ID", "PRODUCT", "CHANNEL", "FILE_TYPE"];
  return writeRecords("P", headings, [[clientId, "COLLECTIONS", "DEBICHECK", fileType]]);
}

export interface CollectionLine {
  nonce: string;
  mandateId: string;
  contractReference: string;
  amountCents: number;
  code: string;
  date: string;
  trackingDays: number;
}

export function writeCollectionFile(
  { clientId, batch, atMs }: { clientId: string; batch: string; atMs: number },
  lines: CollectionLine[],
): string {
  const tracked = lines.filter(({ trackingDays }) => trackingDays > 0);
  return [
    writeProduct(clientId, "COLLECTION"),
    writeRecords(
      "H",
      ["EXTERNAL_BATCH_REFERENCE", "SUBMISSION_DATETIME"],
      [[batch, isoTime(atMs).replace(/\.\d+/, "")]],
    ),
    writeRecords(
      "D",
      [
        "NONCE",
        "CONSENT_ID",
        "CONTRACT_REFERENCE",
        "VALUE",
        "EXTERNAL_COLLECTION_REFERENCE",
        "COLLECTION_DATE",
        "TRACKING_PERIOD",
      ],
      lines.map(({ nonce, mandateId, contractReference, amountCents, code, date, trackingDays }) => [
        nonce,
        mandateId,
        contractReference,
        toRands(amountCents),
        code,
        date,
        trackingDays,
      ]),
    ),
    writeRecords(
      "T",
      ["TOTAL_RECORDS", "TOTAL_VALUE", "TOTAL_TRACKING_RECORDS", "TOTAL_TRACKING_VALUE"],
      [[lines.length, toRands(sumCents(lines)), tracked.length, toRands(sumCents(tracked))]],
    ),
  ].join("");
}

function isHeadings(cells: Cell[]): boolean {
  return plainText(cells[0]).toUpperCase() === RECORD_TYPE;
}

/** Every row that is not empty. The file may have been through a spreadsheet. */
export function readRecords(tables: Tables): StitchRecord[] | Refusal {
  const candidates: Table[] =
    "text" in tables ? SEPARATORS.map((separator) => splitText(tables.text, separator)) : tables.sheets;
  const [table, another] = candidates.filter(({ rows }) => rows.some((cells) => cells.length > 1 && isHeadings(cells)));
  if (!table) return unreadable("This is not one of Stitch's files, whose rows of headings start with RECORD_TYPE.");
  if (another) return unreadable("This holds more than one of Stitch's files. Upload each as Stitch gave it.");
  if (table.fault) return unreadable(table.fault);

  let headings: string[] = [];
  return table.rows.flatMap((cells, index) => {
    if (isBlankRow(cells)) return [];
    const texts = cells.map(plainText);
    if (isHeadings(cells)) headings = texts.map((text) => text.toUpperCase());
    const values = Object.fromEntries(
      texts.flatMap((text, at) => (text && headings[at] ? [[headings[at], text]] : [])),
    );
    return { row: index + 1, cells, type: texts[0]?.toUpperCase() ?? "", values };
  });
}
