import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import { type PeachSetting, readPeachConfig, SETTINGS } from "./config.ts";
import { PeachRail } from "./peach-rail.ts";

export const peach: RailDeclaration<PeachSetting> = {
  settings: SETTINGS,
  unconfirmed: {
    "A link can be made with your `EMAIL` as its only recipient or, if you set none, with no recipient": ["create"],
    "The shape of a link, and that the list's filters take `YYYY-MM-DD`": ["read", "list"],
    "A refund takes the link's `transactionUniqueId`": ["refund"],
    "Apple Pay has the brand `APPLEPAY`, and is refunded by its webhook's `ConnectorTxID1`": [],
    "Checkout's webhooks are passed on with header signatures, and name the link and its charge as a read does": [
      "webhook",
      "charge",
    ],
  },
  open(settings, connection) {
    const config = readPeachConfig(settings);
    const { linksUrl, apiUrl, merchantId, entityId } = config;
    const account = canonicalJson({ linksUrl, apiUrl, merchantId });
    return { rail: new PeachRail(config, connection), account, destination: entityId };
  },
};
