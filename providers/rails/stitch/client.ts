import * as z from "zod";
import { type Connection, post, READ_BACKOFF_MS, READ_TIMEOUT_MS, WRITE_TIMEOUT_MS } from "../../http/exchange.ts";
import type { Token, TokenCache } from "../../http/token-cache.ts";
import type { Read, Sent } from "../contract/rail.ts";
import type { StitchConfig } from "./config.ts";
import type { Document, Page } from "./document.ts";
import { SCOPES } from "./documents.ts";
import { stitchTokens } from "./tokens.ts";

const PAGE_SIZE = 500;
// A filter may search only the page fetched, so a lookup reads on past empty pages, this far.
const MAX_LOOKUP_PAGES = 4;
const PLAUSIBLE_ID = /^[\x21-\x7e]{1,200}$/;

const BAD_CHECK_DIGIT = "account_verification_failed_cdv";
/** Codes that a request earns whether or not it has been delivered before. Stitch writes some in lower case. */
const STATELESS_CODES = new Set([
  "FORBIDDEN",
  "GRAPHQL_VALIDATION_FAILED",
  "INVALID_MERCHANT",
  "PAYMENT_INCOMPLETE",
  "UNSUPPORTED_PAYMENT_METHOD",
  BAD_CHECK_DIGIT.toUpperCase(),
]);
/** All with which Stitch turns a request away before acting on it. */
const REFUSAL_CODES = new Set([...STATELESS_CODES, "BAD_USER_INPUT", "UNAUTHENTICATED"]);
// The code for a repeated nonce is not documented for every write, so the words count too.
const SPEAKS_OF_REPEAT = /nonce|duplicate/i;
const NO_SUCH_ID_CODES = new Set(["BAD_USER_INPUT", "NOT_FOUND"]);

const graphqlError = z.object({
  message: z.string().catch(""),
  path: z.array(z.unknown()).nullish(),
  extensions: z.object({ code: z.string().catch(""), missingScopes: z.array(z.string()).nullish() }).nullish(),
});
const graphqlBody = z.object({ data: z.unknown().optional(), errors: z.array(graphqlError).nullish() });
type GraphqlError = z.infer<typeof graphqlError>;

const PROBE_NAME = "RandgateProbe";
const probeReply = z.object({ __typename: z.string() });
type Validity = { valid: true } | { valid: false; problem: string };

type Exchange =
  | { kind: "answered"; status: number; data: unknown; errors: GraphqlError[]; earlierTries: number }
  | { kind: "not_admitted"; message: string; retryable: boolean; earlierTries: number }
  | { kind: "unanswered" };

/** Stitch's GraphQL transport. Reads are retried; a write that may have arrived never is. */
export class StitchClient {
  readonly #tokens: TokenCache;
  /** Scopes that Stitch has said a read needs beyond its own. */
  readonly #widerScopes = new Map<string, string>();

  constructor(
    private readonly config: StitchConfig,
    private readonly connection: Connection,
  ) {
    this.#tokens = stitchTokens(config, connection);
  }

  token(scope: string): Promise<Token> {
    return this.#tokens.get(scope);
  }

  /**
   * Whether Stitch's schema accepts an operation, without running it. A server validates a whole document and runs
   * only the operation that is named, here a query that reads nothing. No variables go with it.
   */
  async validate(scope: string, operation: string): Promise<Read<Validity>> {
    const request = { query: `query ${PROBE_NAME} { __typename }\n${operation}`, operationName: PROBE_NAME };
    const exchange = await this.#exchange(scope, request, READ_TIMEOUT_MS);
    if (exchange.kind === "answered" && [200, 400].includes(exchange.status)) {
      if (exchange.errors.length > 0) return { ok: true, value: { valid: false, problem: describe(exchange) } };
      if (probeReply.safeParse(exchange.data).success) return { ok: true, value: { valid: true } };
    }
    return { ok: false, message: describe(exchange) };
  }

  async prepare(scope: string): Promise<Read<void>> {
    const token = await this.#tokens.get(scope);
    return token.ok ? { ok: true, value: undefined } : token;
  }

