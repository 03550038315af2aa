import {
  type Facts,
  insist,
  type Intent,
  isOpen,
  isRun,
  type Json,
  makesLink,
  movesMoneyOut,
  toCents,
  total,
} from "./facts.ts";
import { checkWhatLeft } from "./limits.ts";
import { checkInvoices } from "./uploads.ts";

// What must be true once the faults have stopped and there has been time to settle.

const RAIL_WORDS: Record<string, string> = { error: "failed" };
const CAME_TO_NOTHING = ["error", "cancelled", "expired", "failed"];

function recordsById(rail: Json) {
  const all = [...rail.payments, ...rail.refunds, ...rail.payouts, ...rail.mandates];
  return new Map<string, Json>(
    all.map((each) => [each.refund_id ?? each.payout_id ?? each.mandate_id ?? each.payment_id, each]),
  );
}

/** Asked before anyone calls, since a call would itself expire what the alarm had missed. */
export function checkAtRest(facts: Facts) {
  for (const intent of facts.where(isOpen)) {
    const awaitsOperator = intent.state === "unknown" || (intent.state === "executing" && intent.lines.some(isOpen));
    insist("settles", awaitsOperator, "it is still open", intent);
    // The rail finds a mandate only by an id that was in the lost answer.
    const isFindable = intent.records.length > 0 && intent.kind !== "create_debicheck_mandate";
    insist("settles", !isFindable, "the rail has its record", intent);
  }
}

const MOST_IN_INBOX = 40;

/** A full inbox leaves the rest to come up as the older ones are settled, so each is also asked for by itself. */
export function checkLeftForOperator(facts: Facts, intent: Intent, inbox: Json, alone: Json) {
  const listed = inbox.unknown.find(({ intent_id }: Json) => intent_id === intent.id);
  const shown = listed ?? (inbox.unknown.length === MOST_IN_INBOX ? alone : undefined);
  insist("settles", shown?.needs_operator, "the inbox does not ask for an operator", intent);
  facts.count("left for an operator");
}

export function checkAgainstRail(facts: Facts, rail: Json, outsideIds: Set<string>) {
  const records = recordsById(rail);
  const ownIds = new Set(facts.where(() => true).flatMap((intent) => intent.records.map(({ id }) => id)));
  for (const id of records.keys())
    insist("approved", ownIds.has(id) || outsideIds.has(id), `the rail's ${id} belongs to no intent`);
  for (const intent of facts.intents.values()) {
    insist("settles", !isOpen(intent), "it outlasted the operator", intent);
    if (isRun(intent)) {
      const hasPaid = intent.lines.some((line) => movesMoneyOut(line) && line.state === "executed");
      insist(
        "truthful",
        hasPaid === (intent.state === "executed"),
        `${hasPaid ? "a" : "no"} line of it was paid`,
        intent,
      );
    } else if (movesMoneyOut(intent) || makesLink(intent)) checkRecords(intent, records);
    else if (intent.kind !== "add_payee" && intent.state === "executed" && !intent.isOnWord) {
      const { state } = records.get(intent.subjectId ?? "");
      insist("truthful", [...CAME_TO_NOTHING, "revoked"].includes(state), `at the rail it is ${state}`, intent);
    }
  }

  const refunds = facts.where(
    ({ kind, records: [own], wasSettledByWord, wasMisread }) =>
      kind === "initiate_refund" && own && records.get(own.id).state !== "error" && !wasSettledByWord && !wasMisread,
  );
  for (const [paymentId = "", ofPayment] of Map.groupBy(refunds, ({ subjectId }) => subjectId)) {
    insist(
      "limits",
      total(ofPayment) <= toCents(records.get(paymentId).amount_zar),
      `${paymentId} was refunded more than was paid`,
    );
  }
  checkWhatLeft(facts);
  const wasPaid = ({ id }: { id: string }) => ![...CAME_TO_NOTHING, "reversed"].includes(records.get(id).state);
  checkInvoices(
    facts,
    facts.where((intent) => intent.kind === "create_payout" && intent.records.some(wasPaid)),
  );
}

function checkRecords(intent: Intent, records: Map<string, Json>) {
  for (const { id } of intent.records) {
    const { state, amount_zar } = records.get(id);
    insist("approved", toCents(amount_zar) === intent.cents, `the rail's amount is ${amount_zar}`, intent);
    if (id !== intent.resultId) {
      const promise = intent.state === "executed" ? "once" : "truthful";
      insist(promise, CAME_TO_NOTHING.includes(state), `the rail has a record of it that is ${state}`, intent);
    } else if (movesMoneyOut(intent) && state !== "paused") {
      const last = intent.railStatus;
      insist(
        "settles",
        last === (RAIL_WORDS[state] ?? state),
        `it is ${state} at the rail, and was last seen ${last}`,
        intent,
      );
    }
  }
}

export function checkHoldsHaveEnded(facts: Facts) {
  const [held] = facts.where(({ isWrittenOff }) => isWrittenOff);
  insist("settles", !held, "its write-off still holds its amount after 30 days", held);
}
