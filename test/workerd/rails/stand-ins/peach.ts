import { createHmac } from "node:crypto";
import { MINUTE_MS } from "../../../../core/values/calendar.ts";
import { type Call, centsOfRands, hex, now, StandIn, total } from "./stand-in.ts";

const SUCCESS = "000.100.110";
const HOSTS = {
  SANDBOX: ["sandbox-dashboard.peachpayments.com", "sandbox-l.ppay.io", "testapi.peachpayments.com"],
  PRODUCTION: ["dashboard.peachpayments.com", "links.peachpayments.com", "api.peachpayments.com"],
};

export function bodySignature(secret: string, fields: Record<string, string>) {
  const form = new URLSearchParams(fields);
  form.delete("signature");
  form.sort();
  return createHmac("sha256", secret)
    .update([...form].flat().join(""))
    .digest("hex");
}

const refuse = (status: number, errors: object) => Response.json({ errors }, { status });
const rands = (cents: number) => (cents / 100).toFixed(2);

export class PeachStandIn extends StandIn {
  readonly name = "peach";
  readonly hosts = HOSTS[this.environment];
  readonly client = {
    CLIENT_ID: hex(),
    CLIENT_SECRET: hex(),
    MERCHANT_ID: hex(),
    ENTITY_ID: hex(),
    SECRET_TOKEN: hex(),
    EMAIL: "accounts@shop.example",
  };
  readonly webhookUrl = `https://randgate.invalid/webhooks/${this.environment.toLowerCase()}/peach`;
  readonly variables = this.named({ ...this.client, WEBHOOK_SECRET: this.webhookSecret, WEBHOOK_URL: this.webhookUrl });
  readonly tokens = new Set<string>();
  readonly links: any[] = [];
  readonly charges: { id: string; link: any; cents: number }[] = [];
  readonly refunds: { id: string; chargeId: string; cents: number; isOpen: boolean }[] = [];
  /** What a good refund is answered with. */
  refundCode = "000.200.000";
  /** How long a new link takes to appear in the list. */
  listLagMs = 0;

  protected answer(call: Call) {
    const route = `${["dashboard", "links", "api"][this.hosts.indexOf(call.url.host)]} ${call.method} ${call.url.pathname}`;
    if (route === "dashboard POST /api/oauth/token") return this.#token(JSON.parse(call.body));
    if (route === "api POST /v1/checkout/refund")
      return this.#refund(Object.fromEntries(new URLSearchParams(call.body)));
    if (!this.tokens.has(call.headers.get("authorization") ?? "")) return refuse(401, { token: "Unauthorized" });
    if (route === `links POST /api/channels/${this.client.ENTITY_ID}/payments`)
      return this.#create(JSON.parse(call.body));
    if (route === "links GET /api/payments") return this.#list(call.url.searchParams);

    const link = this.links.find(({ id }) => route === `links ${call.method} /api/payments/${id}`);
    if (!link) return refuse(404, { paymentId: "Not found" });
    if (call.method === "GET") return Response.json(link);
    if (link.payment.status !== "initiated") return refuse(400, { status: "Only an initiated link can be cancelled" });
    link.payment.status = "cancelled";
    return new Response(null, { status: 200 });
  }

