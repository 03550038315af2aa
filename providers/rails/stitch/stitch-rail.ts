import type { Check } from "../../../core/deployment/deployment.ts";
import { HOUR_MS, isoTime, MINUTE_MS, type Period } from "../../../core/values/calendar.ts";
import type { Connection } from "../../http/exchange.ts";
import type { MandateRail } from "../contract/mandates.ts";
import type { PayoutRail } from "../contract/payouts.ts";
import type {
  Capabilities,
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
  WebhookHint,
} from "../contract/rail.ts";
import { StitchClient } from "./client.ts";
import type { StitchConfig } from "./config.ts";
import { diagnoseStitch } from "./diagnosis.ts";
import { CANCEL_PAYMENT, CREATE_PAYMENT, CREATE_REFUND, GET_PAYMENT, LIST_PAYMENTS, SCOPES } from "./documents.ts";
import { money } from "./records.ts";
import { StitchMandates } from "./stitch-mandates.ts";
import { StitchPayouts } from "./stitch-payouts.ts";
import { readStitchWebhook } from "./webhook.ts";

/** Starts the external reference of every payment that Randgate creates; its nonce follows. */
const OWN_REFERENCE_PREFIX = "randgate:";

const WRITE_SCOPES: Record<RailWrite, string> = {
  createPayment: SCOPES.payment,
  cancelPayment: SCOPES.payment,
  refund: SCOPES.refund,
  payout: SCOPES.payout,
  createMandate: SCOPES.mandate,
  endMandate: SCOPES.mandate,
};

export class StitchRail implements Rail {
  readonly name = "stitch";
  readonly capabilities: Capabilities;
  readonly referenceLengths = { business: 20, payer: 12, refund: 30 };
  readonly resendWindowMs = {
    // A repeat makes a second link, which is never handed out and can be cancelled.
    createPayment: 12 * HOUR_MS,
    cancelPayment: 12 * HOUR_MS,
    // Stitch refuses a repeated nonce, but does not say for how long it remembers one.
    refund: 15 * MINUTE_MS,
    payout: 15 * MINUTE_MS,
    // A repeat is replayed, or refused for its contract reference, which must be unique.
    createMandate: 15 * MINUTE_MS,
    endMandate: 12 * HOUR_MS,
  };
  readonly payouts: PayoutRail;
  readonly mandates: MandateRail;
  readonly #client: StitchClient;

  constructor(
    private readonly config: StitchConfig,
    private readonly connection: Connection,
  ) {
    const unseenRefunds = config.takesCards
      ? "Stitch's card payments are refunded in its own dashboard, and those refunds are not seen here."
      : undefined;
    this.capabilities = { minAmountCents: 1, maxLinkDays: 365, hasRefundLookup: true, unseenRefunds };
    this.#client = new StitchClient(config, connection);
    this.payouts = new StitchPayouts(this.#client);
    // Sources disagree on what a DebiCheck link calls its return address, so it gets both names.
    this.mandates = new StitchMandates(this.#client, (url) => this.#payUrl(url, ["redirect_uri", "returnUrl"]));
  }

  prepare(write: RailWrite): Promise<Read<void>> {
    return this.#client.prepare(WRITE_SCOPES[write]);
  }

  async createPayment(request: PaymentRequest): Promise<Sent<PaymentLink>> {
    const { merchantId, beneficiary, takesCards } = this.config;
    const input = {
      amount: money(request.amountCents),
      payerReference: request.payerReference,
      beneficiaryReference: request.businessReference,
      externalReference: OWN_REFERENCE_PREFIX + request.nonce,
      expireAt: isoTime(request.expiresAtMs),
      // Stitch asks for a payer id for its fraud checks. A link has no known payer, so it stands for one.
      payerInformation: { payerId: request.nonce },
      merchantId,
      beneficiary: beneficiary && { bankAccount: beneficiary },
      // Without this only Pay by Bank is offered.
      paymentMethods: takesCards ? { eft: { enabled: true }, card: { enabled: true } } : undefined,
    };
    const sent = await this.#client.write(CREATE_PAYMENT, { input }, request.nonce);
    if (sent.outcome !== "accepted") return sent;
    return { outcome: "accepted", value: { id: sent.value.id, url: this.#payUrl(sent.value.url) } };
  }

  cancelPayment({ nonce, paymentId }: { nonce: string; paymentId: string }): Promise<Sent<void>> {
    return this.#client.write(
      CANCEL_PAYMENT,
      { input: { requestId: paymentId, reason: "Cancelled by the business" } },
      nonce,
    );
  }

  async refund({ nonce, paymentId, amountCents, reason, payerReference }: RefundRequest): Promise<Sent<RailRefund>> {
    const input = {
      paymentRequestId: paymentId,
      amount: money(amountCents),
      reason,
      nonce,
      beneficiaryReference: payerReference,
    };
    const sent = await this.#client.write(CREATE_REFUND, { input }, nonce);
    return sent.outcome === "accepted" ? { outcome: "accepted", value: { ...sent.value, paymentId } } : sent;
  }

  async getPayment(paymentId: string): Promise<Read<RailPayment | undefined>> {
    const read = await this.#client.readNode(GET_PAYMENT, paymentId);
    return read.ok ? { ok: true, value: read.value && this.#present(read.value) } : read;
  }

  async listPayments({ fromMs, beforeMs }: Period, afterCursor?: string): Promise<Read<PaymentPage>> {
    const created = {
      gte: fromMs === undefined ? undefined : isoTime(fromMs),
      lt: beforeMs === undefined ? undefined : isoTime(beforeMs),
    };
    const filter = (created.gte ?? created.lt) ? { created } : undefined;
    const page = await this.#client.readPage(LIST_PAYMENTS, filter, afterCursor);
    if (!page.ok) return page;
    const items = page.value.items.map(({ cursor, node }) => ({ cursor, payment: this.#present(node) }));
    return { ok: true, value: { ...page.value, items } };
  }

  async findPayments(nonce: string): Promise<Read<RailPayment[]>> {
    const found = await this.#client.search(LIST_PAYMENTS, { externalReference: { eq: OWN_REFERENCE_PREFIX + nonce } });
    if (!found.ok) return found;
    const payments = found.value.map((payment) => this.#present(payment));
    return { ok: true, value: payments.filter((payment) => payment.nonce === nonce) };
  }

  diagnose(): Promise<Check[]> {
    return diagnoseStitch(this.config, this.connection);
  }

  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined {
    const secret = this.config.webhookSecret;
    return secret === undefined ? undefined : readStitchWebhook(secret, headers, body);
  }

  #present({ externalReference, ...payment }: RailPayment): RailPayment {
    const origin = externalReference?.startsWith(OWN_REFERENCE_PREFIX)
      ? { nonce: externalReference.slice(OWN_REFERENCE_PREFIX.length) }
      : { externalReference };
    return { ...payment, ...origin, url: this.#payUrl(payment.url) };
  }

  #payUrl(address: string, parameters = ["redirect_uri"]): string {
    if (this.config.redirectUri === undefined) return address;
    const url = new URL(address);
    for (const name of parameters) url.searchParams.set(name, this.config.redirectUri);
    return url.href;
  }
}
