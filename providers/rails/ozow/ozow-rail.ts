import * as z from "zod";
import type { Check } from "../../../core/deployment/deployment.ts";
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from "../../../core/values/calendar.ts";
import { type Connection, postForm } from "../../http/exchange.ts";
import { readStandardWebhook } from "../../http/standard-webhook.ts";
import { TOKEN_TIMEOUT_MS, TokenCache } from "../../http/token-cache.ts";
import type {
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
import { randsAsNumber, recordId, tagOf } from "../shared/wire-values.ts";
import type { OzowConfig } from "./config.ts";
import { assemblePayment, chargedAmong, pageOf, refundRecord, requestRecord, transactionRecord } from "./records.ts";

// Ozow replays a repeated key, but does not say for how long it remembers one.
const KEY_IS_SAFE_FOR_MS = 15 * MINUTE_MS;
const PAGE_SIZE = 50;
const MAX_PAGES = 4;

const createdRequest = z.object({ id: recordId, redirectUrl: z.url() });
const errorText = z
  .object({ code: z.string(), detail: z.string().nullish() })
  .transform(({ code, detail }) => `${code} ${detail ?? ""}`.trim());
/** A thin event has only the id of a transaction or refund. A full one also has the merchant's reference. */
const event = z.object({ data: z.record(z.string(), z.unknown()) });
const ID_FIELDS = new Set(["id", "transactionid", "transactionreference", "refundid"]);

/** Ozow's One API. A link is a payment request, and each attempt to pay it is a transaction. */
export class OzowRail implements Rail {
  readonly name = "ozow";
  readonly capabilities = {
    minAmountCents: 1,
    maxLinkDays: 365,
    needsPlainReferences: true,
    paysAfterEnd: true,
    refundsByCharge: true,
    hasRefundLookup: true,
  };
  readonly referenceLengths: Rail["referenceLengths"];
  readonly resendWindowMs = {
    createPayment: KEY_IS_SAFE_FOR_MS,
    cancelPayment: 12 * HOUR_MS,
    refund: KEY_IS_SAFE_FOR_MS,
  };
  readonly #client: RestClient;

  constructor(
    private readonly config: OzowConfig,
    private readonly connection: Connection,
  ) {
    const { apiUrl, clientId, clientSecret, scopes } = config;
    this.referenceLengths = { business: config.referenceLength, payer: 0, refund: 0 };
    const form = { grant_type: "client_credentials", client_id: clientId, client_secret: clientSecret };
    const tokens = new TokenCache("Ozow", connection.clock, (scope) =>
      postForm(connection.fetch, `${apiUrl}/token`, { ...form, scope }, TOKEN_TIMEOUT_MS),
    );
    const access = { token: () => tokens.get(scopes), forgetToken: () => tokens.forget(scopes) };
    this.#client = new RestClient({ provider: "Ozow", baseUrl: apiUrl, errorText, ...access }, connection);
  }

  prepare(): Promise<Read<void>> {
    return this.#client.prepare();
  }

  createPayment(request: PaymentRequest): Promise<Sent<PaymentLink>> {
    const merchantReference = `${request.businessReference}-${tagOf(request.nonce)}`;
    const body = {
      siteCode: this.config.siteCode,
      region: "ZA",
      amount: money(request.amountCents),
      merchantReference,
      beneficiaryReference: request.businessReference,
      expireAt: isoTime(request.expiresAtMs),
      returnUrl: request.returnUrl ?? this.config.returnUrl,
    };
    const link = createdRequest.transform(({ id, redirectUrl }) => ({
      id,
      url: redirectUrl,
      aliases: [merchantReference],
    }));
    return this.#client.write({ method: "POST", path: "/payments", body, idempotencyKey: request.nonce }, link);
  }

  cancelPayment({ nonce, paymentId }: { nonce: string; paymentId: string }): Promise<Sent<void>> {
    const path = `/payments/${paymentId}/cancel`;
    return this.#client.write({ method: "POST", path, idempotencyKey: nonce }, z.void().catch(undefined));
  }

  async refund({ nonce, paymentId, chargeId, amountCents, reason }: RefundRequest): Promise<Sent<RailRefund>> {
    if (!chargeId) return { outcome: "refused", message: "Ozow refunds only a successful transaction." };
    const body = { amount: money(amountCents), reason: reason.replaceAll("_", " "), realTimePayment: false };
    return this.#client.write(
      { method: "POST", path: `/transactions/${chargeId}/refunds`, body, idempotencyKey: nonce },
      refundRecord.transform((refund) => ({ ...refund, paymentId })),
    );
  }

  async getPayment(_: string, own?: OwnLink): Promise<Read<RailPayment | undefined>> {
    // A request is read back without its amount or reference, so only Randgate's own can be described.
    if (!own) return { ok: true, value: undefined };
    const request = await this.#client.find(`/payments/${own.id}`, requestRecord);
    if (!request.ok) return request;
    if (!request.value) return { ok: true, value: undefined };
    const transactions = await this.#readAll(
      `/payments/${own.id}/transactions`,
      transactionRecord,
      this.#since(own.createdAtMs),
    );
    if (!transactions.ok) return transactions;

    const refunds: RailRefund[] = [];
    for (const { id } of chargedAmong(transactions.value)) {
      const read = await this.#readAll(`/transactions/${id}/refunds`, refundRecord);
      if (!read.ok) return read;
      refunds.push(...read.value.map((refund) => ({ ...refund, paymentId: own.id, chargeId: id })));
    }
    return { ok: true, value: assemblePayment(own, request.value, transactions.value, refunds) };
  }

  async diagnose(): Promise<Check[]> {
    const query = new URLSearchParams({
      ...this.#since(this.connection.clock()),
      siteCode: this.config.siteCode,
      limit: "1",
    });
    const lists = ["transactions", "refunds"].map(async (list) =>
      checkOf(list, await this.#client.read(`/${list}?${query.toString()}`, pageOf(z.unknown()))),
    );
    const hasSecret = this.config.webhookSecret !== undefined;
    return [...(await Promise.all(lists)), webhookCheck(hasSecret, "changes are seen only by polling")];
  }

  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined {
    // Each event type is a subscription of its own, with a secret of its own.
    const secrets = this.config.webhookSecret?.split(/[\s,]+/) ?? [];
    const read = secrets.map((secret) => readStandardWebhook(secret, "svix", headers, body)).find(Boolean);
    if (!read) return undefined;
    const fields = Object.entries(event.safeParse(read.payload).data?.data ?? {});
    const ids = fields.filter(([name]) => ID_FIELDS.has(name.toLowerCase())).map(([, value]) => value);
    return { eventId: read.eventId, recordIds: ids.filter((id) => typeof id === "string") };
  }

  /** A day wider at each end, since the time zone of the filter is not documented. */
  #since(fromMs: number): Record<string, string> {
    return { fromDate: isoTime(fromMs - DAY_MS), toDate: isoTime(this.connection.clock() + DAY_MS) };
  }

  /** All of a list or none of it: a missing refund would look like money that is still there. */
  async #readAll<Item>(path: string, item: z.ZodType<Item>, filter = {}): Promise<Read<Item[]>> {
    const items: Item[] = [];
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const query = new URLSearchParams({ ...filter, limit: String(PAGE_SIZE), offset: String(items.length) });
      const page = await this.#client.read(`${path}?${query.toString()}`, pageOf(item));
      if (!page.ok) return page;
      items.push(...page.value.items);
      if (!page.value.hasMore) return { ok: true, value: items };
    }
    return { ok: false, message: "Ozow holds more records of this payment than Randgate reads." };
  }
}

function money(cents: number): { currency: "ZAR"; value: number } {
  return { currency: "ZAR", value: randsAsNumber(cents) };
}
