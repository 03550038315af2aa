import { canonicalJson } from "../../../core/values/canonical-json.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import { type PaystackSetting, readPaystackConfig, SETTINGS } from "./config.ts";
import { PaystackRail } from "./paystack-rail.ts";

export const paystack: RailDeclaration<PaystackSetting> = {
  settings: SETTINGS,
  chosenForPayoutsBy: "PAYOUTS",
  unconfirmed: {
    "A link opens at `https://paystack.com/pay/PRQ_…`": ["pay"],
    "Many payers can pay under one customer's address": [],
    "A request is read and archived by its code, and keeps `metadata`": ["read", "find", "cancel"],
    "A paid request lists its transactions, each with a `reference`": ["pay"],
    "Archiving stops payment, and a link is paid once and in full": [],
    "Refunds can be listed by `transaction`, which the document lacks, and keep `merchant_note`": [],
    "The smallest refund in rand": [],
    "A processed refund has `refunded_at`": [],
    "A chargeback is listed as a refund": [],
    "A transfer's reference is remembered for 15 minutes": [],
    "The payee's statement shows 20 characters of the reference": [],
    "Each bank goes by its universal branch code": [],
    "`fee_charged` includes VAT, and is kept when a transfer fails or is reversed": [],
    "A Starter business can list transfers and settlements": [],
    "A settlement reaches the bank as one credit": [],
    "The timestamped `paystack-signature` header": [],
  },
  open(settings, connection) {
    const config = readPaystackConfig(settings);
    // Only the key names the account.
    const account = canonicalJson({ apiUrl: config.apiUrl, secretKey: config.secretKey });
    return { rail: new PaystackRail(config, connection), account, destination: "" };
  },
};
