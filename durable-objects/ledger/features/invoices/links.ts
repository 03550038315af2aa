import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { DEFAULT_LINK_DAYS } from "../../../../core/contract/tools/payments.ts";
import { MINUTE_MS, utcDay } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { toRands } from "../../../../core/values/money.ts";
import { IN_FLIGHT_STATES, isIn } from "../../../../core/vocabulary/intent.ts";
import { INVOICE_APPROVAL } from "../../../../core/vocabulary/invoice.ts";
import type { MoneyOutcome } from "../../../../core/vocabulary/outcome.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { publicPayUrl } from "../../kernel/connect-rails.ts";
import { addToCounter, readCounter } from "../../kernel/counters.ts";
import { perLedger } from "../../kernel/memory.ts";
import { MinuteCounts } from "../../kernel/minute-counts.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import { defaultRail } from "../../kernel/rails.ts";
import { executeIntent } from "../../lifecycle/execute.ts";
import type { ProposalInput } from "../../lifecycle/kind.ts";
import { refuseIfOverEach } from "../../lifecycle/limits.ts";
import { fateOf } from "../../lifecycle/outcome.ts";
import { propose } from "../../lifecycle/propose.ts";
import { railToAsk } from "../../lifecycle/rail-of-intent.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsAbout, loadIntent, lockKey } from "../../lifecycle/store.ts";
import { moveIntent } from "../../lifecycle/transitions.ts";
import { outcomeOfRecord, stageOf } from "../../records/statuses.ts";
import { recordsUnder } from "../../records/store.ts";
import type { Invoice } from "./schema.ts";
import { findInvoice, loadInvoice, removePayment, savePayment, tidyLinks, updateInvoice } from "./store.ts";

// An invoice's links are ordinary intents, which go under the approval that billed it.

const ACTOR = "invoice_page";
// Whoever has an invoice's address can press its button, and each link costs rows.
const MOST_LINKS_IN_A_DAY = { ofAnInvoice: 10, inAll: 500 };
const RAIL_READS_IN_A_MINUTE = 3;
// Time to finish paying.
const LEAST_LIFE_LEFT_MS = 30 * MINUTE_MS;

const readsIn = perLedger(() => new MinuteCounts());

interface Link {
  intent: Intent;
  outcome: MoneyOutcome;
}

export function linksOf(context: Lifecycle, { linkIds }: Invoice): Link[] {
  return linkIds
    .map((id) => loadIntent(context, id))
    .map((intent) => ({ intent, outcome: fateOf(context, intent).outcome }));
}

/** A customer has paid, or may have, and the money is not yet off the balance. */
export function isArriving({ intent, outcome }: Link): boolean {
  return intent.state === "executed" && (outcome === "on_its_way" || outcome === "unknown");
}

export function isOutdated({ balanceCents }: Invoice, { intent, outcome }: Link): boolean {
  return outcome === "unpaid" && intent.amountCents !== balanceCents;
}

/** Why Pay would not work now. It asks no rail. */
export function refuseToLink(context: Lifecycle, { balanceCents, amountCents }: Invoice): Refusal | undefined {
  // As when an overpayment was both given back and refunded. The approval covers only what was billed.
  if (balanceCents > amountCents) return new Refusal("WRONG_STATE", "More is owed than was billed.");
  const connection = defaultRail(context);
  if (connection instanceof Refusal) return connection;
  if (balanceCents < connection.rail.capabilities.minAmountCents)
    return new Refusal("WRONG_STATE", "There is too little to pay by link.");
  return refuseIfFrozen(context) ?? refuseIfOverEach(context, { kind: "create_payment", amountCents: balanceCents });
}

