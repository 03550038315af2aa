import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../cli/local/node-runtime.ts";
import type { Bundle } from "./bundles.ts";
import { Deployment } from "./deployment.ts";
import { signedChain } from "./signed-chain.ts";
import { workerdMemoryMiB } from "./workerd.ts";

// Far less than the export, so that holding it would fail.
const COMMAND_HEAP_MIB = 32;
// With a young generation larger than the old, V8 collects without pause.
const CAPPED_HEAP = [`--max-old-space-size=${COMMAND_HEAP_MIB}`, "--max-semi-space-size=4"];
const SIGNATURES = 100_000;

export async function measureChain(bundle: Bundle, scratch: string, storage: string): Promise<object> {
  return {
    ...(await exportAndVerify(bundle, scratch, storage)),
    verify_signed: await verifySigned(scratch),
  };
}

export async function runCapped(
  args: string[],
  env = process.env,
): Promise<{ printed: Record<string, unknown>; seconds: number }> {
  const command = [...CAPPED_HEAP, path.join(PACKAGE_ROOT, "bin", "randgate.js"), ...args, "--json"];
  const startMs = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, command, { env, maxBuffer: Infinity });
  return {
    printed: JSON.parse(stdout) as Record<string, unknown>,
    seconds: Math.round((performance.now() - startMs) / 1000),
  };
}

async function verifySigned(scratch: string): Promise<object> {
  const file = path.join(scratch, "signed.jsonl");
  await writeFile(file, signedChain(SIGNATURES));
  const { printed, seconds } = await runCapped(["verify", file]);
  return { entries: printed.entries, approvals: (printed.approvals as unknown[]).length, seconds };
}

async function exportAndVerify(bundle: Bundle, scratch: string, storage: string): Promise<object> {
  const deployment = await Deployment.start(bundle, { storage });
  const file = path.join(scratch, "large.jsonl");
  const env = {
    ...process.env,
    RANDGATE_BASE_URL: deployment.origin,
    RANDGATE_OPERATOR_TOKEN: deployment.operator.token,
  };
  const memoryMiB = [workerdMemoryMiB()];
  const sampler = setInterval(() => memoryMiB.push(workerdMemoryMiB()), 500);
  try {
    const { printed, seconds } = await runCapped(["export", file], env);
    const stepStartMs = performance.now();
    const { valid } = await deployment.call("verify_audit_log");
    if (valid !== true) throw new Error("The large chain does not verify");
    return {
      export_and_verify: {
        entries: printed.entries,
        megabytes: Math.round(statSync(file).size / 1e6),
        seconds,
        command_heap_cap_mib: COMMAND_HEAP_MIB,
        workerd_mib: `${memoryMiB[0]} to ${Math.max(...memoryMiB)}`,
      },
      verify_audit_log_step_ms: Math.round(performance.now() - stepStartMs),
    };
  } finally {
    clearInterval(sampler);
    await deployment.workerd.stop();
  }
}
