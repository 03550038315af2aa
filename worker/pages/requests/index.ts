import { Hono } from "hono";
import type { App } from "../../http/context.ts";
import { approvalPages } from "./approve.tsx";
import { changePages } from "./changes.ts";
import { showRequest } from "./page.tsx";
import { stopPages } from "./stop.tsx";

export { ApprovalButtons, canApprove, describeApprovers } from "./decision.tsx";
export { Warnings } from "./preview.tsx";
export { showRefused } from "./refused.ts";
export { Finding } from "./settle.tsx";
export { canSendNow, Detail, EXPLANATIONS, hasFileToGet, sendLabel, standingOf } from "./standing.tsx";
export { FromBeforeRestore } from "./restored.tsx";
export { Stranded } from "./stranded.tsx";

export const requestPages = new Hono<App>()
  .get("/intents/:id", (c) => showRequest(c, c.req.param("id")))
  .route("/", approvalPages)
  .route("/", stopPages)
  .route("/", changePages);
export { Progress } from "./lines.tsx";
