import { CADENCE_LABELS } from "../../../core/contract/operator/upcoming.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import type { RequestContext } from "../../http/context.ts";
import { MainAction } from "../parts/buttons.tsx";
import { goTo } from "../parts/confirmation.ts";
import { Choices, Field, Form } from "../parts/form.tsx";
import { IntentRows, outlineOf, requestPath } from "../parts/intent-rows.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { SECTION } from "./page.tsx";

export async function showRepeatForm(c: RequestContext, intent_id: string): Promise<Response> {
  const intent = await operate(c, "get_intent", { intent_id });
  if (intent.status !== "ok") return showRefusal(c, intent);
  return showPage(c, { title: "Repeat this", section: SECTION }, (view) => (
    <Form action={pathTo(view, `${requestPath(intent_id)}/repeat`)}>
      <h1>Repeat this</h1>
      <IntentRows visit={view} items={[outlineOf(intent)]} />
      <p>
        A few days before each date, Randgate asks for the same amounts, to the same payees, also any that failed this
        time. Each time needs its own approval, unless a standing approval covers it.
      </p>
      {intent.preview.last_pay_on && (
        <p class="notice warn">
          Its payouts are for several days, but a repeat pays them all on one. To keep their days, repeat each from its
          own page.
        </p>
      )}
      <Choices
        type="radio"
        label="How often"
        name="every"
        options={Object.entries(CADENCE_LABELS)}
        chosen={["month"]}
      />
      <Field
        label="The next is on"
        name="first_on"
        type="date"
        required
        hint="For a weekend or a holiday, it goes on the business day before."
      />
      <MainAction>
        <a class="button" href={pathTo(view, requestPath(intent_id))}>
          Back
        </a>
        <button class="primary">Repeat it</button>
      </MainAction>
    </Form>
  ));
}

export async function askToStop(c: RequestContext, repeatId: string): Promise<Response> {
  const upcoming = await operate(c, "get_upcoming");
  if (upcoming.status !== "ok") return showRefusal(c, upcoming);
  const repeat = upcoming.repeats.find(({ repeat_id }) => repeat_id === repeatId);
  if (!repeat) return goTo(c, SECTION);
  return showQuestion(c, {
    title: "Stop repeating this?",
    section: SECTION,
    consequences: [
      `${displayAmount(repeat.amount_zar)}, “${repeat.reference}”, is not asked for on ${displayDate(repeat.next_on)} or after.`,
      "What has been asked for already stays. Reject that too, if you do not want it.",
    ],
    canBeRedone: true,
    yes: "Stop repeating",
    back: SECTION,
  });
}
