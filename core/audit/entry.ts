import * as z from "zod";
import { policy } from "../policy/policy.ts";
import { claimedAmount, claimedId, errorText, freeText, plain } from "../privacy/fields.ts";
import { canonicalJson } from "../values/canonical-json.ts";
import { sha256Hex } from "../values/credentials.ts";
import { executionResult, preview } from "../vocabulary/intent.ts";
import { refusalDetails } from "../vocabulary/refusal.ts";
import { assertion, statement } from "./statement.ts";

export const FIRST_PREV = "0".repeat(64);

/** Stands for the invitation of someone who enrolled with the set-up secret. */
export const SETUP_INVITATION = "setup_secret";

export const AUDIT_TYPES = [
  "ledger_created",
  "secret_rotated",
  "ledger_restored",
  "recovery_key_created",
  "backup_made",
  "key_created",
  "key_revoked",
  "operator_invited",
  "invitation_revoked",
  "passkey_added",
  "passkey_removed",
  "operator_removed",
  "operator_signed_in",
  "owner_recovered",
  "change_signed",
  "policy_changed",
  "notifications_changed",
  "device_changed",
  "webhook_changed",
  "events_resent",
  "sandbox_changed",
  "intent_proposed",
  "intent_part_approved",
  "intent_approved",
  "intent_scheduled",
  "intent_held",
  "approval_withdrawn",
  "intent_rejected",
  "intent_cancelled",
  "intent_expired",
  "intent_executing",
  "intent_unknown",
  "intent_resent",
  "intent_recalled",
  "intent_executed",
  "intent_failed",
  "outcome_overruled",
  "notice_dismissed",
  "spare_link_cancelled",
  "webhook_received",
  "payment_updated",
  "refund_updated",
  "refund_doubled",
  "invoice_voided",
  "invoice_paid",
  "invoice_payment_undone",
  "overpayment_given_back",
  "customer_erased",
  "business_changed",
  "statement_imported",
  "bank_line_marked",
  "payout_at_risk",
  "file_due",
  "file_downloaded",
  "file_unstopped",
  "file_layout_changed",
  "debit_missing",
  "debit_doubled",
  "debit_differs",
  "second_debit_returned",
  "repeat_created",
  "repeat_stopped",
  "repeat_refused",
  "payee_verified",
  "payee_disabled",
  "payee_enabled",
  "payee_marked",
  "payee_erased",
  "retirement_lifted",
  "payout_updated",
  "payout_cancelling",
  "mandate_updated",
  "mandate_labelled",
  "amendment_updated",
  "collection_updated",
  "collection_due",
  "collection_overdue",
  "results_imported",
  "accounts_looked_up",
  "account_guesses_ended",
  "refusal",
  "refusals_summarised",
] as const;
export type AuditType = (typeof AUDIT_TYPES)[number];

/** The arguments of a refused call whose values are worth keeping. */
const recordedRequest = z
  .object({
    idempotency_key: freeText,
    amount_zar: claimedAmount,
    reference: freeText,
    reason: plain,
    note: freeText,
    payment_id: claimedId,
    payee_id: claimedId,
    mandate_id: claimedId,
    invoice_id: claimedId,
    intent_id: claimedId,
    key_id: claimedId,
    not_duplicate_of: claimedId,
    operation: plain,
  })
  .partial();

const details = z
  .object({
    ...refusalDetails.omit({ approval_url: true, problems: true }).shape,
    operation: plain,
    code: plain,
    request: recordedRequest,
    argument_names: z.array(errorText),
    count: z.number(),
    idempotency_key: freeText,
    amount_zar: plain,
    preview,
    preview_digest: plain,
    /** The rules that a proposal was checked against, and what was left before it. */
    rules: z.object({
      per_payment_zar: plain.optional(),
      daily_remaining_zar: plain.optional(),
      monthly_remaining_zar: plain.optional(),
      approvals_needed: z.number(),
    }),
    statement,
    assertion,
    signed_seq: z.number(),
    operator_id: plain,
    role: plain,
    invitation_id: plain,
    passkey_id: plain,
    passkey_key: plain,
    origin: plain,
    oauth_host: freeText,
    // A pay link is left out: whoever reads the chain should not be handed one.
    result: executionResult.omit({ url: true }),
    detail: errorText,
    payment_id: plain,
    refund_id: plain,
    payee_id: plain,
    payout_id: plain,
    mandate_id: plain,
    amendment_id: plain,
    collection_id: plain,
    batch_id: plain,
    invoice_id: plain,
    /** The request that billed the invoice under whose approval this goes. */
    billed_by: plain,
    customer_id: plain,
    account_id: plain,
    line_id: plain,
    repeat_id: plain,
    file_id: plain,
    /** SHA-256, in hex. */
    file_digest: plain,
    verification: plain,
    recurring: z.boolean(),
    allowance_zar: plain,
    rail_status: plain,
    money_received: plain,
    event_id: claimedId,
    key_id: plain,
    name: freeText,
    access: plain,
    toolsets: z.array(plain),
    policy,
    environment: plain,
    public_key: plain,
  })
  .partial();

export const auditEvent = z.object({ type: z.enum(AUDIT_TYPES), actor: plain, ...details.shape });
export type AuditEvent = z.infer<typeof auditEvent>;

export const auditEntry = z.object({
  seq: z.number(),
  at: plain,
  ...auditEvent.shape,
  format: z.number().optional(),
  prev: plain,
  hash: plain,
});
export type AuditEntry = z.infer<typeof auditEntry>;

export function hashEntry(entryWithoutHash: object): string {
  return sha256Hex(canonicalJson(entryWithoutHash));
}
