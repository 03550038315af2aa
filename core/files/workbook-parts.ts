import { posix } from "node:path";
import { Refusal } from "../vocabulary/refusal.ts";
import { columnLetter, MAX_ROWS, unreadable } from "./table.ts";
import { attributesOf, type Tag, tagsOf } from "./xml-tags.ts";
import { MAX_UNPACKED_BYTES, type ZippedFile } from "./zip.ts";

export type Libraries = typeof import("./workbook-libraries.ts");

// The reader trusts the sizes that a workbook claims, and fills a whole grid for each sheet, so a few far cells would
// fill the memory. The parts are measured first, and handed on without the widths of columns that hold nothing.

const MAX_GRID_CELLS = 1_000_000;
const MAX_WRITTEN_CELLS = 250_000;
// Outside its sheets, the reader keeps an object for every element. A shared text has two.
const MAX_OTHER_ELEMENTS = 150_000;
// Excel allows 255 characters, and each may be written as an entity.
const MAX_FORMAT_LENGTH = 1500;
// The formatter keeps what it makes of each character. Excel allows about 250 formats.
const MAX_FORMATS_LENGTH = 30_000;
const SHEET_COLUMNS = 16_384;

const WANTED_PART = /^xl\/(?:_rels\/workbook\.xml\.rels|(?:worksheets\/|(?!calcChain))[^/]+\.xml)$/;
// Some programs leave these two out, and the reader insists on them.
const PACKAGE_PARTS = {
  "[Content_Types].xml": Buffer.from("<Types/>"),
  "_rels/.rels": Buffer.from(
    '<Relationships><Relationship Id="book" Type="/officeDocument" Target="xl/workbook.xml"/></Relationships>',
  ),
};

const WAY_ON = "Copy the rows you need into a new one.";
export const TOO_LARGE = `The workbook goes past row ${MAX_ROWS} or a million cells. ${WAY_ON}`;
const ODDLY_WRITTEN = "The workbook is written in an unusual way. Open it in a spreadsheet, and save it again.";

export interface MeasuredWorkbook {
  /** Without pictures, charts and comments. */
  zip: Uint8Array;
  /** Every cell that has a value is inside it. */
  range: string;
  /** For each tab, in order. A chart has a tab of its own, and no cells. */
  isChart: boolean[];
}

interface Extent {
  rows: number;
  columns: number;
}

export function measureWorkbook(libraries: Libraries, files: ZippedFile[]): MeasuredWorkbook | Refusal {
  const wanted = files.filter(({ name }) => WANTED_PART.test(name));
  if (wanted.reduce((sum, { unpackedBytes }) => sum + unpackedBytes, 0) > MAX_UNPACKED_BYTES) {
    return unreadable(`The workbook unpacks to more than 4 MB. ${WAY_ON}`);
  }
  const parts = new Map(wanted.map((file) => [file.name, new TextDecoder().decode(file.unpack())]));
  const isChart = measureOtherParts(parts);
  if (isChart instanceof Refusal) return isChart;

  const sheets = [...parts].flatMap(([name, xml]) =>
    name.includes("worksheets/") || xml.includes("sheetData") ? [xml] : [],
  );
  const extent = measureSheets(libraries, sheets);
  if (extent instanceof Refusal) return extent;
  const packed = Object.fromEntries(
    [...parts].map(([name, xml]) => [name, Buffer.from(withWidthsUpTo(extent.columns, xml))]),
  );
  return {
    zip: libraries.zipSync({ ...packed, ...PACKAGE_PARTS }, { level: 0 }),
    range: `A1:${columnLetter(extent.columns - 1)}${extent.rows}`,
    isChart,
  };
}

