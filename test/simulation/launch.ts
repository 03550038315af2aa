import path from "node:path";
import { build, type Plugin } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_readConfig } from "wrangler";

export interface Outcome {
  seed: number;
  steps: number;
  counts: Record<string, number>;
  /** Of the chain's last hash and the counts. Two runs with the same one did the same. */
  fingerprint: string;
  failure?: string;
  trace: string[];
}

export type RunSeed = (seed: number, isTraced?: boolean) => Promise<Outcome>;

const FOLDER = import.meta.dirname;
const STAND_INS: Record<string, string> = {
  "cloudflare:workers": "platform/durable-object.ts",
  "node:crypto": "platform/seeded-crypto.ts",
};

/** The product's source goes in unchanged. Two of the platform's modules, and the rail's clock, are swapped under it. */
const swapPlatform: Plugin = {
  name: "swap-platform",
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node|cloudflare):/ }, ({ path: name, importer }) => {
      const standIn = importer.startsWith(FOLDER) ? undefined : STAND_INS[name];
      return standIn ? { path: path.join(FOLDER, standIn) } : { external: true };
    });
    bundler.onResolve({ filter: /\/values\/calendar\.ts$/ }, ({ importer }) =>
      importer.endsWith("sandbox-rail.ts") ? { path: path.join(FOLDER, "platform/clocks.ts") } : undefined,
    );
    bundler.onResolve({ filter: /^vitest$/ }, () => ({ path: path.join(FOLDER, "platform/no-vitest.ts") }));
  },
};

/** Starts workerd with the simulation in it, for as long as `use` takes. */
export async function withSimulation(use: (run: RunSeed) => Promise<void>) {
  const { outputFiles } = await build({
    entryPoints: [path.join(FOLDER, "worker.ts")],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd"],
    loader: { ".sql": "text", ".graphql": "text" },
    plugins: [swapPlatform],
  });
  const config = unstable_readConfig({ config: path.join(FOLDER, "../../wrangler.toml") });
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: [{ type: "ESModule", path: "simulation.js", contents: outputFiles[0]?.text }],
      compatibilityDate: config.compatibility_date,
      compatibilityFlags: config.compatibility_flags,
      durableObjects: { SIMULATION: { className: "Simulation", useSQLite: true } },
      host: "127.0.0.1",
      cf: false,
      outboundService: () => new Response("The simulation has no network", { status: 503 }) as never,
    }),
  );
  try {
    await use(async (seed, isTraced = false) => {
      const body = JSON.stringify({ seed, isTraced });
      const response = await miniflare.dispatchFetch("http://localhost/", { method: "POST", body });
      if (response.ok) return (await response.json()) as Outcome;
      const failure = `It stopped the simulation itself: ${await response.text()}`;
      return { seed, steps: 1, counts: {}, fingerprint: "none", failure, trace: [] };
    });
  } finally {
    await miniflare.dispose();
  }
}
