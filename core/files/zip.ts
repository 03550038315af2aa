import { crc32, inflateRawSync } from "node:zlib";
import { Refusal } from "../vocabulary/refusal.ts";
import { unreadable } from "./table.ts";

// The zip library neither checks a file's checksum nor stops at the size that it claims, so it is only used to write.
// Whatever is malformed throws.

export const MAX_UNPACKED_BYTES = 4_000_000;

// Folders, and what macOS adds to a zip.
const NO_FILE = /\/$|^__MACOSX\/|(?:^|\/)\.DS_Store$/;
const DOCUMENT_PART = /^xl\/|\.xml$/;

const [ENTRY, END, END_64] = [0x02_01_4b_50, 0x06_05_4b_50, 0x07_06_4b_50];
// Stands for a number that is in Zip64's own field. Some programs write small files so.
const IN_ZIP_64 = 0xff_ff_ff_ff;

export interface ZippedFile {
  name: string;
  /** It cannot unpack to more. */
  unpackedBytes: number;
  unpack(): Uint8Array;
}

export function filesIn(content: Uint8Array): ZippedFile[] | Refusal {
  const zip = Buffer.from(content.buffer, content.byteOffset, content.length);
  const files: ZippedFile[] = [];
  const { start, count } = directoryOf(zip);
  for (let at = start; zip.readUInt32LE(at) === ENTRY;) {
    if (zip.readUInt16LE(at + 8) & 1)
      return unreadable("The zip has a password. Unpack it, and upload what is inside.");
    const extraAt = at + 46 + zip.readUInt16LE(at + 28);
    const commentAt = extraAt + zip.readUInt16LE(at + 30);
    files.push(fileOf(zip, zip.subarray(at, extraAt), zip.subarray(extraAt, commentAt)));
    at = commentAt + zip.readUInt16LE(at + 32);
  }
  if (files.length !== count) throw new Error("The zip does not list all of its files");
  return files.filter(({ name }) => !NO_FILE.test(name));
}

/** Some banks zip a statement. Undefined if the zip is a document, such as a workbook. */
export function onlyFileOf(files: ZippedFile[]): Uint8Array | Refusal | undefined {
  const [file, another] = files;
  if (!file || files.some(({ name }) => DOCUMENT_PART.test(name))) return undefined;
  if (another) return unreadable("The zip holds more than one file. Unpack it, and upload one at a time.");
  if (file.unpackedBytes > MAX_UNPACKED_BYTES)
    return unreadable("The zip unpacks to more than 4 MB. Split what is inside, or download a shorter period.");
  return file.unpack();
}

function directoryOf(zip: Buffer): { start: number; count: number } {
  let end = zip.length - 22;
  while (zip.readUInt32LE(end) !== END) end--;
  if (zip.readUInt32LE(end - 20) !== END_64) {
    return { start: zip.readUInt32LE(end + 16), count: zip.readUInt16LE(end + 10) };
  }
  const end64 = readLong(zip, end - 12);
  return { start: readLong(zip, end64 + 48), count: readLong(zip, end64 + 32) };
}

function fileOf(zip: Buffer, entry: Buffer, extra: Buffer): ZippedFile {
  let longs = 0;
  const [unpackedBytes = 0, packedBytes = 0, at = 0] = [24, 20, 42]
    .map((field) => entry.readUInt32LE(field))
    .map((number) => (number === IN_ZIP_64 ? readLong(zip64FieldOf(extra), 8 * longs++) : number));
  const name = entry.subarray(46);
  const nameEnd = at + 30 + zip.readUInt16LE(at + 26);
  // No checksum covers a name, and a workbook's part that lost its own would read as empty.
  if (!name.equals(zip.subarray(at + 30, nameEnd))) throw new Error("A file in the zip has two names");

  const packed = zip.subarray(nameEnd + zip.readUInt16LE(at + 28)).subarray(0, packedBytes);
  const unpack = (): Uint8Array => {
    const isStored = entry.readUInt16LE(10) === 0;
    const bytes = isStored ? packed : inflateRawSync(packed, { maxOutputLength: unpackedBytes + 1 });
    if (bytes.length === unpackedBytes && crc32(bytes) === entry.readUInt32LE(16)) return bytes;
    throw new Error("A file in the zip is damaged");
  };
  return { name: name.toString(), unpackedBytes: Math.max(packedBytes, unpackedBytes), unpack };
}

function zip64FieldOf(extra: Buffer): Buffer {
  let at = 0;
  while (extra.readUInt16LE(at) !== 1) at += 4 + extra.readUInt16LE(at + 2);
  return extra.subarray(at + 4);
}

function readLong(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}
