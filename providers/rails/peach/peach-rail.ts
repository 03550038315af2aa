import * as z from "zod";
import type { Check } from "../../../core/deployment/deployment.ts";
import { DAY_MS, HOUR_MS, isWithin, MINUTE_MS, type Period, sastDay } from "../../../core/values/calendar.ts";
import { type Connection, post } from "../../http/exchange.ts";
import { TOKEN_TIMEOUT_MS, TokenCache } from "../../http/token-cache.ts";
import type {
  Capabilities,
  OwnLink,
  PaymentLink,
  PaymentPage,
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
import { randsAsNumber, recordId, tagOf } from "../shared/wire-values.ts";
import type { PeachConfig } from "./config.ts";
import { linkRecord, presentLink, singleLink } from "./records.ts";
import { sendRefund } from "./refund.ts";
import { isUnsigned, readPeachWebhook } from "./webhook.ts";

const MAX_LINK_DAYS = 30;
const MIN_LINK_MINUTES = 5;
const PAGE_SIZE = 50;
const MAX_LOOKUP_PAGES = 6;
const PRODUCT = "Payment Links";

const linkPage = z.object({
  payments: z.array(linkRecord.optional().catch(undefined)),
  meta: z.object({ total: z.number() }),
});

/** Peach's Payment Links, refunded through Checkout. Neither takes an idempotency key. */
export class PeachRail implements Rail {
  readonly name = "peach";
  readonly capabilities: Capabilities;
  readonly referenceLengths = { business: 0, payer: 0, refund: 0 };
  // A repeat makes a second link, which is never handed out and can be cancelled. A refund has no window at all.
  readonly resendWindowMs = { createPayment: 12 * HOUR_MS, cancelPayment: 12 * HOUR_MS };
  readonly #client: RestClient;

  constructor(
    private readonly config: PeachConfig,
    private readonly connection: Connection,
  ) {
    const { dashboardUrl, linksUrl, clientId, clientSecret, merchantId, secretToken } = config;
    this.capabilities = {
      minAmountCents: 1,
      maxLinkDays: MAX_LINK_DAYS,
      paysAfterEnd: true,
      refundsByCharge: true,
      hasRefundLookup: false,
      cannotRefund: secretToken === undefined ? "Refunds need Checkout's secret token, which is not set." : undefined,
    };
    const tokens = new TokenCache("Peach", connection.clock, () =>
      post(connection.fetch, `${dashboardUrl}/api/oauth/token`, {
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ clientId, clientSecret, merchantId }),
        timeoutMs: TOKEN_TIMEOUT_MS,
      }),
    );
    const access = { token: () => tokens.get(PRODUCT), forgetToken: () => tokens.forget(PRODUCT) };
    const errorText = z.looseObject({}).transform((errors) => JSON.stringify(errors));
    this.#client = new RestClient({ provider: "Peach", baseUrl: linksUrl, errorText, ...access }, connection);
  }

  prepare(): Promise<Read<void>> {
    return this.#client.prepare();
  }

  async createPayment({ nonce, amountCents, description, expiresAtMs }: PaymentRequest): Promise<Sent<PaymentLink>> {
    const { entityId, email, emailAdvice } = this.config;
    const merchantInvoiceId = tagOf(nonce);
    const expiryTime = Math.max(MIN_LINK_MINUTES, Math.ceil((expiresAtMs - this.connection.clock()) / MINUTE_MS));
    const body = {
      payment: { merchantInvoiceId, amount: randsAsNumber(amountCents), currency: "ZAR", notes: description },
      // Peach asks for a name. A link has no known payer, and Randgate sends no customer a message.
      customer: { givenName: "Customer", email },
      options: { sendEmail: email !== undefined, sendSms: false, sendWhatsapp: false, expiryTime },
      checkout: { paymentType: "DB" },
    };
    const sent = await this.#client.write(
      { method: "POST", path: `/api/channels/${encodeURIComponent(entityId)}/payments`, body },
      z.object({ id: recordId, url: z.url() }).transform((link) => ({ ...link, aliases: [merchantInvoiceId] })),
    );
    return sent.outcome === "contested" && emailAdvice ? { ...sent, message: `${emailAdvice} ${sent.message}` } : sent;
  }

  cancelPayment({ paymentId }: { paymentId: string }): Promise<Sent<void>> {
    return this.#client.write({ method: "DELETE", path: `/api/payments/${paymentId}` }, z.void().catch(undefined));
  }

  refund(request: RefundRequest): Promise<Sent<RailRefund>> {
    return sendRefund(this.config, this.connection, request);
  }

  async getPayment(paymentId: string, own?: OwnLink): Promise<Read<RailPayment | undefined>> {
    if (!own && !z.guid().safeParse(paymentId).success) return { ok: true, value: undefined };
    const link = singleLink.transform((record) => presentLink(record, own)).refine(Boolean);
    return this.#client.find(`/api/payments/${paymentId}`, link);
  }

  /** A cursor is an offset and the id before it, since a new link moves every offset on. */
  async listPayments(created: Period, afterCursor = "0"): Promise<Read<PaymentPage>> {
    const [offsetText = "0", afterId] = afterCursor.split(" ");
    const query = new URLSearchParams({ offset: offsetText, perPage: String(PAGE_SIZE) });
    // A day wider at each end, since the time zone of the filter is not documented.
    if (created.fromMs !== undefined) query.set("filters[startDate]", sastDay(created.fromMs - DAY_MS));
    if (created.beforeMs !== undefined) query.set("filters[endDate]", sastDay(created.beforeMs + DAY_MS));
    const page = await this.#client.read(`/api/payments?${query.toString()}`, linkPage);
    if (!page.ok) return page;

    const rows = page.value.payments.map((record, index) => {
      const payment = record && presentLink(record);
      return { payment, cursor: `${Number(offsetText) + index + 1} ${payment?.id ?? ""}` };
    });
    const fresh = rows.slice(afterId ? rows.findIndex(({ payment }) => payment?.id === afterId) + 1 : 0);
    const items = fresh.flatMap(({ payment, cursor }) =>
      payment && isWithin(created, payment.createdAtMs) ? [{ payment, cursor }] : [],
    );
    const nextCursor = Number(offsetText) + rows.length < page.value.meta.total ? rows.at(-1)?.cursor : undefined;
    return { ok: true, value: { items, nextCursor, unreadable: fresh.filter(({ payment }) => !payment).length } };
  }

  async findPayments(nonce: string, firstSentAtMs: number): Promise<Read<RailPayment[]>> {
    const sent = { fromMs: firstSentAtMs - HOUR_MS, beforeMs: firstSentAtMs + DAY_MS };
    const tag = tagOf(nonce);
    const found: RailPayment[] = [];
    let cursor: string | undefined = "0";
    for (let pages = 0; cursor !== undefined && pages < MAX_LOOKUP_PAGES; pages++) {
      const page = await this.listPayments(sent, cursor);
      if (!page.ok) return page;
      const own = page.value.items.filter(({ payment }) => payment.externalReference === tag && payment.url !== "");
      found.push(...own.map(({ payment }) => ({ ...payment, nonce, aliases: [tag] })));
      cursor = page.value.nextCursor;
    }
    return { ok: true, value: found };
  }

  async diagnose(): Promise<Check[]> {
    const { emailAdvice } = this.config;
    return [
      checkOf("credentials", await this.listPayments({ fromMs: this.connection.clock() })),
      { name: "delivery", outcome: emailAdvice ? "warning" : "ok", detail: emailAdvice ?? "" },
      webhookCheck(this.config.webhook !== undefined, "a link paid twice and refunds made elsewhere go unseen"),
    ];
  }

  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined {
    return readPeachWebhook(this.config, headers, body);
  }

  isUnsigned(headers: Record<string, string>, body: Uint8Array): boolean {
    return isUnsigned(headers, body);
  }
}
