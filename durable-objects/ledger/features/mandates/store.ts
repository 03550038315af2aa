import { and, eq } from "drizzle-orm";
import { amended, type MandateChanges, type MandateTerms, mandateTerms } from "../../../../core/vocabulary/mandate.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { isOfType, type RailRecord, records } from "../../records/schema.ts";
import { recordsUnder } from "../../records/store.ts";
import { partyName } from "../books/index.ts";

export interface AmendmentTerms {
  mandateId: string;
  changes: MandateChanges;
}

export interface Amendment {
  record: RailRecord;
  intent: Intent;
  changes: MandateChanges;
}

export interface Mandate {
  record: RailRecord;
  /** The one that asked for it. */
  intent: Intent;
  /** Those that hold: an amendment counts only once it has succeeded. */
  terms: MandateTerms;
  /** The oldest first. */
  amendments: Amendment[];
}

export function findMandate(context: Lifecycle, id: string): Mandate | undefined {
  const [record] = recordsUnder(context, { id });
  if (record?.type !== "mandate" || record.intentId === null) return undefined;
  return mandateOf(context, record, loadIntent(context, record.intentId));
}

export function mandateOf(context: Lifecycle, record: RailRecord, intent: Intent): Mandate {
  const amendments = recordsUnder(context, record)
    .filter(({ type }) => type === "amendment")
    .map((part) => ({ record: part, intent: loadIntent(context, part.intentId ?? "") }))
    .map((each) => ({ ...each, changes: (each.intent.terms as AmendmentTerms).changes }))
    .toSorted((a, b) => (a.intent.firstSentAtMs ?? 0) - (b.intent.firstSentAtMs ?? 0) || a.intent.seq - b.intent.seq);
  const terms = amendments
    .filter((each) => each.record.status === "granted")
    .reduce((held, { changes }) => amended(held, changes), mandateTerms.parse(intent.preview.mandate));
  return { record, intent, terms, amendments };
}

/** For an id that is known to exist. */
export function loadMandate(context: Lifecycle, id: string): Mandate {
  const mandate = findMandate(context, id);
  if (!mandate) throw new Error("A mandate has vanished");
  return mandate;
}

export function noSuchMandate(): Refusal {
  return new Refusal("NOT_FOUND", "There is no such mandate.", { field: "mandate_id" });
}

/** Those that a customer has authorised, whether or not they have stopped them since. The oldest first. */
export function authorisedMandates(context: Lifecycle): Mandate[] {
  return (["granted", "paused"] as const)
    .flatMap((status) =>
      context.db
        .select({ id: records.id })
        .from(records)
        .where(and(isOfType("mandate"), eq(records.status, status)))
        .all(),
    )
    .map(({ id }) => loadMandate(context, id))
    .toSorted((a, b) => a.intent.seq - b.intent.seq);
}

/** Every request for a mandate under this contract number. */
export function requestsUnder({ db }: Lifecycle, referenceDigest: string): Intent[] {
  return db
    .select()
    .from(intents)
    .where(eq(intents.referenceDigest, referenceDigest))
    .all()
    .filter(({ kind }) => kind === "create_debicheck_mandate");
}

/** For an intent that asks for a mandate, or is about one. */
export function labelOf(context: Lifecycle, { id, preview: { mandate_id } }: Intent): string | undefined {
  return partyName(context, (mandate_id && recordsUnder(context, { id: mandate_id })[0]?.intentId) ?? id);
}
