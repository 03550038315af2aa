import { Hono } from "hono";
import type { App } from "../../http/context.ts";
import { change } from "../parts/change.tsx";
import { propose } from "../parts/propose.tsx";
import { showNewPayeeForm, showReplacementForm } from "./account-form.tsx";
import { payeePath, showPayees, showWhomToPay } from "./list.tsx";
import { askToErase, showPayee } from "./payee.tsx";
import { showPayoutForm } from "./payout-form.tsx";

const CHANGES = [
  ["disable", "disable_payee", {}],
  ["enable", "enable_payee", {}],
  ["erase", "erase_payee", {}],
  ["lift-retirement", "lift_retirement", {}],
  ["recurring", "mark_recurring", { recurring: true }],
  ["not-recurring", "mark_recurring", { recurring: false }],
] as const;

export { remittancePages } from "./remittance.tsx";

export const payeePages = new Hono<App>()
  .get("/payees", showPayees)
  .get("/payees/pay", showWhomToPay)
  .get("/payees/new", showNewPayeeForm)
  .post("/payees/new", (c) => propose(c, "add_payee"))
  .get("/payees/:id", (c) => showPayee(c, c.req.param("id")))
  .get("/payees/:id/pay", (c) => showPayoutForm(c, c.req.param("id")))
  .post("/payees/:id/pay", (c) => propose(c, "create_payout", { payee_id: c.req.param("id") }))
  .get("/payees/:id/replace", (c) => showReplacementForm(c, c.req.param("id")))
  .post("/payees/:id/replace", (c) => propose(c, "add_payee", { replaces: c.req.param("id") }))
  .get("/payees/:id/erase", (c) => askToErase(c, c.req.param("id")));

for (const [deed, action, more] of CHANGES) {
  payeePages.post(`/payees/:id/${deed}`, (c) => {
    const payee_id = c.req.param("id");
    return change(c, action, { payee_id, ...more }, { done: payeePath(payee_id) });
  });
}
