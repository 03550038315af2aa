import { visibleText } from "../values/text.ts";
import { Refusal } from "../vocabulary/refusal.ts";

export const MAX_ROWS = 12_000;
export const MAX_COLUMNS = 1000;
export const MAX_CELL_LENGTH = 1000;
// With encryption's overhead, this fits one SQLite row of 2 MB.
export const MAX_STORED_BYTES = 1_250_000;

/** What a cell shows, and what it holds where that says more. A number is kept as its decimal digits. */
export type Cell = string | { shown: string; number?: string; day?: string; isCut?: true };

export interface Table {
  /** Row 1 comes first, and empty rows keep their place. */
  rows: Cell[][];
  /** Why it could not be read to its end. */
  fault?: string;
}

export interface Sheet extends Table {
  name: string;
  /** Rows count from 1, as a spreadsheet numbers them. Columns count from 0. */
  hiddenRows: number[];
  struckRows: number[];
  hiddenColumns: number[];
}

/** What text was taken out of. */
export type Wrapping = "zip" | "ofx";

/** Plain JSON. Text stays whole, because only its headings can say where to split it. */
export type Tables = { text: string; wrapping?: Wrapping } | { sheets: Sheet[]; hiddenSheets: string[] };

// Normalising sorts a run of marks in quadratic time. Invisible characters between them do not end the run.
const LONG_RUN_OF_MARKS = /[\p{M}\p{Cf}\p{Default_Ignorable_Code_Point}\uff9e\uff9f]{31}/u;

/** All text comes in through here, and is bounded before any work is done on it. */
export function textCell(written: string): Cell {
  const start = written.slice(0, MAX_CELL_LENGTH);
  const run = start.search(LONG_RUN_OF_MARKS);
  const shown = visibleText(run < 0 ? start : start.slice(0, run));
  const isCut = run >= 0 || Math.max(written.length, shown.length) > MAX_CELL_LENGTH;
  return isCut ? { shown: `${shown.slice(0, MAX_CELL_LENGTH).toWellFormed()}…`, isCut } : shown;
}

export function shownText(cell: Cell | undefined): string {
  return typeof cell === "object" ? cell.shown : (cell ?? "");
}

/** A cell as a name or a code. A format that shows 62001110001 as 62,001,110,001.00 adds nothing to it. */
export function plainText(cell: Cell | undefined): string {
  if (typeof cell !== "object" || cell.number === undefined) return shownText(cell);
  return /^\d{1,15}$/.test(cell.number) && /\d[.,]\d/.test(cell.shown) ? cell.number : cell.shown;
}

/** Empty, or only a ruled line. */
export function isBlankRow(cells: readonly Cell[]): boolean {
  return cells.every((cell) => /^[\s=_-]*$/.test(shownText(cell)));
}

export function filledTexts(cells: readonly Cell[]): string[] {
  return cells.map(plainText).filter((text) => text !== "");
}

/** For patterns that span cells: a tab, which no cell holds, ends each. */
export function rowText(cells: readonly Cell[]): string {
  return cells.map((cell) => `${plainText(cell)}\t`).join("");
}

/** A for 0, and AA for 26. */
export function columnLetter(index: number): string {
  return (index < 26 ? "" : columnLetter(Math.floor(index / 26) - 1)) + String.fromCodePoint(65 + (index % 26));
}

export const TOO_MUCH_TEXT = "The file holds too much text. Split it.";
export const NOT_A_TABLE = "The file is damaged, or is neither CSV nor .xlsx. Save it again as one of those.";

// OFX takes about 250 bytes for a row, so a long statement fits only when it is zipped.
export const ZIP_OR_SPLIT = "Zip a statement or a list of invoices or bills, and upload the zip. Split any other file.";

export function unreadable(message: string): Refusal {
  return new Refusal("INVALID_ARGUMENT", message, { field: "content" });
}
