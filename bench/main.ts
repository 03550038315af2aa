import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import path from "node:path";
import { Argument, Command } from "commander";
import { measureBackup } from "./backup.ts";
import { buildRandgate } from "./bundles.ts";
import { measureFreePlan } from "./free-plan.ts";
import { storeLargeLedger } from "./large-ledger.ts";
import { measureLoad } from "./load.ts";
import { measurePages } from "./pages.ts";
import { measureRatios } from "./ratios.ts";
import { measureScale } from "./scale.ts";

const PARTS = ["ratios", "plan", "scale", "pages", "load", "backup"] as const;
type Part = (typeof PARTS)[number];

async function bench(parts: Part[], { json }: { json?: boolean }): Promise<void> {
  const scratch = mkdtempSync(path.join(tmpdir(), "randgate-bench-"));
  const results = { machine: `${availableParallelism()} cores, ${cpus()[0]?.model}` };
  try {
    const bundle = buildRandgate(scratch);
    const large = path.join(scratch, "large");
    if (parts.some((part) => part !== "plan" && part !== "load")) await storeLargeLedger(bundle, large);
    const copyOfLarge = (name: string): string => {
      cpSync(large, `${large}-${name}`, { recursive: true });
      return `${large}-${name}`;
    };
    const measures: Record<Part, () => Promise<object>> = {
      ratios: () => measureRatios(bundle, scratch, copyOfLarge("ratios")),
      plan: () => measureFreePlan(bundle, scratch),
      scale: () => measureScale(bundle, scratch, copyOfLarge("scale")),
      pages: async () => ({ pages: await measurePages(bundle, scratch, copyOfLarge("pages")) }),
      backup: () => measureBackup(bundle, scratch, copyOfLarge("backup")),
      load: () => measureLoad(bundle, scratch),
    };
    for (const part of parts) {
      console.error(`Measuring: ${part}…`);
      Object.assign(results, await measures[part]());
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  console.log(JSON.stringify(results, undefined, json ? undefined : 2));
}

await new Command("npm run bench --")
  .description("measure the real bundle in local workerd")
  .addArgument(new Argument("[parts...]", "what to measure").choices(PARTS).default(["ratios"]))
  .option("--json", "print the results on one line")
  .action(bench)
  .parseAsync();
