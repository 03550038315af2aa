import { and, eq, gte, inArray } from "drizzle-orm";
import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { DAY_MS, sastDay, sastMonth, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { actorOf } from "../../../../core/values/roles.ts";
import { withOrigin } from "../../../../core/vocabulary/own-address.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { ownerCount } from "../../access/operators.ts";
import { agentKeys, operators } from "../../access/schema.ts";
import { usableRails } from "../../kernel/connect-rails.ts";
import { readCounter } from "../../kernel/counters.ts";
import { readPolicy } from "../../kernel/policy.ts";
import { showQuota } from "../../kernel/quota.ts";
import { defaultRail } from "../../kernel/rails.ts";
import { heldCents } from "../../lifecycle/limits.ts";
import { intents } from "../../lifecycle/schema.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { usageOf } from "../../lifecycle/usage.ts";
import { IS_NOT_PAID_OUT, records } from "../../records/schema.ts";
import { lastBackupAt } from "../backups/index.ts";
import { hasChannel } from "../events/index.ts";
import { countNeeds } from "../inbox/index.ts";
import { isRestoreOpen } from "../restores/index.ts";
import { defaultRailLabel, summariseRails } from "./rail-summary.ts";

const CHART_DAYS = 30;

export function getOverview(context: Lifecycle): ActionOutput<"get_overview"> {
  const { db } = context;
  return {
    policy: readPolicy(context),
    rail: defaultRailLabel(context),
    rails: summariseRails(context),
    ...countNeeds(context),
    is_restored: isRestoreOpen(context),
    last_backup_at: lastBackupAt(context),
    quota: showQuota(context),
    names: [
      ...db
        .select()
        .from(operators)
        .all()
        .map((operator) => ({ actor: actorOf(operator), name: operator.name })),
      ...db
        .select()
        .from(agentKeys)
        .all()
        .map(({ id, name }) => ({ actor: `agent:${id}`, name })),
    ],
  };
}

/** Sent since then against the limits, and since failed or come back. */
function failedCents({ db }: Lifecycle, fromMs: number): number {
  const hasFailed = and(
    IS_NOT_PAID_OUT,
    inArray(records.status, ["failed", "reversed", "cancelled"]),
    gte(records.changedAtMs, fromMs),
  );
  const isCounted = and(gte(intents.executedAtMs, fromMs), eq(intents.needsAllowance, false));
  return sumCents(
    db
      .select({ amountCents: intents.amountCents })
      .from(records)
      .innerJoin(intents, eq(intents.seq, records.intentSeq))
      .where(and(hasFailed, isCounted))
      .all(),
  );
}

export function getSpending(context: Lifecycle): ActionOutput<"get_spending"> {
  const usage = usageOf(context, "money_out");
  const failedSince = (day: string): string => toRands(failedCents(context, startOfSastDayMs(day)));
  const dates = Array.from({ length: CHART_DAYS }, (_, index) =>
    sastDay(context.clock() - (CHART_DAYS - 1 - index) * DAY_MS),
  );
  return {
    today_zar: toRands(usage.dayCents),
    month_zar: toRands(usage.monthCents),
    failed_today_zar: failedSince(sastDay(context.clock())),
    failed_month_zar: failedSince(`${sastMonth(context.clock())}-01`),
    held_zar: toRands(heldCents(usage)),
    allowed_zar: toRands(usageOf(context, "allowance").monthCents),
    days: dates.map((date) => ({
      date,
      amount_zar: toRands(readCounter(context, "money_out", date) + readCounter(context, "allowance", date)),
    })),
  };
}

export function getStatus(context: Lifecycle): ActionOutput<"get_status"> {
  return {
    environment: context.environment,
    rail: defaultRailLabel(context),
    rail_problem: [defaultRail(context), ...context.rails.values()].find((each) => each instanceof Refusal)?.message,
    rails: summariseRails(context),
    frozen: readPolicy(context).frozen,
    owners: ownerCount(context),
    notifications: hasChannel(context),
    last_backup_at: lastBackupAt(context),
    quota: showQuota(context),
    next_secret_fingerprint: context.keyring.nextSecretFingerprint,
  };
}

export async function diagnoseRail(
  context: Lifecycle,
  { origin }: Caller,
): Promise<ActionOutput<"diagnose_rail"> | Refusal> {
  const chosen = defaultRail(context);
  if (chosen instanceof Refusal && usableRails(context.rails).length === 0) return chosen;
  const checks = [...context.rails].map(async ([rail, connection]) =>
    connection instanceof Refusal
      ? [{ rail, name: "settings", outcome: "failed" as const, detail: connection.message }]
      : (await connection.rail.diagnose()).map((check) => ({
          rail,
          ...check,
          detail: withOrigin(check.detail, origin),
        })),
  );
  return { checks: (await Promise.all(checks)).flat() };
}
