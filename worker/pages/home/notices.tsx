import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { ENDED_UNPAID, type NoticeReason } from "../../../core/contract/operator/intents.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { addDays } from "../../../core/values/days.ts";
import { displayAmount, toCents } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { type IntentResult, isCollecting, lineNounOf } from "../../../core/vocabulary/intent.ts";
import { COLLECTION_NOTICE_DAYS } from "../../../core/vocabulary/mandate.ts";
import { Action } from "../parts/buttons.tsx";
import { CardLink } from "../parts/elements.tsx";
import { Form } from "../parts/form.tsx";
import {
  filePath,
  fileStep,
  IntentRow,
  outlineOf,
  payAgainPath,
  paymentPath,
  requestPath,
} from "../parts/intent-rows.tsx";
import { atLeast } from "../parts/labels.tsx";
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
  never_arrived:
    "It was made outside Randgate, and the payment provider says that its money never arrived. Unless your bank statement shows it, it is in no total: ask them, or the customer.",
  paid_again: "The link was paid more than once. You may owe a refund.",
  refund_doubled:
    "The payment provider made this refund twice, unless the second was made in its dashboard. Ask it to stop the second or, if that is paid, ask the customer for it back.",
  overruled:
    "The payment provider or a bank statement overruled what was recorded. If you asked for it again, or counted on it, check whether it was paid twice or not at all.",
  lapsed: "It expired without being sent. If you still want it, ask for it again.",
  dropped: "Cancelled before it was paid. If it is still owed, ask for it again.",
  at_risk: "As things stand, this will not go on its day.",
  file_due: "It is approved, and nothing moves until you pay it at your bank.",
  file_unstopped:
    "Its file has been downloaded, so Randgate cannot stop it. If it must not be paid, cancel it at your bank, and then withdraw it here.",
  file_lost:
    "Randgate was restored, and cannot know whether you took this to your bank. Add your statement, and say which debit it is. If your bank never had it, withdraw it and ask for it again.",
  debit_missing: "No line of a bank statement is known to be this, and its day has passed.",
  debit_doubled: "The bank statement shows this twice. If it was paid twice, ask the payee for the money back.",
  debit_differs: "The bank statement has its reference, with another sum. Check at your bank what was paid.",
  debit_odd:
    "The bank statement has a line that may be this, and does not agree with it. Check at your bank what was paid.",
  declined: "The customer or their bank declined it.",
  stopped: "The customer or their bank has stopped this debit order, so nothing more is collected on it.",
  unanswered: "The customer did not answer in time. To ask again, use a new contract number.",
  no_result: "No result says whether this was collected. Add Stitch's OUTPUT, or ask Stitch.",
};

const OF_COLLECTIONS: Partial<Record<NoticeReason, string>> = {
  file_due: "It is approved, and nothing is collected until you send its file to Stitch.",
  failed: "Not collected.",
  returned: "Collected, and then taken back.",
  dropped: "Taken out, so Randgate makes no file for it.",
  lapsed: "No file was made in time, so nothing was collected.",
  overruled: "Stitch has it after all. If you tried it again, check whether it was collected twice.",
};

// Stitch says only that a change failed.
const CHANGE_FAILED =
  "The customer or their bank declined the change, or it was not answered in time. The old terms hold.";

function reasonFor({ operation }: IntentResult, why: NoticeReason): string | undefined {
  if (why === "declined" && operation.startsWith("amend_")) return CHANGE_FAILED;
  return (isCollecting(operation) && OF_COLLECTIONS[why]) || REASONS[why];
}

function wayOn({ intent, reasons }: Notice): [label: string, path: string] {
  const { intent_id, operation, preview, result } = intent;
  const hasEndedUnpaid = reasons.every(({ why }) => ENDED_UNPAID.has(why));
  const paymentId = preview.payment_id ?? result?.payment_id;
  if (isCollecting(operation))
    return intent.state === "expired" ? ["See the collections", "/debit-orders/collections"] : fileStep(intent);
  if (operation === "create_mandates" || operation === "amend_mandates") return ["See the members", "/debit-orders"];
  if (operation === "create_payout" && hasEndedUnpaid) return ["Pay again", payAgainPath(intent)];
  if (reasons.some(({ why }) => why === "file_due")) return ["Pay at your bank", filePath(intent_id)];
  if (reasons.some(({ why }) => ["debit_missing", "debit_differs", "file_unstopped", "file_lost"].includes(why)))
    return ["See what to do", filePath(intent_id)];
  if (reasons.every(({ why }) => why === "debit_doubled" || why === "debit_odd"))
    return ["See the money that moved", "/money/movements"];
  return paymentId ? ["See the payment", paymentPath(paymentId)] : ["See what to do", requestPath(intent_id)];
}

