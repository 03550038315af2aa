import { Refusal } from "../vocabulary/refusal.ts";
import { type Answers, type Question, UNUSED } from "./answers.ts";
import { surveyColumns } from "./candidates.ts";
import { keyOfHeadings, type Remembered, settleColumns } from "./columns.ts";
import { chooseTable, findHeadings, resemblesRow } from "./find-table.ts";
import {
  type Conclusion,
  fieldsOf,
  type FileFacts,
  type FileQuestion,
  type ImportKind,
  type SheetFacts,
} from "./kind.ts";
import { RowSorter } from "./rows.ts";
import { otherRow, type Rows } from "./sorted-rows.ts";
import { isBlankRow, MAX_COLUMNS, shownText, type Tables, unreadable } from "./table.ts";

const FIRST_ROWS = 5;
const MOST_COLUMNS_NAMED = 20;

export interface ReviewedColumn {
  /** Takes one of the review's `meanings`. */
  id: string;
  letter: string;
  heading: string;
  hidden: boolean;
  /** A field, "unused", or null while a question is about it. */
  meaning: string | null;
  /** One for each of `first_rows`. */
  values: string[];
}

/** Its text quotes the file, and is not masked. */
export interface Review<Value> extends Rows<Value> {
  /** There are rows, and nothing is left to ask or mend. */
  ready: boolean;
  questions: Question[];
  /** Questions that have an answer, which can still be changed. */
  answered: Question[];
  /** 0 if there are no headings, and null until a sheet is chosen. */
  heading_row: number | null;
  layout: string | null;
  columns: ReviewedColumn[];
  first_rows: number[];
  meanings: { value: string; label: string }[];
  notes: string[];
  /** Only for a kind whose files have any, and once its rows are read. */
  facts?: FileFacts;
  /** What may be kept for the next file with these headings. Null for a file without headings of its own. */
  remember: Remembered | null;
}

const NOTHING_READ: Review<never> = {
  ready: false,
  questions: [],
  answered: [],
  problems: [],
  rows: [],
  left_out: [],
  other_rows: [],
  mends: [],
  heading_row: null,
  layout: null,
  columns: [],
  first_rows: [],
  meanings: [],
  notes: [],
  remember: null,
};

export interface Circumstances {
  /** `YYYY-MM-DD`. Keep it with the answers, or a row that was left out for its date comes back at midnight. */
  today: string;
  /** From an earlier review. It is ignored unless its key is this file's. */
  remembered?: Remembered;
}

/** For a file that is no one table. A program writes it, so nothing is asked about its columns. */
export interface OwnFormat<Value> {
  read(tables: Tables, answers: Answers): Conclusion<Value> | Refusal;
}

