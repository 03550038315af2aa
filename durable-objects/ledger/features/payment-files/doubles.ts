import { and, eq, inArray } from "drizzle-orm";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { auditEntries } from "../../kernel/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findMovement, type MovementRow, movementsDuring } from "../books/index.ts";
import { queryLine, unshowPayouts } from "./debits.ts";
import { type Filed, filedUnder } from "./store.ts";

// A payout that was debited twice and returned once is paid, in whichever order the statements show that.

/** How many second debits have not come back. */
export function openDoubles({ db }: Lifecycle, { intent }: Filed): number {
  const isAbout = and(
    eq(auditEntries.intentId, intent.id),
    inArray(auditEntries.type, ["debit_doubled", "second_debit_returned"]),
  );
  const entries = db.select({ type: auditEntries.type }).from(auditEntries).where(isAbout).all();
  return entries.reduce((open, { type }) => open + (type === "debit_doubled" ? 1 : -1), 0);
}

export function noteDouble(context: Lifecycle, debit: MovementRow, payouts: Filed[]): void {
  queryLine(context, "debit_doubled", debit, payouts);
  for (const payout of payouts.flatMap(({ record }) => filedUnder(context, record.id) ?? [])) {
    const atMs = findMovement(context, payout.record, true)?.atMs;
    const isItsReturn = ({ amountCents, line }: MovementRow): boolean =>
      amountCents > 0 && (line?.payoutIds?.includes(payout.record.id) ?? false);
    const credit = atMs && movementsDuring(context, { fromMs: atMs, beforeMs: atMs + DAY_MS }).find(isItsReturn);
    if (!credit) continue;
    unshowPayouts(context, credit, [payout]);
    queryLine(context, "second_debit_returned", credit, [payout]);
  }
}
