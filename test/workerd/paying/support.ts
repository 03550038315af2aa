import { expect } from "vitest";
import { DAY_MS, startOfSastDayMs } from "../../../core/values/calendar.ts";
import { type Agent, newAgent, rail } from "../support/actors.ts";
import { confirm } from "../support/imports.ts";
import { upload } from "../invoices/support.ts";
import { advance, http, ledger, operatorToken, ORIGIN } from "../support/world.ts";

export const OWN_ACCOUNT = { bank: "FNB", account_number: "62009990009", name: "Kelp Works" };

/** Two payees who can be paid. It is then Wednesday 13 March 2080. */
export async function withPayees(grant?: object): Promise<{ agent: Agent; karoo: string; protea: string }> {
  const agent = await newAgent(grant);
  const [karoo, protea] = [await agent.payee(), await agent.payee("Protea Print", "62002220002")];
  await advance(DAY_MS + 1000);
  return { agent, karoo, protea };
}

export const until = (day: string, hour = 7) => advance(startOfSastDayMs(day) + hour * 3_600_000 - Date.now());

export const sent = async () => (await rail()).payouts.map(({ amount_zar }: any) => amount_zar);

export const inbox = () => ledger().operate({ via: "session", origin: ORIGIN }, "get_inbox", {});

export const notices = async () => (await inbox()).notices.flatMap(({ reasons }: any) => reasons);

export async function download(intentId: string, query = "") {
  const response = await http(`/api/sandbox/intents/${intentId}/file${query}`, {
    method: "POST",
    headers: { authorization: `Bearer ${operatorToken}` },
  });
  const text = await response.text();
  return response.ok
    ? { text, codes: text.match(/RG[A-Z]{6}/g) ?? [], warning: response.headers.get("randgate-warning") }
    : JSON.parse(text);
}

/** Each row is a day of March, an amount and a description. */
export async function statement(...rows: [number, string, string][]) {
  const cells = rows.map(([day, amount, text]) =>
    [`2080-03-${day}`, text, ...(amount.startsWith("-") ? ["", amount.slice(1)] : [amount, ""])].join(),
  );
  const result = await confirm(await upload("statement", ["Date,Description,Money in,Money out", ...cells].join("\n")));
  expect(result).toMatchObject({ status: "ok" });
}
