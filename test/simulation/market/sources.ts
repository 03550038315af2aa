import { toRands } from "../model/facts.ts";
import { asResponse } from "../network.ts";
import { dateOf, dayFrom, timeOn } from "../paying/calendar.ts";
import { DAY, dayOf, HOUR, MINUTE, SECOND } from "../time.ts";
import type { World } from "../world.ts";
import type { MOODS } from "./moods.ts";

export const ORIGINS = { yahoo: "https://yahoo.invalid", eodhd: "https://eodhd.invalid" };
export type SourceName = keyof typeof ORIGINS;
export const TICKERS = ["NPN", "SBK", "SOL", "MTN"];
/** No holiday falls in the six weeks after it. */
export const FIRST_DAY = dayFrom("2031-05-02");

const isSession = (day: number) => new Date(day * DAY).getUTCDay() % 6 !== 0;
const closeMs = (day: number) => timeOn(day, 17);

/** The time of the last trade by then. There is one each minute of a session. */
export function lastTradeMs(atMs: number): number {
  const day = dayOf(atMs);
  if (!isSession(day) || atMs < timeOn(day, 9)) return lastTradeMs(timeOn(day, 0) - 1);
  return Math.min(atMs - (atMs % MINUTE), closeMs(day));
}

/** What a share really traded at. No two shares, and no two minutes of a week, have the same price. */
export function priceCents(ticker: string, tradeMs: number) {
  return (TICKERS.indexOf(ticker) + 5) * 20_000 + (((tradeMs / MINUTE) * 7919) % 10_007);
}

/** Yahoo and EODHD, over one true market. */
export class Sources {
  readonly moods: Record<SourceName, (typeof MOODS)[number] | "sound"> = { yahoo: "sound", eodhd: "sound" };
  /** Each true price that a source has given, as "source ticker time". */
  readonly given = new Set<string>();

  constructor(private readonly world: World) {
    for (const name of ["yahoo", "eodhd"] as const)
      world.hosts.set(ORIGINS[name], (url, { signal }) => this.#fetch(name, new URL(url), signal));
  }

  #fetch(name: SourceName, url: URL, signal: AbortSignal) {
    const { model, timeline, random } = this.world;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    signal.addEventListener("abort", () => reject(new Error("Timed out")));
    const mood = this.moods[name];
    model.count(`price source ${mood}`);
    if (mood === "hanging") return promise;
    const status = { down: 503, throttling: 429, "refusing the key": 403 }[mood as string] ?? 200;
    const isData = status === 200 && mood !== "answering with a page";
    const body = isData ? JSON.stringify(this.#answer(name, url)) : `<html>Sorry, ${url.href}</html>`;
    const delayMs = random.between(1, this.world.suffers(0.1) ? 5 * SECOND : 400);
    timeline.after(delayMs, "source answers", () => resolve(asResponse({ status, body })));
    return promise;
  }

  #answer(name: SourceName, { pathname }: URL) {
    const { timeline, random } = this.world;
    const mood = this.moods[name];
    const asked = /([A-Z]+)\.J/.exec(pathname)?.[1] ?? "";
    // EODHD names neither the share nor the currency, so nobody could notice those two.
    const ticker = mood === "of another share" && name === "yahoo" ? TICKERS.find((each) => each !== asked) : asked;
    const lagMs = mood === "stale" ? random.pick([2 * HOUR, DAY, 3 * DAY]) : 15 * MINUTE;
    const latestMs = lastTradeMs(timeline.nowMs - lagMs);
    const days = Array.from({ length: dayOf(latestMs) - FIRST_DAY + 1 }, (_, index) => FIRST_DAY + index);
    const trades = days.filter(isSession).map((day) => Math.min(closeMs(day), latestMs));
    const figure = (tradeMs: number) => {
      const cents = priceCents(ticker ?? "", tradeMs);
      if (mood === "without prices") return random.pick([null, 0, -cents, "NA"]);
      if (mood === "in dollars" && name === "yahoo") return cents / 18;
      if (mood === "in rands" && dayOf(tradeMs) === dayOf(latestMs)) return Number(toRands(cents));
      this.given.add(`${name} ${ticker} ${tradeMs}`);
      return cents;
    };
    const timestamp = (mood === "dated ahead" ? timeline.nowMs + random.pick([2 * HOUR, 3 * DAY]) : latestMs) / SECOND;

    if (name === "eodhd") {
      if (pathname.includes("/real-time/")) return { timestamp, close: figure(latestMs) };
      const closed = pathname.includes("/eod/") ? trades.filter((atMs) => atMs === closeMs(dayOf(atMs))) : [];
      return closed.map((atMs) => ({ date: dateOf(dayOf(atMs)), close: figure(atMs), volume: dayOf(atMs) }));
    }
    const meta = {
      symbol: `${ticker}.JO`,
      currency: mood === "in dollars" ? "USD" : "ZAc",
      regularMarketPrice: figure(latestMs),
      regularMarketTime: timestamp,
    };
    const quote = [{ close: trades.map(figure), volume: trades.map(dayOf) }];
    const opens = trades.map((atMs) => timeOn(dayOf(atMs), 9) / SECOND);
    return { chart: { result: [{ meta, timestamp: opens, indicators: { quote } }] } };
  }
}
