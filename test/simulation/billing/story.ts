import { PAYER } from "../cast.ts";
import { hasArrived, isCompleted, sumOf } from "../model/books.ts";
import { insist, type Json, toCents, toRands, total } from "../model/facts.ts";
import { dateOf, dayFrom, timeOn } from "../paying/calendar.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { someOutage } from "../workload/choices.ts";
import { chooseRailBehaviour } from "../workload/outside.ts";
import { writeInvoices } from "./files.ts";
import { linkedCents, payLink, pressPay, staysOpen } from "./links.ts";
import { BillingModel, countedCents, CUSTOMERS, type Invoice, uncounted } from "./model.ts";
import { Shop } from "./shop.ts";
import { importStatement, resolveOtherCredits, resolveSuggestions, settle } from "./statements.ts";

const MOVES_PER_RUN = 150;
const DAYS_TO_SETTLE = 4;

export const BILLING_STORY = {
  Model: BillingModel,
  // Among these, a date such as 03/04 can be read either way.
  startsBy: ["2031-03-01", "2031-06-25", "2031-12-28"].map((date) => timeOn(dayFrom(date), 0)),
};

function newInvoice({ random, model, office }: Shop): Invoice {
  // One number is the start of another, and some amounts are alike.
  const number = `INV-${[1, 10, 100][model.invoices.size % 3]}${Math.floor(model.invoices.size / 3) || ""}`;
  const cents = random.chance(0.3) ? 120_000 : 2 * random.between(5000, 150_000);
  const part = 2 * random.between(500, 4000) + 1;
  const instalments = random.pick([[cents], [cents, cents], [cents / 2, cents / 2], [part, cents - part]]);
  const tallies = { receipts: [], links: [], recorded: [], matched: [], borneOut: [], writtenOffCents: 0 };
  const invoice = {
    number: model.invoices.has(number) ? `INV-X${model.invoices.size}` : number,
    customer: random.pick(CUSTOMERS),
    dueDay: office.today + random.between(-5, 12),
    cents,
    instalments,
    ...tallies,
  };
  model.invoices.set(invoice.number, invoice);
  return invoice;
}

async function listInvoices({ office }: Shop) {
  const pages = [await office.must("list_invoices")];
  while (pages.at(-1).next_cursor) pages.push(await office.must("list_invoices", { cursor: pages.at(-1).next_cursor }));
  return { items: pages.flatMap(({ items }) => items), totals: pages[0].totals };
}

/** An agent asks, or the owner uploads the whole export. Either may hold what has been billed before. */
async function bill(shop: Shop) {
  const { random, model } = shop;
  const fresh = Array.from({ length: random.between(1, 2) }, () => newInvoice(shop));
  let intentId: string | undefined;
  if (random.chance(0.5)) {
    const again = random.chance(0.2) ? model.billed.slice(-1) : [];
    const invoices = [...again, ...fresh].map(({ number, customer, cents, dueDay }) => ({
      number,
      customer,
      amount_zar: toRands(cents),
      due_date: dateOf(dueDay),
    }));
    const answer = await shop.propose("create_invoices", { invoices });
    if (answer.status === "ok") intentId = answer.intent_id;
  } else intentId = await uploadInvoices(shop, fresh);
  if (intentId) await shop.approve(intentId);

  const { items } = await listInvoices(shop);
  insist("once", new Set(items.map(({ number }) => number)).size === items.length, "a number was billed twice");
  for (const { number, invoice_id, url, customer, amount_zar, due_date } of items) {
    const invoice = model.invoices.get(number);
    const isAsAsked =
      invoice?.customer === customer && invoice?.cents === toCents(amount_zar) && invoice.dueDay === dayFrom(due_date);
    insist("approved", invoice && isAsAsked && (invoice.id || fresh.includes(invoice)), `${number} is not as approved`);
    Object.assign(invoice, { id: invoice_id, token: url.split("/").at(-1) });
  }
}

async function uploadInvoices(shop: Shop, fresh: Invoice[]) {
  const { billed } = shop.model;
  const file = writeInvoices(shop.random, [...billed, ...fresh]);
  const { import_id, rows, left_out } = await shop.review("invoices", file);
  const read = rows.map((row: Json) => [row.number, row.customer, row.due_date, toCents(row.outstanding_zar)]);
  const meant = fresh.map(({ number, customer, dueDay, cents }) => [number, customer, dateOf(dueDay), cents]);
  insist("read", read.join() === meant.join(), `it read ${read.join(" ")} in\n${file.content}`);
  insist(
    "read",
    left_out.length === billed.length,
    `${left_out.length} of ${billed.length} rows are shown as left out`,
  );
  shop.model.count("invoices uploaded");
  const answer = await shop.office.operate("confirm_import", { import_id });
  return answer.status === "ok" ? answer.intent_id : undefined;
}

