import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { backupActions } from "../../core/contract/operator/backups.ts";
import { BACKUP_HEADING } from "../../core/deployment/backup.ts";
import { tryJson } from "../../core/vocabulary/try-json.ts";
import { type OperatorClient, Refused } from "../client/operator-client.ts";
import { Failure } from "../process/failure.ts";

const PRIVATE = 0o600;

/** How far the unfinished file is good. No `next` before the first part, and null after the last. */
const progress = z.object({ backupId: z.string(), next: z.string().nullish(), bytes: z.number(), rows: z.number() });
type Progress = z.infer<typeof progress>;

function isGone(error: unknown): boolean {
  return error instanceof Refused && error.refusal.code === "NOT_FOUND";
}

/** `file` is replaced only by a whole backup. Until then the parts are kept beside it, for the next run to go on from. */
export async function downloadBackup(
  operator: OperatorClient,
  file: string,
  onProgress: (done: Progress) => void,
): Promise<Progress> {
  if (!existsSync(path.dirname(file))) throw new Failure(`There is no folder ${path.dirname(file)}.`);
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Failure(`${file} is not a file.`);
  const [partial, notes] = [`${file}.partial`, `${file}.progress`];

  async function fetchFrom(start: Progress): Promise<Progress> {
    const handle = await open(partial, "a", PRIVATE);
    try {
      await handle.truncate(start.bytes);
      let done = start;
      while (done.next !== null) {
        const address = `/backups/${done.backupId}/parts`;
        const read = await operator.read(backupActions.read_backup.output, "POST", address, { from: done.next });
        const text = `${done.bytes === 0 ? `${BACKUP_HEADING}\n` : ""}${read.part}\n`;
        await handle.appendFile(text);
        await handle.sync();
        done = { ...done, next: read.next, bytes: done.bytes + text.length, rows: done.rows + read.row_count };
        // After the last, there is nothing to go on from: a later run should make a fresh backup.
        if (done.next === null) rmSync(notes, { force: true });
        else writeFileSync(notes, JSON.stringify(done), { mode: PRIVATE });
        onProgress(done);
      }
      return done;
    } finally {
      await handle.close();
    }
  }

  async function fetchAfresh(): Promise<Progress> {
    const { backup_id } = await operator.read(backupActions.start_backup.output, "POST", "/backups");
    rmSync(notes, { force: true });
    return fetchFrom({ backupId: backup_id, bytes: 0, rows: 0 });
  }

  const earlier = existsSync(notes) ? progress.safeParse(tryJson(readFileSync(notes, "utf8"))).data : undefined;
  const canGoOn = earlier && (statSync(partial, { throwIfNoEntry: false })?.size ?? -1) >= earlier.bytes;
  const done = canGoOn
    ? await fetchFrom(earlier).catch((error: unknown) => (isGone(error) ? fetchAfresh() : Promise.reject(error)))
    : await fetchAfresh();
  renameSync(partial, file);
  await operator.send("POST", `/backups/${done.backupId}/finish`);
  return done;
}
