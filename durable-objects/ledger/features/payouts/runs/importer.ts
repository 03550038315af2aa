import type { BatchLine } from "../../../../../core/contract/tools/payouts.ts";
import { dayOfRow, describeRowDays } from "../../../../../core/payouts/row-day.ts";
import type { RunField } from "../../../../../core/payouts/run-fields.ts";
import { runImport } from "../../../../../core/payouts/run-import.ts";
import type { Importer } from "../../imports/index.ts";
import { billImporter } from "./bills.ts";
import { judgeLines, nameOf, uploadDays } from "./judge-lines.ts";

/** A file becomes the same proposal that an agent would make, and no model sees its accounts. */
export const runImporter: Importer<RunField, BatchLine> = {
  kind: runImport,
  defaultName: "Payment run",
  forItsLayouts: billImporter,

  judge(context, reviewed, answers) {
    const days = uploadDays(context, answers);
    const dated = reviewed.rows.map(({ row, ...line }) => {
      const { pay_on, why } = dayOfRow(line.pay_on, days);
      return { row, line: { ...line, pay_on }, why };
    });
    const tooFar = dated.flatMap(({ row, line, why }) =>
      why === undefined ? [] : [{ row, name: nameOf(context, line), amount_zar: line.amount_zar, why }],
    );
    const run = judgeLines(
      context,
      dated.filter(({ why }) => why === undefined),
      answers,
    );
    const hasDays = reviewed.rows.some(({ pay_on }) => pay_on !== undefined);
    return {
      ...run,
      left_out: [...run.left_out, ...tooFar],
      consequences: [...(hasDays ? [describeRowDays(days)] : []), ...run.consequences],
    };
  },
};
