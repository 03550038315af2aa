import { and, desc, eq, gt, lte } from "drizzle-orm";
import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { MOST_LISTED_OF_A_RESTORE, type RestoredPayments } from "../../../../core/contract/operator/backups.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import { recipientOf } from "../../../../core/vocabulary/intent.ts";
import { auditEntries, IS_UNUSUAL_TYPE } from "../../kernel/schema.ts";
import type { Kernel } from "../../kernel/services.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { fateOf } from "../../lifecycle/outcome.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { showMovement } from "../books/index.ts";
import { fileOf, isLost } from "../payment-files/index.ts";
import { unansweredCount, unexplainedSince } from "./level.ts";
import { type Restore, restores } from "./schema.ts";

/** Adds up all, and keeps the first few. */
class Tally {
  #count = 0;
  #cents = 0;
  readonly #items: RestoredPayments["items"] = [];

  add(amountCents: number, item: { intent_id?: string; to: string; reference: string }): void {
    this.#cents += amountCents;
    if (this.#count++ < MOST_LISTED_OF_A_RESTORE) this.#items.push({ ...item, amount_zar: toRands(amountCents) });
  }

  get shown(): RestoredPayments {
    return { count: this.#count, amount_zar: toRands(this.#cents), items: this.#items };
  }
}

/** The last, joined with any others that the same freeze covered. */
function lastRestore({ db }: Kernel): Restore | undefined {
  const all = db.select().from(restores).orderBy(desc(restores.seq)).all();
  return all
    .filter(({ closedSeq }) => closedSeq === all[0]?.closedSeq)
    .reduce<Restore | undefined>(
      (later, earlier) => ({
        ...earlier,
        atMs: later?.atMs ?? earlier.atMs,
        isWitnessed: earlier.isWitnessed && (later?.isWitnessed ?? true),
      }),
      undefined,
    );
}

export function isRestoreOpen(context: Kernel): boolean {
  return lastRestore(context)?.closedSeq === null;
}

function recalledIds({ db }: Kernel, { seq, closedSeq }: Restore): string[] {
  const isRecall = and(eq(auditEntries.type, "intent_recalled"), IS_UNUSUAL_TYPE, gt(auditEntries.seq, seq));
  const rows = db
    .select({ id: auditEntries.intentId })
    .from(auditEntries)
    .where(and(isRecall, lte(auditEntries.seq, closedSeq ?? Number.MAX_SAFE_INTEGER)))
    .all();
  return [...new Set(rows.flatMap(({ id }) => id ?? []))];
}

export function getRestore(context: Lifecycle): ActionOutput<"get_restore"> {
  const restore = lastRestore(context);
  if (!restore) return {};
  const [sent, filed, perhapsFiled] = [new Tally(), new Tally(), new Tally()];
  const [unsent, unexplained] = [new Tally(), new Tally()];
  for (const id of recalledIds(context, restore)) {
    const intent = loadIntent(context, id);
    if (isGroup(context, intent)) continue;
    const isInLostFile = isLost(fileOf(context, intent));
    if (isInLostFile && fateOf(context, intent).outcome !== "unknown") continue;
    const byFile = isInLostFile ? perhapsFiled : filed;
    const tally = intent.firstSentAtMs === null ? unsent : goesByFile(context, intent) ? byFile : sent;
    tally.add(intent.amountCents, {
      intent_id: id,
      to: recipientOf(intent.preview),
      reference: intent.preview.reference,
    });
  }
  for (const row of restore.isWitnessed ? [] : unexplainedSince(context, restore.keptUntilMs)) {
    const { party, reference } = showMovement(context, row);
    if (restore.closedSeq === null || row.atMs <= restore.atMs)
      unexplained.add(-row.amountCents, { to: party, reference });
  }
  return {
    restore: {
      source: restore.source,
      at: isoTime(restore.atMs),
      kept_until: isoTime(restore.keptUntilMs),
      is_witnessed: restore.isWitnessed,
      is_open: restore.closedSeq === null,
      unanswered_count: unansweredCount(context),
      sent: sent.shown,
      filed: filed.shown,
      perhaps_filed: perhapsFiled.shown,
      unsent: unsent.shown,
      unexplained: unexplained.shown,
    },
  };
}
