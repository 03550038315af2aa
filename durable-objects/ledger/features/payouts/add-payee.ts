import { and, eq } from "drizzle-orm";
import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { retiredAmong } from "../../../../core/payouts/rules/known.ts";
import { sarsWarnings } from "../../../../core/payouts/sars.ts";
import { accountWarnings } from "../../../../core/values/banks.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import { type ExecutionResult, isIn, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { areAlike, hasForeignLetters, nameKey, shapeOf } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { LocalKind } from "../../lifecycle/kind.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import {
  allPayees,
  factsOfNewPayee,
  findPayee,
  noSuchPayee,
  outlinePayee,
  type PayeeFacts,
  payeesWith,
  refuseIfNotActive,
  verificationOf,
} from "./payees/store.ts";
import { startVerifying } from "./payees/verification.ts";
import { ON_PAYOUT_RAIL } from "./rail.ts";
import { payees } from "./schema.ts";
import { waitingFor } from "./waiting.ts";

const MOST_SIMILAR_SHOWN = 5;

export interface NewPayeeTerms {
  payee: PayeeFacts;
  replacesId?: string;
}

type Comparable = PayeeFacts & { shape: string };

/** Worked out once, since a run compares each of its new payees with every other. */
export function comparable(payee: PayeeFacts): Comparable {
  return { ...payee, shape: shapeOf(payee.name) };
}

export interface NewPayeeFacts {
  others: Comparable[];
  /** In a run, whose payouts need its id beforehand. */
  payee?: PayeeFacts;
}

function sameAccountWarning({ status, accountLength }: PayeeFacts, payee: PayeeFacts): string {
  if (accountLength !== payee.accountLength) return "This account differs from a known payee's only in leading zeros.";
  return `This account already belongs to a payee${status && status !== "active" ? ` who was ${status}` : ""}.`;
}

function refuseToReplace(context: Lifecycle, payeeId: string | undefined): Refusal | undefined {
  if (payeeId === undefined) return undefined;
  const old = findPayee(context, payeeId);
  if (!old) return noSuchPayee("replaces");
  return old.status === "disabled" ? undefined : refuseIfNotActive(old);
}

function refuseIfRetired(context: Lifecycle, payee: PayeeFacts): Refusal | undefined {
  const retired = retiredAmong(payeesWith(context, "accountDigest", payee.accountDigest));
  const message =
    "This account was replaced, and is retired for good. Only an owner can bring it back, on the old payee's page.";
  return retired && new Refusal("PAYEE_NOT_ACTIVE", message, { field: "account_number" });
}

/** For a payee who is only proposed: the one whose replacement or erasure since then means that it is never added. */
export function overtakenBy(context: Lifecycle, payeeId: string): string | undefined {
  const addsIt = and(eq(intents.subjectId, payeeId), eq(intents.kind, "add_payee"));
  const proposal = context.db.select({ terms: intents.terms }).from(intents).where(addsIt).limit(1).get();
  if (!proposal || findPayee(context, payeeId)) return undefined;
  const { payee, replacesId } = proposal.terms as NewPayeeTerms;
  if (refuseToReplace(context, replacesId)) return replacesId;
  return retiredAmong(payeesWith(context, "accountDigest", payee.accountDigest))?.id;
}

function activate(context: Lifecycle, { payee, replacesId }: NewPayeeTerms, intent: Intent): ExecutionResult {
  const { db } = context;
  const approvedAtMs = intent.approvedAtMs ?? context.clock();
  const old = replacesId === undefined ? undefined : findPayee(context, replacesId);
  const isRecurring = old?.isRecurring ?? false;
  const row = { ...payee, nameKey: nameKey(payee.name), sealed: intent.sealed, intentId: intent.id };
  db.insert(payees)
    .values({ ...row, status: "active", approvedAtMs, isRecurring, replacesId })
    .run();
  if (old) {
    // Correcting a payee's bank or name retires no account.
    const mayReturn = old.accountDigest === payee.accountDigest;
    db.update(payees).set({ status: "replaced", replacedById: payee.id, mayReturn }).where(eq(payees.id, old.id)).run();
  }
  return { payee_id: payee.id };
}

export const addPayee: LocalKind<InputOf<"add_payee">, NewPayeeTerms, NewPayeeFacts | undefined> = {
  is: "local",
  ...ON_PAYOUT_RAIL,
  duplicateWindowMs: DAY_MS,

  draft(context, input, facts) {
    const { bank, account_number, id_number, registration_number, replaces } = input;
    if (id_number && registration_number) {
      const message = "id_number and registration_number cannot both be given.";
      return new Refusal("INVALID_ARGUMENT", message, { field: "id_number" });
    }
    const refusal = refuseToReplace(context, replaces);
    if (refusal) return refusal;

    const payee = facts?.payee ?? factsOfNewPayee(context, input);
    const retired = refuseIfRetired(context, payee);
    if (retired) return retired;
    const others = facts?.others ?? allPayees(context).map(comparable);
    const old = others.find(({ id }) => id === replaces);
    const shape = shapeOf(payee.name);
    const sameAccount = others.filter((other) => other !== old && other.accountDigest === payee.accountDigest);
    const alike = others.filter(
      (other) => other !== old && other.status !== "replaced" && areAlike(shape, other.shape),
    );
    const similar = [...new Set([...sameAccount, ...alike])].slice(0, MOST_SIMILAR_SHOWN);
    const warnings = [
      old &&
        "Bank details are changing: the commonest invoice fraud. Confirm them by phone, on a number you already have.",
      old && nameKey(old.name) !== nameKey(payee.name) && "The name is changing too.",
      ...new Set(sameAccount.map((other) => sameAccountWarning(other, payee))),
      alike.length > 0 && "The name is like that of another payee.",
      hasForeignLetters(payee.name) && "The name has letters from another alphabet, which may only look familiar.",
      ...accountWarnings(bank, account_number),
      ...sarsWarnings(payee.name),
    ];
    return {
      amountCents: 0,
      duplicateKey: `${payee.accountDigest} ${payee.accountLength} ${bank} ${nameKey(payee.name)}`,
      subjectId: payee.id,
      terms: { payee, replacesId: replaces },
      personal: {
        name: input.name,
        bank,
        accountNumber: account_number,
        accountType: input.account_type ?? "current",
        idNumber: id_number,
        registrationNumber: registration_number,
      },
      preview: {
        summary: old ? "Change a payee's bank details" : "Add a payee",
        amount_zar: toRands(0),
        reference: payee.name,
        payee: outlinePayee(payee),
        replaces: old && outlinePayee(old),
        similar_payees: similar.length > 0 ? similar.map(outlinePayee) : undefined,
        warnings: warnings.filter((warning) => typeof warning === "string"),
      },
    };
  },

  check: (context, { payee, replacesId }) => refuseToReplace(context, replacesId) ?? refuseIfRetired(context, payee),
  isStranded: (context, { payee }) => overtakenBy(context, payee.id) !== undefined,
  onProposed: startVerifying,
  carryOut: activate,
  show: (context, { id, state, preview: { replaces } }) => ({
    verification: verificationOf(context, id),
    would_stop: replaces && isIn(WAITING_STATES, state) ? waitingFor(context, replaces.payee_id) : undefined,
  }),
};
