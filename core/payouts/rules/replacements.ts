import { displayRands } from "../../values/money.ts";
import { counted } from "../../values/text.ts";
import type { Asker, Decision, Doubt } from "./decision.ts";
import { isApart, isNamedOtherwise, isSameLine, lineKey, type Row } from "./identify.ts";
import type { EarlierPayout, Known } from "./known.ts";
import { gapMs } from "./periods.ts";

// A file that is uploaded again, mended, takes the place of the run that it made before.

/** By the id of a waiting run or payout: whether these rows replace it. Undefined until the owner has said. */
export type Replacements = Map<string, boolean | undefined>;

/** What waits and may be what a row mends, with those rows. */
type Overlaps = Map<string, { payout: EarlierPayout; rows: Set<Row> }>;

/** `decideIf` tells what would become of the rows, and asks nothing. */
export function decideReplacements(
  known: Known,
  asker: Asker,
  rows: Row[],
  decideIf: (replacements: Replacements) => Decision[],
): Replacements {
  const { runs, payouts } = overlapsOf(known, rows);
  const replacements: Replacements = new Map();
  const ask = (id: string, about: Set<Row>, doubt: Omit<Doubt, "row">): void => {
    const [answer] = [...about].map((row) => asker.ask({ ...doubt, row }));
    replacements.set(id, answer === undefined ? undefined : answer === "replace");
  };

  for (const [id, { payout, rows: about }] of payouts) {
    ask(id, about, {
      id: `payout.${id}`,
      text: `The same amount and reference are waiting to be paid to “${payout.payee.name}”, with other bank details.`,
      choices: { replace: "Stop that payout, and use this row", keep: "Let that payout go ahead" },
    });
  }
  if (runs.size === 0) return replacements;

  const ifReplaced = decideIf(new Map([...replacements, ...[...runs.keys()].map((id) => [id, true] as const)]));
  const kept = takenFor(
    rows.filter((_, index) => ifReplaced[index]?.is !== "left_out"),
    isSameLineAndDay,
  );
  const bringsNothingNew = rows.every(isUnchanged);
  for (const [id, { rows: about }] of runs) {
    const run = known.waitingRun(id);
    const dropped = run.payouts.filter(({ intentId }) => !kept.has(intentId));
    ask(id, about, {
      id: `run.${id}`,
      text: `The run “${run.name}” has lines like this, and has not been sent. ${describeDropped(dropped)}`,
      choices: { replace: "Replace that run with this file", keep: "Keep that run, and leave out what it already has" },
      presumed: bringsNothingNew ? "keep" : dropped.length === 0 ? "replace" : undefined,
    });
  }
  return replacements;
}

function isSameLineAndDay(row: Row, payout: EarlierPayout): boolean {
  return isSameLine(row, payout) && gapMs(row, payout) === 0;
}

/** The ids of the payouts that these rows repeat. */
function takenFor(rows: Row[], isSame = isSameLine): Set<string> {
  return new Set(rows.flatMap((row) => row.past.filter((each) => isSame(row, each)).map((each) => each.intentId)));
}

/**
 * Any cell may have been the wrong one. So a row may mend what waits for its supplier or a namesake with its amount
 * or reference, and what waits for anybody else with both. A payout outside a waiting run is mended only in its bank
 * details. What is for another period is not mended, and bills, which are judged one by one, mend nothing.
 */
function overlapsOf(known: Known, rows: Row[]): Record<"runs" | "payouts", Overlaps> {
  const taken = takenFor(rows);
  const toOthers = Map.groupBy(
    known.waitingPayouts().filter(({ intentId }) => !taken.has(intentId)),
    lineKey,
  );
  const overlaps: Record<"runs" | "payouts", Overlaps> = { runs: new Map(), payouts: new Map() };
  for (const row of rows.filter(({ line }) => line.settles === undefined)) {
    const elsewhere = toOthers.get(lineKey(row)) ?? [];
    const alike = [...row.past, ...row.namesakes, ...elsewhere].filter((payout) => !isApart(row, payout));
    for (const payout of [...alike, ...row.sharing].filter(({ fate }) => fate === "waiting")) {
      const { waitingRunId, intentId, payee } = payout;
      const mendsDetails = (): boolean =>
        isSameLine(row, payout) && row.target.is !== "problem" && !hasSameDetails(row, payee);
      if (!waitingRunId && !mendsDetails()) continue;
      const [found, id] = waitingRunId ? [overlaps.runs, waitingRunId] : [overlaps.payouts, intentId];
      found.set(id, { payout, rows: (found.get(id)?.rows ?? new Set<Row>()).add(row) });
    }
  }
  return overlaps;
}

const MOST_NAMED = 10;

function describeDropped(dropped: EarlierPayout[]): string {
  if (dropped.length === 0) return "All of its payouts are in this file.";
  const named = dropped
    .slice(0, MOST_NAMED)
    .map(({ payee, amountCents }) => `${displayRands(amountCents)} to “${payee.name}”`);
  const more = dropped.length > MOST_NAMED ? ", and more" : "";
  return `Replacing it drops ${counted(dropped.length, "payout")} that this file does not pay in the same form and on the same day: ${named.join(", ")}${more}.`;
}

function hasSameDetails({ target, line }: Row, { accountDigest, bank, name }: EarlierPayout["payee"]): boolean {
  if (target.is !== "known" || target.payee.accountDigest !== accountDigest || (line.bank ?? bank) !== bank)
    return false;
  return target.payee.status !== "proposed" || !isNamedOtherwise(line, name);
}

/** Whether the very same payout is waiting with the same bank details, or else has left and none is waiting. */
function isUnchanged(row: Row): boolean {
  const same = row.past.filter((payout) => isSameLine(row, payout) && payout.fate !== "stranded");
  const waiting = same.filter((payout) => payout.fate === "waiting" && !isApart(row, payout));
  if (waiting.length === 0) return same.some(({ fate }) => fate !== "waiting");
  return waiting.some((payout) => hasSameDetails(row, payout.payee) && gapMs(row, payout) === 0);
}
