import { MARKET_REASONS } from "./market-reasons.ts";
import { notAvailable, type Reason, refused } from "./reason.ts";

/** In the order in which a proposal is checked. Codes are public: add to them, never rename one. */
export const REASONS = {
  NOT_SET_UP: notAvailable(
    503,
    "The deployment secret or the operator token is missing or too weak, so nothing is served.",
    "Ask the owner to run `npm start`, or to set RANDGATE_SECRET and RANDGATE_OPERATOR_TOKEN.",
  ),
  SECRET_MISMATCH: notAvailable(
    503,
    "The deployment secret does not open the stored keys. Only freeze and revoke work.",
    "Ask the owner to restore RANDGATE_SECRET.",
  ),
  RESTORING: notAvailable(
    503,
    "A backup is being restored here, so nothing is served.",
    "Ask the owner to run `randgate restore` to its end.",
  ),
  WITNESS_UNAVAILABLE: notAvailable(
    503,
    "Randgate could not reach its witness, which would show a restore to an earlier time. Nothing was sent.",
    "Wait a minute, then send the same call again.",
  ),
  QUOTA_SPENT: notAvailable(
    503,
    "The day's share of Cloudflare's quota for this is used up, until midnight UTC, which is 02:00 in South Africa.",
    "Tell the user, and send exactly the same call again at retry_at. With the same idempotency_key or intent_id nothing happens twice.",
  ),
  NOT_PERMITTED: refused(
    403,
    "This credential's access level or toolsets do not allow the call.",
    "Do not retry. Call whoami to see what this key may do, and tell the user.",
  ),
  RATE_LIMITED: refused(
    429,
    "The key has used up its calls for the minute, or its writes or wrong account numbers for the day.",
    "Wait until retry_at, then send the same call again.",
  ),
  IDEMPOTENCY_KEY_REQUIRED: refused(
    400,
    "A proposal came without an idempotency key.",
    "Add an idempotency_key that is unique to this action, and send the same one on every retry.",
  ),
  INVALID_ARGUMENT: refused(
    400,
    "An argument is missing, unknown or malformed. `field` names it.",
    "Correct the named argument and call again. Nothing was changed.",
  ),
  IDEMPOTENCY_KEY_REUSED: refused(
    409,
    "The idempotency key already belongs to a different request.",
    "For a retry, send the original arguments. Use a new key only for an action that really is new.",
  ),
  FROZEN: refused(
    409,
    "Randgate is frozen, so nothing is proposed or sent.",
    "Stop and tell the user. Only an operator can lift a freeze.",
  ),
  RAIL_NOT_CONFIGURED: notAvailable(
    503,
    "The environment has no usable rail credentials.",
    "Ask the owner to set up what the message names, or to correct its settings.",
  ),
  RAIL_UNSUPPORTED: refused(
    409,
    "This rail cannot do what was asked.",
    "Do not retry. whoami shows what each rail can do; tell the user.",
  ),
  FILE_NEEDED: refused(
    409,
    "This leaves in a file that only a person can download.",
    "Tell the user to get the file at approval_url, and take it to their bank, or for collections to Stitch. Only a statement or a result shows what was paid.",
  ),
  RAIL_CHANGED: refused(
    409,
    "The rail's account or settings changed after the intent was proposed.",
    "Cancel this intent and propose it again, so that a person sees where it now goes.",
  ),
  RAIL_UNAVAILABLE: notAvailable(
    503,
    "The rail did not give a usable answer to a read. Nothing was sent.",
    "Wait a minute, then send the same call again.",
  ),
  NOT_FOUND: refused(
    404,
    "The id names nothing in this environment.",
    "Look the id up with the list tool for its kind. Do not guess ids.",
  ),
  PAYEE_NOT_ACTIVE: refused(
    409,
    "The payee has been disabled, replaced or erased.",
    "Tell the user. Do not add the account again; list_payees shows who can be paid.",
  ),
  PAYEE_COOLING_OFF: refused(
    409,
    "The payee is too new to be paid.",
    "Tell the user, and try again at retry_at. Urgency is a mark of fraud, and no reason to look for another way.",
  ),
  DUPLICATE_SUSPECTED: refused(
    409,
    "The proposal matches an intent that is unsettled or was executed lately.",
    "Call get_intent with the intent_id given here and carry on with that intent. Only if the user wants a second one, propose again with not_duplicate_of set to that id.",
  ),
  PAYMENT_NOT_REFUNDABLE: refused(
    409,
    "The payment was not paid, or its money never arrived.",
    "Call check_payment_status. An unpaid link is withdrawn with cancel_payment.",
  ),
  PAYMENT_NOT_CANCELLABLE: refused(
    409,
    "The payment is no longer an unpaid link.",
    "Call check_payment_status. A paid payment is returned with initiate_refund.",
  ),
  REFUND_EXCEEDS_PAYMENT: refused(
    409,
    "The refund is more than is left of the payment after other refunds, open ones included.",
    "Tell the user that at most remaining_zar can be refunded.",
  ),
  PAYMENT_CHANGED: refused(
    409,
    "A refund was made outside Randgate after this one was proposed, so this one may no longer be wanted.",
    "Tell the user. If they still want it, cancel this intent and propose it again.",
  ),
  MANDATE_ENDED: refused(
    409,
    "The mandate has already ended, or is ending.",
    "Call list_mandates with its mandate_id, and tell the user.",
  ),
  LIMIT_PER_PAYMENT: refused(
    409,
    "The amount is above the limit for one payment.",
    "Tell the user. Do not split the amount: only an operator can change the limit.",
  ),
  LIMIT_DAILY: refused(
    409,
    "The amount does not fit in what is left of the SAST day's limit on money out.",
    "Tell the user. Try again at retry_at if it is given; only an operator can change the limit.",
  ),
  LIMIT_MONTHLY: refused(
    409,
    "The amount does not fit in what is left of the SAST month's limit on money out, or on collections.",
    "Tell the user. Try again at retry_at if it is given; only an operator can change the limit.",
  ),
  TOO_MANY_OPEN_INTENTS: refused(
    429,
    "The key has as many open intents as the policy allows.",
    "Call list_intents, then execute or cancel some before proposing more.",
  ),
  APPROVAL_REQUIRED: refused(
    409,
    "Nobody has approved the intent yet.",
    "Give approval_url to the user, wait with get_intent, and execute once the state is approved.",
  ),
  INTENT_CLOSED: refused(
    409,
    "The intent was rejected, cancelled or left to expire.",
    "Tell the user. Propose it again, under a new idempotency_key, only if they ask.",
  ),
  WRONG_STATE: refused(
    409,
    "The record has moved past the point where this action applies.",
    "Read its present state and act on that.",
  ),
  ...MARKET_REASONS,
  INTERNAL_ERROR: notAvailable(
    500,
    "Randgate failed while handling the call, which may or may not have taken effect.",
    "Send exactly the same call again. With the same idempotency_key or intent_id nothing happens twice.",
  ),
} satisfies Record<string, Reason>;

export type ReasonCode = keyof typeof REASONS;
export const REASON_CODES = Object.keys(REASONS) as ReasonCode[];
