import { hash } from "node:crypto";
import type { SheetFacts } from "../files/kind.ts";
import { nameRows } from "../files/row-questions.ts";
import { displayAmount, signedRands } from "../values/money.ts";
import {
  type Break,
  checkBalances,
  type Entry,
  fitsBetter,
  readAs,
  type Reading,
  type Statement,
} from "./statement-import-balances.ts";

// What is asked about a statement as a whole.

type Asker = Pick<SheetFacts<string>, "ask">;

const MOST_BREAKS_TOLD = 10;
const STOP = "Stop, and import nothing";

const LABELS = {
  as_written: "As it is written",
  balance_owed: "As it is written, and the balance is what is owed, as on a card",
  reversed: "Money in and money out are the other way round",
  outs_reversed: "The column of money out has the other sign",
  fees_reversed: "The column of fees has the other sign",
  without_fees: "The fees are not taken off separately",
} satisfies Record<Reading, string>;
const OTHER_READINGS = ["reversed", "outs_reversed", "fees_reversed", "without_fees"] as const;

/** Not asked if the balances bear the amounts out, or if they cannot and the layout leaves no doubt. */
export function settleReading(
  sheet: Asker,
  statement: Statement,
  isBeyondDoubt: boolean,
): Reading | "stop" | undefined {
  const differsIn = (reading: Reading): Entry | undefined =>
    statement.entries.find(
      (entry) => movedBy(reading, entry) && movedBy("as_written", entry) !== movedBy(reading, entry),
    ) ?? statement.entries.find((entry) => movedBy("as_written", entry) && movedBy(reading, entry) === 0);
  const others = OTHER_READINGS.flatMap((reading) => {
    const example = differsIn(reading);
    return example ? [{ reading, example, check: checkBalances(statement, reading) }] : [];
  });
  const asWritten = checkBalances(statement, "as_written");
  const better = others.filter(({ check }) => check.proofs > 0 && fitsBetter(check, asWritten));
  const offered = better.length > 0 ? better : asWritten.proofs > 0 || isBeyondDoubt ? [] : others;
  if (!offered[0]) return "as_written";

  const own = better[0]?.reading === "reversed" ? "balance_owed" : "as_written";
  const choices = [{ reading: own, example: offered[0].example } as const, ...offered].map(({ reading, example }) => {
    const cents = movedBy(reading, example);
    const effect =
      cents === 0 ? "moves no money" : `is ${display(Math.abs(cents))} ${cents > 0 ? "into" : "out of"} the account`;
    return [reading, `${LABELS[reading]}: row ${example.row} ${effect}`] as const;
  });
  return sheet.ask<Reading | "stop">({
    id: better[0] ? `signs.${better[0].reading}` : "signs",
    text: `${better[0] ? "The balances fit another reading of the amounts better" : "No balance shows which way the amounts go"}. Which is right?`,
    choices: { ...Object.fromEntries(choices), stop: STOP },
  });
}

function movedBy(reading: Reading, entry: Entry): number {
  const { cents, feeCents } = readAs(reading, entry);
  return cents + feeCents;
}

export function askAboutBreaks(sheet: Asker, breaks: Break[]): "go_on" | "stop" | undefined {
  const inOrder = breaks.toSorted((a, b) => a.row - b.row);
  const rows = inOrder.map(({ row }) => row);
  const told = inOrder
    .slice(0, MOST_BREAKS_TOLD)
    .map(
      ({ row, shownCents, expectedCents }) =>
        `Row ${row}: the balance is ${display(shownCents)}, but the amounts lead to ${display(expectedCents)}.`,
    );
  return sheet.ask({
    // An answer covers only the breaks that were seen.
    id: `balance.${hash("sha256", JSON.stringify(inOrder)).slice(0, 12)}`,
    text: [
      `${nameRows(rows)}: The balance does not follow from the one before. A row may be missing, repeated or changed. Go on?`,
      ...told,
    ].join("\n"),
    choices: { go_on: "Go on with the rows as they are", stop: STOP },
    rows,
  });
}

/** In an unknown layout, a column of accounts may be the other party's. */
export function askAboutAccounts(sheet: Asker, heading: string): "others" | "stop" | undefined {
  return sheet.ask({
    id: "accounts",
    text: `The column “${heading}” names more than one account. A statement must be of only one. Is it?`,
    choices: { others: "Yes, those are other people's accounts", stop: STOP },
  });
}

function display(cents: number): string {
  return Number.isSafeInteger(cents) ? displayAmount(signedRands(cents)) : "far more";
}
