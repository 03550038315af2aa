import { and, eq, gt, lte } from "drizzle-orm";
import { barsOf, type Excerpt } from "../../core/market/excerpts.ts";
import { type Answer, cacheKey, type Kind, type Question } from "../../core/market/questions.ts";
import { logBug } from "../../core/privacy/log.ts";
import { DAY_MS, SECOND_MS } from "../../core/values/calendar.ts";
import type { MarketSource } from "../../providers/market/market-source.ts";
import { knownSecrets } from "../../providers/secrets.ts";
import type { Bindings } from "../bindings.ts";
import { spend } from "./allowances.ts";
import type { Surroundings } from "./gate.ts";
import { askInTurn, betterOf, isOutage } from "./refresh.ts";
import { answers, pauses } from "./schema.ts";
import { openSources } from "./sources.ts";

// Announcements are large, and are asked for by dates that move on.
const KEPT_DAYS: Record<Kind, number> = { quote: 7, history: 7, search: 7, rates: 7, sens: 1 };
const MIN_KV_TTL_SECONDS = 60;
const MAX_REMEMBERED_OUTAGES = 1000;

/** Answers from its own store while that is fresh, and otherwise asks the sources once for all who wait. */
export class Feed {
  readonly #sources: MarketSource[];
  readonly #refreshes = new Map<string, Promise<Answer>>();
  // In memory, so that questions which no source will take cost none of the plan's rows.
  readonly #outages = new Map<string, Answer>();

  constructor(
    private readonly around: Surroundings,
    private readonly bindings: Bindings,
  ) {
    this.#sources = openSources(around);
  }

  async answer(question: Question, patienceMs: number): Promise<Answer> {
    const { config, clock } = this.around;
    const key = cacheKey(config, question);
    const stored = this.#read(key);
    if (stored && stored.freshUntilMs > clock()) return stored;
    const latest = this.#outages.get(key);
    if (latest && latest.freshUntilMs > clock()) return betterOf(stored, latest);

    const refresh =
      this.#refreshes.get(key) ?? this.#refresh(key, question, stored).finally(() => this.#refreshes.delete(key));
    this.#refreshes.set(key, refresh);
    const message = "The source is slow to answer. Its answer will be kept for the next call.";
    return (
      (await within(patienceMs, refresh)) ??
      betterOf(stored, { ok: false, code: "SOURCE_UNAVAILABLE", message, freshUntilMs: 0 })
    );
  }

  excerptOf(answer: Answer, excerpt: Excerpt): Answer {
    if (!answer.ok || !("bars" in answer.value)) return answer;
    return { ...answer, value: { ...answer.value, bars: barsOf(answer.value, excerpt, this.around.config.calendar) } };
  }

  probe(ticker: string): Promise<Answer[]> {
    const priceSources = this.#sources.filter((source) => "quote" in source);
    return Promise.all(priceSources.map((source) => askInTurn([source], { kind: "quote", ticker }, this.around)));
  }

  async #refresh(key: string, question: Question, expired: Answer | undefined): Promise<Answer> {
    const latest = await askInTurn(this.#sources, question, this.around);
    const answer = betterOf(expired, latest);
    if (!latest.ok && isOutage(latest)) {
      if (this.#outages.size >= MAX_REMEMBERED_OUTAGES) this.#outages.clear();
      this.#outages.set(key, latest);
    } else {
      this.#store(key, answer, KEPT_DAYS[question.kind] * DAY_MS);
      // No caller waits for KV.
      if (question.kind !== "history") void this.#publish(key, answer);
    }
    return answer;
  }

  #read(key: string): Answer | undefined {
    const { db, clock } = this.around;
    return db
      .select()
      .from(answers)
      .where(and(eq(answers.key, key), gt(answers.keptUntilMs, clock())))
      .get()?.answer;
  }

  #store(key: string, answer: Answer, keptForMs: number): void {
    const { db, clock } = this.around;
    const set = { answer, keptUntilMs: answer.ok ? answer.fetchedAtMs + keptForMs : answer.freshUntilMs };
    db.insert(answers)
      .values({ key, ...set })
      .onConflictDoUpdate({ target: answers.key, set })
      .run();
    // The day's first write clears out, so that the object needs no alarm.
    if (spend(db, "clearing", { callsPerDay: 1 }, clock())) return;
    db.delete(answers).where(lte(answers.keptUntilMs, clock())).run();
    db.delete(pauses)
      .where(lte(pauses.untilMs, clock() - DAY_MS))
      .run();
  }

  /** Past the day's budget, or when KV fails, the Worker simply comes here for the answer. */
  async #publish(key: string, answer: Answer): Promise<void> {
    const { db, config, clock } = this.around;
    if (spend(db, "kv_writes", { callsPerDay: config.kvWritesPerDay }, clock())) return;
    const expirationTtl = Math.max(Math.ceil((answer.freshUntilMs - clock()) / SECOND_MS), MIN_KV_TTL_SECONDS);
    try {
      await this.bindings.MARKET_CACHE.put(key, JSON.stringify(answer), { expirationTtl });
    } catch (error) {
      logBug("writing the market cache", error, knownSecrets(this.bindings));
    }
  }
}

/** Undefined if the work takes longer. It carries on, and no timer outlives it. */
async function within<Value>(durationMs: number, work: Promise<Value>): Promise<Value | undefined> {
  const { promise: late, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => resolve(undefined), durationMs);
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
