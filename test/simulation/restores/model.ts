import { insist, type Json } from "../model/facts.ts";
import { type Call, Model } from "../model/model.ts";
import type { Write } from "../model/wire.ts";

/** The chain can lose its tail here, so money is judged only by what reaches the rail and the bank. */
export class RestoreModel extends Model {
  /** Whether the witness has been told of a send with this nonce. */
  isWitnessed = (_nonce: string) => false;
  /** From a rollback past a send until an owner asks to lift the freeze. */
  mustNotSend = false;

  override checkAfterEntries() {}

  protected override judgeEntry(_: Json) {}

  override readAnswer({ name }: Call, answer: Json) {
    insist("sound", answer?.code !== "INTERNAL_ERROR", `${name} failed`);
    if (/WITNESS|QUOTA/.test(answer?.code)) this.count(`turned away with ${answer.code}`);
  }

  override checkWrite({ kind, nonce }: Write) {
    insist(
      "once",
      kind !== "create_payout" || this.isWitnessed(nonce),
      "a write left that the witness had not heard of",
    );
    insist("once", !this.mustNotSend, "a write left after a rollback, before the freeze was lifted");
  }
}
