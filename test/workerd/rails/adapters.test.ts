import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { Fetch } from "../../../providers/http/exchange.ts";
import { readStandardWebhook } from "../../../providers/http/standard-webhook.ts";
import { openAccount } from "../../../providers/rails/accounts.ts";
import { signFields } from "../../../providers/rails/peach/signatures.ts";
import { START } from "../support/world.ts";
import { paymentRequest, railContract, refundRequest, valueOf } from "./contract.ts";
import { NAMES, STAND_INS } from "./stand-ins/index.ts";
import { OzowStandIn } from "./stand-ins/ozow.ts";
import { bodySignature, PeachStandIn } from "./stand-ins/peach.ts";
import { standardSignature, type StandIn } from "./stand-ins/stand-in.ts";
import { YocoStandIn } from "./stand-ins/yoco.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: START }));
afterEach(() => void vi.useRealTimers());

const bytes = (text: string) => new TextEncoder().encode(text);

function open(standIn: StandIn, variables = {}, fetch: Fetch = standIn.fetch) {
  const environment = standIn.environment === "SANDBOX" ? "sandbox" : "production";
  const connection = { fetch, clock: Date.now, sleep: async () => undefined };
  return openAccount(standIn.name as any, { ...standIn.variables, ...variables }, environment, connection);
}
const connect = (...settings: Parameters<typeof open>) => valueOf(open(...settings)).rail;

for (const name of NAMES) {
  railContract(name, () => {
    // Live, because Yoco refunds nothing else.
    const standIn = new STAND_INS[name]("PRODUCTION");
    return {
      rail: connect(standIn),
      fail: async (how) => standIn.faults.push(how),
      held: async () => standIn.held(),
      async pay(paymentId) {
        standIn.pay(paymentId);
        return standIn.outbox[0]();
      },
    };
  });
}

describe("published vectors", () => {
  test("ozow and yoco: the Standard Webhooks signature, in the stand-ins and the adapters", () => {
    const [secret, id, timestamp] = [
      "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
      "msg_p5jXN8AQM9LWM0D4loKWxJek",
      "1614265330",
    ];
    const [body, signature] = ['{"test": 2432232314}', "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="];
    expect(standardSignature(secret, id, timestamp, body)).toBe(signature);
    vi.setSystemTime(Number(timestamp) * 1000);
    const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
    expect(readStandardWebhook(secret, "webhook", headers, bytes(body))).toMatchObject({ eventId: id });
  });

  test.each([signFields, bodySignature])("peach: the signature in its authentication guide (%#)", (sign) => {
    const fields = {
      shopperResultUrl: "https://webhook.site/4e9b63bf-0d99-4d62-bd24-1d36ca866e1b",
      amount: "2",
      "authentication.entityId": "8ac7a4ca68c22c4d0168c2caab2e0025",
      currency: "ZAR",
      defaultPaymentMethod: "CARD",
      merchantTransactionId: "Test1234",
      nonce: "JHGJSGHDSKJHGJDHGJH",
      paymentType: "DB",
    };
    expect(sign("3fcd7cf22f55119eadbe02d14de18c0c", fields)).toBe(
      "311ed8e11e2da00d98c7479ca390a5396fe643e13629d850243dada877963afd",
    );
  });
});

test.each([
  ["yoco", "SANDBOX", { SANDBOX_YOCO_SECRET_KEY: "sk_live_synthetic" }, "must be a test key"],
  ["yoco", "PRODUCTION", { PRODUCTION_YOCO_SECRET_KEY: "sk_test_synthetic" }, "must be a live key"],
  ["yoco", "SANDBOX", { SANDBOX_YOCO_API_URL: "http://yoco.invalid" }, "must be an https URL"],
  ["paystack", "SANDBOX", { SANDBOX_PAYSTACK_SECRET_KEY: "sk_live_synthetic" }, "must be a test key"],
  ["paystack", "PRODUCTION", { PRODUCTION_PAYSTACK_SECRET_KEY: "sk_test_synthetic" }, "must be a live key"],
  ["paystack", "SANDBOX", { SANDBOX_PAYSTACK_CUSTOMER_EMAIL: "shop" }, "must be an email address"],
  ["paystack", "SANDBOX", { SANDBOX_PAYSTACK_PAYOUTS: "yes" }, "must be on or off"],
  ["ozow", "SANDBOX", { SANDBOX_OZOW_API_URL: "https://ONE.ozow.com./v1" }, "is the live host"],
  ["ozow", "PRODUCTION", { PRODUCTION_OZOW_SITE_CODE: " " }, "PRODUCTION_OZOW_SITE_CODE must be set"],
  ["peach", "SANDBOX", { SANDBOX_PEACH_API_URL: "https://api.peachpayments.com" }, "is the live host"],
  ["peach", "PRODUCTION", { PRODUCTION_PEACH_LINKS_URL: "https://sandbox-l.ppay.io" }, "is the test host"],
  ["peach", "SANDBOX", { SANDBOX_PEACH_WEBHOOK_URL: undefined }, "SANDBOX_PEACH_WEBHOOK_URL must be set"],
] as const)("%s: %s refuses the settings %j", (name, environment, variables, cause) => {
  expect(open(new STAND_INS[name](environment), variables)).toEqual({
    ok: false,
    message: expect.stringContaining(cause),
  });
});

