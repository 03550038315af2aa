import path from "node:path";
import * as z from "zod";
import type { Bundle } from "./bundles.ts";
import { SECRETS, YAHOO_URL } from "./deployment.ts";
import { type Case, drive, median, rounded } from "./measure.ts";
import { PRODUCTION_VARIABLES, startProduction } from "./production.ts";
import { makeEachKind } from "./request-kinds.ts";
import { syntheticYahoo } from "./synthetic-yahoo.ts";
import { startWorkerd, type Workerd } from "./workerd.ts";

const FRESH_ISOLATES = 3;
const WARM = { connections: 1, durationMs: 150 };

const taped = z.object({
  call: z.object({
    method: z.enum(["GET", "POST", "PUT"]),
    path: z.string(),
    headers: z.record(z.string(), z.string()),
    body: z.base64().transform((body) => Buffer.from(body, "base64")),
  }),
});

interface Kind {
  name: string;
  expected: string | number;
  /** As `tape.js` gives and takes it. */
  tape: string;
}

/** As a client on loopback sees it, with the answers of the objects and of KV coming from a tape. */
export async function measureFrontWorker(bundle: Bundle, scratch: string): Promise<object> {
  const storage = path.join(scratch, "front");
  const kinds = await tapeEachKind(bundle, storage);
  const times: Record<string, { warm: number; first: number }> = {};
  const warm = await startPlayer(bundle, storage);
  try {
    for (const kind of kinds) {
      const each = await cue(warm.origin, kind);
      await drive(each, WARM);
      const { medianMs } = await drive(each, WARM);
      times[kind.name] = { warm: rounded(medianMs), first: rounded(await firstRequestMs(bundle, storage, kind), 1) };
    }
  } finally {
    await warm.stop();
  }
  const [slowest] = Object.entries(times).toSorted(([, a], [, b]) => b.first - a.first);
  return { slowest_first_request: { kind: slowest?.[0], ms: slowest?.[1].first }, front_worker_ms: times };
}

async function tapeEachKind(bundle: Bundle, storage: string): Promise<Kind[]> {
  const production = await startProduction(bundle, { storage, wrapper: "tape.js", outbound: syntheticYahoo });
  const { origin, workerd } = production.deployment;
  const kinds: Kind[] = [];
  await makeEachKind(production, async (name, expected, made) => {
    const reply = await made;
    kinds.push({ name, expected, tape: await (await fetch(`${origin}/tape`)).text() });
    return reply;
  }).finally(() => workerd.stop());
  return kinds;
}

/** With no objects: locally they share the Worker's isolate, and would warm its code. */
function startPlayer(bundle: Bundle, storage: string, isolates = 1): Promise<Workerd> {
  const variables = { ...SECRETS, YAHOO_URL, ...PRODUCTION_VARIABLES };
  return startWorkerd(bundle, { storage, wrapper: "tape.js", objects: {}, variables, isolates });
}

async function cue(origin: string, { tape, expected }: Kind): Promise<Case> {
  await fetch(`${origin}/tape`, { method: "POST", body: tape });
  const { call } = taped.parse(JSON.parse(tape));
  const reply = typeof expected === "number" ? { status: expected, expected: [] } : { expected: [expected] };
  return { origin, next: () => call, ...reply };
}

async function firstRequestMs(bundle: Bundle, storage: string, kind: Kind): Promise<number> {
  const fresh = await startPlayer(bundle, storage, FRESH_ISOLATES);
  const timesMs: number[] = [];
  try {
    for (const origin of fresh.origins)
      timesMs.push((await drive(await cue(origin, kind), { connections: 1, durationMs: 0 })).medianMs);
  } finally {
    await fresh.stop();
  }
  return median(timesMs);
}
