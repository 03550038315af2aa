import { ACCOUNTS, ORDER_REFERENCE, PHONE_REFERENCES } from "../cast.ts";
import { DAY } from "../time.ts";
import { checkKey } from "./authority.ts";
import { countWrites } from "./budgets.ts";
import {
  type Ask,
  type Facts,
  insist,
  type Intent,
  isHeld,
  isOpen,
  isGone,
  isOvertaken,
  isStranded,
  type Json,
  movesMoneyOut,
  toCents,
  total,
} from "./facts.ts";
import { noteFailedSends } from "./failures.ts";
import { checkLimits, fitsOnePayment, roomCents } from "./limits.ts";
import { checkRows, checkSuperseded, isKnownAsRepeat, linesOfReview, reviewBehind } from "./uploads.ts";

const WITHOUT_EFFECT = ["failed", "reversed", "cancelled", "expired", "revoked"];

const labelOf = ({ note = "" }: Json): string => /^Ask \d+/.exec(note)?.[0] ?? "";

/** Takes in a proposal's entry, and the entries of its lines, which come before it. */
export function admitProposal(facts: Facts, entry: Json, lineEntries: Json[], atMs: number) {
  const upload = facts.uploads.get(entry.idempotency_key);
  const ask = upload ?? facts.asks.get(labelOf(entry.preview));
  insist("approved", ask?.operation === entry.operation && ask, `nobody proposed ${entry.intent_id}`);
  const intent = newIntent(facts, entry, ask, atMs);
  const key = ask.input.idempotency_key;
  insist("once", !facts.byIdempotencyKey.has(key), `${key} made a second intent`, intent);
  insist("approved", !facts.policy.frozen, "it was proposed during a freeze", intent);
  checkKey(facts, entry.actor, "propose", intent);
  countWrites(facts, entry.actor, atMs, Math.max(1, lineEntries.length));

  const review = upload && reviewBehind(facts, entry);
  const unclaimed = new Set<Json>(review ? linesOfReview(review) : ask.input.lines);
  intent.lines = lineEntries.map((line) => {
    const input = claimLine(facts, unclaimed, line);
    return { ...newIntent(facts, line, { operation: line.operation, input }, atMs), run: intent };
  });
  const all = [intent, ...intent.lines];
  if (lineEntries.length > 0) {
    const payouts = intent.lines.filter(movesMoneyOut);
    insist("approved", intent.cents === total(payouts), "the preview's total is not that of the lines", intent);
    const isOver =
      intent.cents > roomCents(facts, atMs, isHeld) || !payouts.every((line) => fitsOnePayment(facts, line));
    insist("limits", !isOver || ask.input.ask_allowance, "the run is over the limits", intent);
    for (const each of all) each.isOverLimits = isOver;
  }
  insist("approved", unclaimed.size === 0, "a line that was asked for is not in it", intent);
  if (review) {
    checkRows(facts, intent, review);
    checkSuperseded(facts, intent, review);
  }
  for (const each of all) checkNoRepeat(facts, each, atMs);

  facts.byIdempotencyKey.set(key, intent);
  for (const each of all) facts.intents.set(each.id, each);
  for (const each of all)
    if (each.kind === "add_payee") (facts.payees.get(each.subjectId ?? "") as Json).addedBy = each;
  checkLimits(facts, intent, atMs);
}

const accountEnding = (masked: string) => ACCOUNTS.find((account) => account.endsWith(masked.slice(-4)));

const isShownAs = (given: string, shown: string) =>
  [...PHONE_REFERENCES, ORDER_REFERENCE].includes(given) ? shown.endsWith(`*${given.slice(-4)}`) : shown === given;

/** The line of the request that this entry stands for. Each pays once. */
function claimLine(facts: Facts, unclaimed: Set<Json>, { operation, preview, amount_zar, intent_id }: Json) {
  const { payee_id, account_number } = preview.payee;
  const account = facts.payees.get(payee_id)?.account ?? accountEnding(account_number);
  const line = [...unclaimed].find(
    (each) =>
      (each.payee_id === payee_id || each.account_number === account) &&
      (operation === "add_payee" || (each.amount_zar === amount_zar && isShownAs(each.reference, preview.reference))),
  );
  insist("approved", line, `${intent_id} is no line of the run that was asked for`);
  if (operation === "add_payee") return { ...line, amount_zar: undefined, replaces: preview.replaces?.payee_id };
  unclaimed.delete(line);
  return { ...line, payee_id };
}

