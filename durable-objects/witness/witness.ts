import { DurableObject } from "cloudflare:workers";
import { DAY_MS, systemClock, utcDay } from "../../core/values/calendar.ts";
import type { Bindings } from "../bindings.ts";
import type { Answer, Fact, Note, Page, WitnessRpc } from "./rpc.ts";

// Cloudflare can put an object back by 30 days.
const KEPT_FOR_MS = 35 * DAY_MS;
// Notes share a page, so that forgetting them later costs a row for many.
const PAGE_LENGTH = 48_000;
const ROWS = "rows";

function keyOf(ledgerId: string, number: number): string {
  return `${ledgerId}/${String(number).padStart(12, "0")}`;
}

function lengthOf(facts: Fact[]): number {
  return facts.reduce((length, { json }) => length + json.length, 0);
}

/**
 * Remembers how far each Ledger's chain had come, and what it had sent and revoked. Cloudflare restores one object at
 * a time, so this one still knows when a Ledger has been put back. It also adds up the rows that all objects write.
 */
export class Witness extends DurableObject<Bindings> implements WitnessRpc {
  readonly #store = this.ctx.storage.kv;

  async tell(ledgerId: string, note?: Note): Promise<Answer> {
    const last = this.#newest(ledgerId);
    const follows = note !== undefined && (last === undefined || last.head.hash === note.after.hash);
    if (follows) this.ctx.storage.transactionSync(() => this.#keep(ledgerId, note, last));
    return { head: follows ? note.head : last?.head, rowsToday: this.#rowsToday() };
  }

  async readPage(ledgerId: string, number?: number): Promise<Page | undefined> {
    return number === undefined ? this.#newest(ledgerId) : this.#store.get<Page>(keyOf(ledgerId, number));
  }

  async countRows(rows: number): Promise<number> {
    // Counting is a row too.
    const total = this.#rowsToday() + rows + 1;
    this.#store.put(ROWS, { day: utcDay(systemClock()), total });
    return total;
  }

  #rowsToday(): number {
    const counted = this.#store.get<{ day: string; total: number }>(ROWS);
    return counted?.day === utcDay(systemClock()) ? counted.total : 0;
  }

  #newest(ledgerId: string): Page | undefined {
    return [...this.#store.list<Page>({ prefix: `${ledgerId}/`, reverse: true, limit: 1 })][0]?.[1];
  }

  #keep(ledgerId: string, { after, head, facts }: Note, last: Page | undefined): void {
    const nowMs = systemClock();
    const pageAfter = (number: number): Page => ({ number: number + 1, startedAtMs: nowMs, after, head, facts: [] });
    const hasRoom = last && nowMs < last.startedAtMs + DAY_MS && lengthOf(last.facts) < PAGE_LENGTH;
    let page = hasRoom ? { ...last, head } : pageAfter(last?.number ?? 0);
    let length = lengthOf(page.facts);
    for (const fact of facts) {
      if (length >= PAGE_LENGTH) {
        this.#store.put(keyOf(ledgerId, page.number), page);
        [page, length] = [{ ...pageAfter(page.number), continues: true }, 0];
      }
      page.facts.push(fact);
      length += fact.json.length;
    }
    this.#store.put(keyOf(ledgerId, page.number), page);
    if (page.number !== last?.number) this.#forgetBefore(ledgerId, nowMs - KEPT_FOR_MS);
  }

  /** A few at a time, which outruns the new ones. */
  #forgetBefore(ledgerId: string, beforeMs: number): void {
    const oldest = [...this.#store.list<Page>({ prefix: `${ledgerId}/`, limit: 50 })];
    for (const [key, { startedAtMs }] of oldest) if (startedAtMs < beforeMs) this.#store.delete(key);
  }
}
