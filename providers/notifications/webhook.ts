import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { SECOND_MS } from "../../core/values/calendar.ts";
import type { Event } from "../../core/vocabulary/event.ts";
import { deliver, type Send, type Undelivered } from "./deliver.ts";

const TIMEOUT_MS = 10 * SECOND_MS;

export interface Receiver {
  url: string;
  secret: string;
}

export function newWebhookSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

/** As Standard Webhooks has it. Each try is signed anew, under the same id. */
export function sendEvent(
  send: Send,
  { url, secret }: Receiver,
  event: Event,
  nowMs: number,
): Promise<Undelivered | undefined> {
  // `timestamp` is the standard's name for it.
  const body = JSON.stringify({ ...event, timestamp: event.at });
  const headers = {
    "content-type": "application/json",
    "webhook-id": event.id,
    "webhook-timestamp": String(Math.floor(nowMs / SECOND_MS)),
    "webhook-signature": new Webhook(secret).sign(event.id, new Date(nowMs), body),
  };
  return deliver(send, url, { headers, body, timeoutMs: TIMEOUT_MS });
}
