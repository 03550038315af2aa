import { isoTime } from "../../../core/calendar.ts";
import { type IntentKindName, preview as previewSchema } from "../../../core/intent.ts";
import { Refusal } from "../../../core/refusal.ts";
import { release } from "../../../core/release.ts";
import type { Context } from "../context.ts";
import { railDigest } from "../rail-choice.ts";
import type { RailConnection } from "../rail-connection.ts";
import { intents } from "../schema.ts";
import { findDuplicates, refuseIfDuplicate } from "./duplicates.ts";
import type { ProposalInput } from "./kinds/kind.ts";
import { KINDS } from "./kinds/table.ts";
import { referenceDigest } from "./store.ts";

type Row = Omit<
  typeof intents.$inferInsert,
  | "id"
  | "state"
  | "nonce"
  | "argumentsDigest"
  | "createdAtMs"
  | "restedAtMs"
  | "approvers"
  | "entrySeqs"
  | `proposal${string}`
  | `receipt${string}`
  | `propose${string}`
>;

/** A proposal that has passed its checks. */
export interface Assessed {
  row: Row;
  needsPerson: boolean;
  lines?: Assessed[];
}

/** Every check but the limits, which a payment run meets as a whole. */
export function assess<Input extends ProposalInput>(
  context: Context,
  connection: RailConnection,
  kind: IntentKindName,
  input: Input,
  facts: unknown,
): Assessed | Refusal {
  const draft = KINDS[kind].draft(context, connection.rail, input, facts);
  if (draft instanceof Refusal) return draft;
  const { amountCents, terms, preview, personal } = draft;
  const { digests, duplicates } = findDuplicates(context, kind, draft);
  const refusal = refuseIfDuplicate(duplicates, input.not_duplicate_of) ?? KINDS[kind].check(context, terms, facts);
  if (refusal) return refusal;

  preview.note = input.note;
  preview.rail = connection.rail.name;
  if (duplicates.length > 0) {
    preview.warnings.unshift("This matches an earlier request. Whoever asked says that it is not a duplicate.");
    preview.possible_duplicates = duplicates.map(({ id, state, createdAtMs }) => ({
      intent_id: id,
      state,
      created_at: isoTime(createdAtMs),
    }));
  }
  // Masked before it is stored. Only `sealed` holds personal data, and only while the intent is open.
  const masked = release(previewSchema, preview, context.known);
  return {
    row: {
      kind,
      rail: connection.rail.name,
      amountCents,
      subjectId: draft.subjectId ?? KINDS[kind].subjectId(input),
      preview: masked,
      terms,
      sealed: personal ? context.keyring.seal(JSON.stringify(personal)) : null,
      verification: draft.verification ?? null,
      ...digests,
      railDigest: railDigest(context, connection.account),
      destinationDigest: railDigest(context, connection.destination),
      maskedReferenceDigest: masked.reference === preview.reference ? null : referenceDigest(context, masked.reference),
      referenceDigest: referenceDigest(context, preview.reference),
    },
    needsPerson: draft.needsPerson === true || input.not_duplicate_of !== undefined,
  };
}
