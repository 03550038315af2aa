import { Hono } from "hono";
import type { FC } from "hono/jsx";
import { fieldAt, type PolicyPath } from "../../core/policy/fields.ts";
import { type Policy, STANDING_KINDS, standingPayees } from "../../core/policy/policy.ts";
import { policyWarnings, standingLabels } from "../../core/policy/warnings.ts";
import { hasAuthority, type Role } from "../../core/values/roles.ts";
import { describePayee } from "../../core/vocabulary/payee.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { attemptOf, showAgain } from "./parts/attempts.ts";
import { MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { Choice, Field, Form, Group, Hidden } from "./parts/form.tsx";
import { AccessChoices } from "./parts/grant-fields.tsx";
import { payeeNames } from "./parts/payee-names.ts";
import {
  editedPayees,
  KEY_PATHS,
  LIMIT_PATHS,
  patchOf,
  type PolicyValues,
  STANDING_PAYEE,
  standingPath,
  valuesOf,
  WAS,
} from "./parts/policy-form.ts";
import { Rails } from "./parts/rails.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

// Of those that are covered, and again of those that are found. A payee that is not listed stays as it is.
const PAYEES_LISTED = 20;
const FIND = "find";

interface PayeeList {
  names: Map<string, string>;
  note: string | undefined;
}

const Limits: FC<{ paths: PolicyPath[]; values: PolicyValues }> = ({ paths, values }) => (
  <div class="grid">
    {paths.map((path) => (
      <Field label={fieldAt(path).label} name={path} value={values[path]} inputmode="decimal" />
    ))}
  </div>
);

const StandingApprovals: FC<{ policy: Policy; sent: PolicyValues; payees: PayeeList }> = ({ policy, sent, payees }) => {
  const values = valuesOf(policy);
  return (
    <section class="card">
      <h2>Standing approvals, in rands</h2>
      <p>
        Within these, you are not asked. An agent that is tricked can use a whole day's amount, so be sparing with money
        out. Leave both blank to be asked every time.
      </p>
      {STANDING_KINDS.map((kind) => (
        <div class="grid">
          {Object.entries(standingLabels(kind)).map(([name, label]) => (
            <Field
              label={label}
              name={`${kind}.${name}`}
              refusedAs={standingPath(policy, sent, kind, name)}
              value={values[`${kind}.${name}`]}
              inputmode="decimal"
            />
          ))}
        </div>
      ))}
      <Group
        name="payee_ids"
        refusedAs={standingPath(policy, sent, "create_payout", "payee_ids")}
        label="Payees who may be paid without asking"
        hint={payees.note}
      >
        {[...payees.names].map(([payeeId, label]) => {
          const name = STANDING_PAYEE + payeeId;
          return (
            <>
              <Hidden name={WAS + name} value={values[name] ?? ""} />
              <Choice
                type="checkbox"
                name={name}
                value="yes"
                label={label}
                checked={name in values}
                isNew={!(WAS + name in sent)}
              />
            </>
          );
        })}
      </Group>
      <div class="grid">
        <Field label="Find a payee by name" name={FIND} type="search" autofocus={sent.step !== undefined} />
        <button name="step" value={FIND}>
          Find
        </button>
      </div>
    </section>
  );
};

async function listPayees(c: RequestContext, policy: Policy, sent: PolicyValues): Promise<PayeeList> {
  const found = await operate(c, "list_payees", { status: "active", name: sent[FIND], limit: PAYEES_LISTED });
  const matches = found.status === "ok" ? found.items : [];
  const covered = standingPayees(policy);
  const names = await payeeNames(c, [...covered.slice(0, PAYEES_LISTED), ...editedPayees(sent)]);
  for (const payee of matches) names.set(payee.payee_id, describePayee(payee));

  const unlisted = covered.filter((payeeId) => !names.has(payeeId)).length;
  const notes = [
    matches.length === 0 && (sent[FIND]?.trim() ? "No payee has that name." : "There are no payees to add yet."),
    unlisted > 0 && `${unlisted} more are ticked, and stay so.`,
    (unlisted > 0 || (found.status === "ok" && found.next_cursor !== null)) && "Find any other by name, below.",
  ];
  return { names, note: notes.filter(Boolean).join(" ") || undefined };
}

/** People are kept in production, and approve in the sandbox too. */
async function countApprovers(c: RequestContext): Promise<number> {
  const people = await c.env.LEDGER.getByName("production").operate(c.var.visit.operator, "list_operators", {});
  const roles = people.status === "ok" ? people.items.map(({ role }) => role as Role) : [];
  return roles.filter((role) => hasAuthority("production", role, "approve")).length;
}

async function showPolicy(c: RequestContext): Promise<Response> {
  const policy = await operate(c, "get_policy");
  if (policy.status !== "ok") return showRefusal(c, policy);
  const sent = Object.fromEntries((await attemptOf(c))?.values ?? []);
  const [payees, approvers] = await Promise.all([listPayees(c, policy, sent), countApprovers(c)]);
  const values = valuesOf(policy);
  return showPage(c, { title: "Policy", section: "/policy" }, (view) => (
    <Form action={pathTo(view, "/policy")}>
      <h1>Policy</h1>
      {/* Enter in a field presses the first button. */}
      <button class="unseen" name="step" value="enter" tabindex={-1} aria-hidden="true" />
      <input type="hidden" name="found" value={sent[FIND]} />
      {Object.entries(values)
        .filter(([name]) => !name.startsWith(STANDING_PAYEE))
        .map(([name, value]) => (
          <Hidden name={WAS + name} value={value} />
        ))}
      {policyWarnings(policy, approvers).map((warning) => (
        <p class="notice warn">{warning}</p>
      ))}
      <p>
        A stricter rule takes effect at once, also for what is already approved. In production, a looser one needs an
        owner's passkey.
      </p>
      <fieldset disabled={!may(view, "stop")}>
        <div class="card">
          <AccessChoices name="agent_access" label={fieldAt("agent_access").label} chosen={policy.agent_access} />
        </div>
        <section class="card">
          <h2>Limits, in rands</h2>
          <Limits paths={LIMIT_PATHS} values={values} />
          {(["two_approvers_above_zar", "cooling_off_hours"] as const).map((path) => (
            <Field
              label={fieldAt(path).label}
              hint={fieldAt(path).hint}
              name={path}
              value={values[path]}
              inputmode="decimal"
            />
          ))}
        </section>
        <StandingApprovals policy={policy} sent={sent} payees={payees} />
        <Rails rails={view.overview.rails} chosen={policy.default_rail} />
        <div class="card">
          <Field
            label={fieldAt("return_origins").label}
            hint={fieldAt("return_origins").hint}
            name="return_origins"
            value={values.return_origins}
          />
        </div>
        <section class="card">
          <h2>For each agent</h2>
          <p>These stop an agent that runs wild. Most businesses leave them as they are.</p>
          <Limits paths={KEY_PATHS} values={values} />
        </section>
      </fieldset>
      {may(view, "stop") && (
        <MainAction>
          <button class="primary">Save policy</button>
        </MainAction>
      )}
    </Form>
  ));
}

export const policyPages = new Hono<App>()
  .get("/policy", (c) => showPolicy(c))
  .post("/policy", async (c) => {
    const sent = await readForm(c);
    if (sent.step === FIND || (sent.step === "enter" && sent[FIND] !== sent.found)) return showAgain(c);
    const policy = await operate(c, "get_policy");
    if (policy.status !== "ok") return showAgain(c, policy);
    return change(c, "patch_policy", patchOf(policy, sent), { done: "/policy", said: "Saved." });
  })
  .post("/freeze", (c) => change(c, "freeze", {}, { done: "" }))
  .post("/unfreeze", (c) => change(c, "patch_policy", { frozen: false }, { done: "", said: "The freeze is lifted." }));
