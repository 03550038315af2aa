import { and, eq, sum } from "drizzle-orm";
import type { OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import { displayRands, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Float } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail, Read } from "../../../../providers/rails/contract/rail.ts";
import { railWith } from "../../kernel/rails.ts";
import type { Kernel } from "../../kernel/services.ts";
import { usageOf } from "../../lifecycle/usage.ts";
import { IS_NOT_PAID_OUT, isOfType, records } from "../../records/schema.ts";
import { payoutsOf } from "./rail.ts";

type Services = Pick<Kernel, "environment" | "clock" | "db" | "cache" | "keyring" | "rails">;

function pausedCents({ db }: Services): number {
  const paused = db
    .select({ cents: sum(records.amountCents).mapWith(Number) })
    .from(records)
    .where(and(IS_NOT_PAID_OUT, isOfType("payout"), eq(records.status, "paused")))
    .get();
  return paused?.cents ?? 0;
}

/** Refunds come out of the float too, and a paused payout has yet to. */
function heldCents(context: Services): number {
  const usages = [usageOf(context, "money_out"), usageOf(context, "allowance")];
  return usages.reduce((cents, usage) => cents + usage.waitingCents + usage.inFlightCents, pausedCents(context));
}

export async function getBalance(context: Services): Promise<OutputOf<"get_balance"> | Refusal> {
  const connection = railWith(context, "payouts");
  if (connection instanceof Refusal) return connection;
  const read = await payoutsOf(connection.rail).readFloat();
  if (!read.ok) return new Refusal("RAIL_UNAVAILABLE", read.message);
  const { availableCents, currentCents, updatedAtMs } = read.value;
  return {
    available_zar: toRands(availableCents),
    current_zar: toRands(currentCents),
    held_zar: toRands(heldCents(context)),
    as_of: isoTime(updatedAtMs),
  };
}

export function floatShortfallCents(context: Services, float: Read<Float> | undefined, amountCents: number): number {
  return float?.ok ? Math.max(0, heldCents(context) + amountCents - float.value.availableCents) : 0;
}

export function floatWarnings(context: Services, float: Read<Float> | undefined, amountCents: number): string[] {
  if (float && !float.ok) return ["The float could not be read, so it may be short."];
  const shortCents = floatShortfallCents(context, float, amountCents);
  if (shortCents === 0) return [];
  const fate = float?.value.refusesWhenShort ? "fail" : "pause";
  return [
    `The float is ${displayRands(shortCents)} short of this and the other open requests. Payouts ${fate} until it is topped up.`,
  ];
}

/** A send does not ask: a short float only pauses a payout. */
export async function readFloatForProposal(
  _: unknown,
  rail: Rail,
  __: unknown,
  purpose: "proposal" | "send",
): Promise<{ float?: Read<Float> }> {
  return { float: purpose === "proposal" ? await payoutsOf(rail).readFloat() : undefined };
}
