import * as z from "zod";
import type { RailSettings } from "../contract/rail-settings.ts";

const API_URL = "https://api.paystack.co";

export const SETTINGS = {
  SECRET_KEY: "secret",
  CUSTOMER_EMAIL: "plain",
  PAYOUTS: "plain",
  VERIFY_ACCOUNTS: "plain",
  WEBHOOK_SECRET: "secret",
  API_URL: "plain",
} as const;
export type PaystackSetting = keyof typeof SETTINGS;

export interface PaystackConfig {
  apiUrl: string;
  secretKey: string;
  /** Every link must be addressed to a customer, and Randgate knows no payer's address. */
  customerEmail: string;
  paysOut: boolean;
  verifiesAccounts: boolean;
  webhookSecret?: string;
}

export function readPaystackConfig(settings: RailSettings<PaystackSetting>): PaystackConfig {
  const secretKey = settings.keyOfEnvironment("SECRET_KEY");
  const customerEmail = settings.required("CUSTOMER_EMAIL");
  if (!z.email().safeParse(customerEmail).success) settings.fault("CUSTOMER_EMAIL", "must be an email address");
  return {
    apiUrl: settings.baseUrl("API_URL", { sandbox: API_URL, production: API_URL }),
    secretKey,
    customerEmail,
    paysOut: settings.isOn("PAYOUTS"),
    verifiesAccounts: settings.isOn("VERIFY_ACCOUNTS"),
    webhookSecret: settings.optional("WEBHOOK_SECRET"),
  };
}
