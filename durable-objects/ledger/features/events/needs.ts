import type { ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { CHAT, hasChat, showNotifications } from "./chat.ts";
import { allDevices, liveDevices } from "./devices.ts";
import { faultOf } from "./faults.ts";
import { WEBHOOK } from "./webhook.ts";
import { webhookHost } from "./webhook-controls.ts";

type Failing = ActionOutput<"get_inbox">["failing_channels"][number];

/** Those that keep failing. */
export function failingChannels(context: Kernel): Failing[] {
  const ifFailing = (channel: Failing["channel"], id: string, name: () => string | undefined): Failing[] => {
    const fault = faultOf(context, id);
    if (!fault || fault.stage === "new") return [];
    return [{ channel, name: name() ?? "", since: isoTime(fault.sinceMs), problem: fault.problem }];
  };
  return [
    ...allDevices(context).flatMap(({ id, name }) => ifFailing("device", id, () => name)),
    ...ifFailing("chat", CHAT, () => showNotifications(context).host),
    ...ifFailing("webhook", WEBHOOK, () => webhookHost(context)),
  ];
}

export function hasChannel(context: Kernel): boolean {
  return hasChat(context) || liveDevices(context).length > 0;
}

export function canBeReached(context: Kernel, { actor }: Caller): boolean {
  return hasChat(context) || liveDevices(context).some((device) => device.actor === actor);
}
