import { and, desc, eq, gt } from "drizzle-orm";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { KIND_LABELS } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { sendNotification } from "../../../../providers/notifications/send.ts";
import { appendEntry, currentCheckpoint } from "../../kernel/chain.ts";
import { addToCounter, readCounter } from "../../kernel/counters.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import { AWAITS_A_PERSON } from "../../lifecycle/store.ts";
import { type Destination, readDestination, writeDestination } from "./destination.ts";
import type { Topic } from "./queue.ts";

// A message holds only Randgate's own words, amounts and links: nothing that an agent or a payer wrote.

// Tries end up half an hour apart, so this outlasts an outage of a day.
const MAX_RUNS = 50;
const MOST_LISTED = 5;

function deliver(context: Kernel, destination: Destination, text: string, path = ""): Promise<boolean> {
  const message = {
    title: `Randgate ${context.environment}`,
    text,
    link: `${destination.origin}/${context.environment}${path}`,
  };
  return sendNotification(context.subrequests.fetch, destination, message);
}

export function showNotifications(context: Kernel): ActionOutput<"get_notifications"> {
  const destination = readDestination(context);
  return { style: destination?.style, host: destination && new URL(destination.url).host };
}

export async function setNotifications(
  context: Kernel,
  { actor, origin }: Caller,
  { url, style }: ActionInput<"set_notifications">,
): Promise<ActionOutput<"set_notifications"> | Refusal> {
  const destination = url === undefined ? undefined : { url, style, origin };
  if (destination && !(await deliver(context, destination, "Notifications will come here."))) {
    return new Refusal("INVALID_ARGUMENT", "That address did not accept a first message, so nothing was changed.", {
      field: "url",
    });
  }
  return context.transact(() => {
    writeDestination(context, destination);
    const shown = showNotifications(context);
    appendEntry(context, { type: "notifications_changed", actor, detail: shown.host ?? "none" });
    return shown;
  });
}

/** Answers whether there is nothing more to try. */
export async function notify(context: Kernel, topic: string, runs: number): Promise<boolean> {
  const destination = readDestination(context);
  return !destination || (await SENDERS[topic as Topic](context, destination)) || runs >= MAX_RUNS;
}

const SENDERS: Record<Topic, (context: Kernel, destination: Destination) => Promise<boolean>> = {
  waiting: (context, destination) => announce(context, destination, "pending_approval", "Waiting for approval"),
  unknown: (context, destination) => announce(context, destination, "unknown", "Outcome unknown"),
  came_back: (context, destination) =>
    deliver(context, destination, "A payout or a refund is paused, has failed or was reversed."),
  paid_again: (context, destination) =>
    deliver(context, destination, "A pay link was paid more than once. Its payer may be owed a refund.", "/audit"),
  held: (context, destination) =>
    deliver(context, destination, "Something that was approved could not be sent, and waits for you."),
  at_risk: (context, destination) =>
    deliver(context, destination, "As things stand, something that is scheduled will not be paid on its day."),
  file_due: (context, destination) =>
    deliver(context, destination, "A payment file is ready for you to download, and to import at your bank."),
  debit_queried: (context, destination) =>
    deliver(
      context,
      destination,
      "A payment from your bank is missing from its statement, doubled, or for another sum.",
    ),
  repeat_refused: (context, destination) =>
    deliver(context, destination, "A payment that repeats could not be asked for.", "/upcoming"),
  overruled: (context, destination) =>
    deliver(
      context,
      destination,
      "The rail has shown the opposite of a recorded outcome. Something may have been paid twice, or not at all.",
    ),
  lapsed: (context, destination) =>
    deliver(context, destination, "Something that was approved has lapsed without being sent."),
  payee_disabled: (context, destination) =>
    deliver(context, destination, "A payee was disabled by an agent or after the bank's check, and cannot be paid."),
  guessing: (context, destination) =>
    deliver(context, destination, "An agent seems to be guessing account numbers, and was stopped for the day."),
  restored: (context, destination) =>
    deliver(
      context,
      destination,
      "Randgate was restored to an earlier time, and is frozen. See what it forgot.",
      "/restore",
    ),
  recovery: (context, destination) =>
    deliver(
      context,
      destination,
      "A new owner was enrolled through the Cloudflare account, and production is frozen.",
      "/operators",
    ),
  checkpoint: (context, destination) =>
    deliver(
      context,
      destination,
      `Keep this checkpoint of the audit chain:\n${JSON.stringify(currentCheckpoint(context))}`,
      "/audit",
    ),
};

/** Tells of the intents in this state that have changed since the last such message. */
async function announce(
  context: Kernel,
  destination: Destination,
  state: Intent["state"],
  heading: string,
): Promise<boolean> {
  const toldUpToSeq = readCounter(context, "notified", state);
  const untold = context.db
    .select()
    .from(intents)
    .where(
      and(
        state === "pending_approval" ? AWAITS_A_PERSON : eq(intents.state, state),
        gt(intents.receiptSeq, toldUpToSeq),
      ),
    )
    .orderBy(desc(intents.receiptSeq))
    .all();
  const [latest] = untold;
  if (!latest) return true;

  const lines = untold
    .slice(0, MOST_LISTED)
    .map(({ kind, amountCents }) => KIND_LABELS[kind] + (amountCents > 0 ? ` ${displayRands(amountCents)}` : ""));
  const more = untold.length > MOST_LISTED ? ` and ${untold.length - MOST_LISTED} more` : "";
  const path = untold.length === 1 ? `/intents/${latest.id}` : "";
  if (!(await deliver(context, destination, `${heading}: ${lines.join(", ")}${more}`, path))) return false;
  context.transact(() => addToCounter(context, "notified", state, latest.receiptSeq - toldUpToSeq));
  return true;
}
