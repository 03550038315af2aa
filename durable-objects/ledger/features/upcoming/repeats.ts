import { and, count, eq, isNotNull } from "drizzle-orm";
import type { PlannedChange } from "../../../../core/audit/changes.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { CADENCE_LABELS } from "../../../../core/contract/operator/upcoming.ts";
import { whyNotAPayDay } from "../../../../core/payouts/pay-day.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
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
import { type Caller, SYSTEM } from "../../kernel/services.ts";
import { executeIntent } from "../../lifecycle/execute.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { keptOfLines } from "../../lifecycle/progress.ts";
import { proposalUnder, propose } from "../../lifecycle/propose.ts";
import { referencesAsGiven } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent, linesOf, loadIntent } from "../../lifecycle/store.ts";
import { refuseIfPayeeIsOff } from "../payouts/index.ts";
import { type Repeat, repeats } from "./schema.ts";

export const PROPOSE_REPEAT = "propose_repeat";

// In the morning, with a weekend to spare for its approval.
const PROPOSED_AHEAD_MS = 4 * DAY_MS - 8 * HOUR_MS;
// As many weeks as the duplicate check looks back.
const TURNS_THAT_MATCH = 14;
const MOST_REPEATS = 200;
const MOST_PROBLEMS_KEPT = 3;
const REPEAT_ANEW = "To pay something else, stop this repeat, ask for what is right, and repeat that.";
const PAY_ALONE = "The rest were asked for. If they are still owed, pay them by themselves.";
const PROPOSER: Caller = { actor: "repeat", name: "A repeat", origin: "", isSignedFor: true };

type Input = ActionInput<"create_repeat">;

export function isTurnOfRepeat({ proposerKeyId, proposerName }: Intent): boolean {
  return proposerKeyId === null && proposerName === PROPOSER.name;
}

/** Each date is counted from the first, so that a short month moves no later one. */
function nextDate({ every, firstOn, count: done }: Repeat): string {
  if (every === "week") return addDays(firstOn, 7 * done);
  return addMonths(firstOn, done, every === "month_end" ? 31 : undefined);
}

function workOf({ id }: Repeat): Work {
  return { task: PROPOSE_REPEAT, subject: id, lane: PROPOSE_REPEAT };
}

function proposeAtMs(repeat: Repeat): number {
  return startOfSastDayMs(businessDayBy(nextDate(repeat))) - PROPOSED_AHEAD_MS;
}

function findRepeat({ db }: Lifecycle, id: string): Repeat | undefined {
  return db.select().from(repeats).where(eq(repeats.id, id)).get();
}

function payoutsOf(context: Lifecycle, { payoutIds }: Pick<Repeat, "payoutIds">): Intent[] {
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

/** The key is the date's, so whatever is retried or restarted gives one proposal for it. */
function keyOf(repeat: Repeat): string {
  return `${repeat.id} ${nextDate(repeat)}`;
}

function earlierTurns(context: Lifecycle, repeat: Repeat): string[] {
  const keys = Array.from({ length: Math.min(repeat.count, TURNS_THAT_MATCH) }, (_, back) =>
    keyOf({ ...repeat, count: repeat.count - back - 1 }),
  );
  return [repeat.intentId, ...keys.flatMap((key) => proposalUnder(context, key)?.id ?? [])];
}

/** A run goes on without the payees who cannot be paid. It is then asked for, and has a refusal too. */
async function proposeFor(context: Lifecycle, repeat: Repeat, date: string): Promise<Refusal | undefined> {
  const [original, idempotency_key] = [loadIntent(context, repeat.intentId), keyOf(repeat)];
  const all = payoutsOf(context, repeat);
  const payouts = all.filter((payout) => !refuseIfPayeeIsOff(context, payout, ""));
  const wayOn = payouts.length > 0 ? `${PAY_ALONE} ${REPEAT_ANEW}` : REPEAT_ANEW;
  const [off] = all.flatMap((payout) => refuseIfPayeeIsOff(context, payout, wayOn) ?? []);
  const lines = payouts.map((payout) => ({
    payee_id: payout.subjectId,
    amount_zar: toRands(payout.amountCents),
    reference: referencesAsGiven(context, payout).reference,
  }));
  const input = {
    idempotency_key,
    pay_on: date < sastDay(context.clock()) ? undefined : date,
    rail: original.rail,
    isRepeatJudged: true as const,
    followsIds: earlierTurns(context, repeat),
    ...(isGroup(context, original) ? { lines, reference: original.preview.reference, ask_allowance: true } : lines[0]),
  };
  const refuseIfEnded = (): Refusal | undefined =>
    findRepeat(context, repeat.id) ? undefined : new Refusal("WRONG_STATE", "The repeat was stopped.");
  const refused = proposalUnder(context, idempotency_key)
    ? undefined
    : payouts.length === 0
      ? off
      : await propose(context, PROPOSER, original.kind, input, { refuseIfEnded });
  if (refused instanceof Refusal) return refused;
  const proposed = proposalUnder(context, idempotency_key);
  if (proposed?.state === "approved") await executeIntent(context, PROPOSER, { intent_id: proposed.id });
  return (
    off && new Refusal(off.code, `${all.length - payouts.length} of ${counted(all.length, "payout")}. ${off.message}`)
  );
}

/** What is refused is tried again until its day is over. It never ends by itself. */
export async function proposeRepeat(context: Lifecycle, repeatId: string): Promise<boolean> {
  const before = findRepeat(context, repeatId);
  if (!before) return true;
  const date = nextDate(before);
  const isDue = context.clock() >= proposeAtMs(before);
  const refusal = isDue ? await proposeFor(context, before, date) : undefined;
  return context.transact(() => {
    const repeat = findRepeat(context, repeatId);
    if (!repeat) return true;
    const isDone = isDue && (proposalUnder(context, keyOf(repeat)) !== undefined || date < sastDay(context.clock()));
    const lead = `Not asked for ${displayDate(businessDayBy(date))}:`;
    const problem = refusal && maskErrorText(`${lead} ${refusal.message}`, context.known);
    const told = repeat.problem?.split("\n") ?? [];
    // A date that was missed stays until a person has seen it, whatever becomes of the next.
    const problems = [...(problem ? [problem] : []), ...told.filter((each) => !isDue || !each.startsWith(lead))];
    const next = {
      ...repeat,
      count: repeat.count + Number(isDone),
      problem: problems.slice(0, MOST_PROBLEMS_KEPT).join("\n") || null,
    };
    context.db.update(repeats).set(next).where(eq(repeats.id, repeatId)).run();
    if (problem && !told.includes(problem))
      appendEntry(context, {
        type: "repeat_refused",
        actor: SYSTEM,
        repeat_id: repeatId,
        code: refusal.code,
        detail: problem,
      });
    context.schedule.postpone(workOf(repeat), isDue && !isDone ? context.clock() + HOUR_MS : proposeAtMs(next));
    return false;
  });
}
