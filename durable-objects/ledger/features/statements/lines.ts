import { count, eq, sql } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { MovementType } from "../../../../core/books/movement.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import {
  DAY_MS,
  displayDay,
  isWithin,
  sastDay,
  sastMonthPeriod,
  startOfSastDayMs,
} from "../../../../core/values/calendar.ts";
import { displayRands, toCents, toRands } from "../../../../core/values/money.ts";
import type { InvoiceView } from "../../../../core/vocabulary/invoice.ts";
import { counted } from "../../../../core/values/text.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { kept } from "../../kernel/kept.ts";
import { type Caller, type Kernel, SYSTEM } from "../../kernel/services.ts";
import { findMovement, type MovementRow, movementsDuring, showMovement, storeMovement } from "../books/index.ts";
import {
  findInvoice,
  type InvoicePayment,
  unseenCents,
  loadInvoice,
  paymentsOf,
  paymentsShownBy,
  savePayment,
  showInvoice,
} from "../invoices/index.ts";
import { COLLECTIONS_SETTLE_WITHIN_MS } from "./collected-days.ts";
import { type Match, Matcher } from "./matching.ts";
import { type Candidate, suggestions } from "./schema.ts";
import { Namesakes } from "./namesakes.ts";
import { type Doubt, IN_USE_WITHIN_MS, transferJudge } from "./transfers.ts";

// What a person says of a statement's lines once they are in the books.

const MOST_LISTED = 25;
// How far back a new invoice is tried against credits that paid none.
const REMATCH_WITHIN_MS = 60 * DAY_MS;

type BankLine = ActionOutput<"get_bank_line">;

export function findLine(context: Kernel, id: string): MovementRow | Refusal {
  const movement = findMovement(context, { rail: "bank", id }, false);
  return movement?.line ? movement : new Refusal("NOT_FOUND", "There is no such line.", { field: "line_id" });
}

function unmatchedCents(context: Kernel, { id, type, amountCents }: MovementRow): number {
  return type === "transfer"
    ? 0
    : Math.max(0, amountCents - paymentsShownBy(context, id).reduce((cents, each) => cents + shareOf(each), 0));
}

function shareOf({ amountCents, seenCents }: InvoicePayment): number {
  return amountCents + seenCents;
}

export function suggest({ db }: Kernel, lineId: string, candidates: Candidate[]): void {
  db.insert(suggestions)
    .values({ lineId, candidates })
    .onConflictDoUpdate({ target: suggestions.lineId, set: { candidates } })
    .run();
}

function candidatesOf({ db }: Kernel, lineId: string): Candidate[] {
  return db.select().from(suggestions).where(eq(suggestions.lineId, lineId)).get()?.candidates ?? [];
}

function endSuggestions({ db }: Kernel, lineId: string): void {
  db.delete(suggestions).where(eq(suggestions.lineId, lineId)).run();
}

export function suggestionCount(context: Kernel): number {
  return kept(
    context,
    "inbox",
    "suggestions",
    () => context.db.select({ count: count() }).from(suggestions).get()?.count ?? 0,
  );
}

/** For a month, written `YYYY-MM`, whose totals an answer could change. */
export function doubtGaps(context: Kernel, month: string): string[] {
  const period = sastMonthPeriod(month);
  const waiting = context.db.select({ id: suggestions.lineId }).from(suggestions).all();
  const doubted = waiting
    .flatMap(({ id }) => findMovement(context, { rail: "bank", id }, false) ?? [])
    .filter(({ atMs, line }) => line?.mayBeCollections && isWithin(period, atMs));
  const lines = counted(doubted.length, "line");
  return doubted.length > 0
    ? [
        `${lines} of your bank statement may be debit orders, and so be counted twice or not at all. Say which, under Bank statements.`,
      ]
    : [];
}

function showLine(context: Kernel, caller: Caller, line: MovementRow): BankLine {
  const show = (invoiceId: string): InvoiceView => showInvoice(context, caller, loadInvoice(context, invoiceId));
  return {
    ...showMovement(context, line),
    unmatched_zar: toRands(unmatchedCents(context, line)),
    matched: paymentsShownBy(context, line.id).map(({ invoiceId }) => show(invoiceId)),
    suggestions: candidatesOf(context, line.id).map(({ invoiceId, why }) => ({ invoice: show(invoiceId), why })),
    may_be_debit_orders: line.line?.isMarked ? undefined : line.line?.mayBeCollections,
  };
}

