import { areApart, gapMs, SAME_INVOICE_WITHIN_MS } from "../../../../core/payouts/rules/periods.ts";
import { MOST_NAMESAKES } from "../../../../core/payouts/rules/identify.ts";
import { RECURRING_MARK } from "../../../../core/payouts/rules/repeats.ts";
import { describeSettled, isOnlyAReference } from "../../../../core/payouts/settles.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { isIn, type Settled, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { allUnderOtherKey, stillCounts } from "../../lifecycle/duplicates.ts";
import type { Draft } from "../../lifecycle/kind.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { referenceDigest } from "../../lifecycle/store.ts";
import { earlierPayees, type PayeeFacts, payeesWith } from "./payees/store.ts";
import { payoutsListing } from "./settled.ts";

// What one payout may be a repeat of.

export function keyByAmount(account: string, amountCents: number): string {
  return `${account} ${amountCents}`;
}

export function keyByReference(account: string, reference: string): string {
  return `${account} reference ${referenceKey(reference)}`;
}

interface Asked {
  payee: PayeeFacts;
  amountCents: number;
  reference: string;
  payOn: string | undefined;
  settled: Settled[];
  isInRun: boolean;
  /** Whoever asks says that it is no duplicate. */
  isDeclared: boolean;
}

type Matching = Pick<Draft<unknown>, "duplicateKey" | "otherDuplicate" | "repeatRules">;

/** A run's rules know what these were paid, but not a failed send that the rail may yet show. */
function otherAccountsOf(context: Lifecycle, payee: PayeeFacts): string[] {
  const namesakes = payeesWith(context, "nameKey", nameKey(payee.name)).slice(-MOST_NAMESAKES);
  const accounts = [...namesakes, ...earlierPayees(context, payee)].map((each) => each.accountDigest);
  return [...new Set(accounts)].filter((account) => account !== payee.accountDigest);
}

/** The payouts that have one of its invoices or credit notes, where either of the two lists several. */
function sharing(context: Lifecycle, asked: Asked, accounts: string[]): { earlier: Intent; shared: Settled }[] {
  const { payee, reference, settled } = asked;
  const mayRecur = (earlier: Intent): boolean =>
    payee.isRecurring === true &&
    earlier.referenceDigest === referenceDigest(context, reference) &&
    isOnlyAReference(settled, earlier.preview.settles ?? []);
  const naming = (account: string, shared: Settled): Intent[] => [
    ...payoutsListing(context, account, shared),
    ...(settled.length > 0 && !shared.is_credit
      ? allUnderOtherKey(context, "create_payout", keyByReference(account, shared.number), 0)
      : []),
  ];
  return (settled.length > 0 ? settled : [{ number: reference }]).flatMap((shared) =>
    accounts
      .flatMap((account) => naming(account, shared))
      .filter((earlier) => stillCounts(context, earlier, Infinity) && !mayRecur(earlier))
      .map((earlier) => ({ earlier, shared })),
  );
}

function explainShared(shared: Settled): string {
  const wayOn = shared.is_credit ? " A credit note is used only once: leave it out." : "";
  return `That one has ${describeSettled(shared)} too.${wayOn}`;
}

export function matchingOf(context: Lifecycle, asked: Asked): Matching | Refusal {
  const { payee, amountCents, reference, payOn } = asked;
  const isRecurring = payee.isRecurring === true;
  // An invoice that comes again "with new bank details" is still the same invoice.
  const accounts = [payee, ...earlierPayees(context, payee)].map(({ accountDigest }) => accountDigest);
  const found = sharing(context, asked, accounts);
  const used = found.find(({ earlier, shared }) => shared.is_credit && earlier.state !== "failed");
  if (used && asked.isDeclared) {
    const message = `Another payout has ${describeSettled(used.shared)}, which is used only once. Leave it out.`;
    return new Refusal("INVALID_ARGUMENT", message, { intent_id: used.earlier.id });
  }

  const isSameReference = (earlier: Intent): boolean => earlier.referenceDigest === referenceDigest(context, reference);
  return {
    duplicateKey: keyByAmount(payee.accountDigest, amountCents),
    otherDuplicate: {
      storedKey: keyByReference(payee.accountDigest, reference),
      keys: isRecurring ? [] : accounts.map((account) => keyByReference(account, reference)),
      failedKeys: asked.isInRun ? otherAccountsOf(context, payee).map((each) => keyByReference(each, reference)) : [],
      windowMs: SAME_INVOICE_WITHIN_MS,
    },
    repeatRules: {
      others: found.map(({ earlier }) => earlier),
      isApart(earlier) {
        const fate = isIn(WAITING_STATES, earlier.state) ? "waiting" : "on_its_way";
        const atMs = earlier.firstSentAtMs ?? earlier.createdAtMs;
        const gap = gapMs({ nowMs: context.clock(), payOn }, { fate, atMs, payOn: earlier.preview.pay_on });
        return areApart(gap, { isSameReference: isSameReference(earlier), isRecurring });
      },
      explain(latest) {
        const shared = found.find(({ earlier }) => earlier.id === latest.id)?.shared;
        if (shared) return explainShared(shared);
        return isSameReference(latest) && !isRecurring ? `${RECURRING_MARK}.` : undefined;
      },
    },
  };
}
