import type { ImportDraft } from "../../../../core/contract/operator/imports.ts";
import type { Review } from "../../../../core/files/review.ts";
import type { InvoiceField } from "../../../../core/invoices/invoice-import-fields.ts";
import { invoiceImport, type InvoiceRow } from "../../../../core/invoices/invoice-import.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { displayDate } from "../../../../core/values/calendar.ts";
import { displayRands, toCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import { MAX_INVOICES } from "../../../../core/vocabulary/invoice.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import { propose } from "../../lifecycle/propose.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { Importer } from "../imports/index.ts";
import { type Billed, type InvoicesInput, waitingNumbers, whyNotANumber } from "./create-invoices.ts";
import type { Invoice } from "./schema.ts";
import { invoiceWithKey } from "./store.ts";
import { customerOf } from "./view.ts";

type Row = Review<InvoiceRow>["rows"][number];
type LeftOut = ImportDraft["left_out"][number];

/** What the file says of an invoice that Randgate has, where they differ. The file changes nothing. */
function differences(context: Lifecycle, invoice: Invoice, row: Row): string[] {
  const [inFileCents, hereCents] = [toCents(row.outstanding_zar), Math.max(invoice.balanceCents, 0)];
  return [
    inFileCents !== hereCents && `${displayRands(inFileCents)} is outstanding, and here ${displayRands(hereCents)}`,
    row.due_date !== invoice.dueDate &&
      `it is due on ${displayDate(row.due_date)}, and here on ${displayDate(invoice.dueDate)}`,
    nameKey(maskErrorText(row.customer, context.known)) !== nameKey(customerOf(context, invoice)) &&
      `its customer is not “${customerOf(context, invoice)}”`,
  ].filter((difference) => typeof difference === "string");
}

export const invoiceImporter: Importer<InvoiceField, InvoiceRow> = {
  kind: invoiceImport,
  defaultName: "Invoices",

  judge(context, reviewed) {
    const waiting = waitingNumbers(context);
    const [rows, left_out, changes]: [Row[], LeftOut[], string[]] = [[], [], []];
    const problems: ImportDraft["problems"] = [];
    for (const row of reviewed.rows) {
      const key = referenceKey(row.number);
      const [known, unfit] = [invoiceWithKey(context, key), whyNotANumber(context, row.number)];
      const leaveOut = (why: string, more: Partial<LeftOut> = {}): void =>
        void left_out.push({
          row: row.row,
          name: `${row.number}, ${row.customer}`,
          amount_zar: row.outstanding_zar,
          why,
          ...more,
        });
      const changed = known ? differences(context, known, row).join("; ") : "";
      if (changed) changes.push(`${row.number} has changed: in the file ${changed}.`);

      if (known)
        leaveOut(changed ? `It is already billed, and has changed: in the file ${changed}.` : "It is already billed.", {
          invoice_id: known.id,
        });
      else if (waiting.has(key)) leaveOut("It is in a request that is still waiting.", { intent_id: waiting.get(key) });
      else if (unfit)
        problems.push({
          id: `cell.${row.row}.number`,
          row: row.row,
          field: "number",
          name: row.customer,
          text: row.number,
          message: `The invoice number ${unfit}.`,
        });
      else if (rows.length === MAX_INVOICES)
        leaveOut(`One approval covers ${MAX_INVOICES}. Upload the file again for the rest.`);
      else rows.push(row);
    }
    for (const { settles, why } of reviewed.left_out) {
      const known = settles === undefined ? undefined : invoiceWithKey(context, referenceKey(settles));
      if (known && known.balanceCents > 0)
        changes.push(
          `${known.number} still has ${displayRands(known.balanceCents)} owing here, but not in the file. ${why}`,
        );
    }

    const owedCents = rows.reduce((cents, row) => cents + toCents(row.outstanding_zar), 0);
    return {
      questions: [],
      problems,
      rows,
      left_out,
      other_rows: [],
      consequences: describeChanges(changes),
      summary:
        rows.length > 0
          ? `${counted(rows.length, "invoice")}, for ${displayRands(owedCents)}`
          : "There is nothing new to bill.",
      digest: rows.map(({ row }) => row).join(),
      confirm(operator, { id, name, leftOut }) {
        const input: InvoicesInput = {
          idempotency_key: id,
          invoices: rows.map((row) => ({
            ...asBilled(row),
            owedAsAt: row.total_zar ? undefined : reviewed.facts?.as_at,
          })),
          upload: { name, leftOutCount: leftOut.length },
        };
        return propose(context, operator, "create_invoices", input);
      },
    };
  },
};

function asBilled({ number, customer, due_date, outstanding_zar, total_zar = outstanding_zar }: Row): Billed {
  const amount_zar = toCents(total_zar) > toCents(outstanding_zar) ? total_zar : outstanding_zar;
  return { number, customer, due_date, amount_zar, outstanding_zar };
}

const MOST_CHANGES_TOLD = 20;

function describeChanges(changes: string[]): string[] {
  if (changes.length === 0) return [];
  const more =
    changes.length > MOST_CHANGES_TOLD ? [`And ${changes.length - MOST_CHANGES_TOLD} more have changed.`] : [];
  return [
    ...changes.slice(0, MOST_CHANGES_TOLD),
    ...more,
    "A file changes no invoice that is already billed. Open it to record a payment, or to void it.",
  ];
}
