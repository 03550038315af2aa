import { DAY, dayOf, monthOf } from "../time.ts";
import {
  activatePayee,
  approve,
  callBehind,
  changePolicy,
  checkSend,
  checkSendWasAsked,
  endWaitFor,
} from "./authority.ts";
import { countGuesses, countWrites } from "./budgets.ts";
import {
  type Facts,
  insist,
  type Intent,
  isOpen,
  isRun,
  isStranded,
  type Json,
  makesLink,
  movesMoneyOut,
  STANDING,
} from "./facts.ts";
import { checkFailure, checkRepeatMayGo, noteOverruling } from "./failures.ts";
import { WRITE_OFF_HOLDS_MS } from "./limits.ts";
import { checkNotIntoOutage, noteLostSend } from "./outages.ts";

const MOVES: Record<string, string[]> = {
  pending_approval: ["pending_approval", "approved", "rejected", "cancelled", "expired"],
  approved: ["approved", "pending_approval", "executing", "rejected", "cancelled", "expired"],
  executing: ["executed", "failed", "unknown"],
  unknown: ["unknown", "executed", "failed"],
};

/** Judges one entry of the chain, other than a proposal, and brings the facts up to it. */
export function applyEntry(facts: Facts, entry: Json, atMs: number) {
  const intent = facts.intents.get(entry.intent_id);
  if (/^intent_|^approval_/.test(entry.type)) {
    insist("provable", intent, `${entry.intent_id} has no proposal in the chain`);
    move(facts, intent, entry, atMs);
  } else if (
    intent &&
    entry.rail_status &&
    intent.resultId === (entry.refund_id ?? entry.payout_id ?? entry.mandate_id ?? entry.payment_id)
  ) {
    intent.railStatus = entry.rail_status;
    facts.count(`${intent.kind} became ${entry.rail_status}`);
  } else applyOtherEntry(facts, entry, atMs);
}

function applyOtherEntry(facts: Facts, entry: Json, atMs: number) {
  const payee = facts.payees.get(entry.payee_id) as Json;
  const asked = (needs: "stop" | "approve" | "own", name: string, field = "") =>
    callBehind(facts, entry, needs, (action, input) => action === name && input[field] === entry[field]);
  switch (entry.type) {
    case "ledger_created":
    case "policy_changed":
      if (entry.seq === 1) facts.policy = entry.policy;
      else changePolicy(facts, entry, atMs);
      facts.limitHistory.push({ fromMs: atMs, money_out: facts.policy.money_out });
      return;
    case "change_signed":
      facts.signings.set(entry.seq, entry.actor);
      facts.count(`${entry.statement.action} signed`);
      return;
    case "key_created":
      facts.keys.set(`agent:${entry.key_id}`, { access: asked("own", "create_key").input.access, isRevoked: false });
      return;
    case "key_revoked":
      asked("stop", "revoke_key", "key_id");
      facts.keys.set(`agent:${entry.key_id}`, { access: "none", isRevoked: true });
      return;
    case "operator_removed":
      asked("own", "remove_operator", "operator_id");
      facts.removedStaff.add(`operator:${entry.operator_id}`);
      return;
    case "payee_verified":
      payee.isRefuted = entry.verification === "refuted" && payee.addedBy.approvers.size > 0;
      if (payee.isRefuted) facts.count("payee refuted after approval");
      return;
    case "payee_disabled":
      payee.status = "disabled";
      return countWrites(facts, entry.actor, atMs, 1);
    case "accounts_looked_up":
      if (/^preview|^list_/.test(entry.operation)) countWrites(facts, entry.actor, atMs, 1);
      return countGuesses(facts, entry, atMs);
    case "outcome_overruled":
      return noteOverruling(facts, entry);
    case "payee_erased":
      asked("own", "erase_payee", "payee_id");
      payee.status = "erased";
      return;
    case "retirement_lifted":
      asked("own", "lift_retirement", "payee_id");
      facts.retiredAccounts.delete(payee.account);
      return;
    case "payee_enabled":
      callBehind(
        facts,
        entry,
        "approve",
        (action, { payee_id, payee_ids = [payee_id] }) =>
          action.startsWith("enable_payee") && payee_ids.includes(payee.id),
      );
      insist("approved", payee.status === "disabled", `a payee who was ${payee.status} was enabled`);
      endWaitFor(facts, payee, atMs);
  }
}

