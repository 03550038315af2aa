import * as z from "zod";
import { quota } from "../../deployment/quota.ts";
import { freeText, plain } from "../../privacy/fields.ts";
import { id, text } from "../../vocabulary/inputs.ts";
import { done, nothing, type OperatorAction } from "./action.ts";

export const MOST_LISTED_OF_A_RESTORE = 100;

const payments = z.object({
  count: z.number(),
  amount_zar: plain,
  items: z.array(z.object({ intent_id: plain.optional(), to: freeText, reference: freeText, amount_zar: plain })),
});
export type RestoredPayments = z.infer<typeof payments>;

const restore = z.object({
  source: z.enum(["backup", "rollback"]),
  at: plain,
  kept_until: plain,
  /** Whether all that was sent and revoked since is known. */
  is_witnessed: z.boolean(),
  /** Until an owner lifts the freeze. */
  is_open: z.boolean(),
  /** Questions that the rails have yet to answer. */
  unanswered_count: z.number(),
  /** What had been forgotten: sent through a provider, sent in a file, and the unsent lines of those runs. */
  sent: payments,
  filed: payments,
  unsent: payments,
  /** Waited for a file when the backup was made, and still unknown. */
  perhaps_filed: payments,
  /** Paid out since, for no request that is known. */
  unexplained: payments,
});

export const backupActions = {
  get_backups: {
    route: "GET /backups",
    description: "When the last [backup](../owner/backup.md) was made, and the day's use of the quota.",
    authority: "look",
    input: nothing,
    output: z.object({ recovery_key_made_at: plain.optional(), last_backup_at: plain.optional(), quota }),
  },
  create_recovery_key: {
    route: "POST /backups/recovery-key",
    description: "Makes the key that opens later backups, and answers it once.",
    authority: "own",
    input: nothing,
    output: z.object({ recovery_key: plain }),
  },
  start_backup: {
    route: "POST /backups",
    description: "Starts a backup, in place of any that is unfinished.",
    authority: "stop",
    input: nothing,
    output: z.object({ backup_id: plain }),
  },
  read_backup: {
    route: "POST /backups/:backup_id/parts",
    description: "Answers the encrypted part that begins at `from`, and where the `next` begins, if there is one.",
    authority: "stop",
    input: z.strictObject({ backup_id: id, from: text(2000).optional() }),
    output: z.object({ part: plain, row_count: z.number(), next: plain.nullable() }),
  },
  finish_backup: {
    route: "POST /backups/:backup_id/finish",
    description: "Records that a backup has been saved whole.",
    authority: "stop",
    input: z.strictObject({ backup_id: id }),
    output: done,
  },
  get_restore: {
    route: "GET /restore",
    description: "What was forgotten and found again in the last restore, if there has been one.",
    authority: "look",
    input: nothing,
    output: z.object({ restore: restore.optional() }),
  },
} satisfies Record<string, OperatorAction>;
