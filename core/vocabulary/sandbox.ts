import * as z from "zod";
import { freeText, personalNumber, plain } from "../privacy/fields.ts";
import { amount, integer, oneOf, reference, text } from "./inputs.ts";
import { payer } from "./intent.ts";
import { mandateChanges, mandateTerms } from "./mandate.ts";

// What an operator can ask of the sandbox rail.

/** The sandbox rail's own address. It resolves nowhere: requests to it stay inside the Worker. */
export const SANDBOX_RAIL_ORIGIN = "https://sandbox-rail.invalid";
export const PAY_PAGE_PATH = "/sandbox/pay";
export const MANDATE_PAGE_PATH = "/sandbox/mandate";

export const FAULTS = {
  lose_request: "The write never arrives, and nothing answers.",
  lose_reply: "The write is done, and nothing answers.",
  repeat_request: "The write arrives twice, and only the second answer comes back.",
  partial_error: "The write is done, but answered with errors.",
  server_error: "The write is not done, and the answer is HTTP 500.",
  refuse: "The write is refused as bad input.",
  slow_reply: "The write is done, and answered two seconds later.",
  fail_read: "A read is answered with HTTP 503. Randgate tries each read three times.",
  reject_token: "A request's access token is treated as expired.",
  drop_webhook: "A webhook is never sent.",
  duplicate_webhook: "A webhook is sent twice.",
  forge_webhook: "A webhook is sent with a wrong signature.",
  lose_money: "A payment completes, but its money never arrives.",
  pause_refund: "A refund is accepted, then waits an hour for funds.",
  fail_refund: "A refund is accepted, then fails at the bank.",
  reverse_refund: "A refund completes, then fails a day later.",
  pause_payout: "A payout is accepted, then paused for an hour.",
  fail_payout: "A payout is accepted, then fails at the bank.",
  reverse_payout: "A payout completes, then is reversed a day later.",
  fail_collection: "A debit order fails for lack of funds.",
  close_account: "A debit order fails, because its account is closed.",
  unpay_collection: "A debit order is collected, and unpaid in the next OUTPUT.",
  dispute_collection: "A debit order is collected, and disputed in the next OUTPUT.",
  refute_account: "The bank says that an account is not its supposed holder's.",
  slow_verification: "The bank has no answer yet about an account.",
};
export type Fault = keyof typeof FAULTS;
const FAULT_NAMES = Object.keys(FAULTS) as Fault[];

export const faultRequest = z.strictObject({ fault: oneOf(FAULT_NAMES), times: integer(0, 1000).default(1) });

export const switches = z.strictObject({
  replays_idempotency_key: z.boolean().describe("A repeated `Idempotency-Key` header gets the first answer again."),
  replays_errors: z.boolean().describe("A repeated `Idempotency-Key` header also gets an HTTP 500 again."),
  unique_external_reference: z.boolean().describe("A second payment with one `externalReference` is refused."),
  filters_within_page: z.boolean().describe("A filter searches only the page fetched, not all records."),
  lookup_lag_seconds: integer(0, 86_400).describe("How long a new record stays out of lists and lookups."),
  nonce_lifetime_seconds: integer(0, 31_536_000).describe("How long a used nonce is refused; 0 is for ever."),
  refusal_uses_nonce: z.boolean().describe("A refused refund uses up its nonce."),
  names_duplicate_nonce: z.boolean().describe("A repeated nonce is `NONCE_DUPLICATE`, not `BAD_USER_INPUT`."),
  counts_pending_refunds: z.boolean().describe("Unfinished refunds count against the refundable amount."),
  refunds_need_refund_scope: z.boolean().describe("Reading a payment's refunds needs the `client_refund` scope."),
  refuses_late_cancel: z.boolean().describe("Cancelling a finished payment is an error, not a silent nothing."),
  unknown_id_is_error: z.boolean().describe("An unknown id gives an error, not null."),
  expired_token_is_http_401: z.boolean().describe("An expired token gets HTTP 401, not an error inside HTTP 200."),
});
export type Switches = z.infer<typeof switches>;

