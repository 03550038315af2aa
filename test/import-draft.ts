import type { BatchLine } from "../core/contract/tools/payouts.ts";
import type { Answers } from "../core/files/answers.ts";
import type { Remembered } from "../core/files/columns.ts";
import type { ImportKind } from "../core/files/kind.ts";
import { readTables } from "../core/files/read-tables.ts";
import { review, type Review } from "../core/files/review.ts";
import type { Tables } from "../core/files/table.ts";
import { withAnswers } from "../core/files/with-answers.ts";
import { invoiceImport } from "../core/invoices/invoice-import.ts";
import { billImport } from "../core/payouts/bills/bill-import.ts";
import { runImport } from "../core/payouts/run-import.ts";
import { statementImport } from "../core/statements/statement-import.ts";
import { Refusal } from "../core/vocabulary/refusal.ts";

export type Content = string | Uint8Array;

const TODAY = "2026-12-31";
const stored = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

function accepted<Value>(outcome: Value | Refusal): Value {
  if (outcome instanceof Refusal) throw new Error(`Refused: ${outcome.message}`);
  return outcome;
}

export interface Reviewed<Value> extends Review<Value> {
  answers: Answers;
  answer(posted: Record<string, string>): Reviewed<Value>;
  /** Answers the first open question. */
  choose(value: string): Reviewed<Value>;
  lines: string[];
  /** All that stands in the way, as the owner reads it. */
  said: string;
}
export type Draft = Reviewed<BatchLine>;

/** Opens files of one kind for review. Whatever is kept between steps goes through JSON, as it does in storage. */
function opener<Field extends string, Value extends object>(
  kind: ImportKind<Field, Value>,
  shownInLines: (keyof Value)[],
) {
  function draftOf(tables: Tables, answers: Answers, remembered?: Remembered): Reviewed<Value> {
    const shown = accepted(review(kind, tables, answers, { today: TODAY, remembered }));
    const answer = (posted: Record<string, string>) =>
      draftOf(tables, stored(accepted(withAnswers(answers, shown, posted))), remembered);
    return {
      ...shown,
      answers,
      answer,
      choose: (value: string) => answer({ [shown.questions[0]?.id ?? "no question"]: value }),
      lines: shown.rows.map((row) => shownInLines.map((key) => row[key]).join("|")),
      said: [
        ...shown.questions.map(({ text }) => text),
        ...shown.problems.map(({ row, message }) => `Row ${row}: ${message}`),
      ]
        .join("\n")
        .replaceAll("\u00a0", " "),
    };
  }

  return async (content: Content, remembered?: Remembered | null) =>
    draftOf(stored(accepted(await readTables(content))), {}, stored(remembered ?? null) ?? undefined);
}

export const openDraft = opener(runImport, ["name", "bank", "account_number", "amount_zar", "reference"]);
export const openInvoices = opener(invoiceImport, ["number", "customer", "due_date", "outstanding_zar", "total_zar"]);
export const openBills = opener(billImport, ["number", "supplier", "due_date", "amount_zar"]);
export const openStatement = opener(statementImport, ["date", "amount_zar", "description"]);
