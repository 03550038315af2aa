import type { Agent } from "./agent.ts";
import { invoiceToBill, MILL } from "./bakery.ts";

/** A few requests that wait for the owner. One deserves a second look. */
export async function leaveRequestsWaiting(agent: Agent): Promise<void> {
  const [mill] = (await agent.call("list_payees", { name: MILL.name })).items;
  await agent.propose("create_payout", {
    payee_id: mill?.payee_id,
    amount_zar: "2875.00",
    reference: "SFM-8907",
    rail: "bank",
    note: "This week's flour.",
  });
  await agent.propose("add_payee", {
    name: MILL.name,
    bank: "Capitec",
    account_number: "1234598765",
    replaces: mill?.payee_id,
    note: "An email says that their bank details have changed.",
  });
  await agent.propose("create_invoices", {
    invoices: [invoiceToBill({ number: "INV-106", customer: "Tafelberg Deli", amount_zar: "3120.00", dueInDays: 30 })],
  });
}