/** Reads a file by what is certain and what the owner has answered, and asks about the rest. */
export function review<Field extends string, Value extends object>(
  kind: ImportKind<Field, Value> | OwnFormat<Value>,
  tables: Tables,
  answers: Answers,
  { today, remembered }: Circumstances,
): Review<Value> | Refusal {
  if ("read" in kind) {
    const read = kind.read(tables, answers);
    return read instanceof Refusal
      ? read
      : withQuestions({ ...NOTHING_READ, ...read.sorted, notes: read.notes ?? [] }, []);
  }
  const choice = chooseTable(kind, tables, answers);
  if (choice instanceof Refusal) return choice;
  const { table } = choice;
  const unread = emptyReview<Field, Value>(kind);
  if (!table) return withQuestions(unread, [choice.question]);

  const headings = findHeadings(kind, table, choice.layout, answers);
  const filled = table.rows.flatMap((cells, index) => (isBlankRow(cells) ? [] : [{ row: index + 1, cells }]));
  if (!filled.some(({ row, cells }) => row > headings.row || resemblesRow(kind, cells)))
    return unreadable("There are no lines under the headings.");

  const surveyed = surveyColumns(kind, table, headings);
  if (surveyed.length > MAX_COLUMNS) return unreadable(`The sheet has more than ${MAX_COLUMNS} columns. Delete some.`);
  const key = headings.row > 0 ? keyOfHeadings(kind.name, surveyed) : undefined;
  const meanings = settleColumns(
    kind,
    surveyed,
    answers,
    remembered && remembered.key === key ? remembered.fields : {},
  );
  const { fieldIn } = meanings;
  const isLayoutOpen = headings.question !== undefined && headings.question.answer === undefined;
  const questions = [choice.question, headings.question, ...(isLayoutOpen ? [] : meanings.questions)];
  const firstRows = filled.filter(({ row, cells }) => row > headings.row && cells.length > 1).slice(0, FIRST_ROWS);
  const columns = surveyed.map((column) => ({
    id: `column.${column.letter}`,
    letter: column.letter,
    heading: column.heading,
    hidden: column.isHidden,
    meaning: fieldIn.get(column) ?? (isLayoutOpen || meanings.inQuestion.has(column) ? null : UNUSED),
    values: firstRows.map(({ cells }) => shownText(cells[column.index])),
  }));
  const described = {
    ...unread,
    heading_row: headings.row,
    layout: headings.layout?.name ?? null,
    columns,
    first_rows: firstRows.map(({ row }) => row),
    notes: [...choice.notes, ...unusedNote(columns.filter((_, index) => (surveyed[index]?.values.size ?? 0) > 0))],
    remember: key === undefined ? null : { key, fields: meanings.remembered },
  };
  const waiting = (): Review<Value> => {
    const other_rows = filled.map(({ row, cells }) =>
      otherRow(row, row === headings.row ? "headings" : "waiting", cells),
    );
    return withQuestions({ ...described, other_rows }, questions);
  };
  if (questions.some(isOpen)) return waiting();

  const sheet: SheetFacts<Field> = {
    columns: surveyed.map((column) => ({ ...column, field: fieldIn.get(column) })),
    titles: table.rows.slice(0, Math.max(0, headings.row - 1)),
    rows: table.rows,
    layout: headings.layout,
    today,
    ask: (question) => askAboutFile(question, answers, questions),
  };
  const made = kind.rowReader(sheet);
  if (questions.some(isOpen)) return waiting();

  const reader = typeof made === "function" ? { read: made } : made;
  const sorter = new RowSorter(kind, reader, table, headings, sheet, answers);
  const conclusion = reader.conclude?.(sorter.sorted) ?? { sorted: sorter.sorted };
  if (conclusion instanceof Refusal) return conclusion;
  const { sorted, notes = [], facts } = conclusion;
  return withQuestions(
    { ...described, ...sorted, ...(facts && { facts }), notes: [...described.notes, ...sorter.notes, ...notes] },
    [...questions, ...sorter.questions],
  );
}

function isOpen(question: Question | undefined): boolean {
  return question !== undefined && question.answer === undefined;
}

function askAboutFile<Choice extends string>(
  question: FileQuestion<Choice>,
  answers: Answers,
  asked: (Question | undefined)[],
): Choice | undefined {
  const id = `choice.${question.id}`;
  const choices = Object.entries<string | undefined>(question.choices).flatMap(([value, label]) =>
    label === undefined ? [] : [{ value: value as Choice, label }],
  );
  const answer = choices.find(({ value }) => value === answers.choices?.[id])?.value;
  asked.push({ ...question, id, choices, answer });
  return answer;
}

function emptyReview<Field extends string, Value extends object>(kind: ImportKind<Field, Value>): Review<Value> {
  const capitalised = (label: string): string => label.charAt(0).toUpperCase() + label.slice(1);
  const meanings = fieldsOf(kind).map((field) => ({ value: field, label: capitalised(kind.fields[field].label) }));
  return { ...NOTHING_READ, meanings: [...meanings, { value: UNUSED, label: "Not used" }] };
}

function withQuestions<Value>(reviewed: Review<Value>, asked: (Question | undefined)[]): Review<Value> {
  const all = asked.filter((question) => question !== undefined);
  const questions = all.filter(({ answer }) => answer === undefined);
  const ready = questions.length === 0 && reviewed.problems.length === 0 && reviewed.rows.length > 0;
  return { ...reviewed, ready, questions, answered: all.filter(({ answer }) => answer !== undefined) };
}

function unusedNote(columns: ReviewedColumn[]): string[] {
  const names = columns
    .filter(({ meaning }) => meaning === UNUSED)
    .map(({ heading, letter }) => (heading ? `“${heading}”` : letter));
  const more = names.length > MOST_COLUMNS_NAMED ? ` and ${names.length - MOST_COLUMNS_NAMED} more` : "";
  return names.length > 0
    ? [`Columns that are not used: ${names.slice(0, MOST_COLUMNS_NAMED).join(", ")}${more}.`]
    : [];
}
