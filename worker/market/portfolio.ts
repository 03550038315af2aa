import type { InputOf, OutputOf } from "../../core/contract/tools/catalog.ts";
import { centsText, percentText, type Price, priceText, type Unit, valueInCents } from "../../core/market/prices.ts";
import { barOn, doubtsAbout, refuseRestated } from "../../core/market/returns.ts";
import { jseCode } from "../../core/market/tickers.ts";
import { sastDay } from "../../core/values/calendar.ts";
import { addDays } from "../../core/values/days.ts";
import { FIRST_CALENDAR_DAY } from "../../core/values/holidays.ts";
import { toCents } from "../../core/values/money.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { lookUpAll, type Market } from "./cache.ts";
import { historiesOn, timeOfBar } from "./history.ts";
import { jointOrigin, noneAvailable, notACode, type Origin, originOf } from "./presentation.ts";
import { quoteOrigin } from "./quotes.ts";

type Portfolio = OutputOf<"value_portfolio">;
type Gain = Pick<Portfolio, "cost_zar" | "gain_zar" | "gain_percent">;
/** By ticker. */
type Prices = Map<string, { name?: string; unit: Unit; price: Price; origin: Origin } | Refusal>;

export async function valuePortfolio(
  market: Market,
  { holdings, date }: InputOf<"value_portfolio">,
): Promise<Portfolio | Refusal> {
  const today = sastDay(market.clock());
  const day = date && date !== today ? market.config.calendar.sessionBefore(addDays(date, 1)).day : undefined;
  if ((date && date > today) || (day && day < FIRST_CALENDAR_DAY)) {
    const message = `date must be from the first trading day of 1995 to ${today}.`;
    return new Refusal("INVALID_ARGUMENT", message, { field: "date" });
  }
  const codes = holdings.flatMap(({ ticker }) => jseCode(ticker) ?? []);
  const prices = await (day ? closesOn(market, codes, day) : latestPrices(market, codes));

  const items: (Portfolio["items"][number] & Origin)[] = [];
  const unpriced: { ticker: string; quantity: string; refusal: Refusal }[] = [];
  let [totalCents, totalCostCents] = [0n, 0n];
  for (const { ticker: written, quantity, cost_zar } of holdings) {
    const ticker = jseCode(written) ?? written;
    const found = prices.get(ticker) ?? notACode(written);
    if (found instanceof Refusal || found.unit !== "ZAR") {
      unpriced.push({ ticker, quantity, refusal: found instanceof Refusal ? found : indexHeld() });
      continue;
    }
    const cents = valueInCents(found.price, quantity);
    const costCents = cost_zar === undefined ? undefined : BigInt(toCents(cost_zar));
    totalCents += cents;
    totalCostCents += costCents ?? 0n;
    items.push({
      ticker,
      name: found.name,
      quantity,
      price_zar: priceText(found.price),
      value_zar: centsText(cents),
      ...(costCents !== undefined && gainOf(cents, costCents)),
      ...found.origin,
    });
  }
  if (items.length === 0) {
    // A total of nothing would read as a portfolio worth zero.
    return noneAvailable(
      unpriced.map(({ ticker, refusal }) => [ticker, refusal]),
      "No holding has a price",
    );
  }

  const uncosted = items.filter(({ cost_zar }) => cost_zar === undefined).map(({ ticker }) => ticker);
  const notes = [
    unpriced.length > 0 &&
      `total_zar leaves out ${unpriced.length} of ${holdings.length} holdings, which have no price. See unpriced.`,
    day !== undefined && day !== date && `The JSE was closed on ${date}, so these are the closes of ${day}.`,
    uncosted.length > 0 &&
      uncosted.length < items.length &&
      `There is no total gain without the cost of ${uncosted.join(", ")}.`,
  ].filter((note) => note !== false);
  return {
    unit: "ZAR",
    date: day,
    total_zar: centsText(totalCents),
    ...(uncosted.length === 0 && gainOf(totalCents, totalCostCents)),
    complete: unpriced.length === 0,
    items,
    unpriced: unpriced.map(({ refusal: { code, message }, ...holding }) => ({ ...holding, code, message })),
    ...jointOrigin(items, notes),
  };
}

async function latestPrices(market: Market, codes: string[]): Promise<Prices> {
  const outcomes = await lookUpAll(
    market,
    codes.map((ticker) => ({ kind: "quote" as const, ticker })),
  );
  return new Map(
    outcomes.map((found, index) => [
      codes[index] ?? "",
      found instanceof Refusal ? found : { ...found.value, origin: quoteOrigin(market, found) },
    ]),
  );
}

async function closesOn(market: Market, codes: string[], day: string): Promise<Prices> {
  const prices: Prices = new Map();
  for (const [ticker, found] of await historiesOn(market, codes, day, [day])) {
    if (found instanceof Refusal) {
      prices.set(ticker, found);
      continue;
    }
    const { name, unit, notes } = found.value;
    const bar = refuseRestated(found.value, day) ?? barOn(found, day);
    if (bar instanceof Refusal) prices.set(ticker, bar);
    else {
      const origin = originOf(found, { asOf: timeOfBar(found, day), notes: [...notes, ...doubtsAbout(bar)] });
      prices.set(ticker, { name, unit, price: bar.close, origin });
    }
  }
  return prices;
}

function gainOf(valueCents: bigint, costCents: bigint): Gain {
  return {
    cost_zar: centsText(costCents),
    gain_zar: centsText(valueCents - costCents),
    gain_percent: costCents > 0n ? percentText(valueCents - costCents, costCents) : undefined,
  };
}

function indexHeld(): Refusal {
  return new Refusal("NO_DATA", "An index has points, not a price in rands. Use the code of the ETF that is held.");
}
