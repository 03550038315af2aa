import { ID_NUMBER_LENGTH, isIdNumber, passesLuhn } from "../values/id-number.ts";
import { visibleStart, visibleText } from "../values/text.ts";

/** What the masker cannot tell from shape alone. */
export interface KnownValues {
  secrets: readonly string[];
  /** The length of the longest known account number that `digits` ends with, or 0. */
  accountLengthAtEnd(digits: string): number;
  /** It knows no accounts, so whatever looks like one is hidden. */
  goesByShape?: boolean;
}

export const NOTHING_KNOWN: KnownValues = { secrets: [], accountLengthAtEnd: () => 0 };
// Masking by knowledge tells whoever wrote the text which numbers are stored. These two tell nothing.

/** For text that goes back to a caller who may not learn that. An ordinary invoice number survives. */
export function byShape({ secrets }: KnownValues): KnownValues {
  return { secrets, accountLengthAtEnd: () => 0, goesByShape: true };
}

/** Takes every number that is long enough for an account. */
export function everyNumber({ secrets }: KnownValues): KnownValues {
  return { secrets, accountLengthAtEnd: (digits) => digits.length };
}

export const MIN_ACCOUNT_DIGITS = 7;

// More is examined than is kept, so that a value lying across the cut is still recognised.
const EXAMINED_LENGTH = 2000;
const KEPT_LENGTH = 500;
export const HIDDEN_SECRET = "[secret]";

