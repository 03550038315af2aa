import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import { type PaystackSetting, readPaystackConfig, SETTINGS } from "./config.ts";
import { PaystackRail } from "./paystack-rail.ts";

export const paystack: RailDeclaration<PaystackSetting> = {
  settings: SETTINGS,
  chosenForPayoutsBy: "PAYOUTS",
  open(settings, connection) {
    const config = readPaystackConfig(settings);
    // Only the key names the account.
    const account = canonicalJson({ apiUrl: config.apiUrl, secretKey: config.secretKey });
    return { rail: new PaystackRail(config, connection), account, destination: "" };
  },
};
