import { Ledger } from "../../durable-objects/ledger/ledger.ts";
import { sandboxAccount } from "../../durable-objects/sandbox-rail/account.ts";
import { SandboxRail } from "../../durable-objects/sandbox-rail/sandbox-rail.ts";
import { insist } from "./model/facts.ts";
import { Model } from "./model/model.ts";
import { Network } from "./network.ts";
import { Clocks } from "./platform/clocks.ts";
import { replaceGlobals } from "./platform/globals.ts";
import { Host, withPrefixedNames } from "./platform/host.ts";
import { type Occurrence, Timeline } from "./platform/timeline.ts";
import { WitnessHost } from "./platform/witness.ts";
import { Random } from "./random.ts";
import { Receiver, RECEIVER_URL } from "./receiver.ts";
import { DAY, HOUR, MINUTE, SECOND } from "./time.ts";

// The ends of a long month, a short one, a year and a leap February, in SAST.
const MONTH_ENDS = ["2031-03-31", "2031-06-30", "2031-12-31", "2032-02-29"].map((day) =>
  Date.parse(`${day}T22:00:00Z`),
);
// Far more promise continuations than the Ledger chains between two uses of its storage.
const QUIET_TICKS = 120;

export interface Setting {
  Model: typeof Model;
  /** It begins up to two days before one of these. */
  startsBy: number[];
}

