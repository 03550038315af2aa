import { type Json, toCents, toRands, total } from "../model/facts.ts";
import type { Random } from "../random.ts";
import { dateOf, dayFrom } from "./calendar.ts";

export interface Row {
  /** Empty where the layout has no column for it. */
  code: string;
  account: string;
  cents: number;
  reference: string;
}

export interface Posting {
  day: number;
  /** Negative for a debit. */
  cents: number;
  text: string;
  is: "line" | "edited line" | "bulk" | "return" | "fee";
  /** The lines that it really paid or returned, whatever its text says. */
  codes: string[];
}

export const TEMPLATE = {
  columns: ["date", "cents", "empty", "own_reference", "reference", "account_number"],
  headings: "Date,Cents,Spare,Ours,Theirs,Account",
};

/** How many rows come first, and the columns of the own reference, the account, the amount and the reference. */
const LAYOUTS: Record<string, [number, number[]]> = {
  fnb: [4, [5, 1, 4, 6]],
  absa: [0, [-1, 0, 3, 4]],
  template: [1, [3, 5, 1, 4]],
  list: [1, [5, 2, 3, 4]],
};

/** Reads the text itself, as a bank would. Absa's file and a list to pay by hand have no day. */
export function readFile({ file, format }: Json): { day?: number; rows: Row[] } {
  const table: string[][] = file
    .trimEnd()
    .split("\r\n")
    .map((line: string) => line.split(","));
  const [headings, columns] = LAYOUTS[format] as [number, number[]];
  const rows = table.slice(headings).map((cells) => {
    const [own = "", account = "", amount = "", reference = ""] = columns.map((column) => cells[column]);
    return {
      code: own.slice(0, 8),
      account,
      cents: format === "template" ? Number(amount) : toCents(amount),
      reference,
    };
  });
  const written = table[1]?.[0] ?? "";
  const dates: Json = {
    fnb: written.split("-").toReversed().join("-"),
    template: written.replace(/(..)(..)$/, "-$1-$2"),
  };
  return { rows, day: dates[format] && dayFrom(dates[format]) };
}

/** The business's own bank, and a careless person at its website. */
export class Bank {
  readonly postings: Posting[] = [];
  /** Absa's file has no reference for the business's own statement. */
  showsCodes = true;

  constructor(
    private readonly random: Random,
    private readonly count: (happening: string) => void,
  ) {}

  take(rows: Row[], firstDay: number) {
    const { random } = this;
    const times = random.pick([0, 1, 1, 1, 1, 1, 2, 2]);
    this.count(`file imported ${["never", "once", "twice"][times]}`);
    for (let time = 0; time < times; time++) {
      const lateDays = random.pick([0, 0, 0, 0, 1, 3, 8, 12]);
      const kept = random.chance(0.2) ? rows.filter(() => random.chance(0.6)) : rows;
      if (lateDays > 0) this.count("file imported late");
      if (kept.length < rows.length) this.count("file imported in part");
      this.#pay(kept, firstDay + lateDays);
    }
  }

  #pay(rows: Row[], day: number) {
    const { random, postings } = this;
    const isBulk = this.showsCodes ? rows.length > 1 && random.chance(0.5) : rows.length > 0;
    if (isBulk) {
      const nameless = rows.length > 1 ? "BULK PAYMENT" : `PMT ${rows[0]?.reference}`;
      const text = this.showsCodes && random.chance(0.3) ? `BULK ${rows[0]?.code}` : nameless;
      postings.push({ day, cents: -total(rows), text, is: "bulk", codes: rows.map(({ code }) => code) });
    }
    for (const { code, cents } of rows) {
      const isEdited = !isBulk && random.chance(0.1);
      const [paid, codes] = [isEdited ? cents + random.between(1, 9000) : cents, [code]];
      if (!isBulk)
        postings.push({ day, cents: -paid, text: `PMT ${code}`, is: isEdited ? "edited line" : "line", codes });
      if (this.showsCodes && random.chance(0.15))
        postings.push({ day: day + random.between(0, 6), cents: paid, text: `UNPAID ${code}`, is: "return", codes });
    }
    if (random.chance(0.3)) postings.push({ day, cents: -random.between(100, 900), text: "FEE", is: "fee", codes: [] });
  }

  statement(from: number, to: number) {
    const postings = this.postings.filter(({ day }) => day >= from && day <= to).toSorted((a, b) => a.day - b.day);
    const rows = postings.map(({ day, cents, text }) =>
      [dateOf(day), text, cents > 0 ? toRands(cents) : "", cents < 0 ? toRands(-cents) : ""].join(),
    );
    const listed = this.random.chance(0.3) ? rows.toReversed() : rows;
    return { postings, content: ["Date,Description,Money in,Money out", ...listed].join("\n") };
  }
}
