import { deflateRawSync } from "node:zlib";
import { strFromU8, unzipSync, zipSync } from "fflate";
import { FIRST_PREV, hashEntry } from "../../core/audit/entry.ts";
import { BACKUP_HEADING } from "../../core/deployment/backup.ts";
import { defaultPolicy } from "../../core/policy/policy.ts";
import type { Content } from "../import-draft.ts";
import { MEMBER_HEADINGS, memberRow } from "../members.ts";
import { farRow, spreadsheet, type Tab, withPartChanged, zipped } from "../spreadsheet.ts";
import { ANNA, BHEKI, csv, HEADINGS } from "../workerd/imports/fixtures.ts";
import { ofx } from "../workerd/imports/statement-layouts.ts";
import type { Seed } from "./seeds.ts";

// The worst files that can be thought of, each about as large as the limits let it be.

const FILE_BYTES = 990_000;
const UNPACKED_BYTES = 3_950_000;
const SHEET = "xl/worksheets/sheet1.xml";
const CLEAN = [HEADINGS, ANNA, BHEKI];

const fill = (piece: string, bytes = FILE_BYTES) => piece.repeat(Math.floor(bytes / Buffer.byteLength(piece)));
const times = <Item>(length: number, item: (index: number) => Item) => Array.from({ length }, (_, at) => item(at));
const rows = (length: number, row: (index: number) => string) => times(length, row).join("\n");
const inPart = (part: string, before: string, xml: string) =>
  withPartChanged(CLEAN, part, (text) => text.replace(before, () => xml + before));
const inSheet = (xml: string) => inPart(SHEET, "</sheetData>", xml);
const inStrings = (xml: string) => inPart("xl/sharedStrings.xml", "</sst>", xml);
const sheets = (tab: Tab) => spreadsheet(CLEAN, ...times(199, () => tab));
const numbers = (length: number, width: number, cell = "<c><v>1</v></c>") =>
  `<row>${cell.repeat(width)}</row>`.repeat(length);

/** A zip of one file, which says that it unpacks to `claimedBytes`. */
export function bomb(megabytes: number, claimedBytes: number) {
  const SYNC_FLUSH = 2;
  const block = deflateRawSync(Buffer.alloc(1_000_000, "a"), { finishFlush: SYNC_FLUSH });
  const packed = Buffer.concat([...times(megabytes, () => block), deflateRawSync("")]);
  const zip = Buffer.from(zipSync({ "a.csv": packed }, { level: 0 }));
  const entry = zip.lastIndexOf("PK\x01\x02");
  zip.writeUInt16LE(8, entry + 10);
  zip.writeUInt32LE(claimedBytes, entry + 24);
  return zip;
}

/** Every tab names the first sheet's part, each by another path. */
export function onePartManyTimes(moreRows: string) {
  const parts = unzipSync(spreadsheet({ rows: CLEAN, moreRows }, ...times(199, () => [["a"]])));
  const name = "xl/_rels/workbook.xml.rels";
  const relations = strFromU8(parts[name] ?? new Uint8Array());
  return zipSync({ ...parts, [name]: Buffer.from(relations.replaceAll(/sheet\d+\.xml/g, "$&/../sheet1.xml")) });
}

const RUNS = [" ", "0", "1,", "1 ", "(", "R", "a", "-", "acc ", "\u0301", "\ufdfa", "Total", "'", "1-"];
const TABLES = {
  run: [HEADINGS, ANNA],
  invoices: [
    ["Invoice no", "Customer", "Due date", "Amount due"],
    ["A-1", "Kelp", "2026-04-02", "5"],
  ],
  statement: [
    ["Date", "Details", "Amount", "Balance"],
    ["2026-03-02", "Sale", "1", "1"],
  ],
  mandates: [MEMBER_HEADINGS, memberRow(1).map(String)],
  collection_results: [
    ["RECORD_TYPE", "VALUE", "COLLECTION_STATUS"],
    ["D", "1", "SUCCESS"],
  ],
};