/** One seed's Ledger, rail, network and clock, and the loop that takes them a step at a time. */
export class World {
  readonly random: Random;
  readonly timeline: Timeline;
  readonly clocks: Clocks;
  readonly model: Model;
  readonly network = new Network(this);
  readonly receiver = new Receiver(this);
  readonly witness = new WitnessHost(this);
  readonly ledger: Host<Ledger>;
  readonly rail: Host<SandboxRail>;
  readonly railSettings;
  /** Read whenever the Ledger opens. */
  readonly ledgerSettings: any;
  /** By origin: whoever else answers a `fetch`. */
  readonly hosts = new Map<string, (url: string, init: any) => Promise<unknown>>();
  readonly setupSecret: string;
  /** How rough this seed is. */
  readonly weather;
  readonly counts: Record<string, number> = {};
  steps = 0;
  aborts = 0;
  isAborting = false;
  hasFaults = false;
  /** The Ledger is aborted once, at the first await after it has stored an entry with this text. */
  abortsAfter?: string;
  #outOfRowsUntilMs = 0;
  #checks: (() => void)[] = [];
  #failure?: Error;
  readonly fail = (error: Error) => void (this.#failure ??= error);

  constructor(
    readonly seed: number,
    readonly storage: DurableObjectStorage,
    readonly trace: (describe: () => string) => void,
    story: Setting = { Model, startsBy: MONTH_ENDS },
  ) {
    const random = (this.random = new Random(seed));
    const timeline = (this.timeline = new Timeline(random.pick(story.startsBy) - random.between(HOUR, 2 * DAY)));
    this.model = new story.Model(random.chance(0.5), (name) => void (this.counts[name] = (this.counts[name] ?? 0) + 1));
    this.weather = {
      writeFaults: random.pick([0.1, 0.4, 0.8]),
      readFaults: random.pick([0.02, 0.1, 0.3]),
      slowness: random.pick([0.01, 0.05, 0.2]),
      aborts: random.pick([0.002, 0.01, 0.04]),
      webhookLoss: random.pick([0.1, 0.5, 1]),
      repeats: random.pick([0.05, 0.2, 0.5]),
      /** The rail refuses a repeated nonce in words that do not name it. */
      hidesRepeats: random.chance(0.5),
    };
    const clocks = (this.clocks = new Clocks(timeline));
    // Ten minutes is more than a webhook's signature allows.
    clocks.railAheadMs = random.pick([0, 0, 3 * SECOND, 90 * SECOND, 10 * MINUTE]) * random.pick([1, -1]);
    if (clocks.railAheadMs !== 0) this.model.count(`rail's clock ${clocks.railAheadMs > 0 ? "ahead" : "behind"}`);
    replaceGlobals({
      random,
      timeline,
      clocks,
      fetch: (url, init) => this.#fetch(url, init),
      log: (line) => this.#readLog(line),
    });

    const secret = () => random.bytes(32).toString("hex");
    const [RANDGATE_SECRET, clientSecret, webhookSecret] = [secret(), secret(), `whsec_${secret()}`];
    this.setupSecret = secret();
    this.model.keepSecret(RANDGATE_SECRET, clientSecret, webhookSecret, this.setupSecret);
    this.railSettings = { RANDGATE_SECRET, SANDBOX_STITCH_WEBHOOK_SECRET: webhookSecret };
    const environment = this.model.isProduction ? "production" : "sandbox";
    const stitch = `${environment.toUpperCase()}_STITCH`;
    const { apiUrl, tokenUrl } = sandboxAccount(this.railSettings);
    this.ledgerSettings = {
      RANDGATE_SECRET,
      // Running out is a fault here, and not something that the workload does.
      DAILY_ROW_WRITES: "1000000000",
      WITNESS: { getByName: () => this.witness.stub },
      RANDGATE_SETUP_SECRET: this.setupSecret,
      STITCH_API_URL: apiUrl,
      STITCH_TOKEN_URL: tokenUrl,
      [`${stitch}_CLIENT_ID`]: this.model.isProduction ? "simulated" : "test-simulated",
      [`${stitch}_CLIENT_SECRET`]: clientSecret,
      [`${stitch}_WEBHOOK_SECRET`]: webhookSecret,
    };
    const receiveWebhook = async (_: string, headers: any, body: Uint8Array) => (
      this.network.carryWebhook(headers, body),
      "accepted"
    );
    const railBindings: any = {
      ...this.railSettings,
      WITNESS: { getByName: () => ({ countRows: async () => 0 }) },
      LEDGER: { getByName: () => ({ receiveWebhook }) },
    };

    const shared = { storage, timeline, onThrow: this.fail };
    this.ledger = new Host({
      ...shared,
      label: "ledger",
      name: environment,
      construct: (state) => new Ledger(state, this.ledgerSettings),
      clockAheadMs: () => clocks.ledgerAheadMs,
      beforeWrite: () => this.refuseIfOutOfRows(),
      alarmLatenessMs: (dueAtMs) => this.#alarmLatenessMs(dueAtMs),
    });
    this.rail = new Host({
      ...shared,
      label: "rail",
      rename: withPrefixedNames,
      name: "sandbox",
      construct: (state) => new SandboxRail(state, railBindings),
      clockAheadMs: () => clocks.railAheadMs,
      alarmLatenessMs: () => 0,
    });
  }

  get isOutOfRows() {
    return this.timeline.nowMs < this.#outOfRowsUntilMs;
  }

  /** Until midnight UTC, as when something else in the account has used them. */
  spendAllRows() {
    this.#outOfRowsUntilMs = (Math.floor(this.timeline.nowMs / DAY) + 1) * DAY;
    this.model.count("rows ran out");
  }

  /** As when the object moves to another machine. It is never ahead of the true time. */
  stepClock() {
    const aheadMs = -this.random.between(0, this.random.pick([2 * SECOND, 5 * MINUTE]));
    if (aheadMs < this.clocks.ledgerAheadMs) this.model.count("clock stepped back");
    this.clocks.ledgerAheadMs = aheadMs;
    const { alarmAtMs } = this.ledger;
    this.ledger.alarmAtMs = alarmAtMs;
  }

  refuseIfOutOfRows() {
    if (this.isOutOfRows) throw new Error("Exceeded allowed rows written in Durable Objects free tier.");
  }

  suffers(probability: number) {
    return this.hasFaults && this.random.chance(probability);
  }

  #fetch(url: string, init: any) {
    // An aborted object sends nothing.
    if (this.isAborting) return new Promise(() => {});
    if (url === RECEIVER_URL) return this.receiver.fetch(init);
    return this.hosts.get(url.split("/", 3).join("/"))?.(url, init) ?? this.network.fetch(url, init);
  }

