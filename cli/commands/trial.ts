import { closeSync, existsSync, openSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { deploymentStatus } from "../../core/deployment/deployment.ts";
import { type Finding, trialProgress, type TrialProgress } from "../../core/deployment/trial.ts";
import { SECOND_MS, systemClock } from "../../core/values/calendar.ts";
import { visibleText } from "../../core/values/text.ts";
import { RAIL_LABELS, type RailName } from "../../core/vocabulary/rails.ts";
import type { OperatorClient } from "../client/operator-client.ts";
import { findTarget, operatorOf, type TargetOptions } from "../client/target.ts";
import { columns } from "../process/columns.ts";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN, Failure } from "../process/failure.ts";
import { onStopRequest } from "../process/stop-requests.ts";

export interface TrialOptions extends TargetOptions {
  /** True for every rail that has test credentials. */
  trial: RailName | true;
  wait?: number;
  transcript?: string;
}

type Report = NonNullable<TrialProgress["report"]> & { rail: RailName };

const WAIT_SECONDS_AT_A_TERMINAL = 300;
// Often enough that the Ledger, which has the trial in its memory, does not go to sleep.
const POLL_MS = 3 * SECOND_MS;
const LABELS = { held: "held", failed: "FAILED", not_tried: "not tried" };
const NO_TEST_CREDENTIALS =
  "The sandbox has no rail's test credentials, and a trial uses no others. Set a rail's SANDBOX_ variables: see docs/reference/settings.md.";

export async function trial(options: TrialOptions): Promise<void> {
  const file = options.transcript;
  if (file !== undefined) refuseUnlessNew(file);
  const operator = operatorOf(findTarget(options), "sandbox");
  const rails = options.trial === true ? await railsWithTestCredentials(operator) : [options.trial];
  const waitMs = (options.wait ?? (process.stdin.isTTY ? WAIT_SECONDS_AT_A_TERMINAL : 0)) * SECOND_MS;
  const interruption = new AbortController();
  onStopRequest(() => (interruption.signal.aborted ? process.exit(EXIT_COULD_NOT_RUN) : interruption.abort()));

  const reports: Report[] = [];
  for (const rail of rails) {
    if (interruption.signal.aborted) break;
    const report = await run(operator, rail, waitMs, interruption.signal);
    reports.push(report);
    if (!options.json) console.log(describe(report));
    if (file !== undefined) {
      const transcripts = reports.map(({ transcript }): unknown => JSON.parse(transcript));
      writeFileSync(file, `${JSON.stringify(transcripts, null, 2)}\n`);
    }
  }
  const healthy = reports.every(({ checks }) => checks.every(({ outcome }) => outcome !== "failed"));
  if (!healthy) process.exitCode = EXIT_CHECK_FAILED;
  if (options.json)
    console.log(JSON.stringify({ healthy, trials: reports.map((each) => ({ ...each, transcript: undefined })) }));
  if (file !== undefined && reports.length > 0)
    console.error(`The transcript is in ${file}. Read it before you share it.`);
}

/** Before the trial, so that nobody pays a link for a transcript that cannot be saved. */
function refuseUnlessNew(file: string): void {
  if (existsSync(file)) throw new Failure(`${file} exists already. Give --transcript another name.`);
  closeSync(openSync(file, "wx"));
  rmSync(file);
}

async function railsWithTestCredentials(operator: OperatorClient): Promise<RailName[]> {
  const { rails } = await operator.read(deploymentStatus, "GET", "/status");
  const names = rails.filter(({ is_stand_in }) => !is_stand_in).map(({ name }) => name);
  if (names.length === 0) throw new Failure(NO_TEST_CREDENTIALS);
  return names;
}

async function run(
  operator: OperatorClient,
  rail: RailName,
  waitMs: number,
  interruption: AbortSignal,
): Promise<Report> {
  console.error(`Trying ${RAIL_LABELS[rail]} with its test credentials.`);
  let progress = await operator.read(trialProgress, "POST", "/trials", { rail, with_payer: waitMs > 0 });
  const deadlineMs = systemClock() + waitMs;
  for (let told; !progress.report;) {
    if (progress.waits_for !== told) console.error(askToWait(progress));
    told = progress.waits_for;
    await sleep(POLL_MS, undefined, { signal: interruption }).catch(() => undefined);
    const stop = interruption.aborted || systemClock() >= deadlineMs;
    progress = await operator.read(trialProgress, "POST", `/trials/${progress.trial_id}`, { stop });
  }
  return { rail, ...progress.report };
}

function askToWait({ pay_url }: TrialProgress): string {
  return pay_url === undefined
    ? "Paid. Waiting for the webhooks. Ctrl+C stops the wait."
    : `Pay this link with the provider's test card or test bank. Ctrl+C stops the wait.\n\n  ${visibleText(pay_url)}\n`;
}

function describe({ rail, hosts, checks, unconfirmed }: Report): string {
  const table = (findings: Finding[]): string =>
    columns(findings.map(({ outcome, point, detail }) => [LABELS[outcome], detail ? `${point}. ${detail}` : point]));
  const count = (outcome: Finding["outcome"]): number => checks.filter((check) => check.outcome === outcome).length;
  const paragraphs = [
    visibleText(`${RAIL_LABELS[rail]}, at ${hosts.join(", ")}`),
    table(checks),
    unconfirmed.length > 0 && `The manual's unconfirmed points\n\n${table(unconfirmed)}`,
    `Of the checks, ${count("held")} held, ${count("failed")} failed and ${count("not_tried")} were not tried.`,
  ];
  return `\n${paragraphs.filter(Boolean).join("\n\n")}`;
}
