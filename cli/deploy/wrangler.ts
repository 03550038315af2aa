import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { tryJson } from "../../core/vocabulary/try-json.ts";
import { modernNode, PACKAGE_ROOT } from "../local/node-runtime.ts";
import { copyConfig, QUIET_WRANGLER, TSCONFIG_ARGUMENT, WRANGLER_SCRIPT } from "../local/wrangler-environment.ts";
import { Failure } from "../process/failure.ts";
import { removeAtExit } from "../process/scratch.ts";
import { obstacleIn } from "./new-account.ts";

export type Secrets = Record<string, string>;

const account = z.object({ id: z.string(), name: z.string() });
export type Account = z.infer<typeof account>;

const identity = z.object({ loggedIn: z.literal(true), accounts: z.array(account) });
const secretList = z.array(z.object({ name: z.string() }));
const deployRecord = z.object({
  type: z.literal("deploy"),
  // Null when one of wrangler's own questions was answered with no, which it does not count as failing.
  version_id: z.string(),
  targets: z.array(z.string()).default([]),
});
const failureRecord = z.object({
  type: z.literal("command-failed"),
  code: z.unknown().optional(),
  message: z.string(),
});

type Upload = { ok: true; targets: string[] } | { ok: false; obstacle?: string };

interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** The wrangler commands that a deployment needs, all about one Worker in one account. */
export class Wrangler {
  accountId = process.env.CLOUDFLARE_ACCOUNT_ID || undefined;
  readonly #node = modernNode();
  readonly #folder: string;
  readonly #config: string;

  constructor(workerName?: string) {
    // Under the user's folder, because a login can belong to a folder.
    mkdirSync(".wrangler", { recursive: true, mode: 0o700 });
    this.#folder = removeAtExit(mkdtempSync(path.resolve(".wrangler", "randgate-")));
    this.#config = copyConfig(this.#folder, { workerName });
  }

  /** Undefined if wrangler is not logged in. */
  async accounts(): Promise<Account[] | undefined> {
    const outcome = await this.#run(["whoami", "--json"], "captured");
    if (/"loggedIn":\s*false/.test(outcome.stdout + outcome.stderr)) return undefined;
    return parse(outcome, identity, "wrangler could not say who is logged in.").accounts;
  }

  async logIn(): Promise<void> {
    if (!(await this.#run(["login"], "shown")).ok) throw new Failure("The login to Cloudflare did not finish.");
  }

  /** Undefined only if Cloudflare says that there is no such Worker. Any other failure could be hiding secrets. */
  async secretNames(): Promise<string[] | undefined> {
    const outcome = await this.#run(["secret", "list", "--format=json"], "captured");
    if (!outcome.ok && /Worker "[^"]+" not found\./.test(outcome.stderr)) return undefined;
    const problem = "The Worker's secrets could not be listed, so nothing was changed.";
    return parse(outcome, secretList, problem).map(({ name }) => name);
  }

  async build(): Promise<void> {
    if (!(await this.#deploy(["--dry-run"])).ok) throw new Failure("The Worker could not be built.");
  }

  /** Uploads the code and these secrets as one version, and keeps all others. It can fail after it has done so. */
  async deploy(secrets: Secrets): Promise<Upload> {
    // Outside the user's folder, where a file left by a power cut could be committed.
    const vault = removeAtExit(mkdtempSync(path.join(tmpdir(), "randgate-")));
    const file = path.join(vault, "secrets.json");
    writeFileSync(file, JSON.stringify(secrets), { mode: 0o600 });
    // Cloudflare's own builds read this file too, so theirs is used where there is one.
    const recordFile = process.env.WRANGLER_OUTPUT_FILE_PATH || this.#newRecordFile();
    const withSecrets = Object.keys(secrets).length > 0 ? [`--secrets-file=${file}`] : [];
    const { ok } = await this.#deploy(withSecrets, { WRANGLER_OUTPUT_FILE_PATH: recordFile });
    rmSync(file);
    const lines = readFileSync(recordFile, { encoding: "utf8", flag: "a+" }).split("\n");
    const last = tryJson(lines.findLast((line) => /"type":"(?:deploy|command-failed)"/.test(line)) ?? "");
    const deployed = ok && deployRecord.safeParse(last).data;
    if (deployed) return { ok: true, targets: deployed.targets };
    const failure = failureRecord.safeParse(last).data;
    return { ok: false, obstacle: failure && obstacleIn(`${String(failure.code)} ${failure.message}`) };
  }

  /** Sets one secret, or with null deletes it. */
  async changeSecret(name: string, value: string | null): Promise<void> {
    const outcome = await this.#run(["secret", "bulk"], "captured", { input: JSON.stringify({ [name]: value }) });
    // It also exits with 0 after reading nothing.
    if (!outcome.ok || !outcome.stdout.includes(name)) throw failureOf(outcome, `wrangler could not change ${name}.`);
  }

  #newRecordFile(): string {
    const folder = process.env.WRANGLER_OUTPUT_FILE_DIRECTORY || this.#folder;
    return path.resolve(folder, `wrangler-output-${path.basename(this.#folder)}.json`);
  }

  #deploy(args: string[], env = {}): Promise<Outcome> {
    return this.#run(["deploy", path.join(PACKAGE_ROOT, "worker", "index.ts"), TSCONFIG_ARGUMENT, ...args], "shown", {
      // Wrangler writes this into the bundle. With a shell's other value, the Worker would skip its warm-up.
      env: { ...env, NODE_ENV: "production" },
    });
  }

  async #run(args: string[], output: "shown" | "captured", { input = "", env = {} } = {}): Promise<Outcome> {
    const script = process.env.RANDGATE_WRANGLER || WRANGLER_SCRIPT;
    const child = spawn(this.#node, [script, ...args, `--config=${this.#config}`], {
      env: {
        ...process.env,
        ...QUIET_WRANGLER,
        // A quieter level would hide its answers, and at the debug level it prints requests.
        WRANGLER_LOG: "log",
        WRANGLER_CACHE_DIR: this.#folder,
        CLOUDFLARE_ACCOUNT_ID: this.accountId,
        ...env,
      },
      // When shown, it can ask its own questions. Standard output is kept for Randgate's lines.
      stdio: output === "shown" ? ["inherit", process.stderr, process.stderr] : "pipe",
    });
    const stop = (): boolean => child.kill();
    process.on("exit", stop);
    // If it ends without reading, its exit code says why.
    child.stdin?.on("error", () => undefined).end(input);
    const [stdout, stderr] = await Promise.all([
      child.stdout ? text(child.stdout) : "",
      child.stderr ? text(child.stderr) : "",
      once(child, "close"),
    ]);
    process.off("exit", stop);
    return { ok: child.exitCode === 0, stdout, stderr: stripVTControlCharacters(stderr) };
  }
}

function parse<Value>(outcome: Outcome, schema: z.ZodType<Value>, problem: string): Value {
  // Notices, such as one about a proxy, can come before the JSON.
  const parsed = schema.safeParse(tryJson(outcome.stdout.slice(outcome.stdout.search(/^[[{]/m))));
  if (outcome.ok && parsed.success) return parsed.data;
  throw failureOf(outcome, problem);
}

function failureOf({ stdout, stderr }: Outcome, problem: string): Failure {
  const said = stderr.trim() || stdout.trim() || "nothing";
  return new Failure([`${problem} It said:`, said, obstacleIn(said)].filter(Boolean).join("\n\n"));
}