/** The Pay button: the address of one link for the present balance. Presses take turns. */
export function linkToPay(context: Lifecycle, invoiceId: string, origin: string): Promise<{ url: string } | Refusal> {
  return context.locks.run(invoiceId, async () => {
    const unread = await readOpenLinks(context, loadInvoice(context, invoiceId));
    const invoice = loadInvoice(context, invoiceId);
    const links = linksOf(context, invoice);
    const refusal =
      refuseToLink(context, invoice) ??
      (links.some(isArriving) ? new Refusal("WRONG_STATE", "A payment is already on its way.") : undefined);
    if (refusal) return refusal;

    const current = links.findLast(
      (link) => link.intent.amountCents === invoice.balanceCents && isUsable(context, link),
    );
    // Without the rail's word, an earlier link may have been paid.
    const link = current?.intent ?? unread ?? (await makeLink(context, invoice, links));
    if (link instanceof Refusal) return link;
    const url = link.result?.url;
    return url === undefined ? new Refusal("RAIL_UNAVAILABLE") : { url: publicPayUrl(url, origin) };
  });
}

/** One whose send is in doubt counts, so that no second is made before the rail has said. */
function isUsable({ clock }: Lifecycle, { intent, outcome }: Link): boolean {
  const endsAt = intent.result?.link_expires_at;
  if (outcome !== "unpaid") return isIn(IN_FLIGHT_STATES, intent.state) && clock() < (intent.resendUntilMs ?? 0);
  return endsAt === undefined || clock() < Date.parse(endsAt) - LEAST_LIFE_LEFT_MS;
}

/** In case a webhook was lost. Answers why one could not be read. */
async function readOpenLinks(context: Lifecycle, invoice: Invoice): Promise<Refusal | undefined> {
  const open = linksOf(context, invoice).filter(({ outcome }) => outcome === "unpaid");
  if (open.length === 0) return undefined;
  if (readsIn(context.db).add(invoice.id, context.clock()).count > RAIL_READS_IN_A_MINUTE)
    return new Refusal("RATE_LIMITED");
  for (const { intent } of open.slice(-RAIL_READS_IN_A_MINUTE)) {
    const [rail, id] = [railToAsk(context, intent), intent.recordId ?? ""];
    const read =
      rail instanceof Refusal
        ? undefined
        : await context.locks.run(id, () => context.recordTypes.payment.read(context, rail, id));
    if (read instanceof Refusal && read.code === "RAIL_UNAVAILABLE") return read;
  }
  return undefined;
}

async function makeLink(context: Lifecycle, invoice: Invoice, earlier: Link[]): Promise<Intent | Refusal> {
  const today = utcDay(context.clock());
  const madeToday = earlier.filter(({ intent }) => utcDay(intent.createdAtMs) === today).length;
  if (
    madeToday >= MOST_LINKS_IN_A_DAY.ofAnInvoice ||
    readCounter(context, "invoice_links", today) >= MOST_LINKS_IN_A_DAY.inAll
  ) {
    return new Refusal("RATE_LIMITED");
  }
  const connection = defaultRail(context);
  const maxDays = connection instanceof Refusal ? undefined : connection.rail.capabilities.maxLinkDays;
  const input = {
    // The invoice lists a link in the transaction that proposes it, so no key is needed to find it again.
    idempotency_key: newId("link"),
    amount_zar: toRands(invoice.balanceCents),
    reference: invoice.number,
    expires_in_days: Math.min(DEFAULT_LINK_DAYS, maxDays ?? Infinity),
  };
  return carryOutFor(context, invoice, "create_payment", input);
}

/** Cancels the links for an earlier balance, where the rail can. Answers whether there is nothing more to try. */
export function retireLinks(context: Lifecycle, invoiceId: string): Promise<boolean> {
  return context.locks.run(invoiceId, async () => {
    const invoice = loadInvoice(context, invoiceId);
    for (const { intent } of linksOf(context, invoice))
      for (const each of [intent, ...intentsAbout(context, lockKey(intent))])
        withdraw(context, each.id, "It was not sent.");
    const links = linksOf(context, invoice);
    const outcomes = [];
    for (const { intent } of links.filter((link) => isOutdated(invoice, link))) {
      const isCancelling = intentsAbout(context, lockKey(intent)).some(
        ({ kind, state }) => kind === "cancel_payment" && isIn(IN_FLIGHT_STATES, state),
      );
      const input = { idempotency_key: newId("cancel"), payment_id: intent.recordId };
      outcomes.push(isCancelling ? undefined : await carryOutFor(context, invoice, "cancel_payment", input));
    }
    const mayPass = (outcome: unknown): boolean =>
      outcome instanceof Refusal && (outcome.code === "FROZEN" || outcome.code === "RAIL_UNAVAILABLE");
    return !outcomes.some(mayPass) && !links.some(({ intent }) => isIn(IN_FLIGHT_STATES, intent.state));
  });
}

