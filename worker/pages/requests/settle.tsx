import type { FC } from "hono/jsx";
import { RECHECK_FOR_DAYS } from "../../../core/contract/operator/intents.ts";
import type { IntentResult } from "../../../core/vocabulary/intent.ts";
import type { Visit } from "../../http/context.ts";
import { MainAction } from "../parts/buttons.tsx";
import { Choices, Field, Form, type Options } from "../parts/form.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { pathTo } from "../parts/visit.ts";

const FINDINGS: Options = [
  ["executed", "It happened", "It counts as done, and is not sent again."],
  [
    "failed",
    "It did not happen",
    `It can then be asked for again. It still counts against your limits until ${RECHECK_FOR_DAYS} days after it was sent, in case it turns up.`,
  ],
];

/** What a person found at the rail. Neither answer is chosen for them. */
export const Finding: FC = () => (
  <>
    <Choices
      type="radio"
      name="outcome"
      label="What the payment provider's dashboard shows"
      options={FINDINGS}
      chosen={[]}
    />
    <Field label="A note, if you like" name="note" />
  </>
);

export const Settlement: FC<{ visit: Visit; intent: IntentResult }> = ({ visit, intent }) => (
  <Form action={pathTo(visit, `${requestPath(intent.intent_id)}/settle`)}>
    <section class="card">
      <h2>Record what happened</h2>
      <p>If the payment provider later shows a record of it, that overrules what you say here.</p>
      <Finding />
      {intent.operation === "create_debicheck_mandate" && (
        <Field label="The mandate's id there, if it has one" name="record_id" />
      )}
    </section>
    <MainAction>
      <button class="primary">Record this</button>
    </MainAction>
  </Form>
);
