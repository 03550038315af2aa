import type { Excerpt } from "../../core/market/excerpts.ts";
import {
  type Answer,
  cacheKey,
  type Found,
  type Kind,
  type Question,
  refusalOf,
  type ValueOf,
} from "../../core/market/questions.ts";
import type { MarketConfig } from "../../core/market/settings.ts";
import { logBug } from "../../core/privacy/log.ts";
import { type Clock, SECOND_MS } from "../../core/values/calendar.ts";
import type { Environment } from "../../core/values/environment.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../../durable-objects/bindings.ts";
import { knownSecrets } from "../../providers/secrets.ts";

// A question can take four calls to its sources, and the free plan allows one invocation 50.
const QUESTIONS_PER_CALL = 12;
const PATIENCE_MS = 6 * SECOND_MS;
const MAX_REMEMBERED_QUOTES = 500;

export interface Market {
  environment: Environment;
  bindings: Bindings;
  config: MarketConfig;
  clock: Clock;
}

export type Outcome<Of extends Kind> = Found<ValueOf<Of>> | Refusal;

// An answer does not change while it is fresh, so this isolate need read a quote only once.
const rememberedQuotes = new WeakMap<MarketConfig, Map<string, Answer>>();

export async function lookUp<Of extends Kind>(market: Market, question: Question & { kind: Of }): Promise<Outcome<Of>> {
  const [outcome = new Refusal("INTERNAL_ERROR")] = await lookUpAll<Of>(market, [question]);
  return outcome;
}

/** From memory, then with one read of KV, then from MarketFeed. The outcomes are in the questions' order. */
export async function lookUpAll<Of extends Kind>(
  market: Market,
  questions: (Question & { kind: Of })[],
): Promise<Outcome<Of>[]> {
  const { config, clock } = market;
  const memory = rememberedQuotes.get(config) ?? new Map<string, Answer>();
  rememberedQuotes.set(config, memory);
  const keyed = questions.map((question) => [cacheKey(config, question), question] as const);
  const open = new Map<string, Question>(keyed);
  const answers = new Map<string, Answer>();

  function settle(key: string, answer: Answer): void {
    // Both environments read this memory, and an outage may be only the sandbox's.
    const isGood = answer.ok && answer.refreshProblem === undefined;
    if (isGood && open.get(key)?.kind === "quote" && memory.get(key) !== answer) {
      if (memory.size >= MAX_REMEMBERED_QUOTES) memory.clear();
      memory.set(key, answer);
    }
    answers.set(key, answer);
    open.delete(key);
  }
  function settleFrom(cached: Map<string, Answer | null>): void {
    for (const key of open.keys()) {
      const answer = cached.get(key);
      if (answer && answer.freshUntilMs > clock()) settle(key, answer);
    }
  }

  settleFrom(memory);
  if (open.size > 0) settleFrom(await readKv(market, [...open.keys()]));
  for (const [key, answer] of await askFeed(market, open)) settle(key, withoutStrayMock(config, answer));
  return keyed.map(([key]) => outcomeOf(answers.get(key)) as Outcome<Of>);
}

/** By ticker, straight from MarketFeed. No history is in KV. */
export async function lookUpHistories(
  market: Market,
  tickers: string[],
  from: string,
  excerpt: Excerpt,
): Promise<Map<string, Outcome<"history">>> {
  const questions = new Map(tickers.map((ticker) => [ticker, { kind: "history" as const, ticker, from }]));
  const answers = await askFeed(market, questions, excerpt);
  return new Map(
    answers.map(([name, answer]) => [name, outcomeOf(withoutStrayMock(market.config, answer)) as Outcome<"history">]),
  );
}

async function readKv({ bindings }: Market, keys: string[]): Promise<Map<string, Answer | null>> {
  try {
    return await bindings.MARKET_CACHE.get<Answer>(keys, "json");
  } catch (error) {
    logBug("reading the market cache", error, knownSecrets(bindings));
    return new Map();
  }
}

/** One batch after another: Cloudflare counts the requests of calls that overlap against the last of them. */
async function askFeed(
  { bindings, environment, clock }: Market,
  open: Map<string, Question>,
  excerpt?: Excerpt,
): Promise<[string, Answer][]> {
  const deadlineMs = clock() + PATIENCE_MS;
  const answered: [string, Answer][] = [];
  for (const batch of Map.groupBy(open, (_, index) => Math.floor(index / QUESTIONS_PER_CALL)).values()) {
    const questions = batch.map(([, question]) => question);
    const patienceMs = Math.max(0, deadlineMs - clock());
    const answers = await bindings.MARKET_FEED.getByName("market").answer(questions, environment, patienceMs, excerpt);
    answered.push(...answers.map((answer, index): [string, Answer] => [batch[index]?.[0] ?? "", answer]));
  }
  return answered;
}

/** Just after a deploy, MarketFeed can still be running on the old settings. */
function withoutStrayMock({ isMock }: MarketConfig, answer: Answer): Answer {
  if (isMock || !answer.ok || answer.source !== "mock") return answer;
  return { ok: false, code: "SOURCE_UNAVAILABLE", message: "The market settings are changing.", freshUntilMs: 0 };
}

function outcomeOf(answer: Answer | undefined): Outcome<Kind> {
  if (!answer) throw new Error("MarketFeed left a question unanswered");
  return answer.ok ? answer : refusalOf(answer);
}
