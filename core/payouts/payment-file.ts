import { type BankId, bankLabel, universalBranchCode } from "../values/banks.ts";
import { toRands } from "../values/money.ts";
import { bankReference } from "../values/text.ts";
import type { AccountType } from "../vocabulary/bank-inputs.ts";
import type { FileColumn, FileLayout } from "../vocabulary/payment-file.ts";

// The layouts follow what other programs write. None has been tried at a bank.

export interface FileLine {
  name: string;
  bank: BankId;
  accountNumber: string;
  accountType: AccountType;
  amountCents: number;
  reference: string;
  /** By which the statement will name it. */
  code: string;
}

export interface PaymentFile {
  fromAccountNumber: string;
  /** `YYYY-MM-DD` */
  day: string;
  lines: FileLine[];
}

const ACCOUNT_TYPE_CODES: Record<AccountType, string> = {
  current: "1",
  savings: "2",
  other: "3",
  loan: "4",
  investment: "6",
};
const NAME_LENGTH = 20;
const REFERENCE_LENGTH = 20;
const OWN_REFERENCE_LENGTH = 15;

/** No comma, quote or line break is left to end a cell, and no sign to start a formula. */
function cell(text: string, length: number): string {
  return bankReference(bankReference(text, Infinity).replace(/^[- ]+/, ""), length);
}

export const CELLS: Record<FileColumn, (line: FileLine, file: PaymentFile) => string> = {
  name: ({ name }) => cell(name, NAME_LENGTH) || "Payee",
  account_number: ({ accountNumber }) => accountNumber,
  branch_code: ({ bank }) => universalBranchCode(bank),
  bank: ({ bank }) => bankLabel(bank),
  account_type: ({ accountType }) => ACCOUNT_TYPE_CODES[accountType],
  amount: ({ amountCents }) => toRands(amountCents),
  cents: ({ amountCents }) => String(amountCents),
  reference: ({ reference, code }) => cell(reference, REFERENCE_LENGTH) || code,
  own_reference: ({ code, name }) => cell(`${code} ${name}`, OWN_REFERENCE_LENGTH),
  from_account: (_, { fromAccountNumber }) => fromAccountNumber,
  date: (_, { day }) => day.replaceAll("-", ""),
  date_day_first: (_, { day }) => day.split("-").toReversed().join("/"),
  empty: () => "",
};

const FNB_COLUMNS = {
  "RECIPIENT NAME": "name",
  "RECIPIENT ACCOUNT": "account_number",
  "RECIPIENT ACCOUNT TYPE": "account_type",
  BRANCHCODE: "branch_code",
  AMOUNT: "amount",
  "OWN REFERENCE": "own_reference",
  "RECIPIENT REFERENCE": "reference",
} as const;

function notices(channel: string, count: number, parts: string[]): string[] {
  return Array.from({ length: count }, (_, index) => parts.map((part) => `${channel} ${index + 1} ${part}`)).flat();
}

const FNB_HEADINGS = [
  ...Object.keys(FNB_COLUMNS),
  ...notices("EMAIL", 5, ["NOTIFY", "ADDRESS", "SUBJECT"]),
  ...notices("FAX", 2, ["NOTIFY", "CODE", "NUMBER", "SUBJECT"]),
  ...notices("SMS", 2, ["NOTIFY", "CODE", "NUMBER"]),
];
const ABSA_COLUMNS: FileColumn[] = ["account_number", "name", "branch_code", "amount", "reference"];
const LIST_COLUMNS: FileColumn[] = ["name", "bank", "account_number", "amount", "reference", "own_reference"];
const HASH_DIGITS = 12;

function rowsOf(file: PaymentFile, columns: readonly FileColumn[]): string[][] {
  return file.lines.map((line) => columns.map((column) => CELLS[column](line, file)));
}

function fnbRows(file: PaymentFile): string[][] {
  const sum = file.lines.reduce(
    (total, { accountNumber }) => total + BigInt(accountNumber),
    BigInt(file.fromAccountNumber),
  );
  const rows = [
    ["BInSol - U ver 1.00"],
    [file.day.split("-").toReversed().join("-")],
    [file.fromAccountNumber, String(sum).padStart(HASH_DIGITS, "0").slice(-HASH_DIGITS)],
    FNB_HEADINGS,
    ...rowsOf(file, Object.values(FNB_COLUMNS)),
  ];
  return rows.map((row) => FNB_HEADINGS.map((_, index) => row[index] ?? ""));
}

function allRows({ format, columns = [], headings }: FileLayout, file: PaymentFile): string[][] {
  switch (format) {
    case "fnb":
      return fnbRows(file);
    case "absa":
      return rowsOf(file, ABSA_COLUMNS);
    case "template":
      return [...(headings ? [[headings]] : []), ...rowsOf(file, columns)];
    case "list":
      return [["Name", "Bank", "Account number", "Amount", "Reference", "My reference"], ...rowsOf(file, LIST_COLUMNS)];
  }
}

export function writePaymentFile(layout: FileLayout, file: PaymentFile): string {
  return allRows(layout, file)
    .map((row) => `${row.join()}\r\n`)
    .join("");
}

/** Whether the bank can learn the day from the file, so that it may be made ahead. */
export function carriesDate({ format, columns = [] }: FileLayout): boolean {
  return format === "fnb" || (format === "template" && columns.some((column) => column.startsWith("date")));
}

export function usualLayoutAt(bank: BankId): FileLayout {
  return { format: bank === "fnb" || bank === "absa" ? bank : "list" };
}
