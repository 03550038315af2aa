import { LEAVE_OUT } from "../../files/answers.ts";
import { displayDate, displayDay, sastDay } from "../../values/calendar.ts";
import { displayRands } from "../../values/money.ts";
import { nameKey } from "../../vocabulary/payee.ts";
import { describeSettled } from "../settles.ts";
import { ASKED, type Asker, type NewPayee, problem, type Stop } from "./decision.ts";
import { isRecurring, isSameLine, type Row } from "./identify.ts";
import type { EarlierPayout, KnownPayee } from "./known.ts";
import { gapMs, RECURS_AFTER_MS, SAME_AMOUNT_WITHIN_MS, SAME_INVOICE_WITHIN_MS } from "./periods.ts";

// Whether a row has been paid before. Other rows can raise a question about it, or be the reason to presume that it is
// left out, but never let it through.

export const RECURRING_MARK =
  "If the reference is the same every time, as for rent, an approver can mark the payee as recurring, under Payees";

const LIKENESSES = ["twin", "invoice", "reference", "namesake", "amount"] as const;
type Likeness = (typeof LIKENESSES)[number];

export class Repeats {
  /** Earlier payouts that a row has been taken for. One payout accounts for one row. */
  readonly #claimed = new Set<string>();
  /** The questions about paid rows for which it is not presumed that they are left out. */
  readonly #openIds: Set<string>;

  constructor(
    /** Absent where there is nobody to ask. */
    private readonly asker: Asker | undefined,
    rows: Row[],
  ) {
    const paid = rows.flatMap((row) =>
      sameLines(row)
        .slice(0, 1)
        .map((last) => ({ row, last })),
    );
    // A recurring payee's earlier periods stay on a running sheet. Only the latest may be due again.
    const byPayee = Map.groupBy(paid, ({ row: { target } }) => target.is === "known" && target.payee.id);
    const due = [...byPayee.values()].flatMap((ofPayee) => {
      const lastMs = Math.max(...ofPayee.map(({ last }) => last.atMs));
      return ofPayee.filter(({ row, last }) => this.#isDue(row, last) && lastMs < last.atMs + RECURS_AFTER_MS);
    });
    // What the file replaces was going to pay these again.
    const chosen = paid.filter(({ row }) => row.replaces.length > 0);
    this.#openIds = new Set([...due, ...chosen].map(({ row, last }) => this.#idOf(row, last)));
  }

  /** What keeps the row from being paid, or else the warnings with which it is. Call it in the rows' order. */
  judge(row: Row): Stop | string[] {
    const verdict = this.#judgeInvoices(row);
    const used = Array.isArray(verdict) ? row.sharing.find(({ shared }) => shared.is_credit) : undefined;
    if (!used) return verdict;
    const message = `has ${describeSettled(used.shared)}, which was taken off another payout. Leave that credit note out`;
    return problem("reference", message, "INVALID_ARGUMENT", used.intentId);
  }

  #judgeInvoices(row: Row): Stop | string[] {
    const [same] = sameLines(row);
    const isDueAgain = same !== undefined && this.#isDue(row, same);
    const standing = row.past.filter((payout) => {
      if (isSameLine(row, payout)) return !isDueAgain && isOfLate(row, payout);
      if (payout.amountCents === row.amountCents) return gapMs(row, payout) < SAME_AMOUNT_WITHIN_MS;
      return !isRecurring(row) && isOfLate(row, payout);
    });
    const [latest] = standing;
    const namesake = row.namesakes.find((payout) =>
      isRecurring(row) ? gapMs(row, payout) < RECURS_AFTER_MS : isOfLate(row, payout),
    );
    const warnings = [
      ...(same ? [`The same line ${whatBecameOf(same)}.`] : []),
      ...(namesake ? [`A payout under this reference to another payee of this name ${whatBecameOf(namesake)}.`] : []),
    ];
    const { asker } = this;
    if (!asker) return refuseRepeat(row, latest) ?? warnings;

    const refused = LIKENESSES.find((likeness) => asker.said(`${likeness}.${row.row}`) === LEAVE_OUT);
    const own = refused ? undefined : sameLines(row).find(({ intentId }) => !this.#claimed.has(intentId));
    if (same && own) {
      this.#claimed.add(own.intentId);
      const stop = this.#askAboutSame(asker, row, same, own);
      if (stop || !isDueAgain) return stop ?? warnings;
    }
    // The first of these says the most.
    const alike: Record<Likeness, EarlierPayout | undefined> = {
      twin: own ? undefined : same,
      invoice: row.sharing.find(({ shared }) => !shared.is_credit),
      reference: standing.find(({ referenceDigest }) => referenceDigest === row.referenceDigest),
      namesake,
      amount: latest,
    };
    const likeness = refused ?? LIKENESSES.find((each) => alike[each]);
    return (likeness && askAboutSimilar(asker, row, likeness, alike[likeness])) ?? warnings;
  }

  #isDue(row: Row, last: EarlierPayout): boolean {
    return isRecurring(row) && gapMs(row, last) >= RECURS_AFTER_MS;
  }

