import { and, asc, eq, gt, lte, sql } from "drizzle-orm";
import { type Cache, Cached } from "./cache.ts";
import { prepared } from "./prepared.ts";
import { dueWork, type DueWork } from "./schema.ts";
import type { Database } from "./services.ts";

/** One task, for one subject. Work waits only for work in its own lane. */
export interface Work extends Pick<DueWork, "task" | "subject" | "lane"> {
  /** It moves no money, and may run again straight after a crash. That spares it rows: see `take`. */
  isRepeatable?: true;
}

export interface Pacing {
  /** How many of a lane's tasks may run at once, and from when. */
  limitOf(lane: string): { most: number; fromMs: number };
  /** When the alarm must ring, whether or not work is due. */
  deadlineMs(): number;
  /** Asked before the alarm is set. That fails out of reach of any `catch`, and may take the object with it. */
  canWrite(): boolean;
}

// Far more than can be asked for in a millisecond, so the turns of one waking come after those of the last.
const TURNS_PER_MS = 1000;

const cachedHeads = new Cached<Map<string, number>>();

const firstAfterLane = prepared((db) =>
  db
    .select()
    .from(dueWork)
    .where(gt(dueWork.lane, sql.placeholder("lane")))
    .orderBy(asc(dueWork.lane), asc(dueWork.dueAtMs))
    .limit(1),
);

/** The table of due work, and the one alarm that it feeds. */
export class Schedule {
  /** Work that has been taken and has not ended. */
  readonly running = new Map<DueWork, Promise<void>>();
  #alarmAtMs = Infinity;
  #lastTurn: number;
  /** Repeatable work that has been asked for since work was last taken. */
  readonly #justAsked = new Set<string>();
  /** The next run of taken work, where that is yet to be stored. */
  readonly #unbooked = new Map<string, DueWork>();
  #isAlarmPutOff = false;

  constructor(
    private readonly db: Database,
    private readonly storage: DurableObjectStorage,
    private readonly cache: Cache,
    openedAtMs: number,
    private readonly pacing: Pacing,
  ) {
    this.#lastTurn = openedAtMs * TURNS_PER_MS;
  }

