import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, displayDate, sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { movementsDuring } from "../books/index.ts";
import { statementsUntil } from "../business/index.ts";
import type { Invoice } from "./schema.ts";
import { paymentsShownBy } from "./store.ts";
import { customerOf } from "./view.ts";

// Whether the statements bear out an EFT that somebody wants recorded.

const LOOKS_BACK_MS = 35 * DAY_MS;
const MOST_LOOKED_AT = 2000;
// Friday's statement is still the latest on Monday.
const UP_TO_DATE_DAYS = 3;

/** An EFT is usually recorded before its statement comes, so old statements that say nothing of it are no warning. */
export function backingWarning(context: Lifecycle, invoice: Invoice, amountCents: number): string | undefined {
  const until = statementsUntil(context);
  if (until === undefined) return undefined;
  const keys = [invoice.numberKey, nameKey(customerOf(context, invoice))];
  const recent = [...movementsDuring(context, { fromMs: context.clock() - LOOKS_BACK_MS }).take(MOST_LOOKED_AT)];
  const unmatchedCents = recent
    .filter((row) => row.source === "bank" && row.amountCents > 0)
    .filter(({ reference }) => mentionsIn(reference).some((key) => keys.includes(key)))
    .map((row) =>
      paymentsShownBy(context, row.id).reduce(
        (left, each) => left - each.amountCents - each.seenCents,
        row.amountCents,
      ),
    );
  const largestCents = Math.max(0, ...unmatchedCents);
  if (recent.length === MOST_LOOKED_AT || largestCents >= amountCents) return undefined;

  const statements = `Your statements up to ${displayDate(until)}`;
  if (largestCents > 0) return `${statements} show only a smaller payment that names this invoice or customer.`;
  return until >= addDays(sastDay(context.clock()), -UP_TO_DATE_DAYS)
    ? `${statements} show no new payment that names this invoice or customer. Look for it at your bank first.`
    : undefined;
}