function tableShapes([headings = [], row = []]: string[][]): Record<string, () => Content> {
  const longRun = (index: number) => `"${fill(RUNS[index % RUNS.length] ?? "", 960)}${index}!"`;
  const wide = (cell: (row: number, column: number) => string, length: number) =>
    `${[...headings, ...times(990, (at) => `h${at}`)].join()}\n${rows(length, (index) => [...row, ...times(990, (at) => cell(index, at))].join())}`;
  return {
    "a million empty cells": () => wide(() => "", 930),
    "half a million cells": () => wide((index, at) => String((index + at) % 10), 480),
    "long runs in every field": () =>
      `${headings.join()}\n${rows(960, (index) => row.with(index % row.length, longRun(index >> 1)).join())}`,
    "long runs in titles and notes": () =>
      `${rows(45, longRun)}\n${headings.join()}\n${row.join()}\n${rows(900, longRun)}`,
    "rows of every width": () => `${headings.join()}\n${rows(1990, (index) => row.join() + ",".repeat(index % 800))}`,
    "every separator": () => `${headings.join()}\n${rows(1990, () => fill("a,1;b|2\t", 400))}`,
  };
}

const OTHERS: Partial<Record<Seed["kind"], Record<string, () => Content>>> = {
  run: {
    "one line of commas": () => `a${fill(",")}`,
    "one cell of quotation marks": () => csv(`"${fill('""', 600_000)}"`),
    "empty rows, and then one more": () => `${csv(ANNA)}${fill(";\n", 600_000)}x`,
    "bytes of no encoding": () => Buffer.from(times(FILE_BYTES, (at) => 128 + ((at * at) % 127))),
    "a question for each row": () =>
      `${HEADINGS.join()},Status\n${rows(
        1999,
        (index) =>
          `${ANNA.join()},${fill(
            index.toString(26).replaceAll(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)] ?? ""),
            400,
          )}`,
      )}`,
    "the largest amounts, and a wrong total": () =>
      csv(...times(1990, () => ANNA.with(3, "9999999999.99")), "Total,,,1,"),
    "a workbook of 200 sheets": () => sheets({ rows: times(60, () => ANNA) }),
    "a workbook of 250,000 cells": () => inSheet(numbers(1000, 249)),
    "a workbook of 180,000 formatted cells": () => inSheet(numbers(1000, 180, '<c s="1"><v>1</v></c>')),
    "a workbook of 250,000 empty, formatted cells": () => inSheet(numbers(1000, 249, '<c s="1"/>') + farRow("IZ1100")),
    "a workbook that spans a million cells": () => inSheet(farRow("CE12000")),
    "a workbook of empty rows": () => inSheet(fill('<row ht="1"/>', UNPACKED_BYTES)),
    "a workbook of far, hidden rows": () => inSheet(rows(130_000, (at) => `<row r="${at + 9}" hidden="1"/>`)),
    "a workbook with the last cell": () => inSheet(farRow("XFD1048576")),
    "a workbook with the last column on each sheet": () => sheets({ rows: [], columnAttributes: { 16_384: "" } }),
    "a workbook with every width on 120 sheets": () =>
      zipSync(
        Object.fromEntries(
          Object.entries(unzipSync(spreadsheet(...times(120, () => CLEAN)))).map(([name, part]) => [
            name,
            Buffer.from(strFromU8(part).replace("<cols>", '<cols><col min="1" max="16384" width="9"/>')),
          ]),
        ),
      ),
    "a workbook whose widths hide behind a >": () =>
      inPart(SHEET, "</cols>", fill('<col x=">" min="1" max="16384" width="9"/>', UNPACKED_BYTES)),
    "a workbook whose far cells hide behind a prefix": () =>
      spreadsheet(
        { rows: CLEAN, moreRows: farRow("CA12000") },
        ...times(199, () => ({ rows: [], moreRows: '<row><a-b:c r="CA12000"><a-b:v>1</a-b:v></a-b:c></row>' })),
      ),
    "a workbook with one part under many names": () => onePartManyTimes(numbers(1000, 200)),
    "a workbook of merges": () => inPart(SHEET, "</mergeCells>", fill('<mergeCell ref="Z1:Z2"/>', UNPACKED_BYTES)),
    "a workbook of links": () =>
      inPart(
        SHEET,
        "</worksheet>",
        `<hyperlinks>${rows(90_000, (at) => `<hyperlink ref="A${at + 1}" location="a"/>`)}</hyperlinks>`,
      ),
    "a workbook nested deep in its sheet": () => inSheet(`${"<a>".repeat(550_000)}${"</a>".repeat(550_000)}`),
    "a workbook nested deep in its texts": () => inStrings(`${"<a>".repeat(550_000)}${"</a>".repeat(550_000)}`),
    "a workbook of empty texts": () => inStrings(fill("<si/>", UNPACKED_BYTES)),
    "a workbook of tiny texts": () => inStrings(fill("<si><t>a</t></si>", UNPACKED_BYTES)),
    "a workbook of 60,000 texts": () =>
      inStrings(rows(60_000, (at) => `<si><t xml:space="preserve">Kelp ${at}</t></si>`)),
    "a workbook of tiny runs of text": () =>
      inSheet(`<row><c t="inlineStr"><is>${fill("<r/>", UNPACKED_BYTES)}</is></c></row>`),
    "a workbook of styles": () => inPart("xl/styles.xml", "</cellXfs>", fill("<xf/>", UNPACKED_BYTES)),
    "a workbook of attributes": () => inSheet(`<row ${times(300_000, (at) => `a${at.toString(36)}=""`).join(" ")}/>`),
    "a workbook with one huge text in every cell": () =>
      spreadsheet([HEADINGS, ...times(1900, () => times(20, () => fill("word ", 3000)))]),
    "a workbook with a huge text": () => inStrings(`<si><t>${fill("&amp;_x0041_", UNPACKED_BYTES)}</t></si>`),
    "a workbook with as many texts and cells as fit": () => {
      const parts = unzipSync(inSheet(numbers(1000, 120, '<c s="1"><v>1</v></c>')));
      const texts = Buffer.from(`<sst>${"<si><t>a</t></si>".repeat(74_000)}</sst>`);
      return zipSync({ ...parts, "xl/sharedStrings.xml": texts });
    },
    "a workbook of open comments": () => inSheet(fill("<!--", UNPACKED_BYTES)),
    "a workbook of open tags": () => inSheet(fill('<c r="', UNPACKED_BYTES)),
    "a workbook of relations": () =>
      inPart("xl/_rels/workbook.xml.rels", "</Relationships>", fill("<Relationship/>", UNPACKED_BYTES)),
    "a workbook of long formats": () =>
      spreadsheet([HEADINGS, ...times(1900, (at) => [{ value: 1.5, format: `${fill("#,0?", 1400)}"${at}"` }])]),
    "a workbook of fine fractions": () =>
      spreadsheet([HEADINGS, ...times(1900, () => times(20, () => ({ value: Math.PI, format: "?/???????????????" })))]),
    "a workbook of many parts": () => zipped(Object.fromEntries(times(9000, (at) => [`xl/${at}.xml`, ""]))),
  },
  invoices: {
    "10,000 invoices": () => `${TABLES.invoices[0]?.join()}\n${rows(9999, (at) => `A-${at},Kelp ${at},2026-04-02,5`)}`,
    "one number, with 10,000 amounts": () =>
      `${TABLES.invoices[0]?.join()}\n${rows(9999, (at) => `A-1,Kelp,02/04/2026,${at + 1}`)}`,
  },
  statement: {
    "12,000 breaks in the balance": () =>
      `Date,Details,Amount,Fee,Balance\n${rows(11_999, (at) => `2026-03-02,Sale,9999999999.99,1,${at}`)}`,
    "12,000 rows with no amount": () => `Date,Details,Amount,Balance\n${rows(11_999, () => "2026-03-02,Sale,,")}`,
    "12,000 notes": () => `Date,Details,Amount\n2026-03-02,Sale,1\n${rows(11_990, (at) => `Note ${at}`)}`,
    "a workbook of 10,000 rows": () =>
      spreadsheet([
        ["Date", "Details", "Amount", "Balance"],
        ...times(10_000, (at) => [{ value: 46_000, format: "yyyy-mm-dd" }, `Sale ${at}`, 1, at + 1]),
      ]),
    "OFX of 11,990 rows, zipped": () => zipped({ "a.ofx": largeOfx(11_990) }),
    "OFX of empty transactions": () => zipped({ "a.ofx": `<OFX>${fill("<STMTTRN>", UNPACKED_BYTES)}</OFX>` }),
    "OFX nested deep": () => zipped({ "a.ofx": `<OFX>${fill("<A>", UNPACKED_BYTES)}</OFX>` }),
    "OFX of comments": () => zipped({ "a.ofx": `<OFX>${fill("a<!---->", UNPACKED_BYTES)}</OFX>` }),
    "OFX of tags that never end": () => zipped({ "a.ofx": `<OFX>${fill("<A", 2e6)}${fill("<![CDATA[", 1.9e6)}` }),
    "OFX of entities": () => zipped({ "a.ofx": ofx([`<MEMO>${fill("&#1;", UNPACKED_BYTES)}`]) }),
    "OFX of spaces": () => zipped({ "a.ofx": ofx([`<MEMO>${fill("a ", UNPACKED_BYTES)}`]) }),
    "OFX of quotation marks": () => zipped({ "a.ofx": ofx([`<MEMO>${fill('"', UNPACKED_BYTES)}`]) }),
    "OFX of many long memos": () => zipped({ "a.ofx": ofx(times(200, () => `<MEMO>${fill('" ', 19_000)}`)) }),
    "OFX with a long account and date": () => ofx([`<ACCTID>${fill("1 ", 4e5)}x<DTPOSTED>${fill("1", 4e5)}x`]),
    "a zip of 4 MB of accents": () => zipped({ "a.csv": fill("é,", UNPACKED_BYTES) }),
    "a zip bomb": () => bomb(950, 950_000_000),
    "a zip bomb that says it is small": () => bomb(950, 1000),
    "a zip that lists 4 billion files": () => {
      const zip = Buffer.from(zipped({ "a.csv": "a" }));
      const [end, end64] = [zip.subarray(-22), Buffer.alloc(76)];
      end64.write("PK\x06\x06");
      end64.writeUInt32LE(0xff_ff_ff_ff, 32);
      end64.write("PK\x06\x07", 56);
      end64.writeUInt32LE(zip.length - 22, 64);
      return Buffer.concat([zip.subarray(0, -22), end64, end.fill(0xff, 8, 20)]);
    },
  },
};

