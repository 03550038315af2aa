import path from "node:path";
import { HOUR_MS, DAY_MS, MINUTE_MS, systemClock } from "../core/calendar.ts";
import { newSecret } from "../core/credentials.ts";
import { enrolLink, newSetupSecret } from "../core/deployment.ts";
import { sandboxAccount } from "../durable-objects/sandbox-rail/account.ts";
import { Visitor } from "../test/visitor.ts";
import type { Bundle } from "./bundles.ts";
import { type Call, Connection } from "./connection.ts";
import { Deployment, SECRETS, type Usage } from "./deployment.ts";
import { drive, mcpCall, median, newPayment, rounded } from "./measure.ts";
import { startWorkerd } from "./workerd.ts";

const EACH_DAY = { rows_read: 5_000_000, rows_written: 100_000, worker_requests: 100_000, object_requests: 100_000 };
const PAGES = [
  "",
  "activity",
  "runs",
  "payees",
  "spending",
  "month-end",
  "markets?ticker=NPN",
  "keys",
  "policy",
  "audit",
];

export async function measureFreePlan(bundle: Bundle, scratch: string): Promise<object> {
  return {
    bundle_gzip_kib: bundle.gzipKiB,
    start_up_ms: await measureStartUp(bundle, scratch),
    front_worker_ms: await measureFrontWorker(bundle, scratch),
    ...(await measureRows(bundle, scratch)),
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

/** As a client on loopback sees it, with the Ledger's answers coming from memory. */
async function measureFrontWorker(bundle: Bundle, scratch: string): Promise<object> {
  const deployment = await Deployment.start(bundle, { storage: path.join(scratch, "front"), wrapper: "meter.js" });
  const { key, origin, operator } = deployment;
  const supplier = { idempotency_key: "payee", name: "Karoo Packaging", bank: "FNB", account_number: "62001110001" };
  const { payee_id } = (await deployment.carryOut("add_payee", supplier)).result;
  for (let count = 0; count < 20; count++)
    await deployment.pay((await deployment.carryOut("create_payment", newPayment())).result.payment_id);
  for (let count = 0; count < 20; count++) await deployment.call("create_payment", newPayment());
  const runOf = async (count: number): Promise<string> => {
    const lines = Array.from({ length: count }, (_, index) => ({
      payee_id,
      amount_zar: count + index,
      reference: `${count}/${index}`,
    }));
    return (await deployment.call("create_payout_batch", { idempotency_key: `run ${count}`, lines })).intent_id;
  };
  const { intent_id } = await deployment.call("create_payment", newPayment());
  const session = await deployment.session();
  const page = (name: string): Call => ({ method: "GET", path: `/sandbox/${name}`, headers: session });

  const times: Record<string, number> = {};
  const time = async (name: string, call: Call, expected: string): Promise<void> => {
    const each = {
      origin,
      next: () => ({ ...call, headers: { ...call.headers, "x-from-memory": "yes" } }),
      expected: [expected],
    };
    await drive(each, { connections: 1, durationMs: 700 });
    times[name] = rounded((await drive(each, { connections: 1, durationMs: 700 })).medianMs);
    await deployment.meter();
  };
  await time("proposal", mcpCall(key, "create_payment", newPayment()), "pending_approval");
  await time("quote", mcpCall(key, "get_quote", { ticker: "NPN" }), "1234.56");
  await time("list_intents", mcpCall(key, "list_intents", {}), "next_cursor");
  await time("tools/list", mcpCall(key), "create_payment");
  await time(
    "operator API",
    { method: "GET", path: "/api/sandbox/policy", headers: { authorization: `Bearer ${operator.token}` } },
    "frozen",
  );
  await time("OAuth metadata", { method: "GET", path: "/.well-known/oauth-authorization-server" }, "issuer");
  for (const name of PAGES) await time(`page /${name}`, page(name), "</html>");
  await time("page of an intent", page(`intents/${intent_id}`), "Receipt");
  for (const count of [60, 500])
    await time(`page of a ${count}-line run`, page(`intents/${await runOf(count)}`), "Payouts");
  await deployment.workerd.stop();
  return times;
}

/** In production, with a passkey: proposed, approved, executed, paid an hour later, checked, and polled until it rests. */
async function measureRows(bundle: Bundle, scratch: string): Promise<object> {
  const [stitch, setupSecret] = [sandboxAccount(SECRETS), newSetupSecret(systemClock())];
  const webhookSecret = `whsec_${btoa(newSecret())}`;
  const variables = {
    RANDGATE_SETUP_SECRET: setupSecret,
    STITCH_API_URL: stitch.apiUrl,
    STITCH_TOKEN_URL: stitch.tokenUrl,
    PRODUCTION_STITCH_CLIENT_ID: "live",
    PRODUCTION_STITCH_CLIENT_SECRET: stitch.clientSecret,
    PRODUCTION_STITCH_WEBHOOK_SECRET: webhookSecret,
    SANDBOX_STITCH_WEBHOOK_SECRET: webhookSecret,
  };
  const deployment = await Deployment.start(bundle, {
    storage: path.join(scratch, "rows"),
    wrapper: "meter.js",
    variables,
  });
  const owner = new Visitor(deployment.origin);
  await owner.enrol(enrolLink(deployment.origin, setupSecret), "Owner");
  await owner.submit("/production/set-up", { agent_access: "execute" });
  const grant = { name: "Agent", access: "execute", toolsets: ["payments", "market"] };
  deployment.key = (await owner.submit("/production/keys", grant)).copyable;

  await deployment.call("get_quote", { ticker: "NPN" });
  await deployment.meter();
  await deployment.call("get_quote", { ticker: "NPN" });
  const quote = await deployment.meter();

  // The second, because the day's first also starts its counters, and clears up after the set-up.
  await deployment.meter(`skip/${HOUR_MS}`);
  await takePayment(deployment, owner);
  const payment = await takePayment(deployment, owner);
  const idle = await deployment.meter(`skip/${40 * DAY_MS}`);
  await deployment.workerd.stop();
  return { payment: perDay([...payment, idle]), cached_quote: perDay([quote]), alarms_left_when_idle: idle.alarms_set };
}

async function takePayment(deployment: Deployment, owner: Visitor): Promise<Usage[]> {
  const { intent_id } = await deployment.call("create_payment", newPayment());
  await owner.request(`/production/intents/${intent_id}`);
  await owner.request((await owner.submit(`/production/intents/${intent_id}/approve`)).location ?? "");
  await deployment.call("get_intent", { intent_id });
  const { payment_id = "" } = (await deployment.call("execute_intent", { intent_id })).result;
  const parts = [await deployment.meter(`skip/${HOUR_MS}`)];
  parts.push(
    await deployment.meter(`pay/${encodeURIComponent(payment_id)}`),
    await deployment.meter(`skip/${MINUTE_MS}`),
  );
  const { money_received } = await deployment.call("check_payment_status", { payment_id });
  if (money_received !== "yes") throw new Error("The payment did not arrive");
  return [...parts, await deployment.meter()];
}

function perDay(parts: Usage[]): object {
  const used = Object.entries(EACH_DAY).map(([name, allowed]) => ({
    name,
    allowed,
    count: parts.reduce((sum, part) => sum + part[name as keyof Usage], 0),
  }));
  const each_day = Math.floor(Math.min(...used.map(({ allowed, count }) => allowed / count)));
  return { ...Object.fromEntries(used.map(({ name, count }) => [name, count])), each_day };
}
