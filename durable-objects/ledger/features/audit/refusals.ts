import type { AuditEvent } from "../../../../core/audit/entry.ts";
import { HOUR_MS, SECOND_MS, utcDay } from "../../../../core/values/calendar.ts";
import type { Receipt } from "../../../../core/vocabulary/intent.ts";
import type { ReasonCode } from "../../../../core/vocabulary/reason-codes.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { addToCounter, readCounter } from "../../kernel/counters.ts";
import { perLedger } from "../../kernel/memory.ts";
import { MinuteCounts } from "../../kernel/minute-counts.ts";
import { refuseIfOutOfRows } from "../../kernel/quota.ts";
import type { Work } from "../../kernel/schedule.ts";
import type { Kernel } from "../../kernel/services.ts";

// Refusals are recorded one by one until they become a flood. After that they are counted in
// memory and summarised, so that what one caller can write in one of the plan's days is bounded.

const ENTRIES_PER_MINUTE = 60;
const ENTRIES_PER_DAY = 1000;
// Sooner than an idle object is dropped from memory, along with its counts.
const PROMPT_SUMMARY_MS = 5 * SECOND_MS;
const PROMPT_SUMMARIES_PER_DAY = 100;

export const SUMMARY = "summarise_refusals";

const minutesIn = perLedger(() => new MinuteCounts());
/** Refusals waiting for their summary, by actor and code. */
const unrecordedIn = perLedger(() => new Map<string, number>());

function summaryOf(subject: string): Work {
  return { task: SUMMARY, subject, lane: SUMMARY };
}

/** The receipt, where the refusal got an entry of its own. */
export function recordRefusal(
  context: Kernel,
  actor: string,
  code: ReasonCode,
  details: Partial<AuditEvent>,
): Receipt | undefined {
  const nowMs = context.clock();
  const today = utcDay(nowMs);
  // Being over the rate is a flood by definition, so only the first of a minute is told in full.
  const [window, most] =
    code === "RATE_LIMITED" ? [`over_rate:${actor}`, 1] : [`refusals:${actor}`, ENTRIES_PER_MINUTE];
  const hasRows = !refuseIfOutOfRows(context, actor.startsWith("agent:") ? "agents" : "routine");
  if (
    hasRows &&
    minutesIn(context.db).add(window, nowMs).count <= most &&
    readCounter(context, `refusals:${actor}`, today) < ENTRIES_PER_DAY
  ) {
    return context.transact(() => {
      addToCounter(context, `refusals:${actor}`, today, 1);
      return appendEntry(context, { ...details, type: "refusal", actor, code });
    });
  }

  const subject = `${actor} ${code}`;
  const count = (unrecordedIn(context.db).get(subject) ?? 0) + 1;
  unrecordedIn(context.db).set(subject, count);
  if (!refuseIfOutOfRows(context, "routine") && (count === 1 || !context.schedule.has(summaryOf(subject)))) {
    const isPrompt = hasRows && readCounter(context, `summaries:${actor}`, today) < PROMPT_SUMMARIES_PER_DAY;
    const dueAtMs = nowMs + (isPrompt ? PROMPT_SUMMARY_MS : HOUR_MS);
    context.transact(() => context.schedule.add(summaryOf(subject), dueAtMs));
  }
  return undefined;
}

export function summariseRefusals(context: Kernel, subject: string): boolean {
  const [actor = "", code] = subject.split(" ");
  // If a restart has lost the count, the stored task still shows that there was at least one.
  const count = unrecordedIn(context.db).get(subject) ?? 1;
  context.transact(() => {
    appendEntry(context, { type: "refusals_summarised", actor, code, count });
    addToCounter(context, `summaries:${actor}`, utcDay(context.clock()), 1);
    context.schedule.drop(summaryOf(subject));
  });
  unrecordedIn(context.db).delete(subject);
  return true;
}

/** So that an export or a checkpoint leaves nothing out. */
export function summariseAllRefusals(context: Kernel): void {
  for (const subject of context.schedule.subjectsOf(SUMMARY)) summariseRefusals(context, subject);
}
