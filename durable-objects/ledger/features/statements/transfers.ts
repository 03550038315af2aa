import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, displayDay, sastDay } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { bankReference, referenceKey } from "../../../../core/values/text.ts";
import { RAIL_LABELS, RAIL_NAMES, type RailName } from "../../../../core/vocabulary/rails.ts";
import type { LineFacts, MovementRow } from "../books/index.ts";
import {
  type BankLine,
  CollectedDays,
  COLLECTIONS_SETTLE_WITHIN_MS,
  LEAST_REFERENCE_LENGTH,
  SETTLES_WITHIN_MS,
} from "./collected-days.ts";
import { isPlainlyOf } from "./namesakes.ts";

// Money that a rail has moved shows on the bank's statement too, and must not count twice.

// How far back a rail's movements show that it is in use.
export const IN_USE_WITHIN_MS = 45 * DAY_MS;
// A shop that takes cards through a rail shows under the rail's name, as in "YOCO *CORNER CAFE".
const CARD_PURCHASE = new RegExp(`\\b(?:pos|purchase)\\b|(?:${RAIL_NAMES.join("|")}) *\\*`, "i");

export interface Transfer {
  /** Completes "It is taken to be". */
  why: string;
  twinId?: string;
  /** Set where nothing but this rail's name says so. */
  namedRail?: RailName;
}

export type Doubt = Pick<LineFacts, "twinId" | "mayBeCollections">;

export function isTakenBack({ type, isReversal }: MovementRow): boolean {
  return type === "collection" && isReversal;
}

function isMoneyIn({ type, isReversal }: MovementRow): boolean {
  return type === "payment" || (type === "collection" && !isReversal);
}

interface TransferJudge {
  /** A rail may pay each payment straight into the account, under its reference. */
  twinOf(line: BankLine): Transfer | undefined;
  /** Or it settles many at once: for a sum that it has listed, or under its own name. */
  byName(line: BankLine): Transfer | undefined;
  /** Where only a person can say whether it is collections arriving. Ask once every line has been given to `twinOf`. */
  doubtOf(line: BankLine, transfer: Transfer | undefined): Doubt | undefined;
}

/**
 * Judges `lines` in turn. `booked` has the rails' movements around them, and the bank's. The rail that is chosen for
 * payouts is topped up before it has made any.
 */
