import { Refusal } from "../vocabulary/refusal.ts";
import { isAmount } from "./amounts.ts";
import type { Answers, Question } from "./answers.ts";
import { fieldNamed, headingKey, type Kind, type Layout, type LayoutColumn } from "./kind.ts";
import { SEPARATORS, splitText } from "./split-text.ts";
import {
  type Cell,
  filledTexts,
  isBlankRow,
  MAX_ROWS,
  NOT_A_TABLE,
  plainText,
  rowText,
  type Sheet,
  shownText,
  type Table,
  type Tables,
  textCell,
  unreadable,
} from "./table.ts";

// Which sheet or separator is meant, and where its headings are.

const MAX_TITLE_ROWS = 50;

export interface ChosenTable extends Sheet {
  /** Where text was split. */
  separator?: string;
}

export interface TableChoice<Field extends string> {
  /** Unset while the owner has to choose a sheet. */
  table?: ChosenTable;
  layout?: Layout<Field>;
  question?: Question;
  notes: string[];
}

export function chooseTable<Field extends string>(
  kind: Kind<Field>,
  tables: Tables,
  answers: Answers,
): TableChoice<Field> | Refusal {
  if ("text" in tables && tables.wrapping && !kind.wrappings?.includes(tables.wrapping)) return unreadable(NOT_A_TABLE);
  const choice = "text" in tables ? fromText(kind, tables.text) : fromSheets(kind, tables, answers);
  if (choice instanceof Refusal || !choice.table) return choice;
  const { rows, fault } = choice.table;
  if (fault) return unreadable(fault);
  const filledRows = rows.filter((cells) => !isBlankRow(cells)).length;
  if (filledRows === 0) return unreadable("The file is empty.");
  return filledRows > kind.maxFileRows
    ? unreadable(`The file has more than ${kind.maxFileRows} rows. Split it.`)
    : choice;
}

function fromText<Field extends string>(kind: Kind<Field>, text: string): TableChoice<Field> {
  const plain = { name: "", hiddenRows: [], struckRows: [], hiddenColumns: [] };
  const lines = text.split(/\r\n?|\n/, MAX_ROWS + 1);
  for (const layout of kind.layouts) {
    const table = fixedWidthTable(layout, lines);
    if (table) return { table: { ...plain, ...table }, layout, notes: [] };
  }

  const tries = SEPARATORS.filter((separator) => text.includes(separator)).map((separator) => {
    const { rows } = splitText(text, separator, { firstRows: MAX_TITLE_ROWS });
    return {
      separator,
      rows,
      named: bestHeadings(kind, rows).named,
      split: rows.filter((cells) => cells.length > 1).length,
    };
  });
  const [mostNamed, mostSplit] = [
    Math.max(...tries.map(({ named }) => named)),
    Math.max(...tries.map(({ split }) => split)),
  ];
  const { separator = ",", rows = [] } =
    tries.find(({ named, split }) => (mostNamed > 0 ? named === mostNamed : split * 2 > mostSplit)) ?? {};
  const headings = rows[bestHeadings(kind, rows).row - 1] ?? [];
  const layout = layoutHeaded(kind, headings, rows);
  const takesRest = layout?.form === "headings" && layout.lastTakesRest && headings.length === layout.columns.length;
  const table = splitText(text, separator, takesRest ? { mostCells: headings.length } : {});
  return { table: { ...plain, ...table, separator }, notes: [] };
}

