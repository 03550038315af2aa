import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { Connection } from "../../http/exchange.ts";
import type { RailAccount, RailDeclaration } from "../contract/declaration.ts";
import { readStitchConfig, SETTINGS, type StitchConfig, type StitchSetting } from "./config.ts";
import { StitchRail } from "./stitch-rail.ts";

export const stitch: RailDeclaration<StitchSetting> = {
  settings: SETTINGS,
  unconfirmed: {
    "A link can be made with the beneficiary and merchant id that you have set, if any": ["create"],
    "A link opens with your return address, and the fraud checks accept a new `payerId` for each": ["pay"],
    "A new link can be found by its external reference": ["find"],
    "A repeated refund makes no second one, and a refund is listed as soon as it is accepted": [
      "refund_list",
      "refund_repeat",
    ],
    "A DebiCheck link takes its return address as `redirect_uri` or `returnUrl`": [],
  },
  // The sandbox's built-in rail reads WEBHOOK_SECRET too, and must stay on when only that is set.
  turnedOnBy: ["CLIENT_ID", "CLIENT_SECRET"],
  open: (settings, connection) => stitchAccount(readStitchConfig(settings), connection),
};

export function stitchAccount(config: StitchConfig, connection: Connection): RailAccount {
  const { apiUrl, clientId, merchantId, beneficiary } = config;
  return {
    rail: new StitchRail(config, connection),
    account: canonicalJson({ apiUrl, clientId }),
    destination: canonicalJson({ merchantId, beneficiary }),
    businessAccount: beneficiary?.accountNumber,
  };
}
