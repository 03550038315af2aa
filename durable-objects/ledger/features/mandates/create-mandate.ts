import { and, eq, inArray, lt, sql } from "drizzle-orm";
import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { maskErrorText, maskFreeText } from "../../../../core/privacy/masking.ts";
import { accountWarnings } from "../../../../core/values/banks.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { toCents, toRands } from "../../../../core/values/money.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { IN_FLIGHT_STATES, isIn, OPEN_STATES } from "../../../../core/vocabulary/intent.ts";
import { brokenRules, describeInstalment, earliestFirstCollection } from "../../../../core/vocabulary/mandate.ts";
import { invalid, Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Collection, RailMandate } from "../../../../providers/rails/contract/mandates.ts";
import type { BankAccount } from "../../../../providers/rails/contract/payouts.ts";
import { accountDigest, unsealAccount } from "../../kernel/account-numbers.ts";
import { Cached } from "../../kernel/cache.ts";
import { allUnderOtherKey } from "../../lifecycle/duplicates.ts";
import type { Outcome, RailKind } from "../../lifecycle/kind.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { referenceDigest, selectIntent } from "../../lifecycle/store.ts";
import { stageOf } from "../../records/statuses.ts";
import { recordOf } from "../../records/store.ts";
import { setSealedParty } from "../books/index.ts";
import { mandatesOf, ON_MANDATE_RAIL } from "./rail.ts";
import { mandateAccounts } from "./schema.ts";
import { labelOf, requestsUnder } from "./store.ts";

export const SAME_ACCOUNT =
  "This account has another mandate, and both would be collected. For a new price, change that one instead.";
const FAILED_AT_RAIL = "The mandate failed at the rail.";

/** The request that has used a contract number, or waits to. Stitch never takes one twice, whatever became of it. */
export function holderOfContract(context: Lifecycle, reference: string, sendingIntentId?: string): Intent | undefined {
  return requestsUnder(context, referenceDigest(context, reference)).find(
    ({ id, state, detail }) =>
      id !== sendingIntentId &&
      (isIn(["executed", ...(sendingIntentId ? IN_FLIGHT_STATES : OPEN_STATES)], state) ||
        (state === "failed" && detail?.startsWith(FAILED_AT_RAIL))),
  );
}

const cachedTerms = new Cached<string[]>();

function termsKey({ instalmentCents, frequency }: Pick<Collection, "instalmentCents" | "frequency">): string {
  return `${instalmentCents} ${frequency}`;
}

/** A mandate that version 1 stored has its account only in one digest with these terms, so each is tried. */
function termsWithNoAccount(context: Lifecycle): string[] {
  const { db, cache } = context;
  return cachedTerms.get(cache, () => {
    // Every mandate from the first that has an account has one.
    const first = db
      .select({ id: mandateAccounts.intentId })
      .from(mandateAccounts)
      .orderBy(sql`rowid`)
      .limit(1)
      .get();
    const isWithout = and(
      inArray(intents.state, ["executed", ...OPEN_STATES]),
      eq(intents.kind, "create_debicheck_mandate"),
      first && lt(intents.seq, selectIntent(context, first.id)?.seq ?? Number.MAX_SAFE_INTEGER),
    );
    const rows = db.select({ terms: intents.terms }).from(intents).where(isWithout).all();
    return [...new Set(rows.map(({ terms }) => termsKey(terms as Collection)))];
  });
}

function hasLiveMandate(context: Lifecycle, digest: string): boolean {
  const asked = context.db.select().from(mandateAccounts).where(eq(mandateAccounts.accountDigest, digest)).all();
  return [
    ...asked.flatMap(({ intentId }) => selectIntent(context, intentId) ?? []),
    ...termsWithNoAccount(context).flatMap((key) =>
      allUnderOtherKey(context, "create_debicheck_mandate", `${digest} ${key}`, 0),
    ),
  ].some((intent) => isIn(OPEN_STATES, intent.state) || stageOf(recordOf(context, intent)) === "open");
}

function handOut({ id, url, status, detail }: RailMandate, { maximumCents }: Collection): Outcome {
  if (status === "failed") return { outcome: "failed", message: `${FAILED_AT_RAIL} ${detail ?? ""}` };
  return {
    outcome: "executed",
    result: { mandate_id: id, url },
    created: { type: "mandate", id, status, amountCents: maximumCents },
  };
}

