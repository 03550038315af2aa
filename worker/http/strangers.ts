import type { MiddlewareHandler } from "hono";
import { isoTime, MINUTE_MS } from "../../core/values/calendar.ts";
import { secretsMatch, sha256Hex } from "../../core/values/credentials.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { Refusal, type RefusalResult } from "../../core/vocabulary/refusal.ts";
import { type App, bearerToken, type RequestContext } from "./context.ts";

// Only a Ledger can tell a wrong key, session or link from a right one, and each asking spends the day's requests to
// objects. So an address that keeps getting them wrong is answered here. Each isolate counts for itself, at no cost.

const MISSES_PER_MINUTE = 30;
const MOST_REMEMBERED = 10_000;
const MISSES = new Set([401, 403, 404]);

let minute = { endsAtMs: 0, misses: new Map<string, number>() };
/** Hashes of what has worked, which passes from any address: an AI app's users all share a few. */
const proven = new Set<string>();

function credentialOf(c: RequestContext): string {
  return sha256Hex(`${c.req.header("authorization")}\n${c.req.header("cookie")}`);
}

export function turnAwayStrangers(
  answer: (c: RequestContext, result: RefusalResult) => Response | Promise<Response>,
): MiddlewareHandler<App> {
  return async (c, next) => {
    const address = c.req.header("cf-connecting-ip");
    if (address === undefined || isLoopback(new URL(c.req.url))) return next();
    if (c.var.clock() >= minute.endsAtMs) minute = { endsAtMs: c.var.clock() + MINUTE_MS, misses: new Map() };
    const { endsAtMs, misses } = minute;
    const credential = credentialOf(c);
    const isKnown = (): boolean => proven.has(credential) || secretsMatch(bearerToken(c), c.var.operatorToken);
    if ((misses.get(address) ?? 0) >= MISSES_PER_MINUTE && !isKnown()) {
      const message = "Too many requests from this address had a wrong key or link. Try again in a minute.";
      return answer(c, new Refusal("RATE_LIMITED", message, { retry_at: isoTime(endsAtMs) }).toResult());
    }

    await next();
    if (c.get("visit") !== undefined || (c.req.path.startsWith("/mcp/") && c.res.status === 200)) {
      if (proven.size >= MOST_REMEMBERED) proven.clear();
      proven.add(credential);
    } else if (MISSES.has(c.res.status) || c.var.isMiss) {
      proven.delete(credential);
      if (misses.size < MOST_REMEMBERED || misses.has(address)) misses.set(address, (misses.get(address) ?? 0) + 1);
    }
    return undefined;
  };
}
