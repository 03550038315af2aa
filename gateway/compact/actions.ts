import { wordsOf } from "../words.ts";

/** What an operation does to its subject. To `act` is any other write, such as sending or refunding. */
export type Action = "list" | "get" | "create" | "update" | "delete" | "act";

const VERBS: [Action, string][] = [
  ["list", "list browse search"],
  ["get", "get show fetch retrieve view see look lookup find read download display"],
  ["create", "create add new make raise issue start open register record post initiate generate"],
  ["update", "update edit change modify rename amend correct adjust patch"],
  ["delete", "delete remove erase"],
];
const ACTION_OF = new Map(VERBS.flatMap(([action, verbs]) => wordsOf(verbs).map((verb) => [verb, action] as const)));
const QUESTION = /^(?:what|which|who|whose|when|where|why|how|is|are|was|were|did|has|have|does|any|anything)$/;
const POLITE = /^(?:please |(?:how (?:do|can)|can|could) (?:i|we|you) |(?:i|we) (?:want|need|would like) to |how to )+/;
const DETERMINER = /^(?:an?|the|my|our|this|that|these|all|some|many|money|out|up|off)$/;

/** How well each action answers a request of each kind. One that is not listed is a poor answer. */
const FITS: Record<Action | "read" | "unknown", Partial<Record<Action, number>>> = {
  list: { list: 1, get: 0.7 },
  get: { get: 1, list: 0.85 },
  read: { list: 1, get: 1 },
  create: { create: 1, act: 0.8, update: 0.5 },
  update: { update: 1, act: 0.6, create: 0.6 },
  delete: { delete: 1, act: 0.7, update: 0.6 },
  act: { act: 1, create: 1, update: 0.8, delete: 0.8 },
  unknown: { list: 1, get: 0.95, create: 0.85, act: 0.85, update: 0.75, delete: 0.7 },
};
const POOR_FIT = 0.4;

export function actionNamed(word: string): Action | undefined {
  return ACTION_OF.get(word);
}

/** From how a request, or a later clause of it, begins: how well an operation with each action would answer it, up to 1. */
export function fitOf(request: string): (action: Action) => number {
  const kinds = request
    .split(/[,;:]|\.\s/)
    .map((clause) => kindOf(wordsOf(clause).join(" ").replace(POLITE, "").split(" ")));
  const fits = FITS[kinds.find((kind) => kind !== "unknown") ?? "unknown"];
  return (action) => fits[action] ?? POOR_FIT;
}

function kindOf([first = "", ...rest]: string[]): keyof typeof FITS {
  const named = actionNamed(first);
  const isOfMany = rest.some((word) => /[^su']s$/.test(word) && word.length > 3 && word !== "details");
  if (named === "get") return isOfMany ? "list" : "get";
  if (named) return named;
  if (QUESTION.test(first)) return isOfMany ? "list" : "read";
  if (/^(?:check|verify|validate|preview)$/.test(first)) return "unknown";
  // "Charge a card" is an order, where "charge details" is a thing.
  return DETERMINER.test(rest[0] ?? "") ? "act" : "unknown";
}
