import type { BatchLine } from "../../contract/tools/payouts.ts";
import type { Question } from "../../files/answers.ts";
import { RowQuestions } from "../../files/row-questions.ts";
import type { BankId } from "../../values/banks.ts";
import { displayAmount } from "../../values/money.ts";
import type { Settled } from "../../vocabulary/intent.ts";
import type { ReasonCode } from "../../vocabulary/reason-codes.ts";
import type { EarlierPayout, KnownPayee, NumberedLine } from "./known.ts";

/** An account that the run adds. */
export interface NewPayee {
  /** The first row that is paid to it. */
  row: number;
  line: BatchLine & { name: string; bank: BankId; account_number: string };
  accountDigest: string;
  replaces?: KnownPayee;
}

export interface LineProblem {
  is: "problem";
  field: keyof BatchLine;
  /** It follows the field's name. */
  message: string;
  code: ReasonCode;
  intentId?: string;
}

/** What keeps a row from being paid. An `asked` row waits for the answer to a question. */
export type Stop = LineProblem | { is: "left_out"; why: string; earlier?: EarlierPayout } | { is: "asked" };

export type Decision = { row: number } & (
  | Stop
  | { is: "pay"; payee: KnownPayee | NewPayee; warnings: string[]; settled: Settled[] }
);

export function problem(
  field: keyof BatchLine,
  message: string,
  code: ReasonCode = "INVALID_ARGUMENT",
  intentId?: string,
): LineProblem {
  return { is: "problem", field, message, code, intentId };
}

export const ASKED: Stop = { is: "asked" };

export interface Doubt {
  /** Rows that raise the same id are asked about together. */
  id: string;
  row: NumberedLine & { name: string };
  text: string;
  choices: Record<string, string>;
  /** Taken as the answer until the owner gives another. */
  presumed?: string;
}

/** Collects the questions for the owner, and gives the answers that there are. */
export class Asker {
  readonly #asked = new RowQuestions();

  constructor(private readonly answers: Readonly<Record<string, string>>) {}

  said(id: string): string | undefined {
    return this.answers[`choice.${id}`];
  }

  ask({ id, row: { row, name, line }, text, choices, presumed }: Doubt): string | undefined {
    const given = this.said(id);
    const answer = given !== undefined && Object.hasOwn(choices, given) ? given : presumed;
    const options = Object.entries(choices).map(([value, label]) => ({ value, label }));
    const about = `${name}, ${displayAmount(line.amount_zar)}, ${line.reference}`;
    this.#asked.add({ id: `choice.${id}`, text, choices: options, answer }, row, about);
    return answer;
  }

  get questions(): Question[] {
    return this.#asked.all;
  }
}
