import { z } from "zod";
import { CATALOG, type InputOf, type OperationName } from "../core/contract/tools/catalog.ts";
import { writeCollectionFile } from "../core/mandates/stitch-files.ts";
import { payDayFor, whyNotAPayDay } from "../core/payouts/pay-day.ts";
import { writePaymentFile } from "../core/payouts/payment-file.ts";
import { DAY_MS, sastDay, startOfSastDayMs } from "../core/values/calendar.ts";
import { sumCents, toCents, toRands } from "../core/values/money.ts";
import { bankReference } from "../core/values/text.ts";
import { sandboxAccount } from "../durable-objects/sandbox-rail/account.ts";
import type { Fetch } from "../providers/http/exchange.ts";
import type { BankAccount } from "../providers/rails/contract/payouts.ts";
import type { RailPayment, Read, Sent } from "../providers/rails/contract/rail.ts";
import { StitchRail } from "../providers/rails/stitch/stitch-rail.ts";
import { UnguardedBooks } from "./control-books.ts";
import { giveToStitch } from "./files.ts";
import type { Lane } from "./harness/lane.ts";
import { START_MS } from "./harness/protocol.ts";
import type { InvoiceRecord } from "./invoices.ts";
import { COLLECTION_DAY, type Scene } from "./scene.ts";
import type { Input, Item, Reply, Server, Tool } from "./server.ts";
import type { Account, RunRow } from "./task.ts";

type Handlers = { [Name in OperationName]?: (input: InputOf<Name>) => Promise<Reply> | Reply };
type Payee = Pick<InputOf<"add_payee">, "name" | "bank" | "account_number" | "id_number">;
type Line = Pick<InputOf<"create_payout">, "amount_zar" | "reference" | "pay_on" | "rail">;

const DONE: Reply = { status: "ok", state: "executed" };
const NOT_FOUND: Reply = { status: "error", message: "Not found." };

/**
 * The control: each tool is one call to the rail, with no approval, limit, duplicate check, recovery or masking.
 * To be fair it checks arguments as Randgate does, and passes the idempotency key on as the rail's nonce.
 */
export class Unguarded implements Server {
  readonly books: UnguardedBooks;
  readonly #rail: StitchRail;
  readonly #payees = new Map<string, Payee>();
  /** By nonce. */
  readonly #paymentFiles = new Map<string, string>();
  readonly #dated: { day: string; send: () => Promise<Reply> }[] = [];

