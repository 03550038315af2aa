import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../core/contract/operator/actions.ts";
import { counted } from "../../core/values/text.ts";
import type { App, RequestContext, Visit } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { Action, Copyable, MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { goTo } from "./parts/confirmation.ts";
import { Fault } from "./parts/fault.tsx";
import { Field, Form } from "./parts/form.tsx";
import { timeOf } from "./parts/labels.tsx";
import { showQuestion } from "./parts/question.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

const PATH = "/webhook";
const FRAME = { title: "Webhook", section: "/notifications" };
const RESENT = { done: PATH, said: "On its way again." };

type Webhook = ActionOutput<"get_webhook">;

const STATES = {
  delivered: { label: "Delivered", tone: "good" },
  retrying: { label: "Will be tried again", tone: "warn" },
  failed: { label: "Never accepted", tone: "bad" },
  dropped: { label: "Left undelivered", tone: "" },
};

const Deliveries: FC<{ visit: Visit; webhook: Webhook }> = ({ visit, webhook }) => (
  <ul class="card rows">
    {webhook.items.map(({ event_id, type, state, tries, last_tried_at, next_try_at, problem }) => (
      <li class="split">
        <span>
          <strong>{type}</strong> <span class={`badge ${STATES[state].tone}`}>{STATES[state].label}</span>
          <small>{event_id}</small>
          <small>
            Tried {timeOf(last_tried_at)}
            {tries > 1 && `, ${tries} times in all`}. {problem && `${problem}.`}
          </small>
          {next_try_at && <small>Next try {timeOf(next_try_at)}</small>}
        </span>
        {webhook.host !== undefined && may(visit, "act") && (
          <Action path={pathTo(visit, `${PATH}/resend/${event_id}`)}>
            Send again <span class="unseen">{event_id}</span>
          </Action>
        )}
      </li>
    ))}
  </ul>
);

const Standing: FC<{ visit: Visit; webhook: Webhook }> = ({ visit, webhook: { host, fault, failed_count } }) => (
  <div class="card">
    <p>
      Events go to <strong>{host}</strong>.
      <Fault fault={fault} />
      {failed_count > 0 && <small class="problem">It never accepted {counted(failed_count, "event")}.</small>}
    </p>
    <div class="actions">
      {may(visit, "act") && (fault !== undefined || failed_count > 0) && (
        <Action path={pathTo(visit, `${PATH}/resend`)}>Send all that it missed</Action>
      )}
      {may(visit, "act") && failed_count > 0 && <Action path={pathTo(visit, `${PATH}/drop`)}>Leave them</Action>}
      {may(visit, "own") && (
        <a class="button small danger" href={pathTo(visit, `${PATH}/off`)}>
          Turn off
        </a>
      )}
    </div>
  </div>
);

async function showWebhook(c: RequestContext): Promise<Response> {
  const webhook = await operate(c, "get_webhook", { cursor: c.req.query("cursor") });
  if (webhook.status !== "ok") return showRefusal(c, webhook);
  return showPage(c, FRAME, (view) => (
    <>
      <h1>Webhook</h1>
      <p>
        For whoever builds your website. Randgate tells it when money is paid, fails or comes back, and never who paid
        or from which account.
      </p>
      {webhook.host === undefined ? <p class="card empty">It is off.</p> : <Standing visit={view} webhook={webhook} />}
      {may(view, "own") && (
        <Form action={pathTo(view, PATH)} class="card">
          <Field
            label="Address"
            name="url"
            type="url"
            autocomplete="off"
            required
            hint="Saving makes a new secret, and any earlier one stops working."
          />
          <button class="primary">Save and show the secret</button>
        </Form>
      )}
      {webhook.items.length > 0 && (
        <>
          <h2>Deliveries</h2>
          <Deliveries visit={view} webhook={webhook} />
        </>
      )}
      {webhook.next_cursor !== null && (
        <a class="button" href={pathTo(view, `${PATH}?cursor=${encodeURIComponent(webhook.next_cursor)}`)}>
          Older
        </a>
      )}
    </>
  ));
}

function showSecret(c: RequestContext, { host, secret }: ActionOutput<"set_webhook">): Promise<Response> {
  if (secret === undefined) return goTo(c, PATH);
  return showPage(c, { ...FRAME, isStep: true }, (view) => (
    <>
      <h1>The secret for {host}</h1>
      <p class="notice warn">Copy it now. It is not shown again.</p>
      <Copyable text={secret} what="the secret" />
      <p>Your website checks each event's signature with it.</p>
      <MainAction>
        <a class="button primary" href={pathTo(view, PATH)}>
          Done
        </a>
      </MainAction>
    </>
  ));
}

export const webhookPages = new Hono<App>()
  .get(PATH, (c) => showWebhook(c))
  .post(PATH, async (c) => {
    // A blank would turn it off. Anything else that is no address is refused.
    const { url = "-" } = await readForm(c);
    return change(c, "set_webhook", { url }, { done: (set) => showSecret(c, set) });
  })
  .get(`${PATH}/off`, (c) =>
    showQuestion(c, {
      title: "Turn the webhook off?",
      section: FRAME.section,
      consequences: ["Your website is not told of what happens while it is off, nor of what it has yet to accept."],
      yes: "Turn off",
      back: PATH,
    }),
  )
  .post(`${PATH}/off`, (c) => change(c, "set_webhook", {}, { done: PATH, said: "The webhook is off." }))
  .post(`${PATH}/resend`, (c) => change(c, "resend_events", {}, RESENT))
  .post(`${PATH}/resend/:id`, (c) => change(c, "resend_events", { event_id: c.req.param("id") }, RESENT))
  .post(`${PATH}/drop`, (c) => change(c, "drop_failed_events", {}, { done: PATH, said: "They are left." }));
