import { referenceKey } from "../values/text.ts";

const NAME = /\bS\.?A\.?R\.?S\b|\bS(?:outh|\.)? ?A(?:frican?|\.)? Revenue Service|\bReceiver of Revenue\b/i;
// Nineteen characters: the tax number, a letter or two for the tax, and the period.
const PAYMENT_REFERENCE_NUMBER = /^\d{10}[a-z][a-z\d]\d{7}$/;

const WARNING =
  "This looks like a payment to SARS, which is paid through eFiling, or from your bank's own list of beneficiaries. Paid to an account number, it may not count as tax paid, and a request to do so may be fraud.";

export function sarsWarnings(name: string, reference = ""): string[] {
  return NAME.test(name) || PAYMENT_REFERENCE_NUMBER.test(referenceKey(reference)) ? [WARNING] : [];
}
