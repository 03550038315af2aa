import { Command, InvalidArgumentError, Option } from "commander";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN } from "../../cli/process/failure.ts";
import { FIXED_SEEDS, isCollectingSeed, isPayingSeed, isRestoreSeed, MOST_SEEDS, MUST_HAPPEN } from "./coverage.ts";
import { withSimulation } from "./launch.ts";

function wholeNumber(text: string) {
  const digits = text.replaceAll(/[ ,_](?=\d{3}(?!\d))/g, "");
  if (!/^\d{1,9}$/.test(digits)) throw new InvalidArgumentError("It must be a whole number below a billion.");
  return Number(digits);
}

const options = new Command("npm run simulate --")
  .description(`Runs the Ledger under seeded faults. With no options, seeds 1 to at least ${FIXED_SEEDS}.`)
  .option("--seed <n>", "run this seed alone or, with --steps, start from it", wholeNumber)
  .option("--steps <n>", "run one seed after another until this many steps are done", wholeNumber)
  .option("--paying", "run only the seeds of dates, repeats and files")
  .option("--collecting", "run only the seeds of debit orders")
  .addOption(new Option("--restores", "run only the seeds of rollbacks and spent quotas").conflicts("paying"))
  .addOption(new Option("--trace", "print every step, call and chain entry").conflicts("steps"))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN))
  .parse()
  .opts<{
    seed?: number;
    steps?: number;
    paying?: boolean;
    collecting?: boolean;
    restores?: boolean;
    trace?: boolean;
  }>();

const print = (line: string) => process.stdout.write(`${line}\n`);
const isChosen =
  (options.paying && isPayingSeed) || (options.collecting && isCollectingSeed) || (options.restores && isRestoreSeed);
let nextSeed = options.seed ?? 1;
const counts = new Map<string, number>();
const startedAtMs = performance.now();
let [seeds, steps, failures] = [0, 0, 0];
const unreached = () => MUST_HAPPEN.filter((name) => !counts.has(name));

function isDone() {
  if (options.steps !== undefined) return steps >= options.steps;
  if (options.seed !== undefined || seeds === MOST_SEEDS) return true;
  return seeds >= FIXED_SEEDS && (Boolean(isChosen) || failures > 0 || unreached().length === 0);
}

await withSimulation(async (run) => {
  do {
    if (isChosen) while (!isChosen(nextSeed)) nextSeed++;
    const outcome = await run(nextSeed++, options.trace);
    seeds++;
    steps += outcome.steps;
    for (const [name, count] of Object.entries(outcome.counts)) counts.set(name, (counts.get(name) ?? 0) + count);
    for (const line of outcome.trace) print(line);
    print(`Seed ${outcome.seed}: ${outcome.steps} steps, fingerprint ${outcome.fingerprint}`);
    if (outcome.failure === undefined) continue;
    failures++;
    print(
      `  FAILED at step ${outcome.steps}. ${outcome.failure}\n  Replay it: npm run simulate -- --seed ${outcome.seed} --trace`,
    );
  } while (!isDone());
});

print("");
for (const name of [...counts.keys()].toSorted()) print(`${String(counts.get(name)).padStart(9)}  ${name}`);
const missed = seeds >= MOST_SEEDS && !isChosen ? unreached() : [];
if (missed.length > 0) print(`\nFAILED. These never happened: ${missed.join("; ")}.`);
const seconds = Math.round((performance.now() - startedAtMs) / 1000);
print(`\nSeeds: ${seeds}. Steps: ${steps}. Seconds: ${seconds}. Failed seeds: ${failures}.`);
if (failures + missed.length > 0) process.exitCode = EXIT_CHECK_FAILED;
