import { type Lasting, lasting, RECALLER } from "../../../lifecycle/recall.ts";
import { loadIntent } from "../../../lifecycle/store.ts";
import { disablePayee, erasePayee } from "./changes.ts";

/** The new account is forgotten, but the old one must not be paid in its place. */
const replacedPayees: Lasting<string> = {
  on: "intent_executing",
  factsOf: (context, { operation, intent_id = "" }) =>
    [operation === "add_payee" ? loadIntent(context, intent_id).preview.replaces?.payee_id : undefined].flatMap(
      (payeeId) => payeeId ?? [],
    ),
  recall: (context, payee_id) => void disablePayee(context, RECALLER, { payee_id }),
};

export const lastingPayeeChanges = {
  disabledPayees: lasting(
    "payee_disabled",
    (context, { payee_id = "" }) => void disablePayee(context, RECALLER, { payee_id }),
  ),
  erasedPayees: lasting(
    "payee_erased",
    (context, { payee_id = "" }) => void erasePayee(context, RECALLER, { payee_id }),
  ),
  replacedPayees,
};
