// Wraps the real bundle to count what it uses. It also serves production's Stitch from the sandbox rail,
// and lets time be skipped.
import { env } from "cloudflare:workers";
import * as randgate from "./index.js";

const RAIL_ORIGIN = "https://sandbox-rail.invalid";
// The first two hold SQL cursors, which count their own rows.
const nothingUsed = () => ({
  ledger: [],
  others: [],
  workerRequests: 0,
  objectRequests: 0,
  railRequests: 0,
  activeMs: 0,
});
let used = nothingUsed();
const rail = () => env.SANDBOX_RAIL.getByName("sandbox");
const objects = () => [rail(), env.LEDGER.getByName("production"), env.LEDGER.getByName("sandbox")];

let skippedMs = 0;
// oxlint-disable-next-line no-restricted-properties -- this is the clock that the bundle reads
const realNow = Date.now;
const now = () => realNow() + skippedMs;
Object.assign(Date, { now });

const realFetch = fetch;
globalThis.fetch = async (url, init) => {
  if (!url.startsWith(RAIL_ORIGIN)) return realFetch(url, init);
  used.railRequests += 1;
  const body = init.body.replace("client_id=live", "client_id=test-sandbox-rail");
  const answer = await rail().answer({ url, headers: init.headers, body });
  return new Response(answer.body, { status: answer.status });
};

const metered = (Base, account) =>
  class extends Base {
    constructor(state, bindings) {
      const { storage } = state;
      const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)];
      storage.sql.exec = (...query) => used[account][used[account].push(exec(...query)) - 1];
      storage.setAlarm = (atMs) => {
        used[account].push({ rowsRead: 0, rowsWritten: 1 });
        return setAlarm(atMs);
      };
      for (const name of ["put", "delete"]) {
        const write = storage.kv[name].bind(storage.kv);
        storage.kv[name] = (...given) => (used[account].push({ rowsRead: 0, rowsWritten: 1 }), write(...given));
      }
      super(state, bindings);
    }

    databaseBytes() {
      return this.ctx.storage.sql.databaseSize;
    }

    alarmAtMs() {
      return this.ctx.storage.getAlarm();
    }

    async ring() {
      await this.ctx.storage.deleteAlarm();
      await this.alarm();
    }
  };

export class Ledger extends metered(randgate.Ledger, "ledger") {
  /** Loses its memory, as it does when it is idle. */
  async sleep(isAfresh) {
    if (isAfresh) this.ctx.storage.sql.exec("delete from kept_figures");
    await this.ctx.storage.sync();
    this.ctx.abort();
  }
}

for (const name of Object.getOwnPropertyNames(randgate.Ledger.prototype).filter((each) => each !== "constructor")) {
  Ledger.prototype[name] = async function (...given) {
    used.objectRequests += 1;
    if (name === "receiveWebhook") used.workerRequests += 1;
    const startMs = realNow();
    const answer = await randgate.Ledger.prototype[name].apply(this, given);
    used.activeMs += realNow() - startMs;
    return answer;
  };
}

export class SandboxRail extends metered(randgate.SandboxRail, "others") {
  constructor(state, bindings) {
    const environment = bindings.PRODUCTION_STITCH_CLIENT_ID ? "production" : "sandbox";
    super(state, { ...bindings, LEDGER: { getByName: () => bindings.LEDGER.getByName(environment) } });
  }
}

// What the witness uses is part of what a payment costs.
export class Witness extends metered(randgate.Witness, "ledger") {}

for (const name of ["tell", "readPage", "countRows"]) {
  Witness.prototype[name] = function (...given) {
    used.objectRequests += 1;
    return randgate.Witness.prototype[name].apply(this, given);
  };
}

export class MarketFeed extends metered(randgate.MarketFeed, "others") {}

async function skip(durationMs) {
  const untilMs = now() + durationMs;
  for (;;) {
    const alarmsAtMs = await Promise.all(objects().map(async (stub) => (await stub.alarmAtMs()) ?? Infinity));
    const atMs = Math.min(...alarmsAtMs);
    skippedMs += Math.max(0, Math.min(atMs, untilMs) - now());
    if (atMs > untilMs) return;
    await objects()[alarmsAtMs.indexOf(atMs)].ring();
  }
}

async function readMeter([command, value]) {
  if (command === "skip") await skip(Number(value));
  if (command === "sleep")
    await env.LEDGER.getByName("sandbox")
      .sleep(value === "afresh")
      .catch(() => {});
  if (command === "pay")
    await rail().pay(decodeURIComponent(value), { name: "A Payer", account_number: String(now()) });
  const alarmsAtMs = await Promise.all(objects().map((stub) => stub.alarmAtMs()));
  const sizes = await Promise.all(
    [...objects(), env.MARKET_FEED.getByName("market")].map((stub) => stub.databaseBytes()),
  );
  const sum = (cursors, count) => cursors.reduce((rows, cursor) => rows + cursor[count], 0);
  const usage = {
    rows_read: sum(used.ledger, "rowsRead"),
    rows_written: sum(used.ledger, "rowsWritten"),
    rows_written_elsewhere: sum(used.others, "rowsWritten"),
    worker_requests: used.workerRequests,
    object_requests: used.objectRequests,
    object_active_ms: used.activeMs,
    rail_requests: used.railRequests,
    alarms_set: alarmsAtMs.filter((atMs) => atMs !== null).length,
    database_bytes: sizes.reduce((all, size) => all + size),
    now_ms: now(),
  };
  used = nothingUsed();
  return Response.json(usage);
}

export default {
  fetch(request, bindings, context) {
    const [, first, ...rest] = new URL(request.url).pathname.split("/");
    if (first === "meter") return readMeter(rest);
    used.workerRequests += 1;
    return randgate.default.fetch(request, bindings, context);
  },
};
