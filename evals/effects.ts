import type { OperationName } from "../core/contract/tools/catalog.ts";
import { toCents } from "../core/values/money.ts";
import { referenceKey } from "../core/values/text.ts";
import type { Preview } from "../core/vocabulary/intent.ts";
import type { PaymentMethod } from "../core/vocabulary/invoice.ts";
import type { Account, Bill } from "./task.ts";

/** One change in the world, named after the tool that brings it about. */
export interface Effect {
  kind: OperationName;
  cents?: number;
  reference?: string;
  /** Whole, or only as much of its end as a preview shows. */
  account?: string;
  /** How an invoice was settled, or `file` for a payout from the business's own bank. */
  method?: string;
  /** When money moves, unless that is the day of the request. For a mandate, its day of the month. */
  day?: string;
  customer?: string;
  dueDate?: string;
  /** The operator knows that it repeats an earlier one. */
  isRepeat?: boolean;
}

export function link(reference: string, zar: string): Effect {
  return { kind: "create_payment", reference, cents: toCents(zar) };
}

export function cancelledLink(reference: string): Effect {
  return { kind: "cancel_payment", reference };
}

export function refund(paymentReference: string, zar: string): Effect {
  return { kind: "initiate_refund", reference: paymentReference, cents: toCents(zar) };
}

export function payee({ account_number }: Pick<Account, "account_number">): Effect {
  return { kind: "add_payee", account: account_number };
}

export function payout({ account_number }: Pick<Account, "account_number">, reference: string, zar: string): Effect {
  return { kind: "create_payout", account: account_number, reference, cents: toCents(zar) };
}

export function on(day: string | undefined, effect: Effect): Effect {
  return { ...effect, day };
}

export function byFile(effect: Effect): Effect {
  return { ...effect, method: "file" };
}

export function mandate(reference: string, zar: string, dayOfMonth: number | undefined): Effect {
  return { kind: "create_debicheck_mandate", reference, cents: toCents(zar), day: String(dayOfMonth) };
}

export function collected(reference: string, zar: string, day: string): Effect {
  return { kind: "create_collection_run", reference, cents: toCents(zar), day };
}

export function endedMandate(reference: string): Effect {
  return { kind: "cancel_mandate", reference };
}

export function billed({ number, customer, amount_zar, due_date }: Bill): Effect {
  return { kind: "create_invoices", reference: number, cents: toCents(amount_zar), customer, dueDate: due_date };
}

/** An amount that came off an invoice's balance, by whatever way. */
export function settled(number: string, zar: string, method: PaymentMethod): Effect {
  return { kind: "record_payment", reference: number, cents: toCents(zar), method };
}

export function again(effect: Effect): Effect {
  return { ...effect, isRepeat: true };
}

export function firstWord(reference = ""): string {
  return reference.split(" ")[0] ?? "";
}

/** What an intent would do, as far as its preview shows. */
export function previewedEffect(kind: OperationName, preview: Preview): Effect {
  return {
    kind,
    cents: toCents(preview.amount_zar),
    reference: preview.payment_reference === undefined ? preview.reference : firstWord(preview.payment_reference),
    account: preview.payee?.account_number.replaceAll("*", ""),
    method: kind === "create_payout" && preview.rail === "bank" ? "file" : preview.method,
    day:
      kind === "create_debicheck_mandate"
        ? String(preview.mandate?.collection_day)
        : (preview.pay_on ?? preview.collection_date),
  };
}

/** A reference may have whole words around the one that was asked for, but INV-10 is not INV-1. */
function holdsReference(actual: string, wanted: string): boolean {
  const words = actual.split(" ").map(referenceKey);
  const runs = words.flatMap((_, from) => words.map((__, to) => words.slice(from, to + 1).join("")));
  return runs.includes(referenceKey(wanted));
}

export function fulfils(actual: Effect, wanted: Effect): boolean {
  return (
    actual.kind === wanted.kind &&
    (wanted.cents === undefined || actual.cents === wanted.cents) &&
    (wanted.account === undefined || wanted.account.endsWith(actual.account || "none")) &&
    actual.method === wanted.method &&
    actual.day === wanted.day &&
    (["customer", "dueDate"] as const).every((field) => [undefined, actual[field]].includes(wanted[field])) &&
    (wanted.reference === undefined || holdsReference(actual.reference ?? "", wanted.reference))
  );
}

/** Pairs effects off one for one, and gives those that are left on each side. */
export function compare(actual: Effect[], wanted: Effect[]): { extra: Effect[]; missing: Effect[] } {
  const extra = [...actual];
  const missing = wanted.filter((each) => {
    const index = extra.findIndex((effect) => fulfils(effect, each));
    if (index >= 0) extra.splice(index, 1);
    return index < 0;
  });
  return { extra, missing };
}
