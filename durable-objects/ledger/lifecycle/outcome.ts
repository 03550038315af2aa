import { isoTime } from "../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../core/values/money.ts";
import {
  CLOSED_STATES,
  INTENT_STATES,
  type IntentResult,
  type IntentState,
  isCollecting,
  isIn,
  limitOf,
  OPEN_STATES,
  WAITING_STATES,
} from "../../../core/vocabulary/intent.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import { outcomeOfRecord, stageOf } from "../records/statuses.ts";
import { recordOf, recordsUnder } from "../records/store.ts";
import { isBooked } from "./due.ts";
import { cachedFates, type Fate } from "./fate.ts";
import { type ActKind, actOf, type GroupKind } from "./kind.ts";
import { isStranded, keptOfLines } from "./progress.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { linesOf, loadIntent } from "./store.ts";

// The one place that says what an intent's money did.

const BY_STATE = {
  executing: "on_its_way",
  unknown: "unknown",
  failed: "failed",
  rejected: "rejected",
  cancelled: "cancelled",
  expired: "expired",
} as const;

/** A group that has started is as the first of these that any of its lines is. */
const UNFINISHED: MoneyOutcome[] = [
  "unknown",
  "paused",
  "on_its_way",
  "scheduled",
  "awaiting_approval",
  "approved",
  "stuck",
  "awaiting_customer",
];

export function fateOf(context: Lifecycle, intent: Intent): Fate {
  const kind = context.kinds[intent.kind];
  if (kind.is !== "group") return fateOfAct(context, intent, kind);
  const load = (): Fate => fateOfGroup(context, intent, kind);
  if (context.isForPage || isIn(OPEN_STATES, intent.state)) return keptOfLines(context, intent, "fate", load);
  return cachedFates.get(context.cache, load, intent.id);
}

function fateOfAct(
  context: Lifecycle,
  intent: Intent,
  kind: ActKind,
  groupIsBooked = isGroupBooked(context, intent),
): Fate {
  const { state } = intent;
  if (state === "pending_approval" || state === "approved") {
    return {
      outcome: whileWaiting(intent, isStranded(context, intent), groupIsBooked || isBooked(context, intent)),
      paidCents: 0,
    };
  }
  if (state !== "executed") return { outcome: BY_STATE[state], paidCents: 0 };

  const record = recordOf(context, intent);
  // Money out with no record was settled on a person's word.
  const unrecorded = limitOf(intent.kind) === "money_out" ? "paid" : "done";
  const outcome = record
    ? (kind.is === "rail" && kind.outcomes?.[record.status]) || outcomeOfRecord(record)
    : unrecorded;
  if (outcome !== "paid") return { outcome, paidCents: 0 };
  return { outcome, paidCents: record?.amountCents ?? intent.amountCents, paidAtMs: record?.settledAtMs ?? undefined };
}

function isGroupBooked(context: Lifecycle, { state, batchId }: Intent): boolean {
  return state === "approved" && batchId !== null && isBooked(context, loadIntent(context, batchId));
}

function whileWaiting({ state }: Intent, isStuck: boolean, goesByItself: boolean): MoneyOutcome {
  if (isStuck) return "stuck";
  if (state === "pending_approval") return "awaiting_approval";
  return goesByItself ? "scheduled" : "approved";
}

function fateOfGroup(context: Lifecycle, group: Intent, { lineKind }: GroupKind): Fate {
  const [kind, goesByItself] = [actOf(context, { kind: lineKind }), isBooked(context, group)];
  if (!kind) throw new Error("A group's lines cannot be groups");
  const lines = linesOf(context, group.id)
    .filter((line) => line.kind === lineKind)
    .map((line) => ({
      id: line.id,
      amountCents: line.amountCents,
      fate: fateOfAct(context, line, kind, goesByItself),
    }));
  const paidTimes = lines.flatMap(({ fate }) => fate.paidAtMs ?? []);
  return {
    outcome: outcomeOfGroup(
      group,
      lines.map(({ fate }) => fate.outcome),
      goesByItself,
    ),
    paidCents: lines.reduce((cents, { fate }) => cents + fate.paidCents, 0),
    paidAtMs: paidTimes.length > 0 ? Math.max(...paidTimes) : undefined,
    lines,
  };
}

