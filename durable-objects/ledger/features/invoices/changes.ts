import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import { newId } from "../../../../core/values/credentials.ts";
import { signedRands, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { eraseParty, partyName } from "../books/index.ts";
import { isArriving, isOutdated, linksOf } from "./links.ts";
import type { Invoice } from "./schema.ts";
import { findInvoice, paidCentsOf, paymentsOf, rebalance, removePayment, savePayment } from "./store.ts";
import { showInvoice } from "./view.ts";

type Detail = ActionOutput<"get_invoice">;

function showDetail(context: Lifecycle, caller: Caller, invoice: Invoice): Detail {
  const links = linksOf(context, invoice);
  return {
    invoice: showInvoice(context, caller, invoice),
    customer_id: invoice.customerId,
    intent_id: invoice.intentId,
    is_arriving: links.some(isArriving),
    has_outdated_link: links.some((link) => isOutdated(invoice, link)),
    payments: paymentsOf(context, invoice).map(({ id, method, amountCents, seenCents, atMs, lineId }) => ({
      entry_id: id,
      method,
      amount_zar: signedRands(amountCents),
      bears_out_zar: seenCents > 0 ? toRands(seenCents) : undefined,
      at: isoTime(atMs),
      payment_id: links.find(({ intent }) => intent.id === id)?.intent.recordId ?? undefined,
      intent_id: method === "statement" || method === "given_back" ? undefined : id,
      line_id: lineId ?? undefined,
    })),
  };
}

function changeInvoice(
  context: Lifecycle,
  caller: Caller,
  invoiceId: string,
  change: (invoice: Invoice) => Invoice | Refusal,
): Detail | Refusal {
  return context.transact(() => {
    const invoice = findInvoice(context, invoiceId);
    const changed = invoice instanceof Refusal ? invoice : change(invoice);
    return changed instanceof Refusal ? changed : showDetail(context, caller, changed);
  });
}

export function getInvoice(
  context: Lifecycle,
  caller: Caller,
  { invoice_id }: ActionInput<"get_invoice">,
): Detail | Refusal {
  const invoice = findInvoice(context, invoice_id);
  return invoice instanceof Refusal ? invoice : showDetail(context, caller, invoice);
}

export function voidInvoice(
  context: Lifecycle,
  caller: Caller,
  { invoice_id }: ActionInput<"void_invoice">,
): Detail | Refusal {
  return changeInvoice(context, caller, invoice_id, (invoice) => {
    if (invoice.status === "void") return invoice;
    appendEntry(context, {
      type: "invoice_voided",
      actor: caller.actor,
      invoice_id,
      amount_zar: toRands(invoice.amountCents),
    });
    return rebalance(context, invoice, true);
  });
}

export function undoInvoicePayment(
  context: Lifecycle,
  caller: Caller,
  { invoice_id, entry_id }: ActionInput<"undo_invoice_payment">,
): Detail | Refusal {
  return changeInvoice(context, caller, invoice_id, (invoice) => {
    const payments = paymentsOf(context, invoice);
    const payment = payments.find(({ id }) => id === entry_id);
    if (!payment) return invoice;
    if (payment.method === "link")
      return new Refusal("WRONG_STATE", "This was paid by link, which the rail confirms. To give it back, refund it.");
    if (paidCentsOf(payments.filter((each) => each !== payment)) < 0)
      return new Refusal("WRONG_STATE", "Some of this is recorded as given back. Undo that first.");
    const facts = {
      invoice_id,
      line_id: payment.lineId ?? undefined,
      amount_zar: toRands(Math.abs(payment.amountCents) + payment.seenCents),
    };
    appendEntry(context, { type: "invoice_payment_undone", actor: caller.actor, ...facts });
    return removePayment(context, invoice, payment.id);
  });
}

export function giveBackOverpayment(
  context: Lifecycle,
  caller: Caller,
  { invoice_id }: ActionInput<"give_back_overpayment">,
): Detail | Refusal {
  return changeInvoice(context, caller, invoice_id, (invoice) => {
    const amountCents = invoice.balanceCents;
    if (amountCents >= 0) return invoice;
    appendEntry(context, {
      type: "overpayment_given_back",
      actor: caller.actor,
      invoice_id,
      amount_zar: toRands(-amountCents),
    });
    return savePayment(context, invoice, {
      id: newId("back"),
      method: "given_back",
      amountCents,
      atMs: context.clock(),
      lineId: null,
    });
  });
}

export function eraseCustomer(
  context: Lifecycle,
  { actor, signedSeq }: Caller,
  { customer_id }: ActionInput<"erase_customer">,
): Record<string, never> | Refusal {
  if (partyName(context, customer_id) === undefined) return noSuchCustomer();
  context.transact(() => {
    eraseParty(context, customer_id);
    appendEntry(context, { type: "customer_erased", actor, signed_seq: signedSeq, customer_id });
  });
  return {};
}

export function noSuchCustomer(): Refusal {
  return new Refusal("NOT_FOUND", "There is no such customer.", { field: "customer_id" });
}
