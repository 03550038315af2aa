import { stringify } from "csv-stringify/sync";
import type { ImportDraft } from "../../../../../core/contract/operator/imports.ts";
import { toRands } from "../../../../../core/values/money.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../../kernel/services.ts";
import { referencesAsGiven } from "../../../lifecycle/references.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { findIntent } from "../../../lifecycle/store.ts";
import { startImport } from "../../imports/index.ts";
import { overtakenBy } from "../add-payee.ts";
import { strandedIn } from "../waiting.ts";
import { runImporter } from "./importer.ts";

/** As a file of those payouts, so that the review asks about each new account, and the same rules hold. */
export async function redirectPayouts(
  context: Lifecycle,
  operator: Caller,
  { intent_id }: { intent_id: string },
): Promise<ImportDraft | Refusal> {
  const intent = findIntent(context, operator, intent_id);
  if (intent instanceof Refusal) return intent;
  const stranded = strandedIn(context, intent);
  if (stranded.length === 0)
    return new Refusal("WRONG_STATE", "Nothing here is waiting for an account that was replaced.");
  const rows = stranded.map((payout) => {
    const { reference } = referencesAsGiven(context, payout);
    const payeeId = overtakenBy(context, payout.subjectId ?? "") ?? payout.subjectId;
    return [payeeId, toRands(payout.amountCents), reference, payout.preview.pay_on ?? ""];
  });
  const content = stringify([["Payee id", "Amount", "Reference", "Due date"], ...rows], { quoted: true });
  const idempotency_key = stranded.map(({ id }) => id).join();
  // Only the payee's account changes, and not the one that pays.
  const { rail } = intent.preview;
  return startImport(context, runImporter, {
    kind: "run",
    name: "To new bank details",
    content,
    idempotency_key,
    rail,
  });
}
