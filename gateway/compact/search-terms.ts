import { stem } from "porter2";
import { wordsOf } from "../words.ts";

const STOP_WORDS = new Set(
  wordsOf(`a about against all an and any are as at be between by can could did do does for from has have how i if in into is
  it its me my need of on one or our please s should so some that the their them there these this those to us want was we were
  what whether which whose will with would you your`),
);

/** Words that APIs and people use for one another. A catalog's own vocabulary belongs in its `keywords`. */
const SYNONYMS = [
  "cancel stop disable deactivate void terminate",
  "verify check validate",
  "search find",
  "send email notify resend",
  "customer client buyer payer",
  "supplier vendor payee beneficiary recipient",
  "employee staff worker",
  "company business organisation organization",
  "refund reimburse",
  "block blacklist ban deny freeze suspend",
  "transfer payout",
  "payment charge transaction",
  "dispute chargeback",
  "invoice bill",
  "quote estimate quotation",
  "product item",
  "coupon discount voucher",
  "subscription subscribe recurring repeating",
  "bulk batch many multiple several",
  "attach attachment upload",
  "tax vat gst",
].map((group) => wordsOf(group).map(stemOf));

/** What an everyday phrase means in an API's words. It does not work the other way round. */
const MEANINGS: [RegExp, string][] = [
  [/\b(?:money|pay|give|paid)\b.* back\b/, "refund"],
  [/\bhow much (?:money|cash)\b|\bfunds\b/, "balance"],
  [/\b(?:send|move|wire) (?:money|funds|cash)\b|^pay\b/, "transfer payout"],
  [/\bowes? us\b|\bdebtors?\b/, "receivable"],
  [/\bwe owe\b|\bcreditors?\b/, "payable"],
  [/\b(?:supplier|vendor|customer|client)s?\b/, "contact"],
  [/\bcards?\b/, "instrument"],
  [/\b(?:income statement|p l)\b/, "profit loss"],
  [/\b(?:stock|inventory)\b/, "item product"],
];

// These say when, and seldom what.
const TIME_PHRASE = /\b(?:(?:this|last|next) (?:week|month|quarter|year)|(?:week|month|quarter|year) end)\b/g;

/** "Finalise" and "finalize" are one word. */
function stemOf(word: string): string {
  return stem(word.replace(/(?<=\w{4})is(?=e[sd]?$|ing$|ations?$)/, "iz"));
}

export function timeWordsIn(request: string): string[] {
  return wordsOf(request).join(" ").match(TIME_PHRASE)?.flatMap(wordsOf) ?? [];
}

/** The form in which a word is indexed and looked up; null for one that says nothing. */
export function searchTerm(word: string): string | null {
  return STOP_WORDS.has(word) ? null : stemOf(word);
}

export function termsOf(text: string): string[] {
  return [...new Set(wordsOf(text).flatMap((word) => searchTerm(word) ?? []))];
}

export function synonymsOf(term: string): string[] {
  return SYNONYMS.filter((group) => group.includes(term)).flatMap((group) => group.filter((each) => each !== term));
}

/** For each everyday phrase in a request, the terms that it may stand for. */
export function meaningsIn(request: string): string[][] {
  const text = wordsOf(request).join(" ");
  return MEANINGS.filter(([phrase]) => phrase.test(text)).map(([, terms]) => termsOf(terms));
}
