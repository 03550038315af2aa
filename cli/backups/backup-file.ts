import { type FileHandle, open } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { Decrypter } from "age-encryption";
import { BACKUP_HEADING, type BackupPart, backupPart, MAX_PART_BYTES } from "../../core/deployment/backup.ts";
import { EXIT_CHECK_FAILED, Failure } from "../process/failure.ts";

export interface ReadPart {
  part: BackupPart;
  /** Decrypted, as a restore takes it. */
  bytes: Uint8Array;
  number: number;
}

function decrypterOf(recoveryKey: string): Decrypter {
  try {
    const decrypter = new Decrypter();
    decrypter.addIdentity(recoveryKey.toUpperCase());
    return decrypter;
  } catch {
    throw new Failure(
      "That is not a whole recovery key, which starts with AGE-SECRET-KEY-1. Check it for typing mistakes.",
    );
  }
}

async function decrypt(decrypter: Decrypter, line: string): Promise<Omit<ReadPart, "number"> | undefined> {
  try {
    const bytes = await decrypter.decrypt(Buffer.from(line, "base64"));
    const json = gunzipSync(bytes, { maxOutputLength: MAX_PART_BYTES }).toString();
    return { bytes, part: backupPart.parse(JSON.parse(json)) };
  } catch {
    return undefined;
  }
}

/** Node's own reader keeps a thousand lines ahead, and these are long. One that is longer than any part is cut, and so fails. */
async function* linesOf(handle: FileHandle, start: number): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of handle.createReadStream({ start, encoding: "latin1", autoClose: false })) {
    const lines = `${rest}${String(chunk)}`.split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => line.trim());
    if (rest.length > MAX_PART_BYTES) break;
  }
  yield rest.trim();
}

/** One part at a time. It fails as soon as one does not follow the last, and at the end if any is missing. */
export async function* readBackup(file: string, recoveryKey: string): AsyncGenerator<ReadPart> {
  const decrypter = decrypterOf(recoveryKey);
  const unusable = (why: string): Failure => new Failure(`${file} ${why}.`, EXIT_CHECK_FAILED);
  const handle = await open(file);
  try {
    const { buffer: heading } = await handle.read(Buffer.alloc(BACKUP_HEADING.length), 0, BACKUP_HEADING.length, 0);
    if (heading.toString() !== BACKUP_HEADING) throw unusable("is not a backup that this version of Randgate can read");
    let last: ReadPart | undefined;
    for await (const line of linesOf(handle, BACKUP_HEADING.length)) {
      if (line === "") continue;
      const number = (last?.number ?? 0) + 1;
      const read = await decrypt(decrypter, line);
      if (!read)
        throw unusable(last ? `is damaged in part ${number}` : "does not open with this recovery key, or is damaged");
      const { backup_id, key, from } = read.part;
      const follows = last
        ? from !== null && from === last.part.next && backup_id === last.part.backup_id && key === last.part.key
        : from === null;
      if (!follows) throw unusable(`has been altered: part ${number} does not belong where it is`);
      last = { ...read, number };
      yield last;
    }
    if (last?.part.next !== null) throw unusable("has been cut short");
  } finally {
    await handle.close();
  }
}
