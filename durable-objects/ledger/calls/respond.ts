import type * as z from "zod";
import { auditEvent } from "../../../core/audit/entry.ts";
import { isQuotaError, outOfQuota, type Spender } from "../../../core/deployment/quota.ts";
import { logBug } from "../../../core/privacy/log.ts";
import { everyNumber } from "../../../core/privacy/masking.ts";
import { release } from "../../../core/privacy/release.ts";
import { isRecord, parseArguments, shortName } from "../../../core/vocabulary/inputs.ts";
import { Refusal, refusalResult, type Result } from "../../../core/vocabulary/refusal.ts";
import { recordRefusal } from "../features/audit/index.ts";
import { refuseIfOutOfRows } from "../kernel/quota.ts";
import type { Caller } from "../kernel/services.ts";
import type { Lifecycle } from "../lifecycle/services.ts";
import { expireWhileRowsLast } from "../lifecycle/transitions.ts";

const MAX_RECORDED_NAMES = 12;
const REFUSAL_EVENT = auditEvent.partial();

type Fields = Record<string, unknown>;

interface Call {
  caller: Caller;
  name: string;
  declaration: { input: z.ZodObject; output: z.ZodObject };
  rawInput: unknown;
  /** A refusal that does not depend on the arguments. */
  turnedAway: Refusal | undefined;
  /** Whose share of the day's rows it needs. None for what must work to the last. */
  spender?: Spender;
  /** Takes what `declaration.input` yields. */
  handle(input: never): Fields | Refusal | Promise<Fields | Refusal>;
}

/** The path of every call, an agent's or an operator's: parse, handle, record a refusal, mask. */
export async function respond(context: Lifecycle, call: Call): Promise<Result> {
  let place = call.name;
  try {
    const input = call.turnedAway ?? parseArguments(call.declaration.input, call.rawInput);
    if (input instanceof Refusal) return refuse(context, call, input);
    if (typeof input.intent_id === "string") place = `${call.name} of ${input.intent_id}`;

    expireWhileRowsLast(context);
    const outOfRows = call.spender && refuseIfOutOfRows(context, call.spender);
    if (outOfRows) return refuse(context, call, outOfRows);
    const outcome = await call.handle(input as never);
    if (outcome instanceof Refusal) return refuse(context, call, outcome, input);
    return { status: "ok", ...release(call.declaration.output, outcome, context.echo ?? context.known) };
  } catch (error) {
    if (isQuotaError(error)) return outOfQuota(context.clock()).toResult();
    logBug(place, error, context.known);
    return new Refusal("INTERNAL_ERROR").toResult();
  }
}

function refuse(context: Lifecycle, call: Call, refusal: Refusal, input?: Fields): Result {
  const result = refusal.toResult();
  // A refusal is free to provoke, so nothing in it or in its entry may show which of the caller's numbers are stored.
  const unknowing = everyNumber(context.known);
  if (result.status === "refused") {
    // Input that did not parse could hold anything anywhere, so only its names are kept.
    const request =
      input && refusal.code !== "INVALID_ARGUMENT" ? { request: input } : { argument_names: namesIn(call.rawInput) };
    const event = release(REFUSAL_EVENT, { operation: call.name, ...refusal.details, ...request }, unknowing, "chain");
    result.receipt = recordRefusal(context, call.caller.actor, refusal.code, event);
  }
  // Only a rail's error can quote what the caller sent.
  return release(refusalResult, result, refusal.code === "RAIL_UNAVAILABLE" ? unknowing : context.known);
}

function namesIn(rawInput: unknown): string[] {
  return isRecord(rawInput) ? Object.keys(rawInput).slice(0, MAX_RECORDED_NAMES).map(shortName) : [];
}