  async read<Value>(document: Document<Value>, variables: object): Promise<Read<Value>> {
    for (let attempt = 0; ; attempt++) {
      const scope = this.#widerScopes.get(document.scope) ?? document.scope;
      const exchange = await this.#exchange(scope, { query: document.query, variables }, READ_TIMEOUT_MS);
      // Data beside errors has holes in it, and a hole in a list of refunds looks like "none".
      if (exchange.kind === "answered" && exchange.status === 200 && exchange.errors.every(isUnknownId)) {
        const parsed = document.reply.safeParse(exchange.errors.length > 0 ? { node: null } : exchange.data);
        return parsed.success
          ? { ok: true, value: parsed.data }
          : { ok: false, message: "Stitch's answer did not have the expected shape." };
      }
      const backoffMs = READ_BACKOFF_MS[attempt];
      if (backoffMs === undefined || !(this.#widenScope(document.scope, scope, exchange) || isPassing(exchange))) {
        return { ok: false, message: describe(exchange) };
      }
      await this.connection.sleep(backoffMs);
    }
  }

  async readNode<Value>(document: Document<Value | undefined>, id: string): Promise<Read<Value | undefined>> {
    return PLAUSIBLE_ID.test(id) ? this.read(document, { id }) : { ok: true, value: undefined };
  }

  readPage<Value>(list: Document<Page<Value>>, filter: object | undefined, after?: string): Promise<Read<Page<Value>>> {
    return this.read(list, { first: PAGE_SIZE, after, filter });
  }

  async search<Value>(list: Document<Page<Value>>, filter: object): Promise<Read<Value[]>> {
    const found: Value[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_LOOKUP_PAGES; pages++) {
      const page = await this.readPage(list, filter, cursor);
      if (!page.ok) return page;
      if (page.value.unreadable > 0) return { ok: false, message: "Stitch has a record that could not be read." };
      found.push(...page.value.items.map(({ node }) => node));
      cursor = page.value.nextCursor;
      if (cursor === undefined) break;
    }
    return { ok: true, value: found };
  }

  async write<Value>(document: Document<Value>, variables: object, idempotencyKey: string): Promise<Sent<Value>> {
    const request = { query: document.query, variables };
    const exchange = await this.#exchange(document.scope, request, WRITE_TIMEOUT_MS, {
      "idempotency-key": idempotencyKey,
    });
    if (exchange.kind === "answered") {
      const parsed = document.reply.safeParse(exchange.data);
      if (parsed.success) return { outcome: "accepted", value: parsed.data };
    }
    return { outcome: judgeRefusal(exchange), message: describe(exchange) };
  }

  async #exchange(scope: string, request: object, timeoutMs: number, headers = {}): Promise<Exchange> {
    // Every write to Stitch is safe to repeat at once, so even a write may go again with a fresh token.
    for (let attempt = 0; attempt < 2; attempt++) {
      const token = await this.#tokens.get(scope);
      if (!token.ok) return { kind: "not_admitted", ...token, earlierTries: attempt };
      const reply = await post(this.connection.fetch, this.config.apiUrl, {
        headers: { ...headers, authorization: `Bearer ${token.value}`, "content-type": "application/json" },
        body: JSON.stringify(request),
        timeoutMs,
      });
      if (!reply) return { kind: "unanswered" };
      if (reply.unsent) return { kind: "not_admitted", message: reply.unsent, retryable: true, earlierTries: attempt };

      const body = graphqlBody.safeParse(reply.json).data;
      const errors = body?.errors ?? [];
      const tokenRejected = reply.status === 401 || stoppedAtRoot(errors, new Set(["UNAUTHENTICATED"]));
      if (!tokenRejected)
        return { kind: "answered", status: reply.status, data: body?.data, errors, earlierTries: attempt };
      this.#tokens.forget(scope);
    }
    return {
      kind: "not_admitted",
      message: "Stitch rejected a fresh access token.",
      retryable: false,
      earlierTries: 2,
    };
  }

  /** Whether a payment's refunds need the refund scope is not documented, but Stitch names what is missing. */
  #widenScope(scope: string, usedScope: string, exchange: Exchange): boolean {
    if (exchange.kind !== "answered" || usedScope !== scope) return false;
    if (!exchange.errors.some((error) => error.extensions?.missingScopes?.includes(SCOPES.refund))) return false;
    this.#widerScopes.set(scope, `${scope} ${SCOPES.refund}`);
    return true;
  }
}

function codeOf({ extensions }: GraphqlError): string {
  return extensions?.code.toUpperCase() ?? "";
}

/** An error deeper than the root field came from building the result, after the work was done. */
function stoppedAtRoot(errors: GraphqlError[], codes: Set<string>): boolean {
  const atRoot = (error: GraphqlError): boolean => (error.path?.length ?? 0) <= 1;
  return errors.length > 0 && errors.every((error) => atRoot(error) && codes.has(codeOf(error)));
}

/** A try that was turned away for its token had left all the same, and may have been delivered before. */
function judgeRefusal(exchange: Exchange): "refused" | "contested" | "unknown" {
  if (exchange.kind === "unanswered") return "unknown";
  if (exchange.kind === "not_admitted") return exchange.earlierTries === 0 ? "refused" : "unknown";
  const { status, errors, earlierTries } = exchange;
  const isRefusal = status < 500 && stoppedAtRoot(errors, REFUSAL_CODES);
  if (!isRefusal || errors.some(({ message }) => SPEAKS_OF_REPEAT.test(message))) return "unknown";
  const isStateless =
    stoppedAtRoot(errors, STATELESS_CODES) || errors.every(({ message }) => message.includes(BAD_CHECK_DIGIT));
  return isStateless && earlierTries === 0 ? "refused" : "contested";
}

function isUnknownId(error: GraphqlError): boolean {
  return error.path?.[0] === "node" && stoppedAtRoot([error], NO_SUCH_ID_CODES);
}

/** Whether asking again soon could give a better answer. */
function isPassing(exchange: Exchange): boolean {
  if (exchange.kind !== "answered") return exchange.kind === "unanswered" || exchange.retryable;
  if (exchange.status === 429 || exchange.status >= 500) return true;
  return exchange.errors.some((error) => !REFUSAL_CODES.has(codeOf(error)));
}

function describe(exchange: Exchange): string {
  if (exchange.kind === "unanswered") return "Stitch did not answer.";
  if (exchange.kind === "not_admitted") return exchange.message;
  const [error] = exchange.errors;
  if (!error) return `Stitch answered HTTP ${exchange.status} without a usable result.`;
  return `Stitch answered ${error.extensions?.code || "with an error"}: ${error.message}`;
}
