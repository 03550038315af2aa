import type { FC } from "hono/jsx";
import { MOST_SETTLED_AT_ONCE } from "../../../core/contract/operator/intents.ts";
import { counted } from "../../../core/values/text.ts";
import { type IntentResult, recipientOf } from "../../../core/vocabulary/intent.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { asGiven, type Revealed } from "../parts/accounts.tsx";
import { Waiting } from "../parts/buttons.tsx";
import { Choice, Form, SelectAll } from "../parts/form.tsx";
import { IntentRows, outlineOf } from "../parts/intent-rows.tsx";
import { atLeast, Headline } from "../parts/labels.tsx";
import { usePage } from "../parts/page-state.ts";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";
import { Finding } from "../requests/index.ts";

const Settlement: FC<{ visit: Visit; stuck: IntentResult[]; revealed: Revealed }> = ({ visit, stuck, revealed }) => {
  const action = pathTo(visit, "/settle");
  return (
    <details class="card" open={usePage().attempt?.form === action}>
      <summary>Record what happened</summary>
      <Form action={action}>
        <p>Randgate cannot find out about these. Look for each in the payment provider's own dashboard first.</p>
        <SelectAll name="intent_ids" count={stuck.length} />
        {stuck.map((intent) => (
          <Choice
            type="checkbox"
            name="intent_ids"
            value={intent.intent_id}
            label={
              <>
                <Headline operation={intent.operation} amount_zar={intent.preview.amount_zar} />
                <small>
                  {recipientOf(intent.preview)} · <q>{asGiven(intent, revealed).reference}</q>
                </small>
              </>
            }
          />
        ))}
        <Finding />
        <button>Record this for all that are ticked</button>
      </Form>
    </details>
  );
};

export const Unknown: FC<{ view: View; unknown: IntentResult[]; revealed: Revealed }> = ({
  view,
  unknown,
  revealed,
}) => {
  const stuck = unknown.filter(({ needs_operator }) => needs_operator).slice(0, MOST_SETTLED_AT_ONCE);
  return (
    <>
      {unknown.length > 0 && (
        <>
          <h3>These may or may not have happened ({atLeast(view.overview.unknown_count)})</h3>
          <div class="bad">
            <Waiting check={may(view, "act") ? pathTo(view, "/recheck") : undefined}>
              The payment provider gave no clear answer. Do not ask for them again.
            </Waiting>
          </div>
          <IntentRows visit={view} items={unknown.map(outlineOf)} />
        </>
      )}
      {stuck.length > 0 && may(view, "approve") && <Settlement visit={view} stuck={stuck} revealed={revealed} />}
    </>
  );
};

/** The rail had a record of these, and it said the opposite of the person. */
export async function showSettledOtherwise(c: RequestContext, intent_ids: string[]): Promise<Response> {
  const now = await operate(c, "get_intents", { intent_ids });
  if (now.status !== "ok") return showRefusal(c, now);
  return showPage(c, { title: "Recorded", section: "" }, (view) => (
    <>
      <h1>The payment provider says otherwise about {counted(now.items.length, "request")}</h1>
      <p class="notice bad">It has its own record of these, which counts. Any others were recorded as you said.</p>
      <IntentRows visit={view} items={now.items.map(outlineOf)} />
      <a class="button primary" href={pathTo(view)}>
        Back to Home
      </a>
    </>
  ));
}