export function transferJudge(lines: BankLine[], booked: MovementRow[], chosenForPayouts?: RailName): TransferJudge {
  const atRails = booked.filter(({ source }) => source !== "bank");
  const claimed = new Set(booked.filter(({ type }) => type === "transfer").map(({ line }) => line?.twinId));
  // A rail that keeps fees back never pays a payment over as it was.
  const keepsFees = new Set(atRails.filter(({ type }) => type === "fee").map(({ source }) => source));
  const payments = atRails.filter((row) => isMoneyIn(row) && !claimed.has(row.id) && !keepsFees.has(row.source));
  const settlements = Map.groupBy(
    atRails.filter(({ type }) => type === "transfer"),
    ({ amountCents }) => -amountCents,
  );
  const isOpenTo = (atMs: number, moved: MovementRow): boolean =>
    !claimed.has(moved.id) &&
    sastDay(atMs) >= sastDay(moved.atMs) &&
    atMs <= moved.atMs + (moved.type === "collection" ? COLLECTIONS_SETTLE_WITHIN_MS : SETTLES_WITHIN_MS);
  const byAmountAndReference = Map.groupBy(
    payments.flatMap((payment) =>
      referenceKeysOf(payment).map((key) => ({ key: `${payment.amountCents} ${key}`, payment })),
    ),
    ({ key }) => key,
  );
  const byRail = Map.groupBy(
    atRails.filter((row) => row.type !== "fee" && row.type !== "transfer" && !isTakenBack(row)),
    (row) => `${row.source} ${isMoneyIn(row) ? "in" : "out"}`,
  );
  const takenCents = new Map([...byRail].map(([use, rows]) => [use, sumCents(rows)]));
  const collectedDays = new CollectedDays(lines, booked);
  const collected = new Map(atRails.filter(({ type }) => type === "collection").map((row) => [row.id, row]));
  const bookedLines = booked.flatMap((row) =>
    row.line && row.type === "transfer" ? { ...row, description: row.reference } : [],
  );
  const settledByName = new Set(
    (collected.size > 0 ? [...lines.filter((line) => isPlainlyOf("stitch", line)), ...bookedLines] : [])
      .filter(({ description }) => mentionsIn(description).includes("stitch"))
      .map((line) => collectedDays.netOf(line)),
  );
  const takenBack = atRails
    .filter(isTakenBack)
    .map((row) => ({ ...row, id: `${row.id} back`, keys: referenceKeysOf(row) }));

  /** A reversal is booked when its result is added, which may be long before or after the bank shows it. */
  const takenBackBy = ({ atMs, amountCents }: BankLine, mentions: string[]): Transfer | undefined => {
    const open = takenBack.filter((row) => !claimed.has(row.id) && Math.abs(row.atMs - atMs) <= IN_USE_WITHIN_MS);
    const ofNamedRail = open.filter(({ source }) => mentions.includes(source));
    const twin = [...open.filter(({ keys }) => keys.some((key) => mentions.includes(key))), ...ofNamedRail].find(
      (row) => row.amountCents === amountCents,
    );
    if (twin) claimed.add(twin.id);
    else if (amountCents < sumCents(ofNamedRail)) return undefined;
    const why = "debit orders going back, which are taken off money in already";
    return twin
      ? { why, twinId: twin.id }
      : { why, namedRail: RAIL_NAMES.find((name) => name === ofNamedRail[0]?.source) };
  };

  const settlementFor = (
    { atMs, amountCents }: BankLine,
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
    twinOf(line) {
      const { atMs, amountCents, description } = line;
      const twin = mentionsIn(description)
        .flatMap((key) => byAmountAndReference.get(`${amountCents} ${key}`) ?? [])
        .find(({ payment }) => isOpenTo(atMs, payment))?.payment;
      if (!twin || (twin.type === "collection" && !collectedDays.claimAlone(twin, line))) return undefined;
      claimed.add(twin.id);
      const what = twin.type === "collection" ? "debit order" : "payment by link";
      return { why: `the ${what} of ${displayDay(twin.atMs)}, which is counted already`, twinId: twin.id };
    },

    doubtOf(line, transfer) {
      const twin = collected.get(transfer?.twinId ?? "");
      if (twin && !collectedDays.isSurelyAlone(twin) && !mentionsIn(line.description).includes(twin.source))
        return { twinId: twin.id, mayBeCollections: true };
      const twinId = transfer ? undefined : collectedDays.netOf(line);
      return twinId === undefined || settledByName.has(twinId) ? undefined : { twinId, mayBeCollections: true };
    },

    byName(line) {
      const { amountCents, description } = line;
      const settlement = namedSettlements.get(line.index) ?? settlementFor(line, () => true);
      if (settlement) {
        const why = `${settlement.party}'s settlement of ${displayDay(settlement.atMs)}, whose payments are counted already`;
        return { why, twinId: settlement.id };
      }
      if (amountCents < 0 && CARD_PURCHASE.test(description)) return undefined;
      const mentions = mentionsIn(description);
      const day = collectedDays.claimTogether(line);
      if (day) return { why: `the debit orders of ${displayDay(day.atMs)}, which are counted already`, twinId: day.id };
      const isFee = mentions.includes("fee") || mentions.includes("fees");
      const undone = amountCents < 0 && !isFee ? takenBackBy(line, mentions) : undefined;
      if (undone) return undone;
      // The money of a rail that Randgate has not seen, such as a card machine's, is in the books only through the bank.
      const couldBe = (name: string): boolean =>
        amountCents > 0
          ? amountCents <= (takenCents.get(`${name} in`) ?? 0)
          : name === chosenForPayouts || byRail.has(`${name} out`);
      const rail = RAIL_NAMES.find((name) => mentions.includes(name) && couldBe(name));
      if (!rail || isFee) return undefined;
      const what =
        amountCents > 0
          ? "settling payments that are counted already"
          : "being topped up for payouts that are counted already";
      return { why: `${RAIL_LABELS[rail]} ${what}`, namedRail: rail };
    },
  };
}

/** A rail puts the first 20 characters of a reference on the business's statement. */
function referenceKeysOf({ reference }: MovementRow): string[] {
  const keys = [reference, bankReference(reference, 20)].map(referenceKey);
  return [...new Set(keys)].filter((key) => key.length >= LEAST_REFERENCE_LENGTH);
}
