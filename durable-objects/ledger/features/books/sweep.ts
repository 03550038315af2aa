import type { Freshness } from "../../../../core/books/movement.ts";
import { logBug } from "../../../../core/privacy/log.ts";
import { DAY_MS, isoTime, MINUTE_MS, sastDay, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { perLedger } from "../../kernel/memory.ts";
import { waitAtMost } from "../../kernel/wait.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { statementsUntil } from "../business/index.ts";
import type { MoneyList } from "./money.ts";
import { type SweepRow, sweeps } from "./schema.ts";
import { startWalk, type Walk, walkOn } from "./walk.ts";

// A sweep brings in what moved without Randgate. It is made when somebody looks at the books.

export const SWEEP = "sweep_books";

// Each may be tried three times. The free plan allows a call 50 requests, which the alarm's tasks share.
const PAGES_PER_STEP = { inCall: 12, inBackground: 3 };
const PAGE_PATIENCE_MS = 1500;
// The longer the lists, the longer one sweep serves, so that looking often cannot spend the plan's rows.
const SERVES_MS_PER_HUNDRED_RECORDS = MINUTE_MS;
const STORE_EVERY_MS = 10 * MINUTE_MS;

interface Sweep {
  fromMs: number;
  /** The last that reached its end. */
  last?: SweepRow;
  storedAtMs: number;
  current?: { walk: Walk; startedAtMs: number };
  step?: Promise<void>;
  problem?: Refusal;
  notBeforeMs: number;
}

function servesUntilMs(atMs: number, recordCount: number): number {
  return atMs + Math.floor(recordCount / 100) * SERVES_MS_PER_HUNDRED_RECORDS;
}

const sweepsIn = perLedger((db) => {
  const stored = db.select().from(sweeps).all();
  return new Map<number, Sweep>(
    stored.map((last) => [
      last.fromMs,
      {
        fromMs: last.fromMs,
        last,
        storedAtMs: last.startedAtMs,
        notBeforeMs: servesUntilMs(last.startedAtMs, last.recordCount),
      },
    ]),
  );
});

/** One sweep serves every period that starts in its year. */
function sweepFor({ db }: Lifecycle, atMs: number): Sweep {
  const fromMs = startOfSastDayMs(`${sastDay(Math.max(atMs, 0)).slice(0, 4)}-01-01`);
  const sweep = sweepsIn(db).get(fromMs) ?? { fromMs, storedAtMs: -Infinity, notBeforeMs: 0 };
  sweepsIn(db).set(fromMs, sweep);
  return sweep;
}

function lastCovering({ db }: Lifecycle, { fromMs }: Sweep): SweepRow | undefined {
  return [...sweepsIn(db).values()]
    .flatMap((each) => (each.fromMs <= fromMs && each.last) || [])
    .toSorted((a, b) => b.startedAtMs - a.startedAtMs)[0];
}

/** Whether the rails have yet to be read for what moved from then until that day. */
export function mayLackMoneyOf(context: Lifecycle, fromMs: number, lastDayMs: number): boolean {
  const sweep = sweepFor(context, fromMs);
  const dayMs = startOfSastDayMs(sastDay(Math.min(lastDayMs, context.clock())));
  // A reading from within the day serves, unless a later one has been tried and has not ended well.
  const neededFromMs = (sweep.problem ?? sweep.current) ? dayMs + DAY_MS : dayMs;
  return (lastCovering(context, sweep)?.startedAtMs ?? 0) < neededFromMs;
}

/**
 * Reads the rails again, unless that was done lately, and says how fresh the books then are. A page waits only
 * `briefly`. `now` is for a person who asks, and reads them whenever they were last read.
 */
export async function refreshBooks(
  context: Lifecycle,
  lists: MoneyList[],
  fromMs: number,
  patience: "briefly" | "fully" | "now",
): Promise<Freshness & { problem?: Refusal }> {
  const sweep = sweepFor(context, fromMs);
  if (!sweep.current && (patience === "now" || context.clock() >= sweep.notBeforeMs)) {
    const walk = startWalk(context, lists, { fromMs: sweep.fromMs });
    if (walk instanceof Refusal) sweep.problem = walk;
    else sweep.current = { walk, startedAtMs: context.clock() };
  }
  const step = takeStep(context, sweep, PAGES_PER_STEP.inCall);
  await (patience === "briefly" ? waitAtMost(step, PAGE_PATIENCE_MS) : step);

  const last = lastCovering(context, sweep);
  const { problem, current } = sweep;
  return {
    as_of: last ? isoTime(last.startedAtMs) : null,
    gaps: [...(problem ? [`The latest money may be missing. ${problem.message}`] : []), ...(last?.gaps ?? [])],
    statements_until: statementsUntil(context),
    is_checking: current && true,
    problem,
  };
}

/** Answers whether it has ended. One that a restart has lost begins again when somebody next looks. */
export async function sweepInBackground(context: Lifecycle, fromMs: string): Promise<boolean> {
  const sweep = sweepFor(context, Number(fromMs));
  await takeStep(context, sweep, PAGES_PER_STEP.inBackground);
  return !sweep.current;
}

/** Whoever comes while a step is being taken waits for that one. */
function takeStep(context: Lifecycle, sweep: Sweep, pages: number): Promise<void> {
  sweep.step ??= readPages(context, sweep, pages)
    .catch((error: unknown) => {
      logBug(SWEEP, error, context.known);
      Object.assign(sweep, { current: undefined, problem: new Refusal("INTERNAL_ERROR") });
    })
    .finally(() => (sweep.step = undefined));
  return sweep.step;
}

async function readPages(context: Lifecycle, sweep: Sweep, pages: number): Promise<void> {
  if (!sweep.current) return;
  const { walk, startedAtMs } = sweep.current;
  for (let read = 0; read < pages || walk.sources.length === 0; read++) {
    const page = await walkOn(context, walk);
    if (Array.isArray(page)) continue;
    sweep.current = undefined;
    sweep.problem = page;
    sweep.notBeforeMs = servesUntilMs(context.clock(), walk.recordCount);
    if (!page)
      finish(context, sweep, {
        fromMs: sweep.fromMs,
        startedAtMs,
        recordCount: walk.recordCount,
        gaps: [...walk.gaps],
      });
    return;
  }
  context.transact(() =>
    context.schedule.add({ task: SWEEP, subject: String(sweep.fromMs), lane: SWEEP }, context.clock()),
  );
}

function finish({ db }: Lifecycle, sweep: Sweep, last: SweepRow): void {
  sweep.last = last;
  if (last.startedAtMs < sweep.storedAtMs + STORE_EVERY_MS) return;
  sweep.storedAtMs = last.startedAtMs;
  db.insert(sweeps).values(last).onConflictDoUpdate({ target: sweeps.fromMs, set: last }).run();
}
