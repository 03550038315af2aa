import type { Conclusion, FileReader, ImportKind, Place, RowReader, SheetFacts } from "../files/kind.ts";
import { type LeftOut, otherRow, type Rows } from "../files/sorted-rows.ts";
import { filledTexts, MAX_ROWS, plainText, rowText } from "../files/table.ts";
import { isTotalLabel } from "../files/totals.ts";
import { signedRands } from "../values/money.ts";
import type { Refusal } from "../vocabulary/refusal.ts";
import { checkBalances, readAs, type Reading, type Statement } from "./statement-import-balances.ts";
import { STATEMENT_FIELDS, type StatementField } from "./statement-import-fields.ts";
import { STATEMENT_LAYOUTS, type StatementLayout, TITLES } from "./statement-import-layouts.ts";
import { type Line, LineReader, NO_AMOUNT, ONLY_A_BALANCE } from "./statement-import-lines.ts";
import { askAboutAccounts, askAboutBreaks, settleReading } from "./statement-import-questions.ts";
import { Stated } from "./statement-import-stated.ts";

export interface StatementRow {
  /** `YYYY-MM-DD`, the day of posting. */
  date: string;
  /** Money out is negative. */
  amount_zar: string;
  /** May be empty. */
  description: string;
  /** After it. Of an amount and its fee, only the fee has one. */
  balance_zar?: string;
}

type Row = RowReader<StatementField>;
type Sorted = Rows<StatementRow>;

/** The movements of money in one bank account. */
export const statementImport: ImportKind<StatementField, StatementRow> = {
  name: "statement",
  fields: STATEMENT_FIELDS,
  amountField: "amount",
  nameField: "description",
  identifiedBy: ["date", "description"],
  unneeded: [],
  layouts: STATEMENT_LAYOUTS,
  wrappings: ["zip", "ofx"],
  maxFileRows: MAX_ROWS,
  rowReader: (sheet) => new StatementReader(sheet),
};

class StatementReader implements FileReader<StatementField, StatementRow> {
  private readonly layout?: StatementLayout;
  private readonly stated: Stated;
  private readonly lineReader: LineReader;
  private readonly lines = new Map<number, Line>();
  /** Rows among the transactions that give only the opening or closing balance. */
  private readonly balanceRows = new Set<number>();
  private readonly accountsInColumn = new Set<string>();

  constructor(private readonly sheet: SheetFacts<StatementField>) {
    this.layout = STATEMENT_LAYOUTS.find((layout) => layout === sheet.layout);
    this.stated = new Stated(this.layout?.bank);
    this.lineReader = new LineReader(sheet, this.layout, this.stated);
  }

  placeOf(row: Row): Place | undefined {
    const text = rowText(row.cells);
    const matchOf = (patterns: RegExp[] = []): RegExpExecArray | undefined =>
      patterns.map((pattern) => pattern.exec(text)).find((match) => match !== null);
    const record = matchOf(this.layout?.records);
    if (!record && this.lineReader.isLine(row)) return "line";

    const title = record ?? matchOf(TITLES);
    const said = title?.groups ?? {};
    this.stated.take(row.row, said);
    if (row.isAboveHeadings) return "title";
    if (!title) return isTotalLabel(filledTexts(row.cells)[0] ?? "") ? "total" : undefined;
    if (said.from || !(said.opening ?? said.closing)) return "title";
    this.balanceRows.add(row.row);
    return "line";
  }

  read(row: Row): StatementRow[] | undefined {
    if (this.balanceRows.has(row.row)) {
      row.describe({ cents: 0 });
      row.leaveOut(ONLY_A_BALANCE);
      return undefined;
    }
    const line = this.lineReader.read(row);
    if (!line) return undefined;
    this.lines.set(row.row, line);
    // A program that takes it for a number writes 1500000001.0.
    const account = plainText(row.cell("account")).replace(/\.00?$/, "");
    if (/\d/.test(account)) this.accountsInColumn.add(account);
    return movementsOf(line, "as_written");
  }

