import { and, count, eq, isNotNull } from "drizzle-orm";
import type { PlannedChange } from "../../../../core/audit/changes.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { CADENCE_LABELS } from "../../../../core/contract/operator/upcoming.ts";
import { whyNotAPayDay } from "../../../../core/payouts/pay-day.ts";
import { DAY_MS, displayDate, HOUR_MS, sastDay, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { addDays, addMonths, later } from "../../../../core/values/days.ts";
import { businessDayBy } from "../../../../core/values/holidays.ts";
import { displayRands, sumCents, toRands } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { CLOSED_STATES, isIn, recipientOf } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { type Claims, says } from "../../access/claims.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Work } from "../../kernel/schedule.ts";
import type { Caller } from "../../kernel/services.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { keptOfLines } from "../../lifecycle/progress.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent, linesOf, loadIntent } from "../../lifecycle/store.ts";
import { type Repeat, repeats } from "./schema.ts";

export const PROPOSE_REPEAT = "propose_repeat";

// In the morning, with a weekend to spare for its approval.
const PROPOSED_AHEAD_MS = 4 * DAY_MS - 8 * HOUR_MS;
const MOST_REPEATS = 200;

type Input = ActionInput<"create_repeat">;

/** Each date is counted from the first, so that a short month moves no later one. */
export function nextDate({ every, firstOn, count: done }: Repeat): string {
  if (every === "week") return addDays(firstOn, 7 * done);
  return addMonths(firstOn, done, every === "month_end" ? 31 : undefined);
}

export function workOf({ id }: Repeat): Work {
  return { task: PROPOSE_REPEAT, subject: id, lane: PROPOSE_REPEAT };
}

export function proposeAtMs(repeat: Repeat): number {
  return startOfSastDayMs(businessDayBy(nextDate(repeat))) - PROPOSED_AHEAD_MS;
}

export function findRepeat({ db }: Lifecycle, id: string): Repeat | undefined {
  return db.select().from(repeats).where(eq(repeats.id, id)).get();
}

export function payoutsOf(context: Lifecycle, { payoutIds }: Pick<Repeat, "payoutIds">): Intent[] {
  return payoutIds.map((id) => loadIntent(context, id));
}

function showRepeat(context: Lifecycle, repeat: Repeat): ActionOutput<"create_repeat"> {
  const original = loadIntent(context, repeat.intentId);
  return {
    repeat_id: repeat.id,
    intent_id: original.id,
    reference: original.preview.reference,
    to: isGroup(context, original) ? counted(repeat.payoutIds.length, "payout") : recipientOf(original.preview),
    amount_zar: toRands(keptOfLines(context, original, repeat.id, () => sumCents(payoutsOf(context, repeat)))),
    every: repeat.every,
    next_on: businessDayBy(nextDate(repeat)),
    problem: repeat.problem?.replaceAll("\n", " "),
  };
}

export function listRepeats(context: Lifecycle): ActionOutput<"create_repeat">[] {
  const shown = context.db
    .select()
    .from(repeats)
    .all()
    .map((repeat) => showRepeat(context, repeat));
  return shown.toSorted((a, b) => a.next_on.localeCompare(b.next_on));
}

export function refusedRepeatCount({ db }: Lifecycle): number {
  return db.select({ count: count() }).from(repeats).where(isNotNull(repeats.problem)).get()?.count ?? 0;
}

/** Equal for a payout and each turn of its repeat, whether alone or in a run. */
function debtOf({ subjectId, amountCents, referenceDigest }: Intent): string {
  return `${subjectId} ${amountCents} ${referenceDigest}`;
}

