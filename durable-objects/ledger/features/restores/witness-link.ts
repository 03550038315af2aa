import { and, asc, gt, inArray } from "drizzle-orm";
import type { AuditEntry, AuditType } from "../../../../core/audit/entry.ts";
import { isQuotaError, outOfQuota } from "../../../../core/deployment/quota.ts";
import { logBug } from "../../../../core/privacy/log.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/values/calendar.ts";
import type { Receipt } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Note, Page, WitnessRpc } from "../../../witness/rpc.ts";
import { chainHead, hashAt } from "../../kernel/chain.ts";
import { unlessRefused } from "../../kernel/quota.ts";
import { auditEntries } from "../../kernel/schema.ts";
import { waitAtMost } from "../../kernel/wait.ts";
import type { Lasting } from "../../lifecycle/recall.ts";
import type { Lifecycle, Witness } from "../../lifecycle/services.ts";
import { beginRestore, lastEntryAtMs, wasRestoredBy } from "./begin.ts";

const PATIENCE_MS = 5 * SECOND_MS;
const ENTRIES_PER_NOTE = 200;
const TELL_AGAIN = { task: "tell_witness", subject: "witness", lane: "witness recovery" };

class Unanswered extends Error {}

/**
 * The Ledger's side of the witness. The witness takes a new head only from a Ledger that holds the last one, or has
 * made good all that it missed. So a Ledger that holds any head of the witness's lacks nothing from before it.
 */
export class WitnessLink implements Witness {
  /** Whether the Ledger has been compared with the witness since it woke. */
  isCompared = false;
  readonly #types: AuditType[];
  readonly #urgentTypes: Set<AuditType>;
  readonly #ledgerId: string;
  readonly #openedAt: Receipt;
  /** The witness's head. */
  #told: Receipt | undefined;
  /** The last entry that it must hear of. Until that is looked up, any may be. */
  owedSeq: number;
  #headOwedSeq = 0;
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<Refusal | undefined> | undefined;

  constructor(
    private readonly context: () => Lifecycle,
    private readonly stub: () => WitnessRpc,
    private readonly lasting: Record<string, Lasting>,
    opened: { ledgerId: string; head: Receipt },
  ) {
    this.#types = [...new Set(Object.values(lasting).map(({ on }) => on))];
    this.#urgentTypes = new Set(Object.values(lasting).flatMap(({ on, canWait }) => (canWait ? [] : on)));
    this.#ledgerId = opened.ledgerId;
    this.#openedAt = opened.head;
    this.owedSeq = opened.head.seq;
  }

