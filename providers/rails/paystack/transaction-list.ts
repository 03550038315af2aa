import { isWithin, type Period } from "../../../core/values/calendar.ts";
import type { PaymentPage, RailRefund, Read } from "../contract/rail.ts";
import { around, PAGE_SIZE, type PaystackClient, readable } from "./client.ts";
import { paymentOfTransaction } from "./payments.ts";
import { refund, transaction, UNPAID_STATUSES } from "./records.ts";

interface RefundIndex {
  fromMs?: number;
  /** Absent once all are read. */
  nextPage?: number;
  /** By transaction, and then by their own id, since a list that grows while it is read can show one twice. */
  refunds: Map<string, Map<string, RailRefund>>;
}

function cursorAfter(page: string | number, { id, createdAtMs }: { id: string; createdAtMs: number }): string {
  return `${page} ${id} ${createdAtMs}`;
}

/**
 * A transaction does not show its refunds, and asking about each would take too many requests. So a listing first
 * reads the list of refunds, one page of it for each empty page that it gives.
 */
export class TransactionList {
  #index: RefundIndex | undefined;

  constructor(private readonly client: PaystackClient) {}

  /** A cursor is a page's number, and the id and time of the last one given, since a new transaction moves every other on. */
  async read(created: Period, cursor?: string): Promise<Read<PaymentPage>> {
    const index = this.#indexFor(created, cursor);
    const unreadRefunds = await this.#readRefunds(index);
    if (!unreadRefunds.ok) return unreadRefunds;
    if (index.nextPage !== undefined)
      return { ok: true, value: { items: [], nextCursor: cursor ?? "1", unreadable: unreadRefunds.value } };

    const [number = "1", afterId, afterMs = "Infinity"] = cursor?.split(" ") ?? [];
    const query = { ...around(created), per_page: PAGE_SIZE };
    const page = await this.client.page("/transaction", query, Number(number), transaction);
    if (!page.ok) return page;
    const { rows, next } = page.value;
    const fresh = readable({ rows: rows.slice(afterId ? rows.findIndex((row) => row?.id === afterId) + 1 : 0) });
    // The last one given may have moved on to a later page, and newer ones have then been given already.
    const unseen = fresh.items.filter(({ createdAtMs }) => createdAtMs <= Number(afterMs));
    const [last, after] = [unseen.at(-1), afterId ? ` ${afterId} ${afterMs}` : ""];
    const items = unseen
      .filter(({ status, createdAtMs }) => !UNPAID_STATUSES.has(status) && isWithin(created, createdAtMs))
      .map((row) => ({
        payment: paymentOfTransaction(row, [...(index.refunds.get(row.id)?.values() ?? [])]),
        cursor: cursorAfter(number, row),
      }));
    const nextCursor = next === undefined ? undefined : last ? cursorAfter(next, last) : `${next}${after}`;
    return { ok: true, value: { items, nextCursor, unreadable: unreadRefunds.value + fresh.unreadable } };
  }

  /** A new listing reads them afresh. One that goes on takes the latest index, if that reaches back far enough. */
  #indexFor({ fromMs }: Period, cursor: string | undefined): RefundIndex {
    if (cursor !== undefined && this.#index && (this.#index.fromMs ?? 0) <= (fromMs ?? 0)) return this.#index;
    return (this.#index = { fromMs, nextPage: 1, refunds: new Map() });
  }

  /** Takes in one more page, if there is one. Answers how many of its rows could not be read. */
  async #readRefunds(index: RefundIndex): Promise<Read<number>> {
    if (index.nextPage === undefined) return { ok: true, value: 0 };
    const query = { ...around({ fromMs: index.fromMs }), perPage: PAGE_SIZE };
    const page = await this.client.page("/refund", query, index.nextPage, refund);
    if (!page.ok) return page;
    const { items, unreadable } = readable(page.value);
    for (const each of items)
      index.refunds.set(each.paymentId, (index.refunds.get(each.paymentId) ?? new Map()).set(each.id, each));
    index.nextPage = page.value.next;
    return { ok: true, value: unreadable };
  }
}