  /** Rows are asked about by the day of the `last` such payout, so that one month can be paid again without another. */
  #idOf(row: Row, last: EarlierPayout): string {
    const day = last.fate === "paid" ? sastDay(last.atMs) : (last.payOn ?? sastDay(last.atMs));
    return `${this.#isDue(row, last) ? "recurs" : "same"}.${last.fate}.${day.replaceAll("-", "")}`;
  }

  #askAboutSame(asker: Asker, row: Row, last: EarlierPayout, own: EarlierPayout): Stop | undefined {
    const { target } = row;
    const isElsewhere =
      target.is === "new" || (target.is === "known" && target.payee.accountDigest !== own.payee.accountDigest);
    const why = `It ${whatBecameOf(own)}${isElsewhere ? ", to another account than this row gives" : ""}.`;
    const leftOut: Stop = { is: "left_out", why, earlier: own };
    if (last.fate !== "paid" && gapMs(row, last) === 0) return leftOut;

    const id = this.#idOf(row, last);
    const answer = asker.ask({
      id,
      row,
      text: `The same payee, amount and reference ${whatBecameOf(last)}. Is it to be paid again?${markHint(row)}`,
      choices: { [LEAVE_OUT]: "Leave out", pay: "Pay again" },
      presumed: this.#openIds.has(id) ? undefined : LEAVE_OUT,
    });
    return answer === undefined ? ASKED : answer === LEAVE_OUT ? leftOut : undefined;
  }
}

/** No later day makes an invoice another one, so this is measured from today. */
function isOfLate({ nowMs }: Row, { fate, atMs }: EarlierPayout): boolean {
  return fate !== "paid" || nowMs < atMs + SAME_INVOICE_WITHIN_MS;
}

function markHint(row: Row): string {
  return isRecurring(row) ? "" : ` ${RECURRING_MARK}.`;
}

/** Where nobody can be asked. */
function refuseRepeat(row: Row, alike: EarlierPayout | undefined): Stop | undefined {
  const [sharing] = row.sharing;
  const latest = sharing ?? alike;
  if (!latest || latest.intentId === row.line.not_duplicate_of) return undefined;
  const mayBeMarked = latest.referenceDigest === row.referenceDigest && !isRecurring(row);
  const message = sharing
    ? `names ${describeSettled(sharing.shared)}, which an earlier payout to this payee has too`
    : `or amount repeats an earlier payout to this payee${mayBeMarked ? `. ${RECURRING_MARK}` : ""}`;
  return problem("reference", message, "DUPLICATE_SUSPECTED", latest.intentId);
}

/** The nearest to the row's own day first. */
function sameLines(row: Row): EarlierPayout[] {
  return row.past
    .filter((payout) => isSameLine(row, payout))
    .toSorted((a, b) => gapMs(row, a) - gapMs(row, b) || Number(a.fate === "paid") - Number(b.fate === "paid"));
}

export function whatBecameOf({ fate, atMs, payOn }: EarlierPayout): string {
  if (fate === "paid") return `was paid on ${displayDay(atMs)}`;
  if (fate === "on_its_way") return `has been on its way since ${displayDay(atMs)}`;
  return `is already waiting to be paid${payOn ? ` on ${displayDate(payOn)}` : ""}`;
}

function describeLikeness(row: Row, likeness: Likeness, earlier: EarlierPayout): string {
  const numbers = row.sharing
    .filter(({ intentId }) => intentId === earlier.intentId)
    .map(({ shared }) => shared.number);
  const [amount, fate] = [displayRands(earlier.amountCents), whatBecameOf(earlier)];
  return {
    twin: `The same payee, amount and reference ${fate}, but a row above accounts for that.`,
    invoice: `A payout to this payee of ${amount}, which has ${numbers.join(", ")} too, ${fate}.`,
    reference: `A payout to this payee of ${amount}, under the same reference, ${fate}.`,
    namesake: `A payout of ${amount} to another payee of this name, under the same reference, ${fate}.`,
    amount: `A payout to this payee of the same amount, under another reference, ${fate}.`,
  }[likeness];
}

/** It may be another invoice, so a person has to say, for each row. A No holds even once the likeness has gone. */
function askAboutSimilar(asker: Asker, row: Row, likeness: Likeness, earlier?: EarlierPayout): Stop | undefined {
  const fact = earlier ? describeLikeness(row, likeness, earlier) : "It was like an earlier payout.";
  const answer = asker.ask({
    id: `${likeness}.${row.row}`,
    row,
    text: `${fact} Is this another payment?${likeness === "reference" ? markHint(row) : ""}`,
    choices: { pay: "Yes, pay it too", [LEAVE_OUT]: "No, leave it out" },
  });
  if (answer !== LEAVE_OUT) return answer === undefined ? ASKED : undefined;
  return { is: "left_out", why: fact, earlier };
}

/** A run that has one invoice under two accounts. They may also be two people of one name, so a person has to say. */
export function judgeAgainstNamesakeRows(
  asker: Asker | undefined,
): (row: Row, payee: KnownPayee | NewPayee) => Stop | string[] {
  const firstRows = new Map<string, { row: number; account: string }>();
  return (row, payee) => {
    const { line, amountCents, referenceDigest } = row;
    const name = line.name ?? ("id" in payee ? payee.name : payee.line.name);
    const key = `${nameKey(name)} ${amountCents} ${referenceDigest}`;
    const above = firstRows.get(key);
    // The same account again is a recurring payee's next period.
    const first = above?.account === payee.accountDigest ? undefined : above?.row;
    const id = `second_account.${row.row}`;
    // A No holds even once the first row has gone.
    if (first === undefined && asker?.said(id) !== LEAVE_OUT) {
      firstRows.set(key, { row: row.row, account: payee.accountDigest });
      return [];
    }
    const fact = `${first === undefined ? "Another row paid" : `Row ${first} pays`} the same amount under the same reference, to another account of this name.`;
    if (!asker) return [fact];
    const choices = { pay: "Yes, pay it too", [LEAVE_OUT]: "No, leave it out" };
    const answer = asker.ask({ id, row, text: `${fact} Is this another payment?`, choices });
    return answer === undefined ? ASKED : answer === LEAVE_OUT ? { is: "left_out", why: fact } : [fact];
  };
}
