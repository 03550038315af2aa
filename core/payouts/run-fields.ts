import { isAmount, isRandCurrency, otherCurrencyIn } from "../files/amounts.ts";
import { possibleDays } from "../files/dates.ts";
import { type FieldRule, oneOfHeadings } from "../files/kind.ts";
import { findBank } from "../values/banks.ts";
import { isIdNumber } from "../values/id-number.ts";

// The columns of a payment run: how people head them, and what their values look like.

const WHO = "(?:payee|supplier|beneficiary|recipient|vendor|creditor|employee|staff|contractor)s?";
const WHOSE = `(?:${WHO}|company)?`;
const NUMBER = "(?:number|num|no|nr|nommer)";
const REFERENCE = `(?:ref|reference|verwysing)${NUMBER}?`;
const ACCOUNT = "(?:account|acct?|ac|rekening|rek)";
// Other currencies are matched too, so that they are asked about as such.
const IN_CURRENCY = "(?:in)?(?:zar|r|rands?|usd|eur|gbp|cents)?";
const NET_PAY = `nett?o?(?:pay|salary|wages?|loon|salaris)${IN_CURRENCY}`;
const THEIR_REFERENCE = `(?:their|(?:payee|supplier|beneficiary|recipient|vendor|creditor)s?)(?:statement)?${REFERENCE}|(?:their|beneficiary|recipient)statementdescription(?:cr)?`;

export const FIRST_NAME = "firstnames?|initials|voorna(?:am|me)|voorletters";
const FREE_TEXT = "notes?|comments?|remarks?|memo|description|details|narrat|beskrywing|opmerking";
const GROUPING =
  "department|dept|division|costcent|category|project|region|site|title|position|occupation|method|type|status|month|period|terms|address|city|town|province|country";

