import { and, asc, eq, inArray } from "drizzle-orm";
import { randomBytes } from "node:crypto";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import type { NewInvoice } from "../../../../core/contract/tools/invoices.ts";
import { maskErrorText, maskFreeText } from "../../../../core/privacy/masking.ts";
import { DAY_MS, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { displayRands, toCents, toRands } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import { WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import { REASON_CODES, type ReasonCode } from "../../../../core/vocabulary/reason-codes.ts";
import { type Problem, Refusal, refusalOfRows } from "../../../../core/vocabulary/refusal.ts";
import { pageOf } from "../../kernel/paging.ts";
import { readPolicy } from "../../kernel/policy.ts";
import type { Caller } from "../../kernel/services.ts";
import type { LocalKind } from "../../lifecycle/kind.ts";
import { type Intent, intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { findIntent } from "../../lifecycle/store.ts";
import { partyNamed } from "../books/index.ts";
import { invoices } from "./schema.ts";
import { insertInvoice, invoiceWithKey, savePayment, unsquaredInvoices } from "./store.ts";
import { customerOf, showInvoice } from "./view.ts";

// Not a group of lines: billing moves no money, so it is done whole in one transaction, for a few rows an invoice.

const SHOWN_PER_PAGE = 100;
// A slip in the year would otherwise hide an invoice among those not yet due, or long overdue.
const USUAL_TERMS_MS = 366 * DAY_MS;

/** `amount_zar` is what was billed. */
export type Billed = NewInvoice & { outstanding_zar?: string; owedAsAt?: string };

export interface InvoicesInput extends InputOf<"create_invoices"> {
  invoices: Billed[];
  /** For a file that the owner has reviewed. */
  upload?: { name: string; leftOutCount: number };
}

function owedCents({ amount_zar, outstanding_zar = amount_zar }: Billed): number {
  return toCents(outstanding_zar);
}

function billedBy({ keyring }: Lifecycle, { sealed }: Intent): Billed[] {
  return sealed === null ? [] : (JSON.parse(keyring.open(sealed)) as Billed[]);
}

/** The requests that wait to bill a number, by its key. */
export function waitingNumbers(context: Lifecycle): Map<string, string> {
  const isWaiting = and(inArray(intents.state, [...WAITING_STATES]), eq(intents.kind, "create_invoices"));
  const waiting = context.db.select().from(intents).where(isWaiting).all();
  return new Map(
    waiting.flatMap((intent) => billedBy(context, intent).map(({ number }) => [referenceKey(number), intent.id])),
  );
}

/** A number is shown to agents and on statements, so it may hold nothing that masking would hide. */
export function whyNotANumber({ known, echo }: Lifecycle, number: string): string | undefined {
  return maskFreeText(number, echo ?? known) === number
    ? undefined
    : "looks like an account, ID or phone number. Put letters such as INV before it";
}

function refuseNumbers(context: Lifecycle, billed: Billed[]): Refusal | undefined {
  const [waiting, rowOfKey] = [waitingNumbers(context), new Map<string, number>()];
  const problems = billed.flatMap(({ number }, index) => {
    const [key, row] = [referenceKey(number), index + 1];
    const [firstRow = row, intent_id] = [rowOfKey.get(key), invoiceWithKey(context, key)?.intentId];
    rowOfKey.set(key, firstRow);
    const problem = (code: ReasonCode, message: string, earlierId?: string): (Problem & { code: ReasonCode })[] => [
      { row, column: "number", message, code, intent_id: earlierId },
    ];
    const unfit = whyNotANumber(context, number);
    if (unfit) return problem("INVALID_ARGUMENT", unfit);
    if (firstRow < row) return problem("INVALID_ARGUMENT", `is that of row ${firstRow} too`);
    if (intent_id)
      return problem("DUPLICATE_SUSPECTED", "has already been billed. A number is billed only once", intent_id);
    return waiting.has(key)
      ? problem("DUPLICATE_SUSPECTED", "is in a request that is still waiting", waiting.get(key))
      : [];
  });
  const code = REASON_CODES.find((each) => problems.some((problem) => problem.code === each));
  return code && refusalOfRows(code, problems);
}

function warningsOf(context: Lifecycle, billed: Billed[]): string[] {
  const likeKey = (customer: string, cents: number, dueDate: string): string =>
    `${nameKey(customer)} ${cents} ${dueDate}`;
  const open = new Set(
    unsquaredInvoices(context).map((each) => likeKey(customerOf(context, each), each.amountCents, each.dueDate)),
  );
  const limitCents = toCents(readPolicy(context).money_in.per_payment_zar);
  const warn = (isSo: (each: Billed) => boolean, words: string): string[] => {
    const count = billed.filter(isSo).length;
    return count > 0 ? [`${words}: ${counted(count, "invoice")}.`] : [];
  };
  return [
    ...warn(
      (each) => open.has(likeKey(each.customer, toCents(each.amount_zar), each.due_date)),
      "With the customer, amount and due date of one that is open under another number",
    ),
    ...warn(
      (each) => Math.abs(startOfSastDayMs(each.due_date) - context.clock()) > USUAL_TERMS_MS,
      "Due more than a year from today, or ago",
    ),
    ...warn((each) => owedCents(each) > limitCents, "Above the limit for a pay link, and so payable only by EFT"),
  ];
}

export const createInvoices: LocalKind<InvoicesInput, { digest: string }> = {
  is: "local",
  // Each number has its own check.
  duplicateWindowMs: 0,

  draft(context, { invoices: given, upload }) {
    const refusal = refuseNumbers(context, given);
    if (refusal) return refusal;
    const billed = given.map((each) => ({ ...each, customer: maskErrorText(each.customer, context.known) }));
    const amountCents = billed.reduce((cents, each) => cents + owedCents(each), 0);
    const [first, last] = [billed[0]?.number ?? "", billed.at(-1)?.number];
    return {
      amountCents,
      duplicateKey: newId("bill"),
      // Through this the approval covers the invoices, which the chain may not hold.
      terms: { digest: context.keyring.digest("preview", JSON.stringify(billed)) },
      personal: billed,
      preview: {
        summary: `Bill ${displayRands(amountCents)} in ${counted(billed.length, "invoice")}`,
        amount_zar: toRands(amountCents),
        reference: upload?.name ?? (billed.length === 1 ? first : `${first} to ${last}`),
        destination: "The business's own account",
        invoices: {
          count: billed.length,
          largest_zar: toRands(Math.max(...billed.map(({ amount_zar }) => toCents(amount_zar)))),
          left_out_count: upload?.leftOutCount || undefined,
        },
        warnings: warningsOf(context, billed),
      },
    };
  },

  carryOut(context, _, intent) {
    for (const each of billedBy(context, intent)) {
      const amountCents = toCents(each.amount_zar);
      const invoice = insertInvoice(context, {
        id: newId("ivc"),
        token: randomBytes(16).toString("base64url"),
        number: each.number,
        numberKey: referenceKey(each.number),
        customerId: partyNamed(context, each.customer),
        dueDate: each.due_date,
        amountCents,
        balanceCents: amountCents,
        owedAsAt: each.owedAsAt,
        status: "unpaid",
        intentId: intent.id,
        linkIds: [],
      });
      const earlier = {
        id: intent.id,
        method: "earlier",
        amountCents: amountCents - owedCents(each),
        atMs: intent.createdAtMs,
        lineId: null,
      } as const;
      if (earlier.amountCents > 0) savePayment(context, invoice, earlier);
    }
    return {};
  },

  show: (_, { state }) =>
    state === "executed"
      ? { next_step: "They are billed. list_invoices has each one's url, for the user to send to its customer." }
      : {},
};

export function getProposedInvoices(
  context: Lifecycle,
  caller: Caller,
  input: ActionInput<"get_proposed_invoices">,
): ActionOutput<"get_proposed_invoices"> | Refusal {
  const intent = findIntent(context, caller, input.intent_id);
  if (intent instanceof Refusal) return intent;
  if (intent.kind === "create_invoices" && intent.sealed !== null) {
    const proposed = billedBy(context, intent).map((each) => ({ ...each, balance_zar: toRands(owedCents(each)) }));
    return pageOf(proposed, input.page, SHOWN_PER_PAGE);
  }
  const made = context.db
    .select()
    .from(invoices)
    .where(eq(invoices.intentId, intent.id))
    .orderBy(asc(invoices.seq))
    .all();
  const { items, ...place } = pageOf(made, input.page, SHOWN_PER_PAGE);
  return { ...place, items: items.map((invoice) => showInvoice(context, caller, invoice)) };
}
