import { type Command, InvalidArgumentError, Option } from "commander";
import { ACCESS_LEVELS, TOOLSETS } from "../core/values/access.ts";
import { ENVIRONMENTS } from "../core/values/environment.ts";
import { RAIL_NAMES } from "../core/vocabulary/rails.ts";
import type { TargetOptions } from "./client/target.ts";
import type { BackupOptions } from "./commands/backup.ts";
import type { DeployOptions } from "./commands/deploy.ts";
import type { ExportOptions } from "./commands/export.ts";
import type { CreateKeyOptions, KeysOptions } from "./commands/keys.ts";
import type { RestoreOptions } from "./commands/restore.ts";
import type { TrialOptions } from "./commands/trial.ts";

const TARGET_HELP = `
It talks to RANDGATE_BASE_URL with RANDGATE_OPERATOR_TOKEN, both read from the environment, or else to the
server that \`randgate dev\` runs in this folder.`;

const DEPLOY_HELP = `
Only the first run creates secrets. Later runs update the code, and change no secret unless an option says so.
In CI nothing secret is created or printed. Exits with 0 if it is done, and 2 if it is not.`;

const RESTORE_HELP = `It asks for the recovery key and, for production, the deployment's unused owner link, unless they are in
RANDGATE_RECOVERY_KEY and RANDGATE_OWNER_LINK.`;

/** The commands that make a deployment or talk to one. */
export function addDeploymentCommands(program: Command): void {
  program
    .command("deploy")
    .description("deploy to your Cloudflare account, or update a deployment")
    .option("--name <worker>", "the Worker's name, if not the one in wrangler.toml")
    .option("--url <origin>", "your custom domain, for the links that are printed")
    .option("--set <NAME...>", "set rail credentials or other settings, each from that variable or a hidden prompt")
    .option("--owner-link", "make a new owner link; if there is an owner already, using it is a recovery")
    .option("--new-token", "replace the operator token")
    .option("--rotate-secret", "replace the deployment secret, keeping all data; needs RANDGATE_OPERATOR_TOKEN")
    .option("--wait <seconds>", "how long a rotation waits for each step", parseSeconds, 420)
    .option("--adopt", "create all the secrets for a Worker that exists but never had RANDGATE_SECRET")
    .option("--yes", "confirm --owner-link without being asked")
    .addOption(
      new Option("--dry-run", "only build the Worker; needs no account").conflicts([
        "set",
        "ownerLink",
        "newToken",
        "rotateSecret",
        "adopt",
      ]),
    )
    .option("--json", "print {url, mcp_urls, operator_token, owner_link}, the last two only when new")
    .addHelpText("after", DEPLOY_HELP)
    .action(async (options: DeployOptions) => (await import("./commands/deploy.ts")).deploy(options));

  withTarget(program.command("doctor"), "a check failed")
    .description("check a deployment from outside, with calls that change nothing, or with --trial try a rail")
    .addOption(
      new Option(
        "--trial [rail]",
        "make, find, repeat and cancel a test link, with the sandbox's test credentials",
      ).choices(RAIL_NAMES),
    )
    .option("--wait <seconds>", "how long a trial waits for you to pay a link; 300 at a terminal, else 0", parseSeconds)
    .option("--transcript <file>", "save the trial's requests and replies, cleared of secrets and personal data")
    .action(async ({ trial, ...options }: Partial<TrialOptions> & TargetOptions, command: Command) => {
      if (trial) return (await import("./commands/trial.ts")).trial({ ...options, trial });
      if ((options.wait ?? options.transcript) !== undefined)
        command.error("error: --wait and --transcript need --trial");
      return (await import("./commands/doctor.ts")).doctor(options);
    });

  const keys = program.command("keys").description("list, create and revoke agent keys");
  withTarget(keys.command("list", { isDefault: true }), "it was refused")
    .description("list agent keys and OAuth grants")
    .addOption(environmentOption("only this one"))
    .action(async (options: KeysOptions) => (await import("./commands/keys.ts")).listKeys(options));
  withTarget(keys.command("create"), "it was refused")
    .description("create a sandbox key; a production key needs an owner's passkey, in the dashboard")
    .argument("<name>", "what the key is for")
    .addOption(environmentOption("where").default("sandbox"))
    .addOption(new Option("--access <level>", "what it may do").choices(ACCESS_LEVELS).default("read"))
    .option("--toolsets <a,b>", `some of ${TOOLSETS.join(", ")}; all by default`)
    .action(async (name: string, options: CreateKeyOptions) =>
      (await import("./commands/keys.ts")).createKey(name, options),
    );
  withTarget(keys.command("revoke"), "there is no such key")
    .description("revoke a key or an OAuth grant at once")
    .argument("<id>", "its id, as `keys list` shows it")
    .addOption(environmentOption("look only here"))
    .action(async (id: string, options: KeysOptions) => (await import("./commands/keys.ts")).revokeKey(id, options));

  withTarget(program.command("export"), "it was refused or the chain does not verify")
    .description("save and verify the audit chain or, with --month, save a month's settled movements")
    .argument("[file]", "where it goes; by default a file in this folder")
    .option("--month <YYYY-MM>", "the SAST month, for the books")
    .addOption(new Option("--format <name>", "the month's layout; csv by default").choices(["xero", "sage", "csv"]))
    .addOption(environmentOption("by default production, or the sandbox of a server on this machine"))
    .action(async (file: string | undefined, options: ExportOptions) =>
      (await import("./commands/export.ts")).exportFile(file, options),
    );

  withTarget(program.command("backup"), "it was refused")
    .description("save everything in one file, which only the owner's recovery key opens")
    .argument("<file>", "where it goes; if a run is cut short, the next goes on from there")
    .addOption(environmentOption("by default production, or the sandbox of a server on this machine"))
    .action(async (file: string, options: BackupOptions) =>
      (await import("./commands/backup.ts")).backup(file, options),
    );

  withTarget(program.command("restore"), "it was refused or the file is unusable")
    .description("fill an unused deployment from a backup, and leave it frozen")
    .argument("<file>", "the backup; if a run is cut short, the next goes on from there")
    .option("--check", "only check that the file is whole and that the key opens it")
    .option("--without-rails", "go ahead though a rail that the backup used is not set up")
    .addHelpText("after", RESTORE_HELP)
    .action(async (file: string, options: RestoreOptions) =>
      (await import("./commands/restore.ts")).restore(file, options),
    );
}

function withTarget(command: Command, failureCause: string): Command {
  return command
    .option("--state <folder>", "the state folder of `randgate dev`", ".")
    .option("--json", "print the result as JSON")
    .addHelpText("after", `${TARGET_HELP} Exits with 1 if ${failureCause}, and 2 if it could not run.`);
}

function environmentOption(description: string): Option {
  return new Option("-e, --environment <name>", description).choices(ENVIRONMENTS);
}

function parseSeconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
