import { MINUTE_MS } from "../../../../core/values/calendar.ts";
import { says } from "../../access/claims.ts";
import type { Feature } from "../feature.ts";
import { setNotifications, showNotifications } from "./chat.ts";
import { addDevice, followPeople, listDevices, removeDevice, removeDevicesOf } from "./devices.ts";
import { listEvents } from "./list.ts";
import { messageReader, NOTIFY, oweTopic, sendMessages, testNotification, wakeForMessage } from "./messages.ts";
import { lastingChannels } from "./restores.ts";
import { sendEvents, wakeForEvent, webhookReader } from "./webhook.ts";
import { dropFailedEvents, getWebhook, resendEvents, setWebhook } from "./webhook-controls.ts";

export { canBeReached, failingChannels, hasChannel } from "./needs.ts";
export { endChannelsNotFrom } from "./restores.ts";
export { failedEventCount } from "./webhook-controls.ts";

// A round books the next itself, so these are only for one that crashed.
const AFTER_A_CRASH_MS = [MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS];

export const eventsFeature = {
  agentHandlers: { list_events: listEvents },
  operatorHandlers: {
    get_notifications: showNotifications,
    set_notifications: setNotifications,
    list_devices: listDevices,
    add_device: addDevice,
    remove_device: removeDevice,
    remove_devices_of: removeDevicesOf,
    test_notification: testNotification,
    get_webhook: getWebhook,
    set_webhook: setWebhook,
    resend_events: resendEvents,
    drop_failed_events: dropFailedEvents,
  },
  claims: {
    set_notifications(_, __, { url }) {
      const host = url && new URL(url).host;
      return says(
        { type: "notifications_changed", detail: host ?? "none" },
        host ? `Send notifications to ${host}` : "Stop notifications",
      );
    },
    set_webhook(_, __, { url }) {
      const host = url && new URL(url).host;
      return says(
        { type: "webhook_changed", detail: host ?? "none" },
        host ? `Tell ${host} of every payment, under a new secret` : "Stop the webhook",
      );
    },
  },
  chainReaders: { followPeople, wakeForMessage, wakeForEvent },
  lasting: lastingChannels,
  tasks: {
    [NOTIFY]: { run: oweTopic, backoffMs: AFTER_A_CRASH_MS },
    [messageReader.task]: { run: sendMessages, backoffMs: AFTER_A_CRASH_MS },
    [webhookReader.task]: { run: sendEvents, backoffMs: AFTER_A_CRASH_MS },
  },
} satisfies Feature;
