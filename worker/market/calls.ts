import { CATALOG, type InputOf, type OutputOf } from "../../core/contract/tools/catalog.ts";
import { type MarketOperationName, marketOperations } from "../../core/contract/tools/market.ts";
import type { Operation } from "../../core/contract/tools/operation.ts";
import { type MarketConfig, readMarketConfig } from "../../core/market/settings.ts";
import { release } from "../../core/privacy/release.ts";
import type { Environment } from "../../core/values/environment.ts";
import { parseArguments } from "../../core/vocabulary/inputs.ts";
import { Refusal, refusalResult, type Result } from "../../core/vocabulary/refusal.ts";
import { knownSecrets } from "../../providers/secrets.ts";
import type { RequestContext } from "../http/context.ts";
import type { Market } from "./cache.ts";
import { compareShares } from "./comparison.ts";
import { getHistorical } from "./history.ts";
import { getRates, getSensAnnouncements, searchInstruments } from "./listings.ts";
import { valuePortfolio } from "./portfolio.ts";
import { getQuote } from "./quotes.ts";
import { getMarketStatus } from "./status.ts";

type Handlers = {
  [Name in MarketOperationName]: (
    market: Market,
    input: InputOf<Name>,
  ) => OutputOf<Name> | Promise<OutputOf<Name> | Refusal>;
};

const HANDLERS: Handlers = {
  get_quote: getQuote,
  get_share_price: getQuote,
  get_historical: getHistorical,
  compare_shares: compareShares,
  value_portfolio: valuePortfolio,
  search_instruments: searchInstruments,
  get_sens_announcements: getSensAnnouncements,
  get_market_status: getMarketStatus,
  get_rates: getRates,
};

/** The calendar is real whatever the settings. Everything else comes from a source. */
function needsSource(name: string): boolean {
  return name !== "get_market_status";
}

const MOCK_CATALOG: typeof CATALOG = {
  ...CATALOG,
  ...Object.fromEntries(
    Object.entries(marketOperations)
      .filter(([name]) => needsSource(name))
      .map(([name, tool]) => [name, { ...tool, description: `Invented data ("source": "mock"). ${tool.description}` }]),
  ),
};

/** A market whose settings may be wrong. */
type Asked = Omit<Market, "config"> & { config: MarketConfig | Refusal };

/** The caller has already been admitted. */
export function answerMarketCall<Name extends MarketOperationName>(
  c: RequestContext,
  environment: Environment,
  name: Name,
  rawInput: unknown,
): Promise<Result<OutputOf<Name>>> {
  const market = { environment, bindings: c.env, config: readMarketConfig(c.env), clock: c.get("clock") };
  return answerWith(market, name, rawInput);
}

/** Parses, answers and masks. */
export async function answerWith<Name extends MarketOperationName>(
  market: Asked,
  name: Name,
  rawInput: unknown,
): Promise<Result<OutputOf<Name>>> {
  const outcome = await handle(market, name, rawInput);
  const known = knownSecrets(market.bindings);
  if (outcome instanceof Refusal) return release(refusalResult, outcome.toResult(), known);
  const { output }: Operation = marketOperations[name];
  return { status: "ok", ...(release(output, outcome, known) as OutputOf<Name>) };
}

function handle(
  { config, ...market }: Asked,
  name: MarketOperationName,
  rawInput: unknown,
): Refusal | Record<string, unknown> | Promise<Refusal | Record<string, unknown>> {
  const input = parseArguments(marketOperations[name].input, rawInput);
  if (input instanceof Refusal) return input;
  if (config instanceof Refusal) return config;
  const refusal = needsSource(name) ? refuseSources(config, market.environment) : undefined;
  return refusal ?? HANDLERS[name]({ ...market, config }, input as never);
}

/** Why this environment may not ask the sources that the settings name, if it may not. */
export function refuseSources({ isMock, isOff }: MarketConfig, environment: Environment): Refusal | undefined {
  if (isMock && environment === "production") {
    return new Refusal("MARKET_NOT_CONFIGURED", "MARKET_MOCK is on, and production refuses mock data.");
  }
  return isOff && !isMock ? new Refusal("MARKET_NOT_CONFIGURED", "MARKET_SOURCES turns market data off.") : undefined;
}

/** The catalog as this deployment describes it. The same settings give the same object. */
export function catalogFor(c: RequestContext, environment: Environment): typeof CATALOG {
  const config = readMarketConfig(c.env);
  return environment === "sandbox" && !(config instanceof Refusal) && config.isMock ? MOCK_CATALOG : CATALOG;
}
