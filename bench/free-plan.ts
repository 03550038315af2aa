import path from "node:path";
import type { Bundle } from "./bundles.ts";
import { Connection } from "./connection.ts";
import { measureFrontWorker } from "./front-worker.ts";
import { median } from "./measure.ts";
import { startWorkerd } from "./workerd.ts";

export async function measureFreePlan(bundle: Bundle, scratch: string): Promise<object> {
  return {
    bundle_gzip_kib: bundle.gzipKiB,
    start_up_ms: await measureStartUp(bundle, scratch),
    ...(await measureFrontWorker(bundle, scratch)),
  };
}

async function measureStartUp(bundle: Bundle, scratch: string): Promise<number> {
  const timesMs: number[] = [];
  for (let run = 0; run < 5; run++) {
    const storage = path.join(scratch, "start-up");
    const workerd = await startWorkerd(bundle, { storage, wrapper: "start-up.js", objects: {} });
    const connection = await Connection.open(workerd.origin);
    await connection.send({ path: "/" });
    const startMs = performance.now();
    const { status } = await connection.send({ path: "/load" });
    timesMs.push(performance.now() - startMs);
    connection.close();
    await workerd.stop();
    if (status !== 200) throw new Error("The bundle did not load");
  }
  return Math.round(median(timesMs));
}
