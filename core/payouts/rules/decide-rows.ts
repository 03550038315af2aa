import { MAX_BATCH_LINES } from "../../contract/tools/payouts.ts";
import type { Question } from "../../files/answers.ts";
import { describeSettled, isOnlyAReference, settledKey } from "../settles.ts";
import { ASKED, Asker, type Decision, type LineProblem, problem } from "./decision.ts";
import { identify, isApart, isRecurring, isSameLine, type Row, strandedBehind } from "./identify.ts";
import { type EarlierPayout, type Known, type NumberedLine, replacedAs } from "./known.ts";
import { gapMs, RECURS_AFTER_MS } from "./periods.ts";
import { Recipients } from "./recipients.ts";
import { judgeAgainstNamesakeRows, Repeats } from "./repeats.ts";
import { decideReplacements, type Replacements } from "./replacements.ts";

export interface Plan {
  /** One for each row, in their order. */
  decisions: Decision[];
  /** Those that have an answer too. */
  questions: Question[];
  /** The waiting runs and stranded payouts whose place these rows take. */
  supersededIds: string[];
}

/**
 * What each row of a payment run means, given the payees and the past. `answers` are the owner's. Without them nobody
 * can be asked, as for an agent: then nothing is left out or replaced, and a doubt is a problem.
 */
export function decideRows(lines: NumberedLine[], known: Known, answers?: Readonly<Record<string, string>>): Plan {
  const rows = identify(known, lines, answers !== undefined);
  if (!answers) return { decisions: decide(known, rows, new Map()), questions: [], supersededIds: [] };

  const asker = new Asker(answers);
  const replacements = decideReplacements(known, asker, rows, (trial) =>
    decide(known, rows, trial, new Asker(answers)),
  );
  const decisions = decide(known, rows, replacements, asker);
  const replaced = [...replacements].flatMap(([id, isReplaced]) => (isReplaced ? [id] : []));
  const stranded = rows.filter((_, index) => decisions[index]?.is === "pay").flatMap(strandedBehind);
  const supersededIds = [...replaced, ...stranded.map(({ intentId }) => intentId)];
  return { decisions, questions: asker.questions, supersededIds };
}

function decide(known: Known, identified: Row[], replacements: Replacements, asker?: Asker): Decision[] {
  const isReplaced = (id: string | undefined): boolean => replacements.get(id ?? "") === true;
  const isInDoubt = (payout: EarlierPayout): boolean =>
    replacements.has(replacedAs(payout)) && replacements.get(replacedAs(payout)) === undefined;
  const stillCounts = (payout: EarlierPayout): boolean => payout.fate !== "stranded" && !isReplaced(replacedAs(payout));
  const rows = identified.map((row) => ({
    ...row,
    past: row.past.filter(stillCounts),
    namesakes: row.namesakes.filter(stillCounts),
    sharing: row.sharing.filter(stillCounts),
    replaces: row.past.filter((payout) => !stillCounts(payout) && isSameLine(row, payout) && !isApart(row, payout)),
  }));
  const repeats = new Repeats(asker, rows);
  const verdicts = new Map(
    rows.map((row) => [
      row,
      [...row.past, ...row.namesakes, ...row.sharing].some(isInDoubt) ? ASKED : repeats.judge(row),
    ]),
  );

  const toPay = rows.filter((row) => Array.isArray(verdicts.get(row)));
  const recipients = new Recipients(known, asker, isReplaced).decide(toPay, rows);
  const judgeInRun = judgeAgainstEarlierRows();
  const judgeInvoices = judgeInvoicesOfEarlierRows(asker);
  const judgeByName = judgeAgainstNamesakeRows(asker);
  return [...verdicts].map(([row, verdict]): Decision => {
    const outcome = Array.isArray(verdict) ? (recipients.get(row) ?? ASKED) : verdict;
    if (outcome.is !== "pay") return { row: row.row, ...outcome };
    const inRun = judgeInRun(row, outcome.payee.accountDigest);
    if (!Array.isArray(inRun)) return { row: row.row, ...inRun };
    const shared = judgeInvoices(row, outcome.payee.accountDigest);
    if (shared) return { row: row.row, ...shared };
    const byName = judgeByName(row, outcome.payee);
    if (!Array.isArray(byName)) return { row: row.row, ...byName };
    return {
      row: row.row,
      ...outcome,
      settled: row.settled,
      warnings: [...outcome.warnings, ...(Array.isArray(verdict) ? verdict : []), ...inRun, ...byName],
    };
  });
}

/** Compares each row that is paid with those before it. */
function judgeAgainstEarlierRows(): (row: Row, accountDigest: string) => LineProblem | string[] {
  let count = 0;
  const firstRows = new Map<string, number>();
  const sameLines = new Map<string, Row[]>();
  return (each, accountDigest) => {
    const { row, amountCents, referenceDigest } = each;
    const [sameAmount, sameReference] = [`${amountCents} `, ` ${referenceDigest}`].map((part) => {
      const key = `${accountDigest} ${part}`;
      const first = firstRows.get(key);
      if (first === undefined) firstRows.set(key, row);
      return first;
    });
    const key = `${accountDigest} ${amountCents} ${referenceDigest}`;
    const above = sameLines.get(key) ?? [];
    const twin = above.find((other) => !isNextPeriod(each, other));
    if (twin)
      return problem("reference", `repeats row ${twin.row}, with the same account and amount`, "DUPLICATE_SUSPECTED");
    sameLines.set(key, [...above, each]);
    if (++count > MAX_BATCH_LINES)
      return problem("amount_zar", `would make more than ${MAX_BATCH_LINES} payouts. Split the file`);
    return [
      ...(sameAmount === undefined ? [] : [`Row ${sameAmount} pays the same amount to this account.`]),
      ...(sameReference === undefined ? [] : [`Row ${sameReference} pays this account under the same reference.`]),
    ];
  };
}

function isNextPeriod(row: Row, { nowMs, payOn }: Row): boolean {
  return isRecurring(row) && gapMs(row, { fate: "waiting", atMs: nowMs, payOn }) >= RECURS_AFTER_MS;
}

/** No invoice or credit note is in two rows, where either lists several. */
function judgeInvoicesOfEarlierRows(asker?: Asker): (row: Row, accountDigest: string) => LineProblem | undefined {
  const [listed, plain] = [new Map<string, Row>(), new Map<string, Row>()];
  return (row, accountDigest) => {
    // The owner was asked about each bill that has another's number.
    if (asker && row.line.settles) return undefined;
    const isList = row.settled.length > 0;
    const named = (isList ? row.settled : [{ number: row.line.reference }]).map((settled) => ({
      settled,
      key: `${accountDigest} ${settledKey(settled)}`,
    }));
    const mayRecur = (other: Row): boolean =>
      isRecurring(row) && other.referenceDigest === row.referenceDigest && isOnlyAReference(row.settled, other.settled);
    for (const { settled, key } of named) {
      const other = listed.get(key) ?? (isList ? plain.get(key) : undefined);
      if (other && !mayRecur(other))
        return problem(
          "reference",
          `names ${describeSettled(settled)}, as row ${other.row} does`,
          "DUPLICATE_SUSPECTED",
        );
    }
    for (const { key } of named) (isList ? listed : plain).set(key, row);
    return undefined;
  };
}
