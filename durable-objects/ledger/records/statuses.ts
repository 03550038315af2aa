import { DAY_MS } from "../../../core/values/calendar.ts";
import type { MandateStatus } from "../../../core/vocabulary/mandate.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import type { PayoutStatus } from "../../../core/vocabulary/payee.ts";
import type { MoneyReceived, PaymentStatus, RefundStatus } from "../../../core/vocabulary/payment.ts";

export type RecordStatus = PaymentStatus | RefundStatus | PayoutStatus | MandateStatus;

interface Meaning {
  outcome: MoneyOutcome;
  /**
   * `open`: it may yet move money. `settled`: it has. `void`: it came to nothing, or was undone.
   * `closed`: it is over, but may have had its effect.
   */
  stage: "open" | "settled" | "void" | "closed";
  /** How long after its last change it may still change by itself. */
  pollForMs: number;
}

export const STATUSES: Record<RecordStatus, Meaning> = {
  unpaid: { outcome: "unpaid", stage: "open", pollForMs: 366 * DAY_MS },
  pending: { outcome: "on_its_way", stage: "open", pollForMs: 45 * DAY_MS },
  submitted: { outcome: "on_its_way", stage: "open", pollForMs: 45 * DAY_MS },
  processing: { outcome: "on_its_way", stage: "open", pollForMs: 45 * DAY_MS },
  paused: { outcome: "paused", stage: "open", pollForMs: 45 * DAY_MS },
  unknown: { outcome: "unknown", stage: "open", pollForMs: 45 * DAY_MS },
  // A customer can stop a mandate at any time.
  granted: { outcome: "authorised", stage: "open", pollForMs: Infinity },
  // Stitch gives up on the money's arrival after seven days.
  paid: { outcome: "paid", stage: "settled", pollForMs: 8 * DAY_MS },
  // How late a bank can still send money back is not documented.
  completed: { outcome: "paid", stage: "settled", pollForMs: 30 * DAY_MS },
  revoking: { outcome: "cancelled", stage: "closed", pollForMs: 45 * DAY_MS },
  closed_by_hand: { outcome: "cancelled", stage: "closed", pollForMs: 0 },
  revoked: { outcome: "cancelled", stage: "void", pollForMs: 0 },
  reversed: { outcome: "returned", stage: "void", pollForMs: 0 },
  cancelled: { outcome: "cancelled", stage: "void", pollForMs: 0 },
  expired: { outcome: "expired", stage: "void", pollForMs: 0 },
  failed: { outcome: "failed", stage: "void", pollForMs: 0 },
};

export function stageOf(record: { status: RecordStatus } | undefined): Meaning["stage"] | undefined {
  return record && STATUSES[record.status].stage;
}

/** A payer finishing at their bank is not yet the money arriving, unless the rail has no more to say. */
const ONCE_PAID: Record<MoneyReceived, MoneyOutcome> = {
  yes: "paid",
  unknown: "paid",
  not_yet: "on_its_way",
  no: "not_received",
};

export function outcomeOfRecord(record: {
  status: RecordStatus;
  moneyReceived?: MoneyReceived | null;
  settledAtMs?: number | null;
}): MoneyOutcome {
  const { status, moneyReceived, settledAtMs } = record;
  if (status === "paid") return ONCE_PAID[moneyReceived ?? "unknown"];
  // A rail may call a refund failed that it had called completed.
  return status === "failed" && settledAtMs ? "returned" : STATUSES[status].outcome;
}
