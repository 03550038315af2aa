import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Kernel } from "../../kernel/services.ts";
import { pollOf } from "../../records/poller.ts";
import type { RailRecord } from "../../records/schema.ts";
import { findRecord, recordAliased } from "../../records/store.ts";
import { intentsOn, type Payment } from "./payment.ts";

// A rail that lists charges shows a link's money a second time, as a payment under the charge's own id.

type Services = Pick<Kernel, "db" | "keyring">;

/** The link of Randgate's whose own record has shown this charge. */
export function linkPaidBy(context: Services, payment: Payment): RailRecord | undefined {
  return payment.charges?.[0]?.id === payment.id ? recordAliased(context, payment) : undefined;
}

function likelyLink(context: Services, payment: Payment): RailRecord | undefined {
  const { rail, claimedLinkId: id } = payment;
  return linkPaidBy(context, payment) ?? (id === undefined ? undefined : findRecord(context, { rail, id }));
}

/** Under a second id, a payment would escape its lock and its open refunds. */
export function refuseIfOfLink(context: Services, payment: Payment): Refusal | undefined {
  const link = likelyLink(context, payment);
  if (!link || intentsOn(context, payment).length > 0) return undefined;
  const message = "That is a payment of a link. Use the payment_id in the result of the intent that made the link.";
  return new Refusal("NOT_FOUND", message, { field: "payment_id", intent_id: link.intentId ?? undefined });
}

/** Has a link read again if a listed charge has news of it, as when its webhook was lost after polling had ended. */
export function pollLinkIfBehind(context: Kernel, charge: Payment): void {
  const link = likelyLink(context, charge);
  if (!link) return;
  const isKnown =
    linkPaidBy(context, charge) !== undefined &&
    link.status === charge.status &&
    charge.refunds.every(({ id, status }) => findRecord(context, { rail: charge.rail, id })?.status === status);
  if (!isKnown) context.transact(() => context.schedule.add(pollOf(link), context.clock()));
}
