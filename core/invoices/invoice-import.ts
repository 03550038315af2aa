import { heldFigure, isAmount } from "../files/amounts.ts";
import { dateReader } from "../files/date-columns.ts";
import { possibleDays } from "../files/dates.ts";
import type { Conclusion, FileReader, ImportKind, Place, RowReader, SheetFacts } from "../files/kind.ts";
import { isInOneCell } from "../files/row-shape.ts";
import type { Rows } from "../files/sorted-rows.ts";
import { filledTexts, plainText, rowText } from "../files/table.ts";
import { signedRands } from "../values/money.ts";
import { referenceKey } from "../values/text.ts";
import { DAMAGED } from "../vocabulary/bank-inputs.ts";
import { INVOICE_FIELDS, type InvoiceField } from "./invoice-import-fields.ts";
import { INVOICE_LAYOUTS, type InvoiceLayout } from "./invoice-import-layouts.ts";
import { askAboutStanding, whyNotOwed } from "./invoice-import-standing.ts";

export interface InvoiceRow {
  number: string;
  customer: string;
  /** `YYYY-MM-DD` */
  due_date: string;
  outstanding_zar: string;
  total_zar?: string;
}

type Row = RowReader<InvoiceField>;

const MAX_NUMBER_LENGTH = 40;
const MAX_CUSTOMER_LENGTH = 100;
// An exponent form, or more digits than a spreadsheet keeps, with zeros for the rest.
const ROUNDED = /^\d(?:[.,]\d+e\+?|e\+)\d+$|^\d{15}0+$/i;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)";
// What Excel makes of 3-11 or 11/26.
const MADE_A_DATE = new RegExp(`^(?:\\d\\d?-${MONTH}|${MONTH}-\\d\\d)$`);
const TOTAL = /^(?:grand |sub-? ?)?tota(?:ls?|al)\b/i;
const AS_AT = /^As (?:at|of) (.+)$/i;
const BILLS_TITLE = /^\t*(?:Aged Payables|A\/P Age?ing|Unpaid Bills|Supplier (?:Invoices|Balances))/i;
// The rows of one invoice agree in these.
const OF_THE_INVOICE = ["customer", "total_zar", "outstanding_zar", "due_date", "type", "status", "currency"] as const;

/** What customers owe, from an accounting package's export or a spreadsheet. */
export const invoiceImport: ImportKind<InvoiceField, InvoiceRow> = {
  name: "invoices",
  fields: INVOICE_FIELDS,
  amountField: "outstanding_zar",
  nameField: "customer",
  identifiedBy: ["number", "customer"],
  unneeded: [],
  layouts: INVOICE_LAYOUTS,
  wrappings: ["zip"],
  maxFileRows: 10_000,
  rowReader: (sheet) => new InvoiceReader(sheet),
};

class InvoiceReader implements FileReader<InvoiceField, InvoiceRow> {
  private readonly layout?: InvoiceLayout;
  private readonly readDate: (row: Row, field: InvoiceField) => string | undefined;
  private readonly holdsBills: boolean;
  private readonly asAt?: string;
  private readonly hasCustomerColumn: boolean;
  /** Each document as the file has it, so that a mend of its first row holds for its others. */
  private readonly written = new Set<string>();
  /** The invoices that are owed or paid, by their number's key. */
  private readonly numbered = new Map<string, { row: number; texts: string[] }>();

  constructor(sheet: SheetFacts<InvoiceField>) {
    this.layout = INVOICE_LAYOUTS.find((layout) => layout === sheet.layout);
    this.readDate = dateReader(sheet, ["due_date", "invoice_date"], this.layout?.dateOrder);
    this.holdsBills = this.layout?.holdsBills ?? sheet.titles.some((cells) => BILLS_TITLE.test(rowText(cells)));
    this.asAt = sheet.titles
      .flatMap((cells) => possibleDays(AS_AT.exec(rowText(cells).trim())?.[1]))
      .toSorted((a, b) => a.localeCompare(b))
      .at(-1);
    this.hasCustomerColumn = sheet.columns.some(({ field }) => field === "customer");
  }

  placeOf(row: Row): Place | undefined {
    if (row.isAboveHeadings || isInOneCell(row.cells)) return undefined;
    const textOf = (field: InvoiceField): string => plainText(row.cell(field));
    const [first = "", ...others] = filledTexts(row.cells);
    // A customer's name may begin with Total too, but its invoices have a number and a date beside that.
    if ([textOf("number"), textOf("due_date")].every((text) => text === "" || text === first)) {
      if (TOTAL.test(first) && others.some(isAmount)) return "total";
      if (first === "Percentage of total") return "title";
    }
    const hasAmount = isAmount(textOf("outstanding_zar"));
    if (others.length === 0 && !hasAmount && !this.mayHaveItems) return "group";
    return hasAmount && textOf("number") !== "" ? "line" : undefined;
  }

