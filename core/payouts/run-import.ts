import { batchLine, type BatchLine } from "../contract/tools/payouts.ts";
import { dateReader } from "../files/date-columns.ts";
import { type ImportKind, oneOfHeadings, type RowReader, type SheetFacts } from "../files/kind.ts";
import { findBank, withoutPadding } from "../values/banks.ts";
import { signedRands } from "../values/money.ts";
import { referenceKey } from "../values/text.ts";
import {
  DAMAGED,
  EXPONENT_FORM,
  isPassportOrTrustNumber,
  isTrustNumber,
  registrationNumber,
} from "../vocabulary/bank-inputs.ts";
import { describeIssue } from "../vocabulary/inputs.ts";
import { BANK_LAYOUTS } from "./bank-layouts.ts";
import { cautionReader, STOP_WORDS } from "./run-cautions.ts";
import { FIRST_NAME, RUN_FIELDS, type RunField, UNNEEDED_HEADINGS } from "./run-fields.ts";

type Row = RowReader<RunField>;

const BEFORE_SURNAME = oneOfHeadings(FIRST_NAME, "(?:employee)?name|naam|");
const NOT_GIVEN = /^(?:n\/?a|none|-+)$/i;

/** A payment run, from a spreadsheet, a payroll's export or a bank's payment file. */
export const runImport: ImportKind<RunField, BatchLine> = {
  name: "run",
  fields: RUN_FIELDS,
  amountField: "amount_zar",
  nameField: "name",
  identifiedBy: ["name", "surname", "payee_id", "account_number"],
  unneeded: UNNEEDED_HEADINGS,
  layouts: BANK_LAYOUTS,
  stopWords: STOP_WORDS,
  maxFileRows: 2000,
  rowReader(sheet) {
    const askAboutCautions = cautionReader(sheet);
    const readName = nameReader(sheet);
    const readDate = dateReader(sheet, ["pay_on"]);
    return (row) => {
      const cents = row.cents("amount_zar", row.text("currency"));
      if (cents === 0) {
        row.leaveOut("The amount is zero.");
        return undefined;
      }
      askAboutCautions(row);
      const line = readLine(row, readName(row), cents, sheet.layout?.form === "fixed_width");
      const pay_on = optionalText(row, "pay_on") && readDate(row, "pay_on");
      return line && pay_on ? { ...line, pay_on } : line;
    };
  },
};

function readLine(
  row: Row,
  name: string | undefined,
  cents: number | undefined,
  isPadded: boolean,
): BatchLine | undefined {
  // A branch's own code says nothing here. Only a universal one names a bank.
  const bankOfCode = findBank(numberText(row, "branch_code") ?? "");
  const account = numberText(row, "account_number");
  const given = {
    payee_id: row.text("payee_id"),
    name,
    bank: row.text("bank") ?? bankOfCode,
    account_number:
      account && isPadded && !row.isMended("account_number") ? withoutPadding(bankOfCode, account) : account,
    account_type: optionalText(row, "account_type"),
    ...holderNumbers(row),
    amount_zar: cents === undefined ? undefined : signedRands(cents),
    reference: row.text("reference"),
  };
  if (EXPONENT_FORM.test(given.reference ?? "") && given.reference?.includes("+")) row.complain("reference", DAMAGED);
  if ((given.payee_id ?? name ?? account) === undefined) row.complain("name", "is required, or else an account number");
  if (bankOfCode && (findBank(given.bank ?? "") ?? bankOfCode) !== bankOfCode)
    row.complain("branch_code", "belongs to another bank");

  const parsed = batchLine.safeParse(given, { error: describeIssue });
  for (const { path, message } of parsed.error?.issues ?? []) row.complain(path[0] as RunField, message);
  return (
    parsed.data &&
    (Object.fromEntries(Object.entries(parsed.data).filter(([, value]) => value !== undefined)) as BatchLine)
  );
}

/** A program that takes a code for a number writes 250655.0. */
function numberText(row: Row, field: RunField): string | undefined {
  return row.text(field)?.replace(/^(\d+)\.00?$/, "$1");
}

function optionalText(row: Row, field: RunField): string | undefined {
  const text = numberText(row, field);
  return NOT_GIVEN.test(text ?? "") ? undefined : text;
}

/** One column often has people's ID numbers and companies' registration numbers. */
function holderNumbers(row: Row): Pick<BatchLine, "id_number" | "registration_number"> {
  const [id, registration] = [optionalText(row, "id_number"), optionalText(row, "registration_number")];
  if (isPassportOrTrustNumber(id ?? "") || isTrustNumber(registration ?? "")) {
    row.note("The bank cannot be asked to verify an account by a passport or trust number, so that is not used.");
  }
  const isCompany = registration === undefined && id?.includes("/") && registrationNumber.safeParse(id).success;
  return isCompany ? { registration_number: id } : { id_number: id, registration_number: registration };
}

/** A surname follows a first name. Beside a company's name, either could be the payee. */
function nameReader({ columns }: SheetFacts<RunField>): (row: Row) => string | undefined {
  const column = columns.find(({ field }) => field === "name");
  return (row) => {
    const [name, surname] = [row.text("name"), row.text("surname")];
    if (name === undefined || surname === undefined) return name ?? surname;
    if (row.isMended("name") || referenceKey(name).endsWith(referenceKey(surname))) return name;
    const names = { name, surname, both: `${name} ${surname}` };
    if (BEFORE_SURNAME.test(column?.key ?? "")) return names.both;
    const choice = row.ask({
      id: `surname.${column?.letter}`,
      fact: `The row has a surname beside “${column?.heading}”.`,
      ask: "What is the payee's name?",
      choices: names,
    });
    return names[choice ?? "name"];
  };
}
