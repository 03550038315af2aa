import { confirm, isCancel, password, select } from "@clack/prompts";
import { OAUTH_VARIABLES, PLAN_VARIABLES } from "../../core/deployment/settings.ts";
import { MARKET_VARIABLES } from "../../core/market/settings.ts";
import { RAIL_NAMES } from "../../core/vocabulary/rails.ts";
import { Failure } from "../process/failure.ts";
import type { Account, Secrets, Wrangler } from "./wrangler.ts";

// What a deploy asks of a person, and what it does when there is none.

const ON_STDERR = { output: process.stderr };

const OWNER_LINK_WARNING = `Whoever opens a new owner link becomes an owner, and any unused earlier link stops working.
If there is an owner already, using the link is a recovery: it freezes production, signs everybody out,
withdraws open invitations, and is recorded in the audit chain.`;

// Not every service sets CI. The last four are Azure Pipelines', CodeBuild's, Cloud Build's, and Jenkins' and TeamCity's.
export const BUILD_MARKERS = [
  "CI",
  "WORKERS_CI",
  "WRANGLER_CI_OVERRIDE_NAME",
  "TF_BUILD",
  "CODEBUILD_BUILD_ARN",
  "BUILDER_OUTPUT",
  "BUILD_NUMBER",
];
const RAIL_SETTING = new RegExp(
  `^(?:(?:SANDBOX|PRODUCTION)_(?:${RAIL_NAMES.join("|")})_|STITCH_(?:API|TOKEN)_URL$)`,
  "i",
);

/** Such a build's log is kept, and often public. */
export function isHostedBuild(): boolean {
  return BUILD_MARKERS.some((name) => !/^(|0|false)$/.test(process.env[name] ?? ""));
}

async function ask<Answer>(question: () => Promise<Answer | symbol>, withNobodyToAsk: string): Promise<Answer> {
  if (!process.stdin.isTTY || !process.stderr.isTTY || isHostedBuild()) throw new Failure(withNobodyToAsk);
  const answer = await question();
  if (isCancel(answer) || answer === false) throw new Failure("Cancelled. Nothing was changed.");
  return answer as Answer;
}

export async function confirmOwnerLink(isConfirmed = false): Promise<void> {
  console.error(OWNER_LINK_WARNING);
  if (isConfirmed) return;
  await ask(
    () => confirm({ ...ON_STDERR, message: "Make a new owner link?", initialValue: false }),
    "Nothing was changed. Add --yes to confirm this.",
  );
}

/** From the variable of this name, or else a hidden prompt. */
export async function askSecret(name: string, message = name): Promise<string> {
  const validate = (text = ""): string | undefined => (text.trim() ? undefined : "It cannot be empty.");
  const value =
    process.env[name]?.trim() ||
    (await ask<string>(
      () => password({ ...ON_STDERR, message, validate }),
      `There is no value for ${name}. Put it in the environment, or run this in a terminal.`,
    ));
  return value.trim();
}

/** The values for `--set`. Messages quote only what has the form of a name. */
export async function askSettings(names: string[]): Promise<Secrets> {
  const settings: Secrets = {};
  for (const name of names) {
    if (!/^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$/.test(name)) {
      throw new Failure("--set takes only names, such as PRODUCTION_STITCH_CLIENT_ID, and asks for their values.");
    }
    if (name.startsWith("RANDGATE_")) {
      throw new Failure(`--set cannot change ${name}. See --new-token, --owner-link and --rotate-secret.`);
    }
    // A misspelt name would be set and never read, and a binding's name would clash with the binding.
    if (
      !RAIL_SETTING.test(name) &&
      ![...MARKET_VARIABLES, ...OAUTH_VARIABLES, ...PLAN_VARIABLES].some((known) => known === name)
    ) {
      throw new Failure(`Randgate has no setting ${name}. See docs/reference/settings.md.`);
    }
    settings[name] = await askSecret(name);
  }
  return settings;
}

/** Logs in if need be, and settles on one account, so that listing secrets and deploying cannot differ in it. */
export async function chooseAccount(wrangler: Wrangler): Promise<void> {
  let accounts = await wrangler.accounts();
  if (!accounts) {
    await ask(
      () => wrangler.logIn(),
      "Not logged in to Cloudflare. Run this in a terminal, or set CLOUDFLARE_API_TOKEN.",
    );
    accounts = await wrangler.accounts();
  }
  wrangler.accountId ??= await pick(accounts ?? []);
}

async function pick(accounts: Account[]): Promise<string> {
  const [first, second] = accounts;
  if (!first) throw new Failure("This Cloudflare login has no account. Check it with: npx wrangler whoami");
  if (!second) return first.id;
  const options = accounts.map(({ id, name }) => ({ value: id, label: name }));
  return ask<string>(
    () => select({ ...ON_STDERR, message: "Which Cloudflare account?", options }),
    `Set CLOUDFLARE_ACCOUNT_ID to one of: ${accounts.map(({ id, name }) => `${id} (${name})`).join(", ")}.`,
  );
}
