import { ACCOUNTS, type Agent, SUPPLIERS } from "../cast.ts";
import { insist, type Json, toCents, toRands } from "../model/facts.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { bookmark } from "./bookmarks.ts";
import { DebitOrders } from "./debit-orders.ts";
import { Follower } from "./events.ts";
import { RestoreModel } from "./model.ts";

const MOVES_PER_RUN = 260;
const PAYEES = 4;
const PLENTY = "100000000";

export const RESTORE_STORY = { Model: RestoreModel, startsBy: [Date.parse("2031-05-06T08:00:00Z")] };

interface Bill {
  payee_id: string;
  amount_zar: string;
  reference: string;
}

/** A careless office, which asks for the same bills again and again and approves whatever waits. */
class Office {
  readonly payeeIds: string[] = [];
  readonly bills: Bill[] = [];
  /** The references of the lines in files that were handed over, by their codes. */
  readonly filed = new Map<string, string>();
  readonly revoked: Agent[] = [];
  readonly bookmarks: { putBack: () => void; sent: number }[] = [];
  readonly world;
  readonly model;
  readonly debitOrders;
  readonly follower;
  #asks = 0;

  constructor(readonly business: Business) {
    this.world = business.world;
    this.model = business.world.model as RestoreModel;
    this.debitOrders = new DebitOrders(business);
    this.follower = new Follower(business);
  }

  get agent() {
    return this.business.agents[0] as Agent;
  }

  get sentCount() {
    return this.world.witness.nonces.size;
  }

  operate(action: string, input: Json = {}) {
    return this.business.operate(this.business.owner, action, input);
  }

  step<Value>(work: () => Promise<Value>) {
    return this.world.finish("office", work);
  }

  someBill(): Bill {
    const { random } = this.world;
    if (this.bills.length > 0 && random.chance(0.5)) return random.pick(this.bills.slice(-12));
    const number = this.bills.length + 1;
    this.bills.push({
      payee_id: random.pick(this.payeeIds),
      amount_zar: toRands(10_000 + number),
      reference: `BILL${number}`,
    });
    return this.bills.at(-1) as Bill;
  }

  async ask(isRun: boolean) {
    const { random } = this.world;
    const lines = [...new Set(Array.from({ length: isRun ? random.between(2, 5) : 1 }, () => this.someBill()))];
    const rail = random.chance(0.25) ? "bank" : "stitch";
    const idempotency_key = random.chance(0.5)
      ? `${rail} ${lines.map(({ reference }) => reference).join()}`
      : `ask ${this.#asks++}`;
    const [name, fields] = isRun ? ["create_payout_batch", { lines }] : ["create_payout", lines[0]];
    const { intent_id, state } = await this.business.call(this.agent, name, { ...fields, rail, idempotency_key });
    if (state === "pending_approval" && random.chance(0.7)) await this.approve(intent_id, rail);
  }

  async approve(intent_id: string, rail: string) {
    const approval = await this.operate("approve_intents", {
      intent_ids: [intent_id],
      execute: this.world.random.chance(0.8),
    });
    if (approval.status === "ok" && rail === "bank") await this.download(intent_id);
  }

  async download(intent_id: string) {
    for (const { own_reference, reference } of (await this.operate("download_file", { intent_id })).lines ?? [])
      this.filed.set(own_reference.slice(0, 8), reference);
  }

  async clearInbox() {
    const { pending = [], unsent = [] } = await this.operate("get_inbox");
    for (const { intent_id, preview, operation } of pending) {
      if (operation === "create_collection_run" || this.world.random.chance(0.15))
        await this.operate("reject_intent", { intent_id });
      else await this.approve(intent_id, preview.rail);
    }
    for (const { intent_id, preview } of unsent)
      await (preview.rail === "bank" ? this.download(intent_id) : this.operate("execute_intent", { intent_id }));
  }

  async unfreeze() {
    if (!(await this.operate("get_policy")).frozen) return;
    const wasBarred = this.model.mustNotSend;
    this.model.mustNotSend = false;
    const answer = await this.operate("patch_policy", { frozen: false });
    if (answer.code === "WRONG_STATE") this.model.count("freeze kept until the rail had answered");
    if (answer.status !== "ok") this.model.mustNotSend ||= wasBarred;
  }

  mark() {
    this.bookmarks.push({ putBack: bookmark(this.world), sent: this.sentCount });
  }

  /** It can be undone, as at Cloudflare, by going to the bookmark that it leaves. */
  rollBack() {
    const mark = this.world.random.recent(this.bookmarks);
    if (!mark) return;
    this.mark();
    mark.putBack();
    this.model.mustNotSend = mark.sent < this.sentCount;
    this.model.count(this.model.mustNotSend ? "rollback past a send" : "rollback past no send");
  }

  async revoke() {
    const [, agent] = this.business.agents;
    if (!agent) return;
    const faults = this.world.witness.faults;
    const answer = await this.operate("revoke_key", { key_id: agent.actor.slice("agent:".length) });
    // Or else it is told within a minute, and a rollback could come first.
    if (answer.status === "ok" && this.world.witness.faults === faults && this.business.agents[1] === agent)
      this.revoked.push(...this.business.agents.splice(1, 1));
  }

  async tryRevokedKey() {
    const agent = this.world.random.pick(this.revoked);
    const answer = agent && (await this.business.call(agent, "whoami", {}));
    insist("approved", answer?.status !== "ok", "a revoked key was answered");
    if (agent && !answer) this.model.count("revoked key stayed revoked");
  }

