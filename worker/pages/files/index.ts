import { Hono } from "hono";
import type { App, RequestContext } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { change } from "../parts/change.tsx";
import { askToGetAgain, showFiles } from "./file.tsx";
import { LAYOUT_PATH, saveLayout, showLayout } from "./layout.tsx";
import { showReady } from "./ready.tsx";
import { askToWithdraw, withdraw } from "./withdraw.tsx";

export { FORMAT_LABELS, LAYOUT_PATH } from "./layout.tsx";
export { describeLine } from "./file.tsx";

function download(c: RequestContext, input: { intent_id: string; file_id?: string; date?: string }): Promise<Response> {
  return change(c, "download_file", input, { done: (made) => showReady(c, input.intent_id, made) });
}

export const filePages = new Hono<App>()
  .get(LAYOUT_PATH, showLayout)
  .post(LAYOUT_PATH, saveLayout)
  .get("/intents/:intent_id/file", (c) => showFiles(c, c.req.param("intent_id")))
  .post("/intents/:intent_id/file", async (c) => download(c, { ...c.req.param(), date: (await readForm(c)).date }))
  .get("/intents/:intent_id/file/:file_id", (c) => askToGetAgain(c, c.req.param("intent_id"), c.req.param("file_id")))
  .post("/intents/:intent_id/file/:file_id", (c) => download(c, c.req.param()))
  .get("/intents/:intent_id/file/:file_id/withdraw", (c) =>
    askToWithdraw(c, c.req.param("intent_id"), c.req.param("file_id")),
  )
  .post("/intents/:intent_id/file/:file_id/withdraw", (c) => withdraw(c, c.req.param("intent_id")));
