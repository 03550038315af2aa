import type { BankId } from "../values/banks.ts";
import { referenceKey } from "../values/text.ts";
import type { Refusal } from "../vocabulary/refusal.ts";
import type { Rows } from "./sorted-rows.ts";
import type { Cell, Wrapping } from "./table.ts";

// What a kind of import declares. Patterns for headings are tried on a heading's key, such as "accountno".

export interface FieldRule {
  /** In the owner's words, to follow "Which column has the". */
  label: string;
  /** Headings that mean it. */
  headings: RegExp;
  /** Headings that mean it only if no other column looks the part. */
  vagueHeadings?: RegExp;
  /** Words in a heading that could mean it, if the values look the part. */
  hints?: RegExp;
  /** Headings that rule it out, whatever the values. */
  unlike?: RegExp;
  /** Whether a value could be one. */
  looks(text: string): boolean;
  /** Whether a value is so like one that its column is asked about under any heading. */
  tells?(text: string): boolean;
  isRequired?: true;
  /** Where the file has no such column, the owner may type one value for every row. */
  canBeTyped?: true;
  /** Another field, whose column is offered where none is headed as this one. */
  orElse?: string;
  /** An earlier field. This one is required where no column has that, and is otherwise not read. */
  insteadOf?: string;
  /** It holds amounts of its own, so what stands in it is not the second half of its neighbour. */
  isFigure?: true;
}

export interface LayoutColumn<Field extends string> {
  heading: string;
  /** Without this, it is judged by its heading and values, like any other column. */
  means?: Field | "unused";
  /** In a fixed-width record: the first and last positions, from 1. Of several, the first that is not all zeros. */
  spans?: [number, number][];
  /** Turns those characters into the cell's text. */
  rewrite?: [RegExp, string];
}

export type Layout<Field extends string> = {
  name: string;
  columns: LayoutColumn<Field>[];
  /** Matches the `rowText` of one of the first rows, such as a title. */
  mark?: RegExp;
  /** A program wrote it. No amount is cut, and a further column counts only if it is headed as a field that is lacking. */
  isExport?: true;
} & (
  | {
      form: "headings";
      /** It has these headings and no others, in this order. */
      isExact?: true;
      /** Commas in its last column are not quoted. */
      lastTakesRest?: true;
    }
  /** Without a mark it is known only by the look of its values, so the owner confirms it. */
  | { form: "no_headings" }
  /** Every line matches `line`, and those that match `record` are the rows. */
  | { form: "fixed_width"; line: RegExp; record: RegExp }
);

export interface Column<Field extends string> {
  index: number;
  letter: string;
  heading: string;
  key: string;
  isHidden: boolean;
  /** By row under the headings, without the empty ones. */
  values: ReadonlyMap<number, string>;
  /** Unset if it is not used. */
  field?: Field;
}

/** What is the same for every row. */
export interface SheetFacts<Field extends string> {
  columns: Column<Field>[];
  /** The rows above the headings. */
  titles: Cell[][];
  /** Every row, from row 1. */
  rows: Cell[][];
  layout?: Layout<Field>;
  /** `YYYY-MM-DD` */
  today: string;
  /** Asks about the whole file. While a question from the making of a reader is open, no row is read. */
  ask<Choice extends string>(question: FileQuestion<Choice>): Choice | undefined;
}

export interface FileQuestion<Choice extends string> {
  /** Holds nothing from the file but a digest. */
  id: string;
  text: string;
  choices: Partial<Record<Choice, string>>;
  rows?: number[];
}

/** What a statement says of itself. */
export interface FileFacts {
  account_number?: string;
  bank?: BankId;
  closing_balance_zar?: string;
  /** The day that a report says it is of. */
  as_at?: string;
}

/** A question about a row. Rows that raise the same id are asked about together, and can always be left out. */
export interface Doubt<Choice extends string> {
  /** Holds nothing from the file but a column's letter or a digest. */
  id: string;
  /** A sentence about the first such row. It is also the reason given for a row that is left out. */
  fact: string;
  ask: string;
  choices: Record<Choice, string>;
}

