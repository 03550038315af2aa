import { eq, sql } from "drizzle-orm";
import type { AuditEntry, AuditType } from "../../../../core/audit/entry.ts";
import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { ENDED_UNPAID, type NoticeReason } from "../../../../core/contract/operator/intents.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { CLOSED_STATES, isIn } from "../../../../core/vocabulary/intent.ts";
import { Cached } from "../../kernel/cache.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { type Caller, type Kernel, SYSTEM } from "../../kernel/services.ts";
import { earlierTries } from "../../lifecycle/duplicates.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { outcomeOfRecord, stageOf } from "../../records/statuses.ts";
import { recordOf } from "../../records/store.ts";
import { whyMandateWasLost } from "../mandates/index.ts";
import { isTurnOfRepeat } from "../upcoming/index.ts";
import { type Notice, notices } from "./schema.ts";

// Nothing lapses or fails in silence: the chain's entry becomes a notice, which stays until a person has seen it.

/** These last until the intent moves on, so seeing them is not enough. */
const UNTIL_IT_MOVES = new Set<NoticeReason>([
  "held",
  "paused",
  "file_due",
  "file_lost",
  "debit_missing",
  "debit_differs",
]);
/** These hold whatever the rail says next. */
const UNTIL_SEEN = new Set<NoticeReason | undefined>(["overruled", "paid_again", "debit_doubled", "debit_odd"]);

// Next month's salary does not make good this month's.
const MADE_GOOD_WITHIN_MS = 14 * DAY_MS;

const BY_TYPE: Partial<Record<AuditType, NoticeReason>> = {
  intent_held: "held",
  outcome_overruled: "overruled",
  refund_doubled: "refund_doubled",
  intent_expired: "lapsed",
  payout_at_risk: "at_risk",
  file_due: "file_due",
  file_unstopped: "file_unstopped",
  debit_missing: "debit_missing",
  debit_doubled: "debit_doubled",
  debit_differs: "debit_differs",
  second_debit_returned: "debit_odd",
  collection_overdue: "no_result",
};

const cachedNotices = new Cached<Map<string, Notice>>();

/** By intent, the oldest first. */
export function allNotices({ db, cache }: Kernel): Map<string, Notice> {
  const load = (): Notice[] =>
    db
      .select()
      .from(notices)
      .orderBy(sql`rowid`)
      .all();
  return cachedNotices.get(cache, () => new Map(load().map((notice) => [notice.intentId, notice])));
}

export function canBeDismissed({ why }: Notice): boolean {
  return !UNTIL_IT_MOVES.has(why);
}

function reasonIn(context: Kernel, entry: AuditEntry): NoticeReason | undefined {
  const { type, actor, intent_id = "", rail_status, money_received, count } = entry;
  if (type === "debit_differs" && stageOf(recordOf(context, loadIntent(context, intent_id))) !== "open")
    return "debit_odd";
  if (BY_TYPE[type]) return BY_TYPE[type];
  // Nobody needs telling of what they did themselves, nor of a group's end, since its lines tell that.
  if (type === "intent_failed") return actor.startsWith("rail:") ? "failed" : undefined;
  if (type === "intent_cancelled") return actor === SYSTEM || actor.startsWith("rail:") ? "dropped" : undefined;
  if (type === "mandate_updated") return whyMandateWasLost(context, entry);
  if (type === "amendment_updated") return rail_status === "failed" ? "declined" : undefined;
  if (type === "collection_updated" && actor.startsWith("rail:") && rail_status === "unknown") return "no_result";
  if (type === "payment_updated" && count !== undefined) return "paid_again";
  if (type === "payment_updated") return rail_status === "paid" && money_received === "no" ? "not_received" : undefined;
  if (!["payout_updated", "refund_updated", "collection_updated", "intent_executed"].includes(type)) return undefined;
  const record = recordOf(context, loadIntent(context, intent_id));
  const outcome = record && outcomeOfRecord(record);
  if (outcome === "unknown" && record?.rail === "bank" && record.type === "payout") return "file_lost";
  return outcome === "paused" || outcome === "failed" || outcome === "returned" ? outcome : undefined;
}

