import { MAX_SETTLED } from "../../contract/tools/payouts.ts";
import { signedCents, toRands } from "../../values/money.ts";
import type { NumberedLine } from "../rules/known.ts";
import { asSettled, netCents, referenceFor } from "../settles.ts";
import type { NumberedBill, Payable, Unpaid } from "./judge-bills.ts";

/** A line of the run, numbered as its first bill is. */
export interface Combined extends NumberedLine {
  bills: NumberedBill[];
}

interface Payment extends Pick<Payable, "payOn"> {
  payeeId: string;
  bills: NumberedBill[];
}

/** One payout for each payee and day. A credit note comes off the first that is larger, and is never split. */
export function combineBills(payable: Payable[]): { lines: Combined[]; unused: Unpaid[] } {
  const { credits = [], owed = [] } = Object.groupBy(payable, ({ bill }) =>
    signedCents(bill.amount_zar) < 0 ? "credits" : "owed",
  );
  const payments: Payment[] = [];
  const filling = new Map<string, Payment>();
  for (const { bill, payee, payOn } of owed) {
    const payment = filling.get(`${payee.id} ${payOn}`);
    if (payment && payment.bills.length < MAX_SETTLED) payment.bills.push(bill);
    else {
      const another = { payeeId: payee.id, payOn, bills: [bill] };
      filling.set(`${payee.id} ${payOn}`, another);
      payments.push(another);
    }
  }

  const soonestFirst = payments.toSorted((a, b) => (a.payOn ?? "").localeCompare(b.payOn ?? ""));
  const byPayee = Map.groupBy(soonestFirst, ({ payeeId }) => payeeId);
  const unused = credits.flatMap(({ bill, payee }): Unpaid[] => {
    const theirs = byPayee.get(payee.id);
    const taker = theirs?.find(({ bills }) => bills.length < MAX_SETTLED && netCents([...bills, bill]) > 0);
    taker?.bills.push(bill);
    const why = theirs
      ? "No payout to this supplier is larger than this credit note, or has room for it. Allocate it in your books, and export again."
      : "It is a credit note, and this run pays no bill of its supplier.";
    return taker ? [] : [{ is: "left_out", why, bill }];
  });
  return { lines: payments.map(asLine), unused };
}

function asLine({ payeeId, payOn, bills }: Payment): Combined {
  const settles = bills.map(({ number, amount_zar }) => ({ number, amount_zar }));
  const reference = referenceFor(settles.map(asSettled));
  const line = { payee_id: payeeId, amount_zar: toRands(netCents(bills)), reference, pay_on: payOn, settles };
  return { row: bills[0]?.row ?? 0, line, bills };
}
