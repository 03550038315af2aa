import { appendEntry } from "../kernel/chain.ts";
import { usableRails } from "../kernel/connect-rails.ts";
import type { Kernel } from "../kernel/services.ts";
import type { WebhookOutcome } from "../rpc.ts";
import { pollOf, type RecordTypes } from "./poller.ts";
import { records } from "./schema.ts";
import { isRecordOf, recordNamed, rootOf } from "./store.ts";

// For each record: far more than it has changes. A repeat that slips past costs one read.
const REMEMBERED_EVENTS = 20;
// Webhooks are evidently arriving, so the polls after this read skip their first, quick rounds.
const POLLS_SKIPPED = 3;

/** A webhook is a hint to read a record again. Its body is believed only for what the rail cannot be asked. */
export function receiveWebhook<Services extends Kernel>(
  context: Services,
  types: RecordTypes<Services>,
  { railName, headers, body }: { railName: string; headers: Record<string, string>; body: Uint8Array },
): WebhookOutcome {
  if (context.keyring.isLocked) return "try_later";
  const rail = usableRails(context.rails).find((each) => each.rail.name === railName)?.rail;
  if (!rail) return "no_such_rail";
  const hint = rail.readWebhook(headers, body);
  if (!hint) return rail.isUnsigned?.(headers, body) ? "ignored" : "bad_signature";

  // A busy web shop's payments are not watched, and their events must not use up rows.
  const record = hint.recordIds.map((id) => recordNamed(context, { rail: rail.name, id })).find(Boolean);
  if (!record) return "accepted";

  context.transact(() => {
    if (record.eventIds.includes(hint.eventId)) return;
    const eventIds = [...record.eventIds, hint.eventId].slice(-REMEMBERED_EVENTS);
    context.db.update(records).set({ eventIds }).where(isRecordOf(record)).run();
    const [type, root] = [types[record.type], rootOf(record)];
    const about = { event_id: hint.eventId, [`${type.readAs}_id`]: root.id };
    appendEntry(context, { type: "webhook_received", actor: `rail:${rail.name}`, ...about });
    context.schedule.add(pollOf(root), context.clock(), POLLS_SKIPPED);
    if (hint.report) type.takeReport?.(context, root, hint.report);
  });
  return "accepted";
}
