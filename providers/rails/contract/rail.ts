import type { Check } from "../../../core/deployment/deployment.ts";
import type { Period } from "../../../core/values/calendar.ts";
import type { MoneyReceived, PaymentStatus, RefundReason, RefundStatus } from "../../../core/vocabulary/payment.ts";
import type { RailName } from "../../../core/vocabulary/rails.ts";
import type { MandateRail } from "./mandates.ts";
import type { PayoutRail } from "./payouts.ts";

// What the Ledger needs from a payment rail, in its own terms. Nothing here is masked yet.
// A nonce has the form of a UUID.

export type Read<Value> = { ok: true; value: Value } | { ok: false; message: string };

/**
 * `refused` promises that the rail did nothing with this send, however often the network delivered it, and `failed`
 * that it did nothing with any send of this nonce. `contested` is a refusal that may be the answer to a second
 * delivery, when the first was carried out. Any other doubt is `unknown`.
 */
export type Sent<Value> =
  | { outcome: "accepted"; value: Value }
  | { outcome: "refused" | "contested" | "failed" | "unknown"; message: string };

export type RailWrite = "createPayment" | "cancelPayment" | "refund" | "payout" | "createMandate" | "endMandate";

export interface RailRefund {
  id: string;
  paymentId: string;
  chargeId?: string;
  /** Absent where the rail keeps none. */
  nonce?: string;
  amountCents: number;
  status: RefundStatus;
  /** The rail's reason for a pause or a failure. */
  detail?: string;
  createdAtMs: number;
  /** When it completed or failed, where the rail says. */
  statusAtMs?: number;
}

export interface PaymentLink {
  id: string;
  url: string;
  /** Other ids by which the rail's webhooks may name it. */
  aliases?: string[];
}

/** One successful payment of a link. */
export interface Charge {
  id: string;
  /** Recognises the charge where a read and a webhook may give it different ids. */
  attemptId?: string;
  amountCents: number;
  /** When it was paid, where the rail says. */
  atMs?: number;
}

/** What the rail kept back or charged. Its id is no other record's. */
export interface Fee {
  id: string;
  amountCents: number;
  atMs: number;
}

/** Takings that the rail has paid into the business's bank account, less fees and refunds. */
export interface Settlement {
  id: string;
  amountCents: number;
  atMs: number;
}

export interface SettlementPage {
  items: Settlement[];
  nextCursor?: string;
  unreadable: number;
}

export interface RailPayment extends PaymentLink {
  /** Only on a payment that Randgate created. */
  nonce?: string;
  /** What was paid, or for any other status what was asked for. */
  amountCents: number;
  status: PaymentStatus;
  moneyReceived: MoneyReceived;
  businessReference: string;
  payerReference: string;
  /** The order number or the like that another system attached. */
  externalReference?: string;
  createdAtMs: number;
  expiresAtMs?: number;
  paidAtMs?: number;
  receivedAtMs?: number;
  /** When the rail last changed it: the nearest that some give to when it was paid. */
  updatedAtMs?: number;
  /** Why this one cannot be refunded from here, though the rail's others can. */
  cannotRefund?: string;
  /** `name` may be only a label that the holder gave the account. */
  payer?: { name: string; bank: string; accountNumber: string };
  /** The oldest first. Only from a rail on which a link can be paid more than once. */
  charges?: Charge[];
  refunds: RailRefund[];
  fees?: Fee[];
  /** For a charge that is shown by itself: the link that it seems to have paid. Only that link's own record proves it. */
  claimedLinkId?: string;
}

/** A link as Randgate handed it out. */
export type OwnLink = Pick<
  RailPayment,
  "id" | "url" | "amountCents" | "businessReference" | "payerReference" | "createdAtMs" | "expiresAtMs"
> & { nonce: string };

export interface PaymentRequest {
  nonce: string;
  amountCents: number;
  businessReference: string;
  payerReference: string;
  /** The reference, for a rail that shows it in its own pages. At most 40 characters. */
  description: string;
  expiresAtMs: number;
}