export interface RowReader<Field extends string> {
  row: number;
  cells: readonly Cell[];
  isAboveHeadings: boolean;
  /** So far, by the owner or by an answer. */
  isLeftOut: boolean;
  /** The last row above that had only one cell, such as "On hold". */
  section?: string;
  /** As mended. Undefined if it is empty, or a spreadsheet's error, which is then a problem. */
  text(field: Field): string | undefined;
  /** As mended. */
  cell(field: Field): Cell;
  cellInFile(field: Field): Cell;
  isMended(field: Field): boolean;
  /** Signed. Undefined while it is missing, a problem or a question. `currency` is what the row says that it is in. */
  cents(field: Field, currency?: string): number | undefined;
  /** The owner's choice. Undefined until there is one, or if it was to leave the row out. */
  ask<Choice extends string>(doubt: Doubt<Choice>): Choice | undefined;
  /** The message follows the field's label. Only a field's first problem is kept. */
  complain(field: Field, message: string): void;
  leaveOut(why: string, more?: { settles?: string }): void;
  /** The row only repeats what an earlier one said, as a further item of an invoice does. */
  passOverAsItem(): void;
  /** For a list of rows, where the kind's name and amount fields do not say it. Null cents are not rands. */
  describe(as: { name?: string; cents?: number | null }): void;
  note(text: string): void;
}

/** What it gives counts only if the row raised nothing. */
type ReadRow<Field extends string, Value> = (row: RowReader<Field>) => Value | Value[] | undefined;

/** A "group" is a title that names the rows under it. */
export type Place = "line" | "title" | "group" | "total" | "note";

export interface Conclusion<Value> {
  sorted: Rows<Value>;
  notes?: string[];
  facts?: FileFacts;
}

/** For a kind whose rows depend on each other. It is given each row once, from the top. */
export interface FileReader<Field extends string, Value> {
  read: ReadRow<Field, Value>;
  /** Undefined leaves it to the rules that all kinds share. */
  placeOf?(row: RowReader<Field>): Place | undefined;
  /** The last word, once every row has its place. */
  conclude?(sorted: Rows<Value>): Conclusion<Value> | Refusal;
}

export interface ImportKind<Field extends string, Value extends object> {
  name: string;
  fields: Record<Field, FieldRule>;
  /** Totals are checked against the first. Both describe a row that is left out. */
  amountField: NoInfer<Field>;
  nameField: NoInfer<Field>;
  /** A row is about somebody if it has one of these. */
  identifiedBy: NoInfer<Field>[];
  /** Headings that are understood and not needed: always, or only beside a visible, filled column of another heading. */
  unneeded: { headings: RegExp; beside?: RegExp }[];
  layouts: Layout<NoInfer<Field>>[];
  /** Words in a title or a note that may be meant to keep some row from counting. */
  stopWords?: RegExp;
  /** What its files may come in, beside text and workbooks. */
  wrappings?: Wrapping[];
  /** The most rows that are not empty in a file. */
  maxFileRows: number;
  rowReader(sheet: SheetFacts<Field>): ReadRow<Field, Value> | FileReader<Field, Value>;
}

/** The parts of a kind that do not depend on what its rows become. */
export type Kind<Field extends string> = Omit<ImportKind<Field, object>, "rowReader">;

export function fieldsOf<Field extends string>(kind: Kind<Field>): Field[] {
  return Object.keys(kind.fields) as Field[];
}

/** A layout's columns, from what each heading means. */
export function headed<Field extends string>(meanings: Record<string, Field | "unused">): LayoutColumn<Field>[] {
  return Object.entries(meanings).map(([heading, means]) => ({ heading, means }));
}

const MAX_HEADING_LENGTH = 80;

/** Without case, spaces or punctuation. */
export function headingKey(heading: string): string {
  return referenceKey(heading.slice(0, MAX_HEADING_LENGTH).replaceAll("#", "no").replaceAll("%", "percent"));
}

/** A pattern for the whole of a heading's key. */
export function oneOfHeadings(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join("|")})$`);
}

/** The field that a heading names, if any. */
export function fieldNamed<Field extends string>(kind: Kind<Field>, key: string): Field | undefined {
  return fieldsOf(kind).find((field) => {
    const { headings, vagueHeadings } = kind.fields[field];
    return headings.test(key) || vagueHeadings?.test(key);
  });
}
