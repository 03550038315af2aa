import { HIDDEN_SECRET, maskErrorText, NAMED_SECRETS, NOTHING_KNOWN } from "../../../core/privacy/masking.ts";
import { isRecord } from "../../../core/vocabulary/inputs.ts";
import { tryJson } from "../../../core/vocabulary/try-json.ts";

// A transcript is made to be shared, and a rail's lists hold other people's payments. So every field keeps its name
// and its type, but a value is removed unless it is of a kind that is known to be harmless.

// One word, so that it can stand where an adapter expects an id.
const REMOVED = "removed";

/** The last word of a field that holds an id, a state or a sum. */
const HARMLESS = new Set(
  `amount brand channel code currency cursor domain error event function id mode path scope state status total transaction type
   typename url`.split(/\s+/),
);
/** Nothing is kept in or under a field that has one of these words. A shop's own ids can be anything. */
const PERSONAL = new Set(
  `access account address authorization billing birth card customer dob external holder identity invoice ip merchant
   metadata national order passport payer phone postal recipient registration secret shipping signature tax token zip`.split(
    /\s+/,
  ),
);
const EXPLAINS = new Set(["description", "detail", "error", "errors", "message", "title"]);

const ONE_WORD = /^[\w.:/+=-]*$/;
const DATE = /^\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?$/;
const SMALL_FIGURE = /^\d{1,6}(?:\.\d{1,4})?$/;
const ONLY_DIGITS = /^\+?[\d.-]+$/;
const GRAPHQL = /^(?:query|mutation) /;
// Below the shortest account number.
const SMALL_NUMBER = 1_000_000;
// A shorter setting would match parts of ordinary words.
const MIN_SEARCHED_LENGTH = 6;
// The end of a nonce, which survives the ways in which adapters shorten one.
const MARK_LENGTH = 12;

function wordsOf(field: string): string[] {
  return field
    .replaceAll(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

const squeezed = (text: string): string => text.replaceAll("-", "").toLowerCase();

export class Clearing {
  /**
   * @param settings The rail's, by name. Each value is replaced by its name.
   * @param nonces The trial's own. What is made from one is kept.
   * @param askedFor The parts of the paths that the trial requested, which name only its own records.
   */
  constructor(
    private readonly settings: Record<string, string>,
    private readonly nonces: string[],
    private readonly askedFor: Set<string>,
  ) {}

  /** Without its host. */
  address(url: string): { path: string; query?: unknown } {
    const { pathname, searchParams } = new URL(url);
    const query = searchParams.size > 0 ? this.#value(Object.fromEntries(searchParams), [], false) : undefined;
    return { path: this.#withoutSecrets(pathname), query };
  }

  /** JSON or a form, as JSON. Only a failure keeps the words that explain it, masked. */
  body(text: string, isFailure = false): unknown {
    if (text === "") return undefined;
    const parsed =
      tryJson(text) ?? (/^[\w.%]+=\S*$/.test(text) ? Object.fromEntries(new URLSearchParams(text)) : REMOVED);
    return this.#value(parsed, [], isFailure || (isRecord(parsed) && Array.isArray(parsed.errors)));
  }

  #value(value: unknown, path: string[], isFailure: boolean): unknown {
    if (Array.isArray(value)) return value.map((each) => this.#value(each, path, isFailure));
    if (isRecord(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([field, each]) => [
          this.#masked(field),
          this.#value(each, [...path, field], isFailure),
        ]),
      );
    }
    const words = path.flatMap(wordsOf);
    const isPersonal = words.some((word) => PERSONAL.has(word)) && path.at(-1) !== "__typename";
    const isHarmless = !isPersonal && HARMLESS.has(words.at(-1) ?? "");
    if (typeof value === "number") return isHarmless || (!isPersonal && Math.abs(value) < SMALL_NUMBER) ? value : 0;
    if (typeof value !== "string" || value === "") return value;

    const text = this.#withoutSecrets(value);
    if (/^\{\w+\}$/.test(text) || this.#isOwn(text)) return text;
    if (isPersonal) return REMOVED;
    const url = /^https?:/.test(text) ? URL.parse(text) : null;
    if (url) return isHarmless ? url.origin + url.pathname : url.origin;
    if (DATE.test(text) || SMALL_FIGURE.test(text)) return text;
    // Digits alone could be an account or a phone, unless they are the rail's own id or result code.
    const mayBeDigits = ["id", "transaction"].includes(path.at(-1) ?? "") || words.at(-1) === "code";
    if (isHarmless && ONE_WORD.test(text) && (mayBeDigits || !ONLY_DIGITS.test(text))) return text;
    if (path.join() === "query" && GRAPHQL.test(text)) return text.replaceAll(/\s+/g, " ");
    return isFailure && words.some((word) => EXPLAINS.has(word)) ? this.#masked(text) : REMOVED;
  }

  #isOwn(text: string): boolean {
    const hasMark = (nonce: string): boolean => squeezed(text).includes(squeezed(nonce).slice(-MARK_LENGTH));
    return this.askedFor.has(text) || (ONE_WORD.test(text.replace(" ", "")) && this.nonces.some(hasMark));
  }

  #masked(text: string): string {
    return maskErrorText(this.#withoutSecrets(text), NOTHING_KNOWN);
  }

  #withoutSecrets(text: string): string {
    const named = Object.entries(this.settings).reduce(
      (rest, [name, value]) =>
        rest === value || value.length >= MIN_SEARCHED_LENGTH ? rest.replaceAll(value, `{${name}}`) : rest,
      text,
    );
    return NAMED_SECRETS.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN_SECRET), named);
  }
}
