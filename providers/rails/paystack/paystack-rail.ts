import * as z from "zod";
import type { Check } from "../../../core/deployment/deployment.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, type Period } from "../../../core/values/calendar.ts";
import type { Connection } from "../../http/exchange.ts";
import type {
  Capabilities,
  OwnLink,
  PaymentLink,
  PaymentPage,
  PaymentRequest,
  Rail,
  RailPayment,
  RailRefund,
  RailWrite,
  Read,
  RefundRequest,
  Sent,
  SettlementPage,
  WebhookHint,
} from "../contract/rail.ts";
import { checkOf } from "../shared/rest-client.ts";
import { recordId } from "../shared/wire-values.ts";
import { around, PAGE_SIZE, PaystackClient, readable } from "./client.ts";
import type { PaystackConfig } from "./config.ts";
import { linkOf, paymentOfRequest, paymentOfTransaction } from "./payments.ts";
import { PaystackPayouts } from "./paystack-payouts.ts";
import {
  inRand,
  NOTE_PREFIX,
  PAID_STATUSES,
  paymentRequest,
  refund,
  requestCode,
  settlement,
  type Transaction,
  transaction,
  TRANSACTION_ID,
  UNPAID_STATUSES,
} from "./records.ts";
import { TransactionList } from "./transaction-list.ts";
import { readPaystackWebhook } from "./webhook.ts";

const MIN_AMOUNT_CENTS = 100;
const MOST_LOOKUP_PAGES = 4;
// Each takes two requests to read, and the free plan allows a call 50.
const MOST_CHARGES = 10;

const customer = z.object({ customer_code: recordId }).transform((made) => made.customer_code);
const newLink = z
  .object({ request_code: requestCode, currency: inRand })
  .transform((made) => linkOf(made.request_code));

/** A link is one of Paystack's payment requests, which last, and not a checkout, whose address cannot be read back. */
export class PaystackRail implements Rail {
  readonly name = "paystack";
  readonly capabilities: Capabilities;
  readonly referenceLengths = { business: 0, payer: 0, refund: 0 };
  // A repeated refund is paid again. A repeated link is a spare that nobody is given.
  readonly resendWindowMs = { createPayment: 12 * HOUR_MS, cancelPayment: 12 * HOUR_MS, payout: 15 * MINUTE_MS };
  readonly payouts: PaystackPayouts;
  readonly #client: PaystackClient;
  readonly #transactions: TransactionList;
  #customerCode: string | undefined;

  constructor(
    private readonly config: PaystackConfig,
    private readonly connection: Connection,
  ) {
    this.capabilities = {
      minAmountCents: MIN_AMOUNT_CENTS,
      paysAfterEnd: true,
      refundsByCharge: true,
      hasRefundLookup: true,
      listsCharges: true,
      cannotPayOut: config.paysOut ? undefined : "Its payouts are off until its PAYOUTS setting is on.",
      unlistedFees: config.paysOut ? "top-ups and account checks" : undefined,
    };
    this.#client = new PaystackClient(config, connection);
    this.#transactions = new TransactionList(this.#client);
    this.payouts = new PaystackPayouts(config, this.#client, connection);
  }

  async prepare(write: RailWrite): Promise<Read<void>> {
    const ready = write === "createPayment" ? await this.#customer() : undefined;
    return ready && !ready.ok ? ready : { ok: true, value: undefined };
  }

  /** For an address that it knows, Paystack gives back the earlier customer. */
  async #customer(): Promise<Read<string>> {
    if (this.#customerCode === undefined) {
      const made = await this.#client.post("/customer", { email: this.config.customerEmail }, customer);
      if (made.outcome !== "accepted") return { ok: false, message: made.message };
      this.#customerCode = made.value;
    }
    return { ok: true, value: this.#customerCode };
  }

  async createPayment({ nonce, amountCents, description }: PaymentRequest): Promise<Sent<PaymentLink>> {
    if (amountCents < MIN_AMOUNT_CENTS) return { outcome: "refused", message: "Paystack takes nothing under R1." };
    const code = await this.#customer();
    if (!code.ok) return { outcome: "refused", message: code.message };
    const body = {
      customer: code.value,
      amount: amountCents,
      currency: "ZAR",
      description,
      send_notification: false,
      metadata: { nonce },
    };
    return this.#client.post("/paymentrequest", body, newLink);
  }

  async cancelPayment({ paymentId }: { paymentId: string }): Promise<Sent<void>> {
    if (!requestCode.safeParse(paymentId).success)
      return { outcome: "failed", message: "Only a link that Randgate made can be cancelled." };
    return this.#client.post(
      `/paymentrequest/archive/${paymentId}`,
      undefined,
      z.unknown().transform(() => undefined),
    );
  }

