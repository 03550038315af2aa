import { maskFreeText } from "../../../core/privacy/masking.ts";
import { release } from "../../../core/privacy/release.ts";
import { bankReference } from "../../../core/values/text.ts";
import {
  type GivenReferences,
  givenReferences,
  type Preview,
  preview as previewSchema,
} from "../../../core/vocabulary/intent.ts";
import { namesAnAccount } from "../kernel/account-numbers.ts";
import type { Draft } from "./kind.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

// The bank gets a reference as it was given, and so does the person who approves it. All others get it masked.

const ON_STATEMENTS = ["payer_statement_reference", "business_statement_reference"] as const;
const HIDDEN_WARNING =
  "Part of the reference looks like personal data or a secret. It goes to the bank as given, and agents see it masked.";
const CHANGED_WARNING = "The reference will be shortened or changed on a bank statement, as this preview shows.";

interface SealedReferences {
  shown: GivenReferences;
  terms: Record<string, unknown>;
}

interface MaskedDraft {
  masked: Preview;
  terms: unknown;
  sealedReferences: string | null;
  /** The caller wrote something for a bank statement that only a person may see. */
  isGivenHidden: boolean;
}

export function statementReference(reference: string, maxLength: number, isPlain = false): string {
  if (!isPlain) return bankReference(reference, maxLength);
  return bankReference(reference.replaceAll(/[^\p{L}\p{N}]/gu, ""), maxLength).replaceAll(" ", "");
}

/** `given` is the reference that the caller wrote, if the draft's is not taken from a stored record. */
export function maskDraft(
  context: Lifecycle,
  draft: Pick<Draft<unknown>, "preview" | "terms" | "referenceTerms">,
  given: string | undefined,
): MaskedDraft {
  const { preview, referenceTerms } = draft;
  const ownText = context.echo ?? context.known;
  const mask = (text: string): string => maskFreeText(text, given === undefined ? context.known : ownText);
  const masked = release(previewSchema, preview, context.known);
  masked.reference = mask(preview.reference);
  if (preview.settles) masked.settles = preview.settles.map((each) => ({ ...each, number: mask(each.number) }));
  if (preview.note !== undefined) masked.note = maskFreeText(preview.note, ownText);
  if (!referenceTerms) return { masked, terms: draft.terms, sealedReferences: null, isGivenHidden: false };

  const isReferenceHidden = masked.reference !== preview.reference;
  const statements = withoutCutNumbers(preview, mask);
  for (const field of ON_STATEMENTS) masked[field] = statements[field] && mask(statements[field]);
  const terms = draft.terms as Record<string, unknown>;
  const sentTerms = referenceTerms.map((name) => [name, String(terms[name])] as const);
  const isHidden = isReferenceHidden || sentTerms.some(([, sent]) => mask(sent) !== sent);
  const isChanged = ON_STATEMENTS.some((field) => (preview[field] ?? given) !== given);
  const warnings = [isHidden && HIDDEN_WARNING, isChanged && CHANGED_WARNING];
  if (given !== undefined) masked.warnings.push(...warnings.filter((warning) => typeof warning === "string"));
  if (!isHidden) return { masked, terms, sealedReferences: null, isGivenHidden: false };

  const sealed: SealedReferences = { shown: givenReferences.parse(preview), terms: Object.fromEntries(sentTerms) };
  return {
    masked,
    terms: { ...terms, ...Object.fromEntries(referenceTerms.map((name) => [name, ""])) },
    sealedReferences: context.keyring.seal(JSON.stringify(sealed)),
    isGivenHidden: given !== undefined,
  };
}

/**
 * For a mask that hides more than was hidden at the proposal. What a bank's length leaves of a number is not recognised,
 * and beside the last four digits would give all of it away.
 */
export function withoutCutNumbers(preview: Preview, mask: (text: string) => string): Preview {
  const masked = mask(preview.reference);
  if (masked === preview.reference) return preview;
  return { ...preview, ...Object.fromEntries(ON_STATEMENTS.map((field) => [field, preview[field] && masked])) };
}

export function numbersHidden(reference: string, masked: string): string[] {
  return (reference.match(/\d(?:[^A-Za-z]*\d)?/g) ?? []).filter((number) => !masked.includes(number));
}

function unseal({ keyring }: Lifecycle, { sealedReferences }: Intent): SealedReferences | undefined {
  return sealedReferences === null ? undefined : (JSON.parse(keyring.open(sealedReferences)) as SealedReferences);
}

export function referencesAsGiven(context: Lifecycle, intent: Intent): GivenReferences {
  return unseal(context, intent)?.shown ?? intent.preview;
}

export function termsAsGiven(context: Lifecycle, intent: Intent): unknown {
  const sealed = unseal(context, intent);
  return sealed ? { ...(intent.terms as object), ...sealed.terms } : intent.terms;
}

/** Whether agents see less than all of its reference. */
export function hasHiddenReference(context: Lifecycle, { maskedReferenceDigest, preview }: Intent): boolean {
  return maskedReferenceDigest !== null || namesAnAccount(context, preview.reference);
}
