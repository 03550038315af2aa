import { describe, expect, test, vi } from "vitest";
import { api, chain, newAgent, PAYER, rail, setPolicy, shopPayment } from "../support/actors.ts";
import { newVisitor } from "../support/production.ts";
import { tapWire } from "../support/wire.ts";
import { http, ORIGIN, restart, standInForStitch, useFreshWorld } from "../support/world.ts";
import { deliverWebhooks, serve } from "./stand-ins/index.ts";
import { PeachStandIn } from "./stand-ins/peach.ts";

useFreshWorld();

async function problems(railName: string) {
  const { checks } = await api("GET", "/diagnosis");
  return checks
    .filter((check: any) => check.rail === railName && check.outcome !== "ok")
    .map(({ outcome, name, detail }: any) => `${outcome} ${name}: ${detail}`)
    .join("\n");
}

describe("stitch", () => {
  async function withTestClient(variables = {}) {
    await restart({ ...standInForStitch("SANDBOX"), ...variables });
    return newAgent();
  }
  const queryOf = (url: string) => Object.fromEntries(new URL(url).searchParams);

  test("every link leads back to Randgate's own page, which doctor says to have listed", async () => {
    const agent = await withTestClient();
    const redirect_uri = `${ORIGIN}/return/sandbox`;
    const { result } = await agent.carryOut(agent.link());
    expect(queryOf(result.url)).toEqual({ redirect_uri });
    expect((await agent.check(result.payment_id)).url).toBe(result.url);
    const mandate = await agent.carryOut(agent.mandate());
    expect(queryOf(mandate.result.url)).toEqual({ redirect_uri, returnUrl: redirect_uri });
    expect(await problems("stitch")).toMatch(
      /warning return address: .*http:\/\/localhost\/return\/sandbox .*allow-list/,
    );
  });

  test("the return page says the same whatever its address claims", async () => {
    const plain = await newVisitor().request("/return/production");
    expect(plain).toMatchObject({ status: 200, text: expect.stringContaining("not proof") });
    expect((await newVisitor().request("/return/production?status=complete&id=planted")).html).toBe(plain.html);
  });

  test("an address that is set is used, and one that is no https URL is named", async () => {
    const agent = await withTestClient({ SANDBOX_STITCH_REDIRECT_URI: "https://shop.example/thanks" });
    const { result } = await agent.carryOut(agent.link());
    expect(queryOf(result.url)).toEqual({ redirect_uri: "https://shop.example/thanks" });
    expect(await problems("stitch")).not.toContain("return address");
    await withTestClient({ SANDBOX_STITCH_REDIRECT_URI: "shop.example" });
    expect((await api("GET", "/status")).rail_problem).toContain("SANDBOX_STITCH_REDIRECT_URI must be an https URL");
  });

  test.each([
    [undefined, undefined],
    ["off", undefined],
    ["On", { eft: { enabled: true }, card: { enabled: true } }],
  ])("with CARDS %s, a link asks for the methods %j", async (SANDBOX_STITCH_CARDS, paymentMethods) => {
    const agent = await withTestClient({ SANDBOX_STITCH_CARDS });
    expect(await agent.carryOut(agent.link())).toMatchObject({ state: "executed" });
    const [, { body }]: any = vi.mocked(fetch).mock.calls.at(-1);
    expect(JSON.parse(body).variables.input.paymentMethods).toEqual(paymentMethods);
    const { gaps } = await api("GET", "/money?from=2080-03-01&to=2080-03-31");
    expect(/card/.test(gaps.join())).toBe(paymentMethods !== undefined);
  });

  test("a value of CARDS that is neither on nor off is named", async () => {
    await withTestClient({ SANDBOX_STITCH_CARDS: "visa" });
    expect((await api("GET", "/status")).rail_problem).toBe("SANDBOX_STITCH_CARDS must be on or off.");
  });

  test("a card payment's refund is refused by name, before anybody is asked to approve it", async () => {
    const agent = await newAgent();
    const paymentId = await shopPayment("100", { payer: { ...PAYER, by_card: true } });
    const why = expect.stringMatching(/by card.*Stitch's dashboard/);
    expect(await agent.check(paymentId)).toMatchObject({ outcome: "paid", refundable_zar: "0.00", meaning: why });
    expect(await agent.refund(paymentId, "10")).toMatchObject({ code: "PAYMENT_NOT_REFUNDABLE", message: why });
    expect((await rail()).refunds).toEqual([]);
  });

  test("the paying account's label is not passed off as the payer's name", async () => {
    const { meaning } = await (await newAgent()).check(await shopPayment());
    expect(meaning).toContain("does not show who paid");
  });

  test.each([
    ["invalid_merchant", "failed"],
    ["unsupported_payment_method", "failed"],
    ["bad_user_input", "failed"],
    ["duplicate_nonce", "unknown"],
    ["internal_error", "unknown"],
  ])("a write that is answered with the code %s is %s", async (code, state) => {
    const agent = await newAgent();
    const errors = [{ message: "Synthetic.", path: ["clientPaymentInitiationRequestCreate"], extensions: { code } }];
    const answer = { status: 200, body: JSON.stringify({ data: null, errors }) };
    tapWire(async (body, forward) => (body.includes("mutation") ? answer : forward()));
    expect(await agent.carryOut(agent.link())).toMatchObject({ state, detail: expect.stringContaining(code) });
  });

  test("credentials that are refused may be Stitch Express's, but an outage is not blamed on that", async () => {
    await withTestClient();
    vi.mocked(fetch).mockImplementation(async () => Response.json({ error: "invalid_client" }, { status: 400 }));
    expect(await problems("stitch")).toMatch(/failed credentials: .*invalid_client.*Stitch Express/);
    vi.mocked(fetch).mockImplementation(async () => new Response("", { status: 503 }));
    expect(await problems("stitch")).not.toContain("Express");
  });
});

describe("peach", () => {
  async function business(variables = {}) {
    const peach = new PeachStandIn();
    await restart({ ...serve(peach), ...variables });
    await setPolicy({ default_rail: "peach" });
    return { peach, agent: await newAgent() };
  }

  test("a link is delivered to the business's own address, and to nobody else", async () => {
    const { peach, agent } = await business();
    expect(await agent.carryOut(agent.link())).toMatchObject({ state: "executed" });
    expect(JSON.parse(peach.writes[0].body)).toMatchObject({
      customer: { email: peach.variables.SANDBOX_PEACH_EMAIL },
      options: { sendEmail: true, sendSms: false, sendWhatsapp: false },
    });
    expect(await problems("peach")).toBe("");
  });

  test("without that address, doctor and a refused link both name the setting", async () => {
    const { agent } = await business({ SANDBOX_PEACH_EMAIL: undefined });
    expect(await problems("peach")).toMatch(/^warning delivery: .*SANDBOX_PEACH_EMAIL/);
    expect(await agent.carryOut(agent.link())).toMatchObject({
      state: "failed",
      detail: expect.stringContaining("SANDBOX_PEACH_EMAIL"),
    });
  });

  test("an unsigned message gets 200 and changes nothing, and a wrong signature does not", async () => {
    const { peach, agent } = await business();
    const { payment_id } = (await agent.carryOut(agent.link())).result;
    peach.pay(payment_id);
    const { headers, body } = peach.outbox[0]();
    const post = async (init: object) => (await http("/webhooks/sandbox/peach", { method: "POST", ...init })).status;
    expect([await post({ body: '{"test":true}' }), await post({}), await post({ body })]).toEqual([200, 200, 200]);
    expect(await post({ headers, body: `${body} ` })).toBe(401);
    expect(await post({ body: `id=${payment_id}&signature=${"0".repeat(64)}` })).toBe(401);
    expect(await chain("webhook_received")).toEqual([]);
  });

  test("Apple Pay is refunded by the connector's id, once a webhook has brought it", async () => {
    const { peach, agent } = await business();
    const { payment_id } = (await agent.carryOut(agent.link("100"))).result;
    peach.pay(payment_id, "APPLEPAY");
    expect(await agent.refund(payment_id, "40")).toMatchObject({
      code: "PAYMENT_NOT_REFUNDABLE",
      message: expect.stringContaining("dashboard"),
    });
    await deliverWebhooks(peach);
    expect(await agent.carryOut(agent.refund(payment_id, "40"))).toMatchObject({ state: "executed" });
    peach.finishRefunds();
    await deliverWebhooks(peach);
    expect(peach.held().refunds).toEqual([4000]);
    expect(await agent.check(payment_id)).toMatchObject({
      amount_zar: "100.00",
      refundable_zar: "60.00",
      refunds: [{ refund_status: "completed" }],
    });
  });
});
