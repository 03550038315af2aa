import { Hono } from "hono";
import type { ListedMandate } from "../../../core/contract/tools/mandates.ts";
import type { App, RequestContext } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { upload } from "../imports/index.ts";
import { change } from "../parts/change.tsx";
import { collectionRunPath } from "../parts/intent-rows.tsx";
import { memberPath } from "../parts/mandate-terms.tsx";
import { propose } from "../parts/propose.tsx";
import { SECTION, showCollections } from "./collections.tsx";
import { askToErase, showChangeForm, showCollectForm, showEndForm, showUploadForm } from "./forms.tsx";
import { showMember, showMembers, withMember } from "./members.tsx";
import { askToWithdraw, showFile, showRun } from "./run.tsx";

function about(
  show: (c: RequestContext, member: ListedMandate) => Promise<Response>,
): (c: RequestContext) => Promise<Response> {
  return (c) => withMember(c, (member) => show(c, member));
}

async function label(c: RequestContext, { mandate_id }: ListedMandate): Promise<Response> {
  return change(
    c,
    "label_mandate",
    { ...(await readForm(c)), mandate_id },
    { done: memberPath(mandate_id), said: "Saved." },
  );
}

function erase(c: RequestContext, { mandate_id, intent_id }: ListedMandate): Promise<Response> {
  return change(c, "erase_customer", { customer_id: intent_id }, { done: memberPath(mandate_id), said: "Erased." });
}

function withdraw(c: RequestContext, intent_id: string): Promise<Response> {
  const next = { done: collectionRunPath(intent_id), said: "Recorded." };
  return change(
    c,
    "withdraw_collections",
    { intent_id },
    { ...next, isAlreadyDone: ({ code }) => code === "WRONG_STATE" },
  );
}

export const debitOrderPages = new Hono<App>()
  .basePath(SECTION)
  .get("/", showMembers)
  .get("/upload", (c) => showUploadForm(c, "mandates"))
  .post("/upload", (c) => upload(c, "mandates"))
  .get("/results", (c) => showUploadForm(c, "collection_results"))
  .post("/results", (c) => upload(c, "collection_results"))
  .get("/collect", showCollectForm)
  .post("/collect", (c) => propose(c, "create_collection_run"))
  .get("/collections", showCollections)
  .get("/runs/:intent_id", (c) => showRun(c, c.req.param("intent_id")))
  .post("/runs/:intent_id", (c) =>
    change(c, "download_file", c.req.param(), { done: (made) => showFile(c, c.req.param("intent_id"), made) }),
  )
  .post("/runs/:intent_id/retry", (c) => propose(c, "create_collection_run", { retry_of: c.req.param("intent_id") }))
  .get("/runs/:intent_id/withdraw", (c) => askToWithdraw(c, c.req.param("intent_id")))
  .post("/runs/:intent_id/withdraw", (c) => withdraw(c, c.req.param("intent_id")))
  .get("/members/:mandate_id", about(showMember))
  .post("/members/:mandate_id/label", about(label))
  .get("/members/:mandate_id/change", about(showChangeForm))
  .post("/members/:mandate_id/change", (c) => propose(c, "amend_mandate", c.req.param()))
  .get("/members/:mandate_id/end", about(showEndForm))
  .post("/members/:mandate_id/end", (c) => propose(c, "cancel_mandate", c.req.param()))
  .get("/members/:mandate_id/erase", about(askToErase))
  .post("/members/:mandate_id/erase", about(erase));
