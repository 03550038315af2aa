import {
  DAY_MS,
  HOUR_MS,
  type Period,
  sastMonthPeriod,
  startOfSastDayMs,
} from "../../../../../core/values/calendar.ts";
import { addDays } from "../../../../../core/values/days.ts";
import { displayRands, sumCents } from "../../../../../core/values/money.ts";
import { counted } from "../../../../../core/values/text.ts";
import { appendEntry } from "../../../kernel/chain.ts";
import { SYSTEM } from "../../../kernel/services.ts";
import { blindSpotsAfter } from "../../../lifecycle/blind-spots.ts";
import type { Intent } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { authorisedMandates } from "../store.ts";
import { MOST_DAYS_AHEAD } from "./rules.ts";
import { awaitsResult, type Collection, collectionsIn, collectionsOfRun } from "./store.ts";

export const CHECK_RESULTS = "check_results";
export const COUNT_BY_STATEMENT =
  "Its money is in the books only if the statement's line on which Stitch pays it over counts as money in.";

// Stitch writes an OUTPUT daily.
const RESULTS_DUE_AFTER_DAYS = 2;

export function watchForResults({ schedule }: Lifecycle, run: Intent, filed: Collection[]): void {
  const trackingDays = Math.max(0, ...filed.map(({ terms }) => terms.trackingDays));
  const day = addDays(run.preview.collection_date ?? "", trackingDays + RESULTS_DUE_AFTER_DAYS);
  schedule.add({ task: CHECK_RESULTS, subject: run.id, lane: CHECK_RESULTS }, startOfSastDayMs(day) + 8 * HOUR_MS);
}

export async function checkResults(context: Lifecycle, runId: string): Promise<boolean> {
  context.transact(() => {
    for (const { intent } of collectionsOfRun(context, runId).filter(awaitsResult)) {
      const { id: intent_id, preview } = intent;
      appendEntry(context, { type: "collection_overdue", actor: SYSTEM, intent_id, amount_zar: preview.amount_zar });
    }
  });
  return true;
}

/** When a file that a restore has lost could have collected. */
export function lostCollectionPeriods(context: Lifecycle): Required<Period>[] {
  const spots = blindSpotsAfter(context, 0);
  if (spots.length === 0 || authorisedMandates(context).length === 0) return [];
  return spots.map(({ fromMs, untilMs }) => ({ fromMs, beforeMs: untilMs + MOST_DAYS_AHEAD * DAY_MS }));
}

export function collectionGaps(context: Lifecycle, month: string): string[] {
  const open = collectionsIn(context, month).filter(awaitsResult);
  const what = `${counted(open.length, "debit order")}, for ${displayRands(sumCents(open.map(({ terms }) => terms)))}`;
  const { fromMs, beforeMs } = sastMonthPeriod(month);
  const mayBeForgotten = lostCollectionPeriods(context).some(
    (lost) => lost.fromMs < beforeMs && lost.beforeMs > fromMs,
  );
  return [
    open.length > 0 && `No result yet, and so not counted: ${what}. Upload Stitch's OUTPUT files.`,
    mayBeForgotten && `A restore may have lost a debit order file. ${COUNT_BY_STATEMENT}`,
  ].filter((gap) => gap !== false);
}
