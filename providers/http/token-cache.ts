import * as z from "zod";
import { type Clock, MINUTE_MS, SECOND_MS } from "../../core/values/calendar.ts";
import type { Reply } from "./exchange.ts";

export const TOKEN_TIMEOUT_MS = 5 * SECOND_MS;
// Long enough that a token cannot lapse between being checked and being used.
const RENEW_EARLY_MS = MINUTE_MS;

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().default(3600) });
const errorReply = z.object({ error: z.string().optional(), code: z.string().optional().catch(undefined) });

export type Token =
  | { ok: true; value: string }
  | { ok: false; message: string; retryable: boolean; lacksScope?: boolean };

/** One token for each scope, so that a product which the provider has not enabled does not break the others. */
export class TokenCache {
  readonly #tokens = new Map<string, { value: string; renewAtMs: number }>();
  readonly #requests = new Map<string, Promise<Token>>();

  constructor(
    private readonly provider: string,
    private readonly clock: Clock,
    private readonly ask: (scope: string) => Promise<Reply | undefined>,
    /** What else to check when the credentials are refused. */
    private readonly advice?: string,
  ) {}

  async get(scope: string): Promise<Token> {
    const cached = this.#tokens.get(scope);
    if (cached && this.clock() < cached.renewAtMs) return { ok: true, value: cached.value };
    const request = this.#requests.get(scope) ?? this.#request(scope).finally(() => this.#requests.delete(scope));
    this.#requests.set(scope, request);
    return request;
  }

  forget(scope: string): void {
    this.#tokens.delete(scope);
  }

  async #request(scope: string): Promise<Token> {
    const reply = await this.ask(scope);
    if (!reply)
      return { ok: false, message: `${this.provider} did not answer the request for a token.`, retryable: true };
    if (reply.unsent) return { ok: false, message: reply.unsent, retryable: true };

    const token = tokenReply.safeParse(reply.json).data;
    if (!token) {
      const said = errorReply.safeParse(reply.json).data;
      const cause = said?.error ?? said?.code ?? `HTTP ${reply.status}`;
      const retryable = reply.status === 429 || reply.status >= 500;
      const lacksScope = cause === "invalid_scope";
      const sentences = [
        `${this.provider} gave no token for ${scope}: ${cause}.`,
        !retryable && !lacksScope && this.advice,
      ];
      return { ok: false, message: sentences.filter(Boolean).join(" "), retryable, lacksScope };
    }
    const renewAtMs = this.clock() + token.expires_in * SECOND_MS - RENEW_EARLY_MS;
    this.#tokens.set(scope, { value: token.access_token, renewAtMs });
    return { ok: true, value: token.access_token };
  }
}
