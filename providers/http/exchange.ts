import { type Clock, SECOND_MS } from "../../core/values/calendar.ts";

// Three tries of a read, or one write, end well inside a client's 60-second patience.
export const READ_TIMEOUT_MS = 5 * SECOND_MS;
export const WRITE_TIMEOUT_MS = 15 * SECOND_MS;
export const READ_BACKOFF_MS = [200, 800];

// A Worker sends none by itself, and common firewalls answer that with 403.
export const USER_AGENT = "Randgate";
/** How Cloudflare's error starts when it does not let a request out. */
export const TOO_MANY_SUBREQUESTS = "Too many subrequests";

export type Fetch = (
  url: string,
  init: Omit<RequestInit, "headers"> & { headers: Record<string, string>; body?: string },
) => Promise<Response>;

/** Everything that an adapter takes from the outside world. */
export interface Connection {
  fetch: Fetch;
  clock: Clock;
  sleep: (durationMs: number) => Promise<void>;
}

/** `json` is undefined when the body is not JSON. */
export interface Reply {
  status: number;
  headers: Headers;
  json: unknown;
  /** Why the request never left, if it did not. To whoever does not ask, it looks like an outage. */
  unsent?: string;
}

/** One POST. Undefined when no answer came in time, which says nothing about whether it arrived. */
export function post(
  fetch: Fetch,
  url: string,
  { headers, body, timeoutMs }: { headers: Record<string, string>; body: string; timeoutMs: number },
): Promise<Reply | undefined> {
  return exchange(timeoutMs, (init) => fetch(url, { ...init, method: "POST", headers, body }));
}

export function postForm(
  fetch: Fetch,
  url: string,
  fields: Record<string, string>,
  timeoutMs: number,
): Promise<Reply | undefined> {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return post(fetch, url, { headers, body: new URLSearchParams(fields).toString(), timeoutMs });
}

/** One request, which `send` makes with the options given. Undefined when no answer came in time. */
export async function exchange(
  timeoutMs: number,
  send: (init: RequestInit) => Promise<Response>,
): Promise<Reply | undefined> {
  // A timer that is cleared, unlike AbortSignal.timeout, does not keep the object awake.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    // A followed redirect would repeat a write, and take the credentials with it.
    const response = await send({ redirect: "manual", signal: deadline.signal });
    return { status: response.status, headers: response.headers, json: await response.json().catch(() => undefined) };
  } catch (error) {
    if (!String(error).includes(TOO_MANY_SUBREQUESTS)) return undefined;
    const unsent = "The request was not sent, because Cloudflare's limit on requests was reached. Try again.";
    return { status: 503, headers: new Headers(), json: undefined, unsent };
  } finally {
    clearTimeout(timer);
  }
}
