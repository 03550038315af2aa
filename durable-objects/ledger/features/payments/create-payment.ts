import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DEFAULT_LINK_DAYS } from "../../../../core/contract/tools/payments.ts";
import { maskOwnId } from "../../../../core/privacy/masking.ts";
import { DAY_MS, isoTime } from "../../../../core/values/calendar.ts";
import { displayRands, toCents } from "../../../../core/values/money.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import type { Metadata } from "../../../../core/vocabulary/metadata.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { PaymentLink, Rail } from "../../../../providers/rails/contract/rail.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { readPolicy, refuseIfFrozen } from "../../kernel/policy.ts";
import { defaultRail, railNamed } from "../../kernel/rails.ts";
import { type Kernel, SYSTEM } from "../../kernel/services.ts";
import type { Attempt, Outcome, RailKind } from "../../lifecycle/kind.ts";
import { statementReference } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import { intentsAbout } from "../../lifecycle/store.ts";
import { earlierLinkWarnings } from "./earlier-links.ts";

const DESCRIPTION_LENGTH = 40;

interface Terms {
  amountCents: number;
  businessReference: string;
  payerReference: string;
  description: string;
  lifetimeMs: number;
  metadata?: Metadata;
  /** Encrypted, since a shop may put a token in it. */
  sealedReturnUrl?: string;
}

/** For an intent of this kind. */
export function metadataOf({ terms }: Intent): Record<string, string> | undefined {
  const { metadata } = terms as Terms;
  return metadata && Object.fromEntries(metadata);
}

function returnUrlIn({ keyring }: Kernel, { sealedReturnUrl }: Terms): string | undefined {
  return sealedReturnUrl && keyring.open(sealedReturnUrl);
}

/** Otherwise an agent could send a payer from the bank's page to one that asks for the money again. */
function refuseUnlessListed(context: Kernel, returnUrl: string | undefined): Refusal | undefined {
  if (returnUrl === undefined || readPolicy(context).return_origins?.includes(new URL(returnUrl).origin))
    return undefined;
  const message =
    "return_url is not on a site that the owner has listed. Leave it out, or ask the owner to add the site under Policy.";
  return new Refusal("NOT_PERMITTED", message, { field: "return_url" });
}

/** Where the payer of one of Randgate's links goes on to, while its site is still listed. */
export function returnUrlOf(context: Kernel, paymentId: string): string | undefined {
  const link = intentsAbout(context, paymentId).find(({ kind }) => kind === "create_payment");
  const returnUrl = link && !context.keyring.isLocked ? returnUrlIn(context, link.terms as Terms) : undefined;
  return refuseUnlessListed(context, returnUrl) ? undefined : returnUrl;
}

function expiresAtMs({ firstSentAtMs, terms }: Attempt<Terms>): number {
  return firstSentAtMs + terms.lifetimeMs;
}

function linksEnd({ capabilities }: Rail): boolean {
  return capabilities.maxLinkDays !== undefined;
}

function handOut(rail: Rail, { id, url, aliases }: PaymentLink, attempt: Attempt<Terms>): Outcome {
  const { amountCents } = attempt.terms;
  return {
    outcome: "executed",
    result: { payment_id: id, url, link_expires_at: linksEnd(rail) ? isoTime(expiresAtMs(attempt)) : undefined },
    created: { type: "payment", id, status: "unpaid", moneyReceived: "no", amountCents, aliases },
  };
}

