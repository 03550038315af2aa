import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import { type OzowSetting, readOzowConfig, SETTINGS } from "./config.ts";
import { OzowRail } from "./ozow-rail.ts";

export const ozow: RailDeclaration<OzowSetting> = {
  settings: SETTINGS,
  unconfirmed: {
    "The scopes are `payments` and `refunds`": ["credentials"],
    "A link opens with your `RETURN_URL` or, if you set none, without one, and can be made for 365 days": [
      "create",
      "pay",
    ],
    "A link's transactions can be asked for over a whole year": [],
    "A cancelled request reads as `Cancelled`": ["cancel"],
    "A repeated key is replayed, and a refund is listed as soon as it is accepted": [
      "repeat",
      "refund_list",
      "refund_repeat",
    ],
    "A key is remembered for 15 minutes": [],
    "Lists are `{results, links}`": ["read", "pay"],
    "Times carry their zone": [],
    "`refund.complete` names the refund, or else its transaction": ["refund_webhook"],
  },
  open(settings, connection) {
    const config = readOzowConfig(settings);
    const { apiUrl, clientId, siteCode } = config;
    return {
      rail: new OzowRail(config, connection),
      account: canonicalJson({ apiUrl, clientId }),
      destination: siteCode,
    };
  },
};