/** Says of each tab whether it is a chart. */
function measureOtherParts(parts: Map<string, string>): boolean[] | Refusal {
  const named = (part: string, names: RegExp): Partial<Record<string, string>>[] =>
    tagsOf(parts.get(part) ?? "")
      .filter(({ name }) => names.test(name))
      .map(attributesOf)
      .toArray();
  const relations = named("xl/_rels/workbook.xml.rels", /^Relationship$/).map(({ Id, Type = "", Target = "" }) => ({
    id: Id,
    part: posix.resolve("/xl", Target).slice(1),
    isSheet: Type.endsWith("/worksheet"),
  }));
  const sheets = new Set(relations.flatMap(({ part, isSheet }) => (isSheet ? [part] : [])));

  let elements = 0;
  const formats = new Set<string>();
  for (const [part, xml] of parts) {
    if (sheets.has(part) && part.startsWith("xl/worksheets/")) continue;
    for (const tag of tagsOf(xml)) {
      if (++elements > MAX_OTHER_ELEMENTS) return unreadable(`The workbook has too many texts or styles. ${WAY_ON}`);
      if (tag.name === "numFmt") formats.add(attributesOf(tag).formatCode ?? "");
    }
  }

  const tabs = named("xl/workbook.xml", /^(?:sheet|pivotCache)$/).map((attributes) =>
    Object.entries(attributes).flatMap(([name, id = ""]) => (name.endsWith(":id") ? [id] : [])),
  );
  // A part that is named twice would be read twice, and measured once.
  const hasRepeats = [tabs.flat(), relations.map(({ part }) => part)].some(
    (names) => new Set(names).size < names.length || names.join().includes("&"),
  );
  const hasLongFormats =
    [...formats].some(({ length }) => length >= MAX_FORMAT_LENGTH) || [...formats].join("").length > MAX_FORMATS_LENGTH;
  if (hasRepeats || hasLongFormats || tabs.some((ids) => ids.length === 0)) return unreadable(ODDLY_WRITTEN);
  const charts = new Set(relations.flatMap(({ id, part }) => (part.includes("chartsheets/") ? [id] : [])));
  return tabs.map(([id]) => charts.has(id));
}

function measureSheets({ parseCellRef }: Libraries, sheets: string[]): Extent | Refusal {
  const filled = { rows: 1, columns: 1 };
  const spans: Extent[] = [];
  let writtenCells = 0;
  let sizedColumns = 0;
  for (const xml of sheets) {
    const span = { rows: 0, columns: 0 };
    const places = new Set<number>();
    let [row, cell] = [0, { rows: 0, columns: 0 }];
    for (const tag of tagsOf(xml)) {
      if (tag.name === "col") {
        const { min = 0, max = 0 } = attributesOf(tag);
        sizedColumns += Math.max(0, Math.min(Number(max), SHEET_COLUMNS) - Math.max(0, Number(min)));
      } else if (tag.name === "row") {
        const { r, hidden = "", ht } = attributesOf(tag);
        // The reader forgets that a row is hidden if the row has no number.
        if (!Number(r) && (/^(?:1|true)/.test(hidden) || ht === "0")) return unreadable(ODDLY_WRITTEN);
        [row, cell] = [Number(r) || row + 1, { rows: 0, columns: 0 }];
      } else if (tag.name === "c") {
        const address = attributesOf(tag).r;
        const place = address ? parseCellRef(address) : { row: row - 1, col: cell.columns };
        cell = { rows: place.row + 1, columns: place.col + 1 };
        if (++writtenCells > MAX_WRITTEN_CELLS) return unreadable(TOO_LARGE);
        // The later of two cells in one place would hide the earlier.
        const key = place.row * SHEET_COLUMNS + place.col;
        if (places.has(key)) return unreadable(ODDLY_WRITTEN);
        places.add(key);
        widen(span, cell);
      } else if (/^(?:v|is|f)$/.test(tag.name)) widen(filled, cell);
    }
    spans.push(span);
  }
  const gridCells = spans.reduce(
    (sum, { rows, columns }) => sum + Math.min(rows, filled.rows) * Math.min(columns, filled.columns),
    0,
  );
  // Written so that a size that is not a number fails too. A sheet often gives every one of its columns a width.
  const fits =
    filled.rows <= MAX_ROWS &&
    gridCells <= MAX_GRID_CELLS &&
    sheets.length * filled.columns <= MAX_WRITTEN_CELLS &&
    sizedColumns <= 2 * MAX_GRID_CELLS;
  return fits ? filled : unreadable(TOO_LARGE);
}

function widen(extent: Extent, to: Extent): void {
  extent.rows = Math.max(extent.rows, to.rows);
  extent.columns = Math.max(extent.columns, to.columns);
}

/** The reader keeps an object for each column that has a width. */
function withWidthsUpTo(columns: number, xml: string): string {
  const isTooWide = (tag: Tag): boolean => tag.name === "col" && !(Number(attributesOf(tag).max) <= columns);
  if (!/[<:]col\s/.test(xml)) return xml;
  let [written, from] = ["", 0];
  for (const { attributesEnd: end } of tagsOf(xml).filter(isTooWide)) {
    // Of two attributes with one name, the reader takes the last.
    [written, from] = [`${written}${xml.slice(from, end)} max="${columns}"`, end];
  }
  return written + xml.slice(from);
}
