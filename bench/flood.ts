import { setTimeout as sleep } from "node:timers/promises";
import { defaultPolicy } from "../core/policy/policy.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../core/values/calendar.ts";
import { type Answer, type Deployment, SUPPLIER } from "./deployment.ts";
import { EACH_DAY } from "./rows-written.ts";
import { demand, median, newPayment, QUICK_MS, rounded } from "./measure.ts";

const { per_key } = defaultPolicy("sandbox");
const FLOODED_DAYS = 2;
// Often enough to spend a day's writes within two hours. Once the day's caps are reached, more calls write no more.
const BURST_EVERY_MS = 12 * MINUTE_MS;
const MOST_ROWS_A_DAY = 0.6 * EACH_DAY.rows_written;
const MOST_MEGABYTES_A_DAY = 15;

/** One key proposes at ten times its limit for a minute, while another works at its own pace. */
export async function flood(deployment: Deployment): Promise<object> {
  await deployment.operator.send("PATCH", "/policy", { per_key });
  const [flooder, untilMs] = [await deployment.newKey(), performance.now() + MINUTE_MS];
  const sent: Promise<Answer>[] = [];
  const timer = setInterval(
    () => sent.push(deployment.call("create_payment", newPayment(), flooder)),
    MINUTE_MS / (10 * per_key.calls_per_minute),
  );
  const latenciesMs: number[] = [];
  try {
    while (performance.now() < untilMs) {
      const startMs = performance.now();
      demand((await deployment.call("create_payment", newPayment())).status === "ok", "the other key was served");
      latenciesMs.push(performance.now() - startMs);
      await sleep(SECOND_MS);
    }
  } finally {
    clearInterval(timer);
  }
  const limited = (await Promise.all(sent)).filter(({ code }) => code === "RATE_LIMITED");
  demand(limited.length > sent.length / 2, "most of the flood was turned away");
  demand(median(latenciesMs) < QUICK_MS, "the other key was served quickly");
  return {
    flood_calls: sent.length,
    other_key_calls: latenciesMs.length,
    other_key_median_ms: rounded(median(latenciesMs)),
  };
}

/** One key spends all that the default policy allows it in the dearest ways, for whole days as the plan counts them. */
export async function longFlood(deployment: Deployment): Promise<object> {
  const { payee_id } = (await deployment.carryOut("add_payee", SUPPLIER)).result;
  await deployment.operator.send("PATCH", "/policy", defaultPolicy("sandbox"));
  const flooder = await deployment.newKey();
  const skipToNext = async (periodMs: number): Promise<number> => {
    const before = await deployment.meter();
    const after = await deployment.meter(`skip/${periodMs - (before.now_ms % periodMs)}`);
    return before.rows_written + before.rows_written_elsewhere + after.rows_written + after.rows_written_elsewhere;
  };
  await skipToNext(DAY_MS);

  const days: object[] = [];
  while (days.length < FLOODED_DAYS) {
    const { database_bytes } = await deployment.meter();
    const day = { proposals: 0, rows_written: 0, megabytes: 0 };
    for (let atMs = 0; atMs < DAY_MS; atMs += BURST_EVERY_MS) {
      day.proposals += await burst(deployment, flooder, payee_id);
      demand((await deployment.call("whoami")).status === "ok", "the other key was served");
      day.rows_written += await skipToNext(BURST_EVERY_MS);
    }
    day.megabytes = rounded(((await deployment.meter()).database_bytes - database_bytes) / 1e6, 1);
    const figures = JSON.stringify(day);
    demand(day.proposals >= per_key.writes_per_day, `the flood reached its daily cap: ${figures}`);
    demand(day.rows_written <= MOST_ROWS_A_DAY, `the flood left room in the plan's rows: ${figures}`);
    demand(day.megabytes <= MOST_MEGABYTES_A_DAY, `storage grew within its bound: ${figures}`);
    days.push(day);
  }
  return days;
}

/** More calls than a minute allows. Answers how many proposals were stored. */
async function burst(deployment: Deployment, key: string, payee_id: string | undefined): Promise<number> {
  const calls = (length: number, tool: string, input: (index: number) => object): Promise<Answer[]> =>
    Promise.all(Array.from({ length }, (_, index) => deployment.call(tool, input(index), key)));
  // A run of one line writes the most rows for one counted write. Cancelling it makes room for the next.
  const runs = await calls(per_key.open_intents, "create_payout_batch", (index) => {
    const { idempotency_key, reference } = newPayment();
    const lines = [{ payee_id, amount_zar: (100 + index) / 100, reference }];
    return { idempotency_key, lines, note: "Long. ".repeat(33) };
  });
  await calls(runs.length, "cancel_intent", (index) => ({ intent_id: runs[index]?.intent_id }));
  await calls(50, "search_instruments", () => ({ query: `company ${newPayment().reference}` }));
  await calls(25, "get_intent", () => ({ intent_id: "none" }));
  await calls(50, "create_payment", () => ({ ...newPayment(), amount_zar: "1000000" }));
  return runs.filter(({ status }) => status === "ok").length;
}
