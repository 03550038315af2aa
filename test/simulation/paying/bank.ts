import { type Json, toCents, toRands, total } from "../model/facts.ts";
import type { Random } from "../random.ts";
import { dateOf, dayFrom } from "./calendar.ts";

export interface Row {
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

/** Reads the text itself, as a bank would. A list to pay by hand has no day. */
export function readFile({ file, format }: Json): { day?: number; rows: Row[] } {
  const table: string[][] = file
    .trimEnd()
    .split("\r\n")
    .map((line: string) => line.split(","));
  const [headings, columns] = format === "fnb" ? [4, [5, 1, 4, 6]] : [1, [5, 2, 3, 4]];
  const rows = table.slice(headings).map((cells) => {
    const [own = "", account = "", amount = "", reference = ""] = columns.map((column) => cells[column]);
    return { code: own.slice(0, 8), account, cents: toCents(amount), reference };
  });
  return { rows, day: format === "fnb" ? dayFrom(table[1]?.[0]?.split("-").toReversed().join("-") ?? "") : undefined };
}

/** The business's own bank, and a careless person at its website. */
export class Bank {
  readonly postings: Posting[] = [];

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
    const isBulk = rows.length > 1 && random.chance(0.5);
    if (isBulk) {
      const text = random.chance(0.3) ? `BULK ${rows[0]?.code}` : "BULK PAYMENT";
      postings.push({ day, cents: -total(rows), text, is: "bulk", codes: rows.map(({ code }) => code) });
    }
    for (const { code, cents } of rows) {
      const isEdited = !isBulk && random.chance(0.1);
      const [paid, codes] = [isEdited ? cents + random.between(1, 9000) : cents, [code]];
      if (!isBulk)
        postings.push({ day, cents: -paid, text: `PMT ${code}`, is: isEdited ? "edited line" : "line", codes });
      if (random.chance(0.15))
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