  async read() {
    const [{ witness, ledger }, wasOut] = [this.world, this.world.isOutOfRows];
    const faults = witness.faults;
    const answer = await this.business.call(this.agent, "list_intents", {});
    // A Ledger that has been put back must write before it can be trusted.
    if (!wasOut || witness.faults > faults || witness.isAheadOf(this.model.chain)) return;
    insist("settles", answer.status === "ok", `a read got ${answer.code} when the rows had run out`);
    this.model.count(`read answered with no rows left${ledger.alarmAtMs === null ? ", and no alarm" : ""}`);
  }
}

const MOVES: [number, string, (office: Office) => unknown][] = [
  [10, "payout", (office) => office.ask(false)],
  [6, "run", (office) => office.ask(true)],
  [4, "inbox", (office) => office.clearInbox()],
  [7, "unfreeze", (office) => office.unfreeze()],
  [3, "bookmark", (office) => office.mark()],
  [1.2, "rollback", (office) => office.rollBack()],
  [0.5, "revocation", (office) => office.revoke()],
  [2, "revoked key", (office) => office.tryRevokedKey()],
  [3, "read", (office) => office.read()],
  [3, "collection", (office) => office.debitOrders.collect()],
  [2, "events", (office) => office.follower.catchUp()],
  [1, "clock", ({ world }) => world.stepClock()],
  [0.5, "rows run out", ({ world }) => world.spendAllRows()],
];

/** Some days in which the Ledger is put back, the witness fails and the day's rows run out. */
export async function payThroughRestores(business: Business) {
  const office = new Office(business);
  const { world } = office;
  const { random, timeline } = world;
  await open(office);
  const pauses: [number, () => number][] = [
    [10, () => random.between(0, 500)],
    [10, () => random.between(0, 20 * SECOND)],
    [5, () => random.between(0, 20 * MINUTE)],
    [1, () => random.between(0, 20 * HOUR)],
  ];
  world.hasFaults = true;
  world.witness.isRemote = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    const [, name, move] = random.weighted(MOVES.map((each) => [each[0], each] as const));
    const pauseMs = world.isOutOfRows && random.chance(0.3) ? 8 * HOUR : random.weighted(pauses)();
    await world.runUntil(timeline.after(pauseMs, `office: ${name}`, () => move(office)).atMs);
  }
  world.hasFaults = false;
  await close(office);
  world.witness.isRemote = false;
}

async function open(office: Office) {
  const { world, business, model } = office;
  model.isWitnessed = (nonce) => world.witness.nonces.has(nonce);
  await office.step(() => business.hire());
  const money_out = { per_payment_zar: PLENTY, daily_zar: PLENTY, monthly_zar: PLENTY };
  await office.step(() => office.operate("patch_policy", { agent_access: "execute", cooling_off_hours: 0, money_out }));
  for (let count = 0; count < 4; count++) await office.step(() => business.mintKey(business.owner, "execute"));
  await office.step(() => world.rail.call((object) => object.setFloat(1e9)));
  await office.step(() =>
    office.operate("set_bank_account", { bank: "FNB", account_number: "62009990009", name: "Kelp Works" }),
  );
  for (const [index, name] of SUPPLIERS.slice(0, PAYEES).entries()) {
    await office.step(async () => {
      const input = { idempotency_key: `payee-${index}`, name, bank: "FNB", account_number: ACCOUNTS[index] };
      const { intent_id } = await business.call(office.agent, "add_payee", input);
      await office.operate("approve_intents", { intent_ids: [intent_id], execute: false });
      office.payeeIds.push((await business.call(office.agent, "execute_intent", { intent_id })).result.payee_id);
    });
  }
  await office.debitOrders.signUp();
  const wakeHourly = () =>
    world.timeline.after(HOUR - ((world.timeline.nowMs - MINUTE) % HOUR), "cron", () => {
      wakeHourly();
      return world.ledger.call((object) => object.wake());
    });
  wakeHourly();
}

async function close(office: Office) {
  const { world, model } = office;
  // With no caller, so that only the cron can have started it again.
  await world.runUntil(world.timeline.nowMs + 2 * DAY);
  const [overdue] = world.storage.sql.exec(
    "select task from due_work where due_at_ms < ?",
    world.timeline.nowMs - HOUR,
  );
  insist("settles", !overdue, `${JSON.stringify(overdue)} was never run`);
  await office.step(() => office.unfreeze());
  insist("settles", !(await office.step(() => office.operate("get_policy"))).frozen, "the freeze could not be lifted");
  await office.step(() => office.clearInbox());
  await world.runUntil(world.timeline.nowMs + DAY + HOUR);
  await office.step(() => office.follower.checkNoneMissed());

  const atRail: Json[] = (await office.step(() => world.rail.call((object) => object.state()))).payouts;
  const byAmount = new Map(office.bills.map(({ amount_zar, reference }) => [toCents(amount_zar), reference]));
  const paid = [...atRail.map(({ amount_zar }) => byAmount.get(toCents(amount_zar))), ...office.filed.values()];
  const twice = paid.find((reference, index) => paid.indexOf(reference) !== index);
  insist("once", twice === undefined, `${twice} was paid twice`);
  for (const reference of paid) {
    const sent = world.storage.sql.exec(
      "select 1 from intents where state = 'executed' and kind = 'create_payout' and preview ->> 'reference' = ?",
      reference,
    );
    insist("shown", sent.toArray().length === 1, `${reference} was paid, and the Ledger does not have it once as sent`);
    model.count("bill paid once");
  }
}
