import * as z from "zod";
import { errorText, plain } from "../privacy/fields.ts";
import { receipt } from "./intent.ts";
import { REASON_CODES, type ReasonCode, REASONS } from "./reason-codes.ts";

const problem = z.object({ row: z.number(), column: errorText, message: errorText, intent_id: plain.optional() });
export type Problem = z.infer<typeof problem>;

// As many as fit in the smallest result that a client takes.
const MOST_PROBLEMS = 200;

export const refusalDetails = z.object({
  problems: z.array(problem).optional(),
  field: errorText.optional(),
  retry_at: plain.optional(),
  intent_id: plain.optional(),
  state: plain.optional(),
  approval_url: plain.optional(),
  limit_zar: plain.optional(),
  remaining_zar: plain.optional(),
});
type RefusalDetails = z.infer<typeof refusalDetails>;

export const refusalResult = z.object({
  status: z.enum(["refused", "not_available"]),
  code: z.enum(REASON_CODES),
  message: errorText,
  next_step: plain,
  ...refusalDetails.shape,
  receipt: receipt.optional(),
});
export type RefusalResult = z.infer<typeof refusalResult>;

/** What a caller receives: one JSON object with a `status`. */
export type Result<Fields = Record<string, unknown>> = ({ status: "ok" } & Fields) | RefusalResult;

export function toResult<Fields extends object>(outcome: Fields | Refusal): Result<Fields> {
  return outcome instanceof Refusal ? outcome.toResult() : { status: "ok", ...outcome };
}

/** `problem` completes a sentence that starts with the field's name. */
export function invalid(field: string, problem: string): Refusal {
  return new Refusal("INVALID_ARGUMENT", `${field} ${problem}.`, { field });
}

/** Rows are counted from 1. */
export function refusalOfRows(code: ReasonCode, all: Problem[], most = MOST_PROBLEMS): Refusal {
  const problems = all.toSorted((a, b) => a.row - b.row).slice(0, most);
  const [first] = problems;
  const more = all.length > 1 ? ` There are ${all.length} problems in all.` : "";
  const message = `Row ${first?.row}: ${first?.column} ${first?.message}.${more}`;
  return new Refusal(code, message, { field: "lines", problems, intent_id: first?.intent_id });
}

/** An expected "no". It is returned, never thrown. */
export class Refusal {
  constructor(
    readonly code: ReasonCode,
    readonly message: string = REASONS[code].meaning,
    readonly details: RefusalDetails = {},
  ) {}

  toResult(): RefusalResult {
    const { status, nextStep } = REASONS[this.code];
    return { status, code: this.code, message: this.message, next_step: nextStep, ...this.details };
  }
}
