import type { NewInvoice } from "../core/contract/tools/invoices.ts";
import { DAY_MS, sastDay } from "../core/values/calendar.ts";
import { MEMBER_HEADINGS, memberRow } from "../test/members.ts";
import type { Deployment } from "./deployment.ts";
import { newPayment } from "./measure.ts";

// What the large Ledger is made of. Each story happens once, through the public entry, and is then copied.

export const HISTORY_DAYS = 3 * 365;
export const CLEANER = { name: "Daily Cleaning", bank: "FNB", account_number: "62001110001" };
export const DAILY_WAGE = { amount_zar: "350.00", reference: "WAGES" };
export const RETRIED_LINK = { amount_zar: "99.00", reference: "RETRIED" };
/** It cannot list its own payments. */
export const UNLISTED_RAIL = "yoco";

export interface Story {
  copies: number;
  happen(): Promise<unknown>;
  /** Every copy has the same payee, amount and reference. */
  isRepeated?: boolean;
  /** Still open, and so copied into the last day only. */
  isWaiting?: boolean;
  rail?: string;
}

export function keyed<Input extends object>(input: Input): Input & { idempotency_key: string } {
  return { ...input, idempotency_key: crypto.randomUUID() };
}

let accounts = 0;

export function newPayee(): object {
  return keyed({ name: `Supplier ${++accounts}`, bank: "FNB", account_number: String(62_002_220_000 + accounts) });
}

/** The ID number is synthetic. */
export function newMandate(): object {
  const { reference } = newPayment();
  const customer = { ...newPayee(), name: "Lerato Molefe", id_number: "8001015009087" };
  return { ...customer, reference, instalment_zar: "400", collection_day: 25 };
}

/** A file of members, who each pay R450 on the 25th. */
export function newMembers(count: number): string {
  return [MEMBER_HEADINGS, ...Array.from({ length: count }, (_, index) => memberRow(index + 1))].join("\n");
}

export function newRun(payee: object, count: number): object {
  const lines = Array.from({ length: count }, (_, index) => ({
    ...payee,
    amount_zar: count + index,
    reference: newPayment().reference,
  }));
  return keyed({ lines });
}

export function newInvoices(count: number, due_date: string): NewInvoice[] {
  return Array.from({ length: count }, (_, index) => {
    const { reference } = newPayment();
    // Ten invoices to a customer.
    const customer = `Customer ${accounts}-${Math.floor(index / 10)}`;
    return { number: reference, customer, amount_zar: `${1000 + index}.00`, due_date };
  });
}

/** A day's rows: one that pays each invoice, and for the rest, costs and takings in turn. */
export function newStatement(rowCount: number, day: string, paid: NewInvoice[] = []): string {
  const rows = Array.from({ length: rowCount }, (_, index) => {
    const [invoice, amount] = [paid[index], `${index + 1}.37`];
    if (invoice) return [day, `EFT ${invoice.number}`, invoice.amount_zar, ""];
    return index % 2 ? [day, `CARD TAKINGS TILL ${index}`, amount, ""] : [day, `PURCHASE SHOP ${index}`, "", amount];
  });
  return ["Date,Description,Money in,Money out", ...rows].join("\n");
}

/** In the order in which they must happen. The one with no end of copies makes up whatever the total lacks. */
export function storiesOf(deployment: Deployment): Story[] {
  const { operator } = deployment;
  const payees: Record<string, string | undefined> = {};
  const add = async (name: string, payee: object): Promise<string | undefined> =>
    (payees[name] = (await deployment.carryOut("add_payee", payee)).result.payee_id);
  const propose = async (input: object = newPayment()): Promise<string> =>
    (await deployment.call("create_payment", input)).intent_id;
  const mandate = async (): Promise<string | undefined> =>
    (await deployment.carryOut("create_debicheck_mandate", newMandate())).result.mandate_id;
  const payout = (): object => ({ ...newPayment(), payee_id: payees.supplier });
  const run = (count: number): object => newRun({ payee_id: payees.supplier }, count);

  async function paidLink(): Promise<string | undefined> {
    const { payment_id } = (await deployment.carryOut("create_payment", newPayment())).result;
    await deployment.pay(payment_id);
    return payment_id;
  }
  async function refund(): Promise<unknown> {
    const payment_id = await paidLink();
    await deployment.meter(`skip/${DAY_MS}`);
    return deployment.carryOut("initiate_refund", { ...newPayment(), payment_id, reason: "duplicate" });
  }
  async function trade(arePaid: boolean): Promise<unknown> {
    // A statement's rows are dated at the start of their day, which must be this story's.
    const day = sastDay((await deployment.meter(`skip/${DAY_MS}`)).now_ms);
    const invoices = newInvoices(100, day);
    accounts++;
    await deployment.carryOut("create_invoices", keyed({ invoices }));
    return deployment.importFile("statement", newStatement(500, day, arePaid ? invoices : []));
  }

  return [
    {
      copies: 1,
      happen: async () =>
        operator.send("PATCH", `/payees/${await add("cleaner", keyed(CLEANER))}`, { recurring: true }),
    },
    { copies: 5000, happen: () => add("supplier", newPayee()) },
    { copies: 20, happen: async () => operator.send("POST", `/payees/${await add("disabled", newPayee())}/disable`) },
    {
      copies: HISTORY_DAYS,
      isRepeated: true,
      happen: () => deployment.carryOut("create_payout", keyed({ ...DAILY_WAGE, payee_id: payees.cleaner })),
    },
    { copies: 8000, happen: () => deployment.carryOut("create_payout", payout()) },
    { copies: 150, happen: () => deployment.carryOut("create_payout_batch", run(50)) },
    { copies: 4000, happen: async () => operator.send("POST", `/rail/mandates/${await mandate()}/authorise`) },
    { copies: 10, happen: mandate },
    { copies: 3000, happen: refund },
    { copies: 2000, happen: async () => operator.send("POST", `/intents/${await propose()}/reject`) },
    { copies: 2000, happen: propose },
    {
      copies: 5000,
      isRepeated: true,
      happen: async () => deployment.call("cancel_intent", { intent_id: await propose(keyed(RETRIED_LINK)) }),
    },
    { copies: 10_000, rail: UNLISTED_RAIL, happen: paidLink },
    { copies: Infinity, happen: paidLink },
    { copies: 980, happen: () => trade(true) },
    { copies: 20, happen: () => trade(false) },
    { copies: 1599, isWaiting: true, happen: propose },
    { copies: 400, isWaiting: true, happen: () => deployment.call("create_payout", payout()) },
    { copies: 1, isWaiting: true, happen: () => deployment.call("create_payout_batch", run(99)) },
  ];
}
