import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import path from "node:path";
import { Argument, Command } from "commander";
import { SECOND_MS } from "../core/values/calendar.ts";
import { measureBackup } from "./backup.ts";
import { buildRandgate } from "./bundles.ts";
import { measureChain } from "./chain.ts";
import { measureFreePlan } from "./free-plan.ts";
import { storeLargeLedger } from "./large-ledger.ts";
import { measureLoad } from "./load.ts";
import { measurePages } from "./pages.ts";
import { measureRatios } from "./ratios.ts";
import { countRowsRead } from "./rows-read.ts";
import { measureRowsWritten } from "./rows-written.ts";

const PARTS = ["ratios", "plan", "day", "scale", "pages", "chain", "backup", "load"] as const;
type Part = (typeof PARTS)[number];

async function bench(parts: Part[], { json }: { json?: boolean }): Promise<void> {
  const scratch = mkdtempSync(path.join(tmpdir(), "randgate-bench-"));
  const results = { machine: `${availableParallelism()} cores, ${cpus()[0]?.model}` };
  const failed: Partial<Record<Part, string>> = {};
  try {
    const bundle = buildRandgate(scratch);
    const [large, copy] = [path.join(scratch, "large"), path.join(scratch, "large-copy")];
    const copyOfLarge = async (): Promise<string> => {
      if (!existsSync(large)) await storeLargeLedger(bundle, large);
      rmSync(copy, { recursive: true, force: true });
      cpSync(large, copy, { recursive: true });
      return copy;
    };
    const measures: Record<Part, () => Promise<object>> = {
      ratios: async () => measureRatios(bundle, scratch, await copyOfLarge()),
      plan: () => measureFreePlan(bundle, scratch),
      day: () => measureRowsWritten(bundle, scratch),
      scale: async () => ({ rows_read_when_large: await countRowsRead(bundle, await copyOfLarge()) }),
      chain: async () => measureChain(bundle, scratch, await copyOfLarge()),
      backup: async () => measureBackup(bundle, scratch, await copyOfLarge()),
      pages: async () => ({ pages: await measurePages(bundle, scratch, await copyOfLarge()) }),
      load: () => measureLoad(bundle, scratch),
    };
    for (const part of parts) {
      console.error(`Measuring: ${part}…`);
      const startMs = performance.now();
      // A part that fails does not cost the others their results.
      try {
        Object.assign(results, await measures[part]());
      } catch (error) {
        console.error(error);
        failed[part] = String(error);
        process.exitCode = 1;
      }
      console.error(`That took ${Math.round((performance.now() - startMs) / SECOND_MS)} seconds.`);
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  console.log(JSON.stringify({ ...results, ...(process.exitCode && { failed }) }, undefined, json ? undefined : 2));
}

await new Command("npm run bench --")
  .description("measure the real bundle in local workerd")
  .addArgument(new Argument("[parts...]", "what to measure").choices(PARTS).default(["ratios"]))
  .option("--json", "print the results on one line")
  .action(bench)
  .parseAsync();
