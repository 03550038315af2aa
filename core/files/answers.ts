/** What the owner has said about one file. Plain JSON, and empty at first. */
export interface Answers {
  /** Among the visible sheets, from 1. */
  sheet?: number;
  /** 0 if the file has no headings. */
  heading_row?: number;
  /** By a column's letter: a field, or "unused". */
  columns?: Record<string, string>;
  /** Fields that no column has. */
  absent?: string[];
  /** By field: one value, for a file without that column. */
  every_row?: Record<string, string>;
  /** By row, and then by `mendKey`. */
  mended?: Record<string, Record<string, string>>;
  /** By row: all of its cells, with | between them. */
  retyped?: Record<string, string>;
  left_out?: number[];
  /** Every other question, by its id. */
  choices?: Record<string, string>;
}

export interface Question {
  id: string;
  text: string;
  choices: { value: string; label: string }[];
  /** A box to type in, in place of a choice. */
  typed?: { id: string; label: string; text: string };
  /** The rows that it is about, if not all. */
  rows?: number[];
  /** The value that was chosen, here or for an earlier file. */
  answer?: string;
}

/** A mend is of one cell, and says nothing once its field is read from another column. */
export function mendKey(field: string, letter = ""): string {
  return `${field}.${letter}`;
}

export const UNUSED = "unused";
export const NO_COLUMN = "none";
export const LEAVE_OUT = "leave_out";

/** With its answer, if that is one of its choices. */
export function withAnswer(question: Omit<Question, "answer">, given: Record<string, string> = {}): Question {
  return { ...question, answer: question.choices.find(({ value }) => value === given[question.id])?.value };
}
