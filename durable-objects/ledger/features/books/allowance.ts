import { outOfQuota } from "../../../../core/deployment/quota.ts";
import { isoTime, nextUtcDayMs, utcDay } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { addToCounter, readCounter } from "../../kernel/counters.ts";
import { rowsLeft } from "../../kernel/quota.ts";
import type { Basics, Kernel } from "../../kernel/services.ts";

type Services = Basics & Pick<Kernel, "db" | "cache">;

// Each is two rows, of the 100,000 that the free plan lets a day write.
const MOST_BOOKED_IN_A_DAY = 20_000;

export function bookingsLeft(context: Services): number {
  return Math.min(ownAllowance(context), Math.floor(rowsLeft(context, "routine") / 2));
}

function ownAllowance(context: Services): number {
  return MOST_BOOKED_IN_A_DAY - readCounter(context, "booked", utcDay(context.clock()));
}

export function countBookings(context: Services, count: number): void {
  if (count > 0) addToCounter(context, "booked", utcDay(context.clock()), count);
}

export function tooMuchForOneDay(context: Services): Refusal {
  const { clock } = context;
  if (bookingsLeft(context) < ownAllowance(context)) return outOfQuota(clock());
  const message = `The books take in ${MOST_BOOKED_IN_A_DAY} movements a day, to stay within Cloudflare's free plan. Ask again tomorrow for the rest.`;
  return new Refusal("RATE_LIMITED", message, { retry_at: isoTime(nextUtcDayMs(clock())) });
}
