import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { DAY_MS, HOUR_MS, MINUTE_MS, sastDay, SECOND_MS } from "../core/values/calendar.ts";
import type { Bundle } from "./bundles.ts";
import { Deployment, OWN_ACCOUNT, SUPPLIER, type Usage } from "./deployment.ts";
import { demand, newPayment, rounded } from "./measure.ts";
import { type Production, startProduction } from "./production.ts";
import { keyed, newInvoices, newMembers, newRun, newStatement } from "./stories.ts";
import type { WorkerdOptions } from "./workerd.ts";

// What one thing costs from its proposal until nothing more is done about it, and how many fit in a free day.

export const EACH_DAY = {
  rows_read: 5_000_000,
  rows_written: 100_000,
  worker_requests: 100_000,
  object_requests: 100_000,
  // 13,000 GB-s, with an object counted as 128 MB.
  object_active_ms: (13_000 / 0.128) * SECOND_MS,
};

/** Of each kind, counted together. */
const COUNT = 25;
const MINUTES_UNTIL_PAID = 60;
// Longer than anything is polled, and than the webhook's log is kept.
const REST_MS = 40 * DAY_MS;
const HOOK_URL = "https://shop.invalid/hook";
const CHAT_URL = "https://chat.invalid/hook";

const collectionReplies = z.object({ reply: z.string(), output: z.string() });
const owing = z.object({ totals: z.object({ balance_zar: z.string() }) });
const totals = z.object({ money_in_zar: z.string(), money_out_zar: z.string() });

/** Adds up what the meter reports, since each reading starts it afresh. */
class Bill {
  readonly #parts: Usage[] = [];

  constructor(private readonly deployment: Deployment) {}

  async meter(command = ""): Promise<Usage> {
    const usage = await this.deployment.meter(command);
    this.#parts.push(usage);
    return usage;
  }

  /** Answers the day that it then is. */
  async skip(durationMs: number): Promise<string> {
    return sastDay((await this.meter(`skip/${durationMs}`)).now_ms);
  }

  each(count: number): object {
    const used = Object.entries(EACH_DAY).map(([name, allowed]) => ({
      name,
      allowed,
      each: this.#parts.reduce((sum, part) => sum + part[name as keyof Usage], 0) / count,
    }));
    const each_day = Math.floor(Math.min(...used.map(({ allowed, each }) => allowed / each)));
    return { ...Object.fromEntries(used.map(({ name, each }) => [name, rounded(each, 1)])), each_day };
  }
}

/** The second time, because the first sets things up and leaves the second its old rows to clear away. */
async function costOf(deployment: Deployment, story: (bill: Bill) => Promise<void>, restMs = REST_MS): Promise<object> {
  await story(new Bill(deployment));
  await deployment.meter(`skip/${restMs}`);
  const bill = new Bill(deployment);
  await story(bill);
  await bill.skip(restMs);
  return bill.each(COUNT);
}

export async function measureRowsWritten(bundle: Bundle, scratch: string): Promise<object> {
  const options = (name: string): WorkerdOptions => ({ storage: path.join(scratch, name), wrapper: "meter.js" });
  return {
    ...(await measurePayments(bundle, options("payments"))),
    ...(await measureRuns(bundle, options("runs"))),
  };
}

async function measurePayments(bundle: Bundle, options: WorkerdOptions): Promise<object> {
  const heard: string[] = [];
  const outbound = ({ href }: URL): Response => (heard.push(href), new Response("ok"));
  const production = await startProduction(bundle, { ...options, outbound });
  const { deployment, owner, productionKey } = production;
  deployment.key = productionKey;
  const costWith = async (page: string, url: string): Promise<object> => {
    await owner.signIn();
    await owner.submit(`/production/${page}`, { url });
    const cost = await costOf(deployment, (bill) => takePayments(production, bill));
    demand(heard.filter((each) => each === url).length >= 2 * COUNT, `${url} heard of each payment`);
    return cost;
  };
  try {
    return {
      payment: await costOf(deployment, (bill) => takePayments(production, bill)),
      alarms_left_when_idle: (await deployment.meter()).alarms_set,
      payment_with_webhook: await costWith("webhook", HOOK_URL),
      payment_with_webhook_and_messages: await costWith("notifications", CHAT_URL),
    };
  } finally {
    await deployment.workerd.stop();
  }
}

/** One a minute, as on a full day. Each is approved by itself with a passkey, paid by a new payer, and checked. */
async function takePayments({ deployment, owner }: Production, bill: Bill): Promise<void> {
  await owner.signIn();
  const links: string[] = [];
  for (let minute = 0; minute < COUNT + MINUTES_UNTIL_PAID; minute++) {
    const intent_id = minute < COUNT && (await deployment.call("create_payment", newPayment())).intent_id;
    const payment_id = links[minute - MINUTES_UNTIL_PAID];
    if (payment_id) await bill.meter(`pay/${encodeURIComponent(payment_id)}`);
    // Long enough for a message about the proposal to go out.
    await bill.skip(45 * SECOND_MS);
    if (intent_id) {
      await owner.request(`/production/intents/${intent_id}`);
      await owner.request((await owner.submit(`/production/intents/${intent_id}/approve`)).location ?? "");
      await deployment.call("get_intent", { intent_id });
      links.push(z.string().parse((await deployment.call("execute_intent", { intent_id })).result.payment_id));
    }
    await bill.skip(15 * SECOND_MS);
    if (!payment_id) continue;
    const { money_received } = await deployment.call("check_payment_status", { payment_id });
    demand(money_received === "yes", "the payment arrived");
  }
}

