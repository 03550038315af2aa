import path from "node:path";
import { buildBaseline, type Bundle } from "./bundles.ts";
import { Deployment } from "./deployment.ts";
import { type Case, drive, mcpCall, median, newPayment, rounded } from "./measure.ts";
import { startWorkerd } from "./workerd.ts";

const CONNECTIONS = 16;
const WARM_UP_MS = 3000;
const RUN_MS = 1500;
const ROUNDS = 7;

const RATIOS = {
  dry_run_vs_stock: ["dry_run", "stock_call", 3],
  replay_vs_stock: ["replay", "stock_call", 5.5],
  quote_vs_stock: ["quote", "stock_call", 6],
  list_vs_stock: ["list", "stock_list", 8],
  dry_run_vs_sharing_floor: ["dry_run", "sharing_floor", 0.4],
  large_vs_empty: ["dry_run_large", "dry_run", 0.85],
} as const;

export async function measureRatios(bundle: Bundle, scratch: string, largeStorage: string): Promise<object> {
  const storage = (name: string): string => path.join(scratch, `${name}-storage`);
  const stock = await startWorkerd(buildBaseline(scratch, "stock"), { storage: storage("stock") });
  const objects = { STORE: "Store" };
  const floor = await startWorkerd(buildBaseline(scratch, "floor"), { storage: storage("floor"), objects });
  const empty = await Deployment.start(bundle, { storage: storage("empty") });
  const large = await Deployment.start(bundle, { storage: largeStorage });
  const replayed = newPayment();
  await empty.call("create_payment", replayed);

  const { origin, key } = empty;
  const proposing = (at: string, asKey: string): Case => ({
    origin: at,
    next: () => mcpCall(asKey, "create_payment", newPayment()),
    expected: ['"state":"pending_approval"', '"replayed":false'],
  });
  const listing = (at: string): Case => ({
    origin: at,
    next: () => mcpCall(key),
    expected: ['"name":"create_payment"'],
  });
  const cases = {
    stock_call: proposing(stock.origin, key),
    stock_list: listing(stock.origin),
    sharing_floor: proposing(floor.origin, key),
    dry_run: proposing(origin, key),
    dry_run_large: proposing(large.origin, large.key),
    replay: { origin, next: () => mcpCall(key, "create_payment", replayed), expected: ['"replayed":true'] },
    quote: { origin, next: () => mcpCall(key, "get_quote", { ticker: "NPN" }), expected: ['"price_zar":"1234.56"'] },
    list: listing(origin),
  } satisfies Record<string, Case>;

  const rates: Record<string, number[]> = {};
  try {
    for (const each of Object.values(cases)) await drive(each, { connections: CONNECTIONS, durationMs: WARM_UP_MS });
    for (let round = 0; round < ROUNDS; round++) {
      // Backwards every other round, so that no case always follows the same one.
      for (const [name, each] of round % 2 ? Object.entries(cases).toReversed() : Object.entries(cases)) {
        (rates[name] ??= []).push((await drive(each, { connections: CONNECTIONS, durationMs: RUN_MS })).perSecond);
      }
    }
  } finally {
    await Promise.all([stock, floor, empty.workerd, large.workerd].map((workerd) => workerd.stop()));
  }

  const rateOf = (name: string): number => median(rates[name] ?? []);
  const ratios = Object.entries(RATIOS).map(([name, [ours, theirs, goal]]) => ({
    name,
    goal,
    ratio: rateOf(ours) / rateOf(theirs),
  }));
  const spread = (runs: number[]): string => `${Math.round(Math.min(...runs))} to ${Math.round(Math.max(...runs))}`;
  return {
    ...Object.fromEntries(ratios.map(({ name, ratio }) => [name, rounded(ratio)])),
    below_goal: ratios.filter(({ ratio, goal }) => ratio < goal).map(({ name }) => name),
    requests_per_second: Object.fromEntries(
      Object.entries(rates).map(([name, runs]) => [name, { median: Math.round(median(runs)), range: spread(runs) }]),
    ),
  };
}
