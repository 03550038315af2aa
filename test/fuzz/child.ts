import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Random } from "../simulation/random.ts";
import type { Job, Result } from "./capped.ts";
import { CAPS } from "./caps.ts";
import { checkExport } from "./exports.ts";
import { checkUpload } from "./properties.ts";

// The process in which files are read. A reader that runs away never yields, so another thread watches it.

const WATCHDOG = `
  const { parentPort, workerData: { cpuMs, growthMb, peakMb } } = require("node:worker_threads");
  const idleBytes = process.memoryUsage.rss();
  let started = process.cpuUsage();
  parentPort.on("message", () => (started = process.cpuUsage()));
  function stop(why) {
    require("node:fs").writeSync(2, why);
    process.kill(process.pid, "SIGKILL");
  }
  setInterval(() => {
    const { user, system } = process.cpuUsage(started);
    if (user + system > cpuMs * 1000) stop("Over the cap on time");
    peakMb[0] = Math.max(peakMb[0], (process.memoryUsage.rss() - idleBytes) / 2 ** 20);
    if (peakMb[0] > growthMb) stop("Over the cap on memory");
  }, 10);
  parentPort.postMessage("ready");`;

const peakMb = new Float32Array(new SharedArrayBuffer(4));
const watchdog = new Worker(WATCHDOG, { eval: true, workerData: { ...CAPS, peakMb } });
await once(watchdog, "message");

async function run({ input, seed, rounds }: Job): Promise<Result> {
  watchdog.postMessage("started");
  const started = process.cpuUsage();
  const checked =
    input.kind === "chain" || input.kind === "backup"
      ? checkExport(input, import.meta.dirname)
      : checkUpload(input as Exclude<Job["input"], { kind: "chain" | "backup" }>, new Random(seed), rounds);
  const ending = await checked.then(
    (outcome) => ({ outcome }),
    (error: Error) => ({ outcome: "failed", failure: error.stack?.slice(0, 1200) }),
  );
  const { user, system } = process.cpuUsage(started);
  return { ...ending, cpuMs: (user + system) / 1000, growthMb: peakMb[0] ?? 0 };
}

process.on("message", (job: Job) => void run(job).then((result) => process.send?.(result)));
process.on("disconnect", () => process.exit());
process.send?.("ready");
