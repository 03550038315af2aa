import type { ExclusionReason } from "../api/api.d.cts";
import { type Field, fieldsIn, phraseOf } from "./fields.ts";
import { find, type Meaning, verbPlaces } from "./meaning.ts";
import type { Verdict } from "./tiers.ts";
import * as words from "./vocabulary.ts";

interface Exclusion {
  reason: ExclusionReason;
  detail: string;
}

const ENVELOPE = /^(?:data|result|response|item|record|value|body|payload|attribute)$/;
const SENDS_NOTHING = /^(?:requery|refresh|delete|remove|unassign|unregister|unlink|detach|deactivate|disable)$/;
// In a larger record a field called "token" is an id or a detail, which redaction removes.
const MAX_FIELDS_OF_A_TOKEN = 5;
const MIN_USES_OF_SHARED_FIELD = 3;

/** Guarded fields that most operations take, such as the host's own key or JSONP's callback. They say nothing of any one. */
export function sharedFieldsOf(meanings: Meaning[]): string[] {
  const namesByOperation = meanings.map(({ fields }) =>
    fields.filter(({ phrase, parent }) => parent === "" && isGuardedName(phrase)).map(({ name }) => name),
  );
  return [...new Set(namesByOperation.flat())].filter((name) => {
    const count = namesByOperation.filter((names) => names.includes(name)).length;
    return count >= MIN_USES_OF_SHARED_FIELD && count > meanings.length / 2;
  });
}

function isGuardedName(phrase: string): boolean {
  return phrase === "token" || words.CREDENTIAL_FIELD.test(phrase) || words.URL_FIELD.test(phrase);
}

/** Why no agent should have the operation, if there is a reason. */
export function exclusionOf(meaning: Meaning, verdict: Verdict, sharedFields: string[]): Exclusion | undefined {
  const returned = meaning.endpoint.responses.flatMap(({ schema }) =>
    fieldsIn(schema, ({ phrase }) => ENVELOPE.test(phrase)),
  );
  const details: [ExclusionReason, string | undefined][] = [
    ["bulk_export", bulkExport(meaning)],
    ["hosted_session", hostedSession(meaning, verdict, returned)],
    ["credentials", credentials(meaning, returned)],
    ["outbound_destination", destination(meaning, verdict)],
  ];
  const [reason, detail] = details.find(([, found]) => found !== undefined) ?? [];
  if (reason && detail) return { reason, detail };

  // A payment or a message is worth having without its optional callback, but a setting is not.
  const mayWithhold = verdict.tier === "destructive" || verdict.tier === "read";
  const field = guardedFields(meaning, verdict)
    .filter(({ name }) => !sharedFields.includes(name))
    .find(({ isRequired }) => isRequired || !mayWithhold);
  if (!field) return undefined;
  const isCredential = words.CREDENTIAL_FIELD.test(field.phrase);
  return { reason: isCredential ? "credentials" : "outbound_destination", detail: `It takes ${field.name}.` };
}

/** The fields with which a caller would set a credential or a destination. */
export function guardedFields(meaning: Meaning, verdict: Verdict): Field[] {
  const onlyLooks = verdict.tier === "read" || onlyChecksOrRemoves(meaning);
  const kept = isOnePayment(meaning, verdict) ? keptFieldsOf(meaning) : undefined;
  return meaning.fields.filter(({ name, phrase, parent, schema }) => {
    if (schema.readOnly === true || schema.type === "boolean") return false;
    if (words.CREDENTIAL_FIELD.test(phrase)) return true;
    if (words.URL_FIELD.test(phrase) || (phrase === "url" && words.DESTINATIONS.test(parent))) return true;
    if (onlyLooks || (kept && !kept.has(name))) return false;
    return words.BANK_ACCOUNT_FIELD.test(phrase) || phrase === "destination";
  });
}

/** One payment names its other side. Anywhere else, an account is where later payments go. */
function isOnePayment({ subject, tail, fields }: Meaning, { movesMoney }: Verdict): boolean {
  const amounts = fields.filter(({ phrase }) => words.AMOUNT_FIELD.test(phrase));
  const pays = words.MONEY.test(subject) ? amounts.length > 0 : amounts.some(({ parent }) => parent === "");
  return movesMoney === true && pays && !words.KEPT_RECORDS.test(tail);
}

