import { and, asc, eq, gt, lte, sql } from "drizzle-orm";
import { type Cache, Cached } from "./cache.ts";
import { dueWork, type DueWork } from "./schema.ts";
import type { Database } from "./services.ts";

/** One task, for one subject. Work waits only for work in its own lane. */
export type Work = Pick<DueWork, "task" | "subject" | "lane">;

export interface Pacing {
  /** How many of a lane's tasks may run at once, and from when. */
  limitOf(lane: string): { most: number; fromMs: number };
  /** When the alarm must ring, whether or not work is due. */
  deadlineMs(): number;
  /** Asked before the alarm is set. That fails out of reach of any `catch`, and may take the object with it. */
  canWrite(): boolean;
}

const cachedHeads = new Cached<Map<string, number>>();

/** The table of due work, and the one alarm that it feeds. */
export class Schedule {
  /** Work that has been taken and has not ended. */
  readonly running = new Map<DueWork, Promise<void>>();
  #alarmAtMs = Infinity;

  constructor(
    private readonly db: Database,
    private readonly storage: DurableObjectStorage,
    private readonly cache: Cache,
    private readonly pacing: Pacing,
  ) {}

  /** Asks for a run at `dueAtMs` at the latest, and starts the task's backoff afresh, as after so many `runs`. */
  add({ task, subject, lane }: Work, dueAtMs: number, runs = 0): void {
    const heads = this.#laneHeads();
    heads.set(lane, Math.min(dueAtMs, heads.get(lane) ?? Infinity));
    this.db
      .insert(dueWork)
      .values({ task, subject, lane, dueAtMs, runs })
      .onConflictDoUpdate({
        target: [dueWork.task, dueWork.subject],
        set: { dueAtMs: sql`min(${dueWork.dueAtMs}, ${dueAtMs})`, lane, runs },
        setWhere: sql`${dueWork.dueAtMs} > ${dueAtMs} or ${dueWork.runs} != ${runs}`,
      })
      .run();
  }

  drop(work: Work): void {
    this.db.delete(dueWork).where(matches(work)).run();
  }

  postpone(work: Work, dueAtMs: number): void {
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
      return (
        this.db
          .select()
          .from(dueWork)
          .where(and(eq(dueWork.lane, lane), lte(dueWork.dueAtMs, nowMs)))
          // Work that is due at one moment runs in the order in which it was asked for.
          .orderBy(asc(dueWork.dueAtMs), sql`rowid`)
          .limit(most)
          .all()
          .filter(({ task, subject }) => !running.some((work) => work.task === task && work.subject === subject))
          .slice(0, most - running.length)
      );
    });
    return queues
      .flatMap((queue) => queue.map((work, turn) => ({ work, turn })))
      .toSorted((a, b) => a.turn - b.turn || a.work.dueAtMs - b.work.dueAtMs)
      .map(({ work }) => work);
  }

  /** Takes due work and books its next run now, so that a crash while it runs loses nothing. */
  take(nowMs: number, most: number, backoffMs: (work: DueWork) => number): DueWork[] {
    const taken = this.startable(nowMs).slice(0, most);
    cachedHeads.forget(this.cache);
    return taken.map((work) => {
      const next = { dueAtMs: nowMs + backoffMs(work), runs: work.runs + 1 };
      return this.db.update(dueWork).set(next).where(matches(work)).returning().get();
    });
  }

  /** Ends taken work, unless it was asked for again while it ran. */
  finish(work: DueWork): void {
    this.db
      .delete(dueWork)
      .where(and(matches(work), eq(dueWork.runs, work.runs), eq(dueWork.dueAtMs, work.dueAtMs)))
      .run();
  }

  /** For each lane, a time before which none of its work is due. Stepping from lane to lane reads one row of each. */
  #laneHeads(): Map<string, number> {
    return cachedHeads.get(this.cache, () => {
      const headAfter = (lane: string): DueWork | undefined =>
        this.db
          .select()
          .from(dueWork)
          .where(gt(dueWork.lane, lane))
          .orderBy(asc(dueWork.lane), asc(dueWork.dueAtMs))
          .limit(1)
          .get();
      const heads = new Map<string, number>();
      for (let head = headAfter(""); head; head = headAfter(head.lane)) heads.set(head.lane, head.dueAtMs);
      return heads;
    });
  }

  /** With no await since the transaction, the alarm is committed together with it. */
  setAlarm(): void {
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

function matches({ task, subject }: Work): ReturnType<typeof and> {
  return and(eq(dueWork.task, task), eq(dueWork.subject, subject));
}