export const createMandate: RailKind<InputOf<"create_debicheck_mandate">, Collection, undefined> = {
  is: "rail",
  ...ON_MANDATE_RAIL,
  railWrite: "createMandate",
  handsOutLink: true,
  outcomes: { pending: "awaiting_customer", processing: "awaiting_customer" },
  // It also matches for as long as the mandate lives.
  duplicateWindowMs: DAY_MS,

  draft(context, _, input) {
    const { name, bank, account_number, reference, frequency, collection_day, instalment_zar } = input;
    const { maximum_zar = instalment_zar, first_collection_date, first_collection_zar } = input;
    const broken = brokenRules(input);
    if (broken[0])
      return new Refusal("INVALID_ARGUMENT", broken.map((rule) => `${rule.join(" ")}.`).join(" "), {
        field: broken[0][0],
      });
    if (maskFreeText(reference, context.known) !== reference) {
      return invalid("reference", "is shown on bank statements, so it must not be an ID, account or phone number");
    }

    const [instalmentCents, maximumCents] = [toCents(instalment_zar), toCents(maximum_zar)];
    const first =
      first_collection_date && first_collection_zar
        ? { date: first_collection_date, amountCents: toCents(first_collection_zar) }
        : undefined;
    const amountCents = Math.max(maximumCents, first?.amountCents ?? 0);
    const digest = accountDigest(context, account_number);
    const byAccount = `${digest} ${termsKey({ instalmentCents, frequency })}`;
    return {
      amountCents,
      duplicateKey: referenceKey(reference),
      otherDuplicate: { storedKey: byAccount, keys: [byAccount], windowMs: DAY_MS },
      terms: {
        contractReference: reference,
        frequency,
        collectionDay: collection_day,
        instalmentCents,
        maximumCents,
        first,
      },
      personal: {
        name,
        bank,
        accountNumber: account_number,
        accountType: input.account_type,
        idNumber: input.id_number,
        label: input.label && maskErrorText(input.label, context.known),
      },
      preview: {
        summary: `Ask a customer to authorise ${describeInstalment(input)}`,
        amount_zar: toRands(amountCents),
        reference,
        destination: "The business's own account",
        mandate: {
          customer: { name, bank, account_number },
          frequency,
          collection_day,
          instalment_zar,
          maximum_zar,
          first_collection_date,
          first_collection_zar,
        },
        warnings: [
          ...accountWarnings(bank, account_number),
          ...(hasLiveMandate(context, digest) ? [SAME_ACCOUNT] : []),
        ],
      },
    };
  },

  onProposed(context, { id, sealed }) {
    const customer: (BankAccount & { label?: string }) | undefined = unsealAccount(context, sealed);
    if (!customer) return;
    const row = { intentId: id, accountDigest: accountDigest(context, customer.accountNumber) };
    context.db.insert(mandateAccounts).values(row).run();
    if (customer.label) setSealedParty(context, id, customer.label);
  },

  show: (context, intent) => ({ customer: labelOf(context, intent) }),

  check(context, { first, contractReference }, _, sendingIntentId) {
    const holder = holderOfContract(context, contractReference, sendingIntentId);
    if (holder) {
      const message = "reference has been used for a mandate, and can be used only once. Give a new contract number.";
      return new Refusal("INVALID_ARGUMENT", message, { field: "reference", intent_id: holder.id });
    }
    const earliest = earliestFirstCollection(context.clock());
    if (!first || first.date >= earliest) return undefined;
    return invalid("first_collection_date", `must be ${earliest} or later`);
  },

  async send(context, rail, { terms, nonce, sealed }) {
    const customer = unsealAccount(context, sealed);
    if (!customer) throw new Error("The mandate has no customer");
    const sent = await mandatesOf(rail).create({ nonce, customer, collection: terms });
    return sent.outcome === "accepted" ? handOut(sent.value, terms) : sent;
  },

  async find(_, rail, { terms, nonce }, recordId) {
    const found = recordId === undefined ? undefined : await mandatesOf(rail).get(recordId);
    if (found && !found.ok) return { outcome: "unasked", message: found.message };
    if (found?.value?.nonce === nonce) return handOut(found.value, terms);
    return { outcome: "unsearchable", message: "The rail finds a mandate only by its id." };
  },
};
