import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../core/contract/operator/actions.ts";
import { type Role, ROLES } from "../../core/values/roles.ts";
import type { RefusalResult } from "../../core/vocabulary/refusal.ts";
import type { App, RequestContext, Visit } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { Action, Copyable, MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { goTo } from "./parts/confirmation.ts";
import { Choices, Field, Form, Hidden } from "./parts/form.tsx";
import { inWords, timeOf } from "./parts/labels.tsx";
import { QrCode } from "./parts/qr-code.tsx";
import { showQuestion } from "./parts/question.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { AtStake, howMany } from "./parts/requests-at-stake.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

type People = ActionOutput<"list_operators">;
type Passkey = People["items"][number]["passkeys"][number];

const FRAME = { title: "People", section: "/operators" };
const ROLE_HINTS: Record<Role, string> = {
  owner: "Can do everything, including loosening the policy, connecting agents and inviting people.",
  approver: "Approves and rejects payments. Can tighten the policy and revoke agents.",
  auditor: "Reads and exports. Can freeze.",
};

function nameOfPasskey({ device }: Passkey): string {
  return device ?? "A passkey";
}

function passkeysIn({ items }: People, { operator }: Visit): Passkey[] {
  return items.find(({ id }) => id === operator.person?.id)?.passkeys ?? [];
}

const Everyone: FC<{ visit: Visit; people: People }> = ({ visit, people }) => (
  <ul class="card rows">
    {people.items.map(({ id, name, role, passkeys }) => (
      <li class="split">
        <span>
          <strong>{name}</strong> <span class="badge">{inWords(role)}</span>
          <small>
            {passkeys
              .map((passkey) => `${nameOfPasskey(passkey)}, used about ${timeOf(passkey.last_used_at)}`)
              .join("; ")}
          </small>
        </span>
        {may(visit, "own") && id !== visit.operator.person?.id && (
          <a class="button small danger" href={pathTo(visit, `/operators/${id}/remove`)}>
            Remove <span class="unseen">{name}</span>
          </a>
        )}
      </li>
    ))}
    {people.invitations.map(({ id, name, role, expires_at }) => (
      <li class="split">
        <span>
          <strong>{name}</strong> <span class="badge warn">Invited, {role}</span>
          <small>Until {timeOf(expires_at)}</small>
        </span>
        {may(visit, "stop") && <Action path={pathTo(visit, `/invitations/${id}/revoke`)}>Withdraw</Action>}
      </li>
    ))}
  </ul>
);

const OwnPasskeys: FC<{ visit: Visit; passkeys: Passkey[] }> = ({ visit, passkeys }) => (
  <ul class="card rows">
    {passkeys.map((passkey) => (
      <li class="split">
        <span>
          <strong>{nameOfPasskey(passkey)}</strong>
          <small>Added {timeOf(passkey.created_at)}</small>
          <small>Last used about {timeOf(passkey.last_used_at)}</small>
        </span>
        {passkeys.length > 1 && (
          <a class="button small danger" href={pathTo(visit, `/passkeys/remove?id=${passkey.id}`)}>
            Remove <span class="unseen">{nameOfPasskey(passkey)}</span>
          </a>
        )}
      </li>
    ))}
    <li class="split">
      <small>With a second one on another device, a lost phone does not lock you out.</small>
      <Action path={pathTo(visit, "/passkeys")}>Add a passkey</Action>
    </li>
  </ul>
);

async function showOperators(c: RequestContext): Promise<Response> {
  const people = await operate(c, "list_operators");
  if (people.status !== "ok") return showRefusal(c, people);
  return showPage(c, FRAME, (view) => (
    <>
      <h1>People</h1>
      {c.req.query("recovered") !== undefined && (
        <p class="notice warn">
          A lost passkey can still sign in and unfreeze. Remove its holder below, check the{" "}
          <a href={pathTo(view, "/keys")}>agents</a> and the <a href={pathTo(view, "/policy")}>policy</a>, and only then
          unfreeze.
        </p>
      )}
      <Everyone visit={view} people={people} />
      <h2>Your passkeys</h2>
      <OwnPasskeys visit={view} passkeys={passkeysIn(people, view)} />
      {may(view, "own") && (
        <Form action={pathTo(view, "/invitations")} class="card">
          <h2>Invite someone</h2>
          <Field label="Name" name="name" required hint="It stays in the audit log, beside what they approve." />
          <Choices
            type="radio"
            name="role"
            label="Role"
            options={ROLES.map((role) => [role, inWords(role), ROLE_HINTS[role]])}
            chosen={["auditor"]}
          />
          <button class="primary">Create invitation</button>
        </Form>
      )}
    </>
  ));
}

function showLink(
  c: RequestContext,
  { url, expires_at }: ActionOutput<"invite_operator">,
  instruction: string,
): Promise<Response> {
  return showPage(c, { ...FRAME, isStep: true }, (view) => (
    <>
      <h1>The link to make a passkey</h1>
      <p class="notice warn">
        {instruction} It works once, until {timeOf(expires_at)}, and is not shown again. Never give it to an agent.
      </p>
      <QrCode url={url} />
      <Copyable text={url} what="the link" />
      <MainAction>
        <a class="button primary" href={pathTo(view, FRAME.section)}>
          Done
        </a>
      </MainAction>
    </>
  ));
}

function isGone({ code }: RefusalResult): boolean {
  return code === "NOT_FOUND";
}

async function askToRemovePerson(c: RequestContext, operator_id: string): Promise<Response> {
  const preview = await operate(c, "preview_removal", { operator_id });
  if (preview.status !== "ok") return isGone(preview) ? goTo(c, FRAME.section) : showRefusal(c, preview);
  const { name, requests, invited } = preview;
  return showQuestion(c, {
    title: `Remove ${name}?`,
    section: FRAME.section,
    consequences: [
      "They are signed out, and their passkeys stop working. Agents that they connected stay connected.",
      howMany(requests) === undefined ? (
        "Nothing that they approved is waiting to be sent."
      ) : (
        <>
          Their approval is taken off {howMany(requests)}
          {requests.may_be_more && " that is not sent yet"}, which someone else must then approve.
          <AtStake visit={c.var.visit} requests={requests} />
        </>
      ),
      ...invited.map((person) => `The invitation for ${person} stops working.`),
    ],
    yes: "Remove",
    back: FRAME.section,
  });
}

async function askToRemovePasskey(c: RequestContext): Promise<Response> {
  const people = await operate(c, "list_operators");
  if (people.status !== "ok") return showRefusal(c, people);
  const passkey = passkeysIn(people, c.var.visit).find(({ id }) => id === c.req.query("id"));
  if (!passkey) return goTo(c, FRAME.section);
  return showQuestion(c, {
    title: "Remove this passkey?",
    section: FRAME.section,
    consequences: [
      `${nameOfPasskey(passkey)}, added ${timeOf(passkey.created_at)}, stops working, and is signed out.`,
      "Any invitation that you made and that is still open stops working too.",
      "You confirm this with a passkey that you are keeping.",
    ],
    fields: <Hidden name="passkey_id" value={passkey.id} />,
    yes: "Remove",
    back: FRAME.section,
  });
}

const REMOVED = { done: FRAME.section, said: "Removed.", isAlreadyDone: isGone };

async function removePerson(c: RequestContext, operator_id: string): Promise<Response> {
  const { operator } = c.var.visit;
  const answer = await change(c, "remove_operator", { operator_id }, REMOVED);
  // Also after a second tap, which finds the person gone.
  if (answer.status === 303)
    await c.env.LEDGER.getByName("sandbox").operate(operator, "remove_devices_of", { operator_id });
  return answer;
}

export const operatorPages = new Hono<App>()
  .get("/operators", (c) => showOperators(c))
  .on("GET", ["/invitations", "/passkeys"], (c) => goTo(c, FRAME.section))
  .get("/operators/:id/remove", (c) => askToRemovePerson(c, c.req.param("id")))
  .post("/operators/:id/remove", (c) => removePerson(c, c.req.param("id")))
  .post("/invitations/:id/revoke", (c) => {
    const said = "That link no longer works. Everyone who can sign in is listed here.";
    return change(c, "revoke_invitation", { invitation_id: c.req.param("id") }, { ...REMOVED, said });
  })
  .post("/invitations", async (c) => {
    const { name, role } = await readForm(c);
    const instruction = "Send it to that person alone: whoever opens it first gets the role.";
    return change(c, "invite_operator", { name, role }, { done: (link) => showLink(c, link, instruction) });
  })
  .post("/passkeys", (c) => {
    const instruction = "Open it on the device that is to hold the passkey.";
    return change(c, "invite_own_passkey", {}, { done: (link) => showLink(c, link, instruction) });
  })
  .get("/passkeys/remove", (c) => askToRemovePasskey(c))
  .post("/passkeys/remove", async (c) =>
    change(c, "remove_own_passkey", { passkey_id: (await readForm(c)).passkey_id }, REMOVED),
  );
