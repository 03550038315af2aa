import { createHmac } from "node:crypto";
import { expect } from "vitest";
import { departuresOf } from "./paystack-document.ts";
import { type Call, hex, now, StandIn, total } from "./stand-in.ts";

export const TRANSFER_FEE_CENTS = 345;
/** 2.9% and R1, with VAT. */
const feeOn = (cents: number) => Math.round((cents * 0.029 + 100) * 1.15);

const BANKS = [
  { code: "250655", supported_types: ["business", "personal"] },
  { code: "470010", supported_types: ["personal"] },
];
const ok = (data?: unknown, meta?: object) => Response.json({ status: true, message: "Done", data, meta });
const no = (message: string, status = 400, more = {}) => Response.json({ status: false, message, ...more }, { status });
const isCents = (amount: unknown) => Number.isInteger(amount) && Number(amount) >= 100;

/** It does not throw, which an adapter would take for a lost connection. */
function failTestFor(problems: string[]) {
  expect.soft(problems).toEqual([]);
}

/** Where Paystack's documentation is silent it gives the unsafe answer: an archived link can be paid, and paid again. */
export class PaystackStandIn extends StandIn {
  readonly name = "paystack";
  readonly hosts = ["api.paystack.co"];
  readonly secretKey = `sk_${this.environment === "SANDBOX" ? "test" : "live"}_${hex()}`;
  readonly variables = this.named({ SECRET_KEY: this.secretKey, CUSTOMER_EMAIL: "pay@shop.invalid" });
  readonly payoutVariables = this.named({ PAYOUTS: "on", VERIFY_ACCOUNTS: "on" });
  readonly requests: any[] = [];
  readonly transactions: any[] = [];
  readonly refunds: { id: number; transaction: any; cents: number; status: string; [more: string]: unknown }[] = [];
  readonly recipients: any[] = [];
  readonly transfers: any[] = [];
  readonly settlements: any[] = [];
  readonly validations: any[] = [];
  readonly reads: string[] = [];
  balanceCents = 100_000_000;
  asksForOtp = false;
  /** How long a new transfer stays out of the lookup by reference. */
  lookupLagMs = 0;
  mostPerPage = 100;
  /** Whether a link's transaction has the pay page's address in its metadata. */
  namesPayPage = true;
  verdict: object = { verified: true, accountHolderMatch: true, accountOpen: true, accountAcceptsCredits: true };

  protected override isPreliminary({ url }: Call) {
    return /^\/(?:customer|transferrecipient)$/.test(url.pathname);
  }

