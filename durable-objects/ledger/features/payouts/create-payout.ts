import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { payDayFor, whyNotAPayDay } from "../../../../core/payouts/pay-day.ts";
import { MOST_NAMESAKES } from "../../../../core/payouts/rules/identify.ts";
import { SAME_AMOUNT_WITHIN_MS, SAME_INVOICE_WITHIN_MS } from "../../../../core/payouts/rules/repeats.ts";
import { displayDate, sastDay } from "../../../../core/values/calendar.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { displayRands, toCents } from "../../../../core/values/money.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailPayout } from "../../../../providers/rails/contract/payouts.ts";
import { accountDigest, unsealAccount } from "../../kernel/account-numbers.ts";
import { dueAtMs } from "../../lifecycle/days.ts";
import type { Draft, Outcome, RailKind } from "../../lifecycle/kind.ts";
import { statementReference } from "../../lifecycle/references.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { overtakenBy } from "./add-payee.ts";
import { type FloatRead, floatShortfallCents, floatWarnings, readFloatForProposal } from "./float.ts";
import {
  earlierPayees,
  findPayee,
  noSuchPayee,
  outlinePayee,
  payableFromMs,
  type PayeeFacts,
  payeesWith,
  refuseIfCoolingOff,
  refuseIfNotActive,
} from "./payees/store.ts";
import { ON_PAYOUT_RAIL, payoutsOf } from "./rail.ts";
import type { Payee } from "./schema.ts";
import { showPayeeTrouble } from "./waiting.ts";

const REFERENCE_LENGTH_IN_A_FILE = 20;

export interface PayoutTerms {
  payeeId: string;
  accountDigest: string;
  amountCents: number;
  reference: string;
}

export interface PayoutFacts {
  float?: FloatRead;
  /** Given for a line of a run, which may wait for its payee. */
  payee?: PayeeFacts;
}

export function keyByAmount(account: string, amountCents: number): string {
  return `${account} ${amountCents}`;
}

export function keyByReference(account: string, reference: string): string {
  return `${account} reference ${referenceKey(reference)}`;
}

function judge(context: Lifecycle, payout: RailPayout, terms: PayoutTerms): Outcome {
  const { id, status, amountCents, detail } = payout;
  if (amountCents !== terms.amountCents || accountDigest(context, payout.accountNumber) !== terms.accountDigest) {
    return {
      outcome: "unknown",
      message: "The rail's payout has another amount or account than the one that was sent.",
    };
  }
  if (status === "failed" || status === "cancelled") {
    return {
      outcome: "failed",
      message: `The payout ${status === "failed" ? "failed" : "was cancelled"} at the rail. ${detail ?? ""}`,
    };
  }
  return {
    outcome: "executed",
    result: { payout_id: id, payee_id: terms.payeeId },
    created: {
      type: "payout",
      id,
      status,
      statusAtMs: payout.statusAtMs,
      amountCents,
      detail: detail && maskErrorText(detail, context.known),
    },
  };
}

/** Or, given a later time, by then. */
export function payableNow(context: Lifecycle, payeeId: string, byMs = 0): Payee | Refusal {
  const payee = findPayee(context, payeeId);
  if (!payee) return noSuchPayee();
  const hasCooledOff = payableFromMs(context, payee.approvedAtMs) <= byMs;
  return refuseIfNotActive(payee) ?? (hasCooledOff ? undefined : refuseIfCoolingOff(context, payee)) ?? payee;
}

/** A run's rules know what these were paid, but not a failed send that the rail may yet show. */
function otherAccountsOf(context: Lifecycle, payee: PayeeFacts): string[] {
  const namesakes = payeesWith(context, "nameKey", nameKey(payee.name)).slice(-MOST_NAMESAKES);
  const accounts = [...namesakes, ...earlierPayees(context, payee)].map((each) => each.accountDigest);
  return [...new Set(accounts)].filter((account) => account !== payee.accountDigest);
}

function dayWarnings(context: Lifecycle, asked: string | undefined, pay_on: string | undefined): string[] {
  const isMoved = asked !== undefined && asked !== (pay_on ?? sastDay(context.clock()));
  const instead = pay_on ? `on ${displayDate(pay_on)}` : "as soon as it is approved";
  return isMoved ? [`${displayDate(asked)} is no business day, so it goes ${instead}.`] : [];
}

