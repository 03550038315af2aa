import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { isWithin, type Period, sastPeriod } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import type { RailName } from "../../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { PaymentPage } from "../../../../providers/rails/contract/rail.ts";
import { usableRails } from "../../kernel/connect-rails.ts";
import { fillPage, openCursor, sealCursor } from "../../kernel/paging.ts";
import { noRails, railNamed } from "../../kernel/rails.ts";
import type { Caller } from "../../kernel/services.ts";
import { hasHiddenReference } from "../../lifecycle/references.ts";
import { type ReferenceSearch, searchFor } from "../../lifecycle/search.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { MoneyList } from "../books/index.ts";
import { linkPaidBy, pollLinkIfBehind } from "./charges.ts";
import { rememberedPage, withMemory } from "./memory.ts";
import { moneyOf } from "./money.ts";
import { fullReference, type Payment } from "./payment.ts";
import { refundedCents } from "./refundable.ts";
import { intentBehind, summarisePayment } from "./view.ts";

// Bounds the time and the requests of one call. The cursor carries on from wherever it stops.
const RAIL_PAGES_PER_CALL = 4;

// Where a rail lists only charges, Randgate's own links come first, and this marks a cursor that is past them.
const AMONG_CHARGES = "charges ";

type Input = InputOf<"list_transactions">;
type Output = OutputOf<"list_transactions">;

interface Position {
  rail: RailName;
  /** Absent at the start of that rail's list. */
  cursor?: string;
}

interface Page extends Omit<PaymentPage, "items"> {
  items: { payment: Payment; cursor: string }[];
  /** Set where the rail does not list links. */
  isRemembered: boolean;
}

interface Match extends Position {
  payment: Payment;
  isRemembered: boolean;
}

/** One rail after another, each read afresh, so that the list includes what was done outside Randgate. */
export async function listTransactions(context: Lifecycle, caller: Caller, input: Input): Promise<Output | Refusal> {
  const start = openCursor(context, "payments", input.cursor);
  if (start instanceof Refusal) return start;
  const search = searchFor(context, caller, "list_transactions", input.reference);
  if (search instanceof Refusal) return search;
  const names = input.rail ? [input.rail] : [...context.rails.keys()];
  const isFirstPage = start === undefined;
  const [first] = names;
  if (first === undefined) return noRails();

  const matches: Match[] = [];
  let position: Position | undefined = isFirstPage ? { rail: first } : (JSON.parse(start) as Position);
  let unreadable = 0;
  for (let pages = 0; position && pages < RAIL_PAGES_PER_CALL + names.length - 1; pages++) {
    const name: RailName = position.rail;
    const page = await readPayments(context, sastPeriod(input), position);
    if (page instanceof Refusal) return page;
    const found = page.items.filter(({ payment }) => isMatch(context, input, search, payment));
    matches.push(...found.map((item) => ({ ...item, rail: name, isRemembered: page.isRemembered })));
    unreadable += page.unreadable;
    const following: RailName | undefined = names[names.indexOf(name) + 1];
    position =
      page.nextCursor === undefined ? following && { rail: following } : { rail: name, cursor: page.nextCursor };
    // The first page reads on past its own items, to total every match.
    if (!isFirstPage && matches.length >= input.limit) break;
  }

  const { items, continueAfter } = fillPage(matches, input.limit, ({ payment, isRemembered }) => {
    context.known.remember(payment.payer?.accountNumber);
    return { ...summarisePayment(context, caller, payment), as_last_seen: isRemembered || undefined };
  });
  const next = continueAfter ?? position;
  const sawAll = isFirstPage && position === undefined;
  const totalled = (sawAll ? matches : matches.slice(0, items.length)).map(({ payment }) => payment);
  const unlisted = usableRails(context.rails).filter(({ rail }) => names.includes(rail.name) && !rail.listPayments);
  return {
    items,
    next_cursor: next
      ? sealCursor(context, "payments", JSON.stringify({ rail: next.rail, cursor: next.cursor }))
      : null,
    totals: {
      covers: sawAll ? "all_matches" : "this_page",
      ...total(totalled),
      unreadable_count: unreadable || undefined,
      only_randgate_links_on: unlisted.length > 0 ? unlisted.map(({ rail }) => rail.name) : undefined,
    },
  };
}

async function readPayments(
  context: Lifecycle,
  created: Period,
  { rail: name, cursor }: Position,
): Promise<Page | Refusal> {
  const connection = railNamed(context, name);
  if (connection instanceof Refusal) return connection;
  const { rail } = connection;
  const mark = rail.capabilities.listsCharges ? AMONG_CHARGES : "";
  if (!rail.listPayments || !(cursor ?? "").startsWith(mark)) {
    const page = rememberedPage(context, name, created, cursor);
    const items = page.items.map((item) => ({ ...item, payment: { ...item.payment, rail: name } }));
    return { ...page, items, nextCursor: page.nextCursor ?? (mark || undefined), isRemembered: true };
  }

  const read = await rail.listPayments(created, cursor?.slice(mark.length) || undefined);
  if (!read.ok) return new Refusal("RAIL_UNAVAILABLE", read.message);
  const { nextCursor, unreadable } = read.value;
  const items = read.value.items.map((item) => ({
    cursor: mark + item.cursor,
    payment: rail.capabilities.hasRefundLookup
      ? { ...item.payment, rail: name }
      : withMemory(context, rail, item.payment),
  }));
  for (const { payment } of mark ? items : []) pollLinkIfBehind(context, payment);
  return {
    items,
    nextCursor: nextCursor === undefined ? undefined : mark + nextCursor,
    unreadable,
    isRemembered: false,
  };
}

function isMatch(context: Lifecycle, input: Input, search: ReferenceSearch | undefined, payment: Payment): boolean {
  if (!isWithin(sastPeriod(input), payment.createdAtMs) || linkPaidBy(context, payment)) return false;
  if (input.status !== undefined && payment.status !== input.status) return false;
  if (!search) return true;
  const intent = intentBehind(context, payment);
  if (intent && search.isOf(intent)) return true;
  // What the rail holds of a masked reference is cut short, and would not be recognised.
  const atRail = intent && !hasHiddenReference(context, intent) ? payment.businessReference : undefined;
  const texts = [intent ? atRail : fullReference(context, payment), payment.externalReference];
  return texts.some((text) => text !== undefined && search.isText(text));
}

function total(payments: Payment[]): Omit<Output["totals"], "covers"> {
  const sumOf = (isCounted: (payment: Payment) => boolean): string => toRands(sumCents(payments.filter(isCounted)));
  return {
    count: payments.length,
    unpaid_zar: sumOf((payment) => payment.status === "unpaid"),
    paid_zar: sumOf((payment) => payment.status === "paid"),
    received_zar: sumOf((payment) => payment.moneyReceived === "yes"),
    refunded_zar: toRands(payments.reduce((sum, payment) => sum + refundedCents(payment), 0)),
  };
}

export const paymentList: MoneyList = {
  isOn: () => true,
  async readPage(context, rail, beforeMs, cursor) {
    const page = await readPayments(context, { beforeMs }, { rail: rail.name, cursor });
    return page instanceof Refusal
      ? page
      : { ...page, items: page.items.flatMap(({ payment }) => moneyOf(context, payment)) };
  },
};
