import { and, asc, count, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { INBOX_SIZE } from "../../../../core/contract/operator/intents.ts";
import { MOST_PAYEES_AT_ONCE } from "../../../../core/contract/operator/payouts.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { INTENT_KINDS, type IntentResult } from "../../../../core/vocabulary/intent.ts";
import { lastOutOfGuessesMs } from "../../access/guesses.ts";
import { agentKeys } from "../../access/schema.ts";
import type { Caller } from "../../kernel/services.ts";
import { isBooked } from "../../lifecycle/due.ts";
import { bookedIn } from "../../lifecycle/groups.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { showFate } from "../../lifecycle/outcome.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { AWAITS_A_PERSON, loadIntent } from "../../lifecycle/store.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { canBeReached, failedEventCount, failingChannels } from "../events/index.ts";
import { overpaidInvoices, showInvoice } from "../invoices/index.ts";
import { soonToCollect } from "../mandates/index.ts";
import { disabledByAgents, outlinePayee } from "../payouts/index.ts";
import { isRestoreOpen } from "../restores/index.ts";
import { suggestionCount } from "../statements/index.ts";
import { refusedRepeatCount } from "../upcoming/index.ts";
import { allNotices, canBeDismissed, isOfShop } from "./notices.ts";
import type { Notice } from "./schema.ts";

// Whatever will not finish without a person.

const GUESSING_SHOWN_FOR_MS = 7 * DAY_MS;

type Inbox = ActionOutput<"get_inbox">;

function oldest({ db }: Lifecycle, which: SQL | undefined, kinds = INTENT_KINDS): Intent[] {
  // Naming every kind lets SQLite stop at the oldest of each, in its index by state and kind.
  return db
    .select()
    .from(intents)
    .where(and(which, inArray(intents.kind, kinds)))
    .orderBy(asc(intents.seq))
    .limit(INBOX_SIZE)
    .all();
}

function noticesByIntent(context: Lifecycle): Map<string, Notice[]> {
  return Map.groupBy(allNotices(context).values(), ({ shownId }) => shownId);
}

/** A line goes with its group. */
function approvedWithNoNotice(context: Lifecycle): Intent[] {
  return oldest(context, and(eq(intents.state, "approved"), isNull(intents.batchId))).filter(
    ({ id }) => !allNotices(context).has(id),
  );
}

export function countNeeds(
  context: Lifecycle,
): Pick<ActionOutput<"get_overview">, "pending_count" | "unknown_count" | "needs_count"> {
  const countOf = (which: SQL | undefined): number =>
    context.db.select({ count: count() }).from(intents).where(which).get()?.count ?? 0;
  const [pending_count, unknown_count] = [countOf(AWAITS_A_PERSON), countOf(eq(intents.state, "unknown"))];
  const unsent = approvedWithNoNotice(context).filter((intent) => !isBooked(context, intent));
  const alerts =
    Math.min(1, disabledByAgents(context).length) +
    Math.min(1, suggestionCount(context)) +
    overpaidInvoices(context).length +
    refusedRepeatCount(context) +
    failingChannels(context).length +
    Math.min(1, failedEventCount(context)) +
    Number(isRestoreOpen(context)) +
    guessingKeys(context).length;
  return {
    pending_count,
    unknown_count,
    needs_count: pending_count + unknown_count + unsent.length + noticesByIntent(context).size + alerts,
  };
}

export function getInbox(context: Lifecycle, operator: Caller): Inbox {
  const show = (intent: Intent): IntentResult => showIntent(context, operator, intent);
  const [noticed, approved] = [noticesByIntent(context), approvedWithNoNotice(context)];
  const running = oldest(
    context,
    eq(intents.state, "executing"),
    INTENT_KINDS.filter((kind) => isGroup(context, { kind })),
  );
  return {
    pending: oldest(context, AWAITS_A_PERSON).map(show),
    unknown: oldest(context, eq(intents.state, "unknown")).map(show),
    unsent: approved.filter((intent) => !isBooked(context, intent)).map(show),
    notices: [...noticed]
      .filter(([, each]) => !each.some(isOfShop))
      .slice(0, INBOX_SIZE)
      .map(([id, each]) => ({
        intent: show(loadIntent(context, id)),
        reasons: reasonsOf(context, each),
        can_dismiss: each.some(canBeDismissed),
      })),
    never_arrived: [...allNotices(context).values()]
      .filter(isOfShop)
      .slice(0, INBOX_SIZE)
      .map(({ shownId, detail }) => ({ payment_id: shownId, amount_zar: detail ?? "" })),
    coming: [
      ...approved.filter((intent) => isBooked(context, intent)),
      ...running.filter((group) => bookedIn(context, group).length > 0),
    ].map(show),
    refused_repeat_count: refusedRepeatCount(context),
    to_collect: soonToCollect(context),
    suggestion_count: suggestionCount(context),
    overpaid: overpaidInvoices(context)
      .slice(0, INBOX_SIZE)
      .map((invoice) => showInvoice(context, operator, invoice)),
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
function sharedDetail(context: Lifecycle, [first, ...others]: Intent[]): string | undefined {
  const detail = first && showFate(context, first).detail;
  return detail && others.every((other) => showFate(context, other).detail === detail) ? detail : undefined;
}

/** Those that used up their guesses at account numbers lately, and have not been revoked. */
function guessingKeys(context: Lifecycle): string[] {
  const keys = context.db.select().from(agentKeys).where(isNull(agentKeys.revokedAtMs)).all();
  return keys
    .filter(({ id }) => context.clock() < lastOutOfGuessesMs(context, id) + GUESSING_SHOWN_FOR_MS)
    .map(({ id }) => id);
}
