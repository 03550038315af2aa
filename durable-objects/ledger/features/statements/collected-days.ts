import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, sastDay, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { MAX_TRACKING_DAYS } from "../../../../core/vocabulary/mandate.ts";
import type { MovementRow } from "../books/index.ts";
import type { Line } from "./new-lines.ts";

// A day's collections reach the bank together or one by one, and only once.

/** From a payment at the rail until the bank shows it. */
export const SETTLES_WITHIN_MS = 8 * DAY_MS;
// A bank may first wait for funds.
export const COLLECTIONS_SETTLE_WITHIN_MS = SETTLES_WITHIN_MS + MAX_TRACKING_DAYS * DAY_MS;
// A shorter reference would be found in any text.
export const LEAST_REFERENCE_LENGTH = 3;

// What is left of a day's collections if the rail keeps its fees back.
const LEAST_NET_PERCENT = 80;

export type BankLine = Pick<Line, "index" | "atMs" | "amountCents" | "description">;

interface Day {
  /** The `twinId` of a line that settles some of it. */
  id: string;
  atMs: number;
  startsAtMs: number;
  count: number;
  /** How many lines have been taken for one of them alone. */
  aloneCount: number;
  /** What no line has shown yet. */
  unseenCents: number;
  /** The same, if no line was one of them alone. */
  togetherCents: number;
  /** When the first of the new lines that could settle it together arrived. */
  settledAtMs?: number;
}

function idOfDay({ atMs }: { atMs: number }): string {
  return `collections ${sastDay(atMs)}`;
}

function isOpenTo(atMs: number, day: Day): boolean {
  return atMs <= day.atMs + COLLECTIONS_SETTLE_WITHIN_MS && atMs >= day.startsAtMs;
}

function arrivesOneByOne({ aloneCount, count }: Day): boolean {
  return aloneCount > Math.max(1, count / 2);
}

export class CollectedDays {
  readonly #days = new Map<string, Day>();
  /** By the settlement reference that their results gave. */
  readonly #referenced: { key: string; day: Day; totalCents: number }[];

  /** `lines` are new, and the oldest first. */
  constructor(lines: BankLine[], booked: MovementRow[]) {
    const collected = booked
      .filter(({ type, isReversal }) => type === "collection" && !isReversal)
      .toSorted((a, b) => a.atMs - b.atMs);
    const dayByTwin = new Map<string | undefined, Day>();
    for (const row of collected) {
      const id = idOfDay(row);
      const day = this.#days.get(id) ?? {
        id,
        atMs: row.atMs,
        startsAtMs: startOfSastDayMs(sastDay(row.atMs)),
        count: 0,
        aloneCount: 0,
        unseenCents: 0,
        togetherCents: 0,
      };
      day.count += 1;
      day.unseenCents += row.amountCents;
      day.togetherCents += row.amountCents;
      this.#days.set(id, day);
      dayByTwin.set(id, day).set(row.id, day);
    }
    for (const { type, line, amountCents } of booked) {
      const day = dayByTwin.get(line?.twinId);
      if (!day || type !== "transfer") continue;
      day.unseenCents -= amountCents;
      if (line?.twinId === day.id) day.togetherCents -= amountCents;
      else day.aloneCount += 1;
    }
    const byReference = Map.groupBy(collected, ({ externalReference }) => referenceKey(externalReference ?? ""));
    this.#referenced = [...byReference].flatMap(([key, rows]) => {
      const day = dayByTwin.get(rows[0]?.id);
      return day && key.length >= LEAST_REFERENCE_LENGTH ? { key, day, totalCents: sumCents(rows) } : [];
    });
    for (const line of collected.length > 0 ? lines : []) {
      const day = this.#settledBy(line);
      if (day) day.settledAtMs ??= line.atMs;
    }
  }

  #settledBy({ atMs, amountCents, description }: BankLine): Day | undefined {
    if (amountCents <= 0) return undefined;
    const mentions = this.#referenced.length > 0 ? mentionsIn(description) : [];
    return (
      this.#referenced.find(
        ({ key, day, totalCents }) => amountCents <= totalCents && mentions.includes(key) && isOpenTo(atMs, day),
      )?.day ??
      // One member's instalment is too common a sum.
      [...this.#days.values()].find((day) => day.count > 1 && amountCents === day.unseenCents && isOpenTo(atMs, day))
    );
  }

  /** Takes a line for several collections, if it has their settlement reference or is all that a day still lacks. */
  claimTogether(line: BankLine): Pick<Day, "id" | "atMs"> | undefined {
    const day = this.#settledBy(line);
    if (!day) return undefined;
    day.unseenCents -= line.amountCents;
    day.togetherCents -= line.amountCents;
    return day;
  }

  /** False if it has arrived with the rest of its day. The line is then the member's own payment. */
  claimAlone(collection: MovementRow, { atMs }: BankLine): boolean {
    const day = this.#days.get(idOfDay(collection));
    if (!day || day.unseenCents < collection.amountCents || atMs >= (day.settledAtMs ?? Infinity)) return false;
    day.unseenCents -= collection.amountCents;
    day.aloneCount += 1;
    return true;
  }

  /** A member's own EFT reads just as their collection would, unless most of its day has come that way. Ask once all are claimed. */
  isSurelyAlone(collection: MovementRow): boolean {
    const day = this.#days.get(idOfDay(collection));
    return day !== undefined && arrivesOneByOne(day);
  }

  /**
   * The id of a day that this line could be, less fees, or of the first of several in a row. What was doubtfully claimed
   * alone may be in it too.
   */
  netOf({ atMs, amountCents }: Pick<BankLine, "atMs" | "amountCents">): string | undefined {
    if (amountCents <= 0) return undefined;
    const open = [...this.#days.values()].filter(
      (day) => isOpenTo(atMs, day) && day.togetherCents > 0 && !arrivesOneByOne(day),
    );
    const fits = (grossCents: number): boolean =>
      amountCents <= grossCents && amountCents * 100 >= grossCents * LEAST_NET_PERCENT;
    const startsARun = (_: Day, first: number): boolean => {
      let grossCents = 0;
      return open.slice(first).some((day) => fits((grossCents += day.togetherCents)));
    };
    return (open.find((day) => fits(day.togetherCents)) ?? open.find(startsARun))?.id;
  }
}
