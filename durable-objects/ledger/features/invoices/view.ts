import { desc, lt } from "drizzle-orm";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { referenceKey } from "../../../../core/values/text.ts";
import { type Ageing, invoicePath, type InvoiceView } from "../../../../core/vocabulary/invoice.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { type Keeper, kept } from "../../kernel/kept.ts";
import { fillPage, openCursor, pageOf, reachOf, scan, sealCursor } from "../../kernel/paging.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { textSearch } from "../../kernel/text-search.ts";
import { partyName } from "../books/index.ts";
import { type Invoice, invoices } from "./schema.ts";
import { invoiceWithKey, loadInvoice, paymentsOf, unseenCents, unsquaredInvoices } from "./store.ts";

type Services = Keeper & Pick<Kernel, "cache" | "known" | "schedule">;

/** Enough of an invoice to find it and to add it up. */
type Debt = Pick<Invoice, "seq" | "id" | "number" | "customerId" | "dueDate" | "balanceCents" | "status"> & {
  customer?: string;
};

const CUSTOMERS_PER_PAGE = 15;
// The rest are a search away.
const MOST_SHOWN_OF_A_CUSTOMER = 10;

function daysOverdue({ clock }: Services, { dueDate, balanceCents }: Debt): number {
  return balanceCents > 0 ? Math.max(0, Math.floor((clock() - startOfSastDayMs(dueDate)) / DAY_MS)) : 0;
}

export function customerOf(context: Pick<Kernel, "db" | "cache" | "keyring">, { customerId }: Debt): string {
  return partyName(context, customerId) ?? "";
}

export function showInvoice(context: Services, { origin }: Pick<Caller, "origin">, invoice: Invoice): InvoiceView {
  const { balanceCents } = invoice;
  const unseen = invoice.status === "unpaid" ? 0 : unseenCents(paymentsOf(context, invoice));
  return {
    invoice_id: invoice.id,
    number: invoice.number,
    customer: customerOf(context, invoice),
    due_date: invoice.dueDate,
    amount_zar: toRands(invoice.amountCents),
    balance_zar: toRands(Math.max(balanceCents, 0)),
    overpaid_zar: balanceCents < 0 ? toRands(-balanceCents) : undefined,
    unseen_zar: unseen > 0 ? toRands(unseen) : undefined,
    status: invoice.status,
    days_overdue: daysOverdue(context, invoice) || undefined,
    url: origin + invoicePath(context.environment, invoice.token),
  };
}

/** Those that are owed on or overpaid, the newest first. */
function debts(context: Services): Debt[] {
  if (!context.isForPage) return unsquaredInvoices(context);
  return kept(context, "invoices", "debts", () =>
    unsquaredInvoices(context).map((invoice) => {
      const { seq, id, number, customerId, dueDate, balanceCents, status } = invoice;
      return { seq, id, number, customerId, dueDate, balanceCents, status, customer: customerOf(context, invoice) };
    }),
  );
}

function ageingOf(context: Services, unsquared: Debt[]): Ageing {
  const open = unsquared
    .filter(({ balanceCents }) => balanceCents > 0)
    .map((invoice) => ({ amountCents: invoice.balanceCents, days: daysOverdue(context, invoice) }));
  const owed = (least: number, most: number): string =>
    toRands(sumCents(open.filter(({ days }) => days >= least && days <= most)));
  return {
    balance_zar: owed(0, Infinity),
    open_count: open.length,
    not_due_zar: owed(0, 0),
    days_1_to_30_zar: owed(1, 30),
    days_31_to_60_zar: owed(31, 60),
    days_61_to_90_zar: owed(61, 90),
    over_90_days_zar: owed(91, Infinity),
    overpaid_zar: toRands(unsquared.reduce((cents, { balanceCents }) => cents + Math.max(-balanceCents, 0), 0)),
  };
}

function matcher(context: Services, { status, search }: Partial<InputOf<"list_invoices">>): (invoice: Debt) => boolean {
  const hasText = textSearch(context, search);
  const hasStatus = (invoice: Debt): boolean => {
    if (status === "open") return invoice.balanceCents > 0;
    return status === "overdue" ? daysOverdue(context, invoice) > 0 : (status ?? invoice.status) === invoice.status;
  };
  return (invoice) =>
    hasStatus(invoice) &&
    (search === undefined || hasText([invoice.number, invoice.customer ?? customerOf(context, invoice)]));
}

export function listInvoices(
  context: Services,
  caller: Caller,
  input: InputOf<"list_invoices">,
): OutputOf<"list_invoices"> | Refusal {
  const after = openCursor(context, "invoices", input.cursor);
  if (after instanceof Refusal) return after;
  const isMatch = matcher(context, input);
  const unsquared = debts(context).filter(isMatch);
  const beforeSeq = after === undefined ? Number.MAX_SAFE_INTEGER : Number(after);
  const read = (last: Invoice | undefined, most: number): Invoice[] =>
    context.db
      .select()
      .from(invoices)
      .where(lt(invoices.seq, last?.seq ?? beforeSeq))
      .orderBy(desc(invoices.seq))
      .limit(most)
      .all();
  const canBeSquared = [undefined, "paid", "written_off", "void"].includes(input.status);
  const wanted = input.limit + 1;
  const page: { matches: Debt[]; stoppedAt?: Debt } = canBeSquared
    ? scan(read, isMatch, wanted, reachOf(context, wanted))
    : { matches: unsquared.filter(({ seq }) => seq < beforeSeq) };
  const { items, continueAfter = page.stoppedAt } = fillPage(page.matches, input.limit, ({ id }) =>
    showInvoice(context, caller, loadInvoice(context, id)),
  );
  // A page looks only a little way back, but a whole number has an index.
  const numbered =
    context.isForPage && after === undefined && invoiceWithKey(context, referenceKey(input.search ?? ""));
  if (numbered && numbered.seq < (continueAfter?.seq ?? 0) && isMatch(numbered))
    items.unshift(showInvoice(context, caller, numbered));
  return {
    items,
    next_cursor: continueAfter ? sealCursor(context, "invoices", continueAfter.seq) : null,
    totals: ageingOf(context, unsquared),
  };
}

export function getOwed(context: Services, caller: Caller, input: ActionInput<"get_owed">): ActionOutput<"get_owed"> {
  const unsquared = debts(context).filter(matcher(context, { search: input.search }));
  const owed = (some: Debt[]): number => some.reduce((cents, { balanceCents }) => cents + balanceCents, 0);
  const customers = [...Map.groupBy(unsquared, ({ customerId }) => customerId)]
    .map(([id, own]) => ({
      id,
      own,
      overdueCents: owed(own.filter((invoice) => daysOverdue(context, invoice) > 0)),
      owedCents: owed(own),
    }))
    .toSorted((a, b) => b.overdueCents - a.overdueCents || b.owedCents - a.owedCents);
  const { items, ...place } = pageOf(customers, input.page, CUSTOMERS_PER_PAGE);
  return {
    ...place,
    totals: ageingOf(context, unsquared),
    customers: items.map(({ id, own }) => ({
      customer_id: id,
      customer: partyName(context, id) ?? "",
      totals: ageingOf(context, own),
      more_count: Math.max(0, own.length - MOST_SHOWN_OF_A_CUSTOMER),
      invoices: own
        .toSorted((a, b) => a.dueDate.localeCompare(b.dueDate))
        .slice(0, MOST_SHOWN_OF_A_CUSTOMER)
        .map((debt) => showInvoice(context, caller, loadInvoice(context, debt.id))),
    })),
  };
}