  get isOwed(): boolean {
    return this.owedSeq > (this.#told?.seq ?? 0);
  }

  readEntry({ type, seq }: AuditEntry): void {
    if (this.#urgentTypes.has(type)) this.owedSeq = seq;
  }

  /** Whoever asks while it is being asked shares the next turn, which will have all that they committed. */
  ask(): Promise<Refusal | undefined> {
    this.#next ??= this.#last.then(() => {
      this.#next = undefined;
      return this.#exchange().then(
        () => undefined,
        (error: unknown) => this.#explain(error),
      );
    });
    this.#last = this.#next;
    return this.#next;
  }

  /** Also of a head that follows from nothing lasting, so that any restore of more than a short while is noticed. */
  tellHead(): Promise<Refusal | undefined> {
    this.#headOwedSeq = chainHead(this.context()).seq;
    return this.ask();
  }

  /** For what has been done whether or not the witness hears of it now. */
  async tellOrBook(): Promise<void> {
    const refusal = await this.ask();
    const context = this.context();
    if (refusal?.code === "WITNESS_UNAVAILABLE" && !context.schedule.has(TELL_AGAIN))
      unlessRefused(() => context.transact(() => context.schedule.add(TELL_AGAIN, context.clock() + MINUTE_MS)));
  }

  #explain(error: unknown): Refusal {
    const context = this.context();
    if (isQuotaError(error)) return outOfQuota(context.clock());
    if (!(error instanceof Unanswered)) logBug("the witness", error, context.known);
    return new Refusal("WITNESS_UNAVAILABLE");
  }

  async #call<Answer>(method: (witness: WitnessRpc) => Promise<Answer>): Promise<Answer> {
    let outcome: { answer: Answer } | { error: unknown } = { error: undefined };
    const asking = (async () => method(this.stub()))().then(
      (answer) => (outcome = { answer }),
      (error: unknown) => (outcome = { error }),
    );
    await waitAtMost(asking, PATIENCE_MS);
    if ("error" in outcome) throw new Unanswered("The witness did not answer", { cause: outcome.error });
    return (outcome as { answer: Answer }).answer;
  }

  #holds({ seq, hash }: Receipt): boolean {
    return hashAt(this.context(), seq) === hash;
  }

  async #exchange(): Promise<void> {
    const wantedSeq = chainHead(this.context()).seq;
    let note = this.#told && this.#noteAfter(this.#told);
    for (;;) {
      const sent = note;
      const { head, rowsToday } = await this.#call((witness) => witness.tell(this.#ledgerId, sent));
      this.context().meter.learn(rowsToday);
      if (sent) this.context().meter.count(1);
      if (head && !this.#holds(head)) {
        this.isCompared = false;
        await this.#makeGood(head);
        note = {
          after: head,
          head: chainHead(this.context()),
          facts: this.#noteAfter(this.#openedAt, true)?.facts ?? [],
        };
        continue;
      }
      this.isCompared = true;
      this.#told = head;
      if (head && head.seq >= wantedSeq) return;
      note = head ? this.#noteAfter(head) : this.#noteAfter(this.#openedAt, true);
      if (!note) return;
    }
  }

  /** Undefined if there is nothing that it must hear. */
  #noteAfter(after: Receipt, isNeeded = this.#headOwedSeq > after.seq): Note | undefined {
    const context = this.context();
    const newest = chainHead(context);
    if (!isNeeded && this.owedSeq <= after.seq) return undefined;
    const entries = context.db
      .select({ line: auditEntries.line })
      .from(auditEntries)
      .where(and(gt(auditEntries.seq, after.seq), inArray(auditEntries.type, this.#types)))
      .orderBy(asc(auditEntries.seq))
      .limit(ENTRIES_PER_NOTE)
      .all()
      .map(({ line }) => JSON.parse(line) as AuditEntry);
    const isUrgent = entries.length === ENTRIES_PER_NOTE || entries.some(({ type }) => this.#urgentTypes.has(type));
    if (!isUrgent) this.owedSeq = after.seq;
    if (!isUrgent && !isNeeded) return undefined;
    const { seq, hash } = entries[ENTRIES_PER_NOTE - 1] ?? newest;
    const facts = entries.flatMap((entry) =>
      Object.entries(this.lasting)
        .filter(([, { on }]) => on === entry.type)
        .flatMap(([name, each]) =>
          each
            .factsOf(context, entry)
            .map((fact) => ({ name, seq: entry.seq, hash: entry.hash, json: JSON.stringify(fact) })),
        ),
    );
    return { after, head: { seq, hash }, facts };
  }

  /** Safe to begin again after any step. Nothing else is served meanwhile. */
  async #makeGood(missed: Receipt): Promise<void> {
    const read = (number?: number): Promise<Page | undefined> =>
      this.#call((witness) => witness.readPage(this.#ledgerId, number));
    const isStart = (page: Page): boolean => !page.continues && this.#holds(page.after);
    const newest = await read();
    if (!newest) throw new Unanswered("The witness has lost its pages");
    let first = newest;
    while (!isStart(first)) {
      const earlier = await read(first.number - 1);
      if (!earlier) break;
      first = earlier;
    }

    const context = this.context();
    const restore = {
      source: "rollback",
      cause: missed.hash,
      keptUntilMs: lastEntryAtMs(context, this.#openedAt.seq),
      isWitnessed: isStart(first),
    } as const;
    if (!wasRestoredBy(context, missed.hash)) context.transact(() => beginRestore(context, restore));
    for (let page: Page | undefined = first; page; page = await read(page.number + 1)) {
      for (const { name, json } of page.facts.filter((fact) => !this.#holds(fact)))
        context.transact(() => this.lasting[name]?.recall(context, JSON.parse(json)));
    }
  }
}

export const TELL_AGAIN_TASKS = {
  [TELL_AGAIN.task]: {
    run: async ({ witness }: Lifecycle) => (await witness.ask()) === undefined,
    backoffMs: [MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS],
  },
};
