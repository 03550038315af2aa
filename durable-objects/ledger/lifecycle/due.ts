import { nextUtcDayMs } from "../../../core/values/calendar.ts";
import { refuseIfOutOfRows } from "../kernel/quota.ts";
import type { Work } from "../kernel/schedule.ts";
import type { Basics, Kernel } from "../kernel/services.ts";
import { breakerOf } from "./circuit-breaker.ts";
import { dueAtMs } from "./days.ts";
import { isGroup } from "./kind.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

// Background work runs in lanes, so that a slow rail or receiver holds up only its own.

type Services = Basics & Pick<Kernel, "db" | "cache" | "schedule">;

const TASKS_PER_LANE = 8;

export const RECOVERY = "recover_intent";

export function sendOf({ id, rail, batchId }: Intent): Work {
  return { task: "execute_intent", subject: id, lane: `${rail} ${batchId === null ? "sends" : "groups"}` };
}

/** A backlog of polls must not use up the time in which a resend is safe. */
export function recoveryOf({ id, rail }: Intent): Work {
  return { task: RECOVERY, subject: id, lane: `${rail} recovery` };
}

/** For any other task that asks the rail about an intent. */
export function readOf(task: string, { id, rail }: Intent): Work {
  return { task, subject: id, lane: `${rail} reads` };
}

/** Books its send for its day. A group starts at once, since its lines may have to wait for their payees. */
export function bookSend(context: Lifecycle, intent: Intent): void {
  context.schedule.add(sendOf(intent), Math.max(context.clock(), isGroup(context, intent) ? 0 : dueAtMs(intent)));
}

/** Whether it is to be sent with nobody's help. */
export function isBooked({ schedule }: Services, intent: Intent): boolean {
  return intent.state === "approved" && schedule.has(sendOf(intent));
}

/** While a rail's circuit breaker is open, its sends go one at a time, and only when the breaker says. */
export function limitOfLane(context: Services, lane: string): { most: number; fromMs: number } {
  const [rail = "", use] = lane.split(" ");
  // The day's last rows are for finding out what became of money that has left.
  const outOfRows = use !== "recovery" && refuseIfOutOfRows(context, "routine");
  if (outOfRows) return { most: TASKS_PER_LANE, fromMs: nextUtcDayMs(context.clock()) };
  const breaker = use === "sends" || use === "groups" ? breakerOf(context, rail) : undefined;
  return breaker?.isOpen ? { most: 1, fromMs: breaker.retryAtMs } : { most: TASKS_PER_LANE, fromMs: 0 };
}
