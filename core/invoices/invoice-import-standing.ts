import { hash } from "node:crypto";
import { heldFigure, otherCurrencyIn, saysRands } from "../files/amounts.ts";
import type { RowReader } from "../files/kind.ts";
import { shownText } from "../files/table.ts";
import type { InvoiceField } from "./invoice-import-fields.ts";

// Whether a row is an invoice that a customer owes in rands, going by its type, currency, status and balance.

type Row = RowReader<InvoiceField>;

export interface NotOwed {
  why: string;
  /** It was an invoice in rands, and has come to an end. */
  end?: "paid" | "voided";
}

const BILL: NotOwed = { why: "It is a bill from a supplier, not an invoice to a customer." };
const CREDIT: NotOwed = { why: "It is a credit. Credits are not set off against invoices." };
const PAID: NotOwed = { why: "It is paid in full.", end: "paid" };

export const CREDIT_NOTE = /credit (?:note|memo)|^credit$|kredietnota/i;
const INVOICE = /^(?:(?:sales|tax|customer) )?(?:invoice|inv|faktuur)$/i;
const TYPES: [RegExp, NotOwed][] = [
  [/\b(?:bill|supplier|vendor|purchase)\b/i, BILL],
  [CREDIT_NOTE, CREDIT],
  [/overpayment/i, { why: "It is an overpayment, not an invoice." }],
  [/payment|receipt|deposit|refund/i, { why: "It is a payment, not an invoice." }],
  [/quote|estimate|pro ?forma/i, { why: "It is a quote, not an invoice." }],
];

const OWED =
  /^(?:awaiting payment|approved|authori[sz]ed|sent|viewed|open|unpaid|not paid|(?:over)?due|outstanding|part(?:ial)?(?:ly)?[ _]?paid)$/i;
const STATUSES: [RegExp, NotOwed][] = [
  [/^draft$/i, { why: "It is a draft." }],
  [/^(?:awaiting|pending)[ _]approval$|^submitted$/i, { why: "It has not been approved yet." }],
  [/^(?:void(?:ed)?|cancell?ed)$/i, { why: "It was voided.", end: "voided" }],
  [/^deleted$/i, { why: "It was deleted." }],
  [/^(?:(?:fully )?paid|betaal)$/i, PAID],
];

function said(row: Row, field: InvoiceField, words: [RegExp, NotOwed][]): NotOwed | undefined {
  return words.find(([pattern]) => pattern.test(row.text(field) ?? ""))?.[1];
}

export function whyNotRands(row: Row): NotOwed | undefined {
  const stated = row.text("currency");
  const currency = stated && !saysRands(stated) ? stated : otherCurrencyIn(shownText(row.cell("outstanding_zar")));
  if (!currency) return undefined;
  row.describe({ cents: null });
  return { why: `It is in another currency (${currency}). Only rands can be used.` };
}

/** By its status, or because nothing is left of it. */
export function whyClosed(row: Row): NotOwed | undefined {
  const owed = heldFigure(row.cell("outstanding_zar"));
  return said(row, "status", STATUSES) ?? (owed.ok && owed.cents === 0 ? PAID : undefined);
}

/** Undefined if nothing that the row says speaks against it. */
export function whyNotOwed(row: Row, isBill: boolean): NotOwed | undefined {
  const [owed, total] = [heldFigure(row.cell("outstanding_zar")), heldFigure(row.cell("total_zar"))];
  const reasons = [
    isBill && BILL,
    said(row, "type", TYPES),
    whyNotRands(row),
    ((owed.ok && owed.cents < 0) || (total.ok && total.cents < 0)) && CREDIT,
    whyClosed(row),
  ];
  const reason = reasons.find((each) => typeof each === "object");
  // What is not known to be an invoice cannot settle one.
  return reason?.end && !INVOICE.test(row.text("type") ?? "invoice") ? { why: reason.why } : reason;
}

/** A type or a status that is not known is asked about, once for each word. */
export function askAboutStanding(
  row: Row,
  types = INVOICE,
  ask = "Is it an invoice that the customer still owes?",
): void {
  for (const [field, known] of [
    ["type", types],
    ["status", OWED],
  ] as const) {
    const text = row.text(field);
    if (text === undefined || known.test(text)) continue;
    row.ask({
      id: `${field}.${hash("sha256", text.toLowerCase()).slice(0, 12)}`,
      fact: `Its ${field} is “${text}”.`,
      ask,
      choices: { owed: "Yes, it is owed" },
    });
  }
}
