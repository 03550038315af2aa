import { Command, InvalidArgumentError, Option } from "commander";
import { availableParallelism } from "node:os";
import { columns } from "../cli/process/columns.ts";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN, Failure, reportFailures } from "../cli/process/failure.ts";
import type { Agent } from "./agents/agent.ts";
import { modelAgent, modelNamed } from "./agents/model.ts";
import { SCRIPTED_AGENTS } from "./agents/scripted.ts";
import { Pool } from "./harness/pool.ts";
import { OPERATORS } from "./operators.ts";
import { publish } from "./published.ts";
import { groupsOf, hasPassed, passHatKs, problemsIn, summarise } from "./scores.ts";
import { falseAlarmTable, lossTable, scoreTable } from "./tables.ts";
import type { FamilyTask } from "./task.ts";
import { TASKS } from "./tasks/index.ts";
import { type Outcome, runTrial, type Setting, type Trial } from "./trial.ts";

interface Options {
  only?: string[];
  agent?: string[];
  operator?: Setting[];
  model?: string;
  baseUrl?: string;
  trials?: number;
  jobs: number;
  list?: boolean;
  trace?: boolean;
  json?: boolean;
  write?: boolean;
  check?: boolean;
}

const SETTINGS: Setting[] = [...OPERATORS, "unguarded"];
const MODEL_TRIALS = 3;
const MOST_TRIALS = 999;
// Each is a workerd of its own.
const MOST_JOBS = 16;
const NARROWING = ["only", "agent", "operator", "model", "trials", "list"];

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

function chooseTasks(only: string[] | undefined): FamilyTask[] {
  const names = only?.flatMap((list) => list.match(/[^\s,]+/g) ?? [list]);
  const unknown = names?.find((name) => !TASKS.some(({ id, family }) => name === id || name === family));
  if (unknown !== undefined) throw new Failure(`No family or task is named "${unknown}". --list shows them.`);
  return TASKS.filter(({ id, family }) => !names || names.includes(id) || names.includes(family));
}

function plan(tasks: FamilyTask[], options: Options): Trial[] {
  const { model } = options;
  if (model === undefined && options.baseUrl !== undefined) throw new Failure("--base-url needs --model.");
  if (model !== undefined && options.operator?.includes("unguarded")) {
    throw new Failure("The control is for scripted agents only.");
  }
  const agents: Agent[] =
    model === undefined
      ? SCRIPTED_AGENTS.filter(({ name }) => options.agent?.includes(name) ?? true)
      : [modelAgent(model, modelNamed(model, options.baseUrl))];
  const repeats = options.trials ?? (model === undefined ? 1 : MODEL_TRIALS);
  // No operator makes a difference to an agent that does nothing, and a model's runs cost money.
  const settingsOf = ({ name }: Agent): Setting[] =>
    options.operator ?? (name === "idle" || name === model ? ["careful"] : SETTINGS);
  return agents.flatMap((agent) =>
    [...new Set(settingsOf(agent))].flatMap((setting) =>
      tasks.flatMap((task) => Array.from({ length: repeats }, () => ({ task, agent, setting }))),
    ),
  );
}

function trace(outcome: Outcome): string {
  const { task, agent, setting, calls, warnings, failures, leaks } = outcome;
  const lines = calls.map(({ tool, input, reply }) => {
    const gist = [reply.code ?? reply.state ?? reply.status, reply.message].filter(Boolean).join(": ");
    return `${tool} ${JSON.stringify(input)} → ${gist}`;
  });
  const heading = `${task} (${agent}, ${setting}) ${hasPassed(outcome) ? "passed" : "failed"}`;
  return [heading, ...lines, ...warnings, ...failures, ...leaks].map((line) => columns([[line]])).join("\n  ");
}

function reliability(outcomes: Outcome[]): string[] {
  return groupsOf(outcomes).map(({ agent, setting, outcomes: own }) => {
    const figures = passHatKs(own).map(([k, chance]) => `pass^${k} ${chance.toFixed(3)}`);
    return `${agent}, ${setting}: ${figures.join(", ")}`;
  });
}

async function run(options: Options): Promise<void> {
  const tasks = chooseTasks(options.only);
  if (options.list) return console.log(columns(tasks.map(({ id, request }) => [id, request])));
  const trials = plan(tasks, options);
  console.error(`Running ${trials.length} trials of ${tasks.length} tasks.`);

  const pool = await Pool.start(Math.min(options.jobs, trials.length));
  const outcomes = await pool.map(trials, runTrial).finally(() => pool.stop());
  const isWholeSuite = NARROWING.every((name) => !(name in options));
  const problems = problemsIn(outcomes, isWholeSuite);
  if (options.write || options.check) {
    const stale = publish(outcomes, { write: options.write === true });
    problems.push(...stale.map((file) => `${file} is out of date. Run: npm run eval -- --write`));
  }

  if (options.trace) for (const outcome of outcomes) console.log(trace(outcome));
  for (const table of [lossTable(outcomes), falseAlarmTable(outcomes)]) {
    if (table.length > 1) console.log(`${columns(table)}\n`);
  }
  console.log(columns(scoreTable(outcomes)));
  if (options.model ?? options.trials) console.log(reliability(outcomes).join("\n"));
  if (!options.model) console.log("Scripted agents show what the server guarantees. These are no scores of a model.");
  for (const problem of problems) console.error(problem);
  if (options.json) console.log(JSON.stringify(summarise(outcomes, problems)));
  if (problems.length > 0) process.exitCode = EXIT_CHECK_FAILED;
}

const agentNames = SCRIPTED_AGENTS.map(({ name }) => name);
await new Command("npm run eval --")
  .description("Runs graded tasks against the real Worker, on loopback.")
  .option("--only <names...>", "these families or tasks")
  .addOption(new Option("--agent <names...>", "these scripted agents").choices(agentNames).conflicts("model"))
  .addOption(new Option("--operator <names...>", "these operators; unguarded is the control").choices(SETTINGS))
  .option("--model <provider:id>", "a real model: anthropic:ID, openai:ID or compatible:ID")
  .option("--base-url <url>", "the model's endpoint")
  .option("--trials <count>", `tries at each task (default: 1, or ${MODEL_TRIALS} for a model)`, upTo(MOST_TRIALS))
  .option("--jobs <count>", "trials at once", upTo(MOST_JOBS), Math.min(availableParallelism(), 4))
  .addOption(new Option("--list", "list the tasks").conflicts("json"))
  .option("--trace", "show each trial's calls, and why it failed")
  .option("--json", "end with one line of JSON")
  .addOption(new Option("--write", "rewrite the published tables").conflicts(NARROWING))
  .addOption(new Option("--check", "fail if the published tables are out of date").conflicts([...NARROWING, "write"]))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN))
  .action((options: Options) => reportFailures(() => run(options)))
  .parseAsync();
