import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import { readYocoConfig, SETTINGS, type YocoSetting } from "./config.ts";
import { YocoRail } from "./yoco-rail.ts";

export const yoco: RailDeclaration<YocoSetting> = {
  settings: SETTINGS,
  unconfirmed: {
    "A refund honours `amount`": [],
    "A checkout's `paymentId` is the id in `payment.succeeded`": ["charge"],
    "A refund's `refundId` is the id in its webhook": [],
    "How long a link lasts": [],
    "An unknown checkout answers 404 to a good key": ["credentials"],
  },
  open(settings, connection) {
    const config = readYocoConfig(settings);
    // Only the key names the account, and an idempotency key need not carry over to another.
    const { apiUrl, secretKey } = config;
    return { rail: new YocoRail(config, connection), account: canonicalJson({ apiUrl, secretKey }), destination: "" };
  },
};