export interface RefundRequest {
  nonce: string;
  paymentId: string;
  /** Where the rail refunds by charge. */
  chargeId?: string;
  amountCents: number;
  reason: RefundReason;
  payerReference: string;
}

export interface PaymentPage {
  /** Each cursor continues the list after its payment. */
  items: { payment: RailPayment; cursor: string }[];
  /** Absent at the end of the list. A page before the end may be empty. */
  nextCursor?: string;
  /** How many of the page's records could not be read, and are not in `items`. */
  unreadable: number;
}

/** A final outcome that the rail tells only in a webhook, and that cannot be read back. */
export type Report = { atMs: number } & (
  | ({ kind: "charge" } & Charge)
  | ({ kind: "refund" } & Pick<RailRefund, "id" | "chargeId" | "amountCents" | "status" | "detail">)
);

export interface WebhookHint {
  /** The same on every delivery of one event. */
  eventId: string;
  /** The ids or aliases of the records that the event says have changed. */
  recordIds: string[];
  /** Only from a signature that covers the body's exact bytes. */
  report?: Report;
}

/** What a rail can do, beyond what its optional methods show. */
export interface Capabilities {
  minAmountCents: number;
  /** Absent where a link cannot be given an end. */
  maxLinkDays?: number;
  /** Its statement references take nothing but letters and digits. */
  needsPlainReferences?: boolean;
  /** A cancelled or expired link can still turn out paid. */
  paysAfterEnd?: boolean;
  /** Why this account cannot refund, if it cannot. */
  cannotRefund?: string;
  /** Which refunds its lookup misses, as a sentence. */
  unseenRefunds?: string;
  /** A refund names one charge of a link, and not the link. */
  refundsByCharge?: boolean;
  /** Without a lookup, a refund is known only from its reply and from webhooks. */
  hasRefundLookup: boolean;
  /** Its list has no links. It has every charge, a link's too, as a payment under the charge's id. */
  listsCharges?: boolean;
  /** Why this account sends no payouts, if the rail has them. Those made elsewhere are still read. */
  cannotPayOut?: string;
  /** What it charges for without showing the fee on any record. */
  unlistedFees?: string;
}

export interface Rail {
  readonly name: RailName;
  readonly capabilities: Capabilities;
  /** 0 where the rail puts no such reference on a statement. */
  readonly referenceLengths: { business: number; payer: number; refund: number };
  /** For how long after a first send a repeat cannot move money twice. A write without one is never resent. */
  readonly resendWindowMs: Partial<Record<RailWrite, number>>;

  readonly payouts?: PayoutRail;
  readonly mandates?: MandateRail;

  /** Does whatever can fail before a write leaves, so that such a failure is no unknown outcome. */
  prepare(write: RailWrite): Promise<Read<void>>;
  createPayment(request: PaymentRequest): Promise<Sent<PaymentLink>>;
  /** Acceptance does not prove that the link was still unpaid: read it afterwards. */
  cancelPayment?(request: { nonce: string; paymentId: string }): Promise<Sent<void>>;
  refund(request: RefundRequest): Promise<Sent<RailRefund>>;

  /** `own` fills in what the rail does not give back. A rail with no list knows no other links. */
  getPayment(paymentId: string, own?: OwnLink): Promise<Read<RailPayment | undefined>>;
  listPayments?(created: Period, afterCursor?: string): Promise<Read<PaymentPage>>;
  /** Finding nothing does not prove that nothing was created. Without it, only a resend finds a lost link. */
  findPayments?(nonce: string, firstSentAtMs: number): Promise<Read<RailPayment[]>>;
  /** Only where it pays takings over in sums, and never one payment by itself. */
  listSettlements?(afterCursor?: string): Promise<Read<SettlementPage>>;

  /** Confirms the credentials and what they may do, with calls that change nothing. */
  diagnose(): Promise<Check[]>;

  /** Undefined unless the signature is good. Header names are in lower case. */
  readWebhook(headers: Record<string, string>, body: Uint8Array): WebhookHint | undefined;
  /** Only for a rail that tries an address with an unsigned message. Such a one gets 200, and is not read. */
  isUnsigned?(headers: Record<string, string>, body: Uint8Array): boolean;
}