/** What was not sent at once, through a refusal or a crash, must not wait in the owner's inbox. */
function withdraw(context: Lifecycle, intentId: string, detail: string): void {
  const intent = loadIntent(context, intentId);
  if (intent.state !== "approved" || !intent.approvers.includes(INVOICE_APPROVAL)) return;
  const event = { type: "intent_cancelled", actor: ACTOR, detail } as const;
  context.transact(() => moveIntent(context, intent, { state: "cancelled" }, event));
}

async function carryOutFor(
  context: Lifecycle,
  invoice: Invoice,
  kind: "create_payment" | "cancel_payment",
  given: ProposalInput,
): Promise<Intent | Refusal> {
  const caller = { actor: ACTOR, name: "The invoice's page", origin: "" };
  const input = {
    ...given,
    isRepeatJudged: true,
    invoice: { invoice_id: invoice.id, customer_id: invoice.customerId },
  } as const;
  const proposed = await propose(context, caller, kind, input, {
    approval: { actor: INVOICE_APPROVAL, billedBy: invoice.intentId },
  });
  if (proposed instanceof Refusal) return proposed;
  const sent = await executeIntent(context, caller, proposed);
  if (!(sent instanceof Refusal)) return loadIntent(context, proposed.intent_id);
  withdraw(context, proposed.intent_id, sent.message);
  return sent;
}

/** Keeps an invoice in step with its links, in the transaction of whatever changes them. */
export function followLinks(
  context: Lifecycle,
  { type, operation, intent_id = "", preview, payment_id, result }: AuditEntry,
): void {
  if (type === "intent_proposed" && operation === "create_payment" && preview?.invoice) {
    const invoice = loadInvoice(context, preview.invoice.invoice_id);
    updateInvoice(context, invoice, { linkIds: [...invoice.linkIds, intent_id] });
    addToCounter(context, "invoice_links", utcDay(context.clock()), 1);
    tidyLinks(context, invoice, context.clock() + MINUTE_MS);
  }
  // After a restore, a link may be known again whose invoice is not.
  const recalledFor = type === "intent_recalled" && operation === "create_payment" && preview?.invoice?.invoice_id;
  const owner = recalledFor ? findInvoice(context, recalledFor) : undefined;
  if (owner && !(owner instanceof Refusal))
    updateInvoice(context, owner, { linkIds: [...new Set([...owner.linkIds, intent_id])] });
  const paymentId = type === "payment_updated" || type === "refund_updated" ? payment_id : result?.payment_id;
  const records = paymentId === undefined ? [] : recordsUnder(context, { id: paymentId });
  const payment = records.find((record) => record.type === "payment");
  const invoiceId = payment?.intentId && loadIntent(context, payment.intentId).preview.invoice?.invoice_id;
  const invoice = invoiceId ? findInvoice(context, invoiceId) : undefined;
  if (!payment?.intentId || !invoice || invoice instanceof Refusal) return;

  // A refund that is on its way may yet fail, and the customer would then have been asked to pay twice.
  const refunds = records.filter((record) => record.type === "refund" && stageOf(record) === "settled");
  const arrivedCents = outcomeOfRecord(payment) === "paid" ? (payment.amountCents ?? 0) : 0;
  // Negative if it was refunded, and its own money never arrived.
  const amountCents = refunds.reduce((cents, refund) => cents - (refund.amountCents ?? 0), arrivedCents);
  const atMs = payment.settledAtMs ?? context.clock();
  if (amountCents !== 0)
    savePayment(context, invoice, { id: payment.intentId, method: "link", amountCents, atMs, lineId: null });
  else removePayment(context, invoice, payment.intentId);
}
