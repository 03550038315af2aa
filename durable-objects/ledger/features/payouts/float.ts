import { and, eq, inArray, ne, sum } from "drizzle-orm";
import type { OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { isoTime, sastDay } from "../../../../core/values/calendar.ts";
import { displayRands, sumCents, toRands } from "../../../../core/values/money.ts";
import { IN_FLIGHT_STATES, type IntentKindName, isIn, OPEN_STATES } from "../../../../core/vocabulary/intent.ts";
import type { AnyRail, RailName } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Float } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail, Read } from "../../../../providers/rails/contract/rail.ts";
import { readCounter } from "../../kernel/counters.ts";
import { kept } from "../../kernel/kept.ts";
import { dayOf } from "../../lifecycle/days.ts";
import { isStranded } from "../../lifecycle/progress.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { waitingIntents } from "../../lifecycle/store.ts";
import { heldFor, usageOf } from "../../lifecycle/usage.ts";
import { IS_NOT_PAID_OUT, isOfType, records } from "../../records/schema.ts";
import { ownBankAccount } from "../business/index.ts";
import { payoutRoute, payoutsOf } from "./rail.ts";

export type FloatRead = Read<Float> & { rail: RailName };

type Amount = Pick<Intent, "amountCents">;

const FROM_THE_FLOAT: IntentKindName[] = ["create_payout", "initiate_refund"];

function pausedCents({ db }: Lifecycle, rail: RailName): number {
  const paused = db
    .select({ cents: sum(records.amountCents).mapWith(Number) })
    .from(records)
    .where(and(IS_NOT_PAID_OUT, isOfType("payout"), eq(records.status, "paused"), eq(records.rail, rail)))
    .get();
  return paused?.cents ?? 0;
}

/** What waits to leave, whether or not it is approved yet. */
export function waitingToLeave(context: Lifecycle): Intent[] {
  return waitingIntents(context, inArray(intents.kind, FROM_THE_FLOAT)).filter(
    (intent) => !isStranded(context, intent),
  );
}

/** Refunds come out of the float too, and a paused payout has yet to. What is for a later day is not counted. */
function heldCents(context: Lifecycle, rail: RailName): number {
  const today = sastDay(context.clock());
  const held = (["money_out", "allowance"] as const).reduce(
    (cents, bucket) => {
      const { waitingCents, inFlightCents } = usageOf(context, bucket);
      return cents + waitingCents + inFlightCents + readCounter(context, bucket, heldFor(today));
    },
    pausedCents(context, rail),
  );
  // The counters are for all rails together.
  if (context.rails.size === 1 && ownBankAccount(context) === undefined) return held;
  const isElsewhere = and(
    inArray(intents.state, [...OPEN_STATES]),
    inArray(intents.kind, FROM_THE_FLOAT),
    ne(intents.rail, rail),
  );
  const elsewhere = context.db.select().from(intents).where(isElsewhere).all();
  return (
    held -
    sumCents(
      elsewhere.filter(({ state, preview }) => isIn(IN_FLIGHT_STATES, state) || (preview.pay_on ?? today) === today),
    )
  );
}

export async function readBalance(context: Lifecycle): Promise<Omit<OutputOf<"get_balance">, "upcoming"> | Refusal> {
  const route = payoutRoute(context);
  if (route instanceof Refusal) return route;
  const read = route.rail && (await payoutsOf(route.rail).readFloat());
  if (read && !read.ok) return new Refusal("RAIL_UNAVAILABLE", read.message);
  const float = read?.value;
  const rail = route.rail?.name;
  return {
    available_zar: float && toRands(float.availableCents),
    current_zar: float && toRands(float.currentCents),
    as_of: float && isoTime(float.updatedAtMs),
    held_zar: toRands(
      rail ? kept(context, "payouts", `held ${rail} ${sastDay(context.clock())}`, () => heldCents(context, rail)) : 0,
    ),
  };
}

/** How many payouts `heldCents` holds that are yet to be charged for. */
function heldPayoutCount(context: Lifecycle, rail: RailName): number {
  const today = sastDay(context.clock());
  const isOpen = and(
    inArray(intents.state, [...OPEN_STATES]),
    eq(intents.kind, "create_payout"),
    eq(intents.rail, rail),
  );
  const open = context.db.select().from(intents).where(isOpen).all();
  return open.filter((each) => dayOf(context, each) === today).length;
}

export function floatShortfallCents(context: Lifecycle, float: FloatRead | undefined, proposed: Amount[]): number {
  if (!float?.ok) return 0;
  const { availableCents, feeCents } = float.value;
  const feesCents = feeCents ? feeCents * (proposed.length + heldPayoutCount(context, float.rail)) : 0;
  return Math.max(0, heldCents(context, float.rail) + sumCents(proposed) + feesCents - availableCents);
}

export function floatWarnings(context: Lifecycle, float: FloatRead | undefined, proposed: Amount[]): string[] {
  if (float && !float.ok) return ["The float could not be read, so it may be short."];
  const shortCents = floatShortfallCents(context, float, proposed);
  if (shortCents === 0) return [];
  const fate = float?.value.refusesWhenShort ? "fail" : "pause";
  const fees = float?.value.feeCents ? ", with their fees" : "";
  return [
    `The float is ${displayRands(shortCents)} short of this and the other open requests${fees}. Payouts ${fate} until it is topped up.`,
  ];
}

/** A send does not ask: the rail itself pauses or refuses a payout that the float is short of. */
export async function readFloatForProposal(
  _: unknown,
  rail: Rail,
  __: unknown,
  purpose: "proposal" | "send",
): Promise<{ float?: FloatRead }> {
  return { float: purpose === "proposal" ? { ...(await payoutsOf(rail).readFloat()), rail: rail.name } : undefined };
}

/** How much more a provider's float needs for all that leaves it by the end of a day. Nought if it cannot be read. */
export async function shortByCents(context: Lifecycle, rail: AnyRail, day: string): Promise<number> {
  const route = payoutRoute(context, { rail });
  const float = route instanceof Refusal ? undefined : await route.rail?.payouts?.readFloat();
  if (!float?.ok) return 0;
  const leaving = waitingToLeave(context).filter((each) => each.rail === rail && dayOf(context, each) <= day);
  const { availableCents, feeCents = 0 } = float.value;
  const feesCents = feeCents * leaving.filter(({ kind }) => kind === "create_payout").length;
  return Math.max(0, sumCents(leaving) + feesCents - availableCents);
}
