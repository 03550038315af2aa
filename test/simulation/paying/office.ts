import type { Agent } from "../cast.ts";
import { insist, type Json } from "../model/facts.ts";
import { dayOf, MINUTE } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { Bank } from "./bank.ts";
import type { PayingModel } from "./model.ts";

/** One owner and one agent, who each make a call again if an abort took its answer. */
export class Office {
  readonly world;
  readonly random;
  readonly model;
  readonly bank;

  constructor(readonly business: Business) {
    this.world = business.world;
    this.random = this.world.random;
    this.model = this.world.model as PayingModel;
    this.bank = new Bank(this.random, this.model.count);
  }

  get nowMs() {
    return this.world.timeline.nowMs;
  }

  get today() {
    return dayOf(this.nowMs);
  }

  operate(action: string, input: Json = {}) {
    return this.persist(`operator call: ${action}`, () => this.business.operate(this.business.owner, action, input));
  }

  call(tool: string, input: Json) {
    return this.persist(`agent call: ${tool}`, () => this.business.call(this.business.agents[0] as Agent, tool, input));
  }

  /** For a call that has no reason to be refused. */
  async must(action: string, input: Json = {}) {
    const answer = await this.operate(action, input);
    insist("sound", answer.status === "ok", `${action} was refused: ${answer.message}`);
    return answer;
  }

  async persist(label: string, work: () => Promise<Json>): Promise<Json> {
    const { world } = this;
    const abortsBefore = world.aborts;
    let answer: Json;
    world.timeline.after(0, label, async () => (answer = await work()));
    await world.runUntil(this.nowMs + 30 * MINUTE, () => answer !== undefined || world.aborts > abortsBefore);
    if (world.aborts === abortsBefore) {
      insist("settles", answer, `${label} got no answer`);
      return answer;
    }
    // A passkey may still be signing the first.
    await world.runUntil(this.nowMs + MINUTE / 10);
    return this.persist(label, work);
  }
}
