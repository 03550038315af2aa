import { ENVIRONMENTS } from "../core/values/environment.ts";
import { setUpProblem } from "../core/deployment/deployment.ts";
import type { Bindings } from "../durable-objects/bindings.ts";
import { app } from "./app.ts";
import { warmUp } from "./warm-up.ts";

export { Ledger } from "../durable-objects/ledger/ledger.ts";
export { MarketFeed } from "../durable-objects/market-feed/market-feed.ts";
export { SandboxRail } from "../durable-objects/sandbox-rail/sandbox-rail.ts";
export { Witness } from "../durable-objects/witness/witness.ts";

export default {
  fetch: app.fetch,
  async scheduled(_: ScheduledController, bindings: Bindings): Promise<void> {
    if (setUpProblem(bindings)) return;
    const wakings = ENVIRONMENTS.map((environment) => bindings.LEDGER.getByName(environment).wake());
    // One that fails must not cut the other short.
    await Promise.allSettled(wakings);
    await Promise.all(wakings);
  },
};

if (process.env.NODE_ENV === "production") await warmUp();
