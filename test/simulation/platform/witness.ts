import type { Note, WitnessRpc } from "../../../durable-objects/witness/rpc.ts";
import { Witness } from "../../../durable-objects/witness/witness.ts";
import type { Json } from "../model/facts.ts";
import { SECOND } from "../time.ts";
import type { World } from "../world.ts";
import { MemoryKv } from "./kv.ts";

/** The real witness, and the way to it. */
export class WitnessHost {
  /** Otherwise it answers within the step, and never fails. */
  isRemote = false;
  faults = 0;
  /** Of every send that it has kept. */
  readonly nonces = new Set<string>();
  readonly #witness: Witness;
  #head?: Note["head"];

  constructor(private readonly world: World) {
    const kv = new MemoryKv(() => world.refuseIfOutOfRows());
    this.#witness = new Witness({ storage: { kv, transactionSync: (work: () => void) => work() } } as any, {} as any);
  }

  isAheadOf(chain: Json[]) {
    return this.#head !== undefined && chain[this.#head.seq - 1]?.hash !== this.#head.hash;
  }

  readonly stub: WitnessRpc = {
    tell: (ledgerId, note) => this.#carry(() => this.#tell(ledgerId, note)),
    readPage: (ledgerId, number) => this.#carry(() => this.#witness.readPage(ledgerId, number)),
    countRows: (rows) => this.#witness.countRows(rows),
  };

  async #tell(ledgerId: string, note: Note | undefined) {
    const answer = await this.#witness.tell(ledgerId, note);
    this.#head = answer.head;
    for (const { name, json } of note && answer.head === note.head ? note.facts : []) {
      const { intent } = name === "sends" ? JSON.parse(json) : { intent: undefined };
      if (intent?.kind === "create_payout" && intent.firstSentAtMs !== null) this.nonces.add(intent.nonce);
    }
    return answer;
  }

  #carry<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    const { world } = this;
    // An aborted object sends nothing.
    if (world.isAborting) return new Promise(() => {});
    if (!this.isRemote) return ask();
    const fault = world.suffers(0.04) ? world.random.pick(["request", "reply", "time"]) : undefined;
    if (fault) world.model.count(`witness lost its ${fault}`);
    if (fault) this.faults++;
    const abortsBefore = world.aborts;
    return new Promise((resolve, reject) => {
      const delayMs = fault === "time" ? world.random.between(6 * SECOND, 20 * SECOND) : world.random.between(1, 30);
      world.timeline.after(delayMs, "witness is reached", async () => {
        const outcome = fault === "request" ? undefined : await Promise.allSettled([ask()]).then(([each]) => each);
        if (world.aborts > abortsBefore) return;
        if (outcome?.status === "fulfilled" && fault !== "reply") resolve(outcome.value);
        else reject(outcome?.status === "rejected" ? outcome.reason : new Error("The connection was lost"));
      });
    });
  }
}
