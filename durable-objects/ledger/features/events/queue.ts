import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { MINUTE_MS, nextSastDayMs, SECOND_MS } from "../../../../core/values/calendar.ts";
import { perLedger } from "../../kernel/memory.ts";
import { MinuteCounts } from "../../kernel/minute-counts.ts";
import type { Kernel } from "../../kernel/services.ts";
import { selectIntent } from "../../lifecycle/store.ts";
import { hasDestination } from "./destination.ts";

type Services = Pick<Kernel, "clock" | "db" | "cache" | "keyring" | "schedule">;

export type Topic =
  | "waiting"
  | "came_back"
  | "paid_again"
  | "unknown"
  | "held"
  | "at_risk"
  | "file_due"
  | "debit_queried"
  | "repeat_refused"
  | "overruled"
  | "lapsed"
  | "payee_disabled"
  | "guessing"
  | "recovery"
  | "restored"
  | "checkpoint";

// Lets a burst of proposals share one message.
const GATHER_MS = 3 * SECOND_MS;
// Most lost replies are resolved by then, and need nobody.
const STILL_UNKNOWN_MS = 30 * SECOND_MS;

export const NOTIFY = "notify";

const minutesIn = perLedger(() => new MinuteCounts());

/** Books the messages that an entry of the chain calls for. What they say is decided when they are sent. */
export function queueNotifications(context: Services, entry: AuditEntry): void {
  if (!hasDestination(context)) return;
  const { type, actor, state, intent_id, rail_status, count: timesPaid } = entry;
  const nowMs = context.clock();
  const book = (topic: Topic, dueAtMs: number): void =>
    context.schedule.add({ task: NOTIFY, subject: topic, lane: NOTIFY }, dueAtMs);

  book("checkpoint", nextSastDayMs(nowMs));
  if (type === "owner_recovered") book("recovery", nowMs);
  if (type === "ledger_restored") book("restored", nowMs);
  if (type === "account_guesses_ended") book("guessing", nowMs);
  if (type === "payee_disabled" && !actor.startsWith("operator:")) book("payee_disabled", nowMs + MINUTE_MS);
  if (type === "intent_held") book("held", nowMs + MINUTE_MS);
  if (type === "payout_at_risk") book("at_risk", nowMs + MINUTE_MS);
  if (type === "file_due" || type === "repeat_refused") book(type, nowMs + MINUTE_MS);
  if (type.startsWith("debit_")) book("debit_queried", nowMs + MINUTE_MS);
  if (type === "intent_expired" && selectIntent(context, intent_id ?? "")?.approvedAtMs)
    book("lapsed", nowMs + MINUTE_MS);
  if (type === "outcome_overruled") book("overruled", nowMs + GATHER_MS);
  if (type === "intent_unknown") book("unknown", nowMs + STILL_UNKNOWN_MS);
  if (type === "payment_updated" && timesPaid !== undefined) book("paid_again", nowMs + MINUTE_MS);
  const isMoneyOut = type === "payout_updated" || type === "refund_updated";
  if (isMoneyOut && ["paused", "failed", "reversed"].includes(rail_status ?? "")) {
    book("came_back", nowMs + MINUTE_MS);
  }
  if (state === "pending_approval" && type !== "refusal") {
    const { count, endsAtMs } = minutesIn(context.db).add("waiting", nowMs);
    book("waiting", count === 1 ? nowMs + GATHER_MS : endsAtMs);
  }
}