/** A customer pays by EFT, under a reference that may be no help, or in cash. */
function payDirectly({ random, office, postings }: Shop, invoice: Invoice) {
  const { number, customer, instalments, links, receipts } = invoice;
  const text = random.pick([number, number, `PAYMENT ${number}`, number.replace("-", ""), customer.toUpperCase()]);
  const day = office.today + random.between(0, 2);
  for (const cents of instalments.splice(0, random.between(1, 2))) {
    if (links.some((link) => link.isPaid && link.cents === cents)) continue;
    // Only a part of the whole is an odd number of cents.
    const isCash = cents % 2 === 1 && cents < invoice.cents / 2 && random.chance(0.8);
    receipts.push({ method: isCash ? "cash" : "eft", cents });
    // Nobody could tell two such credits apart, of two invoices.
    const isUnclear = postings.some((each) => each.text === text && each.cents === cents && each.invoice !== invoice);
    if (!isCash) postings.push({ day, cents, text: isUnclear ? number : text, invoice });
  }
}

/** An agent hears of a payment, and does not know whether it has come off already. */
async function record(shop: Shop, invoice: Invoice) {
  const { cents, method } = shop.random.pick(invoice.receipts) ?? {};
  if (!cents) return;
  const input = { invoice_id: invoice.id, amount_zar: toRands(cents), method };
  let answer = await shop.propose("record_payment", input);
  if (answer.code === "DUPLICATE_SUSPECTED")
    answer = await shop.propose("record_payment", { ...input, not_duplicate_of: answer.intent_id });
  if (answer.status !== "ok") return;
  const isWarned = answer.preview.warnings.length > 0;
  if (isWarned) shop.model.count("recorded payment warned of");
  shop.waiting.set(answer.intent_id, () => !isWarned || uncounted(invoice, cents) > 0);
  if (shop.random.chance(0.6)) await shop.approve(answer.intent_id);
}

async function carryOut(shop: Shop, tool: string, input: Json) {
  const { status, intent_id } = await shop.propose(tool, input);
  if (status === "ok") await shop.approve(intent_id);
}

function refund(shop: Shop, { links }: Invoice) {
  const link = links.findLast(({ isPaid }) => isPaid);
  const amount_zar = toRands(shop.random.pick([link?.cents ?? 0, 2000]));
  return link && carryOut(shop, "initiate_refund", { payment_id: link.paymentId, amount_zar, reason: "duplicate" });
}

async function makeVoid({ office }: Shop, invoice: Invoice) {
  invoice.isVoid ||= (await office.operate("void_invoice", { invoice_id: invoice.id })).status === "ok";
}

const withInvoice = (move: (shop: Shop, invoice: Invoice) => unknown) => (shop: Shop) => {
  const invoice = shop.random.pick(shop.model.billed.slice(-5));
  return invoice && move(shop, invoice);
};

const MOVES: [weight: number, move: (shop: Shop) => unknown][] = [
  [5, bill],
  [7, withInvoice(pressPay)],
  [6, withInvoice(async (shop, invoice) => payLink(shop, invoice, await pressPay(shop, invoice)))],
  [2, withInvoice((shop, invoice) => payLink(shop, invoice, shop.random.pick(invoice.links)))],
  [7, withInvoice(payDirectly)],
  [6, withInvoice(record)],
  [
    3,
    (shop) => {
      const isWorthIt = ({ matched, receipts }: Invoice) => matched.length > 0 || receipts[0]?.method === "cash";
      const invoice = shop.random.recent(shop.model.billed.filter(isWorthIt));
      return invoice && record(shop, invoice);
    },
  ],
  [2, withInvoice(refund)],
  [0.5, withInvoice(makeVoid)],
  [
    1,
    withInvoice((shop, { id }) =>
      carryOut(shop, "record_payment", { invoice_id: id, amount_zar: "7.77", method: "write_off" }),
    ),
  ],
  [
    2,
    async (shop) => {
      for (const intentId of shop.waiting.keys()) await shop.approve(intentId);
    },
  ],
  [
    7,
    (shop) => {
      const to = shop.office.today - shop.random.pick([0, 0, 0, 1, 4]);
      return importStatement(shop, to - shop.random.pick([0, 2, 10]), to);
    },
  ],
  [3, resolveSuggestions],
  [
    1.5,
    (shop) => {
      const [amount_zar, reference] = [toRands(shop.random.between(1000, 90_000)), `ORDER-${shop.model.chain.length}`];
      return shop.atRail((rail) => rail.seedPayment({ amount_zar, reference, paid: true, payer: PAYER }));
    },
  ],
  [
    1.5,
    ({ postings, office, random }) =>
      postings.push({ day: office.today, cents: -random.pick([500, 500, 120_000]), text: "SERVICE CHARGE" }),
  ],
  [1.5, (shop) => shop.atRail((rail) => rail.armFault(shop.random.pick(["lose_money", "fail_refund", "refuse"]), 1))],
  [1.5, ({ office }) => office.world.network.goDown(someOutage(office.business, [2, 20, 600]))],
  [1.5, ({ office }) => office.world.stepClock()],
  [
    1,
    ({ office, random }) =>
      office.operate("patch_policy", {
        frozen: random.chance(0.4),
        money_in: { per_payment_zar: random.pick(["1500", "50000"]) },
      }),
  ],
];

