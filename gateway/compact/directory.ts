import type { Tier } from "../../core/values/access.ts";
import { slugOf, wordsOf } from "../words.ts";
import { type Action, actionNamed } from "./actions.ts";
import { Ranking, type Searchable } from "./ranking.ts";

/** An operation as the compact tools see it. */
export interface Entry {
  name: string;
  title: string;
  toolset: string;
  tier: Tier;
  description: string;
  keywords?: string;
  /** Unless given, it is read from the name and the tier. */
  action?: Action;
  /** What it acts on. Search prefers an operation whose subject is no wider than the request. */
  subject?: string;
  /** What describe_operation adds, such as the input's schema. */
  details(): Record<string, unknown>;
}

/** Finds a catalog's operations, by name or from everyday words. */
export class Directory {
  readonly #byName: Map<string, Entry>;
  #ranking: Ranking | undefined;

  constructor(readonly entries: readonly Entry[]) {
    this.#byName = new Map(entries.map((entry) => [entry.name, entry]));
  }

  /** Case and punctuation are ignored where only one operation then fits. */
  find(name: string): Entry | undefined {
    const exact = this.#byName.get(name);
    if (exact) return exact;
    const slug = slugOf(name);
    const alike = this.entries.filter((entry) => slugOf(entry.name) === slug);
    return alike.length === 1 ? alike[0] : undefined;
  }

  /** Best first. */
  search(query: string): Entry[] {
    // Built at the first search, which many hosts never make.
    this.#ranking ??= new Ranking(this.entries.map(searchable));
    const found = [this.find(query), ...this.#ranking.search(query).map((name) => this.#byName.get(name))];
    return [...new Set(found)].filter((entry) => entry !== undefined);
  }
}

function searchable(entry: Entry): Searchable {
  const named = actionNamed(wordsOf(entry.name)[0] ?? "");
  return {
    ...entry,
    action: entry.action ?? named ?? (entry.tier === "read" ? "get" : "act"),
    subject: entry.subject ?? "",
  };
}
