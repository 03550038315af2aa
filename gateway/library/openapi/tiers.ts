import type { Tier } from "../../../core/values/access.ts";
import { isForm, isJson } from "../api/media.ts";
import { type Endpoint, listOf, textOf } from "./document.ts";
import { alternativesOf, type Field, fieldsIn, pathFields, phraseOf } from "./fields.ts";
import { find, firstWord, type Meaning, verbPlaces } from "./meaning.ts";
import * as words from "./vocabulary.ts";

export interface Verdict {
  tier: Tier;
  reason: string;
  movesMoney?: boolean;
}

/** A write is milder than destructive only if it is recognised as an ordinary create or update. */
export function tierOf(meaning: Meaning): Verdict {
  const { method } = meaning.endpoint;
  if (method === "DELETE") return { tier: "destructive", reason: "it deletes" };
  if (meaning.hasSafeMethod && !actsDespiteMethod(meaning)) return { tier: "read", reason: `it is a ${method}` };
  if (method === "POST" && readsDespiteMethod(meaning)) return { tier: "read", reason: "it is a POST that only reads" };

  const ordinary = ordinaryTier(meaning);
  const money = moneyIn(meaning, ordinary);
  if (money) return { tier: "destructive", reason: `it may move money ("${money}")`, movesMoney: true };
  const danger = dangerIn(meaning, ordinary);
  if (danger) return { tier: "destructive", reason: danger };
  if (ordinary) return { tier: ordinary, reason: `it is an ordinary ${ordinary}` };
  return { tier: "destructive", reason: "its action is not known to be harmless" };
}

function isReadVerb(word: string): boolean {
  return [words.READ_VERBS, words.READ_NOUNS, words.LOOKING_VERBS].some((verbs) => verbs.test(word));
}

/** Most of the milder verbs are also things that a read returns, such as posts, tags and forks. */
function namesAction(phrase: string): boolean {
  return words.FINAL_VERBS.test(phrase) || words.SURE_WRITE_VERBS.test(phrase);
}

/** Such as `GET /batches/pause/{id}`. */
function actsDespiteMethod(meaning: Meaning): boolean {
  const { summary, segments, tail, idParts } = meaning;
  if (!tail.includes(" ") && words.FINAL_VERBS.test(tail)) return true;
  if ([...meaning.fields, ...pathFields(meaning.endpoint)].some(choosesAction)) return true;
  const leading = (summary === "" ? [tail, ...idParts] : [summary]).map(firstWord);
  if (leading.some((word) => words.READ_VERBS.test(word) || words.LOOKING_VERBS.test(word))) return false;
  return [...verbPlaces(meaning), ...segments.slice(-2).map(firstWord)].some(namesAction) || givesOrder(meaning);
}

/** Such as `?action=delete`. One that is optional filters a log. */
function choosesAction({ phrase, isRequired, schema }: Field): boolean {
  return isRequired && words.ACTION_FIELD.test(phrase) && valuesOf(schema).some(namesAction);
}

/** "Refund a charge" is an order, where "Refund details" is a thing. */
function givesOrder({ lead, idParts, segments, fields }: Meaning): boolean {
  const [verb = "", object = ""] = (lead || idParts.join(" ")).split(" ");
  const hasObject = /^(?:an?|the|money|fund)$/.test(object) || segments.slice(0, -1).includes(object);
  return words.VERBS_OR_THINGS.test(verb) && (hasObject || needsAmount(fields));
}

/** Such as `POST /accounts/get`. The name must say so, and nothing may say otherwise. */
function readsDespiteMethod(meaning: Meaning): boolean {
  const { endpoint, idParts, summary, tail, subject, fields } = meaning;
  const named = [tail, ...idParts.slice(-1)].map(firstWord);
  // `channels.history` reads, but `POST /articles/1/view` may record a view.
  const takesNoun = summary !== "" || /\w\.[a-z]+$/.test(endpoint.path);
  const saysRead = named.some((word) => words.READ_VERBS.test(word) || (takesNoun && words.READ_NOUNS.test(word)));
  const otherVerbs = [words.CREATE_VERBS, words.UPDATE_VERBS, words.FINAL_WHEN_VERBS];
  const saysWrite =
    (summary === "" ? otherVerbs.some((verbs) => find(verbs, ...named)) : !isReadVerb(firstWord(summary))) ||
    namesAction(subject) ||
    /\b(?:and|or|then)\b/.test([tail, ...idParts].join(" ")) ||
    // `POST /lists` makes a list.
    (endsInPlural(endpoint.path) && !tail.includes(" ") && isReadVerb(tail)) ||
    endpoint.responses.some(({ status }) => status === "201") ||
    words.FINAL_PROSE.test(endpoint.description) ||
    needsAmount(fields);
  return saysRead && !saysWrite;
}

/** A collection, or one item of it. */
function endsInPlural(path: string): boolean {
  return /[^su]s(?:\/\{[^/]*\})?(?:\.json)?\/?$/i.test(path);
}

function needsAmount(fields: Field[]): boolean {
  return fields.some((field) => field.isRequired && isAmount(field));
}

function ordinaryTier(meaning: Meaning): "create" | "update" | undefined {
  const { endpoint, endsInParameter, summary, idParts } = meaning;
  if (endpoint.method === "PUT" || endpoint.method === "PATCH") return "update";
  for (const word of verbPlaces(meaning)) {
    if (words.CREATE_VERBS.test(word) || words.LOOKING_VERBS.test(word)) return "create";
    if (words.UPDATE_VERBS.test(word)) return "update";
  }
  // With no summary and no id to say otherwise, the shape of the path decides.
  const isUnnamed = endpoint.method === "POST" && summary === "" && idParts.join("") === "";
  if (!isUnnamed || !endsInPlural(endpoint.path)) return undefined;
  return endsInParameter ? "update" : "create";
}

