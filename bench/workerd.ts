import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { bundleOptions } from "../test/bundle-options.ts";
import type { Bundle } from "./bundles.ts";

export interface Workerd {
  /** A socket straight into the Worker, with no proxy before it. */
  origin: string;
  stop(): Promise<void>;
}

export interface WorkerdOptions {
  storage: string;
  /** In place of the bundle's. */
  objects?: Bundle["objects"];
  variables?: Record<string, string>;
  /** A module in `workers/` to start from, which imports the bundle. */
  wrapper?: string;
  /** Answers whatever the Worker fetches. */
  outbound?: () => Response;
}

/** Of the one workerd that is running. */
export function workerdMemoryMiB(): number {
  const pid = execFileSync("pgrep", ["-P", String(process.pid), "workerd"], { encoding: "utf8" }).trim();
  return Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", pid], { encoding: "utf8" })) / 1024);
}

export async function startWorkerd(bundle: Bundle, options: WorkerdOptions): Promise<Workerd> {
  const { folder, main } = bundle;
  const { wrapper, objects = bundle.objects, outbound } = options;
  if (wrapper) copyFileSync(path.join(import.meta.dirname, "workers", wrapper), path.join(folder, wrapper));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...bundleOptions(folder, wrapper ? [wrapper, main] : [main]),
      ...(objects && {
        durableObjects: Object.fromEntries(
          Object.entries(objects).map(([binding, className]) => [binding, { className, useSQLite: true }]),
        ),
      }),
      resourcePersistencePath: options.storage,
      bindings: options.variables,
      unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
      outboundService: () => outbound?.() ?? new Response("No network", { status: 502 }),
    }),
  );
  return { origin: (await miniflare.unsafeGetDirectURL()).origin, stop: () => miniflare.dispose() };
}
