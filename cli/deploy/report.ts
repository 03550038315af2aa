import { styleText } from "node:util";
import { renderUnicodeCompact } from "uqr";
import { ENROL_PATH, enrolLink } from "../../core/deployment/deployment.ts";
import { railSettingName } from "../../core/deployment/settings.ts";
import { ENVIRONMENTS } from "../../core/values/environment.ts";
import { returnPath } from "../../core/vocabulary/own-address.ts";
import type { Secrets } from "./wrangler.ts";

const UNKNOWN_ORIGIN = "https://<your-domain>";

export interface Deployed {
  /** Unknown if the Worker has no address that wrangler knows of. */
  origin?: string;
  /** What this run set. */
  secrets: Secrets;
  /** What was there before. Unknown in a hosted build. */
  earlierNames?: string[];
}

export function reportAsJson({ origin, secrets }: Deployed): string {
  const base = origin ?? UNKNOWN_ORIGIN;
  return JSON.stringify({
    url: origin ?? null,
    mcp_urls: Object.fromEntries(ENVIRONMENTS.map((environment) => [environment, `${base}/mcp/${environment}`])),
    operator_token: secrets.RANDGATE_OPERATOR_TOKEN,
    owner_link: secrets.RANDGATE_SETUP_SECRET && enrolLink(base, secrets.RANDGATE_SETUP_SECRET),
  });
}

/** The new secrets of a deploy that failed, perhaps after its upload. */
export function reportUnfinished({ origin = UNKNOWN_ORIGIN, secrets }: Deployed): string {
  const { RANDGATE_OPERATOR_TOKEN: token, RANDGATE_SETUP_SECRET: setupSecret } = secrets;
  const lines = [
    "\nThe upload may have gone through. These are shown only now, so put them in your password manager.\n",
    token && `  Operator token  ${token}`,
    setupSecret && `  Owner link      ${enrolLink(origin, setupSecret)}`,
  ];
  return lines.filter(Boolean).join("\n");
}

/** `command` is what the user would type to deploy this Worker again, up to its options. */
export function report({ origin = UNKNOWN_ORIGIN, secrets, earlierNames }: Deployed, command: string): string {
  const { RANDGATE_OPERATOR_TOKEN: token, RANDGATE_SETUP_SECRET: setupSecret } = secrets;
  const paragraphs = [
    `Randgate is deployed.

  Sandbox MCP     ${origin}/mcp/sandbox
  Production MCP  ${origin}/mcp/production
  Dashboard       ${origin}/production`,
    setupSecret &&
      `Open this link, best on your phone, to become an owner. It works once, within 24 hours. Never give it to an agent.

  ${enrolLink(origin, setupSecret)}`,
    setupSecret && origin !== UNKNOWN_ORIGIN && process.stdout.isTTY && toScan(enrolLink(origin, setupSecret)),
    token &&
      `Put the operator token in your password manager. It is shown only now, and is not kept on this machine.

  ${token}`,
    ...(earlierNames
      ? nextSteps(origin, command, earlierNames, secrets)
      : [`If nobody has enrolled yet, open ${origin}${ENROL_PATH} and enter the set-up secret that you chose.`]),
    `To check it, set RANDGATE_BASE_URL=${origin} and RANDGATE_OPERATOR_TOKEN, and run: npx --no-install randgate doctor`,
  ];
  return `\n${paragraphs.filter(Boolean).join("\n\n")}`;
}

/** So that the link reaches a phone without passing through a chat or an email. */
function toScan(link: string): string {
  // The blocks are the code's light parts, whatever the terminal's own colours.
  const rows = renderUnicodeCompact(link, { border: 2 }).split("\n");
  const code = rows.map((row) => `  ${styleText(["whiteBright", "bgBlack"], row)}`).join("\n");
  return `Or scan it with the phone's camera:\n\n${code}`;
}

function nextSteps(origin: string, command: string, earlierNames: string[], secrets: Secrets): (string | false)[] {
  const names = [...earlierNames, ...Object.keys(secrets)];
  const hasRail = names.some((name) => name.startsWith("PRODUCTION_"));
  const lacksWebhook =
    names.includes("PRODUCTION_STITCH_CLIENT_SECRET") && !names.includes("PRODUCTION_STITCH_WEBHOOK_SECRET");
  return [
    !(secrets.RANDGATE_OPERATOR_TOKEN ?? secrets.RANDGATE_SETUP_SECRET) &&
      `The token and the owner link are unchanged. If one is lost: ${command} --new-token, or --owner-link`,
    !hasRail &&
      `Invoices and paying from your own bank work now. Pay links and debit orders need a payment provider. For Stitch:

  ${command} --set PRODUCTION_STITCH_CLIENT_ID PRODUCTION_STITCH_CLIENT_SECRET`,
    ...ENVIRONMENTS.map((environment) => {
      const nameOf = (ending: string): string => railSettingName(environment, "stitch", ending);
      return (
        names.includes(nameOf("CLIENT_SECRET")) &&
        !names.includes(nameOf("REDIRECT_URI")) &&
        `Stitch's links do not open until ${origin}${returnPath(environment)} is on its allow-list.
Ask Stitch to add it. Then set it, or another address that is on the list:

  ${command} --set ${nameOf("REDIRECT_URI")}`
      );
    }),
    lacksWebhook &&
      `To hear of payments at once, subscribe ${origin}/webhooks/production/stitch at Stitch to payment,
payment.confirmation, refund, disbursement and payment-consent-request. Then add its secret:

  ${command} --set PRODUCTION_STITCH_WEBHOOK_SECRET`,
  ];
}
