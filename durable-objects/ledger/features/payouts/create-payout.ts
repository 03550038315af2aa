import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { payDayFor, whyNotAPayDay } from "../../../../core/payouts/pay-day.ts";
import { SAME_AMOUNT_WITHIN_MS } from "../../../../core/payouts/rules/periods.ts";
import { sarsWarnings } from "../../../../core/payouts/sars.ts";
import { fitted, settledBy } from "../../../../core/payouts/settles.ts";
import { displayDate, sastDay } from "../../../../core/values/calendar.ts";
import { maskErrorText } from "../../../../core/privacy/masking.ts";
import { displayRands, toCents } from "../../../../core/values/money.ts";
import type { Settled } from "../../../../core/vocabulary/intent.ts";
import { describePayee } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailPayout } from "../../../../providers/rails/contract/payouts.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { accountDigest, unsealAccount } from "../../kernel/account-numbers.ts";
import { dueAtMs } from "../../lifecycle/days.ts";
import type { Draft, Outcome, ProposalInput, RailKind } from "../../lifecycle/kind.ts";
import { statementReference } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { overtakenBy } from "./add-payee.ts";
import { canCancelAtRail } from "./cancel.ts";
import { type FloatRead, floatShortfallCents, floatWarnings, readFloatForProposal } from "./float.ts";
import { historyWarnings } from "./history.ts";
import {
  findPayee,
  noSuchPayee,
  outlinePayee,
  payableFromMs,
  type PayeeFacts,
  refuseIfCoolingOff,
  refuseIfNotActive,
} from "./payees/store.ts";
import { ON_PAYOUT_RAIL, payoutsOf } from "./rail.ts";
import { remittanceUrl } from "./remittance.ts";
import { matchingOf } from "./repeats.ts";
import type { Payee } from "./schema.ts";
import { digestOfSettled, noteSettled, problemWithSettles } from "./settled.ts";
import { showPayeeTrouble } from "./waiting.ts";

const REFERENCE_LENGTH_IN_A_FILE = 20;

export interface PayoutTerms {
  payeeId: string;
  accountDigest: string;
  amountCents: number;
  reference: string;
  /** Of the invoices and credit notes that it lists. */
  settledDigests?: string[];
}

