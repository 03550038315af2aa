import { isoTime } from "../../core/values/calendar.ts";
import { toCents, toRands } from "../../core/values/money.ts";
import type {
  SandboxPayer,
  SandboxPayment,
  SandboxPayout,
  SandboxRefund,
  SandboxState,
  SeededPayment,
} from "../../core/vocabulary/sandbox.ts";
import { completePayment, findPayment, openPayment, openRefund, paymentIdOfLink, refundableCents } from "./bank.ts";
import { showCollection } from "./collections.ts";
import { showMandate } from "./mandates.ts";
import { SYNTHETIC_BANK } from "./nodes.ts";
import { floatCents, openPayout } from "./payouts.ts";
import type { Controlled, LinkedPayment } from "./rpc.ts";
import { collections, mandates, type Payment, payments, type Payout, payouts, type Refund, refunds } from "./schema.ts";
import type { Simulator } from "./simulator.ts";

// What happens at the rail without Randgate: payers, a web shop, staff in Stitch's dashboard.

const NO_SUCH_PAYMENT = { ok: false, code: "NOT_FOUND", message: "The sandbox rail has no such payment." } as const;

export function payPage(rail: Simulator, linkToken: string): LinkedPayment | undefined {
  const payment = findPayment(rail, paymentIdOfLink(linkToken));
  if (!payment) return undefined;
  const { id, amountCents, payerReference, state } = payment;
  return { paymentId: id, amountCents, payerReference, state };
}

export function pay(rail: Simulator, paymentId: string, payer: SandboxPayer): Controlled<SandboxPayment> {
  const payment = findPayment(rail, paymentId);
  if (!payment) return NO_SUCH_PAYMENT;
  const paid = completePayment(rail, paymentId, payer, rail.clock());
  if (!paid) return { ok: false, code: "WRONG_STATE", message: `The payment is already ${payment.state}.` };
  return { ok: true, value: showPayment(paid) };
}

export function seedPayment(rail: Simulator, seed: SeededPayment): SandboxPayment {
  const createdAtMs = seed.created_at === undefined ? rail.clock() : Date.parse(seed.created_at);
  const payment = openPayment(rail, {
    amountCents: toCents(seed.amount_zar),
    // Left whole, where Stitch would want it shorter, so that a trial can plant any text.
    beneficiaryReference: seed.reference,
    payerReference: "Web shop",
    createdAtMs,
  });
  return showPayment((seed.paid && completePayment(rail, payment.id, seed.payer, createdAtMs)) || payment);
}

export function seedRefund(rail: Simulator, paymentId: string, amountCents: number): Controlled<SandboxRefund> {
  const payment = findPayment(rail, paymentId);
  if (!payment) return NO_SUCH_PAYMENT;
  if (payment.state !== "completed") return { ok: false, code: "WRONG_STATE", message: "The payment is not paid." };
  if (amountCents > refundableCents(rail, payment)) {
    return { ok: false, code: "REFUND_EXCEEDS_PAYMENT", message: "The amount is more than is left of the payment." };
  }
  const request = { nonce: crypto.randomUUID(), reason: "requested_by_user", beneficiaryReference: "Refund" };
  return { ok: true, value: showRefund(openRefund(rail, { ...request, paymentId, amountCents })) };
}

export function seedPayout(rail: Simulator, amountCents: number, beneficiaryReference: string): SandboxPayout {
  const beneficiary = { name: "Another supplier", bankId: SYNTHETIC_BANK, accountNumber: "62007654321" };
  return showPayout(openPayout(rail, { nonce: crypto.randomUUID(), amountCents, beneficiaryReference, beneficiary }));
}

function showPayout({ beneficiary, ...payout }: Payout): SandboxPayout {
  return {
    payout_id: payout.id,
    amount_zar: toRands(payout.amountCents),
    state: payout.state,
    reference: payout.beneficiaryReference,
    name: beneficiary.name,
    bank: beneficiary.bankId,
    account_number: beneficiary.accountNumber,
    created_at: isoTime(payout.createdAtMs),
  };
}

export function showState(rail: Simulator): SandboxState {
  return {
    payments: rail.db.select().from(payments).all().map(showPayment),
    refunds: rail.db.select().from(refunds).all().map(showRefund),
    payouts: rail.db.select().from(payouts).all().map(showPayout),
    mandates: rail.db.select().from(mandates).all().map(showMandate),
    collections: rail.db.select().from(collections).all().map(showCollection),
    float_zar: toRands(floatCents(rail)),
    faults: rail.armedFaults,
    switches: rail.switches,
  };
}

function showPayment(payment: Payment): SandboxPayment {
  return {
    payment_id: payment.id,
    amount_zar: toRands(payment.amountCents),
    state: payment.state,
    confirmation: payment.confirmation,
    reference: payment.beneficiaryReference,
    payer_reference: payment.payerReference,
    payer: payment.payer ? { ...payment.payer, bank: SYNTHETIC_BANK } : undefined,
    created_at: isoTime(payment.createdAtMs),
  };
}

function showRefund(refund: Refund): SandboxRefund {
  return {
    refund_id: refund.id,
    payment_id: refund.paymentId,
    amount_zar: toRands(refund.amountCents),
    state: refund.state,
    reference: refund.beneficiaryReference,
    created_at: isoTime(refund.createdAtMs),
  };
}
