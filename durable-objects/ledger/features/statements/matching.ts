import { mentionsIn } from "../../../../core/statements/mentions.ts";
import { DAY_MS, sastDay } from "../../../../core/values/calendar.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import type { Kernel } from "../../kernel/services.ts";
import {
  customerOf,
  type Invoice,
  type InvoicePayment,
  isRecorded,
  latestInvoices,
  paymentsOf,
  unseenCents,
  unsquaredInvoices,
} from "../invoices/index.ts";
import type { Line } from "./new-lines.ts";
import type { Candidate } from "./schema.ts";

// Which invoice a credit pays. Its words are an outsider's, so they never count without its amount.

type Services = Pick<Kernel, "environment" | "clock" | "db" | "cache" | "keyring" | "schedule" | "known">;

const MOST_CANDIDATES = 3;
const MOST_SETTLED_TRIED = 2000;
const MOST_OF_A_CUSTOMER = 20;
// An EFT can show some days after a person was told of it.
const SHOWS_WITHIN_MS = 5 * DAY_MS;

type Credit = Pick<Line, "atMs" | "amountCents" | "description">;

export interface Match {
  invoice: Invoice;
  /** It only bears out what had been recorded. */
  isSeen: boolean;
}

/** The latest that a statement would show it. */
function shownByMs({ method, atMs }: InvoicePayment): number {
  return method === "earlier" ? atMs : atMs + SHOWS_WITHIN_MS;
}

/** Judges credits in turn, each against the balances that those before it leave. Do not keep it across a wait. */
export class Matcher {
  readonly #open: Invoice[];
  readonly #byKey: Map<string, Invoice>;
  readonly #byCustomer: Map<string, Invoice[]>;
  readonly #byBalance: Map<number, Invoice[]>;
  /** The credit of this file that pays each invoice. */
  readonly #taken = new Map<string, Credit>();
  readonly #seenCents = new Map<string, number>();

  constructor(private readonly context: Services) {
    this.#open = unsquaredInvoices(context)
      .filter(({ balanceCents }) => balanceCents > 0)
      .toReversed();
    // One that is no longer open may have been marked as paid by hand, or be paid a second time.
    this.#byKey = new Map(
      [...this.#open, ...latestInvoices(context, MOST_SETTLED_TRIED)].map((invoice) => [invoice.numberKey, invoice]),
    );
    this.#byCustomer = Map.groupBy(this.#open, (invoice) => nameKey(customerOf(context, invoice)));
    this.#byBalance = Map.groupBy(this.#open, ({ balanceCents }) => balanceCents);
  }

  #named({ description }: Credit): Invoice[] {
    const named = mentionsIn(description).flatMap((key) => this.#byKey.get(key) ?? []);
    // "INV-7" does not also name invoice 7.
    return named.filter(
      (invoice) => !named.some((other) => other !== invoice && other.numberKey.includes(invoice.numberKey)),
    );
  }

  #onlyNamed(credit: Credit): Invoice | undefined {
    const [invoice, another] = this.#named(credit);
    return another ? undefined : invoice;
  }

  /** What was recorded on it, and has yet to be seen, that this credit is early enough to be. */
  #unseen(invoice: Invoice, credit: Credit): { cents: number; payments: InvoicePayment[] } {
    const all = paymentsOf(this.context, invoice);
    const payments = all.filter((each) => isRecorded(each) && credit.atMs <= shownByMs(each));
    return { payments, cents: Math.min(sumCents(payments), unseenCents(all) - (this.#seenCents.get(invoice.id) ?? 0)) };
  }

  /** Only where it names one invoice, and is exactly `one` payment that was recorded on it, or `all` of them. */
  bearsOut(credit: Credit, which: "one" | "all"): Match | undefined {
    const invoice = this.#onlyNamed(credit);
    if (!invoice) return undefined;
    const { cents, payments } = this.#unseen(invoice, credit);
    const isOne =
      credit.amountCents <= cents &&
      payments.some(({ method, amountCents }) => method !== "cash" && amountCents === credit.amountCents);
    // Cash that was recorded may never be banked, and this may then be the rest.
    const isAll = credit.amountCents === cents && credit.amountCents !== invoice.balanceCents;
    if (!(which === "one" ? isOne : isAll)) return undefined;
    this.#seenCents.set(invoice.id, (this.#seenCents.get(invoice.id) ?? 0) + credit.amountCents);
    return { invoice, isSeen: true };
  }

  /** Only where it names one invoice, is exactly its balance, and cannot be money that has come off already. */
  pays(credit: Credit): Match | undefined {
    const invoice = this.#onlyNamed(credit);
    if (!invoice || this.#taken.has(invoice.id) || credit.amountCents !== invoice.balanceCents) return undefined;
    const { cents, payments } = this.#unseen(invoice, credit);
    const mayBeRecorded = credit.amountCents <= cents && payments.some(({ method }) => method !== "eft");
    if (mayBeRecorded || sastDay(credit.atMs) <= (invoice.owedAsAt ?? "")) return undefined;
    this.#taken.set(invoice.id, credit);
    return { invoice, isSeen: false };
  }

  /** A debit that may be a payment of an invoice coming back. */
  reversals(debit: Credit): Candidate[] {
    const undoes = (amountCents: number, atMs: number): boolean =>
      amountCents === -debit.amountCents && sastDay(atMs) <= sastDay(debit.atMs);
    const wasPaid = (invoice: Invoice): boolean => {
      const credit = this.#taken.get(invoice.id);
      if (credit && undoes(credit.amountCents, credit.atMs)) return true;
      return paymentsOf(this.context, invoice).some((each) => undoes(each.amountCents + each.seenCents, each.atMs));
    };
    return this.#named(debit)
      .filter(wasPaid)
      .slice(0, MOST_CANDIDATES)
      .map(({ id }) => ({ invoiceId: id, why: "reversal" }));
  }

  /** The likeliest first. */
  candidates(credit: Credit): Candidate[] {
    const isFree = ({ id }: Invoice): boolean => !this.#taken.has(id);
    const ofCustomer = mentionsIn(credit.description)
      .flatMap((key) => this.#byCustomer.get(key)?.slice(0, MOST_OF_A_CUSTOMER) ?? [])
      .filter(isFree);
    const isExact = ({ balanceCents }: Invoice): boolean => balanceCents === credit.amountCents;
    const ofAmount = this.#byBalance.get(credit.amountCents) ?? [];
    const ways: [Candidate["why"], Invoice[]][] = [
      ["number", this.#named(credit)],
      ["customer", [...ofCustomer.filter(isExact), ...ofCustomer]],
      ["amount", ofAmount.length <= MOST_CANDIDATES ? ofAmount.filter(isFree) : []],
    ];
    const found = ways.flatMap(([why, invoices]) => invoices.map(({ id }) => ({ invoiceId: id, why })));
    return found
      .filter((each, index) => found.findIndex(({ invoiceId }) => invoiceId === each.invoiceId) === index)
      .slice(0, MOST_CANDIDATES);
  }
}
