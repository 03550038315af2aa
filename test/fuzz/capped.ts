import { type ChildProcess, fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build } from "esbuild";
import { CAPS } from "./caps.ts";
import type { Export } from "./exports.ts";
import type { Upload } from "./uploads.ts";

export interface Job {
  input: Upload | Export;
  seed: number;
  /** Of answers to a draft's questions. */
  rounds: number;
}

export interface Result {
  outcome: string;
  failure?: string;
  cpuMs: number;
  /** The most that the process has grown since it started. */
  growthMb: number;
}

/** Reads files in a process of its own, under the caps, and starts another when one is stopped. */
export class CappedReader {
  readonly #folder = mkdtempSync(path.join(tmpdir(), "randgate-fuzz-"));
  readonly #script = path.join(this.#folder, "child.mjs");
  #child?: ChildProcess;

  /** Bundled, so that no compiler runs in the process that is measured. */
  readonly #built = build({
    entryPoints: [path.join(import.meta.dirname, "child.ts")],
    outfile: this.#script,
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });

  async read(job: Job): Promise<Result> {
    const child = (this.#child ??= await this.#start());
    const reply = nextReply(child);
    child.send(job);
    const result = await reply;
    if (typeof result !== "string") return result;
    this.restart();
    return { outcome: "failed", failure: result, cpuMs: 0, growthMb: 0 };
  }

  /** The next file is measured by itself. */
  restart() {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  close() {
    this.restart();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #start() {
    await this.#built;
    const child = fork(this.#script, {
      execArgv: [`--max-old-space-size=${CAPS.heapMb}`, "--max-semi-space-size=4", "--single-threaded-gc"],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    const reply = await nextReply(child);
    if (reply !== "ready") throw new Error(`The reader did not start: ${JSON.stringify(reply)}`);
    return child;
  }
}

/** Its next message, or why it ended. */
function nextReply(child: ChildProcess) {
  let said = "";
  const timer = setTimeout(() => child.kill("SIGKILL"), CAPS.waitMs);
  return new Promise<Result | string>((resolve) => {
    child.stderr?.on("data", (chunk) => (said += chunk));
    child.once("message", resolve);
    child.once("close", () =>
      resolve(said.includes("heap out of memory") ? "Over the cap on the heap" : said.slice(0, 1200) || "No answer"),
    );
  }).finally(() => {
    clearTimeout(timer);
    child.removeAllListeners("close").stderr?.removeAllListeners("data");
  });
}
