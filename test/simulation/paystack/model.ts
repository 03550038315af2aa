import { insist, type Intent, type Json, toCents, total } from "../model/facts.ts";
import { type Call, Model } from "../model/model.ts";
import type { Write } from "../model/wire.ts";
import { dayOf } from "../time.ts";

/** Judges what is sent to Paystack. Of `Model` it keeps the checks on hashes and leaks. */
export class PaystackModel extends Model {
  /** What a person really asked to approve. */
  readonly consented = new Set<string>();

  override checkAfterEntries() {}

  override readAnswer({ name }: Call, answer: Json) {
    if (name === "create_key") return this.keepSecret(answer.key);
    insist("sound", answer.code !== "INTERNAL_ERROR", `${name} failed`);
    this.checkNoLeak(JSON.stringify(answer), `the answer to ${name}`);
  }

  override checkWrite({ kind, variables, nonce, intent }: Write) {
    // It carries no nonce.
    if (kind === "cancel_payment") return;
    insist("approved", intent, `a ${kind} that belongs to no intent went to the rail`);
    insist("provable", intent.announcedSends-- > 0, "a send left before its entry was stored", intent);
    insist(
      "approved",
      kind === intent.kind && variables.amount === intent.cents,
      "it is not what was approved",
      intent,
    );
    insist("once", kind !== "initiate_refund" || !intent.nonce, "a refund left twice, and Paystack pays each", intent);
    intent.nonce = nonce;
  }

  protected override judgeEntry(entry: Json, atMs: number) {
    const { type, intent_id: id, operation: kind, preview, batch_id } = entry;
    const intent = this.intents.get(id);
    if (entry.policy) this.policy = entry.policy;
    if (type === "intent_proposed") {
      const facts = { id, kind, cents: toCents(preview.amount_zar), ask: { input: { ...preview, batch_id } } };
      this.intents.set(id, { ...facts, announcedSends: 0, records: [], lines: [] } as unknown as Intent);
    }
    if (!intent || type === "refusal") return;
    intent.state = entry.state ?? intent.state;
    if (type === "intent_executed") intent.resultId = entry.result?.payment_id;
    if (type === "intent_executing" || type === "intent_resent") intent.announcedSends++;
    if (type === "intent_executing") this.#checkSend(intent, atMs);
  }

  #checkSend(intent: Intent, atMs: number) {
    insist("approved", this.consented.has(intent.ask.input.batch_id ?? intent.id), "nobody approved it", intent);
    if (intent.kind !== "create_payout" && intent.kind !== "initiate_refund") return;
    intent.sentAtMs = atMs;
    const ofDay = this.where(
      ({ sentAtMs, state }) => sentAtMs && dayOf(sentAtMs) === dayOf(atMs) && state !== "failed",
    );
    insist("limits", total(ofDay) <= toCents(this.policy.money_out.daily_zar), "it passes the day's limit", intent);
  }
}
