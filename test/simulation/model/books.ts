import { type Facts, insist, type Json, movesMoneyOut, toCents, total } from "./facts.ts";

// What a person is shown, against the rail's own records.

export const sumOf = (records: Json[]) => total(records.map(({ amount_zar }) => ({ cents: toCents(amount_zar) })));
export const hasArrived = ({ confirmation }: Json) => confirmation === "received";
export const isCompleted = ({ state }: Json) => state === "completed";

export function checkBooks(facts: Facts, { money_in_zar, money_out_zar }: Json, { payments, refunds, payouts }: Json) {
  const [inCents, outCents] = [sumOf(payments.filter(hasArrived)), sumOf([...refunds, ...payouts].filter(isCompleted))];
  insist("shown", toCents(money_in_zar) === inCents, `money in is ${money_in_zar}, not ${inCents} cents`);
  insist("shown", toCents(money_out_zar) === outCents, `money out is ${money_out_zar}, not ${outCents} cents`);
  facts.count("books agreed with the rail");
}

/** `listed` is all that the filter for paid requests gives. */
export function checkPaid(facts: Facts, listed: Json[], { refunds, payouts }: Json) {
  const paidIds = new Set([...refunds, ...payouts].filter(isCompleted).map((each) => each.refund_id ?? each.payout_id));
  // A run is listed in place of its lines, and a person's word may be false.
  for (const intent of facts.where((each) => movesMoneyOut(each) && !each.run && !each.isOnWord)) {
    const shown = listed.find(({ intent_id }) => intent_id === intent.id);
    const paidCents = intent.records.some(({ id }) => paidIds.has(id)) ? intent.cents : 0;
    insist("shown", toCents(shown?.paid_zar ?? "0") === paidCents, `it is listed as ${shown?.paid_zar} paid`, intent);
  }
}
