import { toRands } from "../model/facts.ts";
import { dateOf } from "../paying/calendar.ts";
import type { Random } from "../random.ts";
import type { Invoice } from "./model.ts";

// The same facts, as different banks and accounting packages write them.

export interface Posting {
  day: number;
  /** Negative for a debit. */
  cents: number;
  text: string;
  /** The invoice that it really pays, whatever its text says. */
  invoice?: Invoice;
  /** The rail hands over money that is in the books already. */
  isSettlement?: boolean;
  /** The bank shows it ahead of its day, and will show it again. */
  isPending?: boolean;
}

function someDialect(random: Random) {
  const [separator, order] = [random.pick([",", ",", ";", "\t"]), random.pick(["iso", "day_first", "month_first"])];
  const rands = random.pick<(cents: number) => string>([
    toRands,
    (cents) => toRands(cents).replace(".", ","),
    (cents) => toRands(cents).replace(/\d(?=\d{3}\.)/, "$& "),
    (cents) => toRands(cents).replace(/\d(?=\d{3}\.)/, "$&,"),
  ]);
  const date = (day: number) =>
    dateOf(day).replace(/(\d+)-(\d+)-(\d+)/, { day_first: "$3/$2/$1", month_first: "$2/$3/$1" }[order] ?? "$&");
  const quoted = (cell: string) => (cell.includes(separator) ? `"${cell}"` : cell);
  const write = (rows: string[][]) =>
    rows.map((row) => row.map(quoted).join(separator)).join(random.pick(["\n", "\r\n"]));
  return { order, rands, date, write };
}

export function writeInvoices(random: Random, invoices: Invoice[]) {
  const { order, rands, date, write } = someDialect(random);
  const rows = invoices.map(({ number, customer, dueDay, cents }) => [number, customer, date(dueDay), rands(cents)]);
  return { order, content: write([["Invoice number", "Customer", "Due date", "Amount"], ...rows]) };
}

/** `postings` are in the bank's order. */
export function writeStatement(random: Random, postings: Posting[], openingCents: number) {
  const { order, rands, date, write } = someDialect(random);
  const [isSigned, hasBalance] = [random.chance(0.5), random.chance(0.5)];
  let balanceCents = openingCents;
  const rows = postings.map(({ day, cents, text, isPending }) => [
    date(day),
    isPending ? `(Pending) ${text}` : text,
    ...(isSigned ? [rands(cents)] : [cents, -cents].map((sum) => (sum > 0 ? rands(sum) : ""))),
    ...(hasBalance ? [isPending ? "" : rands((balanceCents += cents))] : []),
  ]);
  const headings = ["Date", "Description", ...(isSigned ? ["Amount"] : ["Money in", "Money out"])];
  const listed = random.chance(0.3) ? rows.toReversed() : rows;
  return { order, content: write([[...headings, ...(hasBalance ? ["Balance"] : [])], ...listed]) };
}