/** Some weeks of invoices, which are paid by link, by EFT and in cash, and matched to statements. */
export async function billForWeeks(business: Business) {
  const shop = new Shop(business);
  const { office, random, model } = shop;
  const { world, today: firstDay } = office;
  await world.finish("setting up", () => chooseRailBehaviour(business));
  await world.finish("setting up", () => business.hire());
  await office.must("patch_policy", { agent_access: "execute" });
  await world.finish("setting up", () => business.mintKey(business.owner, "execute"));
  await shop.atRail((rail) => rail.setFloat(1e9));

  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    const { today } = office;
    await world.runUntil(office.nowMs + random.between(0, random.pick([5 * SECOND, 10 * MINUTE, 12 * HOUR])));
    if (office.today > today) await settle(shop);
    await random.weighted(MOVES)(shop);
    if (model.policy.frozen && random.chance(0.3)) await office.operate("patch_policy", { frozen: false });
  }
  world.hasFaults = false;
  await close(shop, firstDay);
}

async function close(shop: Shop, firstDay: number) {
  const { office, model } = shop;
  if (model.policy.frozen) await office.must("patch_policy", { frozen: false });
  await shop.atRail((rail) => rail.armFault("refuse", 0));
  for (const intentId of shop.waiting.keys()) await shop.approve(intentId);
  await office.world.runUntil(office.nowMs + HOUR);
  await settle(shop);
  await office.world.runUntil(office.nowMs + DAYS_TO_SETTLE * DAY);
  await importStatement(shop, firstDay, office.today);
  await resolveSuggestions(shop);
  await resolveOtherCredits(shop);
  await office.world.runUntil(office.nowMs + DAY);

  const atRail = await shop.atRail((rail) => rail.state());
  const { items, totals } = await listInvoices(shop);
  for (const shown of items) checkInvoice(model, model.invoices.get(shown.number) as Invoice, shown, atRail);
  const owedCents = total(items.map(({ balance_zar }) => ({ cents: toCents(balance_zar) })));
  insist("shown", toCents(totals.balance_zar) === owedCents, "the total owed is not that of the invoices");

  const expected =
    total(shop.postings.filter(({ isSettlement }) => !isSettlement)) +
    sumOf(atRail.payments.filter(hasArrived)) -
    sumOf(atRail.refunds.filter(isCompleted));
  const books = await office.call("summarise_money", { from: dateOf(firstDay - 1), to: dateOf(office.today) });
  const netCents = toCents(books.money_in_zar) - toCents(books.money_out_zar);
  insist("shown", netCents === expected, `the books net to ${netCents} cents, and the bank and rail to ${expected}`);
  model.count("books agreed with the customers");
}

function checkInvoice(model: BillingModel, invoice: Invoice, shown: Json, atRail: Json) {
  const { number, receipts, links, isVoid, writtenOffCents } = invoice;
  const missed = receipts.find(({ method, cents }) => method === "eft" && uncounted(invoice, cents) > 0);
  insist("shown", !missed, `an EFT of ${missed?.cents} cents never came off ${number}`);
  const leftCents = (isVoid ? 0 : invoice.cents) - countedCents(invoice) - linkedCents(atRail, invoice);
  const owedCents = leftCents > 0 ? Math.max(0, leftCents - writtenOffCents) : leftCents;
  const shownCents = toCents(shown.balance_zar) - toCents(shown.overpaid_zar ?? "0");
  insist("shown", shownCents === owedCents, `${number} shows ${shownCents} cents owed, not ${owedCents}`);
  const byBalance = [["overpaid"], ["paid", "written_off"], ["unpaid", "part_paid"]][Math.sign(owedCents) + 1];
  insist("shown", (isVoid ? ["void"] : byBalance)?.includes(shown.status), `${number} is ${shown.status}`);
  model.count(`invoice ended ${shown.status}`);

  for (const link of links.filter(({ cents }) => cents !== owedCents)) {
    insist("once", !staysOpen(model, atRail, link), `${number} keeps a link for an earlier balance`);
    model.count("link for an earlier balance was closed");
  }
}
