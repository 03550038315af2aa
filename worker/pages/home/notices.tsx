import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { ENDED_UNPAID, type NoticeReason } from "../../../core/contract/operator/intents.ts";
import { displayAmount, toCents } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { type IntentResult, lineNounOf } from "../../../core/vocabulary/intent.ts";
import { Action } from "../parts/buttons.tsx";
import { Form } from "../parts/form.tsx";
import { filePath, IntentRow, outlineOf, payAgainPath, paymentPath, requestPath } from "../parts/intent-rows.tsx";
import { may, pathTo, type View } from "../parts/visit.ts";
import { canSendNow, Detail, EXPLANATIONS, hasFileToGet, sendLabel, standingOf, Stranded } from "../requests/index.ts";

// What has stopped or gone wrong, each with its reason and the way on.

type Notice = ActionOutput<"get_inbox">["notices"][number];

const REASONS: Record<NoticeReason, string | undefined> = {
  held: "Held back, and not sent.",
  paused: EXPLANATIONS.paused,
  failed: EXPLANATIONS.failed,
  returned: EXPLANATIONS.returned,
  not_received: EXPLANATIONS.not_received,
  paid_again: "The link was paid more than once. You may owe a refund.",
  overruled:
    "The payment provider or a bank statement overruled what was recorded. If you asked for it again, or counted on it, check whether it was paid twice or not at all.",
  lapsed: "It expired without being sent. If you still want it, ask for it again.",
  dropped: "Cancelled before it was paid. If it is still owed, ask for it again.",
  at_risk: "As things stand, this will not go on its day.",
  file_due: "It is approved, and nothing moves until you pay it at your bank.",
  file_unstopped:
    "Its file has been downloaded, so Randgate cannot stop it. If it must not be paid, cancel it at your bank, and then withdraw it here.",
  debit_missing: "No bank statement has shown this, and its day has passed.",
  debit_doubled: "The bank statement shows this twice. If it was paid twice, ask the payee for the money back.",
  debit_differs: "The bank statement has its reference, with another sum. Check at your bank what was paid.",
  debit_odd: "The bank statement names this, but does not agree with it. Check at your bank what was paid.",
};

function wayOn({ intent, reasons }: Notice): [label: string, path: string] {
  const { intent_id, operation, preview, result } = intent;
  const hasEndedUnpaid = reasons.every(({ why }) => ENDED_UNPAID.has(why));
  const paymentId = preview.payment_id ?? result?.payment_id;
  if (operation === "create_payout" && hasEndedUnpaid) return ["Pay again", payAgainPath(intent)];
  if (reasons.some(({ why }) => why === "file_due")) return ["Pay at your bank", filePath(intent_id)];
  if (reasons.some(({ why }) => why === "debit_missing" || why === "debit_differs" || why === "file_unstopped"))
    return ["See what to do", filePath(intent_id)];
  return paymentId ? ["See the payment", paymentPath(paymentId)] : ["See what to do", requestPath(intent_id)];
}

const SendNow: FC<{ view: View; intent: IntentResult }> = ({ view, intent }) => (
  <Action path={pathTo(view, `${requestPath(intent.intent_id)}/execute`)}>{sendLabel(intent)}</Action>
);

const GotIt: FC<{ view: View; id: string; about: Notice[]; label: string }> = ({ view, id, about, label }) => (
  <Form action={pathTo(view, "/dismiss")} id={`dismiss-${id}`}>
    {about.map(({ intent }) => (
      <input type="hidden" name="intent_ids" value={intent.intent_id} />
    ))}
    <button class="small">{label}</button>
  </Form>
);

const NoticeRow: FC<{ view: View; notice: Notice }> = ({ view, notice }) => {
  const { intent, reasons, can_dismiss } = notice;
  const [lineNoun, [label, path]] = [lineNounOf(intent.operation), wayOn(notice)];
  return (
    <IntentRow visit={view} intent={outlineOf(intent)}>
      {reasons.map(({ why, count, amount_zar, detail }) => (
        <p>
          {lineNoun && toCents(amount_zar) > 0 && (
            <strong>{`${counted(count, "line")}, ${displayAmount(amount_zar)}: `}</strong>
          )}
          {why === "held" && (intent.outcome === "approved" || intent.waits_for)
            ? standingOf(view, intent)
            : REASONS[why]}{" "}
          <Detail of={{ detail }} />
        </p>
      ))}
      {may(view, "act") && (
        <div class="actions">
          {canSendNow(view, intent) ? (
            <SendNow view={view} intent={intent} />
          ) : (
            <a class="button small" href={pathTo(view, path)}>
              {label}
            </a>
          )}
          {can_dismiss && <GotIt view={view} id={intent.intent_id} about={[notice]} label="Got it" />}
        </div>
      )}
    </IntentRow>
  );
};

export const Notices: FC<{ view: View; notices: Notice[] }> = ({ view, notices }) => {
  const { due = [], wrong = [] } = Object.groupBy(notices, ({ reasons }) =>
    reasons.every(({ why }) => why === "file_due") ? "due" : "wrong",
  );
  return (
    <>
      <NoticeList view={view} title="Did not go as planned" notices={wrong} />
      <NoticeList view={view} title="To pay at your bank" notices={due} />
    </>
  );
};

const NoticeList: FC<{ view: View; title: string; notices: Notice[] }> = ({ view, title, notices }) => {
  const dismissable = notices.filter(({ can_dismiss }) => can_dismiss);
  return (
    <>
      {notices.length > 0 && (
        <>
          <div class="split heading">
            <h3>
              {title} ({notices.length})
            </h3>
            {dismissable.length > 1 && may(view, "act") && (
              <GotIt view={view} id="all" about={dismissable} label={`Got it, all ${dismissable.length}`} />
            )}
          </div>
          <ul class="card rows money">
            {notices.map((notice) => (
              <NoticeRow view={view} notice={notice} />
            ))}
          </ul>
        </>
      )}
    </>
  );
};

export const Unsent: FC<{ view: View; unsent: IntentResult[] }> = ({ view, unsent }) => (
  <>
    {unsent.length > 0 && (
      <>
        <h3>Still to be sent ({unsent.length})</h3>
        <ul class="card rows money">
          {unsent.map((intent) => (
            <IntentRow visit={view} intent={outlineOf(intent)}>
              <Stranded intent={intent} />
              <p>{standingOf(view, intent)}</p>
              <div class="actions">
                {canSendNow(view, intent) && <SendNow view={view} intent={intent} />}
                {hasFileToGet(view, intent) && (
                  <a class="button small" href={pathTo(view, filePath(intent.intent_id))}>
                    Pay at your bank
                  </a>
                )}
                {may(view, "stop") && (
                  <a
                    class="button small danger"
                    href={pathTo(view, `${requestPath(intent.intent_id)}/reject?from=home`)}
                  >
                    Reject
                  </a>
                )}
              </div>
            </IntentRow>
          ))}
        </ul>
      </>
    )}
  </>
);
