import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../core/contract/operator/actions.ts";
import type { App, RequestContext, Visit } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { Action } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { deviceOf } from "./parts/devices.ts";
import { Fault } from "./parts/fault.tsx";
import { Field, Form, Select } from "./parts/form.tsx";
import { timeOf } from "./parts/labels.tsx";
import { PushOffer } from "./parts/push-offer.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

const PATH = "/notifications";
const TESTED = { done: PATH, said: "A test has been sent." };

const STYLES = [
  ["ntfy", "The ntfy app"],
  ["slack", "Slack, or a chat app like it"],
] as const;

const Devices: FC<{ visit: Visit; devices: ActionOutput<"list_devices">["items"] }> = ({ visit, devices }) => (
  <ul class="card rows">
    {devices.map(({ device_id, name, created_at, can_remove, fault }) => (
      <li>
        <strong>{name}</strong>
        <small>Since {timeOf(created_at)}</small>
        <Fault fault={fault} />
        {can_remove && (
          <div class="actions">
            <Action path={pathTo(visit, `/devices/${device_id}/test`)}>
              Send a test <span class="unseen">to {name}</span>
            </Action>
            <Action path={pathTo(visit, `/devices/${device_id}/remove`)} tone="danger">
              Remove <span class="unseen">{name}</span>
            </Action>
          </div>
        )}
      </li>
    ))}
  </ul>
);

const Chat: FC<{ visit: Visit; chat: ActionOutput<"get_notifications"> }> = ({ visit, chat }) => (
  <>
    <h2>ntfy or Slack</h2>
    <p>The same messages, for the whole business, and one a day with which the audit log can be checked.</p>
    {chat.host !== undefined && (
      <div class="card">
        <p>
          They go to <strong>{chat.host}</strong>.
          <Fault fault={chat.fault} />
        </p>
        <div class="actions">
          <Action path={pathTo(visit, `${PATH}/test`)}>Send a test</Action>
          {may(visit, "own") && (
            <Action path={pathTo(visit, PATH)} tone="danger">
              Turn off
            </Action>
          )}
        </div>
      </div>
    )}
    {may(visit, "own") ? (
      <Form id="address" action={pathTo(visit, PATH)} class="card">
        <Select label="Send to" name="style" value={chat.style} options={STYLES} />
        <Field
          label="Address"
          name="url"
          type="url"
          autocomplete="off"
          required
          hint="For ntfy, https://ntfy.sh/ and then a long random name: whoever knows it can read the messages. For Slack, its incoming webhook."
        />
        <Field
          label="ntfy access token"
          name="token"
          type="password"
          autocomplete="off"
          hint="From a paid ntfy account, or your own server. Without one, ntfy.sh shares its allowance with strangers and may refuse messages."
        />
        <button class="primary">Send a first message and save</button>
      </Form>
    ) : (
      chat.host === undefined && <p class="card empty">An owner can turn this on.</p>
    )}
  </>
);

async function showNotifications(c: RequestContext): Promise<Response> {
  const [chat, devices] = await Promise.all([operate(c, "get_notifications"), operate(c, "list_devices")]);
  if (chat.status !== "ok") return showRefusal(c, chat);
  if (devices.status !== "ok") return showRefusal(c, devices);
  return showPage(c, { title: "Notifications", section: PATH }, (view) => (
    <>
      <h1>Notifications</h1>
      <p>
        A message when something needs you. It holds amounts and a link, and no names, references or account numbers.
      </p>
      <PushOffer visit={view} devices={devices} from={PATH} />
      {devices.items.length > 0 && <Devices visit={view} devices={devices.items} />}
      <Chat visit={view} chat={chat} />
      <h2>Your own website</h2>
      <p>
        A <a href={pathTo(view, "/webhook")}>webhook</a> tells it when a link is paid.
      </p>
    </>
  ));
}

export const notificationPages = new Hono<App>()
  .get(PATH, (c) => showNotifications(c))
  .post(PATH, async (c) => {
    const { url, style, token } = await readForm(c);
    const said = url === undefined ? "Those messages are off." : "Saved. A first message has been sent.";
    return change(c, "set_notifications", { url, style, token }, { done: PATH, said });
  })
  .post(`${PATH}/test`, (c) => change(c, "test_notification", {}, TESTED))
  .post("/devices", async (c) => {
    const { from, endpoint, p256dh, auth } = await readForm(c);
    const device = { endpoint, p256dh, auth, device: deviceOf(c.req.header("user-agent")) };
    const done = from === "/set-up" ? from : PATH;
    return change(c, "add_device", device, { done, said: "Notifications are on. A first one has been sent." });
  })
  .post("/devices/:id/test", (c) => change(c, "test_notification", { device_id: c.req.param("id") }, TESTED))
  .post("/devices/:id/remove", (c) =>
    change(
      c,
      "remove_device",
      { device_id: c.req.param("id") },
      { done: PATH, said: "Removed.", isAlreadyDone: ({ code }) => code === "NOT_FOUND" },
    ),
  );
