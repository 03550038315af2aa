import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import type { TrialProgress } from "../../../../core/deployment/trial.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { withOrigin } from "../../../../core/vocabulary/own-address.ts";
import { RAIL_LABELS } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { RecordedTrial, type Step } from "../../../../providers/rails/trial/recorded-trial.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { publicPayUrl } from "../../kernel/connect-rails.ts";
import { perLedger } from "../../kernel/memory.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";

/** The latest of each rail. One that a restart loses is simply run again. */
const trialsIn = perLedger(() => new Map<string, RecordedTrial>());

export async function startTrial(
  context: Kernel,
  caller: Caller,
  { rail, with_payer }: ActionInput<"start_trial">,
): Promise<TrialProgress | Refusal> {
  const { clock, settings, subrequests } = context;
  const connection = { fetch: subrequests.fetch, clock, sleep: (waitMs: number) => scheduler.wait(waitMs) };
  const opened = RecordedTrial.open(newId("trial"), rail, settings, connection);
  if (!opened.ok) return new Refusal("RAIL_NOT_CONFIGURED", opened.message);
  const frozen = refuseIfFrozen(context);
  if (frozen) return frozen;

  const detail = `A trial of ${RAIL_LABELS[rail]} was started. It makes test links, and refunds one that is paid.`;
  context.transact(() =>
    appendEntry(context, { type: "sandbox_changed", actor: caller.actor, operation: "start_trial", detail }),
  );
  trialsIn(context.db).set(rail, opened.value);
  return takeStep(context, caller, opened.value.id, with_payer ? "start_with_payer" : "start");
}

export function continueTrial(
  context: Kernel,
  caller: Caller,
  { trial_id, stop }: ActionInput<"continue_trial">,
): Promise<TrialProgress | Refusal> {
  return takeStep(context, caller, trial_id, stop ? "stop" : "proceed");
}

function takeStep(context: Kernel, { origin }: Caller, trialId: string, step: Step): Promise<TrialProgress | Refusal> {
  const trials = trialsIn(context.db);
  return context.locks.run(trialId, async () => {
    const trial = [...trials.values()].find(({ id }) => id === trialId);
    if (!trial)
      return new Refusal("NOT_FOUND", "That trial has ended, or a restart or a newer one ended it. Run it again.");
    const frozen = refuseIfFrozen(context);
    if (frozen) return frozen;
    const { pay_url, report, ...progress } = await trial.take(step);
    if (report && trials.get(trial.railName) === trial) trials.delete(trial.railName);
    const checks = report?.checks.map((check) => ({ ...check, detail: withOrigin(check.detail, origin) })) ?? [];
    return { ...progress, pay_url: pay_url && publicPayUrl(pay_url, origin), report: report && { ...report, checks } };
  });
}

export function overhearWebhook({ db }: Kernel, rail: string, headers: Record<string, string>, body: Uint8Array): void {
  trialsIn(db).get(rail)?.receiveWebhook(headers, body);
}
