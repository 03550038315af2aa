import { gunzipSync } from "node:zlib";
import { type BackupPart, backupPart, MAX_PART_BYTES } from "../../../../core/deployment/backup.ts";
import { secretsMatch } from "../../../../core/values/credentials.ts";
import type { Environment } from "../../../../core/values/environment.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { migrateTo, versionsOf } from "../../../migrate.ts";
import { Keyring } from "../../kernel/keyring.ts";
import migrations from "../../migrations/migrations.js";
import { writeRows } from "./snapshot.ts";

// While a Ledger is filled its tables are half a copy, of some earlier version. So nothing here may use the kernel.

const FILLING = "filling";

/** Kept beside the tables until the Ledger has opened on them. */
export interface Filling {
  backupId: string;
  version: number;
  wrappedKey: string;
  /** The address of the deployment that is being filled. */
  origin: string;
  /** The `from` of the part that is wanted. */
  next: string | null;
  /** Set by the last part. */
  madeAtMs?: number;
}

export interface Stores {
  /** Metered. */
  storage: DurableObjectStorage;
  kv: SyncKvStorage;
  secret: string;
}

export function readFilling({ kv }: Stores): Filling | undefined {
  return kv.get<Filling>(FILLING);
}

export function endFilling({ kv }: Stores): void {
  kv.delete(FILLING);
}

export function parsePart(bytes: Uint8Array, environment: Environment): BackupPart | Refusal {
  let part: BackupPart;
  try {
    part = backupPart.parse(JSON.parse(gunzipSync(bytes, { maxOutputLength: MAX_PART_BYTES }).toString()));
  } catch {
    return new Refusal("INVALID_ARGUMENT", "The body is not a decrypted part of a backup.");
  }
  if (part.environment !== environment)
    return new Refusal("INVALID_ARGUMENT", `This is a backup of ${part.environment}, and can be restored only there.`);
  const tooNew = "A newer version of Randgate made this backup. Deploy that version, or a later one, first.";
  return versionsOf(migrations).includes(part.version) ? part : new Refusal("INVALID_ARGUMENT", tooNew);
}

export function belongsTo({ backupId, wrappedKey }: Filling, part: BackupPart, { secret }: Stores): boolean {
  const keyring = Keyring.unwrap([wrappedKey], [secret]);
  return backupId === part.backup_id && !keyring.isLocked && secretsMatch(keyring.exportKey(), part.key);
}

/** For storage that has just been emptied. */
export function startFilling({ kv, secret }: Stores, { backup_id, version, key }: BackupPart, origin: string): Filling {
  const filling = { backupId: backup_id, version, wrappedKey: Keyring.importKey(key).wrap(secret), origin, next: null };
  kv.put(FILLING, filling);
  return filling;
}

/** Any part but the one that is wanted changes nothing, so that all can be sent again. */
export async function fillWith(stores: Stores, filling: Filling, part: BackupPart): Promise<Filling> {
  if (filling.madeAtMs !== undefined || part.from !== filling.next) return filling;
  const { storage, kv } = stores;
  await migrateTo(storage, migrations, filling.version);
  const filled = { ...filling, next: part.next, madeAtMs: part.next === null ? Date.parse(part.at) : undefined };
  storage.transactionSync(() => {
    writeRows(storage.sql, part.rows);
    if (part.next === null)
      storage.sql.exec("update settings set wrapped_keys = ?", JSON.stringify([filling.wrappedKey]));
    kv.put(FILLING, filled);
  });
  return filled;
}
