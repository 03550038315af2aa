import { isQuotaError } from "../../../core/deployment/quota.ts";
import { logBug } from "../../../core/privacy/log.ts";
import { HOUR_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import { Schedule } from "./schedule.ts";
import type { DueWork } from "./schema.ts";
import type { Kernel } from "./services.ts";
import { waitAtMost } from "./wait.ts";

// Most tasks make a few requests, so that this many seldom have to wait for more: see subrequests.ts.
const TASKS_PER_RUN = 8;
// How long other work waits for a slow task: longer once that has evidently hung.
const PATIENCE_MS = { least: 250, most: SECOND_MS };

export interface Task<Services> {
  /** Answers whether the work is finished. */
  run(context: Services, subject: string, runs: number): Promise<boolean> | boolean;
  /** The wait after each unfinished run. The last repeats. */
  backoffMs: number[];
}

/** By the name under which their work is stored. */
export type Tasks<Services> = Record<string, Task<Services>>;

/** Logged as a bug and tried again, so that it holds up no other work. */
const MISSING_TASK: Task<unknown> = {
  run() {
    throw new Error("No feature has this task");
  },
  backoffMs: [HOUR_MS],
};

async function perform<Services extends Kernel>(context: Services, task: Task<Services>, work: DueWork): Promise<void> {
  try {
    const isFinished = await task.run(context, work.subject, work.runs);
    context.transact(() => (isFinished ? context.schedule.finish(work) : context.schedule.book(work)));
  } catch (error) {
    if (!isQuotaError(error)) logBug(`${work.task} of ${work.subject}`, error, context.known);
  }
}

/** Answers whether all that is running has ended within the time. */
async function endsWithin(schedule: Schedule, durationMs: number): Promise<boolean> {
  await waitAtMost(Promise.all(schedule.running.values()), durationMs);
  return schedule.running.size === 0;
}

/**
 * Only one run of the alarm goes at a time. So this one stays with what is running only until other work could
 * start or needs more subrequests, and then leaves the slow tasks to end under the next. Answers whether all have ended.
 */
async function stayWithRunning({ schedule, clock, subrequests }: Kernel): Promise<boolean> {
  const startedAtMs = clock();
  const patienceMs = (): number => Math.min(Math.max(PATIENCE_MS.least, (clock() - startedAtMs) / 4), PATIENCE_MS.most);
  while (!(await endsWithin(schedule, Math.round(patienceMs())))) {
    if (subrequests.isWaitedFor) return false;
    if (clock() >= startedAtMs + PATIENCE_MS.least && schedule.startable(clock()).length > 0) return false;
  }
  return true;
}

function start<Services extends Kernel>(context: Services, tasks: Tasks<Services>, due: DueWork[]): void {
  const { schedule, clock } = context;
  const taskOf = ({ task }: DueWork): Task<Services> => tasks[task] ?? MISSING_TASK;
  const backoffAfter = (work: DueWork): number =>
    taskOf(work).backoffMs[work.runs] ?? Math.max(...taskOf(work).backoffMs);
  for (const work of context.transact(() => schedule.take(due, clock(), backoffAfter))) {
    schedule.running.set(
      work,
      perform(context, taskOf(work), work).finally(() => schedule.running.delete(work)),
    );
  }
}

export async function runDueWork<Services extends Kernel>(context: Services, tasks: Tasks<Services>): Promise<void> {
  const { schedule, clock } = context;
  const due = schedule.startable(clock()).slice(0, TASKS_PER_RUN);
  const isJustAsked = schedule.isJustAsked(due);
  try {
    start(context, tasks, due);
    if (!(await stayWithRunning(context)) || !isJustAsked) return;
    // Such as the event of a payment that was just read, which then costs no alarm of its own.
    const following = schedule.startable(clock()).slice(0, TASKS_PER_RUN - due.length);
    if (!schedule.isJustAsked(following)) return;
    start(context, tasks, following);
    await stayWithRunning(context);
  } finally {
    if (isJustAsked) context.transact(() => schedule.endRun());
  }
}
