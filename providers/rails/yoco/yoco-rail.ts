import * as z from "zod";
import type { Check } from "../../../core/deployment/deployment.ts";
import { HOUR_MS } from "../../../core/values/calendar.ts";
import type { PaymentStatus } from "../../../core/vocabulary/payment.ts";
import type { Connection } from "../../http/exchange.ts";
import type {
  Capabilities,
  OwnLink,
  PaymentLink,
  PaymentRequest,
  Rail,
  RailPayment,
  RailRefund,
  Read,
  RefundRequest,
  Sent,
  WebhookHint,
} from "../contract/rail.ts";
import { checkOf, RestClient, webhookCheck } from "../shared/rest-client.ts";
import { anyCase, recordId } from "../shared/wire-values.ts";
import type { YocoConfig } from "./config.ts";
import { readYocoWebhook } from "./webhook.ts";

// Yoco replays a key for 24 hours, and after that takes it for a new one. The hour is for slow requests.
const KEY_IS_SAFE_FOR_MS = 23 * HOUR_MS;

const STATUSES = new Map<string, PaymentStatus>([
  ["created", "unpaid"],
  ["started", "unpaid"],
  // The card may be charged at any moment.
  ["processing", "unknown"],
  ["completed", "paid"],
]);

const createdCheckout = z.object({ id: recordId, redirectUrl: z.url() });
const checkout = z.object({
  id: z.string(),
  status: anyCase,
  amount: z.int().positive(),
  currency: z.literal("ZAR"),
  paymentId: recordId.nullish(),
});
const acceptedRefund = z.object({ refundId: recordId, status: anyCase.nullish() });
const errorText = z
  .object({ errorCode: z.string(), errorMessage: z.string(), description: z.string() })
  .partial()
  .transform((error) => Object.values(error).join(" "));

/** Yoco's Checkout API. It has no list, no search and no cancelling, and tells a refund's outcome only by webhook. */
export class YocoRail implements Rail {
  readonly name = "yoco";
  readonly capabilities: Capabilities;
  readonly referenceLengths = { business: 0, payer: 0, refund: 0 };
  readonly resendWindowMs = { createPayment: KEY_IS_SAFE_FOR_MS, refund: KEY_IS_SAFE_FOR_MS };
  readonly #client: RestClient;

  constructor(
    private readonly config: YocoConfig,
    private readonly connection: Connection,
  ) {
    this.capabilities = { minAmountCents: 200, hasRefundLookup: false, cannotRefund: whyNoRefunds(config) };
    const token = (): Promise<{ ok: true; value: string }> => Promise.resolve({ ok: true, value: config.secretKey });
    const service = { provider: "Yoco", baseUrl: config.apiUrl, token, errorText, replayHeader: "idempotent-replayed" };
    this.#client = new RestClient(service, connection);
  }

  prepare(): Promise<Read<void>> {
    return this.#client.prepare();
  }

  createPayment(request: PaymentRequest): Promise<Sent<PaymentLink>> {
    const { nonce, amountCents, description, returnUrl = this.config.returnUrl } = request;
    const body = {
      amount: amountCents,
      currency: "ZAR",
      externalId: nonce,
      metadata: { reference: description },
      successUrl: returnUrl,
      cancelUrl: returnUrl,
      failureUrl: returnUrl,
    };
    const link = createdCheckout.transform(({ id, redirectUrl }) => ({ id, url: redirectUrl }));
    return this.#client.write({ method: "POST", path: "/checkouts", body, idempotencyKey: nonce }, link);
  }

  refund({ nonce, paymentId, amountCents }: RefundRequest): Promise<Sent<RailRefund>> {
    const refund = acceptedRefund.transform(({ refundId, status }): RailRefund => ({
      id: refundId,
      paymentId,
      amountCents,
      // Whatever else the reply says, only a webhook tells that the money went.
      status: status === "failed" ? "failed" : "pending",
      createdAtMs: this.connection.clock(),
    }));
    const path = `/checkouts/${paymentId}/refund`;
    return this.#client.write({ method: "POST", path, body: { amount: amountCents }, idempotencyKey: nonce }, refund);
  }

  async getPayment(_: string, own?: OwnLink): Promise<Read<RailPayment | undefined>> {
    if (!own) return { ok: true, value: undefined };
    const payment = checkout.transform(({ id, amount, paymentId, ...record }): RailPayment => {
      const status = STATUSES.get(record.status) ?? "unknown";
      return {
        ...own,
        id,
        amountCents: amount,
        status,
        moneyReceived: status === "unpaid" ? "no" : "unknown",
        charges: status === "paid" && paymentId ? [{ id: paymentId, amountCents: amount }] : [],
        refunds: [],
      };
    });
    return this.#client.find(`/checkouts/${own.id}`, payment);
  }

  async diagnose(): Promise<Check[]> {
    // A good key is told that there is no such checkout, and a bad one is turned away.
    const read = await this.#client.find("/checkouts/ch_000000000000000000000000", z.unknown());
    return [checkOf("credentials", read), webhookCheck(this.config.webhookSecret !== undefined, "refunds are off")];
  }

  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined {
    return readYocoWebhook(this.config, headers, body);
  }
}

function whyNoRefunds({ mode, webhookSecret }: YocoConfig): string | undefined {
  if (mode === "test") return "Only live checkouts can be refunded.";
  return webhookSecret === undefined
    ? "Refunds need a webhook secret, since only a webhook tells their outcome."
    : undefined;
}
