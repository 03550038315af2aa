import { DAY_MS, isWithin, type Period } from "../../../../core/values/calendar.ts";
import { RAIL_LABELS } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { usableRails } from "../../kernel/connect-rails.ts";
import { blindSpotsAfter, noteForgottenSend } from "../../lifecycle/blind-spots.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { pollOf } from "../../records/poller.ts";
import { noteSighting } from "../../records/sightings.ts";
import { outcomeOfRecord, stageOf } from "../../records/statuses.ts";
import { findRecord, rootOf } from "../../records/store.ts";
import { bookingsLeft, countBookings, tooMuchForOneDay } from "./allowance.ts";
import { book, movementsOf } from "./booking.ts";
import { type Money, type MoneyList, senderOf } from "./money.ts";
import { findMovement } from "./store.ts";

// An old payment can be refunded, and an old payout reversed, in any month. So the lists are read to their ends.

// Stitch gives up on a payment's money after a week, and nobody may look for a while.
const TOLD_FROM_BEFORE_MS = 45 * DAY_MS;

/** A reading of every rail's lists, a page at a time, which books what moved in a period. */
export interface Walk {
  period: Period;
  /** The lists still to be read, and the place in the first of them. */
  sources: { rail: Rail; list: MoneyList }[];
  railCursor?: string;
  /** Of records that are read. */
  createdBeforeMs: number;
  recordCount: number;
  gaps: Set<string>;
  /** Set if the day's allowance ran out, so that not all is booked. */
  isShort?: boolean;
}

export function startWalk({ rails, clock }: Lifecycle, lists: MoneyList[], period: Period): Walk | Refusal {
  const unusable = [...rails.values()].find((each) => each instanceof Refusal);
  if (unusable) return unusable;
  const sources = usableRails(rails).flatMap(({ rail }) =>
    lists.filter((list) => list.isOn(rail)).map((list) => ({ rail, list })),
  );
  // What was sent at 23:59 may be dated the next day.
  return { period, sources, createdBeforeMs: (period.beforeMs ?? clock()) + DAY_MS, recordCount: 0, gaps: new Set() };
}

/** Reads and books one page, and gives it. Undefined at the end. */
export async function walkOn(context: Lifecycle, walk: Walk): Promise<Money[] | Refusal | undefined> {
  const [source] = walk.sources;
  if (!source) return walk.isShort ? tooMuchForOneDay(context) : undefined;
  const page = await source.list.readPage(context, source.rail, walk.createdBeforeMs, walk.railCursor);
  if (page instanceof Refusal) return page;

  context.transact(() => bookPage(context, walk, page.items));
  for (const gap of gapsIn(source.rail, page.unreadable)) walk.gaps.add(gap);
  walk.recordCount += page.items.length;
  walk.railCursor = page.nextCursor;
  if (page.nextCursor === undefined) walk.sources.shift();
  return page.items;
}

function bookPage(context: Lifecycle, walk: Walk, items: Money[]): void {
  const left = bookingsLeft(context);
  let booked = 0;
  for (const money of items) {
    const moved = movementsOf(money);
    if (moved.length > 0 && !moved.some(({ atMs }) => isWithin(walk.period, atMs))) continue;
    pollIfChanged(context, money);
    noteIfForgotten(context, money);
    if (booked < left) booked += book(context, money) + Number(noteIfNeverArrived(context, walk, money));
    else walk.isShort ||= moved.some(({ isReversal }) => !findMovement(context, money, isReversal));
  }
  countBookings(context, booked);
}

/** Nothing else watches a web shop's payment. Its record has it told once, and lets a webhook bring better news. */
function noteIfNeverArrived(context: Lifecycle, { period: { fromMs = 0 } }: Walk, money: Money): boolean {
  const { rail, id, status, amountCents, outcome, createdAtMs } = money;
  if (outcome !== "not_received" || createdAtMs < fromMs - TOLD_FROM_BEFORE_MS) return false;
  if (findRecord(context, money) ?? senderOf(context, money)) return false;
  const sighting = { type: "payment", id, status, amountCents, moneyReceived: "no" } as const;
  return noteSighting(context, rail, sighting, { money_received: "no" });
}

function noteIfForgotten(context: Lifecycle, money: Money): void {
  const { type, nonce, amountCents, createdAtMs } = money;
  if (nonce === undefined || (type !== "payout" && type !== "refund") || stageOf(money) === "void") return;
  if (blindSpotsAfter(context, 0).length > 0 && !senderOf(context, money))
    noteForgottenSend(context, nonce, amountCents, createdAtMs);
}

/** So that an intent's outcome does not lag behind the books. */
function pollIfChanged(context: Lifecycle, money: Money): void {
  const record = money.nonce === undefined ? undefined : findRecord(context, money);
  if (record && outcomeOfRecord(record) !== money.outcome)
    context.schedule.add(pollOf(rootOf(record)), context.clock());
}

function gapsIn(rail: Rail, unreadable: number): string[] {
  const label = RAIL_LABELS[rail.name];
  return [
    unreadable > 0 && `${label} has records that could not be read, such as those in another currency.`,
    !rail.listPayments && `${label} has no list, so only links that Randgate made are here, as last seen.`,
    !(rail.listPayments && rail.capabilities.hasRefundLookup) &&
      `Refunds made in ${label}'s own dashboard may be missing.`,
    rail.capabilities.unlistedFees !== undefined &&
      `${label} does not list its fees for ${rail.capabilities.unlistedFees}, so they are not here.`,
    rail.capabilities.unseenRefunds,
  ].filter((gap) => typeof gap === "string");
}