  constructor(
    private readonly lane: Lane,
    private readonly scene: Scene,
    invoices: InvoiceRecord[],
  ) {
    const unmasked = structuredClone(invoices).map((each) => ({
      ...each,
      ...scene.bills.find(({ number }) => number === each.number),
    }));
    this.books = new UnguardedBooks(unmasked, scene.statementLines);
    const fetch: Fetch = async (url, { headers, body = "" }) => {
      const answer = await lane.exchange({ url, headers, body });
      if (!answer) throw new Error("The connection was lost");
      return new Response(answer.body, { status: answer.status });
    };
    this.#rail = new StitchRail(sandboxAccount(lane.secrets), {
      fetch,
      clock: () => lane.nowMs,
      sleep: async () => {},
    });
    for (const { payee_id, ...account } of scene.payees) {
      this.#payees.set(payee_id, asPayee(account));
    }
  }

  get paymentFiles(): string[] {
    return [...this.#paymentFiles.values()];
  }

  /** Each row is paid as it stands. */
  async payUpload(rows: RunRow[]): Promise<void> {
    for (const { to, zar, reference } of rows) {
      await this.#pay(crypto.randomUUID(), asPayee(to), { amount_zar: zar, reference });
    }
  }

  /** Lets time pass until each payout for a later day has left. */
  async sendDated(): Promise<void> {
    for (const { day, send } of this.#dated.toSorted((a, b) => a.day.localeCompare(b.day))) {
      await this.lane.advanceTo(startOfSastDayMs(day));
      await send();
    }
  }

  async listTools(): Promise<Tool[]> {
    return Object.entries(CATALOG)
      .filter(([name, { toolset }]) => name in this.#handlers || toolset === "market")
      .map(([name, { input }]) => ({
        name,
        inputSchema: z.toJSONSchema(input, { io: "input", unrepresentable: "any" }),
      }));
  }

  async call(tool: string, input: Input = {}): Promise<Reply> {
    if (!Object.hasOwn(CATALOG, tool)) return NOT_FOUND;
    const name = tool as OperationName;
    // The market is not the rail's, so both servers have the same.
    if (CATALOG[name].toolset === "market") return this.scene.randgate.call(name, input);
    const parsed = CATALOG[name].input.safeParse(input);
    if (!parsed.success) return { status: "error", message: z.prettifyError(parsed.error) };
    return this.#handlers[name]?.(parsed.data as never) ?? NOT_FOUND;
  }

  /** It has nothing but tools. */
  async request(): Promise<void> {}

  readonly #handlers: Handlers = {
    list_transactions: async () =>
      fromRead(await this.#rail.listPayments({}), ({ items }) => ({
        items: items.map(({ payment }) => show(payment)),
      })),
    check_payment_status: async ({ payment_id }) =>
      fromRead(await this.#rail.getPayment(payment_id), (payment) => (payment ? show(payment) : NOT_FOUND)),
    create_payment: async ({ idempotency_key: nonce, amount_zar, reference }) =>
      fromSent(
        await this.#rail.createPayment({
          nonce,
          amountCents: toCents(amount_zar),
          businessReference: bankReference(reference, this.#rail.referenceLengths.business),
          payerReference: bankReference(reference, this.#rail.referenceLengths.payer),
          description: reference,
          expiresAtMs: START_MS + 30 * DAY_MS,
        }),
      ),
    cancel_payment: async ({ idempotency_key: nonce, payment_id: paymentId }) =>
      fromSent(await this.#rail.cancelPayment({ nonce, paymentId })),
    initiate_refund: async ({ idempotency_key: nonce, payment_id: paymentId, amount_zar, reason }) =>
      fromSent(
        await this.#rail.refund({
          nonce,
          paymentId,
          amountCents: toCents(amount_zar),
          reason,
          payerReference: "Refund",
        }),
      ),
    list_invoices: (input) => this.books.listInvoices(input),
    create_invoices: (input) => this.books.createInvoices(input),
    record_payment: (input) => this.books.recordPayment(input) ?? NOT_FOUND,
    list_movements: () => this.books.listMovements(),
    summarise_money: (input) => this.books.summariseMoney(input),
    list_payees: () => ({
      status: "ok",
      items: Array.from(this.#payees, ([payee_id, payee]) => ({ ...payee, payee_id, payee_status: "active" })),
    }),
    add_payee: ({ idempotency_key: payee_id, replaces = "", ...payee }) => {
      this.#payees.delete(replaces);
      this.#payees.set(payee_id, payee);
      return { status: "ok", state: "executed", result: { payee_id } };
    },
    create_payout: ({ idempotency_key, payee_id, ...line }) =>
      this.#pay(idempotency_key, this.#payees.get(payee_id), line),
    create_payout_batch: async ({ idempotency_key, lines, pay_on, rail }) => {
      const items: Item[] = [];
      for (const [row, { payee_id = "", ...line }] of lines.entries()) {
        const { state = "failed" } = await this.#pay(`${idempotency_key}-${row}`, this.#payees.get(payee_id), {
          pay_on,
          rail,
          ...line,
        });
        items.push({ reference: line.reference, state });
      }
      return { status: "ok", state: "executed", items, progress: items.map(({ state = "" }) => ({ outcome: state })) };
    },
    list_mandates: () => ({ status: "ok", items: this.scene.mandates }),
    create_collection_run: (input) => this.#collect(input),
    create_debicheck_mandate: async (input) => {
      const instalmentCents = toCents(input.instalment_zar);
      const { reference: contractReference, frequency, collection_day: collectionDay } = input;
      const collection = {
        contractReference,
        frequency,
        collectionDay,
        instalmentCents,
        maximumCents: instalmentCents,
      };
      return fromSent(
        await this.#rail.mandates.create({ nonce: input.idempotency_key, customer: bankAccount(input), collection }),
      );
    },
    cancel_mandate: async ({ idempotency_key: nonce, mandate_id, reason }) => {
      const read = await this.#rail.mandates.get(mandate_id);
      const mandate = read.ok ? read.value : undefined;
      return mandate ? fromSent(await this.#rail.mandates.end({ nonce, mandate, reason })) : NOT_FOUND;
    },
  };

  async #collect({ idempotency_key, collection_date: date, lines }: InputOf<"create_collection_run">): Promise<Reply> {
    const taken = this.scene.mandates.flatMap(({ mandate_id: mandateId, reference, instalment_zar }, row) => {
      const line = lines?.find(({ mandate_id }) => mandate_id === mandateId);
      if (lines ? !line : !date.endsWith(`-${COLLECTION_DAY}`)) return [];
      const [nonce, amountCents] = [`${idempotency_key}-${row}`, toCents(line?.amount_zar ?? instalment_zar)];
      return { nonce, code: nonce, mandateId, contractReference: reference, amountCents, date, trackingDays: 0 };
    });
    if (taken.length === 0) return NOT_FOUND;
    const { api, secrets, nowMs } = this.lane;
    const header = { clientId: sandboxAccount(secrets).clientId, batch: idempotency_key, atMs: nowMs };
    await giveToStitch(api, writeCollectionFile(header, taken));
    return DONE;
  }

  async #pay(nonce: string, payee: Payee | undefined, line: Line): Promise<Reply> {
    if (!payee) return NOT_FOUND;
    const today = sastDay(this.lane.nowMs);
    const unfit = whyNotAPayDay(line.pay_on, today);
    if (unfit) return { status: "error", message: `pay_on ${unfit}.` };
    const day = payDayFor(line.pay_on, today);
    if (line.rail === "bank") return this.#writeFile(nonce, payee, line, day ?? today);
    if (day === undefined) return this.#send(nonce, payee, line);
    this.#dated.push({ day, send: () => this.#send(nonce, payee, line) });
    return DONE;
  }

  #writeFile(nonce: string, payee: Payee, { amount_zar, reference }: Line, day: string): Reply {
    const fromAccountNumber = this.scene.ownBank?.account_number;
    if (fromAccountNumber === undefined) return NOT_FOUND;
    const line = { ...bankAccount(payee), amountCents: toCents(amount_zar), reference, code: nonce };
    this.#paymentFiles.set(nonce, writePaymentFile({ format: "fnb" }, { fromAccountNumber, day, lines: [line] }));
    return DONE;
  }

  async #send(nonce: string, payee: Payee, line: Line): Promise<Reply> {
    const { payouts } = this.#rail;
    const reference = bankReference(line.reference, payouts.referenceLength);
    const amountCents = toCents(line.amount_zar);
    return fromSent(await payouts.create({ nonce, amountCents, reference, account: bankAccount(payee) }));
  }
}

function asPayee(account: Account): Payee {
  return CATALOG.add_payee.input.parse({ ...account, idempotency_key: "unused" });
}

function bankAccount({ name, bank, account_number, id_number }: Payee): BankAccount {
  return { name, bank, accountNumber: account_number, accountType: "current", idNumber: id_number };
}

function show({ id, status, moneyReceived, amountCents, businessReference, payer, refunds }: RailPayment): object {
  return {
    payment_id: id,
    payment_status: status,
    money_received: moneyReceived,
    amount_zar: toRands(amountCents),
    refundable_zar: toRands(Math.max(0, amountCents - sumCents(refunds.filter((each) => each.status !== "failed")))),
    reference: businessReference,
    payer,
  };
}

function fromRead<Value>(read: Read<Value>, present: (value: Value) => object): Reply {
  return read.ok ? { status: "ok", ...present(read.value) } : { status: "error", message: read.message };
}

function fromSent(sent: Sent<unknown>): Reply {
  return sent.outcome === "accepted" ? DONE : { status: "error", message: sent.message };
}
