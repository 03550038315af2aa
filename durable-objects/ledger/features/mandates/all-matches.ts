import { scan } from "../../kernel/paging.ts";

// Past this many matches, the totals are the page's own, so that no call reads the whole Ledger.
const MOST_TOTALLED = 1000;

/** Every match of a list, unless there are too many to add up. */
export function allMatches<Row>(
  read: (after: Row | undefined, most: number) => Row[],
  isMatch: (row: Row) => boolean,
  reach?: number,
): Row[] | undefined {
  const tooMany = Math.min(MOST_TOTALLED + 1, reach ?? Infinity);
  const { matches, stoppedAt } = scan(read, isMatch, tooMany, reach);
  return stoppedAt === undefined && matches.length < tooMany ? matches : undefined;
}
