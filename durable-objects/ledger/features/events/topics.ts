import { and, desc, eq, gte } from "drizzle-orm";
import type { AuditEntry, AuditType } from "../../../../core/audit/entry.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/values/calendar.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { labelOfRequest } from "../../../../core/vocabulary/intent.ts";
import { currentCheckpoint } from "../../kernel/chain.ts";
import { auditEntries } from "../../kernel/schema.ts";
import type { Kernel } from "../../kernel/services.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import { AWAITS_A_PERSON, selectIntent } from "../../lifecycle/store.ts";
import { whyMandateWasLost } from "../mandates/index.ts";
import type { News } from "./channel.ts";

// What a person is told of an entry.

// Lets a burst share one message.
const MOMENT_MS = 3 * SECOND_MS;
// Most lost replies are resolved by then, and need nobody.
const STILL_UNKNOWN_MS = 30 * SECOND_MS;
const MOST_LISTED = 5;

/** The entries that one message stands for. */
export interface Gathered {
  fromSeq: number;
  /** Set where they are all about one request. */
  intentId?: string;
}

interface Topic {
  types: AuditType[];
  when?(context: Kernel, entry: AuditEntry): boolean;
  /** How long it waits for more of the same. */
  gatherMs: number;
  /** Asked as it is sent. Undefined if there is no longer anything to say. */
  say(context: Kernel, gathered: Gathered): News | undefined;
}

function pageOf(intentId: string | undefined): string {
  return intentId === undefined ? "" : `/intents/${intentId}`;
}

/** Without a page of its own, it opens the request, or Home if there are several. */
function saying(text: string, path?: string): Topic["say"] {
  return (_, { intentId }) => ({ text, path: path ?? pageOf(intentId) });
}

/** Lists the intents that have come into this state, and are still in it. */
function listing(state: Intent["state"], heading: string): Topic["say"] {
  return ({ db }, { fromSeq }) => {
    const isIn = state === "pending_approval" ? AWAITS_A_PERSON : eq(intents.state, state);
    const untold = db
      .select({ id: intents.id, kind: intents.kind, amountCents: intents.amountCents, preview: intents.preview })
      .from(intents)
      .where(and(isIn, gte(intents.receiptSeq, fromSeq)))
      .orderBy(desc(intents.receiptSeq))
      .all();
    if (untold.length === 0) return undefined;
    const lines = untold
      .slice(0, MOST_LISTED)
      .map(
        ({ kind, amountCents, preview }) =>
          labelOfRequest(kind, preview) + (amountCents > 0 ? ` ${displayRands(amountCents)}` : ""),
      );
    const more = untold.length > MOST_LISTED ? ` and ${untold.length - MOST_LISTED} more` : "";
    return { text: `${heading}: ${lines.join(", ")}${more}`, path: untold.length === 1 ? pageOf(untold[0]?.id) : "" };
  };
}

function hasFileDueSince({ db }: Kernel, fromSeq: number): boolean {
  const isStillDue = and(
    gte(auditEntries.seq, fromSeq),
    eq(auditEntries.type, "file_due"),
    eq(intents.state, "approved"),
  );
  const due = db
    .select({ id: intents.id })
    .from(auditEntries)
    .innerJoin(intents, eq(intents.id, auditEntries.intentId));
  return due.where(isStillDue).limit(1).get() !== undefined;
}

function intentIn(context: Kernel, { intent_id = "" }: AuditEntry): Intent | undefined {
  return selectIntent(context, intent_id);
}

