/**
 * A whole number of ten-thousandths of a rand, or of an index point. Whole cents would not do:
 * dividends, adjusted closes and the cheapest shares come in fractions of one.
 */
export type Price = number;

export type Unit = "ZAR" | "points";
/** What a source's figures count. */
export type Denomination = "cents" | "rands" | "points";

const PRICE_DIGITS = 4;
const PER_FIGURE: Record<Denomination, number> = { cents: 100, rands: 10_000, points: 10_000 };

/** `ZAc` and `ZAR` differ a hundredfold, and nothing else is guessed at. */
export function denominationOf(currency: unknown): Denomination | undefined {
  if (currency === "ZAc" || currency === "ZAC") return "cents";
  return currency === "ZAR" ? "rands" : undefined;
}

export function unitOf(denomination: Denomination): Unit {
  return denomination === "points" ? "points" : "ZAR";
}

/** The one place where cents become rands. Undefined for null, zero, "NA" and whatever else is no price. */
export function toPrice(figure: unknown, denomination: Denomination): Price | undefined {
  if (typeof figure !== "number") return undefined;
  const price = Math.round(withoutFloatNoise(figure) * PER_FIGURE[denomination]);
  return Number.isSafeInteger(price) && price > 0 ? price : undefined;
}

/** Yahoo keeps 32-bit floats, so 4567.89 arrives as 4567.89013671875. */
function withoutFloatNoise(figure: number): number {
  if (Number.isInteger(figure)) return figure;
  for (let digits = 6; digits <= 9; digits++) {
    const shorter = Number(figure.toPrecision(digits));
    if (Math.fround(shorter) === figure) return shorter;
  }
  return figure;
}

/** `1234.56`, with up to two more decimals only where they are not zero. */
export function priceText(price: Price): string {
  const text = decimalText(price, PRICE_DIGITS);
  if (price % 10 !== 0) return text;
  return text.slice(0, price % 100 === 0 ? -2 : -1);
}

/** To two decimals. */
export function percentChangeText(from: Price, to: Price): string {
  return percentText(to - from, from);
}

/** To two decimals. */
export function percentText(part: number | bigint, whole: number | bigint): string {
  return decimalText(divideRounding(BigInt(part) * 10_000n, BigInt(whole)), 2);
}

/** What a decimal quantity is worth, to the nearest cent. */
export function valueInCents(price: Price, quantity: string): bigint {
  const [whole = "", fraction = ""] = quantity.split(".");
  return divideRounding(BigInt(price) * BigInt(whole + fraction), 10n ** BigInt(fraction.length + PRICE_DIGITS - 2));
}

export function centsText(cents: bigint): string {
  return decimalText(cents, 2);
}

/** A half goes away from zero. */
function divideRounding(dividend: bigint, divisor: bigint): bigint {
  return (2n * dividend + (dividend < 0n ? -divisor : divisor)) / (2n * divisor);
}

function decimalText(scaled: bigint | number, decimals: number): string {
  const digits = String(scaled < 0n ? -scaled : scaled).padStart(decimals + 1, "0");
  return `${scaled < 0n ? "-" : ""}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}
