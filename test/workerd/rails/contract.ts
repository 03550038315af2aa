import { beforeEach, describe, expect, test, vi } from "vitest";
import { DAY_MS } from "../../../core/values/calendar.ts";
import type { OwnLink, PaymentLink, Rail, Read, Sent } from "../../../providers/rails/contract/rail.ts";

/** An adapter joined to a stateful stand-in for its provider, and the levers that the contract needs. */
interface RailUnderTest {
  rail: Rail;
  /** Pays a link, lets the money arrive, and returns a webhook that the provider sent about it. */
  pay(paymentId: string): Promise<{ headers: Record<string, string>; body: string }>;
  /** Makes the next write fail in this way. */
  fail(how: "lose_request" | "lose_reply" | "server_error"): Promise<unknown>;
  /** What the provider really holds, in cents. */
  held(): Promise<{ payments: number[]; refunds: number[] }>;
}

export function valueOf<Value>(answer: Read<Value> | Sent<Value>): Value {
  if (!("value" in answer)) throw new Error(answer.message);
  return answer.value;
}

export const paymentRequest = (amountCents = 123_456) => ({
  nonce: crypto.randomUUID(),
  amountCents,
  businessReference: "INV1",
  payerReference: "Shop",
  description: "INV-1",
  expiresAtMs: Date.now() + DAY_MS,
});

export const refundRequest = (paymentId: string, amountCents = 1001) => ({
  nonce: crypto.randomUUID(),
  paymentId,
  amountCents,
  reason: "requested_by_user" as const,
  payerReference: "Refund",
});

