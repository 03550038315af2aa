import { Hono } from "hono";
import type { Child } from "hono/jsx";
import { type IntentResult, isIn, lineNounOf, recipientOf, WAITING_STATES } from "../../../core/vocabulary/intent.ts";
import type { RefusalResult } from "../../../core/vocabulary/refusal.ts";
import type { App, RequestContext } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { change } from "../parts/change.tsx";
import { goTo } from "../parts/confirmation.ts";
import { Field } from "../parts/form.tsx";
import { outlineOf, requestPath, Sum } from "../parts/intent-rows.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showRefusal } from "../parts/render.tsx";
import { operate } from "../parts/visit.ts";
import { type Lines, linesOf } from "./lines.tsx";
import { isTooLate, showRefused } from "./refused.ts";

// Rejecting a request, and cancelling a payout that is paused. Neither can be undone, so each asks first.

/** Nothing, if nothing of it is left to stop. */
export function rejectionLabel({ state }: IntentResult, lines: Lines | undefined): string | undefined {
  if (isIn(WAITING_STATES, state)) return "Reject";
  return lines?.is_open ? "Stop the rest" : undefined;
}

function whichOne(intent: IntentResult): Child {
  return (
    <>
      <Sum of={outlineOf(intent)} />
      <small class="outside">
        <q>{intent.preview.reference}</q> · {recipientOf(intent.preview)}
      </small>
    </>
  );
}

function wayBack(c: RequestContext, intentId: string): string {
  return c.req.query("from") === "home" ? "" : requestPath(intentId);
}

async function askToReject(c: RequestContext, intent_id: string): Promise<Response> {
  const intent = await operate(c, "get_intent", { intent_id });
  if (intent.status !== "ok") return showRefusal(c, intent);
  const label = rejectionLabel(intent, await linesOf(c, intent));
  if (label === undefined) return goTo(c, requestPath(intent_id));
  const { operation, state, line, proposed_by } = intent;
  const hint = proposed_by.key_id === undefined ? "It is kept with the request." : "The agent that asked can read it.";
  return showQuestion(c, {
    title: state === "executing" ? "Stop the rest?" : "Reject this?",
    consequences: [
      whichOne(intent),
      state === "executing" ? `Each ${lineNounOf(operation)} that has not left yet is stopped.` : "It is never sent.",
      ...(operation === "add_payee" && line ? ["The payouts to this new account are stopped with it."] : []),
    ],
    fields: <Field label="Reason, if you like" name="note" hint={hint} />,
    yes: label,
    back: wayBack(c, intent_id),
  });
}

async function reject(c: RequestContext, intent_id: string): Promise<Response> {
  const done = wayBack(c, intent_id);
  const refused = async (refusal: RefusalResult): Promise<Response> => {
    // A group that has been stopped ends as its other lines did, and not as rejected.
    const now = isTooLate(refusal) ? await operate(c, "get_intent", { intent_id }) : undefined;
    const wasStopped = now?.status === "ok" && now.progress?.some(({ outcome }) => outcome === "rejected");
    return wasStopped ? goTo(c, requestPath(intent_id), "Nothing is left to stop.") : showRefused(c, refusal);
  };
  const input = { intent_id, note: (await readForm(c)).note };
  const said = done === "" ? "Rejected." : undefined;
  return change(c, "reject_intent", input, { done, said, isAlreadyDone: ({ state }) => state === "rejected", refused });
}

async function askToCancelPayout(c: RequestContext, intent_id: string): Promise<Response> {
  const intent = await operate(c, "get_intent", { intent_id });
  if (intent.status !== "ok") return showRefusal(c, intent);
  if (!intent.operator_can_cancel) return goTo(c, requestPath(intent_id));
  return showQuestion(c, {
    title: "Cancel this payout?",
    consequences: [whichOne(intent), "The payee is not paid, unless the payment provider has sent it in the meantime."],
    yes: "Cancel the payout",
    back: requestPath(intent_id),
  });
}

function cancelPayout(c: RequestContext, intent_id: string): Promise<Response> {
  const isAlreadyDone = async (): Promise<boolean> => {
    const now = await operate(c, "get_intent", { intent_id });
    return now.status === "ok" && now.outcome === "cancelled";
  };
  const refused = (refusal: RefusalResult): Promise<Response> => showRefused(c, refusal);
  return change(c, "cancel_payout", { intent_id }, { done: requestPath(intent_id), isAlreadyDone, refused });
}

export const stopPages = new Hono<App>()
  .get("/intents/:id/reject", (c) => askToReject(c, c.req.param("id")))
  .post("/intents/:id/reject", (c) => reject(c, c.req.param("id")))
  .get("/intents/:id/cancel-payout", (c) => askToCancelPayout(c, c.req.param("id")))
  .post("/intents/:id/cancel-payout", (c) => cancelPayout(c, c.req.param("id")));