function plan(context: Lifecycle, caller: Caller, { intent_id, every, first_on }: Input): Repeat | Refusal {
  const intent = findIntent(context, caller, intent_id);
  if (intent instanceof Refusal) return intent;
  const payouts = (isGroup(context, intent) ? linesOf(context, intent.id) : [intent]).filter(
    ({ kind, state }) => kind === "create_payout" && state !== "pending_approval" && !isIn(CLOSED_STATES, state),
  );
  if (payouts.length === 0)
    return new Refusal("WRONG_STATE", "Only a payout or a run that has been approved can repeat.");
  const existing = context.db.select().from(repeats).all();
  const asked = new Set(payouts.map(debtOf));
  if (
    existing.some(
      (other) => other.intentId === intent.id || payoutsOf(context, other).some((payout) => asked.has(debtOf(payout))),
    )
  ) {
    const message =
      "This repeats already, or a payout in it does, with the same payee, amount and reference. To change that, first stop it under Upcoming.";
    return new Refusal("WRONG_STATE", message, { intent_id });
  }
  if (existing.length >= MOST_REPEATS)
    return new Refusal("WRONG_STATE", `${MOST_REPEATS} payments repeat already. Stop some, or put them in a run.`);

  const repeat = {
    id: newId("rep"),
    intentId: intent.id,
    payoutIds: payouts.map(({ id }) => id),
    every,
    firstOn: first_on,
    count: 0,
    problem: null,
  };
  const [today, ownDay] = [sastDay(context.clock()), intent.preview.last_pay_on ?? intent.preview.pay_on ?? ""];
  const isTooSoon = businessDayBy(nextDate(repeat)) <= later(today, ownDay);
  const unfit = isTooSoon
    ? "must be after today, and after the day of this one"
    : whyNotAPayDay(first_on, later(today, ownDay));
  return unfit ? new Refusal("INVALID_ARGUMENT", `first_on ${unfit}.`, { field: "first_on" }) : repeat;
}

function changeOf(context: Lifecycle, repeat: Repeat): PlannedChange & { detail: string } {
  const amount = displayRands(sumCents(payoutsOf(context, repeat)));
  const detail = `${CADENCE_LABELS[repeat.every]}, from ${displayDate(nextDate(repeat))}, for ${amount}`;
  return { type: "repeat_created", intent_id: repeat.intentId, detail };
}

export function claimsOfRepeat(context: Lifecycle, caller: Caller, input: Input): Claims | Refusal {
  const repeat = plan(context, caller, input);
  if (repeat instanceof Refusal) return repeat;
  const change = changeOf(context, repeat);
  return says(change, "Ask for this payment again and again", change.detail, `To: ${showRepeat(context, repeat).to}`);
}

export function createRepeat(
  context: Lifecycle,
  caller: Caller,
  input: Input,
): ActionOutput<"create_repeat"> | Refusal {
  return context.transact(() => {
    const repeat = plan(context, caller, input);
    if (repeat instanceof Refusal) return repeat;
    context.db.insert(repeats).values(repeat).run();
    appendEntry(context, {
      ...changeOf(context, repeat),
      repeat_id: repeat.id,
      actor: caller.actor,
      signed_seq: caller.signedSeq,
    });
    context.schedule.add(workOf(repeat), proposeAtMs(repeat));
    return showRepeat(context, repeat);
  });
}

export function dismissRepeatProblem(
  context: Lifecycle,
  { actor }: Caller,
  { repeat_id }: ActionInput<"dismiss_repeat_problem">,
): Record<string, never> {
  context.transact(() => {
    const seen = context.db
      .update(repeats)
      .set({ problem: null })
      .where(and(eq(repeats.id, repeat_id), isNotNull(repeats.problem)))
      .returning()
      .get();
    if (seen) appendEntry(context, { type: "notice_dismissed", actor, repeat_id });
  });
  return {};
}

export function stopRepeat(
  context: Lifecycle,
  { actor }: Caller,
  { repeat_id }: ActionInput<"stop_repeat">,
): Record<string, never> {
  context.transact(() => {
    const stopped = context.db.delete(repeats).where(eq(repeats.id, repeat_id)).returning().get();
    if (!stopped) return;
    context.schedule.drop(workOf(stopped));
    appendEntry(context, { type: "repeat_stopped", actor, repeat_id, intent_id: stopped.intentId });
  });
  return {};
}
