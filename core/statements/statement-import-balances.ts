// Whether each balance of a statement is the one before it, plus what moved in between.

/** A row that moves money, shows a balance, or both. Money out is negative. */
export interface Entry {
  row: number;
  day?: string;
  /** NaN if it cannot be read. */
  cents: number;
  isInOutColumn?: boolean;
  feeCents: number;
  balanceCents?: number;
}

const AS_WRITTEN = { amounts: 1, outs: 1, fees: 1, balances: 1 };

/** Ways to read a file, by what each of its figures is multiplied by. */
const READINGS = {
  as_written: AS_WRITTEN,
  reversed: { ...AS_WRITTEN, amounts: -1, outs: -1 },
  outs_reversed: { ...AS_WRITTEN, outs: -1 },
  fees_reversed: { ...AS_WRITTEN, fees: -1 },
  without_fees: { ...AS_WRITTEN, fees: 0 },
  /** As on a card. */
  balance_owed: { ...AS_WRITTEN, balances: -1 },
};
export type Reading = keyof typeof READINGS;

export function readAs(reading: Reading, entry: Entry): Pick<Entry, "cents" | "feeCents" | "balanceCents"> {
  const { amounts, outs, fees, balances } = READINGS[reading];
  return {
    cents: entry.cents * (entry.isInOutColumn ? outs : amounts),
    feeCents: entry.feeCents * fees,
    balanceCents: entry.balanceCents === undefined ? undefined : entry.balanceCents * balances,
  };
}

export interface Statement {
  /** In the file's order. */
  entries: Entry[];
  opening?: Entry;
  closing?: Entry;
  isNewestFirst?: boolean;
  hasUnmovedCredits?: boolean;
}

export interface Break {
  row: number;
  shownCents: number;
  expectedCents: number;
}

export interface BalanceCheck {
  breaks: Break[];
  /** How many balances follow from a movement of money. */
  proofs: number;
  /** Rows whose credit left the balance as it was. */
  unmoved: Set<number>;
  /** Rows that have a balance before them, and one at or after them. */
  checked: Set<number>;
  closingCents?: number;
  /** The rows are taken in an order that their dates speak against. */
  isAgainstDates: boolean;
}

/** In whichever direction fits better. */
export function checkBalances(statement: Statement, reading: Reading): BalanceCheck {
  const { entries, opening, closing, isNewestFirst } = statement;
  const days = entries.flatMap(({ day }) => day ?? []);
  const [first = "", last = ""] = [days[0], days.at(-1)];
  const inOrder = (oldestFirst: Entry[], isAgainstDates: boolean): BalanceCheck => ({
    ...walk([opening ?? [], oldestFirst, closing ?? []].flat(), reading, statement),
    isAgainstDates,
  });
  const [down, up] = [inOrder(entries, first > last), inOrder(entries.toReversed(), first < last)];
  if (fitsBetter(down, up)) return down;
  if (fitsBetter(up, down)) return up;
  if (isNewestFirst !== undefined) return isNewestFirst ? up : down;
  // Nothing says which end is the last.
  return { ...down, closingCents: down.closingCents === up.closingCents ? down.closingCents : undefined };
}

export function fitsBetter(one: BalanceCheck, other: BalanceCheck): boolean {
  const difference = one.breaks.length - other.breaks.length;
  return difference === 0 ? other.isAgainstDates && !one.isAgainstDates : difference < 0;
}

function walk(
  oldestFirst: Entry[],
  reading: Reading,
  { hasUnmovedCredits }: Statement,
): Omit<BalanceCheck, "isAgainstDates"> {
  const check = { breaks: [] as Break[], proofs: 0, unmoved: new Set<number>(), checked: new Set<number>() };
  let [before, moved] = [NaN, 0];
  const sinceBalance: number[] = [];
  for (const entry of oldestFirst) {
    const { cents, feeCents, balanceCents } = readAs(reading, entry);
    moved += cents + feeCents;
    if (!Number.isNaN(before)) sinceBalance.push(entry.row);
    if (balanceCents === undefined) continue;
    for (const row of sinceBalance.splice(0)) check.checked.add(row);
    const expectedCents = before + moved;
    if (balanceCents === expectedCents) check.proofs += moved === 0 ? 0 : 1;
    else if (hasUnmovedCredits && balanceCents === before && cents > 0 && moved === cents) check.unmoved.add(entry.row);
    else if (!Number.isNaN(expectedCents))
      check.breaks.push({ row: entry.row, shownCents: balanceCents, expectedCents });
    [before, moved] = [balanceCents, 0];
  }
  return { ...check, closingCents: moved === 0 && !Number.isNaN(before) ? before : undefined };
}
