import { hash } from "node:crypto";
import { LEAVE_OUT } from "../../files/answers.ts";
import { displayAmount, signedCents, toRands } from "../../values/money.ts";
import { describePayee, nameKey } from "../../vocabulary/payee.ts";
import { payDayFor } from "../pay-day.ts";
import { dayOfRow, type UploadDays } from "../row-day.ts";
import { ASKED, type Asker, type Doubt, type LineProblem, type Stop } from "../rules/decision.ts";
import { MOST_NAMESAKES } from "../rules/identify.ts";
import { type EarlierPayout, familyOf, type Known, type KnownPayee, payoutsNaming } from "../rules/known.ts";
import { gapMs, RECURS_AFTER_MS } from "../rules/periods.ts";
import { whatBecameOf } from "../rules/repeats.ts";
import { asSettled, settledKey } from "../settles.ts";
import type { Bill } from "./bill-import.ts";

// Whether each bill of a file is to be paid, to whom and when. Each is judged by itself, before any are put together.

export type NumberedBill = Bill & { row: number };

export interface Payable {
  is: "pay";
  bill: NumberedBill;
  payee: KnownPayee;
  /** The business day, if it is a later one. */
  payOn?: string;
  /** The payouts that have its number, which the owner says were for something else. */
  seenIds: string[];
}

export type Unpaid = Exclude<Stop, LineProblem> & { bill: NumberedBill };

export function judgeBills(bills: NumberedBill[], known: Known, asker: Asker, days: UploadDays): (Payable | Unpaid)[] {
  const firstRows = new Map<string, number>();
  const judge = (bill: NumberedBill): Stop | Omit<Payable, "bill"> => {
    const named = known.payeesNamed(nameKey(bill.supplier)).slice(-MOST_NAMESAKES);
    const payee = payeeOf(asker, bill, named);
    if ("is" in payee) return payee;
    const { pay_on, why } = bill.due_date === undefined ? {} : dayOfRow(bill.due_date, days);
    if (why) return { is: "left_out", why };

    const payOn = payDayFor(pay_on, days.today);
    const earlier = earlierFor(known, bill, [payee, ...named]);
    const key = `${payee.id} ${settledKey(asSettled(bill))}`;
    const stop =
      stopIfPaid(known, asker, { bill, payee, payOn }, earlier) ?? stopIfAbove(asker, bill, firstRows.get(key));
    if (stop) return stop;
    if (!firstRows.has(key)) firstRows.set(key, bill.row);
    return { is: "pay", payee, payOn, seenIds: earlier.map(({ intentId }) => intentId) };
  };
  return bills.map((bill) => ({ ...judge(bill), bill }) as Payable | Unpaid);
}

function about({ row, supplier, number, amount_zar }: NumberedBill): Doubt["row"] {
  return { row, name: supplier, line: { amount_zar, reference: number } };
}

/** A bills file has no bank details, so it adds nobody. */
function payeeOf(asker: Asker, bill: NumberedBill, named: KnownPayee[]): KnownPayee | Stop {
  const active = named.filter(({ status }) => status === "active");
  const [payee, another] = active;
  if (!payee) {
    const why = named.some(({ status }) => status === "disabled")
      ? "Its payee is disabled. Enable it under Payees, and upload the file again."
      : "No payee has this name. Add one under Payees, and upload the file again.";
    return { is: "left_out", why };
  }
  if (!another) return payee;
  const accounts = active.map((each) => [each.id, describePayee({ ...each, account_number: each.maskedAccount })]);
  const answer = asker.ask({
    id: `supplier.${hash("sha256", nameKey(bill.supplier)).slice(0, 12)}`,
    row: about(bill),
    text: "More than one payee has this name. Which is to be paid?",
    choices: { ...Object.fromEntries(accounts), [LEAVE_OUT]: "Leave out" },
  });
  if (answer === undefined) return ASKED;
  return active.find(({ id }) => id === answer) ?? { is: "left_out", why: "More than one payee has this name." };
}

/** To any account of that name, the latest first. */
function earlierFor(known: Known, bill: Bill, payees: KnownPayee[]): EarlierPayout[] {
  const accounts = new Set(payees.flatMap((each) => familyOf(known, each)).map((each) => each.accountDigest));
  return [...accounts]
    .flatMap((account) => payoutsNaming(known, account, asSettled(bill)))
    .filter(({ fate }) => fate !== "stranded")
    .toSorted((a, b) => b.atMs - a.atMs);
}

/** Undefined where a payout only listed it. */
function amountFor(bill: Bill, { settles, amountCents }: EarlierPayout): string | undefined {
  const same = settles?.find((each) => settledKey(each) === settledKey(asSettled(bill)));
  return same ? same.amount_zar : toRands(amountCents);
}

/** The books often lag behind the bank, so a bill that was paid is presumed to be that and no more. */
function stopIfPaid(
  { nowMs }: Known,
  asker: Asker,
  { bill, payee, payOn }: Pick<Payable, "bill" | "payee" | "payOn">,
  all: EarlierPayout[],
): Stop | undefined {
  const same = all.find((payout) => (amountFor(bill, payout) ?? bill.amount_zar) === bill.amount_zar);
  const earlier = same ?? all[0];
  if (!earlier) return undefined;
  if (signedCents(bill.amount_zar) < 0)
    return { is: "left_out", why: `It was taken off a payout that ${whatBecameOf(earlier)}.`, earlier };

  const fact = same
    ? `It ${whatBecameOf(same)}.`
    : `${displayAmount(amountFor(bill, earlier) ?? "0")} under this number ${whatBecameOf(earlier)}.`;
  const mayBeNext = payee.isRecurring && gapMs({ nowMs, payOn }, earlier) >= RECURS_AFTER_MS;
  const isPlain = same !== undefined && !mayBeNext;
  const answer =
    isPlain && same.fate !== "paid"
      ? LEAVE_OUT
      : asker.ask({
          id: `bill.${bill.row}`,
          row: about(bill),
          text: `${fact} Is this still to be paid?`,
          choices: { [LEAVE_OUT]: "No, leave it out", pay: "Yes, pay it too" },
          presumed: isPlain ? LEAVE_OUT : undefined,
        });
  return answer === undefined ? ASKED : answer === LEAVE_OUT ? { is: "left_out", why: fact, earlier } : undefined;
}

/** It may have been entered twice, or be numbered by the account. */
function stopIfAbove(asker: Asker, bill: NumberedBill, firstRow: number | undefined): Stop | undefined {
  if (firstRow === undefined) return undefined;
  const leftOut: Stop = { is: "left_out", why: `Row ${firstRow} has the same supplier and number.` };
  if (signedCents(bill.amount_zar) < 0) return leftOut;
  const answer = asker.ask({
    id: `number.${bill.row}`,
    row: about(bill),
    text: `${leftOut.why} Is this another bill?`,
    choices: { pay: "Yes, pay it too", [LEAVE_OUT]: "No, leave it out" },
  });
  return answer === undefined ? ASKED : answer === LEAVE_OUT ? leftOut : undefined;
}
