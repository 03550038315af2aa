import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { outsideData } from "../outside-data.ts";
import type { Seed } from "./seeds.ts";

function kindOf(folder: string, name: string): Seed["kind"] {
  if (folder === "run-files" || name.includes("bills")) return "run";
  if (name.startsWith("stitch")) return "collection_results";
  return /^(?:xero|zoho|quickbooks)/.test(name) ? "invoices" : "statement";
}

/** The sample files that are kept outside the project. None if they are not there. */
export function outsideSamples() {
  return (["files", "run-files"] as const).flatMap((folder) => {
    const at = outsideData(folder);
    if (!at) return [];
    const names = readdirSync(at).filter((name) => /\.(?:csv|ofx|xlsx|zip)$/.test(name));
    return names.toSorted().map((name): Seed => {
      const bytes = readFileSync(path.join(at, name));
      const content = /\.(?:xlsx|zip)$/.test(name) ? bytes : new TextDecoder().decode(bytes);
      return { name, kind: kindOf(folder, name), content };
    });
  });
}
