import { sumCents } from "../../../core/values/money.ts";
import type { PaymentStatus } from "../../../core/vocabulary/payment.ts";
import type { OwnLink, PaymentLink, RailPayment, RailRefund } from "../contract/rail.ts";
import {
  PAID_STATUSES,
  type PaymentRequestRecord,
  referenceAlias,
  type Transaction,
  UNPAID_STATUSES,
} from "./records.ts";

// A payment is one of Randgate's payment requests with its transactions, or any other transaction by itself.

// The ways in which a request can be marked as paid in the dashboard.
const OFFLINE_METHODS = new Set(["cash", "pos", "cheque", "bank transfer", "other"]);

/** No answer has the address, so it is put together here. */
export function linkOf(code: string): PaymentLink {
  return { id: code, url: `https://paystack.com/pay/${code}` };
}

type Taken = Pick<
  RailPayment,
  "amountCents" | "status" | "moneyReceived" | "paidAtMs" | "aliases" | "charges" | "refunds" | "fees"
>;

/** Undefined if none of the attempts was paid. */
function takenBy(paymentId: string, attempts: Transaction[], refunds: RailRefund[]): Taken | undefined {
  const paid = attempts.filter(({ status }) => PAID_STATUSES.has(status)).toSorted((a, b) => a.atMs - b.atMs);
  if (paid.length === 0) return undefined;
  // Money has gone back, and nothing says how much.
  const isUnexplained = paid.some(
    ({ id, status }) => status === "reversed" && !refunds.some(({ chargeId }) => chargeId === id),
  );
  return {
    amountCents: sumCents(paid),
    status: isUnexplained ? "unknown" : "paid",
    moneyReceived: "unknown",
    paidAtMs: paid[0]?.atMs,
    aliases: paid.map(({ reference }) => referenceAlias.parse(reference)),
    charges: paid.map(({ id, amountCents, atMs }) => ({ id, amountCents, atMs })),
    refunds: refunds.map((refund) => ({ ...refund, paymentId })),
    fees: paid.flatMap(({ fees }) => fees),
  };
}

function nothingTaken(amountCents: number, status: PaymentStatus): Taken {
  return { amountCents, status, moneyReceived: status === "unknown" ? "unknown" : "no", refunds: [] };
}

function statusWithoutCharge(request: PaymentRequestRecord, attempts: Transaction[]): PaymentStatus {
  if (attempts.some(({ status }) => !UNPAID_STATUSES.has(status))) return "unknown";
  if (request.paid) return OFFLINE_METHODS.has(request.payment_method ?? "") ? "closed_by_hand" : "unknown";
  if (request.archived) return "cancelled";
  return request.status === "pending" ? "unpaid" : "unknown";
}

export function paymentOfRequest(
  request: PaymentRequestRecord,
  attempts: Transaction[],
  refunds: RailRefund[],
  own?: OwnLink,
): RailPayment {
  const { request_code: id, amount, createdAtMs } = request;
  return {
    ...linkOf(id),
    nonce: own?.nonce ?? request.metadata?.nonce,
    businessReference: request.description ?? "",
    payerReference: "",
    createdAtMs,
    expiresAtMs: own?.expiresAtMs,
    ...(takenBy(id, attempts, refunds) ?? nothingTaken(amount, statusWithoutCharge(request, attempts))),
  };
}

export function paymentOfTransaction(transaction: Transaction, refunds: RailRefund[]): RailPayment {
  const { id, status, amountCents, reference, createdAtMs, linkId } = transaction;
  return {
    id,
    url: "",
    claimedLinkId: linkId,
    businessReference: reference,
    payerReference: "",
    createdAtMs,
    ...(takenBy(id, [transaction], refunds) ??
      nothingTaken(amountCents, UNPAID_STATUSES.has(status) ? "unpaid" : "unknown")),
  };
}
