import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { HOUR_MS, MINUTE_MS } from "../../../../core/values/calendar.ts";
import type { Caller } from "../../kernel/services.ts";
import { dayOf } from "../../lifecycle/days.ts";
import { lasting, RECALLER } from "../../lifecycle/recall.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import type { Feature } from "../feature.ts";
import { outlineIntent } from "../intents/index.ts";
import { upcomingDays, waitingToLeave } from "../payouts/index.ts";
import { bookForesight, FORESEE, foresee, FORESEE_PAYEE, foreseePayee } from "./foresee.ts";
import {
  claimsOfRepeat,
  createRepeat,
  dismissRepeatProblem,
  listRepeats,
  PROPOSE_REPEAT,
  proposeRepeat,
  stopRepeat,
} from "./repeats.ts";

export { isTurnOfRepeat, refusedRepeatCount } from "./repeats.ts";

const MOST_SHOWN_OF_A_DAY = 25;

/** A run stands for its lines. */
function getUpcoming(context: Lifecycle, caller: Caller): ActionOutput<"get_upcoming"> {
  const leaving = Map.groupBy(waitingToLeave(context), (intent) => `${dayOf(context, intent)} ${intent.rail}`);
  return {
    days: upcomingDays(context).map((day) => {
      const ids = new Set(leaving.get(`${day.date} ${day.rail}`)?.map(({ id, batchId }) => batchId ?? id));
      const items = [...ids]
        .slice(0, MOST_SHOWN_OF_A_DAY)
        .map((id) => outlineIntent(context, caller, loadIntent(context, id)));
      return { ...day, items };
    }),
    repeats: listRepeats(context),
  };
}

/** What leaves on a later day, and what repeats. */
export const upcomingFeature = {
  operatorHandlers: {
    get_upcoming: getUpcoming,
    create_repeat: createRepeat,
    dismiss_repeat_problem: dismissRepeatProblem,
    stop_repeat: stopRepeat,
  },
  claims: { create_repeat: claimsOfRepeat },
  tasks: {
    [FORESEE]: { run: foresee, backoffMs: [HOUR_MS] },
    [FORESEE_PAYEE]: { run: foreseePayee, backoffMs: [HOUR_MS] },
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
