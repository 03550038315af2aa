import { displayDate } from "../../core/values/calendar.ts";
import { addMonths } from "../../core/values/days.ts";
import { displayAmount, toCents } from "../../core/values/money.ts";
import { counted } from "../../core/values/text.ts";
import {
  ACCOUNT,
  BREAD_CLUB,
  CLUB_FEE_ZAR,
  dayFromToday,
  earlierStatement,
  INVOICES,
  invoiceToBill,
  LINK_PAYER,
  PART_PAYMENT_ZAR,
  statementFile,
} from "./bakery.ts";
import { eventually, expectThat } from "./expectations.ts";
import type { Stage } from "./stage.ts";

export async function billCustomers(stage: Stage): Promise<void> {
  stage.scene("Bill the customers");
  const { accounts } = await stage.owner("set_bank_account", "PUT", "/bank-account", ACCOUNT);
  stage.say("you", `name the bank account: ${accounts[0]?.name}, ${accounts[0]?.account_number}`);

  const billing = await stage.agent.propose("create_invoices", {
    invoices: Object.values(INVOICES).map(invoiceToBill),
  });
  const { invoices, amount_zar } = billing.preview;
  await stage.agent.refused("APPROVAL_REQUIRED", "execute_intent", { intent_id: billing.intent_id });
  stage.say("agent", `asks to bill ${invoices?.count} customers ${displayAmount(amount_zar)}, and has to wait for you`);
  await stage.approveAndSend(billing);
  stage.say("you", "approve, and each invoice gets a page at which to pay");

  const [invoice] = (await stage.agent.call("list_invoices", { search: INVOICES.byLink.number })).items;
  expectThat(invoice !== undefined, "the invoices to be listed");
  await pressButton(await pressButton(invoice.url), LINK_PAYER);
  stage.say("customer", `${invoice.customer} opens its link, and pays ${displayAmount(invoice.balance_zar)}`);
}

/** Sends a page's form as a browser would, and gives the address to which that leads. */
async function pressButton(url: string, fields: Record<string, string> = {}): Promise<string> {
  const { status, headers } = await fetch(url, {
    method: "POST",
    headers: { origin: new URL(url).origin },
    body: new URLSearchParams(fields),
    redirect: "manual",
  });
  expectThat(status === 303, `the customer's form to be accepted, but it got HTTP ${status}`);
  return new URL(headers.get("location") ?? "", url).href;
}

export async function seeWhoOwes(stage: Stage): Promise<void> {
  stage.scene("See who owes");
  const { added, matched } = await stage.upload("statement", statementFile(earlierStatement()));
  stage.say("you", `upload the bank statement, of ${added} lines`);
  const [doubtful] = (await stage.owner("list_suggestions", "GET", "/bank-lines/suggested")).items;
  const likely = doubtful?.suggestions[0]?.invoice;
  expectThat(doubtful !== undefined && likely?.number === INVOICES.inPart.number, "a question about the part payment");
  stage.say("Randgate", `finds ${matched} invoices paid in full by EFT, and asks about one more`);
  await stage.server.operator.send("POST", `/bank-lines/${doubtful.source_id}/match`, {
    invoice_id: likely.invoice_id,
  });
  stage.say("you", `say yes: that ${displayAmount(doubtful.amount_zar)} is part of ${likely.number}`);

  const { items, totals } = await eventually(
    () => stage.agent.call("list_invoices", { status: "open" }),
    (open) => open.items.every(({ number }) => number !== INVOICES.byLink.number),
    "the payment by link to arrive",
  );
  const owedCents = toCents(INVOICES.late.amount_zar) + toCents(INVOICES.inPart.amount_zar) - toCents(PART_PAYMENT_ZAR);
  expectThat(toCents(totals.balance_zar) === owedCents, "only the late invoice and the rest of another to be owed");
  stage.say("agent", `says that you are still owed ${displayAmount(totals.balance_zar)}:`);
  for (const { customer, balance_zar, days_overdue, due_date } of items) {
    const when = days_overdue ? `${counted(days_overdue, "day")} late` : `due on ${displayDate(due_date)}`;
    stage.say("", `  ${displayAmount(balance_zar)} by ${customer}, ${when}`);
  }
}

/** The next 25th that leaves the notice which a collection needs, even if midnight passes meanwhile. */
function nextClubDay(): string {
  const soonest = dayFromToday(4);
  const inThatMonth = addMonths(soonest, 0, 25);
  return inThatMonth >= soonest ? inThatMonth : addMonths(inThatMonth, 1);
}

export async function collectDebitOrders(stage: Stage): Promise<void> {
  stage.scene("Collect the bread club's debit orders");
  const collection_date = nextClubDay();
  const terms = { bank: "Capitec", instalment_zar: CLUB_FEE_ZAR, collection_day: Number(collection_date.slice(8)) };
  for (const member of BREAD_CLUB) {
    const mandate = { ...member, ...terms, label: member.name };
    await stage.approveAndSend(await stage.agent.propose("create_debicheck_mandate", mandate));
  }
  await stage.server.operator.send("POST", "/rail/mandates");
  const { items } = await eventually(
    () => stage.agent.call("list_mandates", { status: "granted" }),
    (granted) => granted.items.length === BREAD_CLUB.length,
    "every member's debit order to be authorised",
  );
  stage.say("customer", `${counted(items.length, "member")} agree to a debit order, at their own banks`);

  const run = await stage.agent.propose("create_collection_run", { collection_date });
  await stage.approve(run);
  await stage.fileOf(run);
  const { amount_zar, collection_date: day = "" } = run.preview;
  stage.say("you", `approve ${displayAmount(amount_zar)} for ${displayDate(day)}, and get the provider's file`);
}
