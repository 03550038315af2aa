import path from "node:path";
import * as z from "zod";
import type { Bundle } from "./bundles.ts";
import { Deployment } from "./deployment.ts";
import { runCapped } from "./chain.ts";

const head = z.object({ seq: z.number(), hash: z.string() });

function reaching({ origin, operator }: Deployment): Record<string, string> {
  return { RANDGATE_BASE_URL: origin, RANDGATE_OPERATOR_TOKEN: operator.token };
}

/** The large Ledger, through the real commands with their heaps capped, into an empty deployment. */
export async function measureBackup(bundle: Bundle, scratch: string, storage: string): Promise<object> {
  const file = path.join(scratch, "large.backup");
  const old = await Deployment.start(bundle, { storage });
  const before = await old.operator.read(head, "GET", "/audit/checkpoint");
  const saved = await runCapped(["backup", file], reaching(old)).finally(() => old.workerd.stop());

  const fresh = await Deployment.start(bundle, { storage: path.join(scratch, "restored") });
  try {
    const RANDGATE_RECOVERY_KEY = String(saved.printed.recovery_key);
    const restored = await runCapped(["restore", file], { ...reaching(fresh), RANDGATE_RECOVERY_KEY });
    const { seq } = await fresh.operator.read(head, "GET", "/audit/checkpoint");
    if (seq <= before.seq) throw new Error("The restored chain is short");
    const { rows, bytes } = saved.printed;
    return { backup: { rows, bytes, seconds: saved.seconds, restore_seconds: restored.seconds } };
  } finally {
    await fresh.workerd.stop();
  }
}
