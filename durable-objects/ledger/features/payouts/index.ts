import { MINUTE_MS, SECOND_MS } from "../../../../core/values/calendar.ts";
import type { Feature } from "../feature.ts";
import { addPayee } from "./add-payee.ts";
import { cancelPayout } from "./cancel.ts";
import { createPayoutBatch } from "./create-payout-batch.ts";
import { createPayout } from "./create-payout.ts";
import {
  disablePayee,
  enablePayee,
  enablePayees,
  erasePayee,
  keepPayeesDisabled,
  liftRetirement,
  markRecurring,
} from "./payees/changes.ts";
import { payeeClaims } from "./payees/claims.ts";
import { lastingPayeeChanges } from "./payees/lasting.ts";
import { proposePayee, VERIFY, verifyPayee } from "./payees/verification.ts";
import { getPayee, listPayees, revealAccounts } from "./payees/view.ts";
import { readPayout } from "./read.ts";
import { getLines } from "./runs/lines-page.ts";
import { redirectPayouts } from "./runs/redirect.ts";

export { alsoSends } from "./payees/claims.ts";
export { accountsOfPayee, disabledByAgents, findPayee, outlinePayee } from "./payees/store.ts";
export { payableNow, type PayoutTerms, refuseIfPayeeIsOff } from "./create-payout.ts";
export { readBalance, shortByCents, waitingToLeave } from "./float.ts";
export { payoutList } from "./read.ts";
export { viewRemittance } from "./remittance.ts";
export { runImporter } from "./runs/importer.ts";

export const payoutsFeature = {
  kinds: { add_payee: addPayee, create_payout: createPayout, create_payout_batch: createPayoutBatch },
  agentHandlers: {
    list_payees: (context, _, input) => listPayees(context, input),
    add_payee: proposePayee,
    disable_payee: disablePayee,
  },
  operatorHandlers: {
    list_payees: (context, _, input) => listPayees(context, input),
    get_payee: (context, _, input) => getPayee(context, input),
    disable_payee: disablePayee,
    enable_payee: enablePayee,
    enable_payees: enablePayees,
    keep_payees_disabled: keepPayeesDisabled,
    mark_recurring: markRecurring,
    erase_payee: erasePayee,
    lift_retirement: liftRetirement,
    reveal_accounts: (context, _, input) => revealAccounts(context, input),
    get_lines: getLines,
    redirect_payouts: redirectPayouts,
    cancel_payout: cancelPayout,
  },
  claims: payeeClaims,
  lasting: lastingPayeeChanges,
  tasks: {
    [VERIFY]: {
      run: verifyPayee,
      backoffMs: [10 * SECOND_MS, 30 * SECOND_MS, MINUTE_MS, 5 * MINUTE_MS, 20 * MINUTE_MS],
    },
  },
  recordTypes: { payout: { readAs: "payout", read: readPayout } },
} satisfies Feature;
