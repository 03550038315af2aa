import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import type { Visit } from "../../http/context.ts";
import { Form } from "./form.tsx";
import { SERVICE_WORKER_PATH } from "./install.ts";
import { pathTo } from "./visit.ts";

interface Props {
  visit: Visit;
  devices: ActionOutput<"list_devices">;
  from: "/set-up" | "/notifications";
}

/** Only the browser knows whether it can take a push, so the page's script chooses what is shown. */
export const PushOffer: FC<Props> = ({ visit, devices, from }) => (
  <Form
    action={pathTo(visit, "/devices")}
    class="card"
    data-push-key={devices.public_key}
    data-known={devices.items.flatMap(({ endpoint_digest }) => endpoint_digest ?? []).join(" ")}
    data-scope={pathTo(visit)}
    data-worker={SERVICE_WORKER_PATH}
  >
    <h2>Notifications on this device</h2>
    <input type="hidden" name="from" value={from} />
    {["endpoint", "p256dh", "auth"].map((name) => (
      <input type="hidden" name={name} />
    ))}
    <noscript>They need JavaScript.</noscript>
    <p data-state="on" hidden>
      They are on here.
    </p>
    <p data-state="unable" hidden>
      This browser cannot take them as it is. On an iPhone, tap Share, then Add to Home Screen, and open Randgate from
      there.
    </p>
    <p data-state="blocked" hidden>
      This browser blocks them. Allow notifications in its settings for this site, and then reload.
    </p>
    <p data-state="failed" class="notice bad" role="alert" hidden>
      This browser could not sign up for them. Check your connection, and that this is not a private window.
    </p>
    <div data-state="off failed" hidden>
      <p>Hear when something waits for you. A lock screen shows an amount, and no names.</p>
      <button type="button" data-subscribes>
        Turn on notifications
      </button>
    </div>
  </Form>
);