function newIntent(facts: Facts, entry: Json, ask: Ask, atMs: number): Intent {
  const { input, operation } = ask;
  const intent: Intent = {
    id: entry.intent_id,
    kind: operation,
    state: "pending_approval",
    ask,
    proposer: entry.actor,
    cents: toCents(entry.amount_zar),
    subjectId: input.payee_id ?? input.payment_id ?? input.mandate_id ?? entry.preview.payee?.payee_id,
    lines: [],
    isOverLimits: false,
    approvers: new Set(),
    lapsesAtMs: atMs + 3 * DAY,
    repeats: [],
    isKnownRepeat: isKnownAsRepeat(ask, entry.preview),
    isPromised: false,
    awaitsPayee: false,
    announcedSends: 0,
    records: [],
    wasCarriedOut: false,
    wasShown: false,
    wasMisread: false,
    wasSettledByWord: false,
    isOnWord: false,
    isWrittenOff: false,
    seq: entry.seq,
  };
  const asked = input.amount_zar ?? input.instalment_zar ?? entry.amount_zar;
  insist(
    "approved",
    asked === entry.preview.amount_zar && asked === entry.amount_zar,
    "the preview shows another amount",
    intent,
  );
  const id = intent.subjectId ?? "";
  if (operation === "add_payee") {
    const payee = { id, name: input.name, account: input.account_number, replacesId: input.replaces };
    facts.payees.set(id, { ...payee, status: "proposed", addedBy: intent, isRefuted: false });
  }
  const account = facts.payees.get(id)?.account;
  if (account)
    insist(
      "approved",
      accountEnding(entry.preview.payee.account_number) === account,
      "the preview shows another account",
      intent,
    );
  intent.shownMatchIds = entry.preview.possible_duplicates?.map(({ intent_id }: Json) => intent_id);
  intent.sameAs = {
    create_payment: `${input.reference} ${asked}`,
    initiate_refund: `${id} ${asked}`,
    create_payout: `${account} ${asked}`,
    add_payee: `${account} ${input.name} ${entry.preview.payee?.bank}`,
    create_debicheck_mandate: input.reference,
    cancel_payment: id,
    cancel_mandate: id,
  }[operation];
  noteFailedSends(facts, intent, entry.preview, atMs);
  return intent;
}

/** A retry under a fresh key: it matches an intent that is open, or that took effect within a day. */
function checkNoRepeat(facts: Facts, intent: Intent, atMs: number) {
  // A run may add again a payee who has since been erased or replaced, and anybody one who can no longer be added.
  const isSpent = ({ kind, subjectId = "" }: Intent) => {
    const payee = facts.payees.get(subjectId);
    return kind === "add_payee" && ((intent.run && isGone(payee)) || isOvertaken(facts, payee));
  };
  // A run counts the day from the payment, which a lost reply puts before its execution. It must still warn.
  const isOnlyWarnedOf = (other: Intent) =>
    intent.run &&
    !isOpen(other) &&
    atMs >= (other.sentAtMs ?? Infinity) + DAY &&
    intent.shownMatchIds?.includes(other.id);
  const [earlier] = facts.where(
    (other) =>
      other.kind === intent.kind &&
      intent.sameAs !== undefined &&
      other.sameAs === intent.sameAs &&
      !isStranded(facts, other) &&
      !isSpent(other) &&
      !isOnlyWarnedOf(other) &&
      (isOpen(other) || (atMs < (other.executedAtMs ?? 0) + DAY && !WITHOUT_EFFECT.includes(other.railStatus ?? ""))),
  );
  if (!earlier) return;
  const { not_duplicate_of, isVouchedFor } = intent.ask.input;
  insist("once", not_duplicate_of ?? isVouchedFor, `it repeats ${earlier.id}`, intent);
  facts.count(isVouchedFor ? "repeat let through by an answer" : "declared repeat let through");
}
