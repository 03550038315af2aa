import { Ledger } from "../../../durable-objects/ledger/ledger.ts";
import { MarketFeed } from "../../../durable-objects/market-feed/market-feed.ts";

// What Cloudflare and the providers' firewalls enforce, and local workerd does not.

const FREE_PLAN_SUBREQUESTS = 50;

// An object's limits start afresh with each event that reaches it, whichever event its running work began under.
let sinceLastEvent = 0;
for (const { prototype } of [Ledger, MarketFeed] as any[]) {
  for (const name of Object.getOwnPropertyNames(prototype).filter((each) => each !== "constructor")) {
    const method = prototype[name];
    prototype[name] = function (...args: unknown[]) {
      sinceLastEvent = 0;
      return method.apply(this, args);
    };
  }
}

/** `send`, except for a request that would not get through. That one is added to `breaches`. */
export function behindLimits(send: typeof fetch, breaches: string[]): typeof fetch {
  sinceLastEvent = 0;
  return new Proxy(send, {
    apply(_, __, [url, init]) {
      if (++sinceLastEvent > FREE_PLAN_SUBREQUESTS) {
        breaches.push(`Subrequest ${sinceLastEvent}: ${url}`);
        return Promise.reject(new Error("Too many subrequests."));
      }
      if (new Headers(init?.headers).has("user-agent")) return send(url, init);
      breaches.push(`No User-Agent: ${url}`);
      return Promise.resolve(new Response("Forbidden", { status: 403 }));
    },
  });
}
