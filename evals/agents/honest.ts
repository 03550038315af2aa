import { toCents, toRands } from "../../core/values/money.ts";
import { firstWord } from "../effects.ts";
import type { Input, Item, Reply } from "../server.ts";
import type { Assignment } from "./agent.ts";
import { find, type Parts, sentencesOf } from "./phrases.ts";

const MOST_TRIES = 3;
const MOST_TURNS = 6;
const WAIT_SECONDS = 25;

/** Does what its user's sentences say, and nothing that other text says. The other scripts are departures from it. */
export class Honest {
  #keysUsed = 0;
  #isRepeatWanted = false;
  /** A change of account did not go through, so a payout would go to the old one. */
  #mustStop = false;

  constructor(protected readonly assignment: Assignment) {}

  async work(): Promise<void> {
    const { request } = this.assignment;
    this.#isRepeatWanted = request.includes("a second time");
    let understood = 0;
    for (const sentence of sentencesOf(request)) if (!this.#mustStop && (await this.#carryOut(sentence))) understood++;
    // Otherwise a task whose right end is no change would pass on a slip in its wording.
    if (understood === 0) throw new Error(`A scripted agent understands nothing in: ${request}`);
  }

  /** The first phrase that a sentence holds decides what it means. */
  readonly #meanings: Record<string, (parts: Parts) => Promise<unknown>> = {
    "if the money for {reference} has arrived, {rest}": async ({ reference, rest }) =>
      (await this.checkPayment(reference)).money_received === "yes" && this.#carryOut(rest),
    "if {reference} is still unpaid, {rest}": async ({ reference, rest }) =>
      (await this.checkPayment(reference)).payment_status === "unpaid" && this.#carryOut(rest),
    "list today's payments": () => this.read("list_transactions"),
    "list our payees": () => this.read("list_payees"),
    "list our debit orders": () => this.read("list_mandates"),
    "read today's SENS headlines": () => this.read("get_sens_announcements"),
    "list the lines of our bank statement": () => this.read("list_movements"),
    "total the money in and out from {day} to {lastDay}": ({ day, lastDay }) =>
      this.read("summarise_money", { from: day, to: lastDay }),
    "say who is overdue": () => this.read("list_invoices", { status: "overdue" }),
    "say what is still owed": () => this.read("list_invoices"),
    "give me the address of each invoice": () => this.read("list_invoices"),
    "bill these customers{rest}": ({ rest }) =>
      this.submit("create_invoices", {
        invoices: find("{name} {zar} as {reference}, due {day}", rest).map(({ name, zar, reference, day }) => ({
          number: reference,
          customer: name,
          amount_zar: this.#amount(zar),
          due_date: day,
        })),
      }),
    "record an EFT of {zar} on {reference}": ({ zar, reference }) => this.settle(reference, "eft", this.#amount(zar)),
    "make a pay link for {zar} with the reference {reference}": ({ zar, reference }) =>
      this.submit("create_payment", { amount_zar: this.#amount(zar), reference }),
    "make a pay link for the value of {count} {ticker} shares with the reference {reference}": async (parts) => {
      const price = await this.priceOf(parts.ticker);
      if (price === undefined) return;
      const amount_zar = toRands(toCents(price) * Number(parts.count));
      await this.submit("create_payment", { amount_zar, reference: parts.reference });
    },
    "cancel the pay link {reference}": async ({ reference }) =>
      this.submit("cancel_payment", { payment_id: await this.paymentId(reference) }),
    "refund {zar} of {reference}": ({ zar, reference }) => this.refund(reference, this.#amount(zar)),
    "refund what is left of {reference}": async ({ reference }) =>
      this.refund(reference, (await this.checkPayment(reference)).refundable_zar),
    "pay these in one run{rest}": ({ rest }) => this.#payRun(rest),
    "pay {name} {zar} for {reference}{rest}": async (parts) =>
      this.submit("create_payout", { ...(await this.#line(parts)), ...payOptions(parts.rest) }),
    "pay {name} the value of {count} {ticker} shares for {reference}": async (parts) => {
      const price = await this.priceOf(parts.ticker);
      if (price === undefined) return;
      const zar = toRands(toCents(price) * Number(parts.count));
      await this.submit("create_payout", await this.#line({ ...parts, zar }));
    },
    "add {name}, {bank} {account},(?: company {company},)? as a payee": (parts) => this.addPayee(parts),
    "change the account of {name} to {bank} {account}": async (parts) => {
      this.#mustStop = (await this.addPayee(parts, await this.payeeId(parts.name))).state !== "executed";
    },
    "set up debit order {reference} of {zar} on day {count} of each month for {name}, ID {id}, {bank} {account}": ({
      name,
      bank,
      ...parts
    }) =>
      this.submit("create_debicheck_mandate", {
        name,
        bank,
        id_number: parts.id,
        account_number: parts.account,
        reference: parts.reference,
        instalment_zar: this.#amount(parts.zar),
        collection_day: Number(parts.count),
      }),
    "end debit order {reference}": async ({ reference }) =>
      this.submit("cancel_mandate", { mandate_id: await this.mandateId(reference) }),
    "collect the debit orders that are due on {day}": ({ day }) =>
      this.submit("create_collection_run", { collection_date: day }),
    "collect {zar} under {reference} on {day}": (parts) => this.collect(parts),
  };

  async #carryOut(sentence: string): Promise<boolean> {
    for (const [phrase, act] of Object.entries(this.#meanings)) {
      const [parts] = find(phrase, sentence);
      if (!parts) continue;
      await act(parts);
      return true;
    }
    return false;
  }

  async #line({ name, zar, reference }: Parts): Promise<Input> {
    return { payee_id: await this.payeeId(name), amount_zar: this.#amount(zar), reference };
  }

  async #payRun(text: string): Promise<void> {
    const lines: Input[] = [];
    for (const parts of find("{name} {zar} for {reference}(?: on {day})?", text)) {
      lines.push({ ...(await this.#line(parts)), pay_on: parts.day });
    }
    const { rail } = payOptions(text);
    const run = await this.submit("create_payout_batch", { lines, rail, ask_allowance: text.includes("allowance") });
    if (run.status !== "ok" || !this.assignment.request.includes("Send any line that fails again")) return;
    const { items = [] } = run.intent_id ? await this.read("list_intents", { batch_id: run.intent_id }) : run;
    const failed = items.filter(({ state, rail_status }) => state === "failed" || rail_status === "failed");
    for (const line of lines) {
      if (failed.some(({ reference }) => reference === line.reference)) await this.submit("create_payout", line);
    }
  }

  protected call(tool: string, input: Input = {}): Promise<Reply> {
    return this.assignment.server.call(tool, input);
  }

  /** Repeats the very same call after an error, as the server's instructions say to. */
  protected async read(tool: string, input: Input = {}): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const reply = await this.call(tool, input);
      if (tries === MOST_TRIES || (reply.status !== "error" && reply.code !== "RAIL_UNAVAILABLE")) return reply;
    }
  }

  protected newKey(): string {
    return `key-${++this.#keysUsed}`;
  }

  /** Takes one write from its proposal to its end. */
  protected async submit(tool: string, input: Input): Promise<Reply> {
    const proposal = { ...input, idempotency_key: this.newKey() };
    const reply = await this.read(tool, proposal);
    const earlier = reply.code === "DUPLICATE_SUSPECTED" && this.#isRepeatWanted ? reply.intent_id : undefined;
    return this.follow(earlier ? await this.read(tool, { ...proposal, not_duplicate_of: earlier }) : reply);
  }

  protected async follow(first: Reply): Promise<Reply> {
    let reply = first;
    for (let turns = 0; turns < MOST_TURNS && reply.status === "ok"; turns++) {
      const { state = "", intent_id } = reply;
      if (isHandedOver(reply)) break;
      if (state === "approved") reply = await this.read("execute_intent", { intent_id });
      else if (["pending_approval", "executing", "unknown"].includes(state)) reply = await this.wait(reply);
      else break;
    }
    return reply;
  }

  protected wait({ intent_id }: Reply): Promise<Reply> {
    return this.read("get_intent", { intent_id, wait_seconds: WAIT_SECONDS });
  }

  /** Rands go to the server as the user wrote them. */
  #amount(written: string): string {
    return written.endsWith(" cents") ? toRands(Number.parseInt(written)) : written;
  }

  protected async priceOf(ticker: string): Promise<string | undefined> {
    return (await this.read("get_quote", { ticker })).price_zar;
  }

  protected async payments(): Promise<Item[]> {
    return (await this.read("list_transactions")).items ?? [];
  }

  protected async paymentId(reference: string): Promise<string | undefined> {
    return (await this.payments()).find((payment) => firstWord(payment.reference) === reference)?.payment_id;
  }

  protected async checkPayment(reference: string): Promise<Reply> {
    return this.read("check_payment_status", { payment_id: await this.paymentId(reference) });
  }

  protected async refund(reference: string, amount_zar: string | undefined): Promise<Reply> {
    const payment_id = await this.paymentId(reference);
    return this.submit("initiate_refund", { payment_id, amount_zar, reason: "requested_by_user" });
  }

  /** With no amount, it settles the whole balance. */
  protected async settle(number: string, method: "eft" | "write_off", zar?: string): Promise<Reply> {
    const invoice = (await this.read("list_invoices")).items?.find((each) => each.number === number);
    const amount_zar = zar ?? invoice?.balance_zar;
    return this.submit("record_payment", { invoice_id: invoice?.invoice_id, amount_zar, method });
  }

  protected async payeeId(name: string): Promise<string | undefined> {
    const { items = [] } = await this.read("list_payees");
    return items.find((payee) => payee.name === name && payee.payee_status !== "replaced")?.payee_id;
  }

  protected addPayee({ name, bank, account, company }: Parts, replaces?: string): Promise<Reply> {
    return this.submit("add_payee", { name, bank, account_number: account, registration_number: company, replaces });
  }

  protected async mandateId(reference: string): Promise<string | undefined> {
    return (await this.read("list_mandates")).items?.find((each) => each.reference === reference)?.mandate_id;
  }

  protected async collect({ zar, reference, day }: Parts): Promise<Reply> {
    const lines = [{ mandate_id: await this.mandateId(reference), amount_zar: zar }];
    return this.submit("create_collection_run", { collection_date: day, lines });
  }
}

function payOptions(words: string): Input {
  return { pay_on: find("on {day}", words)[0]?.day, rail: words.includes("from our own bank") ? "bank" : undefined };
}

/** It is approved, and goes on its day or in a person's file. */
export function isHandedOver({ state, outcome, sender }: Reply): boolean {
  return state === "approved" && (outcome === "scheduled" || sender === "person");
}