  #alarmLatenessMs(dueAtMs: number) {
    if (!this.suffers(0.05)) return this.random.between(1, 50);
    const lateMs = this.random.between(1, 2 * MINUTE);
    this.model.stalls.push({ fromMs: dueAtMs, untilMs: dueAtMs + lateMs });
    return lateMs;
  }

  /** For a check that needs the model to have read what this step added to the chain. */
  afterStep(check: () => void) {
    this.#checks.push(check);
  }

  /** Only a label, to tell whose a request is. What the request may hold is the model's to say. */
  intentWithNonce(nonce: string) {
    const [row] = this.storage.sql.exec<{ id: string }>("select id from intents where nonce = ?", nonce);
    return row && this.model.intents.get(row.id);
  }

  async runUntil(untilMs: number, isDone = () => false) {
    while (!isDone()) {
      const occurrence = this.timeline.next(untilMs);
      if (!occurrence) return void (this.timeline.nowMs = untilMs);
      await this.#step(occurrence);
    }
  }

  /** Steps on until this work is done. */
  async finish<Value>(label: string, work: () => Promise<Value>) {
    let done: { value: Value } | undefined;
    this.timeline.after(0, label, async () => (done = { value: await work() }));
    await this.runUntil(this.timeline.nowMs + HOUR, () => done !== undefined);
    insist("settles", done, `${label} got no answer in an hour`);
    return done.value;
  }

  async #step({ label, happen, atMs }: Occurrence) {
    this.model.passTime(atMs);
    this.steps++;
    this.model.count(`step: ${label.split(":")[0]}`);
    if (this.hasFaults) this.model.count("steps with faults on");
    this.trace(() => `${this.steps} ${new Date(atMs).toISOString()} ${label}`);
    const statementsBefore = this.ledger.statements;
    (async () => happen())().catch(this.fail);

    if (!this.isAborting && this.suffers(this.weather.aborts)) {
      // Each tick lets every running call pass one more await.
      for (let ticks = this.random.between(0, 60); ticks > 0; ticks--) await Promise.resolve();
      this.abort();
    }
    await this.#quiet();
    const isAborted = this.isAborting;
    if (isAborted) {
      // A call that was made just after the abort has opened the Ledger again, and goes the same way.
      this.ledger.abort();
      this.timeline.dropWhatAnAbortLoses();
    }
    this.isAborting = false;

    if (this.#failure) throw this.#failure;
    if (this.ledger.statements > statementsBefore) this.#readChain();
    for (const check of this.#checks.splice(0)) check();
    if (isAborted) this.#countWhatWasCut();
  }

  abort() {
    this.trace(() => "  the Ledger is aborted");
    this.model.count("abort");
    if (this.ledger.isRinging) this.model.count("abort during the alarm");
    this.isAborting = true;
    this.aborts++;
    this.model.stalls.push({ fromMs: this.timeline.nowMs, untilMs: this.timeline.nowMs + 2 * SECOND });
    this.ledger.abort();
  }

  #countWhatWasCut() {
    const { model, network } = this;
    if (network.underWay > 0) model.count("abort during a rail call");
    for (const { kind } of model.where(({ state, lines }) => state === "executing" && lines.length === 0)) {
      model.count(`abort while sending ${kind}`);
    }
    network.underWay = 0;
    model.operatorCalls.clear();
    model.agentCalls.clear();
  }

  async #quiet() {
    const activity = () => this.ledger.statements + this.rail.statements;
    for (let [quietFor, seen] = [0, activity()]; quietFor < QUIET_TICKS; quietFor++) {
      await Promise.resolve();
      if (activity() === seen) continue;
      [quietFor, seen] = [0, activity()];
      if (this.abortsAfter) this.#abortIfStored(this.abortsAfter);
    }
  }

  #abortIfStored(text: string) {
    const query = "select 1 from audit_entries where seq > ? and instr(line, ?)";
    if (this.isAborting || this.storage.sql.exec(query, this.model.chain.length, text).toArray().length === 0) return;
    this.abortsAfter = undefined;
    this.model.count(`abort after ${text}`);
    this.abort();
  }

  #readChain() {
    const query = "select line from audit_entries where seq > ? order by seq";
    const rows = this.storage.sql.exec<{ line: string }>(query, this.model.chain.length).toArray();
    for (const { line } of rows) {
      this.trace(() => `  chain ${line.replace(/,"prev":.*/, "}")}`);
      this.model.readEntry(line);
    }
    if (rows.length > 0) this.model.checkAfterEntries();
  }

  #readLog(line: string) {
    if (this.isAborting) return;
    this.afterStep(() => {
      this.model.checkNoLeak(line, "the log");
      insist("sound", !line.startsWith("Internal error"), line);
    });
  }
}
