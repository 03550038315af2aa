import { SECOND } from "../time.ts";
import { MemoryKv } from "./kv.ts";
import type { Occurrence, Timeline } from "./timeline.ts";

interface Options<Hosted> {
  label: string;
  name: string;
  storage: DurableObjectStorage;
  rename?: (query: string) => string;
  timeline: Timeline;
  construct: (state: any) => Hosted;
  alarmLatenessMs(dueAtMs: number): number;
  /** Its alarm goes by its own clock. */
  clockAheadMs(): number;
  /** Throws if no row may be written. */
  beforeWrite?: () => void;
  onThrow(error: Error): void;
}

const ALARM_RETRY_MS = 2 * SECOND;

/** Lets a second object keep its tables in the same database, which is the only one that can be reached without a wait. */
export function withPrefixedNames(query: string) {
  if (query.includes("__drizzle_migrations")) return query.replace("__drizzle", "other_drizzle");
  return query.replaceAll(/(["`])(\w+)\1/g, "$1other_$2$1");
}

/** Stands where workerd stands for one Durable Object: it constructs it, rings its alarm and can abort it. */
export class Host<Hosted extends { alarm?(): Promise<void> | void }> {
  /** Rises whenever the object touches its storage. */
  statements = 0;
  readonly kv = new MemoryKv();
  #life?: { object: Promise<Hosted> };
  #alarmAtMs: number | null = null;
  #ring?: Occurrence;
  #isRinging = false;
  #asleepUntilMs = 0;

  constructor(private readonly options: Options<Hosted>) {}

  get isRinging() {
    return this.#isRinging;
  }

  get alarmAtMs() {
    return this.#alarmAtMs;
  }

  set alarmAtMs(atMs: number | null) {
    this.#setAlarm(atMs);
  }

  /** The answer never comes if the object is aborted first. */
  call<Answer>(method: (object: Hosted) => Promise<Answer>) {
    const life = (this.#life ??= this.#open());
    return new Promise<Answer>((resolve) => {
      life.object.then(method).then(
        (answer) => life === this.#life && resolve(answer),
        (error) => life === this.#life && this.options.onThrow(error),
      );
    });
  }

  /** What was stored stays. Code that is still running can reach nothing, and the next call starts from storage. */
  abort() {
    this.#life = undefined;
    if (!this.#isRinging) return;
    this.#isRinging = false;
    // Cloudflare retries an alarm that did not finish. One that has set the next is not relied on to be retried.
    this.#setAlarm(this.#alarmAtMs ?? this.options.timeline.nowMs + ALARM_RETRY_MS);
  }

  /** Its alarm does not ring before then. */
  sleepUntil(atMs: number) {
    this.#asleepUntilMs = atMs;
    this.#setAlarm(this.#alarmAtMs);
  }

  #open() {
    const { storage, name, rename, construct, beforeWrite } = this.options;
    let opening: Promise<unknown> | undefined;
    let isConstructed = false;
    const reach = () => {
      if (isConstructed && life !== this.#life) throw new Error("The object was aborted");
      this.statements++;
      return storage;
    };
    const object = construct({
      id: { name },
      blockConcurrencyWhile: (open: () => Promise<unknown>) => (opening = open()),
      storage: {
        sql: {
          exec(query: string, ...values: unknown[]) {
            const { sql } = reach();
            if (!/^\s*select/i.test(query)) beforeWrite?.();
            return sql.exec(rename?.(query) ?? query, ...values);
          },
        },
        transactionSync: (work: () => unknown) => reach().transactionSync(work),
        kv: this.kv,
        getAlarm: async () => this.#alarmAtMs,
        setAlarm: async (atMs: number) => {
          if (isConstructed && life !== this.#life) return;
          try {
            beforeWrite?.();
            this.#setAlarm(atMs);
          } catch {
            // It is lost, and the object is not told.
          }
        },
      },
    });
    const life = { object: Promise.resolve(opening).then(() => object) };
    isConstructed = true;
    return life;
  }

  #setAlarm(atMs: number | null) {
    const { timeline, label } = this.options;
    this.#alarmAtMs = atMs;
    timeline.cancel(this.#ring);
    // Only one alarm runs at a time.
    if (atMs === null || this.#isRinging) return;
    const dueAtMs = Math.max(atMs - this.options.clockAheadMs(), timeline.nowMs, this.#asleepUntilMs);
    const delayMs = dueAtMs - timeline.nowMs + this.options.alarmLatenessMs(dueAtMs);
    this.#ring = timeline.after(delayMs, `${label} alarm`, async () => {
      this.#alarmAtMs = null;
      this.#isRinging = true;
      await this.call(async (object) => object.alarm?.());
      this.#isRinging = false;
      this.#setAlarm(this.#alarmAtMs);
    });
  }
}
