import * as z from "zod";
import type { RailSettings } from "../contract/rail-settings.ts";

export const SETTINGS = {
  CLIENT_ID: "plain",
  CLIENT_SECRET: "secret",
  MERCHANT_ID: "plain",
  ENTITY_ID: "plain",
  EMAIL: "secret",
  SECRET_TOKEN: "secret",
  WEBHOOK_SECRET: "secret",
  WEBHOOK_URL: "plain",
  DASHBOARD_URL: "plain",
  LINKS_URL: "plain",
  API_URL: "plain",
} as const;
export type PeachSetting = keyof typeof SETTINGS;

export interface PeachConfig {
  dashboardUrl: string;
  linksUrl: string;
  apiUrl: string;
  clientId: string;
  clientSecret: string;
  merchantId: string;
  entityId: string;
  /** The business's own, since Peach wants to deliver each link to somebody. */
  email?: string;
  /** What to tell an owner who has set none. */
  emailAdvice?: string;
  /** Checkout's, which signs refunds and the bodies of its webhooks. */
  secretToken?: string;
  /** Header signing covers the address too, exactly as the dashboard has it. */
  webhook?: { secret: string; url: string };
}

export function readPeachConfig(settings: RailSettings<PeachSetting>): PeachConfig {
  const secret = settings.optional("WEBHOOK_SECRET");
  const email = settings.optional("EMAIL");
  if (email !== undefined && !z.email().safeParse(email).success) settings.fault("EMAIL", "must be an email address");
  const advice = `Peach may refuse a link that it is to send to nobody. Set ${settings.fullName("EMAIL")} to an address of your own.`;
  return {
    dashboardUrl: settings.baseUrl("DASHBOARD_URL", {
      sandbox: "https://sandbox-dashboard.peachpayments.com",
      production: "https://dashboard.peachpayments.com",
    }),
    linksUrl: settings.baseUrl("LINKS_URL", {
      sandbox: "https://sandbox-l.ppay.io",
      production: "https://links.peachpayments.com",
    }),
    apiUrl: settings.baseUrl("API_URL", {
      sandbox: "https://testapi.peachpayments.com",
      production: "https://api.peachpayments.com",
    }),
    clientId: settings.required("CLIENT_ID"),
    clientSecret: settings.required("CLIENT_SECRET"),
    merchantId: settings.required("MERCHANT_ID"),
    entityId: settings.required("ENTITY_ID"),
    email,
    emailAdvice: email === undefined ? advice : undefined,
    secretToken: settings.optional("SECRET_TOKEN"),
    webhook: secret === undefined ? undefined : { secret, url: settings.required("WEBHOOK_URL") },
  };
}
