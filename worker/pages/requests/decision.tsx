import type { Child, FC } from "hono/jsx";
import { type IntentKindName, type IntentResult, isCollecting } from "../../../core/vocabulary/intent.ts";
import { Decisions, MainAction } from "../parts/buttons.tsx";
import { Form } from "../parts/form.tsx";
import { fileStep, goesByFile, requestPath } from "../parts/intent-rows.tsx";
import { may, nameOf, ownActor, pathTo, type View } from "../parts/visit.ts";
import type { Lines } from "./lines.tsx";
import { canSendNow, hasFileToGet, sendLabel } from "./standing.tsx";
import { rejectionLabel } from "./stop.tsx";

// What never leaves Randgate is not said to be sent.
const DEEDS: Partial<Record<IntentKindName, string>> = { create_invoices: "bill", record_payment: "record" };

/** Its approval is all that it needs: it goes on its day, or by file. */
function needsNoSending({ operation, preview }: IntentResult): boolean {
  return preview.pay_on !== undefined || preview.rail === "bank" || isCollecting(operation);
}

function deedOf(intents: IntentResult[]): string {
  const [deed, other] = new Set(intents.map(({ operation }) => DEEDS[operation] ?? "send"));
  return other || !deed ? "send" : deed;
}

export function canApprove(view: View, { approved_by, approvals_needed = 0, needs_allowance }: IntentResult): boolean {
  if (needs_allowance) return may(view, "own");
  const needsAnother = approved_by.includes(ownActor(view)) && approved_by.length < approvals_needed;
  return approvals_needed > 0 && may(view, "approve") && !needsAnother;
}

/** Whether this person's approval would be the last that it needs. Only that one can also send it. */
function hasLastWord(view: View, { approved_by, approvals_needed = 0 }: IntentResult): boolean {
  return new Set([...approved_by, ownActor(view)]).size >= approvals_needed;
}

export function describeApprovers(view: View, { approved_by, approvals_needed }: IntentResult): string | undefined {
  const names = approved_by.map((actor) => nameOf(view, actor)).join(" and ");
  if (approvals_needed === 2)
    return names ? `${names}; a second person is needed` : "Nobody yet; two people are needed";
  return names || undefined;
}

function whoWouldSend(intents: IntentResult[]): string {
  const byAgents = intents.filter(({ sender }) => sender === "agent").length;
  if (byAgents === intents.length) return "the agent that asked can send it";
  return byAgents === 0 ? "you have to send it yourself" : "an agent sends what it may, and you have to send the rest";
}

/** The end of a form that approves some of `intents`. `beside` is a lesser choice that stays in view too. */
export const ApprovalButtons: FC<{ view: View; intents: IntentResult[]; verb?: string; beside?: Child }> = ({
  view,
  intents,
  verb = "Approve",
  beside,
}) => {
  const isLast = intents.some((intent) => hasLastWord(view, intent));
  const toSend = intents.filter((intent) => !needsNoSending(intent));
  const canSend = isLast && toSend.length > 0 && !view.overview.policy.frozen;
  return (
    <>
      {canSend && (
        <Decisions>
          <button>{verb} only</button>
          <small>
            Then nothing is sent yet: {whoWouldSend(toSend)}, within a day.
            {intents.some(({ preview }) => preview.pay_on && preview.rail !== "bank") &&
              " What is for a later day still leaves by itself then."}
          </small>
        </Decisions>
      )}
      {isLast && !canSend && toSend.length > 0 && (
        <p>Nothing is sent while Randgate is frozen. If the freeze is lifted within a day, {whoWouldSend(toSend)}.</p>
      )}
      <Decisions sticky>
        {beside}
        {canSend ? (
          <button name="execute" value="true" class="primary">
            {verb} and {deedOf(intents)}
          </button>
        ) : (
          <button class="primary">{isLast ? verb : `${verb}, as the first of two`}</button>
        )}
      </Decisions>
    </>
  );
};

/** The one thing to do next, if there is any, with Reject beside it. */
export const Decision: FC<{ view: View; intent: IntentResult; lines: Lines | undefined }> = ({
  view,
  intent,
  lines,
}) => {
  const path = pathTo(view, requestPath(intent.intent_id));
  const label = may(view, "stop") && rejectionLabel(intent, lines);
  const reject = label && (
    <a class="button danger" href={`${path}/reject`}>
      {label}
    </a>
  );
  const only = (deed: string, words: string): Child => (
    <Form action={`${path}/${deed}`}>
      <MainAction>
        {reject}
        <button class="primary">{words}</button>
      </MainAction>
    </Form>
  );
  const hasHeldLines =
    intent.state === "executing" &&
    !goesByFile(intent) &&
    lines?.is_held &&
    may(view, "act") &&
    !view.overview.policy.frozen;

  if (intent.outcome === "stuck" && intent.stranded && may(view, "act"))
    return <>{only("redirect", "Pay the new account")}</>;
  if (canApprove(view, intent)) {
    const [verb, deed] = intent.needs_allowance ? ["Allow", "allow"] : ["Approve", "approve"];
    return (
      <Form action={`${path}/${deed}`}>
        <ApprovalButtons view={view} intents={[intent]} verb={verb} beside={reject} />
      </Form>
    );
  }
  if (hasFileToGet(view, intent)) {
    const [words, next] = fileStep(intent);
    return (
      <MainAction>
        {reject}
        <a class="button primary" href={pathTo(view, next)}>
          {words}
        </a>
      </MainAction>
    );
  }
  if (canSendNow(view, intent) || hasHeldLines) return <>{only("execute", sendLabel(intent))}</>;
  return <>{reject && <MainAction>{reject}</MainAction>}</>;
};
