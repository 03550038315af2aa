import { beforeEach, describe, expect, test, vi } from "vitest";
import { DAY_MS } from "../../../core/values/calendar.ts";
import type { BankAccount, PayoutRail } from "../../../providers/rails/contract/payouts.ts";
import type { Rail } from "../../../providers/rails/contract/rail.ts";
import { valueOf } from "./contract.ts";

export type Fate = "completed" | "failed" | "reversed";

/** An adapter joined to a stateful stand-in for its provider, and the levers that the contract needs. */
export interface PayoutsUnderTest {
  rail: Rail;
  /** Makes the next payout's request fail in this way. */
  fail(how: "lose_request" | "lose_reply" | "server_error" | "repeat_request"): Promise<unknown>;
  /** Has a payout made, and takes it to this end. Gives the last webhook that the provider sent about it. */
  takeTo(fate: Fate, make: () => Promise<unknown>): Promise<{ headers: Record<string, string>; body: string }>;
  setFloat(cents: number): Promise<unknown>;
  /** The bank will say that the next account is not its supposed holder's. */
  refuteNext(): Promise<unknown>;
  /** The payouts that the provider really holds, in cents. */
  held(): Promise<number[]>;
}

const ACCOUNT: BankAccount = {
  name: "Karoo Packaging",
  bank: "fnb",
  accountNumber: "62001110001",
  accountType: "current",
};

export const payoutRequest = (amountCents = 123_456, account: Partial<BankAccount> = {}) => ({
  nonce: crypto.randomUUID(),
  amountCents,
  reference: "INV-1",
  account: { ...ACCOUNT, ...account },
});

