import { and, asc, eq, lte } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { release } from "../../../../core/privacy/release.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../../core/values/calendar.ts";
import { type Event, event as eventSchema } from "../../../../core/vocabulary/event.ts";
import type { Undelivered } from "../../../../providers/notifications/deliver.ts";
import { type Receiver, sendEvent } from "../../../../providers/notifications/webhook.ts";
import { Cached } from "../../kernel/cache.ts";
import type { Kernel } from "../../kernel/services.ts";
import { EVENT_SOURCES, eventOf, eventTypeOf, seqOf } from "./events.ts";
import { isEnded, noteTry } from "./faults.ts";
import { entryAt, readAfter, Reader } from "./outbox.ts";
import { deliveries, type Delivery, IS_UNSETTLED, webhook } from "./schema.ts";

// Reads the outbox for the owner's backend, one event at a time. An event that is refused is put aside and tried again
// by itself, so that it holds up no other. While the receiver is down the rest wait in the chain, where they cost nothing.

export const WEBHOOK = "webhook";

const SENDS_IN_A_ROUND = 10;
/** After each failed try of one event: 75 hours in all. */
const RETRY_AFTER_MS = [
  5 * SECOND_MS,
  MINUTE_MS,
  5 * MINUTE_MS,
  ...[0.5, 1, 2, 4, 8, 12, 12, 12, 12, 12].map((hours) => hours * HOUR_MS),
];
// Late tries fall on the same moments, and share the rows of a round.
const LATE_TRIES_EVERY_MS = 10 * MINUTE_MS;
/** After each sign in a row that the receiver is down. */
const PAUSES_MS = [5 * SECOND_MS, 30 * SECOND_MS, 2 * MINUTE_MS, 5 * MINUTE_MS];
const LONGEST_PAUSE_MS = 15 * MINUTE_MS;
/** At the least. */
const LOGGED_FOR_MS = 30 * DAY_MS;
// To read this many that are no events is cheaper than the write that would move the cursor past them.
const MOST_ENTRIES_READ_AGAIN = 200;

export const UNPAUSED = { pauses: 0, pausedUntilMs: 0 };
export const webhookReader = new Reader("send_events", UNPAUSED);

const cachedSealed = new Cached<string>();

function sealedReceiver({ db, cache }: Kernel): string {
  return cachedSealed.get(cache, () => db.select().from(webhook).get()?.sealed ?? "");
}

export function readReceiver(context: Kernel): Receiver | undefined {
  const sealed = sealedReceiver(context);
  return sealed ? (JSON.parse(context.keyring.open(sealed)) as Receiver) : undefined;
}

export function writeReceiver({ db, keyring, cache }: Kernel, receiver: Receiver | undefined): void {
  db.delete(webhook).run();
  if (receiver) {
    db.insert(webhook)
      .values({ sealed: keyring.seal(JSON.stringify(receiver)) })
      .run();
  }
  cachedSealed.forget(cache);
}

export function wakeForEvent(context: Kernel, entry: AuditEntry): void {
  if (!sealedReceiver(context) || !eventTypeOf(context, entry)) return;
  const { afterSeq, state } = webhookReader.place(context);
  const fromSeq = entry.seq - afterSeq > MOST_ENTRIES_READ_AGAIN ? entry.seq : afterSeq + 1;
  webhookReader.wake(context, Math.max(context.clock(), state.pausedUntilMs), fromSeq);
}

function newEvents(context: Kernel, most: number): { found: Event[]; afterSeq: number; hasMore: boolean } {
  const look = { types: EVENT_SOURCES, most, pick: (entry: AuditEntry) => eventOf(context, entry) };
  return readAfter(context, webhookReader.place(context).afterSeq, look);
}

function retries({ db }: Kernel, most: number, dueByMs = Number.MAX_SAFE_INTEGER): Delivery[] {
  return db
    .select()
    .from(deliveries)
    .where(and(IS_UNSETTLED, eq(deliveries.state, "retrying"), lte(deliveries.nextTryAtMs, dueByMs)))
    .orderBy(asc(deliveries.nextTryAtMs))
    .limit(most)
    .all();
}

function nextTryAtMs(nowMs: number, triesBefore: number): number | null {
  const waitMs = RETRY_AFTER_MS[triesBefore];
  if (waitMs === undefined) return null;
  const everyMs = waitMs > LATE_TRIES_EVERY_MS ? LATE_TRIES_EVERY_MS : 1;
  return Math.ceil((nowMs + waitMs) / everyMs) * everyMs;
}

