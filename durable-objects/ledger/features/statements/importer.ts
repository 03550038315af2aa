import { type Question, withAnswer } from "../../../../core/files/answers.ts";
import type { Review } from "../../../../core/files/review.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import type { StatementField } from "../../../../core/statements/statement-import-fields.ts";
import { statementImport, type StatementRow } from "../../../../core/statements/statement-import.ts";
import { displayDay, type Period, sastDay, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { toCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import {
  bookingsLeft,
  countBookings,
  mayLackMoneyOf,
  type MoneyList,
  type MovementRow,
  movementsDuring,
  refreshBooks,
  storeMovement,
  tooMuchForOneDay,
} from "../books/index.ts";
import { type BankAccountRow, saveBankAccount } from "../business/index.ts";
import type { Importer } from "../imports/index.ts";
import { loadInvoice } from "../invoices/index.ts";
import { whoseStatement } from "./account.ts";
import type { Explainer, Explanation } from "./explainer.ts";
import { applyMatch, suggest, typeOfLine } from "./lines.ts";
import { type Match, Matcher } from "./matching.ts";
import { compareWithBooked, type Line } from "./new-lines.ts";
import type { Candidate } from "./schema.ts";
import { SETTLES_WITHIN_MS } from "./collected-days.ts";
import { Namesakes } from "./namesakes.ts";
import { type Doubt, IN_USE_WITHIN_MS, isTakenBack, type Transfer, transferJudge } from "./transfers.ts";

type Reviewed = Review<StatementRow>;

/** What confirming does with a new line. */
interface Planned extends Line {
  explanation?: Explanation;
  transfer?: Transfer;
  doubt?: Doubt;
  /** A person has said that it is not a rail's. */
  isMarked?: true;
  match?: Match;
  candidates: Candidate[];
}

function signedCents(rands: string): number {
  return rands.startsWith("-") ? -toCents(rands.slice(1)) : toCents(rands);
}

function linesOf({ keyring }: Lifecycle, { rows }: Reviewed): Line[] {
  return rows.map(({ row, date, amount_zar, description, balance_zar }, index) => ({
    index,
    row,
    // A statement gives only the day.
    atMs: startOfSastDayMs(date),
    amountCents: signedCents(amount_zar),
    description,
    textDigest: keyring.digest("import", referenceKey(description)).slice(0, 12),
    balanceCents: balance_zar === undefined ? undefined : signedCents(balance_zar),
  }));
}

function spanOf(lines: Line[]): { firstMs: number; lastMs: number } {
  return lines.reduce(
    ({ firstMs, lastMs }, { atMs }) => ({ firstMs: Math.min(firstMs, atMs), lastMs: Math.max(lastMs, atMs) }),
    { firstMs: Infinity, lastMs: -Infinity },
  );
}

function askIfSame(doubtful: Line[], answers: Record<string, string>): Question | undefined {
  const [first] = doubtful;
  if (!first) return undefined;
  const choices = [
    { value: "same", label: "Yes, they are the same lines" },
    { value: "other", label: "No, add them" },
  ];
  const example = `Row ${first.row}, of ${displayDay(first.atMs)}, is “${first.description}”.`;
  const text = `The books have ${counted(doubtful.length, "line")} with the day and amount of a row here, but in other words or with another balance. ${example} Are they the same?`;
  return withAnswer({ id: "choice.same_lines", text, choices }, answers);
}

/** A credit is known for a rail's settlement only by that rail's payments. */
function askIfUnread(context: Lifecycle, added: Line[], answers: Record<string, string>): Question | undefined {
  const credits = added.filter(({ amountCents }) => amountCents > 0);
  const { firstMs, lastMs } = spanOf(credits);
  if (credits.length === 0 || !mayLackMoneyOf(context, Math.min(firstMs, context.clock()) - IN_USE_WITHIN_MS, lastMs))
    return undefined;
  const choices = [{ value: "go_on", label: "None is from it: add the statement now" }];
  const text =
    "Your payment provider's latest payments have not been read, so money that it has paid over would count twice. If a credit here is from it, come back to this upload later.";
  return withAnswer({ id: "choice.rail_unread", text, choices }, answers);
}

/** A collection's reversal is booked when its result is added, which can be weeks after a statement's last line. */
function takenBackAfter(context: Lifecycle, lastMs: number): MovementRow[] {
  const period = { fromMs: lastMs + SETTLES_WITHIN_MS, beforeMs: lastMs + IN_USE_WITHIN_MS };
  return [...movementsDuring(context, period)].filter(isTakenBack);
}

/** The oldest first, so that an earlier credit is the one that pays an invoice. */
function plan(
  context: Lifecycle,
  added: Line[],
  booked: MovementRow[],
  explain: (line: Line) => Explanation | undefined,
  namesakes: Namesakes,
): Planned[] {
  // Within a day, a debit comes before its return.
  const inTurn = added.toSorted((a, b) => a.atMs - b.atMs || Math.sign(a.amountCents) - Math.sign(b.amountCents));
  const transfers = transferJudge(inTurn, booked, context.rails.chosenForPayouts);
  const matcher = new Matcher(context);
  const judged = inTurn.map((line): Omit<Planned, "candidates"> => {
    const explanation = explain(line);
    if (explanation ?? line.amountCents < 0) return { ...line, explanation };
    const seen = matcher.bearsOut(line, "one");
    if (seen) return { ...line, match: seen };
    // A link's payment of just this sum is likelier than several recorded ones that add up to it.
    const transfer = transfers.twinOf(line);
    return transfer ? { ...line, transfer } : { ...line, match: matcher.bearsOut(line, "all") ?? matcher.pays(line) };
  });
  const planned = judged.map((line): Planned => {
    if (line.explanation ?? line.transfer ?? line.match) return { ...line, candidates: [] };
    const candidates = line.amountCents < 0 ? matcher.reversals(line) : matcher.candidates(line);
    // A customer's name can have a rail's in it.
    const transfer = candidates.some(({ why }) => why !== "amount") ? undefined : transfers.byName(line);
    if (transfer?.namedRail && namesakes.isFrom(transfer.namedRail, line) === false)
      return { ...line, candidates, isMarked: true };
    return { ...line, transfer, candidates: transfer ? [] : candidates };
  });
  return planned.map((line) =>
    (line.match ?? line.explanation ?? line.isMarked)
      ? line
      : { ...line, doubt: transfers.doubtOf(line, line.transfer) },
  );
}

function describe({ explanation, doubt, transfer, match, candidates }: Planned): string | undefined {
  if (explanation) return explanation.words;
  if (doubt) return "May be debit orders that are counted already. You are asked afterwards.";
  if (transfer) return `Not counted again: it is taken to be ${transfer.why}.`;
  if (match)
    return match.isSeen
      ? `Bears out the payment recorded on ${match.invoice.number}.`
      : `Pays ${match.invoice.number}.`;
  return candidates.length > 0 ? "May be about an invoice. You are asked afterwards." : undefined;
}

export function statementImporter(
  lists: MoneyList[],
  explainer: Explainer,
  lostCollectionPeriods: (context: Lifecycle) => Required<Period>[],
): Importer<StatementField, StatementRow> {
  return {
    kind: statementImport,
    defaultName: "Bank statement",

    // A web shop's payments must be in the books before their settlements can be known.
    async prepare(context, reviewed) {
      const firstMs = Math.min(spanOf(linesOf(context, reviewed)).firstMs, context.clock());
      await refreshBooks(context, lists, firstMs - IN_USE_WITHIN_MS, "fully");
    },

    judge(context, reviewed, answers) {
      const lines = linesOf(context, reviewed);
      const { firstMs, lastMs } = spanOf(lines);
      const booked =
        lines.length === 0
          ? []
          : [...movementsDuring(context, { fromMs: firstMs - IN_USE_WITHIN_MS, beforeMs: lastMs + SETTLES_WITHIN_MS })];
      const compare = (account?: BankAccountRow): ReturnType<typeof compareWithBooked> =>
        compareWithBooked(
          lines,
          booked.filter(({ line }) => line !== null && line.accountId === account?.id),
        );
      const sharesLinesWith = (account: BankAccountRow): boolean =>
        Object.values(compare(account)).some(({ size }) => size > 0);
      const whose = whoseStatement(context, reviewed.facts?.account_number, answers, sharesLinesWith);

      const { known, doubtful } = compare(whose.account);
      const ifSame = askIfSame([...doubtful], answers);
      const span = {
        first: sastDay(Math.min(firstMs, context.clock())),
        last: sastDay(Math.max(lastMs, 0)),
        isMainAccount: Boolean(whose.account?.sealed),
      };
      const namesakes = new Namesakes(booked, answers, lostCollectionPeriods(context));
      const planned = plan(
        context,
        lines.filter((line) => !known.has(line) && (!doubtful.has(line) || ifSame?.answer === "other")),
        lines.length === 0 ? [] : [...takenBackAfter(context, lastMs), ...booked],
        explainer.judge(context, span),
        namesakes,
      );
      const outcome = {
        added: planned.length,
        already_known: lines.length - planned.length,
        matched: planned.filter(({ match }) => match).length,
        suggested: planned.filter(({ candidates, doubt }) => doubt ?? candidates.length > 0).length,
      };
      const becomes = new Map(planned.map((each) => [each.index, describe(each)]));
      const rows = reviewed.rows.map((row, index) => ({
        ...row,
        becomes: becomes.has(index) ? becomes.get(index) : "Already in the books.",
      }));
      const ifUnread = askIfUnread(context, planned, answers);
      return {
        questions: [whose.question, ifSame, ifUnread, ...namesakes.questions].filter(
          (question) => question !== undefined,
        ),
        isUnprepared: ifUnread !== undefined && ifUnread.answer === undefined,
        problems: [],
        rows,
        left_out: [],
        other_rows: [],
        consequences: [],
        summary: counted(outcome.added, "new line"),
        digest: JSON.stringify([whose.account?.id, rows.map((row) => row.becomes)]),
        confirm(operator) {
          if (planned.length > bookingsLeft(context)) return tooMuchForOneDay(context);
          context.transact(() => {
            const until = [sastDay(lastMs), whose.account?.statementsUntil ?? ""].toSorted().at(-1);
            const { account_number: accountNumber, bank = whose.account?.bank } = reviewed.facts ?? {};
            const account_id = saveBankAccount(context, whose.account?.id, {
              accountNumber,
              bank,
              statementsUntil: until,
            });
            appendEntry(context, {
              type: "statement_imported",
              actor: operator.actor,
              account_id,
              count: outcome.added,
            });
            for (const line of planned) bookLine(context, operator, account_id, line);
            explainer.afterImport(context, span);
            countBookings(context, planned.length);
          });
          return outcome;
        },
      };
    },
  };
}

function bookLine(context: Lifecycle, { actor }: Caller, accountId: string, planned: Planned): void {
  const { atMs, amountCents, textDigest, balanceCents, transfer, doubt, match, candidates, isMarked } = planned;
  const row: MovementRow = {
    id: newId("line"),
    source: "bank",
    isReversal: false,
    type: typeOfLine(amountCents, { isTransfer: transfer !== undefined, isMatched: match !== undefined }),
    atMs,
    amountCents,
    party: "",
    payerAccount: null,
    partyId: match?.invoice.customerId ?? null,
    // Other people's accounts are in these, which the Ledger has never seen.
    reference: maskErrorText(planned.description, context.known),
    externalReference: null,
    paymentId: null,
    intentId: null,
    line: { accountId, textDigest, balanceCents, twinId: transfer?.twinId, isMarked, ...doubt },
  };
  storeMovement(context, row);
  planned.explanation?.apply(row);
  if (match) applyMatch(context, actor, row, { ...match, invoice: loadInvoice(context, match.invoice.id) });
  if (doubt ?? candidates.length > 0) suggest(context, row.id, candidates);
}
