import { and, count, desc, eq, lt, type SQL } from "drizzle-orm";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { newWebhookSecret } from "../../../../providers/notifications/webhook.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { fillPage, openCursor, sealCursor } from "../../kernel/paging.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { seqOf } from "./events.ts";
import { clearFault, isEnded, showFault } from "./faults.ts";
import { deliveries, IS_UNSETTLED } from "./schema.ts";
import { readReceiver, UNPAUSED, WEBHOOK, webhookReader, writeReceiver } from "./webhook.ts";

const PAGE_SIZE = 25;
const HAS_FAILED = and(IS_UNSETTLED, eq(deliveries.state, "failed"));

export function webhookHost(context: Kernel): string | undefined {
  const receiver = readReceiver(context);
  return receiver && new URL(receiver.url).host;
}

/** Those that have had their last try. */
export function failedEventCount({ db }: Kernel): number {
  return db.select({ count: count() }).from(deliveries).where(HAS_FAILED).get()?.count ?? 0;
}

export function getWebhook(
  context: Kernel,
  _: Caller,
  { cursor }: ActionInput<"get_webhook">,
): ActionOutput<"get_webhook"> | Refusal {
  const before = openCursor(context, "deliveries", cursor);
  if (before instanceof Refusal) return before;
  const rows = context.db
    .select()
    .from(deliveries)
    .where(before === undefined ? undefined : lt(deliveries.seq, Number(before)))
    .orderBy(desc(deliveries.seq))
    .limit(PAGE_SIZE + 1)
    .all();
  const { pausedUntilMs } = webhookReader.place(context).state;
  const { items, continueAfter } = fillPage(rows, PAGE_SIZE, (row) => ({
    event_id: row.eventId,
    type: row.type,
    state: row.state,
    tries: row.tries,
    last_tried_at: isoTime(row.triedAtMs),
    next_try_at: row.nextTryAtMs === null ? undefined : isoTime(Math.max(row.nextTryAtMs, pausedUntilMs)),
    problem: row.problem ?? undefined,
  }));
  return {
    host: webhookHost(context),
    fault: showFault(context, WEBHOOK),
    failed_count: failedEventCount(context),
    items,
    next_cursor: continueAfter ? sealCursor(context, "deliveries", continueAfter.seq) : null,
  };
}

/** Answers how many. What waits in the chain behind a pause goes with them. */
function sendAfresh(context: Kernel, which: SQL | undefined): number {
  const afresh = { state: "retrying", tries: 0, nextTryAtMs: context.clock() } as const;
  const changed = context.db.update(deliveries).set(afresh).where(which).returning({ seq: deliveries.seq }).all();
  webhookReader.move(context, { state: UNPAUSED });
  webhookReader.wake(context, context.clock());
  return changed.length;
}

function drop({ db }: Kernel, which: SQL | undefined): number {
  const dropped = { state: "dropped", nextTryAtMs: null } as const;
  return db.update(deliveries).set(dropped).where(which).returning({ seq: deliveries.seq }).all().length;
}

export function setWebhook(
  context: Kernel,
  { actor }: Caller,
  { url }: ActionInput<"set_webhook">,
): ActionOutput<"set_webhook"> {
  const receiver = url === undefined ? undefined : { url, secret: newWebhookSecret() };
  return context.transact(() => {
    writeReceiver(context, receiver);
    clearFault(context, WEBHOOK);
    if (receiver) sendAfresh(context, IS_UNSETTLED);
    else {
      drop(context, IS_UNSETTLED);
      webhookReader.restUntil(context, Infinity);
    }
    const host = webhookHost(context);
    appendEntry(context, { type: "webhook_changed", actor, detail: host ?? "none" });
    return { host, secret: receiver?.secret };
  });
}

export function resendEvents(
  context: Kernel,
  { actor }: Caller,
  { event_id }: ActionInput<"resend_events">,
): ActionOutput<"resend_events"> | Refusal {
  if (!readReceiver(context)) return new Refusal("WRONG_STATE", "There is no webhook. Set its address first.");
  if (isEnded(context, WEBHOOK))
    return new Refusal("WRONG_STATE", "The webhook is held since a restore. An owner must set its address again.");
  const which =
    event_id === undefined ? IS_UNSETTLED : and(eq(deliveries.seq, seqOf(event_id)), eq(deliveries.eventId, event_id));
  if (event_id !== undefined && !context.db.select().from(deliveries).where(which).get()) {
    return new Refusal("NOT_FOUND", "The delivery log has no such event.", { field: "event_id" });
  }
  return context.transact(() => {
    const resent = { count: sendAfresh(context, which) };
    appendEntry(context, { type: "events_resent", actor, event_id, ...resent });
    return resent;
  });
}

export function dropFailedEvents(context: Kernel, { actor }: Caller): Record<string, never> {
  return context.transact(() => {
    const detail = "Events that the webhook never accepted";
    const dropped = drop(context, HAS_FAILED);
    if (dropped > 0) appendEntry(context, { type: "notice_dismissed", actor, count: dropped, detail });
    return {};
  });
}
