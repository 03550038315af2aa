import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { DAY_MS, MINUTE_MS, sastDay, sastMonth, SECOND_MS, systemClock } from "../core/values/calendar.ts";
import type { Bundle } from "./bundles.ts";
import { type Answer, Deployment } from "./deployment.ts";
import { demand, newPayment } from "./measure.ts";
import {
  CLEANER,
  DAILY_WAGE,
  HISTORY_DAYS,
  keyed,
  newMandate,
  newPayee,
  newRun,
  RETRIED_LINK,
  UNLISTED_RAIL,
} from "./stories.ts";

// The most rows that a call may read. One that scanned would read a hundred thousand.
const MOST = {
  proposal: 300,
  list: 1500,
  /** One pass over the payees, the waiting intents or a search's share of the chain. */
  pass: 5500,
  /** Up to 1,000 matches, each with its record, for their totals; or 2,000 rows searched, each with one more. */
  totalled: 4500,
  /** All the intents of one reference, or 2,000 links of a rail that has no list. */
  search: 11_000,
  /** An outcome is derived: 2,000 intents for the page and again for the totals, with their records and the lines of their runs. */
  outcome: 32_000,
  /** The month has 14,000 movements, and each link of a rail with no list is read. */
  month: 60_000,
  /** Every link of a rail with no list, with its record. */
  sweep: 200_000,
};

// Enough to show a list that reads its earlier pages again.
const PAGES_FOLLOWED = 10;

const page = z.object({
  items: z.array(z.record(z.string(), z.unknown())),
  next_cursor: z.string().nullable(),
});

/** The most rows read under each name, and the calls that read too many or were not answered as expected. */
class Tally {
  readonly rows: Record<string, number> = {};
  readonly faults: string[] = [];

  constructor(readonly deployment: Deployment) {}

  async count<Value>(name: string, most: number, ask: () => Promise<Value>): Promise<Value> {
    await this.deployment.meter();
    const answer = await ask();
    const { rows_read } = await this.deployment.meter();
    this.rows[name] = Math.max(rows_read, this.rows[name] ?? 0);
    if (rows_read > most) this.faults.push(`${name} read ${rows_read} rows`);
    return answer;
  }

  async tool(name: string, most: number, tool: string, input: object, expected = "ok"): Promise<Answer> {
    const answer = await this.count(name, most, () => this.deployment.call(tool, input));
    const outcome = answer.code ?? answer.status;
    if (outcome !== expected) this.faults.push(`${name} answered ${outcome}: ${String(answer.message)}`);
    return answer;
  }
}

export async function countRowsRead(bundle: Bundle, storage: string): Promise<object> {
  // Listing this rail's links sends it nothing.
  const variables = { [`SANDBOX_${UNLISTED_RAIL.toUpperCase()}_SECRET_KEY`]: "sk_test_synthetic" };
  const deployment = await Deployment.start(bundle, { storage, variables, wrapper: "meter.js" });
  const tally = new Tally(deployment);
  try {
    await deployment.operator.send("PATCH", "/policy", { default_rail: "stitch" });
    const known = await findKnown(deployment);
    await countSweeps(tally, known);
    await countLists(tally, known);
    await countOperatorReads(tally, known);
    await countWrites(tally, known);
  } finally {
    await deployment.workerd.stop();
  }
  if (tally.faults.length > 0) throw new Error(tally.faults.join("\n"));
  return tally.rows;
}

type Known = Record<"payee_id" | "batch_id" | "intent_id" | "mandate_id" | "contract" | "day" | "month", string>;

async function findKnown(deployment: Deployment): Promise<Known> {
  const first = async (field: string, tool: string, input: object): Promise<string> =>
    z.string().parse(page.parse(await deployment.call(tool, input)).items.at(-1)?.[field]);
  const longAgoMs = systemClock() - 700 * DAY_MS;
  // Only the first mandate is also at the rail.
  const firstMandates = { status: "granted", to: sastDay(systemClock() - HISTORY_DAYS * DAY_MS) };
  return {
    payee_id: await first("payee_id", "list_payees", { name: CLEANER.name }),
    batch_id: await first("intent_id", "list_intents", { operation: "create_payout_batch", status: "executed" }),
    intent_id: await first("intent_id", "list_intents", { operation: "create_payment", status: "executed" }),
    mandate_id: await first("mandate_id", "list_mandates", firstMandates),
    contract: await first("reference", "list_mandates", firstMandates),
    day: sastDay(longAgoMs),
    month: sastMonth(longAgoMs),
  };
}

