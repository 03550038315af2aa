import { heldFigure, isAmount } from "../../files/amounts.ts";
import { dateReader } from "../../files/date-columns.ts";
import { type FileReader, type ImportKind, oneOfHeadings, type RowReader, type SheetFacts } from "../../files/kind.ts";
import { plainText } from "../../files/table.ts";
import { INVOICE_FIELDS, type InvoiceField } from "../../invoices/invoice-import-fields.ts";
import { XERO_EXPORT, ZOHO_BILL_EXPORT } from "../../invoices/invoice-import-layouts.ts";
import { askAboutStanding, CREDIT_NOTE, whyClosed, whyNotRands } from "../../invoices/invoice-import-standing.ts";
import { readAmounts, readNumber } from "../../invoices/invoice-import.ts";
import { signedRands } from "../../values/money.ts";
import { referenceKey } from "../../values/text.ts";
import { reference } from "../../vocabulary/inputs.ts";

/** What is still owed on a supplier's bill. A credit note is negative, and has no due date. */
export interface Bill {
  number: string;
  supplier: string;
  amount_zar: string;
  due_date?: string;
}

type Row = RowReader<InvoiceField>;

const { number, customer, status, invoice_date } = INVOICE_FIELDS;
const BILL_OR_CREDIT = /^bill(?: credit note)?$/i;

/** Unpaid bills, from an accounting package's export. A bill is an invoice seen from the other side. */
export const billImport: ImportKind<InvoiceField, Bill> = {
  name: "bills",
  fields: {
    ...INVOICE_FIELDS,
    number: { ...number, label: "bill number", headings: oneOfHeadings("(?:bill|invoice)number") },
    customer: { ...customer, label: "supplier", headings: oneOfHeadings("(?:vendor|contact)name") },
    invoice_date: { ...invoice_date, label: "bill date", headings: oneOfHeadings("(?:bill|invoice)date") },
    status: { ...status, headings: oneOfHeadings("(?:bill)?status") },
  },
  amountField: "outstanding_zar",
  nameField: "customer",
  identifiedBy: ["number", "customer"],
  unneeded: [],
  layouts: [{ ...XERO_EXPORT, name: "Xero's bill export" }, ZOHO_BILL_EXPORT],
  wrappings: ["zip"],
  maxFileRows: 10_000,
  rowReader: billReader,
};

function billReader(sheet: SheetFacts<InvoiceField>): FileReader<InvoiceField, Bill> {
  const isZoho = sheet.layout === ZOHO_BILL_EXPORT;
  const readDate = dateReader(sheet, ["due_date", "invoice_date"], isZoho ? undefined : XERO_EXPORT.dateOrder);
  const written = new Set<string>();
  return {
    // A supplier's name may begin with Total.
    placeOf: (row) =>
      !row.isAboveHeadings && isAmount(plainText(row.cell("outstanding_zar"))) && row.cell("due_date") !== ""
        ? "line"
        : undefined,

    read(row) {
      row.describe({
        name: [plainText(row.cell("number")), plainText(row.cell("customer"))].filter(Boolean).join(", "),
      });
      const key = keyOf(row);
      if (written.has(key)) {
        row.passOverAsItem();
        return undefined;
      }
      written.add(key);

      const isCredit = CREDIT_NOTE.test(row.text("type") ?? "");
      const why = whyNotToPay(row, isCredit);
      if (why) {
        row.leaveOut(why);
        return undefined;
      }
      askAboutStanding(row, BILL_OR_CREDIT, "Is it a supplier's bill that you still owe?");
      if (!isZoho && row.text("type") === undefined) askIfBill(row);
      return readBill(row, isCredit ? undefined : readDate(row, "due_date"), isCredit);
    },
  };
}

/** The same for each item of one bill, whatever is mended. Numbers can repeat or be missing, so they are not enough. */
function keyOf(row: Row): string {
  const textOf = (field: InvoiceField): string => plainText(row.cellInFile(field));
  const words = (["number", "customer", "type", "status", "currency"] as const).map(textOf).map(referenceKey);
  const owed = heldFigure(row.cellInFile("outstanding_zar"));
  return JSON.stringify([
    words,
    textOf("invoice_date"),
    textOf("due_date"),
    owed.ok ? owed.cents : textOf("outstanding_zar"),
  ]);
}

function whyNotToPay(row: Row, isCredit: boolean): string | undefined {
  const [type, owed] = [row.text("type") ?? "", heldFigure(row.cell("outstanding_zar"))];
  const reasons = [
    whyNotRands(row)?.why,
    /^sales\b/i.test(type) && "It is for a customer, and not from a supplier.",
    /(?:over|pre)payment/i.test(type) && "It is an overpayment or a prepayment. Allocate it to a bill in your books.",
    whyClosed(row)?.why,
    !isCredit && owed.ok && owed.cents < 0 && "It is negative, but is not a credit note.",
  ];
  return reasons.find((each) => typeof each === "string");
}

/** Xero's invoices and bills have the same headings. */
function askIfBill(row: Row): void {
  row.ask({
    id: "untyped",
    fact: "It does not say whether it is a bill, or an invoice to a customer.",
    ask: "Is it a supplier's bill?",
    choices: { bill: "Yes, it is a bill" },
  });
}

function readBill(row: Row, due_date: string | undefined, isCredit: boolean): Bill | undefined {
  const [billNumber, supplier] = [readNumber(row), row.text("customer")];
  const unfit = billNumber && reference.safeParse(billNumber).error?.issues[0]?.message;
  if (unfit) row.complain("number", unfit);
  if (supplier === undefined) row.complain("customer", "is missing");
  const amount_zar = isCredit ? readCredit(row) : readAmounts(row)?.outstanding_zar;
  return billNumber && supplier && amount_zar ? { number: billNumber, supplier, amount_zar, due_date } : undefined;
}

/** It counts against the bills, whichever sign the file gives it. */
function readCredit(row: Row): string | undefined {
  if (row.text("outstanding_zar") === undefined) row.complain("outstanding_zar", "is missing");
  const cents = row.cents("outstanding_zar", row.text("currency") && "ZAR");
  if (cents === 0) row.complain("outstanding_zar", "must not be zero");
  return cents === undefined ? undefined : signedRands(-Math.abs(cents));
}
