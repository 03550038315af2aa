import type { SandboxRail } from "../../../durable-objects/sandbox-rail/sandbox-rail.ts";
import { insist, type Json } from "../model/facts.ts";
import { Office } from "../paying/office.ts";
import type { Business } from "../workload/business.ts";
import type { Posting } from "./files.ts";
import type { BillingModel } from "./model.ts";

/** An office that bills, with its bank account. Its owner answers truly, and checks only what they are warned of. */
export class Shop {
  readonly office;
  readonly model;
  readonly random;
  readonly postings: Posting[] = [];
  /** What the statements that were confirmed have held. */
  readonly seen = new Set<Posting>();
  /** Payments at the rail whose money it has handed to the bank. */
  readonly settledIds = new Set<string>();
  /** Otherwise the rail hands over each payment by itself, under its reference. */
  readonly settlesTogether;
  /** Requests that wait, each with what the owner would check before they approve it. */
  readonly waiting = new Map<string, () => boolean>();
  #keys = 0;

  constructor(business: Business) {
    this.office = new Office(business);
    this.model = business.world.model as BillingModel;
    this.random = business.world.random;
    this.settlesTogether = this.random.chance(0.5);
  }

  atRail<Value>(act: (rail: SandboxRail) => Promise<Value>): Promise<Json> {
    const { world } = this.office;
    return world.finish("outside event", () => world.rail.call(act));
  }

  propose(tool: string, input: Json) {
    return this.office.call(tool, { ...input, idempotency_key: `key-${this.#keys++}` });
  }

  async approve(intentId: string) {
    const isRight = this.waiting.get(intentId)?.() ?? true;
    this.waiting.delete(intentId);
    const reject = () => this.office.operate("reject_intent", { intent_id: intentId });
    if (!isRight) return reject();
    this.model.consented.add(intentId);
    const { status } = await this.office.operate("approve_intents", { intent_ids: [intentId], execute: false });
    const sent = status === "ok" && (await this.office.operate("execute_intent", { intent_id: intentId }));
    if (sent && sent.status === "ok") return sent;
    this.model.count("request was overtaken or held back");
    return reject();
  }

  /** Gives the draft once nothing is left that the owner can answer. */
  async review(kind: string, { content, order }: { content: string; order: string }) {
    let draft = await this.office.must("start_import", { kind, content });
    const truths: Json = {
      "choice.date_order": order,
      "choice.signs": "as_written",
      "choice.same_lines": "same",
      "field.outstanding_zar": "D",
    };
    for (let round = 0; !draft.ready && round < 3; round++) {
      const open = draft.questions.filter(({ answer }: Json) => answer === undefined);
      if (open.length === 0 || open.some(({ id }: Json) => id === "choice.rail_unread")) break;
      const answers = open.map(({ id, text, choices }: Json) => {
        const value = truths[id];
        insist("read", value, `the owner cannot answer ${id}: ${text} ${JSON.stringify(choices)}\n${content}`);
        this.model.count(`import asked ${id}`);
        return { id, value };
      });
      draft = await this.office.must("answer_import", { import_id: draft.import_id, answers });
    }
    insist("read", draft.problems.length === 0, `a sound file has ${JSON.stringify(draft.problems)}\n${content}`);
    return draft;
  }
}