/** The first look at a year's books reads the rails' lists to their ends, and that then serves for hours. */
async function countSweeps(tally: Tally, { day }: Known): Promise<void> {
  for (const period of [{}, { from: day }, { to: day }]) {
    await tally.count("the first reading of the rails' lists", MOST.sweep, async () => {
      const giveUpAtMs = systemClock() + 2 * MINUTE_MS;
      for (let isRead = false; !isRead; await sleep(SECOND_MS)) {
        demand(systemClock() < giveUpAtMs, "the rails' lists are read within two minutes");
        const { status, is_checking } = await tally.deployment.call("list_movements", period);
        isRead = status === "ok" && !is_checking;
      }
    });
  }
}

async function countLists(tally: Tally, known: Known): Promise<void> {
  const { payee_id, batch_id, intent_id, mandate_id, contract, day } = known;
  const [{ reference }, rail] = [RETRIED_LINK, UNLISTED_RAIL];
  const statuses = (...names: string[]): object[] => names.map((status) => ({ status }));
  await tally.tool("list_events", MOST.pass, "list_events", {});

  const lists: [tool: string, most: number, filters: object[]][] = [
    [
      "list_intents",
      MOST.list,
      [{}, ...statuses("executed", "failed", "pending_approval"), { reference }, { batch_id }],
    ],
    [
      "list_intents",
      MOST.list,
      [
        { operation: "create_payment" },
        { operation: "cancel_mandate" },
        { operation: "create_payout", status: "executed" },
      ],
    ],
    [
      "list_intents",
      MOST.search,
      [
        { reference, status: "executed" },
        { payee_id, status: "failed" },
      ],
    ],
    [
      "list_mandates",
      MOST.totalled,
      [
        {},
        ...statuses("granted", "expired", "paused"),
        { reference: contract },
        { mandate_id },
        { mandate_id, status: "granted" },
      ],
    ],
    ["list_mandates", MOST.search, [{ search: "nobody" }]],
    ["list_collections", MOST.list, [{}, { mandate_id }]],
    ["list_intents", MOST.totalled, [{ payee_id }, { search: "nobody" }]],
    ["list_intents", MOST.outcome, [{ outcome: "paid" }, { outcome: "returned" }]],
    ["list_invoices", MOST.totalled, [{}, ...statuses("open", "overdue", "paid", "void"), { search: "nobody" }]],
    ["list_movements", MOST.list, [{}]],
    ["list_movements", MOST.totalled, [{ type: "refund" }, { type: "fee" }, { search: "nobody" }]],
    ["list_payees", MOST.list, [{}, ...statuses("active", "cooling_off", "disabled", "erased")]],
    ["list_payees", MOST.pass, [{ name: "nobody" }]],
    [
      "list_audit_events",
      MOST.list,
      [
        {},
        { type: "key_created" },
        { type: "intent_cancelled" },
        { intent_id },
        { intent_id, type: "intent_executed" },
      ],
    ],
    ["list_audit_events", MOST.pass, [{ type: "change_signed" }]],
    ["list_transactions", MOST.list, [{ rail: "stitch" }]],
    ["list_transactions", MOST.search, [{ rail }, { rail, status: "cancelled" }, { rail, reference }]],
  ];
  for (const [tool, most, filters] of lists) {
    const periods = ["list_payees", "list_invoices"].includes(tool)
      ? [{}]
      : [{}, { from: day }, { to: day }, { from: day, to: day }];
    for (const filter of filters) {
      const name = [
        tool,
        ...Object.entries(filter).map(([key, value]) => (key.endsWith("_id") ? key : `${key}=${value}`)),
      ];
      for (const period of periods) {
        let cursor: string | null | undefined;
        for (let pages = 0; pages < PAGES_FOLLOWED && cursor !== null; pages++) {
          const answer = await tally.tool(name.join(" "), most, tool, { ...filter, ...period, cursor });
          cursor = answer.status === "ok" ? page.parse(answer).next_cursor : null;
        }
      }
    }
  }
}

