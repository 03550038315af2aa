// Stands in for wrangler: tells the test's Cloudflare stand-in what it was asked, and does as that answers.
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { text } from "node:stream/consumers";

const args = process.argv.slice(2);
const config = args.find((each) => each.startsWith("--config="))?.slice("--config=".length) ?? "";
const secretsFile = args.find((each) => each.startsWith("--secrets-file="))?.slice("--secrets-file=".length);
const call = {
  args,
  account: process.env.CLOUDFLARE_ACCOUNT_ID,
  nodeEnv: process.env.NODE_ENV,
  worker: /^name = "(.*)"/m.exec(readFileSync(config, "utf8"))?.[1],
  input: args[1] === "bulk" ? await text(process.stdin) : secretsFile && readFileSync(secretsFile, "utf8"),
  secretsFile: secretsFile && { path: secretsFile, mode: statSync(secretsFile).mode & 0o777 },
};
const answer = await fetch(process.env.STAND_IN_URL ?? "", { method: "POST", body: JSON.stringify(call) });
const { code = 0, stdout = "", stderr = "", record } = JSON.parse(await answer.text());
if (record) {
  appendFileSync(process.env.WRANGLER_OUTPUT_FILE_PATH ?? "", `${JSON.stringify(record)}\n`);
  // As wrangler does with the ids of the namespaces that it creates.
  appendFileSync(config, 'id = "synthetic"\n');
}
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = code;
