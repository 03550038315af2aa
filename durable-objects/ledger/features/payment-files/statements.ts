import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { RecordStatus } from "../../records/statuses.ts";
import type { Explainer, Explanation, Line } from "../statements/index.ts";
import { codesIn } from "./codes.ts";
import { canShow, queryLine, showDebit, showPayouts, straysNear, wasDoubled } from "./debits.ts";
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
  readonly #doubled = new Set<string>();
  readonly #byTotal: Map<number, Whole[]>;
  /** Read on confirming, and only if a debit pays something. */
  #strays?: ReturnType<typeof straysNear>;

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

  #canShow({ amountCents }: Line, { record }: Filed): boolean {
    return canShow(amountCents, { ...record, status: this.#statuses.get(record.id) ?? record.status });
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
    if (isReturn && first && (this.#doubled.has(first.record.id) || wasDoubled(this.context, first)))
      return this.#query("debit_differs", payouts, `May return only the second debit for ${what}.`);
    if (!payouts.every((payout) => this.#canShow(line, payout))) {
      if (!isReturn) for (const { record } of payouts) this.#doubled.add(record.id);
      return isReturn
        ? this.#query("debit_differs", payouts, `Looks like the return of ${what}, which is not shown as paid.`)
        : this.#query("debit_doubled", payouts, `Looks like a second debit for ${what}.`);
    }
    for (const { record } of payouts) this.#statuses.set(record.id, isReturn ? "reversed" : "completed");
    return {
      words: isReturn ? `Is ${what}, come back.` : `Shows ${what} as paid.`,
      apply: (row) => {
        const { context, span } = this;
        const current = payouts.flatMap(({ record }) => filedUnder(context, record.id) ?? []);
        // Its debit may just have brought in another return, from an earlier import.
        if (!current.every(({ record }) => canShow(row.amountCents, record)))
          queryLine(context, "debit_differs", row, current);
        else if (isReturn) showPayouts(context, row, current);
        else showDebit(context, row, current, (this.#strays ??= straysNear(context, span.first, span.last)));
      },
    };
  }

  /** The line counts as what it is, and a person is told. */
  #query(type: "debit_doubled" | "debit_differs", payouts: Filed[], words: string): Explanation {
    return { words, apply: (row) => queryLine(this.context, type, row, payouts) };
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
