import { isQuotaError } from "../../core/deployment/quota.ts";
import { type Clock, MINUTE_MS, nextUtcDayMs, utcDay } from "../../core/values/calendar.ts";
import type { Bindings } from "../bindings.ts";

// Each report costs a row and a request.
const ROWS_PER_REPORT = 200;
// So that a change of plan is noticed.
const REFUSED_FOR_MS = MINUTE_MS;

/** Counts the rows that one object writes towards the day's total, which the witness keeps for the whole deployment. */
export class RowMeter {
  /** To be used in place of the object's own. */
  readonly storage: DurableObjectStorage;
  /** Whether the last write that was tried went through. */
  hasWritten = false;
  #today = { endsAtMs: 0, rows: 0 };
  #unreported: number;
  /** What the witness did not take goes with the next report. */
  #undelivered = 0;
  #refusedUntilMs = 0;
  #isClosed = false;

  constructor(
    storage: DurableObjectStorage,
    private readonly bindings: Pick<Bindings, "WITNESS">,
    private readonly clock: Clock,
  ) {
    // An object falls asleep unwarned, and loses what it has not reported. An arbitrary start makes up for that on average.
    this.#unreported = clock() % ROWS_PER_REPORT;
    const metered = {
      sql: { exec: (query: string, ...values: unknown[]) => this.#exec(storage.sql, query, values) },
      transactionSync: (work: () => unknown) => storage.transactionSync(work),
      getAlarm: () => storage.getAlarm(),
      setAlarm: (atMs: number) => {
        this.count(1);
        return storage.setAlarm(atMs);
      },
    };
    this.storage = metered as DurableObjectStorage;
  }

  /** An estimate. */
  get rowsToday(): number {
    return this.#today.endsAtMs === nextUtcDayMs(this.clock()) ? this.#today.rows : 0;
  }

  /** Whether Cloudflare has just refused a write, whatever the estimate says. */
  get isRefused(): boolean {
    return this.clock() < this.#refusedUntilMs;
  }

  /** The witness's total, which lacks what is still to be reported. */
  learn(rows: number): void {
    this.#today = { endsAtMs: nextUtcDayMs(this.clock()), rows: Math.max(rows, this.rowsToday) };
  }

  count(rows: number): void {
    this.learn(this.rowsToday + rows);
    this.#unreported += rows;
    const reported = this.#unreported - (this.#unreported % ROWS_PER_REPORT);
    this.#unreported -= reported;
    if (reported > 0) void this.#report(reported);
  }

  /** For an object that does not hear the total otherwise. */
  refresh(): Promise<void> {
    return this.#report(0);
  }

  /** Work that is still under way can then reach nothing. */
  close(): void {
    this.#isClosed = true;
  }

  #exec(sql: SqlStorage, query: string, values: unknown[]): SqlStorageCursor<Record<string, SqlStorageValue>> {
    if (this.#isClosed) throw new Error("The storage has been replaced");
    try {
      const cursor = sql.exec(query, ...values);
      const { rowsWritten } = cursor;
      if (rowsWritten > 0) {
        this.hasWritten = true;
        this.#refusedUntilMs = 0;
        this.count(rowsWritten);
      }
      return cursor;
    } catch (error) {
      if (isQuotaError(error)) {
        this.hasWritten = false;
        this.#refusedUntilMs = Math.min(this.clock() + REFUSED_FOR_MS, nextUtcDayMs(this.clock()));
      }
      throw error;
    }
  }

  async #report(newRows: number): Promise<void> {
    const rows = newRows + this.#undelivered;
    this.#undelivered = 0;
    // Not from within a transaction.
    await Promise.resolve();
    const day = utcDay(this.clock());
    try {
      const total = await this.bindings.WITNESS.getByName("witness").countRows(rows);
      if (day === utcDay(this.clock())) this.learn(total);
    } catch {
      this.#undelivered += rows;
    }
  }
}
