import { isNull } from "drizzle-orm";
import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { INBOX_SHOWN, MOST_COUNTED } from "../../../../core/contract/operator/intents.ts";
import { MOST_PAYEES_AT_ONCE } from "../../../../core/contract/operator/payouts.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { INTENT_STATES, type IntentResult } from "../../../../core/vocabulary/intent.ts";
import { lastOutOfGuessesMs } from "../../access/guesses.ts";
import { agentKeys } from "../../access/schema.ts";
import { kept } from "../../kernel/kept.ts";
import type { Caller } from "../../kernel/services.ts";
import { dueAtMs } from "../../lifecycle/days.ts";
import { isBooked } from "../../lifecycle/due.ts";
import { showFate } from "../../lifecycle/outcome.ts";
import { hasBooked, keptOfLines } from "../../lifecycle/progress.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent, requestsIn } from "../../lifecycle/store.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { canBeReached, failedEventCount, failingChannels } from "../events/index.ts";
import { type Invoice, overpaidInvoices, showInvoice } from "../invoices/index.ts";
import { soonToCollect } from "../mandates/index.ts";
import { disabledByAgents, outlinePayee } from "../payouts/index.ts";
import { isRestoreOpen } from "../restores/index.ts";
import { suggestionCount } from "../statements/index.ts";
import { refusedRepeatCount } from "../upcoming/index.ts";
import { allNotices, canBeDismissed } from "./notices.ts";
import type { Notice } from "./schema.ts";

// Whatever will not finish without a person.

const GUESSING_SHOWN_FOR_MS = 7 * DAY_MS;

type Inbox = ActionOutput<"get_inbox">;

interface Needs extends Record<"pending" | "unknown" | "unsent" | "booked", Intent[]> {
  hasMoreApproved: boolean;
  /** By the intent that is shown for them. */
  noticed: [string, Notice[]][];
  overpaid: Invoice[];
}

function first(intents: IteratorObject<Intent>, most: number): Intent[] {
  return intents.take(most).toArray();
}

/** Up to `most` of each sort. A line goes with its group, unless its own approval was withdrawn later. */
function findNeeds(context: Lifecycle, most: number): Needs {
  const notices = kept(context, "inbox", "notices", () => [...allNotices(context).values()]);
  const noticedIds = new Set(notices.map(({ intentId }) => intentId));
  const approved = first(requestsIn(context, "approved", INTENT_STATES), MOST_COUNTED + 1);
  const { unsent = [], booked = [] } = Object.groupBy(
    approved.filter(({ id }) => !noticedIds.has(id)),
    (intent) => (isBooked(context, intent) ? "booked" : "unsent"),
  );
  return {
    pending: first(requestsIn(context, "pending_approval", ["pending_approval"]), most),
    unknown: first(requestsIn(context, "unknown"), most),
    unsent,
    booked,
    hasMoreApproved: approved.length > MOST_COUNTED,
    noticed: [...Map.groupBy(notices, ({ shownId }) => shownId)],
    overpaid: overpaidInvoices(context, most),
  };
}

export function countNeeds(
  context: Lifecycle,
): Pick<ActionOutput<"get_overview">, "pending_count" | "unknown_count" | "needs_count" | "may_need_more"> {
  const { pending, unknown, unsent, noticed, overpaid, hasMoreApproved } = findNeeds(context, MOST_COUNTED + 1);
  const alerts =
    Math.min(1, disabledByAgents(context).length) +
    Math.min(1, suggestionCount(context)) +
    refusedRepeatCount(context) +
    failingChannels(context).length +
    Math.min(1, failedEventCount(context)) +
    Number(isRestoreOpen(context)) +
    guessingKeys(context).length;
  return {
    pending_count: pending.length,
    unknown_count: unknown.length,
    needs_count: [pending, unknown, unsent, noticed, overpaid].flat().length + alerts,
    may_need_more: hasMoreApproved,
  };
}

export function getInbox(context: Lifecycle, operator: Caller): Inbox {
  const show = (some: Intent[]): IntentResult[] =>
    some.slice(0, INBOX_SHOWN).map((intent) => showIntent(context, operator, intent));
  const { pending, unknown, unsent, booked, noticed, overpaid, hasMoreApproved } = findNeeds(context, INBOX_SHOWN + 1);
  const running = requestsIn(context, "executing", ["executing"]).filter((intent) => hasBooked(context, intent));
  const { ofShops = [], ofIntents = [] } = Object.groupBy(noticed, ([, each]) =>
    each.some(({ why }) => why === "never_arrived") ? "ofShops" : "ofIntents",
  );
  const coming = [...booked, ...first(running, INBOX_SHOWN + 1)].toSorted((a, b) => dueAtMs(a) - dueAtMs(b));
  return {
    pending: show(pending),
    unknown: show(unknown),
    unsent: show(unsent),
    notices: ofIntents.slice(0, INBOX_SHOWN).map(([id, each]) => {
      const intent = loadIntent(context, id);
      return {
        intent: showIntent(context, operator, intent),
        reasons: keptOfLines(context, intent, "reasons", () => reasonsOf(context, each)),
        can_dismiss: each.some(canBeDismissed),
      };
    }),
    never_arrived: ofShops
      .slice(0, INBOX_SHOWN)
      .map(([id, [notice]]) => ({ payment_id: id, amount_zar: notice?.detail ?? "" })),
    coming: show(coming),
    has_more: {
      unsent: hasMoreApproved || unsent.length > INBOX_SHOWN,
      coming: hasMoreApproved || coming.length > INBOX_SHOWN,
      notices: ofIntents.length > INBOX_SHOWN,
      overpaid: overpaid.length > INBOX_SHOWN,
    },
    refused_repeat_count: refusedRepeatCount(context),
    to_collect: soonToCollect(context),
    suggestion_count: suggestionCount(context),
    overpaid: overpaid.slice(0, INBOX_SHOWN).map((invoice) => showInvoice(context, operator, invoice)),
    disabled_payees: disabledByAgents(context)
      .slice(0, MOST_PAYEES_AT_ONCE)
      .map((payee) => ({ ...outlinePayee(payee), disabled_by: payee.disabledBy ?? "" })),
    guessing_keys: guessingKeys(context),
    failing_channels: failingChannels(context),
    failed_event_count: failedEventCount(context),
    can_be_reached: canBeReached(context, operator),
  };
}

function reasonsOf(context: Lifecycle, noticed: Notice[]): Inbox["notices"][number]["reasons"] {
  return [...Map.groupBy(noticed, ({ why }) => why)].map(([why, each]) => {
    const about = each.map(({ intentId }) => loadIntent(context, intentId));
    const detail = each[0]?.detail ?? sharedDetail(context, about);
    return { why, count: about.length, amount_zar: toRands(sumCents(about)), detail };
  });
}

/** One line's reason is not given for others that have another. */
function sharedDetail(context: Lifecycle, [one, ...others]: Intent[]): string | undefined {
  const detail = one && showFate(context, one).detail;
  return detail && others.every((other) => showFate(context, other).detail === detail) ? detail : undefined;
}

/** Those that used up their guesses at account numbers lately, and have not been revoked. */
function guessingKeys(context: Lifecycle): string[] {
  const keys = context.db.select().from(agentKeys).where(isNull(agentKeys.revokedAtMs)).all();
  return keys
    .filter(({ id }) => context.clock() < lastOutOfGuessesMs(context, id) + GUESSING_SHOWN_FOR_MS)
    .map(({ id }) => id);
}
