import { heldFigure, isAmount, saysRands } from "../files/amounts.ts";
import { dateReader } from "../files/date-columns.ts";
import { possibleDays } from "../files/dates.ts";
import type { RowReader, SheetFacts } from "../files/kind.ts";
import { plainText, rowText } from "../files/table.ts";
import type { Entry } from "./statement-import-balances.ts";
import type { StatementField } from "./statement-import-fields.ts";
import type { StatementLayout } from "./statement-import-layouts.ts";
import type { Stated } from "./statement-import-stated.ts";

// One row of a statement, by itself.

type Row = RowReader<StatementField>;
type OutField = "money_out" | "fee";

export interface Line extends Entry {
  description: string;
}

export const ONLY_A_BALANCE = "It shows a balance, and moves no money.";
export const NO_AMOUNT = "It has no amount.";

const MONEY_FIELDS = ["amount", "money_in", "money_out", "fee"] as const;
const PENDING = /^(?:pending|uncleared|unposted)$/i;
const PENDING_IN_WORDS = /\(pending\)/i;
const NEVER_POSTED = /^(?:declined|failed|rejected|cancell?ed)$/i;
const BALANCE =
  /^(?:(?:balance )?(?:brought|carried) forward|(?:open(?:ing)?|clos(?:e|ing)) balance|provisional statement)\b/i;
const SIDES: [RegExp, 1 | -1][] = [
  [/^(?:debit|dr|dt|d)$/i, -1],
  [/^(?:credit|cr|kt|c)$/i, 1],
];

export class LineReader {
  /** Whether the layout or the columns leave no doubt which way the amounts go. */
  readonly isBeyondDoubt: boolean;
  /** One signed amount, or money in and money out. */
  readonly amountFields: StatementField[];
  private readonly readDate: (row: Row, field: StatementField) => string | undefined;
  private readonly outSigns: Record<OutField, number>;
  private readonly hasBalances: boolean;

  constructor(
    sheet: SheetFacts<StatementField>,
    private readonly layout: StatementLayout | undefined,
    private readonly stated: Stated,
  ) {
    this.readDate = dateReader(sheet, ["date"], layout?.dateOrder);
    this.amountFields = MONEY_FIELDS.filter(
      (each) => each !== "fee" && sheet.columns.some(({ field }) => field === each),
    );
    const [out, fees, ins] = [signsIn(sheet, "money_out"), signsIn(sheet, "fee"), signsIn(sheet, "money_in")];
    // The others in such a column are reversals.
    const usual = (signs: number[]): number => Math.sign(signs.reduce((sum, sign) => sum + sign, 0));
    this.outSigns = { money_out: usual(out) || 1, fee: usual(fees) || 1, ...layout?.outSigns };
    const isAsLaidOut = (field: OutField, signs: number[]): boolean =>
      signs.length === 0 || usual(signs) === layout?.outSigns?.[field];
    const hasTwoColumns = sheet.columns.some(({ field }) => field === "money_out");
    this.isBeyondDoubt = layout
      ? !layout.needsProof && isAsLaidOut("money_out", out) && isAsLaidOut("fee", fees)
      : hasTwoColumns && fees.length === 0 && new Set(out).size <= 1 && !ins.includes(-1);
    // A card's may all be 0.
    this.hasBalances = signsIn(sheet, "balance").length > 0;
  }

  /** By its look, whether or not it can be read. */
  isLine(row: Row): boolean {
    const date = row.cell("date");
    const isDated = possibleDays(date).length > 0 || this.stated.dayInPeriod(plainText(date)) !== undefined;
    return isDated && (!row.isAboveHeadings || hasMoney(row));
  }

