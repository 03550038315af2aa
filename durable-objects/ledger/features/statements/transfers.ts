import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, displayDay, sastDay } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { bankReference, referenceKey } from "../../../../core/values/text.ts";
import { MAX_TRACKING_DAYS } from "../../../../core/vocabulary/mandate.ts";
import { RAIL_LABELS, RAIL_NAMES, type RailName } from "../../../../core/vocabulary/rails.ts";
import type { MovementRow } from "../books/index.ts";
import type { Line } from "./new-lines.ts";

// Money that a rail has moved shows on the bank's statement too, and must not count twice.

/** From a payment at the rail until the bank shows it. */
export const SETTLES_WITHIN_MS = 8 * DAY_MS;
// A bank may first wait for funds.
export const COLLECTIONS_SETTLE_WITHIN_MS = SETTLES_WITHIN_MS + MAX_TRACKING_DAYS * DAY_MS;
// How far back a rail's movements show that it is in use.
export const IN_USE_WITHIN_MS = 45 * DAY_MS;
// A shorter reference would be found in any text.
const LEAST_REFERENCE_LENGTH = 3;
// A shop that takes cards through a rail shows under the rail's name, as in "YOCO *CORNER CAFE".
const CARD_PURCHASE = new RegExp(`\\b(?:pos|purchase)\\b|(?:${RAIL_NAMES.join("|")}) *\\*`, "i");

export interface Transfer {
  /** Completes "It is taken to be". */
  why: string;
  twinId?: string;
}

type Credit = Pick<Line, "index" | "atMs" | "amountCents" | "description">;

function isMoneyIn({ type, isReversal }: MovementRow): boolean {
  return type === "payment" || (type === "collection" && !isReversal);
}

interface TransferJudge {
  /** A rail may pay each payment straight into the account, under its reference. */
  twinOf(line: Credit): Transfer | undefined;
  /** Or it settles many at once: for a sum that it has listed, or under its own name. */
  byName(line: Credit): Transfer | undefined;
}

/**
 * Judges `lines` in turn. `booked` has the rails' movements around them, and the bank's. The rail that is chosen for
 * payouts is topped up before it has made any.
 */
