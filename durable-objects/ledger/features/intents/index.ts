import { approveIntent, approveIntents, grantAllowance } from "../../lifecycle/approval.ts";
import { cancelIntent, rejectIntent } from "../../lifecycle/decide.ts";
import { executeIntent } from "../../lifecycle/execute.ts";
import { previewProposal } from "../../lifecycle/propose.ts";
import { recheckUnknown } from "../../lifecycle/recover.ts";
import { settleIntent, settleIntents } from "../../lifecycle/settle.ts";
import { awaitIntent, getIntent } from "../../lifecycle/view.ts";
import type { Feature } from "../feature.ts";
import { checkIntent, proposeByHand } from "./by-hand.ts";
import { intentClaims } from "./claims.ts";
import { listIntents } from "./list.ts";
import { getIntents, listIntentsAbout } from "./several.ts";

export { findIntents, outlineIntent, queriesFor } from "./list.ts";

/** What can be done with an intent of any kind. */
export const intentsFeature = {
  agentHandlers: {
    get_intent: awaitIntent,
    list_intents: listIntents,
    preview: previewProposal,
    cancel_intent: cancelIntent,
    execute_intent: executeIntent,
  },
  operatorHandlers: {
    list_intents: listIntents,
    get_intent: getIntent,
    get_intents: getIntents,
    list_intents_about: listIntentsAbout,
    propose_intent: proposeByHand,
    check_intent: checkIntent,
    approve_intent: approveIntent,
    approve_intents: approveIntents,
    grant_allowance: grantAllowance,
    reject_intent: rejectIntent,
    execute_intent: executeIntent,
    settle_intent: settleIntent,
    settle_intents: settleIntents,
    recheck_intents: recheckUnknown,
  },
  claims: intentClaims,
} satisfies Feature;