export const NAMED_SECRETS = [
  /rg_(?:agent|operator|setup|invite)_[\w-]+/gi,
  /(?:whsec_|[srp]k_(?:live|test)_|gh[pousr]_|github_pat_|xox[a-z]-)[\w+/=-]{8,}/g,
  /\bsk-[\w-]{20,}/g,
  /eyJ[\w-]{8,}(?:\.[\w-]*){0,2}/g,
  /AKIA[A-Z0-9]{16}/g,
  /\bBearer [\w.+/=~-]{12,}/gi,
  /AGE-SECRET-KEY-[\w-]+/gi,
  /-----BEGIN .*/g,
];
// Most text has nothing to hide, and these two say so in one pass each.
const ANY_NAMED_SECRET = new RegExp(NAMED_SECRETS.map(({ source }) => source).join("|"), "i");
const ENOUGH_DIGITS = new RegExp(`^(?:\\D*\\d){${MIN_ACCOUNT_DIGITS}}`);
const LONG_TOKEN = /[\w+/=-]{32,}/g;
const EMAIL = /(?<![\p{L}\p{N}._%+'-])([\p{L}\p{N}._%+'-])[\p{L}\p{N}._%+'-]*@(?=[\p{L}\p{N}-]+\.[\p{L}\p{N}])/gu;
const NOT_AN_INVOICE = String.raw`(?<!\d|(?<![a-z])(?:inv|invoice|order|po)\W{0,3})`;
// Ten digits could as well number an invoice, so they are a phone only by their form or their label.
const PHONES = [
  /(?<=(?:tel|cell|phone|mobile|whatsapp)\W{0,3})0\d{9}(?!\d)/gi,
  /(?<!\d)(?:(?:\+|00)27 ?(?:\(0\))?[ .-]?\d\d[ .-]?\d{3}[ .-]?|(?:\(0[1-8]\d\) ?|0[1-8]\d[ .-])\d{3}[ .-])\d{4}(?!\d)/g,
  new RegExp(String.raw`${NOT_AN_INVOICE}(?:27[678]\d|\(?0[678]\d\)?)[ -]?\d{3}[ -]?\d{4}(?!\d)`, "gi"),
];
const LIKE_AN_ACCOUNT = new RegExp(String.raw`${NOT_AN_INVOICE}\d{9,}`, "gi");
const GROUPED_DIGITS = /\d(?:[ \p{Pd}._,/]{0,3}\d)*/gu;
// A dot joins digits unless it begins an amount's cents.
const NINE_OR_MORE_DIGITS = /\d(?:(?:[ \p{Pd}_/]{0,3}|\.(?!\d\d(?![\d.])))\d){8,}/gu;
// Visa; Mastercard, Discover and UnionPay; American Express; Diners Club.
const CARD = /^(?:4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|6\d)\d{14}|3[47]\d{13}|3[068]\d{12})$/;
const CHECKED_LENGTHS = [19, 16, 15, 14, ID_NUMBER_LENGTH];
const UUID = /^[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i;
const DATE_AND_TIME = /^20\d\d-(?:0\d|1[0-2])-[0-3]\d [0-2]\d:[0-5]\d$/;

/** `****4567`. A number so short that four digits would give most of it away shows none. */
export function maskNumber(value: string): string {
  if (/^\*{4}\w{4}$/.test(value)) return value;
  const characters = value.replaceAll(/[^A-Za-z0-9]/g, "");
  return `****${characters.length < MIN_ACCOUNT_DIGITS ? "" : characters.slice(-4)}`;
}

/** `T. M.` */
export function maskPersonName(name: string): string {
  const initials = visibleStart(name).match(/(?<=^| )\p{L}/gu) ?? [];
  return initials
    .slice(0, 4)
    .map((initial) => `${initial.toUpperCase()}.`)
    .join(" ");
}

/** Removes what can be recognised, and leaves an ordinary invoice number alone. */
export function maskFreeText(text: string, known: KnownValues): string {
  return shorten(hideLongTokens(hideRecognised(text, known)));
}

/** As free text, except that a UUID stays whole. Now and then one has digits that pass for a phone or a card. */
export function maskOwnId(text: string, known: KnownValues): string {
  return UUID.test(text) ? text : maskFreeText(text, known);
}

/** As free text, and no long number survives, recognised or not. */
export function maskErrorText(text: string, known: KnownValues): string {
  return shorten(hideLongNumbers(hideLongTokens(hideRecognised(text, known))));
}

/** As error text, except that it may be a long random token, as a rail's ids are. */
export function maskClaimedId(text: string, known: KnownValues): string {
  return shorten(hideLongNumbers(hideRecognised(text, known)));
}

/** What a caller gave as an amount. An account number is a valid one. */
export function maskClaimedAmount(text: string): string {
  return shorten(hideLongNumbers(text));
}

function hideRecognised(original: string, known: KnownValues): string {
  let text = visibleText(original.slice(0, EXAMINED_LENGTH));
  for (const secret of known.secrets) text = text.replaceAll(secret, HIDDEN_SECRET);
  if (ANY_NAMED_SECRET.test(text)) for (const secret of NAMED_SECRETS) text = text.replaceAll(secret, HIDDEN_SECRET);
  if (text.includes("@")) text = text.replaceAll(EMAIL, "$1***@");
  if (!ENOUGH_DIGITS.test(text)) return text;
  text = text.replaceAll(GROUPED_DIGITS, (run) =>
    run.length < MIN_ACCOUNT_DIGITS ? run : hideNumbersWithin(run, known),
  );
  const shapes = known.goesByShape ? [...PHONES, LIKE_AN_ACCOUNT] : PHONES;
  return shapes.reduce((masked, shape) => masked.replaceAll(shape, maskNumber), text);
}

function hideLongNumbers(text: string): string {
  return text.replaceAll(NINE_OR_MORE_DIGITS, (run, start: number) =>
    DATE_AND_TIME.test(text.slice(start, start + run.length + ":00".length)) ? run : maskNumber(run),
  );
}

function hideLongTokens(text: string): string {
  return text.replaceAll(LONG_TOKEN, (token) => (looksRandom(token) ? HIDDEN_SECRET : token));
}

// A UUID or a long slug is made of short parts in one letter case; a key is not.
function looksRandom(token: string): boolean {
  const mixesCase = (token.match(/[a-z][A-Z]/g) ?? []).length >= 3;
  return /\d/.test(token) && /[A-Za-z]/.test(token) && (mixesCase || /[A-Za-z0-9]{32}/.test(token));
}

function isIdOrCard(digits: string): boolean {
  return isIdNumber(digits) || (CARD.test(digits) && passesLuhn(digits));
}

/** Hides ID numbers, card numbers and known accounts in a run of digits and separators, from the right. */
function hideNumbersWithin(run: string, known: KnownValues): string {
  const offsets = Array.from(run.matchAll(/\d/g), (match) => match.index);
  const digits = run.replaceAll(/\D/g, "");
  const startsGroup = (index: number): boolean => offsets[index] !== (offsets[index - 1] ?? NaN) + 1;

  let masked = run;
  for (let end = digits.length; end >= MIN_ACCOUNT_DIGITS;) {
    const isWhole = (length: number): boolean => length <= end && startsGroup(end - length) && startsGroup(end);
    const byCheckDigit = CHECKED_LENGTHS.find((each) => isWhole(each) && isIdOrCard(digits.slice(end - each, end)));
    const length = byCheckDigit ?? known.accountLengthAtEnd(digits.slice(0, end));
    if (length > 0) {
      const after = masked.slice((offsets[end - 1] ?? 0) + 1);
      masked = run.slice(0, offsets[end - length]) + maskNumber(digits.slice(end - length, end)) + after;
    }
    end -= Math.max(length, 1);
  }
  return masked;
}

function shorten(text: string): string {
  return text.length > KEPT_LENGTH ? `${text.slice(0, KEPT_LENGTH).toWellFormed()}…` : text;
}
