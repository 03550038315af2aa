import { sha256Hex } from "../values/credentials.ts";
import { isPrivateInTransit } from "../values/loopback.ts";
import { readSwitch } from "../values/switch.ts";
import { day } from "../vocabulary/inputs.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import { TradingCalendar } from "./trading-calendar.ts";

export const MARKET_VARIABLES = [
  "MARKET_SOURCES",
  "MARKET_SENS",
  "MARKET_MOCK",
  "MARKET_CLOSURES",
  "MARKET_USER_AGENT",
  "MARKET_KV_WRITES_PER_DAY",
  "YAHOO_URL",
  "EODHD_URL",
  "EODHD_API_TOKEN",
  "EODHD_CALLS_PER_DAY",
  "SARB_URL",
  "JSE_PORTAL_URL",
] as const;
type Variable = (typeof MARKET_VARIABLES)[number];
export type MarketSettings = Partial<Record<Variable, string>>;

const PRICE_SOURCES = ["yahoo", "eodhd"] as const;
type PriceSourceName = (typeof PRICE_SOURCES)[number];
export type SourceName = PriceSourceName | "sarb" | "jse_portal" | "mock";

export const EODHD_FREE_CALLS_PER_DAY = 20;
// Half of the free plan's 1,000, which OAuth shares.
const DEFAULT_KV_WRITES_PER_DAY = 500;

export interface MarketConfig {
  /** No source of any kind is asked. */
  isOff: boolean;
  /** In the order in which they are asked. */
  priceSources: PriceSourceName[];
  origins: Record<Exclude<SourceName, "mock">, string>;
  eodhdToken: string;
  eodhdCallsPerDay: number;
  userAgent: string;
  isSensOn: boolean;
  isMock: boolean;
  kvWritesPerDay: number;
  calendar: TradingCalendar;
  /** Begins every cache key, so that what a stand-in or the mock said is gone once the settings change. */
  fingerprint: string;
}

let lastRead: { written: string; config: MarketConfig | Refusal } | undefined;

/** The same settings give the same object. */
export function readMarketConfig(settings: MarketSettings): MarketConfig | Refusal {
  const written = MARKET_VARIABLES.map((name) => settings[name]).join("\n");
  if (lastRead?.written !== written) {
    lastRead = { written, config: parse(settings, sha256Hex(written).slice(0, 12)) };
  }
  return lastRead.config;
}

function parse(settings: MarketSettings, fingerprint: string): MarketConfig | Refusal {
  const problems: string[] = [];
  // wrangler.toml can also give a number or a boolean.
  const read = (name: Variable): string => String(settings[name] ?? "").trim();
  const list = (name: Variable): string[] =>
    read(name)
      .toLowerCase()
      .match(/[^\s,;]+/g) ?? [];

  function isOn(name: Variable): boolean {
    const value = readSwitch(read(name));
    if (value === undefined) problems.push(`${name} must be on or off.`);
    return value ?? false;
  }
  function count(name: Variable, fallback: number): number {
    const digits = read(name).replaceAll(/[\s,_](?=\d{3})/g, "");
    if (!/^\d{0,9}$/.test(digits)) problems.push(`${name} must be a whole number.`);
    return digits === "" ? fallback : Number(digits);
  }
  function origin(name: Variable, fallback: string): string {
    const address = read(name) || fallback;
    if (isPrivateInTransit(address) && /^\/*$/.test(new URL(address).pathname)) return new URL(address).origin;
    problems.push(`${name} must be an origin with no path, such as ${fallback}, or http on loopback.`);
    return fallback;
  }

  const eodhdToken = read("EODHD_API_TOKEN");
  const named = [...new Set(list("MARKET_SOURCES"))];
  const known = named.flatMap((name) => PRICE_SOURCES.filter((source) => source === name));
  const isOff = /^(?:none|off)$/.test(named.join());
  if (known.length < named.length && !isOff) {
    problems.push(`MARKET_SOURCES must be none, or list only ${PRICE_SOURCES.join(" and ")}.`);
  }
  if (known.includes("eodhd") && !eodhdToken) problems.push("MARKET_SOURCES lists eodhd, which needs EODHD_API_TOKEN.");

  const closures = day.array().safeParse(list("MARKET_CLOSURES"));
  if (!closures.success) problems.push("MARKET_CLOSURES must be dates written YYYY-MM-DD, with commas between them.");
  const userAgent = read("MARKET_USER_AGENT") || "Randgate";
  if (!/^[ -~]+$/.test(userAgent)) problems.push("MARKET_USER_AGENT must be one line of ASCII.");

  const config: MarketConfig = {
    isOff,
    priceSources: known.length > 0 ? known : PRICE_SOURCES.filter((name) => name !== "eodhd" || eodhdToken),
    origins: {
      yahoo: origin("YAHOO_URL", "https://query1.finance.yahoo.com"),
      eodhd: origin("EODHD_URL", "https://eodhd.com"),
      sarb: origin("SARB_URL", "https://custom.resbank.co.za"),
      jse_portal: origin("JSE_PORTAL_URL", "https://clientportal.jse.co.za"),
    },
    eodhdToken,
    eodhdCallsPerDay: count("EODHD_CALLS_PER_DAY", EODHD_FREE_CALLS_PER_DAY),
    userAgent,
    isSensOn: isOn("MARKET_SENS"),
    isMock: isOn("MARKET_MOCK"),
    kvWritesPerDay: count("MARKET_KV_WRITES_PER_DAY", DEFAULT_KV_WRITES_PER_DAY),
    calendar: new TradingCalendar(closures.data ?? []),
    fingerprint,
  };
  return problems.length > 0 ? new Refusal("MARKET_NOT_CONFIGURED", problems.join(" ")) : config;
}
