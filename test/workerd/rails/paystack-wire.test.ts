import { createHmac } from "node:crypto";
import { describe, expect, inject, test } from "vitest";
import { openAccount } from "../../../providers/rails/accounts.ts";
import { paymentRequest, refundRequest, valueOf } from "./contract.ts";
import { payoutRequest } from "./payout-contract.ts";
import { departuresOf, hasDocument } from "./stand-ins/paystack-document.ts";
import { PaystackStandIn } from "./stand-ins/paystack.ts";

const samples: Record<string, string> | null = inject("paystackSamples" as never);
const { variables, payoutVariables, secretKey } = new PaystackStandIn();
const [WEBHOOK_SECRET, NOW_SECONDS] = ["whsec_synthetic", 1_800_000_000];

const sign = (key: string, text: string) => createHmac("sha512", key).update(text).digest("hex");
const bytes = (text: string) => new TextEncoder().encode(text);

/** Most are in naira, which the adapter refuses, so the currency is all that is changed. */
function sample(name: string, status = 200, currency = "ZAR") {
  const file = JSON.parse(samples[name].replaceAll('"NGN"', `"${currency}"`));
  return file[status]?.data ?? file;
}

/** The adapter, where each path that starts so is answered with this body. */
function answering(answers: Record<string, object>) {
  async function fetch(url: string) {
    const [, body] = Object.entries(answers).find(([start]) => new URL(url).pathname.startsWith(start));
    return Response.json(body, { status: "status" in body && body.status ? 200 : 400 });
  }
  const settings = { ...variables, ...payoutVariables, SANDBOX_PAYSTACK_WEBHOOK_SECRET: WEBHOOK_SECRET };
  const connection = { fetch, clock: () => NOW_SECONDS * 1000, sleep: async () => undefined };
  return valueOf(openAccount("paystack", settings, "sandbox", connection)).rail;
}

describe.skipIf(!samples)("Paystack's published replies", () => {
  test("a link is made, read and archived", async () => {
    const rail = answering({
      "/customer": sample("customer-create"),
      "/paymentrequest/archive": sample("paymentrequest-archive"),
      "/paymentrequest/": sample("paymentrequest-fetch"),
      "/paymentrequest": sample("paymentrequest-create"),
    });
    const request = paymentRequest();
    const link = valueOf(await rail.createPayment(request));
    expect(link).toEqual({ id: "PRQ_1weqqsn2wwzgft8", url: "https://paystack.com/pay/PRQ_1weqqsn2wwzgft8" });
    expect(valueOf(await rail.getPayment(link.id, { ...request, ...link, createdAtMs: 0 }))).toMatchObject({
      status: "unpaid",
      amountCents: 42_000,
      createdAtMs: Date.parse("2020-06-29T16:07:33Z"),
    });
    expect(await rail.cancelPayment({ nonce: "", paymentId: link.id })).toMatchObject({ outcome: "accepted" });
  });

  test("a lost link is found in the list, once that has its nonce", async () => {
    const list = sample("paymentrequest-list");
    expect(valueOf(await answering({ "/": list }).findPayments("a nonce", 0))).toEqual([]);
    list.data[0].metadata = { nonce: "a nonce" };
    expect(valueOf(await answering({ "/": list }).findPayments("a nonce", 0))).toMatchObject([{ status: "unpaid" }]);
  });

  test("a link that comes back in naira is not handed out", async () => {
    const rail = answering({
      "/customer": sample("customer-create"),
      "/": sample("paymentrequest-create", 200, "NGN"),
    });
    expect(await rail.createPayment(paymentRequest())).toMatchObject({ outcome: "unknown" });
  });

  test("a transaction whose payer bore the fee, and one in rand whose fee has VAT in it", async () => {
    const read = async (reply: object) =>
      valueOf(await answering({ "/refund": sample("refund-list"), "/": reply }).getPayment("TXN_1"));
    expect(await read(sample("transaction-verify"))).toMatchObject({
      id: "TXN_4099260516",
      status: "paid",
      amountCents: 30_050,
      fees: [],
      refunds: [],
    });
    expect(await read({ status: true, data: sample("event-charge-success-zar").data })).toMatchObject({
      amountCents: 186_677,
      paidAtMs: Date.parse("2024-08-20T12:41:12Z"),
      fees: [{ amountCents: 6342 }],
    });
  });

  test("a list of transactions is joined to the list of refunds", async () => {
    const refunds = sample("refund-list");
    refunds.data[0].transaction = 2_067_030_515;
    const page = valueOf(
      await answering({ "/refund": refunds, "/": sample("settlement-transactions") }).listPayments({}),
    );
    expect(page).toMatchObject({
      unreadable: 0,
      items: [
        {
          payment: {
            amountCents: 10_000,
            fees: [{ amountCents: 390 }],
            refunds: [{ id: "RFD_747680", status: "completed" }],
          },
        },
      ],
    });
  });

  test("a refund", async () => {
    const request = { ...refundRequest("PRQ_any"), chargeId: "TXN_1004723697" };
    expect(valueOf(await answering({ "/": sample("refund-create") }).refund(request))).toMatchObject({
      id: "RFD_3018284",
      paymentId: "PRQ_any",
      chargeId: "TXN_1004723697",
      amountCents: 10_000,
      status: "pending",
    });
  });

  test.each([
    ["transfer-create", 200, { outcome: "accepted", value: { id: "TRF_v5tip3zx8nna9o78", status: "completed" } }],
    ["transfer-create-otp", 200, { outcome: "accepted", value: { status: "paused" } }],
    ["transfer-create", 400, { outcome: "contested", message: expect.stringContaining("invalid_transfer_recipient") }],
  ])("a payout that is answered with %s, %i", async (name, status, expected) => {
    const made = sample("recipient-create");
    made.data.details.bank_code = "250655";
    const { payouts } = answering({ "/transferrecipient": made, "/": sample(name, status) });
    expect(await payouts.create(payoutRequest(100_000, { accountNumber: "01000000010" }))).toMatchObject(expected);
  });

  test("transfers, the balance and settlements", async () => {
    const rail = answering({
      "/transfer/verify/gone": sample("transfer-verify", 404),
      "/transfer/": sample("transfer-verify"),
      "/transfer": sample("transfer-list"),
      "/balance": sample("balance"),
      "/settlement": sample("settlement-list"),
    });
    expect(valueOf(await rail.payouts.find("any"))).toMatchObject({
      status: "completed",
      accountNumber: "9876543210",
      fees: [{ amountCents: 1000 }],
    });
    expect(valueOf(await rail.payouts.find("gone"))).toBeUndefined();
    expect(valueOf(await rail.payouts.list(Date.now()))).toMatchObject({
      items: [{ status: "paused" }, { status: "paused" }],
      unreadable: 0,
    });
    expect(valueOf(await rail.payouts.readFloat())).toMatchObject({ availableCents: 1_700_000 });
    const { items, unreadable } = valueOf(await rail.listSettlements());
    expect([items[0], unreadable]).toEqual([
      { id: "STL_3090024", amountCents: 995, atMs: Date.parse("2022-11-09") },
      0,
    ]);
    expect(items.map(({ id }) => id)).not.toContain("STL_1986550");
  });

  test.each([
    [200, { idNumber: "8001015009087" }, "verified"],
    [400, { idNumber: "8001015009087" }, "refuted"],
    [200, { bank: "capitec", registrationNumber: "2015/123456/07" }, "unavailable"],
  ] as const)("a validation answered %i about %j is %s", async (status, holder, verification) => {
    const { payouts } = answering({
      "/bank/validate": sample("bank-validate", status),
      "/bank": sample("bank-list-za"),
    });
    expect(await payouts.verify(payoutRequest(100, holder).account)).toBe(verification);
  });

  test.each([
    ["charge-success-zar", "TXN_59565"],
    ["paymentrequest-success", "PRQ_y0paeo93jh99mho"],
    ["refund-processed", "REF_T2154954_412829_3be32076_6lcg3"],
    ["refund-failed", expect.stringMatching(/^REF_./)],
    ["refund-needs-attention", expect.stringMatching(/^REF_./)],
    ["transfer-success", "TRF_v5tip3zx8nna9o78"],
    ["transfer-failed", expect.stringMatching(/^TRF_./)],
    ["transfer-reversed", "TRF_js075pj9u07f34l"],
  ])("the event %s names its record", (name, id) => {
    const body = samples[`event-${name}`];
    expect(answering({}).readWebhook({ "x-paystack-signature": sign(secretKey, body) }, bytes(body))).toEqual({
      eventId: expect.any(String),
      recordIds: [id],
    });
  });
});