function move(facts: Facts, intent: Intent, entry: Json, atMs: number) {
  const [from, to] = [intent.state, entry.state];
  if (intent.isWrittenOff && entry.actor === "system") return endWriteOff(facts, intent, entry, atMs);
  const isOverruled = (intent.isOnWord || (isRun(intent) && !isOpen(intent))) && (to === "executed" || to === "failed");
  const isRefusalOverruled =
    from === "failed" &&
    !intent.isOnWord &&
    !isRun(intent) &&
    intent.records.length > 0 &&
    entry.actor.startsWith("rail:");
  const isResumed = isRun(intent) && from === "executing" && to === from;
  insist(
    "once",
    isOverruled || isRefusalOverruled || isResumed || MOVES[from]?.includes(to),
    `it went on to ${to}`,
    intent,
  );
  if (isOverruled && from !== to) facts.count("operator overruled by the rail");
  if (isRefusalOverruled && to === "executed") {
    intent.wasMisread = true;
    facts.count("refusal overruled by the rail");
  }
  if ((isOverruled || isRefusalOverruled) && from !== to && !isRun(intent)) facts.untoldOverrulings.add(intent);
  if (entry.detail === "A new request took its place.") facts.superseded.set(intent, isStranded(facts, intent));
  if (isResumed) facts.count("run resumed");
  Object.assign(intent, { state: to, seq: entry.seq });

  switch (entry.type) {
    case "intent_part_approved":
    case "intent_approved":
      return approve(facts, intent, entry, atMs);
    case "approval_withdrawn":
      intent.approvers.delete(STANDING);
      if (from === "approved") intent.lapsesAtMs = atMs + 3 * DAY;
      intent.isPromised = false;
      return;
    case "intent_held":
      intent.awaitsPayee =
        entry.code === "PAYEE_NOT_ACTIVE" && facts.payees.get(intent.subjectId ?? "")?.status === "disabled";
      intent.isPromised &&= intent.awaitsPayee;
      return;
    case "intent_unknown":
      if (from === "executing" && !entry.detail.includes("interrupted")) noteLostSend(facts, intent, atMs);
      return;
    case "intent_cancelled":
      if (entry.actor === "system" && intent.repeats.some(({ state }) => state === "executed"))
        facts.count("repeat of an overruled failure cancelled");
      return;
    case "intent_expired":
      return checkLapse(facts, intent, from, atMs);
    case "intent_executing":
    case "intent_resent":
      if (entry.type === "intent_executing") start(facts, intent, entry, atMs);
      if (!isResumed) checkSend(facts, intent, atMs, entry.type === "intent_executing");
      intent.announcedSends++;
      for (const line of intent.lines) line.isPromised ||= line.state === "approved";
      return;
    case "intent_executed":
    case "intent_failed":
      conclude(facts, intent, entry, atMs);
  }
}

function start(facts: Facts, intent: Intent, entry: Json, atMs: number) {
  Object.assign(intent, { executor: entry.actor, sentAtMs: atMs });
  checkSendWasAsked(facts, intent);
  checkRepeatMayGo(facts, intent);
  checkNotIntoOutage(facts, intent, atMs);
  if (intent.awaitsPayee) facts.count("went on when its payee was enabled");
}

function endWriteOff(facts: Facts, intent: Intent, entry: Json, atMs: number) {
  const isTime = atMs >= (intent.sentAtMs as number) + WRITE_OFF_HOLDS_MS;
  insist("limits", isTime && entry.state === "failed", "its write-off ended while the rail could overrule it", intent);
  Object.assign(intent, { isWrittenOff: false, seq: entry.seq });
  facts.count("write-off ended after 30 days");
}

/** What a person asked to be sent is sent or visibly held back. It may lapse only while it waits for its payee. */
function checkLapse(facts: Facts, intent: Intent, from: string, atMs: number) {
  const payee = intent.kind === "create_payout" ? facts.payees.get(intent.subjectId ?? "") : undefined;
  const isLed = intent.run?.state === "expired" || (isRun(intent) && !intent.lines.some(isOpen));
  insist("settles", isLed || atMs >= intent.lapsesAtMs, "it lapsed early", intent);
  insist(
    "settles",
    from !== "approved" ||
      !intent.isPromised ||
      payee?.status === "proposed" ||
      (intent.awaitsPayee && payee?.status !== "active"),
    "it was to be sent, and lapsed instead",
    intent,
  );
}

function conclude(facts: Facts, intent: Intent, entry: Json, atMs: number) {
  const isExecuted = entry.state === "executed";
  const { result = {} } = entry;
  intent.executedAtMs = isExecuted ? (intent.executedAtMs ?? atMs) : undefined;
  intent.isOnWord = entry.actor.startsWith("operator:");
  // A link that nobody was given can come to nothing.
  intent.isWrittenOff = intent.isOnWord && !isExecuted && !makesLink(intent);
  if (!isExecuted) facts.count(`${intent.kind} ${entry.state}`);
  if (intent.isOnWord) {
    const isThis = (action: string, { intent_id, intent_ids = [intent_id], outcome }: Json) =>
      action.startsWith("settle_intent") && intent_ids.includes(intent.id) && outcome === entry.state;
    callBehind(facts, entry, "approve", isThis);
    intent.wasSettledByWord = true;
    facts.count("settled on an operator's word");
  }
  if (!isExecuted && entry.actor.startsWith("rail:")) checkFailure(facts, intent);
  if (!isExecuted) return;
  if (intent.kind === "add_payee") activatePayee(facts, intent, atMs);
  if (intent.isOnWord || !(movesMoneyOut(intent) || makesLink(intent))) return;

  intent.resultId = result.refund_id ?? result.payout_id ?? result.mandate_id ?? result.payment_id;
  const record = intent.records.find(({ id }) => id === intent.resultId);
  insist("truthful", record, "the rail made no such record for it", intent);
  if (dayOf(record.atMs) !== dayOf(atMs)) facts.count("in flight across midnight");
  if (monthOf(record.atMs) !== monthOf(atMs)) facts.count("in flight across a month end");
}
