import { MarketFeed } from "../../../durable-objects/market-feed/market-feed.ts";
import { answerMarketCall } from "../../../worker/market/calls.ts";
import { insist, type Json, toCents } from "../model/facts.ts";
import { Model } from "../model/model.ts";
import { dateOf, dayFrom, timeOn } from "../paying/calendar.ts";
import { Host, withPrefixedNames } from "../platform/host.ts";
import { DAY, dayOf, HOUR, MINUTE, SECOND } from "../time.ts";
import type { Business } from "../workload/business.ts";
import type { World } from "../world.ts";
import { MOODS } from "./moods.ts";
import { FIRST_DAY, lastTradeMs, ORIGINS, priceCents, Sources, TICKERS } from "./sources.ts";

const MOVES_PER_RUN = 250;
/** A source's delay, the cache's lifetime and a quiet spell. */
const FRESH_FOR_MS = 45 * MINUTE;
const LONGEST_WAIT_MS = 7 * SECOND;

export const MARKET_STORY = { Model, startsBy: [timeOn(FIRST_DAY + 14, 0)] };

/** The Worker's market tools, over the real MarketFeed and a cache that lags and loses. */
class Market {
  readonly sources;
  readonly #bindings: Json;
  readonly #feed;

  constructor(readonly world: World) {
    const { random, timeline, storage, model } = world;
    const cache = new Map<string, string>();
    const EODHD_API_TOKEN = random.bytes(12).toString("hex");
    model.keepSecret(EODHD_API_TOKEN);
    this.sources = new Sources(world);
    this.#feed = new Host({
      label: "feed",
      name: "market",
      storage,
      timeline,
      // The rail, whose names these would be, is never opened here.
      rename: withPrefixedNames,
      construct: (state) => new MarketFeed(state, this.#bindings),
      alarmLatenessMs: () => 0,
      clockAheadMs: () => 0,
      onThrow: world.fail,
    });
    this.#bindings = {
      EODHD_API_TOKEN,
      EODHD_CALLS_PER_DAY: random.pick(["20", "100000"]),
      MARKET_SOURCES: random.pick(["yahoo", "yahoo,eodhd", "eodhd,yahoo"]),
      YAHOO_URL: ORIGINS.yahoo,
      EODHD_URL: ORIGINS.eodhd,
      WITNESS: { getByName: () => ({ countRows: async () => 0 }) },
      MARKET_FEED: {
        getByName: () => ({
          answer: (...asked: Parameters<MarketFeed["answer"]>) => this.#feed.call((object) => object.answer(...asked)),
        }),
      },
      MARKET_CACHE: {
        get: async (keys: string[]) => new Map(keys.map((key) => [key, JSON.parse(cache.get(key) ?? "null")])),
        async put(key: string, value: string) {
          if (!world.suffers(0.1))
            timeline.after(random.between(0, MINUTE), "cache is written", () => cache.set(key, value));
        },
      },
    };
  }

  /** Between calls, as when Cloudflare puts it to sleep. */
  forget() {
    this.world.timeline.after(20 * SECOND, "feed sleeps", () => this.#feed.abort());
    return this.world.runUntil(this.world.timeline.nowMs + 21 * SECOND);
  }

  async ask(tool: "get_quote" | "get_historical", input: Json): Promise<Json> {
    const { model, timeline } = this.world;
    const context: Json = { env: this.#bindings, get: () => Date.now };
    const askedAtMs = timeline.nowMs;
    const answer: Json = await answerMarketCall(context, model.isProduction ? "production" : "sandbox", tool, input);
    this.world.trace(() => `  ${tool} answers ${JSON.stringify(answer)}`);
    insist("prompt", timeline.nowMs <= askedAtMs + LONGEST_WAIT_MS, `${tool} waited for a slow source`);
    insist("sound", answer.code !== "INTERNAL_ERROR", `${tool} failed`);
    model.checkNoLeak(JSON.stringify(answer), `the answer to ${tool}`);
    model.count(
      answer.code ? `no price: ${answer.code}` : `${answer.stale ? "stale" : "fresh"} price from ${answer.source}`,
    );
    if (answer.status === "ok") this.#check(input.ticker, answer, askedAtMs);
    return answer;
  }

  #check(ticker: string, { source, as_of, stale, price_zar, change, items: bars = [] }: Json, askedAtMs: number) {
    const insistOn = (rands: string, tradeMs: number) => {
      const isReal =
        this.sources.given.has(`${source} ${ticker} ${tradeMs}`) && toCents(rands) === priceCents(ticker, tradeMs);
      insist("real", isReal, `${source} never gave ${rands} for ${ticker} at ${new Date(tradeMs).toISOString()}`);
    };
    const closeOf = (date: string) => timeOn(dayFrom(date), 17);
    if (change) insistOn(change.previous_close_zar, closeOf(change.since));
    for (const { date, close_zar, flags } of bars) {
      if (flags?.includes("provisional") || date >= dateOf(dayOf(askedAtMs)) || stale) continue;
      insistOn(close_zar, closeOf(date));
      this.world.model.count("a day's close was checked");
    }
    const atMs = Date.parse(as_of);
    insist("real", atMs <= this.world.timeline.nowMs, `its prices are of ${as_of}, which has not come yet`);
    if (price_zar === undefined) return;
    insistOn(price_zar, atMs);
    const isOld = atMs < lastTradeMs(askedAtMs - FRESH_FOR_MS) - FRESH_FOR_MS;
    insist("real", stale || !isOld, `a price of ${as_of} is not marked as stale`);
  }
}

/** Some days of prices, from sources that fail, lag and talk nonsense. */
export async function askForPrices({ world }: Business) {
  const market = new Market(world);
  const { random, timeline, model } = world;
  const { moods } = market.sources;
  const askSomething = () => {
    const ticker = random.pick(TICKERS);
    return random.chance(0.75)
      ? market.ask("get_quote", { ticker })
      : market.ask("get_historical", { ticker, from: dateOf(FIRST_DAY) });
  };
  // Its chain is checked at the end, though no price touches it.
  await world.finish("setting up", () => world.ledger.call((object) => object.wake()));
  // An abort is the Ledger's, and would take the feed's timers with it.
  world.weather.aborts = 0;
  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    await world.runUntil(timeline.nowMs + random.between(0, random.pick([SECOND, 20 * MINUTE, 20 * MINUTE, 6 * HOUR])));
    if (random.chance(0.3))
      moods[random.pick(["yahoo", "eodhd"] as const)] = random.chance(0.4) ? "sound" : random.pick(MOODS);
    if (random.chance(0.05)) await market.forget();
    await world.finish("agent call", () => Promise.all(Array.from({ length: random.between(1, 3) }, askSomething)));
  }

  world.hasFaults = false;
  Object.assign(moods, { yahoo: "sound", eodhd: "sound" });
  await world.runUntil(timeline.nowMs + DAY);
  for (const ticker of TICKERS) {
    const { status, message } = await world.finish("winding down", () => market.ask("get_quote", { ticker }));
    insist("settles", status === "ok", `${ticker} has no price a day after its sources came back: ${message}`);
  }
  model.count("prices came back");
}
