import { eq } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/values/calendar.ts";
import { counted } from "../../../../core/values/text.ts";
import { IN_FLIGHT_STATES, isIn, OPEN_STATES } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Tasks } from "../../kernel/alarm.ts";
import type { Kernel } from "../../kernel/services.ts";
import { conclude, isConclusive } from "../../lifecycle/conclude.ts";
import { noteBlindSpot } from "../../lifecycle/blind-spots.ts";
import { railKindOf } from "../../lifecycle/kind.ts";
import { attemptOf, hasProvider, railToAsk } from "../../lifecycle/rail-of-intent.ts";
import { type Lasting, recallSend } from "../../lifecycle/recall.ts";
import { admitDoubt } from "../../lifecycle/recover.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent, lockKey, selectIntent } from "../../lifecycle/store.ts";
import { type MoneyList, type MovementRow, movementsDuring, refreshBooks } from "../books/index.ts";
import { restores } from "./schema.ts";
import { putOffLapses, stopWhatMayBeFiled, stopWhatMayBePaid } from "./waiting.ts";

// After a restore the rails are asked what the Ledger has missed. The freeze stays until they have answered.

const [ASK_ABOUT_INTENT, ASK_FOR_THE_REST] = ["ask_after_restore", "sweep_after_restore"];
const BACKOFF_MS = [10 * SECOND_MS, 30 * SECOND_MS, MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS];

export function askRailAbout({ schedule, clock }: Kernel, { id, rail }: Intent, recordId?: string): void {
  const subject = recordId === undefined ? id : `${id} ${recordId}`;
  if (hasProvider(rail)) schedule.add({ task: ASK_ABOUT_INTENT, subject, lane: `${rail} recovery` }, clock());
}

export function askRailsForTheRest({ schedule, clock }: Kernel): void {
  schedule.add({ task: ASK_FOR_THE_REST, subject: "rails", lane: ASK_FOR_THE_REST }, clock());
}

export function askAboutRecalled(context: Kernel, { type, state, intent_id = "" }: AuditEntry): void {
  if (type === "intent_recalled" && state === "unknown") askRailAbout(context, loadIntent(context, intent_id));
}

/** Some rails find a link or a mandate only by its own id. */
export const lastingRecordIds: Lasting<{ intentId: string; recordId: string }> = {
  on: "intent_executed",
  canWait: true,
  factsOf(context, { intent_id: intentId = "" }) {
    const { recordId, rail } = loadIntent(context, intentId);
    return recordId !== null && hasProvider(rail) ? [{ intentId, recordId }] : [];
  },
  recall(context, { intentId, recordId }) {
    const intent = selectIntent(context, intentId);
    if (!intent || !isIn(IN_FLIGHT_STATES, intent.state)) return;
    context.schedule.drop({ task: ASK_ABOUT_INTENT, subject: intentId, lane: "" });
    askRailAbout(context, intent, recordId);
  },
};

export function unansweredCount({ schedule }: Kernel): number {
  return schedule.subjectsOf(ASK_ABOUT_INTENT).length + schedule.subjectsOf(ASK_FOR_THE_REST).length;
}

export function refuseIfNotLevel(context: Kernel): Refusal | undefined {
  const count = unansweredCount(context);
  const message = `Randgate was restored, and stays frozen until the payment providers have said what they did since. They have yet to answer ${counted(count, "question")}. If this lasts, check their settings with randgate doctor.`;
  return count > 0 ? new Refusal("WRONG_STATE", message) : undefined;
}

/** Answers whether the rail has had its say. "No such record" is an answer: what is in doubt then stays unknown. */
function askAboutIntent(context: Lifecycle, subject: string): Promise<boolean> {
  const [intentId = "", recordId] = subject.split(" ");
  return context.locks.run(lockKey(loadIntent(context, intentId)), async () => {
    const intent = admitDoubt(context, loadIntent(context, intentId));
    const isSettled = (each: Intent): boolean => each.firstSentAtMs !== null && !isIn(IN_FLIGHT_STATES, each.state);
    if (context.kinds[intent.kind].is !== "rail" || isSettled(intent)) return true;
    const rail = railToAsk(context, intent);
    if (rail instanceof Refusal) return rail.code === "RAIL_CHANGED" || !isIn(OPEN_STATES, intent.state);

    const firstSentAtMs = intent.firstSentAtMs ?? intent.createdAtMs;
    const found = await railKindOf(context, intent).find(
      context,
      rail,
      attemptOf(context, { ...intent, firstSentAtMs }),
      recordId,
    );
    if (!isConclusive(found)) return found.outcome !== "unasked";
    context.transact(() => {
      const latest = loadIntent(context, intentId);
      if (isSettled(latest)) return;
      const sentAtMs = (found.outcome === "executed" && found.created?.statusAtMs) || context.clock();
      if (latest.firstSentAtMs === null) recallSend(context, { intent: { ...latest, firstSentAtMs: sentAtMs } });
      conclude(context, loadIntent(context, intentId), `rail:${rail.name}`, found);
    });
    return true;
  });
}

/** Money that a provider paid out since then, for no request that the Ledger knows. The newest first. */
export function* unexplainedSince(context: Kernel, fromMs: number): Generator<MovementRow> {
  for (const row of movementsDuring(context, { fromMs }))
    if (
      (row.type === "payout" || row.type === "refund") &&
      !row.isReversal &&
      row.intentId === null &&
      row.source !== "bank"
    )
      yield row;
}

async function askForTheRest(context: Lifecycle, lists: MoneyList[]): Promise<boolean> {
  const blind = context.db.select().from(restores).where(eq(restores.isWitnessed, false)).all().at(-1);
  if (!blind) return true;
  const [fromMs, untilMs] = [blind.keptUntilMs, blind.atMs];
  // Not as the restore begins, since a witness may then still bring back the real files.
  context.transact(() => {
    stopWhatMayBeFiled(context, { fromMs, untilMs, amountsCents: [] });
    putOffLapses(context);
  });
  if (context.schedule.subjectsOf(ASK_ABOUT_INTENT).length > 0) return false;
  const { as_of, problem } = await refreshBooks(context, lists, fromMs, "now");
  const hasNoRails = context.rails.size === 0;
  if (!hasNoRails && (problem || as_of === null || Date.parse(as_of) < blind.atMs)) return false;
  const amountsCents = [...unexplainedSince(context, fromMs)].map(({ amountCents }) => -amountCents);
  const spot = { fromMs, untilMs, amountsCents };
  context.transact(() => stopWhatMayBePaid(context, noteBlindSpot(context, spot)));
  return true;
}

export function levellingTasks(lists: MoneyList[]): Tasks<Lifecycle> {
  return {
    [ASK_ABOUT_INTENT]: { run: askAboutIntent, backoffMs: BACKOFF_MS },
    [ASK_FOR_THE_REST]: { run: (context) => askForTheRest(context, lists), backoffMs: BACKOFF_MS },
  };
}
