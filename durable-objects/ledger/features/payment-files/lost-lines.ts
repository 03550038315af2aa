import { DAY_MS, sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { blindSpotsAfter, noteBlindSpot } from "../../lifecycle/blind-spots.ts";
import type { BlindSpot } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { Line } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import { EARLY_BY_DAYS, MATCHED_WITHIN_DAYS, movementsNear } from "./debits.ts";
import { type Filed, filedUnder, isLost } from "./store.ts";
import { couldAddUpTo, type Whole } from "./wholes.ts";

// A statement's lines whose reference is from a file that a restore has lost. An amount and a few letters of a name
// could as well be those of a payout that was asked for afterwards, so a person says which payout each is.

export class LostLines {
  readonly #files: Whole[];
  readonly #byAmount: Map<number, { day: string; payout: Filed }[]>;
  /** By the reference that the lost file really gave it. */
  readonly #shown = new Map<string | undefined, string>();
  readonly #queried = new Set<string>();
  readonly #unknownCents = new Map<BlindSpot, number[]>();

  constructor(
    private readonly context: Lifecycle,
    { first, last }: { first: string; last: string },
    files: Whole[],
  ) {
    this.#files = files.filter(isLost);
    const lost = this.#files.flatMap(({ day, payouts }) => payouts.map((payout) => ({ day, payout })));
    this.#byAmount = Map.groupBy(lost, ({ payout }) => payout.intent.amountCents);
    for (const { reference, line } of lost.length > 0 ? movementsNear(context, first, last) : []) {
      const [id, another] = line?.payoutIds ?? [];
      if (id && !another) this.#shown.set(codesIn(reference)[0], id);
    }
  }

  /** The payout that a person has said a line with this reference is. */
  shownUnder(code: string): Filed | undefined {
    const id = this.#shown.get(code);
    return id === undefined ? undefined : filedUnder(this.context, id);
  }

  /** For a line that names no known payout: the lost time that its reference could be from. */
  spotOf({ atMs, description }: Line): BlindSpot | undefined {
    if (codesIn(description).length === 0) return undefined;
    const spots = blindSpotsAfter(this.context, atMs - MATCHED_WITHIN_DAYS * DAY_MS);
    return spots.find(({ fromMs }) => sastDay(fromMs) <= sastDay(atMs));
  }

  /** Those that it could be, alone or with others. A person is asked about each only once for a statement. */
  toAskAbout(line: Line, canShow: (payout: Filed) => boolean): Filed[] {
    const isNew = (payout: Filed): boolean => canShow(payout) && !this.#queried.has(payout.record.id);
    const lastDay = addDays(sastDay(line.atMs), EARLY_BY_DAYS);
    const ofAmount = this.#byAmount.get(Math.abs(line.amountCents)) ?? [];
    const alone = ofAmount.flatMap(({ day, payout }) => (day <= lastDay && canShow(payout) ? [payout] : []));
    const together = (): Filed[] =>
      this.#files.flatMap(({ payouts }) =>
        payouts.some(isNew) && couldAddUpTo(payouts.filter(canShow), -line.amountCents) ? payouts : [],
      );
    const asked = (alone.length > 0 || line.amountCents > 0 ? alone : together()).filter(isNew);
    for (const { record } of asked) this.#queried.add(record.id);
    return asked;
  }

  /** Gives what, on confirming, makes this amount draw a warning. The first such call stores them all. */
  remember(spot: BlindSpot, cents: number): () => void {
    const amounts = this.#unknownCents.get(spot) ?? [];
    this.#unknownCents.set(spot, amounts);
    amounts.push(cents);
    return () => {
      if (amounts.length > 0) noteBlindSpot(this.context, { ...spot, amountsCents: amounts.splice(0) });
    };
  }
}
