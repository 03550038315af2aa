import { insist, type Json } from "../model/facts.ts";
import type { Business } from "../workload/business.ts";

/** Another program, which follows `list_events` as its description says and acts once for each id. */
export class Follower {
  readonly #heard = new Map<string, string>();
  #after?: string;

  constructor(private readonly business: Business) {}

  #list(after: string | undefined) {
    return this.business.call(this.business.agents[0] as Json, "list_events", { after });
  }

  async catchUp() {
    for (let hasMore = true; hasMore;) {
      const { code, items = [], next_after = this.#after, has_more } = await this.#list(this.#after);
      for (const { id, type, at, data } of items) {
        const told = JSON.stringify([type, at, data.intent_id]);
        insist("once", (this.#heard.get(id) ?? told) === told, `${id} names two events`);
        this.#heard.set(id, told);
      }
      if (code === "NOT_FOUND") this.business.world.model.count("follower of events started again");
      this.#after = (code !== "NOT_FOUND" && next_after) || undefined;
      hasMore = has_more || code === "NOT_FOUND";
    }
  }

  async checkNoneMissed() {
    await this.catchUp();
    for (let page: Json = { has_more: true }; page.has_more;) {
      page = await this.#list(page.next_after);
      for (const { id, type } of page.items) insist("shown", this.#heard.has(id), `the follower missed a ${type}`);
    }
  }
}