function draftPayout(
  context: Lifecycle,
  referenceLength: number,
  { payee_id, amount_zar, reference, pay_on: asked }: InputOf<"create_payout">,
  facts: PayoutFacts,
): Draft<PayoutTerms> | Refusal {
  const today = sastDay(context.clock());
  const unfit = whyNotAPayDay(asked, today);
  if (unfit) return new Refusal("INVALID_ARGUMENT", `pay_on ${unfit}.`, { field: "pay_on" });
  const pay_on = payDayFor(asked, today);
  const payee = facts.payee ?? payableNow(context, payee_id, dueAtMs({ preview: { pay_on } }));
  if (payee instanceof Refusal) return payee;
  const amountCents = toCents(amount_zar);
  const onStatement = statementReference(reference, referenceLength);
  // An invoice that comes again "with new bank details" is still the same invoice.
  const accounts = payee.isRecurring ? [] : [payee, ...earlierPayees(context, payee)];
  // For a later day the float is looked at on the day before.
  const float = pay_on ? undefined : facts.float;
  return {
    amountCents,
    duplicateKey: keyByAmount(payee.accountDigest, amountCents),
    otherDuplicate: {
      storedKey: keyByReference(payee.accountDigest, reference),
      keys: accounts.map((each) => keyByReference(each.accountDigest, reference)),
      failedKeys: facts.payee && otherAccountsOf(context, payee).map((each) => keyByReference(each, reference)),
      windowMs: SAME_INVOICE_WITHIN_MS,
    },
    terms: { payeeId: payee.id, accountDigest: payee.accountDigest, amountCents, reference: onStatement },
    referenceTerms: ["reference"],
    needsPerson: floatShortfallCents(context, float, amountCents) > 0,
    preview: {
      summary: `Pay ${displayRands(amountCents)} to a payee${pay_on ? ` on ${displayDate(pay_on)}` : ""}`,
      amount_zar,
      reference,
      pay_on,
      payee: outlinePayee(payee),
      payer_statement_reference: onStatement,
      warnings: [...dayWarnings(context, asked, pay_on), ...floatWarnings(context, float, amountCents)],
    },
  };
}

export const createPayout: RailKind<InputOf<"create_payout">, PayoutTerms, PayoutFacts> = {
  is: "rail",
  ...ON_PAYOUT_RAIL,
  railWrite: "payout",
  duplicateWindowMs: SAME_AMOUNT_WITHIN_MS,

  subjectId: (input) => input.payee_id,
  readFacts: readFloatForProposal,

  draft: (context, rail, input, facts) => draftPayout(context, payoutsOf(rail).referenceLength, input, facts),
  draftForFile(context, input, facts = {}) {
    const draft = draftPayout(context, REFERENCE_LENGTH_IN_A_FILE, input, facts);
    // A person has to fetch the file in any case.
    return draft instanceof Refusal ? draft : { ...draft, needsPerson: true };
  },

  check(context, { payeeId }, _, sendingIntentId) {
    if (sendingIntentId === undefined) return undefined;
    if (!findPayee(context, payeeId)) return new Refusal("PAYEE_COOLING_OFF", "The payee has not been added yet.");
    const payee = payableNow(context, payeeId);
    return payee instanceof Refusal ? payee : undefined;
  },

  notBeforeMs: (context, { payeeId }) =>
    payableFromMs(context, findPayee(context, payeeId)?.approvedAtMs ?? context.clock()),

  goesOnAfter(context, { payeeId }, { code }) {
    if (code === "PAYEE_COOLING_OFF") return "time";
    return code === "PAYEE_NOT_ACTIVE" && findPayee(context, payeeId)?.status === "disabled" ? "person" : undefined;
  },

  show: showPayeeTrouble,

  isStranded(context, { payeeId }) {
    const status = findPayee(context, payeeId)?.status;
    return status ? status === "replaced" || status === "erased" : overtakenBy(context, payeeId) !== undefined;
  },

  async send(context, rail, { terms, nonce }) {
    const account = unsealAccount(context, findPayee(context, terms.payeeId)?.sealed);
    if (!account) throw new Error("The payee has no account");
    const sent = await payoutsOf(rail).create({ ...terms, nonce, account });
    return sent.outcome === "accepted" ? judge(context, sent.value, terms) : sent;
  },

  async find(context, rail, { terms, nonce }) {
    const found = await payoutsOf(rail).find(nonce);
    if (!found.ok) return { outcome: "unasked", message: found.message };
    return found.value
      ? judge(context, found.value, terms)
      : { outcome: "absent", message: "The rail shows no such payout yet." };
  },
};
