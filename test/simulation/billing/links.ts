import { PAYER } from "../cast.ts";
import { hasArrived, sumOf } from "../model/books.ts";
import { insist, type Json } from "../model/facts.ts";
import { DAY } from "../time.ts";
import { ORIGIN } from "../workload/passkey.ts";
import { type BillingModel, countedCents, type Invoice, type Link } from "./model.ts";
import type { Shop } from "./shop.ts";

/** A link is replaced shortly before its end, and none ends sooner than this. */
const SURELY_LASTS_MS = DAY;

/** What its links have brought and kept, by the rail. */
export function linkedCents({ payments, refunds }: Json, { links }: Invoice) {
  const isOwn = ({ payment_id }: Json) => links.some(({ paymentId }) => paymentId === payment_id);
  return (
    sumOf(payments.filter((each: Json) => isOwn(each) && hasArrived(each))) -
    sumOf(refunds.filter((each: Json) => isOwn(each) && each.state === "completed"))
  );
}

/** A customer presses Pay, perhaps twice at once. Gives the link that opens. */
export async function pressPay(shop: Shop, invoice: Invoice) {
  const { office, model, random } = shop;
  const before = await shop.atRail((rail) => rail.state());
  const press = () => office.world.ledger.call((object) => object.payInvoice(invoice.token ?? "", ORIGIN));
  const times = random.pick([1, 1, 2]);
  const answers: Json = await office.persist("customer: presses Pay", () =>
    Promise.all(Array.from({ length: times }, press)),
  );
  let link: Link | undefined;
  for (const { url, code } of answers) {
    if (!url) {
      model.count(`Pay refused ${code}`);
      continue;
    }
    const { paymentId, amountCents } = await shop.atRail((rail) =>
      rail.payPage(new URL(url).pathname.split("/").at(-1) ?? ""),
    );
    link = invoice.links.find((each) => each.paymentId === paymentId);
    model.count(link ? "invoice's link reused" : "invoice's link made");
    link ??= await admit(shop, invoice, { paymentId, cents: amountCents, madeAtMs: office.nowMs }, before);
  }
  return link;
}

/** Whether it can be paid, and the Ledger has not even tried to cancel it. */
export function staysOpen(model: BillingModel, { payments }: Json, { paymentId }: Link) {
  const cancellations = model.where(
    ({ kind, state, ask }) => kind === "cancel_payment" && state !== "cancelled" && ask.input.payment_id === paymentId,
  );
  const isPayable = payments.some(({ payment_id, state }: Json) => payment_id === paymentId && state === "pending");
  return isPayable && cancellations.length === 0;
}

async function admit(shop: Shop, invoice: Invoice, link: Link, before: Json) {
  const atRail = await shop.atRail((rail) => rail.state());
  const twins = invoice.links.filter(
    ({ cents, madeAtMs }) => cents === link.cents && link.madeAtMs < madeAtMs + SURELY_LASTS_MS,
  );
  const isSecond = twins.some((twin) => staysOpen(shop.model, atRail, twin));
  insist("once", !isSecond, `${invoice.number} has two links open for one balance`);
  const owedCents = invoice.cents - countedCents(invoice) - invoice.writtenOffCents - linkedCents(before, invoice);
  insist("once", !invoice.isVoid && link.cents <= owedCents, `${invoice.number} has a link for more than is owed`);
  invoice.links.push(link);
  return link;
}

export async function payLink(shop: Shop, invoice: Invoice, link: Link | undefined) {
  // A statement cannot tell an EFT from the rail's credit of the same sum under the same number.
  if (!link || invoice.receipts.some(({ cents }) => cents === link.cents)) return;
  if (!(await shop.atRail((rail) => rail.pay(link.paymentId, PAYER))).ok) return;
  link.isPaid = true;
  shop.model.count("invoice paid by link");
}
