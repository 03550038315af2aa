import { Command, InvalidArgumentError, Option } from "commander";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN } from "../../cli/process/failure.ts";
import { FIXED_SEEDS, MOST_SEEDS, MUST_HAPPEN, STORY_NAMES, type StoryName, storyOf } from "./coverage.ts";
import { type Outcome, type RunSeed, withSimulation } from "./launch.ts";

function wholeNumber(text: string) {
  const digits = text.replaceAll(/[ ,_](?=\d{3}(?!\d))/g, "");
  if (!/^\d{1,9}$/.test(digits)) throw new InvalidArgumentError("It must be a whole number below a billion.");
  return Number(digits);
}

const options = new Command("npm run simulate --")
  .description(`Runs the Ledger under seeded faults. With no options, seeds 1 to at least ${FIXED_SEEDS}.`)
  .option("--seed <n>", "run this seed alone or, with --steps, start from it", wholeNumber)
  .option("--steps <n>", "run one seed after another until this many steps are done", wholeNumber)
  .option("--jobs <n>", "with --steps, run this many seeds at once, each on a core", wholeNumber)
  .addOption(new Option("--only <stories...>", "run only the seeds of these stories").choices(STORY_NAMES))
  .addOption(new Option("--trace", "print every step, call and chain entry").conflicts("steps"))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN))
  .parse()
  .opts<{ seed?: number; steps?: number; jobs?: number; only?: StoryName[]; trace?: boolean }>();

const print = (line: string) => process.stdout.write(`${line}\n`);
const counts = new Map<string, number>();
const failed: Outcome[] = [];
const startedAtMs = performance.now();
let [nextSeed, seeds, steps] = [options.seed ?? 1, 0, 0];
const seconds = () => Math.round((performance.now() - startedAtMs) / 1000);
const unreached = () => MUST_HAPPEN.filter((name) => !counts.has(name));

function isDone() {
  if (options.steps !== undefined) return steps >= options.steps;
  if (options.seed !== undefined || seeds === MOST_SEEDS) return true;
  return seeds >= FIXED_SEEDS && (Boolean(options.only) || failed.length > 0 || unreached().length === 0);
}

function printFailure({ seed, steps: step, failure }: Outcome) {
  print(`  Seed ${seed} FAILED at step ${step}. ${failure}\n  Replay it: npm run simulate -- --seed ${seed} --trace`);
}

async function runSeeds(run: RunSeed) {
  do {
    if (options.only) while (!options.only.includes(storyOf(nextSeed))) nextSeed++;
    const outcome = await run(nextSeed++, options.trace);
    seeds++;
    steps += outcome.steps;
    for (const [name, count] of Object.entries(outcome.counts)) counts.set(name, (counts.get(name) ?? 0) + count);
    for (const line of outcome.trace) print(line);
    if (outcome.failure !== undefined) failed.push(outcome);
    const progress = options.steps ? `. So far ${steps} steps in ${seconds()} s, ${failed.length} failed` : "";
    const { seed, fingerprint } = outcome;
    print(`Seed ${seed} (${storyOf(seed)}): ${outcome.steps} steps, fingerprint ${fingerprint}${progress}`);
    if (outcome.failure !== undefined) printFailure(outcome);
  } while (!isDone());
}

const jobs = (options.steps && options.jobs) || 1;
await Promise.all(Array.from({ length: jobs }, () => withSimulation(runSeeds)));

print("");
for (const name of [...counts.keys()].toSorted()) print(`${String(counts.get(name)).padStart(9)}  ${name}`);
const missed = seeds >= MOST_SEEDS && !options.only ? unreached() : [];
if (missed.length > 0) print(`\nFAILED. These never happened: ${missed.join("; ")}.`);
print(`\nSeeds: ${seeds}. Steps: ${steps}. Seconds: ${seconds()}. Failed seeds: ${failed.length}.`);
for (const outcome of failed) printFailure(outcome);
if (failed.length + missed.length > 0) process.exitCode = EXIT_CHECK_FAILED;
