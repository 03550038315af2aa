import type { Kernel } from "../../kernel/services.ts";
import { type Lasting, lasting, RECALLER } from "../../lifecycle/recall.ts";
import { CHAT, chatOrigin, hasChat } from "./chat.ts";
import { allDevices, deviceOrigin, liveDevices, removeDevices } from "./devices.ts";
import { clearFault, noteTry } from "./faults.ts";
import { readReceiver, WEBHOOK } from "./webhook.ts";

// A restore can bring back an address that the owner has left. Nothing goes there, and the inbox says why.

const CHANGED = "It was changed after the time to which Randgate was restored. Set it again, or turn it off";
const MOVED = "It was set up at Randgate's old address. Set it up again here";

function endChannel(context: Kernel, channelId: string, problem: string): void {
  clearFault(context, channelId);
  noteTry(context, channelId, { problem, isFinal: true });
}

/** An entry names no device, so the fact is those that were left. */
const removedDevices: Lasting<string[]> = {
  on: "device_changed",
  factsOf: (context, { detail }) => (detail === "Removed" ? [allDevices(context).map(({ id }) => id)] : []),
  recall(context, leftIds) {
    const removed = allDevices(context).filter(({ id }) => !leftIds.includes(id));
    removeDevices(context, RECALLER, removed);
  },
};

export const lastingChannels = {
  removedDevices,
  changedChat: lasting("notifications_changed", (context) => {
    if (hasChat(context)) endChannel(context, CHAT, CHANGED);
  }),
  changedWebhook: lasting("webhook_changed", (context) => {
    if (readReceiver(context)) endChannel(context, WEBHOOK, CHANGED);
  }),
};

/** Each message links to where its channel was set up, which may be somebody else's address by now. */
export function endChannelsNotFrom(context: Kernel, origin: string): void {
  if (hasChat(context) && chatOrigin(context) !== origin) endChannel(context, CHAT, MOVED);
  for (const device of liveDevices(context))
    if (deviceOrigin(context, device) !== origin) endChannel(context, device.id, MOVED);
}