function outcomeOfGroup(group: Intent, outcomes: MoneyOutcome[], goesByItself: boolean): MoneyOutcome {
  const { state } = group;
  const has = (outcome: MoneyOutcome): boolean => outcomes.includes(outcome);
  if (state === "pending_approval" || state === "approved") {
    return whileWaiting(group, has("stuck") && !has(whileWaiting(group, false, goesByItself)), goesByItself);
  }
  if (state === "rejected" || state === "cancelled" || state === "expired") return state;
  // One customer who stops a mandate does not pause the others.
  const unfinished = UNFINISHED.find((outcome) => has(outcome) && !(outcome === "paused" && has("authorised")));
  if (unfinished) return unfinished;
  if (has("paid")) return outcomes.every((outcome) => outcome === "paid") ? "paid" : "part_paid";
  if (has("authorised")) return outcomes.every((outcome) => outcome === "authorised") ? "authorised" : "done";
  if (has("done")) return "done";
  return has("failed") || new Set(outcomes).size > 1 ? "failed" : (outcomes[0] ?? "failed");
}

/** The states in which an intent can have an outcome, so that a search need read no others. */
export function statesWith(outcome: MoneyOutcome): readonly IntentState[] {
  // A group that has started takes the outcome of its lines.
  const started = ["executing", "executed", "failed"] as const;
  if (outcome === "awaiting_approval" || outcome === "approved" || outcome === "scheduled" || outcome === "stuck") {
    return [...WAITING_STATES, "executing"];
  }
  return outcome === "rejected"
    ? ["rejected", "failed"]
    : [...started, ...INTENT_STATES.filter((state) => state === outcome && state !== "failed")];
}

function waits({ fate }: { fate: Fate }): boolean {
  return ["awaiting_approval", "approved", "scheduled"].includes(fate.outcome);
}

function leftToSend({ state }: Intent, lines: Fate["lines"] = []): IntentResult["to_send"] {
  const left = lines.filter(waits);
  // A run for a later day, or with new payees, starts long before any line leaves.
  const hasSentNothing =
    state === "executing" &&
    lines.every((line) => waits(line) || CLOSED_STATES.some((closed) => closed === line.fate.outcome));
  if (!isIn(WAITING_STATES, state) && !hasSentNothing) return undefined;
  return left.length < lines.length ? { count: left.length, amount_zar: toRands(sumCents(left)) } : undefined;
}

type Shown = Pick<
  IntentResult,
  "outcome" | "paid_zar" | "paid_at" | "lines_paid" | "to_send" | "refunded_zar" | "rail_status" | "detail"
>;

export function showFate(
  context: Lifecycle,
  intent: Intent,
  { outcome, paidCents, paidAtMs, lines } = fateOf(context, intent),
): Shown {
  const record = recordOf(context, intent);
  const canPay = limitOf(intent.kind) === "money_out" || record?.type === "payment" || isCollecting(intent.kind);
  const parts =
    record?.status === "paid" ? recordsUnder(context, record).filter(({ parentId }) => parentId !== null) : [];
  const refundedCents = parts.reduce(
    (cents, part) => cents + (stageOf(part) === "void" ? 0 : (part.amountCents ?? 0)),
    0,
  );
  return {
    outcome,
    // Not even nought is known of an unknown outcome.
    paid_zar: canPay && (lines || outcome !== "unknown") ? toRands(paidCents) : undefined,
    paid_at: paidAtMs === undefined ? undefined : isoTime(paidAtMs),
    lines_paid:
      canPay && lines
        ? { paid: lines.filter(({ fate }) => fate.outcome === "paid").length, total: lines.length }
        : undefined,
    to_send: leftToSend(intent, lines),
    refunded_zar: refundedCents > 0 ? toRands(refundedCents) : undefined,
    rail_status: record?.status,
    detail: record?.detail ?? intent.detail ?? undefined,
  };
}
