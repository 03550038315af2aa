import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { PACKAGE_ROOT } from "./node-runtime.ts";

const WRANGLER_FOLDER = path.dirname(createRequire(import.meta.url).resolve("wrangler/package.json"));
export const WRANGLER_SCRIPT = path.join(WRANGLER_FOLDER, "bin", "wrangler.js");

/** By itself esbuild reads no tsconfig.json inside node_modules, and would compile the pages for React. */
export const TSCONFIG_ARGUMENT = `--tsconfig=${path.join(PACKAGE_ROOT, "tsconfig.json")}`;

/** Keeps a local wrangler from calling out, and from opening a side door to the Ledger. */
export const QUIET_WRANGLER = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  // Showing the banner is what checks for updates.
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  WRANGLER_WRITE_LOGS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  // The local explorer would let any caller on this machine run SQL in the Ledger, with no credential.
  X_LOCAL_EXPLORER: "false",
  X_LOCAL_OBSERVABILITY: "false",
};

/** Wrangler writes beside its configuration and into it, so it gets a copy. */
export function copyConfig(
  folder: string,
  { workerName, isLocal }: { workerName?: string; isLocal?: true } = {},
): string {
  const config = readFileSync(path.join(PACKAGE_ROOT, "wrangler.toml"), "utf8")
    // Its aliases must still lead to the package.
    .replaceAll(/"\.\/(worker\/.+)"/g, (_, file: string) => JSON.stringify(path.join(PACKAGE_ROOT, file)))
    // Not with --name, from which `secret list` and `deploy` can work out different names.
    .replace(/^name = .*/m, (line) => (workerName ? `name = "${workerName}"` : line))
    // Locally wrangler runs no cron, and would warn of that at every start.
    .replace(/^crons = .*/m, (line) => (isLocal ? "crons = []" : line));
  const copy = path.join(folder, "wrangler.toml");
  writeFileSync(copy, config);
  return copy;
}