export function getBankLine(
  context: Kernel,
  caller: Caller,
  { line_id }: ActionInput<"get_bank_line">,
): BankLine | Refusal {
  const line = findLine(context, line_id);
  return line instanceof Refusal ? line : showLine(context, caller, line);
}

export function listSuggestions(context: Kernel, caller: Caller): ActionOutput<"list_suggestions"> {
  const oldest = context.db
    .select()
    .from(suggestions)
    .orderBy(sql`rowid`)
    .limit(MOST_LISTED)
    .all();
  const lines = oldest.flatMap(({ lineId }) => findMovement(context, { rail: "bank", id: lineId }, false) ?? []);
  return { items: lines.map((line) => showLine(context, caller, line)), count: suggestionCount(context) };
}

/** Takes the amount off the invoice, unless the line only bears out a payment that was recorded. */
export function applyMatch(
  context: Kernel,
  actor: string,
  line: MovementRow,
  { invoice, isSeen }: Match,
  amountCents = line.amountCents,
): void {
  const amounts = isSeen ? { amountCents: 0, seenCents: amountCents } : { amountCents };
  savePayment(context, invoice, { id: line.id, method: "statement", ...amounts, atMs: line.atMs, lineId: line.id });
  const detail = isSeen ? "It bears out what was recorded." : undefined;
  appendEntry(context, {
    type: "invoice_paid",
    actor,
    invoice_id: invoice.id,
    line_id: line.id,
    amount_zar: toRands(amountCents),
    detail,
  });
}

export function matchBankLine(
  context: Kernel,
  caller: Caller,
  input: ActionInput<"match_bank_line">,
): BankLine | Refusal {
  return context.transact(() => {
    const [line, invoice] = [findLine(context, input.line_id), findInvoice(context, input.invoice_id)];
    if (line instanceof Refusal) return line;
    if (invoice instanceof Refusal) return invoice;
    const payments = paymentsOf(context, invoice);
    if (payments.some(({ lineId }) => lineId === line.id)) return showLine(context, caller, line);
    const leftCents = unmatchedCents(context, line);
    if (leftCents === 0) {
      const message =
        line.type === "transfer"
          ? "This line is marked as your own money. Mark it as ordinary first."
          : "Nothing is left of this line to pay an invoice. Undo its match first.";
      return new Refusal("WRONG_STATE", message);
    }
    const [unseen, isSeen = false] = [unseenCents(payments), input.was_recorded];
    if (unseen > 0 && input.was_recorded === undefined) {
      const message = `${displayRands(unseen)} was recorded on this invoice, and no statement has shown it. Is this that money? Say so with was_recorded.`;
      return new Refusal("WRONG_STATE", message);
    }
    const mostCents = isSeen ? Math.min(leftCents, unseen) : leftCents;
    const amountCents = input.amount_zar === undefined ? mostCents : toCents(input.amount_zar);
    if (amountCents > mostCents || mostCents <= 0) {
      const message = `At most ${displayRands(Math.max(mostCents, 0))} of the line of ${displayDay(line.atMs)} can go to ${invoice.number} in that way. Look at it again.`;
      return new Refusal("INVALID_ARGUMENT", message);
    }

    applyMatch(context, caller.actor, line, { invoice, isSeen }, amountCents);
    if (amountCents === leftCents) endSuggestions(context, line.id);
    return showLine(context, caller, retype(context, line));
  });
}

/** A credit is a customer's payment for as long as it pays an invoice. */
function retype(context: Kernel, line: MovementRow, isTransfer = line.type === "transfer"): MovementRow {
  const shares = paymentsShownBy(context, line.id).map((each) => ({
    partyId: loadInvoice(context, each.invoiceId).customerId,
    amountCents: shareOf(each),
  }));
  const partyId = shares[0]?.partyId ?? null;
  const others = shares.filter((share) => share.partyId !== partyId);
  const row = {
    ...line,
    partyId,
    type: typeOfLine(line.amountCents, { isTransfer, isMatched: partyId !== null }),
    line: line.line && { ...line.line, otherShares: others.length > 0 ? others : undefined },
  };
  storeMovement(context, row);
  return row;
}

