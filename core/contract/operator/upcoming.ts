import * as z from "zod";
import { errorText, freeText, plain } from "../../privacy/fields.ts";
import { day, id, oneOf } from "../../vocabulary/inputs.ts";
import { CATALOG } from "../tools/catalog.ts";
import { upcomingDay } from "../tools/payouts.ts";
import { done, nothing, type OperatorAction } from "./action.ts";
import { oneIntent } from "./intents.ts";

export const CADENCE_LABELS = { week: "Every week", month: "Every month", month_end: "On the last day of every month" };
export type Cadence = keyof typeof CADENCE_LABELS;
const CADENCES = Object.keys(CADENCE_LABELS) as readonly Cadence[];

const repeat = z.object({
  repeat_id: plain,
  /** The payout or the run that it copies. */
  intent_id: plain,
  reference: freeText,
  to: freeText,
  amount_zar: plain,
  every: z.enum(CADENCES),
  /** The next business day that has not been asked for yet. */
  next_on: plain,
  /** Why the last could not be asked for. */
  problem: errorText.optional(),
});

const oneRepeat = z.strictObject({ repeat_id: id });

export const upcomingActions = {
  get_upcoming: {
    route: "GET /upcoming",
    description: "What waits to leave, by day, and what repeats.",
    authority: "look",
    input: nothing,
    output: z.object({
      days: z.array(upcomingDay.extend({ items: CATALOG.list_intents.output.shape.items, more_count: z.number() })),
      repeats: z.array(repeat),
    }),
  },
  create_repeat: {
    route: "POST /intents/:intent_id/repeat",
    description: "Has a payout or a run proposed afresh, a few days before `first_on` and each date after it.",
    authority: "approve",
    input: oneIntent.extend({ every: oneOf(CADENCES), first_on: day }),
    output: repeat,
  },
  dismiss_repeat_problem: {
    description: "Says that a person has seen why a repeat was refused.",
    authority: "act",
    input: oneRepeat,
    output: done,
  },
  stop_repeat: {
    route: "DELETE /repeats/:repeat_id",
    description: "Ends a repeat. What it has proposed already stays.",
    authority: "stop",
    input: oneRepeat,
    output: done,
  },
} satisfies Record<string, OperatorAction>;
