import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { describePayee } from "../../../core/vocabulary/payee.ts";
import { Decisions } from "../parts/buttons.tsx";
import { Choice, Form, SelectAll } from "../parts/form.tsx";
import { may, nameOf, pathTo, type View } from "../parts/visit.ts";

// What an agent can do with no approval, and a person should hear of.

type Inbox = ActionOutput<"get_inbox">;

export const GuessingKeys: FC<{ view: View; keyIds: string[] }> = ({ view, keyIds }) => (
  <>
    {keyIds.map((keyId) => (
      <p class="notice bad">
        {nameOf(view, `agent:${keyId}`)} seemed to be guessing account numbers this week, and was stopped for that day.
        If you cannot explain it, <a href={pathTo(view, "/keys")}>revoke the key</a>. If it was honest work, you can
        allow more under <a href={pathTo(view, "/policy")}>Policy</a>.
      </p>
    ))}
  </>
);

export const DisabledPayees: FC<{ view: View; payees: Inbox["disabled_payees"] }> = ({ view, payees }) => (
  <>
    {payees.length > 0 && (
      <Form action={pathTo(view, "/disabled-payees")}>
        <h3>Payees that an agent disabled ({payees.length})</h3>
        <div class="card">
          <p>Randgate sends nothing to them until you decide. Ask the agent why, if you do not know.</p>
          <SelectAll name="payee_ids" count={payees.length} />
          {payees.map((payee) => (
            <Choice
              type="checkbox"
              name="payee_ids"
              value={payee.payee_id}
              label={describePayee(payee)}
              hint={nameOf(view, payee.disabled_by)}
            />
          ))}
          {may(view, "approve") && (
            <Decisions>
              <button name="decision" value="keep">
                Keep disabled
              </button>
              <button name="decision" value="enable">
                Enable, and send what waits
              </button>
            </Decisions>
          )}
        </div>
      </Form>
    )}
  </>
);
