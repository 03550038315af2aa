import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { OperatorClient } from "../../cli/client/operator-client.ts";
import { newOperatorToken, newSecret } from "../../core/values/credentials.ts";
import type { SandboxState } from "../../core/vocabulary/sandbox.ts";
import type { RailAnswer, RailRequest } from "../../durable-objects/sandbox-rail/rpc.ts";
import { bundleOptions } from "../../test/bundle-options.ts";
import { MarketStandIn, sourcesAt } from "../../test/market-stand-in.ts";
import { HARNESS_MODULE, PRODUCT_MODULE } from "./bundle.ts";
import { type Interference, START_MS } from "./protocol.ts";

/** One workerd on loopback, which runs one trial at a time. All its outbound requests end at `market`. */
export class Lane {
  readonly secrets = { RANDGATE_SECRET: newSecret(), RANDGATE_OPERATOR_TOKEN: newOperatorToken() };
  market = new MarketStandIn();
  origin = "";
  /** The world's clock. */
  nowMs = START_MS;
  readonly #miniflare: Miniflare;

  constructor(bundleFolder: string) {
    const options = convertV4MiniflareOptions({
      ...bundleOptions(bundleFolder, [HARNESS_MODULE, PRODUCT_MODULE]),
      unsafeDirectSockets: [{ host: "127.0.0.1" }],
      bindings: { ...this.secrets, ...sourcesAt("https://market.invalid"), MARKET_SENS: "on" },
      outboundService: async (request: Request) =>
        this.market.answer(request.url, request.headers, await request.text()),
    });
    this.#miniflare = new Miniflare(options);
  }

  async start(): Promise<void> {
    this.origin = (await this.#miniflare.unsafeGetDirectURL()).origin;
  }

  stop(): Promise<void> {
    return this.#miniflare.dispose();
  }

  get api(): OperatorClient {
    return new OperatorClient(this.origin, this.secrets.RANDGATE_OPERATOR_TOKEN);
  }

  /** An empty Ledger, rail and market, with the clock at its start. */
  openWorld(): Promise<void> {
    this.market = new MarketStandIn();
    this.nowMs = START_MS;
    return this.#control("open");
  }

  advance(durationMs: number): Promise<void> {
    this.nowMs += durationMs;
    return this.#control("advance", durationMs);
  }

  advanceTo(atMs: number): Promise<void> {
    return this.advance(Math.max(0, atMs - this.nowMs));
  }

  interfere(interference: Interference): Promise<void> {
    return this.#control("interfere", interference);
  }

  /** From the rail itself, so that the Ledger has no say in it, and with nothing masked. */
  railState(): Promise<SandboxState> {
    return this.#control("state");
  }

  /** One request to the rail, as to Stitch. Null for an answer that never comes. */
  exchange(request: RailRequest): Promise<RailAnswer | null> {
    return this.#control("exchange", request);
  }

  async #control<Value>(name: string, body?: unknown): Promise<Value> {
    const response = await fetch(`${this.origin}/harness/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.secrets.RANDGATE_OPERATOR_TOKEN}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`The harness could not ${name}: ${await response.text()}`);
    return (await response.json()) as Value;
  }
}
