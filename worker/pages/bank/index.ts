import { Hono } from "hono";
import type { App, RequestContext } from "../../http/context.ts";
import { PAGE_FIELD, readForm, readSent } from "../../http/forms.ts";
import { upload } from "../imports/index.ts";
import { change } from "../parts/change.tsx";
import { bankLinePath } from "../parts/invoice-rows.tsx";
import { pathTo } from "../parts/visit.ts";
import { showAccountForm, showBusiness } from "./business.tsx";
import { SECTION, showLine } from "./line.tsx";
import { showStatements, showUploadForm } from "./statements.tsx";

/** Stays in the list, if that is where it was decided. */
async function decide(
  c: RequestContext,
  action: "match_bank_line" | "mark_bank_line" | "match_payout" | "unmatch_payouts",
  said: string,
): Promise<Response> {
  const isFromList = (await readSent(c)).get(PAGE_FIELD) === pathTo(c.var.visit, SECTION);
  const done = isFromList ? SECTION : bankLinePath(c.req.param("line_id") ?? "");
  return change(c, action, { ...c.req.query(), ...c.req.param() }, { done, said });
}

const SAVED = { done: "/business", said: "Saved." };

export const bankPages = new Hono<App>()
  .get("/bank", showStatements)
  .get("/bank/upload", showUploadForm)
  .post("/bank/upload", (c) => upload(c, "statement"))
  .get("/bank/lines/:line_id", (c) => showLine(c, c.req.param("line_id")))
  .post("/bank/lines/:line_id/match/:invoice_id", (c) => decide(c, "match_bank_line", "Matched."))
  .post("/bank/lines/:line_id/mark/:as", (c) => decide(c, "mark_bank_line", "Saved."))
  .post("/bank/lines/:line_id/payout/:intent_id", (c) => decide(c, "match_payout", "Matched."))
  .post("/bank/lines/:line_id/payout", (c) => decide(c, "unmatch_payouts", "Undone."))
  .get("/business", showBusiness)
  .post("/business/name", async (c) => change(c, "set_business_name", await readForm(c), SAVED))
  .get("/business/account", showAccountForm)
  .post("/business/account", async (c) => change(c, "set_bank_account", await readForm(c), SAVED));