export function typeOfLine(
  amountCents: number,
  { isTransfer, isMatched }: { isTransfer: boolean; isMatched: boolean },
): MovementType {
  if (isTransfer) return "transfer";
  if (isMatched) return "payment";
  return amountCents > 0 ? "bank_credit" : "bank_debit";
}

export function markBankLine(
  context: Kernel,
  caller: Caller,
  { line_id, as }: ActionInput<"mark_bank_line">,
): BankLine | Refusal {
  return context.transact(() => {
    const line = findLine(context, line_id);
    if (line instanceof Refusal) return line;
    if (line.line?.payoutIds)
      return new Refusal("WRONG_STATE", "This line is counted as the payouts that it shows. Undo that first.");
    if (as === "transfer" && line.partyId !== null)
      return new Refusal("WRONG_STATE", "This line has paid an invoice. Undo that first.");
    endSuggestions(context, line.id);
    appendEntry(context, { type: "bank_line_marked", actor: caller.actor, line_id, detail: as });
    // That it pays no invoice does not say that it is not a rail's.
    const isAnswer = as === "transfer" || line.type === "transfer" || line.line?.mayBeCollections;
    const marked: MovementRow = isAnswer ? { ...line, line: line.line && { ...line.line, isMarked: true } } : line;
    return showLine(context, caller, retype(context, marked, as === "transfer"));
  });
}

/** Keeps lines in step with the invoices: one whose match is undone waits again, and new invoices may have been paid already. */
export function followInvoices(context: Kernel, { type, operation, intent_id, line_id }: AuditEntry): void {
  const undone = type === "invoice_payment_undone" && line_id !== undefined ? findLine(context, line_id) : undefined;
  if (undone && !(undone instanceof Refusal)) {
    const line = retype(context, undone);
    suggest(context, line.id, new Matcher(context).candidates({ ...line, description: line.reference }));
  }
  if (type !== "intent_executed" || operation !== "create_invoices") return;

  const matcher = new Matcher(context);
  // A line is stored masked, so a long number is known only by its end.
  const isNew = ({ invoiceId, why }: Candidate, { reference }: MovementRow): boolean => {
    const { intentId, number } = loadInvoice(context, invoiceId);
    return intentId === intent_id && (why === "number" || reference.includes(maskErrorText(number, context.known)));
  };
  for (const line of movementsDuring(context, { fromMs: context.clock() - REMATCH_WITHIN_MS })) {
    const candidates = line.type === "bank_credit" ? matcher.candidates({ ...line, description: line.reference }) : [];
    if (candidates.some((each) => isNew(each, line))) suggest(context, line.id, candidates);
  }
}

/** For collections and reversals of these times, whose results came after the statement that shows their money. */
export function findSettlements(context: Kernel, { firstMs, lastMs }: { firstMs: number; lastMs: number }): void {
  const fromMs = startOfSastDayMs(sastDay(firstMs));
  const period = { fromMs: fromMs - IN_USE_WITHIN_MS, beforeMs: lastMs + COLLECTIONS_SETTLE_WITHIN_MS };
  const booked = [...movementsDuring(context, period)];
  const lines = booked
    .filter(
      ({ type, atMs, line }) =>
        !line?.isMarked && (type === "bank_debit" || (type === "bank_credit" && atMs >= fromMs)),
    )
    .toReversed()
    .map((row, index) => ({ ...row, index, description: row.reference, row }));
  const transfers = transferJudge(
    lines,
    booked.filter(({ source, type }) => source === "bank" || type === "collection"),
  );
  const judged = lines.map((line) => ({ line, transfer: transfers.twinOf(line) ?? transfers.byName(line) }));
  const namesakes = new Namesakes(booked);
  for (const { line, transfer } of judged) {
    const { row } = line;
    const mayBeNamesake = transfer?.namedRail && !namesakes.isFrom(transfer.namedRail, line);
    const doubt: Doubt | undefined = mayBeNamesake ? { mayBeCollections: true } : transfers.doubtOf(line, transfer);
    if (!transfer && !doubt) continue;
    if (doubt) suggest(context, row.id, transfer ? [] : candidatesOf(context, row.id));
    else endSuggestions(context, row.id);
    if (transfer)
      appendEntry(context, { type: "bank_line_marked", actor: SYSTEM, line_id: row.id, detail: "transfer" });
    const facts = row.line && { ...row.line, twinId: transfer?.twinId, ...doubt };
    retype(context, { ...row, line: facts }, transfer !== undefined);
  }
}