  conclude(sorted: Sorted): Conclusion<StatementRow> | Refusal {
    const { stated, sheet, layout } = this;
    const mayBeOthers = !layout && this.accountsInColumn.size > 1;
    if (!mayBeOthers) for (const account of this.accountsInColumn) stated.takeAccount(account);
    if (stated.refusal) return stated.refusal;

    const known = { facts: stated.facts, notes: stated.notes };
    const held = (answer: "stop" | undefined): Conclusion<StatementRow> => ({
      ...known,
      sorted: answer ? this.leftOut(sorted, () => "You chose to stop.") : this.waiting(sorted),
    });
    if (mayBeOthers) {
      const answer = askAboutAccounts(sheet, sheet.columns.find(({ field }) => field === "account")?.heading ?? "");
      if (answer !== "others") return held(answer);
    }
    // A row that is not read yet would look like a break.
    if (sorted.problems.length > 0 || sorted.other_rows.some(({ is }) => is === "waiting")) return { ...known, sorted };

    const statement: Statement = {
      entries: [...this.lines.values()],
      opening: stated.opening,
      closing: stated.closing,
      isNewestFirst: layout && layout.isNewestFirst === true,
      hasUnmovedCredits: layout?.hasUnmovedCredits,
    };
    const reading = settleReading(sheet, statement, this.lineReader.isBeyondDoubt);
    if (reading === undefined || reading === "stop") return held(reading);
    const { breaks, proofs, unmoved, checked, closingCents } = checkBalances(statement, reading);
    // Some banks print notices without an amount. Only the balances can tell one from a row that has lost its amount.
    const lacking = sorted.left_out.filter(({ row, why }) => why === NO_AMOUNT && !checked.has(row));
    if (lacking.length > 0) return { ...known, sorted: this.askingForAmounts(sorted, lacking) };
    if (breaks.length > 0 && askAboutBreaks(sheet, breaks) === "stop") return held("stop");

    const kept = this.leftOut(sorted, (line) => {
      if (unmoved.has(line.row)) return "It left the balance as it was, as an unpaid debit order does.";
      return movementsOf(line, reading).length === 0 ? "It is a fee that was not taken off separately." : undefined;
    });
    const rows = this.linesOf(kept).flatMap((line) =>
      movementsOf(line, reading).map((each) => ({ row: line.row, ...each })),
    );
    const isUnchecked = proofs === 0 && breaks.length === 0;
    return {
      sorted: { ...kept, rows },
      facts: { ...known.facts, ...(closingCents !== undefined && { closing_balance_zar: signedRands(closingCents) }) },
      notes: [...known.notes, ...(isUnchecked ? ["No balances in the file can show whether a row is missing."] : [])],
    };
  }

  private linesOf({ rows }: Sorted): Line[] {
    return [...new Set(rows.map(({ row }) => row))].flatMap((row) => this.lines.get(row) ?? []);
  }

  private leftOut(sorted: Sorted, whyOf: (line: Line) => string | undefined): Sorted {
    const more = this.linesOf(sorted).flatMap((line): LeftOut[] => {
      const why = whyOf(line);
      return why
        ? [{ row: line.row, name: line.description, amount_zar: signedRands(line.cents + line.feeCents), why }]
        : [];
    });
    const gone = new Set(more.map(({ row }) => row));
    return {
      ...sorted,
      rows: sorted.rows.filter(({ row }) => !gone.has(row)),
      left_out: byRow([...sorted.left_out, ...more]),
    };
  }

  private askingForAmounts(sorted: Sorted, lacking: LeftOut[]): Sorted {
    const problems = lacking.flatMap(({ row, name }) =>
      this.lineReader.amountFields.map((field) => ({
        id: `cell.${row}.${field}`,
        row,
        field,
        name,
        text: "",
        message: `The ${STATEMENT_FIELDS[field].label} is missing, and no balance shows whether money moved. Type the row's amount, or leave it out.`,
      })),
    );
    const asked = new Set(lacking);
    return { ...sorted, problems, left_out: sorted.left_out.filter((each) => !asked.has(each)) };
  }

  private waiting(sorted: Sorted): Sorted {
    const more = this.linesOf(sorted).map(({ row }) => otherRow(row, "waiting", this.sheet.rows[row - 1] ?? []));
    return { ...sorted, rows: [], other_rows: byRow([...sorted.other_rows, ...more]) };
  }
}

function byRow<Item extends { row: number }>(items: Item[]): Item[] {
  return items.toSorted((a, b) => a.row - b.row);
}

/** A fee is a movement of its own, after its payment. */
function movementsOf(line: Line, reading: Reading): StatementRow[] {
  const { day, description } = line;
  if (day === undefined) return [];
  const { cents, feeCents, balanceCents } = readAs(reading, line);
  const amounts = [cents, feeCents].filter(Boolean);
  return amounts.map((amount, index) => ({
    date: day,
    amount_zar: signedRands(amount),
    description,
    ...(balanceCents !== undefined && index === amounts.length - 1 && { balance_zar: signedRands(balanceCents) }),
  }));
}
