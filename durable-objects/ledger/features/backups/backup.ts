import { gzipSync } from "node:zlib";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { BackupPart } from "../../../../core/deployment/backup.ts";
import { DAY_MS, isoTime } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { storedVersion } from "../../../migrate.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { refuseIfOutOfRows, showQuota } from "../../kernel/quota.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { type Backups, backups, type UnderWay } from "./schema.ts";
import { type Position, readPart, START, startListingChanges, stopListingChanges } from "./snapshot.ts";

export const ABANDON = { task: "abandon_backup", subject: "backup", lane: "backup" };
// Each change costs a row more for as long as a backup is unfinished.
const ABANDONED_AFTER_MS = 2 * DAY_MS;

function readBackups({ db }: Kernel): Backups | undefined {
  return db.select().from(backups).get();
}

function saveBackups({ db }: Kernel, changes: Partial<Backups>): void {
  db.insert(backups)
    .values({ ...changes, id: 1 })
    .onConflictDoUpdate({ target: backups.id, set: changes })
    .run();
}

export function lastBackupAt(context: Kernel): string | undefined {
  const atMs = readBackups(context)?.lastAtMs;
  return atMs ? isoTime(atMs) : undefined;
}

export function getBackups(context: Kernel): ActionOutput<"get_backups"> {
  const madeAtMs = readBackups(context)?.keyMadeAtMs;
  return {
    recovery_key_made_at: madeAtMs ? isoTime(madeAtMs) : undefined,
    last_backup_at: lastBackupAt(context),
    quota: showQuota(context),
  };
}

export function abandonBackup(context: Kernel): void {
  if (!readBackups(context)?.underWay) return;
  stopListingChanges(context.sql);
  context.schedule.drop(ABANDON);
  saveBackups(context, { underWay: null });
}

export function noteBackupMade(context: Kernel, atMs: number): void {
  abandonBackup(context);
  saveBackups(context, { lastAtMs: atMs });
}

export async function createRecoveryKey(
  context: Kernel,
  { actor, signedSeq }: Caller,
): Promise<ActionOutput<"create_recovery_key">> {
  const { generateX25519Identity, identityToRecipient } = await import("age-encryption");
  const recovery_key = await generateX25519Identity();
  const sealedRecipient = context.keyring.seal(await identityToRecipient(recovery_key));
  context.transact(() => {
    abandonBackup(context);
    // No backup opens with this key yet.
    saveBackups(context, { sealedRecipient, keyMadeAtMs: context.clock(), lastAtMs: null });
    appendEntry(context, { type: "recovery_key_created", actor, signed_seq: signedSeq });
  });
  return { recovery_key };
}

/** For one that has been replaced since, perhaps because somebody else had it. */
export function forgetRecoveryKey(context: Kernel): void {
  if (readBackups(context)) saveBackups(context, { sealedRecipient: null, keyMadeAtMs: null });
}

export function startBackup(context: Kernel, { origin }: Caller): ActionOutput<"start_backup"> | Refusal {
  const noKey = `There is no recovery key to encrypt a backup with. An owner makes one at ${origin}/${context.environment}/backups.`;
  if (!readBackups(context)?.sealedRecipient) return new Refusal("WRONG_STATE", noKey, { field: "recovery_key" });
  return (
    refuseIfOutOfRows(context, "routine") ??
    context.transact(() => {
      const version = storedVersion(context.sql) ?? 0;
      const underWay = { id: newId("bak"), version, lastRowids: startListingChanges(context.sql) };
      saveBackups(context, { underWay });
      context.schedule.drop(ABANDON);
      context.schedule.add(ABANDON, context.clock() + ABANDONED_AFTER_MS);
      return { backup_id: underWay.id };
    })
  );
}

function findUnderWay(context: Kernel, backupId: string): { underWay: UnderWay; recipient: string } | Refusal {
  const { underWay, sealedRecipient } = readBackups(context) ?? {};
  if (underWay?.id === backupId && sealedRecipient && underWay.version === storedVersion(context.sql))
    return { underWay, recipient: context.keyring.open(sealedRecipient) };
  return new Refusal("NOT_FOUND", "That backup is no longer under way. Start another.", { field: "backup_id" });
}

export async function readBackup(
  context: Kernel,
  _: Caller,
  { backup_id, from }: ActionInput<"read_backup">,
): Promise<ActionOutput<"read_backup"> | Refusal> {
  const { keyring } = context;
  const found = findUnderWay(context, backup_id);
  if (found instanceof Refusal) return found;
  // Sealed, because it holds a row's key.
  const [id, position] = JSON.parse(keyring.tryOpen(from ?? "") ?? "[]") as [string?, Position?];
  if (from !== undefined && id !== backup_id)
    return new Refusal("INVALID_ARGUMENT", "from must be the next of this backup's last part.", { field: "from" });

  const read = readPart(context.sql, found.underWay, position ?? START);
  const part: BackupPart = {
    backup_id,
    environment: context.environment,
    version: found.underWay.version,
    key: keyring.exportKey(),
    from: from ?? null,
    next: read.next ? keyring.seal(JSON.stringify([backup_id, read.next])) : null,
    at: isoTime(context.clock()),
    rails: [...context.rails.keys()],
    rows: read.rows,
  };
  const encrypter = new (await import("age-encryption")).Encrypter();
  encrypter.addRecipient(found.recipient);
  return {
    part: Buffer.from(await encrypter.encrypt(gzipSync(JSON.stringify(part)))).toString("base64"),
    row_count: read.rows.reduce((count, { values }) => count + values.length, 0),
    next: part.next,
  };
}

export function finishBackup(
  context: Kernel,
  { actor }: Caller,
  { backup_id }: ActionInput<"finish_backup">,
): Record<string, never> | Refusal {
  const found = findUnderWay(context, backup_id);
  if (found instanceof Refusal) return found;
  context.transact(() => {
    noteBackupMade(context, context.clock());
    appendEntry(context, { type: "backup_made", actor });
  });
  return {};
}
