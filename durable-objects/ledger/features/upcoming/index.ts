import { HOUR_MS, MINUTE_MS } from "../../../../core/values/calendar.ts";
import { lasting, RECALLER } from "../../lifecycle/recall.ts";
import type { Feature } from "../feature.ts";
import { getBalance, getUpcoming } from "./days.ts";
import {
  bookForesight,
  FORESEE,
  foresee,
  FORESEE_ACCOUNT,
  foreseeAccount,
  FORESEE_FREEZE,
  foreseeFreeze,
  FORESEE_PAYEE,
  foreseePayee,
} from "./foresee.ts";
import { proposeRepeat } from "./propose-repeat.ts";
import { claimsOfRepeat, createRepeat, dismissRepeatProblem, PROPOSE_REPEAT, stopRepeat } from "./repeats.ts";

export { isTurnOfRepeat } from "./propose-repeat.ts";
export { refusedRepeatCount } from "./repeats.ts";

/** What leaves on a later day, and what repeats. */
export const upcomingFeature = {
  agentHandlers: { get_balance: getBalance },
  operatorHandlers: {
    get_balance: getBalance,
    get_upcoming: getUpcoming,
    create_repeat: createRepeat,
    dismiss_repeat_problem: dismissRepeatProblem,
    stop_repeat: stopRepeat,
  },
  claims: { create_repeat: claimsOfRepeat },
  tasks: {
    [FORESEE]: { run: foresee, backoffMs: [HOUR_MS] },
    [FORESEE_PAYEE]: { run: foreseePayee, backoffMs: [HOUR_MS] },
    [FORESEE_ACCOUNT]: { run: foreseeAccount, backoffMs: [HOUR_MS] },
    [FORESEE_FREEZE]: { run: foreseeFreeze, backoffMs: [HOUR_MS] },
    [PROPOSE_REPEAT]: { run: proposeRepeat, backoffMs: [MINUTE_MS, HOUR_MS] },
  },
  chainReaders: { bookForesight },
  lasting: {
    stoppedRepeats: lasting(
      "repeat_stopped",
      (context, { repeat_id = "" }) => void stopRepeat(context, RECALLER, { repeat_id }),
    ),
  },
} satisfies Feature;
