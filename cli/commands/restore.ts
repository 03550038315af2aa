import { existsSync } from "node:fs";
import { type BackupPart, OWNER_LINK_HEADER, restoreProgress } from "../../core/deployment/backup.ts";
import { deploymentStatus } from "../../core/deployment/deployment.ts";
import { sastTime } from "../../core/values/calendar.ts";
import { readBackup } from "../backups/backup-file.ts";
import { progressReporter } from "../backups/progress.ts";
import { jsonIn, type OperatorClient, Refused } from "../client/operator-client.ts";
import { findTarget, operatorOf, type TargetOptions } from "../client/target.ts";
import { askSecret } from "../deploy/questions.ts";
import { EXIT_CHECK_FAILED, Failure } from "../process/failure.ts";

export interface RestoreOptions extends TargetOptions {
  check?: boolean;
  withoutRails?: boolean;
}

interface Checked {
  last: BackupPart;
  parts: number;
}

async function check(file: string, recoveryKey: string): Promise<Checked> {
  const report = progressReporter();
  let checked: Checked | undefined;
  for await (const { part, number } of readBackup(file, recoveryKey)) {
    checked = { last: part, parts: number };
    report(`Checked ${number} parts…`);
  }
  if (!checked) throw new Error("A backup with no parts passed");
  return checked;
}

function isRefusal(error: unknown, code: string): error is Refused {
  return error instanceof Refused && error.refusal.code === code;
}

/** Only a rail that is set up can be asked what it has paid since the backup. */
async function insistOnRails(operator: OperatorClient, { rails }: BackupPart): Promise<void> {
  const status = await operator
    .read(deploymentStatus, "GET", "/status")
    .catch((error: unknown) => (isRefusal(error, "RESTORING") ? undefined : Promise.reject(error)));
  const missing = status ? rails.filter((rail) => !status.rails.some(({ name }) => name === rail)) : [];
  if (missing.length === 0) return;
  const message = `Nothing was changed. A backup holds no rail secrets, so first set those of ${missing.join(" and ")} with: randgate deploy --set NAME. If you no longer use that rail, add --without-rails.`;
  throw new Failure(message, EXIT_CHECK_FAILED);
}

async function askOwnerCode(): Promise<string> {
  const link = await askSecret("RANDGATE_OWNER_LINK", "This deployment's unused owner link");
  return encodeURIComponent((URL.canParse(link) && new URL(link).searchParams.get("code")) || link);
}

async function upload(operator: OperatorClient, file: string, recoveryKey: string, parts: number): Promise<void> {
  const send = async (bytes: Uint8Array, code = ""): Promise<string | null> =>
    (await jsonIn(await operator.upload("PUT", "/restore", bytes, { [OWNER_LINK_HEADER]: code }), restoreProgress))
      .next;
  const report = progressReporter();
  let wanted: string | null = null;
  for await (const { part, bytes, number } of readBackup(file, recoveryKey)) {
    // The answer to the first part says how far an earlier run came.
    if (part.from !== wanted) continue;
    wanted = await send(bytes).catch(async (error: unknown) => {
      if (isRefusal(error, "NOT_PERMITTED") && error.refusal.field === "owner_link")
        return send(bytes, await askOwnerCode());
      if (!isRefusal(error, "QUOTA_SPENT")) throw error;
      const when = sastTime(Date.parse(error.refusal.retry_at ?? ""));
      const message = `Cloudflare's daily quota ran out after ${number - 1} of ${parts} parts. Run this again after ${when} to go on.`;
      throw new Failure(message, EXIT_CHECK_FAILED);
    });
    if (wanted === null) return;
    report(`Restored ${number} of ${parts} parts. If this stops, run it again to go on.`);
  }
  throw new Failure("The deployment is being filled from another copy of this backup. Go on with that file.");
}

export async function restore(file: string, options: RestoreOptions): Promise<void> {
  if (!existsSync(file)) throw new Failure(`There is no file ${file}.`);
  const target = options.check ? undefined : findTarget(options);
  const recoveryKey = await askSecret("RANDGATE_RECOVERY_KEY", "The recovery key");
  // All of it, before anything is sent.
  const { last, parts } = await check(file, recoveryKey);
  const { environment, at: made_at } = last;
  const which = `${environment} as it was at ${sastTime(Date.parse(made_at))}`;
  const say = (words: string): void =>
    console.log(options.json ? JSON.stringify({ environment, made_at, parts, restored: Boolean(target) }) : words);
  if (!target) return say(`${file} is whole, and holds ${which}.`);

  const operator = operatorOf(target, environment);
  if (!options.withoutRails) await insistOnRails(operator, last);
  await upload(operator, file, recoveryKey, parts);
  const signIn =
    environment === "production" ? "If the address has changed, open the owner link to make a passkey. " : "";
  say(`Restored ${which}. It is frozen.
${signIn}Read ${target.origin}/${environment}/restore before you lift the freeze.
If the old deployment still runs, freeze or delete it: neither knows what the other pays.`);
}
