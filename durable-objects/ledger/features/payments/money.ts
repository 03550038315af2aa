import { maskPersonName } from "../../../../core/privacy/masking.ts";
import { sumCents } from "../../../../core/values/money.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { outcomeOfRecord } from "../../records/statuses.ts";
import { findRecord } from "../../records/store.ts";
import { feesOf, findMovement, type Money, outgoing } from "../books/index.ts";
import { linkPaidBy } from "./charges.ts";
import { reportsOf } from "./memory.ts";
import { fullReference, type Payment } from "./payment.ts";

/** A payment with its refunds and fees, for the books. */
export function moneyOf(context: Lifecycle, payment: Payment): Money[] {
  const { rail, id, nonce, status, receivedAtMs, paidAtMs, createdAtMs, externalReference } = payment;
  const record = findRecord(context, payment);
  const outcome = outcomeOfRecord(payment);
  const link = linkPaidBy(context, payment);
  const about = {
    paymentId: link?.id ?? id,
    party: maskPersonName(payment.payer?.name ?? ""),
    reference: link?.intentId ? loadIntent(context, link.intentId).preview.reference : fullReference(context, payment),
    externalReference,
    accountNumber: payment.payer?.accountNumber,
  };
  const goingOut = [
    ...payment.refunds.map((refund) => ({ ...outgoing(context, rail, refund), ...about, type: "refund" }) as const),
    ...feesOf(rail, payment).map((fee) => ({ ...fee, reference: about.reference })),
  ];
  // The link's own record books what was paid.
  if (link) return goingOut;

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
    ...goingOut,
  ];
}