async function countOperatorReads(tally: Tally, { batch_id, month }: Known): Promise<void> {
  const { operator } = tally.deployment;
  const named = (path: string): string => path.replace(batch_id, "RUN");
  for (const path of [
    "intents",
    `intents/${batch_id}`,
    "payees",
    "keys",
    "audit/events",
    "audit/checkpoint",
    "spending",
    "policy",
    "notifications",
    "status",
    "rail",
  ]) {
    await tally.count(`GET /${named(path)}`, MOST.list, () => operator.send("GET", `/${path}`));
  }
  await tally.count("GET /balance", MOST.pass, () => operator.send("GET", "/balance"));
  await tally.count("GET /month", MOST.month, () => operator.send("GET", `/month?month=${month}`));
}

async function countWrites(tally: Tally, { payee_id, mandate_id }: Known): Promise<void> {
  const { deployment } = tally;
  const { operator } = deployment;
  const link = async (): Promise<string | undefined> =>
    (await deployment.carryOut("create_payment", newPayment())).result.payment_id;
  const [paid, unpaid] = [await link(), await link()];
  await deployment.pay(paid);
  // So that the work which follows a payment is not counted against the next call.
  await deployment.meter(`skip/${MINUTE_MS}`);
  const refund = { ...newPayment(), payment_id: paid, reason: "duplicate" };
  const wage = { ...DAILY_WAGE, payee_id };

  const { intent_id } = await tally.tool("create_payment", MOST.proposal, "create_payment", newPayment());
  const proposals: [name: string, most: number, tool: string, input: object, expected?: string][] = [
    ["whoami", MOST.proposal, "whoami", {}],
    ["cancel_intent", MOST.proposal, "cancel_intent", { intent_id }],
    ["a link cancelled 5,000 times", MOST.proposal, "create_payment", keyed(RETRIED_LINK)],
    ["cancel_payment", MOST.proposal, "cancel_payment", keyed({ payment_id: unpaid })],
    ["initiate_refund", MOST.proposal, "initiate_refund", refund],
    // With a second rail, what the float must cover is found from the open payouts.
    ["create_payout", MOST.list, "create_payout", { ...newPayment(), payee_id }],
    ["a payout made daily", MOST.list, "create_payout", keyed(wage)],
    ["its duplicate", MOST.list, "create_payout", keyed(wage), "DUPLICATE_SUSPECTED"],
    ["a run of 50 known payees", MOST.pass, "create_payout_batch", newRun({ name: CLEANER.name }, 50)],
    [
      "a run with a new payee",
      MOST.search,
      "create_payout_batch",
      newRun({ ...newPayee(), idempotency_key: undefined }, 50),
    ],
    ["add_payee", MOST.pass, "add_payee", newPayee()],
    ["create_debicheck_mandate", MOST.proposal, "create_debicheck_mandate", newMandate()],
    ["cancel_mandate", MOST.proposal, "cancel_mandate", keyed({ mandate_id })],
  ];
  for (const each of proposals) await tally.tool(...each);

  await operator.send("PATCH", "/policy", { money_out: { daily_zar: "1" } });
  await tally.tool(
    "a payout over the limit",
    MOST.pass,
    "create_payout",
    { ...newPayment(), amount_zar: "7", payee_id },
    "LIMIT_DAILY",
  );
  await tally.tool("disable_payee", MOST.proposal, "disable_payee", { payee_id });
  await tally.count("freeze", MOST.proposal, () => operator.send("PATCH", "/policy", { frozen: true }));
  const { key_id } = await deployment.call("whoami");
  await tally.count("revoke a key", MOST.pass, () => operator.send("DELETE", `/keys/${String(key_id)}`));
}
