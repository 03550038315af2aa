import { writeFileSync } from "node:fs";
import { generateX25519Identity } from "age-encryption";
import { Command, InvalidArgumentError, Option } from "commander";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN } from "../../cli/process/failure.ts";
import { CappedReader, type Job } from "./capped.ts";
import { CAPS } from "./caps.ts";
import { exportOf } from "./exports.ts";
import { outsideSamples } from "./samples.ts";
import { SHAPES } from "./shapes.ts";
import { uploadOf } from "./uploads.ts";

const USUAL_CASES = 10_000;
const CASES_PER_PROCESS = 5000;

function wholeNumber(text: string) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number below a billion.");
  return Number(text);
}

const command = new Command("npm run fuzz --")
  .description("Reads the worst shapes of file, and then damaged files, each with time and memory capped.")
  .option("--cases <n>", `how many damaged files (default: ${USUAL_CASES})`, wholeNumber)
  .option("--seed <n>", "read this damaged file alone or, with --cases, start from it; no shapes", wholeNumber)
  .addOption(new Option("--shape <words>", "read only the shapes so named").conflicts(["cases", "seed"]))
  .option("--save <file>", "write the last file that was read")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN));
const options = command.parse().opts<{ cases?: number; seed?: number; shape?: string; save?: string }>();
const { seed: firstSeed = 1, shape = "" } = options;
const cases = options.cases ?? (options.shape !== undefined ? 0 : options.seed === undefined ? USUAL_CASES : 1);
const shapes = options.seed === undefined ? SHAPES.filter(({ name }) => name.includes(shape)) : [];
if (shapes.length + cases === 0) command.error("No file was chosen.");

const print = (line: string) => process.stdout.write(`${line}\n`);
const samples = outsideSamples();
const reader = new CappedReader();
const counts = new Map<string, number>();
const [slowest, largest] = [
  { name: "", cpuMs: 0 },
  { name: "", growthMb: 0 },
];
let failures = 0;

async function read(job: Job, replay: string) {
  const { name, kind, content } = job.input;
  if (options.save) writeFileSync(options.save, content);
  const result = await reader.read(job);
  const { outcome, failure, cpuMs, growthMb } = result;
  counts.set(`${kind}: ${outcome}`, (counts.get(`${kind}: ${outcome}`) ?? 0) + 1);
  if (cpuMs > slowest.cpuMs) Object.assign(slowest, { name, cpuMs });
  if (growthMb > largest.growthMb) Object.assign(largest, { name, growthMb });
  if (failure === undefined) return result;
  failures++;
  print(`FAILED ${name}\n  ${failure.replaceAll("\n", "\n  ")}\n  Replay it: npm run fuzz -- ${replay}`);
  return result;
}

/** Only the seeds that end in 5 depend on whether the outside samples are there. */
function inputOf(seed: number) {
  if (seed % 20 === 0) return exportOf(seed);
  return uploadOf(seed, seed % 10 === 5 && samples.length > 0 ? samples : undefined);
}

const startedAtMs = performance.now();
try {
  const recoveryKey = await generateX25519Identity();
  for (const { name, kind, make } of shapes) {
    const input = { name, kind, content: Buffer.from(make()), recoveryKey };
    const { outcome, cpuMs, growthMb } = await read({ input, seed: 1, rounds: 1 }, `--shape "${name}"`);
    if (outcome !== "failed")
      print(`${cpuMs.toFixed(0).padStart(6)} ms ${growthMb.toFixed(0).padStart(4)} MB  ${name}: ${outcome}`);
    reader.restart();
  }
  for (let seed = firstSeed; seed < firstSeed + cases; seed++) {
    await read({ input: await inputOf(seed), seed, rounds: 4 }, `--seed ${seed}`);
    if (seed % CASES_PER_PROCESS === 0) reader.restart();
  }
} finally {
  reader.close();
}

print("");
for (const name of [...counts.keys()].toSorted()) print(`${String(counts.get(name)).padStart(9)}  ${name}`);
print(`\nCaps: ${CAPS.cpuMs} ms of processor, ${CAPS.heapMb} MB of heap, ${CAPS.growthMb} MB of growth in all.`);
print(`Slowest: ${slowest.cpuMs.toFixed(0)} ms, ${slowest.name}.`);
print(`Largest: ${largest.growthMb.toFixed(0)} MB, ${largest.name}.`);
const seconds = Math.round((performance.now() - startedAtMs) / 1000);
print(
  `Shapes: ${shapes.length}. Cases: ${cases}. Outside samples: ${samples.length}. Seconds: ${seconds}. Failed: ${failures}.`,
);
if (failures > 0) process.exitCode = EXIT_CHECK_FAILED;