  /** Undefined if it has no part in the balance. A row that is left out may still have one. */
  read(row: Row): Line | undefined {
    const parts = (["description", "reference", "more_details"] as const).map((field) => textOf(row, field));
    const description = [...new Set(parts.filter(Boolean))].join(" ");
    row.describe({ name: description });
    if (this.isUnposted(row)) return undefined;

    const amounts = this.readAmounts(row);
    const { cents, feeCents } = amounts;
    const balanceCents = this.hasBalances ? centsIn(row, "balance") : undefined;
    const line = { row: row.row, description, ...amounts, balanceCents };
    if (Number.isNaN(cents + feeCents)) return { ...line, day: this.readDay(row) };
    row.describe({ cents: cents + feeCents });

    if (cents === 0 && feeCents === 0) {
      const isZero = this.amountFields.every((field) => row.cell(field) !== "");
      const notice = isZero ? "It is a notice, and moves no money." : NO_AMOUNT;
      row.leaveOut(BALANCE.test(description) ? ONLY_A_BALANCE : notice);
      return line;
    }
    // A payer can write anything as a reference, so words alone leave no money out.
    if (!this.layout && BALANCE.test(description)) {
      row.ask({
        id: "balance_row",
        fact: "It reads like a balance, but is among the amounts.",
        ask: "Did this money move?",
        choices: { moved: "Yes, it is a transaction" },
      });
      if (row.isLeftOut) return { ...line, cents: 0, feeCents: 0 };
    }
    return { ...line, day: this.readDay(row) };
  }

  private readDay(row: Row): string | undefined {
    return this.stated.dayInPeriod(plainText(row.cell("date"))) ?? this.readDate(row, "date");
  }

  private isUnposted(row: Row): boolean {
    const marks = [plainText(row.cell("status")), plainText(row.cell("type"))];
    const saysPending = (this.layout ? this.layout.pending : PENDING_IN_WORDS)?.test(rowText(row.cells)) ?? false;
    const looksPosted = row.cell("date") !== "" && row.cell("balance") !== "";
    if (marks.some((mark) => NEVER_POSTED.test(mark))) row.leaveOut("It did not go through.");
    else if (marks.some((mark) => PENDING.test(mark)) || (saysPending && !looksPosted))
      row.leaveOut("It is pending, and may still change.");
    else if (!saysPending) return false;
    else {
      const fact = "It says that it is pending, but has a date and a balance.";
      return !row.ask({ id: "pending", fact, ask: "Has it gone through?", choices: { posted: "Yes, it has" } });
    }
    return true;
  }

  private readAmounts(row: Row): Pick<Entry, "cents" | "isInOutColumn" | "feeCents"> {
    const [amount = 0, moneyIn = 0, moneyOut = 0, fee = 0] = MONEY_FIELDS.map((field) =>
      row.cell(field) === "" ? 0 : (centsIn(row, field) ?? NaN),
    );
    if (moneyIn && moneyOut) {
      row.complain("money_out", "is beside money in. A row can have only one of them");
      return { cents: NaN, feeCents: NaN };
    }
    return {
      cents: withSide(row, amount) + moneyIn - moneyOut * this.outSigns.money_out,
      isInOutColumn: moneyOut !== 0,
      feeCents: 0 - fee * this.outSigns.fee,
    };
  }
}

function hasMoney(row: Row): boolean {
  return MONEY_FIELDS.some((field) => isAmount(plainText(row.cell(field))));
}

/** A description that begins with # is no spreadsheet's error, and one that is cut is a problem. */
function textOf(row: Row, field: StatementField): string {
  const cell = row.cell(field);
  return typeof cell === "object" && cell.isCut ? (row.text(field) ?? "") : plainText(cell);
}

function centsIn(row: Row, field: StatementField): number | undefined {
  const currency = row.text("currency");
  return row.cents(field, currency && saysRands(currency) ? "ZAR" : currency);
}

/** Where a column says debit or credit, and the amount's sign says the other. */
function withSide(row: Row, cents: number): number {
  const type = plainText(row.cell("type"));
  const side = SIDES.find(([pattern]) => pattern.test(type))?.[1];
  if (!side || !cents || Math.sign(cents) === side) return cents;
  const choice = row.ask({
    id: side < 0 ? "side.debit" : "side.credit",
    fact: `It is marked “${type}”, but its amount has ${cents < 0 ? "a" : "no"} minus.`,
    ask: "Which way did the money go?",
    choices: { out: "Out of the account", into: "Into the account" },
  });
  return choice ? Math.abs(cents) * (choice === "out" ? -1 : 1) : NaN;
}

/** Of a column's amounts that are not zero. A total is not one of them, but has their sign. */
function signsIn({ columns, rows, titles }: SheetFacts<StatementField>, field: StatementField): number[] {
  const column = columns.find((each) => each.field === field);
  if (!column) return [];
  return rows.slice(titles.length).flatMap((cells) => {
    const figure = heldFigure(cells[column.index]);
    return figure.ok && figure.cents !== 0 ? [Math.sign(figure.cents)] : [];
  });
}
