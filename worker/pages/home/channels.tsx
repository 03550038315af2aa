import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { counted } from "../../../core/values/text.ts";
import { describeFault } from "../parts/fault.tsx";
import { pathTo, type View } from "../parts/visit.ts";

export const FailingChannels: FC<{ view: View; inbox: ActionOutput<"get_inbox"> }> = ({ view, inbox }) => (
  <>
    {inbox.failing_channels.map(({ channel, name, ...fault }) => (
      <p class="notice bad">
        <a href={pathTo(view, channel === "webhook" ? "/webhook" : "/notifications")}>
          {channel === "webhook" ? "Events" : "Notifications"} are not reaching {name}
        </a>
        . {describeFault(fault)}
      </p>
    ))}
    {inbox.failed_event_count > 0 && (
      <p class="notice bad">
        <a href={pathTo(view, "/webhook")}>Your webhook never accepted {counted(inbox.failed_event_count, "event")}</a>.
        Your website may not know of a payment.
      </p>
    )}
  </>
);
