import { HOUR_MS } from "../../../../core/values/calendar.ts";
import { says } from "../../access/claims.ts";
import { lasting } from "../../lifecycle/recall.ts";
import type { Feature } from "../feature.ts";
import {
  ABANDON,
  abandonBackup,
  createRecoveryKey,
  finishBackup,
  forgetRecoveryKey,
  getBackups,
  readBackup,
  startBackup,
} from "./backup.ts";

export { lastBackupAt, noteBackupMade } from "./backup.ts";
export * from "./fill.ts";

export const backupsFeature = {
  operatorHandlers: {
    get_backups: getBackups,
    create_recovery_key: createRecoveryKey,
    start_backup: startBackup,
    read_backup: readBackup,
    finish_backup: finishBackup,
  },
  claims: {
    create_recovery_key: () =>
      says(
        { type: "recovery_key_created" },
        "Make a recovery key",
        "Whoever has it and a backup can read all that is in Randgate, bank accounts included.",
      ),
  },
  tasks: {
    [ABANDON.task]: {
      run: (context) => context.transact(() => (abandonBackup(context), true)),
      backoffMs: [HOUR_MS],
    },
  },
  // Its parts so far are of a Ledger that is no more.
  chainReaders: { endBackupAtRestore: (context, { type }) => type === "ledger_restored" && abandonBackup(context) },
  lasting: { recoveryKey: lasting("recovery_key_created", forgetRecoveryKey) },
} satisfies Feature;
