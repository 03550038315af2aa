import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { AgentKeyView } from "../../core/contract/operator/keys.ts";
import type { App, RequestContext, Visit } from "../http/context.ts";
import { readFormFields } from "../http/forms.ts";
import { Copyable, MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { goTo } from "./parts/confirmation.ts";
import { Field, Form } from "./parts/form.tsx";
import { describeGrant, GrantFields, postedGrant } from "./parts/grant-fields.tsx";
import { timeOf } from "./parts/labels.tsx";
import { showQuestion } from "./parts/question.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { AtStake, howMany } from "./parts/requests-at-stake.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

const FRAME = { title: "Agents", section: "/keys" };
const REVOKED_SHOWN = 20;

function mcpUrl({ operator, environment }: Visit): string {
  return `${operator.origin}/mcp/${environment}`;
}

const Keys: FC<{ visit: Visit; keys: AgentKeyView[] }> = ({ visit, keys }) => (
  <ul class="rows">
    {keys.map(({ id, name, access, toolsets, oauth_host, created_at, last_used_at, revoked_at }) => (
      <li class="split">
        <span>
          <strong>{name}</strong> <span class="badge">{oauth_host === undefined ? "Key" : `App at ${oauth_host}`}</span>
          <small>{describeGrant(access, toolsets)}</small>
          <small>{revoked_at === null ? `Since ${timeOf(created_at)}` : `Revoked ${timeOf(revoked_at)}`}</small>
          <small>{last_used_at === null ? "No use on record" : `Last used about ${timeOf(last_used_at)}`}</small>
        </span>
        {revoked_at === null && may(visit, "stop") && (
          <a class="button small danger" href={pathTo(visit, `/keys/${id}/revoke`)}>
            Revoke <span class="unseen">{name}</span>
          </a>
        )}
      </li>
    ))}
  </ul>
);

async function showKeys(c: RequestContext): Promise<Response> {
  const keys = await operate(c, "list_keys");
  if (keys.status !== "ok") return showRefusal(c, keys);
  const [active, revoked] = [keys.items.filter((key) => !key.revoked_at), keys.items.filter((key) => key.revoked_at)];
  return showPage(c, FRAME, (view) => (
    <>
      <h1>Agents</h1>
      <p>
        To connect Claude, ChatGPT or another AI app, add this address to it as a connector. It will send you here to
        choose what it may do.
      </p>
      <Copyable text={mcpUrl(view)} what="the address" />
      <h2>Connected</h2>
      {active.length === 0 ? (
        <p class="card empty">No agent is connected.</p>
      ) : (
        <div class="card">
          <Keys visit={view} keys={active} />
        </div>
      )}
      {revoked.length > 0 && (
        <details class="card">
          <summary>Revoked ({revoked.length})</summary>
          {revoked.length > REVOKED_SHOWN && <p>These are the newest {REVOKED_SHOWN}. The audit log has them all.</p>}
          <Keys visit={view} keys={revoked.slice(-REVOKED_SHOWN)} />
        </details>
      )}
      {may(view, "own") && (
        <Form action={pathTo(view, "/keys")} class="card">
          <h2>New key</h2>
          <p>Only for an app that asks you to paste a key.</p>
          <Field label="Name" name="name" required />
          <GrantFields view={view} />
          <button class="primary">Create key</button>
        </Form>
      )}
    </>
  ));
}

function showNewKey(c: RequestContext, { name, key }: { name: string; key: string }): Promise<Response> {
  return showPage(c, { ...FRAME, isStep: true }, (view) => (
    <>
      <h1>The key for {name}</h1>
      <p class="notice warn">Copy it now. It is not shown again.</p>
      <Copyable text={key} what="the key" />
      <p>For Claude Code:</p>
      <Copyable
        text={`claude mcp add --transport http randgate ${mcpUrl(view)} --header "Authorization: Bearer ${key}"`}
        what="the command"
      />
      <MainAction>
        <a class="button primary" href={pathTo(view, "/keys")}>
          Done
        </a>
      </MainAction>
    </>
  ));
}

async function askToRevoke(c: RequestContext, key_id: string): Promise<Response> {
  const preview = await operate(c, "preview_revocation", { key_id });
  if (preview.status !== "ok") return preview.code === "NOT_FOUND" ? goTo(c, "/keys") : showRefusal(c, preview);
  const { name, requests } = preview;
  return showQuestion(c, {
    title: `Revoke ${name}?`,
    section: FRAME.section,
    consequences: [
      "It is cut off at once. What it has already sent, such as a pay link, stays as it is.",
      howMany(requests) === undefined ? (
        "It has no requests waiting, so nothing is cancelled."
      ) : (
        <>
          This cancels {howMany(requests)} that it has not sent.
          <AtStake visit={c.var.visit} requests={requests} />
        </>
      ),
    ],
    yes: "Revoke",
    back: "/keys",
  });
}

export const keyPages = new Hono<App>()
  .get("/keys", (c) => showKeys(c))
  .post("/keys", async (c) => {
    const fields = await readFormFields(c);
    const key = { name: fields.get("name"), ...postedGrant(fields) };
    return change(c, "create_key", key, { done: (made) => showNewKey(c, made) });
  })
  .get("/keys/:id/revoke", (c) => askToRevoke(c, c.req.param("id")))
  .post("/keys/:id/revoke", (c) =>
    change(c, "revoke_key", { key_id: c.req.param("id") }, { done: "/keys", said: "Revoked." }),
  );