/** One whose place in the log a new one may take. To delete it would cost a row of its own. */
function oldDelivery({ db, clock }: Kernel): Delivery | undefined {
  const oldest = db.select().from(deliveries).orderBy(asc(deliveries.seq)).limit(SENDS_IN_A_ROUND).all();
  return oldest.find(({ triedAtMs, state }) => triedAtMs < clock() - LOGGED_FOR_MS && state !== "retrying");
}

function log(context: Kernel, { id, type }: Event, failure: Undelivered | undefined): void {
  const [seq, triedAtMs] = [seqOf(id), context.clock()];
  const before = context.db.select().from(deliveries).where(eq(deliveries.seq, seq)).get();
  const triesBefore = before?.tries ?? 0;
  const nextMs = failure ? nextTryAtMs(triedAtMs, triesBefore) : null;
  const state: Delivery["state"] = !failure ? "delivered" : nextMs === null ? "failed" : "retrying";
  const set = { state, tries: triesBefore + 1, triedAtMs, nextTryAtMs: nextMs, problem: failure?.problem ?? null };
  const row = { seq, eventId: id, type, ...set };
  const replaced = before ?? oldDelivery(context);
  if (replaced)
    context.db
      .update(deliveries)
      .set(before ? set : row)
      .where(eq(deliveries.seq, replaced.seq))
      .run();
  else context.db.insert(deliveries).values(row).run();
  noteTry(context, WEBHOOK, failure);
}

/** Answers whether the round may go on. */
async function tryEvent(context: Kernel, event: Event, isNew: boolean): Promise<boolean> {
  const [sealed, receiver] = [sealedReceiver(context), readReceiver(context)];
  if (!receiver) return false;
  const masked = release(eventSchema, event, context.known);
  const failure = await sendEvent(context.subrequests.fetch, receiver, masked, context.clock());
  return context.transact(() => {
    // The answer says nothing of an address that has been set since.
    if (sealedReceiver(context) !== sealed) return false;
    log(context, event, failure);
    const { afterSeq, state } = webhookReader.place(context);
    // To refuse an event that it has refused before does not show that the receiver is down.
    const seemsDown = failure !== undefined && (isNew || failure.status === undefined);
    const pausedUntilMs = context.clock() + (PAUSES_MS[state.pauses] ?? LONGEST_PAUSE_MS);
    webhookReader.move(context, {
      afterSeq: isNew ? seqOf(event.id) : afterSeq,
      state: seemsDown ? { pauses: state.pauses + 1, pausedUntilMs } : failure ? state : UNPAUSED,
    });
    return !seemsDown;
  });
}

function nextRoundAtMs(context: Kernel): number {
  if (!sealedReceiver(context)) return Infinity;
  const { found, afterSeq, hasMore } = newEvents(context, 1);
  if (found.length === 0 && hasMore) webhookReader.move(context, { afterSeq });
  const atMs = found.length > 0 || hasMore ? context.clock() : (retries(context, 1)[0]?.nextTryAtMs ?? Infinity);
  return Math.max(atMs, webhookReader.place(context).state.pausedUntilMs);
}

/** The task stays booked, so that the cursor is kept for the next address. */
function waitForAddress(context: Kernel): boolean {
  const pausedUntilMs = context.clock() + DAY_MS;
  context.transact(() => {
    webhookReader.move(context, { state: { ...UNPAUSED, pausedUntilMs } });
    webhookReader.restUntil(context, pausedUntilMs);
  });
  return false;
}

/** One round. An event is logged only after it was sent, so a crash repeats it and loses none. */
export async function sendEvents(context: Kernel): Promise<boolean> {
  if (isEnded(context, WEBHOOK)) return waitForAddress(context);
  const fresh = newEvents(context, SENDS_IN_A_ROUND).found;
  const again = retries(context, SENDS_IN_A_ROUND - fresh.length, context.clock()).flatMap(({ seq }) => {
    const entry = entryAt(context, seq);
    return (entry && eventOf(context, entry)) ?? [];
  });
  for (const event of [...fresh, ...again]) if (!(await tryEvent(context, event, fresh.includes(event)))) break;
  context.transact(() => webhookReader.restUntil(context, nextRoundAtMs(context)));
  return false;
}