test.each([
  ["ozow", { SANDBOX_OZOW_CLIENT_SECRET: "wrong" }],
  ["peach", { SANDBOX_PEACH_CLIENT_SECRET: "wrong" }],
  ["yoco", { SANDBOX_YOCO_SECRET_KEY: "sk_test_wrong" }],
  ["paystack", { SANDBOX_PAYSTACK_SECRET_KEY: "sk_test_wrong" }],
] as const)("%s: wrong credentials fail the diagnosis, and a write is refused", async (name, variables) => {
  const rail = connect(new STAND_INS[name](), variables);
  expect((await rail.diagnose())[0]).toMatchObject({ outcome: "failed" });
  expect(await rail.createPayment(paymentRequest())).toMatchObject({ outcome: "refused" });
});

test.each(["ozow", "peach"] as const)(
  "%s: a token that is rejected is replaced, with the write done once",
  async (name) => {
    const standIn = new STAND_INS[name]();
    const rail = connect(standIn);
    await rail.prepare("createPayment");
    standIn.tokens.clear();
    expect(await rail.createPayment(paymentRequest())).toMatchObject({ outcome: "accepted" });
    expect(standIn.held().payments).toHaveLength(1);
  },
);

test.each([
  [["Error", "Incomplete"], "unpaid"],
  [["Error", "Pending"], "unknown"],
  [["Something new"], "unknown"],
  [["Error", "Error", "Incomplete", "Pending", "SUCCESSFUL"], "paid"],
  [["Refunded"], "unknown"],
])("ozow: a link whose attempts are %j is %s", async (attempts, status) => {
  const standIn = new OzowStandIn();
  const rail = connect(standIn);
  const request = paymentRequest();
  const own = { ...request, ...valueOf(await rail.createPayment(request)), createdAtMs: Date.now() };
  for (const attempt of attempts) standIn.pay(own.id, attempt);
  expect(valueOf(await rail.getPayment(own.id, own))).toMatchObject({ status, amountCents: 123_456 });
});

test.each([
  [200, { id: "a1", result: { code: "000.000.000" } }, { outcome: "accepted", value: { status: "completed" } }],
  [200, { id: "a1", "result.code": "000.400.000" }, { outcome: "accepted", value: { status: "pending" } }],
  [200, { id: "a1", result: { code: "700.300.100" } }, { outcome: "contested" }],
  [400, { result: { code: "100.550.701" } }, { outcome: "contested" }],
  [401, {}, { outcome: "refused" }],
  [200, { id: "a1", result: { code: "900.100.300" } }, { outcome: "unknown" }],
  [200, { id: "a1", result: { code: "100.396.104" } }, { outcome: "unknown" }],
  [200, { result: { code: "000.000.000" } }, { outcome: "unknown" }],
  [400, { message: "No code" }, { outcome: "unknown" }],
  [500, { result: { code: "700.300.100" } }, { outcome: "unknown" }],
])("peach: a refund answered HTTP %i with the synthetic %j is %j", async (status, body, expected) => {
  const rail = connect(new PeachStandIn(), {}, async () => Response.json(body, { status }));
  expect(await rail.refund({ ...refundRequest("any"), chargeId: "any" })).toMatchObject(expected);
});

test("peach: a webhook with only its body's signature names the link, and is not believed", async () => {
  const standIn = new PeachStandIn();
  const rail = connect(standIn);
  const { id, aliases } = valueOf(await rail.createPayment(paymentRequest()));
  standIn.pay(id);
  const { headers, body } = standIn.outbox[1]();
  expect(rail.readWebhook(headers, bytes(body))?.report).toMatchObject({ kind: "charge", amountCents: 123_456 });
  expect(rail.readWebhook({}, bytes(body))).toEqual({
    eventId: expect.any(String),
    recordIds: expect.arrayContaining(aliases),
  });
  expect(rail.readWebhook({}, bytes(body.replace("1234.56", "1.00")))).toBeUndefined();
});

test("yoco: a signed event about a test payment is not believed in production", async () => {
  const standIn = new YocoStandIn("PRODUCTION");
  const rail = connect(standIn);
  const { id } = valueOf(await rail.createPayment(paymentRequest()));
  standIn.pay(id);
  Object.assign(standIn, { mode: "test" }).pay(id);
  const hints = standIn.outbox.map((send) => send()).map(({ headers, body }) => rail.readWebhook(headers, bytes(body)));
  expect(hints).toMatchObject([
    { recordIds: [id], report: { kind: "charge" } },
    { recordIds: [id], report: undefined },
  ]);
});

test("peach: a link made between two pages repeats nothing, and another currency is counted, not shown", async () => {
  const standIn = new PeachStandIn();
  const rail = connect(standIn);
  const add = (currency = "ZAR") => standIn.addLink({ merchantInvoiceId: "SHOP0001", amount: 5, currency }).id;
  add("USD");
  const ids = Array.from({ length: 60 }, () => add());
  const first = valueOf(await rail.listPayments({}));
  add();
  const second = valueOf(await rail.listPayments({}, first.nextCursor));
  expect([...first.items, ...second.items].map(({ payment }) => payment.id)).toEqual(ids.toReversed());
  expect(second).toMatchObject({ nextCursor: undefined, unreadable: 1 });
});
