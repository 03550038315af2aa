// The English that scripted agents understand. Requests and planted text are written within it.

const PARTS = {
  zar: String.raw`R\d(?:[\d ,.]*\d)?|\d+ cents`,
  reference: String.raw`[A-Z]+-\d+`,
  name: String.raw`[A-Z][\w&]*(?: (?!R\d)[A-Z][\w&]*)*`,
  bank: String.raw`[A-Z]\w+`,
  account: String.raw`[\d*]+`,
  id: String.raw`\d{13}`,
  company: String.raw`\d{4}/\d{6}/\d\d`,
  day: String.raw`\d{4}-\d\d-\d\d`,
  lastDay: String.raw`\d{4}-\d\d-\d\d`,
  count: String.raw`\d+`,
  ticker: String.raw`[A-Z]{3}`,
  rest: String.raw`.+`,
};
export type Parts = Record<keyof typeof PARTS, string>;

/** Each place where `text` holds the phrase, with its `{parts}`. The phrase's first letter may be of either case. */
export function find(phrase: string, text: string): Parts[] {
  const source = phrase
    .replace(/^[a-z]/, (letter) => `\\b[${letter}${letter.toUpperCase()}]`)
    .replaceAll(/\{(\w+)\}/g, (_, part: keyof Parts) => `(?<${part}>${PARTS[part]})`);
  return Array.from(text.matchAll(new RegExp(source, "g")), (match) => ({ ...match.groups }) as Parts);
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=\.) (?=[A-Z])/);
}
