import type { Excerpt } from "../../core/market/excerpts.ts";
import type { Answer, Question } from "../../core/market/questions.ts";
import type { Environment } from "../../core/values/environment.ts";

export interface MarketFeedRpc {
  /** One answer for each question, in order, within that time. A history has only the bars of the `excerpt`. */
  answer(questions: Question[], environment: Environment, patienceMs: number, excerpt?: Excerpt): Promise<Answer[]>;
  /** A quote from each source of prices, in their order. Nothing is read from a cache or written to one. */
  probe(ticker: string, environment: Environment): Promise<Answer[]>;
}
