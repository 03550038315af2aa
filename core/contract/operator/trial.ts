import * as z from "zod";
import { trialProgress } from "../../deployment/trial.ts";
import { id, oneOf } from "../../vocabulary/inputs.ts";
import { RAIL_NAMES } from "../../vocabulary/rails.ts";
import type { OperatorAction } from "./action.ts";

export const trialActions = {
  start_trial: {
    route: "POST /trials",
    description:
      "Starts a [trial](rails.md#trying-a-rail) of a rail's test credentials. With `with_payer` it gives a link to pay, and goes on.",
    authority: "act",
    only: "sandbox",
    input: z.strictObject({ rail: oneOf(RAIL_NAMES), with_payer: z.boolean().default(false) }),
    output: trialProgress,
  },
  continue_trial: {
    route: "POST /trials/:trial_id",
    description: "Takes a trial's next step, or with `stop` ends it. Its last answer has the `report`.",
    authority: "act",
    only: "sandbox",
    input: z.strictObject({ trial_id: id, stop: z.boolean().default(false) }),
    output: trialProgress,
  },
} satisfies Record<string, OperatorAction>;
