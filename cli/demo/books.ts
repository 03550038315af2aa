import { writeFile } from "node:fs/promises";
import path from "node:path";
import { type Books, readBooks } from "../../core/books/books.ts";
import { displayDate } from "../../core/values/calendar.ts";
import { displayAmount, displayRands, signedCents } from "../../core/values/money.ts";
import { verifyChainFile } from "../exports/chain-file.ts";
import * as bakery from "./bakery.ts";
import { eventually, expectThat } from "./expectations.ts";
import type { Stage } from "./stage.ts";

const { INVOICES } = bakery;

function totalCents(amounts: (string | { amount_zar: string })[]): number {
  return amounts.reduce((sum, each) => sum + signedCents(typeof each === "string" ? each : each.amount_zar), 0);
}

// From the story's own figures, and nothing that the server said. The rent and the debit orders have yet to move.
const IN_CENTS = totalCents([
  INVOICES.byLink,
  INVOICES.byEft,
  INVOICES.alsoByEft,
  bakery.PART_PAYMENT_ZAR,
  bakery.SHOP_ORDER,
  bakery.PLANTED_ORDER,
]);
const OUT_CENTS = totalCents([...bakery.BILLS, ...bakery.WAGES, bakery.REFUND_ZAR, bakery.BANK_FEE_ZAR]);

function expectToAddUp(what: string, foundCents: number, expectedCents: number): void {
  expectThat(foundCents === expectedCents, `${what} to be ${displayRands(expectedCents)}, not ${foundCents} cents`);
}

async function monthEnd(stage: Stage, month: string): Promise<Books> {
  const books = await readBooks(async (cursor) => {
    const query = new URLSearchParams({ month, format: "xero", ...(cursor && { cursor }) });
    return { status: "ok", ...(await stage.owner("get_month", "GET", `/month?${query.toString()}`)) };
  });
  expectThat(books.status === "ok", `the books of ${month}`);
  expectThat(books.only_in_randgate.count + books.disputed.count === 0, "the provider to agree with Randgate");
  return books;
}

function amountsInXeroFile({ file = "" }: Books): string[] {
  const [, ...rows] = file.trim().split("\n");
  return rows.map((row) => row.split(",")[1] ?? "");
}

export async function closeTheBooks(stage: Stage): Promise<void> {
  const period = { from: bakery.dayFromToday(-bakery.MONTH_DAYS), to: bakery.dayFromToday(0) };
  stage.scene(`The books, from ${displayDate(period.from)} to ${displayDate(period.to)}`);
  await eventually(
    () => stage.agent.call("list_intents", { operation: "initiate_refund", outcome: "paid" }),
    ({ items }) => items.length === 1,
    "the refund to reach its customer",
  );
  await stage.server.operator.send("POST", "/money/check", { from: period.from });
  const { money_in_zar, money_out_zar, net_zar } = await stage.agent.call("summarise_money", period);
  expectToAddUp("money in", signedCents(money_in_zar), IN_CENTS);
  expectToAddUp("money out", signedCents(money_out_zar), OUT_CENTS);
  expectToAddUp("what is left", signedCents(net_zar), IN_CENTS - OUT_CENTS);
  const [moneyIn, moneyOut, net] = [money_in_zar, money_out_zar, net_zar].map(displayAmount);
  stage.say("agent", `${moneyIn} came in and ${moneyOut} went out, which leaves ${net}`);

  const amounts: string[] = [];
  for (const month of new Set([period.from, period.to].map((day) => day.slice(0, 7))))
    amounts.push(...amountsInXeroFile(await monthEnd(stage, month)));
  expectToAddUp("the bookkeeper's lines", totalCents(amounts), IN_CENTS - OUT_CENTS);
  stage.say("you", `download ${amounts.length} lines for the bookkeeper, which add up to the cent`);
}

export async function checkTheRecord(stage: Stage, scratch: string): Promise<void> {
  const { operator } = stage.server;
  const [checkpointFile, chainFile] = [path.join(scratch, "checkpoint.json"), path.join(scratch, "audit.jsonl")];
  await writeFile(checkpointFile, await operator.download("/audit/checkpoint"));
  const chain = await operator.download("/audit");
  const check = async (text: string): ReturnType<typeof verifyChainFile> => {
    await writeFile(chainFile, text);
    return verifyChainFile(chainFile, checkpointFile);
  };

  const honest = await check(chain);
  expectThat(honest.valid, "the audit log to verify");
  const altered = await check(chain.replace(`"${bakery.REFUND_ZAR}"`, '"25.00"'));
  expectThat(!altered.valid, "an altered amount to be caught");
  const accounts = [bakery.LINK_PAYER, bakery.MILL, ...bakery.WAGES, ...bakery.BREAD_CLUB];
  expectThat(!accounts.some(({ account_number }) => chain.includes(account_number)), "no account in the audit log");
  stage.say("you", `check the audit log offline: all ${honest.entries} entries are intact`);
}
