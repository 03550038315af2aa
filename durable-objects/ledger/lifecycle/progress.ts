import { sumCents, toRands } from "../../../core/values/money.ts";
import { type IntentResult, isIn, OPEN_STATES, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import { kept } from "../kernel/kept.ts";
import { readPolicy } from "../kernel/policy.ts";
import { recordOf } from "../records/store.ts";
import { breakerOf } from "./circuit-breaker.ts";
import { dueAtMs } from "./days.ts";
import { isBooked } from "./due.ts";
import { bookedIn } from "./groups.ts";
import { actOf, groupKindOf, isGroup } from "./kind.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { linesOf } from "./store.ts";

/** How far a line is, in one word. After execution that is the rail's word. */
function stepOf(context: Lifecycle, line: Intent): string {
  const untilMs = waitsUntilMs(context, line);
  if (untilMs !== undefined) return untilMs === dueAtMs(line) ? "scheduled" : "cooling_off";
  return recordOf(context, line)?.status ?? line.state;
}

export function waitsUntilMs(context: Lifecycle, intent: Intent): number | undefined {
  if (intent.state !== "approved") return undefined;
  const act = actOf(context, intent);
  const untilMs = Math.max(dueAtMs(intent), act?.notBeforeMs?.(context, intent.terms) ?? 0);
  return untilMs > context.clock() ? untilMs : undefined;
}

/** For a figure of a group's lines. It is kept until a line, its record, its send or a payee changes, or a wait ends. */
export function keptOfLines<Value>(context: Lifecycle, group: Intent, name: string, addUp: () => Value): Value {
  if (!context.isForPage || !isGroup(context, group)) return addUp();
  if (!isIn(OPEN_STATES, group.state)) return kept(context, group.id, name, addUp);
  const [topic, hours, nowMs] = [`open ${group.id}`, readPolicy(context).cooling_off_hours, context.clock()];
  const endsMs = kept(context, topic, `waits ${hours}`, () =>
    linesOf(context, group.id, ["approved"]).flatMap((line) => waitsUntilMs(context, line) ?? []),
  );
  const nextEndMs = Math.min(...endsMs.filter((atMs) => atMs > nowMs));
  const isRailDown = breakerOf(context, group.rail).retryAtMs > nowMs;
  return kept(context, topic, [name, hours, nextEndMs, isRailDown, isBooked(context, group)].join(), addUp);
}

export function firstWaitEndsMs(context: Lifecycle, group: Intent): number | undefined {
  return keptOfLines(context, group, "first wait", () => {
    const endsMs = bookedIn(context, group).flatMap((line) => waitsUntilMs(context, line) ?? []);
    return endsMs.length > 0 ? Math.min(...endsMs) : undefined;
  });
}

/** Whether any of it is to be sent with nobody's help. */
export function hasBooked(context: Lifecycle, intent: Intent): boolean {
  return keptOfLines(context, intent, "booked", () => bookedIn(context, intent).length > 0);
}

export function waitsForRail(context: Lifecycle, intent: Intent): boolean {
  return breakerOf(context, intent.rail).retryAtMs > context.clock() && hasBooked(context, intent);
}

/** Whether it waits, but can never be sent. */
export function isStranded(context: Lifecycle, intent: Intent): boolean {
  return isIn(WAITING_STATES, intent.state) && (actOf(context, intent)?.isStranded?.(context, intent.terms) ?? false);
}

export function progressOf(context: Lifecycle, group: Intent): IntentResult["progress"] {
  const { lineKind } = groupKindOf(context, group);
  const counted = linesOf(context, group.id).filter(({ kind }) => kind === lineKind);
  return [...Map.groupBy(counted, (line) => stepOf(context, line))].map(([outcome, lines]) => ({
    outcome,
    count: lines.length,
    amount_zar: toRands(
      sumCents(lines.map((line) => ({ amountCents: recordOf(context, line)?.amountCents ?? line.amountCents }))),
    ),
  }));
}
