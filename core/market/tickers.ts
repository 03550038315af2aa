import { visibleText } from "../values/text.ts";

const INDEX_NAMES = new Map([
  ["TOP40", "J200"],
  ["MIDCAP", "J201"],
  ["SMALLCAP", "J202"],
  ["ALLSHARE", "J203"],
  ["ALSI", "J203"],
  ["RESOURCE10", "J210"],
  ["RESI10", "J210"],
  ["INDUSTRIAL25", "J211"],
  ["INDI25", "J211"],
  ["FINANCIAL15", "J212"],
  ["FINI15", "J212"],
  ["LISTEDPROPERTY", "J253"],
  ["SAPY", "J253"],
]);

const NEW_CODES = new Map([
  ["AMS", "VAL"],
  ["TCP", "NTU"],
]);

const WRITTEN_CODE =
  /^(?:(?:JSE|XJSE|JNB)(?: ?: ?| ))?[$^]?(?<code>[A-Z0-9]{3,6})(?:(?: ?[.:] ?| )(?:JO|JSE|XJSE|JNB|SJ|INDX)(?: EQUITY)?)?$/;
const LONGEST_WRITTEN = 200;
const CURRENCY_PAIR = /^(?:[A-Z]{3}[ /-]?ZAR|ZAR[ /-]?[A-Z]{3}|ZAR)(?:=X)?$/;

/** The JSE code in a ticker as people and other services write it: `npn`, `NPN.JO`, `JSE:NPN`, `Top 40`. */
export function jseCode(written: string): string | undefined {
  if (written.length > LONGEST_WRITTEN) return undefined;
  const text = visibleText(written).toUpperCase();
  if (CURRENCY_PAIR.test(text)) return undefined;
  const indexName = text.replaceAll(/\b(?:THE|FTSE|JSE|INDEX)\b|[ /:-]/g, "");
  return INDEX_NAMES.get(indexName) ?? WRITTEN_CODE.exec(text)?.groups?.code;
}

/** What to say of a ticker that has no `jseCode`. It follows the argument's name. */
export function tickerProblem(written: string): string {
  return CURRENCY_PAIR.test(visibleText(written).toUpperCase())
    ? "is a currency pair; call get_rates"
    : "must be one JSE code, such as NPN, STX40 or J200; find a company's code with search_instruments";
}

export function isIndex(code: string): boolean {
  return /^J\d{3}$/.test(code);
}

/** The code that replaced this one. It is only ever suggested, since an old code can be given out again. */
export function newCodeOf(code: string): string | undefined {
  return NEW_CODES.get(code);
}
