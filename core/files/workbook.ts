import type { CellValue, Sheet as StoredSheet } from "hucre/xlsx";
import { Refusal } from "../vocabulary/refusal.ts";
import {
  type Cell,
  MAX_CELL_LENGTH,
  MAX_STORED_BYTES,
  type Sheet,
  shownText,
  type Tables,
  textCell,
  unreadable,
} from "./table.ts";
import { type Libraries, measureWorkbook, TOO_LARGE } from "./workbook-parts.ts";
import type { ZippedFile } from "./zip.ts";

const MAX_SHEETS = 200;
const MAX_SHEET_NAME_LENGTH = 40;
const MAX_MERGED_CELLS = 1_000_000;
// A text or a format is stored once and read for each of its cells, even if nothing of it shows.
const MAX_CHARACTERS_READ = 5_000_000;
// Kept back from the stored size, for the sheets' names and faults.
const SHEET_BYTES = 400;
// Narrower or lower than this, nothing can be read. In characters, and in points.
const LEAST_WIDTH = 0.5;
const LEAST_HEIGHT = 2;
// Excel's built-in short date, which each computer shows in its own order.
const LOCAL_DATE = /^m\/d\/yyyy(?: h:mm)?$/;

/** What is left for the sheets that have not been read yet. */
interface Room {
  bytes: number;
  characters: number;
}

/** The visible sheets, as they show. */
export async function readWorkbook(libraries: Libraries, files: ZippedFile[]): Promise<Tables | Refusal> {
  const measured = measureWorkbook(libraries, files);
  if (measured instanceof Refusal) return measured;
  if (measured.isChart.length > MAX_SHEETS) {
    return unreadable(`The workbook has more than ${MAX_SHEETS} sheets. Copy the one you need into a new one.`);
  }

  const hiddenSheets: string[] = [];
  const { sheets: stored } = await libraries.readXlsx(measured.zip, {
    readStyles: true,
    range: measured.range,
    sheets: ({ name, index, hidden, veryHidden }) => {
      if (hidden || veryHidden) hiddenSheets.push(sheetName(name));
      return !hidden && !veryHidden && !measured.isChart[index];
    },
  });
  if (!stored.every(clearMergedCells)) return unreadable(TOO_LARGE);

  // Small sheets go first, so that a large one of workings does not crowd out the one that is meant.
  const room = { bytes: MAX_STORED_BYTES - SHEET_BYTES * measured.isChart.length, characters: MAX_CHARACTERS_READ };
  const bySize = stored.toSorted((a, b) => gridCells(a) - gridCells(b));
  const shown = new Map(bySize.map((sheet) => [sheet, asShown(libraries, sheet, room)]));
  return { sheets: stored.flatMap((sheet) => shown.get(sheet) ?? []), hiddenSheets };
}

function sheetName(name: string): string {
  return shownText(textCell(name)).slice(0, MAX_SHEET_NAME_LENGTH).toWellFormed();
}

function gridCells({ rows }: StoredSheet): number {
  return rows.length * (rows[0]?.length ?? 0);
}

/** Merged cells show only the first one's value, and may keep the others'. False if they overlap past all reason. */
function clearMergedCells({ rows, cells, merges = [] }: StoredSheet): boolean {
  let visited = 0;
  for (const { startRow, startCol, endRow, endCol } of merges) {
    for (const [offset, values] of rows.slice(startRow, endRow + 1).entries()) {
      const end = Math.min(endCol + 1, values.length);
      visited += Math.max(1, end - startCol);
      if (!(visited <= MAX_MERGED_CELLS)) return false;
      for (let column = offset === 0 ? startCol + 1 : startCol; column < end; column++) {
        values[column] = null;
        cells?.delete(`${startRow + offset},${column}`);
      }
    }
  }
  return true;
}

function asShown(libraries: Libraries, stored: StoredSheet, room: Room): Sheet {
  const sheet: Sheet = { name: sheetName(stored.name), rows: [], hiddenRows: [], struckRows: [], hiddenColumns: [] };
  const fits = (value: unknown): boolean => (room.bytes -= Buffer.byteLength(JSON.stringify(value)) + 1) >= 0;
  const tooLarge = (): Sheet => ({
    ...sheet,
    fault: `The sheet “${sheet.name}” holds too much text. Copy the rows you need into a new workbook.`,
  });

  const hiddenColumns = (stored.columns ?? [])
    .slice(0, stored.rows[0]?.length ?? 0)
    .flatMap(({ hidden, width = Infinity }, index) => (hidden || width < LEAST_WIDTH ? [index] : []));
  if (!fits(hiddenColumns)) return tooLarge();
  sheet.hiddenColumns = hiddenColumns;

  for (const [index, values] of stored.rows.entries()) {
    const cells: Cell[] = [];
    let isStruck = false;
    for (const [column, value] of values.entries()) {
      const { style, formula, type } = stored.cells?.get(`${index},${column}`) ?? {};
      const pattern = style?.numFmt ?? "General";
      if (value !== null) room.characters -= Math.min(String(value).length, MAX_CELL_LENGTH) + pattern.length;
      if (room.characters < 0) return tooLarge();
      // A program that writes a formula may leave it for a spreadsheet to work out.
      const isError = type === "error" || (formula !== undefined && value === null);
      const cell = isError ? "#N/A" : shownCell(libraries, value, pattern);
      if (cell === "") continue;
      const gap = Array.from({ length: column - cells.length }, () => "");
      if (!fits([...gap, cell])) return tooLarge();
      cells.push(...gap, cell);
      isStruck ||= style?.font?.strikethrough ?? false;
    }

    const { hidden, height = Infinity } = stored.rowDefs?.get(index) ?? {};
    const isHidden = cells.length > 0 && (hidden === true || height < LEAST_HEIGHT);
    if (!fits(isHidden || isStruck ? [index, index] : [])) return tooLarge();
    sheet.rows.push(cells);
    if (isHidden) sheet.hiddenRows.push(index + 1);
    if (isStruck) sheet.struckRows.push(index + 1);
  }
  return sheet;
}

function shownCell({ format, excelDigits }: Libraries, value: CellValue, pattern: string): Cell {
  // A format that makes no sense shows as ######.
  const formatted = (held: string | number | Date): Cell =>
    textCell(format(pattern, held, { throws: false, ignoreTimezone: true }));
  const isUnformatted = /^(?:General|@)$/i.test(pattern);
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "string") {
    const cell = textCell(value);
    const shown = typeof cell === "string" && !isUnformatted ? formatted(cell) : cell;
    return shown === "######" ? cell : shown;
  }
  if (!Number.isFinite(Number(value))) return "#NUM!";
  if (value instanceof Date) {
    const day = value.toISOString().slice(0, 10);
    return { shown: LOCAL_DATE.test(pattern) ? day : shownText(formatted(value)), day };
  }
  // Excel has already put zeros in place of any digits past the fifteenth.
  if (Math.abs(value) >= 1e15) return value.toExponential(5).toUpperCase();

  const number = Math.abs(value) < 1e-9 ? "0" : excelDigits.format(value);
  const shown = isUnformatted ? number : shownText(formatted(Number(number)));
  return shown === "" || (shown === number && !number.includes(".")) ? shown : { shown, number };
}
