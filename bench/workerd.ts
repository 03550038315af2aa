import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { bundleOptions } from "../test/bundle-options.ts";
import type { Bundle } from "./bundles.ts";

export interface Workerd {
  /** A socket straight into the Worker, with no proxy before it. */
  origin: string;
  /** That of each isolate. */
  origins: string[];
  /** Only if it `isInspected`. */
  inspectorUrl(): Promise<URL>;
  stop(): Promise<void>;
}

export interface WorkerdOptions {
  storage: string;
  /** In place of the bundle's. */
  objects?: Bundle["objects"];
  variables?: Record<string, string>;
  /** A module in `workers/` to start from, which imports the bundle. */
  wrapper?: string;
  /** How many copies of the Worker to start, each in an isolate of its own. */
  isolates?: number;
  /** Opens V8's inspector, and gives the Worker `gc()`. */
  isInspected?: boolean;
  /** Answers whatever the Worker fetches. */
  outbound?: (url: URL) => Response;
}

/** Of the one workerd that is running. */
export function workerdMemoryMiB(): number {
  const pid = execFileSync("pgrep", ["-P", String(process.pid), "workerd"], { encoding: "utf8" }).trim();
  return Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", pid], { encoding: "utf8" })) / 1024);
}

export async function startWorkerd(bundle: Bundle, options: WorkerdOptions): Promise<Workerd> {
  const { folder, main } = bundle;
  const { wrapper, objects = bundle.objects, outbound, isolates = 1 } = options;
  if (wrapper) copyFileSync(path.join(import.meta.dirname, "workers", wrapper), path.join(folder, wrapper));
  const { cf, host, ...bundled } = bundleOptions(folder, wrapper ? [wrapper, main] : [main]);
  const worker = {
    ...bundled,
    ...(objects && {
      durableObjects: Object.fromEntries(
        Object.entries(objects).map(([binding, className]) => [binding, { className, useSQLite: true }]),
      ),
    }),
    bindings: options.variables,
    unsafeDirectSockets: [{ host, port: 0 }],
    outboundService: ({ url }: { url: string }) =>
      outbound?.(new URL(url)) ?? new Response("No network", { status: 502 }),
  };
  const names = Array.from({ length: isolates }, (_, index) => (index === 0 ? "" : `copy-${index}`));
  process.env.MINIFLARE_WORKERD_V8_FLAGS = options.isInspected ? "--expose-gc" : "";
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      cf,
      host,
      ...(options.isInspected && { inspectorHost: host, inspectorPort: 0 }),
      resourcePersistencePath: options.storage,
      workers: names.map((name) => ({ ...worker, name })),
    }),
  );
  // A passkey needs a host name.
  const origins = await Promise.all(
    names.map(async (name) => `http://localhost:${(await miniflare.unsafeGetDirectURL(name)).port}`),
  );
  return {
    origin: origins[0] ?? "",
    origins,
    inspectorUrl: () => miniflare.getInspectorURL(),
    stop: () => miniflare.dispose(),
  };
}
