import { eq, sql } from "drizzle-orm";
import type { BatchLine } from "../../../../core/contract/tools/payouts.ts";
import { asSettled, settledKey, whyNotSettled } from "../../../../core/payouts/settles.ts";
import type { Settled } from "../../../../core/vocabulary/intent.ts";
import { prepared } from "../../kernel/prepared.ts";
import { hasHiddenReference } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import { whyNotANumber } from "../invoices/index.ts";
import { settledNumbers } from "./schema.ts";

// Which payouts list each invoice or credit note. One with a plain reference is found under that instead.

export function digestOfSettled({ keyring }: Lifecycle, account: string, settled: Settled): string {
  return keyring.shortDigest("duplicate", `settles ${account} ${settledKey(settled)}`);
}

export function noteSettled({ db }: Lifecycle, intentId: string, digests: string[]): void {
  for (const digest of digests) db.insert(settledNumbers).values({ digest, intentId }).onConflictDoNothing().run();
}

const selectSettling = prepared((db) =>
  db
    .select()
    .from(settledNumbers)
    .where(eq(settledNumbers.digest, sql.placeholder("digest"))),
);

/** Whatever has become of them. */
export function payoutsListing(context: Lifecycle, account: string, settled: Settled): Intent[] {
  return (
    selectSettling(context.db)
      .all({ digest: digestOfSettled(context, account, settled) })
      .map(({ intentId }) => loadIntent(context, intentId))
      // To a caller who may only read, a match would confirm a guess at what is masked.
      .filter((earlier) => !context.echo || !hasHiddenReference(context, earlier))
  );
}

/** Completes a sentence that begins with `settles`. */
export function problemWithSettles(
  context: Lifecycle,
  line: Pick<BatchLine, "amount_zar" | "settles">,
): string | undefined {
  const hidden = line.settles?.map(asSettled).flatMap(({ number }) => whyNotANumber(context, number) ?? [])[0];
  return hidden === undefined ? whyNotSettled(line) : `has a number that ${hidden}`;
}
