import { abortAllDurableObjects, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { afterEach, beforeEach, expect, vi } from "vitest";
import { RAIL_NAMES } from "../../../core/vocabulary/rails.ts";
import { fetchFrom } from "../../../durable-objects/ledger/kernel/connect-rails.ts";
import { sandboxAccount } from "../../../durable-objects/sandbox-rail/account.ts";
import { behindLimits } from "./platform.ts";

// Far in the future, so that no alarm rings by itself: `advance` rings them in order.
export const START = Date.parse("2080-03-12T08:00:00Z");
export const ORIGIN = "http://localhost";
export const settings: any = env;
export const operatorToken: string = settings.RANDGATE_OPERATOR_TOKEN;
/** The one that each test starts with. Between files, `settings` may hold another. */
export const RANDGATE_SECRET: string = settings.RANDGATE_SECRET;

const SETTING = new RegExp(`^RANDGATE_|^DAILY_|(?:${RAIL_NAMES.join("|")})_`, "i");

export const ledger = (environment = "sandbox") => settings.LEDGER.getByName(environment);
export const witness = () => settings.WITNESS.getByName("witness");
export const sandboxRail = () => settings.SANDBOX_RAIL.getByName("sandbox");

/** Gives each test of the file empty objects, a stopped clock and no network. A request past the platform's limits fails it. */
export function useFreshWorld() {
  const breaches: string[] = [];
  beforeEach(async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: START });
    vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("Tests have no network"));
    vi.stubGlobal("fetch", behindLimits(fetch, breaches));
    setVariables({});
    for (const stub of [ledger(), ledger("production"), sandboxRail(), witness()]) {
      await runInDurableObject(stub, (_, state) => state.storage.deleteAll());
    }
    await abortAllDurableObjects();
  });
  afterEach(() => {
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
    vi.useRealTimers();
    expect(breaches.splice(0)).toEqual([]);
  });
}

function setVariables(variables: Record<string, string | undefined>) {
  // This also drops whatever a developer's own .dev.vars has set.
  for (const name of Object.keys(settings)) if (SETTING.test(name)) delete settings[name];
  Object.assign(settings, { RANDGATE_SECRET, RANDGATE_OPERATOR_TOKEN: operatorToken }, variables);
}

/** As a deploy does: the usual variables and these, and objects that start again from their storage. */
export async function restart(variables: Record<string, string | undefined> = {}) {
  setVariables(variables);
  await abortAllDurableObjects();
}

/** Serves Stitch's addresses from the sandbox rail, and gives the variables of a client that uses them. */
export function standInForStitch(environment: "SANDBOX" | "PRODUCTION") {
  vi.mocked(fetch).mockImplementation(async (url: any, { headers, body }: any) => {
    const account = sandboxAccount(settings);
    const credentials = { client_id: account.clientId, client_secret: account.clientSecret };
    const form = () => new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(body)), ...credentials });
    return fetchFrom(sandboxRail)(url, { headers, body: url === account.tokenUrl ? form().toString() : body });
  });
  return {
    STITCH_API_URL: sandboxAccount(settings).apiUrl,
    STITCH_TOKEN_URL: sandboxAccount(settings).tokenUrl,
    [`${environment}_STITCH_CLIENT_ID`]: environment === "SANDBOX" ? "test-stand-in" : "stand-in",
    [`${environment}_STITCH_CLIENT_SECRET`]: "a synthetic client secret",
  };
}

export function alarmOf(stub: any): Promise<number | null> {
  return runInDurableObject(stub, (_, state) => state.storage.getAlarm());
}

/** Lets time pass, ringing every alarm on the way. */
export async function advance(durationMs: number) {
  const untilMs = Date.now() + durationMs;
  for (let rings = 0; rings < 2000; rings++) {
    const stubs = [sandboxRail(), ledger(), ledger("production")];
    const alarmsAtMs = await Promise.all(stubs.map(async (stub) => (await alarmOf(stub)) ?? Infinity));
    const atMs = Math.min(...alarmsAtMs);
    if (atMs > untilMs) return void vi.setSystemTime(untilMs);
    vi.setSystemTime(Math.max(atMs, Date.now()));
    await runDurableObjectAlarm(stubs[alarmsAtMs.indexOf(atMs)]);
  }
  throw new Error("The alarms never came to rest");
}

export function http(path: string, init: RequestInit = {}): Promise<Response> {
  const request = new Request(new URL(path, ORIGIN), { redirect: "manual", ...init });
  request.headers.set("host", "localhost");
  return (exports as any).default.fetch(request);
}

export function sql(query: string, stub = ledger()): Promise<any[]> {
  return runInDurableObject(stub, (_, state) => state.storage.sql.exec(query).toArray());
}
