import type { ImportDraft } from "../../../../../core/contract/operator/imports.ts";
import type { InvoiceField } from "../../../../../core/invoices/invoice-import-fields.ts";
import { type Bill, billImport } from "../../../../../core/payouts/bills/bill-import.ts";
import { type Combined, combineBills } from "../../../../../core/payouts/bills/combine-bills.ts";
import { judgeBills, type NumberedBill } from "../../../../../core/payouts/bills/judge-bills.ts";
import { describeRowDays } from "../../../../../core/payouts/row-day.ts";
import { Asker } from "../../../../../core/payouts/rules/decision.ts";
import { displayAmount } from "../../../../../core/values/money.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import type { Importer } from "../../imports/index.ts";
import { whyNotANumber } from "../../invoices/index.ts";
import { judgeLines, uploadDays } from "./judge-lines.ts";
import { knownTo } from "./known.ts";

/** Bills become the lines of a run. The review still shows each bill by itself, so that any can be left out. */
export const billImporter: Importer<InvoiceField, Bill> = {
  kind: billImport,
  defaultName: "Bills",

  judge(context, reviewed, answers) {
    const [asker, days] = [new Asker(answers), uploadDays(context, answers)];
    const judged = judgeBills(reviewed.rows, knownTo(context), asker, days);
    const payable = judged.filter((each) => each.is === "pay");
    const { lines, unused } = combineBills(payable);
    const unpaid = [...judged.filter((each) => each.is !== "pay"), ...unused];
    const seenIds = payable.flatMap((each) => each.seenIds);
    const run = judgeLines(context, lines, answers, seenIds);

    const byRow = new Map(lines.map((line) => [line.row, line]));
    const forEachBill = <Item extends { row: number }>(
      items: Item[],
      show: (bill: NumberedBill, line: Combined) => Partial<Item>,
    ): Item[] =>
      items.flatMap((item) => {
        const line = byRow.get(item.row);
        return line?.bills.map((bill) => ({ ...item, row: bill.row, ...show(bill, line) })) ?? [];
      });
    const rows = forEachBill(run.rows, ({ number, amount_zar, due_date }, line) => ({
      reference: number,
      amount_zar,
      due_date,
      becomes: line.bills.length > 1 ? `in one payout of ${displayAmount(line.line.amount_zar)}` : undefined,
    }));
    return {
      ...run,
      questions: [...asker.questions, ...run.questions],
      rows: rows.toSorted((a, b) => a.row - b.row),
      left_out: [
        ...forEachBill(run.left_out, (bill) => ({ name: nameOf(bill), amount_zar: bill.amount_zar })),
        ...unpaid.flatMap(({ bill, ...stop }) => {
          if (stop.is !== "left_out") return [];
          const { row, amount_zar } = bill;
          return [{ row, name: nameOf(bill), amount_zar, why: stop.why, intent_id: stop.earlier?.intentId }];
        }),
      ],
      other_rows: [
        ...forEachBill(run.other_rows, (bill) => ({ text: nameOf(bill) })),
        ...unpaid
          .filter(({ is }) => is === "asked")
          .map(({ bill }) => ({ row: bill.row, is: "waiting", text: nameOf(bill) })),
      ],
      problems: [
        ...payable.flatMap(({ bill }) => problemWithNumber(context, bill)),
        ...run.problems.flatMap(({ row, message }) => {
          const bill = byRow.get(row)?.bills[0];
          return bill ? [aboutNumber(bill, message)] : [];
        }),
      ],
      consequences: [...(rows.length > 0 ? [describeRowDays(days)] : []), ...run.consequences],
      digest: JSON.stringify([run.digest, lines.map(({ line }) => line), seenIds]),
    };
  },
};

function nameOf({ number, supplier }: Bill): string {
  return `${number}, ${supplier}`;
}

function aboutNumber({ row, number, supplier }: NumberedBill, message: string): ImportDraft["problems"][number] {
  return { id: `cell.${row}.number`, row, field: "number", name: supplier, text: number, message };
}

function problemWithNumber(context: Lifecycle, bill: NumberedBill): ImportDraft["problems"] {
  const why = whyNotANumber(context, bill.number);
  return why ? [aboutNumber(bill, `The bill number ${why}.`)] : [];
}