export interface PayoutFacts {
  float?: FloatRead;
  /** Given for a line of a run, which may wait for its payee. */
  payee?: PayeeFacts;
  /** Likewise, as the run's rules have judged them. */
  settled?: Settled[];
  /** For a send: the rail's own id for the account. */
  recipientId?: string;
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

/** It names the payee, since a run or a file has many. */
export function refuseIfPayeeIsOff(context: Lifecycle, { subjectId }: Intent, wayOn: string): Refusal | undefined {
  const payee = findPayee(context, subjectId ?? "");
  if (!payee || payee.status === "active") return undefined;
  const enable = payee.status === "disabled" ? " You can enable them under Payees." : "";
  const message = `${describePayee(outlinePayee(payee))} has been ${payee.status}.${enable} ${wayOn}`;
  return new Refusal("PAYEE_NOT_ACTIVE", maskErrorText(message, context.known));
}

/** Before the decision to send, so that only the payout itself follows that. A payee who cannot be paid is not named. */
async function prepareRecipient(context: Lifecycle, rail: Rail, payeeId: string): Promise<PayoutFacts | Refusal> {
  const payouts = payoutsOf(rail);
  const payee = payouts.prepare && payableNow(context, payeeId);
  const account = payee instanceof Refusal ? undefined : unsealAccount(context, payee?.sealed);
  const prepared = account && (await payouts.prepare?.(account));
  if (prepared && !prepared.ok) return new Refusal("RAIL_UNAVAILABLE", prepared.message);
  return { recipientId: prepared?.value };
}

function dayWarnings(context: Lifecycle, asked: string | undefined, pay_on: string | undefined): string[] {
  const isMoved = asked !== undefined && asked !== (pay_on ?? sastDay(context.clock()));
  const instead = pay_on ? `on ${displayDate(pay_on)}` : "as soon as it is approved";
  return isMoved ? [`${displayDate(asked)} is no business day, so it goes ${instead}.`] : [];
}

function draftPayout(
  context: Lifecycle,
  referenceLength: number,
  input: InputOf<"create_payout"> & ProposalInput,
  facts: PayoutFacts,
): Draft<PayoutTerms> | Refusal {
  const { payee_id, amount_zar, reference, pay_on: asked } = input;
  const unsettled = problemWithSettles(context, input);
  if (unsettled) return new Refusal("INVALID_ARGUMENT", `settles ${unsettled}.`, { field: "settles" });
  const today = sastDay(context.clock());
  const unfit = whyNotAPayDay(asked, today);
  if (unfit) return new Refusal("INVALID_ARGUMENT", `pay_on ${unfit}.`, { field: "pay_on" });
  const pay_on = payDayFor(asked, today);
  const payee = facts.payee ?? payableNow(context, payee_id, dueAtMs({ preview: { pay_on } }));
  if (payee instanceof Refusal) return payee;
  const amountCents = toCents(amount_zar);
  // A repeat has the reference of a payout, and none of its invoices.
  const settled = facts.settled ?? (input.isRepeatJudged ? [] : settledBy(input));
  const matching = matchingOf(context, {
    payee,
    amountCents,
    reference,
    payOn: pay_on,
    settled,
    isInRun: facts.payee !== undefined,
    isDeclared: input.not_duplicate_of !== undefined,
  });
  if (matching instanceof Refusal) return matching;
  const onStatement = statementReference(fitted(reference, settled, referenceLength), referenceLength);
  const isList = settled.length > 0;
  const aboutTax = sarsWarnings(payee.name, reference);
  // For a later day the float is looked at on the day before.
  const float = pay_on ? undefined : facts.float;
  return {
    amountCents,
    ...matching,
    terms: {
      payeeId: payee.id,
      accountDigest: payee.accountDigest,
      amountCents,
      reference: onStatement,
      ...(isList && { settledDigests: settled.map((each) => digestOfSettled(context, payee.accountDigest, each)) }),
    },
    referenceTerms: ["reference"],
    needsPerson: aboutTax.length > 0 || floatShortfallCents(context, float, [{ amountCents }]) > 0,
    preview: {
      summary: `Pay ${displayRands(amountCents)} to a payee${pay_on ? ` on ${displayDate(pay_on)}` : ""}`,
      amount_zar,
      reference,
      pay_on,
      payee: outlinePayee(payee),
      settles: isList ? settled : undefined,
      payer_statement_reference: onStatement,
      warnings: [
        ...aboutTax,
        ...historyWarnings(context, payee.id, amountCents, pay_on),
        ...dayWarnings(context, asked, pay_on),
        ...floatWarnings(context, float, [{ amountCents }]),
      ],
    },
  };
}

export const createPayout: RailKind<InputOf<"create_payout">, PayoutTerms, PayoutFacts> = {
  is: "rail",
  ...ON_PAYOUT_RAIL,
  railWrite: "payout",
  duplicateWindowMs: SAME_AMOUNT_WITHIN_MS,

  subjectId: (input) => input.payee_id,
  readFacts: (context, rail, payeeId, purpose) =>
    purpose === "send"
      ? prepareRecipient(context, rail, payeeId ?? "")
      : readFloatForProposal(context, rail, payeeId, purpose),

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

  onProposed: (context, { id, terms }) => noteSettled(context, id, (terms as PayoutTerms).settledDigests ?? []),

  show: (context, intent, origin = "") => ({
    ...showPayeeTrouble(context, intent),
    operator_can_cancel: canCancelAtRail(context, intent) || undefined,
    remittance_url: remittanceUrl(context, intent, origin),
  }),

  isStranded(context, { payeeId }) {
    const status = findPayee(context, payeeId)?.status;
    return status ? status === "replaced" || status === "erased" : overtakenBy(context, payeeId) !== undefined;
  },

  async send(context, rail, { terms, nonce }, { recipientId }) {
    const account = unsealAccount(context, findPayee(context, terms.payeeId)?.sealed);
    if (!account) throw new Error("The payee has no account");
    const sent = await payoutsOf(rail).create({ ...terms, nonce, account, recipientId });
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
