import { eq } from "drizzle-orm";
import * as z from "zod";
import { closePayment, findPayment, openPayment, openRefund, refundableCents } from "./bank.ts";
import {
  cents,
  type GraphqlRequest,
  requireFreshNonce,
  requireScope,
  requireValid,
  spendNonce,
  stitchError,
} from "./graphql-request.ts";
import { refundNode } from "./nodes.ts";
import { resolvePayment } from "./queries.ts";
import { type Payment, payments } from "./schema.ts";
import type { Simulator } from "./simulator.ts";

interface Arguments {
  input: unknown;
}

const paymentInput = z.object({
  amount: cents,
  payerReference: z.string().min(1).max(12),
  beneficiaryReference: z.string().min(1).max(20),
  externalReference: z.string().max(4096).optional(),
  expireAt: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
});

const refundInput = z.object({
  paymentRequestId: z.string(),
  amount: cents,
  reason: z.string(),
  nonce: z.string().min(1),
  beneficiaryReference: z.string().min(1).max(30),
});

function clientPaymentInitiationRequestCreate({ input }: Arguments, request: GraphqlRequest): object {
  requireScope(request, "client_paymentrequest");
  const { rail } = request;
  const { amount, expireAt, ...references } = requireValid(paymentInput, input);
  if (rail.switches.unique_external_reference && references.externalReference !== undefined) {
    const sameReference = eq(payments.externalReference, references.externalReference);
    if (rail.db.select().from(payments).where(sameReference).get()) {
      throw stitchError("BAD_USER_INPUT", "The external reference has been used.");
    }
  }
  const payment = openPayment(rail, {
    ...references,
    amountCents: amount,
    expiresAtMs: expireAt,
    createdAtMs: rail.clock(),
  });
  return { paymentInitiationRequest: resolvePayment(payment) };
}

function clientPaymentInitiationRequestCancel(
  { input }: { input: { requestId: string } },
  request: GraphqlRequest,
): object {
  requireScope(request, "client_paymentrequest");
  const { id } = requirePayment(request.rail, input.requestId);
  if (!closePayment(request.rail, id, { state: "cancelled" }) && request.rail.switches.refuses_late_cancel) {
    throw stitchError("BAD_USER_INPUT", "The payment request is not pending.");
  }
  return { id };
}

function clientRefundInitiate({ input }: Arguments, request: GraphqlRequest): object {
  requireScope(request, "client_refund");
  const { rail } = request;
  const { paymentRequestId, amount, ...rest } = requireValid(refundInput, input);
  requireFreshNonce(rail, rest.nonce);
  if (rail.switches.refusal_uses_nonce) spendNonce(rail, rest.nonce);

  const payment = requirePayment(rail, paymentRequestId);
  if (payment.state !== "completed") {
    throw stitchError("PAYMENT_INCOMPLETE", "The payment is not complete.", { reason: payment.state.toUpperCase() });
  }
  if (payment.payer?.by_card) throw stitchError("BAD_USER_INPUT", "This refunds only Pay by Bank.");
  if (amount > refundableCents(rail, payment)) {
    throw stitchError("BAD_USER_INPUT", "The amount is more than is left of the payment.");
  }
  spendNonce(rail, rest.nonce);
  return { refund: refundNode(openRefund(rail, { ...rest, paymentId: payment.id, amountCents: amount })) };
}

function requirePayment(rail: Simulator, id: string): Payment {
  const payment = findPayment(rail, id);
  if (!payment) throw stitchError("BAD_USER_INPUT", "No such payment request.");
  return payment;
}

export const MUTATIONS = {
  clientPaymentInitiationRequestCreate,
  clientPaymentInitiationRequestCancel,
  clientRefundInitiate,
};
