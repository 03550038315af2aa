import type { ImportKindName } from "../../core/contract/operator/imports.ts";
import { type FileLine, writePaymentFile } from "../../core/payouts/payment-file.ts";
import type { Content } from "../import-draft.ts";
import { MEMBER_HEADINGS, memberRow } from "../members.ts";
import { spreadsheet } from "../spreadsheet.ts";
import { CLEAN, HEADINGS, joined } from "../workerd/imports/fixtures.ts";
import { lines, posted, WRITERS } from "../workerd/imports/statement-layouts.ts";

// Good files, to be damaged. Every name and number is made up.

export interface Seed {
  name: string;
  kind: ImportKindName;
  content: Content;
}

const STATEMENT = posted(50_000, [
  { day: "2025-12-15", cents: 575_000, text: "Protea Print INV-7" },
  { day: "2025-12-15", cents: -8990, text: "André’s Café" },
  { day: "2025-12-29", cents: -123_456, text: "Kelp & Co" },
  { day: "2026-01-20", cents: 100, text: "Interest" },
]);

const PAYMENTS: FileLine[] = [150_00, 75_50].map((amountCents, index) => ({
  name: `Anna ${"BZ"[index]}otha`,
  bank: "fnb",
  accountNumber: `6200111000${index}`,
  accountType: "current",
  amountCents,
  reference: `INV-${index}`,
  code: `RGABCDEF${index}`,
}));

const paymentFile = (format: "fnb" | "absa" | "list") =>
  writePaymentFile({ format }, { fromAccountNumber: "62000000009", day: "2026-12-30", lines: PAYMENTS });

const acbPayment = ({ accountNumber, amountCents, reference, name }: FileLine) =>
  `1025065562000000009A123000001250655${accountNumber}1${String(amountCents).padStart(11, "0")}261231`.padEnd(80) +
  reference.padEnd(20) +
  name;

export const xero = (type: string) =>
  lines(
    "*ContactName,*InvoiceNumber,*InvoiceDate,*DueDate,Total,InvoiceAmountDue,LineAmount,Currency,Type,Status",
    `Protea Print,A-1,1/03/2026,22/04/2026,500.0000,300.00,250.00,ZAR,${type},Awaiting Payment`,
    `Protea Print,A-1,1/03/2026,22/04/2026,500.0000,300.00,250.00,ZAR,${type},Awaiting Payment`,
    `Müller & Seun,A-2,2/03/2026,2/04/2026,80.0000,80.00,80.00,ZAR,${type},Awaiting Payment`,
    `Kelp Works,A-3,2/03/2026,2/04/2026,9.0000,0.00,9.00,ZAR,${type},Paid`,
  );

const money = (value: number) => ({ value, format: '"R" #,##0.00' });
const day = (value: number) => ({ value, format: "yyyy-mm-dd" });
const STITCH_TITLE = ["RECORD_TYPE,CLIENT_ID,PRODUCT,CHANNEL,FILE_TYPE", "P,kelp,COLLECTIONS,DEBICHECK,OUTPUT"];

