import { maskFreeText, maskNumber } from "../../../../core/privacy/masking.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { findRecord, type RecordKey } from "../../records/store.ts";
import { type Money, senderOf } from "./money.ts";
import type { MovementRow } from "./schema.ts";
import { deleteMovement, findMovement, storeMovement } from "./store.ts";

/** The movements that the rail's word on a thing amounts to. */
export function movementsOf({
  type,
  amountCents,
  settledAtMs,
  reversedAtMs,
}: Money): Pick<MovementRow, "atMs" | "amountCents" | "isReversal">[] {
  const signedCents = type === "payment" ? amountCents : -amountCents;
  return [
    ...(settledAtMs === undefined ? [] : [{ atMs: settledAtMs, amountCents: signedCents, isReversal: false }]),
    ...(reversedAtMs === undefined ? [] : [{ atMs: reversedAtMs, amountCents: -signedCents, isReversal: true }]),
  ];
}

/**
 * Brings the books into line with what a rail has said, and answers how many movements that wrote. The answer may be
 * older than one that is booked already, so only a payment that the rail has taken back or doubts is ever removed.
 */
export function book(context: Lifecycle, money: Money): number {
  const isTakenBack = money.type === "payment" && (money.outcome === "not_received" || money.outcome === "unknown");
  if (isTakenBack) unbook(context, money);

  const due = movementsOf(money);
  const intent = due.length > 0 ? senderOf(context, money) : undefined;
  const changed = due.filter(({ atMs, amountCents, isReversal }) => {
    const stored = findMovement(context, money, isReversal);
    return stored?.atMs !== atMs || stored.amountCents !== amountCents || stored.intentId !== (intent?.id ?? null);
  });
  const known = context.known.including(changed.length > 0 && money.accountNumber ? [money.accountNumber] : []);
  for (const movement of changed) {
    storeMovement(context, {
      ...movement,
      id: money.id,
      source: money.rail,
      type: money.type,
      party: maskFreeText(intent?.preview.payee?.name ?? money.party, known),
      reference: maskFreeText(intent?.preview.reference ?? money.reference, known),
      externalReference: money.externalReference === undefined ? null : maskFreeText(money.externalReference, known),
      payerAccount: money.paymentId && money.accountNumber ? maskNumber(money.accountNumber) : null,
      partyId: customerOf(context, money) ?? null,
      line: null,
      paymentId: money.paymentId ?? null,
      intentId: intent?.id ?? null,
    });
  }
  return changed.length;
}

export function unbook(context: Lifecycle, payment: RecordKey): void {
  const booked = findMovement(context, payment, false);
  if (booked) deleteMovement(context, booked);
}

/** Where it is the payment of an invoice's link, or a refund of that. */
function customerOf(context: Lifecycle, { rail, paymentId }: Money): string | undefined {
  const intentId = paymentId && findRecord(context, { rail, id: paymentId })?.intentId;
  return intentId ? loadIntent(context, intentId).preview.invoice?.customer_id : undefined;
}
