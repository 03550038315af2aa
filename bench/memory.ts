import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fetch as upgradingFetch, type MessageEvent } from "miniflare";
import * as z from "zod";
import { demand, median, rounded } from "./measure.ts";
import { type Workerd, workerdMemoryMiB } from "./workerd.ts";

export interface Memory {
  /** The objects and buffers that outlive a full collection. */
  live_mib: number;
  process_mib: number;
  /** What V8 holds for its heap, used or not. */
  reserved_mib: number;
  /** The process without that. */
  rest_mib: number;
}

// The first is about 50 bytes a request. V8 enlarges its heap while garbage comes fast, and is slow to give it back.
const MOST_GROWTH: Partial<Memory> = { live_mib: 1, process_mib: 32 };

const heapUsage = z.object({
  result: z.object({ usedSize: z.number(), totalSize: z.number(), backingStorageSize: z.number() }),
});

/** Of a workerd that `isInspected`, under the `collect.js` wrapper. */
export async function sampleMemory(workerd: Workerd): Promise<Memory> {
  const url = `http://${(await workerd.inspectorUrl()).host}/core:user:`;
  const { webSocket } = await upgradingFetch(url, { headers: { upgrade: "websocket" } });
  if (!webSocket) throw new Error("The inspector did not answer");
  webSocket.accept();
  const liveBytes: number[] = [];
  let reserved_mib = 0;
  // Work that is in flight only ever adds, so the least of a few readings is the truest.
  for (let id = 1; id <= 4; id++) {
    await sleep(250);
    await fetch(`${workerd.origin}/collect`);
    webSocket.send(JSON.stringify({ id, method: "Runtime.getHeapUsage" }));
    const [{ data }] = (await once(webSocket, "message")) as [MessageEvent];
    const { usedSize, totalSize, backingStorageSize } = heapUsage.parse(JSON.parse(data as string)).result;
    liveBytes.push(usedSize + backingStorageSize);
    reserved_mib = Math.round(totalSize / 2 ** 20);
  }
  webSocket.close();
  const process_mib = workerdMemoryMiB();
  const live_mib = rounded(Math.min(...liveBytes) / 2 ** 20);
  return { live_mib, process_mib, reserved_mib, rest_mib: process_mib - reserved_mib };
}

/** Compares the last three samples with the three that follow a warm-up of two. */
export function judgeMemory(samples: Memory[]): object {
  const series = (Object.keys(samples[0] ?? {}) as (keyof Memory)[]).map((name) => {
    const sizes = samples.map((sample) => sample[name]);
    const growth = median(sizes.slice(-3)) - median(sizes.slice(2, 5));
    demand(growth <= (MOST_GROWTH[name] ?? Infinity), `memory is steady: ${name} was ${sizes.join(" ")}`);
    return [name, sizes.join(" ")];
  });
  return Object.fromEntries(series);
}