/** As a bank writes OFX 2: about 250 bytes for each transaction. */
export function largeOfx(length: number) {
  const transaction = (at: number) =>
    `\n  <TRNTYPE>CREDIT</TRNTYPE>\n  <DTPOSTED>20260302120000.000[+2:SAST]</DTPOSTED>\n  <TRNAMT>${at + 1}.00</TRNAMT>\n  <FITID>${2e15 + at}</FITID>\n  <NAME>Protea Print</NAME>\n  <MEMO>Payment received INV-${at}</MEMO>\n`;
  return ofx(times(length, transaction)).replace("OFXHEADER:100", '<?xml version="1.0"?><?OFX OFXHEADER="200"?>');
}

const EXPORTS = {
  chain: {
    "a field that cannot be made text": () => {
      const policy = defaultPolicy("production");
      const entry = { seq: 1, type: { toString: null }, environment: "production", policy, prev: FIRST_PREV };
      return JSON.stringify({ ...entry, hash: hashEntry(entry) });
    },
    "nested deep": () => `{"a":${"[".repeat(400_000)}${"]".repeat(400_000)}}`,
    "a text of escapes": () => `{"a":"${fill("\\n", 8e6)}"}`,
    "line ends": () => fill("\n"),
  },
  backup: {
    "one endless line": () => `${BACKUP_HEADING}\n${fill("A", 20e6)}`,
    "line ends": () => `${BACKUP_HEADING}${fill("\n")}`,
  },
};

const shapesOf = <Kind extends string>(kind: Kind, makers: Record<string, () => Content> = {}) =>
  Object.entries(makers).map(([name, make]) => ({ name: `${kind}: ${name}`, kind, make }));

export const SHAPES = [
  ...(Object.keys(TABLES) as Seed["kind"][]).flatMap((kind) =>
    shapesOf(kind, { ...tableShapes(TABLES[kind]), ...OTHERS[kind] }),
  ),
  ...(["chain", "backup"] as const).flatMap((kind) => shapesOf(kind, EXPORTS[kind])),
];
