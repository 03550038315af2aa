import { Refusal } from "../vocabulary/refusal.ts";
import { isOfx, ofxAsCsv } from "./ofx.ts";
import {
  MAX_STORED_BYTES,
  NOT_A_TABLE,
  type Tables,
  TOO_MUCH_TEXT,
  unreadable,
  type Wrapping,
  ZIP_OR_SPLIT,
} from "./table.ts";
import { readWorkbook } from "./workbook.ts";
import { filesIn, onlyFileOf } from "./zip.ts";

const MAX_FILE_BYTES = 1_000_000;
// What spreadsheets save here. Left to choose among all, a detector takes rows of digits for Baltic.
const ENCODINGS = ["UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252"];
// Given a whole file of 4 MB, the detector runs out of memory.
const SAMPLE_BYTES = 100_000;
// Excel saves every row that was ever formatted, as bare separators.
const EMPTY_ROWS_AT_END = /([^\s,;][ \t,;]*)[\r\n][\s,;]*$/;

/** An upload, or pasted text, as its owner sees it. The libraries load here, to stay out of the Worker's start. */
export async function readTables(content: string | Uint8Array): Promise<Tables | Refusal> {
  if (Buffer.byteLength(content) > MAX_FILE_BYTES) return unreadable(`The file is over 1 MB. ${ZIP_OR_SPLIT}`);
  return typeof content === "string" ? fromText(content) : fromBytes(content);
}

async function fromBytes(content: Uint8Array, wrapping?: Wrapping): Promise<Tables | Refusal> {
  const magic = Buffer.from(content.subarray(0, 4)).toString("hex");
  if (magic === "d0cf11e0") return unreadable("This is an old .xls file, or has a password. Save it as plain .xlsx.");
  if (magic === "25504446") return unreadable("This is a PDF. Export the same list as CSV or .xlsx.");
  if (magic !== "504b0304") return fromText(await decode(content), wrapping);
  if (wrapping) return unreadable("The zip holds a workbook, or another zip. Unpack it, and upload what is inside.");

  // Whatever is malformed throws, and a library's message may quote a cell.
  return fromZip(content).catch(() => unreadable(NOT_A_TABLE));
}

async function fromZip(content: Uint8Array): Promise<Tables | Refusal> {
  const files = filesIn(content);
  if (files instanceof Refusal) return files;
  const file = onlyFileOf(files);
  if (file instanceof Refusal) return file;
  return file ? fromBytes(file, "zip") : readWorkbook(await import("./workbook-libraries.ts"), files);
}

async function decode(bytes: Uint8Array): Promise<string> {
  const { detect } = await import("jschardet");
  const firstNonAscii = Math.max(
    0,
    bytes.findIndex((byte) => byte > 0x7f),
  );
  const start = bytes.subarray(firstNonAscii, firstNonAscii + SAMPLE_BYTES);
  // The detector takes SO, SI and ESC to rule UTF-8 out.
  const sample = Buffer.from(start.filter((byte) => byte !== 0x0e && byte !== 0x0f && byte !== 0x1b));
  // Its types omit the null that it answers for plain ASCII.
  const { encoding }: { encoding: string | null } = detect(sample, { detectEncodings: ENCODINGS });
  return new TextDecoder(encoding ?? undefined).decode(bytes);
}

function fromText(whole: string, wrapping?: Wrapping): Tables | Refusal {
  if (!isOfx(whole)) return asTables(whole, wrapping);
  const csv = ofxAsCsv(whole);
  return csv instanceof Refusal ? csv : asTables(csv, "ofx");
}

function asTables(whole: string, wrapping: Wrapping | undefined): Tables | Refusal {
  const text = whole.replace(EMPTY_ROWS_AT_END, "$1").toWellFormed();
  if (text.trim() === "") return unreadable("The file is empty.");
  if (isBinary(text.slice(0, 1000))) return unreadable(NOT_A_TABLE);
  const fits = Buffer.byteLength(JSON.stringify(text)) <= MAX_STORED_BYTES;
  return fits ? { text, ...(wrapping && { wrapping }) } : unreadable(TOO_MUCH_TEXT);
}

/** A few control characters are no sign: some banks' exports have them. */
function isBinary(start: string): boolean {
  return (start.match(/[^\P{Cc}\s]/gu)?.length ?? 0) * 20 > start.length;
}
