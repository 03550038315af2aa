import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS, displayDate, sastDay } from "../../../../core/values/calendar.ts";
import { addDays } from "../../../../core/values/days.ts";
import { displayRands, toCents, toRands } from "../../../../core/values/money.ts";
import type { MandateEndReason, MandateStatus } from "../../../../core/vocabulary/mandate.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailMandate } from "../../../../providers/rails/contract/mandates.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { type Attempt, lookupFailure, type Outcome, type RailKind } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { recentCollections } from "./collections/rules.ts";
import { awaitsResult } from "./collections/store.ts";
import { mandatesOf, ON_MANDATE_RAIL, readMandate } from "./rail.ts";
import { labelOf, loadMandate, type Mandate } from "./store.ts";

const ENDED = new Set<MandateStatus>(["revoking", "revoked", "cancelled", "expired", "failed"]);

interface Terms {
  mandateId: string;
  reason: MandateEndReason;
}

async function find(context: Lifecycle, rail: Rail, { terms }: Attempt<Terms>): Promise<Outcome> {
  const mandate = await readMandate(context, rail, terms.mandateId);
  if (mandate instanceof Refusal) return lookupFailure(mandate);
  // However it ended, nothing more can be collected, which is what was asked.
  if (ENDED.has(mandate.status)) return { outcome: "executed", result: { mandate_id: mandate.id } };
  return { outcome: "absent", message: `The mandate is still ${mandate.status}.` };
}

function stillInFiles(context: Lifecycle, mandate: Mandate): string[] {
  const today = sastDay(context.clock());
  return recentCollections(context, mandate, today)
    .filter((each) => awaitsResult(each) && addDays(each.date, each.terms.trackingDays) >= today)
    .map(
      ({ date, terms }) =>
        `${displayRands(terms.amountCents)} for ${displayDate(date)} is in a file already, and may still be collected. To stop that, ask Stitch.`,
    );
}

export const cancelMandate: RailKind<InputOf<"cancel_mandate">, Terms, RailMandate> = {
  is: "rail",
  ...ON_MANDATE_RAIL,
  railWrite: "endMandate",
  duplicateWindowMs: DAY_MS,

  subjectId: (input) => input.mandate_id,
  readFacts: (context, rail, mandateId) => readMandate(context, rail, mandateId ?? ""),

  draft(context, _, { reason }, { id, status }) {
    const mandate = loadMandate(context, id);
    const { intent, terms } = mandate;
    const amountCents = Math.max(toCents(terms.maximum_zar), toCents(terms.first_collection_zar ?? "0"));
    return {
      amountCents,
      duplicateKey: id,
      terms: { mandateId: id, reason },
      preview: {
        summary: `End a mandate for up to ${displayRands(amountCents)}`,
        amount_zar: toRands(amountCents),
        reference: intent.preview.reference,
        mandate: terms,
        mandate_id: id,
        reason,
        warnings: [
          ...(status === "granted" ? ["The customer has authorised this mandate. Ending it cannot be undone."] : []),
          ...stillInFiles(context, mandate),
        ],
      },
    };
  },

  check: (_, __, { status }) =>
    ENDED.has(status) ? new Refusal("MANDATE_ENDED", `The mandate is ${status}.`) : undefined,

  async send(context, rail, attempt, mandate) {
    const sent = await mandatesOf(rail).end({ nonce: attempt.nonce, mandate, reason: attempt.terms.reason });
    return sent.outcome === "accepted" ? find(context, rail, attempt) : sent;
  },

  find,
  show: (context, intent) => ({ customer: labelOf(context, intent) }),
};
