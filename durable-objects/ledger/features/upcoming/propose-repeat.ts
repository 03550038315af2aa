import { eq } from "drizzle-orm";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { displayDate, HOUR_MS, sastDay } from "../../../../core/values/calendar.ts";
import { businessDayBy } from "../../../../core/values/holidays.ts";
import { toRands } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { type Caller, SYSTEM } from "../../kernel/services.ts";
import { blindSpotsAfter } from "../../lifecycle/blind-spots.ts";
import { executeIntent } from "../../lifecycle/execute.ts";
import { isGroup } from "../../lifecycle/kind.ts";
import { proposalUnder, propose } from "../../lifecycle/propose.ts";
import { referencesAsGiven } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { refuseIfPayeeIsOff } from "../payouts/index.ts";
import { findRepeat, nextDate, payoutsOf, proposeAtMs, workOf } from "./repeats.ts";
import { type Repeat, repeats } from "./schema.ts";

// As many weeks as the duplicate check looks back.
const TURNS_THAT_MATCH = 14;
const MOST_PROBLEMS_KEPT = 3;
const REPEAT_ANEW = "To pay something else, stop this repeat, ask for what is right, and repeat that.";
const PAY_ALONE = "The rest were asked for. If they are still owed, pay them by themselves.";
const MAY_BE_PAID = "It may have been paid in the time that a restore lost, so look before you pay it.";
const PROPOSER: Caller = { actor: "repeat", name: "A repeat", origin: "", isSignedFor: true };

export function isTurnOfRepeat({ proposerKeyId, proposerName }: Intent): boolean {
  return proposerKeyId === null && proposerName === PROPOSER.name;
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
    const mayBePaid = blindSpotsAfter(context, proposeAtMs(repeat)).length > 0 ? `${MAY_BE_PAID} ` : "";
    const problem = refusal && maskErrorText(`${lead} ${mayBePaid}${refusal.message}`, context.known);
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