  #token({ clientId, clientSecret, merchantId }: any) {
    const { CLIENT_ID, CLIENT_SECRET, MERCHANT_ID } = this.client;
    if (clientId !== CLIENT_ID || clientSecret !== CLIENT_SECRET || merchantId !== MERCHANT_ID) return refuse(401, {});
    const access_token = hex();
    this.tokens.add(`Bearer ${access_token}`);
    return Response.json({ access_token, expires_in: 14_400, token_type: "Bearer" });
  }

  #create({ payment, customer, options, checkout }: any) {
    const faults = Object.entries({
      "payment.merchantInvoiceId": /^[A-Za-z0-9]{8,16}$/.test(payment.merchantInvoiceId),
      "payment.amount": centsOfRands(payment.amount) && payment.amount <= 99_999_999.99,
      "payment.currency": payment.currency === "ZAR",
      "payment.notes": (payment.notes ?? "").length <= 140,
      "customer.givenName": /^.{1,50}$/.test(customer.givenName ?? ""),
      "options.expiryTime":
        Number.isInteger(options.expiryTime) && options.expiryTime >= 5 && options.expiryTime <= 43_200,
      options: options.sendEmail || options.sendSms || options.sendWhatsapp,
      "customer.email": !options.sendEmail || customer.email,
      checkout,
    }).filter(([, isGood]) => !isGood);
    if (faults.length > 0) return refuse(400, Object.fromEntries(faults.map(([path]) => [path, "is not valid"])));
    const link = this.addLink(payment, options.expiryTime);
    return Response.json({ id: link.id, url: link.payment.linkUrl });
  }

  /** Also how a test makes a link in Peach's dashboard. */
  addLink(payment: object, minutes = 43_200) {
    const id = crypto.randomUUID();
    const expiryTime = new Date(Date.now() + minutes * MINUTE_MS).toISOString();
    const made = { linkId: id, linkUrl: `https://pay.peach.invalid/${id}`, status: "initiated", expiryTime };
    const link = {
      id,
      payment: { ...payment, ...made },
      checkout: {},
      customer: { email: "payer@example.co.za" },
      createdAt: now(),
      updatedAt: now(),
    };
    this.links.push(link);
    return link;
  }

  #list(query: URLSearchParams) {
    const [from, to] = [query.get("filters[startDate]") ?? "0", query.get("filters[endDate]") ?? "9"];
    const matches = this.links
      .filter(({ createdAt }) => createdAt.slice(0, 10) >= from && createdAt.slice(0, 10) <= to)
      .filter(({ createdAt }) => Date.parse(createdAt) + this.listLagMs <= Date.now())
      .toReversed();
    const [offset, perPage] = [Number(query.get("offset")), Number(query.get("perPage"))];
    const meta = { perPage, offset, nextOffset: offset + perPage, total: matches.length };
    return Response.json({ payments: matches.slice(offset, offset + perPage), meta });
  }

  #refund(fields: Record<string, string>) {
    const answer = (code: string, more = {}, status = 200) =>
      Response.json({ ...more, result: { code, description: "A synthetic result" } }, { status });
    const isSigned = fields.signature === bodySignature(this.client.SECRET_TOKEN, fields);
    if (!isSigned || fields["authentication.entityId"] !== this.client.ENTITY_ID) return answer("800.900.300", {}, 401);
    if (!/^\d+\.\d\d$/.test(fields.amount) || fields.currency !== "ZAR" || fields.paymentType !== "RF") {
      return answer("200.300.404", {}, 400);
    }
    const charge = this.charges.find(({ id }) => id === fields.id);
    if (!charge) return answer("700.300.100");
    const cents = Number(fields.amount.replace(".", ""));
    if (total(this.refunds.filter(({ chargeId }) => chargeId === charge.id)) + cents > charge.cents)
      return answer("100.550.701");
    const id = hex();
    this.refunds.push({ id, chargeId: charge.id, cents, isOpen: true });
    return answer(this.refundCode, { id, amount: fields.amount, currency: "ZAR" });
  }

  #tell(body: string) {
    const [id, timestamp] = [crypto.randomUUID(), now()];
    const signature = createHmac("sha256", this.webhookSecret)
      .update(`${timestamp}.${id}.${this.webhookUrl}.${body}`)
      .digest("hex");
    const headers = { "x-webhook-id": id, "x-webhook-timestamp": timestamp, "x-webhook-signature": signature };
    this.outbox.push(() => ({ headers, body }));
  }

  #relay(event: Record<string, string>) {
    const fields = { ...event, currency: "ZAR", timestamp: now(), "card.holder": "Sipho Dlamini" };
    this.#tell(
      new URLSearchParams({ ...fields, signature: bodySignature(this.client.SECRET_TOKEN, fields) }).toString(),
    );
  }

  /** An Apple Pay charge is refunded by another id than its transaction's. */
  pay(paymentId: string, paymentBrand = "VISA") {
    const link = this.links.find(({ id }) => id === paymentId);
    const charge = { id: hex(), link, cents: centsOfRands(link.payment.amount) };
    const [id, connectorId] = paymentBrand === "APPLEPAY" ? [hex(), charge.id] : [charge.id, hex()];
    this.charges.push(charge);
    link.payment.status = "completed";
    link.updatedAt = now();
    link.checkout = { checkoutId: hex(), transactionUniqueId: id, resultCode: SUCCESS, paymentBrand };
    this.#tell(JSON.stringify({ paymentId, status: "completed", paymentBrand }));
    const ids = {
      id,
      paymentBrand,
      "resultDetails.ConnectorTxID1": connectorId,
      checkoutId: link.checkout.checkoutId,
      merchantTransactionId: link.payment.merchantInvoiceId,
    };
    this.#relay({ ...ids, paymentType: "DB", amount: rands(charge.cents), "result.code": SUCCESS });
  }

  refundElsewhere(paymentId: string, cents: number) {
    this.refunds.push({
      id: hex(),
      chargeId: this.charges.find(({ link }) => link.id === paymentId).id,
      cents,
      isOpen: true,
    });
  }

  finishRefunds(outcome = "succeeded") {
    for (const refund of this.refunds.filter(({ isOpen }) => isOpen)) {
      refund.isOpen = false;
      const result = {
        "result.code": outcome === "failed" ? "800.100.152" : SUCCESS,
        "result.description": "A synthetic result",
      };
      this.#relay({
        id: refund.id,
        referencedId: refund.chargeId,
        paymentType: "RF",
        amount: rands(refund.cents),
        ...result,
      });
    }
  }

  held() {
    const payments = this.links.map(({ payment }) => centsOfRands(payment.amount));
    return { payments, refunds: this.refunds.map(({ cents }) => cents) };
  }
}
