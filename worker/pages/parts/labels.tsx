import type { FC } from "hono/jsx";
import { MOST_COUNTED } from "../../../core/contract/operator/intents.ts";
import { displayDay, sastTime } from "../../../core/values/calendar.ts";
import { displayAmount, toCents } from "../../../core/values/money.ts";
import { type IntentKindName, KIND_LABELS, labelOfRequest } from "../../../core/vocabulary/intent.ts";
import { type MoneyOutcome, OUTCOME_LABELS } from "../../../core/vocabulary/outcome.ts";
import type { RefundReason } from "../../../core/vocabulary/payment.ts";

/** Green is only for what is over, and went well. */
const TONES: Partial<Record<MoneyOutcome, "good" | "warn" | "bad">> = {
  paid: "good",
  done: "good",
  authorised: "good",
  awaiting_approval: "warn",
  approved: "warn",
  paused: "warn",
  part_paid: "warn",
  stuck: "bad",
  unknown: "bad",
  not_received: "bad",
  failed: "bad",
  returned: "bad",
};

export function toneOf(outcome: MoneyOutcome): string {
  return TONES[outcome] ?? "";
}

export const Badge: FC<{ of: MoneyOutcome }> = ({ of }) => (
  <span class={`badge ${toneOf(of)}`}>{OUTCOME_LABELS[of]}</span>
);

export const REFUND_REASON_LABELS: Record<RefundReason, string> = {
  requested_by_user: "The customer asked",
  duplicate: "It was paid twice",
  cancelled_payment: "The order was cancelled",
  fraudulent: "It was fraud",
};

/** A new payee has no amount. */
export const Headline: FC<{ operation: IntentKindName; amount_zar: string; replaces?: unknown }> = ({
  operation,
  amount_zar,
  replaces,
}) =>
  toCents(amount_zar) === 0 ? (
    <strong>{labelOfRequest(operation, { replaces })}</strong>
  ) : (
    <>
      <strong>{displayAmount(amount_zar)}</strong> {KIND_LABELS[operation]}
    </>
  );

/** For a count that stops early: past `MOST_COUNTED`, or where there `mayBeMore`. */
export function atLeast(count: number, mayBeMore = false): string {
  return count > MOST_COUNTED ? `${MOST_COUNTED}+` : `${count}${mayBeMore ? "+" : ""}`;
}

export function timeOf(iso: string): string {
  return sastTime(Date.parse(iso));
}

/** A statement gives only the day. */
export function whenPaid(iso: string, rail: string | undefined): string {
  return rail === "bank" ? displayDay(Date.parse(iso)) : timeOf(iso);
}

/** `requested_by_user` as `Requested by user`. */
export function inWords(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

const OWNERS_WORDS: Record<string, string> = { rail: "payment provider", intent: "request", float: "payout balance" };

/** One of the Ledger's sentences, which agents read too, without the words that an owner has never heard. */
export function plainly(sentence: string): string {
  return sentence
    .replaceAll(/\bR\d{1,3}(?: \d{3})+/g, (amount) => amount.replaceAll(" ", "\u00a0"))
    .replaceAll(/(?<=\b[Aa])n operator\b/g, " person")
    .replaceAll(/(?<=\b(?:[Tt]he|[Tt]his|such) )(?:rail|intent|float)(?=s?\b)/g, (word) => OWNERS_WORDS[word] ?? word);
}

/** A bank's or a provider's reason, which may be or hold a code such as `inactive_account`. */
export function plainReason(reason: string): string {
  const spelled = reason.replaceAll(/\b[a-z]+(?:_[a-z]{1,19})+\b/gi, (code) => code.toLowerCase().replaceAll("_", " "));
  return plainly(spelled.charAt(0).toUpperCase() + spelled.slice(1));
}
