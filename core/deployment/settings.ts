import type { MarketSettings } from "../market/settings.ts";
import type { Environment } from "../values/environment.ts";
import type { RailName } from "../vocabulary/rails.ts";

export const OWN_SECRETS = [
  "RANDGATE_SECRET",
  "RANDGATE_NEXT_SECRET",
  "RANDGATE_SETUP_SECRET",
  "RANDGATE_OPERATOR_TOKEN",
] as const;
export const OAUTH_VARIABLES = ["OAUTH_METADATA_DOCUMENTS"] as const;
export const PLAN_VARIABLES = ["DAILY_ROW_WRITES"] as const;
export const MARKET_SECRETS: (keyof MarketSettings)[] = ["EODHD_API_TOKEN"];

/** Each rail declares its own endings. */
type RailSetting = `${Uppercase<Environment>}_${Uppercase<RailName>}_${string}`;
/** An address that serves both environments. */
export type SharedAddress = `${Uppercase<RailName>}_${string}_URL`;

/** The Worker's variables and secrets. */
export type Settings = MarketSettings &
  Partial<
    Record<
      (typeof OWN_SECRETS | typeof OAUTH_VARIABLES | typeof PLAN_VARIABLES)[number] | RailSetting | SharedAddress,
      string
    >
  >;

/** Such as SANDBOX_STITCH_CLIENT_ID. */
export function railSettingName(environment: Environment, rail: RailName, ending: string): RailSetting {
  return `${environment}_${rail}_${ending}`.toUpperCase() as RailSetting;
}

/** Undefined if it is blank. wrangler.toml can also give a number or a boolean. */
export function readSetting(settings: Settings, name: keyof Settings): string | undefined {
  return String(settings[name] ?? "").trim() || undefined;
}