  async refund({ nonce, paymentId, chargeId = "", amountCents }: RefundRequest): Promise<Sent<RailRefund>> {
    const [, number] = TRANSACTION_ID.exec(chargeId) ?? [];
    if (number === undefined) return { outcome: "refused", message: "There is no payment to refund." };
    const body = { transaction: number, amount: amountCents, currency: "ZAR", merchant_note: NOTE_PREFIX + nonce };
    return this.#client.post(
      "/refund",
      body,
      refund.transform((made) => ({ ...made, paymentId })),
    );
  }

  async getPayment(paymentId: string, own?: OwnLink): Promise<Read<RailPayment | undefined>> {
    if (own) return this.#getLink(own);
    const [, number] = TRANSACTION_ID.exec(paymentId) ?? [];
    const found = number === undefined ? undefined : await this.#client.find(`/transaction/${number}`, transaction);
    if (found && !found.ok) return found;
    if (!found?.value) return { ok: true, value: undefined };
    const refunds = await this.#refundsOf([found.value]);
    return refunds.ok ? { ok: true, value: paymentOfTransaction(found.value, refunds.value) } : refunds;
  }

  async #getLink(own: OwnLink): Promise<Read<RailPayment | undefined>> {
    const request = await this.#client.find(`/paymentrequest/${own.id}`, paymentRequest);
    if (!request.ok) return request;
    if (!request.value) return { ok: true, value: undefined };
    const live = (request.value.transactions ?? []).filter(({ status = "" }) => !UNPAID_STATUSES.has(status));
    const references = new Set(live.map(({ reference }) => reference));
    if (references.size > MOST_CHARGES)
      return {
        ok: false,
        message: `This link has more than ${MOST_CHARGES} payments. See it in Paystack's dashboard.`,
      };

    const attempts: Transaction[] = [];
    for (const reference of references) {
      const attempt = await this.#client.read(`/transaction/verify/${encodeURIComponent(reference)}`, transaction);
      if (!attempt.ok) return attempt;
      attempts.push(attempt.value);
    }
    const refunds = await this.#refundsOf(attempts);
    return refunds.ok ? { ok: true, value: paymentOfRequest(request.value, attempts, refunds.value, own) } : refunds;
  }

  async #refundsOf(attempts: Transaction[]): Promise<Read<RailRefund[]>> {
    const refunds: RailRefund[] = [];
    for (const { id } of attempts.filter(({ status }) => PAID_STATUSES.has(status))) {
      // By its number: a reference finds nothing, and is no error.
      const query = { transaction: id.replace(TRANSACTION_ID, "$1"), perPage: PAGE_SIZE };
      const page = await this.#client.page("/refund", query, 1, refund);
      if (!page.ok) return page;
      const { items, nextCursor, unreadable } = readable(page.value);
      // With one missing, too much would seem refundable.
      if (nextCursor !== undefined || unreadable > 0)
        return { ok: false, message: "Not all of this payment's refunds at Paystack could be read." };
      refunds.push(...items.filter(({ chargeId }) => chargeId === id));
    }
    return { ok: true, value: refunds.toReversed().toSorted((a, b) => a.createdAtMs - b.createdAtMs) };
  }

  listPayments(created: Period, afterCursor?: string): Promise<Read<PaymentPage>> {
    return this.#transactions.read(created, afterCursor);
  }

  async findPayments(nonce: string, firstSentAtMs: number): Promise<Read<RailPayment[]>> {
    const sent = around({ fromMs: firstSentAtMs, beforeMs: firstSentAtMs + DAY_MS });
    const found: RailPayment[] = [];
    // Archived ones are not listed, and are of no use.
    for (let number = 1; number <= MOST_LOOKUP_PAGES; number++) {
      const page = await this.#client.page("/paymentrequest", { ...sent, perPage: PAGE_SIZE }, number, paymentRequest);
      if (!page.ok) return page;
      const own = readable(page.value).items.filter(({ metadata }) => metadata?.nonce === nonce);
      found.push(...own.map((request) => paymentOfRequest(request, [], [])));
      if (page.value.next === undefined) break;
    }
    return { ok: true, value: found };
  }

  async listSettlements(afterCursor = "1"): Promise<Read<SettlementPage>> {
    const page = await this.#client.page("/settlement", { perPage: PAGE_SIZE }, Number(afterCursor), settlement);
    if (!page.ok) return page;
    const { items, ...rest } = readable(page.value);
    return { ok: true, value: { ...rest, items: items.flat() } };
  }

  async diagnose(): Promise<Check[]> {
    const nowMs = this.connection.clock();
    const credentials = checkOf("credentials", await this.listPayments({ fromMs: nowMs }));
    if (credentials.outcome === "failed") return [credentials];
    return [
      credentials,
      checkOf("balance", await this.payouts.readFloat()),
      checkOf("transfers", await this.payouts.list(nowMs)),
      checkOf("settlements", await this.listSettlements()),
    ];
  }

  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined {
    return readPaystackWebhook(this.config, headers, body, this.connection.clock());
  }
}
