import type * as z from "zod";
import { backupActions } from "./backups.ts";
import { bankActions } from "./bank.ts";
import { bookActions } from "./books.ts";
import { eventActions } from "./events.ts";
import { importActions } from "./imports.ts";
import { intentActions } from "./intents.ts";
import { invoiceActions } from "./invoices.ts";
import { keyActions } from "./keys.ts";
import { mandateActions } from "./mandates.ts";
import { oversightActions } from "./oversight.ts";
import { paymentFileActions } from "./payment-files.ts";
import { paymentActions } from "./payments.ts";
import { payoutActions } from "./payouts.ts";
import { peopleActions } from "./people.ts";
import { sandboxActions } from "./sandbox.ts";
import { trialActions } from "./trial.ts";
import { upcomingActions } from "./upcoming.ts";

/** Everything that an operator can ask for. */
export const OPERATOR_ACTIONS = {
  ...keyActions,
  ...intentActions,
  ...paymentActions,
  ...invoiceActions,
  ...bankActions,
  ...payoutActions,
  ...paymentFileActions,
  ...mandateActions,
  ...upcomingActions,
  ...bookActions,
  ...importActions,
  ...oversightActions,
  ...eventActions,
  ...backupActions,
  ...peopleActions,
  ...sandboxActions,
  ...trialActions,
};

export type ActionName = keyof typeof OPERATOR_ACTIONS;
export type ActionInput<Name extends ActionName> = z.output<(typeof OPERATOR_ACTIONS)[Name]["input"]>;
export type ActionOutput<Name extends ActionName> = z.output<(typeof OPERATOR_ACTIONS)[Name]["output"]>;
