import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import { HOUR_MS, nextSastDayMs } from "../../../../../core/values/calendar.ts";
import { addDays } from "../../../../../core/values/days.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../../../providers/rails/contract/rail.ts";
import { appendEntry } from "../../../kernel/chain.ts";
import { SYSTEM } from "../../../kernel/services.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { readMandate } from "../rail.ts";
import { authorisedMandates } from "../store.ts";
import { earliestCollection } from "./rules.ts";
import { dueDaysUntil } from "./run.ts";

// A day that is missed cannot be collected later, and nothing asks for a run by itself.

export const REMIND_TO_COLLECT = "remind_to_collect";

// Before the last day on which its file can be made.
const REMINDED_FOR_DAYS = 3;

const REMINDER = { task: REMIND_TO_COLLECT, subject: "", lane: REMIND_TO_COLLECT };

/** An authorised mandate is polled every day, so this starts the reminders however long ago it was authorised. */
export async function readAndRemind(context: Lifecycle, rail: Rail, mandateId: string): ReturnType<typeof readMandate> {
  const { schedule, clock } = context;
  const read = await readMandate(context, rail, mandateId);
  if (!(read instanceof Refusal) && read.status === "granted" && !schedule.has(REMINDER))
    context.transact(() => schedule.add(REMINDER, nextSastDayMs(clock()) + 8 * HOUR_MS));
  return read;
}

function lastDayReminded(context: Lifecycle): string {
  return addDays(earliestCollection(context), REMINDED_FOR_DAYS);
}

/** The days that no run has taken, and for which it will soon be too late. */
export function soonToCollect(context: Lifecycle): ActionOutput<"list_due_days">["items"] {
  return dueDaysUntil(context, lastDayReminded(context));
}

/** Tells of a day on the first morning that it is near, and on the last. */
export function remindToCollect(context: Lifecycle): boolean {
  if (authorisedMandates(context).length === 0) return true;
  context.transact(() => {
    for (const { date, amount_zar } of soonToCollect(context))
      if (date === earliestCollection(context) || date === lastDayReminded(context))
        appendEntry(context, { type: "collection_due", actor: SYSTEM, amount_zar });
  });
  return false;
}
