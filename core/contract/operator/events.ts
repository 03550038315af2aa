import * as z from "zod";
import { freeText, plain } from "../../privacy/fields.ts";
import { isPrivateInTransit } from "../../values/loopback.ts";
import { id, oneOf, text, webAddress } from "../../vocabulary/inputs.ts";
import { nextCursor } from "../tools/lists.ts";
import { done, nothing, type OperatorAction } from "./action.ts";

const NOTIFICATION_STYLES = ["ntfy", "slack"] as const;
export type NotificationStyle = (typeof NOTIFICATION_STYLES)[number];

export const DELIVERY_STATES = ["delivered", "retrying", "failed", "dropped"] as const;

/** Set from a channel's first failure until its next success. */
const fault = z.object({ since: plain, problem: plain });
export type ShownFault = z.infer<typeof fault>;

/** The whole address is a credential, so only its host is ever shown. */
const notifications = z.object({ style: plain.optional(), host: plain.optional(), fault: fault.optional() });

export const failingChannel = fault.extend({
  channel: z.enum(["device", "chat", "webhook"]),
  /** A device's, or a host. */
  name: freeText,
});

const base64Url = (length: number): z.ZodString =>
  z.string().regex(new RegExp(`^[\\w-]{${length}}=*$`), "is not what a browser gives");

export const eventActions = {
  get_notifications: {
    route: "GET /notifications",
    description: "Shows the style and host of the notification address, if there is one.",
    authority: "look",
    input: nothing,
    output: notifications,
  },
  set_notifications: {
    route: "PUT /notifications",
    description:
      "Sets where notifications go, and sends a first one. `token` is an ntfy access token. Without `url` they stop.",
    authority: "own",
    input: z.strictObject({
      url: text(500).refine(isPrivateInTransit, "must be an https address").optional(),
      style: oneOf(NOTIFICATION_STYLES).default("ntfy"),
      token: text(200)
        .refine((token) => /^[!-~]+$/.test(token), "must have no spaces or accents")
        .optional(),
    }),
    output: notifications,
  },
  list_devices: {
    description: "The devices that get a push, and the key with which a browser subscribes.",
    authority: "look",
    input: nothing,
    output: z.object({
      public_key: plain,
      items: z.array(
        z.object({
          device_id: plain,
          name: freeText,
          created_at: plain,
          /** Only on the caller's own: the SHA-256 of its endpoint, by which a browser knows itself. */
          endpoint_digest: plain.optional(),
          can_remove: z.boolean(),
          fault: fault.optional(),
        }),
      ),
    }),
  },
  add_device: {
    description: "Sends a first push to the caller's browser, and keeps its subscription.",
    authority: "look",
    input: z.strictObject({
      endpoint: webAddress(1000),
      p256dh: base64Url(87),
      auth: base64Url(22),
      device: text(60).default("A browser"),
    }),
    output: done,
  },
  remove_device: {
    description: "Anyone can remove their own, and an owner anybody's.",
    authority: "look",
    input: z.strictObject({ device_id: id }),
    output: done,
  },
  remove_devices_of: {
    description: "People are kept in production, so the sandbox is told when one is removed.",
    authority: "own",
    only: "sandbox",
    input: z.strictObject({ operator_id: id }),
    output: done,
  },
  test_notification: {
    description: "Sends a message to a device or, without one, to the notification address.",
    authority: "look",
    input: z.strictObject({ device_id: id.optional() }),
    output: done,
  },
  get_webhook: {
    route: "GET /webhook",
    description:
      "Shows the host of [your webhook](../developer/events.md#the-webhook), and its deliveries, the newest first.",
    authority: "look",
    input: z.strictObject({ cursor: z.string().optional() }),
    output: z.object({
      host: plain.optional(),
      fault: fault.optional(),
      failed_count: z.number(),
      items: z.array(
        z.object({
          event_id: plain,
          type: plain,
          state: z.enum(DELIVERY_STATES),
          tries: z.number(),
          last_tried_at: plain,
          next_try_at: plain.optional(),
          problem: plain.optional(),
        }),
      ),
      next_cursor: nextCursor,
    }),
  },
  set_webhook: {
    route: "PUT /webhook",
    description: "Sets where events go, and answers a new `secret`, once. Without `url` they stop.",
    authority: "own",
    input: z.strictObject({ url: webAddress(500).optional() }),
    output: z.object({ host: plain.optional(), secret: plain.optional() }),
  },
  resend_events: {
    route: "POST /webhook/resend",
    description: "Sends one event of the delivery log again or, without `event_id`, all that are not yet delivered.",
    authority: "act",
    input: z.strictObject({ event_id: id.optional() }),
    output: z.object({ count: z.number() }),
  },
  drop_failed_events: {
    description: "Takes the events that could not be delivered out of the inbox. Each can still be sent again.",
    authority: "act",
    input: nothing,
    output: done,
  },
} satisfies Record<string, OperatorAction>;