/** The names inside a record that a payment carries along, such as its contact, which the API may update from them. */
function keptFieldsOf({ fields }: Meaning): Set<string> {
  const records = fields.filter(({ phrase }) => words.KEPT_RECORDS.test(phrase)).map(({ schema }) => schema);
  return new Set(fieldsIn({ anyOf: records }, () => true).map(({ name }) => name));
}

function onlyChecksOrRemoves(meaning: Meaning): boolean {
  const [verb = ""] = verbPlaces(meaning);
  return meaning.endpoint.method === "DELETE" || SENDS_NOTHING.test(verb) || words.LOOKING_VERBS.test(verb);
}

function bulkExport({ subject, endpoint }: Meaning): string | undefined {
  const word = find(words.EXPORTS, subject);
  if (word) return `It exports in bulk ("${word}").`;
  const file = endpoint.responses.find(({ contentType }) => words.EXPORT_MEDIA.test(contentType));
  return file && `It returns a data file (${file.contentType}).`;
}

function hostedSession(meaning: Meaning, { tier }: Verdict, returned: Field[]): string | undefined {
  const { subject, summary, tail } = meaning;
  const page = find(words.HOSTED_PAGES, subject);
  const makesLink =
    /^(?:generate|create|send|get|fetch)\b.*\b(?:link|url)$/.test(summary) || /^(?:link|url)$/.test(tail);
  // Reads count too: to learn the address of a session is as good as opening one.
  if (page) return `It opens or gives a hosted page ("${page}").`;
  if (makesLink && find(words.LINK_PURPOSES, subject)) return "It gives a link that acts without a login.";
  if (tier === "read") return undefined;
  const link = returned.find(({ phrase }) => words.HOSTED_FIELD.test(phrase));
  return link && `It opens a hosted page, and returns ${link.name}.`;
}

function credentials({ subject, segments, tail, endpoint }: Meaning, returned: Field[]): string | undefined {
  const tags = endpoint.tags.map(phraseOf);
  const word =
    find(words.CREDENTIALS, subject) ??
    [tail, ...tags, subject, segments.at(-2) ?? ""].map((phrase) => find(words.BARE_CREDENTIALS, phrase)).find(Boolean);
  if (word) return `It deals in credentials ("${word}").`;

  const secret = returned.find(({ phrase, parent, schema }) => {
    if (schema.writeOnly === true || schema.type === "boolean") return false;
    // A payment's client secret is incidental to it, and redaction removes it.
    if (phrase === "client secret" && words.MONEY.test(subject)) return false;
    if (phrase !== "token") return words.CREDENTIAL_FIELD.test(phrase);
    return returned.filter((other) => other.parent === parent).length <= MAX_FIELDS_OF_A_TOKEN;
  });
  return secret && `It returns ${secret.name}.`;
}

function destination(meaning: Meaning, { tier }: Verdict): string | undefined {
  const { subject, segments, tail, endpoint, fields } = meaning;
  if (tier === "read") return undefined;
  const word = find(words.DESTINATIONS, subject);
  // Removing a webhook counts too: it would silence whoever is watching.
  if (word) return `It changes where events or data are sent ("${word}").`;
  const takesUrl = fields.some(({ phrase }) => /^(?:url|uri|endpoint|target url|address)$/.test(phrase));
  const isSubscription = /\b(?:subscription|subscribe|endpoint|watch|integration)\b/.test(tail);
  if (takesUrl && (isSubscription || endpoint.hasCallbacks)) return "It registers an address to be called.";

  if (onlyChecksOrRemoves(meaning)) return undefined;
  // In `/payees/{id}/payments` the payee is only where a payment goes.
  const isPayment = words.MONEY.test(tail) && !words.MONEY_DESTINATIONS.test(tail);
  const payee = isPayment ? undefined : find(words.MONEY_DESTINATIONS, ...segments);
  return payee && `It sets where money can be sent ("${payee}").`;
}
