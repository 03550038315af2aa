import { type Question, withAnswer } from "../../../../core/files/answers.ts";
import type { Kernel } from "../../kernel/services.ts";
import { allBankAccounts, bankAccountNumbered, type BankAccountRow, describeBankAccount } from "../business/index.ts";

// Which of the business's accounts a statement is of.

type Services = Pick<Kernel, "db" | "keyring" | "known">;

const NEW = "new";

export interface Whose {
  /** Absent for one that is new, or while the question is open. */
  account?: BankAccountRow;
  question?: Question;
}

function ask(text: string, accounts: BankAccountRow[], other: string, answers: Record<string, string>): Whose {
  const choices = [
    ...accounts.map((each) => ({ value: each.id, label: capitalised(describeBankAccount(each)) })),
    { value: NEW, label: other },
  ];
  const question = withAnswer({ id: "choice.account", text, choices }, answers);
  return { account: accounts.find(({ id }) => id === question.answer), question };
}

/** `sharesLinesWith` says whether an account has lines with the days and amounts of this file's. */
export function whoseStatement(
  context: Services,
  accountNumber: string | undefined,
  answers: Record<string, string>,
  sharesLinesWith: (account: BankAccountRow) => boolean,
): Whose {
  const all = allBankAccounts(context);
  if (accountNumber === undefined) {
    return all.length <= 1
      ? { account: all[0] }
      : ask("This statement names no account. Which is it of?", all, "Another account", answers);
  }
  const account = bankAccountNumbered(context, accountNumber);
  const maybeSame = account ? [] : all.filter((each) => each.digest === null && sharesLinesWith(each));
  if (maybeSame.length === 0) return { account };
  return ask(
    "This statement has lines like those of an earlier one that named no account. Is it of the same account?",
    maybeSame,
    "Another account",
    answers,
  );
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
