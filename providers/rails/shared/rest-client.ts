import type * as z from "zod";
import type { Check } from "../../../core/deployment/deployment.ts";
import {
  type Connection,
  exchange,
  READ_BACKOFF_MS,
  READ_TIMEOUT_MS,
  type Reply,
  WRITE_TIMEOUT_MS,
} from "../../http/exchange.ts";
import type { Token } from "../../http/token-cache.ts";
import type { Read, Sent } from "../contract/rail.ts";

interface RestService {
  provider: string;
  baseUrl: string;
  token(): Promise<Token>;
  /** Absent where the token is a key that cannot be renewed. */
  forgetToken?(): void;
  /** The provider's own words in an error's body. */
  errorText: z.ZodType<string>;
  /** The header by which it marks an answer as the repeat of an earlier one. */
  replayHeader?: string;
  /** Where it has another way than HTTP 404 to say that there is no such record. */
  meansAbsent?(reply: Reply): boolean;
}

interface Write {
  method: "POST" | "DELETE";
  path: string;
  body?: object;
  idempotencyKey?: string;
}

// 409 and 422 speak of an earlier request under the same key, which may have been carried out.
const REFUSAL_STATUSES = new Set([400, 401, 403, 404]);

/** JSON over HTTP with a bearer token. Reads are retried; a write that may have arrived never is. */
export class RestClient {
  constructor(
    private readonly service: RestService,
    private readonly connection: Connection,
  ) {}

  async prepare(): Promise<Read<void>> {
    const token = await this.service.token();
    return token.ok ? { ok: true, value: undefined } : token;
  }

  /** The value is undefined where there is no such record. */
  async find<Value>(path: string, schema: z.ZodType<Value>): Promise<Read<Value | undefined>> {
    for (let attempt = 0; ; attempt++) {
      const reply = await this.#exchange("GET", path, READ_TIMEOUT_MS);
      if (reply && "ok" in reply) return reply;
      if (reply && (reply.status === 404 || this.service.meansAbsent?.(reply))) return { ok: true, value: undefined };
      if (reply?.status === 200) {
        const parsed = schema.safeParse(reply.json);
        return parsed.success
          ? { ok: true, value: parsed.data }
          : { ok: false, message: `${this.service.provider}'s answer did not have the expected shape.` };
      }
      const backoffMs = READ_BACKOFF_MS[attempt];
      const isPassing = !reply || reply.status === 429 || reply.status >= 500;
      if (backoffMs === undefined || !isPassing) return { ok: false, message: this.#describe(reply) };
      await this.connection.sleep(backoffMs);
    }
  }

  /** For a list, whose absence must not be taken for an empty one. */
  async read<Value>(path: string, schema: z.ZodType<Value>): Promise<Read<Value>> {
    const found = await this.find(path, schema);
    if (!found.ok) return found;
    if (found.value !== undefined) return { ok: true, value: found.value };
    return { ok: false, message: `${this.service.provider} answered HTTP 404.` };
  }

  async write<Value>({ method, path, body, idempotencyKey }: Write, schema: z.ZodType<Value>): Promise<Sent<Value>> {
    const token = await this.service.token();
    if (!token.ok) return { outcome: "refused", message: token.message };
    const reply = await this.#exchange(method, path, WRITE_TIMEOUT_MS, body && JSON.stringify(body), {
      ...(body && { "content-type": "application/json" }),
      ...(idempotencyKey === undefined ? {} : { "idempotency-key": idempotencyKey }),
    });
    // A second try could not be made, after the first had left.
    if (reply && "ok" in reply) return { outcome: "unknown", message: reply.message };
    if (reply?.unsent) return { outcome: "refused", message: reply.unsent };
    const parsed = reply && reply.status < 300 ? schema.safeParse(reply.json) : undefined;
    if (parsed?.success) return { outcome: "accepted", value: parsed.data };

    const message = this.#describe(reply);
    if (!reply || !REFUSAL_STATUSES.has(reply.status)) return { outcome: "unknown", message };
    const { replayHeader } = this.service;
    if (replayHeader === undefined) return { outcome: "contested", message };
    return { outcome: reply.headers.get(replayHeader) === "true" ? "failed" : "refused", message };
  }

  async #exchange(
    method: string,
    path: string,
    timeoutMs: number,
    body?: string,
    more: Record<string, string> = {},
  ): Promise<Reply | { ok: false; message: string } | undefined> {
    for (let attempt = 0; ; attempt++) {
      const token = await this.service.token();
      if (!token.ok) return token;
      const headers = { ...more, accept: "application/json", authorization: `Bearer ${token.value}` };
      const url = this.service.baseUrl + path;
      const reply = await exchange(timeoutMs, (init) => this.connection.fetch(url, { ...init, method, headers, body }));
      if (reply?.unsent && attempt > 0) return { ok: false, message: reply.unsent };
      // Every write that comes this way is safe to repeat at once, so it too may go again with a fresh token.
      if (reply?.status !== 401 || attempt > 0 || !this.service.forgetToken) return reply;
      this.service.forgetToken();
    }
  }

  #describe(reply: Reply | undefined): string {
    const { provider, errorText } = this.service;
    if (!reply) return `${provider} did not answer.`;
    if (reply.unsent) return reply.unsent;
    const said = reply.status >= 400 && errorText.safeParse(reply.json).data;
    return `${provider} answered HTTP ${reply.status}${said ? `: ${said}` : " without a usable result."}`;
  }
}

export function checkOf(name: string, read: Read<unknown>): Check {
  return { name, outcome: read.ok ? "ok" : "failed", detail: read.ok ? "" : read.message };
}

export function webhookCheck(isSet: boolean, without: string): Check {
  return {
    name: "webhooks",
    outcome: isSet ? "ok" : "warning",
    detail: isSet ? "" : `No webhook secret is set, so ${without}.`,
  };
}