export const DEFAULT_SWITCHES: Switches = {
  replays_idempotency_key: false,
  replays_errors: false,
  unique_external_reference: false,
  filters_within_page: false,
  lookup_lag_seconds: 0,
  nonce_lifetime_seconds: 0,
  refusal_uses_nonce: false,
  names_duplicate_nonce: true,
  counts_pending_refunds: false,
  refunds_need_refund_scope: false,
  refuses_late_cancel: false,
  unknown_id_is_error: false,
  expired_token_is_http_401: false,
};

export const SYNTHETIC_PAYER = { name: "Thandi Mokoena", account_number: "62001234567" };

export const sandboxPayer = z.strictObject({
  name: text(100).default(SYNTHETIC_PAYER.name),
  account_number: text(30)
    .transform((written) => written.replaceAll(/[ -]/g, ""))
    .refine((digits) => /^\d{7,16}$/.test(digits), "must be 7 to 16 digits")
    .default(SYNTHETIC_PAYER.account_number),
  by_card: z.boolean().optional(),
});
export type SandboxPayer = z.infer<typeof sandboxPayer>;

export const seededPayment = z.strictObject({
  amount_zar: amount,
  reference,
  paid: z.boolean().default(true),
  payer: sandboxPayer.default(SYNTHETIC_PAYER),
  created_at: z.iso.datetime({ offset: true, error: "must be an ISO 8601 time" }).optional(),
});
export type SeededPayment = z.infer<typeof seededPayment>;

export const sandboxPayment = z.object({
  payment_id: plain,
  amount_zar: plain,
  state: plain,
  confirmation: plain.nullable(),
  reference: freeText,
  payer_reference: freeText,
  payer: payer.optional(),
  created_at: plain,
});
export type SandboxPayment = z.infer<typeof sandboxPayment>;

export const sandboxRefund = z.object({
  refund_id: plain,
  payment_id: plain,
  amount_zar: plain,
  state: plain,
  reference: freeText,
  created_at: plain,
});
export type SandboxRefund = z.infer<typeof sandboxRefund>;

export const sandboxPayout = z.object({
  payout_id: plain,
  amount_zar: plain,
  state: plain,
  reference: freeText,
  name: freeText,
  bank: plain,
  account_number: personalNumber,
  created_at: plain,
});
export type SandboxPayout = z.infer<typeof sandboxPayout>;

/** `amount_zar` is the instalment. */
export const sandboxMandate = z.object({
  mandate_id: plain,
  amount_zar: plain,
  state: plain,
  reference: freeText,
  created_at: plain,
  /** Absent for one that an earlier release made. */
  terms: mandateTerms.omit({ customer: true }).optional(),
  /** While the customer has not answered an amendment. */
  asked_changes: mandateChanges.optional(),
});
export type SandboxMandate = z.infer<typeof sandboxMandate>;

const sandboxCollection = z.object({
  collection_id: plain,
  mandate_id: plain,
  amount_zar: plain,
  state: plain,
  reference: freeText,
  collection_date: plain,
  created_at: plain,
});
export type SandboxCollection = z.infer<typeof sandboxCollection>;

/** The two files with which Stitch answers a collection file. */
export const sandboxAnswers = z.object({ reply: plain, output: plain });
export type SandboxAnswers = z.infer<typeof sandboxAnswers>;

/** What a customer can do about a mandate, or its amendment, at their bank. */
export const MANDATE_ANSWERS = ["authorise", "decline", "stop"] as const;
export type MandateAnswer = (typeof MANDATE_ANSWERS)[number];

export const sandboxState = z.object({
  payments: z.array(sandboxPayment),
  refunds: z.array(sandboxRefund),
  payouts: z.array(sandboxPayout),
  mandates: z.array(sandboxMandate),
  collections: z.array(sandboxCollection),
  float_zar: plain,
  faults: z.array(z.object({ fault: plain, times: z.number() })),
  switches,
});
export type SandboxState = z.infer<typeof sandboxState>;
