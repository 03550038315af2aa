import MiniSearch from "minisearch";
import { wordsOf } from "../words.ts";
import { type Action, actionNamed, fitOf } from "./actions.ts";
import { meaningsIn, searchTerm, synonymsOf, termsOf, timeWordsIn } from "./search-terms.ts";

/** What search reads of an operation. */
export interface Searchable {
  name: string;
  title: string;
  toolset: string;
  description: string;
  keywords?: string;
  action: Action;
  /** What it acts on, such as the fixed parts of its path. */
  subject: string;
}

const FIELD_WEIGHTS = { subject: 2, name: 1, title: 2, keywords: 3, toolset: 0.5, lead: 1, description: 0.5 };
const SYNONYM_WEIGHT = 0.7;
// Half of all operations begin with a verb such as "get", and `fitOf` has weighed it already.
const VERB_WEIGHT = 0.3;
const TIME_WEIGHT = 0.3;
// Below 1, so that matching several of a request's words beats matching one in every field.
const DAMPING = 0.8;
// What is left of a score for each word of the subject that was not asked for.
const UNASKED_WORD_FACTOR = 0.75;
// The share of a word's letters that may be wrong. Two swapped letters count twice, so they need the second try.
const NEAR = 0.2;
const FAR = 0.35;

/** Ranks by the words that match, by the kind of action asked for, and by how little else an operation is about. */
export class Ranking {
  readonly #index: MiniSearch<Searchable & { lead: string }>;
  readonly #entries: Map<string, { action: Action; subject: string[] }>;

  constructor(entries: readonly Searchable[]) {
    this.#entries = new Map(entries.map(({ name, action, subject }) => [name, { action, subject: termsOf(subject) }]));
    this.#index = new MiniSearch({
      idField: "name",
      fields: Object.keys(FIELD_WEIGHTS),
      // A word that is said again says no more.
      tokenize: termsOf,
      processTerm: (term) => term,
      searchOptions: { boost: FIELD_WEIGHTS, tokenize: (term) => [term] },
    });
    this.#index.addAll(entries.map((entry) => ({ ...entry, lead: entry.description.split(/\.\s/, 1)[0] ?? "" })));
  }

  /** Names, best first. */
  search(request: string): string[] {
    const near = this.#ranked(request, NEAR);
    return near.length > 0 ? near : this.#ranked(request, FAR);
  }

  #ranked(request: string, fuzziness: number): string[] {
    const matched = new Set<string>();
    const scores = new Map<string, number>();
    const add = (weight: number, own: string | undefined, related: string[]): void => {
      for (const [name, score] of this.#best(own, related, fuzziness, matched))
        scores.set(name, (scores.get(name) ?? 0) + weight * score ** DAMPING);
    };
    const timeWords = timeWordsIn(request);
    for (const word of new Set(wordsOf(request))) {
      const term = searchTerm(word);
      const weight = timeWords.includes(word) ? TIME_WEIGHT : 1;
      if (term) add(actionNamed(word) ? VERB_WEIGHT : weight, term, synonymsOf(term));
    }
    for (const terms of meaningsIn(request)) add(1, undefined, terms);

    const fit = fitOf(request);
    const ranked = [...this.#entries].flatMap(([name, { action, subject }]) => {
      const score = scores.get(name);
      const unasked = subject.filter((term) => !matched.has(term)).length;
      return score ? [{ name, score: score * fit(action) * UNASKED_WORD_FACTOR ** unasked }] : [];
    });
    return ranked.toSorted((a, b) => b.score - a.score).map(({ name }) => name);
  }

  /** Each operation's score for one idea, by whichever of its words fits best. Adds those words to `matched`. */
  #best(own: string | undefined, related: string[], fuzziness: number, matched: Set<string>): Map<string, number> {
    const best = new Map<string, number>();
    for (const term of own ? [own, ...related] : related) {
      let hits = this.#index.search(term);
      // Only a word that the catalog lacks is taken for a misspelt one, and a short one is near too many others.
      if (hits.length === 0 && term === own && term.length > 3)
        hits = this.#index.search(term, { prefix: true, fuzzy: term.length > 4 && fuzziness });
      for (const { id, score, terms } of hits) {
        best.set(id, Math.max(best.get(id) ?? 0, term === own ? score : score * SYNONYM_WEIGHT));
        for (const each of terms) matched.add(each);
      }
    }
    return best;
  }
}
