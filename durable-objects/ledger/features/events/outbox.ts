import { and, asc, between, eq, inArray, sql } from "drizzle-orm";
import type { AuditEntry, AuditType } from "../../../../core/audit/entry.ts";
import { Cached } from "../../kernel/cache.ts";
import { chainHead } from "../../kernel/chain.ts";
import type { Work } from "../../kernel/schedule.ts";
import { auditEntries } from "../../kernel/schema.ts";
import type { Kernel } from "../../kernel/services.ts";
import { readers } from "./schema.ts";

// The chain is the outbox. Nothing is copied out of it to be sent, so an entry costs no row until somebody listens.

// One look goes this far, so that no backlog holds the Ledger up.
const ENTRIES_PER_LOOK = 2000;

interface Look<Found> {
  types: readonly AuditType[];
  /** Undefined for an entry that is no news. */
  pick(entry: AuditEntry): Found | undefined;
  most?: number;
}

/** The news after a place in the chain, and the place from which to go on. */
export function readAfter<Found>(
  context: Kernel,
  afterSeq: number,
  look: Look<Found>,
): { found: Found[]; afterSeq: number; hasMore: boolean } {
  const headSeq = chainHead(context).seq;
  const lastSeq = Math.min(headSeq, afterSeq + ENTRIES_PER_LOOK);
  const most = look.most ?? ENTRIES_PER_LOOK;
  const found: Found[] = [];
  for (let reachedSeq = afterSeq; ;) {
    const rows = context.db
      .select({ line: auditEntries.line })
      .from(auditEntries)
      // The plus sign keeps SQLite off the index by type.
      .where(and(between(auditEntries.seq, reachedSeq + 1, lastSeq), inArray(sql`+type`, [...look.types])))
      .orderBy(asc(auditEntries.seq))
      .limit(most)
      .all();
    for (const { line } of rows) {
      const entry = JSON.parse(line) as AuditEntry;
      const news = look.pick(entry);
      reachedSeq = entry.seq;
      if (news !== undefined && found.push(news) === most)
        return { found, afterSeq: reachedSeq, hasMore: reachedSeq < headSeq };
    }
    if (rows.length < most) return { found, afterSeq: lastSeq, hasMore: lastSeq < headSeq };
  }
}

export function entryAt({ db }: Kernel, seq: number): AuditEntry | undefined {
  const row = db.select({ line: auditEntries.line }).from(auditEntries).where(eq(auditEntries.seq, seq)).get();
  return row && (JSON.parse(row.line) as AuditEntry);
}

interface Place<State> {
  afterSeq: number;
  state: State;
}

/** A cursor, and the one task that moves it, in a lane of its own. The task is booked only while there is work. */
export class Reader<State> {
  readonly #work: Work;
  readonly #cached = new Cached<Place<State>>();

  constructor(
    readonly task: string,
    private readonly firstState: State,
  ) {
    this.#work = { task, subject: "", lane: task, isRepeatable: true };
  }

  place({ db, cache }: Kernel): Place<State> {
    return this.#cached.get(cache, () => {
      const row = db.select().from(readers).where(eq(readers.name, this.task)).get();
      return row ? { afterSeq: row.afterSeq, state: row.state as State } : { afterSeq: 0, state: this.firstState };
    });
  }

  move(context: Kernel, changes: Partial<Place<State>>): void {
    const before = this.place(context);
    const place = { ...before, ...changes };
    if (JSON.stringify(place) === JSON.stringify(before)) return;
    context.db
      .insert(readers)
      .values({ name: this.task, ...place })
      .onConflictDoUpdate({ target: readers.name, set: place })
      .run();
    this.#cached.set(context.cache, place);
  }

  /** Every piece of news wakes it. So if it was at rest, nothing before `fromSeq` needs reading. */
  wake(context: Kernel, dueAtMs: number, fromSeq = chainHead(context).seq + 1): void {
    if (!context.schedule.has(this.#work)) this.move(context, { afterSeq: fromSeq - 1 });
    context.schedule.add(this.#work, dueAtMs);
  }

  /** Ends a round, in the transaction that last looked for news. Infinity is until it is woken. */
  restUntil({ schedule }: Kernel, atMs: number): void {
    if (atMs === Infinity) schedule.drop(this.#work);
    else schedule.postpone(this.#work, atMs);
  }
}