/** What the Ledger relies on, whichever rail pays out. Where rails differ, each must do what it declares. */
export function payoutContract(name: string, connect: () => Promise<PayoutsUnderTest>) {
  describe(`the payout contract: ${name}`, () => {
    let subject: PayoutsUnderTest;
    let payouts: PayoutRail;
    beforeEach(async () => {
      subject = await connect();
      payouts = subject.rail.payouts;
    });

    test.each([100, 1999, 10_000_000])(
      "a payout of %i cents is exact, and reads back by id and by nonce",
      async (cents) => {
        const request = { ...payoutRequest(cents), reference: "R".repeat(payouts.referenceLength) };
        const { nonce, reference } = request;
        const expected = { nonce, reference, amountCents: cents, accountNumber: ACCOUNT.accountNumber };
        const made = valueOf(await payouts.create(request));
        expect(made).toMatchObject({ ...expected, status: expect.toBeOneOf(["pending", "submitted"]) });
        expect(valueOf(await payouts.get(made.id))).toMatchObject({ ...expected, id: made.id });
        expect(valueOf(await payouts.find(nonce))).toMatchObject({ ...expected, id: made.id });
        expect(await subject.held()).toEqual([cents]);
      },
    );

    test("an account's leading zeros reach the rail", async () => {
      const made = valueOf(
        await payouts.create(payoutRequest(500, { bank: "standard_bank", accountNumber: "001234567" })),
      );
      expect(valueOf(await payouts.get(made.id))?.accountNumber).toBe("001234567");
    });

    test("an id or a nonce that names nothing is an answer, not a failure", async () => {
      await payouts.create(payoutRequest());
      for (const id of ["nothing", "", '"}{', "é", ".."])
        expect(await payouts.get(id)).toEqual({ ok: true, value: undefined });
      expect(await payouts.find(crypto.randomUUID())).toEqual({ ok: true, value: undefined });
    });

    test("a resend at the end of its window pays nothing more, and is not taken for a refusal", async () => {
      const request = payoutRequest();
      await payouts.create(request);
      vi.setSystemTime(Date.now() + subject.rail.resendWindowMs.payout - 1);
      expect((await payouts.create(request)).outcome).toBeOneOf(["accepted", "unknown"]);
      expect(await subject.held()).toEqual([123_456]);
    });

    test("a request that the network delivers twice pays once, and is not taken for a refusal", async () => {
      await subject.fail("repeat_request");
      expect((await payouts.create(payoutRequest())).outcome).toBeOneOf(["accepted", "unknown"]);
      expect(await subject.held()).toEqual([123_456]);
    });

    test.each([
      ["lose_request", 0],
      ["server_error", 0],
      ["lose_reply", 1],
    ] as const)("after %s it is unknown, a lookup tells the truth, and a resend leaves one", async (how, count) => {
      const request = payoutRequest();
      await subject.fail(how);
      expect(await payouts.create(request)).toMatchObject({ outcome: "unknown" });
      expect(await subject.held()).toHaveLength(count);
      expect(valueOf(await payouts.find(request.nonce))?.nonce).toBe(count ? request.nonce : undefined);
      await payouts.create(request);
      expect(await subject.held()).toEqual([123_456]);
    });

    test.each(["completed", "failed", "reversed"] as const)(
      "one that has %s says so, the float agrees, and its webhook names it unless it was altered",
      async (fate) => {
        await subject.setFloat(500_000);
        const request = payoutRequest();
        const { headers, body } = await subject.takeTo(fate, () => payouts.create(request));
        const payout = valueOf(await payouts.find(request.nonce));
        expect(payout.status).toBe(fate);
        expect(fate === "failed" || payout.statusAtMs > payout.createdAtMs).toBe(true);

        const feeCents = (payout.fees ?? []).reduce((sum, fee) => sum + fee.amountCents, 0);
        const spentCents = feeCents + (fate === "completed" ? 123_456 : 0);
        expect(valueOf(await payouts.readFloat()).availableCents).toBe(500_000 - spentCents);
        expect(subject.rail.readWebhook(headers, new TextEncoder().encode(body))?.recordIds).toContain(payout.id);
        expect(subject.rail.readWebhook(headers, new TextEncoder().encode(`${body} `))).toBeUndefined();
      },
    );

    test("one that does not fit the float is refused, or is paused and can be cancelled, as the float says", async () => {
      await subject.setFloat(1000);
      const { refusesWhenShort } = valueOf(await payouts.readFloat());
      const sent = await payouts.create(payoutRequest());
      const paused = "value" in sent ? sent.value : undefined;
      expect(paused?.status ?? sent.outcome).toBeOneOf(refusesWhenShort ? ["refused", "contested"] : ["paused"]);
      expect(await subject.held()).toHaveLength(refusesWhenShort ? 0 : 1);
      if (!paused) return;
      await payouts.cancel?.({ nonce: crypto.randomUUID(), payoutId: paused.id });
      expect(valueOf(await payouts.get(paused.id))?.status).toBe("cancelled");
    });

    test("the list holds each payout that was made before a time", async () => {
      const ids = [];
      for (const cents of [500, 600, 700]) ids.push(valueOf(await payouts.create(payoutRequest(cents))).id);
      const listedBefore = async (beforeMs: number, cursor?: string): Promise<string[]> => {
        const { items, nextCursor, unreadable } = valueOf(await payouts.list(beforeMs, cursor));
        expect(unreadable).toBe(0);
        return [...items.map(({ id }) => id), ...(nextCursor ? await listedBefore(beforeMs, nextCursor) : [])];
      };
      expect((await listedBefore(Date.now() + DAY_MS)).toSorted()).toEqual(ids.toSorted());
      expect(await listedBefore(Date.now())).toEqual([]);
    });

    test("an account is verified or refuted, or at a bank that cannot be asked is neither, and nothing is paid", async () => {
      const person = { ...ACCOUNT, idNumber: "8001015009087" };
      expect(await payouts.verify(person)).toBe("verified");
      expect(await payouts.verify({ ...ACCOUNT, registrationNumber: "2015/123456/07" })).toBe("verified");
      expect(await payouts.verify({ ...person, bank: "za_postbank" })).toBe("unavailable");
      await subject.refuteNext();
      expect(await payouts.verify(person)).toBe("refuted");
      expect(await subject.held()).toEqual([]);
    });
  });
}