export function transferJudge(lines: Credit[], booked: MovementRow[], chosenForPayouts?: RailName): TransferJudge {
  const atRails = booked.filter(({ source }) => source !== "bank");
  const claimed = new Set(booked.map(({ line }) => line?.twinId));
  // A rail that keeps fees back never pays a payment over as it was.
  const keepsFees = new Set(atRails.filter(({ type }) => type === "fee").map(({ source }) => source));
  const payments = atRails.filter((row) => isMoneyIn(row) && !claimed.has(row.id) && !keepsFees.has(row.source));
  const settlements = Map.groupBy(
    atRails.filter(({ type }) => type === "transfer"),
    ({ amountCents }) => -amountCents,
  );
  const isOpenTo = (atMs: number, moved: MovementRow): boolean =>
    !claimed.has(moved.id) && sastDay(atMs) >= sastDay(moved.atMs) && atMs <= moved.atMs + SETTLES_WITHIN_MS;
  const byAmountAndReference = Map.groupBy(
    payments.flatMap((payment) =>
      referenceKeysOf(payment).map((key) => ({ key: `${payment.amountCents} ${key}`, payment })),
    ),
    ({ key }) => key,
  );
  const byRail = Map.groupBy(
    atRails.filter(({ type }) => type !== "fee" && type !== "transfer"),
    (row) => `${row.source} ${isMoneyIn(row) ? "in" : "out"}`,
  );
  const takenCents = new Map([...byRail].map(([use, rows]) => [use, sumCents(rows)]));
  const collectedSums = settlementsOf(atRails);

  const settlementFor = (
    { atMs, amountCents }: Credit,
    fits: (moved: MovementRow) => boolean,
  ): MovementRow | undefined => {
    // The oldest first, as they arrive.
    const settlement = settlements.get(amountCents)?.findLast((each) => isOpenTo(atMs, each) && fits(each));
    if (settlement) claimed.add(settlement.id);
    return settlement;
  };
  // A line that also names the rail comes before one that has only the amount.
  const namedSettlements = new Map(
    lines.map((line) => [
      line.index,
      settlementFor(line, ({ source }) => mentionsIn(line.description).includes(source)),
    ]),
  );

  return {
    twinOf({ atMs, amountCents, description }) {
      const twin = mentionsIn(description)
        .flatMap((key) => byAmountAndReference.get(`${amountCents} ${key}`) ?? [])
        .find(({ payment }) => isOpenTo(atMs, payment))?.payment;
      if (!twin) return undefined;
      claimed.add(twin.id);
      const what = twin.type === "collection" ? "debit order" : "payment by link";
      return { why: `the ${what} of ${displayDay(twin.atMs)}, which is counted already`, twinId: twin.id };
    },

    byName(line) {
      const { atMs, amountCents, description } = line;
      const settlement = namedSettlements.get(line.index) ?? settlementFor(line, () => true);
      if (settlement) {
        const why = `${settlement.party}'s settlement of ${displayDay(settlement.atMs)}, whose payments are counted already`;
        return { why, twinId: settlement.id };
      }
      if (amountCents < 0 && CARD_PURCHASE.test(description)) return undefined;
      const mentions = mentionsIn(description);
      const settled = collectedSums.find(
        ({ key, fromMs, totalCents }) =>
          sastDay(atMs) >= sastDay(fromMs) &&
          atMs <= fromMs + COLLECTIONS_SETTLE_WITHIN_MS &&
          amountCents > 0 &&
          (key === undefined ? amountCents === totalCents : amountCents <= totalCents && mentions.includes(key)),
      );
      if (settled) return { why: `the debit orders of ${displayDay(settled.fromMs)}, which are counted already` };
      // The money of a rail that Randgate has not seen, such as a card machine's, is in the books only through the bank.
      const couldBe = (name: string): boolean =>
        amountCents > 0
          ? amountCents <= (takenCents.get(`${name} in`) ?? 0)
          : name === chosenForPayouts || byRail.has(`${name} out`);
      const rail = RAIL_NAMES.find((name) => mentions.includes(name) && couldBe(name));
      if (!rail || mentions.includes("fee") || mentions.includes("fees")) return undefined;
      const what =
        amountCents > 0
          ? "settling payments that are counted already"
          : "being topped up for payouts that are counted already";
      return { why: `${RAIL_LABELS[rail]} ${what}` };
    },
  };
}

/** Collections reach the bank together: under the reference that their results gave, or as the exact sum of a day's. */
function settlementsOf(atRails: MovementRow[]): { key?: string; fromMs: number; totalCents: number }[] {
  const collected = atRails.filter((row) => row.type === "collection" && isMoneyIn(row));
  const together = (rows: MovementRow[]): { fromMs: number; totalCents: number } => ({
    fromMs: rows.reduce((first, { atMs }) => Math.min(first, atMs), Infinity),
    totalCents: sumCents(rows),
  });
  const byReference = Map.groupBy(collected, ({ externalReference }) => referenceKey(externalReference ?? ""));
  const byDay = Map.groupBy(collected, ({ atMs }) => sastDay(atMs));
  return [
    ...[...byReference].flatMap(([key, rows]) =>
      key.length < LEAST_REFERENCE_LENGTH ? [] : { key, ...together(rows) },
    ),
    // One member's instalment is too common a sum.
    ...[...byDay.values()].filter((rows) => rows.length > 1).map(together),
  ];
}

/** A rail puts the first 20 characters of a reference on the business's statement. */
function referenceKeysOf({ reference }: MovementRow): string[] {
  const keys = [reference, bankReference(reference, 20)].map(referenceKey);
  return [...new Set(keys)].filter((key) => key.length >= LEAST_REFERENCE_LENGTH);
}
