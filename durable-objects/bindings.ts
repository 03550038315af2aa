import type { Settings } from "../core/deployment/settings.ts";
import type { LedgerRpc } from "./ledger/rpc.ts";
import type { MarketFeedRpc } from "./market-feed/rpc.ts";
import type { SandboxRailRpc } from "./sandbox-rail/rpc.ts";
import type { WitnessRpc } from "./witness/rpc.ts";

/** Ask for a new stub for each call: one that has thrown stays broken. */
interface Namespace<Rpc> {
  getByName(name: string): Rpc;
}

export interface Bindings extends Settings {
  /** One object for each environment, named after it. */
  LEDGER: Namespace<LedgerRpc>;
  /** One object, named "sandbox". */
  SANDBOX_RAIL: Namespace<SandboxRailRpc>;
  /** One object, named "market". */
  MARKET_FEED: Namespace<MarketFeedRpc>;
  /** One object, named "witness". */
  WITNESS: Namespace<WitnessRpc>;
  MARKET_CACHE: KVNamespace;
  OAUTH_KV: KVNamespace;
}
