import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { strFromU8, unzipSync } from "fflate";
import type { Content } from "../import-draft.ts";
import { Random } from "../simulation/random.ts";
import { type Entry, spreadsheet, zipped } from "../spreadsheet.ts";
import { mutatedBytes, mutatedGrid, mutatedMarkup, mutatedText, withOneChanged } from "./mutations.ts";
import { type Seed, SEEDS } from "./seeds.ts";

export interface Upload extends Seed {
  /** Another file, and how the reading of this one must stand to it. */
  twin?: { content: Content; must: "read the same" | "read the same or be refused" | "lose no row unasked" };
}

type Made = Pick<Upload, "content" | "twin">;
type Maker = (random: Random) => Made;

const sameAs = (content: Content) => ({ content, must: "read the same" }) as const;
const damaged = (content: Content) => ({ content, must: "read the same or be refused" }) as const;

function repeatedly<Value>(random: Random, value: Value, change: (random: Random, value: Value) => Value) {
  let changed = value;
  for (let left = random.pick([1, 1, 1, 2, 3, 6]); left > 0; left--) changed = change(random, changed);
  return changed;
}

const SAVED_AS: ((text: string) => Content)[] = [
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text),
  (text) => (/^[\t-\r -~\u00a0-\u00ff’]*$/.test(text) ? Buffer.from(text.replaceAll("’", "\x92"), "latin1") : text),
  (text) => text.replaceAll(/\r\n?|\n/g, "\n"),
  (text) => text.replaceAll(/\r\n?|\n/g, "\r\n"),
  (text) => text.replaceAll(/\r\n?|\n/g, "\r"),
  (text) => `${text}\r\n\r\n`,
];

function textMakers(text: string, change: (random: Random) => string): Record<string, Maker> {
  return {
    "values changed": (random) => ({ content: change(random) }),
    "text changed": (random) => ({ content: repeatedly(random, text, mutatedText) }),
    "bytes changed": (random) => ({ content: repeatedly<Uint8Array>(random, Buffer.from(text), mutatedBytes) }),
    "saved another way": (random) => {
      const changed = change(random);
      return { content: random.pick(SAVED_AS)(changed), twin: sameAs(changed) };
    },
    "a figure emptied": (random) => ({
      content: withOneChanged(random, text, /(?<=^|[,;\t>] ?)[-+]?\d+(?:\.\d+)?(?=[,;\t<\r\n]|$)/g, () => ""),
      twin: { content: text, must: "lose no row unasked" },
    }),
  };
}

function tableMakers(text: string): Record<string, Maker> {
  const delimiter = ["\t", ";"].find((each) => text.includes(each)) ?? ",";
  const grid: string[][] = parse(text, { delimiter, relax_column_count: true, relax_quotes: true, ltrim: true });
  const changed = (random: Random) => repeatedly(random, grid, mutatedGrid);
  const asEntry = (random: Random, cell: string): Entry =>
    /^-?\d+(?:\.\d+)?$/.test(cell)
      ? { stored: cell, format: random.pick(["General", "General", "General", "#,##0.00", "0", "d/m/yyyy"]) }
      : cell;
  return {
    ...textMakers(text, (random) => stringify(changed(random), { delimiter })),
    "more values changed": (random) => ({ content: stringify(mutatedGrid(random, changed(random)), { delimiter }) }),
    // Records of a fixed width have no cells to quote.
    ...(text.includes(delimiter) && {
      quoted: (random: Random) => {
        const rows = changed(random);
        const written = (quoted: boolean) => stringify(rows, { delimiter, quoted, quoted_match: /[\r\n]|^\s/ });
        // In FNB's history the last cell keeps its commas, so quoting its pieces apart changes it.
        const lastTakesRest = text.startsWith("ACCOUNT TRANSACTION HISTORY");
        return { content: written(true), twin: lastTakesRest ? undefined : sameAs(written(false)) };
      },
    }),
    "as a workbook": (random) => ({
      content: spreadsheet(changed(random).map((cells) => cells.slice(0, 26).map((cell) => asEntry(random, cell)))),
    }),
  };
}

function zipMakers(zip: Uint8Array): Record<string, Maker> {
  const parts = Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, part]) => [name, strFromU8(part)]));
  const names = Object.keys(parts);
  const sheet = names.find((name) => name.includes("worksheets/sheet"));
  const withPart = (name: string, change: (text: string) => string) =>
    zipped({ ...parts, [name]: change(parts[name] ?? "") });
  const inPart = (random: Random, name: string) => ({
    content: withPart(name, (text) => repeatedly(random, text, sheet ? mutatedMarkup : mutatedText)),
  });
  return {
    "a part changed": (random) => inPart(random, random.pick(names)),
    "bytes changed": (random) => ({
      // Without its first four bytes it is no zip, and is read as text.
      content: Buffer.concat([zip.subarray(0, 4), mutatedBytes(random, zip.subarray(4))]),
      twin: damaged(zip),
    }),
    ...(sheet && {
      "its sheet changed": (random) => inPart(random, sheet),
      "its sheet cut short": (random) => ({
        content: withPart(sheet, (xml) => xml.slice(0, xml.indexOf("<", random.between(0, xml.length)))),
        twin: damaged(zip),
      }),
    }),
  };
}

function makersFor(content: Content) {
  if (typeof content !== "string") return zipMakers(content);
  if (content.includes("<OFX>")) return textMakers(content, (random) => repeatedly(random, content, mutatedMarkup));
  return tableMakers(content);
}

/** The same for the same seed and files. */
export function uploadOf(seed: number, files = SEEDS): Upload {
  const random = new Random(seed);
  const file = random.weighted(files.map((each) => [typeof each.content === "string" ? 1 : 3, each] as const));
  const [how, make] = random.pick(Object.entries(makersFor(file.content)));
  const made = make(random);
  // People also choose the wrong page for a file.
  const kind = !made.twin && random.chance(0.05) ? random.pick(SEEDS).kind : file.kind;
  return { name: `${kind}: ${file.name}, ${how}`, kind, ...made };
}
