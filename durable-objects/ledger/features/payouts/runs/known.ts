import { and, eq, inArray } from "drizzle-orm";
import type { EarlierPayout, Known, KnownPayee } from "../../../../../core/payouts/rules/known.ts";
import { SAME_AMOUNT_WITHIN_MS } from "../../../../../core/payouts/rules/periods.ts";
import type { BankId } from "../../../../../core/values/banks.ts";
import { IN_FLIGHT_STATES, isIn, WAITING_STATES } from "../../../../../core/vocabulary/intent.ts";
import { nameKey } from "../../../../../core/vocabulary/payee.ts";
import { accountDigest } from "../../../kernel/account-numbers.ts";
import { allUnderDuplicateKey, allUnderOtherKey } from "../../../lifecycle/duplicates.ts";
import { isStranded } from "../../../lifecycle/progress.ts";
import { type Intent, intents } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { linesOf, loadIntent, referenceDigest, waitingIntents } from "../../../lifecycle/store.ts";
import type { RailRecord } from "../../../records/schema.ts";
import { stageOf } from "../../../records/statuses.ts";
import { recordOf } from "../../../records/store.ts";
import type { NewPayeeTerms } from "../add-payee.ts";
import type { PayoutTerms } from "../create-payout.ts";
import { findPayee, payeesWith } from "../payees/store.ts";
import { keyByAmount, keyByReference } from "../repeats.ts";
import { payoutsListing } from "../settled.ts";

/** A run asks the same of many rows. */
function once<Value>(load: (key: string) => Value): (key?: string) => Value {
  const loaded = new Map<string, Value>();
  return (key = "") => {
    if (!loaded.has(key)) loaded.set(key, load(key));
    return loaded.get(key) as Value;
  };
}

/** The Ledger's payees and payouts as they are now. Do not keep it across a wait. `seenIds` are payouts that the owner has been asked about already. */
export function knownTo(context: Lifecycle, seenIds: string[] = []): Known {
  const seen = new Set(seenIds);
  const runOf = once((id) => loadIntent(context, id));
  const waitingRunOf = ({ batchId }: Intent): string | undefined =>
    batchId !== null && isIn(WAITING_STATES, runOf(batchId).state) ? batchId : undefined;
  const asEarlier = (intent: Intent): EarlierPayout[] =>
    seen.has(intent.id) ? [] : earlierPayout(context, intent, waitingRunOf(intent));

  const proposed = once(() => {
    const isProposed = and(inArray(intents.state, [...WAITING_STATES]), eq(intents.kind, "add_payee"));
    const open = context.db
      .select()
      .from(intents)
      .where(isProposed)
      .all()
      .toSorted((a, b) => a.seq - b.seq);
    const payees = open.map((intent) => proposedPayee(intent, waitingRunOf(intent)));
    return {
      accountDigest: Map.groupBy(payees, ({ accountDigest }) => accountDigest),
      nameKey: Map.groupBy(payees, ({ name }) => nameKey(name)),
    };
  });
  const payeesBy = (column: "accountDigest" | "nameKey"): ((value: string) => KnownPayee[]) =>
    once((value) => [...payeesWith(context, column, value), ...(proposed()[column].get(value) ?? [])]);

  const recentMs = context.clock() - SAME_AMOUNT_WITHIN_MS;
  const withAmount = once((key) => allUnderDuplicateKey(context, "create_payout", key, recentMs).flatMap(asEarlier));
  const withReference = once((key) => allUnderOtherKey(context, "create_payout", key, 0).flatMap(asEarlier));
  return {
    nowMs: context.clock(),
    digestOfAccount: (accountNumber) => accountDigest(context, accountNumber),
    digestOfReference: (reference) => referenceDigest(context, reference),
    payee: once((id) => findPayee(context, id)),
    payeesWithAccount: payeesBy("accountDigest"),
    payeesNamed: payeesBy("nameKey"),
    recentPayoutsOf: (account, amountCents) => withAmount(keyByAmount(account, amountCents)),
    payoutsUnder: (account, reference) => withReference(keyByReference(account, reference)),
    payoutsListing: (account, settled) => payoutsListing(context, account, settled).flatMap(asEarlier),
    waitingPayouts: () => waitingIntents(context, eq(intents.kind, "create_payout")).flatMap(asEarlier),
    waitingRun: (runId) => ({
      name: runOf(runId).preview.reference,
      payouts: linesOf(context, runId, WAITING_STATES)
        .filter(({ kind }) => kind === "create_payout")
        .flatMap(asEarlier),
    }),
  };
}

function proposedPayee({ id: intentId, terms }: Intent, waitingRunId: string | undefined): KnownPayee {
  const { payee, replacesId = null } = terms as NewPayeeTerms;
  const standing = { status: "proposed", isRecurring: false, replacedById: null, mayReturn: false } as const;
  return { ...payee, ...standing, replacesId, intentId, waitingRunId };
}

function fateOf(context: Lifecycle, intent: Intent, record: RailRecord | undefined): EarlierPayout["fate"] | undefined {
  if (isIn(WAITING_STATES, intent.state)) return isStranded(context, intent) ? "stranded" : "waiting";
  if (isIn(IN_FLIGHT_STATES, intent.state)) return "on_its_way";
  if (intent.state !== "executed" || stageOf(record) === "void") return undefined;
  return stageOf(record) === "open" ? "on_its_way" : "paid";
}

/** None if it had no effect. */
function earlierPayout(context: Lifecycle, intent: Intent, waitingRunId: string | undefined): EarlierPayout[] {
  const record = recordOf(context, intent);
  const [fate, payee] = [fateOf(context, intent, record), intent.preview.payee];
  if (!fate || !payee) return [];
  return [
    {
      intentId: intent.id,
      payee: {
        name: payee.name,
        bank: payee.bank as BankId,
        accountDigest: (intent.terms as PayoutTerms).accountDigest,
      },
      amountCents: intent.amountCents,
      referenceDigest: intent.referenceDigest,
      fate,
      atMs: record?.settledAtMs ?? intent.firstSentAtMs ?? intent.createdAtMs,
      payOn: intent.preview.pay_on,
      settles: intent.preview.settles,
      waitingRunId,
    },
  ];
}
