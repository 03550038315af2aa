import { backupActions } from "../../core/contract/operator/backups.ts";
import type { Environment } from "../../core/values/environment.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { counted } from "../../core/values/text.ts";
import { downloadBackup } from "../backups/download.ts";
import { progressReporter } from "../backups/progress.ts";
import type { OperatorClient } from "../client/operator-client.ts";
import { findTarget, operatorOf, type TargetOptions } from "../client/target.ts";

export interface BackupOptions extends TargetOptions {
  environment?: Environment;
}

/** In production that takes an owner's passkey. It is shown at once, since it cannot be asked for again. */
async function makeSandboxKeyIfNone(operator: OperatorClient): Promise<string | undefined> {
  const { get_backups, create_recovery_key } = backupActions;
  if (operator.environment !== "sandbox") return undefined;
  if ((await operator.read(get_backups.output, "GET", "/backups")).recovery_key_made_at) return undefined;
  const { recovery_key } = await operator.read(create_recovery_key.output, "POST", "/backups/recovery-key");
  console.error(`The sandbox's recovery key, which opens its backups and is not shown again:\n${recovery_key}`);
  return recovery_key;
}

export async function backup(file: string, options: BackupOptions): Promise<void> {
  const target = findTarget(options);
  const environment = options.environment ?? (isLoopback(new URL(target.origin)) ? "sandbox" : "production");
  const operator = operatorOf(target, environment);
  const recovery_key = await makeSandboxKeyIfNone(operator);
  const report = progressReporter();
  const { rows, bytes } = await downloadBackup(operator, file, (done) =>
    report(`Saved ${done.rows} rows, ${Math.round(done.bytes / 1e6)} MB. If this stops, run it again to go on.`),
  );
  const summary = `Saved ${counted(rows, "row")} of ${environment} in ${file}. Only the recovery key opens it: keep the two apart.`;
  console.log(options.json ? JSON.stringify({ environment, file, rows, bytes, recovery_key }) : summary);
}
