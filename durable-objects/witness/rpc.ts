import type { Receipt } from "../../core/vocabulary/intent.ts";

/** Something that must outlive a restore, with the chain entry that it follows from. The witness does not read it. */
export interface Fact extends Receipt {
  name: string;
  json: string;
}

/** What a chain has gained between two of its entries. */
export interface Note {
  after: Receipt;
  head: Receipt;
  facts: Fact[];
}

export interface Page extends Note {
  number: number;
  startedAtMs: number;
  /** Its first note began on the page before. */
  continues?: true;
}

export interface Answer {
  /** The last that it was told of this Ledger. */
  head: Receipt | undefined;
  rowsToday: number;
}

export interface WitnessRpc {
  /** Keeps the note only if it follows on from the last. */
  tell(ledgerId: string, note?: Note): Promise<Answer>;
  /** The newest, unless one is named. */
  readPage(ledgerId: string, number?: number): Promise<Page | undefined>;
  /** Answers the day's total. */
  countRows(rows: number): Promise<number>;
}
