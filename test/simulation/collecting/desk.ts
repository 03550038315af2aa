import type { SandboxRail } from "../../../durable-objects/sandbox-rail/sandbox-rail.ts";
import { insist, type Json } from "../model/facts.ts";
import { Office } from "../paying/office.ts";
import type { Business } from "../workload/business.ts";
import type { CollectingModel } from "./model.ts";

export interface Answered {
  runId: string;
  text: string;
}

/** An office that carries files between the Ledger and Stitch. */
export class Desk {
  readonly office;
  readonly model;
  readonly random;
  readonly runIds: string[] = [];
  /** By run. */
  readonly files = new Map<string, string>();
  readonly answers: Answered[] = [];
  /** By mandate: each set of terms that its customer has agreed to. */
  readonly agreed = new Map<string, Set<string>>();

  constructor(readonly business: Business) {
    this.office = new Office(business);
    this.model = business.world.model as CollectingModel;
    this.random = business.world.random;
  }

  atRail<Value>(act: (rail: SandboxRail) => Promise<Value>): Promise<Json> {
    const { world } = this.business;
    return world.finish("outside event", () => world.rail.call(act));
  }

  withKey(input: Json) {
    const idempotency_key = `key-${this.model.asked.size}`;
    this.model.asked.set(idempotency_key, input);
    return { ...input, idempotency_key };
  }

  async carryOut(tool: string, input: Json) {
    const { intent_id, status } = await this.office.call(tool, this.withKey(input));
    if (status === "ok") await this.office.operate("approve_intents", { intent_ids: [intent_id], execute: true });
  }

  linesOf(runId: string) {
    return [...this.model.byCode.values()].filter((line) => line.runId === runId);
  }

  async download(runId: string) {
    const { file } = await this.office.operate("download_file", { intent_id: runId });
    if (!file) return;
    insist("period", file === (this.files.get(runId) ?? file), "a second download gave another file");
    if (this.files.has(runId)) this.model.count("collection file downloaded again");
    this.files.set(runId, file);
    const written = [...file.matchAll(/^D,\w+,([^,]+),[^,]+,(\d+)\.(\d\d),(\w+),([\d-]+),/gm)].map(
      ([, id, rands, cents, code, date]) => `${id} ${Number(rands + cents)} ${code} ${Date.parse(date) / 86_400_000}`,
    );
    const approved = this.linesOf(runId).map(({ member, cents, code, day }) => `${member.id} ${cents} ${code} ${day}`);
    insist("approved", written.join() === approved.join(), "a file is not the lines that were approved");
  }

  async send(runId: string) {
    // The sandbox rail knows only its own client.
    const file = this.files.get(runId)?.replace(/^P,[^,]+/m, "P,test-sandbox-rail") ?? "";
    const { value } = await this.atRail((rail) => rail.answerCollectionFile(file));
    if (this.answers.some((each) => each.runId === runId)) this.model.count("collection file sent again");
    this.answers.push({ runId, text: value.reply }, { runId, text: value.output });
  }

  async addResults({ runId, text }: Answered) {
    const { office, model } = this;
    const upload = { kind: "collection_results", content: text, idempotency_key: `upload-${model.chain.length}` };
    let draft = await office.operate("start_import", upload);
    const { import_id, questions } = draft;
    if (questions?.length) {
      model.count("reply fitted two runs");
      draft = await office.operate("answer_import", { import_id, answers: [{ id: questions[0].id, value: runId }] });
    }
    if (!draft.ready) await office.operate("discard_import", { import_id });
    else await office.must("confirm_import", { import_id });
  }

  /** The Ledger may lag behind what a customer has agreed to, but never lead. */
  async checkTerms() {
    const named = ({ instalment_zar, maximum_zar, collection_day }: Json) =>
      [instalment_zar, maximum_zar, collection_day].join();
    // Read first, since a mandate may reach the rail meanwhile.
    const { items } = await this.office.call("list_mandates", {});
    for (const { mandate_id, terms } of (await this.atRail((rail) => rail.state())).mandates)
      this.agreed.set(mandate_id, (this.agreed.get(mandate_id) ?? new Set<string>()).add(named(terms)));
    for (const { mandate_id: id, ...terms } of items)
      insist(
        "terms",
        this.agreed.get(id)?.has(named(terms)),
        `terms hold that the customer never agreed to: ${named(terms)}`,
      );
  }
}
