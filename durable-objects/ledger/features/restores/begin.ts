import { between, eq, inArray, isNull } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { sastTime } from "../../../../core/values/calendar.ts";
import { withdrawInvitations } from "../../access/invitations.ts";
import { sessions } from "../../access/schema.ts";
import { appendEntry, chainHead } from "../../kernel/chain.ts";
import { changePolicy } from "../../kernel/policy-changes.ts";
import { auditEntries } from "../../kernel/schema.ts";
import { type Kernel, SYSTEM } from "../../kernel/services.ts";
import { withdrawApproval } from "../../lifecycle/approval.ts";
import { noteBlindSpot } from "../../lifecycle/blind-spots.ts";
import { type Lasting, RECALLER } from "../../lifecycle/recall.ts";
import { intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { stillWaiting, waitingIntents } from "../../lifecycle/store.ts";
import { expireLapsedIntents, moveIntent } from "../../lifecycle/transitions.ts";
import { askRailAbout, askRailsForTheRest } from "./level.ts";
import { type Restore, restores } from "./schema.ts";
import { putOffLapses } from "./waiting.ts";

const ASK_AGAIN = "Randgate was restored, so this needs approval again.";
const WAS_LOST =
  "An earlier restore had lost this, so it may have been paid another way. Ask for it again if it is still wanted.";
const MAY_BE_SENT = "First check that it was not paid in the meantime.";

export function wasRestoredBy({ db }: Kernel, cause: string): boolean {
  return db.select().from(restores).where(eq(restores.cause, cause)).get() !== undefined;
}

export function lastEntryAtMs(context: Kernel, seq = chainHead(context).seq): number {
  return context.db.select().from(auditEntries).where(eq(auditEntries.seq, seq)).get()?.atMs ?? context.clock();
}

/** Stops everything that the Ledger believes it may do, since whoever allowed it may have thought again. */
export function beginRestore(
  context: Lifecycle,
  restore: Pick<Restore, "cause" | "source" | "keptUntilMs" | "isWitnessed">,
): void {
  const [{ db }, atMs] = [context, context.clock()];
  const how = restore.source === "backup" ? "From a backup" : "Put back to how it was";
  const detail = `${how}, as of ${sastTime(restore.keptUntilMs)}.`;
  const { seq } = appendEntry(context, { type: "ledger_restored", actor: SYSTEM, detail });
  db.insert(restores)
    .values({ ...restore, seq, atMs })
    .run();
  changePolicy(context, RECALLER, { frozen: true });
  db.delete(sessions).run();
  withdrawInvitations(context, SYSTEM);

  const waiting = waitingIntents(context);
  if (!restore.isWitnessed) {
    noteBlindSpot(context, { fromMs: restore.keptUntilMs, untilMs: atMs, amountsCents: [] });
    putOffLapses(context);
  }
  // Or they would get as long again.
  expireLapsedIntents(context);
  const event = { actor: SYSTEM, detail: restore.isWitnessed ? ASK_AGAIN : `${ASK_AGAIN} ${MAY_BE_SENT}` };
  for (const intent of stillWaiting(context, waiting))
    if (intent.approvers.length > 0) withdrawApproval(context, intent, intent.approvers, event);

  const inFlight = db
    .select()
    .from(intents)
    .where(inArray(intents.state, ["executing", "unknown"]))
    .all();
  for (const intent of restore.isWitnessed ? inFlight : [...inFlight, ...waiting]) askRailAbout(context, intent);
  if (restore.isWitnessed) return;
  // Losing its approval has worked out each one's time afresh.
  putOffLapses(context);
  askRailsForTheRest(context);
}

/**
 * Undoing a restore brings back the requests that it lost. Meanwhile the same may have been asked for again and paid,
 * with no duplicate check between the two.
 */
export const lastingRestores: Lasting<Restore> = {
  on: "ledger_restored",
  factsOf: ({ db }, { seq }) => db.select().from(restores).where(eq(restores.seq, seq)).all(),
  recall(context, { keptUntilMs, atMs }) {
    const event = { type: "intent_cancelled", actor: SYSTEM, detail: WAS_LOST } as const;
    for (const intent of stillWaiting(
      context,
      waitingIntents(context, between(intents.createdAtMs, keptUntilMs, atMs)),
    ))
      moveIntent(context, intent, { state: "cancelled" }, event);
  },
};

/** A restore is over when an owner lifts the freeze. */
export function closeRestores({ db }: Kernel, { type, policy, seq }: AuditEntry): void {
  if (type === "policy_changed" && policy?.frozen === false)
    db.update(restores).set({ closedSeq: seq }).where(isNull(restores.closedSeq)).run();
}