export const createPayment: RailKind<InputOf<"create_payment">, Terms, undefined> = {
  is: "rail",
  railWrite: "createPayment",
  handsOutLink: true,
  // Catches an invoice billed twice, and lets a weekly charge with one reference through.
  duplicateWindowMs: 6 * DAY_MS,

  chooseRail: (context, { rail }) => (rail ? railNamed(context, rail) : defaultRail(context)),

  whyUnsupported({ capabilities: { minAmountCents, maxLinkDays, cannotReturn } }, input) {
    if (!input) return undefined;
    if (input.return_url !== undefined && cannotReturn) return `${cannotReturn} Leave out return_url.`;
    const days = input.expires_in_days;
    if (toCents(input.amount_zar) < minAmountCents)
      return `A link must be for at least ${displayRands(minAmountCents)}.`;
    if (maxLinkDays !== undefined) return days > maxLinkDays ? `A link lasts at most ${maxLinkDays} days.` : undefined;
    return days === DEFAULT_LINK_DAYS ? undefined : "A link cannot be given an end. Leave out expires_in_days.";
  },

  draft(context, rail, { amount_zar, reference, expires_in_days, metadata, return_url }) {
    const returnUrl = return_url === undefined ? undefined : new URL(return_url);
    const ownText = context.echo ?? context.known;
    const amountCents = toCents(amount_zar);
    const { needsPlainReferences } = rail.capabilities;
    const businessReference = statementReference(reference, rail.referenceLengths.business, needsPlainReferences);
    const payerReference = statementReference(reference, rail.referenceLengths.payer, needsPlainReferences);
    const description = statementReference(reference, DESCRIPTION_LENGTH);
    return {
      amountCents,
      duplicateKey: `${amountCents} ${referenceKey(reference)}`,
      terms: {
        amountCents,
        businessReference,
        payerReference,
        description,
        lifetimeMs: expires_in_days * DAY_MS,
        metadata: metadata?.map(([key, value]) => [maskOwnId(key, ownText), maskOwnId(value, ownText)]),
        sealedReturnUrl: returnUrl && context.keyring.seal(returnUrl.href),
      },
      referenceTerms: ["businessReference", "payerReference", "description"],
      preview: {
        summary: `Create a pay link for ${displayRands(amountCents)}`,
        amount_zar,
        reference,
        destination: "The business's own account",
        payer_statement_reference: payerReference || undefined,
        business_statement_reference: businessReference || undefined,
        link_lasts_days: linksEnd(rail) ? expires_in_days : undefined,
        return_origin: returnUrl?.origin,
        warnings: [
          ...earlierLinkWarnings(context, reference),
          ...(linksEnd(rail) ? [] : ["This rail decides for itself how long the link can be paid."]),
          ...(rail.cancelPayment ? [] : ["The link cannot be cancelled once it is made."]),
        ],
      },
    };
  },

  check: (context, terms) => refuseUnlessListed(context, returnUrlIn(context, terms)),

  async send(context, rail, attempt) {
    const { amountCents, businessReference, payerReference, description } = attempt.terms;
    const request = { nonce: attempt.nonce, amountCents, businessReference, payerReference, description };
    const returnUrl = returnUrlIn(context, attempt.terms);
    const sent = await rail.createPayment({ ...request, expiresAtMs: expiresAtMs(attempt), returnUrl });
    return sent.outcome === "accepted" ? handOut(rail, sent.value, attempt) : sent;
  },

  async find(_, rail, attempt) {
    // A link that nobody was given is as good as absent.
    if (!rail.findPayments) return { outcome: "absent", message: "The rail cannot be searched for a link." };
    const found = await rail.findPayments(attempt.nonce, attempt.firstSentAtMs);
    if (!found.ok) return { outcome: "unasked", message: found.message };
    const [first] = found.value;
    if (!first) return { outcome: "absent", message: "The rail shows no such link yet." };

    const matching = found.value.filter((payment) => payment.amountCents === attempt.terms.amountCents);
    const link = matching.find(({ status }) => status === "paid") ?? matching.find(({ status }) => status === "unpaid");
    if (link) return handOut(rail, link, attempt);
    return matching.length > 0 && matching.every(({ status }) => status !== "unknown")
      ? { outcome: "failed", message: "The link was created, but ended unpaid before it could be handed out." }
      : { outcome: "unknown", message: "The rail's record does not match what was sent." };
  },

  async tidy(context, rail, intent) {
    // A spare that cannot be found or cancelled is harmless: nobody was given its address.
    if (!rail.findPayments || !rail.cancelPayment) return true;
    const found = await rail.findPayments(intent.nonce, intent.firstSentAtMs ?? intent.createdAtMs);
    if (!found.ok) return false;
    for (const { id, status } of found.value) {
      if (id === intent.recordId || status !== "unpaid") continue;
      if (refuseIfFrozen(context)) return false;
      const nonce = context.keyring.nonce(context.environment, id, 0);
      if ((await rail.cancelPayment({ nonce, paymentId: id })).outcome !== "accepted") return false;
      context.transact(() =>
        appendEntry(context, { type: "spare_link_cancelled", actor: SYSTEM, intent_id: intent.id, payment_id: id }),
      );
    }
    return true;
  },
};