function moneyIn({ subject, fields, endpoint }: Meaning, ordinary: Tier | undefined): string | undefined {
  const word = find(words.MONEY, subject);
  const top = fields.filter(({ parent }) => parent === "");
  if (word === undefined) {
    const reprices = ordinary === "update" && top.some(({ phrase }) => words.RECURRENCE_FIELD.test(phrase));
    const holdsPrices = words.PRICE_LISTS.test(subject) && !reprices;
    return fields.find((field) => isBalance(field) || (!holdsPrices && words.AMOUNT_FIELD.test(field.phrase)))?.name;
  }
  const onlyDescribes = top.length > 0 && top.every(({ phrase }) => words.DESCRIPTIVE_FIELD.test(phrase));
  const isPlainEdit =
    ordinary === "update" &&
    /\b(?:update|edit|modify|patch|rename)\b/.test(`${subject} ${endpoint.method.toLowerCase()}`);
  return isPlainEdit && onlyDescribes ? undefined : word;
}

function isAmount({ phrase, parent }: Field): boolean {
  return parent === "" && words.AMOUNT_FIELD.test(phrase);
}

function isBalance({ phrase, schema }: Field): boolean {
  return schema.type !== "boolean" && schema.readOnly !== true && words.BALANCE_FIELD.test(phrase);
}

function dangerIn(meaning: Meaning, ordinary: Tier | undefined): string | undefined {
  const { subject, tail, fields, endpoint } = meaning;
  const places = verbPlaces(meaning);
  // In "Create a release" the verb is "create", but `PUT /pulls/1/merge` merges whatever its summary says.
  const isThing = endsInPlural(endpoint.path) || meaning.endsInParameter;
  const verbs = isThing && ordinary ? [meaning.summary, ...meaning.idParts.slice(-1)].map(firstWord) : places;
  const final =
    find(words.FINAL_VERBS, subject, firstWord(meaning.lead)) ??
    find(words.FINAL_WHEN_VERBS, ...verbs) ??
    find(words.FINAL_PROSE, endpoint.description) ??
    [...fields, ...pathFields(endpoint)].map(finalChoiceIn).find((choice) => choice !== undefined);
  if (final) return `it may be impossible to undo ("${final}")`;

  const message = ordinary === "create" && !words.UNSENT.test(subject) && find(words.MESSAGES, tail);
  if (message) return `it sends something to someone ("${message}")`;
  const control =
    find(words.ACCESS_CONTROL, subject) ??
    (tail === "access" ? tail : undefined) ??
    fields.find(({ phrase }) => words.ACCESS_FIELD.test(phrase))?.name;
  if (control) return `it changes who may do what ("${control}")`;
  const share = routingFields(meaning).find(({ isRequired }) => isRequired);
  if (share) return `it says who gets a share of payments ("${share.name}")`;
  if (takesAnyFields(endpoint)) return "its input decides what it does (its body declares no fields)";
  const openEnded = find(words.OPEN_ENDED, tail);
  return openEnded && `its input decides what it does ("${openEnded}")`;
}

/** Nothing can be said of a record, or a list of them, whose fields the specification does not give. */
function takesAnyFields({ body }: Endpoint): boolean {
  if (!body || !(isJson(body.contentType) || isForm(body.contentType))) return false;
  const typed = partsOf(body.schema).filter(({ type }) => type !== undefined);
  const isOpen = typed.some((part) => [part.type].flat().includes("object") && part.additionalProperties !== false);
  return (isOpen || typed.length === 0) && fieldsIn(body.schema, () => false).length === 0;
}

/** A schema's alternatives, and those of its items. */
function partsOf(schema: unknown): Record<string, unknown>[] {
  return alternativesOf(schema).flatMap((part) => [part, ...alternativesOf(part.items)]);
}

/** The values that a schema lists, as phrases. */
function valuesOf(schema: unknown): string[] {
  const listed = partsOf(schema).flatMap((part) => [...listOf(part.enum), part.const]);
  return listed.map((value) => phraseOf(textOf(value))).filter((phrase) => phrase !== "");
}

/** Only a destructive operation may take these. */
export function routingFields({ fields }: Meaning): Field[] {
  return fields.filter(({ phrase }) => words.ROUTING_FIELD.test(phrase));
}

/** A write is as final as the most final thing that it can be told to do, at any depth. */
function finalChoiceIn({ name, phrase, schema }: Field): string | undefined {
  const parts = partsOf(schema);
  const prose = parts.map(({ description }) => textOf(description)).join(" ");
  const warning = find(words.FINAL_PROSE, prose);
  if (warning) return `${name}: ${warning}`;
  if (parts.some(({ type }) => [type].flat().includes("boolean")))
    return words.FINAL_FLAG.test(phrase) ? name : undefined;
  if (!/\b(?:status|state|action|op|operation|command|event)(?: code)?$/.test(phrase)) return undefined;

  const values = valuesOf(schema);
  const isListed = values.length > 0;
  // A status with no list of values may have a final one. "State" is more often part of an address.
  if (!isListed && (/\bstatus$/.test(phrase) || words.ACTION_FIELD.test(phrase)) && schema.readOnly !== true)
    return `${name}: any value`;
  const choice = isListed
    ? (find(words.FINAL_STATES, ...values) ?? find(words.FINAL_VERBS, ...values))
    : find(words.FINAL_STATES, phraseOf(prose));
  return choice && `${name}: ${choice}`;
}
