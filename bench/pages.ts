import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import type { Hono } from "hono";
import { PACKAGE_ROOT } from "../cli/local/node-runtime.ts";
import type { Bundle } from "./bundles.ts";
import { Deployment } from "./deployment.ts";
import { type Visit, visitsIn } from "./page-visits.ts";

// Afresh, a page adds up a month of 14,000 movements, but never reads a whole table.
const MOST = { rows: 999, rowsAfresh: 50_000, bytes: 150_000 };

/** Both are of a Ledger that has just woken, and so has nothing in memory. */
interface Cost {
  /** With its figures kept. */
  rows: number;
  /** When all that it adds up has changed since it was last opened. */
  rows_afresh: number;
  bytes: number;
}

/** Opens every page of the dashboard, and fails if one reads too many rows, is too long, or is not visited. */
export async function measurePages(bundle: Bundle, scratch: string, storage: string): Promise<Record<string, Cost>> {
  const deployment = await Deployment.start(bundle, { storage, wrapper: "meter.js" });
  const costs: Record<string, Cost> = {};
  const faults: string[] = [];
  try {
    const [visits, headers] = [await visitsIn(deployment), await deployment.session()];
    faults.push(...(await unvisited(scratch, visits)).map((route) => `${route} is not visited`));
    for (const { name, address, mostRows = MOST.rows } of visits) {
      const open = async (command: string): Promise<Omit<Cost, "rows_afresh">> => {
        await deployment.meter(command);
        const response = await fetch(`${deployment.origin}/sandbox${address}`, { headers, redirect: "manual" });
        const bytes = (await response.arrayBuffer()).byteLength;
        if (response.status !== 200) faults.push(`${name} answered ${response.status}`);
        return { rows: (await deployment.meter()).rows_read, bytes };
      };
      const afresh = await open("sleep/afresh");
      const { rows, bytes } = await open("sleep");
      costs[name] = { rows, rows_afresh: afresh.rows, bytes };
      if (rows > mostRows) faults.push(`${name} read ${rows} rows`);
      if (afresh.rows > MOST.rowsAfresh) faults.push(`${name} read ${afresh.rows} rows afresh`);
      if (bytes > MOST.bytes) faults.push(`${name} is ${bytes} bytes`);
    }
  } finally {
    await deployment.workerd.stop();
  }
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return costs;
}

/** The first two are files to save. The others exist only in production, or after a restore. */
const NOT_VISITED = /^\/(?:audit\/download|month-end\/:format|operators|invitations|passkeys|restore)/;

async function unvisited(scratch: string, visits: Visit[]): Promise<string[]> {
  const router = await loadRoutes(scratch);
  const reached = new Set(
    visits.map(({ address }) => router.router.match("GET", address.split("?")[0] || "/")[0][0]?.[0][1].path),
  );
  return router.routes
    .filter((route) => route.method === "GET" && !reached.has(route.path) && !NOT_VISITED.test(route.path))
    .map((route) => route.path);
}

/** Node can load the pages only as a bundle, since they import their styles and scripts as text. */
async function loadRoutes(scratch: string): Promise<Hono> {
  const outfile = path.join(scratch, "routes.mjs");
  await build({
    stdin: { contents: 'export { signedInRoutes } from "./worker/pages/routes.ts"', resolveDir: PACKAGE_ROOT },
    bundle: true,
    format: "esm",
    platform: "node",
    loader: { ".css": "text", ".browser.js": "text" },
    alias: { "cloudflare:workers": "data:text/javascript,export class WorkerEntrypoint {}" },
    outfile,
  });
  return ((await import(pathToFileURL(outfile).href)) as { signedInRoutes: Hono }).signedInRoutes;
}