function fixedWidthTable(layout: Layout<string>, lines: string[]): Table | undefined {
  if (layout.form !== "fixed_width" || !lines.some((line) => layout.record.test(line))) return undefined;
  if (!lines.every((line) => line.trim() === "" || layout.line.test(line))) return undefined;
  if (lines.length > MAX_ROWS) return { rows: [], fault: `The file has more than ${MAX_ROWS} rows. Split it.` };

  const cellOf = (line: string, { spans = [], rewrite }: LayoutColumn<string>): Cell => {
    const texts = spans.map(([first, last]) => line.slice(first - 1, last));
    const text = texts.find((each) => /[^0 ]/.test(each)) ?? texts.at(-1) ?? "";
    return textCell(rewrite ? text.replace(...rewrite) : text);
  };
  const label = (line: string): string => (line.trim() === "" ? "" : `Record ${line.slice(0, 2)}`);
  return {
    rows: lines.map((line) =>
      layout.record.test(line) ? layout.columns.map((column) => cellOf(line, column)) : [label(line)],
    ),
  };
}

function fromSheets<Field extends string>(
  kind: Kind<Field>,
  { sheets, hiddenSheets }: Extract<Tables, { sheets: unknown }>,
  answers: Answers,
): TableChoice<Field> | Refusal {
  const filled = sheets.filter(({ rows, fault }) => fault !== undefined || !rows.every(isBlankRow));
  if (filled.length === 0) return unreadable("No visible sheet has anything in it. Show the sheet that you mean.");
  const likely = filled.filter(
    ({ rows }) =>
      bestHeadings(kind, rows).hasAmount || rows.slice(0, MAX_TITLE_ROWS).some((cells) => resemblesRow(kind, cells)),
  );
  const [obvious, ...rivals] = likely.length > 0 ? likely : filled;
  const answered = sheets[(answers.sheet ?? 0) - 1];
  const table = answered ?? (rivals.length === 0 ? obvious : undefined);
  const numberOf = (sheet: Sheet): number => sheets.indexOf(sheet) + 1;

  const question: Question = {
    id: "sheet",
    text: "The workbook has more than one sheet. Which one is meant?",
    choices: filled.map((sheet) => ({ value: String(numberOf(sheet)), label: sheet.name })),
    answer: table && String(numberOf(table)),
  };
  return {
    table,
    question: filled.length > 1 ? question : undefined,
    notes: table && filled.length + hiddenSheets.length > 1 ? [`Only the sheet “${table.name}” was read.`] : [],
  };
}

/** The row that names the most fields, if it names two. */
function bestHeadings<Field extends string>(
  kind: Kind<Field>,
  rows: Cell[][],
): { row: number; named: number; hasAmount: boolean } {
  let best = { row: 0, named: 0, hasAmount: false };
  for (const [index, cells] of rows.slice(0, MAX_TITLE_ROWS).entries()) {
    const fields = fieldsHeaded(kind, cells);
    if (fields.size > best.named)
      best = { row: index + 1, named: fields.size, hasAmount: fields.has(kind.amountField) };
  }
  return best;
}

/** Empty unless the row reads as headings. One with a figure in it needs more to show for that. */
export function fieldsHeaded<Field extends string>(kind: Kind<Field>, cells: readonly Cell[]): Set<Field> {
  const texts = filledTexts(cells);
  const fields = new Set(texts.flatMap((text) => fieldNamed(kind, headingKey(text)) ?? []));
  return fields.size >= (texts.some(isAmount) ? 3 : 2) ? fields : new Set();
}

/** By its values alone: it has an amount, and somebody's number. A title may well have a name. */
export function resemblesRow<Field extends string>(kind: Kind<Field>, cells: readonly Cell[]): boolean {
  const texts = filledTexts(cells);
  const tells = (field: Field): boolean => texts.some((text) => kind.fields[field].tells?.(text));
  return (
    texts.length >= 3 &&
    kind.identifiedBy.some((field) => field !== kind.nameField && tells(field)) &&
    tells(kind.amountField)
  );
}

export interface Headings<Field extends string> {
  /** 0 if the file has none. */
  row: number;
  texts: string[];
  layout?: Layout<Field>;
  question?: Question;
}