/** In the sandbox, with a webhook set. Production adds the few rows of a passkey to a whole run. */
async function measureRuns(bundle: Bundle, options: WorkerdOptions): Promise<object> {
  const deployment = await Deployment.start(bundle, options);
  const { operator } = deployment;
  try {
    await deployment.call("get_quote", { ticker: "NPN" });
    // The meter's first reading opens every object, and their rows reach the witness a moment later.
    await deployment.meter();
    await sleep(SECOND_MS);
    await deployment.meter();
    const quoting = new Bill(deployment);
    await deployment.call("get_quote", { ticker: "NPN" });
    await quoting.meter();

    await operator.send("PUT", "/webhook", { url: HOOK_URL });
    const { payee_id } = (await deployment.carryOut("add_payee", SUPPLIER)).result;
    await deployment.meter(`skip/${2 * DAY_MS}`);
    const payout = await costOf(deployment, (bill) => payOnRail(deployment, bill, payee_id));
    await operator.send("PUT", "/bank-account", OWN_ACCOUNT);
    const payout_by_file = await costOf(deployment, (bill) => payByFile(deployment, bill, payee_id));
    const invoice = await costOf(deployment, (bill) => billCustomers(deployment, bill));
    await signUpMembers(deployment);
    const collection = await costOf(deployment, (bill) => collect(deployment, bill), 0);
    return { payout, payout_by_file, invoice, collection, cached_quote: quoting.each(1) };
  } finally {
    await deployment.workerd.stop();
  }
}

async function payOnRail(deployment: Deployment, bill: Bill, payee_id: string | undefined): Promise<void> {
  const { intent_id } = await deployment.carryOut("create_payout_batch", newRun({ payee_id }, COUNT));
  await bill.skip(HOUR_MS);
  await demandPaid(deployment, intent_id);
}

async function payByFile(deployment: Deployment, bill: Bill, payee_id: string | undefined): Promise<void> {
  const intentId = await deployment.approved("create_payout_batch", { ...newRun({ payee_id }, COUNT), rail: "bank" });
  const file = await (await deployment.operator.open("POST", `/intents/${intentId}/file`)).text();
  const day = await bill.skip(DAY_MS);
  const debits = [...new Set(file.match(/RG[A-Z]{6}/g))].map((code, index) => [day, code, "", COUNT + index]);
  await deployment.importFile("statement", [newStatement(0, day), ...debits].join("\n"));
  await demandPaid(deployment, intentId);
}

async function demandPaid(deployment: Deployment, intent_id: string): Promise<void> {
  demand((await deployment.call("get_intent", { intent_id })).outcome === "paid", "the whole run was paid");
}

/** Each is paid by EFT, which a statement shows. */
async function billCustomers(deployment: Deployment, bill: Bill): Promise<void> {
  const invoices = newInvoices(COUNT, await bill.skip(0));
  await deployment.carryOut("create_invoices", keyed({ invoices }));
  await deployment.importFile("statement", newStatement(COUNT, await bill.skip(DAY_MS), invoices));
  demand(owing.parse(await deployment.call("list_invoices")).totals.balance_zar === "0.00", "each invoice was paid");
}

async function signUpMembers(deployment: Deployment): Promise<void> {
  const { intent_id } = await deployment.importFile("mandates", newMembers(COUNT));
  for (const step of ["approve", "execute"]) await deployment.operator.send("POST", `/intents/${intent_id}/${step}`);
  await deployment.meter(`skip/${10 * MINUTE_MS}`);
  await deployment.operator.send("POST", "/rail/mandates");
  await skipToThe15th(new Bill(deployment));
}

async function skipToThe15th(bill: Bill): Promise<void> {
  while (!(await bill.skip(DAY_MS)).endsWith("-15"));
}

/** A whole month, with its mandate's daily polls. The file goes out, and both of Stitch's answers come back. */
async function collect(deployment: Deployment, bill: Bill): Promise<void> {
  const { operator } = deployment;
  const today = await bill.skip(0);
  const collection_date = today.replace(/15$/, "25");
  const intentId = await deployment.approved("create_collection_run", keyed({ collection_date }));
  const file = await (await operator.open("POST", `/intents/${intentId}/file`)).text();
  const { reply, output } = collectionReplies.parse(
    await (await operator.upload("POST", "/rail/collections", file, {})).json(),
  );
  await deployment.importFile("collection_results", reply, { "choice.run": intentId });
  const to = await bill.skip(11 * DAY_MS);
  await deployment.importFile("collection_results", output);
  const { money_in_zar } = totals.parse(await deployment.call("summarise_money", { from: today, to }));
  demand(Number(money_in_zar) === 450 * COUNT, "each member paid");
  await skipToThe15th(bill);
}
