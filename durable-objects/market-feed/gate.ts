import { eq } from "drizzle-orm";
import type { MarketConfig } from "../../core/market/settings.ts";
import {
  type Clock,
  DAY_MS,
  HOUR_MS,
  isoTime,
  MINUTE_MS,
  nextUtcDayMs,
  SECOND_MS,
} from "../../core/values/calendar.ts";
import type { Environment } from "../../core/values/environment.ts";
import type { ReasonCode } from "../../core/vocabulary/reason-codes.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { exchange, type Reply } from "../../providers/http/exchange.ts";
import type { SourceLimits } from "../../providers/market/market-source.ts";
import { spend } from "./allowances.ts";
import { type Database, pauses } from "./schema.ts";

// As many as Cloudflare lets wait for headers at once.
const MAX_OPEN_REQUESTS = 6;
const MAX_QUEUED_REQUESTS = 100;
const FIRST_BACKOFF_MS = MINUTE_MS;
const LONGEST_BACKOFF_MS = 30 * MINUTE_MS;
// Both count against one quota. The sandbox stops early, so that it cannot leave production without prices.
const SHARE_OF_DAY: Record<Environment, number> = { sandbox: 0.75, production: 1 };

export interface Surroundings {
  environment: Environment;
  db: Database;
  config: MarketConfig;
  clock: Clock;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
}

/** Every request of one environment to one source passes here. It keeps the source's limits, and stops when told to. */
export class Gate {
  readonly #queued: (() => void)[] = [];
  #openCount = 0;
  // A pause ends with the settings that earned it, so that a corrected key works at once.
  readonly #pauseName: string;

  constructor(
    private readonly around: Surroundings,
    private readonly source: keyof MarketConfig["origins"],
    private readonly limits: SourceLimits,
  ) {
    this.#pauseName = `${around.config.fingerprint}:${source}`;
  }

  readonly send = async (path: string, body?: object): Promise<Reply | Refusal> => {
    if (this.#queued.length >= MAX_QUEUED_REQUESTS) {
      return throttled("Too many requests are waiting for it.", this.around.clock() + MINUTE_MS);
    }
    if (this.#openCount < MAX_OPEN_REQUESTS) this.#openCount++;
    else await new Promise<void>((resolve) => this.#queued.push(resolve));
    try {
      return this.#turnAway() ?? this.#judge(await this.#exchange(path, body));
    } finally {
      const next = this.#queued.shift();
      if (next) next();
      else this.#openCount--;
    }
  };

  #turnAway(): Refusal | undefined {
    const { db, clock, environment } = this.around;
    const pause = this.#lastPause();
    if (pause && pause.untilMs > clock()) return refusalFor(pause);
    const callsPerDay = Math.ceil(this.limits.callsPerDay * SHARE_OF_DAY[environment]);
    const spent = spend(db, this.source, { ...this.limits, callsPerDay }, clock());
    return spent && throttled(`Its allowance of calls for the ${spent.per} is used up.`, spent.untilMs);
  }

  #exchange(path: string, body?: object): Promise<Reply | undefined> {
    const { fetch, config } = this.around;
    // Yahoo refuses a request with no User-Agent, and SARB can answer in XML unless asked for JSON.
    const headers = { accept: "application/json", "user-agent": config.userAgent };
    const request = body
      ? { method: "POST", headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(body) }
      : { headers };
    return exchange(this.limits.timeoutMs, (init) =>
      fetch(config.origins[this.source] + path, { ...init, ...request }),
    );
  }

  #judge(reply: Reply | undefined): Reply | Refusal {
    if (!reply) return new Refusal("SOURCE_UNAVAILABLE", "It could not be reached, or did not answer in time.");
    if (reply.unsent) return new Refusal("SOURCE_UNAVAILABLE", reply.unsent);
    const { db, clock } = this.around;
    const { keyVariable, blockStatus, adviceIfBlocked } = this.limits;
    const { status } = reply;
    const last = this.#lastPause();
    const isPaused = last !== undefined && last.untilMs > clock();
    if (![401, 402, 403, 429, blockStatus].includes(status)) {
      if (last && !isPaused) db.delete(pauses).where(eq(pauses.name, this.#pauseName)).run();
      return reply;
    }
    // Requests that were open together are one refusal, not several in a row.
    if (isPaused) return refusalFor(last);

    const count = (last?.count ?? 0) + 1;
    const pause = (code: ReasonCode, message: string, untilMs: number): Refusal => {
      const set = { code, message, untilMs, count };
      db.insert(pauses)
        .values({ name: this.#pauseName, ...set })
        .onConflictDoUpdate({ target: pauses.name, set })
        .run();
      return refusalFor(set);
    };
    if (status === 402) return pause("SOURCE_THROTTLED", "Its daily quota is spent (HTTP 402).", nextUtcDayMs(clock()));
    if (status !== 429 && keyVariable) {
      return pause("MARKET_NOT_CONFIGURED", `It refuses ${keyVariable} (HTTP ${status}).`, clock() + HOUR_MS);
    }
    const firstBackoffMs = status === blockStatus ? LONGEST_BACKOFF_MS : FIRST_BACKOFF_MS;
    const backoffMs = Math.min(firstBackoffMs * 2 ** (count - 1), LONGEST_BACKOFF_MS);
    const waitMs = Math.max(backoffMs, retryAfterMs(reply, clock()));
    const message = `It is limiting or blocking requests (HTTP ${status}). ${adviceIfBlocked ?? ""}`.trim();
    return pause("SOURCE_THROTTLED", message, clock() + waitMs);
  }

  #lastPause(): typeof pauses.$inferSelect | undefined {
    return this.around.db.select().from(pauses).where(eq(pauses.name, this.#pauseName)).get();
  }
}

function refusalFor({ code, message, untilMs }: { code: ReasonCode; message: string; untilMs: number }): Refusal {
  return new Refusal(code, message, { retry_at: isoTime(untilMs) });
}

function throttled(message: string, untilMs: number): Refusal {
  return refusalFor({ code: "SOURCE_THROTTLED", message, untilMs });
}

/** Retry-After holds seconds or a date. */
function retryAfterMs({ headers }: Reply, nowMs: number): number {
  const written = headers.get("retry-after") ?? "";
  const waitMs = /^\d+$/.test(written) ? Number(written) * SECOND_MS : Date.parse(written) - nowMs;
  return Math.min(waitMs || 0, DAY_MS);
}
