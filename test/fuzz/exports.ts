import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { Encrypter, generateX25519Identity, identityToRecipient } from "age-encryption";
import { readBackup } from "../../cli/backups/backup-file.ts";
import { verifyChainFile } from "../../cli/exports/chain-file.ts";
import { Failure } from "../../cli/process/failure.ts";
import { FIRST_PREV, hashEntry } from "../../core/audit/entry.ts";
import { BACKUP_HEADING } from "../../core/deployment/backup.ts";
import { Random } from "../simulation/random.ts";
import { mutatedBytes, oddValue, rearranged } from "./mutations.ts";

// The files that the command reads: an exported chain, its checkpoint, and a backup.

export interface Export {
  name: string;
  kind: "chain" | "backup";
  content: Uint8Array;
  checkpoint?: Uint8Array;
  recoveryKey?: string;
  /** If the file is accepted, it must say just this: the hash at the chain's head, or the backup's parts. */
  original?: unknown;
}

const ODD_JSON: unknown[] = [null, true, 0, -1, 0.5, 1e21, [], {}, [null], { toString: null }, [{ toString: 1 }]];

function mutatedJson(random: Random, value: any): any {
  if (typeof value !== "object" || value === null || random.chance(0.1))
    return typeof value === "string" && random.chance(0.5) ? oddValue(random, value) : random.pick(ODD_JSON);
  const key = random.pick(Object.keys(value)) ?? "0";
  const changed = random.chance(0.15) ? undefined : mutatedJson(random, value[key]);
  return Object.assign(structuredClone(value), { [key]: changed });
}

const released = (name: string) => readFileSync(path.join("test/fixtures/release-1", name));
const asLines = (lines: string[]) => Buffer.from(`${lines.join("\n")}\n`);

/** What somebody who knows the format would do after an edit. */
function rehashed(entries: any[]) {
  let prev = FIRST_PREV;
  return entries.map((entry, index) => {
    const body = JSON.parse(JSON.stringify({ ...entry, seq: index + 1, prev, hash: undefined }));
    prev = hashEntry(body);
    return JSON.stringify({ ...body, hash: prev });
  });
}

function chainOf(random: Random): Export {
  const all = released("production.jsonl").toString().trimEnd().split("\n");
  const lines = all.slice(0, random.between(1, random.pick([20, 80, 80, all.length - 1])));
  const entries = lines.map((line) => JSON.parse(line));
  // Any earlier, and the next signature would end the reading.
  const at = Math.max(0, entries.length - random.between(1, 3));
  const forged = (changed: any[]) => ({ content: asLines(rehashed(changed)) });
  const checkpoint = released("production.checkpoint.json");
  const [how, make] = random.pick(
    Object.entries({
      "a field forged": () => forged(entries.with(at, mutatedJson(random, entries[at]))),
      "two fields forged": () => forged(entries.with(at, mutatedJson(random, mutatedJson(random, entries[at])))),
      "entries forged": () => forged(rearranged(random, entries)),
      "bytes changed": () => ({
        // A whole entry follows, since a chain that is cut between two entries is still a chain.
        content: Buffer.concat([
          mutatedBytes(random, asLines(lines)),
          asLines(all.slice(lines.length, lines.length + 1)),
        ]),
        original: JSON.parse(all[lines.length] ?? "").hash,
      }),
      "its checkpoint changed": () => ({
        content: asLines(lines),
        checkpoint: Buffer.from(JSON.stringify(mutatedJson(random, JSON.parse(checkpoint.toString())))),
      }),
    }),
  );
  return { name: `chain: ${how}`, kind: "chain", ...make() };
}

/** Encryption has chance of its own, so a seed repeats the change and its place, and not the bytes. */
async function backupOf(random: Random): Promise<Export> {
  const recoveryKey = await generateX25519Identity();
  const encrypter = new Encrypter();
  encrypter.addRecipient(await identityToRecipient(recoveryKey));
  const sealed = async (part: unknown) =>
    Buffer.from(await encrypter.encrypt(gzipSync(JSON.stringify(part)))).toString("base64");
  const parts = [null, "a", "b"].map((from, index) => ({
    backup_id: "one",
    environment: "sandbox",
    version: 1,
    key: "0".repeat(64),
    from,
    next: ["a", "b"][index] ?? null,
    at: "2026-12-31T08:00:00.000Z",
    rails: [],
    rows: [{ table: "payees", columns: ["id", "sealed"], isGone: false, values: [[index, { base64: "AAAA" }]] }],
  }));
  const lines = await Promise.all(parts.map(sealed));
  const file = (body: string[]) => asLines([BACKUP_HEADING, ...body]);
  const at = random.between(0, parts.length - 1);
  const [how, make] = random.pick(
    Object.entries({
      "bytes changed": async () => ({ content: mutatedBytes(random, file(lines)), original: parts }),
      "parts moved": async () => ({ content: file(rearranged(random, lines)), original: parts }),
      "a part forged": async () => ({ content: file(lines.with(at, await sealed(mutatedJson(random, parts[at])))) }),
    }),
  );
  return { name: `backup: ${how}`, kind: "backup", recoveryKey, ...(await make()) };
}

export async function exportOf(seed: number) {
  const random = new Random(seed);
  return random.chance(0.75) ? chainOf(random) : backupOf(random);
}

async function acceptedAs({ kind, content, checkpoint, recoveryKey = "" }: Export, folder: string) {
  const [file, checkpointFile] = [path.join(folder, kind), path.join(folder, "checkpoint")];
  writeFileSync(file, content);
  if (checkpoint) writeFileSync(checkpointFile, checkpoint);
  if (kind === "chain") {
    const verdict = await verifyChainFile(file, checkpoint && checkpointFile);
    if (!verdict.valid) throw new Failure(verdict.problem);
    return verdict.hash;
  }
  const parts = [];
  for await (const { part } of readBackup(file, recoveryKey)) parts.push(part);
  return parts;
}

/** Throws unless the file is refused with a cause, or is accepted as what it was. */
export async function checkExport(input: Export, folder: string) {
  try {
    const said = await acceptedAs(input, folder);
    if (input.original !== undefined) assert.deepEqual(said, input.original);
    return "ready";
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    assert.ok(error.message.length > 15, "A refusal names no cause");
    return "refused";
  }
}
