import { maskPersonName } from "../../../../core/privacy/masking.ts";
import { sumCents } from "../../../../core/values/money.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { outcomeOfRecord } from "../../records/statuses.ts";
import { findRecord } from "../../records/store.ts";
import { findMovement, type Money, outgoing } from "../books/index.ts";
import { reportsOf } from "./memory.ts";
import { fullReference, type Payment } from "./payment.ts";

/** A payment and its refunds, for the books. */
export function moneyOf(context: Lifecycle, payment: Payment): Money[] {
  const { rail, id, nonce, status, receivedAtMs, paidAtMs, createdAtMs, externalReference } = payment;
  const record = findRecord(context, payment);
  const outcome = outcomeOfRecord(payment);
  const about = {
    paymentId: id,
    party: maskPersonName(payment.payer?.name ?? ""),
    reference: fullReference(context, payment),
    externalReference,
    accountNumber: payment.payer?.accountNumber,
  };
  // A link's last change is the least good date, since it can move.
  const dateMs = (): number =>
    receivedAtMs ??
    paidAtMs ??
    record?.settledAtMs ??
    findMovement(context, payment, false)?.atMs ??
    payment.updatedAtMs ??
    createdAtMs;
  // A link that is paid again may be paid in another month.
  const repeats =
    outcome === "paid" && record?.timesPaid
      ? reportsOf(context, payment)
          .filter(({ kind }) => kind === "charge")
          .slice(1 - record.timesPaid)
      : [];
  const paid = { ...about, rail, type: "payment", status, outcome } as const;
  const amountCents = payment.amountCents - sumCents(repeats);
  return [
    { ...paid, id, nonce, amountCents, createdAtMs, settledAtMs: outcome === "paid" ? dateMs() : undefined },
    ...repeats.map((charge) => ({
      ...paid,
      id: charge.id,
      amountCents: charge.amountCents,
      createdAtMs: charge.atMs,
      settledAtMs: charge.atMs,
    })),
    ...payment.refunds.map((refund) => ({ ...outgoing(context, rail, refund), ...about, type: "refund" }) as const),
  ];
}
