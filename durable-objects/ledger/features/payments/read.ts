import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail, RailRefund } from "../../../../providers/rails/contract/rail.ts";
import { recoveryOf } from "../../lifecycle/due.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { RecordType } from "../../records/poller.ts";
import { noteSighting, type Sighting } from "../../records/sightings.ts";
import { STATUSES } from "../../records/statuses.ts";
import { recordsUnder } from "../../records/store.ts";
import { book, unbook } from "../books/index.ts";
import { refuseIfOfLink } from "./charges.ts";
import { noteDoubledRefunds } from "./doubled-refunds.ts";
import { ownLink, storeReport, withMemory } from "./memory.ts";
import { moneyOf } from "./money.ts";
import { intentsOn, paidAgainWarning, type Payment, timesPaid } from "./payment.ts";
import { refundIntents } from "./refundable.ts";
import { noSuchPayment } from "./routing.ts";

// A payment is watched once Randgate has created or refunded it.

/** Hold the payment's lock, so that an older answer cannot overwrite a newer one. */
export async function readPayment(context: Lifecycle, rail: Rail, paymentId: string): Promise<Payment | Refusal> {
  const read = await rail.getPayment(paymentId, ownLink(context, { rail: rail.name, id: paymentId }));
  if (!read.ok) return new Refusal("RAIL_UNAVAILABLE", read.message);
  // Under a second spelling of its id, a payment would escape its lock and its open refunds.
  if (read.value?.id !== paymentId) return noSuchPayment();

  const payment = withMemory(context, rail, read.value);
  const ofLink = refuseIfOfLink(context, payment);
  if (ofLink) return ofLink;
  context.transact(() => {
    context.known.remember(payment.payer?.accountNumber);
    if (isWatched(context, rail, payment)) noteChanges(context, payment);
    if (!rail.resendWindowMs.refund) noteDoubledRefunds(context, payment);
    // Until its link was read, the list had it as a payment by itself.
    const [first] = rail.capabilities.listsCharges ? (payment.charges ?? []) : [];
    if (first && first.id !== paymentId) unbook(context, { rail: rail.name, id: first.id });
    for (const money of moneyOf(context, payment)) book(context, money);
  });
  return payment;
}

/** Without a refund lookup the watch starts before the send, since a webhook may be the only answer to it. */
function isWatched(context: Lifecycle, rail: Rail, payment: Payment): boolean {
  if (recordsUnder(context, payment).length > 0) return true;
  return !rail.capabilities.hasRefundLookup && refundIntents(context, payment).length > 0;
}

function noteChanges(context: Lifecycle, payment: Payment): void {
  const { rail, id, status, amountCents, moneyReceived, charges = [] } = payment;
  const count = timesPaid(payment);
  const aliases = [...(payment.aliases ?? []), ...charges.map((charge) => charge.id)];
  const statusAtMs = payment.receivedAtMs ?? payment.paidAtMs ?? payment.updatedAtMs;
  const isNews = noteSighting(
    context,
    rail,
    { type: "payment", id, status, statusAtMs, amountCents, moneyReceived, timesPaid: count, aliases },
    { money_received: moneyReceived, count, detail: paidAgainWarning(payment) },
  );
  // A month's books need the date of each, and cannot ask a rail that has no list.
  for (const { atMs, ...charge } of isNews && count ? charges : []) {
    if (atMs !== undefined) storeReport(context, payment, { ...charge, kind: "charge", atMs });
  }
  for (const refund of payment.refunds) {
    const sighting = { ...sightingOf(refund), parentId: id, statusAtMs: refund.statusAtMs };
    noteSighting(context, rail, sighting, { payment_id: id, detail: refund.detail });
  }
}

export function sightingOf({ id, paymentId, status, amountCents, detail }: RailRefund): Sighting {
  return { type: "refund", id, parentId: paymentId, status, amountCents, detail };
}

/** A refund is read with its payment. */
export const PAYMENT_RECORDS: RecordType<Lifecycle> = {
  readAs: "payment",
  read: readPayment,
  pollAtLeastMs: ({ capabilities }) => (capabilities.paysAfterEnd ? STATUSES.paid.pollForMs : 0),
  takeReport(context, payment, report) {
    const detail = report.kind === "refund" && report.detail && maskErrorText(report.detail, context.known);
    storeReport(context, payment, detail ? { ...report, detail } : report);
    for (const intent of intentsOn(context, payment).filter(({ state }) => state === "unknown")) {
      context.schedule.add(recoveryOf(intent), context.clock());
    }
  },
};
