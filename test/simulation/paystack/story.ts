import { ACCOUNTS, SUPPLIERS } from "../cast.ts";
import { insist, type Intent, type Json, toCents, toRands, total } from "../model/facts.ts";
import { dateOf, dayFrom, timeOn } from "../paying/calendar.ts";
import { Office } from "../paying/office.ts";
import { DAY, HOUR, MINUTE, nextMidnightMs, SECOND } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { someOutage } from "../workload/choices.ts";
import { PaystackModel } from "./model.ts";
import { Paystack } from "./rail.ts";

const MOVES_PER_RUN = 70;
const PAYEES = 4;
const DAYS_TO_SETTLE = 5;

export const PAYSTACK_STORY = { Model: PaystackModel, startsBy: [timeOn(dayFrom("2031-07-30"), 0)] };

/** An office that has moved to Paystack. */
class Trader {
  readonly office;
  readonly model;
  readonly random;
  readonly rail;
  /** By payee. */
  readonly accounts = new Map<string, string | undefined>();
  readonly bills: Json[] = [];
  #keys = 0;

  constructor(business: Business) {
    this.office = new Office(business);
    this.model = business.world.model as PaystackModel;
    this.random = business.world.random;
    this.rail = new Paystack(business.world);
  }

  /** The owner approves whatever comes with no warning that it may have been paid. */
  async carryOut(tool: string, input: Json) {
    const { office, model } = this;
    const { status, intent_id, preview } = await office.call(tool, {
      ...input,
      idempotency_key: `key-${this.#keys++}`,
    });
    if (status !== "ok") return undefined;
    if (preview.possible_duplicates?.length > 0 || preview.batch?.lines_with_warnings > 0)
      return office.operate("reject_intent", { intent_id });
    model.consented.add(intent_id);
    const execute = tool !== "add_payee" && this.random.chance(0.5);
    await office.operate("approve_intents", { intent_ids: [intent_id], execute });
    return execute ? undefined : office.call("execute_intent", { intent_id });
  }

  /** Often one that has been asked for before. */
  someBill() {
    const { random, bills } = this;
    if (bills.length > 0 && random.chance(0.3)) return random.recent(bills);
    const [payee_id, cents] = [random.pick([...this.accounts.keys()]), random.between(5000, 90_000)];
    bills.push({ payee_id, amount_zar: toRands(cents), reference: `BILL${bills.length + 100}` });
    return bills.at(-1);
  }

  someLink() {
    return this.random.recent(this.model.where(({ kind, resultId }) => kind === "create_payment" && resultId))
      ?.resultId;
  }
}

function refund(trader: Trader) {
  const { random, rail } = trader;
  const link = random.recent(rail.requests.filter(({ paid }) => paid));
  const amount_zar = toRands(random.pick([link?.amount, random.between(500, 4000)]));
  return link && trader.carryOut("initiate_refund", { payment_id: link.request_code, amount_zar, reason: "duplicate" });
}

const atRail = (act: (rail: Paystack, trader: Trader) => unknown) => (trader: Trader) =>
  trader.rail.act(() => act(trader.rail, trader));

const MOVES: [weight: number, move: (trader: Trader) => unknown][] = [
  [8, (trader) => trader.carryOut("create_payout", trader.someBill())],
  [
    3,
    (trader) => trader.carryOut("create_payout_batch", { lines: [...new Set([1, 2, 3].map(() => trader.someBill()))] }),
  ],
  [
    5,
    (trader) => {
      const amount_zar = toRands(trader.random.between(5000, 90_000));
      return trader.carryOut("create_payment", { amount_zar, reference: `INV-${trader.model.chain.length}` });
    },
  ],
  [1, (trader) => trader.someLink() && trader.carryOut("cancel_payment", { payment_id: trader.someLink() })],
  [5, refund],
  // Even one that is paid or archived.
  [5, atRail((rail, trader) => trader.someLink() && rail.pay(trader.someLink() ?? ""))],
  [1, atRail((rail, { random }) => rail.addTransaction(random.between(1000, 90_000)))],
  [3, atRail((rail, { random }) => rail.finishRefunds(random.pick(["succeeded", "succeeded", "failed"])))],
  [5, atRail((rail, { random }) => rail.moveTransfers("pending", random.pick(["success", "success", "failed"])))],
  [0.4, atRail((rail) => rail.moveTransfers("success", "reversed"))],
  [1, atRail((rail, { random }) => rail.moveTransfers("otp", random.pick(["success", "abandoned"])))],
  [1, atRail((rail, { random }) => (rail.asksForOtp = random.chance(0.4)))],
  [1, atRail((rail, { random }) => (rail.balanceCents = random.pick([30_000, 1e9, 1e9])))],
  [1, ({ office }) => office.world.network.goDown(someOutage(office.business, [2, 20]))],
  [3, ({ office }) => office.world.stepClock()],
];