const DECLARED = {
  waiting: {
    types: ["intent_proposed", "intent_part_approved", "approval_withdrawn"],
    // What a standing approval covers has moved on by the end of its transaction.
    when: (context, entry) => intentIn(context, entry)?.state === "pending_approval",
    gatherMs: MOMENT_MS,
    say: listing("pending_approval", "Waiting for approval"),
  },
  unknown: { types: ["intent_unknown"], gatherMs: STILL_UNKNOWN_MS, say: listing("unknown", "Outcome unknown") },
  came_back: {
    types: ["payout_updated", "refund_updated", "intent_executed"],
    when: (_, { rail_status = "" }) => ["paused", "failed", "reversed"].includes(rail_status),
    gatherMs: MINUTE_MS,
    say: saying("A payout or a refund is paused, has failed or was reversed."),
  },
  paid_again: {
    types: ["payment_updated"],
    when: (_, { count }) => count !== undefined,
    gatherMs: MINUTE_MS,
    say: saying("A pay link was paid more than once. Its payer may be owed a refund."),
  },
  not_received: {
    types: ["payment_updated"],
    when: (_, { rail_status, money_received }) => rail_status === "paid" && money_received === "no",
    gatherMs: MINUTE_MS,
    say: saying("A customer's payment was made, but its money never arrived."),
  },
  refund_doubled: {
    types: ["refund_doubled"],
    gatherMs: MOMENT_MS,
    say: saying("A refund seems to have been made twice.", ""),
  },
  held: {
    types: ["intent_held"],
    gatherMs: MINUTE_MS,
    say: saying("Something that was approved could not be sent, and waits for you."),
  },
  at_risk: {
    types: ["payout_at_risk"],
    gatherMs: MINUTE_MS,
    say: saying("As things stand, something that is scheduled will not be paid on its day."),
  },
  file_due: {
    types: ["file_due"],
    gatherMs: MINUTE_MS,
    say: (context, { fromSeq }) =>
      hasFileDueSince(context, fromSeq)
        ? { text: "A file is ready for you to download and hand in.", path: "" }
        : undefined,
  },
  file_unstopped: {
    types: ["file_unstopped"],
    gatherMs: MOMENT_MS,
    say: saying("A payment that you tried to stop is in a file. Cancel it at your bank.", ""),
  },
  debit_queried: {
    types: ["debit_missing", "debit_doubled", "debit_differs", "second_debit_returned"],
    gatherMs: MINUTE_MS,
    say: saying("A payment from your bank is missing from its statement, doubled, or for another sum."),
  },
  to_collect: {
    types: ["collection_due"],
    gatherMs: MOMENT_MS,
    say: saying("Debit orders are due soon, and are in no run. A day that is missed cannot be collected later.", ""),
  },
  not_collected: {
    types: ["collection_updated"],
    when: (_, { rail_status }) => rail_status === "failed" || rail_status === "reversed",
    gatherMs: MINUTE_MS,
    say: saying("A debit order has failed, or was taken back.", ""),
  },
  no_result: {
    types: ["collection_overdue", "collection_updated"],
    when: (_, { type, rail_status }) => type === "collection_overdue" || rail_status === "unknown",
    gatherMs: MINUTE_MS,
    say: saying("No result says whether a debit order was collected. Add Stitch's OUTPUT, or ask Stitch.", ""),
  },
  mandate_stopped: {
    types: ["mandate_updated"],
    when: (context, entry) => whyMandateWasLost(context, entry) === "stopped",
    gatherMs: MINUTE_MS,
    say: saying("A customer or their bank has stopped a debit order."),
  },
  repeat_refused: {
    types: ["repeat_refused"],
    gatherMs: MINUTE_MS,
    say: saying("A payment that repeats could not be asked for.", "/upcoming"),
  },
  overruled: {
    types: ["outcome_overruled"],
    gatherMs: MOMENT_MS,
    say: saying(
      "The provider or bank has shown the opposite of what was recorded. Something may have been paid twice, or not at all.",
    ),
  },
  lapsed: {
    types: ["intent_expired"],
    when: (context, entry) => Boolean(intentIn(context, entry)?.approvedAtMs),
    gatherMs: MINUTE_MS,
    say: saying("Something that was approved has lapsed without being sent."),
  },
  payee_disabled: {
    types: ["payee_disabled"],
    when: (_, { actor }) => !actor.startsWith("operator:"),
    gatherMs: MINUTE_MS,
    say: saying("A payee was disabled by an agent or after the bank's check, and cannot be paid.", ""),
  },
  guessing: {
    types: ["account_guesses_ended"],
    gatherMs: 0,
    say: saying("An agent seems to be guessing account numbers, and was stopped for the day."),
  },
  restored: {
    types: ["ledger_restored"],
    gatherMs: 0,
    say: saying("Randgate was restored to an earlier time, and is frozen. See what it forgot.", "/restore"),
  },
  recovery: {
    types: ["owner_recovered"],
    gatherMs: 0,
    say: saying("A new owner was enrolled through the Cloudflare account, and production is frozen.", "/operators"),
  },
  // Booked for the end of each day on which the chain grew.
  checkpoint: {
    types: [],
    gatherMs: 0,
    say: (context) => ({
      text: `Keep this checkpoint of the audit chain:\n${JSON.stringify(currentCheckpoint(context))}`,
      path: "/audit",
    }),
  },
} satisfies Record<string, Topic>;

export type TopicName = keyof typeof DECLARED;
export const TOPICS: Record<TopicName, Topic> = DECLARED;

export const TOPIC_SOURCES = Object.values(TOPICS).flatMap(({ types }) => types);

export function topicOf(context: Kernel, entry: AuditEntry): TopicName | undefined {
  return (Object.keys(TOPICS) as TopicName[]).find(
    (name) => TOPICS[name].types.includes(entry.type) && (TOPICS[name].when?.(context, entry) ?? true),
  );
}
