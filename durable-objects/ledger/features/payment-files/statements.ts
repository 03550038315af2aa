import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { RecordStatus } from "../../records/statuses.ts";
import { type MovementRow } from "../books/index.ts";
import type { Explainer, Explanation, Line } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import { addStray, canShow, type Query, queryLine, showDebit, showPayouts, type Strays, straysNear } from "./debits.ts";
import { noteDouble, openDoubles } from "./doubles.ts";
import { checkFilesBefore } from "./missing.ts";
import { type Filed, filedUnder, filesDated, linesIn } from "./store.ts";

// Which of a statement's lines are payouts by file: each by its own reference, or a whole file by its total.

// A file may be imported some days late.
const DEBITED_WITHIN_DAYS = 10;

interface Whole {
  day: string;
  payouts: Filed[];
}

function nameOf({ intent }: Filed): string {
  return intent.preview.payee?.name ?? "";
}

/** Judges lines in turn, the oldest first, each against what those before it have shown. */
class Debits {
  readonly #statuses = new Map<string, RecordStatus>();
  readonly #doubles = new Map<string, number>();
  readonly #byTotal: Map<number, Whole[]>;
  /** Read on confirming, and only if a debit pays something. */
  #strays?: Strays;

  constructor(
    private readonly context: Lifecycle,
    private readonly span: { first: string; last: string },
    files: Whole[],
  ) {
    // The bank may have been given the file before some of its lines were withdrawn, or after.
    const wholes = files.flatMap((file) => {
      const kept = file.payouts.filter(({ record }) => record.status !== "cancelled");
      return kept.length > 0 && kept.length < file.payouts.length ? [{ ...file, payouts: kept }, file] : [file];
    });
    this.#byTotal = Map.groupBy(wholes, ({ payouts }) => sumCents(payouts.map(({ intent }) => intent)));
  }

  explain(line: Line): Explanation | undefined {
    const [payout] = codesIn(line.description).flatMap((code) => filedUnder(this.context, code) ?? []);
    const isItsSum = payout?.record.amountCents === Math.abs(line.amountCents);
    if (payout && isItsSum) return this.#showsOrDoubles(line, [payout]);
    // One debit for a whole file may bear the reference of its first line.
    const [whole, ...rivals] = line.amountCents < 0 ? this.#wholesFor(line, payout) : [];
    if (rivals.length > 0)
      return { words: `Has the total of ${rivals.length + 1} payment files. Say afterwards which it is.`, apply() {} };
    if (whole) return this.#showsOrDoubles(line, whole.payouts);
    return (
      payout && this.#query("debit_differs", [payout], `Names the payout to ${nameOf(payout)}, but is for another sum.`)
    );
  }

  #statusOf({ record }: Filed): RecordStatus {
    return this.#statuses.get(record.id) ?? record.status;
  }

  #doublesOf(payout: Filed): number {
    return this.#doubles.get(payout.record.id) ?? openDoubles(this.context, payout);
  }

  #canShow({ amountCents }: Line, payout: Filed): boolean {
    return canShow(amountCents, { ...payout.record, status: this.#statusOf(payout) });
  }

  /** One payout's amount alone says too little, so the line must also have its payee or reference. */
  #wholesFor(line: Line, named: Filed | undefined): Whole[] {
    const day = sastDay(line.atMs);
    const isMentioned = ({ intent: { preview } }: Filed): boolean =>
      [preview.payee?.name ?? "", preview.reference].some((text) =>
        mentionsIn(line.description).includes(referenceKey(text)),
      );
    const possible = (this.#byTotal.get(-line.amountCents) ?? []).filter(
      ({ payouts, ...file }) =>
        day >= file.day &&
        day <= addDays(file.day, DEBITED_WITHIN_DAYS) &&
        (!named || payouts.some(({ record }) => record.id === named.record.id)) &&
        (payouts.length > 1 || payouts.some(isMentioned)),
    );
    const open = possible.filter(({ payouts }) => payouts.every((payout) => this.#canShow(line, payout)));
    // A withdrawn file has usually been made again, and it is the new one that was paid.
    const kept = open.filter(({ payouts }) => payouts.every(({ record }) => record.status !== "cancelled"));
    return [kept, open].find(({ length }) => length > 0) ?? possible.slice(-1);
  }

  #showsOrDoubles(line: Line, payouts: Filed[]): Explanation {
    const [first] = payouts;
    const what = first && payouts.length === 1 ? `the payout to ${nameOf(first)}` : counted(payouts.length, "payout");
    const isReturn = line.amountCents > 0;
    const doubles = first ? this.#doublesOf(first) : 0;
    if (isReturn && first && doubles > 0) {
      this.#doubles.set(first.record.id, doubles - 1);
      return this.#query("second_debit_returned", payouts, `Returns the second debit for ${what}.`);
    }
    if (!payouts.every((payout) => this.#canShow(line, payout))) {
      if (isReturn)
        return this.#query("debit_differs", payouts, `Looks like the return of ${what}, which is not shown as paid.`);
      for (const payout of payouts) {
        if (this.#statusOf(payout) === "reversed") this.#statuses.set(payout.record.id, "completed");
        else if (this.#statusOf(payout) === "completed")
          this.#doubles.set(payout.record.id, this.#doublesOf(payout) + 1);
      }
      return {
        words: `Looks like a second debit for ${what}.`,
        apply: (row) => noteDouble(this.context, row, payouts, this.#straysNear()),
      };
    }
    for (const { record } of payouts) this.#statuses.set(record.id, isReturn ? "reversed" : "completed");
    return {
      words: isReturn ? `Is ${what}, come back.` : `Shows ${what} as paid.`,
      apply: (row) => {
        const { context } = this;
        const current = payouts.flatMap(({ record }) => filedUnder(context, record.id) ?? []);
        // Its debit may just have brought in another return, from an earlier import.
        if (!current.every(({ record }) => canShow(row.amountCents, record)))
          this.#leaveStray("debit_differs", row, current);
        else if (isReturn) showPayouts(context, row, current);
        else showDebit(context, row, current, this.#straysNear());
      },
    };
  }

  /** The line counts as what it is, and a person is told. */
  #query(type: Query, payouts: Filed[], words: string): Explanation {
    return { words, apply: (row) => this.#leaveStray(type, row, payouts) };
  }

  #leaveStray(type: Query, row: MovementRow, payouts: Filed[]): void {
    queryLine(this.context, type, row, payouts);
    if (this.#strays) addStray(this.#strays, row);
  }

  #straysNear(): Strays {
    return (this.#strays ??= straysNear(this.context, this.span.first, this.span.last));
  }
}

export const payoutsOnStatements: Explainer = {
  judge(context, { first, last, isMainAccount }) {
    const files = isMainAccount ? filesDated(context, addDays(first, -DEBITED_WITHIN_DAYS), last) : [];
    const debits = new Debits(
      context,
      { first, last },
      files.map((file) => ({ day: file.day, payouts: linesIn(context, file) })),
    );
    return (line) => debits.explain(line);
  },
  afterImport(context, { last, isMainAccount }) {
    if (isMainAccount) checkFilesBefore(context, last);
  },
};