  protected answer(call: Call): Response {
    failTestFor(departuresOf(call));
    if (call.headers.get("authorization") !== `Bearer ${this.secretKey}`) return no("Invalid key", 401);
    if (call.method === "GET") this.reads.push(call.url.pathname);
    const [, route, id] = /^(\/[a-z]+(?:\/(?:verify|archive|validate))?)(?:\/([^/]+))?$/.exec(call.url.pathname) ?? [];
    const [query, body] = [call.url.searchParams, JSON.parse(call.body || "{}")];
    const request = this.requests.find((each) => each.request_code === id);
    const found = (record: object | undefined, what: string, status: number) =>
      record ? ok(record) : no(`${what} not found`, status);

    switch (`${call.method} ${route}${id ? "/id" : ""}`) {
      case "POST /customer":
        return body.email ? ok({ id: 1, customer_code: "CUS_shop", email: body.email }) : no("Email is required");
      case "POST /paymentrequest":
        return this.#request(body);
      case "GET /paymentrequest":
        return this.#page(
          query,
          this.requests.filter((each) => !each.archived),
        );
      case "GET /paymentrequest/id":
        return found(request && { ...request, transactions: this.#attemptsOn(request) }, "Payment request", 404);
      case "POST /paymentrequest/archive/id":
        return request ? (Object.assign(request, { archived: true }), ok()) : no("Payment request not found", 404);
      case "GET /transaction":
        return this.#page(query, this.transactions);
      case "GET /transaction/id":
        return found(
          this.transactions.find((each) => `${each.id}` === id),
          "Transaction",
          400,
        );
      case "GET /transaction/verify/id":
        return found(
          this.transactions.find((each) => each.reference === id),
          "Transaction reference",
          400,
        );
      case "POST /refund":
        return this.#refund(
          this.transactions.find((each) => `${each.id}` === body.transaction),
          body,
        );
      case "GET /refund": {
        const asked = this.refunds.filter((each) =>
          [null, `${each.transaction.id}`].includes(query.get("transaction")),
        );
        return this.#page(
          query,
          asked.map(({ cents, transaction, ...rest }) => ({ ...rest, amount: cents, transaction: transaction.id })),
        );
      }
      case "POST /transferrecipient":
        return this.#recipient(body);
      case "POST /transfer":
        return this.#transfer(body);
      case "GET /transfer":
        return this.#page(query, this.transfers);
      case "GET /transfer/id":
        return found(
          this.transfers.find((each) => each.transfer_code === id),
          "Transfer",
          404,
        );
      case "GET /transfer/verify/id": {
        const shown = this.transfers.filter((each) => Date.parse(each.createdAt) + this.lookupLagMs <= Date.now());
        return found(
          shown.find((each) => each.reference === id),
          "Transfer",
          404,
        );
      }
      case "GET /balance":
        return ok([
          { currency: "USD", balance: 1 },
          { currency: "ZAR", balance: this.balanceCents },
        ]);
      case "GET /bank":
        return ok(BANKS);
      case "POST /bank/validate":
        this.validations.push(body);
        return ok(this.verdict);
      case "GET /settlement":
        return this.#page(query, this.settlements);
      default:
        return no("No such route", 404);
    }
  }

  /** The newest first. A filter goes by the day, and `from` leaves out its own. */
  #page(query: URLSearchParams, records: any[]) {
    const [from, to] = [query.get("from")?.slice(0, 10) ?? "", query.get("to")?.slice(0, 10) ?? "9"];
    const rows = records.filter(({ createdAt }) => createdAt.slice(0, 10) > from && createdAt.slice(0, 10) <= to);
    const perPage = Math.min(this.mostPerPage, Number(query.get("perPage") ?? query.get("per_page") ?? 50));
    const page = Number(query.get("page") ?? 1);
    const meta = { total: rows.length, perPage, page, pageCount: Math.ceil(rows.length / perPage) };
    return ok(rows.toReversed().slice((page - 1) * perPage, page * perPage), meta);
  }

  #tell(event: string, data: object) {
    const body = JSON.stringify({ event, data });
    const signature = createHmac("sha512", this.secretKey).update(body).digest("hex");
    this.outbox.push(() => ({ headers: { "x-paystack-signature": signature }, body }));
  }

  #request({ customer, amount, currency = "NGN", description, metadata, send_notification }: any) {
    failTestFor(send_notification === false ? [] : ["The customer was sent an email"]);
    if (customer !== "CUS_shop" || !isCents(amount)) return no("Invalid customer or amount");
    const ids = { id: this.requests.length + 1, request_code: `PRQ_${hex().slice(0, 15)}` };
    const request = {
      ...ids,
      amount,
      currency,
      description,
      metadata,
      status: "pending",
      paid: false,
      createdAt: now(),
    };
    this.requests.push(request);
    return ok(request);
  }

  readonly #requestOf = new Map<object, object>();

  #attemptsOn(request: any) {
    return this.transactions
      .filter((each) => this.#requestOf.get(each) === request)
      .map(({ reference, status }) => ({ reference, status, payment_request: request.id }));
  }

  /** A transaction that no link of Randgate's led to, such as a web shop's. */
  addTransaction(amount: number, more: object = {}) {
    const transaction = {
      id: this.transactions.length + 1,
      status: "success",
      reference: `T${hex().slice(0, 15)}`,
      amount,
      requested_amount: amount,
      currency: "ZAR",
      fees: feeOn(amount),
      paid_at: now(),
      createdAt: now(),
      metadata: "",
      customer: { first_name: "Sipho", last_name: "Dlamini", email: "payer@home.invalid" },
      ...more,
    };
    this.transactions.push(transaction);
    return transaction;
  }

  pay(paymentId: string, more: { status?: string; [field: string]: unknown } = {}) {
    const request = this.requests.find((each) => each.request_code === paymentId);
    const metadata = this.namesPayPage ? { referrer: `https://paystack.shop/pay/${paymentId}` } : 0;
    const transaction = this.addTransaction(request.amount, { metadata, ...more });
    this.#requestOf.set(transaction, request);
    if (transaction.status !== "success") return;
    Object.assign(request, { status: "success", paid: true, paid_at: now() });
    this.#tell("paymentrequest.success", request);
    this.#tell("charge.success", transaction);
  }

  /** It takes no key, so each delivery is a refund. */
  #refund(transaction: any, { amount = transaction?.amount, currency = "ZAR", merchant_note = "A refund" }: any) {
    if (!/^(?:success|revers)/.test(transaction?.status)) return no("Transaction not found");
    const taken = total(this.refunds.filter((each) => each.transaction === transaction && each.status !== "failed"));
    if (!(Number.isInteger(amount) && amount > 0 && taken + amount <= transaction.amount) || currency !== "ZAR")
      return no("Refund amount cannot be greater than the unrefunded amount");
    const refund = {
      id: this.refunds.length + 1,
      transaction,
      status: "pending",
      currency,
      merchant_note,
      createdAt: now(),
    };
    this.refunds.push({ ...refund, cents: amount, refunded_at: null });
    transaction.status = "reversal-pending";
    return ok({ ...refund, amount });
  }

  refundElsewhere(paymentId: string, cents: number) {
    const isOfIt = (each: any) =>
      [`TXN_${each.id}`, (this.#requestOf.get(each) as any)?.request_code].includes(paymentId);
    this.#refund(this.transactions.find(isOfIt), { amount: cents });
  }

  finishRefunds(outcome: "succeeded" | "failed" | "needs-attention" = "succeeded") {
    for (const refund of this.refunds.filter((each) => each.status === "pending")) {
      const status = outcome === "succeeded" ? "processed" : outcome;
      Object.assign(refund, { status, refunded_at: status === "processed" ? now() : null });
      if (outcome !== "needs-attention") refund.transaction.status = outcome === "failed" ? "success" : "reversed";
      const { reference, customer } = refund.transaction;
      this.#tell(`refund.${status}`, { status, transaction_reference: reference, amount: `${refund.cents}`, customer });
    }
  }

  #recipient({ type, name, account_number, bank_code, currency }: any) {
    if (type !== "basa" || currency !== "ZAR" || !/^\d{6}$/.test(bank_code)) return no("Bank is invalid");
    const known = this.recipients.find(({ details }) => details.account_number === account_number);
    if (known) return ok(known);
    const ids = { id: this.recipients.length + 1, recipient_code: `RCP_${hex().slice(0, 15)}` };
    this.recipients.push({ ...ids, name, details: { account_number, bank_code } });
    return ok(this.recipients.at(-1));
  }

  #transfer({ source, amount, currency = "NGN", recipient: code, reason, reference }: any) {
    const recipient = this.recipients.find((each) => each.recipient_code === code);
    if (source !== "balance" || !recipient || !isCents(amount) || !/^[a-z\d_-]{16,50}$/.test(reference))
      return no("Invalid transfer", 400, { type: "validation_error" });
    if (this.transfers.some((each) => each.reference === reference))
      return no("Please provide a unique reference", 400, { code: "duplicate_transfer_reference" });
    if (amount + TRANSFER_FEE_CENTS > this.balanceCents) return no("Your balance is not enough to fulfil this request");

    if (!this.asksForOtp) this.balanceCents -= amount + TRANSFER_FEE_CENTS;
    const status = this.asksForOtp ? "otp" : "pending";
    const times = { createdAt: now(), updatedAt: now(), transferred_at: null };
    const transfer = {
      transfer_code: `TRF_${hex().slice(0, 15)}`,
      amount,
      currency,
      reason,
      reference,
      status,
      ...times,
    };
    this.transfers.push({ ...transfer, recipient, fee_charged: TRANSFER_FEE_CENTS });
    return ok({ ...transfer, recipient: recipient.id });
  }

  /** Moves on every transfer that has one status. The fee is never given back. */
  moveTransfers(from: string, status: "success" | "failed" | "reversed" | "abandoned") {
    for (const transfer of this.transfers.filter((each) => each.status === from)) {
      Object.assign(transfer, { status, updatedAt: now() });
      if (status === "failed" || status === "reversed") this.balanceCents += transfer.amount;
      if (status !== "abandoned") this.#tell(`transfer.${status}`, transfer);
    }
  }

  settle(effective_amount: number, status = "success") {
    const dates = { settlement_date: `${now().slice(0, 10)}T00:00:00.000Z`, createdAt: now() };
    this.settlements.push({ id: this.settlements.length + 1, status, currency: "ZAR", effective_amount, ...dates });
  }

  held() {
    return { payments: this.requests.map((each) => each.amount), refunds: this.refunds.map((each) => each.cents) };
  }
}