test.each([
  [0, WEBHOOK_SECRET, true],
  [-300, WEBHOOK_SECRET, true],
  [-301, WEBHOOK_SECRET, false],
  [301, WEBHOOK_SECRET, false],
  [0, "whsec_other", false],
])("a timestamped signature %i seconds from now, under %s, is taken: %s", (offset, secret, isTaken) => {
  const [body, seconds] = ['{"event":"something.new"}', NOW_SECONDS + offset];
  const header = `t=${seconds},v1=old:${sign("whsec_old", body)},v1=new:${sign(secret, `${seconds}.${body}`)}`;
  expect(answering({}).readWebhook({ "paystack-signature": header }, bytes(body))?.recordIds).toEqual(
    isTaken ? [] : undefined,
  );
});

const TRANSFER = { source: "balance", amount: 100, recipient: "RCP_a", reference: "a-reference-of-16" };

test.skipIf(!hasDocument).each([
  ["POST", "/transfer", TRANSFER, false],
  ["POST", "/transfer", { ...TRANSFER, amount: "1.00" }, true],
  ["POST", "/transfer", { ...TRANSFER, source: undefined }, true],
  ["POST", "/transfer", { ...TRANSFER, narration: "INV-1" }, true],
  ["POST", "/transfer", { ...TRANSFER, currency: "EUR" }, true],
  ["GET", "/transaction?per_page=1&from=2080-03-12T08:00:00.000Z", undefined, false],
  ["GET", "/transaction?reference=a", undefined, true],
  ["GET", "/transaction?from=yesterday", undefined, true],
  ["GET", "/transaction/TXN_1", undefined, true],
  ["GET", "/payouts", undefined, true],
])("the stand-in finds that %s %s with %j departs from Paystack's document: %s", (method, path, body, departs) => {
  const headers = new Headers({ "content-type": "application/json" });
  const call = { method, url: new URL(path, "https://api.paystack.co"), headers, body: JSON.stringify(body) ?? "" };
  expect(departuresOf(call).length > 0).toBe(departs);
});
