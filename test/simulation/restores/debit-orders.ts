import { CUSTOMER } from "../cast.ts";
import { insist, type Json } from "../model/facts.ts";
import { dateOf } from "../paying/calendar.ts";
import { dayOf, HOUR } from "../time.ts";
import type { Business } from "../workload/business.ts";

const MEMBERS = 2;
const FRIDAY = 5;
const NOTICE_DAYS = 3;

/** Members who pay each Friday, and an office that asks to collect from them again and again. */
export class DebitOrders {
  /** By mandate and date, the codes of its lines in files that were handed over. */
  readonly #filed = new Map<string, Set<string>>();
  #asks = 0;

  constructor(private readonly business: Business) {}

  #operate(action: string, input: Json) {
    return this.business.operate(this.business.owner, action, input);
  }

  #propose(tool: string, input: Json) {
    const idempotency_key = `debit order ${this.#asks++}`;
    return this.business.call(this.business.agents[0] as Json, tool, { ...input, idempotency_key });
  }

  async signUp() {
    const { world } = this.business;
    for (let index = 0; index < MEMBERS; index++) {
      const terms = { instalment_zar: `${400 + index}`, frequency: "weekly", collection_day: FRIDAY };
      await world.finish("setting up", async () => {
        const member = { ...CUSTOMER, bank: "Capitec", reference: `GYM-${index}`, ...terms };
        const { intent_id } = await this.#propose("create_debicheck_mandate", member);
        await this.#operate("approve_intents", { intent_ids: [intent_id], execute: true });
      });
    }
    await world.runUntil(world.timeline.nowMs + HOUR / 60);
    await world.finish("setting up", () => world.rail.call((object) => object.authoriseMandates()));
    await world.runUntil(world.timeline.nowMs + HOUR);
  }

  async collect() {
    const { timeline, random, model } = this.business.world;
    const earliest = dayOf(timeline.nowMs) + NOTICE_DAYS;
    // 2 January 1970 was a Friday.
    const friday = earliest + ((8 - (earliest % 7)) % 7) + random.pick([0, 0, 7]);
    const { status, intent_id } = await this.#propose("create_collection_run", { collection_date: dateOf(friday) });
    if (status !== "ok") return;
    await this.#operate("approve_intents", { intent_ids: [intent_id], execute: false });
    const { file = "" } = await this.#operate("download_file", { intent_id });
    for (const [, mandate, code, date] of file.matchAll(/^D,\w+,([^,]+),[^,]+,[\d.]+,(\w+),([\d-]+),/gm)) {
      const codes = this.#filed.get(`${mandate} ${date}`) ?? new Set();
      this.#filed.set(`${mandate} ${date}`, codes.add(code));
      insist("period", codes.size === 1, `a member is in two files for ${date}`);
      model.count("collection filed among rollbacks");
    }
  }
}
