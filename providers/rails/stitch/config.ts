import { readSwitch } from "../../../core/values/switch.ts";
import { OWN_ORIGIN, returnPath } from "../../../core/vocabulary/own-address.ts";
import type { RailSettings } from "../contract/rail-settings.ts";

export const SETTINGS = {
  CLIENT_ID: "plain",
  CLIENT_SECRET: "secret",
  WEBHOOK_SECRET: "secret",
  REDIRECT_URI: "plain",
  CARDS: "plain",
  MERCHANT_ID: "plain",
  BENEFICIARY_NAME: "plain",
  BENEFICIARY_BANK: "plain",
  BENEFICIARY_ACCOUNT: "plain",
} as const;
export type StitchSetting = keyof typeof SETTINGS;

export interface StitchConfig {
  apiUrl: string;
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  webhookSecret?: string;
  /** A link does not open without one that is on Stitch's allow-list. Only the built-in rail needs none. */
  redirectUri?: string;
  takesCards?: boolean;
  /** Where money in goes, for a Stitch client that has no default account. */
  merchantId?: string;
  beneficiary?: { name: string; bankId: string; accountNumber: string };
}

const MAX_BENEFICIARY_NAME_LENGTH = 20;

export function readStitchConfig(settings: RailSettings<StitchSetting>): StitchConfig {
  const { environment } = settings;
  const clientId = settings.optional("CLIENT_ID") ?? "";
  const clientSecret = settings.optional("CLIENT_SECRET") ?? "";
  if (!clientId || !clientSecret) {
    settings.fault("CLIENT_ID", `and ${settings.fullName("CLIENT_SECRET")} must be set together`);
  }
  // Test and live clients share their URLs, so the id is all that tells real money from play money.
  if (clientId.startsWith("test-") !== (environment === "sandbox")) {
    const found = environment === "sandbox" ? "live" : "test";
    settings.fault("CLIENT_ID", `is a ${found} client, which ${environment} refuses`);
  }
  const takesCards = readSwitch(settings.optional("CARDS"));
  if (takesCards === undefined) settings.fault("CARDS", "must be on or off");
  return {
    apiUrl: settings.sharedAddress("STITCH_API_URL", "https://api.stitch.money/graphql"),
    tokenUrl: settings.sharedAddress("STITCH_TOKEN_URL", "https://secure.stitch.money/connect/token"),
    clientId,
    clientSecret,
    webhookSecret: settings.optional("WEBHOOK_SECRET"),
    redirectUri: settings.address("REDIRECT_URI") ?? OWN_ORIGIN + returnPath(environment),
    takesCards,
    merchantId: settings.optional("MERCHANT_ID"),
    beneficiary: readBeneficiary(settings),
  };
}

function readBeneficiary(settings: RailSettings<StitchSetting>): StitchConfig["beneficiary"] {
  const name = settings.optional("BENEFICIARY_NAME");
  const bankId = settings.optional("BENEFICIARY_BANK");
  const accountNumber = settings.optional("BENEFICIARY_ACCOUNT")?.replaceAll(/[\s-]/g, "");
  const beneficiary = name && bankId && accountNumber ? { name, bankId, accountNumber } : undefined;
  if (!beneficiary && (name ?? bankId ?? accountNumber)) {
    settings.fault("BENEFICIARY_NAME", "must be set together with _BANK and _ACCOUNT");
  }
  if (name !== undefined && name.length > MAX_BENEFICIARY_NAME_LENGTH) {
    settings.fault("BENEFICIARY_NAME", `must be at most ${MAX_BENEFICIARY_NAME_LENGTH} characters`);
  }
  return beneficiary;
}
