import { type NewMandate, newMandate } from "../contract/tools/mandates.ts";
import { isAmount } from "../files/amounts.ts";
import { dateReader } from "../files/date-columns.ts";
import { possibleDays } from "../files/dates.ts";
import { type FieldRule, type ImportKind, oneOfHeadings, type RowReader } from "../files/kind.ts";
import { findBank } from "../values/banks.ts";
import { isIdNumber } from "../values/id-number.ts";
import { signedRands } from "../values/money.ts";
import { referenceKey } from "../values/text.ts";
import { describeIssue } from "../vocabulary/inputs.ts";
import { brokenRules, WEEKDAYS } from "../vocabulary/mandate.ts";

const WHO = "(?:member|customer|client|debtor|payer|tenant|parent)s?";
const NUMBER = "(?:number|num|no|nr|nommer)";
const ACCOUNT = "(?:account|acct?|rekening)";
const IN_RANDS = "(?:in)?(?:zar|r|rands?)?";
const DEBIT = "(?:collection|debit|debitorder|billing|payment)";
const IS_ACTIVE = /^(?:active|current|new|ok|yes)$/i;

const never = (): boolean => false;
const isAccountLike = (text: string): boolean => /^\d{7,20}$/.test(text.replaceAll(/[' -]/g, "")) && !isIdNumber(text);

const FIELDS = {
  name: {
    label: "account holder's name",
    headings: oneOfHeadings(`${WHO}(?:full)?(?:name)?|(?:full|first)?names?|naam|${ACCOUNT}(?:holder(?:name)?|name)`),
    hints: /name|naam|holder/,
    looks: (text) => /\p{L}{3}/u.test(text) && !/@|\d{3}/.test(text) && !findBank(text),
  },
  surname: { label: "surname", headings: oneOfHeadings("surname|lastname|van"), looks: never },
  label: { label: "label", headings: oneOfHeadings(`(?:${WHO})?label|nickname|knownas`), looks: never },
  id_number: {
    label: "ID number",
    headings: oneOfHeadings(`(?:r?sa)?id(?:entity)?${NUMBER}`),
    vagueHeadings: oneOfHeadings("id"),
    looks: isIdNumber,
    isRequired: true,
  },
  bank: {
    label: "bank",
    headings: oneOfHeadings("bank(?:name)?"),
    looks: (text) => findBank(text) !== undefined,
    isRequired: true,
  },
  account_number: {
    label: "account number",
    headings: oneOfHeadings(`(?:bank)?${ACCOUNT}${NUMBER}|bank${ACCOUNT}`),
    vagueHeadings: oneOfHeadings(ACCOUNT),
    hints: /acc|rek/,
    looks: isAccountLike,
    tells: isAccountLike,
    isRequired: true,
  },
  account_type: {
    label: "account type",
    headings: oneOfHeadings(`${ACCOUNT}type|typeofaccount`),
    looks: (text) => /^(?:cheque|savings)(?: account)?$/i.test(text),
  },
  reference: {
    label: "contract number",
    headings: oneOfHeadings(
      `(?:contract|${WHO}|membership)?ref(?:erence)?|contract|(?:contract|${WHO}|membership)${NUMBER}`,
    ),
    hints: /ref|contract/,
    looks: (text) => /^[a-z]+[ -]?\d+$/i.test(text),
    isRequired: true,
  },
  instalment_zar: {
    label: "instalment",
    headings: oneOfHeadings(`(?:monthly|${DEBIT})?(?:install?ment(?:amount)?|amount|fee|price|bedrag)${IN_RANDS}`),
    hints: /amount|fee|price|instal/,
    looks: isAmount,
    tells: (text) => isAmount(text) && /^R|[.,]\d\d$/.test(text),
    isRequired: true,
    isFigure: true,
  },
  maximum_zar: {
    label: "maximum",
    headings: oneOfHeadings(`max(?:imum)?${DEBIT}?(?:amount)?${IN_RANDS}`),
    looks: never,
    isFigure: true,
  },
  frequency: {
    label: "frequency",
    headings: oneOfHeadings(`${DEBIT}?frequency|howoften`),
    looks: (text) => /^(?:weekly|fortnightly|monthly|quarterly|yearly|annual(?:ly)?)$/i.test(text),
  },
  collection_day: {
    label: "collection day",
    headings: oneOfHeadings(`${DEBIT}?day(?:of(?:the)?month)?|${DEBIT}date|dag`),
    hints: /day/,
    looks: (text) => /^\d\d?(?:st|nd|rd|th)?$/i.test(text),
    isRequired: true,
    canBeTyped: true,
    isFigure: true,
  },
  first_collection_date: {
    label: "first collection's date",
    headings: oneOfHeadings(`first${DEBIT}?date`),
    unlike: /birth|dob|join/,
    looks: (text) => possibleDays(text).length > 0,
  },
  first_collection_zar: {
    label: "first collection's amount",
    headings: oneOfHeadings(`first(?:${DEBIT}(?:amount)?|amount)${IN_RANDS}`),
    looks: never,
    isFigure: true,
  },
  status: { label: "status", headings: oneOfHeadings(`(?:${WHO}|membership)?status|active`), looks: never },
} satisfies Record<string, FieldRule>;
export type MandateField = keyof typeof FIELDS;

type Row = RowReader<MandateField>;

function dayOf(row: Row): string | number | undefined {
  const text = row.text("collection_day")?.toLowerCase();
  const dayOfWeek = WEEKDAYS.findIndex((name) => name.toLowerCase() === text) + 1;
  if (dayOfWeek > 0 && row.text("frequency")?.toLowerCase() === "weekly") return dayOfWeek;
  return text?.replace(/^(\d\d?)(?:st|nd|rd|th|\.00?)$/, "$1");
}

function nameOf(row: Row): string | undefined {
  const [name, surname] = [row.text("name"), row.text("surname")];
  if (name === undefined || surname === undefined) return name ?? surname;
  return row.isMended("name") || referenceKey(name).endsWith(referenceKey(surname)) ? name : `${name} ${surname}`;
}

function askIfActive(row: Row): void {
  const status = row.text("status");
  if (status === undefined || IS_ACTIVE.test(status)) return;
  row.ask({
    id: "status",
    fact: `Its status is “${status}”.`,
    ask: "Should this person be asked for a debit order?",
    choices: { include: "Ask them" },
  });
}

/** A list of members, each of whom is asked for a mandate. */
export const mandateImport: ImportKind<MandateField, NewMandate> = {
  name: "mandates",
  fields: FIELDS,
  amountField: "instalment_zar",
  nameField: "name",
  identifiedBy: ["name", "surname", "account_number"],
  unneeded: [{ headings: /^(?:contact|work|home)?(?:email|tel|cell|phone|mobile|whatsapp|branch|notes?$)/ }],
  layouts: [],
  maxFileRows: 2000,
  rowReader(sheet) {
    const readDate = dateReader(sheet, ["first_collection_date"]);
    return (row) => {
      const rands = (field: MandateField): string | undefined => {
        const cents = row.cents(field);
        return cents === undefined ? undefined : signedRands(cents);
      };
      const [name, instalment_zar] = [nameOf(row), rands("instalment_zar")];
      if (instalment_zar === "0.00") {
        row.leaveOut("The amount is zero.");
        return undefined;
      }
      askIfActive(row);
      const given = {
        name,
        label: row.text("label") ?? name,
        id_number: row.text("id_number"),
        bank: row.text("bank"),
        account_number: row.text("account_number"),
        account_type: row.text("account_type"),
        reference: row.text("reference"),
        instalment_zar,
        maximum_zar: rands("maximum_zar"),
        frequency: row.text("frequency"),
        collection_day: dayOf(row),
        first_collection_date: row.text("first_collection_date") && readDate(row, "first_collection_date"),
        first_collection_zar: rands("first_collection_zar"),
      };
      const { data, error } = newMandate.safeParse(given, { error: describeIssue });
      for (const { path, message } of error?.issues ?? []) row.complain(path[0] as MandateField, message);
      for (const [field, problem] of data ? brokenRules(data) : []) row.complain(field, problem);
      return data;
    };
  },
};
