import { InvalidArgumentError, Option } from "commander";
import { addBridgeCommand } from "./bridge/command.ts";
import type { DevOptions } from "./commands/dev.ts";
import type { VerifyOptions } from "./commands/verify.ts";
import { addDeploymentCommands } from "./deployment-commands.ts";
import { reportFailures } from "./process/failure.ts";
import { program } from "./process/program.ts";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

// Each command is loaded when it runs, so that none waits for another's libraries.
program
  .command("dev")
  .description("serve Randgate on this machine")
  .option("--port <number>", "the port on 127.0.0.1; 0 picks a free one", parsePort, 8787)
  .option("--state <folder>", "where .dev.vars (secrets) and .wrangler (data) are kept", ".")
  .option(
    "--var <NAME=VALUE>",
    "set a variable of the Worker; may be repeated",
    (text, all: string[]) => [...all, text],
    [],
  )
  .addOption(
    new Option("--sample", "open on a sample business, in a sandbox that is not kept").conflicts(["state", "var"]),
  )
  .option("--json", "print one line when ready: {url, agent_key, operator_token}")
  .action(async (options: DevOptions) => (await import("./commands/dev.ts")).dev(options));

program
  .command("demo")
  .description("play a small business's month through a real MCP client, in a scratch sandbox")
  .action(async () => (await import("./commands/demo.ts")).demo());

addDeploymentCommands(program);
addBridgeCommand(program);

program
  .command("verify")
  .description("check an exported audit chain, offline")
  .argument("<file>", "the export, as JSON Lines")
  .option("--checkpoint <file>", "a signed checkpoint that was kept elsewhere")
  .option("--json", "print the verdict as JSON")
  .addHelpText("after", "\nExits with 0 if the chain is intact, 1 if it is not, and 2 if it could not be checked.")
  .action(async (file: string, options: VerifyOptions) => (await import("./commands/verify.ts")).verify(file, options));

await reportFailures(() => program.parseAsync());
