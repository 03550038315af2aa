import { HOUR_MS } from "../../../core/values/calendar.ts";
import { readCounter, setCounter } from "../kernel/counters.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

// An agent that has been misled seldom stops at one request.

const REJECTED_AT = "rejected_at";

/** Taking a line out of a run is no judgement of who asked. */
export function noteRejection(context: Lifecycle, { proposerKeyId, batchId }: Intent): void {
  if (proposerKeyId !== null && batchId === null)
    setCounter(context, `requests:${proposerKeyId}`, REJECTED_AT, context.clock());
}

export function rejectionWarnings(context: Lifecycle, keyId: string | undefined): string[] {
  const isRecent =
    keyId !== undefined && context.clock() < readCounter(context, `requests:${keyId}`, REJECTED_AT) + HOUR_MS;
  return isRecent ? ["Another request from this agent was rejected in the last hour."] : [];
}
