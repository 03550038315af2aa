import { Hono } from "hono";
import { type Policy, standingApprovalFor } from "../../core/policy/policy.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { showAgain } from "./parts/attempts.ts";
import { MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { Choice, Field, Form, Group } from "./parts/form.tsx";
import { AccessChoices } from "./parts/grant-fields.tsx";
import { PushOffer } from "./parts/push-offer.tsx";
import { showPage } from "./parts/render.tsx";
import { operate, pathTo } from "./parts/visit.ts";

const EACH = "create_payment.max_amount_zar";
const A_DAY = "create_payment.daily_budget_zar";
const SUGGESTED = { max_amount_zar: "10000", daily_budget_zar: "100000" };

/** Home leads back here, so the form starts from what is in force. */
function startingAmounts(policy: Policy): typeof SUGGESTED {
  return standingApprovalFor(policy, "create_payment") ?? SUGGESTED;
}

async function showSetUp(c: RequestContext): Promise<Response> {
  const devices = await operate(c, "list_devices");
  return showPage(c, { title: "Set up", section: "/policy" }, (view) => {
    const { policy } = view.overview;
    const { max_amount_zar, daily_budget_zar } = startingAmounts(policy);
    return (
      <>
        <h1>Set up</h1>
        {devices.status === "ok" && <PushOffer visit={view} devices={devices} from="/set-up" />}
        <Form action={pathTo(view, "/set-up")}>
          <h2>What may agents do?</h2>
          <p>
            No agent can approve anything or choose where money goes. You can change all of this later, under Policy.
          </p>
          <div class="card">
            <AccessChoices name="agent_access" label="The most that any agent may do" chosen={policy.agent_access} />
          </div>
          <div class="card">
            <Group name="standing" label="Pay links">
              <Choice
                type="checkbox"
                name="standing"
                value="yes"
                checked={standingApprovalFor(policy, "create_payment") !== undefined}
                label="Let agents make pay links without asking"
                hint="Only for agents that may also send. A pay link needs a payment provider, and only brings money into your own account."
              />
            </Group>
            <div class="grid">
              <Field
                label="Rands, each"
                name={EACH}
                refusedAs="standing_approvals.0.max_amount_zar"
                value={max_amount_zar}
                inputmode="decimal"
              />
              <Field
                label="Rands, a day"
                name={A_DAY}
                refusedAs="standing_approvals.0.daily_budget_zar"
                value={daily_budget_zar}
                inputmode="decimal"
              />
            </div>
          </div>
          {view.environment === "production" && (
            <p>
              Afterwards, <a href={pathTo(view, "/operators")}>add a second passkey</a>, so that a lost phone does not
              lock you out.
            </p>
          )}
          <MainAction>
            <button class="primary">Save and connect an agent</button>
          </MainAction>
        </Form>
      </>
    );
  });
}

export const setUpPages = new Hono<App>()
  .get("/set-up", (c) => showSetUp(c))
  .post("/set-up", async (c) => {
    const [values, policy] = [await readForm(c), await operate(c, "get_policy")];
    if (policy.status !== "ok") return showAgain(c, policy);
    const shown = startingAmounts(policy);
    const forLinks = { kind: "create_payment", max_amount_zar: values[EACH], daily_budget_zar: values[A_DAY] };
    const isRetyped = (["max_amount_zar", "daily_budget_zar"] as const).some(
      (name) => forLinks[name] !== undefined && forLinks[name] !== shown[name],
    );
    if (values.standing === undefined && shown === SUGGESTED && isRetyped) {
      const message = "Tick the box for these amounts to count, or clear them.";
      return showAgain(c, new Refusal("INVALID_ARGUMENT", message, { field: "standing" }).toResult());
    }
    const others = policy.standing_approvals.filter((rule) => rule.kind !== forLinks.kind);
    const standing_approvals = values.standing === undefined ? others : [forLinks, ...others];
    const patch = { agent_access: values.agent_access, standing_approvals };
    return change(c, "patch_policy", patch, { done: "/keys", said: "Saved." });
  });