  /** Asks for a run at `dueAtMs` at the latest, and starts the task's backoff afresh, as after so many `runs`. */
  add(work: Work, dueAtMs: number, runs = 0): void {
    const { task, subject, lane } = work;
    this.book(work);
    if (work.isRepeatable) this.#justAsked.add(keyOf(work));
    else this.#isAlarmPutOff = false;
    const heads = this.#laneHeads();
    heads.set(lane, Math.min(dueAtMs, heads.get(lane) ?? Infinity));
    this.db
      .insert(dueWork)
      .values({ task, subject, lane, dueAtMs, runs, turn: ++this.#lastTurn })
      .onConflictDoUpdate({
        target: [dueWork.task, dueWork.subject],
        set: { dueAtMs: sql`min(${dueWork.dueAtMs}, ${dueAtMs})`, lane, runs },
        setWhere: sql`${dueWork.dueAtMs} > ${dueAtMs} or ${dueWork.runs} != ${runs}`,
      })
      .run();
  }

  drop(work: Work): void {
    // Its lane's head was in the past, and would have the alarm ring for nothing.
    if (this.#unbooked.delete(keyOf(work))) cachedHeads.forget(this.cache);
    this.db.delete(dueWork).where(matches(work)).run();
  }

  postpone(work: Work, dueAtMs: number): void {
    this.#unbooked.delete(keyOf(work));
    cachedHeads.forget(this.cache);
    this.db.update(dueWork).set({ dueAtMs, runs: 0 }).where(matches(work)).run();
  }

  has(work: Work): boolean {
    return this.db.select().from(dueWork).where(matches(work)).get() !== undefined;
  }

  subjectsOf(task: string): string[] {
    return this.db
      .select()
      .from(dueWork)
      .where(eq(dueWork.task, task))
      .all()
      .map((work) => work.subject);
  }

  /** Due work that has room in its lane. The lanes take turns, so that no backlog comes before another's work. */
  startable(nowMs: number): DueWork[] {
    const queues = [...this.#laneHeads()].map(([lane, headMs]) => {
      const { most, fromMs } = this.pacing.limitOf(lane);
      const running = [...this.running.keys()].filter((work) => work.lane === lane);
      if (Math.max(headMs, fromMs) > nowMs || running.length >= most) return [];
      return this.db
        .select()
        .from(dueWork)
        .where(and(eq(dueWork.lane, lane), lte(dueWork.dueAtMs, nowMs)))
        .orderBy(asc(dueWork.dueAtMs), asc(dueWork.turn))
        .limit(most)
        .all()
        .filter(({ task, subject }) => !running.some((work) => work.task === task && work.subject === subject))
        .slice(0, most - running.length);
    });
    return queues
      .flatMap((queue) => queue.map((work, turn) => ({ work, turn })))
      .toSorted((a, b) => a.turn - b.turn || a.work.dueAtMs - b.work.dueAtMs)
      .map(({ work }) => work);
  }

  /** Whether all of this is repeatable, and has not been tried since it was asked for. */
  isJustAsked(works: Work[]): boolean {
    return works.length > 0 && works.every((work) => this.#justAsked.has(keyOf(work)));
  }

  /**
   * Takes due work and books its next run now, so that a crash while it runs neither loses it nor repeats it at once.
   * Work that `isJustAsked` mostly ends in one run, so its booking and the next alarm wait for `endRun`. A crash leaves
   * it due, Cloudflare rings the unfinished alarm again, and it is then taken like any other.
   */
  take(due: DueWork[], nowMs: number, backoffMs: (work: DueWork) => number): DueWork[] {
    const taken = due.map((work) => ({ ...work, dueAtMs: nowMs + backoffMs(work), runs: work.runs + 1 }));
    this.#isAlarmPutOff = this.isJustAsked(due);
    this.#justAsked.clear();
    cachedHeads.forget(this.cache);
    for (const work of taken) {
      if (this.#isAlarmPutOff) this.#unbooked.set(keyOf(work), work);
      else this.#store(work);
    }
    return taken;
  }

  /** Stores the next run of taken work, if `take` has not. */
  book(work: Work): void {
    const next = this.#unbooked.get(keyOf(work));
    this.#unbooked.delete(keyOf(work));
    if (next) this.#store(next);
  }

  /** Before a run of the alarm returns. */
  endRun(): void {
    const unbooked = [...this.#unbooked.values()];
    this.#unbooked.clear();
    this.#isAlarmPutOff = false;
    for (const work of unbooked) this.#store(work);
  }

  #store(work: DueWork): void {
    cachedHeads.forget(this.cache);
    this.db.update(dueWork).set({ dueAtMs: work.dueAtMs, runs: work.runs }).where(matches(work)).run();
  }

  /** Ends taken work, unless it was asked for again while it ran. */
  finish(work: DueWork): void {
    if (this.#unbooked.has(keyOf(work))) return this.drop(work);
    this.db
      .delete(dueWork)
      .where(and(matches(work), eq(dueWork.runs, work.runs), eq(dueWork.dueAtMs, work.dueAtMs)))
      .run();
  }

  /** For each lane, a time before which none of its work is due. Stepping from lane to lane reads one row of each. */
  #laneHeads(): Map<string, number> {
    return cachedHeads.get(this.cache, () => {
      const headAfter = (lane: string): DueWork | undefined => firstAfterLane(this.db).get({ lane });
      const heads = new Map<string, number>();
      for (let head = headAfter(""); head; head = headAfter(head.lane)) heads.set(head.lane, head.dueAtMs);
      return heads;
    });
  }

  /** With no await since the transaction, the alarm is committed together with it. */
  setAlarm(): void {
    if (this.#isAlarmPutOff) return;
    const startsMs = [...this.#laneHeads()].map(([lane, headMs]) => Math.max(headMs, this.pacing.limitOf(lane).fromMs));
    this.ringBy(Math.min(...startsMs, this.pacing.deadlineMs()));
  }

  ringBy(atMs: number): void {
    // An alarm that is too early only wakes the object once for nothing; moving it costs a row.
    if (atMs >= this.#alarmAtMs || !this.pacing.canWrite()) return;
    this.#alarmAtMs = atMs;
    void this.storage.setAlarm(atMs);
  }

  /** For an alarm that Cloudflare has given up on, which it may still report as set. */
  async renewAlarm(nowMs: number): Promise<void> {
    const atMs = await this.storage.getAlarm();
    this.alarmIs(atMs !== null && atMs > nowMs ? atMs : null);
    this.setAlarm();
  }

  /** Tells the schedule what the stored alarm is: on waking, and as it rings. */
  alarmIs(atMs: number | null): void {
    this.#alarmAtMs = atMs ?? Infinity;
    cachedHeads.forget(this.cache);
  }
}

function keyOf({ task, subject }: Work): string {
  return `${task} ${subject}`;
}

function matches({ task, subject }: Work): ReturnType<typeof and> {
  return and(eq(dueWork.task, task), eq(dueWork.subject, subject));
}