function takeShopNotice(context: Kernel, entry: AuditEntry): void {
  const { payment_id: id = "", amount_zar: detail = "" } = entry;
  const standing = allNotices(context).get(id);
  if (standing) removeNotice(context, standing);
  if (reasonIn(context, entry) === "not_received")
    addNotice(context, { intentId: id, shownId: id, why: "never_arrived", detail });
}

export function takeNotice(context: Kernel, entry: AuditEntry): void {
  const { type, intent_id: intentId, state, rail_status } = entry;
  if (type === "payment_updated" && intentId === undefined) takeShopNotice(context, entry);
  const isNews = type in BY_TYPE || (type !== "refusal" && (state ?? rail_status) !== undefined);
  if (intentId === undefined || !isNews) return;
  if (type === "intent_executed") removeMadeGood(context, intentId);
  const [why, standing] = [reasonIn(context, entry), allNotices(context).get(intentId)];
  // A debit that could be the missing one is news.
  const hasLead = why === "debit_missing" && entry.detail !== undefined;
  if ((why === standing?.why && !hasLead) || (why === undefined && UNTIL_SEEN.has(standing?.why))) return;
  if ((why === "debit_missing" || why === "file_unstopped") && standing?.why === "debit_differs") return;
  // These would say that there was a file.
  if (standing?.why === "file_lost" && (why === "file_unstopped" || (why === "debit_missing" && !hasLead))) return;
  // Or a refund that was paid twice would ask to be paid again.
  if (standing?.why === "refund_doubled") return;
  if (standing) removeNotice(context, standing);
  if (why === undefined) return;

  const { batchId, kind } = loadIntent(context, intentId);
  if (batchId !== null && isIn(CLOSED_STATES, loadIntent(context, batchId).state)) return;
  addNotice(context, {
    intentId,
    // Or a run that has been paid would seem to have lapsed.
    shownId: why === "lapsed" && kind === "add_payee" ? intentId : (batchId ?? intentId),
    why,
    detail: why === "at_risk" || why === "file_unstopped" || why.startsWith("debit_") ? (entry.detail ?? null) : null,
  });
}

function addNotice(context: Kernel, notice: Notice): void {
  context.db.insert(notices).values(notice).run();
  allNotices(context).set(notice.intentId, notice);
}

/** What has been sent again no longer asks to be. If it fails too, it has a notice of its own. */
function removeMadeGood(context: Kernel, intentId: string): void {
  if (allNotices(context).size === 0) return;
  const sent = loadIntent(context, intentId);
  // Each turn of a repeat is another debt, however alike.
  if (isTurnOfRepeat(sent)) return;
  for (const id of earlierTries(context, sent, context.clock() - MADE_GOOD_WITHIN_MS)) {
    const notice = allNotices(context).get(id);
    if (notice && ENDED_UNPAID.has(notice.why) && loadIntent(context, id).seq < sent.seq) removeNotice(context, notice);
  }
}

function removeNotice(context: Kernel, { intentId }: Notice): void {
  context.db.delete(notices).where(eq(notices.intentId, intentId)).run();
  allNotices(context).delete(intentId);
}

export function dismissNotices(
  context: Kernel,
  { actor }: Caller,
  { intent_ids }: ActionInput<"dismiss_notices">,
): Record<string, never> {
  const seen = [...allNotices(context).values()].filter(
    (notice) => intent_ids.includes(notice.shownId) && canBeDismissed(notice),
  );
  context.transact(() => {
    for (const notice of seen) removeNotice(context, notice);
    for (const [id, notice] of new Map(seen.map((each) => [each.shownId, each])))
      appendEntry(context, {
        type: "notice_dismissed",
        actor,
        [notice.why === "never_arrived" ? "payment_id" : "intent_id"]: id,
      });
  });
  return {};
}
