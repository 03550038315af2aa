import { sastDay, sastPeriod } from "../../../../core/values/calendar.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findMovement, type MovementRow, movementsDuring } from "../books/index.ts";
import { addStray, linesQueried, type Query, OF_EITHER, queryLine, type Strays, unshowPayouts } from "./debits.ts";
import { type Filed, filedUnder } from "./store.ts";

// A payout that was debited twice and returned once is paid, in whichever order the statements show that.

function countOf(context: Lifecycle, payout: Filed, type: Query): number {
  return linesQueried(context, payout, type).length;
}

/** How many second debits have not come back. */
export function openDoubles(context: Lifecycle, payout: Filed): number {
  return countOf(context, payout, "debit_doubled") - countOf(context, payout, "second_debit_returned");
}

/** A person was asked whether some debit is this payout. Now that another is, that one may have paid it too. */
export function queryEarlierLeads(context: Lifecycle, payout: Filed): void {
  for (const id of linesQueried(context, payout, "debit_missing")) {
    const lead = findMovement(context, { rail: "bank", id: id ?? "" }, false);
    if (lead?.type === "bank_debit") queryLine(context, "debit_differs", lead, [payout], OF_EITHER);
  }
}

export function noteDouble(context: Lifecycle, debit: MovementRow, payouts: Filed[], strays: Strays): void {
  queryLine(context, "debit_doubled", debit, payouts);
  for (const payout of payouts.flatMap(({ record }) => filedUnder(context, record.id) ?? [])) {
    const { record } = payout;
    const returnedAtMs = findMovement(context, record, true)?.atMs;
    if (returnedAtMs === undefined) continue;
    const day = sastDay(returnedAtMs);
    // One of them may have been counted as its return since they were read.
    const isStillStray = ({ id }: MovementRow): boolean =>
      findMovement(context, { rail: "bank", id }, false)?.type === "bank_credit";
    const credits = strays
      .get(record.id)
      ?.filter((line) => line.amountCents === record.amountCents && isStillStray(line));
    // It may have come back twice already. If not, its one return is this debit's, and it is paid again.
    const spare = credits?.[countOf(context, payout, "second_debit_returned")];
    const isItsReturn = ({ amountCents, line }: MovementRow): boolean =>
      amountCents > 0 && (line?.payoutIds?.includes(record.id) ?? false);
    const credit = spare ?? movementsDuring(context, sastPeriod({ from: day, to: day })).find(isItsReturn);
    if (!credit) continue;
    if (!spare) {
      unshowPayouts(context, credit, [payout]);
      addStray(strays, credit);
    }
    queryLine(context, "second_debit_returned", credit, [payout]);
  }
}
