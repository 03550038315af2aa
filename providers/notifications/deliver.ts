import { exchange, type Fetch } from "../http/exchange.ts";

export type Send = Fetch<string | Uint8Array>;

/** Why a message was not accepted. A receiver's own words are never read, so `problem` is safe to show. */
export interface Undelivered {
  problem: string;
  /** Absent where nothing came back. */
  status?: number;
}

interface Post {
  headers: Record<string, string>;
  body: string | Uint8Array;
  timeoutMs: number;
}

/** One POST to an address that a person chose. Undefined if it was accepted. */
export async function deliver(send: Send, url: string, { timeoutMs, ...post }: Post): Promise<Undelivered | undefined> {
  const reply = await exchange(timeoutMs, async (init) => {
    const { status, body } = await send(url, { ...init, ...post, method: "POST" });
    // It could be endless.
    await body?.cancel();
    return new Response(null, { status });
  });
  if (!reply) return { problem: "It did not answer" };
  const { status, unsent } = reply;
  if (unsent) return { problem: "Cloudflare's limit on requests was reached" };
  if (status < 300) return undefined;
  return { status, problem: `It answered ${status}${status < 400 ? ", and a redirect is not followed" : ""}` };
}