const SendNow: FC<{ view: View; intent: IntentResult }> = ({ view, intent }) => (
  <Action path={pathTo(view, `${requestPath(intent.intent_id)}/execute`)}>{sendLabel(intent)}</Action>
);

const GotIt: FC<{ view: View; id: string; about: string[]; label: string }> = ({ view, id, about, label }) => (
  <Form action={pathTo(view, "/dismiss")} id={`dismiss-${id}`}>
    {about.map((each) => (
      <input type="hidden" name="intent_ids" value={each} />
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
          {lineNoun && intent.state !== "expired" && toCents(amount_zar) > 0 && (
            <strong>{`${counted(count, "line")}, ${displayAmount(amount_zar)}: `}</strong>
          )}
          {why === "held" && (intent.outcome === "approved" || intent.waits_for)
            ? standingOf(view, intent)
            : reasonFor(intent, why)}{" "}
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
          {can_dismiss && <GotIt view={view} id={intent.intent_id} about={[intent.intent_id]} label="Got it" />}
        </div>
      )}
    </IntentRow>
  );
};

type ListProps = { view: View; notices: Notice[]; hasMore: boolean };

export const Notices: FC<ListProps> = ({ notices, ...props }) => {
  const {
    due = [],
    collections = [],
    wrong = [],
  } = Object.groupBy(notices, ({ intent, reasons }) => {
    if (reasons.some(({ why }) => why !== "file_due")) return "wrong";
    return isCollecting(intent.operation) ? "collections" : "due";
  });
  return (
    <>
      <NoticeList {...props} title="Did not go as planned" notices={wrong} />
      <NoticeList {...props} title="To pay at your bank" notices={due} />
      <NoticeList {...props} title="To send to Stitch" notices={collections} />
      {props.hasMore && <p>These are the oldest {notices.length}. The rest follow when they are dealt with.</p>}
    </>
  );
};

const NoticeList: FC<ListProps & { title: string }> = ({ view, title, notices, hasMore }) => {
  const dismissable = notices.filter(({ can_dismiss }) => can_dismiss).map(({ intent }) => intent.intent_id);
  return (
    <>
      {notices.length > 0 && (
        <>
          <div class="split heading">
            <h3>
              {title} ({atLeast(notices.length, hasMore)})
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

export const NeverArrived: FC<{ view: View; payments: ActionOutput<"get_inbox">["never_arrived"] }> = ({
  view,
  payments,
}) => (
  <>
    {payments.map(({ payment_id, amount_zar }) => (
      <div class="notice bad">
        <p>
          <a href={pathTo(view, paymentPath(payment_id))}>A payment of {displayAmount(amount_zar)}</a>.{" "}
          {REASONS.never_arrived}
        </p>
        {may(view, "act") && <GotIt view={view} id={payment_id} about={[payment_id]} label="Got it" />}
      </div>
    ))}
  </>
);

export const ToCollect: FC<{ view: View; days: ActionOutput<"get_inbox">["to_collect"] }> = ({ view, days }) => (
  <>
    {days.map(({ date, count, amount_zar }) => (
      <p class="notice warn">
        <a href={pathTo(view, may(view, "act") ? "/debit-orders/collect" : "/debit-orders")}>
          {`Collect ${counted(count, "debit order")} of ${displayDate(date)}, for ${displayAmount(amount_zar)}`}
        </a>
        . Stitch needs the file by {displayDate(addDays(date, -COLLECTION_NOTICE_DAYS))}.
      </p>
    ))}
  </>
);

export const Unsent: FC<{ view: View; unsent: IntentResult[]; hasMore: boolean }> = ({ view, unsent, hasMore }) => (
  <>
    {(unsent.length > 0 || hasMore) && (
      <>
        <h3>Still to be sent{unsent.length > 0 && ` (${atLeast(unsent.length, hasMore)})`}</h3>
        <ul class="card rows money">
          {unsent.map((intent) => (
            <IntentRow visit={view} intent={outlineOf(intent)}>
              <Stranded intent={intent} />
              <p>{standingOf(view, intent)}</p>
              <div class="actions">
                {canSendNow(view, intent) && <SendNow view={view} intent={intent} />}
                {hasFileToGet(view, intent) && (
                  <a class="button small" href={pathTo(view, fileStep(intent)[1])}>
                    {fileStep(intent)[0]}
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
          {hasMore && <CardLink href={pathTo(view, "/activity?outcome=approved")} title="Look for any others" />}
        </ul>
      </>
    )}
  </>
);
