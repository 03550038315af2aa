import type { Movement } from "../../../../core/books/movement.ts";
import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { isoTime, sastDay, sastPeriod } from "../../../../core/values/calendar.ts";
import { signedRands } from "../../../../core/values/money.ts";
import type { MoneyOutcome } from "../../../../core/vocabulary/outcome.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { fillPage, openCursor, reachOf, scan, sealCursor } from "../../kernel/paging.ts";
import type { Kernel } from "../../kernel/services.ts";
import { textSearch } from "../../kernel/text-search.ts";
import { byParty, distinctPartyOf, partyOf } from "./parties.ts";
import type { MovementRow } from "./schema.ts";
import { findMovement, positionOf, readMovements } from "./store.ts";

type Services = Pick<Kernel, "db" | "cache" | "keyring" | "known" | "isForPage">;

export function showMovement(context: Services, row: MovementRow): Movement {
  return {
    at: isoTime(row.atMs),
    date: sastDay(row.atMs),
    type: row.type,
    is_reversal: row.isReversal,
    shows_payouts: row.line?.payoutIds ? true : undefined,
    amount_zar: signedRands(row.amountCents),
    party: [...new Set(byParty(row).map((share) => partyOf(context, share)))].join(" and "),
    is_initials:
      (row.type === "collection"
        ? partyOf(context, row) === row.party
        : row.paymentId !== null && row.partyId === null) || undefined,
    reference: row.reference,
    external_reference: row.externalReference ?? undefined,
    source: row.source,
    source_id: row.id,
    payment_id: row.paymentId ?? undefined,
    intent_id: row.intentId ?? undefined,
  };
}

export function outcomeOfMovement(context: Services, { source, id, type, isReversal }: MovementRow): MoneyOutcome {
  return isReversal || (type !== "payment" && findMovement(context, { rail: source, id }, true)) ? "returned" : "paid";
}

/** The newest first. */
export function findMovements(
  context: Services,
  filter: { from?: string; to?: string; search?: string },
  {
    wanted,
    after,
    isMatch,
    rowsEach,
  }: { wanted: number; after: string | undefined; isMatch: (row: MovementRow) => boolean; rowsEach?: number },
): { matches: MovementRow[]; stoppedAt?: MovementRow } {
  const hasText = textSearch(context, filter.search);
  return scan<MovementRow>(
    (last, most) => readMovements(context, sastPeriod(filter), last ? positionOf(last) : after, most),
    (row) =>
      isMatch(row) &&
      hasText([...byParty(row).map((share) => distinctPartyOf(context, share)), row.reference, row.externalReference]),
    wanted,
    reachOf(context, wanted, rowsEach),
  );
}

export function listMovements(
  context: Services,
  input: InputOf<"list_movements">,
): Pick<OutputOf<"list_movements">, "items" | "next_cursor"> | Refusal {
  const after = openCursor(context, "movements", input.cursor);
  if (after instanceof Refusal) return after;
  const isMatch = ({ type }: MovementRow): boolean => (input.type ?? type) === type;
  const { matches, stoppedAt } = findMovements(context, input, { wanted: input.limit + 1, after, isMatch });
  const { items, continueAfter = stoppedAt } = fillPage(matches, input.limit, (row) => showMovement(context, row));
  return { items, next_cursor: continueAfter ? sealCursor(context, "movements", positionOf(continueAfter)) : null };
}
