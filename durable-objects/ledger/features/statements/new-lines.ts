import type { MovementRow } from "../books/index.ts";

// Which rows of a statement the books have already. No bank's ids can be trusted for that.

export interface Line {
  /** Among the file's lines. One row can hold two, where it has a fee. */
  index: number;
  row: number;
  atMs: number;
  amountCents: number;
  description: string;
  textDigest: string;
  balanceCents?: number;
}

function dayAndAmount({ atMs, amountCents }: Pick<Line, "atMs" | "amountCents">): string {
  return `${atMs} ${amountCents}`;
}

/**
 * Each booked line accounts for one row of its day and amount, so two equal payments stay two. It takes a row with
 * its words or, since another format may word it otherwise, with its balance. What is then left on both sides is `doubtful`,
 * unless their words and balances both show that they differ.
 */
export function compareWithBooked(lines: Line[], booked: MovementRow[]): { known: Set<Line>; doubtful: Set<Line> } {
  const [known, doubtful] = [new Set<Line>(), new Set<Line>()];
  const unclaimed = new Set(booked);
  const claim = (
    into: Set<Line>,
    keyOf: (facts: Pick<Line, "textDigest" | "balanceCents">, isRow: boolean) => string | undefined,
  ): void => {
    const queues = Map.groupBy(unclaimed, (each) => `${dayAndAmount(each)} ${each.line && keyOf(each.line, false)}`);
    for (const line of lines.filter((each) => !known.has(each) && !doubtful.has(each))) {
      const key = keyOf(line, true);
      const twin = key === undefined ? undefined : queues.get(`${dayAndAmount(line)} ${key}`)?.pop();
      if (twin && unclaimed.delete(twin)) into.add(line);
    }
  };
  claim(known, ({ textDigest, balanceCents }) => `${textDigest} ${balanceCents}`);
  claim(known, ({ textDigest, balanceCents }, isRow) => (isRow || balanceCents === undefined ? textDigest : undefined));
  claim(known, ({ textDigest, balanceCents }, isRow) =>
    !isRow || balanceCents === undefined ? textDigest : undefined,
  );
  claim(known, ({ balanceCents }) => balanceCents?.toString());
  // A bank may list a day's lines in another order.
  claim(doubtful, ({ textDigest }) => textDigest);
  claim(doubtful, ({ balanceCents }, isRow) => (isRow || balanceCents === undefined ? "unbalanced" : undefined));
  claim(doubtful, ({ balanceCents }, isRow) => (!isRow || balanceCents === undefined ? "unbalanced" : undefined));
  return { known, doubtful };
}