/** What the Ledger relies on, whichever rail it talks to. Where rails differ, each must do what it declares. */
export function railContract(name: string, connect: () => RailUnderTest) {
  describe("the Rail contract", () => {
    let subject: RailUnderTest;
    let rail: Rail;
    beforeEach(() => {
      subject = connect();
      rail = subject.rail;
    });

    async function link(request = paymentRequest()): Promise<OwnLink & PaymentLink> {
      return { ...request, ...valueOf(await rail.createPayment(request)), createdAtMs: Date.now() };
    }
    async function paidLink() {
      const own = await link();
      await subject.pay(own.id);
      return own;
    }
    const read = async (own: OwnLink) => valueOf(await rail.getPayment(own.id, own));
    const refundOf = async (own: OwnLink, amountCents?: number) => ({
      ...refundRequest(own.id, amountCents),
      chargeId: rail.capabilities.refundsByCharge ? (await read(own))?.charges?.[0]?.id : undefined,
    });

    test.each([1, 10, 1999, 123_456, 10_000_000])(
      `${name}: a link for %i cents is exact, or under the minimum`,
      async (amountCents) => {
        const request = paymentRequest(amountCents);
        const sent = await rail.createPayment(request);
        const isAllowed = amountCents >= rail.capabilities.minAmountCents;
        expect(sent.outcome).toBe(isAllowed ? "accepted" : "refused");
        expect(await subject.held()).toEqual({ payments: isAllowed ? [amountCents] : [], refunds: [] });
      },
    );

    test(`${name}: a new link reads back unpaid`, async () => {
      const own = await link();
      const { id, url, amountCents, expiresAtMs } = own;
      expect(await read(own)).toMatchObject({
        id,
        url,
        amountCents,
        expiresAtMs,
        status: "unpaid",
        moneyReceived: "no",
        refunds: [],
      });
    });

    test(`${name}: references and a lifetime at the declared limits are accepted`, async () => {
      const { business, payer, refund } = rail.referenceLengths;
      const own = await link({
        ...paymentRequest(),
        businessReference: "B".repeat(business),
        payerReference: "P".repeat(payer),
        description: "D".repeat(40),
        expiresAtMs: Date.now() + (rail.capabilities.maxLinkDays ?? 1) * DAY_MS,
      });
      await subject.pay(own.id);
      const request = { ...(await refundOf(own)), payerReference: "R".repeat(refund) };
      expect(await rail.refund(request)).toMatchObject({ outcome: "accepted", value: { amountCents: 1001 } });
    });

    test(`${name}: a paid link reads as paid, and its webhook names it unless it was altered`, async () => {
      const own = await link();
      const { headers, body } = await subject.pay(own.id);
      expect(await read(own)).toMatchObject({ status: "paid", amountCents: 123_456 });
      const named = rail.readWebhook(headers, new TextEncoder().encode(body))?.recordIds;
      expect([own.id, ...(own.aliases ?? [])].filter((id) => named?.includes(id))).toHaveLength(1);
      expect(rail.readWebhook(headers, new TextEncoder().encode(`${body} `))).toBeUndefined();
      expect(rail.readWebhook({}, new TextEncoder().encode(body))).toBeUndefined();
    });

    test(`${name}: cancelling, if it is offered, ends an unpaid link and leaves a paid one paid`, async () => {
      const [unpaid, paid] = [await link(), await paidLink()];
      for (const { id } of [unpaid, paid]) await rail.cancelPayment?.({ nonce: crypto.randomUUID(), paymentId: id });
      const ended = rail.cancelPayment ? "cancelled" : "unpaid";
      expect([await read(unpaid), await read(paid)]).toMatchObject([{ status: ended }, { status: "paid" }]);
    });

    test(`${name}: an id that names nothing is an answer, not a failure`, async () => {
      for (const id of ["nothing", "", '"}{', "é", "..", crypto.randomUUID()])
        expect(await rail.getPayment(id)).toEqual({ ok: true, value: undefined });
    });

    test(`${name}: a repeated refund moves money once exactly where a resend is declared safe`, async () => {
      const own = await paidLink();
      const request = await refundOf(own);
      const { id } = valueOf(await rail.refund(request));
      vi.setSystemTime(Date.now() + Math.max(0, (rail.resendWindowMs.refund ?? 0) - 1));
      await rail.refund(request);
      const made = rail.resendWindowMs.refund ? [{ id }] : [{ id }, {}];
      expect((await subject.held()).refunds).toEqual(made.map(() => 1001));
      expect((await read(own))?.refunds).toMatchObject(
        rail.capabilities.hasRefundLookup ? made.map((each) => ({ ...each, amountCents: 1001 })) : [],
      );
    });

    test(`${name}: a refund that is turned down has moved nothing`, async () => {
      for (const request of [await refundOf(await link()), await refundOf(await paidLink(), 123_457)]) {
        expect((await rail.refund(request)).outcome).toBeOneOf(["refused", "contested"]);
      }
      expect((await subject.held()).refunds).toEqual([]);
    });

    describe.each([
      ["lose_request", 0],
      ["server_error", 0],
      ["lose_reply", 1],
    ] as const)("after %s", (how, count) => {
      test(`${name}: a link is unknown, is not resent, and a lookup or a resend then yields just one`, async () => {
        await link();
        const request = paymentRequest();
        await subject.fail(how);
        expect(await rail.createPayment(request)).toMatchObject({ outcome: "unknown" });
        expect((await subject.held()).payments).toHaveLength(count + 1);

        const found = rail.findPayments && valueOf(await rail.findPayments(request.nonce, Date.now()));
        expect(found?.map(({ nonce }) => nonce)).toEqual(found && Array(count).fill(request.nonce));
        if (!found?.length) await link(request);
        expect((await subject.held()).payments).toHaveLength(2);
      });

      test(`${name}: a refund is unknown, and is not resent`, async () => {
        const request = await refundOf(await paidLink());
        await subject.fail(how);
        expect(await rail.refund(request)).toMatchObject({ outcome: "unknown" });
        expect((await subject.held()).refunds).toHaveLength(count);
      });
    });

    test(`${name}: a list holds each payment of its period; without a list, no outside link is known`, async () => {
      const listedId = async () =>
        rail.capabilities.listsCharges ? (await read(await paidLink())).charges[0].id : (await link()).id;
      const ids = [await listedId(), await listedId(), await listedId()];
      expect(valueOf(await rail.getPayment(ids[0]))?.id).toBe(rail.listPayments && ids[0]);
      if (!rail.listPayments) return;
      const { items } = valueOf(await rail.listPayments({ fromMs: Date.now() }));
      expect(items.map((item) => item.payment.id).toSorted()).toEqual(ids.toSorted());
      expect(valueOf(await rail.listPayments({}, items[0].cursor)).items).toEqual(items.slice(1));
      expect(valueOf(await rail.listPayments({ beforeMs: Date.now() })).items).toEqual([]);
    });

    test(`${name}: a diagnosis passes, and changes nothing`, async () => {
      const checks = await rail.diagnose();
      expect(checks.map(({ outcome }) => outcome)).toContain("ok");
      expect(checks.filter(({ outcome }) => outcome === "failed")).toEqual([]);
      expect(await subject.held()).toEqual({ payments: [], refunds: [] });
    });
  });
}
