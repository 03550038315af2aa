import type { Caller } from "../kernel/services.ts";
import { recordOf } from "../records/store.ts";
import { noteOwnRecord } from "./own-records.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { loadIntent } from "./store.ts";
import { moveIntent } from "./transitions.ts";

/** Fails a line of a file, on a person's word that nothing came of it. */
export function withdrawFromFile(context: Lifecycle, { actor, signedSeq }: Caller, line: Intent, detail: string): void {
  const record = recordOf(context, line);
  if (record) noteOwnRecord(context, record, { status: "cancelled" });
  const event = { type: "intent_failed", actor, signed_seq: signedSeq, detail } as const;
  moveIntent(context, loadIntent(context, line.id), { state: "failed", executedAtMs: null, result: null }, event);
}
