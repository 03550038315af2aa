import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, displayDay, sastDay } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { bankReference, referenceKey } from "../../../../core/values/text.ts";
import { RAIL_LABELS, RAIL_NAMES } from "../../../../core/vocabulary/rails.ts";
import type { MovementRow } from "../books/index.ts";
import type { Line } from "./new-lines.ts";

// Money that a rail has moved shows on the bank's statement too, and must not count twice.

/** From a payment at the rail until the bank shows it. */
export const SETTLES_WITHIN_MS = 8 * DAY_MS;
// How far back a rail's movements show that it is in use.
export const IN_USE_WITHIN_MS = 45 * DAY_MS;
// A shorter reference would be found in any text.
const LEAST_REFERENCE_LENGTH = 3;

export interface Transfer {
  /** Completes "It is taken to be". */
  why: string;
  twinId?: string;
}

interface TransferJudge {
  /** A rail may pay each payment straight into the account, under its reference. */
  twinOf(line: Line): Transfer | undefined;
  /** Or it settles many at once: for a sum that it has listed, or under its own name. */
  byName(line: Line): Transfer | undefined;
}

/** Judges lines in turn. `booked` has the rails' movements around them, and the bank's. */
export function transferJudge(booked: MovementRow[]): TransferJudge {
  const atRails = booked.filter(({ source }) => source !== "bank");
  const claimed = new Set(booked.map(({ line }) => line?.twinId));
  // A rail that keeps fees back never pays a payment over as it was.
  const keepsFees = new Set(atRails.filter(({ type }) => type === "fee").map(({ source }) => source));
  const payments = atRails.filter(
    ({ type, id, source }) => type === "payment" && !claimed.has(id) && !keepsFees.has(source),
  );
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
    ({ source, type }) => `${source} ${type === "payment" ? "in" : "out"}`,
  );
  const takenCents = new Map([...byRail].map(([use, rows]) => [use, sumCents(rows)]));

  return {
    twinOf({ atMs, amountCents, description }) {
      const twin = mentionsIn(description)
        .flatMap((key) => byAmountAndReference.get(`${amountCents} ${key}`) ?? [])
        .find(({ payment }) => isOpenTo(atMs, payment))?.payment;
      if (!twin) return undefined;
      claimed.add(twin.id);
      return { why: `the payment by link of ${displayDay(twin.atMs)}, which is counted already`, twinId: twin.id };
    },

    byName({ atMs, amountCents, description }) {
      // The oldest first, as they arrive.
      const settlement = settlements.get(amountCents)?.findLast((each) => isOpenTo(atMs, each));
      if (settlement) {
        claimed.add(settlement.id);
        const why = `${settlement.party}'s settlement of ${displayDay(settlement.atMs)}, whose payments are counted already`;
        return { why, twinId: settlement.id };
      }
      const mentions = mentionsIn(description);
      // The money of a rail that Randgate has not seen, such as a card machine's, is in the books only through the bank.
      const couldBe = (name: string): boolean =>
        amountCents > 0 ? amountCents <= (takenCents.get(`${name} in`) ?? 0) : byRail.has(`${name} out`);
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

/** A rail puts the first 20 characters of a reference on the business's statement. */
function referenceKeysOf({ reference }: MovementRow): string[] {
  const keys = [reference, bankReference(reference, 20)].map(referenceKey);
  return [...new Set(keys)].filter((key) => key.length >= LEAST_REFERENCE_LENGTH);
}
