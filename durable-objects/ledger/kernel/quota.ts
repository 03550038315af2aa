import { isQuotaError, outOfQuota, type Quota, type Spender, STOPS_AT } from "../../../core/deployment/quota.ts";
import type { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Basics } from "./services.ts";

/** What this kind of work may still write today. */
export function rowsLeft({ environment, meter, plan: { dailyRows } }: Basics, spender: Spender): number {
  return meter.isRefused ? 0 : Math.max(0, dailyRows * STOPS_AT[environment][spender] - meter.rowsToday);
}

export function refuseIfOutOfRows(context: Basics, spender: Spender, rows = 1): Refusal | undefined {
  return rowsLeft(context, spender) < rows ? outOfQuota(context.clock()) : undefined;
}

/** For a write that can wait, and must not fail the read that it comes with. */
export function unlessRefused(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isQuotaError(error)) throw error;
  }
}

export function showQuota(context: Basics): Quota {
  const { meter } = context;
  const dailyRows = Number.isFinite(context.plan.dailyRows) ? context.plan.dailyRows : undefined;
  return {
    rows_written: meter.isRefused ? Math.max(dailyRows ?? 0, meter.rowsToday) : meter.rowsToday,
    rows_allowed: dailyRows,
    stopped: (["routine", "agents"] as const).find((spender) => refuseIfOutOfRows(context, spender)),
  };
}
