import { asBankCuts, CUSTOMER, PHONE_REFERENCES } from "../cast.ts";
import { type Facts, insist, type Intent, type Json, toCents } from "./facts.ts";

const KINDS: Record<string, string> = {
  clientPaymentInitiationRequestCreate: "create_payment",
  clientPaymentInitiationRequestCancel: "cancel_payment",
  clientRefundInitiate: "initiate_refund",
  clientDisbursementCreate: "create_payout",
  clientCancelDisbursement: "cancel_payout",
  paymentConsentRequestCreate: "create_debicheck_mandate",
  paymentConsentRequestAmend: "amend_mandate",
  paymentConsentRequestCancel: "cancel_mandate",
  paymentConsentRequestRevoke: "cancel_mandate",
};
const MUTATION = new RegExp(Object.keys(KINDS).join("|"));

export interface Write {
  kind: string;
  variables: Json;
  nonce: string;
  intent?: Intent;
}

export function readWrite(headers: Record<string, string>, body: string): Write | undefined {
  if (!body.startsWith('{"query":"mutation')) return undefined;
  const { query, variables } = JSON.parse(body);
  const kind = KINDS[MUTATION.exec(query)?.[0] ?? ""];
  insist("approved", kind, `an unknown write went to the rail: ${query}`);
  return { kind, variables, nonce: headers["idempotency-key"] ?? "" };
}

/** A write leaves the Ledger. The chain must already have announced it, and it must be what was asked for. */
export function checkWrite(facts: Facts, { kind, variables, nonce, intent }: Write) {
  const { input } = variables;
  if (!intent) {
    const isSpare = ({ kind, records, resultId, state }: Intent) =>
      kind === "create_payment" &&
      state !== "unknown" &&
      records.some(({ id }) => id === input.requestId && id !== resultId);
    const wasAsked = [...facts.operatorCalls].some(
      (call) => call.action === kind && facts.intents.get(call.input.intent_id)?.resultId === input.id,
    );
    const isExplained = kind === "cancel_payment" ? facts.where(isSpare).length > 0 : wasAsked;
    insist("approved", isExplained, `a ${kind} that belongs to no intent went to the rail`);
    return;
  }
  insist("provable", intent.announcedSends-- > 0, "a send left before its entry was stored", intent);
  intent.nonce = nonce;
  const details = input?.paymentMethods?.debicheck.details;
  const amount = input?.amount ?? details?.collection.instalmentAmount;
  const [sentTo, meantFor] = {
    create_payment: [input?.beneficiary, undefined],
    cancel_payment: [input?.requestId, intent.subjectId],
    initiate_refund: [input?.paymentRequestId, intent.subjectId],
    create_payout: [input?.bankBeneficiary?.accountNumber, facts.payees.get(intent.subjectId ?? "")?.account],
    create_debicheck_mandate: [details?.payerBank.accountNumber, CUSTOMER.account_number],
    amend_mandate: [input?.consentRequestId, intent.subjectId],
    cancel_mandate: [variables.id, intent.subjectId],
  }[kind] as unknown[];
  const isAsAsked =
    kind === intent.kind && sentTo === meantFor && (!amount || toCents(amount.quantity) === intent.cents);
  insist("approved", isAsAsked, "the write is not the one that was approved", intent);
  const reference = input?.beneficiaryReference ?? details?.contractReference;
  const given = intent.ask.input.reference;
  insist(
    "approved",
    given === undefined || reference === asBankCuts(given),
    `the bank was sent the reference ${reference}`,
    intent,
  );
  if (PHONE_REFERENCES.includes(given)) facts.count("masked reference sent as given");
}

/** The rail has dealt with a write, whether or not the Ledger will hear of it. */
export function noteEffect(facts: Facts, { kind, intent }: Write, answer: string, atMs: number) {
  if (!intent) return;
  intent.wasCarriedOut ||= answer.startsWith('{"data"') && !answer.includes('"errors"');
  if (kind.startsWith("cancel")) return;
  const [payload] = Object.values<Json>((answer.startsWith("{") && JSON.parse(answer).data) || {});
  const id = (payload?.paymentInitiationRequest ?? payload?.refund ?? payload?.disbursement ?? payload)?.id;
  if (id === undefined || intent.records.some((record) => record.id === id)) return;
  intent.records.push({ id, atMs });
  if (intent.records.length > 1) {
    insist("once", kind === "create_payment", "the rail carried it out twice", intent);
    facts.count("spare link made");
  }
}