/** Eight digits may be a date. */
function isAccountLike(text: string): boolean {
  const digits = text.replace(/^'|^="(.*)"$/, "$1").replaceAll(/[ -]/g, "");
  return /^(?:\d{7,20}|\d[.,]\d+E\+\d+)$/i.test(digits) && possibleDays(text).length === 0;
}

/** In any currency, and even if it is ambiguous. Nine bare digits are an account. */
function isAmountLike(text: string): boolean {
  const figure = text.replace(otherCurrencyIn(text) ?? "", "").trim();
  return (isAmount(figure) && !/^[1-9]\d{8,}$/.test(figure)) || /^\d{1,3}[.,]\d{3}$/.test(figure);
}

function isCurrency(text: string): boolean {
  return (isRandCurrency(text) && text.length > 1) || otherCurrencyIn(text) === text;
}

function isNameLike(text: string): boolean {
  return /\p{L}{3}/u.test(text) && !/@|\d{3}/.test(text) && !/^(?:yes|true|false)$/i.test(text);
}

const never = (): boolean => false;

export const RUN_FIELDS = {
  payee_id: { label: "payee id", headings: oneOfHeadings("payeeid"), looks: never },
  name: {
    label: "name",
    headings: oneOfHeadings(
      `${WHO}(?:full)?(?:name)?|(?:full)?name|name(?:and)?surname|nameof${WHO}|naam|verskaffer|begunstigde|werknemer`,
      `(?:bank)?${ACCOUNT}(?:holder)?name|accountholder|rekeninghouer`,
      FIRST_NAME,
    ),
    vagueHeadings: oneOfHeadings("company(?:name)?"),
    hints: /name|naam|holder|payee|payto|paidto|beneficiar|recipient|supplier|vendor|creditor|worker|person|trading/,
    unlike: new RegExp(`^(?:${FREE_TEXT}|${GROUPING})|(?:${FREE_TEXT}|${GROUPING}|by)$|branch|bankname|contact`),
    looks: (text) => isNameLike(text) && !findBank(text),
    tells: (text) => /\(pty\)|\b(?:ltd|bpk)\b/i.test(text),
  },
  surname: { label: "surname", headings: oneOfHeadings("surname|lastname|familyname|van"), looks: never },
  bank: {
    label: "bank",
    headings: oneOfHeadings(`${WHOSE}bank(?:name|naam)?`),
    hints: /bank/,
    looks: (text) => !/\d/.test(text) && findBank(text) !== undefined,
  },
  branch_code: {
    label: "branch code",
    headings: oneOfHeadings(`${WHOSE}(?:bank|universal)?(?:branch|sort)(?:code|${NUMBER})|bankcode|takkode`),
    vagueHeadings: oneOfHeadings("branch|tak"),
    hints: /branch/,
    looks: (text) => /^\d{5,6}$/.test(text) && findBank(text) !== undefined,
  },
  account_number: {
    label: "account number",
    headings: oneOfHeadings(
      `${WHOSE}(?:bank)?${ACCOUNT}${NUMBER}|${WHOSE}bank${ACCOUNT}|(?:payee|beneficiary|recipient|to)account`,
    ),
    vagueHeadings: oneOfHeadings(ACCOUNT),
    looks: isAccountLike,
    tells: isAccountLike,
  },
  account_type: {
    label: "account type",
    headings: oneOfHeadings(`${WHOSE}(?:bank)?${ACCOUNT}(?:type|tipe|soort)|typeofaccount`),
    unlike: /status/,
    looks: (text) => /^(?:cheque|savings|transmission)(?: account)?$/i.test(text),
  },
  id_number: {
    label: "ID number",
    headings: oneOfHeadings(
      `(?:r?sa)?id(?:entity)?${NUMBER}|id${NUMBER}?(?:or)?(?:passport|reg|registration)${NUMBER}?`,
    ),
    looks: isIdNumber,
  },
  registration_number: {
    label: "registration number",
    headings: oneOfHeadings(`(?:company|co)?reg(?:istration)?${NUMBER}|trust${NUMBER}`),
    looks: never,
  },
  amount_zar: {
    label: "amount to pay",
    headings: oneOfHeadings(
      `(?:payment|pay|nett?|total)?(?:amount|amt|bedrag|total|totaal|value)(?:due|topay|payable)?${IN_CURRENCY}`,
      `topay${IN_CURRENCY}`,
      NET_PAY,
    ),
    hints: /amount|amt|bedrag|total|value|balance|outstanding|owing|owed|due|pay|paid|net|salary|wage/,
    unlike: new RegExp(
      `^(?:id|row|line|item|count|year|month|week|period)$|(?:code|kode|${NUMBER}|qty|quantity|units|days|hours|terms|percent|centre|center|(?<!to)date|datum)$`,
    ),
    looks: isAmountLike,
    tells: (text) => isAmountLike(text) && !isAccountLike(text) && !/^0\d{1,5}$/.test(text),
    isRequired: true,
  },
  reference: {
    label: "reference",
    headings: oneOfHeadings(
      THEIR_REFERENCE,
      `(?:payment|statement|bank)?${REFERENCE}`,
      `(?:inv|invoice|faktuur)(?:${REFERENCE}|${NUMBER})?`,
    ),
    hints: /ref(?!und|er(?!ence))|invoice|verwys|statement/,
    unlike: /date|datum|amount|total|value|prefer/,
    looks: (text) => /[a-z\d]/i.test(text),
    tells: (text) => /^INV[-/ ]?\d+$/i.test(text),
    isRequired: true,
    canBeTyped: true,
  },
  pay_on: {
    label: "due date",
    headings: oneOfHeadings("(?:invoice|payment)?duedate|datedue|due(?:on|by)|pay(?:on|by)|vervaldatum"),
    looks: never,
  },
  currency: {
    label: "currency",
    headings: oneOfHeadings("(?:payment|invoice)?(?:currency|ccy|curr?|geldeenheid)(?:code)?"),
    hints: /currenc/,
    looks: isCurrency,
    tells: isCurrency,
  },
} satisfies Record<string, FieldRule>;

export type RunField = keyof typeof RUN_FIELDS;

export const UNNEEDED_HEADINGS = [
  // The payer's side of a payment.
  { headings: /^(?:own|my|our|internal|from|payer)(?:statement|bank)?(?:ref|description|acc)/ },
  { headings: /^(?:contact|work|home)?(?:email|fax|sms|tel|cell|phone|mobile|whatsapp|notif|passport)/ },
  {
    headings: oneOfHeadings(
      `(?:vat|tax|incometax|paye|uif|contact|order|po|purchaseorder)(?:reg|registration|ref|reference)?${NUMBER}`,
      "taxref(?:erence)?",
    ),
  },
  {
    headings: oneOfHeadings(
      `(?:employee|emp|staff|payroll|personnel)(?:code|id|${NUMBER}|${REFERENCE})`,
      `(?:supplier|vendor|creditor)(?:code|id)`,
    ),
  },
  {
    headings: oneOfHeadings(`${REFERENCE}|(?:inv|invoice)(?:${REFERENCE}|${NUMBER})?`),
    beside: oneOfHeadings(`(?:their|beneficiary|recipient)(?:statement)?${REFERENCE}`),
  },
  // A payslip's workings.
  {
    headings:
      /^(?:total)?(?:gross|basic|paye$|tax$|uif|sdl|deductions|earnings|overtime|allowances?$|pension|provident|medical|rate$|hourlyrate)/,
    beside: oneOfHeadings(NET_PAY),
  },
];
