import { once } from "node:events";
import { open, readFile } from "node:fs/promises";
import { ApprovalVerifier, type ProvenApproval, type RestoreInChain } from "../../core/audit/approvals.ts";
import { type Checkpoint, checkpoint as checkpointSchema } from "../../core/audit/checkpoint.ts";
import type { StandingTotal } from "../../core/audit/standing.ts";
import { ChainVerifier } from "../../core/audit/verifier.ts";
import { EXIT_CHECK_FAILED, EXIT_COULD_NOT_RUN, Failure } from "../process/failure.ts";

export type Verdict =
  | {
      valid: true;
      entries: number;
      hash: string;
      checkpoint?: Checkpoint;
      standing?: StandingTotal[];
      restores?: RestoreInChain[];
    }
  | { valid: false; problem: string; line?: number; needs_upgrade?: true };

export function exitCodeOf({ needs_upgrade }: Verdict & { valid: false }): number {
  return needs_upgrade ? EXIT_COULD_NOT_RUN : EXIT_CHECK_FAILED;
}

const LINES_PER_REPORT = 50_000;

/** Approvals are passed on as they are proved, so that memory does not grow with the chain. */
export async function verifyChainFile(
  file: string,
  checkpointFile?: string,
  onApproval: (approval: ProvenApproval) => void = () => undefined,
): Promise<Verdict> {
  const checkpoint = checkpointFile === undefined ? undefined : await readCheckpoint(checkpointFile);
  const verifier = new ChainVerifier({ checkpoint });
  const approvalVerifier = new ApprovalVerifier(onApproval);
  const handle = await open(file);
  try {
    let line = 0;
    for await (const text of handle.readLines()) {
      if (++line % LINES_PER_REPORT === 0) console.error(`Checked ${line} entries…`);
      // Trimming also drops a byte order mark.
      const entry = text.trim();
      if (entry === "") continue;
      const problem = verifier.add(entry) ?? (await approvalVerifier.add(verifier.entry));
      if (problem) return { valid: false, problem, line, needs_upgrade: verifier.needsUpgrade || undefined };
      // Printed approvals would otherwise pile up behind a slow reader, such as a pager.
      if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
    }
  } finally {
    await handle.close();
  }
  const problem = verifier.finish();
  if (problem) return { valid: false, problem };
  const standing = approvalVerifier.finish();
  const { restores } = approvalVerifier;
  const { seq: entries, hash } = verifier.head;
  return {
    valid: true,
    entries,
    hash,
    checkpoint,
    standing: standing.length > 0 ? standing : undefined,
    restores: restores.length > 0 ? restores : undefined,
  };
}

async function readCheckpoint(file: string): Promise<Checkpoint> {
  const text = new TextDecoder().decode(await readFile(file));
  try {
    return checkpointSchema.parse(JSON.parse(text));
  } catch {
    throw new Failure(
      `${file} is not a checkpoint. Save the JSON of GET /api/{environment}/audit/checkpoint, as UTF-8.`,
    );
  }
}
