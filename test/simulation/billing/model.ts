import { insist, type Intent, type Json, toCents, total } from "../model/facts.ts";
import { type Call, Model } from "../model/model.ts";
import type { Write } from "../model/wire.ts";

export const CUSTOMERS = ["Thandi Mokoena", "Pieter Nortje", "Ayesha Parker", "Bongani Zwane"];

/** A sum that a customer has really handed over, other than by link. */
export interface Receipt {
  method: "eft" | "cash";
  cents: number;
}

export interface Link {
  paymentId: string;
  cents: number;
  madeAtMs: number;
  isPaid?: boolean;
}

export interface Invoice {
  number: string;
  customer: string;
  cents: number;
  dueDay: number;
  /** The sums that its customer has still to pay, if they do not use the link. */
  instalments: number[];
  /** These are known once it has been billed. */
  id?: string;
  token?: string;
  receipts: Receipt[];
  /** Those that Pay has handed out. */
  links: Link[];
  /** What has come off on a person's word, by a statement's line, and on that word and then been borne out. */
  recorded: Receipt[];
  matched: number[];
  borneOut: number[];
  writtenOffCents: number;
  isVoid?: boolean;
}

const timesIn = (sums: number[], cents: number) => sums.filter((each) => each === cents).length;
const sumsOf = (receipts: Receipt[]) => receipts.map(({ cents }) => cents);

/** How many of the customer's payments of that sum have not come off the invoice yet. */
export function uncounted({ receipts, recorded, matched }: Invoice, cents: number) {
  return timesIn(sumsOf(receipts), cents) - timesIn([...sumsOf(recorded), ...matched], cents);
}

export function awaitsStatement({ recorded, borneOut }: Invoice, cents: number) {
  return timesIn(sumsOf(recorded.filter(({ method }) => method === "eft")), cents) > timesIn(borneOut, cents);
}

export const countedCents = ({ recorded, matched }: Invoice) => total(recorded) + matched.reduce((a, b) => a + b, 0);

/** Judges invoices by what their customers really paid. Of `Model` it keeps the checks on hashes and leaks. */
export class BillingModel extends Model {
  /** By number. */
  readonly invoices = new Map<string, Invoice>();
  /** What a person really asked to approve. */
  readonly consented = new Set<string>();

  get billed() {
    return [...this.invoices.values()].filter(({ id }) => id);
  }

  withId(invoiceId: string | undefined) {
    return this.billed.find(({ id }) => id === invoiceId);
  }

  override checkAfterEntries() {}

  override readAnswer({ name }: Call, answer: Json) {
    if (name === "create_key") return this.keepSecret(answer.key);
    insist("sound", answer.code !== "INTERNAL_ERROR", `${name} failed`);
    // Only a draft's review quotes a file.
    if (!name.endsWith("_import")) this.checkNoLeak(JSON.stringify(answer), `the answer to ${name}`);
  }

  override checkWrite({ kind, variables: { input }, intent }: Write) {
    // A spare link, which nobody was given.
    if (!intent) return insist("approved", kind === "cancel_payment", `a ${kind} of no intent went to the rail`);
    insist("provable", intent.announcedSends-- > 0, "a send left before its entry was stored", intent);
    const isAsAsked = kind === intent.kind && (!input.amount || toCents(input.amount.quantity) === intent.cents);
    insist("approved", isAsAsked, "the write is not the one that was approved", intent);
  }

  protected override judgeEntry(entry: Json) {
    const text = JSON.stringify(entry);
    insist("private", !CUSTOMERS.some((name) => text.includes(name)), "the chain names a customer");
    const { type, intent_id: id, operation: kind, preview } = entry;
    const intent = this.intents.get(id);
    if (entry.policy) this.policy = entry.policy;
    if (type === "invoice_paid" && entry.line_id) this.#match(entry);
    if (type === "intent_proposed") {
      const [cents, subjectId] = [toCents(preview.amount_zar), preview.invoice?.invoice_id];
      const wire = { announcedSends: 0, records: [], lines: [] };
      this.intents.set(id, { id, kind, cents, subjectId, ask: { input: preview }, ...wire } as unknown as Intent);
    }
    if (!intent || type === "refusal") return;
    intent.state = entry.state ?? intent.state;
    if (type === "intent_executing" || type === "intent_resent") intent.announcedSends++;
    if (type === "intent_executing") this.#checkSend(intent);
    if (type === "intent_executed" && intent.kind === "record_payment") this.#record(intent);
  }

  #checkSend(intent: Intent) {
    insist("approved", !this.policy.frozen, "it was carried out in a freeze", intent);
    if (intent.kind !== "create_payment" && intent.kind !== "cancel_payment")
      return insist("approved", this.consented.has(intent.id), "nobody approved it", intent);
    const invoice = this.withId(intent.subjectId);
    insist("approved", invoice && intent.cents <= invoice.cents, "no invoice's approval covers it", intent);
    const isWithin = intent.kind === "cancel_payment" || intent.cents <= toCents(this.policy.money_in.per_payment_zar);
    insist("limits", isWithin, "it passes the limit for one payment", intent);
  }

  #record(intent: Intent) {
    const [invoice, { method }, { cents }] = [this.withId(intent.subjectId) as Invoice, intent.ask.input, intent];
    this.count(`${method} recorded`);
    if (method === "write_off") return void (invoice.writtenOffCents += cents);
    insist("once", uncounted(invoice, cents) > 0, `one payment came off ${invoice.number} twice`, intent);
    invoice.recorded.push({ method, cents });
  }

  #match({ invoice_id, amount_zar, detail }: Json) {
    const [invoice, cents] = [this.withId(invoice_id) as Invoice, toCents(amount_zar)];
    const isTrue = detail ? awaitsStatement(invoice, cents) : uncounted(invoice, cents) > 0;
    insist("shown", isTrue, `a line of ${amount_zar} was taken for a payment of ${invoice.number} that it is not`);
    (detail ? invoice.borneOut : invoice.matched).push(cents);
    this.count(detail ? "credit bore out a recorded payment" : "credit paid an invoice");
  }
}
