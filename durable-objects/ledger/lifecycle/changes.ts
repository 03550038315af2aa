import { and, eq, getTableColumns } from "drizzle-orm";
import type { AuditEvent } from "../../../core/audit/entry.ts";
import { maskErrorText } from "../../../core/privacy/masking.ts";
import { canonicalJson } from "../../../core/values/canonical-json.ts";
import { toRands } from "../../../core/values/money.ts";
import { CLOSED_STATES, type IntentState, isIn, OPEN_STATES, type Preview } from "../../../core/vocabulary/intent.ts";
import { appendEntry } from "../kernel/chain.ts";
import { placeholders, prepared } from "../kernel/prepared.ts";
import { type Caller, SYSTEM } from "../kernel/services.ts";
import { forgetFate } from "./fate.ts";
import { rebook } from "./holdings.ts";
import { actOf } from "./kind.ts";
import { lapseTimeMs, noteLapse } from "./lapses.ts";
import { withoutCutNumbers } from "./references.ts";
import { type Intent, intents } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

// The only file that writes intents. A row, its holdings and its audit entry change together.

/** For an intent that a duplicate check must always read. */
export const NOT_AT_REST = Number.MAX_SAFE_INTEGER;

const NEXT_STATES: Partial<Record<IntentState, IntentState[]>> = {
  pending_approval: ["pending_approval", "approved", "rejected", "cancelled", "expired"],
  // Back to pending only when its approval is no longer enough.
  approved: ["approved", "executing", "pending_approval", "rejected", "cancelled", "expired"],
  // To itself only when a group is resumed.
  executing: ["executing", "executed", "failed", "unknown"],
  unknown: ["executed", "failed", "unknown"],
  // Only when the rail's record turns up after an operator has settled it.
  executed: ["executed", "failed"],
  failed: ["executed", "failed"],
};

const PROPOSED_COLUMNS = [
  "id",
  "kind",
  "state",
  "nonce",
  "argumentsDigest",
  "duplicateDigest",
  "otherDuplicateDigest",
  "restedAtMs",
  "proposerKeyId",
  "proposerName",
  "rail",
  "railDigest",
  "destinationDigest",
  "amountCents",
  "referenceDigest",
  "maskedReferenceDigest",
  "subjectId",
  "batchId",
  "row",
  "needsAllowance",
  "sealed",
  "sealedReferences",
  "preview",
  "terms",
  "createdAtMs",
  "expiresAtMs",
  "proposalHash",
  "approvers",
  "entrySeqs",
  "receiptSeq",
  "receiptHash",
] as const;

const insert = prepared((db) =>
  db
    .insert(intents)
    .values(placeholders(...PROPOSED_COLUMNS))
    .returning({ seq: intents.seq }),
);

// To read the whole row back costs as much as to write it.
const COLUMN_DEFAULTS = Object.fromEntries(
  Object.entries(getTableColumns(intents)).map(([name, column]) => [name, column.default ?? null]),
) as Intent;

/** What the checks of a proposal yield. */
export type AssessedRow = Pick<
  Intent,
  | "kind"
  | "rail"
  | "amountCents"
  | "subjectId"
  | "row"
  | "needsAllowance"
  | "preview"
  | "terms"
  | "sealed"
  | "sealedReferences"
  | Exclude<Extract<keyof Intent, `${string}Digest`>, "argumentsDigest">
>;

/** Ties the chain's entry to one exact preview, which the chain holds only masked. */
export function previewDigest({ keyring }: Lifecycle, intent: Pick<Intent, "id" | "preview" | "terms">): string {
  return keyring.digest("preview", canonicalJson({ id: intent.id, preview: intent.preview, terms: intent.terms }));
}

/** A note about invoices is likely to name a customer, who must stay erasable. */
function forTheChain(preview: Preview): Preview {
  return (preview.invoice ?? preview.invoices) ? { ...preview, note: undefined } : preview;
}

