import { newSetupSecret } from "../../core/deployment/deployment.ts";
import { SECOND_MS, systemClock } from "../../core/values/calendar.ts";
import { newOperatorToken, newSecret } from "../../core/values/credentials.ts";
import { isPrivateInTransit } from "../../core/values/loopback.ts";
import { NO_TOKEN, parseOrigin, tokenFromEnvironment } from "../client/target.ts";
import { askSettings, chooseAccount, confirmOwnerLink, isHostedBuild } from "../deploy/questions.ts";
import { type Deployed, report, reportAsJson, reportUnfinished } from "../deploy/report.ts";
import { rotateSecret } from "../deploy/rotation.ts";
import { type Secrets, Wrangler } from "../deploy/wrangler.ts";
import { Failure } from "../process/failure.ts";

export interface DeployOptions {
  name?: string;
  url?: string;
  set?: string[];
  ownerLink?: boolean;
  newToken?: boolean;
  rotateSecret?: boolean;
  wait: number;
  adopt?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

const NO_DEPLOYMENT_SECRET = `A Worker of this name exists, but RANDGATE_SECRET is not among its secrets, so nothing was changed.
  If it is there as a plain variable, make it a secret with the same value: a new one would lock its data for good.
  If the Worker is something else, choose another --name.
  If it is a Randgate that never had one, run this again with --adopt.`;

export async function deploy(options: DeployOptions): Promise<void> {
  const isHosted = isHostedBuild();
  refuseBadOptions(options, isHosted);
  const chosenOrigin = options.url === undefined ? undefined : parseOrigin(options.url, "--url");
  const settings = await askSettings(options.set ?? []);
  const wrangler = new Wrangler(options.name);
  if (options.dryRun) return wrangler.build();

  const { created, earlierNames } = isHosted ? { created: {} } : await planSecrets(wrangler, options);
  const secrets: Secrets = { ...settings, ...created };
  const deployed = await wrangler.deploy(secrets);
  if (!deployed.ok) {
    const advice = await rescueSecrets(wrangler, { origin: chosenOrigin, secrets }, options);
    throw new Failure(["wrangler did not finish the deploy.", deployed.obstacle, advice].filter(Boolean).join(" "));
  }

  const origin = chosenOrigin ?? originAmong(deployed.targets);
  const result = { origin, secrets, earlierNames };
  // Before a rotation, so that a new token is not lost if that stops.
  console.log(options.json ? reportAsJson(result) : report(result, commandFor(options)));

  if (!options.rotateSecret || secrets.RANDGATE_SECRET) return;
  if (!origin) throw new Failure("The secret was not rotated: give the deployment's address with --url.");
  const token = secrets.RANDGATE_OPERATOR_TOKEN ?? tokenFromEnvironment();
  await rotateSecret(wrangler, { origin, token }, options.wait * SECOND_MS);
}

function refuseBadOptions(options: DeployOptions, isHosted: boolean): void {
  if (options.name !== undefined && !/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(options.name)) {
    throw new Failure("--name takes up to 63 lower-case letters, digits and dashes.");
  }
  if (isHosted && (options.newToken || options.ownerLink || options.adopt || options.rotateSecret)) {
    throw new Failure("A CI build creates no secrets, because its log is kept. Run this on your own machine.");
  }
  if (options.rotateSecret && !options.newToken && !tokenFromEnvironment()) throw new Failure(NO_TOKEN);
}

/** Without an option that asks for one, secrets are created only for a Worker that does not exist. */
async function planSecrets(
  wrangler: Wrangler,
  options: DeployOptions,
): Promise<{ created: Secrets; earlierNames?: string[] }> {
  await chooseAccount(wrangler);
  const names = await wrangler.secretNames();
  // These are about a deployment that exists. Making a second one would pass for success.
  if (!names && (options.newToken || options.ownerLink || options.rotateSecret)) {
    throw new Failure("This account has no Worker of that name. Check --name, or deploy without options first.");
  }
  const isNew = !names?.includes("RANDGATE_SECRET");
  if (names && isNew && !options.adopt) throw new Failure(NO_DEPLOYMENT_SECRET);
  if (!isNew && options.ownerLink) await confirmOwnerLink(options.yes);
  if (names?.includes("RANDGATE_NEXT_SECRET") && !options.rotateSecret) {
    console.error("A rotation of the deployment secret was not finished. Run this again with --rotate-secret.");
  }

  const created: Secrets = {};
  if (isNew) created.RANDGATE_SECRET = newSecret();
  if (isNew || options.newToken) created.RANDGATE_OPERATOR_TOKEN = newOperatorToken();
  if (isNew || options.ownerLink) created.RANDGATE_SETUP_SECRET = newSetupSecret(systemClock());
  return { created, earlierNames: names ?? [] };
}

/** Wrangler can fail after the upload, when the new secrets are in force. Shows them if so, and says what to do. */
async function rescueSecrets(wrangler: Wrangler, attempt: Deployed, { json }: DeployOptions): Promise<string> {
  const { RANDGATE_OPERATOR_TOKEN: token, RANDGATE_SETUP_SECRET: setupSecret } = attempt.secrets;
  const flags = [token && "--new-token", setupSecret && "--owner-link"].filter(Boolean).join(" ");
  if (!flags) return "Run it again.";
  const mayBeInForce = await wrangler.secretNames().then(Boolean, () => true);
  if (!mayBeInForce) return `Run it again. If that succeeds but shows nothing new, run it once more with ${flags}.`;
  console.log(json ? reportAsJson(attempt) : reportUnfinished(attempt));
  return "Keep what is shown above, and run the same command again. If that shows new ones, they replace these.";
}

/** A custom domain comes first, because passkeys belong to the address at which they were made. */
function originAmong(targets: string[]): string | undefined {
  const domain = targets.map((target) => /^(\S+) \(custom domain/.exec(target)?.[1]).find(Boolean);
  return domain ? `https://${domain}` : targets.find(isPrivateInTransit);
}

function commandFor({ name, url }: DeployOptions): string {
  const command =
    process.env.npm_lifecycle_event === "deploy" ? "npm run deploy --" : "npx --no-install randgate deploy";
  return [command, name && `--name ${name}`, url && `--url ${parseOrigin(url, "--url")}`].filter(Boolean).join(" ");
}
