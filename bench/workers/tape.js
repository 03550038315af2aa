// Wraps the real bundle to tape a request, with all that the objects and KV answered during it. Another isolate
// can then be given that tape in their place, so that a request takes only the front Worker's own time.
import randgate from "./index.js";

export * from "./index.js";

const OBJECTS = ["LEDGER", "SANDBOX_RAIL", "MARKET_FEED"];
const NAMESPACES = ["OAUTH_KV", "MARKET_CACHE"];

let tape;
let isPlaying = false;
let timesAsked = {};
let tapedBindings;

// A tape is played at the time of its making, since what the Worker asks can depend on the clock.
// oxlint-disable-next-line no-restricted-properties -- this is the clock that the bundle reads
const realNow = Date.now;
Object.assign(Date, { now: () => (isPlaying ? tape.atMs : realNow()) });

async function answer(target, name, method, given) {
  // What is put is random, and what is restored, or comes third, can be a whole file.
  const asked = JSON.stringify([name, method, method === "put" || method === "restore" || given.slice(0, 2)]);
  const key = `${asked} ${(timesAsked[asked] = (timesAsked[asked] ?? 0) + 1)}`;
  if (isPlaying) {
    // As a real call has to be packed, and its answer unpacked.
    structuredClone(given);
    const { value, entries } = JSON.parse(tape.answers[key]);
    return entries ? new Map(entries) : value;
  }
  const value = await target()[method](...given);
  tape.answers[key] = JSON.stringify(value instanceof Map ? { entries: [...value] } : { value });
  return value;
}

function withTape(bindings) {
  const standIn = (name, target) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...given) =>
            answer(target, name, method, given),
      },
    );
  const objects = OBJECTS.map((name) => [
    name,
    { getByName: (id) => standIn(name, () => bindings[name].getByName(id)) },
  ]);
  const namespaces = NAMESPACES.map((name) => [name, standIn(name, () => bindings[name])]);
  return { ...bindings, ...Object.fromEntries([...objects, ...namespaces]) };
}

async function startTape(request) {
  const { pathname, search } = new URL(request.url);
  const body = Buffer.from(await request.clone().arrayBuffer()).toString("base64");
  const headers = Object.fromEntries(request.headers);
  tape = { call: { method: request.method, path: pathname + search, headers, body }, answers: {}, atMs: realNow() };
}

export default {
  async fetch(request, bindings, context) {
    tapedBindings ??= withTape(bindings);
    if (request.url.endsWith("/tape")) {
      if (request.method === "GET") return Response.json(tape);
      [tape, isPlaying] = [await request.json(), true];
      return new Response("");
    }
    if (!isPlaying) await startTape(request);
    timesAsked = {};
    return randgate.fetch(request, tapedBindings, context);
  },
};
