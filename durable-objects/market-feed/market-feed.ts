import { DurableObject } from "cloudflare:workers";
import { drizzle } from "drizzle-orm/durable-sqlite";
import type { Excerpt } from "../../core/market/excerpts.ts";
import type { Answer, Miss, Question } from "../../core/market/questions.ts";
import { readMarketConfig } from "../../core/market/settings.ts";
import { systemClock } from "../../core/values/calendar.ts";
import type { Environment } from "../../core/values/environment.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../bindings.ts";
import { migrateTo } from "../migrate.ts";
import { RowMeter } from "../witness/row-meter.ts";
import { Feed } from "./feed.ts";
import migrations from "./migrations/migrations.js";
import type { MarketFeedRpc } from "./rpc.ts";

/** The only caller of market sources and the only writer of their cache, for both environments. */
export class MarketFeed extends DurableObject<Bindings> implements MarketFeedRpc {
  // They share the stored answers and counts, but not an outage, which may be only the sandbox's share running out.
  readonly #feeds: Record<Environment, Feed | Refusal>;

  constructor(state: DurableObjectState, bindings: Bindings) {
    super(state, bindings);
    const db = drizzle(new RowMeter(state.storage, bindings, systemClock).storage, { casing: "snake_case" });
    void state.blockConcurrencyWhile(() => migrateTo(state.storage, migrations));
    const config = readMarketConfig(bindings);
    const feedFor = (environment: Environment): Feed | Refusal =>
      config instanceof Refusal
        ? config
        : new Feed({ environment, db, config, clock: systemClock, fetch: (url, init) => fetch(url, init) }, bindings);
    this.#feeds = { sandbox: feedFor("sandbox"), production: feedFor("production") };
  }

  async answer(
    questions: Question[],
    environment: Environment,
    patienceMs: number,
    excerpt?: Excerpt,
  ): Promise<Answer[]> {
    const feed = this.#feeds[environment];
    if (feed instanceof Refusal) return questions.map(() => missOf(feed));
    const answers = await Promise.all(questions.map((question) => feed.answer(question, patienceMs)));
    return excerpt ? answers.map((answer) => feed.excerptOf(answer, excerpt)) : answers;
  }

  async probe(ticker: string, environment: Environment): Promise<Answer[]> {
    const feed = this.#feeds[environment];
    return feed instanceof Refusal ? [missOf(feed)] : feed.probe(ticker);
  }
}

function missOf({ code, message }: Refusal): Miss {
  return { ok: false, code, message, freshUntilMs: 0 };
}
