import * as z from "zod";
import { SECOND_MS } from "../../core/values/calendar.ts";

// The provider's storage, arranged so that nothing a stranger does costs one of the day's KV writes.

const CLIENT_KEY = "client:";
const GRANT_KEY = "grant:";
const MAX_KV_KEY_BYTES = 512;
// KV takes one write a second to a key, and a client redeems its code sooner than that after the consent.
const REWRITE_WAIT_MS = 1.1 * SECOND_MS;
// One window's write gets through each time, and a client allows a renewal 30 seconds.
const MAX_GRANT_TRIES = 8;
// It travels in URLs, and clients store it.
export const MAX_CLIENT_ID_LENGTH = 1500;

const registration = z.object({
  clientId: z.string(),
  clientName: z
    .string()
    .transform((name) => name.slice(0, 60))
    .optional(),
  redirectUris: z.array(z.string()),
  grantTypes: z.array(z.string()).optional(),
  responseTypes: z.array(z.string()).optional(),
  tokenEndpointAuthMethod: z.string(),
  authMethodExplicit: z.boolean().optional(),
  /** A hash. */
  clientSecret: z.string().optional(),
});

/** A registration is its own client id. It is not signed, since forging one gains no more than registering. */
function toClientId(record: string): string {
  return Buffer.from(JSON.stringify(registration.parse(JSON.parse(record)))).toString("base64url");
}

export function fromClientId(clientId: string): object | null {
  if (clientId.length > MAX_CLIENT_ID_LENGTH) return null;
  try {
    return { ...registration.parse(JSON.parse(Buffer.from(clientId, "base64url").toString())), clientId };
  } catch {
    return null;
  }
}

type Write = [key: string, value: string, options?: KVNamespacePutOptions];

/** For one request. Writes are held back until `commit`, which is called only if the request succeeded. */
export class OAuthStorage {
  /** Set when the provider has accepted a registration. */
  newClientId: string | undefined;
  readonly #writes: Write[] = [];

  constructor(private readonly kv: KVNamespace) {}

  async get(key: string, options?: { type: "json" }): Promise<unknown> {
    if (key.startsWith(CLIENT_KEY)) return fromClientId(key.slice(CLIENT_KEY.length));
    if (Buffer.byteLength(key) > MAX_KV_KEY_BYTES) return null;
    return options ? this.kv.get(key, options) : this.kv.get(key);
  }

  async put(key: string, value: string, options?: KVNamespacePutOptions): Promise<void> {
    if (key.startsWith(CLIENT_KEY)) this.newClientId = toClientId(value);
    else this.#writes.push([key, value, options]);
  }

  list(options: KVNamespaceListOptions): ReturnType<KVNamespace["list"]> {
    return this.kv.list(options);
  }

  delete(key: string): Promise<void> {
    return this.kv.delete(key);
  }

  /** A client assertion's replay marker is kept only beside a token that it earned. */
  async commit(): Promise<void> {
    if (!this.#writes.some(([key]) => key.startsWith(GRANT_KEY))) return;
    for (const write of this.#writes) await this.#write(write);
  }

  /** In place of the provider's grant, stores what `merge` makes of it and the stored one, if anything. */
  async commitRenewal<Grant>(merge: (stored: Grant, written: Grant) => Grant | undefined): Promise<void> {
    for (const write of this.#writes) {
      const [key, written, options] = write;
      await (key.startsWith(GRANT_KEY)
        ? this.#update<Grant>(key, (stored) => stored && merge(stored, JSON.parse(written)), options)
        : this.#write(write));
    }
  }

  /** Stores a key at once, unless it is there. */
  mark(key: string, forMs: number): Promise<void> {
    return this.#update<true>(key, (stored) => (stored ? null : true), { expirationTtl: forMs / SECOND_MS });
  }

  /** Windows renew at the same moment, so each try starts from what the others have stored. */
  async #update<Value>(
    key: string,
    merge: (stored: Value | null) => Value | null | undefined,
    options?: KVNamespacePutOptions,
  ): Promise<void> {
    for (let tries = 1; ; tries++) {
      const merged = merge(await this.kv.get<Value>(key, "json"));
      if (!merged) return;
      try {
        return await this.kv.put(key, JSON.stringify(merged), options);
      } catch (error) {
        if (tries === MAX_GRANT_TRIES) throw error;
        await scheduler.wait(REWRITE_WAIT_MS);
      }
    }
  }

  async #write(write: Write): Promise<void> {
    await this.kv.put(...write).catch(async () => {
      await scheduler.wait(REWRITE_WAIT_MS);
      await this.kv.put(...write);
    });
  }
}