  read(row: Row): InvoiceRow | undefined {
    const section = this.hasCustomerColumn ? undefined : row.section;
    const customer = plainText(row.cell("customer")) || section;
    row.describe({ name: [plainText(row.cell("number")), customer].filter(Boolean).join(", ") });
    if (this.isWrittenAbove(row, section)) return this.item(row);

    const notOwed = whyNotOwed(row, this.holdsBills);
    if (notOwed && !(notOwed.end && row.text("number"))) {
      row.leaveOut(notOwed.why);
      return undefined;
    }
    const number = readNumber(row);
    if (number === undefined && notOwed) return undefined;
    // A package lets a voided invoice's number be used again.
    const earlier = number === undefined || notOwed?.end === "voided" ? undefined : this.claim(row, number, customer);
    if (earlier === "same") return this.item(row);
    if (notOwed) {
      if (!earlier) row.leaveOut(notOwed.why, { settles: number });
      return undefined;
    }

    askAboutStanding(row);
    this.checkCustomer(row, customer);
    const due_date = this.readDate(row, "due_date");
    const amounts = readAmounts(row);
    return number && customer && due_date && amounts ? { number, customer, due_date, ...amounts } : undefined;
  }

  conclude(sorted: Rows<InvoiceRow>): Conclusion<InvoiceRow> {
    const left_out = sorted.left_out.map(({ settles, ...entry }) => {
      const holder = this.numbered.get(referenceKey(settles ?? ""));
      return settles === undefined || (holder && holder.row !== entry.row) ? entry : { ...entry, settles };
    });
    return { facts: { as_at: this.asAt }, sorted: { ...sorted, left_out } };
  }

  private get mayHaveItems(): boolean {
    return !this.layout || this.layout.hasItems === true;
  }

  private isWrittenAbove(row: Row, section = ""): boolean {
    if (!this.mayHaveItems || row.cellInFile("number") === "") return false;
    const key = section + rowText((["number", ...OF_THE_INVOICE] as const).map((field) => row.cellInFile(field)));
    const isAbove = this.written.has(key);
    this.written.add(key);
    // Rounded numbers are alike, though their invoices are not.
    return isAbove && !row.isMended("number") && !ROUNDED.test(plainText(row.cellInFile("number")));
  }

  private item(row: Row): undefined {
    if (!this.layout) row.note("It repeats an invoice above, which is counted once.");
    row.passOverAsItem();
    return undefined;
  }

  /** Takes a number for this row, or says how the row stands to the one that has it. */
  private claim(row: Row, number: string, customer = ""): "same" | "different" | undefined {
    const texts = OF_THE_INVOICE.map((field) => {
      const figure = field.endsWith("_zar") ? heldFigure(row.cell(field)) : undefined;
      return figure?.ok ? String(figure.cents) : field === "customer" ? customer : plainText(row.cell(field));
    });
    const earlier = this.numbered.get(referenceKey(number));
    if (!earlier) {
      if (!row.isLeftOut) this.numbered.set(referenceKey(number), { row: row.row, texts });
      return undefined;
    }
    const differing = OF_THE_INVOICE.find((_, index) => texts[index] !== earlier.texts[index]);
    if (!differing && this.mayHaveItems) return "same";
    const difference = differing ? `, with another ${INVOICE_FIELDS[differing].label}` : "";
    row.complain("number", `is also in row ${earlier.row}${difference}. Change it, or leave one of them out`);
    return "different";
  }

  private checkCustomer(row: Row, customer: string | undefined): void {
    const isFromSection = row.text("customer") === undefined;
    if (customer === undefined) row.complain("customer", "is missing");
    else if (customer.length > MAX_CUSTOMER_LENGTH)
      row.complain("customer", `must be at most ${MAX_CUSTOMER_LENGTH} characters`);
    else if (isFromSection && !this.layout?.isByCustomer) {
      const choice = row.ask({
        id: "customer_above",
        fact: `No column has the customer, and the row is under “${customer}”.`,
        ask: "Is that the customer?",
        choices: { above: "Yes, each customer is named above its invoices", type: "No, I will type each customer" },
      });
      if (choice === "type") row.complain("customer", "is missing");
    }
  }
}

export function readNumber(row: Row): string | undefined {
  // The apostrophe and `="…"` tell a spreadsheet that it is text. A program that takes it for a number writes 1041.0.
  const number =
    row
      .text("number")
      ?.replace(/^'|^="(.*)"$/, "$1")
      .replace(/^(\d+)\.0$/, "$1") ?? "";
  const cell = row.cell("number");
  const problems = [
    referenceKey(number) === "" && "is missing",
    ROUNDED.test(number) && !(row.isMended("number") && /^\d+$/.test(number)) && DAMAGED,
    ((typeof cell === "object" && cell.day !== undefined) || MADE_A_DATE.test(number)) &&
      "was turned into a date by a spreadsheet. Type it again",
    number.length > MAX_NUMBER_LENGTH && `must be at most ${MAX_NUMBER_LENGTH} characters`,
  ];
  const problem = problems.find(Boolean);
  if (problem) row.complain("number", problem);
  return problem ? undefined : number;
}

export function readAmounts(row: Row): Pick<InvoiceRow, "outstanding_zar" | "total_zar"> | undefined {
  const currency = row.text("currency") && "ZAR";
  if (row.text("outstanding_zar") === undefined) row.complain("outstanding_zar", "is missing");
  const [owed, total] = [row.cents("outstanding_zar", currency), row.cents("total_zar", currency)];
  if (owed === undefined) return undefined;
  if (owed <= 0) row.complain("outstanding_zar", "must be more than zero");
  if (total !== undefined && owed > total) row.complain("outstanding_zar", "is more than the invoice's total");
  return { outstanding_zar: signedRands(owed), ...(total !== undefined && { total_zar: signedRands(total) }) };
}
