import { MAX_CENTS, splitRands } from "../values/money.ts";
import { type Cell, shownText } from "./table.ts";

/** Signed, and to the nearest cent. */
type Figure = { ok: true; cents: number; isRounded: boolean } | { ok: false; problem: string };

// Not every ISO code: many are also words or initials.
const OTHER_CURRENCY =
  /(?<![a-z])(?:USD|EUR|GBP|AUD|NZD|CAD|CHF|JPY|CNY|RMB|INR|AED|HKD|SGD|BWP|NAD|LSL|SZL|MZN|ZMW|ZWL|ZWG|KES|NGN|MUR|dollars?|euros?|pounds?|pula)(?![a-z])|\p{Sc}/iu;
const OTHER_UNIT =
  /(?:\b(?:ZAR|R) ?['’`]?|(?<!\d)['’`(])000s?\b|\bR['’]m\b|\b(?:thousands|millions|duisende|in cents)\b/i;
const NEGATIVE = /^(?:(?<before>(?:ZAR|R)? ?)[-−] ?(?<after>.*)|(?:ZAR|R)? ?\((?<inside>.*)\)|(?<ahead>.*\d) ?-)$/i;
// Within a millionth of a rand of a whole cent. Excel's own sums leave that much.
const DUST = /^(?:0*$|0000|9999)/;

export function otherCurrencyIn(text: string): string | undefined {
  return OTHER_CURRENCY.exec(text)?.[0];
}

/** As in "Amounts in R'000". */
export function otherUnitIn(text: string): string | undefined {
  return OTHER_UNIT.exec(text)?.[0];
}

export function isRandCurrency(text: string): boolean {
  return /^(?:ZAR|R|(?:SA |South African )?rands?)$/i.test(text);
}

/** The name of a currency, and nothing else. */
export function isCurrency(text: string): boolean {
  return (isRandCurrency(text) && text.length > 1) || otherCurrencyIn(text) === text;
}

/** Also with its name after it, as in "ZAR - South African Rand". */
export function saysRands(text: string): boolean {
  return isRandCurrency(text) || /^ZAR\b/i.test(text);
}

/** The figure that a cell holds, whatever currency it shows. */
export function heldFigure(cell: Cell | undefined): Figure {
  if (typeof cell !== "object") return readFigure(cell ?? "", { isFromNumber: false });
  if (cell.day !== undefined) return { ok: false, problem: "is a date, and must be an amount in rands" };
  return readFigure(cell.number ?? cell.shown, { isFromNumber: cell.number !== undefined });
}

/** The figure that a cell shows, where its format rounds or scales what it holds. */
export function shownFigure(cell: Cell | undefined): Figure {
  const held = heldFigure(cell);
  if (typeof cell !== "object" || cell.number === undefined || !held.ok || held.cents === 0) return held;
  const digits = shownText(cell).replaceAll(/ZAR|rands?|R|[\s,()+−-]/gi, "");
  const shown = readFigure(digits.replace(/^\./, "0.").replace(/\.$/, ""), { isFromNumber: true });
  return shown.ok ? { ...shown, cents: shown.cents * Math.sign(held.cents) } : shown;
}

export function isAmount(text: string): boolean {
  return /\d/.test(text) && heldFigure(text).ok;
}

function readFigure(text: string, origin: { isFromNumber: boolean }): Figure {
  const negative = NEGATIVE.exec(text)?.groups;
  const unsigned = negative ? (negative.inside ?? negative.ahead ?? `${negative.before}${negative.after}`) : text;
  const parts = splitRands(unsigned.replace(/^\+|^0+(?=\d{10})/, ""), origin);
  if (!parts.ok) return parts;
  if (parts.beyondCents !== "" && /,\d{3}$/.test(unsigned)) {
    return { ok: false, problem: "is ambiguous: the comma could mark thousands or decimals" };
  }
  const cents = parts.cents + (parts.beyondCents >= "5" ? 1 : 0);
  if (cents > MAX_CENTS) return { ok: false, problem: "is too large" };
  return { ok: true, cents: negative ? 0 - cents : cents, isRounded: !DUST.test(parts.beyondCents) };
}