/** Some days of links, refunds and payouts through Paystack. */
export async function tradeOnPaystack(business: Business) {
  const trader = new Trader(business);
  const { office, random } = trader;
  const { world, today: firstDay } = office;
  await open(trader);
  const pauses: [number, () => number][] = [
    [8, () => random.between(0, 10 * SECOND)],
    [8, () => random.between(0, 20 * MINUTE)],
    [2, () => random.between(0, 8 * HOUR)],
    [0.5, () => nextMidnightMs(office.nowMs) - office.nowMs + random.between(-SECOND, MINUTE)],
  ];
  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    await world.runUntil(office.nowMs + Math.max(0, random.weighted(pauses)()));
    await random.weighted(MOVES)(trader);
  }
  world.hasFaults = false;
  await close(trader, firstDay);
}

async function open(trader: Trader) {
  const { office, rail, random, model } = trader;
  const { world, business } = office;
  const payouts = { [`${rail.environment}_PAYSTACK_PAYOUTS`]: "on" };
  Object.assign(world.ledgerSettings, rail.variables, payouts);
  world.network.otherRail = rail;
  model.keepSecret(rail.secretKey, "payer@home.invalid");
  Object.assign(rail, { lookupLagMs: random.pick([0, 20 * SECOND, HOUR]), mostPerPage: random.pick([20, 100]) });

  await world.finish("setting up", () => business.hire());
  const money_out = { per_payment_zar: "1000", daily_zar: random.pick(["2500", "9000"]), monthly_zar: "900000" };
  const policy = { agent_access: "execute", cooling_off_hours: 0, default_rail: "paystack", money_out };
  await office.must("patch_policy", policy);
  await world.finish("setting up", () => business.mintKey(business.owner, "execute"));
  for (const [index, name] of SUPPLIERS.slice(0, PAYEES).entries()) {
    const { result } = await trader.carryOut("add_payee", { name, bank: "FNB", account_number: ACCOUNTS[index] });
    trader.accounts.set(result.payee_id, ACCOUNTS[index]);
  }
}

async function close(trader: Trader, firstDay: number) {
  const { office, rail, model } = trader;
  for (let day = 0; day < DAYS_TO_SETTLE; day++) {
    rail.act(() => {
      rail.moveTransfers("pending", "success");
      rail.moveTransfers("otp", "abandoned");
      rail.finishRefunds();
    });
    await office.world.runUntil(office.nowMs + DAY);
  }
  const paid = rail.transfers.filter(({ status }) => status === "success");
  const twice = paid.find(({ reason }, index) => paid.findIndex((each) => each.reason === reason) < index);
  insist("once", !twice, `${twice?.reason} was paid twice`);
  for (const { reason, amount, recipient } of rail.transfers) {
    const { payee_id, amount_zar } = trader.bills.find(({ reference }) => reference === reason);
    const isAsAsked =
      amount === toCents(amount_zar) && recipient.details.account_number === trader.accounts.get(payee_id);
    insist("approved", isAsAsked, `${reason} was not paid as it was asked for`);
  }

  const sum = (records: Json[], field: string) => total(records.map((each) => ({ cents: each[field] })));
  const charged = rail.transfers.filter(({ status }) => status !== "abandoned");
  const expected =
    sum(rail.transactions, "amount") -
    sum(rail.transactions, "fees") -
    total(rail.refunds.filter(({ status }) => status === "processed")) -
    sum(paid, "amount") -
    sum(charged, "fee_charged");
  const books = await office.call("summarise_money", { from: dateOf(firstDay - 1), to: dateOf(office.today) });
  insist("shown", books.money_in_zar, `there are no books: ${JSON.stringify(books)}`);
  const netCents = toCents(books.money_in_zar) - toCents(books.money_out_zar);
  insist("shown", netCents === expected, `the books net to ${netCents} cents, and Paystack to ${expected}`);
  model.count("books agreed with Paystack");
  for (const intent of model.where(({ sentAtMs }) => sentAtMs)) await checkOutcome(trader, intent);
}

async function checkOutcome({ office, rail, model }: Trader, intent: Intent) {
  const { outcome, needs_operator } = await office.must("get_intent", { intent_id: intent.id });
  const records = [...rail.transfers, ...rail.refunds].filter(
    ({ reference, merchant_note }) => intent.nonce && (reference ?? merchant_note).endsWith(intent.nonce),
  );
  const paid = records.filter(({ status }) => status === "success" || status === "processed");
  insist(
    "shown",
    (outcome === "paid") === paid.length > 0,
    `it is ${outcome}, and was paid ${paid.length} times`,
    intent,
  );
  insist("settles", outcome !== "unknown" || needs_operator, "it is unknown, and nobody is asked", intent);
  model.count(`${intent.kind} at Paystack ended ${outcome}`);
  // Paystack takes no key for a refund, so no sender can stop this.
  if (paid.length <= 1) return;
  model.count("Paystack paid a refund that the network repeated");
  const isTold = model.chain.some(({ type, intent_id }) => type === "refund_doubled" && intent_id === intent.id);
  insist("shown", isTold, "it was paid twice, and nobody is told", intent);
}
