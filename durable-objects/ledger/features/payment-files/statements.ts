import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import type { BlindSpot } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { RecordStatus } from "../../records/statuses.ts";
import type { MovementRow } from "../books/index.ts";
import type { Explainer, Explanation, Line } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import {
  addStray,
  canShow,
  MATCHED_WITHIN_DAYS,
  OF_EITHER,
  type Query,
  queryLine,
  showDebit,
  showPayouts,
  type Strays,
  straysNear,
} from "./debits.ts";
import { noteDouble, openDoubles, queryEarlierLeads } from "./doubles.ts";
import { LostLines } from "./lost-lines.ts";
import { checkFilesBefore } from "./missing.ts";
import { type Filed, filedUnder, filesDated, isLost, isOpen, linesIn } from "./store.ts";
import { couldAddUpTo, DEBITED_WITHIN_DAYS, type Whole } from "./wholes.ts";

// Which of a statement's lines are payouts by file: each by its own reference, or a whole file by its total.

function nameOf({ intent }: Filed): string {
  return intent.preview.payee?.name ?? "";
}

function isMentionedIn({ description }: Line, { intent: { preview } }: Filed): boolean {
  return [preview.payee?.name ?? "", preview.reference].some((text) =>
    mentionsIn(description).includes(referenceKey(text)),
  );
}

/** Judges lines in turn, the oldest first, each against what those before it have shown. */
class Debits {
  readonly #statuses = new Map<string, RecordStatus>();
  readonly #doubles = new Map<string, number>();
  readonly #byTotal: Map<number, Whole[]>;
  readonly #lost: LostLines;
  /** Read on confirming, and only if a debit pays something. */
  #strays?: Strays;

  constructor(
    private readonly context: Lifecycle,
    private readonly span: { first: string; last: string },
    private readonly files: Whole[],
  ) {
    // The bank may have been given the file before some of its lines were withdrawn, or after.
    const wholes = files.flatMap((file) => {
      const kept = file.payouts.filter(({ record }) => record.status !== "cancelled");
      return kept.length > 0 && kept.length < file.payouts.length ? [{ ...file, payouts: kept }, file] : [file];
    });
    this.#byTotal = Map.groupBy(wholes, ({ payouts }) => sumCents(payouts.map(({ intent }) => intent)));
    this.#lost = new LostLines(context, span, files);
  }

  explain(line: Line): Explanation | undefined {
    const [payout] = codesIn(line.description).flatMap(
      (code) => filedUnder(this.context, code) ?? this.#lost.shownUnder(code) ?? [],
    );
    const isItsSum = payout?.record.amountCents === Math.abs(line.amountCents);
    if (payout && isItsSum) return this.#showsOrDoubles(line, [payout]);
    const spot = payout ? undefined : this.#lost.spotOf(line);
    if (spot) return this.#explainForgotten(line, spot);
    // One debit for a whole file may bear the reference of its first line.
    const wholes = line.amountCents < 0 ? this.#wholesFor(line, payout) : [];
    const [whole] = wholes;
    if (whole && !payout && this.#couldBeAnother(line, whole))
      return this.#ask(wholes.flatMap(({ payouts }) => payouts));
    if (whole) return this.#showsOrDoubles(line, whole.payouts);
    return (
      payout && this.#query("debit_differs", [payout], `Names the payout to ${nameOf(payout)}, but is for another sum.`)
    );
  }

  /** Only a lost file can have had its reference. Unless it is all of one, the same amount draws a warning from now on. */
  #explainForgotten(line: Line, spot: BlindSpot): Explanation | undefined {
    const whole = this.#wholesFor(line, undefined).find((each) => isLost(each) && each.payouts.length > 1);
    if (whole) return this.#showsOrDoubles(line, whole.payouts);
    const possible = this.#lost.toAskAbout(line, (payout) => this.#canShow(line, payout));
    const doubt = possible.length > 0 ? this.#ask(possible) : undefined;
    if (line.amountCents > 0) return doubt;
    const remember = this.#lost.remember(spot, -line.amountCents);
    return {
      words: `Was paid from a file that Randgate lost when it was restored.${doubt ? " Say afterwards which payout it is." : ""}`,
      apply(row) {
        remember();
        doubt?.apply(row);
      },
    };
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
    return (this.#byTotal.get(-line.amountCents) ?? []).filter(
      ({ payouts, ...file }) =>
        day >= file.day &&
        day <= addDays(file.day, DEBITED_WITHIN_DAYS) &&
        (!named || payouts.some(({ record }) => record.id === named.record.id)) &&
        (payouts.length > 1 || payouts.some((payout) => isMentionedIn(line, payout))),
    );
  }

  /** Any file can be imported late, in part, a second time, or after it was withdrawn. */
  #couldBeAnother(line: Line, whole: Whole): boolean {
    const day = sastDay(line.atMs);
    return this.files.some(
      ({ id, payouts, ...file }) =>
        id !== whole.id &&
        day >= file.day &&
        day <= addDays(file.day, MATCHED_WITHIN_DAYS) &&
        (whole.payouts.length > 1 || payouts.some((payout) => isMentionedIn(line, payout))) &&
        couldAddUpTo(payouts, -line.amountCents),
    );
  }

  /** Of the payouts that wait for a debit or, if none does, of those that it would pay again. */
  #ask(payouts: Filed[]): Explanation {
    return {
      words: "Could be of more than one payment file. Say afterwards which it is.",
      apply: (row) => {
        const { context } = this;
        const fitting = payouts.flatMap(({ record }) => filedUnder(context, record.id) ?? []);
        const open = fitting.filter(isOpen);
        if (open.length > 0) queryLine(context, "debit_missing", row, open, OF_EITHER);
        else queryLine(context, "debit_differs", row, fitting, OF_EITHER);
      },
    };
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
        else {
          showDebit(context, row, current, this.#straysNear());
          for (const payout of current) queryEarlierLeads(context, payout);
        }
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
    const files = isMainAccount ? filesDated(context, addDays(first, -MATCHED_WITHIN_DAYS), last) : [];
    const debits = new Debits(
      context,
      { first, last },
      files.map((file) => ({ ...file, payouts: linesIn(context, file) })),
    );
    return (line) => debits.explain(line);
  },
  afterImport(context, { last, isMainAccount }) {
    if (isMainAccount) checkFilesBefore(context, last);
  },
};
