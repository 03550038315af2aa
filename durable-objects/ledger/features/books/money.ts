import type { MovementType } from "../../../../core/books/movement.ts";
import type { MoneyOutcome } from "../../../../core/vocabulary/outcome.ts";
import { RAIL_LABELS, type RailName } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailPayout } from "../../../../providers/rails/contract/payouts.ts";
import type { Fee, Rail, RailRefund, Settlement } from "../../../../providers/rails/contract/rail.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsWithNonce, loadIntent } from "../../lifecycle/store.ts";
import { outcomeOfRecord, type RecordStatus, stageOf } from "../../records/statuses.ts";
import { findRecord, type RecordKey } from "../../records/store.ts";
import { findMovement } from "./store.ts";

/** A payment, a refund, a payout, a fee or a settlement, as far as the books care. Its text is not masked yet. */
export interface Money extends RecordKey {
  type: MovementType;
  nonce?: string;
  paymentId?: string;
  amountCents: number;
  status: RecordStatus;
  outcome: MoneyOutcome;
  party: string;
  reference: string;
  externalReference?: string;
  /** An account that its text may repeat. */
  accountNumber?: string;
  createdAtMs: number;
  settledAtMs?: number;
  reversedAtMs?: number;
}

export interface MoneyPage {
  items: Money[];
  nextCursor?: string;
  unreadable: number;
}

/** One of a rail's lists, as a feature reads it for the books. */
export interface MoneyList {
  isOn(rail: Rail): boolean;
  /** Of those created before a time. */
  readPage(context: Lifecycle, rail: Rail, beforeMs: number, cursor: string | undefined): Promise<MoneyPage | Refusal>;
}

/** Money has left, or has been paid, but the rail does not yet call it settled. */
export function isUnsettled({ outcome }: Money): boolean {
  return outcome === "on_its_way" || outcome === "paused" || outcome === "unknown";
}

/** The rail keeps only the date of the present status. For what came back, the Ledger may remember the other. */
export function outgoing(
  context: Lifecycle,
  rail: RailName,
  { id, nonce, amountCents, status, statusAtMs, createdAtMs }: RailRefund | RailPayout,
): Omit<Money, "type" | "party" | "reference"> {
  const money = { rail, id, nonce, amountCents, status, createdAtMs, outcome: outcomeOfRecord({ status }) };
  if (stageOf(money) === "open") return money;
  if (status === "completed" && statusAtMs !== undefined) return { ...money, settledAtMs: statusAtMs };

  const record = findRecord(context, money);
  const [booked, bookedBack] = [findMovement(context, money, false), findMovement(context, money, true)];
  const settledAtMs =
    booked?.atMs ?? record?.settledAtMs ?? (status === "completed" || status === "reversed" ? createdAtMs : undefined);
  if (settledAtMs === undefined || status === "completed") return { ...money, settledAtMs };
  return {
    ...money,
    outcome: "returned",
    settledAtMs,
    reversedAtMs: statusAtMs ?? bookedBack?.atMs ?? context.clock(),
  };
}

/** What a rail moves by itself. No intent sends it, and it has no status but done. */
export function railsOwn(
  rail: RailName,
  { id, amountCents, atMs }: Fee | Settlement,
): Omit<Money, "type" | "reference"> {
  const done = { status: "completed", outcome: "paid", createdAtMs: atMs, settledAtMs: atMs } as const;
  return { rail, id, amountCents, party: RAIL_LABELS[rail], ...done };
}

export function isRailsOwn({ type }: Money): boolean {
  return type === "fee" || type === "transfer";
}

export function feesOf(rail: RailName, { fees = [] }: { fees?: Fee[] }): Omit<Money, "reference">[] {
  return fees.map((fee) => ({ ...railsOwn(rail, fee), type: "fee" }));
}

/** A second record under one nonce is not what the intent did. */
export function senderOf(context: Lifecycle, { rail, id, nonce }: Money): Intent | undefined {
  const intentId = findRecord(context, { rail, id })?.intentId;
  if (intentId) return loadIntent(context, intentId);
  const [intent] = nonce === undefined ? [] : intentsWithNonce(context, nonce);
  return intent?.recordId === null ? intent : undefined;
}
