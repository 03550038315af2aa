import { isRecord } from "../vocabulary/inputs.ts";
import type { Receipt } from "../vocabulary/intent.ts";
import { type Checkpoint, hasValidSignature } from "./checkpoint.ts";
import { FIRST_PREV, hashEntry } from "./entry.ts";
import { CHAIN_FORMAT, type ReadEntry } from "./format.ts";

// What follows the chain makes text of these, which a forged object could refuse to become.
const TEXT_FIELDS = ["type", "at", "actor", "intent_id", "operation"];
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** Checks a chain one line at a time, in constant memory. Methods return the problem, if there is one. */
export class ChainVerifier {
  head: Receipt;
  /** The entry at the head. */
  entry: ReadEntry = {};
  /** The problem is a format that this version does not know, so the chain may well be intact. */
  needsUpgrade = false;
  readonly #checkpoint: Checkpoint | undefined;

  constructor(options: { after?: Receipt; checkpoint?: Checkpoint } = {}) {
    this.head = options.after ?? { seq: 0, hash: FIRST_PREV };
    this.#checkpoint = options.checkpoint;
  }

  add(line: string): string | undefined {
    const seq = this.head.seq + 1;
    const read = readEntry(line);
    if (read === undefined) return `entry ${seq} is not a whole JSON object, saved as UTF-8 on one line`;
    const { entry, computedHash, repeatsField } = read;
    // First, because a later format may be hashed in another way.
    const { format = 1 } = entry;
    if (typeof format !== "number" || !Number.isInteger(format) || format < 1)
      return `entry ${seq} has no valid format`;
    this.needsUpgrade = format > CHAIN_FORMAT;
    if (this.needsUpgrade) {
      return `entry ${seq} is in format ${format}, and this version of Randgate reads formats up to ${CHAIN_FORMAT}. Check it with a newer one`;
    }

    if (repeatsField) return `entry ${seq} repeats a field`;
    if (entry.seq !== seq) return `entry ${seq} is missing or out of order`;
    if (entry.prev !== this.head.hash) return `entry ${seq} does not follow the entry before it`;
    if (entry.hash !== computedHash) return `entry ${seq} was altered: its hash does not match its content`;
    const notText = TEXT_FIELDS.find((field) => typeof (entry[field] ?? "") !== "string");
    if (notText) return `entry ${seq} has no valid ${notText}`;
    if (this.#checkpoint && seq === 1 && entry.public_key !== this.#checkpoint.public_key) {
      return "the checkpoint was signed with another key than the one that this chain began with";
    }
    if (seq === this.#checkpoint?.seq && computedHash !== this.#checkpoint.hash) {
      return `entry ${seq} differs from the checkpoint: the chain was rewritten`;
    }
    this.head = { seq, hash: computedHash };
    this.entry = entry;
    return undefined;
  }

  finish(): string | undefined {
    if (this.head.seq === 0) return "there are no entries";
    if (!this.#checkpoint) return undefined;
    if (!hasValidSignature(this.#checkpoint)) return "the checkpoint's signature is not valid";
    if (this.head.seq < this.#checkpoint.seq) {
      return `the chain ends at entry ${this.head.seq}, but the checkpoint saw ${this.#checkpoint.seq}: its tail was cut, or the export is older than the checkpoint`;
    }
    return undefined;
  }
}

function readEntry(line: string): { entry: ReadEntry; computedHash: string; repeatsField: boolean } | undefined {
  try {
    const entry: unknown = JSON.parse(line);
    if (!isRecord(entry)) return undefined;
    // JSON.parse keeps the last of two fields with one name, while a reader may see the first.
    const repeatsField = countStrings(line) !== countStrings(JSON.stringify(entry));
    return { entry, computedHash: hashEntry({ ...entry, hash: undefined }), repeatsField };
  } catch {
    return undefined;
  }
}

function countStrings(json: string): number {
  return json.match(JSON_STRING)?.length ?? 0;
}
