import type { Random } from "../random.ts";
import { type Clocks, useClocks } from "./clocks.ts";
import type { Occurrence, Timeline } from "./timeline.ts";

interface Surroundings {
  random: Random;
  timeline: Timeline;
  clocks: Clocks;
  fetch: (url: string, init: any) => Promise<unknown>;
  log: (line: string) => void;
}

/** Takes over all that the product gets from outside itself. The isolate runs nothing else. */
export function replaceGlobals({ random, timeline, clocks, fetch, log }: Surroundings) {
  const setTimeout = (wake: () => void, delayMs: number) => timeline.after(delayMs, "timer", wake, true);
  useClocks(clocks);
  Math.random = () => random.fraction();
  Object.assign(globalThis, {
    fetch,
    setTimeout,
    clearTimeout: (timer: Occurrence) => timeline.cancel(timer),
  });
  Object.assign(scheduler, { wait: (delayMs: number) => new Promise<void>((wake) => setTimeout(wake, delayMs)) });
  Object.assign(crypto, {
    getRandomValues: (array: Uint8Array) => (array.set(random.bytes(array.length)), array),
    randomUUID: () =>
      random
        .bytes(15)
        .toString("hex")
        .replace(/^(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-"),
  });
  // A real Response is read on workerd's own event loop, which the seed does not control.
  Object.assign(Response, {
    json: (value: unknown, { status = 200 } = {}) => ({ status, body: JSON.stringify(value) }),
  });
  for (const level of ["debug", "info", "log", "warn", "error"]) {
    Object.assign(console, { [level]: (...parts: unknown[]) => log(parts.join(" ")) });
  }
}