export function insertIntent(
  context: Lifecycle,
  { actor, keyId, person, name }: Caller,
  row: AssessedRow & Pick<Intent, "id" | "batchId" | "nonce" | "argumentsDigest">,
  record: Pick<AuditEvent, "idempotency_key" | "rules"> = {},
): Intent {
  const state = "pending_approval";
  const receipt = appendEntry(
    context,
    {
      type: "intent_proposed",
      actor,
      intent_id: row.id,
      batch_id: row.batchId ?? undefined,
      operation: row.kind,
      state,
      amount_zar: row.preview.amount_zar,
      preview: withoutCutNumbers(forTheChain(row.preview), (text) => maskErrorText(text, context.known)),
      preview_digest: previewDigest(context, row),
      ...record,
    },
    { isListedByIntent: true },
  );
  const values: Pick<Intent, (typeof PROPOSED_COLUMNS)[number]> = {
    ...row,
    state,
    proposerKeyId: keyId ?? null,
    proposerName: keyId === undefined ? (person?.name ?? name ?? "An operator") : null,
    createdAtMs: context.clock(),
    restedAtMs: NOT_AT_REST,
    expiresAtMs: lapseTimeMs(context, row, state),
    proposalHash: receipt.hash,
    approvers: [],
    entrySeqs: [receipt.seq],
    receiptSeq: receipt.seq,
    receiptHash: receipt.hash,
  };
  const intent = { ...COLUMN_DEFAULTS, ...values, ...insert(context.db).get(values) };
  noteLapse(context, intent.expiresAtMs);
  rebook(context, undefined, intent);
  actOf(context, intent)?.onProposed?.(context, intent);
  return intent;
}

export type Move = Pick<Intent, "state"> & Partial<Omit<Intent, "detail">>;

/** One step of one intent. Use `moveIntent`, which takes its group or its lines along. */
export function recordMove(context: Lifecycle, intent: Intent, changes: Move, event: AuditEvent): Intent {
  if (!NEXT_STATES[intent.state]?.includes(changes.state)) {
    throw new Error(`An intent cannot go from ${intent.state} to ${changes.state}`);
  }
  const facts = { intent_id: intent.id, operation: intent.kind, amount_zar: toRands(intent.amountCents) };
  const receipt = appendEntry(
    context,
    {
      ...event,
      ...facts,
      batch_id: intent.batchId ?? undefined,
      state: changes.state,
    },
    { isListedByIntent: true },
  );
  const hasEnded = !isIn(OPEN_STATES, changes.state);
  const [moved] = context.db
    .update(intents)
    .set({
      ...changes,
      detail: event.detail === undefined ? null : maskErrorText(event.detail, context.known),
      expiresAtMs: changes.state === intent.state ? intent.expiresAtMs : lapseTimeMs(context, intent, changes.state),
      sealed: hasEnded ? null : undefined,
      // What was closed never counts as a duplicate again.
      restedAtMs: isIn(CLOSED_STATES, changes.state) ? 0 : changes.restedAtMs,
      entrySeqs: [...intent.entrySeqs, receipt.seq],
      receiptSeq: receipt.seq,
      receiptHash: receipt.hash,
    })
    .where(and(eq(intents.seq, intent.seq), eq(intents.receiptSeq, intent.receiptSeq)))
    .returning()
    .all();
  if (!moved) throw new Error("An intent was moved from a stale copy");
  noteLapse(context, moved.expiresAtMs);
  rebook(context, intent, moved);
  forgetFate(context, moved);
  return moved;
}

/** After a restore, puts an intent as it is known to have been, whatever the Ledger has of it. */
export function overwriteIntent(context: Lifecycle, known: Intent | undefined, row: Intent, detail: string): Intent {
  const receipt = appendEntry(context, {
    type: "intent_recalled",
    actor: SYSTEM,
    intent_id: row.id,
    batch_id: row.batchId ?? undefined,
    operation: row.kind,
    state: row.state,
    amount_zar: toRands(row.amountCents),
    preview: withoutCutNumbers(forTheChain(row.preview), (text) => maskErrorText(text, context.known)),
    detail,
  });
  const values = {
    ...row,
    seq: known?.seq,
    detail,
    sealed: known?.sealed ?? null,
    expiresAtMs: null,
    restedAtMs: isIn(CLOSED_STATES, row.state) ? 0 : NOT_AT_REST,
    proposalHash: known?.proposalHash ?? receipt.hash,
    entrySeqs: known?.entrySeqs ?? [],
    receiptSeq: receipt.seq,
    receiptHash: receipt.hash,
  };
  const intent = context.db
    .insert(intents)
    .values(values)
    .onConflictDoUpdate({ target: intents.seq, set: values })
    .returning()
    .get();
  rebook(context, known, intent);
  forgetFate(context, intent);
  return intent;
}

/** For what follows from a change elsewhere, which has its own entry in the chain. */
export function amendIntent(
  context: Lifecycle,
  intent: Intent,
  changes: Partial<Pick<Intent, "expiresAtMs" | "nonce" | "restedAtMs" | "sealedReferences">>,
): void {
  if (Object.entries(changes).every(([name, value]) => Reflect.get(intent, name) === value)) return;
  context.db.update(intents).set(changes).where(eq(intents.seq, intent.seq)).run();
  noteLapse(context, changes.expiresAtMs);
}