const FILES: Record<ImportKindName, Record<string, Content>> = {
  run: {
    "a list": joined(CLEAN),
    "pasted cells": joined(CLEAN, "\t", "\n"),
    "a list with a title, dates and a total": lines(
      "March wages",
      "First name;Surname;Bank;Account;Net pay;Ref;Due date;Status",
      "Anna;Botha;FNB;62001110001;R1 500,00;Wages;15/01/2027;Approved",
      "Bheki;Zulu;Capitec;1400123456;75,50;Wages;2027-01-04;Hold",
      "Total;;;;1575,50;;;",
    ),
    "FNB's payment file": paymentFile("fnb"),
    "Absa's payment file": paymentFile("absa"),
    "a list to pay by hand": paymentFile("list"),
    ACB: lines(["021001", "04A123", ...PAYMENTS.map(acbPayment), "92A123", "941001"].map((line) => line.padEnd(180))),
    "Xero's bills": xero("Bill"),
    "Zoho's bills": lines(
      "Bill Date,Due Date,Bill Number,Vendor Name,Bill Status,Total,Balance,Currency Code",
      "2026-12-01,2027-01-15,B-1,Kelp Works,Open,500.00,300.00,ZAR",
      "2026-12-02,2027-01-16,B-2,Protea Print,Overdue,80.00,80.00,ZAR",
    ),
    "a workbook": spreadsheet(
      {
        rows: [
          ["March"],
          [...HEADINGS, "Due date"],
          ["Anna Botha", "FNB", 62001110001, money(1500.5), { inline: "INV-1" }, day(46_400)],
          ["Bheki Zulu", "Capitec", { value: 1400123456, format: "0000000000" }, money(75), "INV-2", day(46_401)],
          ["Total", undefined, undefined, { value: 1575.5, formula: "SUM(D3:D4)" }],
        ],
        columnAttributes: { 1: 'width="20"' },
        merges: ["A1:C1"],
      },
      { rows: [["Workings", 1]], state: "hidden" },
    ),
  },
  invoices: {
    Xero: xero("Sales invoice"),
    "Xero's aged receivables": lines(
      ["Aged Receivables Detail", "As at 1 April 2026", "Invoice Date,Due Date,Invoice Number,Current,Total"],
      ["Euro Tiles,,,,", "2026-03-01,2026-04-02,A-1,300.00,300.00", "2026-03-01,2026-04-09,A-2,5.00,5.00"],
      "Total Euro Tiles,,,305.00,305.00",
    ),
    QuickBooks: lines(
      ["A/R Aging Detail", ",Date,Transaction Type,Num,Customer,Due Date,Amount,Open Balance", "Current"],
      ',03/25/2026,Invoice,A-1,Protea Print,04/02/2026,"1,500.00",300.00',
      ",03/26/2026,Invoice,A-2,Kelp Works,04/03/2026,20.00,20.00",
      "TOTAL,,,,,,R1520.00,R320.00",
    ),
    "a workbook": spreadsheet([
      ["Invoice no", "Customer", "Due date", "Total", "Amount due"],
      [1041, "Protea Print", day(46_400), money(500), money(300)],
      ["A-2", "Kelp Works", day(46_410), 80.25, 80.25],
    ]),
  },
  statement: {
    ...Object.fromEntries(Object.entries(WRITERS).map(([name, writer]) => [name, writer.write(STATEMENT)])),
    "a workbook": spreadsheet([
      ["Date", "Details", "Amount", "Balance"],
      [day(46_000), "Sale", money(100), money(600)],
      [day(46_001), "Rent", money(-40), money(560)],
    ]),
  },
  mandates: {
    members: joined([MEMBER_HEADINGS, ...[1, 2, 3].map((number) => memberRow(number).map(String))]),
    "members with a first collection": lines(
      `${MEMBER_HEADINGS.join()},Frequency,First collection date,First amount,Maximum,Status`,
      [1, 2].map((number) => `${memberRow(number).join()},monthly,2027-01-25,100,600,Active`),
    ),
  },
  collection_results: {
    OUTPUT: lines(
      STITCH_TITLE,
      "RECORD_TYPE,EXTERNAL_COLLECTION_REFERENCE,VALUE,COLLECTION_STATUS,COLLECTION_REASON,SETTLEMENT_REFERENCE",
      ["D,RGABCDEF0,450.00,SUCCESS,,SET-1", "D,RGABCDEF1,99.50,UNPAID,INSUFFICIENT_FUNDS,"],
      ["RECORD_TYPE,TOTAL_RECORDS,TOTAL_VALUE", "T,2,549.50"],
    ),
    REPLY: lines(STITCH_TITLE, "RECORD_TYPE,LINE,CONSENT_ID,CONTRACT_REFERENCE,STATUS,STATUS_CODE,STATUS_REASON", [
      "D,6,one,GYM-1,SUCCESS,,",
      "D,7,two,GYM-2,FAILED,DATA_VALIDATION_FAILED,INVALID_VALUE",
    ]),
  },
};

export const SEEDS = Object.entries(FILES).flatMap(([kind, files]) =>
  Object.entries(files).map(([name, content]): Seed => ({ name, kind: kind as ImportKindName, content })),
);