export function findHeadings<Field extends string>(
  kind: Kind<Field>,
  { rows }: Table,
  fixed: Layout<Field> | undefined,
  answers: Answers,
): Headings<Field> {
  const headingsOf = (layout: Layout<Field>): Headings<Field> => ({
    row: 0,
    texts: layout.columns.map(({ heading }) => heading),
    layout,
  });
  if (fixed) return headingsOf(fixed);

  const said = answers.heading_row;
  const isSaid = said !== undefined && (said === 0 || !isBlankRow(rows[said - 1] ?? []));
  const fits = (layout: Layout<Field>): boolean =>
    layout.form === "no_headings" && hasMark(layout, rows) && rows.some((cells) => fitsLayout(kind, layout, cells));
  const marked = kind.layouts.find((layout) => layout.mark && fits(layout));
  if (marked && !(isSaid && said > 0)) return headingsOf(marked);

  const row = isSaid ? said : bestHeadings(kind, rows).row || rowOfWords(rows);
  if (row > 0) {
    const cells = rows[row - 1] ?? [];
    return { row, texts: cells.map(shownText), layout: layoutHeaded(kind, cells, rows) };
  }

  const layout = kind.layouts.find(fits);
  if (!layout) return { row, texts: [] };
  const id = "choice.layout";
  const answer = ["yes", "no"].find((each) => each === answers.choices?.[id]);
  const question = {
    id,
    text: `The file has no headings. Is it ${layout.name}, with these columns: ${headingsOf(layout).texts.join(", ")}?`,
    choices: [
      { value: "yes", label: "Yes" },
      { value: "no", label: "No, I will say which column is which" },
    ],
    answer,
  };
  return { ...(answer === "yes" ? headingsOf(layout) : { row, texts: [] }), question };
}

/** Whether the file is in one of this kind's layouts. While no sheet is chosen, whether any is. */
export function isInLayout<Field extends string>(kind: Kind<Field>, tables: Tables, answers: Answers): boolean {
  const choice = chooseTable(kind, tables, answers);
  if (choice instanceof Refusal) return false;
  const possible = choice.table ? [choice.table] : "sheets" in tables ? tables.sheets : [];
  return possible.some((table) => findHeadings(kind, table, choice.layout, {}).layout !== undefined);
}

function layoutHeaded<Field extends string>(
  kind: Kind<Field>,
  headings: Cell[],
  rows: Cell[][],
): Layout<Field> | undefined {
  const keys = headings.map((cell) => headingKey(shownText(cell))).filter(Boolean);
  return kind.layouts.find((layout) => {
    if (layout.form !== "headings") return false;
    const own = layout.columns.map(({ heading }) => headingKey(heading));
    return (
      (layout.isExact ? own.join() === keys.join() : own.every((key) => keys.includes(key))) && hasMark(layout, rows)
    );
  });
}

function hasMark({ mark }: Layout<string>, rows: Cell[][]): boolean {
  return !mark || rows.slice(0, MAX_TITLE_ROWS).some((cells) => mark.test(rowText(cells)));
}

/** Headings in words that are not known: a row with no digit in it, as wide as the first one that has a figure. */
function rowOfWords(rows: Cell[][]): number {
  const texts = rows.slice(0, MAX_TITLE_ROWS).map(filledTexts);
  const first = texts.findIndex((cells) => cells.length > 1 && cells.some(isAmount));
  const width = texts[first]?.length ?? Infinity;
  return (
    texts.slice(0, first).findLastIndex((cells) => cells.length >= width && !cells.some((text) => /\d{3}/.test(text))) +
    1
  );
}

function fitsLayout<Field extends string>(kind: Kind<Field>, { columns }: Layout<Field>, cells: Cell[]): boolean {
  const fits = ({ means }: LayoutColumn<Field>, index: number): boolean =>
    means === undefined || means === "unused" || kind.fields[means].looks(plainText(cells[index]));
  return isBlankRow(cells.slice(columns.length)) && cells.length >= columns.length && columns.every(fits);
}
