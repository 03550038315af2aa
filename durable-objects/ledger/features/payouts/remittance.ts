import { maskFreeText } from "../../../../core/privacy/masking.ts";
import { release } from "../../../../core/privacy/release.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { secretsMatch } from "../../../../core/values/credentials.ts";
import { toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { remittance, type Remittance, remittancePath } from "../../../../core/vocabulary/remittance.ts";
import { fateOf } from "../../lifecycle/outcome.ts";
import { withoutCutNumbers } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { selectIntent } from "../../lifecycle/store.ts";
import { recordOf } from "../../records/store.ts";
import { businessName } from "../business/index.ts";
import { findPayee } from "./payees/store.ts";

// What a payee can see with an advice's address, and no credential. Nothing here writes.

/** Keyed and not stored, so that payouts of any age have one. */
function tokenOf({ keyring }: Lifecycle, intentId: string): string {
  return keyring.shortDigest("remittance", intentId);
}

function hasAdvice(context: Lifecycle, intent: Intent): boolean {
  if (intent.kind !== "create_payout" || intent.state !== "executed") return false;
  const { outcome } = fateOf(context, intent);
  const hasMoved = outcome === "paid" || outcome === "returned";
  return hasMoved && findPayee(context, intent.subjectId ?? "")?.status !== "erased";
}

export function remittanceUrl(context: Lifecycle, intent: Intent, origin: string): string | undefined {
  if (!hasAdvice(context, intent)) return undefined;
  return origin + remittancePath(context.environment, intent.id, tokenOf(context, intent.id));
}

export function viewRemittance(context: Lifecycle, intentId: string, token: string): Remittance | Refusal {
  if (context.keyring.isLocked) return new Refusal("SECRET_MISMATCH");
  const intent = secretsMatch(token, tokenOf(context, intentId)) ? selectIntent(context, intentId) : undefined;
  if (!intent?.preview.payee || !hasAdvice(context, intent))
    return new Refusal("NOT_FOUND", "There is no such remittance advice.");

  const record = recordOf(context, intent);
  const amountCents = record?.amountCents ?? intent.amountCents;
  const preview = withoutCutNumbers(intent.preview, (text) => maskFreeText(text, context.known));
  const shown: Remittance = {
    business: businessName(context),
    payee: intent.preview.payee,
    amount_zar: toRands(amountCents),
    approved_zar: amountCents === intent.amountCents ? undefined : preview.amount_zar,
    paid_on: sastDay(record?.settledAtMs ?? intent.firstSentAtMs ?? intent.createdAtMs),
    source: record ? (intent.rail === "bank" ? "statement" : "provider") : "person",
    has_come_back: fateOf(context, intent).outcome === "returned",
    reference: preview.reference,
    statement_reference: preview.payer_statement_reference,
    settles: preview.settles ?? [],
  };
  return release(remittance, shown, context.known);
}
